//! The engine, which takes an event through load, select, run, interpret and merge.

mod aftermath;
mod builder;
mod execute;
mod objections;
mod plan;
mod selection;
mod session;
mod snapshot;
mod unreadable;
#[cfg(feature = "watch")]
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use self::builder::Builder;
pub use self::execute::Progress;
pub use self::plan::Plan;
pub use self::session::{ComponentError, Session};
use self::snapshot::Snapshot;
#[cfg(feature = "watch")]
pub use self::watch::{WatchError, Watcher};
use crate::Context;
use crate::config::Source;
use crate::event::Input;
use crate::hook::{Hook, Layer};
use crate::outcome::Outcome;
use crate::run::Services;
use crate::session::Sessions;
use crate::trust::GatedConfig;
use hookwright_base::sync::lock;

/// Runs the hooks of one project, for any number of sessions and of events at once.
///
/// Clones share everything. Dropping the last ends its background hooks and MCP servers.
#[derive(Clone)]
pub struct Engine {
    shared: Arc<Shared>,
}

/// What the clones of one engine have in common.
struct Shared {
    context: Context,
    snapshot: Mutex<Arc<Snapshot>>,
    /// The skills and agents that some session has activated.
    components: Mutex<HashMap<(Layer, PathBuf), Arc<Source>>>,
    handlers: Vec<Arc<Hook>>,
    host: HostAbilities,
    sessions: Arc<Sessions>,
    services: Services,
    #[cfg(feature = "watch")]
    watched: Mutex<std::sync::Weak<Mutex<watch::Watched>>>,
}

/// What the host does by itself, or cannot do. The [`Builder`] has a method for each.
#[derive(Clone, Copy)]
struct HostAbilities {
    can_ask: bool,
    can_defer: bool,
    counts_stops_itself: bool,
    shows_warnings: bool,
}

impl Engine {
    /// An engine with the defaults. It reads the configuration, starts nothing and needs no runtime.
    pub fn new(context: Context) -> Self {
        Self::builder(context).build()
    }

    /// An engine with the host's own handlers, connections or limits.
    pub fn builder(context: Context) -> Builder {
        Builder::new(context)
    }

    /// Runs the hooks that `input` selects, all at once, and merges what they say.
    ///
    /// It needs a tokio runtime with I/O and time enabled. Dropping the future kills the hooks.
    pub async fn fire(&self, input: impl Into<Arc<Input>>) -> Outcome {
        self.plan(input).run().await
    }

    /// Selects the hooks for `input` without running them.
    pub fn plan(&self, input: impl Into<Arc<Input>>) -> Plan<'_> {
        Plan::new(&self.shared, input.into(), None)
    }

    /// As [`plan`](Self::plan), with the hooks started in `directory` whatever the input's `cwd`,
    /// for a host whose model can choose that for each call.
    pub fn plan_in(&self, directory: &Path, input: impl Into<Arc<Input>>) -> Plan<'_> {
        Plan::new(&self.shared, input.into(), Some(directory))
    }

    /// The session with this id.
    pub fn session<'a>(&'a self, id: &'a str) -> Session<'a> {
        Session { shared: &self.shared, id }
    }

    /// What the engine was given.
    pub fn context(&self) -> &Context {
        &self.shared.context
    }

    /// The configuration in force.
    pub fn config(&self) -> Arc<GatedConfig> {
        let snapshot = self.shared.snapshot();
        self.shared.renew(&snapshot, true).unwrap_or(snapshot).config.clone()
    }

    /// Reads the whole configuration and the approvals again, asking no hook.
    pub fn reload(&self) {
        *lock(&self.shared.snapshot) =
            Arc::new(Snapshot::new(GatedConfig::load(&self.shared.context)));
    }

    /// Waits until no background hook is running, for a host that would not have them cut short.
    pub async fn background_idle(&self) {
        self.shared.services.background.idle().await;
    }
}

impl Shared {
    fn snapshot(&self) -> Arc<Snapshot> {
        lock(&self.snapshot).clone()
    }

    /// A snapshot to replace `old`, if the approvals have changed. Where they cannot affect the event
    /// at hand, `matters` is false and they are usually not looked at.
    fn renew(&self, old: &Arc<Snapshot>, matters: bool) -> Option<Arc<Snapshot>> {
        if !old.config.gate.is_outdated(matters) {
            return None;
        }
        let mut snapshot = lock(&self.snapshot);
        *snapshot = Arc::new(Snapshot::new(snapshot.config.reconsider(&self.context)));
        Some(snapshot.clone())
    }

    /// Reads one settings file again, or says why it stays as it was.
    fn apply_change(&self, file: &Path) -> Result<(), String> {
        let mut snapshot = lock(&self.snapshot);
        *snapshot = Arc::new(Snapshot::new(snapshot.config.reload(&self.context, file)?));
        Ok(())
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").field("project", &self.context().project).finish_non_exhaustive()
    }
}
