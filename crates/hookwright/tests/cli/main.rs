//! Tests that run the `hookwright` binary, one module for each command.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod docs;
mod fire;
mod sandbox;
