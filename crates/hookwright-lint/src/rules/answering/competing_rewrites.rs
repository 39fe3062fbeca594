//! Two hooks rewrite the same tool's input.

use std::collections::HashMap;

use hookwright_engine::Event;
use hookwright_engine::config::{Hook, Layer};

use crate::code::Code;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity, tools};

pub static RULE: Rule = Rule {
    name: "competing-rewrites",
    category: Category::Answering,
    severity: Severity::Warning,
    summary: "Two hooks rewrite the same tool's input.",
    explanation: "\
        The hooks of an event run at once, each on the original input, and Claude Code keeps the \
        `updatedInput` of whichever finishes last. The other rewrite is lost, and not always the \
        same one. Make both changes in one hook.",
    fix: None,
    check: Check::Hooks(check),
};

fn check(sites: &[Site<'_>], report: &mut Report<'_>) {
    let rewrites = |code: &Code| {
        code.replies.iter().any(|reply| !reply.get("/hookSpecificOutput/updatedInput").is_null())
    };
    let is_rewriter = |site: &&Site<'_>| {
        site.hook.event == Event::PreToolUse
            && site.program().is_some_and(|it| it.voices().any(rewrites))
    };
    // The first rewriter of each tool under each `if`, among hooks that are active together.
    let mut first: HashMap<_, &Hook> = HashMap::new();
    for site in sites.iter().filter(is_rewriter) {
        let hook = site.hook;
        let owner =
            matches!(hook.origin.layer, Layer::Skill | Layer::Agent).then_some(&hook.origin.path);
        let rule = hook.handler.rule.as_ref().and_then(|rule| rule.parts()?.1);
        let rival = tools::names().filter(|tool| tools::selects(hook, tool)).find_map(|tool| {
            let earlier = *first.entry((owner, tool, rule)).or_insert(hook);
            let rival = first.get(&(owner, tool, None)).copied().unwrap_or(earlier);
            (rival.handler.action.to_string() != hook.handler.action.to_string())
                .then_some((tool, rival))
        });
        if let Some((tool, rival)) = rival {
            let file = rival.origin.path.file_name().unwrap_or_default().to_string_lossy();
            let message = format!(
                "the hook at {file}:{} also rewrites the input of {tool}, and Claude Code \
                 keeps whichever finishes last",
                rival.line
            );
            report.add(site.at("command"), message, "make both changes in one hook");
        }
    }
}
