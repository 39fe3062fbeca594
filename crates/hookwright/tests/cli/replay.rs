//! `hookwright replay`.

use std::fs::File;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, command};
use crate::test::project;

/// A transcript's line for a Bash call, whose id is its command.
fn call(cwd: &str, line: &str) -> String {
    let block = json!({"type": "tool_use", "id": line, "name": "Bash", "input": {"command": line}});
    format!("{}\n", json!({"type": "assistant", "cwd": cwd, "message": {"content": [block]}}))
}

fn calls(sandbox: &Sandbox, lines: &[&str]) -> String {
    lines.iter().map(|line| call(sandbox.project.to_str().unwrap(), line)).collect()
}

fn with_user_hooks(handlers: &[Value], lines: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", handlers).write("t.jsonl", calls(&sandbox, lines));
    sandbox
}

#[test]
fn it_reports_what_would_be_stopped_and_runs_no_command() {
    let ask =
        json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}});
    let handlers = [
        command("! grep -q push || { echo no pushing >&2; exit 2; }"),
        command(&format!("! grep -q touch || echo '{ask}'")),
        command("exit 1"),
    ];
    let sandbox = with_user_hooks(&handlers, &["ls", "git push", "touch made"]);
    let ran = sandbox.run(&["replay", "t.jsonl", "--yes"]);
    ran.expect(0, "block  Bash: git push\n       no pushing\n       by ! grep -q push");
    ran.expect(0, "t.jsonl:2").expect(0, "first failure: it ended with exit 1");
    ran.expect(0, "3 calls in 1 transcript: 1 refused, 1 asked");

    let report = sandbox.run(&["replay", "t.jsonl", "--yes", "--json"]).json();
    assert_eq!(report["findings"][1]["decision"], "ask");
    assert_eq!(report["findings"][1]["hooks"][0]["runs"], report["hooks"][1]["runs"]);
    assert_eq!([&report["hooks"][0]["refused"], &report["hooks"][2]["failed"]], [1, 3]);
    assert!(!sandbox.path("made").exists());
}

#[test]
fn a_transcripts_control_characters_reach_no_terminal() {
    let line = "echo \u{1b}[2J\u{9b}2J\u{202e}";
    let sandbox = with_user_hooks(&[command("exit 2")], &[line, "ls"]);
    let json = sandbox.run(&["replay", "t.jsonl", "--yes", "--json"]);
    assert_eq!(json.json()["findings"][0]["tool_input"]["command"], line);
    for ran in [json, sandbox.run(&["replay", "t.jsonl", "--yes"])] {
        assert!(!ran.stdout.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{ran:?}");
    }
}

#[test]
fn a_secret_is_masked_where_a_long_text_is_cut() {
    let line =
        |gap: usize| format!("psql {} postgres://ada:hunter2hunter2@localhost", "x".repeat(gap));
    let refusal = command(&format!("echo {} >&2; exit 2", line(270)));
    let ran = with_user_hooks(&[refusal], &[&line(130)]).run(&["replay", "t.jsonl", "--yes"]);
    assert!(!ran.stdout.contains("hunter"), "{ran:?}");
    assert_eq!(ran.stdout.matches("postgres://***@localhost").count(), 2, "{ran:?}");
}

#[test]
fn only_the_guard_runs_unasked() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let url = format!("http://{}/", server.local_addr().unwrap());
    let handlers = [
        command("hookwright hook guard"),
        command("touch ran"),
        json!({"type": "http", "url": url, "timeout": 0.2}),
        json!({"type": "mcp_tool", "server": "s", "tool": "t"}),
        command("hookwright hook audit"),
    ];
    let sandbox = with_user_hooks(&handlers, &["rm -rf ~"]);
    let runs = |flags: &[&str]| {
        let report = sandbox.run(&[&["replay", "t.jsonl", "--json"], flags].concat()).json();
        assert_eq!(report["refused"], 1);
        Value::from_iter(
            report["hooks"].as_array().unwrap().iter().map(|hook| hook["calls"].clone()),
        )
    };
    assert_eq!(runs(&[]), json!([1, 0, 0, 0, 0]));
    assert!(!sandbox.path("ran").exists());
    assert_eq!(runs(&["--yes"]), json!([1, 1, 0, 0, 0]));
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(runs(&["--include", "http,mcp"]), json!([1, 0, 1, 1, 0]));
}

#[test]
fn scripts_need_a_yes_and_projects_an_approval() {
    let sandbox = project("PreToolUse", &[command("touch ran")]);
    sandbox.write("t.jsonl", calls(&sandbox, &["ls"]));
    sandbox.run(&["replay", "t.jsonl", "--yes"]).expect(0, "not approved").expect(0, "no hook ran");
    sandbox.pipe(&["replay", "t.jsonl", "--trust"], "y\n").expect(1, "`--yes` runs the scripts");
    assert!(!sandbox.path("ran").exists());
    sandbox.run(&["replay", "t.jsonl", "--trust", "--yes"]).expect(0, "1 call");
    assert!(sandbox.path("ran").exists());
}

#[test]
fn damage_is_counted_and_other_files_are_refused() {
    let sandbox = with_user_hooks(&[], &[]);
    let good = calls(&sandbox, &["ls"]);
    sandbox.write("t.jsonl", format!("{good}{}\n[]\n{{\"type\":\"new\"}}\n{good}", &good[..40]));
    sandbox.run(&["replay", "t.jsonl"]).expect(0, "2 damaged lines skipped\n2 calls");
    sandbox
        .write("notes.txt", "hello")
        .run(&["replay", "notes.txt"])
        .expect(1, "not a Claude Code transcript");
    sandbox.run(&["replay", "none.jsonl"]).expect(1, "cannot read none.jsonl");
    sandbox.run(&["replay"]).expect(1, "no transcripts");
}

#[test]
fn recent_sessions_are_found_and_a_resumed_one_counts_once() {
    let sandbox = with_user_hooks(&[], &[]);
    let slug = sandbox.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let files: [(_, &[&str]); 4] =
        [("z", &["old"]), ("b", &["1"]), ("a", &["1", "2"]), ("a/subagents/agent-x", &["3"])];
    for (age, (name, lines)) in (0..).zip(files) {
        let path = format!("~/.claude/projects/{slug}/{name}.jsonl");
        sandbox.write(&path, calls(&sandbox, lines));
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(age);
        File::open(sandbox.path(&path)).unwrap().set_modified(time).unwrap();
    }
    sandbox
        .run(&["replay", "--last", "2"])
        .expect(0, "3 calls in 3 transcripts")
        .expect(0, "1 call skipped");
}

#[test]
fn another_checkouts_session_is_read_as_this_projects() {
    let sandbox = with_user_hooks(&[command("cat >> inputs")], &[]);
    let prompt = json!({"type": "user", "permissionMode": "plan", "message": {"content": "hi"}});
    sandbox.write(
        "t.jsonl",
        format!("{prompt}\n{}", call("/gone/app", "cat /gone/app/a /gone/apple")),
    );
    sandbox.run(&["replay", "t.jsonl", "--yes"]).expect(0, "1 transcript from another directory");
    let input: Value = serde_json::from_str(&sandbox.read("inputs")).unwrap();
    let project = sandbox.project.to_str().unwrap();
    assert_eq!([&input["cwd"], &input["permission_mode"]], [project, "plan"]);
    assert_eq!(input["tool_input"]["command"], format!("cat {project}/a /gone/apple"));
}

#[test]
fn a_files_path_is_made_absolute_as_claude_code_does() {
    let sandbox = with_user_hooks(&[command("cat > input")], &[]);
    for path in ["src/a", "~/b"] {
        let block = json!({"type": "tool_use", "name": "Read", "input": {"file_path": path}});
        sandbox.write("t.jsonl", json!({"type": "assistant", "message": {"content": [block]}}));
        sandbox.run(&["replay", "t.jsonl", "--yes"]).expect(0, "1 call");
        let input: Value = serde_json::from_str(&sandbox.read("input")).unwrap();
        assert_eq!(input["tool_input"]["file_path"], json!(sandbox.path(path)));
    }
}
