//! What a command line or a script does, found without running it.

pub mod script;
pub mod shell;
