//! The settings whose type Claude Code insists on: one mistyped makes it drop the whole file.
//!
//! Each was tried in Claude Code 2.1.358. It forgives a wrong value in those not listed here.

use super::{Fault, Node, Problem};
use crate::shape::Shape::{self, Bool, Count, Either, List, Map, Number, Object, Text, Word};
use crate::shape::{self, Field};

const LIST: Shape = List(&Shape::Any);
const DISABLE: Shape = Word(&["disable"]);
const MODES: &[&str] =
    &["acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"];

const PERMISSIONS: Shape = Object(&[
    Field::optional("allow", LIST),
    Field::optional("deny", LIST),
    Field::optional("ask", LIST),
    Field::optional("defaultMode", Word(MODES)),
    Field::optional("disableBypassPermissionsMode", DISABLE),
    Field::optional("disableAutoMode", DISABLE),
    Field::optional("additionalDirectories", Shape::TEXTS),
    Field::optional("blockReadsOutsideWorkingDirectories", Bool),
]);

const COMMAND: Shape = Object(&[
    Field::required("type", Word(&["command"])),
    Field::required("command", Text),
    Field::optional("padding", Number),
]);

const SANDBOX: Shape = Object(&[
    Field::optional("enabled", Bool),
    Field::optional("autoAllowBashIfSandboxed", Bool),
    Field::optional("allowUnsandboxedCommands", Bool),
    Field::optional("excludedCommands", Shape::TEXTS),
    Field::optional("network", Object(&[Field::optional("allowedDomains", Shape::TEXTS)])),
]);

const ATTRIBUTION: Shape =
    Either(&[Bool, Object(&[Field::optional("commit", Text), Field::optional("pr", Text)])]);

const SPINNER_VERBS: Shape = Object(&[
    Field::required("mode", Word(&["append", "replace"])),
    Field::required("verbs", Shape::TEXTS),
]);

const WORKTREE: Shape = Object(&[
    Field::optional("symlinkDirectories", Shape::TEXTS),
    Field::optional("sparsePaths", Shape::TEXTS),
    Field::optional("baseRef", Word(&["fresh", "head"])),
]);

fn shape_of(setting: &str) -> Option<Shape> {
    Some(match setting {
        "permissions" => PERMISSIONS,
        "statusLine" | "fileSuggestion" => COMMAND,
        "sandbox" => SANDBOX,
        "attribution" => ATTRIBUTION,
        "spinnerVerbs" => SPINNER_VERBS,
        "worktree" => WORKTREE,
        "env" | "pluginConfigs" | "remote" | "voice" | "autoMode" => Shape::OBJECT,
        "enabledPlugins" => Map(&Either(&[Bool, Shape::TEXTS])),
        "modelOverrides" => Map(&Text),
        "skillOverrides" => Map(&Word(&["on", "name-only", "user-invocable-only", "off"])),
        "cleanupPeriodDays" => Count,
        "desktopSessionCleanupPeriodDays"
        | "skillListingMaxDescChars"
        | "skillListingBudgetFraction"
        | "feedbackSurveyRate" => Number,
        "strictKnownMarketplaces"
        | "allowedMarketplaces"
        | "blockedMarketplaces"
        | "allowedChannelPlugins"
        | "sshConfigs" => LIST,
        "forceLoginOrgUUID" => Either(&[Text, Shape::TEXTS]),
        "disableAutoMode" | "disableDeepLinkRegistration" => DISABLE,
        "autoUpdatesChannel" => Word(&["latest", "stable", "rc"]),
        "daemonColdStart" => Word(&["transient", "ask"]),
        "defaultShell" => Word(&["bash", "powershell"]),
        "defaultView" => Word(&["chat", "transcript"]),
        "feedbackDrafts" => Word(&["notify", "quiet", "off"]),
        "parentSettingsBehavior" | "managedSourcesBehavior" => Word(&["first-wins", "merge"]),
        "tui" => Word(&["default", "fullscreen"]),
        "workflowSizeGuideline" => Word(&["unrestricted", "small", "medium", "large"]),
        "respectGitignore"
        | "syncClaudeAiSkills"
        | "syncClaudeAiPlugins"
        | "wslInheritsWindowsSettings"
        | "includeCoAuthoredBy"
        | "includeGitInstructions"
        | "enforceAvailableModels"
        | "enableAllProjectMcpServers"
        | "disableClaudeAiConnectors"
        | "disableBundledSkills"
        | "disableAllHooks"
        | "disableReplyCheck"
        | "disableAgentView"
        | "disableRemoteControl"
        | "disableWorkflows"
        | "disableArtifact"
        | "enableArtifact"
        | "enableWorkflows"
        | "workflowKeywordTriggerEnabled"
        | "disableSkillShellExecution"
        | "disableWindowsBashCommandSplit"
        | "bashEditDiffEnabled"
        | "respondToBashCommands"
        | "allowManagedHooksOnly"
        | "allowManagedPermissionRulesOnly"
        | "allowManagedMcpServersOnly"
        | "allowAllClaudeAiMcps"
        | "allowClaudeInChromeWithManagedMcp"
        | "disableCommandPluginSources"
        | "disableSideloadFlags"
        | "allowNestedModelAccessUnderForceLogin"
        | "forceRemoteSettingsRefresh"
        | "skipWebFetchPreflight"
        | "spinnerTipsEnabled"
        | "syntaxHighlightingDisabled"
        | "terminalTitleFromRename"
        | "alwaysThinkingEnabled"
        | "fastMode"
        | "fastModePerSessionOptIn"
        | "promptSuggestionEnabled"
        | "emojiCompletionEnabled"
        | "showClearContextOnPlanAccept"
        | "channelsEnabled"
        | "prefersReducedMotion"
        | "autoMemoryEnabled"
        | "autoDreamEnabled"
        | "showThinkingSummaries"
        | "skipDangerousModePermissionPrompt"
        | "verbose"
        | "autoCompactEnabled"
        | "precomputeCompactionEnabled"
        | "idleCompaction"
        | "switchModelsOnFlag"
        | "autoContinueAtUsageLimit"
        | "autoScrollEnabled"
        | "wheelScrollAccelerationEnabled"
        | "fileCheckpointingEnabled"
        | "showTurnDuration"
        | "showMessageTimestamps"
        | "terminalProgressBarEnabled"
        | "todoFeatureEnabled"
        | "remoteControlAtStartup"
        | "isolatePeerMachines"
        | "autoUploadSessions"
        | "inputNeededNotifEnabled"
        | "agentPushNotifEnabled"
        | "skipAutoPermissionPrompt"
        | "useAutoModeDuringPlan"
        | "voiceEnabled" => Bool,
        "$schema"
        | "apiKeyHelper"
        | "customHeadersHelper"
        | "proxyAuthHelper"
        | "awsCredentialExport"
        | "awsAuthRefresh"
        | "gcpAuthRefresh"
        | "processWrapper"
        | "attributionProject"
        | "model"
        | "prUrlTemplate"
        | "otelHeadersHelper"
        | "outputStyle"
        | "language"
        | "advisorModel"
        | "agent"
        | "minimumVersion"
        | "requiredMinimumVersion"
        | "requiredMaximumVersion"
        | "downloadsMirrorUrl"
        | "plansDirectory"
        | "timeFormat"
        | "timeZone"
        | "autoMemoryDirectory"
        | "claudeMd"
        | "pluginTrustMessage" => Text,
        "fallbackModel"
        | "availableModels"
        | "enabledMcpjsonServers"
        | "disabledMcpjsonServers"
        | "allowedHttpHookUrls"
        | "httpHookAllowedEnvVars"
        | "pluginSuggestionMarketplaces"
        | "companyAnnouncements"
        | "claudeMdExcludes" => Shape::TEXTS,
        _ => return None,
    })
}

/// Reports each mistyped setting of a file.
pub(super) fn check(root: &Node, drops_file: bool, problems: &mut Vec<Problem>) {
    for member in root.members() {
        let Some(shape) = shape_of(&member.key) else { continue };
        if let Err((at, mismatch)) = shape::within(&member.key, shape.check(&member.value)) {
            problems.push(Problem {
                span: at.span.clone(),
                fault: Fault::Setting(mismatch),
                drops_file,
            });
        }
    }
}
