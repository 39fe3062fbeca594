//! One module for each subcommand.

pub mod add;
pub mod allow;
pub mod bridge;
pub mod check;
pub mod claude;
pub mod disable;
pub mod fire;
pub mod generate;
pub mod hook;
pub mod init;
pub mod install;
pub mod install_claude;
pub mod list;
pub mod log;
pub mod remove;
pub mod replay;
pub mod serve;
pub mod status;
pub mod supervise;
pub mod test;
pub mod trust;
pub mod undo;
pub mod untrust;
