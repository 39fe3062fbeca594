//! Puts an engine together.

use std::sync::{Arc, Mutex};

use super::snapshot::Snapshot;
use super::{Engine, HostAbilities, Shared};
use crate::Context;
use crate::event::{Event, Input};
use crate::hook::{Action, Function, Handler, Hook, Layer, Matcher, Origin};
use crate::reply::Reply;
use crate::run::{Background, HostFunction, Listener, Mcp, Model, Services, Shortcut};
use crate::session::{BackgroundResult, Sessions};
use crate::trust::GatedConfig;

/// The choices that a host can make. Start from [`Engine::builder`].
#[must_use]
pub struct Builder {
    context: Context,
    handlers: Vec<Arc<Hook>>,
    functions: Vec<HostFunction>,
    host: HostAbilities,
    model: Option<Arc<dyn Model>>,
    mcp: Option<Arc<dyn Mcp>>,
    shortcut: Option<Arc<dyn Shortcut>>,
    supervisor: Option<Vec<String>>,
    listener: Option<Listener>,
}

impl Builder {
    pub(super) fn new(context: Context) -> Self {
        Self {
            context,
            handlers: Vec::new(),
            functions: Vec::new(),
            host: HostAbilities {
                can_ask: true,
                can_defer: true,
                counts_stops_itself: false,
                shows_warnings: true,
            },
            model: None,
            mcp: None,
            shortcut: None,
            supervisor: None,
            listener: None,
        }
    }

    /// Adds a function as a hook, after those of the configuration. No setting switches it off.
    ///
    /// If it panics or passes the event's timeout, it counts as having `onFailure: "block"`.
    pub fn handler<F>(
        mut self,
        name: &str,
        event: Event,
        matcher: &str,
        function: impl Fn(Arc<Input>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        let action = Action::Function(Function { name: name.into(), index: self.functions.len() });
        self.functions.push(HostFunction::new(function));
        self.handlers.push(Arc::new(Hook {
            event,
            matcher: Arc::new(Matcher::new(matcher, event)),
            handler: Handler { blocks_on_failure: true, ..Handler::plain(action) },
            origin: Arc::new(Origin::new(Layer::Host, name)),
            line: 0,
            span: 0..0,
        }));
        self
    }

    /// Says whether the host can pause a run at a tool call. If not, a hook's `defer` is ignored,
    /// so that it never hides another's `ask`. By default it can.
    pub fn can_defer(mut self, can_defer: bool) -> Self {
        self.host.can_defer = can_defer;
        self
    }

    /// Says whether the host can put an `ask` to the user. By default it can.
    ///
    /// While a file of hooks cannot be read, the engine asks about every tool call. A host that
    /// cannot ask refuses them all, so there the calls that repair that file are let through.
    pub fn can_ask(mut self, can_ask: bool) -> Self {
        self.host.can_ask = can_ask;
        self
    }

    /// Says whether the user is sure to see an outcome's warnings. By default they are.
    ///
    /// If not, an invalid entry in their settings, which may have been a guard, is not left at a
    /// warning. Tool calls are asked about, as if the whole file could not be read.
    pub fn shows_warnings(mut self, shows_warnings: bool) -> Self {
        self.host.shows_warnings = shows_warnings;
        self
    }

    /// Says whether the engine counts how often hooks have blocked a Stop. By default it does.
    ///
    /// If not, the host must end a run of blocks, and set `stop_hook_active`, by itself.
    pub fn counts_stops(mut self, counts_stops: bool) -> Self {
        self.host.counts_stops_itself = !counts_stops;
        self
    }

    /// Answers `prompt` and `agent` handlers with this, in place of the Anthropic API.
    pub fn model(self, model: impl Model + 'static) -> Self {
        Self { model: Some(Arc::new(model)), ..self }
    }

    /// Answers `mcp_tool` handlers with this, in place of connections of the engine's own.
    pub fn mcp(self, mcp: impl Mcp + 'static) -> Self {
        Self { mcp: Some(Arc::new(mcp)), ..self }
    }

    /// Lets this stand in for the `command` handlers that it claims.
    pub fn shortcut(self, shortcut: impl Shortcut + 'static) -> Self {
        Self { shortcut: Some(Arc::new(shortcut)), ..self }
    }

    /// Calls `listener` when a background hook ends.
    ///
    /// The result still comes with a later event, unless the host
    /// [takes it](super::Session::take_background) first, as it should to wake an idle agent.
    pub fn on_background(
        self,
        listener: impl Fn(&BackgroundResult) + Send + Sync + 'static,
    ) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// Suits a process that fires one event and exits: sessions are kept on disk, and each
    /// background hook is left to a run of `supervisor`, a command that calls
    /// [`supervise`](crate::run::supervise).
    pub fn one_shot(self, supervisor: Vec<String>) -> Self {
        Self { supervisor: Some(supervisor), ..self }
    }

    /// Reads the configuration. This starts nothing and needs no runtime.
    pub fn build(self) -> Engine {
        let context = self.context;
        let sessions = Arc::new(match self.supervisor {
            Some(_) => Sessions::on_disk(&context.state_dir),
            None => Sessions::in_memory(&context.state_dir),
        });
        let mut services =
            Services::new(Background::new(sessions.clone(), self.supervisor, self.listener));
        services.model = self.model.or(services.model);
        services.mcp = self.mcp.or(services.mcp);
        services.shortcut = self.shortcut;
        services.functions = self.functions;
        let shared = Shared {
            snapshot: Mutex::new(Arc::new(Snapshot::new(GatedConfig::load(&context)))),
            components: Mutex::default(),
            handlers: self.handlers,
            host: self.host,
            context,
            sessions,
            services,
            #[cfg(feature = "watch")]
            watched: Mutex::default(),
        };
        Engine { shared: Arc::new(shared) }
    }
}
