//! The system cannot start a script as it was saved.

use hookwright_engine::text::BOM;
use hookwright_engine::trust::scripts::{Language, Usage};

use crate::fix::Fix;
use crate::report::Report;
use crate::rule::Check;
use crate::site::Invocation;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "bad-script-start",
    category: Category::Starting,
    severity: Severity::Error,
    summary: "The system cannot start a script as it was saved.",
    explanation: "\
        With Windows line endings, the system looks for an interpreter whose name ends in a \
        carriage return, and a shell misreads every line. A byte order mark hides `#!`. Without \
        `#!`, a script is read as shell whatever its language, and in the exec form it does not \
        run at all.",
    fix: Some("converts the line endings, and removes a byte order mark"),
    check: Check::Command(check),
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    for named in command.program.named.iter().filter(|named| named.is_certain) {
        let Some(code) = &named.code else { continue };
        let (text, is_executed) = (code.text(), named.script.usage == Usage::Executed);
        let first = text.split('\n').next().unwrap_or_default();
        let is_shell = code.language == Language::Shell;
        // A `.cmd` that is also a shell script keeps Windows line endings on purpose.
        let is_polyglot =
            named.script.path.extension().is_some_and(|it| it == "cmd" || it == "bat");
        let place = code.at(&(0..first.trim_end().len()));
        if first.ends_with('\r')
            && (is_shell || is_executed && text.starts_with("#!"))
            && !is_polyglot
        {
            let edits = text.match_indices("\r\n").map(|(at, _)| (at..at + 1, String::new()));
            let help = "save it with LF endings, and keep them with `eol=lf` in .gitattributes";
            report
                .add(place, "the script has Windows line endings, so it cannot run", help)
                .fix(Fix::Edits(edits.collect()));
        } else if is_shell
            && named.script.path.extension().is_some_and(|it| it == "py" || it == "js")
            && !is_executed
        {
            let message = "this gives a shell a script that is in another language, so it fails";
            report.add(
                command.program.line.at(&named.span),
                message,
                "run it with its own interpreter",
            );
        } else if is_executed && text.starts_with(BOM) {
            let message = "a byte order mark comes before `#!`, so the system does not see it";
            report
                .add(place, message, "save it without the mark")
                .fix(Fix::replace(0..BOM.len_utf8(), ""));
        } else if is_executed
            && !text.starts_with("#!")
            && !text.is_empty()
            && (command.args.is_some() || !is_shell)
        {
            let message = "the script does not start with `#!`, so the system cannot run it";
            report.add(
                place,
                message,
                "name its interpreter on the first line, as in #!/usr/bin/env python3",
            );
        }
    }
}
