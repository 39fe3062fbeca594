//! `serve`: the protocol, concurrency, sessions and watching.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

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

#[test]
fn a_cancel_is_found_behind_more_requests_than_can_run() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("exec sleep 600")]);
    // With few descriptors, few of the requests that run have a process.
    let mut limited = sandbox.program("/bin/sh");
    let mut client = Client::start(limited.args(["-c", "ulimit -n 64; exec hookwright serve"]));
    for id in 1..=3000 {
        client.send(id, "fire", &bash("ls"));
    }
    for id in [3000, 1] {
        assert_eq!(client.call("cancel", &json!({"id": id})), true);
        let response = client.response();
        assert_eq!((&response["id"], &response["error"]["code"]), (&json!(id), &json!(-32800)));
    }
}

#[test]
fn a_client_that_does_not_read_is_held_back_and_then_gets_every_answer() {
    let sandbox = Sandbox::new();
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let mut serve = sandbox.command(&["serve"]);
    serve.stdin(OwnedFd::from(theirs.try_clone().unwrap())).stdout(OwnedFd::from(theirs));
    let mut server = serve.spawn().unwrap();
    drop(serve);

    let request = format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": "x".repeat(1000)}));
    ours.set_write_timeout(Some(Duration::from_millis(500))).unwrap();
    let mut sent = 0;
    let stopped = loop {
        match ours.write_all(request.as_bytes()) {
            Ok(()) => sent += 1,
            Err(error) => break error,
        }
        assert!(sent < 20_000, "the server keeps reading");
    };
    assert_eq!(stopped.kind(), ErrorKind::WouldBlock);
    ours.shutdown(std::net::Shutdown::Write).unwrap();
    let answers = BufReader::new(ours).lines().map(Result::unwrap);
    assert_eq!(answers.filter(|answer| answer.contains("-32601")).count(), sent);
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_long_refusal_is_kept_while_other_hooks_flood() {
    let sandbox = Sandbox::new();
    let reason = "x".repeat(200_000);
    sandbox.write("reply.json", json!({"decision": "block", "reason": reason}));
    let flood = format!("head -c 15000000 /dev/zero; echo >> flooded; {WAIT_FOR_GO}; exit 2");
    let hooks = json!({
        "PreToolUse": [{"hooks": [command(&flood)]}],
        "UserPromptSubmit": [{"hooks": [command("cat reply.json")]}],
    });
    sandbox.write("~/.claude/settings.json", json!({"hooks": hooks}));
    let mut client = serve(&sandbox);
    for id in 1..=12 {
        client.send(id, "fire", &bash("ls"));
    }
    eventually("every hook has flooded", || sandbox.read("flooded").len() == 12);
    assert_eq!(client.call("fire", &prompt())["decision"], "block");
    sandbox.write("go", "");
    for _ in 1..=12 {
        assert_eq!(client.response()["result"]["decision"], "block");
    }
}
