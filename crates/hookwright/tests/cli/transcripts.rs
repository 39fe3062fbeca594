//! What `log` and `fire --last` take from Claude Code's transcripts.
//!
//! The lines have the fields that Claude Code 2.1.358 writes.

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::client::{Client, bash};
use crate::sandbox::{Sandbox, command};

/// Writes a session's transcript in the project's directory.
pub fn write_transcript(sandbox: &Sandbox, session: &str, lines: &[Value]) {
    let project = sandbox.project.to_str().unwrap();
    let slug = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    sandbox.write(&format!("~/.claude/projects/{slug}/{session}.jsonl"), text);
}

/// A line with an id of its own, a millisecond after the one before.
fn line(mut fields: Value) -> Value {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    fields["uuid"] = number.to_string().into();
    fields["timestamp"] =
        format!("2026-01-01T00:00:{:02}.{:03}Z", number / 1000, number % 1000).into();
    fields["isSidechain"] = false.into();
    fields
}

/// A line about a hook of `name`, such as `PreToolUse:Bash`.
pub fn attachment(kind: &str, name: &str, call: &str, mut fields: Value) -> Value {
    fields["type"] = kind.into();
    fields["hookName"] = name.into();
    fields["hookEvent"] = name.split(':').next().into();
    fields["toolUseID"] = call.into();
    line(json!({"type": "attachment", "attachment": fields}))
}

pub fn success(name: &str, call: &str, label: &str, ms: u32) -> Value {
    let fields = json!({"command": label, "durationMs": ms, "stdout": "hi", "exitCode": 0});
    attachment("hook_success", name, call, fields)
}

pub fn failure(name: &str, call: &str, label: &str, stderr: &str) -> Value {
    let stderr = format!("Failed with non-blocking status code: {stderr}");
    let fields = json!({"command": label, "durationMs": 5, "stderr": stderr, "exitCode": 1});
    attachment("hook_non_blocking_error", name, call, fields)
}

fn message(role: &str, content: Value) -> Value {
    line(json!({"type": role, "message": {"role": role, "content": content}}))
}

fn tool_call(id: &str, command: &str) -> Value {
    let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    message("assistant", json!([call]))
}

fn tool_result(id: &str, text: &str, is_error: bool) -> Value {
    let result =
        json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
    message("user", json!([result]))
}

/// Each hook's runs, failures and blocks.
pub fn counts(sandbox: &Sandbox) -> Value {
    let stats = sandbox.run(&["log", "--stats", "--json"]).json();
    let row = |hook: &Value| {
        let name = hook["hook"].as_str().unwrap().to_owned();
        (name, json!([hook["runs"], hook["failures"], hook["blocks"]]))
    };
    stats.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn each_kind_of_trace_counts_as_one_run() {
    let sandbox = Sandbox::new();
    let pre = "PreToolUse:Bash";
    let post = "PostToolUse:Bash";
    let slow = json!({"command": "slow", "durationMs": 309, "timedOut": true});
    let interrupted = json!({"command": "slow", "durationMs": 9, "timedOut": false});
    let http = json!({"stderr": "HTTP 500 from https://example.com/hook", "exitCode": 500});
    let blocked = json!({"blockingError": {"blockingError": "[lint]: no", "command": "lint"}});
    let infos = ["quiet", "loud", "broken", "gate", "callback"]
        .map(|label| json!({"command": label, "durationMs": 10}));
    let summary = json!({
        "type": "system", "subtype": "stop_hook_summary", "toolUseID": "stop",
        "hookInfos": infos, "hookErrors": ["Failed with non-blocking status code: x", "[gate]: again"],
    });
    let lines = [
        attachment("hook_cancelled", pre, "a", slow),
        attachment("hook_cancelled", pre, "b", interrupted),
        attachment("hook_non_blocking_error", pre, "a", http),
        success(post, "a", "lint", 7),
        attachment("hook_blocking_error", post, "a", blocked),
        tool_result("b", "PreToolUse:Bash hook error: [refuse]: no\n", true),
        tool_result("c", "PreToolUse:Bash hook error: [a file's text]: no\n", false),
        success(pre, "c", "http://127.0.0.1:4000/hookwright", 1),
        success("Stop", "stop", "loud", 10),
        failure("Stop", "stop", "broken", "x"),
        line(summary),
        json!("{\"hookEvent\": damaged"),
    ];
    write_transcript(&sandbox, "first", &lines);
    let expected = json!({
        "slow": [1, 1, 0], "https://example.com/hook": [1, 1, 0], "lint": [1, 0, 1],
        "refuse": [1, 0, 1], "quiet": [1, 0, 0], "loud": [1, 0, 0], "broken": [1, 1, 0],
        "gate": [1, 0, 1],
    });
    assert_eq!(counts(&sandbox), expected);
    // A resumed session starts with a copy of the old one.
    write_transcript(&sandbox, "resumed", &lines);
    assert_eq!(counts(&sandbox), expected);
    sandbox.run(&["log", "--stats"]).expect(0, "2 Claude Code sessions").expect(0, "in silence");
}

#[test]
fn a_run_in_both_the_log_and_a_transcript_counts_once() {
    let sandbox = Sandbox::new();
    let hook = json!({"type": "command", "command": "exit 1", "statusMessage": "Checking"});
    sandbox.user_hooks("PreToolUse", &[hook]);
    let mut input = bash("ls");
    input["tool_use_id"] = "a".into();
    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    client.call("fire", &input);
    drop(client);
    let lines = ["a", "b"].map(|call| failure("PreToolUse:Bash", call, "Checking", "oops"));
    write_transcript(&sandbox, input["session_id"].as_str().unwrap(), &lines);
    assert_eq!(counts(&sandbox), json!({"exit 1": [2, 2, 0]}));
    assert_eq!(sandbox.run(&["log", "--failed", "--json"]).stdout.lines().count(), 2);
}

#[test]
fn a_failure_is_shown_with_its_hook_and_without_secrets_or_escapes() {
    let sandbox = Sandbox::new();
    sandbox
        .user_hooks("Stop", &[json!({"type": "command", "command": "sh", "args": ["-c", "a b"]})]);
    let id = sandbox.run(&["list", "--json"]).json()[0]["id"].take();
    let stderr = "Traceback\n\u{1b}[2J bad API_TOKEN=hunter2\n";
    write_transcript(&sandbox, "s", &[failure("Stop", "a", "sh -c a b", stderr)]);
    let shown = sandbox.run(&["log", "--failed"]);
    shown.expect(0, r"exit 1 (\u{1b}[2J bad API_TOKEN=***").expect(0, id.as_str().unwrap());
    assert!(!sandbox.run(&["log", "--failed", "--json"]).stdout.contains("hunter2"));
    for narrower in [["--since", "1h"], ["--event", "PreToolUse"], ["--session", "other"]] {
        let args = [&["log", "--failed"][..], &narrower].concat();
        sandbox.run(&args).expect(0, "No failures found");
    }
    sandbox.run(&["log", "--failed", "-C", "/"]).expect(0, "exit 1");
    sandbox.run(&["log", "--failed", "--here", "-C", "/"]).expect(0, "No failures found");
}

/// The input that `fire --last` gives a hook of `event`.
fn refired(sandbox: &Sandbox, event: &str) -> Value {
    sandbox.user_hooks(event, &[command("cat > input.json")]);
    sandbox.run(&["fire", "--last", event]).expect(0, "The last");
    sandbox.read("input.json").parse().unwrap()
}

#[test]
fn the_last_event_of_each_kind_is_fired_again_in_a_new_session() {
    let sandbox = Sandbox::new();
    sandbox.run(&["fire", "--last"]).expect(1, "neither the log nor");
    let mut prompt = message("user", "Ship it".into());
    prompt["permissionMode"] = "plan".into();
    let mut lines = vec![prompt, tool_call("a", "make"), tool_result("a", "built", false)];
    lines[2]["toolUseResult"] = json!({"stdout": "built"});
    lines.extend([
        tool_call("b", "make test"),
        tool_result("b", "Exit code 2", true),
        tool_call("c", "make deploy"),
        tool_result("c", "PreToolUse:Bash hook error: no", true),
        message("assistant", json!([{"type": "text", "text": "Done."}])),
        message("user", "<command-name>/clear</command-name>".into()),
        tool_call("d", "hookwright fire --last"),
    ]);
    write_transcript(&sandbox, "real", &lines);

    let call = refired(&sandbox, "PreToolUse");
    assert_eq!([&call["tool_input"]["command"], &call["permission_mode"]], ["make deploy", "plan"]);
    assert_ne!(call["session_id"], "real");
    assert_eq!(refired(&sandbox, "PostToolUse")["tool_response"], json!({"stdout": "built"}));
    let failed = refired(&sandbox, "PostToolUseFailure");
    assert_eq!([&failed["tool_input"]["command"], &failed["error"]], ["make test", "Exit code 2"]);
    assert_eq!(refired(&sandbox, "UserPromptSubmit")["prompt"], "Ship it");
    assert_eq!(refired(&sandbox, "Stop")["last_assistant_message"], "Done.");
    assert_eq!(refired(&sandbox, "SessionStart")["source"], "startup");
    sandbox.run(&["fire", "--last", "--bash", "ls"]).expect(1, "--last");
}

#[test]
fn an_event_that_selected_no_hook_under_a_bridge_can_be_explained() {
    let sandbox = Sandbox::new();
    let group = json!({"matcher": "bash", "hooks": [command("exit 2")]});
    sandbox.write("~/.claude/settings.json", json!({"hooks": {"PreToolUse": [group]}}));
    write_transcript(&sandbox, "older", &[tool_call("a", "make")]);
    sandbox.pipe(&["bridge", "codex", "PreToolUse"], bash("TOKEN=hunter2 git push"));
    sandbox.run(&["log"]).expect(0, "The log is empty");
    let fired = sandbox.run(&["fire", "--last"]);
    fired.expect(0, "TOKEN=*** git push").expect(0, "masked a secret").expect(0, "case-sensitive");
    assert_eq!(sandbox.fire(&["--last"])["event"], "PreToolUse");
    sandbox.run(&["fire", "--last", "-C", "/"]).expect(1, "neither the log nor");
}
