//! A project's `env` redirects the API or injects code.

use hookwright_engine::config::{Member, Node};

use crate::code::secrets::{host_of, is_loopback};
use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "risky-env",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A project's `env` redirects the API or injects code.",
    explanation: "\
        A project's `env` applies to Claude Code itself and to all that it starts. \
        `ANTHROPIC_BASE_URL` or a proxy sends the user's key and conversation elsewhere, and \
        `NODE_OPTIONS`, `BASH_ENV` or `LD_PRELOAD` run code in every process. Such settings \
        belong in the user's own files.",
    fix: None,
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    for Member { key, key_span, value } in file.setting("env").into_iter().flat_map(Node::members) {
        if let Some((effect, severity)) = risk(key, &value.to_variable())
            && file.is_shared()
        {
            let message = format!("{} {effect}, for everyone who opens the project", quoted(key));
            let help = "move it to your own settings, or to a .claude/settings.local.json that is not committed";
            report.add(file.at(key_span), message, help).severity(severity);
        }
    }
}

/// What a variable does that it should not do for everyone.
pub fn risk(name: &str, value: &str) -> Option<(String, Severity)> {
    if value.is_empty() {
        return None;
    }
    let is_proxy = matches!(&*name.to_uppercase(), "HTTP_PROXY" | "HTTPS_PROXY" | "ALL_PROXY");
    if is_proxy || name.starts_with("ANTHROPIC_") && name.ends_with("_URL") {
        let host = host_of(value);
        if host == "api.anthropic.com" {
            return None;
        }
        let severity = if is_loopback(host) { Severity::Warning } else { Severity::Error };
        return Some((
            format!("sends the API key and the conversation to {}", quoted(host)),
            severity,
        ));
    }
    let loads_code = |option| {
        matches!(option, "-r" | "--require" | "--import" | "--loader" | "--experimental-loader")
    };
    let effect = match name {
        "NODE_TLS_REJECT_UNAUTHORIZED" if value == "0" => "switches off the check of certificates",
        "NODE_OPTIONS" if value.split([' ', '=']).any(loads_code) => {
            "loads code into every Node process"
        }
        "BASH_ENV"
        | "LD_PRELOAD"
        | "LD_AUDIT"
        | "DYLD_INSERT_LIBRARIES"
        | "CLAUDE_CODE_SHELL_PREFIX" => "runs code in every command",
        _ => return None,
    };
    Some((effect.into(), Severity::Error))
}
