//! Being in charge inside Claude Code. `tests/mod` tests the mod itself, with Node.

mod delegation;
mod install;
mod launch;
mod server;
