//! The log: its writers, damage to it, and `log`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{Client, bash, event};
use crate::sandbox::{BINARY, Sandbox, command, eventually, settings};

const LOG: &str = "~/.local/state/hookwright/log.jsonl";
const FULL: usize = 16 << 20;

fn audit(sandbox: &Sandbox, command: &str) {
    assert_eq!(sandbox.pipe(&["hook", "audit"], bash(command)).expect(0, "").stdout, "");
}

fn subjects(sandbox: &Sandbox, options: &[&str]) -> Vec<String> {
    let ran = sandbox.run(&[&["log", "--json"], options].concat());
    let subject = |line| serde_json::from_str::<Value>(line).unwrap()["subject"].take();
    ran.expect(0, "").stdout.lines().map(|line| subject(line).as_str().unwrap().into()).collect()
}

/// Leaves `room` bytes before the log is full.
fn fill(sandbox: &Sandbox, room: usize) {
    let lines = format!("{:1023}\n", "").repeat(FULL / 1024);
    sandbox.write(LOG, &lines[room..]);
}

#[test]
fn it_is_private_and_holds_no_secret_prompt_or_contents() {
    let sandbox = Sandbox::new();
    sandbox.run(&["log"]).expect(0, "add audit");
    audit(&sandbox, &format!("TOKEN=hunter make \u{1b}[2J {}", "a ".repeat(100_000)));
    sandbox.pipe(&["hook", "audit"], event("UserPromptSubmit", json!({"prompt": "hunter"})));
    let write =
        json!({"tool_name": "Write", "tool_input": {"file_path": "a", "content": "hunter"}});
    sandbox.pipe(&["hook", "audit"], event("PreToolUse", write));
    let text = sandbox.read(LOG);
    assert!(text.lines().count() == 3 && text.len() < 3000 && !text.contains("hunter"), "{text}");
    assert_eq!(sandbox.path(LOG).metadata().unwrap().permissions().mode() & 0o077, 0);
    sandbox.run(&["log"]).expect(0, r"PreToolUse Bash: TOKEN=*** make \u{1b}[2J");
}

#[test]
fn a_servers_runs_can_be_filtered_and_counted() {
    let sandbox = Sandbox::new();
    let flaky = command("! grep -q make # --token hunter");
    sandbox.user_hooks("PreToolUse", &[command("hookwright hook guard"), flaky]);
    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    for input in [bash("ls"), bash("make"), bash("cat .env"), event("Stop", json!({}))] {
        client.call("fire", &input);
    }
    drop(client);
    let filters: [(&[&str], &[&str]); 9] = [
        (
            &["--here", "--since", "1h", "--tool", "bash", "--session", "s"],
            &["ls", "make", "cat .env"],
        ),
        (&["-n", "1"], &["cat .env"]),
        (&["--decision", "ask,block"], &["cat .env"]),
        (&["--failed"], &["make"]),
        (&["--failed", "--hook", "guard"], &[]),
        (&["--event", "Stop"], &[]),
        (&["--since", "9000-01-01"], &[]),
        (&["--session", "other"], &[]),
        (&["--here", "-C", "/"], &[]),
    ];
    for (options, expected) in filters {
        assert_eq!(subjects(&sandbox, options), expected, "{options:?}");
    }
    sandbox.run(&["log"]).expect(0, "[secrets]").expect(0, "failed ! grep -q make # --token ***");
    sandbox.run(&["log", "--stats"]).expect(0, "last failed");
    let stats = sandbox.run(&["log", "--stats", "--json"]).json();
    let counts = |hook: &Value| json!([hook["runs"], hook["failures"], hook["blocks"]]);
    assert_eq!([counts(&stats[0]), counts(&stats[1])], [json!([3, 1, 0]), json!([3, 0, 1])]);
}

#[test]
fn the_median_and_the_worst_time_are_those_of_the_runs() {
    let sandbox = Sandbox::new();
    let lines = [900.5, 1.0, 4.0, 2.0].map(|ms| {
        let run = json!({"runs": "a", "file": "f", "line": 1, "status": "ran", "ms": ms});
        json!({"version": 1, "time": "2027-01-01T00:00:00Z", "event": "Stop", "hooks": [run]})
    });
    sandbox.write(LOG, lines.map(|line| format!("{line}\n")).concat());
    let stats = sandbox.run(&["log", "--stats", "--json"]).json();
    assert_eq!([&stats[0]["median_ms"], &stats[0]["worst_ms"]], [3.0, 900.5]);
}

#[test]
fn what_the_log_cannot_know_is_not_shown_as_nothing() {
    let sandbox = Sandbox::new();
    audit(&sandbox, "ls");
    sandbox.run(&["log", "--tool", "Read"]).expect(0, "No record matches");
    let caveat = "no trace of a hook that succeeded in silence";
    sandbox.run(&["log", "--failed"]).expect(0, caveat);
    let run = json!({"runs": "a", "file": "f", "line": 1, "status": "background", "ms": 0});
    let record =
        json!({"version": 1, "time": "2027-01-01T00:00:00Z", "event": "Stop", "hooks": [run]});
    sandbox.write(LOG, format!("{record}\n"));
    sandbox.run(&["log", "--stats"]).expect(0, " -  a").expect(0, caveat);
    let stats = sandbox.run(&["log", "--stats", "--json"]).json();
    assert!(stats[0]["runs"] == 1 && stats[0]["median_ms"].is_null(), "{stats}");
}

#[test]
fn the_examples_print_what_the_page_shows() {
    crate::manual::run_examples("docs/log.md");
}

#[test]
fn a_built_ins_objection_is_logged_under_another_host() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&["hook", "guard"], bash("ls"));
    sandbox.pipe(&["hook", "guard"], bash("git reset --hard"));
    assert_eq!(subjects(&sandbox, &["--hook", "guard"]), ["git reset --hard"]);
}

#[test]
fn concurrent_writers_lose_nothing_across_a_rotation() {
    let sandbox = Sandbox::new();
    fill(&sandbox, 5000);
    let mut written = Vec::from_iter((0..64).map(|number| format!("echo {number}")));
    std::thread::scope(|scope| {
        for pair in written.chunks(2) {
            let sandbox = &sandbox;
            scope.spawn(move || {
                for command in pair {
                    audit(sandbox, command);
                }
            });
        }
    });
    let mut read = subjects(&sandbox, &["--all"]);
    read.sort();
    written.sort();
    assert_eq!(read, written);
    assert!(sandbox.read(LOG).len() < 64_000);
}

#[test]
fn half_a_record_costs_no_other() {
    let sandbox = Sandbox::new();
    audit(&sandbox, "é {\"version\":");
    let whole = sandbox.read(LOG).into_bytes();
    let cut_short = (1..whole.len() - 1).flat_map(|length| [&whole[..length], &whole].concat());
    let newer = "{\"version\":2,\"time\":\"2027-01-01T00:00:00Z\",\"event\":\"Stop\"}\n\0\0";
    fs::write(sandbox.path(LOG), Vec::from_iter(cut_short.chain(newer.bytes()))).unwrap();
    audit(&sandbox, "last");
    let read = subjects(&sandbox, &["--all"]);
    assert_eq!((read.len(), read.last().unwrap().as_str()), (whole.len() - 1, "last"));
    sandbox.run(&["log"]).expect(0, "left out");
}

#[test]
fn a_log_that_cannot_be_written_costs_no_refusal() {
    let sandbox = Sandbox::new();
    sandbox.under("ulimit -f 0", &["hook", "guard"], bash("cat .env")).expect(0, "deny");
    sandbox.under("ulimit -f 0", &["hook", "audit"], bash("ls")).expect(1, "cannot write the log");
    fs::remove_file(sandbox.path(LOG)).unwrap();
    sandbox.program("mkfifo").arg(sandbox.path(LOG)).status().unwrap();
    sandbox.pipe(&["hook", "guard"], bash("cat .env")).expect(0, "deny");
}

#[test]
fn following_goes_on_across_a_rotation() {
    let sandbox = Sandbox::new();
    fill(&sandbox, 1);
    audit(&sandbox, "first");
    let mut follow = sandbox.command(&["log", "-f"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follow.stdout.take().unwrap()).lines();
    let mut shown = vec![lines.next().unwrap().unwrap()];
    for command in ["second", "third"] {
        audit(&sandbox, command);
        shown.push(lines.next().unwrap().unwrap());
    }
    follow.kill().unwrap();
    follow.wait().unwrap();
    assert!(shown.iter().zip(["first", "second", "third"]).all(|(line, word)| line.contains(word)));
}

#[test]
fn a_secret_in_the_settings_env_is_masked() {
    let sandbox = Sandbox::new();
    let mut settings = crate::sandbox::settings("PreToolUse", &[command("true")]);
    settings["env"] = json!({"MY_TOKEN": "plainwords"});
    sandbox.write("~/.claude/settings.json", settings);
    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    client.call("fire", &bash("echo plainwords"));
    drop(client);
    assert_eq!(subjects(&sandbox, &[]), ["echo ***"]);
}

#[test]
fn json_shows_hidden_characters_as_escapes() {
    let sandbox = Sandbox::new();
    let line = "echo é\u{7f}\u{9b}\u{202e}\u{e0041}";
    let escaped = r"echo é\u007f\u009b\u202e\udb40\udc41";
    audit(&sandbox, line);
    sandbox.run(&["log", "--json"]).expect(0, escaped);
    assert_eq!(subjects(&sandbox, &[]), [line]);
    sandbox.user_hooks("Stop", &[command(line)]).run(&["list", "--json"]).expect(0, escaped);
}

#[test]
fn a_built_in_whose_program_is_in_the_home_directory_is_shown_by_its_name() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(BINARY, sandbox.path("~/hookwright")).unwrap();
    sandbox.write("~/other/hookwright", "#!/bin/sh\n");
    let hooks = ["~/hookwright hook guard", "~/other/hookwright hook audit"].map(command);
    sandbox.write(".claude/settings.local.json", settings("PreToolUse", &hooks));
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    Client::start(&mut sandbox.command(&["serve"])).call("fire", &bash("ls"));
    eventually("the event is logged", || sandbox.read(LOG).contains("hook guard"));
    for args in [&["log"][..], &["log", "--stats"], &["list"]] {
        sandbox.run(args).expect(0, "built-in guard").expect(0, "~/other/hookwright hook audit");
    }
    sandbox.run(&["fire", "PreToolUse", "--bash", "ls"]).expect(0, "built-in guard");
}
