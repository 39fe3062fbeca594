//! What the hooks of one engine share.

use std::sync::Arc;

use hookwright_base::sys;
use tokio::sync::Semaphore;

#[cfg(feature = "mcp")]
use super::mcp;
#[cfg(feature = "model")]
use super::model;
#[cfg(feature = "http")]
use super::web;
use super::{Background, HostFunction, Mcp, Model, Shortcut};
use crate::hook::{Action, Hook};

/// What an engine keeps for running hooks.
pub(crate) struct Services {
    pub model: Option<Arc<dyn Model>>,
    pub mcp: Option<Arc<dyn Mcp>>,
    pub shortcut: Option<Arc<dyn Shortcut>>,
    /// The host's own handlers, which hooks name by their place here.
    pub functions: Vec<HostFunction>,
    pub background: Background,
    /// One for each command that there are descriptors for.
    pub(super) turns: Semaphore,
    #[cfg(feature = "http")]
    pub(super) web: Arc<web::Web>,
}

impl Services {
    pub fn new(background: Background) -> Self {
        // A command holds up to four, and as many again are left for everything else.
        let turns = Semaphore::new((sys::limits::open_files() / 8).clamp(1, 4096) as usize);
        #[cfg(feature = "http")]
        let web = Arc::<web::Web>::default();
        Self {
            #[cfg(feature = "model")]
            model: Some(Arc::new(model::Anthropic::new(web.clone()))),
            #[cfg(not(feature = "model"))]
            model: None,
            #[cfg(feature = "mcp")]
            mcp: Some(Arc::new(mcp::Servers::new(web.clone()))),
            #[cfg(not(feature = "mcp"))]
            mcp: None,
            shortcut: None,
            functions: Vec::new(),
            background,
            turns,
            #[cfg(feature = "http")]
            web,
        }
    }

    /// The shortcut that stands in for this hook's command.
    pub fn shortcut_for(&self, hook: &Hook) -> Option<&dyn Shortcut> {
        let is_awaited =
            matches!(&hook.handler.action, Action::Command(command) if !command.background);
        self.shortcut.as_deref().filter(|shortcut| is_awaited && shortcut.claims(hook))
    }
}
