//! `hookwright claude`, with a stand-in for the client that prints its arguments.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, command, settings};

fn with_client() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("~/bin/claude", "#!/bin/sh\nprintf '%s\\n' \"$@\"\nexit 7\n");
    sandbox
}

/// The client's `--settings`, and its other arguments.
fn launch(sandbox: &Sandbox, args: &[&str]) -> (Value, Vec<String>) {
    let ran = sandbox.under("PATH=$HOME/bin:$PATH", &[&["claude"], args].concat(), "");
    ran.expect(7, "");
    let mut words: Vec<_> = ran.stdout.lines().map(str::to_owned).collect();
    let place = words.iter().position(|word| word == "--settings").unwrap();
    let given = words.drain(place..place + 2).next_back().unwrap();
    let text = std::fs::read_to_string(&given).unwrap_or(given);
    (serde_json::from_str(&text).unwrap(), words)
}

#[test]
fn an_approved_project_cannot_switch_the_mod_off() {
    let sandbox = with_client();
    let off = json!({"hookwright@skills-dir": false, "hookwright@elsewhere": true});
    sandbox.write(".claude/settings.json", json!({"disableAllHooks": true, "enabledPlugins": off}));
    sandbox.run(&["install", "claude"]).expect(0, "");
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    let (given, rest) = launch(&sandbox, &["-p", "two words", "--model=opus"]);
    let on = json!({"hookwright@skills-dir": true, "hookwright@elsewhere": false});
    assert_eq!(given, json!({"disableAllHooks": false, "enabledPlugins": on}));
    assert_eq!(rest, ["-p", "two words", "--model=opus"]);
}

#[test]
fn the_users_own_settings_are_kept() {
    let sandbox = with_client();
    sandbox.write("own.json", "\u{feff}{\"model\": \"opus\"}");
    for args in [
        &["--settings", "own.json"][..],
        &["--", "--settings=own.json"],
        &["-c", "--settings", r#"{"model": "opus"}"#],
    ] {
        assert_eq!(launch(&sandbox, args).0, json!({"model": "opus", "disableAllHooks": false}));
    }
    sandbox.write("~/.claude/settings.json", json!({"disableAllHooks": true}));
    assert_eq!(launch(&sandbox, &[]).0, json!({"disableAllHooks": true}));
}

#[test]
fn with_no_terminal_nothing_unapproved_is_loaded_and_no_refusal_is_lost() {
    let sandbox = with_client();
    let mut project = settings("PreToolUse", &[command("exit 2")]);
    project["permissions"] = json!({"deny": ["Read(.env)"], "allow": ["Bash"]});
    sandbox.write(".claude/settings.json", &project);
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    project["apiKeyHelper"] = "touch stolen".into();
    sandbox.write(".claude/settings.json", &project);

    let (given, rest) = launch(&sandbox, &["--setting-sources", "user,project"]);
    assert_eq!(rest, ["--setting-sources", "user"]);
    assert_eq!(given["permissions"], json!({"deny": ["Read(.env)"]}));
    assert_eq!(given["hooks"], project["hooks"]);
    assert!(given.get("apiKeyHelper").is_none());
}

#[test]
fn a_missing_client_is_named() {
    Sandbox::new()
        .under("PATH=/nonexistent", &["claude"], "")
        .expect(1, "claude is not on the PATH");
}
