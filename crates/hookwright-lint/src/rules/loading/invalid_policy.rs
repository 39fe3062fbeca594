//! One of hookwright's own files has a mistake.

use std::path::Path;

use hookwright_base::files;
use hookwright_engine::limits;
use hookwright_guard::{Guard, MistakeKind};

use crate::excerpt::Excerpt;
use crate::report::Report;
use crate::rule::Check;
use crate::scope::Scope;
use crate::silence::AllowList;
use crate::target::guard_context;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-policy",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "One of hookwright's own files has a mistake.",
    explanation: "\
        What the guard cannot read in `hookwright.toml` protects nothing, and what `check` \
        cannot read in `.claude/hookwright-check.toml` silences nothing. The rest of the file \
        still counts. A house rule is also wrong if it misses one of its `matches`, or matches \
        one of its `misses`.",
    fix: None,
    checks: &[Check::Scope(check)],
};

fn check(scope: &Scope, report: &mut Report<'_>) {
    if scope.is_whole {
        for path in &scope.policies {
            check_policy(path, scope, report);
        }
        check_allow_list(AllowList::read(&scope.context.project), report);
    }
}

fn check_policy(path: &Path, scope: &Scope, report: &mut Report<'_>) {
    let bytes = match files::read(path, limits::FILE_BYTES) {
        Err(error) if files::is_absent(&error) && !path.is_symlink() => return,
        read => read.unwrap_or_default(),
    };
    let policy = Excerpt::whole(path.into(), String::from_utf8_lossy(&bytes).into_owned());
    let mut starts = vec![0];
    starts.extend(policy.text().match_indices('\n').map(|(end, _)| end + 1));
    for mistake in Guard::check(guard_context(&scope.context), path) {
        let start = starts.get(mistake.line.saturating_sub(1)).copied().unwrap_or_default();
        let line = policy.text()[start..].lines().next().unwrap_or_default();
        let help = match &mistake.kind {
            MistakeKind::ExampleMissed { .. } | MistakeKind::ExampleMatched { .. } => {
                "correct the rule, or the example"
            }
            kind if kind.loses_rules() => "correct it; until then the guard asks about every call",
            _ => "correct it; until then the guard goes without this part of the policy",
        };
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
