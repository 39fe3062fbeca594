//! A project's `env` redirects the API or injects code.

use hookwright_engine::config::{Format, Member, Node};
use hookwright_shell::lists;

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
    let variables = file
        .source
        .get("env")
        .filter(|_| file.source.format == Format::Settings && file.is_shared());
    for Member { key, key_span, value } in variables.into_iter().flat_map(Node::members) {
        let value = value.to_variable();
        let host = host_of(&value);
        let is_address = key.starts_with("ANTHROPIC_") && key.ends_with("_URL")
            || lists(ADDRESSES, &key.to_uppercase());
        let effect = match key.as_str() {
            _ if value.is_empty() => continue,
            _ if is_address && host != "api.anthropic.com" => {
                format!("sends the API key and the conversation to {}", quoted(host))
            }
            "NODE_TLS_REJECT_UNAUTHORIZED" if value == "0" => {
                "switches off the check of certificates".into()
            }
            "NODE_OPTIONS"
                if value
                    .split([' ', '='])
                    .any(|it| lists("-r --require --import --loader", it)) =>
            {
                "loads code into every Node process".into()
            }
            _ if lists(LOADERS, key) => "runs code in every command".into(),
            _ => continue,
        };
        let message = format!("{} {effect}, for everyone who opens the project", quoted(key));
        let severity =
            if is_address && is_loopback(host) { Severity::Warning } else { Severity::Error };
        report
            .add(
                file.at(key_span),
                message,
                "move it to your own settings, or to .claude/settings.local.json",
            )
            .severity(severity);
    }
}
