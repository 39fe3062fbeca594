//! Where Claude Code, started in this directory, would not do as an outcome says.

use hookwright_engine::config::Hook;
use hookwright_engine::outcome::HookReport;
use hookwright_engine::select::Skip;
use hookwright_engine::trust::{self, ClaudeCodeView, Difference, GatedConfig};
use hookwright_engine::{Context, Input, Outcome};

use crate::claude::standing;

/// For each hook of an outcome, how Claude Code would treat it otherwise.
///
/// A file that Claude Code drops is left out, since the outcome has a warning about it.
pub fn differences(
    input: &Input,
    outcome: &Outcome,
    config: &GatedConfig,
    context: &Context,
) -> Vec<Option<Difference>> {
    let view = standing::view(config, context);
    let difference_of = |report: &HookReport| {
        let difference = view.difference(&report.hook, report.skipped())?;
        let counts = match difference {
            Difference::Dropped => false,
            // A setting switches a hook off before its matcher is tried.
            Difference::Runs(_) => selects(&report.hook, input, context),
            _ => !has_copy_that_runs(&report.hook, outcome, &view),
        };
        counts.then_some(difference)
    };
    outcome.hooks.iter().map(difference_of).collect()
}

fn selects(hook: &Hook, input: &Input, context: &Context) -> bool {
    hook.matcher.test(input.subject().unwrap_or_default()) == Ok(true)
        && hook.handler.rule.as_ref().is_none_or(|rule| rule.matches(input, context))
}

/// Whether the same handler is also in a file that Claude Code does read.
fn has_copy_that_runs(hook: &Hook, outcome: &Outcome, view: &ClaudeCodeView<'_>) -> bool {
    outcome.hooks.iter().any(|copy| {
        matches!(copy.skipped(), Some(Skip::Duplicate(kept)) if kept.place() == hook.place())
            && view.difference(&copy.hook, None).is_none()
    })
}

/// Says that the hooks of an approved project around this one are left out, if there is one.
pub fn enclosing_project_note(context: &Context) -> Option<String> {
    let outer = trust::enclosing_project(context)?;
    Some(format!(
        "{} is a project of its own, so the hooks of {} are left out, as they are in Claude Code",
        context.project.display(),
        outer.display()
    ))
}
