//! One module for each subcommand.

pub mod fire;
pub mod hook;
pub mod list;
pub mod serve;
pub mod supervise;
