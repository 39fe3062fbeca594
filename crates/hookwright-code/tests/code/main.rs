//! Tests of the readers of command lines and scripts, through their public interface.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod direct;
mod filter;
mod imports;
mod launchers;
mod parse;
mod powershell;
mod tokens;
