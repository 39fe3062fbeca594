//! `disable` and `enable`, and the ids that they take.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, command, settings};

const LIST: &str = "~/.local/share/hookwright/disabled.json";

fn listed(sandbox: &Sandbox, flags: &[&str], field: &str) -> Vec<Value> {
    let hooks = sandbox.run(&[&["list", "--json"], flags].concat()).json();
    hooks.as_array().unwrap().iter().map(|hook| hook[field].clone()).collect()
}

fn call() -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}})
}

fn with_refusing_hook() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("echo Never >&2; exit 2"), command("echo fine")]);
    sandbox
}

#[test]
fn an_id_stays_when_its_hook_moves_and_differs_between_hooks() {
    let sandbox = with_refusing_hook();
    let before = listed(&sandbox, &[], "id");
    assert_ne!(before[0], before[1]);
    let mut moved = command("echo Never >&2; exit 2");
    moved["timeout"] = 5.into();
    sandbox.user_hooks("PreToolUse", &[command("echo fine"), command("true"), moved]);
    let after = listed(&sandbox, &[], "id");
    assert_eq!([&after[2], &after[0]], [&before[0], &before[1]]);
    sandbox.run(&["list"]).expect(0, before[0].as_str().unwrap());
    assert_eq!(sandbox.fire(&["--bash", "ls"])["hooks"][2]["id"], before[0]);
}

#[test]
fn a_list_of_format_1_still_names_its_hook() {
    let sandbox = with_refusing_hook();
    let hook = "e164329b766b945ac328a0b817dc3131243252a8a699680d0706dfb6afb62072";
    sandbox.write(LIST, json!({"version": 1, "disabled": [{"hook": hook}]}));
    assert_eq!(listed(&sandbox, &[], "active"), [false, true]);
}

#[test]
fn a_disabled_hook_is_skipped_by_fire_and_the_bridges_until_it_is_enabled() {
    let sandbox = with_refusing_hook();
    let written = sandbox.read("~/.claude/settings.json");
    let id = listed(&sandbox, &[], "id").remove(0);
    let id = id.as_str().unwrap();
    sandbox.run(&["disable", &id.to_uppercase()]).expect(0, "Disabled");
    sandbox.run(&["fire", "--bash", "ls"]).expect(0, &format!("hookwright enable {id}"));
    assert!(!sandbox.pipe(&["bridge", "codex", "PreToolUse"], call()).stdout.contains("deny"));
    assert_eq!(sandbox.read("~/.claude/settings.json"), written);
    assert!(!sandbox.read(LIST).contains("Never"));

    sandbox.run(&["enable", "echo"]).expect(0, "Enabled");
    sandbox.run(&["enable", id]).expect(0, "Already enabled");
    sandbox.pipe(&["bridge", "codex", "PreToolUse"], call()).expect(0, "deny");
}

#[test]
fn a_running_server_obeys_at_once() {
    let sandbox = with_refusing_hook();
    let mut server = sandbox.command(&["serve"]);
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut decision = || {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "fire", "params": call()});
        writeln!(requests, "{request}").unwrap();
        let mut messages = replies.by_ref().map(|line| line.unwrap().parse::<Value>().unwrap());
        messages.find(|message| message["id"] == 1).unwrap()["result"]["decision"].clone()
    };
    assert_eq!(decision(), "block");
    sandbox.run(&["disable", "never"]).expect(0, "Disabled");
    assert_eq!(decision(), "none");
    sandbox.run(&["enable", "never"]).expect(0, "Enabled");
    assert_eq!(decision(), "block");
    drop(requests);
    server.wait().unwrap();
}

#[test]
fn a_time_limit_runs_out() {
    let sandbox = with_refusing_hook();
    sandbox.run(&["disable", "Never", "--for", "2h"]).expect(0, "until");
    sandbox.run(&["fire", "--bash", "ls"]).expect(0, "for another 2 hours");
    sandbox.run(&["disable", "Never", "--for", "1ms"]).expect(0, "until");
    sandbox.run(&["fire", "--bash", "ls"]).expect(2, "Never");
    for time in ["soon", "0s", "1h ago", "5"] {
        sandbox.run(&["disable", "Never", "--for", time]).expect(1, "a length of time");
    }
}

#[test]
fn text_in_no_hook_or_in_several_changes_nothing() {
    let sandbox = with_refusing_hook();
    sandbox.run(&["disable", "echo"]).expect(1, "is in 2 hooks");
    sandbox.run(&["disable", "Never", "absent"]).expect(1, "no hook or plugin");
    sandbox.run(&["disable", " "]).expect(1, "name a hook");
    assert_eq!(listed(&sandbox, &[], "active"), [true, true]);
}

#[test]
fn a_plugin_goes_off_by_name_with_the_hooks_that_it_gains() {
    let sandbox = Sandbox::new();
    sandbox.write("~/kit/.claude-plugin/plugin.json", json!({"name": "kit"}));
    sandbox.write("~/kit/hooks/hooks.json", settings("Stop", &[command("echo one")]));
    let root = sandbox.path("~/kit");
    let flags = ["--plugin-dir", root.to_str().unwrap()];
    let run = |args: &[&str]| sandbox.run(&[args, &flags].concat());
    run(&["disable", "Kit"]).expect(0, "kit@inline (1 hook)");
    let upgraded = settings("Stop", &[command("echo one"), command("echo two")]);
    sandbox.write("~/kit/hooks/hooks.json", upgraded);
    assert_eq!(listed(&sandbox, &flags, "active"), [false, false]);
    run(&["enable", "two"]).expect(0, "Enabled");
    assert_eq!(listed(&sandbox, &flags, "active"), [false, true]);
    sandbox.run(&["enable", "kit"]).expect(0, "not configured here");
    assert_eq!(listed(&sandbox, &flags, "active"), [true, true]);
}

#[test]
fn a_built_in_goes_off_on_all_its_events() {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "guard"]).expect(0, "");
    sandbox.run(&["disable", "guard"]).expect(0, "Disabled");
    assert_eq!(listed(&sandbox, &[], "active"), [false; 3]);
    assert_eq!(sandbox.fire(&["--bash", "cat .env"])["decision"], "none");
    sandbox.run(&["enable", "guard"]).expect(0, "Enabled");
    assert_eq!(sandbox.fire(&["--bash", "cat .env"])["decision"], "block");
}

#[test]
fn a_managed_hook_cannot_be_disabled() {
    let sandbox = Sandbox::new();
    sandbox.write("../managed/managed-settings.json", settings("PreToolUse", &[command("exit 2")]));
    sandbox.run(&["disable", "exit 2"]).expect(1, "managed by an administrator");
    assert_eq!(sandbox.fire(&["--bash", "ls"])["decision"], "block");
}

#[test]
fn a_projects_hook_goes_off_in_that_project_alone() {
    let sandbox = Sandbox::new();
    let hooks = settings("PreToolUse", &[command("exit 2")]);
    sandbox.write(".claude/settings.json", &hooks).write("../other/.claude/settings.json", &hooks);
    sandbox.run(&["disable", "exit 2"]).expect(0, "Disabled");
    assert_eq!(sandbox.fire(&["--trust", "--bash", "ls"])["decision"], "none");
    assert_eq!(sandbox.fire(&["--trust", "--bash", "ls", "-C", "../other"])["decision"], "block");
}

#[test]
fn a_copy_in_another_file_still_runs_and_is_named() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("exit 2")]);
    sandbox.write(".claude/settings.json", settings("PreToolUse", &[command("exit 2")]));
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    let id = listed(&sandbox, &[], "id").remove(1);
    sandbox.run(&["disable", id.as_str().unwrap()]).expect(0, "Another copy is still on");
    assert_eq!(sandbox.fire(&["--bash", "ls"])["decision"], "block");
}

#[test]
fn a_list_that_cannot_be_read_disables_nothing_and_is_kept() {
    let sandbox = with_refusing_hook();
    for (text, cause) in [("{", "damaged"), (r#"{"version": 2}"#, "later release")] {
        sandbox.write(LIST, text);
        sandbox.run(&["fire", "--bash", "ls"]).expect(2, cause);
        sandbox.run(&["disable", "Never"]).expect(1, cause);
        assert_eq!(sandbox.read(LIST), text);
    }
}
