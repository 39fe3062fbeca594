//! Whether a built-in may run code that came with the project.

use std::path::Path;

use hookwright_engine::config::Config;
use hookwright_engine::{Context, trust};

use crate::builtin::Recipe;
use crate::builtin::invocation::Invocation;
use crate::runtime;

/// Whether the project is approved for this run alone, as by `--trust`.
pub fn is_approved_for_this_run(context: &Context) -> bool {
    context.var(runtime::APPROVED_PROJECT).map(Path::new) == Some(&context.project)
}

/// Whether the user has approved the project, in this version or another.
pub fn is_approved(context: &Context) -> bool {
    is_approved_for_this_run(context) || trust::project_is_approved(context)
}

/// Whether the built-in `name` must hold back a command that would run the project's code.
///
/// Our engine approves a project's own entries before it starts them. An entry in the user's
/// settings needs no approval, but would run the scripts of any clone. Claude Code by itself knows
/// nothing of approvals, and asks whether the folder is trusted instead.
pub fn is_awaited(name: &str, recipe: &dyn Recipe, context: &Context) -> bool {
    if !super::is_under_our_engine(context) || is_approved(context) {
        return false;
    }
    let config = Config::load(context);
    let outside = config.hooks().filter(|hook| !hook.origin.in_project);
    outside
        .filter_map(|hook| Invocation::of_hook(hook, &context.home))
        .filter(|invocation| invocation.name == name)
        .filter_map(|invocation| invocation.builtin())
        .any(|builtin| builtin.row().1.arguments() == recipe.arguments())
}
