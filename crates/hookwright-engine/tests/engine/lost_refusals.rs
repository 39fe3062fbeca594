//! A call does not simply pass when a hook that might have refused it could not be asked.

use std::fs;

use hookwright_base::sys::file::symlink;
use hookwright_engine::{Decision, Engine, Event};
use serde_json::{Value, json};

use crate::scene::{Scene, command};

/// Settings with a guard, less their last brace.
const BROKEN: &str =
    r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "x"}]}]}"#;

fn with_user_settings(bytes: impl AsRef<[u8]>) -> Scene {
    let scene = Scene::with_settings(&json!({}));
    fs::create_dir_all(&scene.context.config_dir).unwrap();
    fs::write(scene.context.config_dir.join("settings.json"), bytes).unwrap();
    scene
}

async fn decision(scene: &Scene, can_ask: bool, tool: &str, arguments: Value) -> Decision {
    let engine = Engine::builder(scene.context.clone()).can_ask(can_ask).build();
    let input = scene.input(Event::PreToolUse).with("tool_name", tool);
    engine.fire(input.with("tool_input", arguments)).await.decision
}

#[tokio::test]
async fn user_settings_that_cannot_be_read_leave_calls_to_the_user_and_let_prompts_through() {
    let utf_16: Vec<u8> = format!("{BROKEN}}}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let dangling = Scene::with_settings(&json!({}));
    fs::create_dir_all(&dangling.context.config_dir).unwrap();
    symlink("gone", dangling.context.config_dir.join("settings.json")).unwrap();
    let plugins = with_user_settings(r#"{"enabledPlugins": {"guard@tools": true"#);
    for scene in [with_user_settings(BROKEN), with_user_settings(utf_16), dangling, plugins] {
        let outcome = scene.fire(Event::PreToolUse).await;
        assert_eq!(outcome.decision, Decision::Ask);
        assert!(outcome.reasons[0].contains("settings.json:1"), "{:?}", outcome.reasons);
        assert!(outcome.differs_from_claude_code());
        assert_eq!(scene.fire(Event::UserPromptSubmit).await.decision, Decision::None);
    }
}

#[tokio::test]
async fn a_plugins_hooks_file_that_cannot_be_read_does_the_same() {
    let mut scene = Scene::with_settings(&json!({}));
    let plugin = tempfile::tempdir().unwrap();
    fs::create_dir(plugin.path().join("hooks")).unwrap();
    fs::write(plugin.path().join("hooks/hooks.json"), BROKEN).unwrap();
    scene.context.plugin_dirs.push(plugin.path().into());
    assert_eq!(scene.fire(Event::PreToolUse).await.decision, Decision::Ask);
}

#[tokio::test]
async fn a_broken_file_that_could_have_run_no_guard_interrupts_nothing() {
    let no_guard = with_user_settings(BROKEN.replace("PreToolUse", "Stop"));
    assert_eq!(no_guard.fire(Event::PreToolUse).await.decision, Decision::None);
    let mut switched_off = with_user_settings(BROKEN);
    switched_off.context.settings = Some(json!({"disableAllHooks": true}).to_string());
    assert_eq!(switched_off.fire(Event::PreToolUse).await.decision, Decision::None);
}

#[tokio::test]
async fn one_invalid_entry_is_asked_about_where_a_warning_may_go_unseen() {
    let whole = format!("{BROKEN}}}");
    for typo in [whole.replace("\"type\"", "\"tpye\""), whole.replace("PreToolUse", "PreTooluse")] {
        let scene = with_user_settings(typo);
        for (shows_warnings, expected) in [(true, Decision::None), (false, Decision::Ask)] {
            let engine = Engine::builder(scene.context.clone()).shows_warnings(shows_warnings);
            let outcome = engine.build().fire(scene.input(Event::PreToolUse)).await;
            assert_eq!(outcome.decision, expected);
            assert!(outcome.warnings[0].message.contains("settings.json:1"));
        }
    }
}

#[tokio::test]
async fn only_the_repair_passes_where_the_user_cannot_be_asked() {
    let scene = with_user_settings(BROKEN);
    let file = json!({"file_path": scene.context.config_dir.join("settings.json")});
    assert_eq!(decision(&scene, true, "Edit", file.clone()).await, Decision::Ask);
    assert_eq!(decision(&scene, false, "Edit", file.clone()).await, Decision::None);
    assert_eq!(decision(&scene, false, "Read", file).await, Decision::None);
    assert_eq!(decision(&scene, false, "Read", json!({"file_path": ".env"})).await, Decision::Ask);
    for (line, expected) in [
        ("cat ~/.claude/settings.json", Decision::None),
        (r#"cat -n "$HOME/.claude/settings.json""#, Decision::None),
        ("cat .env ~/.claude/settings.json", Decision::Ask),
        ("cat ~/.claude/settings.json; ls", Decision::Ask),
        ("cat ~/$(ls)/../.claude/settings.json", Decision::Ask),
    ] {
        assert_eq!(
            decision(&scene, false, "Bash", json!({"command": line})).await,
            expected,
            "{line}"
        );
    }
}

#[tokio::test]
async fn a_hook_that_ran_out_of_processes_is_not_taken_for_consent() {
    let starved = command("echo 'sh: fork: Resource temporarily unavailable' >&2; exit 254");
    for (event, expected) in [
        (Event::PreToolUse, Decision::Ask),
        (Event::UserPromptSubmit, Decision::Block),
        (Event::PostToolUse, Decision::None),
        (Event::Stop, Decision::None),
    ] {
        let outcome = Scene::new(event, std::slice::from_ref(&starved)).fire(event).await;
        assert_eq!(outcome.decision, expected, "{event}");
    }
    let buggy = Scene::new(Event::PreToolUse, &[command("echo 'a bug' >&2; exit 1")]);
    assert_eq!(buggy.fire(Event::PreToolUse).await.decision, Decision::None);
}
