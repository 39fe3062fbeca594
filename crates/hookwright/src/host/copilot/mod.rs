//! GitHub Copilot CLI. It has Claude Code's names for events and tools, but not for arguments.

mod discovery;
mod handover;
mod overlap;

use std::path::PathBuf;

use anyhow::Result;
use hookwright_engine::config::Node;
use hookwright_engine::{Context, Event};
use serde_json::{Value, json};

use super::Can::{self, Allow, Ask, Block, Halt, Replace, Rewrite};
use super::launch::{BridgeLaunch, TIMEOUT_SECONDS};
use super::reply::object;
use super::setup::{self, HostFormat, Scope, Setup};
use super::tools::{Tool, mcp_name, output_text, split_mcp_name};
use super::{Host, HostReply, Occurrence, Overlap, Route};

const PATH: (&str, &str) = ("path", "file_path");

pub const HOST: Host = Host {
    name: "copilot",
    title: "Copilot CLI",
    routes: &[
        Route::new("PreToolUse", &[Event::PreToolUse], &[Block, Ask, Allow, Rewrite, Can::Context]),
        Route::new("PermissionRequest", &[Event::PermissionRequest], &[Block, Allow, Halt]),
        Route::new(
            "PostToolUse",
            &[Event::PostToolUse, Event::PostToolUseFailure],
            &[Can::Context, Replace],
        ),
        Route::new("PostToolUseFailure", &[Event::PostToolUseFailure], &[Can::Context]),
        Route::new("UserPromptSubmit", &[Event::UserPromptSubmit], &[Block, Can::Context]),
        Route::new("Stop", &[Event::Stop], &[Block]),
        Route::new("SubagentStop", &[Event::SubagentStop], &[Block]),
        Route::new("SessionStart", &[Event::SessionStart], &[Can::Context])
            .on(&[("new", "startup"), ("resume", "resume")]),
        Route::new("SubagentStart", &[Event::SubagentStart], &[Can::Context]),
        Route::new("SessionEnd", &[Event::SessionEnd], &[]).on(&[
            ("complete", "other"),
            ("error", "other"),
            ("abort", "other"),
            ("timeout", "other"),
            ("user_exit", "prompt_input_exit"),
        ]),
        Route::new("PreCompact", &[Event::PreCompact], &[]),
        Route::new("Notification", &[Event::Notification], &[]),
    ],
    tools: &[
        Tool::new("bash", "Bash", &[]),
        Tool::new("create", "Write", &[PATH, ("file_text", "content")]),
        Tool::new("edit", "Edit", &[PATH, ("old_str", "old_string"), ("new_str", "new_string")]),
        Tool::patch("apply_patch", "input"),
        Tool::new("view", "Read", &[PATH]),
        Tool::new("glob", "Glob", &[("paths", "path")]),
        Tool::new("grep", "Grep", &[("paths", "path")]),
        Tool::new("web_fetch", "WebFetch", &[]),
        Tool::new("web_search", "WebSearch", &[]),
        Tool::new("update_todo", "TodoWrite", &[]),
        Tool::new("ask_user", "AskUserQuestion", &[]),
        Tool::new("exit_plan_mode", "ExitPlanMode", &[]),
        Tool::new("task", "Agent", &[("agent_type", "subagent_type")]),
        Tool::new("skill", "Skill", &[]),
    ],
    read,
    write,
    is_import: Some(is_import),
    overlap: Some(Overlap {
        runs_itself: overlap::runs_itself,
        notice: overlap::notice,
        take_over: handover::take_over,
        give_back: handover::give_back,
    }),
    setup: Setup {
        programs: &["copilot"],
        directory: home,
        user_file: "hooks/hookwright.json",
        project_file: ".github/hooks/hookwright.json",
        format: HostFormat::Json { version: Some(1), entry },
        steps: &[(
            Some(Scope::Project),
            "Trust the folder when Copilot CLI asks. Until then it skips its hooks silently.",
        )],
    },
};

fn home(context: &Context) -> PathBuf {
    setup::home_of(context, "COPILOT_HOME", ".copilot")
}

fn entry(route: &Route, launch: &BridgeLaunch) -> Value {
    let mut line = format!("exec {}", launch.command(route));
    if route.guards_tool() {
        // Copilot refuses the call if a hook cannot start, but does not say why.
        let refusal =
            json!({"permissionDecision": "deny", "permissionDecisionReason": launch.refusal()});
        line = format!("command -v {} >/dev/null && {line}; echo '{refusal}'", launch.program());
    }
    let line = launch.fallback(route) + &line;
    json!({"type": "command", "bash": line, "timeoutSec": TIMEOUT_SECONDS})
}

/// Only Copilot's tool calls differ from Claude Code's in what a built-in reads. They have a time,
/// and lack the call's id.
fn is_import(input: &Value) -> bool {
    let has = |field| input.get(field).is_some();
    has("timestamp") && has("tool_name") && !has("tool_use_id")
}

fn read(mut input: Occurrence, context: &Context) -> Result<Option<Occurrence>> {
    // Some events come in camel case however they were configured.
    input.rename(&[
        ("sessionId", "session_id"),
        ("transcriptPath", "transcript_path"),
        ("agentId", "agent_id"),
        ("agentType", "agent_type"),
        ("toolName", "tool_name"),
        ("toolInput", "tool_input"),
        ("toolArgs", "tool_input"),
        ("toolResult", "tool_result"),
        ("permissionSuggestions", "permission_suggestions"),
    ]);
    // A subagent fires these too, beside its own two events.
    if matches!(input.event, Event::UserPromptSubmit | Event::Stop)
        && !input.text("agent_id").is_empty()
    {
        return Ok(None);
    }
    if input.event.spec().is_tool_event() {
        input.decode("tool_input");
        input.set(
            "tool_name",
            tool_name(input.text("tool_name"), &input.fields["tool_input"], context),
        );
    }
    input.read_call(HOST.tools, context)?;
    if input.event == Event::PostToolUse {
        let result = input.take("tool_result");
        let text =
            output_text(result.get("text_result_for_llm").unwrap_or(&result["textResultForLlm"]));
        match without_status(&text) {
            Some((output, status)) if input.is_shell() => input.set_output(output, Some(status)),
            _ => input.set_output(&text, None),
        }
    }
    Ok(Some(input))
}

/// The name under which a tool is in the table. Copilot gives several of its tools as `Edit`.
fn tool_name(given: &str, arguments: &Value, context: &Context) -> String {
    let own = match given {
        "Edit" | "edit" | "str_replace_editor" => editing_tool(arguments),
        "rg" => "grep",
        _ => {
            HOST.tools.iter().find(|tool| tool.becomes() == [given]).map_or(given, |tool| tool.name)
        }
    };
    mcp_tool(own, context).unwrap_or_else(|| own.into())
}

/// Which tool a call of `Edit` is, by its arguments. Arguments that replace text make it an
/// edit whatever its `command` claims, so that it cannot pass for a `view`.
fn editing_tool(arguments: &Value) -> &str {
    let has = |name| arguments.get(name).is_some();
    // A request for permission has only the path and a diff.
    let diff = arguments["diff"].as_str().unwrap_or_default();
    if arguments.is_string() || (!has("path") && arguments["input"].is_string()) {
        return "apply_patch";
    }
    if has("old_str") || has("new_str") {
        return "edit";
    }
    if diff.contains("\n--- a/dev/null\n") {
        return "create";
    }
    match arguments["command"].as_str() {
        Some(command @ ("view" | "create")) => command,
        _ => "edit",
    }
}

/// Copilot writes `server-tool`, or `server/tool` when it asks permission. Its own have neither.
fn mcp_tool(name: &str, context: &Context) -> Option<String> {
    if let Some((server, tool)) = name.rsplit_once('/') {
        return Some(mcp_name(server, tool));
    }
    if name.starts_with("mcp__") {
        return None;
    }
    let (server, tool) = name.rsplit_once('-')?;
    let lists = [
        home(context).join("mcp-config.json"),
        context.project.join(".mcp.json"),
        context.project.join(".github/mcp.json"),
    ];
    let lists = lists.map(|path| setup::read_json(path)?.root);
    let servers = lists.iter().flatten().map(|list| list.get("mcpServers").unwrap_or(list));
    let names = servers.flat_map(Node::written_members).map(|server| &*server.key);
    let known = split_mcp_name(name, '-', names);
    Some(known.unwrap_or_else(|| mcp_name(server, tool)))
}

/// A command's output and its status, from the last line: `<shellId: 0 completed with exit code 3>`.
fn without_status(text: &str) -> Option<(&str, i64)> {
    let (output, trailer) = text.rsplit_once('<')?;
    Some((output, trailer.strip_suffix('>')?.rsplit_once("exit code ")?.1.parse().ok()?))
}

fn write(verdict: &HostReply) -> Vec<Value> {
    let refusal = verdict.refusal();
    let context = ("additionalContext", verdict.context.clone().into());
    let reply = match verdict.route.event() {
        Event::PreToolUse => object([
            ("permissionDecision", verdict.permission().into()),
            ("permissionDecisionReason", verdict.reason.clone().into()),
            ("modifiedArgs", verdict.arguments.clone().into()),
            context,
        ]),
        Event::PermissionRequest => object([
            ("behavior", verdict.permission().into()),
            ("message", refusal.into()),
            ("interrupt", verdict.halt.as_ref().map(|_| true).into()),
        ]),
        _ => {
            let result = |text| json!({"resultType": "success", "textResultForLlm": text});
            object([
                ("decision", refusal.map(|_| "block").into()),
                ("reason", refusal.into()),
                ("modifiedResult", verdict.output.as_ref().map(result).into()),
                context,
            ])
        }
    };
    let shown = verdict.message().map(|message| json!({"type": "progress", "message": message}));
    shown.into_iter().chain([reply]).collect()
}
