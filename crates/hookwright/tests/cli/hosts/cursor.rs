use serde_json::{Value, json};

use super::{merged, recorder, refusing, saying};
use crate::sandbox::Sandbox;

fn input(fields: Value) -> Value {
    merged(json!({"conversation_id": "s", "generation_id": "g", "transcript_path": null}), fields)
}

pub fn call(tool: &str, arguments: Value) -> Value {
    input(
        json!({"hook_event_name": "preToolUse", "tool_name": tool, "tool_input": arguments, "cwd": ""}),
    )
}

#[test]
fn tools_get_claude_codes_names_and_arguments() {
    let sandbox = Sandbox::new();
    sandbox.record(&["PreToolUse"]);
    for directory in ["working_directory", "cwd"] {
        let shell = call("Shell", json!({"command": "ls", directory: "/w"}));
        sandbox.bridge("cursor", "preToolUse", &shell);
        let seen = sandbox.seen().remove(0);
        assert_eq!([&seen["tool_name"], &seen["cwd"], &seen["session_id"]], ["Bash", "/w", "s"]);
    }
    for arguments in
        [json!({"path": "a", "contents": "x"}), json!({"file_path": "a", "content": "x"})]
    {
        sandbox.bridge("cursor", "preToolUse", &call("Write", arguments));
        assert_eq!(sandbox.seen_calls(), json!([["Write", {"file_path": "/p/a", "content": "x"}]]));
    }
}

#[test]
fn an_mcp_call_is_judged_once_where_its_server_is_known() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(
        "PreToolUse",
        &[recorder(), saying("PreToolUse", json!({"permissionDecision": "ask"}))],
    );
    assert_eq!(
        sandbox.bridge("cursor", "preToolUse", &call("MCP:query", json!({"q": 1}))),
        json!({"permission": "allow"})
    );
    let fields = json!({
        "hook_event_name": "beforeMCPExecution",
        "tool_name": "query",
        "tool_input": "{\"q\": 1}",
        "mcp_server_name": "db",
    });
    assert_eq!(
        sandbox.bridge("cursor", "beforeMCPExecution", &input(fields))["permission"],
        "deny"
    );
    assert_eq!(sandbox.seen_calls(), json!([["mcp__db__query", {"q": 1}]]));
}

#[test]
fn an_event_that_needs_a_permission_always_gets_one() {
    let sandbox = Sandbox::new();
    let fields = json!({"tool_name": "query", "mcp_server_name": "db", "subagent_type": "explore"});
    for event in ["preToolUse", "beforeMCPExecution", "subagentStart"] {
        let reply = sandbox.bridge("cursor", event, &input(fields.clone()));
        assert_eq!(reply, json!({"permission": "allow"}), "{event}");
    }
}

#[test]
fn the_output_is_decoded_and_feedback_is_context() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PostToolUse", &[recorder(), refusing("tidy up")]);
    let output = json!({"tool_output": r#"{"exitCode": 0, "stdout": "fine"}"#});
    let reply = sandbox.bridge(
        "cursor",
        "postToolUse",
        &merged(call("Shell", json!({"command": "ls"})), output),
    );
    assert_eq!(reply, json!({"additional_context": "tidy up"}));
    assert_eq!(sandbox.seen()[0]["tool_response"]["stdout"], "fine");
}

#[test]
fn prompts_and_completed_stops_can_be_blocked() {
    let sandbox = Sandbox::new();
    let prompt = input(json!({"prompt": "hi", "attachments": []}));
    assert_eq!(sandbox.bridge("cursor", "beforeSubmitPrompt", &prompt), json!({"continue": true}));
    sandbox.user_hooks("UserPromptSubmit", &[refusing("no")]);
    assert_eq!(
        sandbox.bridge("cursor", "beforeSubmitPrompt", &prompt),
        json!({"continue": false, "user_message": "no"})
    );

    sandbox.user_hooks("Stop", &[refusing("more")]);
    let stop = |status| {
        sandbox.bridge("cursor", "stop", &input(json!({"status": status, "loop_count": 0})))
    };
    assert_eq!(stop("completed"), json!({"followup_message": "more"}));
    assert_eq!(stop("aborted"), json!({}));
}
