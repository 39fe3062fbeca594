//! The input is damaged on its way through a script.

use crate::code::{Code, Hazard};
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "mangled-input",
    category: Category::Reading,
    severity: Severity::Warning,
    summary: "The input is damaged on its way through a script.",
    explanation: "\
        Commands, prompts and file contents are full of quotes, backslashes and line breaks, and \
        paths have spaces. The `echo` of `/bin/sh` and `read` without `-r` decode backslashes, \
        which breaks the JSON. A `sed` or `grep` pattern stops at the first escaped quote. \
        `xargs` fails on an odd quote, and splits a path at its spaces, as an unquoted variable \
        does. A guard that gets nothing lets the call through. Use `printf '%s'`, `jq -r` and \
        double quotes.",
    fix: None,
    checks: &[Check::Code(check)],
};

/// Each way of damaging the input, what happens, and the help.
const DAMAGES: &[(Hazard, &str, &str)] = &[
    (
        Hazard::EchoesJson,
        "this shell's `echo` decodes backslashes, so JSON with a line break in a string no longer parses",
        "write `printf '%s'` instead of `echo`",
    ),
    (
        Hazard::DecodesBackslashes,
        "this decodes backslashes, so JSON with a quote or a line break in a string no longer parses",
        "read with `$(cat)` or `read -r`, and print with `printf '%s'`",
    ),
    (
        Hazard::PatternOnJson,
        "this pattern stops at the first quote in the text, so the hook never sees the rest",
        "read the field with `jq -r`",
    ),
    (
        Hazard::XargsOnText,
        "`xargs` reads the quotes in this text, so it changes it, and fails on an odd one",
        "keep the text in a variable, as in `text=$(jq -r …)`, and pass \"$text\"",
    ),
    (
        Hazard::SplitsPath,
        "this splits the file's path at its spaces, so it fails for a path that has one",
        "keep the path in a variable, and pass it in double quotes",
    ),
    (
        Hazard::KeepsQuotes,
        "without `-r`, `jq` prints the string with its quotes, so this test never holds",
        "write `jq -r`",
    ),
    (
        Hazard::UnparsedInput,
        "the input is still text here, so it has no such field",
        "parse it first, with `JSON.parse` or `json.loads`",
    ),
];

fn check(code: &Code, report: &mut Report<'_>) {
    if !code.is_hooked(|wiring| wiring.gets_input) {
        return;
    }
    for &(hazard, message, help) in DAMAGES {
        // Bash's `echo` leaves backslashes alone.
        if hazard == Hazard::EchoesJson && !code.is_posix() && code.interpreter != "zsh" {
            continue;
        }
        for place in code.hazards(hazard) {
            report.add(place, message, help);
        }
    }
}
