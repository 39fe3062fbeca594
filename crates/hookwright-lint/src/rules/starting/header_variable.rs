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
    check: Check::Hook(check),
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Action::Http(http) = &site.hook.handler.action else { return };
    for header in site.node.get("headers").into_iter().flat_map(Node::members) {
        for after in header.value.as_str().unwrap_or_default().split('$').skip(1) {
            let name = after
                .trim_start_matches('{')
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            if name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
                && !http.allowed_env_vars.iter().any(|allowed| allowed == name)
            {
                let message =
                    format!("`{name}` is not in `allowedEnvVars`, so it is sent as nothing");
                report.add(
                    site.file.at(&header.value.span),
                    message,
                    format!("add \"allowedEnvVars\": [\"{name}\"] to the handler"),
                );
            }
        }
    }
}
