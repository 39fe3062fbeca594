//! `grep` and its relatives.

use hookwright_code::shell::Arguments;

use super::env_files::finds_only_plain_settings;
use super::{Call, Program};
use crate::budget::Budget;
use crate::files::{Access, Entry};
use crate::text::{DEEP, SOME, STAR, as_glob, derived_from, filtered, narrowed};
use hookwright_code::eval::expand_braces;

/// The options that take a value.
#[rustfmt::skip]
pub const GREP: &[&str] = &[
    "A", "B", "C", "D", "d", "e", "f", "m", "after-context", "before-context", "context", "exclude",
    "exclude-dir", "exclude-from", "file", "include", "max-count", "regexp",
];
#[rustfmt::skip]
const RIPGREP: &[&str] = &[
    "A", "B", "C", "E", "M", "T", "d", "e", "f", "g", "j", "m", "r", "t", "after-context",
    "before-context", "color", "context", "file", "glob", "iglob", "ignore", "ignore-file",
    "max-columns", "max-count", "max-depth", "regexp", "replace", "sort", "type", "type-not",
];

/// The longest name that a file may have.
const MAX_NAME: usize = 255;

/// The options with which only a count, a file's name or a status comes of a search.
const SILENT: &[&str] = &["c", "l", "q", "count", "files-with-matches", "quiet"];
/// The options that make a search show no more than it would without them.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "E", "F", "H", "R", "e", "g", "h", "i", "n", "o", "r", "s", "w", "extended-regexp", "glob", "hidden",
    "ignore-case", "include", "only-matching", "recursive", "regexp",
];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "grep" | "egrep" | "fgrep" | "rgrep" | "zgrep" | "ugrep" => |call| search(call, GREP),
        "rg" | "ag" | "ack" => |call| search(call, RIPGREP),
        _ => return None,
    })
}

pub fn search(call: &mut Call, valued: &[&str]) {
    let arguments = call.arguments(valued);
    let lists_files = arguments.has(&["files"]);
    let has_pattern = !(lists_files || arguments.has(&["e", "f", "regexp", "file"]));
    let paths = arguments.operands.get(usize::from(has_pattern)..).unwrap_or_default();
    let roots = if paths.is_empty() { &["."][..] } else { paths };
    let mut text = String::new();
    if !lists_files {
        call.files(Access::Read, arguments.values(&["f", "file"]));
        let access = if shows_only_names(&arguments) { Access::Peek } else { Access::Search };
        let (plain, others): (Vec<_>, Vec<_>) =
            paths.iter().copied().partition(|path| finds_only_plain_settings(call, path));
        call.files(Access::Peek, plain);
        if paths.is_empty() || !others.is_empty() {
            text = call.input(access, &others);
        }
        for glob in arguments.values(&["g", "glob", "iglob", "include"]) {
            for root in roots {
                let selected = selected_by(root, glob, call.budget());
                call.files(access, selected.iter().map(String::as_str));
            }
        }
    }
    if lists_files || arguments.has(&["l", "L", "files-with-matches", "files-without-match"]) {
        print_found(call, paths, &text, arguments.has(&["r", "R", "recursive"]) || valued != GREP);
    } else if arguments.has(SILENT) || shows_only_names(&arguments) {
        call.print_line(&derived_from([&*text]));
    } else if arguments.has(&["o", "only-matching"]) {
        call.print_line(&filtered(&text));
    } else if arguments.has(&["v", "invert-match"]) {
        call.print(&text);
    } else {
        let pattern = arguments.value(&["e", "regexp"]).or(arguments.operands.first().copied());
        for line in text.lines() {
            call.print_line(&matching(line, pattern.unwrap_or_default()));
        }
    }
}

/// Whether a search of `NAME=value` lines tells only which names there are, as `grep -q '^KEY='`
/// and `grep -o '^[A-Z_]*='` do.
fn shows_only_names(arguments: &Arguments) -> bool {
    let is_safe = |pattern: &str| {
        let pattern = pattern.replace("\\|", "|").replace("\\+", "+");
        if arguments.has(SILENT) {
            // `NAME=.` asks only whether there is a value.
            let names = pattern.split('|').map(|name| name.trim_end_matches(['.', '+', '*', '$']));
            return names
                .map(|name| name.trim_start_matches('^').trim_end_matches('='))
                .all(is_names);
        }
        let names = pattern.strip_prefix('^').map(|rest| rest.strip_suffix('=').unwrap_or(rest));
        let is_safe_to_show = |names: &str| match names.strip_prefix('(') {
            Some(group) => group.strip_suffix(')').is_some_and(|alternatives| {
                alternatives.split('|').all(|name| is_names(name) && !name.contains(')'))
            }),
            None => is_names(names),
        };
        arguments.has(&["o", "only-matching"]) && names.is_some_and(is_safe_to_show)
    };
    let first_operand =
        if arguments.has(&["e", "regexp"]) { None } else { arguments.operands.first().copied() };
    arguments.options.iter().all(|(name, _)| SILENT.contains(name) || NEUTRAL.contains(name))
        && arguments.values(&["e", "regexp"]).chain(first_operand).all(is_safe)
}

/// Whether a regular expression is made only of what the names of variables are made of.
fn is_names(pattern: &str) -> bool {
    let without_ranges = pattern.replace("A-Z", "").replace("a-z", "").replace("0-9", "");
    without_ranges.chars().all(|c| c.is_ascii_alphanumeric() || "_[]()+*".contains(c))
}

/// What is left of a line that may stand for many names, once it has matched a regular expression.
fn matching(line: &str, pattern: &str) -> String {
    let start = match line.strip_suffix(STAR) {
        Some(start) if pattern.len() < MAX_NAME => start,
        _ => return line.to_owned(),
    };
    let name = pattern.trim_start_matches('^').trim_end_matches('$').replace("\\.", ".");
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) {
        return format!("{start}{SOME}");
    }
    let any = |is_anchored| if is_anchored { String::new() } else { STAR.into() };
    let start = if name.starts_with('.') { start.trim_end_matches('.') } else { start };
    format!("{start}{}{name}{}", any(pattern.starts_with('^')), any(pattern.ends_with('$')))
}

fn print_found(call: &mut Call, paths: &[&str], text: &str, is_recursive: bool) {
    match paths {
        [] if is_recursive => call.print_line(&format!("./{DEEP}/{SOME}")),
        [] => call.print_line(&derived_from([text])),
        _ => {
            for path in paths {
                let is_entered = is_recursive
                    && call.matches(path).iter().any(|found| call.look(found) != Entry::File);
                call.print_line(&if is_entered {
                    format!("{path}/{SOME}")
                } else {
                    narrowed(path)
                });
            }
        }
    }
}

/// The paths that a filter such as `--glob '*.{a,b}'` picks out under a directory.
pub fn selected_by(directory: &str, glob: &str, budget: &Budget) -> Vec<String> {
    let globs = expand_braces(glob, budget);
    let wanted =
        globs.iter().flat_map(|globs| globs.split(',')).filter(|glob| !glob.starts_with('!'));
    wanted
        .take_while(|_| budget.spend(1 + directory.len()))
        .map(|glob| format!("{directory}/{DEEP}/{}", as_glob(glob.trim_start_matches("**/"))))
        .collect()
}
