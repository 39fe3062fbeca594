//! Approvals: a project's files are code, and count only once the user has seen them.

pub mod scripts;
#[expect(dead_code)]
mod stamp;

use std::sync::Arc;

use crate::Context;
use crate::config::{Hook, McpServer, Source};
use crate::event::Input;
use crate::outcome::Warning;

/// Which of a project's own hooks may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    /// Those that the user has approved.
    #[default]
    Approved,
    /// In a project approved before, new and changed ones too, with a notice. For their author.
    Author,
    /// All of them.
    All,
}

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

/// Decides what counts of one project.
#[derive(Debug)]
pub(crate) struct Gate {
    trust: Trust,
}

impl Gate {
    pub fn open(context: &Context, _settings: &[Arc<Source>]) -> Self {
        Self { trust: context.trust }
    }

    /// Whether a file's `env`, `disableAllHooks`, allowlists and plugin choices count.
    pub fn admits_settings(&self, source: &Source) -> bool {
        !source.origin.in_project || self.trust == Trust::All
    }

    /// Whether an MCP server may be started or called.
    pub fn admits_server(&self, server: &McpServer) -> bool {
        !server.origin.in_project || self.trust == Trust::All
    }

    pub fn standing(&self, hook: &Hook) -> Standing {
        if !hook.origin.in_project || self.trust == Trust::All {
            Standing::Approved
        } else {
            Standing::Unapproved
        }
    }

    /// What the user should know about approvals on this input, beyond the hooks that it selects.
    pub fn warnings(&self, _input: &Input) -> Vec<Warning> {
        Vec::new()
    }
}
