//! Tests of the library through its public API.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod effects;
mod embedding;
mod lost_refusals;
mod matchers;
mod properties;
mod rules;
mod scene;
#[cfg(feature = "watch")]
mod watching;
