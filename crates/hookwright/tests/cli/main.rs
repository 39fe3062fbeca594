//! Tests that run the `hookwright` binary, one module for each command.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod client;
mod conformance;
mod demo;
mod docs;
mod fire;
mod handlers;
mod list;
mod manual;
mod processes;
mod replay;
mod sandbox;
mod save;
mod serve;
mod sessions;
mod soak;
mod test;
mod test_scratch;
mod web;
