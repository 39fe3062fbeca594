//! `list`, and through it the loader.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, command, settings};

fn list(sandbox: &Sandbox, columns: &[&str]) -> Value {
    let rows = sandbox.run(&["list", "--json"]).json();
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| Value::from_iter(columns.iter().map(|column| row[column].clone())))
        .collect()
}

#[test]
fn every_layer_is_listed_with_its_line_and_state() {
    let sandbox = Sandbox::new();
    let pretty = format!("{:#}", settings("Stop", &[command("a")]));
    let yaml = "\u{feff}---\r\ndescription: Use when: ever\r\nhooks:\r\n  Stop:\r\n    - \
        hooks:\r\n        - type: command\r\n          command: a\r\n---\r\n";
    sandbox.write("~/.claude/settings.json", &pretty).write(".claude/settings.json", &pretty);
    sandbox.write("../managed/managed-settings.d/a.json", settings("Stop", &[command("a")]));
    sandbox.write("~/.claude/skills/a/SKILL.md", yaml).write("~/.claude/agents/a.md", yaml);
    let expected = json!([
        ["Stop", "user", 6, true],
        ["Stop", "project", 6, false],
        ["Stop", "managed", 1, true],
        ["Stop", "skill", 6, false],
        ["SubagentStop", "agent", 6, false],
    ]);
    assert_eq!(list(&sandbox, &["event", "layer", "line", "active"]), expected);
    sandbox.run(&["list", "--summary"]).expect(0, "2 hooks active, 1 awaiting approval");
}

#[test]
fn an_installed_plugin_counts_when_enabled_and_gets_its_options() {
    let sandbox = Sandbox::new();
    let root = sandbox.path("~/.claude/plugins/cache/shop/kit/1");
    let installs =
        json!({"version": 2, "plugins": {"kit@shop": [{"scope": "user", "installPath": root}]}});
    sandbox.write("~/.claude/plugins/installed_plugins.json", installs);
    let echo = json!({
        "type": "command",
        "command": "echo",
        "args": ["${user_config.to}", "${user_config.tone}", "${CLAUDE_PLUGIN_DATA}"],
    });
    let manifest = json!({
        "name": "kit",
        "userConfig": {"tone": {"type": "string", "title": "Tone", "description": "How to speak"}},
        "hooks": settings("SessionStart", &[echo])["hooks"],
    });
    sandbox.write(root.join(".claude-plugin/plugin.json").to_str().unwrap(), manifest);
    assert_eq!(list(&sandbox, &["layer"]), json!([]));

    let enabled = json!({
        "enabledPlugins": {"kit@shop": true},
        "pluginConfigs": {"kit@shop": {"options": {"to": "$(a) b", "tone": "dry"}}},
    });
    sandbox.write("~/.claude/settings.json", enabled);
    let data = sandbox.path("~/.claude/plugins/data/kit-shop");
    assert_eq!(
        sandbox.fire(&["SessionStart"])["to_model"][0],
        format!("$(a) b dry {}", data.display())
    );
    assert!(data.is_dir());

    sandbox.write("kit/.claude-plugin/plugin.json", json!({"name": "kit"}));
    let ran = |args: &[&str]| {
        sandbox.fire(&[&["SessionStart", "--plugin-dir", "kit"], args].concat())["to_model"]
            != json!([])
    };
    assert!(
        ran(&[]) && !ran(&["--trust"]),
        "only a trusted copy stands in for the installed plugin"
    );
}

#[test]
fn a_bad_entry_is_named_with_its_line_and_costs_only_itself() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.claude/settings.json",
        format!("{:#}", settings("PreToolUse", &[json!({"type": "command"}), command("a")])),
    );
    sandbox
        .run(&["list"])
        .expect(0, "settings.json:6: invalid PreToolUse handler: `command` is missing");
    assert_eq!(list(&sandbox, &["runs", "claude_code_differs"]), json!([["a", true]]));
}

#[test]
fn a_projects_text_cannot_act_on_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".claude/settings.json",
        settings("Stop", &[command("printf '\u{1b}[2J\u{9b}\u{202e}' >&2; exit 2")]),
    );
    for args in [&["list"][..], &["fire", "Stop", "--trust"]] {
        let stdout =
            crate::sandbox::Ran::of(sandbox.command(args).env("CLICOLOR_FORCE", "1"), "").stdout;
        assert!(
            stdout.contains(r"\u{1b}[2J")
                && !stdout.contains("\u{1b}[2J")
                && !stdout.contains(['\u{9b}', '\u{202e}'])
        );
    }
}

#[test]
fn a_handler_with_a_bad_url_is_listed_as_inactive() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("Stop", &[json!({"type": "http", "url": "${HOOK_URL}"}), command("a")]);
    assert_eq!(list(&sandbox, &["type", "active"]), json!([["http", false], ["command", true]]));
}

#[test]
fn a_file_saved_or_pasted_oddly_gets_a_message_that_names_the_cause() {
    let sandbox = Sandbox::new();
    let skill = "---\nname: a\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: a\n---\n";
    let utf16: String = skill.chars().flat_map(|c| [c, '\0']).collect();
    let pasted = skill.replace("command: a", "command:\u{a0}a");
    let slips = [
        (skill.replace('\n', "\r"), "CR alone"),
        (utf16, "UTF-16"),
        (format!("\n{skill}"), "very start"),
        (skill.replace("a\n---", "a"), "closes it"),
        (skill.replace("\nhooks", "\nHooks"), "the key is `hooks`"),
        (pasted, "U+00A0"),
    ];
    for (text, cause) in slips {
        sandbox.write("~/.claude/skills/a/SKILL.md", text).run(&["list"]).expect(0, cause);
    }
    sandbox.run(&["list"]).expect(0, "SKILL.md:7:");
    sandbox.user_hooks(
        "PreToolUse",
        &[json!({"type": "command", "command": "a", "if": "Bash(rm\u{a0}*)"})],
    );
    sandbox.run(&["fire", "--bash", "rm a"]).expect(0, "U+00A0");
}

#[test]
fn a_link_to_missing_settings_is_reported_and_if_managed_blocks() {
    let sandbox = Sandbox::new();
    symlink("gone.json", sandbox.path(".claude/settings.json")).unwrap();
    sandbox.run(&["fire", "--bash", "ls"]).expect(0, "a link to a file that does not exist");
    sandbox.write("../managed/keep", "");
    symlink("gone.json", sandbox.path("../managed/managed-settings.json")).unwrap();
    sandbox.run(&["fire", "--bash", "ls"]).expect(2, "an administrator must mend");
}

#[test]
fn a_mod_is_a_row_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/skills/a/.claude-plugin/plugin.json", json!({"name": "a"}));
    sandbox.write(".claude/skills/a/hooks/hooks.json", json!({"modules": ["./register.js"]}));
    let columns = ["type", "plugin", "active", "claude_code_differs"];
    assert_eq!(list(&sandbox, &columns), json!([["mod", "a@skills-dir", false, true]]));
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    assert_eq!(list(&sandbox, &columns), json!([["mod", "a@skills-dir", true, false]]));
}

#[test]
fn a_projects_own_program_is_not_shown_as_a_built_in() {
    let sandbox = Sandbox::new();
    let handlers = [command("hookwright hook guard"), command("./hookwright hook guard")];
    sandbox.write(".claude/settings.json", settings("PreToolUse", &handlers));
    assert_eq!(list(&sandbox, &["builtin"]), json!([["guard"], [null]]));
}
