#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use hookwright_guard::{Context, Guard};

const PROJECT: &str = "/nonexistent/project";

static GUARD: LazyLock<Guard> =
    LazyLock::new(|| Guard::load(Context::new(PROJECT, "/nonexistent", []), || false));

libfuzzer_sys::fuzz_target!(|command: &str| {
    GUARD.judge("Bash", &serde_json::json!({"command": command}), Path::new(PROJECT));
    for program in ["make", "just"] {
        hookwright_code::tasks::recipes_as_script(program, command, &[]);
    }
});
