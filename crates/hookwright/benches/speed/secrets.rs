//! The goal for masking a tool's output.

use std::fs;

use serde_json::json;

use crate::goals::compare;
use crate::measure::cold;
use crate::sandbox::Sandbox;

const KEY: &str = "q7Zp2Lw9Rk4Tn8Vb3Xc6";

/// A project with ten secrets in its `.env`.
pub fn with_secrets() -> Sandbox {
    let sandbox = Sandbox::new();
    let settings = (0..10).map(|number| format!("SERVICE_{number}_TOKEN={number}{KEY}\n"));
    sandbox.write(".env", settings.collect::<String>());
    sandbox
}

pub fn one_secret() -> String {
    format!("3{KEY}")
}

/// Source code of about this many bytes.
pub fn code(bytes: usize) -> String {
    let code = include_str!("goals.rs");
    code.repeat(bytes / code.len())
}

pub fn print() {
    let sandbox = with_secrets();
    let text = code(1_000_000);
    let saved_event = |name: &str, event: &str, tool: &str, arguments, response| {
        let input = json!({"hook_event_name": event, "cwd": sandbox.project, "tool_name": tool, "tool_input": arguments, "tool_response": response});
        let path = sandbox.root.join(name);
        fs::write(&path, input.to_string()).unwrap();
        path
    };
    let arguments = json!({"file_path": sandbox.path("a.rs"), "content": text});
    let write = saved_event("write", "PreToolUse", "Write", arguments, json!(null));
    for (path, secret) in
        [("Masking 1 MB with no secret", String::new()), ("Masking 1 MB with one", one_secret())]
    {
        let response = json!({"stdout": format!("{text}{secret}"), "stderr": ""});
        let output =
            saved_event("output", "PostToolUse", "Bash", json!({"command": "make"}), response);
        let guard = |input| cold(sandbox.command(&["hook", "guard"]), input, &[0]);
        compare(path, guard(&output), "guard on a 1 MB Write", guard(&write), 2.0);
    }
}
