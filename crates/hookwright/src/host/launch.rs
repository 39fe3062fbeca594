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
const UNAVAILABLE: &str =
    "hookwright is missing or has crashed, so no hook could check this call and it is refused.";
/// What a teammate is told after it.
pub const HOW_TO_GET: &str = " The user can install it with: npm install -g hookwright";

/// How a host is to start the bridge.
#[derive(Debug)]
pub struct BridgeLaunch {
    pub(super) host: &'static str,
    pub scope: Scope,
    pub(super) program: String,
    /// Whether an upgrade may move the program, so that the `PATH` is tried when it has gone.
    pub(super) may_move: bool,
}

impl BridgeLaunch {
    /// A project's file is shared, so it has the bare name. The user's has a path, because an
    /// editor may have another `PATH`.
    pub fn new(host: &Host, scope: Scope, context: &Context) -> Result<Self> {
        if scope == Scope::Project {
            return Ok(Self { host: host.name, scope, program: PROGRAM.into(), may_move: false });
        }
        let path = program::lasting_path(context)?;
        let program = path.to_str().context("the path of hookwright is not UTF-8")?.into();
        Ok(Self { host: host.name, scope, program, may_move: program::may_move(&path, context) })
    }

    /// The program, as a word for the shell.
    pub fn program(&self) -> impl fmt::Display {
        quote(&self.program)
    }

    /// The program and its arguments for one event.
    pub fn command(&self, route: &Route) -> String {
        format!("{} {}", self.program(), self.arguments(route))
    }

    fn arguments(&self, route: &Route) -> String {
        format!("bridge {} {} --scope {}", self.host, route.name, self.scope)
    }

    /// What comes before the command: a step that hands over to the `PATH`'s copy, if the program
    /// has moved and there is one. Codex uses the user's shell, so this is valid in fish too.
    pub fn fallback(&self, route: &Route) -> String {
        if !self.may_move {
            return String::new();
        }
        format!(
            "test -x {} || ! command -v {PROGRAM} >/dev/null || exec {PROGRAM} {}; ",
            self.program(),
            self.arguments(route)
        )
    }

    /// The whole line, for a host that takes exit 2 for a refusal: with no answer, a tool must
    /// not run.
    pub fn command_or_refusal(&self, route: &Route) -> String {
        let otherwise = if route.guards_tool() {
            format!("sh -c 'echo {} >&2; exit 2'", self.refusal())
        } else {
            // Gemini takes most other failures for a block, which after a turn starts the next.
            "exit 1".into()
        };
        format!("{}{} || {otherwise}", self.fallback(route), self.command(route))
    }

    /// The reason that the model gets when the bridge gives no answer.
    pub fn refusal(&self) -> String {
        let advice = if self.scope == Scope::Project { HOW_TO_GET } else { "" };
        format!("{UNAVAILABLE}{advice}")
    }

    /// Whether the host will find the program, with the user's `PATH`.
    pub fn is_found(&self, context: &Context) -> bool {
        program::of_system(&self.program, context).is_some()
    }
}
