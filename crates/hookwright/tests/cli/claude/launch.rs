//! `hookwright claude`, with a stand-in for the client that prints its arguments.

use std::fs::File;
use std::io::Write;

use rustix::fs::{Mode, OFlags};
use rustix::pty;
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

/// Runs `hookwright claude` in a terminal in which the user types this.
fn launch_in_terminal(sandbox: &Sandbox, typed: &str) {
    let controller = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&controller).unwrap();
    pty::unlockpt(&controller).unwrap();
    let name = pty::ptsname(&controller, Vec::new()).unwrap();
    let terminal = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY, Mode::empty()).unwrap();
    let mut keyboard = File::from(controller);
    keyboard.write_all(typed.as_bytes()).unwrap();
    // A terminal that nobody reads would hold up the program.
    let mut screen = keyboard.try_clone().unwrap();
    std::thread::spawn(move || std::io::copy(&mut screen, &mut std::io::sink()));
    let mut shell = sandbox.program("/bin/sh");
    shell.args(["-c", "PATH=$HOME/bin:$PATH hookwright claude"]);
    shell.stdin(terminal.try_clone().unwrap()).stderr(terminal.try_clone().unwrap());
    assert!(shell.stdout(terminal).status().unwrap().success());
}

#[test]
fn a_declined_review_is_not_put_again_in_that_session() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings("SessionStart", &[command("echo new")]));
    for (name, is_requested) in [("unasked", false), ("asked", true)] {
        let params = json!({"is_requested": is_requested, "full": false});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "review", "params": params});
        sandbox.write(&format!("~/{name}"), format!("{request}\n"));
    }
    let client = "#!/bin/sh
        CLAUDE_PID=$$ hookwright serve --claude < ~/unasked > ~/at-start
        CLAUDE_PID=$$ hookwright serve --claude < ~/asked > ~/on-request
        CLAUDE_PID=1 hookwright serve --claude < ~/unasked > ~/in-another-client";
    sandbox.write("~/bin/claude", client);
    let is_shown = |answer: &str| sandbox.read(&format!("~/{answer}")).contains("echo new");

    launch_in_terminal(&sandbox, "n\n");
    assert!(sandbox.read("~/at-start").contains(r#""lines":[]"#));
    assert!(is_shown("on-request") && is_shown("in-another-client"));

    sandbox.under("PATH=$HOME/bin:$PATH", &["claude"], "").expect(0, "");
    assert!(is_shown("at-start"), "with no terminal, nobody has been asked");

    launch_in_terminal(&sandbox, "y\n");
    sandbox.run(&["trust", "--check"]).expect(0, "");
}

#[test]
fn a_missing_client_is_named() {
    Sandbox::new()
        .under("PATH=/nonexistent", &["claude"], "")
        .expect(1, "claude is not on the PATH");
}
