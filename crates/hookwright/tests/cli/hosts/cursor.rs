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
fn an_mcp_call_is_judged_without_its_server_and_then_with_it() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(
        "PreToolUse",
        &[recorder(), saying("PreToolUse", json!({"permissionDecision": "ask"}))],
    );
    let reply = sandbox.bridge("cursor", "preToolUse", &call("MCP:query", json!({"q": 1})));
    assert_eq!(reply["permission"], "deny");
    assert_eq!(sandbox.seen_calls(), json!([["mcp__unknown__query", {"q": 1}]]));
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

#[test]
fn a_matcher_that_names_an_mcp_tool_catches_it_without_its_server() {
    let sandbox = Sandbox::new();
    let group = |matcher| json!({"matcher": matcher, "hooks": [refusing("no")]});
    let groups = [group("mcp__files__.*"), group("mcp__db__(drop|alter)_table")];
    sandbox.write("~/.claude/settings.json", json!({"hooks": {"PreToolUse": groups}}));
    for (tool, permission) in [("MCP:drop_table", "deny"), ("MCP:query", "allow")] {
        let reply = sandbox.bridge("cursor", "preToolUse", &call(tool, json!({})));
        assert_eq!(reply["permission"], permission, "{tool}");
    }
}

#[test]
fn only_an_mcp_tools_output_can_be_replaced() {
    let sandbox = Sandbox::new();
    let output = json!({"stdout": "new", "stderr": "", "interrupted": false});
    let reply = saying("PostToolUse", json!({"updatedToolOutput": output}));
    sandbox.user_hooks("PostToolUse", &[reply]);
    let after = |tool| {
        let input = merged(call(tool, json!({"command": "ls"})), json!({"tool_output": "old"}));
        sandbox.bridge("cursor", "postToolUse", &input)
    };
    let result = json!({"content": [{"type": "text", "text": "new"}]});
    assert_eq!(after("MCP:query"), json!({"updated_mcp_tool_output": result}));
    assert!(after("Shell")["additional_context"].to_string().contains("cannot do"));
}

#[test]
fn with_both_scopes_neither_bridge_allows_what_a_hook_refuses() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[refusing("no")]);
    for scope in ["user", "project"] {
        sandbox.run(&["install", "cursor", "--scope", scope]).expect(0, "Installed");
    }
    for scope in ["user", "project"] {
        let input = call("Shell", json!({"command": "make"}));
        let ran = sandbox.pipe(&["bridge", "cursor", "preToolUse", "--scope", scope], input);
        assert_eq!(ran.json()["permission"], "deny", "{scope}");
    }
}

#[test]
fn a_built_in_that_cursor_imports_understands_its_input() {
    let sandbox = Sandbox::new();
    let guard = |tool, arguments| sandbox.pipe(&["hook", "guard"], call(tool, arguments));
    assert_eq!(guard("Shell", json!({"command": "ls"})).expect(0, "").stdout, "");
    assert_eq!(guard("Shell", json!({"command": "cat .env"})).json()["permission"], "deny");
    assert_eq!(guard("Read", json!({"path": ".env"})).json()["permission"], "deny");
    let asked = guard("Shell", json!({"command": "terraform destroy"}));
    assert_eq!(asked.json()["permission"], "deny", "Cursor would not enforce an ask");
    assert_eq!(guard("Shell", json!("no object")).json()["permission"], "deny");

    let stop = input(json!({"hook_event_name": "stop", "status": "completed", "loop_count": 0}));
    sandbox.pipe(&["hook", "gate", "--", "false"], stop).expect(0, "followup_message");
}
