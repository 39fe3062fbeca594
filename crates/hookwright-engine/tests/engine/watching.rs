//! A running engine takes up changed settings, however the change is made.

use std::fs;
use std::path::Path;
use std::time::Duration;

use hookwright_base::sys::file::symlink;
use hookwright_engine::{Decision, Engine, Event};
use serde_json::json;

use crate::scene::{Scene, command};

/// Makes `home/generations/0` to `2`, of which only the second has a guard, and `current` there.
fn lay_out_generations(home: &Path) {
    let guard = json!({"hooks": {"PreToolUse": [{"hooks": [command("exit 2")]}]}});
    for (number, settings) in [json!({}), guard, json!({})].iter().enumerate() {
        let directory = home.join(format!("generations/{number}"));
        fs::create_dir_all(&directory).unwrap();
        fs::write(directory.join("settings.json"), settings.to_string()).unwrap();
    }
    symlink("0", home.join("generations/current")).unwrap();
}

#[tokio::test]
async fn a_link_on_the_way_to_the_settings_is_followed_when_it_changes() {
    let routes = [
        (".claude/settings.json", "../generations/current/settings.json"),
        (".claude", "generations/current"),
    ];
    for (link, target) in routes {
        let scene = Scene::with_settings(&json!({}));
        let home = &scene.context.home;
        lay_out_generations(home);
        fs::create_dir_all(home.join(link).parent().unwrap()).unwrap();
        symlink(target, home.join(link)).unwrap();

        let engine = Engine::new(scene.context.clone());
        let mut watcher = engine.watch().unwrap();
        for (generation, decision) in [("1", Decision::Block), ("2", Decision::None)] {
            symlink(generation, home.join("generations/next")).unwrap();
            fs::rename(home.join("generations/next"), home.join("generations/current")).unwrap();
            let change = tokio::time::timeout(Duration::from_secs(30), watcher.next()).await;
            assert_eq!(change.unwrap().0.event(), Event::ConfigChange);
            assert_eq!(engine.fire(scene.input(Event::PreToolUse)).await.decision, decision);
        }
    }
}
