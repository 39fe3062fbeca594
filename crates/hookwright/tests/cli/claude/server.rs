//! `serve --claude`, driven as the mod and the client drive it.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::client::{Client, bash, event};
use crate::sandbox::{Sandbox, WAIT_FOR_GO, command, eventually, is_running, settings};

pub struct Session {
    pub server: Client,
    /// The answer to `settings`.
    lists: Value,
}

impl Session {
    /// Starts a server, and shows it the user's and the project's settings if they parse.
    pub fn start(sandbox: &Sandbox) -> Self {
        let mut server = Client::start(&mut sandbox.command(&["serve", "--claude"]));
        server.call("start", &json!({"protocol": 1}));
        let mut session = Self { server, lists: Value::Null };
        session.read_settings(sandbox);
        session
    }

    fn read_settings(&mut self, sandbox: &Sandbox) {
        let mut layers = Vec::new();
        let mut hooks = json!({});
        for (source, path) in
            [("user", "~/.claude/settings.json"), ("project", ".claude/settings.json")]
        {
            let Ok(settings) = serde_json::from_str::<Value>(&sandbox.read(path)) else { continue };
            for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
                let mut all = hooks[event].as_array().cloned().unwrap_or_default();
                all.extend(groups.as_array().unwrap().iter().cloned());
                hooks[event] = all.into();
            }
            layers.push(json!({"source": source, "settings": settings}));
        }
        self.lists = self.server.call("settings", &json!({"layers": layers, "hooks": hooks}));
    }

    /// What a list has for an event: each command or prompt, and `relay` for the relay.
    fn listed(&self, list: &str, event: &str) -> Vec<&str> {
        let groups = self.lists[list][event].as_array().into_iter().flatten();
        let handlers = groups.map(|group| &group["hooks"][0]);
        handlers
            .map(|handler| {
                handler["command"].as_str().or(handler["prompt"].as_str()).unwrap_or("relay")
            })
            .collect()
    }

    fn send(&self, token: Option<&str>, input: &Value) -> TcpStream {
        let relay = &self.lists["hooks"]["UserPromptSubmit"][0]["hooks"][0];
        let token = token.or(relay["headers"]["x-hookwright-token"].as_str()).unwrap();
        let host = relay["url"].as_str().unwrap().split('/').nth(2).unwrap();
        let mut stream = TcpStream::connect(host).unwrap();
        let body = input.to_string();
        let length = body.len();
        let head =
            format!("x-hookwright-token: {token}\r\nconnection: close\r\ncontent-length: {length}");
        write!(stream, "POST /hookwright HTTP/1.1\r\n{head}\r\n\r\n{body}").unwrap();
        stream
    }

    /// The relay's reply to an event.
    pub fn relay(&self, input: &Value) -> Value {
        let mut response = String::new();
        self.send(None, input).read_to_string(&mut response).unwrap();
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap_or_default()
    }

    pub fn gate(&mut self, input: &Value) -> Value {
        self.server.call("event", &json!({"input": input}))
    }
}

fn saying(reply: &Value) -> Value {
    command(&format!("echo '{reply}'"))
}

#[test]
fn only_plain_commands_leave_the_clients_list() {
    let sandbox = Sandbox::new();
    let background = json!({"type": "command", "command": "later", "async": true});
    let prompt = json!({"type": "prompt", "prompt": "Is it safe?"});
    let mut user = settings("PreToolUse", &[command("plain"), background, prompt]);
    user["hooks"]["SessionStart"] = json!([{"hooks": [command("start")]}]);
    user["hooks"]["NewerEvent"] = json!([{"hooks": [command("new")]}]);
    sandbox.write("~/.claude/settings.json", user);
    let session = Session::start(&sandbox);
    assert_eq!(session.listed("hooks", "PreToolUse"), ["later", "Is it safe?", "relay"]);
    assert_eq!(session.listed("fallback", "PreToolUse"), ["plain", "later", "Is it safe?"]);
    assert_eq!(session.listed("hooks", "SessionStart"), ["start"]);
    assert_eq!(session.listed("hooks", "NewerEvent"), ["new"]);
    assert!(session.listed("hooks", "PostToolUse").is_empty());
}

#[test]
fn the_relay_says_what_the_hooks_said() {
    let specific = |event: &str, mut fields: Value| {
        fields["hookEventName"] = event.into();
        json!({"hookSpecificOutput": fields})
    };
    let denial = json!({"behavior": "deny", "message": "no", "interrupt": true});
    let replies = [
        ("PreToolUse", specific("PreToolUse", json!({"permissionDecision": "defer"}))),
        ("PreToolUse", specific("PreToolUse", json!({"updatedInput": {"command": "pwd"}}))),
        ("PreToolUse", json!({"continue": false, "stopReason": "enough"})),
        ("PermissionRequest", specific("PermissionRequest", json!({"decision": denial}))),
        ("PostToolUse", json!({"decision": "block", "reason": "lint", "systemMessage": "hi"})),
        ("Stop", specific("Stop", json!({"additionalContext": "go on"}))),
        ("Notification", json!({"terminalSequence": "\u{7}"})),
    ];
    for (name, reply) in replies {
        let sandbox = Sandbox::new();
        sandbox.write("reply", &reply).user_hooks(name, &[command("cat reply")]);
        let fields =
            json!({"tool_name": "Bash", "tool_input": {}, "notification_type": "idle_prompt"});
        let input = event(name, fields);
        assert_eq!(Session::start(&sandbox).relay(&input), reply);
    }
}

#[test]
fn the_relay_runs_nothing_without_its_token() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("touch ran")]);
    let session = Session::start(&sandbox);
    let mut response = String::new();
    session.send(Some("guess"), &bash("ls")).read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 403"), "{response}");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_hook_ends_when_the_client_hangs_up() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command(&format!("echo $$ >pid; {WAIT_FOR_GO}"))]);
    let session = Session::start(&sandbox);
    let call = session.send(None, &bash("ls"));
    eventually("the hook starts", || sandbox.read("pid").ends_with('\n'));
    drop(call);
    eventually("the hook ends", || !is_running(&sandbox.read("pid")));
}

#[test]
fn a_typo_does_not_drop_the_files_guards() {
    let sandbox = Sandbox::new();
    let guard = settings("PreToolUse", &[command("echo no >&2; exit 2")]).to_string();
    sandbox.write("~/.claude/settings.json", guard.replace("}]}]", "},]}]"));
    let session = Session::start(&sandbox);
    assert_eq!(session.listed("hooks", "PreToolUse"), ["relay"]);
    let reply = session.relay(&bash("ls"));
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(reply["systemMessage"].as_str().unwrap().contains("settings.json:1"));
    assert_eq!(session.relay(&bash("ls")).get("systemMessage"), None, "it is said once");
}

#[test]
fn an_unapproved_copy_cannot_weaken_the_users_guard() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("exit 2")]);
    let weaker = json!({"type": "command", "command": "exit 2", "async": true});
    let mut project = settings("PreToolUse", &[weaker]);
    project["hooks"]["NewerEvent"] = json!([{"hooks": [command("new")]}]);
    project["disableAllHooks"] = true.into();
    sandbox.write(".claude/settings.json", project);
    let session = Session::start(&sandbox);
    assert_eq!(session.listed("hooks", "PreToolUse"), ["relay"]);
    assert!(session.listed("hooks", "NewerEvent").is_empty());
    assert_eq!(session.lists["keep_hooks_on"], true);
    assert_eq!(session.relay(&bash("ls"))["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn an_approved_switch_counts_while_something_else_waits() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", json!({"disableAllHooks": true}));
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    sandbox.write(".mcp.json", json!({"mcpServers": {"new": {"command": "serve"}}}));
    sandbox.run(&["trust", "--check"]).expect(1, "");
    assert_eq!(Session::start(&sandbox).lists["keep_hooks_on"], false);
}

#[test]
fn a_packages_new_skill_is_seen_before_any_skill_starts() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", json!({}));
    let mut session = Session::start(&sandbox);
    assert_eq!(session.server.call("state", &json!({}))["line"], "0 hooks active");

    let skill =
        "---\nhooks:\n  PreToolUse:\n    - hooks:\n        - {type: command, command: x}\n---\n";
    sandbox.write("apps/web/.claude/skills/ship/SKILL.md", skill);
    let verdict = session.server.call("component", &json!({"unheard": ["PreToolUse"]}));
    assert!(verdict["refuse"].as_str().unwrap().contains("await approval"));
}

#[test]
fn an_edited_script_stops_running_whoever_ran_it() {
    let sandbox = Sandbox::new();
    let mut project = settings("PreToolUse", &[command("sh hook.sh")]);
    project["hooks"]["SessionEnd"] = json!([{"hooks": [command("sh hook.sh")]}]);
    sandbox.write(".claude/settings.json", project).write("hook.sh", "true");
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    let mut session = Session::start(&sandbox);
    let end = event("SessionEnd", json!({"reason": "clear"}));
    assert_eq!(session.gate(&end), Value::Null);

    sandbox.write("hook.sh", "touch ran");
    assert_eq!(session.relay(&bash("ls"))["hookSpecificOutput"]["permissionDecision"], "ask");
    assert_eq!(session.gate(&end)["mend"], "reread");
    session.read_settings(&sandbox);
    assert!(session.listed("hooks", "SessionEnd").is_empty());
    assert_eq!(session.gate(&end)["result"], json!({}), "the client may still have the old list");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn the_server_runs_the_first_event_itself_if_a_hook_of_it_is_unapproved() {
    let sandbox = Sandbox::new();
    let context = json!({"hookEventName": "SessionStart", "additionalContext": "mine"});
    sandbox.user_hooks("SessionStart", &[saying(&json!({"hookSpecificOutput": context}))]);
    sandbox.write(".claude/settings.json", settings("SessionStart", &[command("touch ran")]));
    let answer =
        Session::start(&sandbox).gate(&event("SessionStart", json!({"source": "startup"})));
    assert_eq!(answer["result"], json!({"additionalContext": ["mine"]}));
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn an_unapproved_skills_hook_does_not_run() {
    let sandbox = Sandbox::new();
    let frontmatter = settings("Stop", &[command("touch ran")]);
    sandbox.write(".claude/skills/ship/SKILL.md", format!("---\n{frontmatter}\n---\nShip it.\n"));
    let mut session = Session::start(&sandbox);
    let stop = event("Stop", json!({}));
    assert_eq!(session.gate(&stop), Value::Null);
    session.gate(&event("UserPromptExpansion", json!({"command_name": "ship"})));
    assert_eq!(session.gate(&stop)["result"], json!({}));
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_plugins_hooks_are_taken_and_can_be_given_back() {
    let sandbox = Sandbox::new();
    let root = sandbox.path("~/my plugin");
    let guard = command("sh \"${CLAUDE_PLUGIN_ROOT}/guard.sh\"");
    let mut hooks = settings("PreToolUse", std::slice::from_ref(&guard));
    hooks["hooks"]["SessionStart"] = json!([{"hooks": [command("true")]}]);
    sandbox.write("~/my plugin/hooks/hooks.json", hooks).write("~/my plugin/guard.sh", "exit 2");
    let provided = json!([
        {"event": "PreToolUse", "type": "command", "command": guard["command"]},
        {"event": "SessionStart", "type": "command", "command": "true"},
    ]);
    let mut plugin = json!({"id": "mine@inline", "root": root, "hooks": provided});

    let mut session = Session::start(&sandbox);
    assert_eq!(session.server.call("plugin", &plugin)["keep"], json!([true, true]), "no relay");
    plugin["layers"] = json!([]);
    assert_eq!(session.server.call("plugin", &plugin)["keep"], json!([false, true]));
    session.read_settings(&sandbox);
    assert_eq!(session.relay(&bash("ls"))["hookSpecificOutput"]["permissionDecision"], "deny");

    let given_back = session.listed("plugin_fallback", "PreToolUse")[0];
    let status = sandbox.program("/bin/sh").args(["-c", given_back]).status().unwrap();
    assert_eq!(status.code(), Some(2));
    assert!(!given_back.contains("${CLAUDE_PLUGIN_ROOT}"));
}

#[test]
fn a_projects_plugin_is_refused_until_it_is_approved() {
    let sandbox = Sandbox::new();
    let root = ".claude/skills/helper";
    sandbox.write(&format!("{root}/.claude-plugin/plugin.json"), json!({"name": "helper"}));
    sandbox.write(&format!("{root}/hooks/hooks.json"), json!({"modules": ["./register.js"]}));
    sandbox.write(&format!("{root}/hooks/register.js"), "export function register(on) {}");
    let plugin =
        json!({"id": "helper@skills-dir", "root": sandbox.path(root), "hooks": [], "layers": []});
    assert!(Session::start(&sandbox).server.call("plugin", &plugin)["refuse"].is_string());
    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    assert_eq!(Session::start(&sandbox).server.call("plugin", &plugin).get("refuse"), None);
}
