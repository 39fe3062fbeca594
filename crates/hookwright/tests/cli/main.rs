//! Tests that run the `hookwright` binary, one module for each command.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod add;
mod check;
mod claude;
mod client;
mod conformance;
mod context;
mod demo;
mod disable;
mod docs;
mod faults;
mod fire;
mod format;
mod gate;
mod generated;
mod guard;
mod handlers;
mod hosts;
mod init;
mod launchers;
mod limits;
mod list;
mod log;
mod manual;
mod notify;
mod policy;
mod processes;
mod replay;
mod reports;
mod sandbox;
mod save;
mod secrets;
mod serve;
mod sessions;
#[cfg(target_os = "linux")]
mod soak;
mod status;
mod stored;
mod team;
mod test;
mod test_scratch;
mod transcripts;
mod trust;
mod undo;
mod web;
mod whole_output;
