//! The goals for saves.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::goals::{compare, row};
use crate::measure::{cold, medians, program};
use crate::projects::usual_call;
use crate::sandbox::Sandbox;

const FEW: [&str; 3] = ["src/0/0.rs", "src/0/1.rs", "notes.md"];

pub fn print() {
    before_a_call();
    at_a_prompt();
}

/// A repository of `count` committed files, with a few that are changed or new.
pub fn repository(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..count {
        sandbox.write(&format!("src/{}/{}.rs", number / 50, number % 50), number);
    }
    sandbox.git(&["init"]).git(&["add", "."]).git(&["-c", "gc.auto=0", "commit", "-qm", "First"]);
    change_a_few(&sandbox, 0);
    sandbox
}

fn change_a_few(sandbox: &Sandbox, round: usize) {
    for file in FEW {
        fs::write(sandbox.path(file), format!("{file}, round {round}\n").repeat(200)).unwrap();
    }
}

fn written(sandbox: &Sandbox, name: &str, input: &Value) -> PathBuf {
    let path = sandbox.root.join(name);
    fs::write(&path, input.to_string()).unwrap();
    path
}

/// The time of the guard on `input` when each run has new contents to store, and that of a baseline.
fn with_new_contents(
    sandbox: &Sandbox,
    input: &Path,
    baseline: crate::measure::Task<'_>,
) -> [f64; 2] {
    let round = Cell::new(0);
    let change = || change_a_few(sandbox, round.replace(round.get() + 1));
    let mut guard = cold(sandbox.command(&["hook", "guard"]), input, &[0]);
    let both = Box::new(|| {
        change();
        guard();
    });
    let [both, changing, baseline] = medians([both, Box::new(change), baseline]);
    [both - changing, baseline]
}

fn before_a_call() {
    let sandbox = repository(1000);
    let harmless = written(&sandbox, "harmless.json", &usual_call(&sandbox));
    let mut call = usual_call(&sandbox);
    call["tool_input"] = json!({"command": format!("rm {}", FEW.join(" "))});
    let call = written(&sandbox, "call.json", &call);

    let baseline = cold(sandbox.command(&["hook", "guard"]), &harmless, &[0]);
    let [time, base] = with_new_contents(&sandbox, &call, baseline);
    row("Cold `hook guard`, saving 3 files", time, "cold guard", base, 2.0);
    sandbox.run(&["undo", "--list", "1"]).expect(0, "notes.md");
}

fn at_a_prompt() {
    let sandbox = repository(10_000);
    let prompt =
        json!({"hook_event_name": "UserPromptSubmit", "cwd": sandbox.project, "prompt": "Go on"});
    let prompt = written(&sandbox, "prompt.json", &prompt);
    let status = || cold(program(&sandbox, "git status"), &prompt, &[0]);

    let [time, base] = with_new_contents(&sandbox, &prompt, status());
    row("The save at a prompt, 3 of 10,000 files changed", time, "`git status`", base, 1.5);
    let guard = cold(sandbox.command(&["hook", "guard"]), &prompt, &[0]);
    compare(
        "The save at a prompt, none changed since the last",
        guard,
        "`git status`",
        status(),
        1.5,
    );
    sandbox.run(&["undo", "--list", "1"]).expect(0, "notes.md");
}
