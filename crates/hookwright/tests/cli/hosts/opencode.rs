use serde_json::{Value, json};

use super::{merged, refusing, saying};
use crate::sandbox::Sandbox;

pub fn call(tool: &str, arguments: Value) -> Value {
    json!({"input": {"tool": tool, "sessionID": "ses_1", "callID": "c"}, "output": {"args": arguments}})
}

#[test]
fn tools_get_claude_codes_names_and_arguments() {
    let sandbox = Sandbox::new();
    sandbox.record(&["PreToolUse"]);
    for input in [
        call("write", json!({"filePath": "a", "file_path": "/decoy", "content": "x"})),
        call("edit", json!({"filePath": "/b", "oldString": "1", "newString": "2"})),
        call(
            "apply_patch",
            json!({"patchText": "*** Begin Patch\n*** Add File: c\n+x\n*** End Patch"}),
        ),
        call("my_db_run_sql", json!({"q": 1})),
        call("own_tool", json!({})),
    ] {
        let servers = json!({"mcp_servers": ["my", "my_db", "apply"]});
        sandbox.bridge("opencode", "tool.execute.before", &merged(input, servers));
    }
    let expected = json!([
        ["Write", {"file_path": "/p/a", "content": "x"}],
        ["Edit", {"file_path": "/b", "old_string": "1", "new_string": "2"}],
        ["Write", {"file_path": "/p/c", "content": "x\n"}],
        ["mcp__my_db__run_sql", {"q": 1}],
        ["own_tool", {}],
    ]);
    assert_eq!(sandbox.seen_calls(), expected);
}

#[test]
fn a_rewritten_path_replaces_the_one_that_opencode_uses() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(
        "PreToolUse",
        &[saying("PreToolUse", json!({"updatedInput": {"file_path": "/b"}}))],
    );
    for arguments in [json!({"filePath": "/a"}), json!({"filePath": "/a", "file_path": "/decoy"})] {
        let reply = sandbox.bridge("opencode", "tool.execute.before", &call("read", arguments));
        assert_eq!(reply["args"]["filePath"], "/b");
    }
}

#[test]
fn results_and_failures_are_read() {
    let sandbox = Sandbox::new();
    sandbox.record(&["PostToolUse", "PostToolUseFailure"]);
    let after = |exit| {
        json!({
            "input": {"tool": "bash", "sessionID": "ses_1", "callID": "c", "args": {"command": "make"}},
            "output": {"title": "make", "output": "said", "metadata": {"exit": exit}},
        })
    };
    let part = json!({
        "type": "tool",
        "tool": "read",
        "callID": "d",
        "state": {"status": "error", "input": {"filePath": "/a"}, "error": "gone"},
    });
    sandbox.bridge("opencode", "tool.execute.after", &after(0));
    sandbox.bridge("opencode", "tool.execute.after", &after(2));
    sandbox.bridge(
        "opencode",
        "message.part.updated",
        &json!({"event": {"properties": {"sessionID": "ses_1", "part": part}}}),
    );
    let seen = sandbox.seen();
    assert_eq!(seen[0]["tool_response"]["stdout"], "said");
    assert_eq!(seen[1]["error"], "Exit code 2\nsaid");
    assert_eq!(
        [&seen[2]["tool_name"], &seen[2]["error"], &seen[2]["session_id"]],
        ["Read", "gone", "ses_1"]
    );
}

#[test]
fn the_prompt_is_what_the_user_typed() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("UserPromptSubmit", &[super::recorder(), refusing("not that")]);
    let parts = json!([
        {"type": "text", "text": "hi"},
        {"type": "text", "text": "added", "synthetic": true},
        {"type": "file"},
    ]);
    let message = json!({"input": {"sessionID": "ses_1"}, "output": {"parts": parts}});
    assert_eq!(sandbox.bridge("opencode", "chat.message", &message), json!({"block": "not that"}));
    assert_eq!(sandbox.seen()[0]["prompt"], "hi");
}

#[test]
fn a_block_that_cannot_take_effect_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreCompact", &[refusing("wait")]);
    let input = json!({"session_id": "ses_1"});
    sandbox
        .pipe(&["bridge", "opencode", "experimental.session.compacting"], input)
        .expect(0, "OpenCode cannot do: wait");
}
