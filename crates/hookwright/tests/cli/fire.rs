//! `fire` as a debugger.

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
