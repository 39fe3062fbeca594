//! `hookwright test`: the format, what can be expected, and the reports.

use serde_json::{Value, json};

use crate::docs::assert_current;
use crate::sandbox::{Ran, Sandbox, command, settings};

pub const TESTS: &str = ".claude/a.test.toml";

/// A project with these handlers on `event`.
pub fn project(event: &str, handlers: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings(event, handlers));
    sandbox
}

/// Runs a file of tests.
pub fn test(sandbox: &Sandbox, tests: &str) -> Ran {
    sandbox.write(TESTS, tests).run(&["test"])
}

/// Runs one test with these keys.
pub fn one(sandbox: &Sandbox, keys: &str) -> Ran {
    test(sandbox, &format!("[[test]]\n{keys}\n"))
}

fn replying(reply: Value) -> Value {
    command(&format!("echo '{reply}'"))
}

#[test]
fn the_schema_is_current() {
    assert_current("schemas/test.schema.json", &Sandbox::new().run(&["test", "--schema"]).stdout);
}

#[test]
fn every_expectation_can_pass_and_fail() {
    let reply = json!({"systemMessage": "heads up", "hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": "allow",
        "permissionDecisionReason": "harmless", "additionalContext": "one two",
        "updatedInput": {"command": "ls -a", "timeout": 5},
    }});
    let idle = json!({"type": "command", "command": "true idle", "if": "Bash(rm *)"});
    let sandbox = project("PreToolUse", &[replying(reply), command("echo hi > log"), idle]);
    for (right, wrong) in [
        ("decision = 'allow'", "decision = 'none'"),
        ("halt = false", "halt = true"),
        ("to_model = ['one', 'two']", "to_model = ['one', 'three']"),
        ("to_user = 'heads'", "to_user = []"),
        ("reason = 'harmless'", "reason = ''"),
        ("not_to_model = 'harmless'", "not_to_model = 'two'"),
        ("not_to_user = 'one'", "not_to_user = 'up'"),
        ("updated_input = { timeout = 5 }", "updated_input = { command = 'ls' }"),
        ("updated_input = true", "updated_input = false"),
        ("updated_output = false", "updated_output = 'x'"),
        ("effects = { retry = false }", "effects = { session_title = 'x' }"),
        ("env_file = []", "env_file = 'X'"),
        ("files = { log = 'hi', other = false }", "files = { log = 'ho' }"),
        ("files = { log = true }", "files = { other = [] }"),
        ("ran = ['> log', 'settings.json:1']", "ran = 'idle'"),
        ("not_ran = 'idle'", "not_ran = 'idel'"),
        ("check = 'grep -q hi l*'", "check = 'false; true'"),
        ("failed = []", "failed = '> log'"),
    ] {
        one(&sandbox, &format!("bash = 'ls'\nexpect.{right}")).expect(0, "1 passed");
        one(&sandbox, &format!("bash = 'ls'\nexpect.{wrong}")).expect(1, "1 failed");
    }
}

#[test]
fn a_failure_shows_expected_actual_and_the_explanation() {
    let ran =
        one(&project("PreToolUse", &[command("true")]), "read = 'a'\nexpect.decision = 'ask'");
    for text in
        ["a.test.toml:1", "expected  ask", "actual    none", "Read: ${project}/a", "(exit 0"]
    {
        ran.expect(1, text);
    }
}

#[test]
fn input_keys_reach_the_hook() {
    let sandbox = project("PreToolUse", &[command("cat > input")]);
    for (keys, field) in [
        ("write = '~/a'", r#""file_path":"${home}/a""#),
        ("write = 'a'\ninput = { content = 'x' }", r#"${project}/a","content":"x""#),
        ("tool = 'T'\ninput = '{\"a\": null}'", r#""tool_input":{"a":null}"#),
        ("bash = 'ls'\nset.tool_input.timeout = 5", r#"{"command":"ls","timeout":5}"#),
        ("set = ['permission_mode=plan']", r#""permission_mode":"plan""#),
        ("set = { 'tool_input.command' = 'pwd' }", r#""command":"pwd""#),
    ] {
        one(&sandbox, &format!("{keys}\nexpect.files.input = '{field}'")).expect(0, "1 passed");
    }
}

#[test]
fn an_unexpected_crash_timeout_or_halt_fails() {
    let slow = json!({"type": "command", "command": "sleep 30", "timeout": 0.05});
    let later = json!({"type": "command", "command": "sleep 0.1; exit 3", "async": true});
    for (handler, cause, admission) in [
        (command("exit 3"), "exit 3", "failed = 'exit'"),
        (slow, "timed out", "failed = 'sleep'"),
        (later, "exit 3", "failed = 'sleep'"),
        (replying(json!({"continue": false})), "halt", "halt = true"),
    ] {
        let sandbox = project("PreToolUse", &[handler]);
        one(&sandbox, "expect.decision = 'none'").expect(1, cause);
        one(&sandbox, &format!("expect = {{ decision = 'none', {admission} }}"))
            .expect(0, "1 passed");
    }
}

#[test]
fn a_refusal_that_claude_code_would_lose_fails() {
    let reply = json!({"hookSpecificOutput": {"permissionDecision": "deny"}});
    one(&project("PreToolUse", &[replying(reply)]), "expect.decision = 'block'")
        .expect(1, "hookEventName");
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", "{");
    one(&sandbox, "expect.decision = 'none'").expect(1, "settings.json:1");
}

#[test]
fn a_model_is_scripted_and_never_called() {
    let sandbox = project("Stop", &[json!({"type": "prompt", "prompt": "Done?"})]);
    let stop = |keys| one(&sandbox, &format!("event = 'Stop'\n{keys}"));
    stop("verdict = { ok = false, reason = 'no tests' }\nexpect.to_model = 'no tests'")
        .expect(0, "1 passed");
    stop("verdict.ok = true\nexpect.decision = 'none'").expect(0, "1 passed");
    stop("expect.decision = 'none'").expect(1, "no verdict");
    stop("skip = 'Done?'\nexpect.ran = []").expect(0, "0 of 1 handlers");
}

#[test]
fn steps_share_a_session_and_wait_for_background_hooks() {
    let reply = json!({"systemMessage": "built"});
    let build =
        json!({"type": "command", "command": format!("sleep 0.1; echo '{reply}'"), "async": true});
    let sandbox = project("PostToolUse", &[build]);
    let skill = "---\nhooks:\n  UserPromptSubmit:\n    - hooks:\n        - {type: command, \
        command: echo hello, once: true}\n---\n";
    sandbox.write(".claude/skills/s/SKILL.md", skill);
    let steps = "skill = '.claude/skills/s/SKILL.md'
        [[test.step]]\nevent = 'PostToolUse'\nexpect.to_model = 'built'
        [[test.step]]\nprompt = 'a'\nexpect.to_model = ['built', 'hello']
        [[test.step]]\nprompt = 'b'\nexpect.to_model = ";
    one(&sandbox, &format!("{steps}[]")).expect(0, "2 of 2 handlers");
    one(&sandbox, &format!("{steps}'hello'")).expect(1, "a.test.toml:9").expect(1, "step 3");
}

#[test]
fn a_mistake_in_a_file_is_an_error_with_its_line() {
    let sandbox = project("PreToolUse", &[command("true")]);
    for (keys, line, message) in [
        ("bash = 'ls'\nexpcet.halt = true", 3, "unknown key `expcet`"),
        ("bash = 'ls'\n\nexpect = { decison = 'none' }", 4, "unknown key `decison`"),
        ("expect.decision = 'deny'", 2, "`block`"),
        ("expect.effects.retyr = false", 1, "unknown effect `retyr`"),
        ("bash = 'ls'", 1, "expects nothing"),
        ("expect = { not_ran = [] }", 1, "expects nothing"),
        ("event = 'stop'", 2, "did you mean Stop?"),
        ("event = 'Stop'\nbash = 'ls'\nexpect.halt = false", 1, "not about a tool call"),
        ("bash = 'ls'\nread = 'a'\nexpect.halt = false", 1, "only one of"),
        ("bash = 'ls'\n[[test.step]]\nexpect.halt = false", 1, "in each step"),
        ("[[test.step]]\nenv.A = '1'\nexpect.halt = false", 2, "`env` goes in the test"),
        ("skip = 'ture'\nexpect.halt = false", 1, "no such hook"),
        ("bash = 'ls", 2, "string"),
        ("setup = 'echo oops; false'\nexpect.halt = false", 1, "oops"),
    ] {
        one(&sandbox, keys).expect(1, &format!("a.test.toml:{line}: ")).expect(1, message);
    }
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let sandbox = project("PreToolUse", &[command("./script")]);
    let tests =
        "\u{feff}[[test]]\nfiles.script = '''\n#!/bin/sh\nexit 2\n'''\nexpect.decision = 'block'\n";
    test(&sandbox, &tests.replace('\n', "\r\n")).expect(0, "1 passed");
}

#[test]
fn finding_no_tests_is_an_error() {
    let sandbox = project("PreToolUse", &[command("true")]);
    sandbox.run(&["test"]).expect(1, "no tests found");
    test(&sandbox, "# none yet").expect(1, "no tests found");
    one(&sandbox, "name = 'First'\nexpect.halt = false\n[[test]]\nexpect.halt = true");
    sandbox.run(&["test", "other"]).expect(1, "no tests match");
    sandbox.run(&["test", "first"]).expect(0, "1 passed, 1 filtered out");
    sandbox.run(&["test", TESTS]).expect(1, "1 passed, 1 failed");
}

#[test]
fn reports_hold_every_result_and_the_unreached() {
    let idle = json!({"type": "command", "command": "true idle", "if": "Bash(rm *)"});
    let sandbox = project("PreToolUse", &[command("printf '\\033[31m]]>&' >&2"), idle]);
    sandbox.write(".claude/b.test.toml", "nonsense");
    one(&sandbox, "expect.halt = false\n[[test]]\nname = \"<a & \\u0001>\"\nexpect.halt = true")
        .expect(1, "no test reached:\n  PreToolUse true idle (.claude/settings.json:1)");

    let report = sandbox.run(&["test", "--format", "json"]).json();
    assert_eq!([&report["passed"], &report["failed"], &report["errors"]], [1, 1, 1]);
    let mismatch = json!({"key": "halt", "expected": "true", "actual": "false"});
    assert_eq!(report["tests"][2]["failure"]["mismatches"], json!([mismatch]));
    assert_eq!(report["unreached"][0]["runs"], "true idle");

    let junit = sandbox.run(&["test", "--format", "junit"]);
    junit
        .expect(1, r#"tests="3" failures="1" errors="1""#)
        .expect(1, r#"name="&lt;a &amp; \u{1}&gt;""#);
    assert!(!junit.stdout.contains(|c: char| c.is_control() && c != '\n'));
    let mut reader = quick_xml::Reader::from_str(&junit.stdout);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
}

#[test]
fn a_plugin_is_tested_alone() {
    let sandbox = project("PreToolUse", &[command("exit 1")]);
    let hooks = settings("PreToolUse", &[command("\"$CLAUDE_PLUGIN_ROOT\"/guard")]);
    sandbox.write("plugins/p/hooks/hooks.json", hooks);
    sandbox.write(
        "plugins/p/guard",
        "#!/bin/sh\ngit status --short && touch \"$CLAUDE_PLUGIN_ROOT/x\" && exit 2",
    );
    sandbox.write("plugins/p/hooks/p.test.toml", "[[test]]\nexpect.decision = 'block'");
    sandbox.run(&["test"]).expect(1, "no tests found");
    sandbox.run(&["test", "--plugin-dir", "plugins/p"]).expect(0, "1 of 1 handlers");
    sandbox.run(&["-C", "plugins/p", "test"]).expect(0, "1 passed");
    sandbox.run(&["test", "plugins/p/hooks/p.test.toml"]).expect(0, "1 passed");
    let catalog = json!({"plugins": [{"name": "p", "source": "./plugins/p"}]});
    sandbox.write(".claude-plugin/marketplace.json", catalog).run(&["test"]).expect(0, "1 passed");
    assert!(!sandbox.path("plugins/p/x").exists());
}
