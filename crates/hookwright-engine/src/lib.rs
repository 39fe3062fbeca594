//! An embeddable engine for Claude Code hooks.
//!
//! Give it a [`Context`] and an event's [`Input`]. It reads the user's real configuration, runs the
//! hooks that the event selects and returns the [`Outcome`] that Claude Code would reach.
//!
//! ```no_run
//! use hookwright_engine::{Context, Decision, Engine, Input};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let engine = Engine::new(Context::new(std::env::current_dir()?, std::env::vars_os()));
//! let input = Input::parse(
//!     r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#,
//! )?;
//! let outcome = engine.fire(input).await;
//! if outcome.decision == Decision::Block {
//!     println!("refused: {}", outcome.to_model.join("\n"));
//! }
//! # Ok(())
//! # }
//! ```
//!
//! The library never prints, exits or reads the process environment. A failed hook is data in the
//! outcome, and dropping a call kills its hooks.
//!
//! A host needs only the items at this level. The modules are for tools that inspect hooks.

pub mod config;
mod context;
mod engine;
pub mod event;
mod hook;
pub mod limits;
pub mod outcome;
pub mod reply;
pub mod run;
#[cfg(feature = "schema")]
pub mod schema;
pub mod select;
mod session;
mod shape;
pub mod trust;

pub use self::context::{Context, Trust};
pub use self::engine::{Builder, ComponentError, Engine, Plan, Progress, Session};
#[cfg(feature = "watch")]
pub use self::engine::{WatchError, Watcher};
pub use self::event::{Event, Input, InputError, Payload};
pub use self::outcome::{Decision, Outcome, Warning};
pub use self::reply::Reply;
pub use self::session::BackgroundResult;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingPage;
