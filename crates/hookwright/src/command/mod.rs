//! One module for each subcommand.

pub mod fire;
pub mod list;
pub mod supervise;
