//! The command lines with which a host starts the bridge.

use std::fmt;

use anyhow::{Context as _, Result};
use hookwright_code::shell::quote;
use hookwright_engine::Context;

use super::{Host, Route, Scope};
use crate::program::{self, PROGRAM};

/// How long a host waits for the bridge. Hosts run the tool when their own time is up, so it is
/// each hook's `timeout` that must end a wait, even that of a hook that is added later.
pub const TIMEOUT_SECONDS: u64 = 24 * 60 * 60;

/// The refusal when the bridge gives no answer. It must need no quotes in a shell.
pub const UNAVAILABLE: &str =
    "hookwright is missing or has crashed, so no hook could check this call and it is refused.";

/// How a host is to start the bridge.
#[derive(Debug)]
pub struct Launch {
    host: &'static str,
    pub scope: Scope,
    pub(super) program: String,
}

impl Launch {
    /// A project's file is shared, so it has the bare name. The user's has a path, because an
    /// editor may have another `PATH`.
    pub fn new(host: &Host, scope: Scope, context: &Context) -> Result<Self> {
        let program = match scope {
            Scope::Project => PROGRAM.into(),
            Scope::User => program::lasting_path(context)?,
        };
        let program = program.to_str().context("the path of hookwright is not UTF-8")?.into();
        Ok(Self { host: host.name, scope, program })
    }

    /// The program, as a word for the shell.
    pub fn program(&self) -> impl fmt::Display {
        quote(&self.program)
    }

    /// The command line for one event.
    pub fn command(&self, route: &Route) -> String {
        format!("{} bridge {} {} --scope {}", self.program(), self.host, route.name, self.scope)
    }

    /// The same, for a host that takes exit 2 for a refusal: with no answer, a tool must not run.
    pub fn command_or_refusal(&self, route: &Route) -> String {
        let otherwise = match route.guards_tool() {
            true => format!("sh -c 'echo {UNAVAILABLE} >&2; exit 2'"),
            // Gemini takes most other failures for a block, which after a turn starts the next.
            false => "exit 1".into(),
        };
        format!("{} || {otherwise}", self.command(route))
    }

    /// Whether the host will find the program, with the user's `PATH`.
    pub fn is_found(&self, context: &Context) -> bool {
        program::of_system(&self.program, context).is_some()
    }
}
