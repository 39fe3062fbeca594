//! Being in charge of the hooks inside Claude Code.
//!
//! [`install`] puts a mod, which is `plugin/register.js`, into the client. The mod starts one
//! [`server`] for the life of the client, and shows it the client's list of hooks. The server
//! [divides](division) them:
//!
//! - Plain command hooks of the frequent events are taken off the list. One `http` hook, the
//!   [`relay`], stands in for them all and has the server run them. A mod could answer those events
//!   directly, but it is given neither the whole input of PreToolUse nor a way to defer or halt.
//! - Hooks that need the client stay on the list: those that use its model, its MCP servers, its
//!   env file or its background results. Before they run, the [`gate`] checks that they still may.
//! - Hooks that await approval or are switched off are given to nobody.

pub mod alias;
mod answer;
mod arrangement;
mod division;
mod gate;
pub mod install;
pub mod launch;
mod overview;
mod relay;
pub mod server;
pub mod standing;
