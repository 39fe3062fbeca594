//! The system cannot start a script as it was saved.

use std::ffi::OsStr;

use hookwright_base::text::BOM;
use hookwright_code::script::Language;
use hookwright_engine::trust::scripts::Usage;

use crate::code::{Code, Named};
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
    checks: &[Check::Command(check)],
};

fn check(command: &Invocation<'_>, report: &mut Report<'_>) {
    for named in command.program.named.iter().filter(|named| named.is_certain) {
        if let Some(code) = &named.code {
            check_script(command, named, code, report);
        }
    }
}

fn check_script(command: &Invocation<'_>, named: &Named, code: &Code, report: &mut Report<'_>) {
    let text = code.text();
    let first_line = text.split('\n').next().unwrap_or_default();
    let place = code.at(&(0..first_line.trim_end().len()));
    let extension = named.script.path.extension().and_then(OsStr::to_str).unwrap_or_default();
    let is_executed = named.script.usage == Usage::Executed;
    let is_shell = code.language == Language::Shell;
    let names_interpreter = text.starts_with("#!");
    // A `.cmd` that is also a shell script keeps Windows line endings on purpose.
    let minds_endings =
        (is_shell || is_executed && names_interpreter) && !matches!(extension, "cmd" | "bat");
    let needs_interpreter = is_executed && (command.args.is_some() || !is_shell);

    if minds_endings && first_line.ends_with('\r') {
        let edits = text.match_indices("\r\n").map(|(start, _)| (start..start + 1, String::new()));
        let message = "the script has Windows line endings, so it cannot run";
        let help = "save it with LF endings, and keep them with `eol=lf` in .gitattributes";
        report.add(place, message, help).fix(Fix::Edits(edits.collect()));
    } else if is_shell && !is_executed && matches!(extension, "py" | "js") {
        let message = "this gives a shell a script that is in another language, so it fails";
        report.add(
            command.program.line.at(&named.span),
            message,
            "run it with its own interpreter",
        );
    } else if is_executed && text.starts_with(BOM) {
        let message = "a byte order mark comes before `#!`, so the system does not see it";
        let fix = Fix::replace(0..BOM.len_utf8(), "");
        report.add(place, message, "save it without the mark").fix(fix);
    } else if needs_interpreter && !names_interpreter && !text.is_empty() {
        let message = "the script does not start with `#!`, so the system cannot run it";
        let help = "name its interpreter on the first line, as in #!/usr/bin/env python3";
        report.add(place, message, help);
    }
}
