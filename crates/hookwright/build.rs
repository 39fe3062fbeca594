//! Spares the loader work on Linux, where it would otherwise be half of a cold hook's time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if target.ends_with("-linux-gnu") && !is_static {
        // At a fixed address, it need not rewrite the 30,000 pointers of TLS and MCP code.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is one library less to map.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
}
