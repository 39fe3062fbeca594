//! The event table. A new event is one new row: its input fields with sample values, then how it
//! behaves.

use std::time::Duration;

use serde_json::Value;

use super::Audience::{Model, Nobody, User};
use super::HandlerType;
use super::reply_fields::*;
use super::spec::{Block, FieldType, InputField, Spec, Subject, events, unraw};
use crate::shape::Field;

type Object = serde_json::Map<String, Value>;
type List = Vec<Value>;

// What several events have in common. A row starts from one of these, and says how it differs.

const OBSERVED: Spec = Spec::OBSERVED;
/// Observed, and `systemMessage` is dropped.
const SILENT: Spec = Spec { system_message: Nobody, ..OBSERVED };
/// Observed, and the user sees the reason for a block.
const REPORTED: Spec = Spec { block: Block::Reported, ..OBSERVED };
/// About the directory or its files.
const WATCHING: Spec = Spec { reply: &[WATCH_PATHS], env_file: true, ..REPORTED };
/// Before the first prompt, when there is no conversation for a model to judge.
const STARTING: Spec = Spec {
    types: &[HandlerType::Command, HandlerType::McpTool],
    reply: &[CONTEXT],
    takes_context: true,
    env_file: true,
    ..REPORTED
};
/// A model may be asked about it.
const JUDGED: Spec = Spec { types: &HandlerType::CONFIGURABLE, ..OBSERVED };
/// During a turn, so that hooks can add context or halt the agent.
const IN_TURN: Spec = Spec { reply: &[CONTEXT], takes_context: true, halts: true, ..JUDGED };
/// A prompt is on its way to the model.
const PROMPTING: Spec = Spec { block: Block::Prevents(User), text_is_context: true, ..IN_TURN };
/// An agent is about to stop.
const STOPPING: Spec = Spec { block: Block::Resumes, stop_like: true, ..IN_TURN };
/// A task or a teammate is about to count as finished.
const FINISHING: Spec =
    Spec { block: Block::Prevents(Model), halts: true, stop_like: true, ..JUDGED };
/// An MCP server asks the user something.
const ELICITING: Spec = Spec {
    subject: on("mcp_server_name", &[]),
    block: Block::Prevents(Nobody),
    reply: &[ACTION, CONTENT],
    ..SILENT
};
const TOOL: Option<Subject> = on("tool_name", &[]);
const COMPACTION: Option<Subject> = on("trigger", &["manual", "auto"]);

/// Matchers test this field, which has one of these values or, if there are none, any.
const fn on(field: &'static str, values: &'static [&'static str]) -> Option<Subject> {
    Some(Subject { field, values, narrow_lists: false })
}

/// As [`on`], for an event whose lists of names are split on `|` alone.
const fn narrowly_on(field: &'static str, values: &'static [&'static str]) -> Option<Subject> {
    Some(Subject { field, values, narrow_lists: true })
}

events! {
    /// Before a tool call runs.
    PreToolUse {
        tool_name: String = "Bash", tool_input: Object = {"command": "echo hello"},
        tool_use_id: Option<String> = "toolu_01", mcp_server: Option<Value> = null,
    } => Spec {
        subject: TOOL, block: Block::Prevents(Model), prompt_halts: true,
        reply: &[PERMISSION, PERMISSION_REASON, UPDATED_INPUT, CONTEXT], ..IN_TURN
    };

    /// When a tool call needs the user's permission.
    PermissionRequest {
        tool_name: String = "Bash", tool_input: Object = {"command": "echo hello"},
        permission_suggestions: Option<List> = [], mcp_server: Option<Value> = null,
    } => Spec {
        subject: TOOL, reply: &[REQUEST_DECISION],
        types: &[HandlerType::Command, HandlerType::Http, HandlerType::McpTool, HandlerType::Prompt],
        ..OBSERVED
    };

    /// After auto mode has denied a tool call.
    PermissionDenied {
        tool_name: String = "Bash", tool_input: Object = {"command": "echo hello"},
        tool_use_id: Option<String> = "toolu_01", reason: Option<String> = "Blocked by classifier",
        mcp_server: Option<Value> = null,
    } => Spec { subject: TOOL, reply: &[RETRY], ..JUDGED };

    /// After a tool call has succeeded.
    PostToolUse {
        tool_name: String = "Bash", tool_input: Object = {"command": "echo hello"},
        tool_response: Option<Value> = {"stdout": "", "stderr": "", "interrupted": false, "isImage": false},
        tool_use_id: Option<String> = "toolu_01", duration_ms: Option<u64> = 12,
        mcp_server: Option<Value> = null,
    } => Spec {
        subject: TOOL, block: Block::Feedback, prompt_halts: true,
        reply: &[CONTEXT, UPDATED_OUTPUT, UPDATED_MCP_OUTPUT, CLASSIFIER_CONTEXT], ..IN_TURN
    };

    /// After a tool call has failed.
    PostToolUseFailure {
        tool_name: String = "Bash", tool_input: Object = {"command": "false"},
        tool_use_id: Option<String> = "toolu_01", error: Option<String> = "Exit code 1",
        is_interrupt: Option<bool> = false, duration_ms: Option<u64> = 12,
        mcp_server: Option<Value> = null,
    } => Spec { subject: TOOL, block: Block::Feedback, halts: false, ..IN_TURN };

    /// After all the tool calls of one model response, before the next request.
    PostToolBatch { tool_calls: List = [] } => Spec { block: Block::Prevents(User), ..IN_TURN };

    /// Before a shell command written into a skill runs.
    PreSkillShellCommand {
        tool_name: String = "Bash", tool_input: Object = {"command": "echo hello"},
        tool_use_id: Option<String> = "toolu_01", command_name: Option<String> = "review",
        command_source: Option<String> = "projectSettings", invoked_by: Option<String> = "user",
    } => Spec {
        subject: TOOL, block: Block::Prevents(Model), halts: true,
        reply: &[PERMISSION, PERMISSION_REASON, UPDATED_INPUT], ..OBSERVED
    };

    /// When the user submits a prompt, before the model sees it.
    UserPromptSubmit {
        prompt: String = "Fix the failing test", source: Option<String> = null,
        session_title: Option<String> = null, attachments: Option<List> = null,
    } => Spec {
        reply: &[CONTEXT, SESSION_TITLE, SUPPRESS_PROMPT], timeout: Duration::from_secs(30),
        ..PROMPTING
    };

    /// When a slash command is about to expand into a prompt.
    UserPromptExpansion {
        expansion_type: Option<String> = "slash_command", command_name: String = "review",
        command_args: Option<String> = "", command_source: Option<String> = "projectSettings",
        prompt: Option<String> = "/review",
    } => Spec { subject: on("command_name", &[]), reply: &[CONTEXT, SUPPRESS_PROMPT], ..PROMPTING };

    /// When the agent is about to end its turn.
    Stop {
        stop_hook_active: Option<bool> = false, last_assistant_message: Option<String> = "Done.",
        background_tasks: Option<List> = [], session_crons: Option<List> = [],
    } => STOPPING;

    /// When a subagent is about to finish.
    SubagentStop {
        stop_hook_active: Option<bool> = false, agent_id: Option<String> = "a01",
        agent_type: String = "general-purpose", agent_transcript_path: Option<String> = "",
        last_assistant_message: Option<String> = "Done.",
        background_tasks: Option<List> = [], session_crons: Option<List> = [],
    } => Spec { subject: on("agent_type", &[]), ..STOPPING };

    /// When a task is about to be created.
    TaskCreated {
        task_id: Option<String> = "1", task_subject: Option<String> = "Write tests",
        task_description: Option<String> = "Cover the parser",
        teammate_name: Option<String> = null, team_name: Option<String> = null,
    } => Spec { block: Block::Prevents(Model), ..JUDGED };

    /// When a task is about to be marked completed.
    TaskCompleted {
        task_id: Option<String> = "1", task_subject: Option<String> = "Write tests",
        task_description: Option<String> = "Cover the parser",
        teammate_name: Option<String> = null, team_name: Option<String> = null,
    } => FINISHING;

    /// When a teammate is about to go idle.
    TeammateIdle { teammate_name: Option<String> = "reviewer", team_name: Option<String> = "team" }
        => Spec { prompt_halts: true, ..FINISHING };

    /// When a session starts or resumes.
    SessionStart {
        source: String = "startup", session_title: Option<String> = null,
    } => Spec {
        subject: on("source", &["startup", "resume", "clear", "compact", "fork"]),
        reply: &[CONTEXT, INITIAL_MESSAGE, SESSION_TITLE, WATCH_PATHS, RELOAD_SKILLS],
        text_is_context: true, ..STARTING
    };

    /// When the agent is started to initialise or maintain a project.
    Setup { trigger: String = "init" }
        => Spec { subject: on("trigger", &["init", "maintenance"]), ..STARTING };

    /// When a subagent starts.
    SubagentStart { agent_id: Option<String> = "a01", agent_type: String = "general-purpose" }
        => Spec { subject: on("agent_type", &[]), reply: &[CONTEXT], takes_context: true, ..REPORTED };

    /// When a session ends.
    SessionEnd { reason: String = "other" } => Spec {
        subject: on("reason", &["clear", "resume", "logout", "prompt_input_exit", "other"]),
        block: Block::Reported, timeout: Duration::from_millis(1500), ..SILENT
    };

    /// Before the conversation is compacted.
    PreCompact { trigger: String = "manual", custom_instructions: Option<String> = null }
        => Spec { subject: COMPACTION, block: Block::Prevents(User), text_is_context: true, ..SILENT };

    /// After the conversation was compacted.
    PostCompact { trigger: String = "manual", compact_summary: Option<String> = "The work so far." }
        => Spec { subject: COMPACTION, block: Block::Reported, ..SILENT };

    /// When a settings or skill file has changed, before the change applies.
    ConfigChange { source: String = "project_settings", file_path: Option<String> = ".claude/settings.json" } => Spec {
        subject: on("source", &["user_settings", "project_settings", "local_settings", "policy_settings", "skills"]),
        block: Block::Prevents(Nobody), ..SILENT
    };

    /// When the working directory changes.
    CwdChanged { old_cwd: Option<String> = ".", new_cwd: Option<String> = "." } => WATCHING;

    /// When a watched file changes.
    FileChanged { file_path: String = ".envrc", event: Option<String> = "change" }
        => Spec { subject: narrowly_on("file_path", &[]), ..WATCHING };

    /// When an MCP server asks the user for input.
    Elicitation {
        mcp_server_name: String = "server", message: Option<String> = "Which account?",
        mode: Option<String> = "form", url: Option<String> = null,
        elicitation_id: Option<String> = null,
        requested_schema: Option<Object> = {"type": "object", "properties": {}},
    } => ELICITING;

    /// When the user has answered an MCP server, before the answer is sent.
    ElicitationResult {
        mcp_server_name: String = "server", elicitation_id: Option<String> = null,
        mode: Option<String> = "form", action: Option<String> = "accept", content: Option<Object> = {},
    } => ELICITING;

    /// When a worktree is needed; the hook makes it and gives its path.
    WorktreeCreate { name: String = "feature" }
        => Spec { block: Block::Prevents(User), reply: &[WORKTREE_PATH], ..SILENT };

    /// When a worktree is being removed.
    WorktreeRemove { worktree_path: String = ".claude/worktrees/feature" } => SILENT;

    /// Before the session switches to another model.
    PreModelSwitch {
        from_model: Option<String> = "claude-opus-5-6", to_model: String = "claude-haiku-5-5",
        requested_model: Option<String> = "haiku", source: Option<String> = "command",
        context_tokens: Option<u64> = 2000, prompt_cache_warm: Option<bool> = false,
        cache_ttl: Option<String> = "5m", estimated_cache_write_usd: Option<f64> = 0.01,
        pricing: Option<String> = "catalog",
    } => Spec {
        subject: on("to_model", &[]), block: Block::Prevents(User),
        reply: &[PERMISSION_NOW, PERMISSION_REASON], ..OBSERVED
    };

    /// After the session has switched to another model.
    PostModelSwitch {
        from_model: Option<String> = "claude-opus-5-6", to_model: String = "claude-haiku-5-5",
        requested_model: Option<String> = "haiku", source: Option<String> = "command",
        context_tokens: Option<u64> = 2000, prompt_cache_warm: Option<bool> = false,
        cache_ttl: Option<String> = "5m", estimated_cache_write_usd: Option<f64> = 0.01,
        pricing: Option<String> = "catalog",
    } => Spec { subject: on("to_model", &[]), reply: &[CONTEXT], takes_context: true, ..OBSERVED };

    /// While the model's text is shown to the user.
    MessageDisplay {
        turn_id: Option<String> = "turn_01", message_id: Option<String> = "msg_01",
        index: Option<u64> = 0, r#final: Option<bool> = true, delta: Option<String> = "Done.",
    } => Spec { reply: &[DISPLAY_CONTENT], timeout: Duration::from_secs(10), ..SILENT };

    /// When the agent notifies the user.
    Notification {
        message: Option<String> = "Claude needs your permission to use Bash",
        title: Option<String> = null, notification_type: String = "permission_prompt",
    } => Spec { subject: on("notification_type", &[]), reply: &[CONTEXT], ..SILENT };

    /// When an API error ends the turn.
    StopFailure {
        error: String = "rate_limit", error_details: Option<String> = null,
        last_assistant_message: Option<String> = "API Error: 429",
    } => Spec {
        subject: narrowly_on("error", &[
            "authentication_failed", "oauth_org_not_allowed", "account_on_hold",
            "verification_required", "billing_error", "rate_limit", "overloaded", "invalid_request",
            "model_not_found", "server_error", "unknown", "max_output_tokens", "cloud_credential_error",
        ]),
        ..SILENT
    };

    /// When a CLAUDE.md or rules file is loaded.
    InstructionsLoaded {
        file_path: Option<String> = "CLAUDE.md", memory_type: Option<String> = "Project",
        load_reason: String = "session_start", globs: Option<List> = null,
        trigger_file_path: Option<String> = null, parent_file_path: Option<String> = null,
    } => Spec {
        subject: on("load_reason", &["session_start", "nested_traversal", "path_glob_match", "include", "compact"]),
        ..SILENT
    };

    /// After a working directory was added to the session.
    DirectoryAdded { directory: Option<String> = "../library", source: String = "slash_command" } => Spec {
        subject: on("source", &["slash_command", "register_repo_root"]), system_message: Model, ..OBSERVED
    };

    /// When a turn is interrupted.
    Interrupt {
        source: String = "user", reason: Option<String> = "stop", via: Option<String> = "terminal",
    } => Spec { subject: on("source", &["user", "session", "system"]), ..SILENT };
}
