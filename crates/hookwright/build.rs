//! Links the binary at a fixed address on Linux.
//!
//! A position-independent one makes the loader rewrite some 30,000 pointers at every start, most of
//! them in TLS and MCP code that is never reached, and that is half of a cold hook's time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if target.ends_with("-linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
