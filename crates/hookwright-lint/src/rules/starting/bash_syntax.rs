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
    check: Check::Code(check),
};

fn check(code: &Code, report: &mut Report<'_>) {
    let Some(tree) =
        code.tree.as_ref().filter(|_| code.is_posix && !code.text().contains("BASH_VERSION"))
    else {
        return;
    };
    let mut first = None;
    tree.walk(&mut |statement| first = first.take().or_else(|| bashism(statement)));
    let Some((span, what)) = first else { return };
    let help = match code.is_inline() {
        true => {
            "write it in POSIX shell, or move it to a script that starts with #!/usr/bin/env bash"
        }
        false => "start the script with #!/usr/bin/env bash, and do not run it with `sh`",
    };
    report.add(
        code.at(&span),
        format!("{what} is Bash's, but /bin/sh runs this, so it fails where that is dash"),
        help,
    );
}

fn bashism(statement: &Statement) -> Option<(Span, &'static str)> {
    let own = match &statement.kind {
        StatementKind::Test(_) => Some("`[[ ]]`"),
        StatementKind::Arithmetic(_) | StatementKind::For { variable: None, .. } => Some("`(( ))`"),
        StatementKind::Simple(command) => builtin(&command.words),
        _ => None,
    };
    let redirect = || {
        statement.redirects.iter().find_map(|redirect| match redirect.kind {
            RedirectKind::HereString => Some((redirect.span.clone(), "`<<<`")),
            RedirectKind::WriteBoth | RedirectKind::AppendBoth => {
                Some((redirect.span.clone(), "`&>`"))
            }
            _ => None,
        })
    };
    let own = own.map(|what| (statement.span.clone(), what));
    own.or_else(redirect).or_else(|| statement.words().into_iter().find_map(expansion))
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
            PartKind::Parameter(it) if it.index.is_some() => "an array",
            PartKind::Parameter(it)
                if it.operator == ":" || it.operator.starts_with(['/', '^', ',']) =>
            {
                "this expansion"
            }
            _ => return None,
        };
        Some((part.span.clone(), what))
    })
}
