//! One of hookwright's own files has a mistake.

use std::path::Path;

use hookwright_base::files;
use hookwright_engine::limits;
use hookwright_guard::PolicyFile;

use crate::excerpt::Excerpt;
use crate::report::Report;
use crate::rule::Check;
use crate::scope::Scope;
use crate::silence::AllowList;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-policy",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "One of hookwright's own files has a mistake.",
    explanation: "\
        What the guard cannot read in `hookwright.toml` protects nothing, and what `check` \
        cannot read in `.claude/hookwright-check.toml` silences nothing. The rest of the file \
        still counts.",
    fix: None,
    checks: &[Check::Scope(check)],
};

fn check(scope: &Scope, report: &mut Report<'_>) {
    if scope.is_whole {
        scope.policies.iter().for_each(|path| check_policy(path, report));
        check_allow_list(AllowList::read(&scope.context.project), report);
    }
}

fn check_policy(path: &Path, report: &mut Report<'_>) {
    let (_, mistakes) = PolicyFile::read(path);
    let bytes = files::read(path, limits::FILE_BYTES).unwrap_or_default();
    let policy = Excerpt::whole(path.into(), String::from_utf8_lossy(&bytes).into_owned());
    let ends = policy.text().match_indices('\n').map(|(end, _)| end + 1);
    let starts = Vec::from_iter([0].into_iter().chain(ends));
    for mistake in mistakes {
        let start = starts.get(mistake.line.saturating_sub(1)).copied().unwrap_or_default();
        let line = policy.text()[start..].lines().next().unwrap_or_default();
        let help = "correct it; until then the guard goes without this part of the policy";
        report.add(policy.place(&(start..start + line.len())), mistake.kind.to_string(), help);
    }
}

fn check_allow_list(list: AllowList, report: &mut Report<'_>) {
    let Some(excerpt) = list.excerpt else { return };
    for (span, message) in list.mistakes {
        let help = "the file holds one key, as in allow = [\"relative-path\"]";
        report.add(excerpt.place(&span), message, help);
    }
}
