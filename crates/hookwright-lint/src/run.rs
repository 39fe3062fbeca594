//! Runs every rule on what it looks at.

use std::cmp::Reverse;

use crate::code::Code;
use crate::report::{self, DraftFinding, Report};
use crate::rule::Check;
use crate::scope::Scope;
use crate::site::Survey;
use crate::{Category, Checked, Finding, Options, Rule, replacement};

pub fn run(scopes: &[Scope], options: &Options) -> Checked {
    let mut checked = Checked::default();
    for scope in scopes {
        let survey = Survey::new(scope, options);
        let mut drafts = Vec::new();
        for rule in Rule::all() {
            drafts.extend(apply(rule, scope, &survey, options));
        }
        checked.findings.extend(report::finish(drafts, scope, options));
        checked.files += scope.files.len();
        checked.hooks += survey.hooks.len();
        checked.modules += survey.modules;
    }
    checked.findings.sort_by(|one, other| rank(one).cmp(&rank(other)));
    // A function that is called in several places has its faults found at each call.
    checked.findings.dedup_by(|one, other| rank(one) == rank(other));
    checked
}

fn apply(
    rule: &'static Rule,
    scope: &Scope,
    survey: &Survey<'_>,
    options: &Options,
) -> Vec<DraftFinding> {
    let mut report = Report::new(rule, scope, options);
    for check in rule.checks {
        match check {
            Check::Scope(check) => check(scope, &mut report),
            Check::Hooks(check) => check(&survey.hooks, &mut report),
            Check::File(check) => {
                for file in &scope.files {
                    check(file, &mut report);
                }
            }
            Check::Group(check) => {
                for site in survey.groups() {
                    check(site, &mut report);
                }
            }
            Check::Hook(check) => {
                for site in &survey.hooks {
                    let known = report.drafts.len();
                    check(site, &mut report);
                    let codes = site.program().into_iter().flat_map(|program| program.wired());
                    advise(rule, &mut report.drafts[known..], codes.map(|part| &*part.code));
                }
            }
            Check::Command(check) => {
                for command in survey.commands() {
                    check(command, &mut report);
                }
            }
            Check::Code(check) => {
                for code in survey.library.all() {
                    let known = report.drafts.len();
                    check(code, &mut report);
                    advise(rule, &mut report.drafts[known..], [&**code].into_iter());
                }
            }
        }
    }
    report.drafts
}

/// Names what could take the place of code in which a rule has just found these faults.
fn advise<'c>(rule: &Rule, drafts: &mut [DraftFinding], mut codes: impl Iterator<Item = &'c Code>) {
    if drafts.is_empty() || !matches!(rule.category, Category::Reading | Category::Answering) {
        return;
    }
    let Some(advice) = codes.find_map(replacement::advice) else { return };
    for draft in drafts {
        draft.also_advise(advice);
    }
}

/// The order of findings: the gravest first, and what is broken now before what may break.
fn rank(finding: &Finding) -> impl Ord {
    let Finding { severity, file, line, column, rule, message, .. } = finding;
    (Reverse(*severity), finding.is_latent(), file.as_os_str(), line, column, rule.name, message)
}
