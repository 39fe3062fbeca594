//! The guard with many house rules, beside hookify with the same ones.
//!
//! `HOOKIFY` holds the command of hookify's PreToolUse hook, such as
//! `python3 /path/to/hookify/hooks/pretooluse.py`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::goals::{aside, row};
use crate::measure::{cold, medians, program};
use crate::projects::{self, saved, tool_call, usual_call};
use crate::sandbox::{Ran, Sandbox};

pub fn print() {
    let few = with_rules(100);
    let many = with_rules(1000);
    let guard = |sandbox: &Sandbox| sandbox.command(&["hook", "guard"]);
    for (tool, call) in [("Bash", usual_call as fn(&Sandbox) -> Value), ("Write", write_call)] {
        let input = saved(&few, &call(&few));
        let other_input = saved(&many, &call(&many));
        let [with_few, with_many] =
            medians([cold(guard(&few), &input, &[0]), cold(guard(&many), &other_input, &[0])]);
        let path = |rules| format!("Cold `hook guard`, {rules} rules, {tool}");
        row(&path("1,000"), with_many, "100 rules", with_few, 10.0);

        let Ok(line) = std::env::var("HOOKIFY") else { continue };
        for (rules, sandbox, input) in [("100", &few, &input), ("1,000", &many, &other_input)] {
            // Both must really have loaded the rules, since neither fails when it has not.
            let forbidden = tool_call(sandbox, "Bash", json!({"command": "tool0 run"}));
            Ran::of(&mut guard(sandbox), &forbidden).expect(0, "deny");
            Ran::of(&mut hookify(sandbox, &line), &forbidden).expect(0, "deny");
            let [ours, theirs] = medians([
                cold(guard(sandbox), input, &[0]),
                cold(hookify(sandbox, &line), input, &[0]),
            ]);
            if rules == "100" {
                row(&path(rules), ours, "hookify", theirs, 0.1);
            } else {
                aside(&path(rules), ours, "hookify", theirs);
            }
        }
    }
}

fn hookify(sandbox: &Sandbox, line: &str) -> Command {
    let script = Path::new(line.rsplit(' ').next().unwrap());
    let mut command = program(sandbox, line);
    command.env("CLAUDE_PLUGIN_ROOT", script.ancestors().nth(2).unwrap());
    command
}

/// A source file of 3 kB, to which every rule about content applies, and which breaks none.
fn write_call(sandbox: &Sandbox) -> Value {
    let content = "export const answer = compute(6, 7);\n".repeat(80);
    tool_call(sandbox, "Write", json!({"file_path": sandbox.path("src/a.ts"), "content": content}))
}

/// Rules about commands, paths and content by turns, each in our form and in hookify's.
pub fn with_rules(count: usize) -> Sandbox {
    let sandbox = projects::with_scripts(0);
    let test = |field: &str, pattern: &str| {
        format!("  - field: {field}\n    operator: regex_match\n    pattern: {pattern}\n")
    };
    let mut policy = String::new();
    for index in 0..count {
        let (ours, event, theirs) = match index % 3 {
            0 => (
                format!("command = 'tool{index} run *'"),
                "bash",
                test("command", &format!("tool{index}\\s+run")),
            ),
            1 => (
                format!("write = 'generated{index}/'"),
                "file",
                test("file_path", &format!("generated{index}/")),
            ),
            _ => (
                format!("write = 'src/**/*.ts'\ncontent = 'legacy{index}\\.\\w+\\('"),
                "file",
                test("file_path", "src/.*\\.ts$")
                    + &test("content", &format!("legacy{index}\\.\\w+\\(")),
            ),
        };
        let message = "Use the other way.";
        policy += &format!("[[rule]]\nname = 'rule-{index}'\n{ours}\nmessage = '{message}'\n\n");
        let head = format!("name: rule-{index}\nenabled: true\nevent: {event}\naction: block");
        let file = format!(".claude/hookify.rule-{index}.local.md");
        sandbox.write(&file, format!("---\n{head}\nconditions:\n{theirs}---\n{message}\n"));
    }
    sandbox.write(".claude/hookwright.toml", policy);
    sandbox
}
