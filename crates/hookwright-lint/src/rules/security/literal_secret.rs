//! A secret is written into a shared file.

use hookwright_engine::config::Node;
use hookwright_guard::has_token_prefix;

use crate::report::Report;
use crate::rule::Check;
use crate::scope::File;
use crate::spelling::{fold, mentions, quoted};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "literal-secret",
    category: Category::Security,
    severity: Severity::Error,
    summary: "A secret is written into a shared file.",
    explanation: "\
        Everyone who can read the repository or the plugin has it, and it stays in the history. \
        Replace it, and read the new one from a variable: in a header, `\"Bearer $TOKEN\"` with \
        `\"allowedEnvVars\": [\"TOKEN\"]`.",
    fix: None,
    check: Check::File(check),
};

const PLACEHOLDERS: &str = "example|your|xxxx|placeholder|changeme|dummy|redacted";
const SHORTEST: usize = 16;

fn check(file: &File, report: &mut Report<'_>) {
    let handlers = file.groups().filter_map(|group| group.get("hooks")).flat_map(Node::items);
    let variables = file.source.get("env").into_iter().flat_map(Node::written_members);
    for member in handlers.flat_map(Node::written_members).chain(variables) {
        let headers =
            member.value.written_members().iter().map(|header| (&header.key, &header.value));
        let items =
            member.value.items().iter().chain([&member.value]).map(|value| (&member.key, value));
        for (key, node) in headers
            .chain(items)
            .filter(|(key, node)| node.as_str().is_some_and(|text| is_secret(key, text)))
        {
            let message = format!(
                "{} holds a secret, which everyone who can read this file has",
                quoted(key)
            );
            let draft = report.add(
                file.at(&node.span),
                message,
                "replace the secret, and read the new one from a variable",
            );
            draft
                .severity(if file.is_shared() { Severity::Error } else { Severity::Note })
                .secret();
        }
    }
}

fn is_secret(key: &str, text: &str) -> bool {
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let bearer =
        text.split("Bearer ").skip(1).filter_map(|rest| rest.split([' ', '"', '\'']).next());
    let is_named = ["authorization", "token", "secret", "password", "apikey", "accesskey"]
        .iter()
        .any(|end| fold(key).ends_with(end));
    let named = text.rsplit(' ').next().filter(|_| is_named);
    let known = text
        .split(|c| !is_in_token(c))
        .filter(|word| word.len() >= SHORTEST && has_token_prefix(word));
    known.chain(bearer).chain(named).any(looks_random)
}

fn looks_random(word: &str) -> bool {
    word.len() >= SHORTEST
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.+/=".contains(c))
        && word.contains(|c: char| c.is_ascii_digit())
        && !word.starts_with(['/', '.'])
        && !mentions(word, PLACEHOLDERS)
}
