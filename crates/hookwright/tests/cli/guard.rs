//! `hook guard`: failing closed, policy files, and running in-process.

use serde_json::{Value, json};

use crate::client::{Client, bash, event};
use crate::sandbox::{Ran, Sandbox, command};

const GUARD: [&str; 2] = ["hook", "guard"];

#[track_caller]
fn decision(ran: &Ran) -> Value {
    assert_eq!(ran.code, Some(0), "{ran:?}");
    ran.json()["hookSpecificOutput"]["permissionDecision"].take()
}

#[test]
fn it_denies_asks_or_says_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(decision(&sandbox.pipe(&GUARD, bash("cat .env"))), "deny");
    assert_eq!(decision(&sandbox.pipe(&GUARD, bash("git reset --hard"))), "ask");
    assert_eq!(
        sandbox.pipe(&GUARD, format!("\u{feff}{}\r\n", bash("ls"))).expect(0, "").stdout,
        ""
    );

    let call = json!({"tool_name": "Read", "tool_input": {"file_path": ".env"}});
    let reply = sandbox.pipe(&GUARD, event("PermissionRequest", call)).json();
    assert_eq!(reply["hookSpecificOutput"]["decision"]["behavior"], "deny");
    sandbox.pipe(&GUARD, event("Stop", json!({}))).expect(0, "use PreToolUse");
}

#[test]
fn what_cannot_be_judged_is_asked() {
    let sandbox = Sandbox::new();
    let no_command =
        event("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": 1}}));
    let inputs =
        ["", "{", "[]", "{}", &no_command.to_string(), &"[".repeat(100_000), &" ".repeat(65 << 20)];
    for input in inputs {
        assert_eq!(decision(&sandbox.pipe(&GUARD, input)), "ask");
    }
}

#[test]
fn a_usage_mistake_never_lets_a_call_pass() {
    let sandbox = Sandbox::new();
    let mistakes: [&[&str]; 4] = [
        &["hook", "guard", "--strict"],
        &["hook", "--strict", "guard"],
        &["-C", "missing", "hook", "guard"],
        &["hook", "guard", "extra"],
    ];
    for arguments in mistakes {
        assert_eq!(decision(&sandbox.pipe(arguments, bash("ls"))), "ask");
        assert_eq!(decision(&sandbox.pipe(arguments, bash("cat .env"))), "deny", "{arguments:?}");
    }
    for name in ["format", "gate", "context", "notify", "audit", "nothing"] {
        assert_eq!(sandbox.pipe(&["hook", name, "--strict"], bash("ls")).code, Some(1));
        assert_eq!(sandbox.pipe(&["hook", name], "{").code, Some(1));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_refusal_that_cannot_be_printed_is_exit_2() {
    let sandbox = Sandbox::new();
    let no_reader = "mkfifo pipe; exec 3<>pipe >pipe 3<&-; rm pipe";
    for setup in ["exec >/dev/full", "exec 1</dev/null", no_reader] {
        sandbox.under(setup, &GUARD, bash("cat .env")).expect(2, "secrets");
        sandbox.under(setup, &GUARD, bash("ls")).expect(0, "");
    }
}

#[test]
fn a_policy_mistake_is_reported_and_the_rest_holds() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/hookwright.toml", "[deny]\ncommands = ['make *']\nraed = []");
    let ran = sandbox.pipe(&GUARD, bash("make all"));
    assert_eq!(decision(ran.expect(0, "hookwright.toml:3")), "deny");
    assert_eq!(decision(sandbox.pipe(&GUARD, bash("ls")).expect(0, "raed")), Value::Null);
}

#[test]
fn a_projects_exception_waits_for_approval() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/hookwright.toml", "[[except]]\nrule = 'secrets'");
    assert_eq!(sandbox.pipe(&GUARD, bash("ls")).stdout, "");
    assert_eq!(decision(sandbox.pipe(&GUARD, bash("cat .env")).expect(0, "trust")), "deny");
    sandbox.run(&["add", "guard"]);
    assert_eq!(sandbox.fire(&["--bash", "cat .env"])["decision"], "block");
    assert_eq!(sandbox.fire(&["--bash", "cat .env", "--trust"])["decision"], "none");
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    assert_eq!(sandbox.pipe(&GUARD, bash("cat .env")).stdout, "");
}

#[test]
fn our_engine_starts_no_process_for_it() {
    let sandbox = Sandbox::new();
    let exec_form = json!({"type": "command", "command": "hookwright", "args": GUARD});
    sandbox.user_hooks("PreToolUse", &[command("hookwright hook guard"), exec_form]);
    sandbox.run(&["add", "guard", "--scope", "project"]);
    sandbox.run(&["add", "guard", "--scope", "local"]);
    let mut fire = sandbox.command(&["fire", "--json", "--trust", "--read", ".env"]);
    let outcome = Ran::of(fire.env("PATH", "/nonexistent"), "").json();
    // Each of the four forms is known for the guard, so only the last runs.
    let statuses = outcome["hooks"].as_array().unwrap().iter().map(|hook| &hook["status"]);
    assert_eq!(Vec::from_iter(statuses), ["skipped", "skipped", "skipped", "ran"]);
    assert_eq!(outcome["hooks"][3]["decision"], "block");
}

#[test]
fn a_command_that_only_ends_like_it_is_run() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("touch ran; hookwright hook guard")]);
    assert_eq!(sandbox.fire(&["--read", ".env"])["decision"], "block");
    assert!(sandbox.path("ran").exists());
}

#[test]
fn a_running_server_notices_a_changed_policy() {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "guard"]);
    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    assert_eq!(client.call("fire", &bash("make"))["decision"], "none");
    sandbox.write(".claude/hookwright.toml", "[deny]\ncommands = ['make']");
    assert_eq!(client.call("fire", &bash("make"))["decision"], "block");
    sandbox.write(".claude/hookwright.toml", "[ask]\ncommands = ['make']");
    assert_eq!(client.call("fire", &bash("make"))["decision"], "ask");
}

#[test]
fn the_examples_in_the_manual_run() {
    crate::manual::run_examples("docs/guard.md");
}
