use serde_json::{Value, json};

use super::{merged, recorder, refusing, replying, saying};
use crate::sandbox::Sandbox;

fn input(fields: Value) -> Value {
    merged(json!({"session_id": "s", "cwd": "/w", "timestamp": "2027-01-01T00:00:00.000Z"}), fields)
}

pub fn call(tool: &str, arguments: Value) -> Value {
    input(json!({"tool_name": tool, "tool_input": arguments}))
}

#[test]
fn tools_get_claude_codes_names_and_arguments() {
    let sandbox = Sandbox::new();
    sandbox.record(&["PreToolUse"]);
    let server = json!({"mcp_context": {"server_name": "my_db", "tool_name": "run_sql"}});
    for input in [
        call("write_file", json!({"file_path": "@src/%61.rs", "content": "x"})),
        call(
            "replace",
            json!({"file_path": "/w/a", "old_string": "1", "new_string": "2", "allow_multiple": true}),
        ),
        call("grep_search", json!({"pattern": "x", "dir_path": "src", "include_pattern": "*.rs"})),
        call("web_fetch", json!({"prompt": "https://a.test https://b.test"})),
        merged(call("mcp_my_db_run_sql", json!({"q": 1})), server),
    ] {
        sandbox.bridge("gemini", "BeforeTool", &input);
    }
    let expected = json!([
        ["Write", {"file_path": "/w/src/a.rs", "content": "x"}],
        ["Edit", {"file_path": "/w/a", "old_string": "1", "new_string": "2", "replace_all": true}],
        ["Grep", {"pattern": "x", "path": "src", "glob": "*.rs"}],
        ["WebFetch", {"prompt": "https://a.test https://b.test", "url": "https://a.test"}],
        ["WebFetch", {"prompt": "https://a.test https://b.test", "url": "https://b.test"}],
        ["mcp__my_db__run_sql", {"q": 1}],
    ]);
    assert_eq!(sandbox.seen_calls(), expected);
}

#[test]
fn an_edit_of_a_file_that_gemini_would_search_for_is_refused() {
    let edit =
        call("replace", json!({"file_path": "key.txt", "old_string": "1", "new_string": "2"}));
    let reply = Sandbox::new().bridge("gemini", "BeforeTool", &edit);
    assert!(
        reply["decision"] == "deny" && reply["reason"].to_string().contains("full path"),
        "{reply}"
    );
}

#[test]
fn a_commands_directory_is_the_cwd_and_survives_a_rewrite() {
    let sandbox = Sandbox::new();
    let rewrite = saying("PreToolUse", json!({"updatedInput": {"command": "ls -a"}}));
    sandbox.user_hooks("PreToolUse", &[recorder(), rewrite]);
    let reply = sandbox.bridge(
        "gemini",
        "BeforeTool",
        &call("run_shell_command", json!({"command": "ls", "dir_path": "app"})),
    );
    assert_eq!(
        reply["hookSpecificOutput"]["tool_input"],
        json!({"command": "ls -a", "dir_path": "app"})
    );
    assert_eq!(sandbox.seen()[0]["cwd"], "/w/app");
}

#[test]
fn an_error_or_a_status_makes_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.record(&["PostToolUse", "PostToolUseFailure"]);
    for response in [
        json!({"llmContent": "Output: ok\nProcess Group PGID: 7", "returnDisplay": "ok"}),
        json!({"llmContent": "Output: bad\nExit Code: 4\nProcess Group PGID: 7", "returnDisplay": "bad"}),
        json!({"llmContent": "", "error": {"message": "no shell", "type": "execution_failed"}}),
    ] {
        let shell = call("run_shell_command", json!({"command": "make"}));
        sandbox.bridge("gemini", "AfterTool", &merged(shell, json!({"tool_response": response})));
    }
    let outline = |input: &Value| {
        json!([input["hook_event_name"], input["tool_response"]["stdout"], input["error"]])
    };
    let expected = json!([
        ["PostToolUse", "ok", null],
        ["PostToolUseFailure", null, "Exit code 4\nbad"],
        ["PostToolUseFailure", null, "no shell"],
    ]);
    assert_eq!(Value::from_iter(sandbox.seen().iter().map(outline)), expected);
}

#[test]
fn context_before_a_tool_comes_after_it() {
    let sandbox = Sandbox::new();
    sandbox
        .user_hooks("PreToolUse", &[saying("PreToolUse", json!({"additionalContext": "mind it"}))]);
    let read = call("read_file", json!({"file_path": "a"}));
    assert_eq!(sandbox.bridge("gemini", "BeforeTool", &read), json!({}));
    let context = json!({"hookEventName": "AfterTool", "additionalContext": "mind it"});
    assert_eq!(
        sandbox.bridge("gemini", "AfterTool", &read),
        json!({"hookSpecificOutput": context})
    );
    assert_eq!(sandbox.bridge("gemini", "AfterTool", &read), json!({}));
}

#[test]
fn feedback_on_an_error_goes_with_the_error() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PostToolUseFailure", &[refusing("try src/")]);
    let failed = json!({"tool_response": {"llmContent": "", "error": {"message": "no file"}}});
    let reply = sandbox.bridge(
        "gemini",
        "AfterTool",
        &merged(call("read_file", json!({"file_path": "a"})), failed),
    );
    assert_eq!([&reply["decision"], &reply["reason"]], ["deny", "no file\n\ntry src/"]);
}

#[test]
fn a_halt_ends_the_turn() {
    let sandbox = Sandbox::new();
    sandbox
        .user_hooks("PreToolUse", &[replying(&json!({"continue": false, "stopReason": "over"}))]);
    let reply = sandbox.bridge("gemini", "BeforeTool", &call("glob", json!({"pattern": "*"})));
    assert_eq!([&reply["continue"], &reply["stopReason"]], [&json!(false), &json!("over")]);
}

#[test]
fn a_stop_hooks_reason_is_no_prompt_and_the_cap_holds() {
    let sandbox = Sandbox::new();
    let hooks = json!({"Stop": [{"hooks": [refusing("go on")]}], "UserPromptSubmit": [{"hooks": [recorder()]}]});
    sandbox.write("~/.claude/settings.json", json!({"hooks": hooks}));
    let prompt = || sandbox.bridge("gemini", "BeforeAgent", &input(json!({"prompt": "go on"})));
    let stop =
        || sandbox.bridge("gemini", "AfterAgent", &input(json!({"prompt_response": "Done"})));
    for _ in 0..8 {
        assert_eq!(stop(), json!({"decision": "deny", "reason": "go on"}));
        prompt();
    }
    assert!(stop()["decision"].is_null() && sandbox.seen().is_empty());
    prompt();
    assert_eq!(sandbox.seen().len(), 1, "the user may type the same words");
}

#[test]
fn matchers_get_claude_codes_values_and_routine_compression_is_no_event() {
    let sandbox = Sandbox::new();
    sandbox.record(&["PreCompact", "Notification"]);
    sandbox.bridge("gemini", "PreCompress", &input(json!({"trigger": "auto"})));
    sandbox.bridge("gemini", "PreCompress", &input(json!({"trigger": "manual"})));
    sandbox.bridge(
        "gemini",
        "Notification",
        &input(json!({"notification_type": "ToolPermission", "message": "?"})),
    );
    let seen = sandbox.seen();
    assert_eq!(
        [&seen[0]["trigger"], &seen[1]["notification_type"]],
        ["manual", "permission_prompt"]
    );
}

#[test]
fn each_call_that_has_ended_is_a_batch_so_format_works() {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "format", "--", "sh", "-c", r#"echo tidied >> "$0"; echo unused; false"#]);
    let after = |response| {
        let write = call("write_file", json!({"file_path": sandbox.path("a"), "content": ""}));
        let input = merged(write, json!({"tool_response": response}));
        sandbox.write("a", "").bridge("gemini", "AfterTool", &input)
    };
    let reply = after(json!({"llmContent": "Written."}));
    assert!(reply["hookSpecificOutput"]["additionalContext"].to_string().contains("unused"));
    assert_eq!(sandbox.read("a"), "tidied\n");
    after(json!({"error": {"message": "It failed."}}));
    assert_eq!(sandbox.read("a"), "");

    sandbox.user_hooks("PostToolBatch", &[super::refusing("enough")]);
    let reply = after(json!({"llmContent": "Written."}));
    assert_eq!(json!([reply["continue"], reply["stopReason"]]), json!([false, "enough"]));
}
