//! Runs every rule on what it looks at.

use crate::report::{self, Draft, Report};
use crate::rule::Check;
use crate::scope::Scope;
use crate::site::Survey;
use crate::{Checked, Finding, Options, Rule};

pub fn run(scopes: &[Scope], options: &Options) -> Checked {
    let mut checked = Checked::default();
    for scope in scopes {
        let survey = Survey::new(scope, options);
        let drafts = Rule::all().iter().flat_map(|rule| apply(rule, scope, &survey, options));
        checked.findings.extend(report::finish(drafts.collect(), scope, options));
        checked.files += scope.files.len();
        checked.hooks += survey.hooks.len();
    }
    checked.findings.sort_by(|one, other| order(one).cmp(&order(other)));
    checked.findings.dedup_by(|one, other| order(one) == order(other));
    checked
}

fn apply(rule: &'static Rule, scope: &Scope, survey: &Survey<'_>, options: &Options) -> Vec<Draft> {
    let mut report = Report::new(rule, scope, options);
    match rule.check {
        Check::Scope(check) => check(scope, &mut report),
        Check::File(check) => scope.files.iter().for_each(|file| check(file, &mut report)),
        Check::Group(check) => survey.groups().for_each(|site| check(site, &mut report)),
        Check::Hook(check) => survey.hooks.iter().for_each(|site| check(site, &mut report)),
        Check::Hooks(check) => check(&survey.hooks, &mut report),
        Check::Command(check) => survey.commands().for_each(|it| check(it, &mut report)),
        Check::Code(check) => survey.library.all().iter().for_each(|it| check(it, &mut report)),
    }
    report.drafts
}

fn order(finding: &Finding) -> impl Ord {
    let Finding { file, line, column, rule, message, .. } = finding;
    (file.as_os_str(), line, column, rule.name, message)
}
