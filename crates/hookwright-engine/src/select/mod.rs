//! Selection: which of an event's hooks run for one input, and why the others do not.

mod duplicates;

use std::path::Path;
use std::sync::Arc;

use crate::Context;
use crate::config::Config;
use crate::event::Input;
pub use crate::hook::{
    FILE_TOOLS, Matcher, MatcherKind, OffList, OffListError, PatternError, Rule, Skip,
};
use crate::hook::{Hook, ToolCall};
use crate::outcome::{HookReport, Status, Warning};
use crate::trust::{GatedConfig, Standing};

/// The first half of selection, which depends on nothing in the input but its subject.
pub(crate) fn by_subject<'a>(
    hooks: impl Iterator<Item = &'a Arc<Hook>>,
    subject: &str,
    config: &Config,
    warnings: &mut Vec<Warning>,
) -> Vec<HookReport> {
    let shown: Arc<str> = hookwright_base::text::abridge(subject, 200).into();
    let mut judge = |hook: &Hook| {
        if let Some(forbidden) = config.policy.forbids(hook) {
            return Status::Skipped(forbidden);
        }
        match hook.matcher.test(subject) {
            Ok(true) => Status::Selected,
            Ok(false) => Status::Skipped(Skip::Matcher(shown.clone())),
            // Past our own limit the matcher may well match, and in doubt the hook runs.
            Err(fault @ PatternError::TooCostly) => {
                warnings
                    .push(Warning::about(hook, format!("the matcher is taken to match: {fault}")));
                Status::Selected
            }
            Err(fault) => {
                warnings
                    .push(Warning::about(hook, format!("the matcher matches nothing: {fault}")));
                Status::Skipped(Skip::BadMatcher(fault))
            }
        }
    };
    hooks.map(|hook| HookReport { status: judge(hook), hook: hook.clone() }).collect()
}

/// The second half: `if` rules, what the user has switched off, approvals and duplicates.
pub(crate) fn by_input(
    reports: &mut [HookReport],
    input: &Input,
    cwd: &Path,
    config: &GatedConfig,
    context: &Context,
    warnings: &mut Vec<Warning>,
) {
    let call = ToolCall::new(input, context);
    let off_list = config.off_list();
    if let Some(error) = off_list.error() {
        warnings.push(Warning::new(format!("{error}; meanwhile no hook is disabled")));
    }
    for report in reports.iter_mut().filter(|report| report.is_selected()) {
        let hook = &report.hook;
        if hook.handler.rule.as_ref().is_some_and(|rule| !rule.selects(&call)) {
            report.skip(Skip::Rule);
            continue;
        }
        if let Some(off) = off_list.why_off(hook) {
            report.skip(off);
            continue;
        }
        match config.gate.standing_in(hook, cwd, config, warnings) {
            Standing::Approved => {}
            Standing::Edited => warnings.push(Warning::about(
                hook,
                "it is new or changed, and runs only here until `hookwright trust` approves it",
            )),
            Standing::Changed => report.skip(Skip::Changed),
            Standing::Unapproved => report.skip(Skip::Unapproved),
        }
    }
    duplicates::skip(reports);
}
