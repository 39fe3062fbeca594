//! Running one hook, of any type.

mod background;
mod call;
mod child;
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
mod process;
mod result;
mod services;
mod supervisor;
mod sys;
mod template;
#[cfg(feature = "http")]
mod web;

pub(crate) use self::background::{Background, Listener};
pub(crate) use self::call::Call;
pub use self::child::find_program;
pub use self::environment::Environment;
pub(crate) use self::environment::depth;
pub use self::host::{BoxFuture, Function, Mcp, Model, Question, Shortcut, ToolRequest, Verdict};
pub(crate) use self::result::Finished;
pub use self::result::{Exit, Failure, Output};
pub(crate) use self::services::Services;
pub use self::supervisor::supervise;
pub use self::sys::keep_exit_statuses;
