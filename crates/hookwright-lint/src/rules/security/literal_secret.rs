//! A secret is written into a shared file.

use hookwright_base::secrets::holds_secret;
use hookwright_engine::config::{Member, Node};

use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "literal-secret",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A secret is written into a shared file.",
    explanation: "\
        Everyone who can read the repository or the plugin has it, and it stays in the history. \
        Replace it, and read the new one from a variable: in a header, `\"Bearer $TOKEN\"` with \
        `\"allowedEnvVars\": [\"TOKEN\"]`, and in an MCP server, `${TOKEN}`.",
    fix: None,
    checks: &[Check::File(check)],
};

fn check(file: &File, report: &mut Report<'_>) {
    let definitions = file.handlers().chain(file.servers()).flat_map(Node::written_members);
    for (key, node) in definitions.chain(file.variables()).flat_map(values) {
        if node.as_str().is_some_and(|text| holds_secret(key, text)) {
            let message = format!(
                "{} holds a secret, which everyone who can read this file has",
                quoted(key)
            );
            let help = "replace the secret, and read the new one from a variable";
            let severity = if file.is_shared() { Severity::Error } else { Severity::Note };
            report.add(file.at(&node.span), message, help).severity(severity).secret();
        }
    }
}

/// A member's value and those directly inside it, as in `headers` or `args`, each with its key.
fn values(member: &Member) -> impl Iterator<Item = (&str, &Node)> {
    let named =
        member.value.written_members().iter().map(|inner| (inner.key.as_str(), &inner.value));
    let own = member.value.items().iter().chain([&member.value]);
    named.chain(own.map(|value| (member.key.as_str(), value)))
}
