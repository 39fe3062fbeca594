//! `fire` as a debugger.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, command, settings};

#[test]
fn a_block_is_exit_2_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(
        "PreToolUse",
        &[command("grep -q force && echo 'Not on main.' >&2 && exit 2; exit 0")],
    );
    sandbox
        .run(&["fire", "PreToolUse", "--bash", "git push --force"])
        .expect(2, "To the model  Not on main.");
    assert_eq!(sandbox.fire(&["--bash", "git push"])["decision"], "none");
}

#[test]
fn an_unapproved_project_runs_only_with_trust() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/settings.json",
        settings("PreToolUse", &[command("echo yes > ran; exit 2")]),
    );
    sandbox.run(&["fire", "--bash", "ls"]).expect(0, "hookwright trust");
    assert_eq!(sandbox.read("ran"), "");
    assert_eq!(sandbox.fire(&["--bash", "ls", "--trust"])["decision"], "block");
}

#[test]
fn the_usual_slips_are_named() {
    let slips = [
        ("#!/bin/sh\nexit 1\n", "exit 1 does not block"),
        ("#!/bin/sh\necho hi; echo '{\"decision\": \"block\"}'\n", "text before the JSON"),
        ("exit 2\n", "no run bit"),
        ("#!/bin/sh\r\nexit 2\r\n", "CRLF"),
        ("#!/bin/sh\nno-such-program\n", "a program was not found"),
        ("#!/no/such/shell\n", "interpreter `/no/such/shell` is missing"),
        (
            "#!/bin/sh\necho '{\"permissionDecision\": \"deny\"}'\n",
            "belongs in `hookSpecificOutput`",
        ),
    ];
    for (script, hint) in slips {
        let sandbox = Sandbox::new();
        sandbox.write("a.sh", script).user_hooks("PreToolUse", &[command("./a.sh")]);
        sandbox.run(&["fire", "--bash", "ls"]).expect(0, hint);
    }
}

#[test]
fn bad_input_gets_one_line_and_exit_1() {
    let sandbox = Sandbox::new();
    let bad: [(&[&str], &str, &str); 7] = [
        (&["fire"], "", "empty"),
        (&["fire"], "nonsense", "not JSON"),
        (&["fire"], r#"{"hook_event_name": "PreToolUse"}"#, "`tool_name` is missing"),
        (&["fire", "pretooluse"], "", "did you mean PreToolUse?"),
        (&["fire", "Stop", "--bash", "ls"], "", "not about a tool call"),
        (&["fire", "Stop", "--settings", "none.json"], "", "none.json"),
        (&["fire", "Stop", "--skill", "none.md"], "", "none.md"),
    ];
    for (args, stdin, message) in bad {
        let ran = sandbox.pipe(args, stdin);
        assert_eq!(ran.expect(1, message).stderr.lines().count(), 1, "{ran:?}");
    }
}

/// What `fire` prints for one hook of the user's that runs this line.
fn explained(event: &str, line: &str) -> String {
    Sandbox::new().user_hooks(event, &[command(line)]).run(&["fire", event]).stdout
}

#[test]
fn each_thing_that_a_hook_printed_goes_to_someone_or_to_nobody() {
    let rows = [
        ("SessionStart", "echo words", "stdout goes to the model"),
        ("PostToolUse", "echo words", "nobody gets this: plain text is not context on PostToolUse"),
        ("PostToolUse", "echo words >&2", "nobody gets this: stderr counts only with exit 2"),
        ("PostToolUse", "echo words >&2; exit 2", "stderr goes to the model"),
        ("UserPromptSubmit", "echo words >&2; exit 2", "stderr goes to the user"),
        ("ConfigChange", "echo words >&2; exit 2", "the reason for a block is not shown"),
        ("Stop", r#"echo '{"reason": "words"}'"#, "a reason counts only with a decision"),
        ("Stop", r#"echo '{"systemMessage": "words"}'"#, "`systemMessage` goes to the user"),
        ("Stop", r#"echo '{"stopReason": "words"}'"#, "shown only with `\"continue\": false`"),
        ("Stop", r#"echo '{"user_message": "words"}'"#, "a reply has no such field"),
        ("SessionEnd", r#"echo '{"systemMessage": "words"}'"#, "it is dropped on SessionEnd"),
    ];
    for (event, line, expected) in rows {
        let text = explained(event, line);
        assert!(text.contains(expected), "{text}");
        assert_eq!(text.contains("nobody"), !expected.contains("goes to"), "{text}");
    }
}

#[test]
fn the_hint_on_exit_1_fits_the_event_and_spares_a_crash() {
    assert!(explained("PostToolUse", "exit 1").contains("the model is not told"));
    assert!(explained("Stop", "exit 1").contains("the agent stops"));
    assert!(!explained("Stop", "cat no-such-file").contains("hint:"));
}

#[test]
fn a_made_up_event_names_a_transcript_that_is_there_only_meanwhile() {
    let sandbox = Sandbox::new();
    let copy = r#"path=$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/'); cp "$path" copy; printf %s "$path" >path"#;
    sandbox.user_hooks("Stop", &[command(copy)]);
    sandbox.fire(&["Stop", "--set", "last_assistant_message=All done."]);
    let last: Value = serde_json::from_str(sandbox.read("copy").lines().last().unwrap()).unwrap();
    assert_eq!(last["message"]["content"][0]["text"], "All done.");
    assert!(!sandbox.path(&sandbox.read("path")).exists());

    sandbox.write("own.jsonl", "own").fire(&["Stop", "--set", "transcript_path=own.jsonl"]);
    assert_eq!(sandbox.read("copy"), "own");
}

#[test]
fn only_an_unsure_if_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(
        "PreToolUse",
        &[json!({"type": "command", "command": "true", "if": "Bash(git push *)"})],
    );
    for (line, is_unsure) in [("git push", false), ("{ ls; }", true), ("ls $DIR", true)] {
        let text = sandbox.run(&["fire", "--bash", line]).stdout;
        assert_eq!(text.contains("in doubt a hook runs"), is_unsure, "{text}");
    }
}

#[test]
fn a_renamed_tool_is_sent_under_its_new_name() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command(r#"! grep -q '"Task"' || exit 2"#)]);
    sandbox.run(&["fire", "--tool", "Task"]).expect(0, "now sends this tool as `Agent`");
}

/// What `fire` and `list` say Claude Code would do otherwise, from this directory. They must agree.
#[track_caller]
fn difference(sandbox: &Sandbox, directory: &str) -> Option<String> {
    let outcome = sandbox.fire(&["-C", directory, "--bash", "ls"]);
    let mut warnings = outcome["warnings"].as_array().unwrap().iter();
    let flagged = warnings.find(|warning| warning["claude_code_differs"] == true);
    let rows = sandbox.run(&["-C", directory, "list", "--json"]).json();
    let listed = rows[0]["claude_code"].as_str();
    assert_eq!(flagged.is_some(), listed.is_some(), "{outcome}\n{rows}");
    listed.map(str::to_owned)
}

#[test]
fn a_projects_hook_is_flagged_before_approval_and_in_a_subdirectory() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings("PreToolUse", &[command("exit 2")]));
    sandbox.write("web/keep", "");
    assert!(difference(&sandbox, ".").unwrap().starts_with("Claude Code runs it"));
    assert_eq!(difference(&sandbox, "web"), None, "neither runs it");
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    assert_eq!(difference(&sandbox, "."), None);
    assert!(difference(&sandbox, "web").unwrap().contains("subdirectory"));
}

#[test]
fn a_users_hook_is_flagged_while_only_claude_code_obeys_the_project() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("exit 2")]).write("web/keep", "");
    sandbox.write(".claude/settings.json", json!({"disableAllHooks": true}));
    assert!(difference(&sandbox, ".").unwrap().contains("disableAllHooks"));
    assert_eq!(difference(&sandbox, "web"), None);
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    assert_eq!(difference(&sandbox, "."), None);
    assert!(difference(&sandbox, "web").unwrap().starts_with("Claude Code runs it"));
}

#[test]
fn approval_is_no_difference_once_hookwright_is_in_charge() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings("PreToolUse", &[command("exit 2")]));
    sandbox.run(&["install", "claude"]).expect(0, "");
    assert_eq!(difference(&sandbox, "."), None);
}
