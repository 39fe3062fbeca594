//! Codex. Its inputs are nearly Claude Code's, but a reply with one field too many is void.

use anyhow::Result;
use hookwright_engine::{Context, Event};
use serde_json::{Value, json};

use super::Can::{self, Allow, Block, Replace, Rewrite};
use super::launch::{BridgeLaunch, TIMEOUT_SECONDS};
use super::reply::{object, specific};
use super::setup::{self, HostFormat, Scope, Setup};
use super::tools::{Tool, output_text};
use super::{Host, HostReply, Occurrence, Route};

const COMPACTIONS: &[(&str, &str)] = &[("auto", "auto"), ("manual", "manual")];
/// Codex gives a session that is ending no longer, and warns of a higher figure.
const HURRIED_SECONDS: u64 = 3;

pub const HOST: Host = Host {
    name: "codex",
    title: "Codex",
    routes: &[
        Route::new("PreToolUse", &[Event::PreToolUse], &[Block, Rewrite, Can::Context]),
        Route::new("PermissionRequest", &[Event::PermissionRequest], &[Block, Allow]),
        Route::new("PostToolUse", &[Event::PostToolUse], &[Can::Context, Replace]),
        Route::new("UserPromptSubmit", &[Event::UserPromptSubmit], &[Block, Can::Context]),
        Route::new("Stop", &[Event::Stop], &[Block]),
        Route::new("SubagentStop", &[Event::SubagentStop], &[Block]),
        Route::new("SessionStart", &[Event::SessionStart], &[Can::Context]),
        Route::new("SubagentStart", &[Event::SubagentStart], &[Can::Context]),
        Route::new("SessionEnd", &[Event::SessionEnd], &[]).on(&[("other", "other")]),
        Route::new("PreCompact", &[Event::PreCompact], &[Block]).on(COMPACTIONS),
        Route::new("PostCompact", &[Event::PostCompact], &[]).on(COMPACTIONS),
        Route::new("Interrupt", &[Event::Interrupt], &[]).on(&[("user", "user")]),
    ],
    tools: &[
        Tool::new("Bash", "Bash", &[]),
        Tool::patch("apply_patch", "command"),
        Tool::new(
            "spawn_agent",
            "Agent",
            &[("message", "prompt"), ("agent_type", "subagent_type")],
        ),
    ],
    read,
    write,
    is_import: None,
    overlap: None,
    setup: Setup {
        programs: &["codex"],
        directory: |context| setup::home_of(context, "CODEX_HOME", ".codex"),
        user_file: "hooks.json",
        project_file: ".codex/hooks.json",
        format: HostFormat::Json { version: None, entry },
        steps: &[
            (
                Some(Scope::Project),
                "Trust this project when Codex asks, or with `codex exec --trust`.",
            ),
            (None, "Trust each hookwright entry under /hooks in Codex, or it skips them silently."),
        ],
    },
};

fn entry(route: &Route, launch: &BridgeLaunch) -> Value {
    let is_hurried = matches!(route.event(), Event::SessionEnd | Event::Interrupt);
    let handler = object([
        ("type", "command".into()),
        ("command", launch.command_or_refusal(route).into()),
        ("timeout", if is_hurried { HURRIED_SECONDS } else { TIMEOUT_SECONDS }.into()),
        ("onFailure", route.guards_tool().then_some("block").into()),
    ]);
    json!({"hooks": [handler]})
}

fn read(mut input: Occurrence, context: &Context) -> Result<Option<Occurrence>> {
    // A subagent's task is no prompt of the user's.
    if input.event == Event::UserPromptSubmit && !input.text("agent_id").is_empty() {
        return Ok(None);
    }
    input.read_call(HOST.tools, context)?;
    if input.event == Event::PostToolUse {
        let response = input.take("tool_response");
        input.set_output(&output_text(&response), None);
    }
    Ok(Some(input))
}

fn write(verdict: &HostReply) -> Vec<Value> {
    let event = verdict.route.name;
    let refusal = verdict.refusal();
    // `codex exec` shows no `systemMessage`.
    let context = ("additionalContext", verdict.context_relaying(verdict.alert.as_deref()).into());
    let mut reply = match verdict.route.event() {
        Event::PreToolUse => {
            // A rewrite is valid only with an allow, and an allow only with a rewrite.
            let permission = verdict.permission().or(verdict.arguments.as_ref().map(|_| "allow"));
            let members = [
                ("permissionDecision", permission.into()),
                ("permissionDecisionReason", refusal.into()),
                ("updatedInput", verdict.arguments.clone().into()),
                context,
            ];
            object([("hookSpecificOutput", specific(event, members))])
        }
        Event::PermissionRequest => {
            let decision =
                object([("behavior", verdict.permission().into()), ("message", refusal.into())]);
            object([("hookSpecificOutput", specific(event, [("decision", decision)]))])
        }
        Event::PreCompact => {
            object([("continue", refusal.map(|_| false).into()), ("stopReason", refusal.into())])
        }
        _ => {
            // After a tool, the reason of a block takes the place of the output.
            let reason = refusal.or(verdict.output.as_deref());
            object([
                ("decision", reason.map(|_| "block").into()),
                ("reason", reason.into()),
                ("hookSpecificOutput", specific(event, [context])),
            ])
        }
    };
    if let Some(message) = verdict.message() {
        reply["systemMessage"] = message.into();
    }
    vec![reply]
}
