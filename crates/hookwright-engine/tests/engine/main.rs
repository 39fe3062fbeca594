//! Tests of the library through its public API.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod effects;
mod embedding;
mod matchers;
mod properties;
mod scene;
