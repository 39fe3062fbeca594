//! An `http` handler posts the input unencrypted.

use hookwright_engine::config::Action;

use crate::code::secrets::{host_of, is_loopback};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "insecure-url",
    category: Category::Security,
    severity: Severity::Warning,
    summary: "An `http` handler posts the input unencrypted.",
    explanation: "\
        The input holds prompts, commands and the contents of files. Over `http://` to another \
        machine, anyone on the way can read it, and can forge the reply.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Action::Http(http) = &site.hook.handler.action else { return };
    let url = http.url.trim().to_ascii_lowercase();
    let host = host_of(&url);
    if url.starts_with("http://") && !is_loopback(host) && !host.contains('$') {
        let message = format!("the event's input goes to {} unencrypted", quoted(host));
        report.add(site.at("url"), message, "use https://");
    }
}
