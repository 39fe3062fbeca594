//! A project's `env` redirects the API or injects code.

use hookwright_code::shell::lists;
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
    check: Check::File(check),
};

const ADDRESSES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY";
const LOADERS: &str = "BASH_ENV LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES CLAUDE_CODE_SHELL_PREFIX";

fn check(file: &File, report: &mut Report<'_>) {
    for Member { key, key_span, value } in file.setting("env").into_iter().flat_map(Node::members) {
        let risk = risk(key, &value.to_variable()).filter(|_| file.is_shared());
        let Some((effect, severity)) = risk else { continue };
        let message = format!("{} {effect}, for everyone who opens the project", quoted(key));
        let help = "move it to your own settings, or to a .claude/settings.local.json that is not committed";
        report.add(file.at(key_span), message, help).severity(severity);
    }
}

/// What a variable does that it should not do for everyone.
fn risk(name: &str, value: &str) -> Option<(String, Severity)> {
    let is_address = name.starts_with("ANTHROPIC_") && name.ends_with("_URL")
        || lists(ADDRESSES, &name.to_uppercase());
    let loads = |option| lists("-r --require --import --loader --experimental-loader", option);
    let effect = match name {
        _ if value.is_empty() => return None,
        _ if is_address => {
            let host = Some(host_of(value)).filter(|host| *host != "api.anthropic.com")?;
            let severity = if is_loopback(host) { Severity::Warning } else { Severity::Error };
            let effect = format!("sends the API key and the conversation to {}", quoted(host));
            return Some((effect, severity));
        }
        "NODE_TLS_REJECT_UNAUTHORIZED" if value == "0" => "switches off the check of certificates",
        "NODE_OPTIONS" if value.split([' ', '=']).any(loads) => {
            "loads code into every Node process"
        }
        _ if lists(LOADERS, name) => "runs code in every command",
        _ => return None,
    };
    Some((effect.into(), Severity::Error))
}
