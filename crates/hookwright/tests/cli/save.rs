//! `hookwright fire --save`.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, command, settings};
use crate::test::{TESTS, project};

fn save(sandbox: &Sandbox, args: &[&str]) -> Ran {
    let file = sandbox.path(TESTS);
    sandbox.run(&[&["fire", "--trust", "--save", file.to_str().unwrap()], args].concat())
}

#[test]
fn a_saved_test_builds_the_same_input_anywhere() {
    // The hook refuses with what it was given, so a test passes only on the same input.
    let echo = r#"sed "s|$CLAUDE_PROJECT_DIR||g; s/.*\"cwd\"//" | cksum >&2; exit 2"#;
    let sandbox = project("PreToolUse", &[command(echo)]);
    sandbox.write("src/a", "").write(TESTS, "# Mine\r\n# No newline");
    let absolute = format!("rm {}/src/a", sandbox.project.display());
    let calls: [&[&str]; 6] = [
        &["--bash", "echo \"it's\" '''\\\n\t\u{1b}é"],
        &["--bash", &absolute],
        &["-C", "src", "--write", "a", "--input", r#"{"content": "x\r\ny"}"#],
        &["--tool", "mcp__a__b", "--input", r#"{"a": [null]}"#],
        &["--edit", "/etc/hosts", "--set", "permission_mode=plan"],
        &["--read", "a", "--set", "extra=null"],
    ];
    for call in calls {
        save(&sandbox, call).expect(2, "block");
    }
    let saved = sandbox.read(TESTS);
    assert!(saved.starts_with("# Mine\r\n# No newline\r\n"), "{saved}");
    assert!(!saved.contains(sandbox.root.to_str().unwrap()), "{saved}");
    sandbox.run(&["test"]).expect(0, "6 passed");
}

#[test]
fn an_input_from_stdin_is_saved() {
    let sandbox = project("SessionStart", &[command("grep -q resume && echo again")]);
    let input = json!({"hook_event_name": "SessionStart", "session_id": "s", "source": "resume"});
    sandbox.pipe(&["fire", "--trust", "--save", TESTS], input).expect(0, "again");
    assert!(sandbox.read(TESTS).contains("set = { source = \"resume\" }\n"));
    sandbox.run(&["test"]).expect(0, "1 passed");
}

#[test]
fn what_would_mislead_is_refused_or_warned_of() {
    let sandbox = project("PreToolUse", &[command("true")]);
    sandbox.run(&["fire", "--bash", "ls", "--save", TESTS]).expect(1, "add --trust");
    assert!(!sandbox.path(TESTS).exists());
    let elsewhere = ["fire", "--bash", "ls", "--trust", "--save", "a.toml"];
    sandbox.run(&elsewhere).expect(0, "finds only *.test.toml");

    sandbox.user_hooks("PreToolUse", &[command("exit 2")]);
    save(&sandbox, &["--bash", "ls"]).expect(2, "tests run only the project's");
    sandbox.write(TESTS, "test = []");
    save(&sandbox, &["--bash", "ls"]).expect(2, "not a valid test file");
    assert_eq!(sandbox.read(TESTS), "test = []");
}

#[test]
fn secrets_reach_neither_a_saved_test_nor_a_report() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B".repeat(12));
    let hooks = [
        command("echo \"cannot log in with $DB_PASSWORD\" >&2; exit 2"),
        json!({"type": "command", "command": format!("true {token}"), "if": "Read"}),
    ];
    let mut settings = settings("PreToolUse", &hooks);
    settings["env"] = json!({"DB_PASSWORD": "hunter2hunter2"});
    sandbox.write(".claude/settings.json", settings);
    save(&sandbox, &["--bash", "ls"]).expect(2, "block");
    sandbox.run(&["test"]).expect(0, "1 passed");
    let saved = sandbox.read(TESTS);
    assert!(saved.contains("cannot log in") && !saved.contains("hunter2"), "{saved}");

    sandbox.write(TESTS, saved.replace("block", "none"));
    for format in ["text", "json", "junit"] {
        let ran = sandbox.run(&["test", "--format", format]);
        let report = &ran.expect(1, "cannot log in with ***").stdout;
        assert!(!report.contains("hunter2") && !report.contains(&token), "{report}");
    }
}

#[test]
fn a_secret_in_the_event_or_a_rewrite_is_not_saved() {
    let token = format!("ghp_{}", "a1B".repeat(12));
    let rewrite = json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "additionalContext": format!("{token} is in use"),
        "updatedInput": {"command": format!("TOKEN={token} make")},
    }});
    let sandbox = project("PreToolUse", &[command(&format!("echo '{rewrite}'"))]);
    // The first is long enough for the test's name to end inside the token.
    let long = format!("echo {} {token}", "x".repeat(40));
    let calls: [&[&str]; 3] = [
        &["--bash", &long],
        &["--write", "a", "--input", &json!({"content": token}).to_string()],
        &["--tool", "mcp__db__connect", "--input", r#"{"password": "hunter2hunter2"}"#],
    ];
    for call in calls {
        save(&sandbox, call).expect(0, "a secret was saved as ***");
    }
    let saved = sandbox.read(TESTS);
    assert!(!saved.contains("ghp_a1B") && !saved.contains("hunter2"), "{saved}");
    sandbox.run(&["test"]).expect(0, "3 passed");
}

#[test]
fn a_save_that_does_not_fit_leaves_the_file_as_it_was() {
    let sandbox = project("PreToolUse", &[command("true")]);
    let old = format!("#{}\n", "x".repeat(500));
    sandbox.write(TESTS, &old);
    let long = "x".repeat(2000);
    let arguments = ["fire", "--trust", "--bash", &long, "--save", TESTS];
    // Writes then fail part of the way, as they do on a full disk.
    sandbox.under("trap '' XFSZ; ulimit -f 1", &arguments, "").expect(1, "cannot save a test");
    assert_eq!(sandbox.read(TESTS), old);
}

#[test]
fn saves_at_the_same_time_are_all_kept() {
    let sandbox = project("PreToolUse", &[command("true")]);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| save(&sandbox, &["--bash", "ls"]));
        }
    });
    assert_eq!(sandbox.read(TESTS).matches("[[test]]").count(), 6);
}
