//! Prints hookwright's speed as ratios to baselines measured in the same run.
//!
//! `cargo bench` runs `goals`, `claude` and `sizes`; `cargo bench -- soak` the long test of faults. A peer is
//! measured too if `CLAUDE`, `NAH`, `HOOKIFY` or `AGNIX` holds its command.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]
#![allow(dead_code, reason = "the tests' helpers have more than a benchmark needs")]

#[path = "../../tests/cli/client.rs"]
mod client;
mod features;
mod goals;
mod measure;
mod projects;
mod reference;
mod rules;
#[path = "../../tests/cli/sandbox.rs"]
mod sandbox;
mod saves;
mod secrets;
mod sizes;
#[path = "../../tests/cli/soak.rs"]
mod soak;
#[path = "../../tests/cli/web.rs"]
mod web;

/// Puts a copy in the place of the binary, as installing it would. The system caches a file that the
/// linker has just written in smaller pieces, and each start then takes up to a third longer.
fn copy_binary() {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_hookwright"));
    let copy = binary.with_extension("copy");
    std::fs::copy(binary, &copy).unwrap();
    std::fs::rename(copy, binary).unwrap();
}

fn main() {
    copy_binary();
    let named: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_named = |part: &str| named.iter().any(|name| name == part);
    if named.is_empty() || is_named("goals") {
        goals::print();
    }
    if let Ok(client) = std::env::var("CLAUDE")
        && (named.is_empty() || is_named("claude"))
    {
        reference::print(&client);
    }
    if named.is_empty() || is_named("sizes") {
        sizes::print();
    }
    if is_named("soak") {
        let [early, late] = soak::soak(100_000);
        println!(
            "No refusal lost and no process left.\nAfter 20,000 events: {early:?}\nAfter 100,000: {late:?}"
        );
    }
}
