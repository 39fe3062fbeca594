//! What must hold in all hosts.

use serde_json::{Value, json};

use super::{
    codex, copilot, cursor, gemini, merged, opencode, recorder, refusing, reply_of, replying,
    saying,
};
use crate::sandbox::{Ran, Sandbox, settings};

struct TestedHost {
    name: &'static str,
    before_tool: &'static str,
    /// The input for a shell command.
    shell: fn(&str) -> Value,
    /// Where a reply has the reason for a refusal, and the new arguments.
    reason: &'static str,
    rewritten: &'static str,
}

const HOSTS: [TestedHost; 5] = [
    TestedHost {
        name: "codex",
        before_tool: "PreToolUse",
        shell: |line| codex::call("Bash", json!({"command": line})),
        reason: "/hookSpecificOutput/permissionDecisionReason",
        rewritten: "/hookSpecificOutput/updatedInput",
    },
    TestedHost {
        name: "gemini",
        before_tool: "BeforeTool",
        shell: |line| gemini::call("run_shell_command", json!({"command": line})),
        reason: "/reason",
        rewritten: "/hookSpecificOutput/tool_input",
    },
    TestedHost {
        name: "copilot",
        before_tool: "PreToolUse",
        shell: |line| copilot::call("Bash", json!({"command": line, "description": "Try"})),
        reason: "/permissionDecisionReason",
        rewritten: "/modifiedArgs",
    },
    TestedHost {
        name: "opencode",
        before_tool: "tool.execute.before",
        shell: |line| opencode::call("bash", json!({"command": line})),
        reason: "/block",
        rewritten: "/args",
    },
    TestedHost {
        name: "cursor",
        before_tool: "preToolUse",
        shell: |line| cursor::call("Shell", json!({"command": line})),
        reason: "/agent_message",
        rewritten: "/updated_input",
    },
];

impl TestedHost {
    fn run(&self, sandbox: &Sandbox, line: &str) -> Value {
        sandbox.bridge(self.name, self.before_tool, &(self.shell)(line))
    }

    #[track_caller]
    fn assert_refuses(&self, reply: &Value, text: &str) {
        let reason = reply.pointer(self.reason).and_then(Value::as_str).unwrap_or_default();
        let denies = self.name == "opencode" || reply.to_string().contains(r#":"deny""#);
        assert!(denies && reason.contains(text), "{}: {reply}", self.name);
    }
}

fn assert_all_refuse(hook: Value, text: &str) {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[hook]);
    for host in HOSTS {
        host.assert_refuses(&host.run(&sandbox, "make"), text);
    }
}

#[test]
fn a_rule_refuses_only_its_command_and_the_log_says_so() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(
        "PreToolUse",
        &[merged(refusing("not today"), json!({"if": "Bash(make deploy*)"}))],
    );
    for host in HOSTS {
        host.assert_refuses(&host.run(&sandbox, "cd app && make deploy"), "not today");
        let passes = if host.name == "cursor" { json!({"permission": "allow"}) } else { json!({}) };
        assert_eq!(host.run(&sandbox, "make test"), passes, "{}", host.name);
        sandbox.run(&["log", "--json"]).expect(0, host.name);
    }
}

#[test]
fn a_refusal_that_cannot_be_printed_is_exit_2() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[merged(refusing("not today"), json!({"if": "Bash(make)"}))]);
    for TestedHost { name, before_tool, shell, .. } in HOSTS {
        let closed =
            |line| sandbox.under("exec 1</dev/null", &["bridge", name, before_tool], shell(line));
        closed("make").expect(2, "not today");
        assert_ne!(closed("ls").code, Some(2), "{name}");
    }
}

#[test]
fn a_refusal_always_has_a_reason() {
    assert_all_refuse(refusing(""), " ");
    let blank = json!({"permissionDecision": "deny", "permissionDecisionReason": " "});
    assert_all_refuse(saying("PreToolUse", blank), "no reason");
}

#[test]
fn what_a_host_cannot_do_is_a_refusal() {
    assert_all_refuse(saying("PreToolUse", json!({"permissionDecision": "defer"})), "cannot pause");
    assert_all_refuse(replying(&json!({"continue": false, "stopReason": "enough"})), "enough");

    let sandbox = Sandbox::new();
    let ask = json!({"permissionDecision": "ask", "permissionDecisionReason": "sure?"});
    sandbox.user_hooks("PreToolUse", &[saying("PreToolUse", ask)]);
    for host in HOSTS.iter().filter(|host| host.name != "copilot") {
        let reply = host.run(&sandbox, "make");
        host.assert_refuses(&reply, "sure?");
        host.assert_refuses(&reply, "cannot ask");
    }
}

#[test]
fn a_rewrite_is_translated_back() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(
        "PreToolUse",
        &[saying("PreToolUse", json!({"updatedInput": {"command": "make -n"}}))],
    );
    for host in HOSTS {
        assert_eq!(
            host.run(&sandbox, "make").pointer(host.rewritten).unwrap()["command"],
            "make -n"
        );
    }
}

#[test]
fn an_input_that_cannot_be_read_is_refused() {
    let sandbox = Sandbox::new();
    for host in HOSTS {
        for input in ["", "{", "[]", "{}", r#"{"tool_name": 1, "input": {"tool": []}}"#] {
            let reply = reply_of(&sandbox.pipe(&["bridge", host.name, host.before_tool], input));
            host.assert_refuses(&reply, "could not run the PreToolUse hooks");
        }
        let stop = reply_of(&sandbox.pipe(&["bridge", host.name, "Stop"], "{"));
        assert!(
            ["decision", "block", "followup_message"].iter().all(|key| stop[key].is_null()),
            "{stop}"
        );
    }
}

#[test]
fn a_hook_that_awaits_approval_is_named_and_then_runs() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings("PreToolUse", &[refusing("approved")]));
    for host in HOSTS {
        let input = (host.shell)("make");
        sandbox
            .pipe(&["bridge", host.name, host.before_tool], &input)
            .expect(0, "settings.json:1 awaits approval");
        sandbox
            .pipe(&["bridge", host.name, "SessionStart"], "{}")
            .expect(0, "await approval: PreToolUse at");
    }
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    for host in HOSTS {
        host.assert_refuses(&host.run(&sandbox, "make"), "approved");
    }
}

#[test]
fn the_project_is_found_from_a_subdirectory() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings("PreToolUse", &[refusing("root")]));
    sandbox.write("app/file", "").run(&["trust", "--yes"]).expect(0, "");
    for host in HOSTS {
        let mut command = sandbox.command(&["bridge", host.name, host.before_tool]);
        command.current_dir(sandbox.path("app")).env("CLAUDE_PROJECT_DIR", sandbox.path("app"));
        host.assert_refuses(&reply_of(&Ran::of(&mut command, (host.shell)("make"))), "root");
    }
}

#[test]
fn with_both_scopes_hooks_run_once_whichever_bridges_the_host_calls() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[recorder()]);
    for host in HOSTS {
        let runs = |scopes: &[&str]| {
            for scope in scopes {
                sandbox.pipe(
                    &["bridge", host.name, host.before_tool, "--scope", scope],
                    (host.shell)("make"),
                );
            }
            sandbox.seen().len()
        };
        for scope in ["user", "project"] {
            sandbox.run(&["install", host.name, "--scope", scope]).expect(0, "Installed");
        }
        assert_eq!(runs(&["user", "project"]), 1);
        assert_eq!(runs(&["project", "user"]), 1);
        assert_eq!(runs(&["project", "project"]), 2, "the host does not trust the user's entry");
    }
}

#[test]
fn an_unknown_event_lists_the_known_ones() {
    Sandbox::new()
        .pipe(&["bridge", "gemini", "BeforeModel"], "{}")
        .expect(1, "BeforeTool, AfterTool");
}
