//! Gemini CLI. It has its own names for events and tools, and counts in milliseconds.

use anyhow::{Result, ensure};
use hookwright_engine::{Context, Event};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::Can::{self, Block, Halt, Replace, Rewrite};
use super::launch::{BridgeLaunch, TIMEOUT_SECONDS};
use super::reply::{object, specific};
use super::setup::{self, HostFormat, Scope, Setup};
use super::tools::{Tool, mcp_name, output_text};
use super::{Host, HostReply, Occurrence, Route};

/// How many lines about a command Gemini may add after its output.
const TRAILER_LINES: usize = 4;

pub const HOST: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    routes: &[
        // Gemini has an `ask`, but without a terminal it waits for ever.
        Route::new("BeforeTool", &[Event::PreToolUse], &[Block, Rewrite, Halt]),
        Route::new(
            "AfterTool",
            &[Event::PostToolUse, Event::PostToolUseFailure],
            &[Can::Context, Replace, Halt],
        ),
        Route::new("BeforeAgent", &[Event::UserPromptSubmit], &[Block, Can::Context]),
        Route::new("AfterAgent", &[Event::Stop], &[Block]),
        Route::new("SessionStart", &[Event::SessionStart], &[Can::Context]).on(&[
            ("startup", "startup"),
            ("resume", "resume"),
            ("clear", "clear"),
        ]),
        Route::new("SessionEnd", &[Event::SessionEnd], &[]).on(&[
            ("other", "other"),
            ("exit", "prompt_input_exit"),
            ("clear", "clear"),
            ("logout", "logout"),
        ]),
        Route::new("PreCompress", &[Event::PreCompact], &[]).on(&[("manual", "manual")]),
        Route::new("Notification", &[Event::Notification], &[])
            .on(&[("ToolPermission", "permission_prompt")]),
    ],
    tools: &[
        Tool::shell("run_shell_command", &[("is_background", "run_in_background")], &["dir_path"]),
        Tool::new("write_file", "Write", &[]),
        Tool::new("replace", "Edit", &[("allow_multiple", "replace_all")]),
        Tool::new("read_file", "Read", &[]),
        Tool::new("read_many_files", "Read", &[("include", "file_path")]),
        Tool::new("glob", "Glob", &[("dir_path", "path")]),
        Tool::new("grep_search", "Grep", &[("dir_path", "path"), ("include_pattern", "glob")]),
        Tool::new("web_fetch", "WebFetch", &[]),
        Tool::new("google_web_search", "WebSearch", &[]),
        Tool::new("write_todos", "TodoWrite", &[]),
        Tool::new("ask_user", "AskUserQuestion", &[]),
        Tool::new("enter_plan_mode", "EnterPlanMode", &[]),
        Tool::new("exit_plan_mode", "ExitPlanMode", &[]),
        Tool::new("invoke_agent", "Agent", &[("agent_name", "subagent_type")]),
        Tool::new("activate_skill", "Skill", &[("name", "skill")]),
    ],
    read,
    write,
    is_import: None,
    overlap: None,
    setup: Setup {
        programs: &["gemini"],
        directory: |context| setup::home_of(context, "GEMINI_CLI_HOME", "").join(".gemini"),
        user_file: "settings.json",
        project_file: ".gemini/settings.json",
        format: HostFormat::Json { version: None, entry },
        steps: &[
            (
                None,
                "Trust the folder when Gemini CLI asks. With --skip-trust it skips hooks silently.",
            ),
            (
                Some(Scope::Project),
                "Start Gemini CLI in the project's root. Elsewhere it loads only your own hooks.",
            ),
        ],
    },
};

fn entry(route: &Route, launch: &BridgeLaunch) -> Value {
    json!({"hooks": [{
        "type": "command",
        "name": "hookwright",
        "command": launch.command_or_refusal(route),
        "timeout": TIMEOUT_SECONDS * 1000,
    }]})
}

fn read(mut input: Occurrence, context: &Context) -> Result<Option<Occurrence>> {
    // The automatic one comes before every model request, whether or not anything is compressed.
    if input.event == Event::PreCompact && input.text("trigger") == "auto" {
        return Ok(None);
    }
    input.rename(&[("prompt_response", "last_assistant_message")]);
    let server = input.take("mcp_context");
    if let (Some(name), Some(tool)) = (server["server_name"].as_str(), server["tool_name"].as_str())
    {
        input.set("tool_name", mcp_name(name, tool));
    }
    if input.text("tool_name") == "web_fetch" {
        name_urls(&mut input.fields["tool_input"]);
    }
    if matches!(input.text("tool_name"), "read_file" | "write_file" | "replace") {
        settle_path(&mut input, context)?;
    }
    input.read_call(HOST.tools, context)?;
    if input.event == Event::PostToolUse {
        read_response(&mut input);
    }
    Ok(Some(input))
}

/// Gemini fetches every URL in a prompt, where Claude Code has one in an argument of its own.
fn name_urls(arguments: &mut Value) {
    let words = arguments["prompt"].as_str().unwrap_or_default().split_whitespace();
    let urls: Vec<_> = words.filter(|word| word.contains("://")).map(Value::from).collect();
    if !urls.is_empty() {
        arguments["url"] = urls.into();
    }
}

/// Hooks must see the file that Gemini will use: it drops a stray `@`, and decodes `%` escapes.
fn settle_path(input: &mut Occurrence, context: &Context) -> Result<()> {
    let cwd = input.cwd(context);
    let arguments = &input.fields["tool_input"];
    let Some(given) = arguments["file_path"].as_str() else { return Ok(()) };
    let given = given.replace('\0', "");
    let is_literal = || cwd.join(given.split('/').next().unwrap_or_default()).exists();
    let path = match given.strip_prefix('@') {
        Some(rest) if !is_literal() => rest.trim_start_matches('/'),
        _ => &given,
    };
    let path = percent_decode_str(path).decode_utf8().unwrap_or(path.into());
    let edits = input.event == Event::PreToolUse
        && arguments["old_string"].as_str().is_some_and(|old| !old.is_empty());
    ensure!(
        !edits || path.starts_with('/') || cwd.join(&*path).exists(),
        "there is no {path} here, and Gemini CLI would edit a file of that name elsewhere; \
         give its full path"
    );
    input.fields["tool_input"]["file_path"] = path.into();
    Ok(())
}

fn read_response(input: &mut Occurrence) {
    let response = input.take("tool_response");
    if !response["error"].is_null() {
        return input.fail(output_text(&response["error"]["message"]));
    }
    let told = output_text(&response["llmContent"]);
    if !input.is_shell() {
        let inner = told
            .strip_prefix("<untrusted_context>\n")
            .and_then(|rest| rest.strip_suffix("\n</untrusted_context>"));
        return input.set_output(inner.unwrap_or(&told), None);
    }
    let output = response["returnDisplay"].as_str();
    // The status follows the output, and only if it is not 0. A line that the command printed
    // itself could pose as one.
    let trailer = told
        .lines()
        .rev()
        .take(TRAILER_LINES)
        .filter(|line| !output.is_some_and(|output| output.contains(line)));
    let status = trailer.filter_map(|line| line.strip_prefix("Exit Code: ")?.parse().ok()).next();
    input.set_output(output.unwrap_or(&told), status);
}

fn write(verdict: &HostReply) -> Vec<Value> {
    // After a tool, the reason of a block takes the place of the output and of any context. It is
    // also the only way to add to an error.
    let replacement = match (&verdict.output, &verdict.tool_error, &verdict.context) {
        (Some(output), _, None) => Some(output.clone()),
        (Some(result), _, Some(context)) | (None, Some(result), Some(context)) => {
            Some(format!("{result}\n\n{context}"))
        }
        _ => None,
    };
    let reason = verdict.refusal().or(replacement.as_deref());
    let members = [
        ("tool_input", verdict.arguments.clone().into()),
        ("additionalContext", verdict.context.clone().into()),
    ];
    vec![object([
        ("decision", reason.map(|_| "deny").into()),
        ("reason", reason.into()),
        ("continue", verdict.halt.as_ref().map(|_| false).into()),
        ("stopReason", verdict.halt.clone().into()),
        ("systemMessage", verdict.message().into()),
        ("hookSpecificOutput", specific(verdict.route.name, members)),
    ])]
}
