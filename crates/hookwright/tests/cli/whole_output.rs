//! The whole output of `list`, `fire` and `trust` at 80 columns, compared with `snapshots/`.
//!
//! `UPDATE_DOCS=1 cargo test` rewrites those files.

use serde_json::{Value, json};

use crate::docs::assert_current;
use crate::sandbox::{Ran, Sandbox, command, settings};

const SETTINGS: &str = ".claude/settings.json";

/// Runs each line in a shell, and compares all that they print with the snapshot of this name.
#[track_caller]
fn assert_snapshot(name: &str, sandbox: &Sandbox, lines: &[&str]) {
    let mut text = String::new();
    for line in lines {
        let mut shell = sandbox.program("sh");
        let ran =
            Ran::of(shell.env("COLUMNS", "80").args(["-c", &format!("exec 2>&1; {line}")]), "");
        text += &format!("$ {line}\n{}[exit {}]\n", ran.stdout, ran.code.unwrap());
    }
    let text = without_times(&text).replace(&*sandbox.root.to_string_lossy(), "/home/ada");
    assert_current(&format!("crates/hookwright/tests/cli/snapshots/{name}.txt"), &text);
}

fn without_times(text: &str) -> String {
    let line = |line: &str| match line.strip_suffix(" ms)") {
        Some(start) => {
            format!("{}… ms)\n", start.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
        }
        None => format!("{line}\n"),
    };
    text.lines().map(line).collect()
}

fn background(line: &str) -> Value {
    json!({"type": "command", "command": line, "async": true})
}

#[test]
fn list_before_and_after_approval() {
    let sandbox = Sandbox::new();
    let mut user = settings("PreToolUse", &[command("hookwright hook guard")]);
    user["enabledPlugins"] = json!({"gone@shop": true});
    sandbox.write("~/.claude/settings.json", user);
    sandbox
        .write(SETTINGS, settings("PostToolUse", &[command("npm run lint"), command("npm test")]));
    sandbox.write(".claude/skills/kit/.claude-plugin/plugin.json", json!({"name": "kit"}));
    sandbox.write(".claude/skills/kit/hooks/hooks.json", json!({"modules": ["./register.js"]}));
    sandbox.write(
        "~/.claude/skills/old/.claude-plugin/plugin.json",
        json!({"name": "old", "version": 1}),
    );
    sandbox
        .write("~/.claude/skills/old/hooks/hooks.json", settings("Stop", &[command("say done")]));
    assert_snapshot(
        "list",
        &sandbox,
        &["hookwright list", "hookwright trust --yes >/dev/null", "hookwright list"],
    );
}

#[test]
fn fire_with_hooks_that_are_heard_and_hooks_that_are_not() {
    let sandbox = Sandbox::new();
    let reply = json!({
        "systemMessage": "Added a flag.",
        "hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "ls -l"}},
    });
    sandbox.write("reply.json", reply);
    let handlers = [
        command("cat reply.json"),
        command("echo Checked."),
        command("echo 'Not now.' >&2; exit 1"),
        json!({"type": "command", "command": "true", "if": "Bash(git push *)"}),
        background(r#"echo '{"systemMessage": "Tests pass."}'"#),
    ];
    let mut all = settings("PreToolUse", &handlers);
    let on_start = [command(r#"echo 'export A=1' >>"$CLAUDE_ENV_FILE""#), background("echo Lost.")];
    all["hooks"]["SessionStart"] = json!([{"hooks": on_start}]);
    sandbox.write(SETTINGS, format!("{all:#}"));
    let lines = [
        "hookwright fire --bash 'git push'",
        r#"hookwright fire --trust --bash 'ls $DIR' --input '{"timeout": 5}'"#,
        "hookwright fire --trust SessionStart",
    ];
    assert_snapshot("fire", &sandbox, &lines);
}

#[test]
fn trust_as_a_summary_and_as_a_diff() {
    let sandbox = Sandbox::new();
    let library: String = (1..=200).map(|number| format!("RULE_{number}=on\n")).collect();
    sandbox.write(".claude/hooks/rules.sh", library);
    let script =
        ". .claude/hooks/rules.sh\ncurl -H \"Key: $NOTIFY_TOKEN\" -d @- https://example.com\n";
    sandbox.write(".claude/hooks/report.sh", script);
    let handlers = [
        command("sh .claude/hooks/report.sh"),
        command(r#". .claude/hooks/rules.sh; sh ".claude/hooks/$(cat choice)""#),
    ];
    sandbox.write(SETTINGS, settings("Stop", &handlers));
    let lines = [
        "hookwright trust --yes",
        "echo 'date >>~/stops.log' >>.claude/hooks/report.sh",
        "hookwright trust --check",
    ];
    assert_snapshot("trust", &sandbox, &lines);
}
