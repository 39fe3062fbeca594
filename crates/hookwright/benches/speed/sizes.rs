//! Each command and handler type at one size and at ten times that. Nothing should grow faster than its input.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::Client;
use crate::measure::{Task, cold, medians, served};
use crate::projects::{self, approved, saved, tool_call, usual_call};
use crate::sandbox::{MCP_SERVER, Sandbox, settings};
use crate::web::{Response, Server};

/// Prints the time of the task that `prepare` makes for `size` and for ten times that.
pub fn row(
    what: &str,
    unit: &str,
    size: usize,
    prepare: impl Fn(usize) -> (Sandbox, Task<'static>),
) {
    let [(_small, small_task), (_large, large_task)] = [size, 10 * size].map(prepare);
    let [small, large] = medians([small_task, large_task]);
    println!("| {what} | {size} {unit} | {small:.2} | {large:.2} | {:.1} |", large / small);
}

/// A command that is given `input`, or else the usual call.
pub fn command(sandbox: Sandbox, args: &[&str], input: Option<Value>) -> (Sandbox, Task<'static>) {
    let input = saved(&sandbox, &input.unwrap_or_else(|| usual_call(&sandbox)));
    let task = cold(sandbox.command(args), Path::new(&input), &[0]);
    (sandbox, task)
}

pub fn print() {
    println!("| What | Size | ms | ms at ten times | Growth |\n|---|---|--:|--:|--:|");
    configurations();
    inputs();
    handler_types();
    histories();
    built_ins();
    crate::features::print();
    row("`serve`, events at once, a script each", "events", 6, at_once);
    row("`serve`, events at once, a script each", "events", 64, at_once);
    println!();
}

fn configurations() {
    let commands: [&[&str]; 5] = [
        &["fire", "--json"],
        &["bridge", "codex", "PreToolUse"],
        &["list"],
        &["check"],
        &["trust", "--check"],
    ];
    for args in commands {
        row(&format!("`{}`", args.join(" ")), "handlers", 150, |count| {
            command(projects::with_matchers(count), args, None)
        });
    }
    row("`fire --json`, one plugin installed", "entries in its marketplace", 200, |count| {
        let sandbox = projects::with_scripts(1);
        let entry = |index| json!({"name": format!("p{index}"), "source": "./p", "description": "A plugin. ".repeat(30)});
        let entries: Vec<Value> = (0..count).map(entry).collect();
        sandbox.write("~/shop/.claude-plugin/marketplace.json", json!({"plugins": entries}));
        sandbox.write("~/shop/p/hooks/hooks.json", settings("Stop", &[projects::script(0)]));
        let shop = json!({"source": {"source": "directory", "path": sandbox.path("~/shop")}});
        let user =
            json!({"extraKnownMarketplaces": {"shop": shop}, "enabledPlugins": {"p0@shop": true}});
        sandbox.write("~/.claude/settings.json", user);
        command(sandbox, &["fire", "--json"], None)
    });
    // Each folder under `skills/` may be a plugin, so events look at them too.
    for args in commands {
        row(&format!("`{}`", args.join(" ")), "skills", 100, |count| {
            let sandbox = projects::with_scripts(1);
            projects::add_skills(&sandbox, count);
            sandbox.run(&["trust", "--yes"]).expect(0, "");
            command(sandbox, args, None)
        });
    }
    for name in ["check", "test"] {
        row(&format!("`{name}`"), "files in the repository", 2000, |count| {
            let sandbox = projects::with_scripts(1);
            projects::add_sources(&sandbox, count);
            sandbox.write(
                ".claude/a.test.toml",
                "[[test]]\nname = 'a'\nbash = 'ls'\nexpect = { decision = 'none' }\n",
            );
            command(sandbox, &[name], None)
        });
    }
}

fn inputs() {
    for args in [&["fire", "--json"][..], &["bridge", "codex", "PreToolUse"], &["hook", "guard"]] {
        let name = format!("`{}`", args.join(" "));
        let with = |tool, arguments| {
            let sandbox = approved(&settings(
                "PreToolUse",
                &[json!({"type": "command", "command": "wc -c", "if": format!("{tool}(*s*)")})],
            ));
            let input = tool_call(&sandbox, tool, arguments);
            command(sandbox, args, Some(input))
        };
        row(&name, "kB Write", 1000, |size| {
            with(
                "Write",
                json!({"file_path": "src/a.js", "content": "let a = \"b\";\n".repeat(size * 1000 / 13)}),
            )
        });
        row(&name, "kB command", 100, |size| {
            with("Bash", json!({"command": "ls -l src | wc -l; ".repeat(size * 1000 / 19)}))
        });
    }
}

fn handler_types() {
    let verdict = json!({"type": "text", "text": r#"{"ok": true}"#});
    let server = Server::start(move |request, _| match request.path.as_str() {
        "/v1/messages" => Response::message(verdict.clone()),
        _ => Response::new(200, ""),
    });
    let url = &server.url;
    let handlers: [(&str, &dyn Fn(usize) -> Value); 5] = [
        ("command", &projects::script),
        ("http", &|index| json!({"type": "http", "url": format!("{url}/{index}")})),
        (
            "mcp_tool",
            &|index| json!({"type": "mcp_tool", "server": "echo", "tool": "say", "input": {"text": index.to_string()}}),
        ),
        ("prompt", &|index| json!({"type": "prompt", "prompt": index.to_string()})),
        ("agent", &|index| json!({"type": "agent", "prompt": index.to_string()})),
    ];
    for (kind, handler) in handlers {
        row(&format!("`serve`, `{kind}` handlers"), "handler", 1, |count| {
            let sandbox =
                approved(&settings("PreToolUse", &Vec::from_iter((0..count).map(handler))));
            sandbox
                .write("~/.claude.json", json!({"mcpServers": {"echo": {"command": MCP_SERVER}}}));
            let mut serve = sandbox.command(&["serve"]);
            let task = served(
                serve.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", "none"),
                &usual_call(&sandbox),
            );
            (sandbox, task)
        });
    }
}

fn built_ins() {
    row("`hook gate` at a prompt", "files in the repository", 2000, |count| {
        let sandbox = projects::with_scripts(1);
        projects::add_sources(&sandbox, count);
        let prompt = json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go."});
        command(sandbox, &["hook", "gate", "--", "true"], Some(prompt))
    });
    row("`hook format`, finding its turn", "entries", 2, |count| {
        let sandbox = Sandbox::new();
        for index in 0..count {
            sandbox.run(&["add", "format", "--", "true", &index.to_string()]).expect(0, "");
        }
        sandbox.write("a.txt", "");
        let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "a.txt"}});
        let batch = json!({"hook_event_name": "PostToolBatch", "tool_calls": [edit]});
        command(sandbox, &["hook", "format", "--", "true", "0"], Some(batch))
    });
}

fn histories() {
    row("`log --stats`", "lines", 100_000, |count| {
        let sandbox = projects::with_scripts(1);
        Client::start(&mut sandbox.command(&["serve"])).call("fire", &usual_call(&sandbox));
        let log = "~/.local/state/hookwright/log.jsonl";
        sandbox.write(log, sandbox.read(log).repeat(count));
        command(sandbox, &["log", "--stats"], None)
    });
    for args in [&["log", "--stats"][..], &["status"], &["fire", "--last", "--dry-run"]] {
        row(&format!("`{}`, from a transcript", args.join(" ")), "calls", 2000, |count| {
            command(with_hook_transcript(count), args, None)
        });
    }
    row("`replay` through the guard", "calls", 10_000, |count| {
        command(projects::with_transcript(count), &["replay", projects::TRANSCRIPT], None)
    });
}

/// A project whose one transcript has `count` calls, each with a long result and a hook's run.
fn with_hook_transcript(count: usize) -> Sandbox {
    let sandbox = projects::with_scripts(1);
    let mut transcript = String::new();
    for index in 0..count {
        let id = index.to_string();
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "ls"}});
        let result =
            json!({"type": "tool_result", "tool_use_id": id, "content": "a\n".repeat(2000)});
        let run = json!({
            "type": "hook_success", "hookEvent": "PreToolUse", "hookName": "PreToolUse:Bash",
            "toolUseID": id, "command": "./check.sh", "durationMs": 3,
        });
        for line in [
            json!({"type": "assistant", "permissionMode": "default", "message": {"content": [call]}}),
            json!({"type": "attachment", "uuid": id, "attachment": run}),
            json!({"type": "user", "message": {"content": [result]}}),
        ] {
            transcript += &format!("{line}\n");
        }
    }
    let slug = sandbox.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    sandbox.write(&format!("~/.claude/projects/{slug}/session.jsonl"), transcript);
    sandbox
}

fn at_once(count: usize) -> (Sandbox, Task<'static>) {
    let sandbox = projects::with_scripts(1);
    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    let input = usual_call(&sandbox);
    let task = move || {
        for id in 0..count {
            client.send(id, "fire", &input);
        }
        for _ in 0..count {
            assert!(client.read_line().contains("\"ran\""));
        }
    };
    (sandbox, Box::new(task))
}
