//! The record of what a call does, and the names by which the guard knows a file.

mod scene;

use std::os::unix::fs::symlink;

use hookwright_guard::{Access, Location, Replaces};
use scene::Scene;
use serde_json::json;

#[test]
fn the_record_goes_on_past_an_objection() {
    let scene = Scene::new();
    let line = "cat .env; cd src && sudo rm *.js; echo hi >> log; find . -name '*.o' -delete";
    let found = scene.guard(false).examine("Bash", &json!({"command": line}), &scene.project);
    assert!(found.verdict.is_some());

    let commands = &found.effects.commands;
    let programs: Vec<_> = commands.iter().map(|command| command.program()).take(4).collect();
    assert_eq!(programs, ["cat", "cd", "sudo", "rm"]);
    assert_eq!(commands[3].directory(), Some(scene.project.join("src").as_path()));

    let deletions = found.effects.files.iter().filter(|file| file.access == Access::Delete);
    let deleted: Vec<_> = deletions.map(|file| file.location()).collect();
    assert!(deleted.contains(&Location::Glob));
    assert!(deleted.contains(&Location::Exact(&scene.project.join("src/a.js"))));
    let source = scene.project.join("src");
    let walk = Location::Below { directory: &source, glob: "**/*.o".into() };
    assert!(deleted.contains(&walk), "{deleted:?}");

    let addition = &found.effects.additions[0];
    assert_eq!((addition.text.as_str(), &addition.replaces), ("hi\n", &Replaces::Nothing));
}

#[test]
fn a_protected_link_protects_its_target() {
    let scene = Scene::new();
    let links = [
        (".zshrc", "dotfiles/zshrc"),
        (".npmrc", "dotfiles/npmrc"),
        (".ssh/work", "dotfiles/keys/work"),
        (".config/gh", "dotfiles/gh"),
        (".claude/hookwright.toml", "dotfiles/policy.toml"),
        (".claude/hooks", "dotfiles/scripts"),
        (".codex/hooks.json", "dotfiles/codex.json"),
        ("project/.claude/hookwright.toml", "project/config/policy.toml"),
    ];
    for (link, target) in links {
        let link = scene.home.join(link);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(scene.home.join(target), link).unwrap();
    }
    scene.write("dotfiles/policy.toml", "");
    scene.write("project/config/policy.toml", "");
    let cases = [
        ("echo x >> ~/dotfiles/zshrc", "startup-files"),
        ("cat ~/dotfiles/zshrc", "pass"),
        ("cat ~/dotfiles/npmrc", "secrets"),
        ("cat ~/dotfiles/keys/work", "secrets"),
        ("cat ~/dotfiles/gh/hosts.yml", "secrets"),
        ("cat ~/dotfiles/gh/config.yml", "pass"),
        ("echo x >> ~/dotfiles/policy.toml", "guard-policy"),
        ("echo x >> ~/dotfiles/scripts/a.sh", "hook-settings"),
        ("echo x >> ~/dotfiles/codex.json", "hook-settings"),
        ("rm -r config", "guard-policy"),
        ("echo x >> ~/dotfiles/vimrc", "pass"),
    ];
    scene.assert_rules(&scene.guard(false), &cases);
}

#[test]
fn the_code_of_a_plugin_under_skills_is_protected() {
    let scene = Scene::new();
    scene.write("project/.claude/skills/Mod/.claude-plugin/plugin.json", "{}");
    let cases = [
        ("echo x > .claude/skills/Mod/lib/imported.js", "hook-settings"),
        ("rm -r .claude/skills/Mod", "hook-settings"),
        ("rm -r .claude/skills", "hook-settings"),
        ("echo x > .claude/skills/Mod/SKILL.md", "pass"),
        ("echo x > .claude/skills/plain/lib/imported.js", "pass"),
    ];
    scene.assert_rules(&scene.guard(false), &cases);
}
