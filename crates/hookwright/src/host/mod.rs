//! The other agents that hooks are carried to. A host is a translation of inputs, tools and
//! replies, and nothing else.

mod answer;
mod call;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod import;
mod launch;
mod notes;
mod occurrence;
mod opencode;
mod part;
mod patch;
pub mod reach;
mod reply;
mod route;
mod setup;
#[cfg(test)]
mod table;
mod tools;
mod verdict;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookwright_engine::config::Hook;
use hookwright_engine::trust::GatedConfig;
use hookwright_engine::{Context, Engine, Event, Input};
use serde_json::Value;

pub use self::answer::{HookAnswer, decision_of};
pub use self::call::PATCH_FIELD;
pub use self::launch::BridgeLaunch;
pub use self::notes::Note;
pub use self::occurrence::Occurrence;
pub use self::route::{Can, Route};
use self::setup::Setup;
pub use self::setup::{Scope, SetupChanges};
use self::tools::Tool;
pub use self::verdict::HostReply;

const HOSTS: [&Host; 5] =
    [&codex::HOST, &gemini::HOST, &copilot::HOST, &opencode::HOST, &cursor::HOST];

/// One agent's dialect.
#[derive(Debug)]
pub struct Host {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its name in a sentence.
    pub title: &'static str,
    pub routes: &'static [Route],
    pub tools: &'static [Tool],
    /// Puts the host's input in Claude Code's terms, or gives `None` if no event would fire there.
    pub read: fn(Occurrence, &Context) -> Result<Option<Occurrence>>,
    /// The host's reply, as lines of JSON.
    pub write: fn(&HostReply) -> Vec<Value>,
    /// For a host that starts the hooks in Claude Code's settings by itself: whether an input is
    /// one of its own.
    pub is_import: Option<fn(&Value) -> bool>,
    /// For a host that runs some of Claude Code's hooks without a bridge.
    pub overlap: Option<Overlap>,
    pub setup: Setup,
}

/// How the bridge shares the work with a host that reads `.claude` itself.
#[derive(Debug)]
pub struct Overlap {
    /// Whether the host is sure to run this hook on this input, and to lose no refusal of it.
    pub runs_itself: fn(&Hook, &Input, &Engine) -> bool,
    /// What the user should know of those hooks when a session starts.
    pub notice: fn(&Engine) -> Option<String>,
    /// Has the host leave the project's hooks to the bridge, and says what came of it.
    pub take_over: fn(&GatedConfig, &Context) -> Result<Vec<String>>,
    /// Undoes `take_over`.
    pub give_back: fn(&Context) -> Result<()>,
}

impl Host {
    /// Reads a host's name on the command line.
    pub fn parser() -> impl TypedValueParser<Value = &'static Self> {
        PossibleValuesParser::new(HOSTS.map(|host| host.name))
            .try_map(|name| Self::named(&name).ok_or("unknown host"))
    }

    /// Every host.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        HOSTS.into_iter()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|host| host.name == name)
    }

    /// The route with this name, in the host's spelling or in Claude Code's.
    pub fn route(&self, name: &str) -> Result<&'static Route> {
        let own = self.routes.iter().find(|route| route.name.eq_ignore_ascii_case(name));
        let claudes = || {
            let is_named = |event: &Event| event.name().eq_ignore_ascii_case(name);
            self.routes.iter().find(|route| route.events.iter().any(is_named))
        };
        own.or_else(claudes).ok_or_else(|| {
            let names: Vec<_> = self.routes.iter().map(|route| route.name).collect();
            anyhow!("{name:?} is not a bridged event of {}: {}", self.title, names.join(", "))
        })
    }

    /// The routes on which Claude Code's `event` can arrive.
    pub fn routes_to(&self, event: Event) -> impl Iterator<Item = &'static Route> {
        self.routes.iter().filter(move |route| route.fires(event))
    }
}
