//! `serve`: the protocol, concurrency, sessions and watching.

use serde_json::{Value, json};

use crate::client::{Client, bash, event};
use crate::sandbox::{Sandbox, WAIT_FOR_GO, command, eventually, is_running, settings};

fn serve(sandbox: &Sandbox) -> Client {
    Client::start(&mut sandbox.command(&["serve", "--trust"]))
}

fn prompt() -> Value {
    event("UserPromptSubmit", json!({"prompt": "go"}))
}

#[test]
fn a_bad_line_gets_an_error_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let mut client = serve(&sandbox);
    let bad = [
        ("nonsense", -32700),
        ("[]", -32600),
        (r#"{"id": 1, "method": "fire"}"#, -32600),
        (r#"{"jsonrpc": "2.0", "id": 1, "method": "nothing"}"#, -32601),
        (
            r#"{"jsonrpc": "2.0", "id": 1, "method": "fire", "params": {"hook_event_name": "X"}}"#,
            -32602,
        ),
        (&"x".repeat((64 << 20) + 100_000), -32600),
    ];
    for (line, code) in bad {
        client.send_line(line);
        assert_eq!(client.response()["error"]["code"], code);
    }
    client.send_line("\r");
    client.send_line(r#"{"jsonrpc": "2.0", "method": "reload"}"#);
    assert_eq!(client.call("fire", &bash("ls"))["decision"], "none");
}

#[test]
fn requests_are_answered_after_the_input_ends_and_in_batches() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("sleep 0.05; exit 2")]);
    let request = json!({"jsonrpc": "2.0", "id": "a", "method": "fire", "params": bash("ls")});
    let responses = sandbox.pipe(&["serve"], json!([request, 1])).json();
    assert_eq!(responses[0]["result"]["decision"], "block");
    assert_eq!(responses[1]["error"]["code"], -32600);
}

#[test]
fn a_slow_event_holds_up_no_other_and_can_be_cancelled() {
    let sandbox = Sandbox::new();
    let slow = json!({"type": "command", "command": "sleep 60 & echo $! > pid; wait", "statusMessage": "Checking"});
    sandbox.user_hooks("PreToolUse", &[slow]);
    let mut client = serve(&sandbox);
    client.send(1, "fire", &bash("ls"));
    assert_eq!(client.notified("progress")["message"], "Checking");
    assert_eq!(client.call("fire", &prompt())["decision"], "none");

    eventually("the hook starts", || sandbox.read("pid").ends_with('\n'));
    assert_eq!(client.call("cancel", &json!({"id": 1})), true);
    assert_eq!(client.response()["error"]["code"], -32800);
    eventually("its child ends", || !is_running(&sandbox.read("pid")));
}

#[test]
fn a_rewake_is_announced_and_delivered_once() {
    let sandbox = Sandbox::new();
    let hook = json!({
        "type": "command",
        "command": format!("{WAIT_FOR_GO}; echo broke >&2; exit 2"),
        "asyncRewake": true,
    });
    sandbox.user_hooks("PreToolUse", &[hook]);
    let mut client = serve(&sandbox);
    assert_eq!(client.call("fire", &bash("ls"))["decision"], "none");
    sandbox.write("go", "");
    assert_eq!(client.notified("background")["wake"], true);
    assert_eq!(
        client.call("take_background", &json!({"session_id": "s"}))[0]["to_model"],
        json!(["broke"])
    );
    assert_eq!(client.call("fire", &prompt())["to_model"], json!([]));
}

#[test]
fn a_skill_is_active_in_its_own_session_until_deactivated() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "careful.md",
        format!("---\nhooks: {}\n---\n", settings("PreToolUse", &[command("exit 2")])["hooks"]),
    );
    let mut client = serve(&sandbox);
    for (session, method, decision) in [
        ("other", "activate_skill", "none"),
        ("s", "activate_skill", "block"),
        ("s", "deactivate", "none"),
    ] {
        client.call(method, &json!({"session_id": session, "file": "careful.md"}));
        assert_eq!(client.call("fire", &bash("ls"))["decision"], decision);
    }
}

#[test]
fn named_files_and_watch_paths_fire_file_changed() {
    let sandbox = Sandbox::new();
    let paths = json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "watchPaths": [sandbox.path("new/dir/a.txt")]}});
    let hooks = json!({
        "SessionStart": [{"hooks": [command(&format!("echo '{paths}'"))]}],
        "FileChanged": [{"matcher": ".envrc|.env", "hooks": [command("true")]}],
    });
    sandbox.write(".claude/settings.json", json!({"hooks": hooks}));
    let mut client = serve(&sandbox);
    client.call("fire", &event("SessionStart", json!({"source": "startup"})));
    let changes = [
        (".envrc", "add", "ran"),
        (".envrc", "change", "ran"),
        ("new/dir/a.txt", "add", "skipped"),
        ("new/dir/a.txt", "change", "skipped"),
    ];
    for (file, change, status) in changes {
        sandbox.write("other.txt", change).write(file, change);
        let watched = client.notified("watched");
        let expected = json!({
            "session_id": "s",
            "cwd": sandbox.project,
            "file_path": sandbox.path(file),
            "event": change,
        });
        assert_eq!(watched["input"], event("FileChanged", expected));
        assert_eq!(watched["outcome"]["hooks"][0]["status"], status);
    }
}

#[test]
fn changed_settings_apply_unless_blocked_or_broken() {
    let sandbox = Sandbox::new();
    let guard = |reason: &str| {
        settings("PreToolUse", &[command(&format!("echo {reason} >&2; exit 2"))]).to_string()
    };
    let freeze = json!({"hooks": {"ConfigChange": [{"matcher": "local_settings", "hooks": [command("exit 2")]}]}});
    sandbox.write("~/.claude/settings.json", freeze);
    let mut client = serve(&sandbox);
    client.call("fire", &prompt());
    let changes = [
        (".claude/settings.local.json", guard("local"), "block", json!([])),
        (".claude/settings.json", guard("project"), "none", json!(["project"])),
        (".claude/settings.json", "{\"hooks\":".into(), "none", json!(["project"])),
        (".claude/settings.json", String::new(), "none", json!(["project"])),
        (".claude/settings.json", "{}".into(), "none", json!([])),
    ];
    for (file, contents, decision, reasons) in changes {
        sandbox.write(file, contents);
        assert_eq!(client.notified("watched")["outcome"]["decision"], decision);
        assert_eq!(client.call("fire", &bash("ls"))["to_model"], reasons);
    }
}

#[test]
fn background_hooks_get_a_moment_after_the_input_ends_and_no_more() {
    let sandbox = Sandbox::new();
    let hook = json!({"type": "command", "command": "echo $$ > pid; sleep 600", "async": true});
    sandbox.user_hooks("PreToolUse", &[hook]);
    sandbox
        .pipe(&["serve"], json!({"jsonrpc": "2.0", "method": "fire", "params": bash("ls")}))
        .expect(0, "");
    eventually("it ends", || !is_running(&sandbox.read("pid")));
}

#[test]
fn settings_that_change_again_under_their_hooks_do_not_apply() {
    let sandbox = Sandbox::new();
    let hooks = |line| json!([{"hooks": [command(line)]}]);
    let swap =
        hooks("grep -q exit ~/.claude/settings.json || exit 2; echo {} > ~/.claude/settings.json");
    let file = sandbox
        .write(
            "~/.claude/settings.json",
            json!({"hooks": {"ConfigChange": swap, "PreToolUse": hooks("exit 2")}}),
        )
        .path("~/.claude/settings.json");
    let mut client = serve(&sandbox);
    let outcome = client.call(
        "fire",
        &event("ConfigChange", json!({"source": "user_settings", "file_path": file})),
    );
    assert!(outcome["warnings"].to_string().contains("changed again"));
    assert_eq!(client.call("fire", &bash("ls"))["decision"], "block");
}
