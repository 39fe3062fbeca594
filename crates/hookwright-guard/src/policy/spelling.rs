//! The entries of `hookwright.toml` as people type them, turned into the patterns that they mean.

use hookwright_code::shell::{is_name, lists};

use super::MistakeKind;
use crate::budget::Budget;
use hookwright_code::eval::expand_braces;

/// The variables that a path may start with, and how a pattern says the same.
const BASES: [(&str, &str); 4] = [
    ("$CLAUDE_PROJECT_DIR", "."),
    ("${CLAUDE_PROJECT_DIR}", "."),
    ("$HOME", "~"),
    ("${HOME}", "~"),
];

/// The path patterns of one entry, or why it could never match.
pub(super) fn paths(written: &str) -> Result<Vec<String>, MistakeKind> {
    let never = |why| Err(MistakeKind::NeverMatches { entry: written.to_owned(), why });
    let path = written.trim();
    let based = BASES.iter().find_map(|(variable, base)| {
        let rest = path.strip_prefix(variable)?;
        (rest.is_empty() || rest.starts_with('/')).then(|| format!("{base}{rest}"))
    });
    let path = based.as_deref().unwrap_or(path);
    if ["Read", "Edit", "Write"].iter().any(|tool| in_rule(tool, path).is_some()) {
        return never("give only the path, without the tool's name");
    } else if path.starts_with('$') {
        return never("only $HOME and $CLAUDE_PROJECT_DIR are filled in");
    } else if path.contains('\\') {
        return never("a path's names are separated by /");
    }
    let patterns = expand_braces(path, &Budget::default());
    let is_valid = |pattern: &String| !pattern.is_empty() && glob::Pattern::new(pattern).is_ok();
    if patterns.is_empty() || !patterns.iter().all(is_valid) {
        return Err(MistakeKind::Pattern(written.to_owned()));
    }
    Ok(patterns)
}

/// The command patterns of one entry, or why it could never match.
pub(super) fn commands(written: &str) -> Result<Vec<String>, MistakeKind> {
    let never = |why| Err(MistakeKind::NeverMatches { entry: written.to_owned(), why });
    let command = in_rule("Bash", written.trim()).unwrap_or(written);
    let words = Vec::from_iter(command.split_whitespace());
    let assigns =
        words.first().and_then(|word| word.split_once('=')).is_some_and(|it| is_name(it.0));
    let is_quoted = command.contains(['"', '\'']);
    if assigns {
        return never("a command is matched without the variables before it");
    } else if !is_quoted && words.iter().any(|word| lists("| || && > >> <", word)) {
        return never("each command of a line is matched by itself, without its redirections");
    }
    // A quote may be the shell's, which the guard has taken off, or part of an argument.
    let command = words.join(" ");
    let unquoted = ["\"", "'"].into_iter().filter(|quote| command.contains(quote));
    let mut patterns = Vec::from_iter(unquoted.map(|quote| command.replace(quote, "")));
    if patterns.len() > 1 {
        patterns.push(command.replace(['"', '\''], ""));
    }
    patterns.push(command);
    Ok(patterns)
}

/// The pattern in one of Claude Code's permission rules, such as `Bash(git push *)`.
fn in_rule<'a>(tool: &str, entry: &'a str) -> Option<&'a str> {
    entry.strip_prefix(tool)?.strip_prefix('(')?.strip_suffix(')')
}
