//! `hook gate`.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{bash, event};
use crate::sandbox::{Ran, Sandbox, eventually, is_running};

/// Counts its runs outside the project, and passes once the project has `mended`.
const CHECK: &str = "echo >> ~/runs; date > report.log; test -e mended";

fn stop(sandbox: &Sandbox, options: &[&str], script: &str) -> Ran {
    let arguments = [&["hook", "gate"], options, &["--", "sh", "-c", script]].concat();
    sandbox.pipe(&arguments, event("Stop", json!({"stop_hook_active": true})))
}

fn blocks(ran: &Ran) -> bool {
    serde_json::from_str::<Value>(&ran.stdout).is_ok_and(|reply| reply["decision"] == "block")
}

#[test]
fn it_holds_until_the_command_passes_and_then_waits_for_a_change() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]).write(".gitignore", "*.log");
    let runs = || sandbox.read("~/runs").len();
    assert!(blocks(&stop(&sandbox, &[], CHECK)) && blocks(&stop(&sandbox, &[], CHECK)));
    sandbox.write("mended", "a");
    assert_eq!(stop(&sandbox, &[], CHECK).expect(0, "").stdout, "");
    sandbox.write("build.log", "");
    assert_eq!((stop(&sandbox, &[], CHECK).stdout, runs()), (String::new(), 3));
    sandbox.write("mended", "b");
    assert_eq!((stop(&sandbox, &[], CHECK).stdout, runs()), (String::new(), 4));
    assert!(blocks(&stop(&sandbox, &[], "false")));
    std::fs::remove_file(sandbox.path("mended")).unwrap();
    assert!(blocks(&stop(&sandbox, &[], CHECK)));
}

#[test]
fn it_gives_up_and_says_so() {
    let sandbox = Sandbox::new();
    let twice = || stop(&sandbox, &["--attempts", "2"], CHECK);
    assert!(blocks(&twice()) && blocks(&twice()));
    assert!(!blocks(twice().expect(0, "still fails")));
    assert!(!blocks(twice().expect(0, "no file has changed")));
    sandbox.write("new", "");
    assert!(blocks(&twice()));
}

#[test]
fn it_cannot_loop_without_its_state() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.local", "not a directory");
    let first = event("Stop", json!({"stop_hook_active": false}));
    assert!(blocks(&sandbox.pipe(&["hook", "gate", "--", "false"], first)));
    assert!(!blocks(stop(&sandbox, &[], "false").expect(0, "still fails")));
}

#[test]
fn the_model_gets_the_end_of_the_output() {
    let script = r"yes é | head -n 500000; printf '\033[31mlast\033[0m \377' >&2; exit 3";
    let reply = stop(&Sandbox::new(), &[], script).expect(0, "with exit 3").json();
    let reason = reply["reason"].as_str().unwrap();
    assert!(reason.len() < 10_000 && reason.ends_with("é\nlast \u{fffd}"), "{reason}");
}

#[test]
fn a_timeout_ends_the_whole_command_and_a_pass_spares_its_daemon() {
    let sandbox = Sandbox::new();
    let slow = stop(&sandbox, &["--timeout", "1"], "sleep 60 & echo $! > pid; wait");
    assert!(blocks(slow.expect(0, "timed out")));
    eventually("its child ends", || !is_running(&sandbox.read("pid")));

    let daemon = "(until [ -e go ]; do sleep 0.01; done; touch alive) &";
    assert_eq!(stop(&sandbox, &[], daemon).expect(0, "").stdout, "");
    sandbox.write("go", "");
    eventually("the daemon goes on", || sandbox.path("alive").exists());
}

#[test]
fn killing_the_hook_ends_its_command() {
    let sandbox = Sandbox::new();
    let mut gate =
        sandbox.command(&["hook", "gate", "--", "sh", "-c", "sleep 60 & echo $! > pid; wait"]);
    let mut gate = gate.stdin(Stdio::piped()).spawn().unwrap();
    write!(gate.stdin.take().unwrap(), "{}", event("Stop", json!({}))).unwrap();
    eventually("the command starts", || sandbox.read("pid").ends_with('\n'));
    gate.kill().unwrap();
    gate.wait().unwrap();
    eventually("its child ends", || !is_running(&sandbox.read("pid")));
}

#[test]
fn what_the_agent_cannot_mend_does_not_hold_it() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&["hook", "gate", "--", "missing"], event("Stop", json!({}))).expect(1, "missing");
    sandbox.pipe(&["hook", "gate", "--", "false"], bash("ls")).expect(1, "not on PreToolUse");
    let planning = event("Stop", json!({"permission_mode": "plan"}));
    assert_eq!(sandbox.pipe(&["hook", "gate", "--", "false"], planning).stdout, "");
}

#[test]
fn it_runs_at_the_root_of_the_checkout_that_the_agent_is_in() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a", "").git(&["init"]).git(&["add", "."]).git(&["commit", "-m", "first"]);
    sandbox
        .git(&["worktree", "add", "../other"])
        .write("../stranger/.git", "gitdir: ../project/.git/worktrees/other");
    for (cwd, root) in [("project/src", "project"), ("other/src", "other"), ("stranger", "project")]
    {
        let mut gate = sandbox.command(&["hook", "gate", "--", "sh", "-c", "pwd -P; false"]);
        let input = event("Stop", json!({"cwd": sandbox.root.join(cwd)}));
        let reply = Ran::of(gate.env("CLAUDE_PROJECT_DIR", &sandbox.project), input).json();
        assert!(reply["reason"].as_str().unwrap().ends_with(root), "{cwd}: {reply}");
    }
}

#[test]
fn staging_a_commit_and_a_tracked_but_ignored_file_are_changes() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]).write(".gitignore", "*.log").write("kept.log", "a");
    let runs = || {
        stop(&sandbox, &[], "echo >> ~/runs").expect(0, "");
        sandbox.read("~/runs").len()
    };
    assert_eq!((runs(), runs()), (1, 1));
    sandbox.git(&["add", "--force", "."]);
    assert_eq!(runs(), 2);
    sandbox.git(&["commit", "-m", "first"]);
    assert_eq!(runs(), 3);
    sandbox.write("kept.log", "bb");
    assert_eq!(runs(), 4);
    sandbox.write("other.log", "").git(&["status"]);
    assert_eq!(runs(), 4);
}

fn prompt(sandbox: &Sandbox, options: &[&str], script: &str, text: &str) {
    let arguments = [&["hook", "gate"], options, &["--", "sh", "-c", script]].concat();
    let ran = sandbox.pipe(&arguments, event("UserPromptSubmit", json!({"prompt": text})));
    assert_eq!(ran.expect(0, "").stdout, "");
}

#[test]
fn an_agent_that_changed_nothing_since_the_prompt_is_not_held() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "");
    prompt(&sandbox, &[], "false", "What is a?");
    sandbox.write(".claude/settings.local.json", "{}");
    assert_eq!(stop(&sandbox, &[], "false").stdout, "");
    prompt(&sandbox, &[], "false", "Change it.");
    sandbox.write("a", "b");
    let reason = stop(&sandbox, &[], "false").json()["reason"].take();
    prompt(&sandbox, &[], "false", reason.as_str().unwrap());
    assert!(blocks(&stop(&sandbox, &[], "false")), "the reason came back as a prompt");
    prompt(&sandbox, &[], "false", "Why does it fail?");
    assert_eq!(stop(&sandbox, &[], "false").stdout, "");
}

#[test]
fn with_files_only_a_change_to_such_a_file_counts() {
    let options = ["--files", "web/", "--files", "*.lock"];
    let changes = [("api/a", false), ("web/src/new", true), ("api/Cargo.lock", true)];
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]);
    for (file, holds) in changes {
        prompt(&sandbox, &options, "false", "Go.");
        sandbox.write(file, "").git(&["add", "."]).git(&["commit", "-m", file]);
        assert_eq!(blocks(&stop(&sandbox, &options, "false")), holds, "{file}");
    }
    prompt(&sandbox, &options, "false", "Go.");
    std::fs::remove_file(sandbox.path("web/src/new")).unwrap();
    assert!(blocks(&stop(&sandbox, &options, "false")));
}

#[test]
fn an_edit_during_the_run_is_not_taken_to_have_passed() {
    let sandbox = Sandbox::new();
    sandbox.write("source", "good");
    let script = "grep -q good source && echo broken > source";
    assert_eq!(stop(&sandbox, &[], script).expect(0, "").stdout, "");
    assert!(blocks(&stop(&sandbox, &[], script)));
}

#[test]
fn a_pass_does_not_count_in_another_session() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init"]).write(".gitignore", "ignored").write("ignored", "");
    let stop_in = |session| {
        let input = event("Stop", json!({"session_id": session}));
        sandbox.pipe(&["hook", "gate", "--", "test", "-e", "ignored"], input)
    };
    assert!(!blocks(&stop_in("one")));
    std::fs::remove_file(sandbox.path("ignored")).unwrap();
    assert!(blocks(&stop_in("two")));
}

#[test]
fn my_gate_runs_in_a_project_only_once_that_is_approved() {
    let sandbox = Sandbox::new();
    sandbox.write("check.sh", "touch ~/ran").run(&["add", "gate", "--", "sh", "check.sh"]);
    assert!(sandbox.fire(&["Stop"])["to_user"].to_string().contains("hookwright trust"));
    assert!(!sandbox.path("~/ran").exists());
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    sandbox.fire(&["Stop"]);
    assert!(sandbox.path("~/ran").exists());
}
