//! Tests that run the `hookwright` binary, one module for each command.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod client;
mod conformance;
mod docs;
mod fire;
mod handlers;
mod list;
mod manual;
mod processes;
mod sandbox;
mod serve;
mod sessions;
mod soak;
mod web;
