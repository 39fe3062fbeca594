//! Running one hook, of any type.

mod background;
mod budget;
mod call;
mod command;
mod diagnosis;
mod environment;
mod host;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(feature = "model")]
mod model;
mod pipes;
#[cfg(feature = "http")]
mod post;
mod process;
mod services;
mod supervisor;
mod template;
#[cfg(feature = "http")]
mod web;

pub use hookwright_base::process::find_program;
pub use hookwright_base::sys::signals::keep_exit_statuses;

pub(crate) use self::background::{Background, Listener};
pub(crate) use self::call::Call;
pub use self::environment::Environment;
pub(crate) use self::environment::depth;
pub(crate) use self::host::HostFunction;
pub use self::host::{BoxFuture, Mcp, Model, Question, Shortcut, ToolRequest};
#[cfg(feature = "http")]
pub use self::post::post;
pub(crate) use self::services::Services;
pub use self::supervisor::supervise;
pub use crate::hook::Function;
pub(crate) use crate::reply::Finished;
pub use crate::reply::{Exit, Failure, Output, Verdict};
