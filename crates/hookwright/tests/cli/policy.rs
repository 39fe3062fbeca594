//! House rules through the binary: the replies, approval, `allow`, and the reports that name them.

use serde_json::{Value, json};

use crate::client::{bash, event};
use crate::sandbox::Sandbox;

const GUARD: [&str; 2] = ["hook", "guard"];
const POLICY: &str = ".claude/hookwright.toml";
const RULES: &str = "\
[[rule]]
name = 'pnpm'
command = 'npm install *'
action = 'rewrite'
to = 'pnpm add *'

[[rule]]
name = 'tests'
command = 'pnpm test *'
action = 'allow'

[[rule]]
name = 'no-ship'
command = 'make ship *'
branch = 'main'
message = 'Ask a person.'

[[rule]]
name = 'schema'
write = 'schema.sql'
action = 'remind'
message = 'Add a migration.'

[[rule]]
name = 'no-keys'
prompt = 'BEGIN KEY'

[[except]]
rule = 'git-discard'
";

fn with_rules() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-q", "-b", "main"]).write(POLICY, RULES);
    sandbox
}

/// The event's own fields of the guard's reply, or null if it says nothing.
fn reply(sandbox: &Sandbox, input: Value) -> Value {
    let ran = sandbox.pipe(&GUARD, input);
    if ran.expect(0, "").stdout.is_empty() {
        Value::Null
    } else {
        ran.json()["hookSpecificOutput"].take()
    }
}

fn decision(sandbox: &Sandbox, line: &str) -> String {
    reply(sandbox, bash(line))["permissionDecision"].as_str().unwrap_or("none").to_owned()
}

#[test]
fn each_action_has_its_reply() {
    let sandbox = with_rules();
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    assert_eq!(decision(&sandbox, "make ship"), "deny");
    assert_eq!(decision(&sandbox, "pnpm test"), "allow");

    let mut call = bash("npm install a");
    call["tool_input"]["timeout"] = 5.into();
    let rewritten = reply(&sandbox, call);
    assert_eq!(rewritten["updatedInput"], json!({"command": "pnpm add a", "timeout": 5}));
    assert_eq!(rewritten["permissionDecision"], Value::Null);

    let prompt = sandbox.pipe(&GUARD, event("UserPromptSubmit", json!({"prompt": "BEGIN KEY"})));
    assert_eq!(prompt.expect(0, "[no-keys]").json()["decision"], "block");
}

#[test]
fn a_reminder_comes_once_a_session_and_not_with_a_refusal() {
    let sandbox = with_rules();
    let context = |session: &str, line| {
        let mut call = bash(line);
        call["session_id"] = session.into();
        reply(&sandbox, call)["additionalContext"].take()
    };
    assert_eq!(context("a", "touch schema.sql; make ship"), Value::Null);
    assert_eq!(context("a", "touch schema.sql"), "hookwright guard [schema]: Add a migration.");
    assert_eq!(context("a", "touch schema.sql"), Value::Null);
    assert!(context("b", "touch schema.sql").is_string());
}

#[test]
fn an_approved_table_outlasts_changes_around_it() {
    let sandbox = with_rules();
    sandbox.pipe(&GUARD, bash("pnpm test")).expect(0, "hookwright trust");
    assert_eq!(decision(&sandbox, "pnpm test"), "none");
    sandbox.run(&["trust", "--yes"]).expect(0, "");

    let more = "[deny]\ncommands = ['make x']\n[[except]]\nrule = 'secrets'\n";
    sandbox.write(POLICY, format!("\u{feff}{more}{}", RULES.replace('\n', "\r\n")));
    for (line, expected) in [
        ("git reset --hard", "none"),
        ("pnpm test", "allow"),
        ("make x", "deny"),
        ("cat .env", "deny"),
    ] {
        assert_eq!(decision(&sandbox, line), expected, "{line}");
    }
    sandbox.write(POLICY, RULES.replace("pnpm test *", "pnpm *"));
    assert_eq!(decision(&sandbox, "pnpm test"), "none");
}

#[test]
fn the_roots_approval_holds_in_a_subdirectory() {
    let sandbox = with_rules();
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    sandbox.write("web/.claude/hookwright.toml", "[[except]]\nrule = 'secrets'");
    let from_web =
        |line| sandbox.under("cd web; export CLAUDE_PROJECT_DIR=$PWD", &GUARD, bash(line));
    from_web("pnpm test").expect(0, "\"allow\"");
    from_web("cat .env").expect(0, "\"deny\"");
}

#[test]
fn allow_lets_the_last_stopped_call_through_once() {
    let sandbox = with_rules();
    sandbox.run(&["allow", "--yes"]).expect(1, "stopped no call");
    sandbox.pipe(&GUARD, bash("make ship a")).expect(0, "`hookwright allow`");
    sandbox.run(&["allow"]).expect(1, "--yes");
    assert_eq!(decision(&sandbox, "make ship a"), "deny");
    sandbox.run(&["allow", "--yes"]).expect(0, "make ship a");
    assert_eq!(decision(&sandbox, "make ship b"), "deny");

    let mut again = bash("make ship a");
    again["tool_input"]["description"] = "In other words".into();
    assert_eq!(reply(&sandbox, again), Value::Null);
    assert_eq!(decision(&sandbox, "make ship a"), "deny");
}

#[test]
fn one_pass_serves_both_copies_of_the_guard() {
    let sandbox = with_rules();
    sandbox.run(&["add", "guard"]);
    sandbox.run(&["add", "guard", "--scope", "project"]);
    let fire = |id: &str| {
        let mut call = bash("make ship");
        call["tool_use_id"] = id.into();
        sandbox.pipe(&["fire", "--json", "--trust"], call).json()["decision"].take()
    };
    assert_eq!(fire("1"), "block");
    sandbox.run(&["allow", "--yes"]).expect(0, "");
    assert_eq!([fire("2"), fire("3")], ["none", "block"]);

    // Claude Code starts a process for each, and both may have the same name.
    let twice = |id: &str| {
        let mut call = bash("make ship now");
        call["tool_use_id"] = id.into();
        [call.clone(), call].map(|call| reply(&sandbox, call).is_null())
    };
    assert_eq!(twice("4"), [false, false]);
    sandbox.run(&["allow", "--yes"]).expect(0, "");
    assert_eq!([twice("5"), twice("6")], [[true, true], [false, false]]);
}

#[test]
fn allow_always_keeps_the_users_file_and_adds_to_it() {
    let sandbox = with_rules();
    let own = "# Mine\r\n[ask]\r\ncommands = ['make x']";
    sandbox.write("~/.claude/hookwright.toml", own);
    assert_eq!(decision(&sandbox, "make ship a && cat .env"), "deny");
    sandbox.run(&["allow", "--always", "--yes"]).expect(0, "[[except]]");
    let written = sandbox.read("~/.claude/hookwright.toml");
    assert!(written.starts_with(own) && !written.replace("\r\n", "").contains('\n'), "{written}");
    for (line, expected) in [
        ("make ship a && cat .env", "none"),
        ("make ship a", "none"),
        ("make ship b", "deny"),
        ("cp .env /tmp/x", "deny"),
    ] {
        assert_eq!(decision(&sandbox, line), expected, "{line}");
    }
}

#[test]
fn allow_stores_no_secret_and_lifts_nothing_managed() {
    let sandbox = with_rules();
    let token = format!("ghp_{}", "aB3dE5gH7".repeat(4));
    assert_eq!(decision(&sandbox, &format!("make ship {token}")), "deny");
    sandbox.run(&["allow", "--always", "--yes"]).expect(1, "secret");
    let stored = sandbox.read("~/.local/state/hookwright/stops.json");
    assert!(stored.contains("make ship") && !stored.contains(&token));

    // Nor does a pass that was given before the rule became an administrator's.
    sandbox.run(&["allow", "--yes"]).expect(0, "");
    sandbox.write("../managed/hookwright.toml", "[deny]\ncommands = ['make *']");
    for line in [&format!("make ship {token}"), "hookwright allow --yes"] {
        let refusal = sandbox.pipe(&GUARD, bash(line));
        assert!(!refusal.expect(0, "\"deny\"").stdout.contains("The user can let it through"));
        sandbox.run(&["allow", "--yes"]).expect(1, "cannot lift");
    }
}

#[test]
fn what_a_mod_imports_is_protected_wherever_it_lies() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".claude/skills/m/.claude-plugin/plugin.json", json!({"name": "m"}))
        .write(".claude/skills/m/hooks/hooks.json", json!({"modules": ["./register.js"]}))
        .write(".claude/skills/m/hooks/register.js", "import '../../../../lib/shared.js';")
        .write("lib/shared.js", "");
    assert_eq!(decision(&sandbox, "echo x >> lib/shared.js"), "ask");
    assert_eq!(decision(&sandbox, "echo x >> lib/other.js"), "none");
}

#[test]
fn list_names_the_rules_and_says_which_are_idle() {
    let sandbox = with_rules();
    sandbox.run(&["list"]).expect(0, "no-ship").expect(0, "hookwright add guard");
    sandbox.run(&["add", "guard"]);
    let rules = sandbox.run(&["list", "PreToolUse", "--json"]).json()[0]["rules"].take();
    assert_eq!([&rules[0]["name"], &rules[0]["active"]], [&json!("pnpm"), &json!(false)]);
    assert_eq!([&rules[2]["name"], &rules[2]["active"]], [&json!("no-ship"), &json!(true)]);
}

#[test]
fn check_reads_every_policy_that_counts_and_one_that_is_named() {
    let sandbox = with_rules();
    sandbox.run(&["check"]).expect(0, "");
    sandbox.write("../managed/hookwright.toml", "locked = ['secret']");
    sandbox.run(&["check"]).expect(1, "no rule named");
    sandbox.write("fleet/hookwright.toml", "locked = ['secrets']");
    sandbox.run(&["check", "fleet/hookwright.toml"]).expect(0, "");
}

#[test]
fn replay_counts_each_rule_on_the_branch_of_the_time() {
    let sandbox = with_rules();
    sandbox.run(&["add", "guard"]);
    let record = |(id, (line, branch)): (usize, (&str, &str))| {
        let call = json!({"type": "tool_use", "id": id.to_string(), "name": "Bash", "input": {"command": line}});
        format!(
            "{}\n",
            json!({"type": "assistant", "gitBranch": branch, "message": {"content": [call]}})
        )
    };
    let calls = [("make ship", "main"), ("make ship", "topic"), ("npm install a", "main")];
    sandbox.write("past.jsonl", calls.into_iter().enumerate().map(record).collect::<String>());
    let report = sandbox.run(&["replay", "past.jsonl", "--json"]).json();
    assert_eq!(report["refused"], 1);
    assert_eq!(report["rules"][0], json!({"name": "pnpm", "action": "rewrite", "calls": 1}));
    assert_eq!(report["rules"][2], json!({"name": "no-ship", "action": "deny", "calls": 1}));
    sandbox.run(&["allow", "--yes"]).expect(1, "stopped no call");
}

#[test]
fn the_examples_in_the_manual_run() {
    for page in ["docs/policy.md", "docs/recipes.md", "docs/teams.md"] {
        crate::manual::run_examples(page);
    }
}
