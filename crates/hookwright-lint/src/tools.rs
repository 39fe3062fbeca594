//! Claude Code's own tools.

use hookwright_code::shell::lists;
use hookwright_engine::config::Hook;
use hookwright_engine::select::MatcherKind;

/// Their names, the most used first. Those of earlier releases are here too, and do no harm.
const NAMES: &str = "Bash Edit Write Read Glob Grep Agent WebFetch WebSearch NotebookEdit Skill \
    Artifact AskUserQuestion CronCreate CronDelete CronList EndConversation EnterPlanMode \
    EnterWorktree ExitPlanMode ExitWorktree ListAgents ListMcpResourcesTool LSP Monitor PowerShell \
    PushNotification ReadMcpResourceTool RemoteTrigger ReportFindings ScheduleWakeup SendMessage \
    SendUserFile ShareOnboardingGuide StructuredOutput TaskCreate TaskGet TaskList TaskOutput \
    TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers Workflow \
    Task MultiEdit LS BashOutput KillBash KillShell NotebookRead SlashCommand TeamCreate \
    TeamDelete TodoRead";

/// The name of every tool.
pub fn names() -> impl Iterator<Item = &'static str> {
    NAMES.split(' ')
}

/// Whether a tool has exactly this name.
pub fn exists(name: &str) -> bool {
    lists(NAMES, name)
}

/// The server in a name such as `mcp__github`, which lacks the tool that a real name ends with.
pub fn bare_server(name: &str) -> Option<&str> {
    let server = name.strip_prefix("mcp__")?.trim_end_matches('_');
    (!server.contains("__")).then_some(server)
}

/// The keys of a tool's `tool_input`, separated by spaces, where they are known.
pub fn arguments(tool: &str) -> Option<&'static str> {
    Some(match tool {
        "Bash" | "PowerShell" => {
            "command description timeout run_in_background dangerouslyDisableSandbox allowed_domains"
        }
        "Edit" => "file_path old_string new_string replace_all",
        "MultiEdit" => "file_path edits",
        "Write" => "file_path content",
        "Read" => "file_path offset limit pages allow_large",
        "Glob" => "pattern path",
        "NotebookEdit" => "notebook_path cell_id new_source cell_type edit_mode",
        "WebFetch" => "url prompt offset",
        "WebSearch" => "query allowed_domains blocked_domains",
        _ => return None,
    })
}

/// The tool that a hook's `if` names.
fn named_by_rule(hook: &Hook) -> Option<&str> {
    Some(hook.handler.rule.as_ref()?.parts()?.0)
}

/// Whether a hook of a tool event runs for at least some calls of `tool`.
pub fn selects(hook: &Hook, tool: &str) -> bool {
    hook.matcher.test(tool) == Ok(true) && named_by_rule(hook).is_none_or(|named| named == tool)
}

/// Every tool that a hook can run for, if it names them.
pub fn listed(hook: &Hook) -> Option<Vec<&str>> {
    let is_list = hook.matcher.kind() == MatcherKind::Names;
    let by_matcher = || is_list.then(|| hook.matcher.names().collect());
    named_by_rule(hook).map(|tool| vec![tool]).or_else(by_matcher)
}
