//! Sessions: the Stop count, `once`, the env file, active skills and agents, background results.

mod results;
mod state;
mod store;

pub use self::results::BackgroundResult;
pub(crate) use self::results::Ticket;
pub(crate) use self::state::{ActiveAgent, State, once_key};
pub(crate) use self::store::Sessions;
