//! House rules, saves and masking through each interface, and the commands around them, at one size
//! and at ten times that.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::client::event;
use crate::measure::{Task, cold, served};
use crate::projects::{self, tool_call, usual_call};
use crate::sandbox::Sandbox;
use crate::sizes::{command, row};
use crate::{rules, saves, secrets};

pub fn print() {
    through_each_interface("a call", "house rules", 100, |count| {
        let sandbox = rules::with_rules(count);
        let call = usual_call(&sandbox);
        (sandbox, call)
    });
    through_each_interface("a save before `rm -r`", "files", 100, |count| {
        let sandbox = saves::repository(count);
        let call = tool_call(&sandbox, "Bash", json!({"command": "rm -r src"}));
        (sandbox, call)
    });
    through_each_interface("the save at a prompt", "files in the repository", 2000, |count| {
        let sandbox = saves::repository(count);
        let prompt = event("UserPromptSubmit", json!({"cwd": sandbox.project, "prompt": "Go on"}));
        (sandbox, prompt)
    });
    through_each_interface("masking", "kB of output", 100, |size| {
        let sandbox = secrets::with_secrets();
        let mut result = usual_call(&sandbox);
        result["hook_event_name"] = "PostToolUse".into();
        let output = secrets::code(size * 1000) + &secrets::one_secret();
        result["tool_response"] = json!({"stdout": output, "stderr": ""});
        (sandbox, result)
    });
    row("`hook guard`", "kB of PowerShell", 10, |size| {
        let sandbox = Sandbox::new();
        let line = "Get-ChildItem src | Where-Object { $_.Length -gt 1kb } | Sort-Object Name\n";
        let script = line.repeat(size * 1000 / line.len());
        let call = tool_call(&sandbox, "PowerShell", json!({"command": script}));
        command(sandbox, &["hook", "guard"], Some(call))
    });
    undo();
    overviews();
}

/// Times the guard on the event that `prepare` gives.
fn through_each_interface(
    what: &str,
    unit: &str,
    size: usize,
    prepare: impl Fn(usize) -> (Sandbox, Value),
) {
    let guarded = |size| {
        let (sandbox, input) = prepare(size);
        sandbox.run(&["add", "guard"]).expect(0, "");
        (sandbox, input)
    };
    row(&format!("`hook guard`, {what}"), unit, size, |size| {
        let (sandbox, input) = guarded(size);
        command(sandbox, &["hook", "guard"], Some(input))
    });
    row(&format!("`bridge codex`, {what}"), unit, size, |size| {
        let (sandbox, input) = guarded(size);
        let name = input["hook_event_name"].as_str().unwrap().to_owned();
        command(sandbox, &["bridge", "codex", &name], Some(input))
    });
    row(&format!("`serve`, {what}"), unit, size, |size| {
        let (sandbox, input) = guarded(size);
        let task = served(&mut sandbox.command(&["serve"]), &input);
        (sandbox, task)
    });
}

fn undo() {
    let save_sources = |sandbox: &Sandbox| {
        let call = tool_call(sandbox, "Bash", json!({"command": "rm -r src"}));
        sandbox.pipe(&["hook", "guard"], call).expect(0, "");
    };
    row("Deleting a directory, and `undo --yes`", "files", 100, |count| {
        let sandbox = saves::repository(count);
        save_sources(&sandbox);
        let sources = sandbox.path("src");
        let mut undo = cold(sandbox.command(&["undo", "1", "--yes"]), Path::new("/dev/null"), &[0]);
        let task: Task<'static> = Box::new(move || {
            fs::remove_dir_all(&sources).unwrap();
            undo();
        });
        (sandbox, task)
    });
    row("`undo --list`", "saves", 50, |count| {
        let sandbox = saves::repository(10);
        for _ in 0..count {
            save_sources(&sandbox);
        }
        command(sandbox, &["undo", "--list"], None)
    });
}

fn overviews() {
    for args in [&["status"][..], &["list", "--summary"]] {
        row(&format!("`{}`", args.join(" ")), "directories in the repository", 500, |count| {
            let sandbox = projects::with_scripts(1);
            for index in 0..count {
                sandbox.write(&format!("packages/{}/{index}/a.js", index / 10), "");
            }
            command(sandbox, args, None)
        });
    }
    row("`disable`", "handlers", 150, |count| {
        let sandbox = projects::with_matchers(count);
        sandbox.user_hooks("Stop", &[crate::sandbox::command("echo finished")]);
        command(sandbox, &["disable", "finished"], None)
    });
}
