use serde_json::{Value, json};

use super::{merged, refusing, saying};
use crate::sandbox::{Sandbox, command};

const PATCH: &str = "*** Begin Patch
*** Add File: docs/a.md
+# A
*** Update File: lib.rs
@@ fn f()
 keep
-1
+2
*** Update File: from.rs
*** Move to: ../to.rs
@@
-x
+y
*** Delete File: junk
*** End Patch
";

fn input(fields: Value) -> Value {
    merged(
        json!({"session_id": "s", "turn_id": "t", "cwd": "/w/app", "permission_mode": "default"}),
        fields,
    )
}

pub fn call(tool: &str, arguments: Value) -> Value {
    input(json!({"tool_name": tool, "tool_input": arguments, "tool_use_id": "c"}))
}

fn patch(sandbox: &Sandbox, event: &str, text: &str) -> Value {
    sandbox.bridge("codex", event, &call("apply_patch", json!({"command": text})))
}

#[test]
fn a_patch_is_a_call_for_each_file() {
    let sandbox = Sandbox::new();
    sandbox.record(&["PreToolUse", "PostToolUse"]);
    let added = json!(["Write", {"file_path": "/w/app/docs/a.md", "content": "# A\n"}]);
    let edited = json!(["Edit", {"file_path": "/w/app/lib.rs", "old_string": "keep\n1\n", "new_string": "keep\n2\n"}]);
    let left =
        json!(["Edit", {"file_path": "/w/app/from.rs", "old_string": "x\n", "new_string": "y\n"}]);
    let arrived = json!(["Write", {"file_path": "/w/to.rs", "content": "y\n"}]);
    let deleted = json!(["Edit", {"file_path": "/w/app/junk", "old_string": "", "new_string": ""}]);
    patch(&sandbox, "PreToolUse", PATCH);
    assert_eq!(sandbox.seen_calls(), json!([added, edited, left, arrived, deleted]));
    patch(&sandbox, "PostToolUse", PATCH);
    assert_eq!(sandbox.seen_calls(), json!([added, edited, arrived]));
}

#[test]
fn one_refusal_refuses_a_patch_and_names_the_file() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[merged(refusing("keep it"), json!({"if": "Edit(junk)"}))]);
    let denial = json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": "/w/app/junk: keep it",
    });
    assert_eq!(patch(&sandbox, "PreToolUse", PATCH), json!({"hookSpecificOutput": denial}));
}

#[test]
fn a_patch_is_allowed_only_if_every_file_is() {
    let sandbox = Sandbox::new();
    let allow = saying("PermissionRequest", json!({"decision": {"behavior": "allow"}}));
    sandbox.user_hooks("PermissionRequest", &[merged(allow, json!({"if": "Write(*.md)"}))]);
    assert_eq!(patch(&sandbox, "PermissionRequest", PATCH), json!({}));
    let reply = patch(&sandbox, "PermissionRequest", "*** Add File: b.md\n+b\n");
    assert_eq!(reply["hookSpecificOutput"]["decision"], json!({"behavior": "allow"}));
}

#[test]
fn a_new_file_can_be_rewritten_but_not_an_edit() {
    let sandbox = Sandbox::new();
    let rewrite =
        saying("PreToolUse", json!({"updatedInput": {"file_path": "/b.md", "content": "B\n"}}));
    let reply = |rule| {
        sandbox.user_hooks("PreToolUse", &[merged(rewrite.clone(), json!({"if": rule}))]);
        patch(&sandbox, "PreToolUse", PATCH)["hookSpecificOutput"].take()
    };
    let rewritten = json!({"command": PATCH.replace("docs/a.md\n+# A", "/b.md\n+B")});
    let allowed = json!({"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": rewritten});
    assert_eq!(reply("Write(*.md)"), allowed);
    assert_eq!(reply("Edit(lib.rs)")["permissionDecision"], "deny");
}

#[test]
fn a_bare_allow_is_left_out_because_codex_rejects_it() {
    let sandbox = Sandbox::new();
    sandbox
        .user_hooks("PreToolUse", &[saying("PreToolUse", json!({"permissionDecision": "allow"}))]);
    assert_eq!(
        sandbox.bridge("codex", "PreToolUse", &call("Bash", json!({"command": "ls"}))),
        json!({})
    );
}

#[test]
fn a_relative_hook_is_the_projects_wherever_the_command_runs() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("sh check.sh")]);
    sandbox.write("check.sh", "cat > seen").write("~/check.sh", "exit 2");
    let elsewhere = merged(call("Bash", json!({"command": "ls"})), json!({"cwd": sandbox.home}));
    assert_eq!(sandbox.bridge("codex", "PreToolUse", &elsewhere), json!({}));
    assert_eq!(sandbox.seen()[0]["cwd"], json!(sandbox.home));
}

#[test]
fn after_a_tool_only_a_replacement_hides_the_output() {
    let sandbox = Sandbox::new();
    let done = merged(call("Bash", json!({"command": "ls"})), json!({"tool_response": "a\n"}));
    sandbox.user_hooks("PostToolUse", &[refusing("lint failed")]);
    let context = json!({"hookEventName": "PostToolUse", "additionalContext": "lint failed"});
    assert_eq!(
        sandbox.bridge("codex", "PostToolUse", &done),
        json!({"hookSpecificOutput": context})
    );
    sandbox.user_hooks(
        "PostToolUse",
        &[saying("PostToolUse", json!({"updatedToolOutput": {"stdout": "***", "stderr": ""}}))],
    );
    assert_eq!(
        sandbox.bridge("codex", "PostToolUse", &done),
        json!({"decision": "block", "reason": "***"})
    );
}

#[test]
fn prompts_stops_and_compactions_can_be_blocked() {
    let sandbox = Sandbox::new();
    let block = json!({"decision": "block", "reason": "no"});
    for (event, fields, reply) in [
        ("UserPromptSubmit", json!({"prompt": "hi"}), block.clone()),
        ("UserPromptSubmit", json!({"prompt": "hi", "agent_id": "a"}), json!({})),
        ("Stop", json!({"stop_hook_active": false}), block.clone()),
        ("SubagentStop", json!({"agent_id": "a", "agent_type": "default"}), block),
        ("PreCompact", json!({"trigger": "auto"}), json!({"continue": false, "stopReason": "no"})),
    ] {
        sandbox.user_hooks(event, &[refusing("no")]);
        assert_eq!(sandbox.bridge("codex", event, &input(fields)), reply, "{event}");
    }
}

#[test]
fn an_allow_before_a_call_answers_the_request_for_that_call_alone() {
    let sandbox = Sandbox::new();
    sandbox
        .user_hooks("PreToolUse", &[saying("PreToolUse", json!({"permissionDecision": "allow"}))]);
    let before = sandbox.bridge("codex", "PreToolUse", &call("Bash", json!({"command": "make"})));
    assert_eq!(before, json!({}));
    let request = |command| {
        let input = call("Bash", json!({"command": command, "description": "Needed"}));
        let reply = sandbox.bridge("codex", "PermissionRequest", &input);
        reply["hookSpecificOutput"]["decision"]["behavior"].clone()
    };
    assert_eq!(
        ["make all", "make", "make"].map(request),
        [json!(null), json!("allow"), json!(null)]
    );
}
