//! Lines in which only the names of the commands are known.

use super::odd::may_expand;
use super::spelling::program;
use crate::launcher::{Kind, Launcher, is_shell};
use crate::shell::{PartKind, Script, Statement, is_declaration};

/// Besides wrappers and shells, the commands that an unknown argument could make run another.
#[rustfmt::skip]
const EVALUATORS: &[&str] = &[
    ".", "[", "alias", "awk", "bun", "deno", "eval", "exit", "find", "gawk", "let", "lua", "node",
    "parallel", "perl", "php", "printf", "python", "read", "ruby", "script", "set", "source", "su",
    "test", "trap", "unset", "wait",
];

/// The command's name and those of the commands substituted into it, if nothing else can run.
pub(super) fn names(script: &Script, source: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    collect(&script.statements, &mut names)?;
    (!source.contains(['\'', '\\'])).then_some(names)
}

fn collect(statements: &[Statement], names: &mut Vec<String>) -> Option<()> {
    let [statement] = statements else { return None };
    let command = statement.command()?;
    let (name, arguments) = command.words.split_first()?;
    if name.has_glob() {
        return None;
    }
    let name = name.bare()?;
    let is_plain = command.assignments.is_empty()
        && statement.redirects.is_empty()
        && !statement.negated
        && !command.words.iter().any(may_expand)
        && !runs_others(program(name));
    if !is_plain {
        return None;
    }
    names.push(name.into());
    for word in arguments {
        for part in &word.parts {
            match &part.kind {
                PartKind::Text(_) | PartKind::Tilde(_) => {}
                PartKind::Substitution(body) => collect(body, names)?,
                PartKind::Parameter(parameter)
                    if !parameter.braced && !part.quoted && word.parts.len() == 1 => {}
                _ => return None,
            }
        }
    }
    Some(())
}

fn runs_others(program: &str) -> bool {
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let wraps = |row: &Launcher| {
        row.is_seen_by_rules || (row.kind == Kind::Wrapper && row.verbs.is_empty())
    };
    Launcher::named_exactly(program).is_some_and(wraps)
        || is_shell(program)
        || is_declaration(program)
        || [program, unversioned].iter().any(|name| EVALUATORS.contains(name))
}
