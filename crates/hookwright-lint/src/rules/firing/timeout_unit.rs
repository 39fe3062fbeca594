//! A timeout looks like milliseconds.

use hookwright_engine::config::Node;

use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "timeout-unit",
    category: Category::Firing,
    severity: Severity::Warning,
    summary: "A timeout looks like milliseconds.",
    explanation: "\
        `timeout` is in seconds. With `30000`, a hook that hangs holds the agent up for over \
        eight hours.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(seconds) = site.node.get("timeout").and_then(Node::as_f64) else { return };
    // 1200, 1800 and 3600 are whole minutes, which a long test run may be given on purpose.
    let is_round_minutes = seconds % 300.0 == 0.0 && seconds % 1000.0 != 0.0 && seconds <= 86_400.0;
    if seconds < 1000.0 || is_round_minutes {
        return;
    }
    let duration = match seconds / 60.0 {
        minutes @ ..120.0 => format!("{minutes:.0} minutes"),
        minutes => format!("{:.0} hours", minutes / 60.0),
    };
    let message = format!("`timeout` is in seconds, so Claude Code gives this hook {duration}");
    let help = format!("for {seconds} milliseconds write {}", seconds / 1000.0);
    report.add(site.at("timeout"), message, help);
}
