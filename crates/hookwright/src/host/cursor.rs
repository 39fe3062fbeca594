//! Cursor, as its documentation describes it.
//!
//! With a setting that cannot be read from outside, Cursor also runs Claude Code's hooks itself,
//! under its own names for events and tools. The bridge therefore leaves none to it.

use anyhow::Result;
use hookwright_engine::{Context, Event};
use serde_json::{Value, json};

use super::Can::{self, Block, ReplaceMcp, Rewrite};
use super::launch::{BridgeLaunch, TIMEOUT_SECONDS};
use super::reply::object;
use super::setup::{HostFormat, Scope, Setup};
use super::tools::{Tool, UNKNOWN_SERVER, mcp_name, output_text};
use super::{Host, HostReply, Occurrence, Route};

const FILE_ARGUMENTS: &[(&str, &str)] = &[("path", "file_path"), ("contents", "content")];
const AVOID_REPEATS: &str = "\
    Turn off Cursor's setting \"Include third-party Plugins, Skills, and other configs\",
    or it runs each hook a second time.";

pub const HOST: Host = Host {
    name: "cursor",
    title: "Cursor",
    routes: &[
        Route::new("preToolUse", &[Event::PreToolUse], &[Block, Rewrite]).needing_decision(),
        // It takes `ask`, but is reported to run a tool on its allowlist without asking.
        Route::new("beforeMCPExecution", &[Event::PreToolUse], &[Block]).needing_decision(),
        Route::new(
            "postToolUse",
            &[Event::PostToolUse, Event::PostToolUseFailure],
            &[Can::Context, ReplaceMcp],
        ),
        Route::new("postToolUseFailure", &[Event::PostToolUseFailure], &[Can::Context]),
        Route::new("beforeSubmitPrompt", &[Event::UserPromptSubmit], &[Block]).needing_decision(),
        Route::new("stop", &[Event::Stop], &[Block]),
        Route::new("subagentStop", &[Event::SubagentStop], &[Block]),
        Route::new("sessionStart", &[Event::SessionStart], &[Can::Context])
            .on(&[("startup", "startup")]),
        Route::new("subagentStart", &[Event::SubagentStart], &[]),
        Route::new("sessionEnd", &[Event::SessionEnd], &[]).on(&[
            ("completed", "other"),
            ("aborted", "other"),
            ("error", "other"),
            ("window_close", "prompt_input_exit"),
            ("user_close", "prompt_input_exit"),
        ]),
        Route::new("preCompact", &[Event::PreCompact], &[]),
    ],
    tools: &[
        // The documentation has the first name, and recorded inputs have the second.
        Tool::shell("Shell", &[], &["working_directory", "cwd"]),
        // Cursor reports an edit as a Write of the whole file.
        Tool::new("Write", "Write", FILE_ARGUMENTS),
        Tool::new("Delete", "Write", FILE_ARGUMENTS),
        Tool::new("Read", "Read", FILE_ARGUMENTS),
        Tool::new("Grep", "Grep", &[("file_path", "path")]),
        Tool::new("WebFetch", "WebFetch", &[]),
        Tool::new("WebSearch", "WebSearch", &[]),
        Tool::new("Task", "Agent", &[]),
    ],
    read,
    write,
    is_import: Some(is_import),
    overlap: None,
    setup: Setup {
        programs: &["cursor", "cursor-agent"],
        directory: |context| context.home.join(".cursor"),
        user_file: "hooks.json",
        project_file: ".cursor/hooks.json",
        format: HostFormat::Json { version: Some(1), entry },
        steps: &[
            (Some(Scope::Project), "Trust the workspace when Cursor asks."),
            (None, AVOID_REPEATS),
        ],
    },
};

fn entry(route: &Route, launch: &BridgeLaunch) -> Value {
    let mut entry = object([
        ("command", format!("{}{}", launch.fallback(route), launch.command(route)).into()),
        ("timeout", TIMEOUT_SECONDS.into()),
        ("failClosed", route.guards_tool().then_some(true).into()),
    ]);
    if route.event().spec().stop_like {
        // The engine has its own cap, which is higher than Cursor's.
        entry["loop_limit"] = Value::Null;
    }
    entry
}

/// Cursor's inputs name the conversation, which the bridge turns into the session.
fn is_import(input: &Value) -> bool {
    input.get("conversation_id").is_some()
}

fn read(mut input: Occurrence, context: &Context) -> Result<Option<Occurrence>> {
    let mcp_tool = input.text("tool_name").strip_prefix("MCP:").map(str::to_owned);
    let was_cut_short =
        input.event.spec().stop_like && matches!(input.text("status"), "aborted" | "error");
    if was_cut_short || input.text("failure_type") == "permission_denied" {
        return Ok(None);
    }
    input.rename(&[
        ("conversation_id", "session_id"),
        ("subagent_id", "agent_id"),
        ("subagent_type", "agent_type"),
        ("summary", "last_assistant_message"),
        ("error_message", "error"),
    ]);
    if input.text("cwd").is_empty() {
        // The user's own hooks are started in `~/.cursor`.
        input.set("cwd", context.project.to_string_lossy());
    }
    if input.event.spec().stop_like {
        input.set(
            "stop_hook_active",
            input.fields["loop_count"].as_u64().is_some_and(|count| count > 0),
        );
    }
    // Only beforeMCPExecution names the server, but cloud agents never fire it. So an MCP call is
    // also judged on preToolUse, without the name.
    let server = input.fields["mcp_server_name"].as_str();
    if server.is_some() || mcp_tool.is_some() {
        let tool = mcp_tool.as_deref().unwrap_or(input.text("tool_name"));
        input.set("tool_name", mcp_name(server.unwrap_or(UNKNOWN_SERVER), tool));
    }
    input.decode("tool_input");
    input.read_call(HOST.tools, context)?;
    if input.event == Event::PostToolUse {
        input.decode("tool_output");
        let output = input.take("tool_output");
        input.set_output(&output_text(&output), output["exitCode"].as_i64());
    }
    Ok(Some(input))
}

fn write(verdict: &HostReply) -> Vec<Value> {
    let refusal = verdict.refusal();
    let shown: Vec<_> = verdict.reason.iter().chain(&verdict.to_user).map(String::as_str).collect();
    let to_user = ("user_message", (!shown.is_empty()).then(|| shown.join("\n")).into());
    // Cursor refuses if this is missing. Its `allow` only lets its own approvals decide.
    let permission = ("permission", verdict.permission().unwrap_or("allow").into());
    vec![match verdict.route.event() {
        Event::PreToolUse => object([
            permission,
            ("agent_message", refusal.into()),
            ("updated_input", verdict.arguments.clone().into()),
            to_user,
        ]),
        Event::SubagentStart => object([permission]),
        Event::UserPromptSubmit => object([("continue", refusal.is_none().into()), to_user]),
        Event::Stop | Event::SubagentStop => object([("followup_message", refusal.into())]),
        Event::PreCompact => object([to_user]),
        _ if verdict.route.can(Can::Context) => {
            // Cursor shows the user nothing here, so the model has to pass it on.
            let context = verdict.context_relaying(verdict.message().as_deref());
            let result = |text| json!({"content": [{"type": "text", "text": text}]});
            object([
                ("updated_mcp_tool_output", verdict.output.as_ref().map(result).into()),
                ("additional_context", context.into()),
            ])
        }
        _ => object([]),
    }]
}
