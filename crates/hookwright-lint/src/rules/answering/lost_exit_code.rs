//! An exit code is lost on its way to Claude Code.

use crate::code::{Code, Deeds, Fate, Hazard, Use};
use crate::report::Report;
use crate::rule::Check;
use crate::site::Site;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "lost-exit-code",
    category: Category::Answering,
    severity: Severity::Error,
    summary: "An exit code is lost on its way to Claude Code.",
    explanation: "\
        A command line's exit code is that of its last command. `|| true`, a pipe, a final `&` \
        or another command after the guard replaces its refusal with success. So does what \
        follows a subshell, since `exit` inside `( )` or a pipeline ends only that. In the same \
        way `tests | tail` has the status of `tail`, and `$?` after `local x=$(tests)` is that \
        of `local`. In Python, a bare `except:` catches `sys.exit(2)`.",
    fix: None,
    checks: &[Check::Hook(check_callers), Check::Code(check_code)],
};

fn check_callers(site: &Site<'_>, report: &mut Report<'_>) {
    let Some(program) = site.program() else { return };
    if !site.hook.event.spec().block.takes_effect() || site.hook.handler.action.is_background() {
        return;
    }
    for part in program.parts.iter().filter(|part| part.wiring.fate == Fate::Lost) {
        let graph = part.code.graph();
        if graph.deeds.has(Deeds::REFUSING_REPLY) || !graph.exits(2).any(|(id, _)| part.reaches(id))
        {
            continue;
        }
        let place = match part.caller {
            Some((caller, step)) if caller > 0 => {
                let code = &program.parts[caller].code;
                code.at(&code.graph().steps[step].span)
            }
            _ => site.at("command"),
        };
        let message = "what this runs can refuse with exit 2, but that code is dropped, so the action goes ahead";
        let help = "end with the guard's own status: no `|| true`, pipe or `&` after it";
        report.add(place, message, help);
    }
}

/// Each way of losing a status inside a script, what happens, and the help.
const LOSSES: &[(Hazard, &str, &str)] = &[
    (
        Hazard::ExitInSubshell,
        "this `exit 2` ends only a subshell, and the hook goes on, so the action goes ahead",
        "group with `{ …; }`, and feed a loop by redirection instead of a pipe",
    ),
    (
        Hazard::ExitIsCaught,
        "a catch-all handler replaces the exit with 2, so the action goes ahead",
        "catch only errors: `except Exception`, or a trap on ERR",
    ),
    (
        Hazard::ReturnIsDropped,
        "this function returns 2, but nothing makes that the exit code, so the action goes ahead",
        "exit with its result, as in `sys.exit(main())`",
    ),
    (
        Hazard::CheckInPipe,
        "a pipeline has the status of its last command, so the failure of this check is not seen",
        "add `set -o pipefail`, or keep the output in a variable first",
    ),
    (
        Hazard::StaleStatus,
        "`$?` is always 0 here, since the command before it cannot fail",
        "read it right after the command, with no `local`, `|| true` or `echo` between",
    ),
];

fn check_code(code: &Code, report: &mut Report<'_>) {
    let can_block =
        |own: &Use| own.wiring.fate == Fate::Passed && own.event().spec().block.takes_effect();
    if !code.uses().iter().any(can_block) {
        return;
    }
    let exits_with_2 = code.graph().deeds.has(Deeds::EXIT_2);
    for &(hazard, message, help) in LOSSES {
        if hazard == Hazard::ExitIsCaught
            && (!exits_with_2 || code.graph().deeds.has(Deeds::REFUSING_REPLY))
        {
            continue;
        }
        for place in code.hazards(hazard) {
            report.add(place, message, help);
        }
    }
}
