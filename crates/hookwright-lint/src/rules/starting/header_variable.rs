//! A header uses a variable that is not allowed.

use hookwright_engine::config::{Action, Node};

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "header-variable",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "A header uses a variable that is not allowed.",
    explanation: "\
        In an `http` handler's headers, Claude Code fills in only the variables in \
        `allowedEnvVars`. Any other becomes empty, so the request goes out without its token.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Action::Http(http) = &site.hook.handler.action else { return };
    let is_allowed = |name: &str| http.allowed_env_vars.iter().any(|allowed| allowed == name);
    for header in site.node.get("headers").into_iter().flat_map(Node::members) {
        let text = header.value.as_str().unwrap_or_default();
        for name in variables(text).filter(|name| !is_allowed(name)) {
            let message = format!("`{name}` is not in `allowedEnvVars`, so it is sent as nothing");
            let help = format!("add \"allowedEnvVars\": [\"{name}\"] to the handler");
            report.add(site.file.at(&header.value.span), message, help);
        }
    }
}

/// The name in each `$NAME` and `${NAME}`.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    let is_end = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let starts = text.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    let names = starts.filter_map(move |rest| rest.split(is_end).next());
    names.filter(|name| name.starts_with(|first: char| first.is_ascii_uppercase() || first == '_'))
}
