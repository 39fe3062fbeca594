use serde_json::{Value, json};

use super::{merged, recorder, refusing, replying, saying};
use crate::sandbox::{Ran, Sandbox, settings};

fn input(fields: Value) -> Value {
    merged(json!({"session_id": "s", "timestamp": "2027-01-01T00:00:00.000Z", "cwd": "/w"}), fields)
}

pub fn call(tool: &str, arguments: Value) -> Value {
    input(json!({"tool_name": tool, "tool_input": arguments}))
}

#[test]
fn tools_get_claude_codes_arguments() {
    let sandbox = Sandbox::new();
    sandbox
        .record(&["PreToolUse"])
        .write("~/.copilot/mcp-config.json", json!({"mcpServers": {"db": {}}}));
    for input in [
        call("Write", json!({"path": "/a", "file_text": "x"})),
        call("Edit", json!({"path": "/a", "old_str": "1", "new_str": "2"})),
        call("Edit", json!("*** Begin Patch\n*** Add File: b\n+x\n*** End Patch\n")),
        call("Grep", json!({"pattern": "x", "paths": ["/c", "/d"]})),
        call("db-run-sql", json!({})),
        call("github-mcp-server-get_issue", json!({})),
        json!({"sessionId": "s", "cwd": "/w", "toolName": "view", "toolArgs": "{\"path\": \"e\"}"}),
    ] {
        sandbox.bridge("copilot", "PreToolUse", &input);
    }
    let expected = json!([
        ["Write", {"file_path": "/a", "content": "x"}],
        ["Edit", {"file_path": "/a", "old_string": "1", "new_string": "2"}],
        ["Write", {"file_path": "/w/b", "content": "x\n"}],
        ["Grep", {"pattern": "x", "path": "/c"}],
        ["Grep", {"pattern": "x", "path": "/d"}],
        ["mcp__db__run-sql", {}],
        ["mcp__github-mcp-server__get_issue", {}],
        ["Read", {"file_path": "/w/e"}],
    ]);
    assert_eq!(sandbox.seen_calls(), expected);
}

#[test]
fn a_decoy_argument_does_not_make_an_edit_a_write() {
    let sandbox = Sandbox::new();
    let edit = json!({"path": "/a", "old_str": "1", "diff": "\n--- a/dev/null\n"});
    sandbox.record(&["PreToolUse"]).bridge("copilot", "PreToolUse", &call("Edit", edit));
    assert_eq!(sandbox.seen()[0]["tool_name"], "Edit");
}

#[test]
fn a_list_of_paths_past_the_limit_is_refused() {
    let search = call("Grep", json!({"pattern": "x", "paths": vec!["a"; 1001]}));
    let ran = Sandbox::new().pipe(&["bridge", "copilot", "PreToolUse"], search);
    ran.expect(0, "deny").expect(0, "over 1000 paths");
}

#[test]
fn an_ask_is_passed_on_with_its_rewrite() {
    let sandbox = Sandbox::new();
    let ask = json!({
        "permissionDecision": "ask",
        "permissionDecisionReason": "sure?",
        "updatedInput": {"file_path": "/b", "content": "y"},
    });
    sandbox.user_hooks("PreToolUse", &[saying("PreToolUse", ask)]);
    let reply = sandbox.bridge(
        "copilot",
        "PreToolUse",
        &call("Write", json!({"path": "/a", "file_text": "x"})),
    );
    assert_eq!(
        reply,
        json!({
            "permissionDecision": "ask",
            "permissionDecisionReason": "sure?",
            "modifiedArgs": {"path": "/b", "file_text": "y"},
        })
    );
}

#[test]
fn a_permission_request_comes_in_camel_case() {
    let sandbox = Sandbox::new();
    let deny =
        saying("PermissionRequest", json!({"decision": {"behavior": "deny", "message": "no"}}));
    sandbox.user_hooks("PermissionRequest", &[recorder(), deny]);
    let request = json!({"hookName": "permissionRequest", "sessionId": "s", "toolName": "db/drop", "toolInput": {}});
    assert_eq!(
        sandbox.bridge("copilot", "PermissionRequest", &request),
        json!({"behavior": "deny", "message": "no"})
    );
    assert_eq!(sandbox.seen_calls(), json!([["mcp__db__drop", {}]]));
}

#[test]
fn results_starts_and_a_subagents_stop_are_translated() {
    let sandbox = Sandbox::new();
    sandbox.record(&["PostToolUse", "PostToolUseFailure", "SessionStart", "Stop"]);
    for status in [0, 5] {
        let text = format!("<b>\n<shellId: 2 completed with exit code {status}>");
        let result =
            json!({"tool_result": {"result_type": "success", "text_result_for_llm": text}});
        sandbox.bridge(
            "copilot",
            "PostToolUse",
            &merged(call("Bash", json!({"command": "make"})), result),
        );
    }
    sandbox.bridge("copilot", "Stop", &input(json!({"agent_id": "a", "stop_hook_active": false})));
    sandbox.bridge("copilot", "SessionStart", &input(json!({"source": "new"})));
    let seen = sandbox.seen();
    assert_eq!(
        [&seen[0]["tool_response"]["stdout"], &seen[1]["error"], &seen[2]["source"]],
        ["<b>\n", "Exit code 5\n<b>\n", "startup"]
    );
}

/// A project with these approved settings, in a folder that Copilot trusts.
fn project(settings: impl ToString) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings).run(&["trust", "--yes"]).expect(0, "");
    let trusted = json!({"trustedFolders": [sandbox.root]});
    sandbox.write("~/.copilot/config.json", format!("// Managed automatically.\n{trusted}"));
    sandbox
}

fn runs_on_notification(sandbox: &Sandbox) -> bool {
    let fields = json!({"notification_type": "idle_prompt", "message": "?"});
    sandbox.bridge("copilot", "Notification", &input(fields));
    !sandbox.seen().is_empty()
}

#[test]
fn a_hook_that_copilot_runs_rightly_is_not_repeated() {
    let sandbox = project(settings("Notification", &[recorder()]));
    assert!(!runs_on_notification(&sandbox));
    sandbox.write("~/.copilot/config.json", "{}");
    assert!(runs_on_notification(&sandbox), "Copilot does not trust the folder");
}

#[test]
fn a_hook_whose_refusal_copilot_could_drop_is_run() {
    let shell = || call("Bash", json!({"command": "make"}));
    for (event, given) in [
        ("PreToolUse", shell()),
        ("PostToolUse", shell()),
        ("UserPromptSubmit", input(json!({"prompt": "hi"}))),
        ("Stop", input(json!({"stop_hook_active": false}))),
    ] {
        let block = replying(&json!({"decision": "block", "reason": "not that"}));
        let sandbox = project(settings(event, &[block]));
        sandbox.pipe(&["bridge", "copilot", event], given).expect(0, "not that");
        let start = sandbox.pipe(&["bridge", "copilot", "SessionStart"], "{}");
        start.expect(0, "hookwright install copilot");
    }
}

#[test]
fn a_hook_that_copilot_would_drop_or_misread_is_run() {
    let matching =
        |matcher| json!({"hooks": {"Notification": [{"matcher": matcher, "hooks": [recorder()]}]}});
    let plain = settings("Notification", &[recorder()]);
    let mut beside_prompt = plain.clone();
    beside_prompt["hooks"]["Stop"] = json!([{"hooks": [{"type": "prompt", "prompt": "Done?"}]}]);
    for text in [
        matching("").to_string(),
        matching("other, idle_prompt").to_string(),
        format!("\u{feff}{plain}"),
        beside_prompt.to_string(),
        merged(plain, json!({"env": {"A": "1"}})).to_string(),
    ] {
        assert!(runs_on_notification(&project(&text)), "{text}");
    }
}

/// Installs with a stand-in for Copilot, which gives the keys `ours` and `theirs`.
fn install(sandbox: &Sandbox, scope: &str) -> Ran {
    let rows = ["ours", "theirs"].map(|key| json!({"origin": "repository", "disableKey": key}));
    let body = json!({"jsonrpc": "2.0", "id": 1, "result": {"hooks": rows}}).to_string();
    let server =
        format!("#!/bin/sh\nprintf 'Content-Length: {}\\r\\n\\r\\n%s' '{body}'", body.len());
    sandbox.write("~/bin/copilot", server);
    let mut install = sandbox.command(&["install", "copilot", "--scope", scope]);
    Ran::of(install.env("PATH", sandbox.path("~/bin")), "")
}

#[test]
fn a_projects_hooks_are_disabled_only_while_the_bridge_runs_in_every_project() {
    let sandbox = Sandbox::new();
    let pushes = merged(refusing("no"), json!({"if": "Bash(git push *)"}));
    sandbox.write(".claude/settings.json", settings("PreToolUse", &[pushes]));
    let warning = "the hook at .claude/settings.json:1 whatever its `if` says";
    install(&sandbox, "user").expect(0, warning).expect(0, "and then `hookwright install copilot`");
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    assert!(!install(&sandbox, "project").expect(0, "bridge alone").stdout.contains(warning));

    sandbox.run(&["uninstall", "copilot"]).expect(0, "Uninstalled");
    install(&sandbox, "project").expect(0, warning).expect(0, "with no --scope");
    assert!(!sandbox.path("~/.copilot/settings.json").exists());
}

#[test]
fn install_has_copilot_leave_the_hooks_and_uninstall_gives_them_back() {
    let sandbox = project(settings("Notification", &[recorder()]));
    sandbox.run(&["install", "copilot"]).expect(0, "`copilot` is not on the PATH");
    assert!(!runs_on_notification(&sandbox));

    let before = r#"{"theme": "dim", "disabledHooks": ["theirs"]}"#;
    sandbox.write("~/.copilot/settings.json", before);
    for _ in 0..2 {
        install(&sandbox, "user").expect(0, "left to the bridge alone");
    }
    let listed =
        || serde_json::from_str::<Value>(&sandbox.read("~/.copilot/settings.json")).unwrap();
    assert_eq!(listed()["disabledHooks"], json!(["theirs", "ours"]));
    assert!(runs_on_notification(&sandbox));

    sandbox.run(&["uninstall", "copilot"]).expect(0, "Uninstalled");
    assert_eq!(listed(), serde_json::from_str::<Value>(before).unwrap());
    assert!(!sandbox.path("~/.copilot/hooks/hookwright.json").exists());
}

#[test]
fn the_guard_understands_the_input_that_copilot_gives_it_directly() {
    let input = json!({
        "hook_event_name": "PreToolUse",
        "timestamp": "2026-01-01T00:00:00.000Z",
        "tool_name": "Read",
        "tool_input": {"path": ".env"},
    });
    let ran = Sandbox::new().pipe(&["hook", "guard"], input);
    assert_eq!(super::reply_of(&ran)["permissionDecision"], "deny");
}
