//! A hook approves more than it has checked.

use crate::code::{Code, Question, StepId, Test};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "broad-allow",
    category: Category::Security,
    severity: Severity::Warning,
    summary: "A hook approves more than it has checked.",
    explanation: "\
        An `allow` skips the permission prompt for the whole call. A guard that says `allow` \
        when it has no objection approves everything that it does not know about: it should \
        print nothing instead. An `if` rule such as `Bash(git status *)` runs the hook when any \
        one command of a line fits, and a test of how the line starts is no better, so both also \
        approve `git status && rm -rf ~`.",
    fix: None,
    checks: &[Check::Hook(check)],
};

const RULE_INSTEAD: &str = "use a permission rule, or a `[[rule]]` with action = \"allow\" in hookwright.toml; \
                            both check every command of the line";

/// How code that looks for the operators between commands spells them.
const OPERATOR_SIGNS: &[&str] = &[
    "\"&&\"", "'&&'", "[;", "[&", "[|", ";&", ";|", "&&|", "|&&", "\\;", "\\&", "\";\"", "';'",
    "shlex", "bashlex",
];

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(program) = site.program() else { return };
    let Some(tool) = tools::risky_tool_approved_by(site.hook) else { return };
    let pattern = site.hook.handler.rule.as_ref().and_then(|rule| rule.parts()?.1);
    for part in program.voices() {
        let code = &part.code;
        let graph = code.graph();
        for reply in code.answers().filter(|reply| reply.allows() && part.reaches(reply.step)) {
            let conditions: Vec<&Test> = graph.conditions(reply.step).collect();
            let is_inevitable = part.is_sure && graph.is_inevitable(reply.step);
            let minds_operators = || OPERATOR_SIGNS.iter().any(|sign| code.text().contains(sign));
            let is_prefix_test =
                |test: &&Test| test.question == Question::CommandContains && test.answer;
            let (message, help) = if is_inevitable && pattern.is_some() && tool == "Bash" {
                let message = "`if` runs this hook when any one command of a line fits, so this also approves whatever is chained to it";
                (message.to_owned(), RULE_INSTEAD)
            } else if conditions.first().is_some_and(is_prefix_test) && !minds_operators() {
                let message = "only a part of the command has been tested, so this also approves whatever is chained to it";
                (message.to_owned(), RULE_INSTEAD)
            } else if !is_inevitable
                && pattern.is_none()
                && is_default(code, reply.step, &conditions)
            {
                let message = format!(
                    "this approves every call of {tool} that the hook has no objection to, so Claude Code never asks about those"
                );
                (message, "print nothing when there is no objection")
            } else {
                continue;
            };
            report.add(code.at(&reply.span), message, help);
            break;
        }
    }
}

/// Whether a guard gets to this step when it has found nothing to refuse.
fn is_default(code: &Code, step: StepId, conditions: &[&Test]) -> bool {
    let is_no_finding = |test: &&Test| match test.question {
        Question::InputMatches | Question::CommandContains | Question::Other => !test.answer,
        Question::InputIsPresent | Question::ToolIs => test.answer,
        _ => false,
    };
    let has_searched = conditions.iter().any(|test| test.question.is_match());
    code.can_refuse()
        && !code.graph().steps[step].handles_error
        && has_searched
        && conditions.iter().all(is_no_finding)
}
