//! OpenCode. It has no command hooks, so a plugin passes its callbacks to the bridge.
//!
//! The plugin sends a callback's arguments as `input` and `output`, or a bus event as `event`.
//! Beside them go the fields that only it can know, such as `agent_id` and `mcp_servers`.

use anyhow::Result;
use hookwright_engine::{Context, Event};
use serde_json::Value;

use super::Can::{self, Block, Replace, Rewrite};
use super::reply::object;
use super::setup::{self, HostFormat, Setup};
use super::tools::{Tool, output_text, split_mcp_name};
use super::{Host, HostReply, Occurrence, Route};

const PATH: (&str, &str) = ("filePath", "file_path");
const AUTOMATIC: &[(&str, &str)] = &[("auto", "auto")];

pub const HOST: Host = Host {
    name: "opencode",
    title: "OpenCode",
    routes: &[
        Route::new("tool.execute.before", &[Event::PreToolUse], &[Block, Rewrite]),
        Route::new(
            "tool.execute.after",
            &[Event::PostToolUse, Event::PostToolUseFailure],
            &[Can::Context, Replace],
        ),
        Route::new("message.part.updated", &[Event::PostToolUseFailure], &[]),
        Route::new("chat.message", &[Event::UserPromptSubmit], &[Block, Can::Context]),
        Route::new("session.idle", &[Event::Stop], &[Block]),
        Route::new("subagent.idle", &[Event::SubagentStop], &[Block]),
        Route::new("session.created", &[Event::SessionStart], &[Can::Context]).on(&[
            ("startup", "startup"),
            ("resume", "resume"),
            ("compact", "compact"),
        ]),
        Route::new("subagent.created", &[Event::SubagentStart], &[Can::Context]),
        Route::new("dispose", &[Event::SessionEnd], &[]).on(&[("other", "other")]),
        Route::new("experimental.session.compacting", &[Event::PreCompact], &[Can::Context])
            .on(AUTOMATIC),
        Route::new("session.compacted", &[Event::PostCompact], &[]).on(AUTOMATIC),
    ],
    tools: &[
        Tool::shell("bash", &[], &["workdir"]),
        Tool::new("write", "Write", &[PATH]),
        Tool::new(
            "edit",
            "Edit",
            &[
                PATH,
                ("oldString", "old_string"),
                ("newString", "new_string"),
                ("replaceAll", "replace_all"),
            ],
        ),
        Tool::patch("apply_patch", "patchText"),
        Tool::new("read", "Read", &[PATH]),
        Tool::new("glob", "Glob", &[]),
        Tool::new("grep", "Grep", &[("include", "glob")]),
        Tool::new("webfetch", "WebFetch", &[]),
        Tool::new("websearch", "WebSearch", &[]),
        Tool::new("todowrite", "TodoWrite", &[]),
        Tool::new("question", "AskUserQuestion", &[]),
        Tool::new("task", "Agent", &[]),
        Tool::new("skill", "Skill", &[("name", "skill")]),
    ],
    read,
    write,
    is_import: None,
    overlap: None,
    setup: Setup {
        programs: &["opencode"],
        directory: |context| setup::home_of(context, "XDG_CONFIG_HOME", ".config").join("opencode"),
        user_file: "plugins/hookwright.js",
        project_file: ".opencode/plugins/hookwright.js",
        format: HostFormat::Plugin(include_str!("plugin.js")),
        steps: &[],
    },
};

fn read(mut input: Occurrence, context: &Context) -> Result<Option<Occurrence>> {
    let given = input.take("input");
    let output = input.take("output");
    let event = input.take("event");
    let servers = input.take("mcp_servers");
    let about = if given.is_null() { &event["properties"] } else { &given };
    if input.text("session_id").is_empty() {
        input.set("session_id", about["sessionID"].clone());
    }
    input.set("cwd", context.cwd.to_string_lossy());
    if input.event == Event::UserPromptSubmit {
        let parts = output["parts"].as_array().into_iter().flatten();
        let typed =
            parts.filter(|part| part["synthetic"] != true).filter_map(|part| part["text"].as_str());
        input.set("prompt", Vec::from_iter(typed).join("\n"));
    }
    if !input.event.spec().is_tool_event() {
        return Ok(Some(input));
    }
    let (call, arguments) = match input.event {
        Event::PreToolUse => (about, &output["args"]),
        Event::PostToolUse => (about, &given["args"]),
        _ => (&about["part"], &about["part"]["state"]["input"]),
    };
    input.set("tool_name", tool_name(call["tool"].as_str().unwrap_or_default(), &servers));
    input.set("tool_use_id", call["callID"].clone());
    input.set("tool_input", arguments.clone());
    input.set("error", call["state"]["error"].clone());
    input.read_call(HOST.tools, context)?;
    if input.event == Event::PostToolUse {
        input.set_output(&output_text(&output), output["metadata"]["exit"].as_i64());
    }
    Ok(Some(input))
}

fn tool_name(given: &str, servers: &Value) -> String {
    if HOST.tools.iter().any(|tool| tool.name == given) {
        return given.into();
    }
    let servers = servers.as_array().into_iter().flatten().filter_map(Value::as_str);
    split_mcp_name(given, '_', servers).unwrap_or_else(|| given.into())
}

fn write(verdict: &HostReply) -> Vec<Value> {
    vec![object([
        ("block", verdict.refusal().into()),
        ("args", verdict.arguments.clone().into()),
        ("output", verdict.output.clone().into()),
        ("context", verdict.context.clone().into()),
        ("message", verdict.message().into()),
    ])]
}
