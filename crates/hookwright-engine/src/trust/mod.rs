//! Approvals: a project's files are code, and count only once the user has seen them.
//!
//! The engine enforces them by itself. A host that asks its user shows a [`Review`], and
//! [approves](Review::approve) it.

mod baseline;
mod claude_code;
mod expected;
mod gate;
mod gated;
mod policy;
mod review;
pub mod scripts;
mod settings;
mod store;
mod survey;
mod unit;
mod watch;

use std::path::PathBuf;

use hookwright_base::git::Repository;
pub use hookwright_base::git::other_worktree;

pub use self::claude_code::{ClaudeCodeView, Difference, OwnMod};
pub use self::expected::Expected;
pub(crate) use self::gate::Candidate;
use self::gate::Gate;
pub use self::gated::GatedConfig;
pub use self::policy::{PolicyApproval, policy_approval};
pub use self::review::{Item, Review};
use self::store::Store;
pub use self::store::StoreError;
pub use self::unit::{Kind, ProjectFile, Unit, digest};
pub use self::watch::Watch;
use crate::Context;
pub use crate::context::Trust;

/// Whether a hook may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is approved, or needs no approval.
    Approved,
    /// It has an uncommitted edit, and runs for its author.
    Edited,
    /// It is new or changed in a project that was approved before.
    Changed,
    /// Its project was never approved.
    Unapproved,
}

/// Whether the user has approved the project, in this version or another.
pub fn project_is_approved(context: &Context) -> bool {
    if context.trust == Trust::All {
        return true;
    }
    let repository = Repository::at(&context.project);
    let approvals = Store::of_project(&repository, context).read();
    matches!(approvals, Ok(Some(approvals)) if approvals.are_of(&repository))
}

/// The nearest approved project that holds this one, as a repository holds a submodule or a package
/// with a `.claude` directory of its own.
pub fn enclosing_project(context: &Context) -> Option<PathBuf> {
    for directory in context.project.ancestors().skip(1).take_while(|path| *path != context.home) {
        let names = [".claude/settings.json", ".claude/settings.local.json"];
        if !names.iter().any(|name| directory.join(name).exists()) {
            continue;
        }
        let own = Repository::at(&context.project);
        let repository = Repository::at(directory);
        // A worktree may lie inside its main checkout, and is the same project.
        let is_same_project =
            repository.common == own.common && repository.checkout != own.checkout;
        // Damaged approvals count, so that the calls which their hooks would check are asked about.
        let has_approvals = !matches!(Store::of_project(&repository, context).read(), Ok(None));
        if has_approvals && !is_same_project {
            return Some(directory.to_owned());
        }
    }
    None
}

/// Withdraws every approval of the project, in all its worktrees. Says whether it had any.
pub fn withdraw(context: &Context) -> Result<bool, StoreError> {
    Store::of_project(&Repository::at(&context.project), context).remove()
}
