//! The entries of `hookwright.toml` as people type them, turned into the patterns that they mean.
//!
//! Each function gives the patterns of one entry, or why that entry could never match.

use hookwright_code::eval::expand_braces;
use hookwright_code::shell::is_name;

use crate::budget::Budget;
use crate::policy::MistakeKind;
use crate::policy::pattern::Expression;

type Meaning = Result<Vec<String>, MistakeKind>;

/// The variables that a path may start with, and how a pattern says the same.
const BASES: [(&str, &str); 4] = [
    ("$CLAUDE_PROJECT_DIR", "."),
    ("${CLAUDE_PROJECT_DIR}", "."),
    ("$HOME", "~"),
    ("${HOME}", "~"),
];

const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];

fn never(entry: &str, why: &'static str) -> Meaning {
    Err(MistakeKind::NeverMatches { entry: entry.to_owned(), why })
}

pub fn paths(written: &str) -> Meaning {
    let mut path = written.trim().to_owned();
    for (variable, base) in BASES {
        if let Some(rest) = path.strip_prefix(variable)
            && (rest.is_empty() || rest.starts_with('/'))
        {
            path = format!("{base}{rest}");
        }
    }
    if ["Read", "Edit", "Write"].iter().any(|tool| in_permission_rule(tool, &path).is_some()) {
        return never(written, "give only the path, without the tool's name");
    }
    if path.starts_with('$') {
        return never(written, "only $HOME and $CLAUDE_PROJECT_DIR are filled in");
    }
    if path.contains('\\') {
        return never(written, "a path's names are separated by /");
    }
    let patterns =
        if path.contains('{') { expand_braces(&path, &Budget::default()) } else { vec![path] };
    let is_valid = |pattern: &String| !pattern.is_empty() && glob::Pattern::new(pattern).is_ok();
    if patterns.is_empty() || !patterns.iter().all(is_valid) {
        return Err(MistakeKind::Pattern(written.to_owned()));
    }
    Ok(patterns)
}

pub fn commands(written: &str) -> Meaning {
    let command = in_permission_rule("Bash", written.trim()).unwrap_or(written);
    let words: Vec<_> = command.split_whitespace().collect();
    let Some(first) = words.first() else { return never(written, "it is empty") };
    if first.split_once('=').is_some_and(|(name, _)| is_name(name)) {
        return never(written, "a command is matched without the variables before it");
    }
    if first.starts_with('^') || first.contains("\\s") {
        return never(written, "a command's pattern is no regular expression; `*` is any text");
    }
    let is_operator = |word: &&str| matches!(*word, "|" | "||" | "&&" | ">" | ">>" | "<");
    if !command.contains(['"', '\'']) && words.iter().any(is_operator) {
        let why = "each command of a line is matched by itself, without its redirections";
        return never(written, why);
    }
    // A quote may be the shell's, which the guard has taken off, or part of an argument.
    let command = words.join(" ");
    let mut patterns = Vec::new();
    for quotes in [&['"'][..], &['\''], &['"', '\''], &CURLY_QUOTES] {
        if command.contains(quotes) {
            let unquoted = command.replace(quotes, "");
            if !patterns.contains(&unquoted) {
                patterns.push(unquoted);
            }
        }
    }
    patterns.push(command);
    Ok(patterns)
}

/// Tools may be listed as in a hook's matcher: `Edit|Write`.
pub fn tools(written: &str) -> Meaning {
    let names: Vec<_> = written.split(['|', ',']).map(str::trim).collect();
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '*');
    if names.iter().any(|name| name.is_empty() || !name.chars().all(is_in_name)) {
        return never(written, "give only the tool's name, in which `*` is any text");
    }
    Ok(names.iter().map(|name| name.to_ascii_lowercase()).collect())
}

pub fn branches(written: &str) -> Meaning {
    let name = written.trim();
    let name = name.strip_prefix("refs/heads/").unwrap_or(name);
    if name.is_empty() || name.contains([' ', '^', '|', '\\', '?', '[']) {
        return never(
            written,
            "give one branch's name, in which `*` is any text, or a list of them",
        );
    }
    Ok(vec![name.to_owned()])
}

pub fn expression(written: &str) -> Meaning {
    if written.contains('\u{8}') {
        return never(written, "`\\b` between double quotes is a backspace, so use single quotes");
    }
    Expression::check_syntax(written)?;
    Ok(vec![written.to_owned()])
}

/// The pattern in one of Claude Code's permission rules, such as `Bash(git push *)`.
fn in_permission_rule<'a>(tool: &str, entry: &'a str) -> Option<&'a str> {
    entry.strip_prefix(tool)?.strip_prefix('(')?.strip_suffix(')')
}
