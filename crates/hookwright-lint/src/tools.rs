//! Claude Code's own tools.

use hookwright_engine::Event;
use hookwright_engine::config::Hook;
use hookwright_engine::select::MatcherKind;

/// Their names, the most used first.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "Bash", "Edit", "Write", "Read", "Glob", "Grep", "Agent", "WebFetch", "WebSearch",
    "NotebookEdit", "Skill", "Artifact", "AskUserQuestion", "CronCreate", "CronDelete", "CronList",
    "EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree",
    "ListAgents", "ListMcpResourcesTool", "LSP", "Monitor", "PowerShell", "PushNotification",
    "ReadMcpResourceTool", "RemoteTrigger", "ReportFindings", "ScheduleWakeup", "SendMessage",
    "SendUserFile", "ShareOnboardingGuide", "StructuredOutput", "TaskCreate", "TaskGet", "TaskList",
    "TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "WaitForMcpServers",
    "Workflow",
    // Those of earlier releases do no harm in a matcher.
    "Task", "MultiEdit", "LS", "BashOutput", "KillBash", "KillShell", "NotebookRead",
    "SlashCommand", "TeamCreate", "TeamDelete", "TodoRead",
];

/// The keys of a tool's `tool_input`.
struct ToolSignature {
    tool: &'static str,
    required: &'static [&'static str],
    optional: &'static [&'static str],
}

const fn takes(
    tool: &'static str,
    required: &'static [&'static str],
    optional: &'static [&'static str],
) -> ToolSignature {
    ToolSignature { tool, required, optional }
}

const SHELL_OPTIONS: &[&str] = &[
    "description",
    "timeout",
    "run_in_background",
    "dangerouslyDisableSandbox",
    "allowed_domains",
];
const AGENT_OPTIONS: &[&str] = &[
    "subagent_type",
    "model",
    "run_in_background",
    "name",
    "team_name",
    "mode",
    "isolation",
    "resume",
    "cwd",
    "effort",
];

const SIGNATURES: &[ToolSignature] = &[
    takes("Agent", &["description", "prompt"], AGENT_OPTIONS),
    takes("Bash", &["command"], SHELL_OPTIONS),
    takes("Edit", &["file_path", "old_string", "new_string"], &["replace_all"]),
    takes("Glob", &["pattern"], &["path"]),
    takes("MultiEdit", &["file_path", "edits"], &[]),
    takes("NotebookEdit", &["notebook_path", "new_source"], &["cell_id", "cell_type", "edit_mode"]),
    takes("PowerShell", &["command"], SHELL_OPTIONS),
    takes("Read", &["file_path"], &["offset", "limit", "pages", "allow_large"]),
    takes("Skill", &["skill"], &["args"]),
    takes("WebFetch", &["url", "prompt"], &["offset"]),
    takes("WebSearch", &["query"], &["allowed_domains", "blocked_domains"]),
    takes("Write", &["file_path", "content"], &[]),
];

/// The name of every tool.
pub fn names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().copied()
}

/// Whether a tool has exactly this name.
pub fn exists(name: &str) -> bool {
    NAMES.contains(&name)
}

/// The server in a name such as `mcp__github`, which lacks the tool that a real name ends with.
pub fn bare_server(name: &str) -> Option<&str> {
    let server = name.strip_prefix("mcp__")?.trim_end_matches('_');
    (!server.contains("__")).then_some(server)
}

fn signature(tool: &str) -> Option<&'static ToolSignature> {
    SIGNATURES.iter().find(|signature| signature.tool == tool)
}

/// The keys of a tool's `tool_input`, where they are known.
pub fn arguments(tool: &str) -> Option<Vec<&'static str>> {
    signature(tool).map(|signature| [signature.required, signature.optional].concat())
}

/// Those that every call of it needs.
pub fn required_arguments(tool: &str) -> &'static [&'static str] {
    signature(tool).map_or(&[], |signature| signature.required)
}

/// Whether any tool is known to have this key.
pub fn has_argument(key: &str) -> bool {
    SIGNATURES
        .iter()
        .any(|signature| signature.required.contains(&key) || signature.optional.contains(&key))
}

/// The tool that a hook's `if` names.
fn named_by_rule(hook: &Hook) -> Option<&str> {
    Some(hook.handler.rule.as_ref()?.parts()?.0)
}

/// Whether a hook of a tool event runs for at least some calls of `tool`.
pub fn selects(hook: &Hook, tool: &str) -> bool {
    hook.matcher.test(tool) == Ok(true) && named_by_rule(hook).is_none_or(|named| named == tool)
}

/// A tool that runs commands or changes files, if an `allow` of this hook would count for one.
pub fn risky_tool_approved_by(hook: &Hook) -> Option<&'static str> {
    let decides = matches!(hook.event, Event::PreToolUse | Event::PermissionRequest);
    if !decides || hook.handler.action.is_background() {
        return None;
    }
    ["Bash", "Write", "Edit"].into_iter().find(|tool| selects(hook, tool))
}

/// Every tool that these hooks can run for, if there are any hooks and each names its tools.
pub fn listed_by_all<'h>(hooks: impl Iterator<Item = &'h Hook>) -> Option<Vec<&'h str>> {
    let mut listed = Vec::new();
    for hook in hooks {
        if !hook.event.spec().is_tool_event() {
            return None;
        }
        match named_by_rule(hook) {
            Some(tool) => listed.push(tool),
            None if hook.matcher.kind() == MatcherKind::Names => {
                listed.extend(hook.matcher.names())
            }
            None => return None,
        }
    }
    // The input has only the new name.
    for tool in listed.iter_mut().filter(|tool| **tool == "Task") {
        *tool = "Agent";
    }
    listed.sort_unstable();
    listed.dedup();
    (!listed.is_empty()).then_some(listed)
}
