//! What the log has of the hooks that the client runs itself.

use serde_json::{Value, json};

use super::server::Session;
use crate::client::{bash, event};
use crate::sandbox::{Sandbox, command};
use crate::transcripts::{attachment, counts, failure, write_transcript};

impl Session {
    fn begin(&mut self, ticket: u64, input: &Value) {
        let answer = self.server.call("event", &json!({"input": input, "ticket": ticket}));
        assert_eq!(answer, Value::Null, "the client is to run its own hooks");
    }

    fn finish(&mut self, ticket: u64, result: &Value) {
        self.server.call("finished", &json!({"ticket": ticket, "result": result}));
    }
}

fn records(sandbox: &Sandbox) -> Vec<Value> {
    let log = sandbox.run(&["log", "--json"]).stdout;
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn judge() -> Value {
    json!({"type": "prompt", "prompt": "Is it safe?"})
}

fn call(id: &str, line: &str) -> Value {
    let mut input = bash(line);
    input["tool_use_id"] = id.into();
    input
}

fn startup() -> Value {
    event("SessionStart", json!({"source": "startup"}))
}

#[test]
fn the_only_hook_that_an_event_waits_for_gets_its_decision_and_time() {
    let refusal = json!({"decision": {"behavior": "deny", "message": "no"}});
    for (name, result, decision) in [
        ("PreToolUse", json!({}), "none"),
        ("PreToolUse", json!({"allow": true}), "allow"),
        ("PreToolUse", json!({"ask": "sure?"}), "ask"),
        ("PreToolUse", json!({"deny": "no"}), "block"),
        ("PostToolUse", json!({"block": "no"}), "block"),
        ("PermissionRequest", json!({"decision": {"behavior": "allow"}}), "allow"),
        ("PermissionRequest", refusal, "block"),
    ] {
        let sandbox = Sandbox::new();
        let background = json!({"type": "command", "command": "later", "async": true});
        sandbox.user_hooks(name, &[judge(), background]);
        let mut session = Session::start(&sandbox);
        session.begin(1, &event(name, json!({"tool_name": "Bash", "tool_input": {}})));
        session.finish(1, &result);
        let record = &records(&sandbox)[0];
        let hooks = &record["hooks"];
        assert_eq!(record["decision"], decision, "{result}");
        assert_eq!(hooks[0]["status"], "delegated");
        assert_eq!(hooks[0]["decision"], decision);
        assert!(hooks[0]["ms"].is_number());
        assert_eq!(hooks[1]["status"], "background");
        assert_eq!(hooks[1]["ms"], Value::Null);
    }
}

#[test]
fn several_hooks_share_one_time() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("SessionStart", &[command("one"), command("two")]);
    let mut session = Session::start(&sandbox);
    session.begin(1, &startup());
    session.finish(1, &json!({}));
    let record = &records(&sandbox)[0];
    assert!(record["ms"].is_number());
    assert_eq!(record["hooks"][0]["ms"], Value::Null);
    assert_eq!(record["hooks"][1]["runs"], "two");
    sandbox.run(&["log"]).expect(0, "run by Claude Code");
}

#[test]
fn a_refusal_of_the_servers_is_not_put_down_to_the_clients_hook() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command("! grep -q secret || exit 2"), judge()]);
    let mut session = Session::start(&sandbox);
    let ours = call("ours", "cat secret");
    let theirs = call("theirs", "ls");
    session.relay(&event("UserPromptSubmit", json!({"prompt": "go"})));
    session.begin(1, &ours);
    session.begin(2, &theirs);
    session.relay(&ours);
    session.relay(&theirs);
    session.finish(1, &json!({"deny": "no"}));
    session.finish(2, &json!({"deny": "unsafe"}));
    let summary =
        |record: &Value| json!([record["call"], record["hooks"][0]["status"], record["decision"]]);
    assert_eq!(
        Value::from_iter(records(&sandbox).iter().map(summary)),
        json!([
            ["ours", "ran", "block"],
            ["theirs", "ran", "none"],
            ["ours", "delegated", "none"],
            ["theirs", "delegated", "block"],
        ])
    );
}

#[test]
fn the_last_event_is_logged_although_its_end_is_not_seen() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("SessionEnd", &[command("tidy")]);
    Session::start(&sandbox).gate(&event("SessionEnd", json!({"reason": "other"})));
    assert_eq!(counts(&sandbox), json!({"tidy": [1, 0, 0]}));
}

#[test]
fn a_transcripts_account_of_a_run_takes_the_place_of_the_logs() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[judge()]);
    let mut session = Session::start(&sandbox);
    for (ticket, id) in [(1, "failing"), (2, "silent")] {
        session.begin(ticket, &call(id, "ls"));
        session.finish(ticket, &json!({}));
    }
    let line = failure("PreToolUse:Bash", "failing", "Is it safe?", "oops");
    write_transcript(&sandbox, "s", &[line]);
    assert_eq!(counts(&sandbox), json!({"Is it safe?": [2, 1, 0]}));
    sandbox.run(&["log", "--failed"]).expect(0, "oops");
}

#[test]
fn a_background_hooks_failure_is_no_further_run() {
    let sandbox = Sandbox::new();
    let background = json!({"type": "command", "command": "later", "async": true});
    sandbox.user_hooks("PreToolUse", &[background]);
    let mut session = Session::start(&sandbox);
    for (ticket, id) in [(1, "a"), (2, "b"), (3, "c")] {
        session.begin(ticket, &call(id, "ls"));
        session.finish(ticket, &json!({}));
    }
    let line = attachment("async_hook_response", "PreToolUse:Bash", "", json!({"exitCode": 1}));
    write_transcript(&sandbox, "s", &[line]);
    let expected = json!({"later": [2, 0, 0], "(an unnamed PreToolUse hook)": [1, 1, 0]});
    assert_eq!(counts(&sandbox), expected);
}
