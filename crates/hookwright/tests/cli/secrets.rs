//! The guard's handling of secrets, as Claude Code and the bridged agents meet it.

use serde_json::{Value, json};

use crate::client::{Client, bash, event};
use crate::sandbox::{Ran, Sandbox};

const KEY: &str = "q7Zp2Lw9Rk4Tn8Vb3Xc6";
const MASKED: &str = "using [hookwright-masked:API_KEY]";

fn guarded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".env", format!("API_KEY={KEY}\n"));
    sandbox.run(&["add", "guard", "--scope", "user"]).expect(0, "");
    sandbox
}

fn after_bash(stdout: &str) -> Value {
    let response = json!({"stdout": stdout, "stderr": "", "interrupted": false});
    event(
        "PostToolUse",
        json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": response}),
    )
}

#[test]
fn output_is_masked_by_the_process_and_inside_the_engine() {
    let sandbox = guarded();
    let input = after_bash(&format!("using {KEY}"));
    let expected = json!({"stdout": MASKED, "stderr": "", "interrupted": false});
    let reply = sandbox.pipe(&["hook", "guard"], &input).json();
    assert_eq!(reply["hookSpecificOutput"]["updatedToolOutput"], expected);
    assert_eq!(sandbox.pipe(&["hook", "guard"], after_bash("built 12 files")).stdout, "");

    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    assert_eq!(client.call("fire", &input)["updated_output"], expected);
    sandbox.write(".env", "NEW_TOKEN=added4Just7Now\n");
    let outcome = client.call("fire", &after_bash("added4Just7Now"));
    assert_eq!(outcome["updated_output"]["stdout"], "[hookwright-masked:NEW_TOKEN]");
}

#[test]
fn a_monorepos_secrets_are_masked_for_an_agent_in_one_package() {
    let sandbox = guarded();
    sandbox.git(&["init"]).write("apps/web/a.js", "");
    let mut guard = sandbox.command(&["hook", "guard"]);
    guard.env("CLAUDE_PROJECT_DIR", sandbox.path("apps/web")).current_dir(sandbox.path("apps/web"));
    let reply = Ran::of(&mut guard, after_bash(&format!("using {KEY}"))).json();
    assert_eq!(reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"], MASKED);
}

#[test]
fn output_is_masked_under_a_bridge() {
    let sandbox = guarded();
    let output = format!("using {KEY}");
    let inputs = [
        (
            "codex",
            "PostToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": output}),
        ),
        (
            "gemini",
            "AfterTool",
            json!({"tool_name": "run_shell_command", "tool_input": {"command": "make"}, "tool_response": {"llmContent": output}}),
        ),
    ];
    for (host, name, mut input) in inputs {
        input["cwd"] = json!(sandbox.project);
        let ran = sandbox.pipe(&["bridge", host, name], event(name, input));
        assert!(ran.stdout.contains(MASKED) && !ran.stdout.contains(KEY), "{host}: {ran:?}");
    }
}

#[test]
fn a_prompt_with_a_secret_is_dropped_without_being_repeated() {
    let sandbox = guarded();
    let prompt = event("UserPromptSubmit", json!({"prompt": format!("use {KEY}")}));
    let ran = sandbox.pipe(&["hook", "guard"], prompt);
    assert_eq!(ran.json()["decision"], "block");
    assert_eq!(ran.json()["hookSpecificOutput"]["suppressOriginalPrompt"], true);
    assert!(!ran.stdout.contains(KEY));
}

#[test]
fn a_stopped_call_leaves_no_secret_in_what_is_stored() {
    let sandbox = guarded();
    sandbox.git(&["init", "--quiet"]);
    for line in [
        "echo $DEPLOY_TOKEN",
        "echo $DEPLOY_TOKEN > a.txt",
        &format!("echo {KEY} > a.txt"),
        "git push --force https://$DEPLOY_TOKEN@acme.test/a",
    ] {
        let mut guard = sandbox.command(&["hook", "guard"]);
        let ran = Ran::of(guard.env("DEPLOY_TOKEN", format!("{KEY}b")), bash(line));
        assert!(ran.stdout.contains("permissionDecision") && !ran.stdout.contains(KEY), "{ran:?}");
        let found = Ran::of(sandbox.program("grep").args(["-r", KEY]).arg(&sandbox.home), "");
        assert_eq!(found.stdout, "", "{line}");
    }
}
