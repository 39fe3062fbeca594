//! What every command's output has in common: no secret, and no command for a CI runner.

use serde_json::{Value, json};

use crate::client::bash;
use crate::sandbox::{Ran, Sandbox, command};

const RANDOM: &str = "q7Zp2Lw9Rk4Tn8Vb3Xc6Md1Hs5Jf0Gy2Ua7E";

fn sandbox_with(hooks: &[Value], env: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let settings = json!({"env": env, "hooks": {"PreToolUse": [{"hooks": hooks}]}});
    let call = json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "ls"}});
    sandbox.write(".claude/settings.json", settings);
    sandbox.write("past.jsonl", json!({"type": "assistant", "message": {"content": [call]}}));
    sandbox.write(
        ".claude/hooks.test.toml",
        "[[test]]\nname = 'ls'\nbash = 'ls'\nexpect.decision = 'allow'\n",
    );
    sandbox
}

const REPORTS: &[&[&str]] = &[
    &["list"],
    &["list", "--json"],
    &["trust", "--check"],
    &["check"],
    &["check", "--format", "json"],
    &["fire", "--bash", "ls", "--trust"],
    &["fire", "--bash", "ls", "--trust", "--json"],
    &["fire", "--bash", "ls", "--trust", "--debug"],
    &["replay", "past.jsonl", "--trust", "--yes"],
    &["replay", "past.jsonl", "--trust", "--yes", "--json"],
    &["test"],
    &["test", "--format", "json"],
    &["test", "--format", "junit"],
];

#[test]
fn no_report_shows_a_secret() {
    let hooks = [
        command(&format!("GH_TOKEN=ghp_{RANDOM} true")),
        command(&format!("DB_PASSWORD=\"{}\" true", &RANDOM[..12])),
        command(&format!("true https://hooks.slack.com/services/T0/B0/{RANDOM}")),
        command(&format!("true {} ghp_{RANDOM}", "long ".repeat(27))),
        command("echo \"$DEPLOY_TOKEN, $OWN_SECRET\" >&2; exit 2"),
    ];
    let sandbox = sandbox_with(&hooks, &json!({"OWN_SECRET": format!("b{RANDOM}")}));
    for arguments in REPORTS {
        let ran = Ran::of(sandbox.command(arguments).env("DEPLOY_TOKEN", format!("a{RANDOM}")), "");
        assert!(!ran.stdout.is_empty(), "{arguments:?}: {ran:?}");
        let shown = format!("{}{}", ran.stdout, ran.stderr);
        assert!(!shown.contains(&RANDOM[..8]), "{arguments:?}: {shown}");
    }
}

#[test]
fn what_a_host_acts_on_is_exact() {
    let line = format!("GH_TOKEN=ghp_{RANDOM} make");
    let reply = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": line}}});
    let sandbox = sandbox_with(&[command(&format!("echo '{reply}'"))], &json!({}));
    let outcome = sandbox.pipe(&["fire", "--json", "--trust"], bash("make")).json();
    assert_eq!(outcome["updated_input"]["command"], line);
    assert!(!outcome["hooks"].to_string().contains(RANDOM), "{outcome}");
}

#[test]
fn no_report_lets_a_project_command_the_ci_runner() {
    let hook = command("printf 'a\\n::error::x\\n##[error]y\\n' >&2; exit 2\n::error::z");
    let sandbox = sandbox_with(&[hook], &json!({}));
    for arguments in REPORTS {
        let ran = sandbox.run(arguments);
        for line in ran.stdout.lines().chain(ran.stderr.lines()) {
            assert!(
                !line.trim_start().starts_with("::") && !line.contains("##["),
                "{arguments:?}: {line}"
            );
        }
    }
}
