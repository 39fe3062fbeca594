//! A hook starts Claude Code, which runs the hook again.

use hookwright_engine::Event;
use hookwright_engine::config::Layer;

use crate::code::{Act, Code, Launch, Question, Role, Step};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::wording::mentions;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "starts-claude",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "A hook starts Claude Code, which runs the hook again.",
    explanation: "\
        A `claude -p` that a hook starts loads the same hooks, and fires SessionStart, \
        UserPromptSubmit, Stop and SessionEnd itself. So each run starts another, without end. \
        `stop_hook_active` is no help, since it is false in the new session. Set a variable for \
        the inner run and exit at once when it is set, or start it with `--bare`.",
    fix: None,
    checks: &[Check::Hook(check)],
};

fn check(site: &Site<'_>, report: &mut Report<'_>) {
    let event = site.hook.event;
    let Some(program) = site.program() else { return };
    // The new session fires only these whatever it does, and it has no active skill or agent.
    let is_repeated = matches!(
        event,
        Event::SessionStart | Event::UserPromptSubmit | Event::Stop | Event::SessionEnd
    );
    if !is_repeated || matches!(site.hook.origin.layer, Layer::Skill | Layer::Agent) {
        return;
    }
    if event == Event::SessionStart && site.hook.matcher.test("startup") == Ok(false) {
        return;
    }
    for part in program.wired() {
        for launch in part.code.launches_of(Role::Claude) {
            let leaves_project = launch.setting.has_moved && site.hook.origin.in_project;
            let is_reached = launch.step.is_some_and(|step| part.reaches(step));
            if is_reached
                && !leaves_project
                && !loads_no_hooks(launch)
                && !program.wired().any(|part| has_brake(&part.code))
            {
                let message = format!(
                    "the session that this starts fires {event} too, so the hook starts itself without end"
                );
                let help =
                    "set a variable for that run, and exit at once when it is set; or add `--bare`";
                report.add(part.code.at(&launch.span()), message, help);
            }
        }
    }
}

fn loads_no_hooks(launch: &Launch) -> bool {
    let options = ["--bare", "--safe-mode", "--setting-sources", "--settings"];
    launch.texts().iter().any(|word| options.iter().any(|option| word.starts_with(option)))
}

/// Whether code may notice that it runs inside its own session: by a variable, a lock or a pattern.
fn has_brake(code: &Code) -> bool {
    let tests_state = |step: &Step| matches!(&step.act, Act::Branch(test) if test.question == Question::Environment || test.question.is_match());
    mentions(code.text(), &["lock", "pgrep", "recurs"]) && !code.text().contains("block")
        || code.graph().steps.iter().any(tests_state)
}
