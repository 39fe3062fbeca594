//! Lines in which only the names of the commands are known.

use crate::{PartKind, Script, Statement, Word, Wrapper, is_name, is_shell};

/// The command's name and those of the commands substituted into it, if nothing else can run.
pub(super) fn names(script: &Script, source: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    collect(&script.statements, &mut names)?;
    (!source.contains('\'')).then_some(names)
}

fn collect(statements: &[Statement], names: &mut Vec<String>) -> Option<()> {
    let [statement] = statements else { return None };
    let command = statement.command()?;
    let (name, arguments) = command.words.split_first()?;
    let name = name.literal().filter(|_| !name.has_glob())?;
    let is_plain = command.assignments.is_empty()
        && statement.redirects.is_empty()
        && !(statement.negated || statement.background)
        && !command.words.iter().any(Word::has_braces)
        && !runs_others(&name, arguments);
    is_plain.then(|| names.push(name.into_owned()))?;
    for word in arguments {
        for part in &word.parts {
            match &part.kind {
                PartKind::Text(_) | PartKind::Tilde(_) => {}
                PartKind::Substitution(body) => collect(body, names)?,
                PartKind::Parameter(parameter) if !parameter.braced => {
                    let is_whole_word = !part.quoted && word.parts.len() == 1;
                    (parameter.name == "HOME" || (is_whole_word && is_name(&parameter.name)))
                        .then_some(())?;
                }
                _ => return None,
            }
        }
    }
    Some(())
}

fn runs_others(name: &str, arguments: &[Word]) -> bool {
    let executes = |word: &Word| {
        matches!(word.literal().as_deref(), Some("-exec" | "-execdir" | "-ok" | "-okdir"))
    };
    let program = name.rsplit('/').next().unwrap_or(name);
    Wrapper::named(program).is_some()
        || is_shell(program)
        || matches!(program, "eval" | "source" | ".")
        || (program == "find" && arguments.iter().any(executes))
}
