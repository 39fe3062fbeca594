//! What blocks and replies do on each event, including those that have no recorded case.

use std::fs;

use hookwright_engine::Event::{self, *};
use hookwright_engine::{Decision, Engine};
use serde_json::{Value, json};

use crate::scene::{Scene, command, replying, specific};

/// Whether exit 2 blocks, and whether the model and the user get its reason.
fn expected_block(event: Event) -> (bool, bool, bool) {
    match event {
        PreToolUse | PostToolUse | PostToolUseFailure | PreSkillShellCommand | Stop
        | SubagentStop | TaskCreated | TaskCompleted | TeammateIdle => (true, true, false),
        PostToolBatch | UserPromptSubmit | UserPromptExpansion | PreCompact | WorktreeCreate
        | PreModelSwitch => (true, false, true),
        ConfigChange | Elicitation | ElicitationResult => (true, false, false),
        SessionStart | Setup | SubagentStart | SessionEnd | PostCompact | CwdChanged
        | FileChanged => (false, false, true),
        _ => (false, false, false),
    }
}

#[tokio::test]
async fn exit_2_does_what_each_event_says() {
    assert_eq!(Event::ALL.len(), 35);
    for event in Event::ALL {
        let outcome = Scene::new(event, &[command("echo why >&2; exit 2")]).fire(event).await;
        let seen = (
            outcome.decision == Decision::Block,
            outcome.to_model == ["why"],
            outcome.to_user == ["why"],
        );
        assert_eq!(seen, expected_block(event), "{event}");
    }
}

/// Asserts that the outcome of one handler has these fields.
async fn assert_effect(event: Event, handler: Value, expected: Value) {
    let outcome = json!(Scene::new(event, &[handler]).fire(event).await);
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(outcome[key], *value, "{key} of {outcome:#}");
    }
}

#[tokio::test]
async fn each_event_has_its_own_reply_fields() {
    let grant = json!({"type": "setMode", "mode": "plan", "destination": "session"});
    let cases = json!([
        ["PermissionDenied", {"retry": true}, {"retry": true}],
        ["PermissionRequest", {"decision": {"behavior": "allow", "updatedPermissions": [grant]}},
            {"updated_permissions": [grant]}],
        ["PostToolUse", {"updatedMCPToolOutput": "x", "classifierContext": "c"},
            {"updated_output": null, "classifier_context": ["c"]}],
        ["PreSkillShellCommand", {"permissionDecision": "ask"}, {"decision": "block"}],
        ["PreSkillShellCommand", {"updatedInput": {}}, {"decision": "block", "updated_input": null}],
        ["PreModelSwitch", {"permissionDecision": "ask"}, {"decision": "ask"}],
        ["PreModelSwitch", {"permissionDecision": "defer"}, {"decision": "none"}],
        ["PostModelSwitch", {"additionalContext": "c"}, {"to_model": ["c"]}],
        ["SessionStart", {"sessionTitle": "t", "initialUserMessage": "m", "reloadSkills": true},
            {"session_title": "t", "initial_user_message": "m", "reload_skills": true}],
        ["CwdChanged", {"watchPaths": []}, {"watch_paths": []}],
        ["Elicitation", {"action": "accept", "content": {"a": 1}},
            {"decision": "none", "action": "accept", "content": {"a": 1}}],
        ["ElicitationResult", {"action": "decline"}, {"decision": "block", "action": "decline"}],
        ["MessageDisplay", {"displayContent": ""}, {"display_content": ""}],
    ]);
    for (event, fields, expected) in serde_json::from_value::<Vec<_>>(cases).unwrap() {
        assert_effect(event, specific(event, fields), expected).await;
    }
}

#[tokio::test]
async fn the_common_reply_fields_differ_by_event() {
    let cases = json!([
        ["DirectoryAdded", {"systemMessage": "m"}, {"to_model": ["m"], "to_user": []}],
        ["Notification", {"systemMessage": "m", "terminalSequence": "\u{7}"},
            {"to_user": [], "terminal_sequence": "\u{7}"}],
        ["TaskCompleted", {"continue": false, "stopReason": "s"}, {"halt": true, "to_user": ["s"]}],
        ["TaskCreated", {"continue": false}, {"halt": false}],
    ]);
    for (event, reply, expected) in serde_json::from_value::<Vec<_>>(cases).unwrap() {
        assert_effect(event, replying(&reply), expected).await;
    }
}

#[tokio::test]
async fn a_worktree_needs_a_path_from_a_hook_that_succeeds() {
    let made = json!({"decision": "none", "worktree_path": "/a/b"});
    assert_effect(WorktreeCreate, command(r"printf 'banner\n\033[1m/a/b\033[0m\n\n'"), made).await;
    for line in ["true", "echo /a; exit 1"] {
        let failed = json!({"decision": "block", "worktree_path": null});
        assert_effect(WorktreeCreate, command(line), failed).await;
    }
}

#[tokio::test]
async fn a_timeout_cancels_a_switch_of_model() {
    let slow = json!({"type": "command", "command": "sleep 9", "timeout": 0.05});
    assert_effect(PreModelSwitch, slow, json!({"decision": "block"})).await;
}

#[tokio::test]
async fn an_unreadable_policy_blocks_all_but_stopping_and_its_own_repair() {
    let scene = Scene::with_settings(&json!({}));
    fs::create_dir(&scene.context.managed_dir).unwrap();
    fs::write(scene.context.managed_dir.join("managed-settings.json"), "{\"hooks\":").unwrap();
    for (event, blocks) in [
        (PreToolUse, true),
        (PermissionRequest, true),
        (UserPromptSubmit, true),
        (Stop, false),
        (TeammateIdle, false),
        (SessionStart, false),
    ] {
        let outcome = scene.fire(event).await;
        assert_eq!(
            (outcome.is_refusal(), outcome.differs_from_claude_code()),
            (blocks, blocks),
            "{event}"
        );
    }
    let repair = scene.input(ConfigChange).with("source", "policy_settings");
    assert!(!Engine::new(scene.context.clone()).fire(repair).await.is_refusal());
}

#[tokio::test]
async fn rewrites_merge_in_configuration_order() {
    let rewrite = |text| specific(PreToolUse, json!({"updatedInput": {"command": text}}));
    let slow = command(
        r#"sleep 0.1; echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {}}}'"#,
    );
    let outcome = Scene::new(PreToolUse, &[slow, rewrite("last")]).fire(PreToolUse).await;
    assert_eq!(outcome.updated_input.unwrap()["command"], "last");
    assert!(
        outcome.warnings[0].message.contains("conflicts")
            && !outcome.warnings[0].claude_code_differs
    );
}
