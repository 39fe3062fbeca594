//! `install claude` and `uninstall claude`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox};

const MOD: &str = "~/.claude/skills/hookwright";

#[test]
fn uninstall_gives_the_settings_back_byte_for_byte() {
    let sandbox = Sandbox::new();
    let before = "{\r\n\t\"model\": \"opus\"\r\n}\r\n";
    sandbox.write("~/.claude/settings.json", before);
    sandbox.run(&["install", "claude"]).expect(0, "Installed").expect(0, "alias claude=");
    assert!(sandbox.read("~/.claude/settings.json").contains("hookwright@skills-dir"));
    assert!(sandbox.read(&format!("{MOD}/hooks/facts.js")).contains(BINARY));
    sandbox.run(&["install", "claude"]).expect(0, "Already installed");

    sandbox.write("~/.claude/plugins/data/hookwright-skills-dir/made-by-the-client", "");
    sandbox.run(&["uninstall", "claude"]).expect(0, "Uninstalled");
    assert_eq!(sandbox.read("~/.claude/settings.json"), before);
    assert_eq!(fs::read_dir(sandbox.path("~/.claude")).unwrap().count(), 1);
    sandbox.run(&["uninstall", "claude"]).expect(0, "Not installed");
}

#[test]
fn the_mod_is_not_one_of_the_users_hooks() {
    let sandbox = Sandbox::new();
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    sandbox.run(&["install", "claude"]).expect(0, "Installed");
    sandbox.run(&["trust", "--check"]).expect(0, "Nothing awaits approval");
    assert_eq!(sandbox.fire(&["SessionStart"])["hooks"], json!([]));
}

#[test]
fn the_mod_can_hear_every_event() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "claude"]).expect(0, "Installed");
    let module = sandbox.read(&format!("{MOD}/hooks/register.js"));
    for event in hookwright_engine::Event::ALL {
        assert!(module.contains(&format!("on(\"classic.{event}\"")), "{event}");
    }
}

#[test]
fn a_skill_with_the_same_name_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("{MOD}/SKILL.md"), "How we use hookwright");
    sandbox.run(&["install", "claude"]).expect(1, "is not hookwright's mod");
    sandbox.run(&["uninstall", "claude"]).expect(0, "Not installed");
    assert_eq!(sandbox.read(&format!("{MOD}/SKILL.md")), "How we use hookwright");
}

#[test]
fn the_managed_route_is_readable_by_all_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let args = ["install", "claude", "--scope", "managed"];
    sandbox.under("umask 077", &args, "").expect(0, "Installed");
    let managed = sandbox.root.join("managed");
    let drop_in = managed.join("managed-settings.d/10-hookwright-mod.json");
    let settings: Value = serde_json::from_slice(&fs::read(&drop_in).unwrap()).unwrap();
    let order = json!(["hookwright@hookwright-managed", "sec-default@builtin"]);
    assert_eq!(settings["prependPlugins"], order);
    let module = managed.join("hookwright-managed/hookwright/hooks/register.js");
    for path in module.ancestors().take_while(|path| *path != sandbox.root).chain([&*drop_in]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o006, 0o004, "{path:?}");
    }
    sandbox.run(&["uninstall", "claude", "--scope", "managed"]).expect(0, "Uninstalled");
    assert!(!managed.exists());
}

#[test]
fn install_says_where_the_mod_cannot_work() {
    let team = json!({"claudeAiOauth": {"subscriptionType": "team"}});
    let switched_off = json!({"enabledPlugins": {"hookwright@skills-dir": false}});
    let cases = [
        ("~/.claude/.credentials.json", team, "Team or Enterprise", "--scope managed"),
        (
            "../managed/managed-settings.json",
            json!({"model": "opus"}),
            "managed settings",
            "--scope managed",
        ),
        (
            ".claude/settings.json",
            json!({"disableAllHooks": true}),
            "disableAllHooks",
            "hookwright claude",
        ),
        (".claude/settings.json", switched_off, "enabledPlugins", "hookwright claude"),
    ];
    for (file, contents, cause, remedy) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(file, contents);
        for args in [&["install", "claude"][..], &["status"]] {
            let said = Vec::from_iter(sandbox.run(args).stdout.split_whitespace()).join(" ");
            assert!(said.contains(cause) && said.contains(remedy), "{args:?}: {said}");
        }
    }
}

#[test]
fn each_agent_takes_only_its_own_scopes() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "claude", "--scope", "project"]).expect(1, "user or managed");
    sandbox.run(&["install", "codex", "--scope", "managed"]).expect(1, "user or project");
}
