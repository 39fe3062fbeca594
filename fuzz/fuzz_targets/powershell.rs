#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use hookwright_guard::{Context, Guard};

const PROJECT: &str = "/nonexistent/project";

static GUARD: LazyLock<Guard> =
    LazyLock::new(|| Guard::load(Context::new(PROJECT, "/nonexistent", []), || false));

libfuzzer_sys::fuzz_target!(|script: &str| {
    GUARD.judge("PowerShell", &serde_json::json!({"command": script}), Path::new(PROJECT));
});
