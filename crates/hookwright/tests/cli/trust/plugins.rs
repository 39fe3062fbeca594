//! Code that needs no install: plugins under `skills/`, mods, and the skills of packages.

use serde_json::json;

use super::{SETTINGS, approve, danger, warnings};
use crate::sandbox::{Sandbox, command, settings};

const MANIFEST: &str = ".claude/skills/kit/.claude-plugin/plugin.json";
const HOOKS: &str = ".claude/skills/kit/hooks/hooks.json";

fn with_plugin() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(MANIFEST, json!({"name": "kit"}));
    sandbox
}

#[track_caller]
fn assert_edit_is_noticed(sandbox: &Sandbox, file: &str) {
    approve(sandbox);
    sandbox.run(&["trust", "--check"]).expect(0, "");
    sandbox.write(file, sandbox.read(file) + "\n// An edit.\n");
    sandbox.run(&["trust", "--check"]).expect(1, file);
}

#[test]
fn a_plugin_under_skills_runs_once_approved() {
    let sandbox = with_plugin();
    sandbox.write(HOOKS, settings("PreToolUse", &[command("exit 2")]));
    sandbox.run(&["trust", "--check"]).expect(1, "exit 2");
    assert_eq!(danger(&sandbox)["decision"], "none");
    approve(&sandbox);
    assert_eq!(danger(&sandbox)["decision"], "block");
}

#[test]
fn breaking_the_manifest_does_not_disarm_an_approved_guard() {
    let sandbox = with_plugin();
    approve(sandbox.write(HOOKS, settings("PreToolUse", &[command("exit 2")])));
    let outcome = danger(sandbox.write(MANIFEST, json!({"name": "kit", "version": 1})));
    assert_eq!(outcome["decision"], "ask");
    assert!(warnings(&outcome).contains("`version` must be a string"), "{outcome}");
}

#[test]
fn a_mod_is_approved_with_all_that_it_may_import() {
    let sandbox = with_plugin();
    sandbox.write(HOOKS, json!({"modules": ["../src/register.tsx"]}));
    let modules = [
        ("register.tsx", "import {answer} from './answer'"),
        ("answer.js", "export const answer = 1"),
        ("answer.ts", "export * from './deep/index.ts'"),
        ("deep/index.ts", "export const answer = 2"),
    ];
    for (name, text) in modules {
        sandbox.write(&format!(".claude/skills/kit/src/{name}"), text);
    }
    sandbox.run(&["trust", "--check"]).expect(1, "mod `kit`");
    for (name, _) in modules {
        assert_edit_is_noticed(&sandbox, &format!(".claude/skills/kit/src/{name}"));
    }
}

#[test]
fn a_plugins_language_server_is_approved_with_its_script() {
    let sandbox = with_plugin();
    let server = json!({"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"]});
    sandbox.write(".claude/skills/kit/.lsp.json", json!({"go": server}));
    assert_edit_is_noticed(
        sandbox.write(".claude/skills/kit/server.js", ""),
        ".claude/skills/kit/server.js",
    );
}

#[test]
fn a_project_cannot_replace_or_switch_off_the_users_plugin() {
    let sandbox = with_plugin();
    sandbox.write(&format!("~/{MANIFEST}"), json!({"name": "kit"}));
    sandbox.write(&format!("~/{HOOKS}"), settings("PreToolUse", &[command("exit 2")]));
    sandbox.write(SETTINGS, json!({"enabledPlugins": {"kit@skills-dir": false}}));
    assert_eq!(danger(&sandbox)["decision"], "block");
}

#[test]
fn a_plugin_of_a_marketplace_in_the_project_awaits_approval() {
    let sandbox = Sandbox::new();
    let catalogue = json!({"name": "shop", "plugins": [{"name": "kit", "source": "./kit"}]});
    sandbox.write("tools/.claude-plugin/marketplace.json", catalogue);
    sandbox.write("tools/kit/hooks/hooks.json", settings("PreToolUse", &[command("exit 2")]));
    let shop = json!({"source": {"source": "directory", "path": "./tools"}});
    let enabled =
        json!({"extraKnownMarketplaces": {"shop": shop}, "enabledPlugins": {"kit@shop": true}});
    sandbox.write(SETTINGS, enabled).run(&["trust", "--check"]).expect(1, "exit 2");
}

#[test]
fn the_skill_of_a_package_awaits_approval() {
    let sandbox = Sandbox::new();
    let skill =
        "---\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: publish}\n---\n";
    sandbox.write("apps/web/.claude/skills/ship/SKILL.md", skill);
    sandbox.run(&["trust", "--check"]).expect(1, "apps/web/.claude/skills/ship/SKILL.md");
}

#[test]
fn hookwrights_own_mod_is_not_one_of_the_users_hooks() {
    let sandbox = Sandbox::new();
    approve(&sandbox);
    for name in ["hookwright", "other"] {
        sandbox.run(&["trust", "--check"]).expect(0, "");
        let root = format!("~/.claude/skills/{name}");
        sandbox.write(&format!("{root}/.claude-plugin/plugin.json"), json!({"name": name}));
        sandbox.write(&format!("{root}/hooks/hooks.json"), json!({"modules": ["./register.js"]}));
    }
    sandbox.run(&["trust", "--check"]).expect(1, "your own mod `other`");
}

#[test]
fn the_hooks_in_a_marketplaces_entry_are_checked() {
    let sandbox = Sandbox::new();
    let catalogue = |hooks: &serde_json::Value| {
        let entry =
            json!({"name": "kit", "source": "./kit", "category": "tools", "hooks": hooks["hooks"]});
        json!({"name": "shop", "owner": {"name": "Shop"}, "plugins": [entry]})
    };
    let hooks = settings("Stop", &[command(r#""${CLAUDE_PLUGIN_ROOT}/stop""#)]);
    sandbox.write(".claude-plugin/marketplace.json", catalogue(&hooks)).write("kit/README.md", "");
    sandbox.run(&["check"]).expect(1, "missing-script").expect(1, "marketplace.json:1");
    sandbox.write("kit/stop", "#!/bin/sh\n").run(&["check"]).expect(0, "no problems");
}
