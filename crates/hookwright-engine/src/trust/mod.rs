//! Approvals: a project's files are code, and count only once the user has seen them.
//!
//! The engine enforces them by itself. A host that asks its user shows a [`Review`], and
//! [approves](Review::approve) it.

mod baseline;
mod expected;
mod gate;
mod gated;
mod repository;
mod review;
pub mod scripts;
mod settings;
mod store;
mod survey;
mod unit;
mod watch;

pub use self::expected::Expected;
pub(crate) use self::gate::Candidate;
use self::gate::Gate;
pub use self::gated::GatedConfig;
use self::repository::Repository;
pub use self::repository::other_worktree;
pub use self::review::{Item, Review};
use self::store::Store;
pub use self::store::StoreError;
use self::survey::Survey;
pub use self::unit::{Kind, ProjectFile, Unit, digest};
pub use self::watch::Watch;
use crate::Context;
pub use crate::context::Trust;

/// Whether a hook may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is approved, or needs no approval.
    Approved,
    /// It is new or changed, and runs for its author.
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
    let repository = Repository::of(context);
    let approvals = Store::of_project(&repository, context).read();
    matches!(approvals, Ok(Some(approvals)) if approvals.are_of(&repository))
}

/// Whether the project's `.claude/hookwright.toml` is approved as it is now.
pub fn policy_is_approved(context: &Context) -> bool {
    if context.trust == Trust::All {
        return true;
    }
    let repository = Repository::of(context);
    let Ok(Some(approvals)) = Store::of_project(&repository, context).read() else { return false };
    let policy = Survey::new(context, repository, &[]).policy();
    policy.is_some_and(|policy| approvals.has(&policy))
}

/// Withdraws every approval of the project, in all its worktrees. Says whether it had any.
pub fn withdraw(context: &Context) -> Result<bool, StoreError> {
    Store::of_project(&Repository::of(context), context).remove()
}
