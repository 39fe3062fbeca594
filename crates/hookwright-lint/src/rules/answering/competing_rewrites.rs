//! Two hooks rewrite the same tool's input.

use std::collections::HashMap;

use hookwright_engine::Event;
use hookwright_engine::config::{Hook, Layer};

use crate::code::ProgramPart;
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
    checks: &[Check::Hooks(check)],
};

fn check(sites: &[Site<'_>], report: &mut Report<'_>) {
    // The first rewriter of each tool under each `if`, among hooks that are active together.
    let mut first: HashMap<_, &Hook> = HashMap::new();
    for site in sites.iter().filter(|site| rewrites(site)) {
        let hook = site.hook;
        let is_component = matches!(hook.origin.layer, Layer::Skill | Layer::Agent);
        let owner = is_component.then_some(&hook.origin.path);
        let pattern = hook.handler.rule.as_ref().and_then(|rule| rule.parts()?.1);
        for tool in tools::names().filter(|tool| tools::selects(hook, tool)) {
            let earlier = *first.entry((owner, tool, pattern)).or_insert(hook);
            let rival = first.get(&(owner, tool, None)).copied().unwrap_or(earlier);
            if rival.handler.action.to_string() == hook.handler.action.to_string() {
                continue;
            }
            let file = rival.origin.path.file_name().unwrap_or_default().to_string_lossy();
            let message = format!(
                "the hook at {file}:{} also rewrites the input of {tool}, and Claude Code keeps \
                 whichever finishes last",
                rival.line
            );
            report.add(site.at("command"), message, "make both changes in one hook");
            break;
        }
    }
}

fn rewrites(site: &Site<'_>) -> bool {
    let Some(program) = site.program() else { return false };
    let has_rewrite = |part: &ProgramPart| {
        part.code.answers().any(|reply| reply.has("/hookSpecificOutput/updatedInput"))
    };
    site.hook.event == Event::PreToolUse && program.voices().any(has_rewrite)
}
