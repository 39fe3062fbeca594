//! Code that `/bin/sh` runs uses Bash's syntax.

use hookwright_code::shell::{PartKind, RedirectKind, Statement, StatementKind, Word};
use hookwright_engine::config::Span;

use crate::code::Code;
use crate::report::Report;
use crate::rule::Check;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "bash-syntax",
    category: Category::Starting,
    severity: Severity::Warning,
    summary: "Code that `/bin/sh` runs uses Bash's syntax.",
    explanation: "\
        Claude Code runs a command line with `/bin/sh`, even when `shell` says `bash`. On \
        Debian, Ubuntu and Alpine that is not Bash, and `[[`, `<<<`, `source`, arrays and the \
        like fail there. The same goes for a script that starts with `#!/bin/sh`.",
    fix: None,
    checks: &[Check::Code(check)],
};

fn check(code: &Code, report: &mut Report<'_>) {
    let Some(tree) = &code.tree else { return };
    if !code.is_posix() || code.text().contains("BASH_VERSION") {
        return;
    }
    let mut first = None;
    tree.walk(&mut |statement| {
        if first.is_none() {
            first = bashism(statement);
        }
    });
    let Some((span, what)) = first else { return };
    let help = if code.is_inline() {
        "write it in POSIX shell, or move it to a script that starts with #!/usr/bin/env bash"
    } else {
        "start the script with #!/usr/bin/env bash, and do not run it with `sh`"
    };
    let message =
        format!("{what} is Bash's, but /bin/sh runs this, so it fails where that is dash");
    report.add(code.at(&span), message, help);
}

fn bashism(statement: &Statement) -> Option<(Span, &'static str)> {
    let own = match &statement.kind {
        StatementKind::Test(_) => Some("`[[ ]]`"),
        StatementKind::Arithmetic(_) | StatementKind::For { variable: None, .. } => Some("`(( ))`"),
        StatementKind::Simple(command) => builtin(&command.words),
        _ => None,
    };
    if let Some(what) = own {
        return Some((statement.span.clone(), what));
    }
    for redirect in &statement.redirects {
        match redirect.kind {
            RedirectKind::HereString => return Some((redirect.span.clone(), "`<<<`")),
            RedirectKind::WriteBoth | RedirectKind::AppendBoth => {
                return Some((redirect.span.clone(), "`&>`"));
            }
            _ => {}
        }
    }
    statement.words().into_iter().find_map(expansion)
}

fn builtin(words: &[Word]) -> Option<&'static str> {
    let has = |text| words.iter().any(|word| word.bare() == Some(text));
    match words.first()?.bare()? {
        "source" => Some("`source`"),
        "declare" | "mapfile" | "readarray" | "shopt" | "pushd" => Some("this command"),
        "[" | "test" if has("==") => Some("`==` in a test"),
        "set" if has("pipefail") => Some("`pipefail`"),
        _ => None,
    }
}

fn expansion(word: &Word) -> Option<(Span, &'static str)> {
    word.parts.iter().find_map(|part| {
        let what = match &part.kind {
            PartKind::Process(_) => "`<( )`",
            PartKind::Array(_) => "an array",
            PartKind::Parameter(parameter) if parameter.index.is_some() => "an array",
            PartKind::Parameter(parameter)
                if parameter.operator == ":" || parameter.operator.starts_with(['/', '^', ',']) =>
            {
                "this expansion"
            }
            _ => return None,
        };
        Some((part.span.clone(), what))
    })
}
