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

#[tokio::test]
async fn each_event_has_its_own_effects() {
    let own = |event, fields| (event, vec![specific(event, fields)]);
    let grant = json!({"type": "setMode", "mode": "plan", "destination": "session"});
    let cases: Vec<((Event, Vec<Value>), Value)> = vec![
        (own(PermissionDenied, json!({"retry": true})), json!({"retry": true})),
        (
            own(
                PermissionRequest,
                json!({"decision": {"behavior": "allow", "updatedPermissions": [grant]}}),
            ),
            json!({"updated_permissions": [grant]}),
        ),
        (
            own(PostToolUse, json!({"updatedMCPToolOutput": "x", "classifierContext": "c"})),
            json!({"updated_output": null, "classifier_context": ["c"]}),
        ),
        (
            own(PreSkillShellCommand, json!({"permissionDecision": "ask"})),
            json!({"decision": "block"}),
        ),
        (
            own(PreSkillShellCommand, json!({"updatedInput": {}})),
            json!({"decision": "block", "updated_input": null}),
        ),
        (own(PreModelSwitch, json!({"permissionDecision": "ask"})), json!({"decision": "ask"})),
        (own(PreModelSwitch, json!({"permissionDecision": "defer"})), json!({"decision": "none"})),
        (
            (
                PreModelSwitch,
                vec![json!({"type": "command", "command": "sleep 9", "timeout": 0.05})],
            ),
            json!({"decision": "block"}),
        ),
        (own(PostModelSwitch, json!({"additionalContext": "c"})), json!({"to_model": ["c"]})),
        (
            own(
                SessionStart,
                json!({"sessionTitle": "t", "initialUserMessage": "m", "reloadSkills": true}),
            ),
            json!({"session_title": "t", "initial_user_message": "m", "reload_skills": true}),
        ),
        (own(CwdChanged, json!({"watchPaths": []})), json!({"watch_paths": []})),
        (
            own(Elicitation, json!({"action": "accept", "content": {"a": 1}})),
            json!({"decision": "none", "action": "accept", "content": {"a": 1}}),
        ),
        (
            own(ElicitationResult, json!({"action": "decline"})),
            json!({"decision": "block", "action": "decline"}),
        ),
        (own(MessageDisplay, json!({"displayContent": ""})), json!({"display_content": ""})),
        (
            (WorktreeCreate, vec![command(r"printf 'banner\n\033[1m/a/b\033[0m\n\n'")]),
            json!({"decision": "none", "worktree_path": "/a/b"}),
        ),
        ((WorktreeCreate, vec![command("true")]), json!({"decision": "block"})),
        (
            (WorktreeCreate, vec![command("echo /a; exit 1")]),
            json!({"decision": "block", "worktree_path": null}),
        ),
        (
            (DirectoryAdded, vec![replying(&json!({"systemMessage": "m"}))]),
            json!({"to_model": ["m"], "to_user": []}),
        ),
        (
            (
                Notification,
                vec![replying(&json!({"systemMessage": "m", "terminalSequence": "\u{7}"}))],
            ),
            json!({"to_user": [], "terminal_sequence": "\u{7}"}),
        ),
        (
            (TaskCompleted, vec![replying(&json!({"continue": false, "stopReason": "s"}))]),
            json!({"halt": true, "to_user": ["s"]}),
        ),
        ((TaskCreated, vec![replying(&json!({"continue": false}))]), json!({"halt": false})),
    ];
    for ((event, handlers), expected) in cases {
        let outcome = json!(Scene::new(event, &handlers).fire(event).await);
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(outcome[key], *value, "{key} of {outcome:#}");
        }
    }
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
