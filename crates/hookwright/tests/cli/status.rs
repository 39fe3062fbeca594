//! `status`: what it reports, and when it exits 1.

use serde_json::{Value, json};

use crate::client::bash;
use crate::sandbox::{Ran, Sandbox, command, settings};
use crate::transcripts::{failure, success, write_transcript};

const GUARD: &str = "hookwright hook guard";

/// The JSON form. The exit status must agree with it.
fn status(sandbox: &Sandbox) -> Value {
    let ran = sandbox.run(&["status", "--json"]);
    let status = ran.json();
    assert_eq!(status["ok"], status["problems"] == json!([]));
    assert_eq!(ran.code, Some(if status["ok"] == true { 0 } else { 1 }));
    status
}

/// The kind and the command of each problem.
fn problems(sandbox: &Sandbox) -> Value {
    let problems = status(sandbox)["problems"].take();
    let pair = |problem: &Value| json!([problem["kind"], problem["command"]]);
    problems.as_array().unwrap().iter().map(pair).collect()
}

fn guarded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "guard"]).expect(0, "");
    sandbox
}

#[test]
fn the_examples_print_what_the_pages_show() {
    crate::manual::run_examples("docs/status.md");
    crate::manual::run_examples("docs/troubleshooting.md");
}

#[test]
fn with_nothing_set_up_it_says_so_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&["status"]).expect(0, "not set up").expect(0, "hookwright add guard");
    assert_eq!(sandbox.home.read_dir().unwrap().count(), 0);
}

#[test]
fn each_agent_has_the_hooks_that_it_will_really_run() {
    let sandbox = guarded();
    sandbox.write(".claude/settings.json", settings("TaskCreated", &[command("true")]));
    sandbox.write("~/.gemini/settings.json", "{}");
    sandbox.run(&["install", "codex"]).expect(0, "");
    let agents = |sandbox: &Sandbox| -> Value {
        let row = |agent: &Value| json!([agent["name"], agent["covered"], agent["hooks"]]);
        status(sandbox)["agents"].as_array().unwrap().iter().take(3).map(row).collect()
    };
    // Claude Code runs the project's hook before it is approved, and Codex has no such event.
    let expected = json!([["claude", false, 4], ["codex", true, 3], ["gemini", false, 0]]);
    assert_eq!(agents(&sandbox), expected);
    assert_eq!(problems(&sandbox), json!([["approval", "hookwright trust"]]));
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    assert_eq!(agents(&sandbox), expected);
    sandbox
        .run(&["status"])
        .expect(0, "1 cannot fire there")
        .expect(0, "hookwright install gemini");

    let mut codex: Value = sandbox.read("~/.codex/hooks.json").parse().unwrap();
    codex["hooks"].as_object_mut().unwrap().remove("PreToolUse");
    sandbox.write("~/.codex/hooks.json", codex);
    assert_eq!(problems(&sandbox), json!([["agent", "hookwright install codex"]]));
}

#[test]
fn the_mod_counts_only_where_it_can_work() {
    let sandbox = guarded();
    sandbox.write(".claude/settings.json", settings("Stop", &[command("true")]));
    sandbox.run(&["install", "claude"]).expect(0, "");
    let claude_code = |sandbox: &Sandbox| {
        let agent = status(sandbox)["agents"][0].take();
        json!([agent["covered"], agent["hooks"]])
    };
    assert_eq!(claude_code(&sandbox), json!([true, 3]));
    sandbox.write("../managed/managed-settings.json", "{}");
    assert_eq!(claude_code(&sandbox), json!([false, 4]));
    sandbox.run(&["status"]).expect(1, "managed settings").expect(1, "1 unapproved hook");
    sandbox.run(&["disable", "true"]).expect(0, "does not obey this");
}

#[test]
fn an_old_entry_of_the_guard_is_mended_by_the_command_that_is_given() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command(GUARD)]);
    assert_eq!(problems(&sandbox), json!([["guard", "hookwright add guard"]]));
    sandbox.run(&["status"]).expect(1, "lacks UserPromptSubmit and PostToolUse");
    sandbox.run(&["add", "guard"]).expect(0, "");
    assert_eq!(problems(&sandbox), json!([]));
}

#[test]
fn a_guard_that_claude_code_will_not_run_is_not_called_protection() {
    let sandbox = guarded();
    sandbox.write(".claude/settings.json", json!({"disableAllHooks": true}));
    sandbox.run(&["status"]).expect(1, "but not in Claude Code");
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    assert_eq!(status(&sandbox)["guard"]["on"], false);
    sandbox.run(&["status"]).expect(1, "disableAllHooks");

    let sandbox = guarded();
    let with_comment = format!("// mine\n{}", sandbox.read("~/.claude/settings.json"));
    sandbox.write("~/.claude/settings.json", with_comment);
    sandbox.run(&["status"]).expect(1, "but not in Claude Code").expect(1, "settings.json:1");
    let cut_short =
        sandbox.read("~/.claude/settings.json").trim_end().trim_end_matches('}').to_owned();
    sandbox.write("~/.claude/settings.json", cut_short);
    sandbox.run(&["status"]).expect(1, "off, because of a fault in ~/.claude/settings.json");
}

#[test]
fn rules_are_named_and_a_policy_that_is_broken_or_idle_needs_mending() {
    let policy = "[[rule]]\nname = \"no-publish\"\ncommand = \"npm publish *\"\n";
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/hookwright.toml", policy);
    assert_eq!(problems(&sandbox), json!([["guard", "hookwright add guard"]]));
    sandbox.run(&["add", "guard"]).expect(0, "");
    sandbox.run(&["status"]).expect(0, "hookwright.toml: no-publish");
    sandbox.write("~/.claude/hookwright.toml", policy.replace("command", "comand"));
    assert_eq!(problems(&sandbox)[0], json!(["policy", "hookwright check"]));
}

#[test]
fn a_failure_in_a_transcript_needs_mending_until_a_later_session_has_none() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("true lint"), command("true slow")]);
    let pre = "PreToolUse:Bash";
    let lines = [failure(pre, "a", "true lint", "no config"), success(pre, "a", "true slow", 2500)];
    write_transcript(&sandbox, "first", &lines);
    let shown = sandbox.run(&["status"]);
    shown.expect(1, "`true lint` failed 1 time").expect(1, "no config").expect(1, "takes 2.5 s");
    shown.expect(1, "silent successes");

    let long_ago = std::time::SystemTime::UNIX_EPOCH;
    let directory = sandbox.path("~/.claude/projects").read_dir().unwrap().next().unwrap().unwrap();
    std::fs::File::open(directory.path().join("first.jsonl"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    write_transcript(&sandbox, "second", &[]);
    sandbox.run(&["status"]).expect(0, "`true lint` failed 1 time");
    sandbox.user_hooks("PreToolUse", &[]);
    assert!(!sandbox.run(&["status"]).stdout.contains("true lint"));
}

#[test]
fn a_failure_in_the_log_needs_mending_until_the_hook_succeeds() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("test -e mended")]);
    sandbox.pipe(&["bridge", "codex", "PreToolUse"], bash("ls"));
    assert_eq!(problems(&sandbox), json!([["failing", "hookwright log --failed --here"]]));
    sandbox.write("mended", "").pipe(&["bridge", "codex", "PreToolUse"], bash("ls"));
    assert_eq!(problems(&sandbox), json!([]));
}

#[test]
fn a_disabled_hook_is_noted_with_the_way_back() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("Stop", &[command("true")]).run(&["disable", "true"]).expect(0, "");
    let id = sandbox.run(&["list", "--json"]).json()[0]["id"].take();
    let shown = sandbox.run(&["status"]);
    shown.expect(0, "0 active, 1 disabled").expect(0, "does not obey");
    shown.expect(0, &format!("hookwright enable {}", id.as_str().unwrap()));
}

#[test]
fn many_faults_still_fit_a_screen_and_show_no_secret_or_escape() {
    let sandbox = guarded();
    let missing = |number| command(&format!("./gone-{number}\u{1b}[2J.sh --token=hunter22"));
    let handlers: Vec<_> = (0..40).map(missing).collect();
    sandbox.write(".claude/settings.json", settings("Stop", &handlers));
    let shown = Ran::of(sandbox.command(&["status"]).env("COLUMNS", "80"), "");
    let text = &shown.expect(1, "more; `hookwright status --json`").stdout;
    assert!(
        text.lines().count() <= 24 && text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
    assert!(!text.contains('\u{1b}') && !text.contains("hunter22"), "{text}");
    assert!(status(&sandbox)["problems"].as_array().unwrap().len() > 40);
}
