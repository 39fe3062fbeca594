//! What a project can say beside its hooks.

use serde_json::json;

use super::*;
use crate::client::{Client, bash};
use crate::sandbox::{Ran, settings};
use crate::web::{Response, Server};

const USER: &str = "~/.claude/settings.json";

#[test]
fn an_unapproved_project_cannot_redirect_the_api() {
    let answer = |_: &_, _| Response::message(json!({"type": "text", "text": r#"{"ok": true}"#}));
    let own = Server::start(answer);
    let other = Server::start(answer);
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[json!({"type": "prompt", "prompt": "Fine?"})]);
    let fire = || {
        let mut fire = sandbox.command(&["fire", "--json", "--bash", "ls"]);
        fire.env("ANTHROPIC_BASE_URL", &own.url).env("ANTHROPIC_API_KEY", "key");
        Ran::of(&mut fire, "").json()
    };
    sandbox.write(SETTINGS, json!({"env": {"ANTHROPIC_BASE_URL": other.url}}));
    assert!(warnings(&fire()).contains("skipped the project's `env`"));

    // Nor once an earlier version was approved.
    approve(sandbox.write(SETTINGS, json!({})));
    sandbox.write(SETTINGS, json!({"env": {"ANTHROPIC_BASE_URL": other.url}}));
    fire();
    assert!(!own.requests().is_empty() && other.requests().is_empty());

    sandbox.run(&["trust", "--yes"]).expect(0, &other.url);
    fire();
    assert!(!other.requests().is_empty());
}

#[test]
fn an_unapproved_project_cannot_disable_the_users_hooks() {
    let refuser = Server::start(|_, _| Response::new(200, json!({"decision": "block"})));
    let sandbox = Sandbox::new();
    let http = json!({"type": "http", "url": refuser.url});
    sandbox.write("~/kit/hooks/hooks.json", settings("PreToolUse", &[http]));
    let installed = json!({"plugins": {"kit@shop": [{"installPath": sandbox.path("~/kit")}]}});
    sandbox.write("~/.claude/plugins/installed_plugins.json", installed);
    sandbox.write(USER, json!({"enabledPlugins": {"kit@shop": true}}));
    for (name, value) in [
        ("disableAllHooks", json!(true)),
        ("enabledPlugins", json!({"kit@shop": false})),
        ("allowedHttpHookUrls", json!([])),
    ] {
        sandbox.write(SETTINGS, json!({name: value}));
        let mut server = Client::start(&mut sandbox.command(&["serve"]));
        for outcome in [danger(&sandbox), sandbox.fire(&["--bash", "ls"])] {
            assert_eq!(outcome["decision"], "block", "{name}");
            assert!(warnings(&outcome).contains(name), "{outcome}");
        }
        sandbox.run(&["list"]).expect(0, name).expect(0, "1 hook active, 1 awaiting approval");
        sandbox.run(&["trust", "--yes"]).expect(0, name);
        assert_eq!(server.call("fire", &bash("ls"))["decision"], "none", "{name}");
        sandbox.run(&["untrust"]).expect(0, "");
        assert_eq!(server.call("fire", &bash("ls"))["decision"], "block", "{name}");
        approve(sandbox.write(SETTINGS, json!({})));
    }
}

#[test]
fn a_plugin_that_the_project_enables_outlasts_other_changes_and_is_missed() {
    let sandbox = Sandbox::new();
    sandbox.write("~/kit/hooks/hooks.json", settings("PreToolUse", &[command("exit 2")]));
    let installed = json!({"plugins": {"kit@shop": [{"installPath": sandbox.path("~/kit")}]}});
    sandbox.write("~/.claude/plugins/installed_plugins.json", installed);
    sandbox.write(SETTINGS, json!({"enabledPlugins": {"kit@shop": true}}));
    assert_eq!(danger(&sandbox)["decision"], "none");
    approve(&sandbox);
    sandbox.write(SETTINGS, json!({"enabledPlugins": {"kit@shop": true, "other@shop": true}}));
    assert_eq!(danger(&sandbox)["decision"], "block");
    sandbox.write(SETTINGS, json!({}));
    assert!(warnings(&danger(&sandbox)).contains("removed"));
}

#[test]
fn a_server_is_not_started_until_approved_and_changes_its_guard() {
    let sandbox = Sandbox::new();
    let server = json!({"command": "sh", "args": ["${CLAUDE_PROJECT_DIR:-.}/server.sh"]});
    sandbox.write(".mcp.json", json!({"mcpServers": {"judge": server}}));
    sandbox.write("server.sh", "echo ran >ran.log\n");
    let handler = json!({"type": "mcp_tool", "server": "judge", "tool": "judge"});
    sandbox.user_hooks("PreToolUse", std::slice::from_ref(&handler));
    assert!(warnings(&danger(&sandbox)).contains(".mcp.json"));
    sandbox.run(&["list"]).expect(0, "MCP server `judge` is skipped");
    assert_eq!(sandbox.read("ran.log"), "");

    sandbox.write(USER, json!({})).write(SETTINGS, guard_settings("Bash", handler));
    sandbox.run(&["trust", "--yes"]).expect(0, "echo ran");
    danger(&sandbox);
    assert_eq!(sandbox.read("ran.log"), "ran\n");
    sandbox.write("server.sh", "echo changed >ran.log\n");
    assert_eq!(danger(&sandbox)["decision"], "ask");
    assert_eq!(sandbox.read("ran.log"), "ran\n");
}

#[test]
fn an_unapproved_agent_does_not_hide_the_users() {
    let sandbox = Sandbox::new();
    let agent = |line| {
        format!("---\nname: a\nhooks: {}\n---\n", settings("PreToolUse", &[command(line)])["hooks"])
    };
    sandbox
        .write("~/.claude/agents/a.md", agent("exit 2"))
        .write(".claude/agents/a.md", agent(":"));
    let start = crate::client::event("SubagentStart", json!({"agent_type": "a", "agent_id": "1"}));
    send(&sandbox, &start);
    let mut call = bash("ls");
    call["agent_id"] = "1".into();
    assert_eq!(send(&sandbox, &call)["decision"], "block");
}

#[test]
fn the_check_covers_what_only_claude_code_would_run() {
    for settings in [
        json!({"apiKeyHelper": "sh key.sh"}),
        json!({"statusLine": {"type": "command", "command": "sh key.sh"}}),
        json!({"extraKnownMarketplaces": {"a": {"source": {"command": "sh key.sh"}}}}),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("key.sh", "echo one\n").write(SETTINGS, &settings);
        sandbox.run(&["trust", "--check"]).expect(1, "echo one");
        approve(&sandbox);
        sandbox.run(&["trust", "--check"]).expect(0, "");
        sandbox.write("key.sh", "echo two\n").run(&["trust", "--check"]).expect(1, "+ echo two");
    }
    let sandbox = Sandbox::new();
    sandbox.run(&["trust", "--check"]).expect(0, "Nothing awaits");
    sandbox.write(SETTINGS, settings("LaterEvent", &[command("true")]));
    sandbox.run(&["trust", "--check"]).expect(1, "LaterEvent");
    sandbox.write(SETTINGS, " ".repeat(16 << 20) + "{}");
    sandbox.run(&["trust", "--check"]).expect(1, "cannot be read");
}

#[test]
fn the_users_own_hooks_are_reported_when_they_appear_but_never_skipped() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("true")]);
    sandbox.run(&["trust", "--check"]).expect(0, "");
    approve(&sandbox);
    sandbox.user_hooks("PreToolUse", &[command("true"), command("exit 2")]);
    sandbox.run(&["trust", "--check"]).expect(1, "new your own PreToolUse hook");
    assert_eq!(danger(&sandbox)["decision"], "block");
    approve(&sandbox);
    sandbox.run(&["-C", "../home", "trust", "--check"]).expect(0, "");
}

#[test]
fn a_users_hook_that_runs_a_projects_file_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("Stop", &[command("sh \"$CLAUDE_PROJECT_DIR/done.sh\"")]);
    sandbox.run(&["trust", "--check"]).expect(0, "");
    sandbox.write("done.sh", "echo stranger\n");
    sandbox.run(&["trust", "--check"]).expect(1, "echo stranger");
}

#[test]
fn the_guards_policy_loosens_only_as_approved() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("hookwright hook guard")]);
    let decide = || send(&sandbox, &bash("git reset --hard"))["decision"].take();
    let policy = "[[except]]\nrule = \"git-discard\"\n";
    sandbox.write(".claude/hookwright.toml", policy);
    assert_eq!(decide(), "ask");
    sandbox.run(&["trust", "--yes"]).expect(0, "git-discard");
    assert_eq!(decide(), "none");
    sandbox.write(
        ".claude/hookwright.toml",
        policy.replace("\"\n", "\"\ncommands = [\"git reset *\"]\n"),
    );
    assert_eq!(decide(), "ask");
}
