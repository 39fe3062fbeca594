//! A team's usual set-up: the guard is in each member's settings, and in the project's too.

use serde_json::json;

use crate::client::{Client, bash, event};
use crate::sandbox::{Ran, Sandbox};

const STOPPED: &str = "git push --force origin a-branch-with-a-name-that-goes-on-for-a-while";

fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "guard"]).expect(0, "Added");
    sandbox.run(&["add", "guard", "--scope", "project"]).expect(0, "Added");
    sandbox.run(&["add", "gate", "--scope", "project", "--", "false"]).expect(0, "Added");
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    sandbox
}

#[test]
fn the_guard_objects_once_and_saves_once() {
    let sandbox = team();
    sandbox.write("notes.md", "draft");
    let mut server = Client::start(&mut sandbox.command(&["serve"]));
    let refused = server.call("fire", &bash("rm -rf /usr"));
    assert_eq!(refused["to_model"].as_array().unwrap().len(), 1, "{refused}");

    let mut removal = bash("rm notes.md");
    removal["cwd"] = json!(sandbox.project);
    let saved = server.call("fire", &removal);
    assert_eq!(saved["to_user"].as_array().unwrap().len(), 1, "{saved}");
    assert_eq!(sandbox.run(&["undo", "--list"]).stdout.matches("Save ").count(), 1);
}

#[test]
fn one_guard_still_runs_if_the_other_is_switched_off() {
    let sandbox = team();
    let ran = sandbox.fire(&["--bash", "rm -rf /usr"]);
    let hooks = ran["hooks"].as_array().unwrap();
    let id = hooks.iter().find(|hook| hook["status"] == "ran").unwrap()["id"].as_str().unwrap();
    sandbox.run(&["disable", id]).expect(0, "Another copy is still on");
    assert_eq!(sandbox.fire(&["--bash", "rm -rf /usr"])["decision"], "block");
}

#[test]
fn a_built_in_is_switched_off_by_name_in_every_file() {
    let sandbox = team();
    sandbox.run(&["disable", "guard"]).expect(0, "built-in guard");
    sandbox.run(&["list", "--summary"]).expect(0, "2 hooks active, 6 disabled");
    sandbox.run(&["enable", "guard"]).expect(0, "Enabled");
    sandbox.run(&["list", "--summary"]).expect(0, "8 hooks active");
}

#[test]
fn add_says_that_claude_code_waits_for_approval_once_it_does() {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "guard", "--scope", "project"]).expect(0, "Claude Code will run it");
    sandbox.run(&["install", "claude"]).expect(0, "Installed");
    sandbox.run(&["add", "format", "--scope", "project"]).expect(0, "once you have approved it");
}

#[test]
fn every_report_names_built_ins_and_fits_the_terminal() {
    let sandbox = team();
    let mut server = Client::start(&mut sandbox.command(&["serve"]));
    server.call("fire", &bash(STOPPED));
    server.call("fire", &event("Stop", json!({})));
    let call = json!({"type": "tool_use", "name": "Bash", "input": {"command": STOPPED}});
    sandbox.write("past.jsonl", json!({"type": "assistant", "message": {"content": [call]}}));
    sandbox.write(
        ".claude/a.test.toml",
        "[[test]]\nname = 'ls'\nbash = 'ls'\nexpect.decision = 'none'",
    );

    let commands: [&[&str]; 10] = [
        &["log"],
        &["log", "--stats"],
        &["list"],
        &["status"],
        &["fire", "--bash", "git push --force"],
        &["replay", "past.jsonl"],
        &["test"],
        &["allow", "--yes"],
        &["disable", "gate", "--for", "1h"],
        &["enable", "gate"],
    ];
    for columns in [80, 120] {
        for arguments in commands {
            let mut command = sandbox.command(arguments);
            let shown = Ran::of(command.env("COLUMNS", columns.to_string()), "").stdout;
            assert!(!shown.is_empty() && !shown.contains("command -v"), "{arguments:?}: {shown}");
            // A path is never broken, and a temporary directory's may be long.
            let has_path = |line: &&str| line.contains(&*sandbox.root.to_string_lossy());
            for line in shown.lines().filter(|line| !has_path(line)) {
                assert!(line.chars().count() <= columns, "{arguments:?}: {line}");
            }
        }
    }
    assert!(!sandbox.run(&["log", "--hook", "guard"]).stdout.contains("Stop"));
}
