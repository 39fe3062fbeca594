//! Stopping a command that would print a secret variable of the environment.
//!
//! The shell evaluator gives such a variable's value the mark [`SECRET`], which follows it through
//! pipes and substitutions. Handing it to a program is fine, and showing it is not.

use std::cell::RefCell;

use hookwright_base::secrets::{is_secret_variable, may_name_secret};
use hookwright_code::shell::is_name;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::plain_label;
use crate::Rule;
use crate::files::Machine;
use crate::judge::Judge;
use crate::programs::Call;
use crate::text::{HARMLESS_LENGTH, SECRET, UNKNOWN, has_marks};

/// A longer pattern is not compiled, and is taken to match.
const LONGEST_PATTERN: usize = 512;
/// What a program prints of credentials is no longer than this.
const SHORT_INPUT: usize = 256;
/// What compiling a pattern costs of the call's budget.
const PATTERN_COST: usize = 50_000;

/// The names of the secret variables that a call has expanded so far.
#[derive(Default)]
pub(crate) struct ExpandedSecrets(RefCell<Vec<String>>);

impl ExpandedSecrets {
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }
}

impl Judge<'_> {
    /// Whether this is a secret that the model does not know already, as it does one that it set.
    pub(crate) fn is_secret_variable(&self, name: &str, value: &str) -> bool {
        let is_inherited =
            self.guard.context.variables.get(name).is_some_and(|inherited| inherited == value);
        if !is_inherited
            || !matches!(self.machine, Machine::Local)
            || !is_secret_variable(name, value)
        {
            return false;
        }
        let mut names = self.expanded_secrets.0.borrow_mut();
        if !names.iter().any(|noted| noted == name) {
            names.push(name.to_owned());
        }
        true
    }

    /// Objects to showing text that has the mark [`SECRET`], and says whether a variable is why.
    pub(crate) fn print_secret_variable(&mut self, text: &str) -> bool {
        let names = self.expanded_secrets.0.borrow();
        let is_shown = |name: &&String| text.contains(&self.guard.context.variables[*name]);
        // After a filter such as `base64`, only the mark is left.
        let Some(name) = names.iter().find(is_shown).or(names.last()) else { return false };
        let deed = format!("would print the secret in ${}", plain_label(name));
        drop(names);
        self.object(Rule::SecretVariable, &deed);
        true
    }
}

/// What a filter lets through of an input that has secrets in it, if that is less than all.
pub(crate) fn filtered_input(call: &mut Call) -> Option<String> {
    // A long input is searched only if a variable may be in it, as this is done for each command.
    let may_be_secret =
        call.shell.stdin.len() <= SHORT_INPUT || !call.shell.observer.expanded_secrets.is_empty();
    if !may_be_secret {
        return None;
    }
    let input = call.stdin();
    if !input.contains(SECRET) {
        return None;
    }
    if hides_values(call) {
        return Some(format!("{UNKNOWN}\n"));
    }
    if !matches!(call.name, "grep" | "egrep" | "fgrep" | "rg" | "select-string") {
        return None;
    }
    let search = LineSearch::of(call)?;
    let may_pass = |line: &&str| match line.strip_suffix(SECRET) {
        Some(known) if !known.is_empty() && !has_marks(known) => {
            search.regex.is_match(known) != search.is_inverted
        }
        _ => true,
    };
    Some(input.lines().filter(may_pass).flat_map(|line| [line, "\n"]).collect())
}

/// Whether a filter keeps no more of a `NAME=value` line than its name, or the start of a value.
pub(crate) fn hides_values(call: &Call) -> bool {
    let is_short = |count: &str| count.parse().is_ok_and(|count: usize| count <= HARMLESS_LENGTH);
    match call.name {
        "cut" => {
            let arguments =
                call.arguments(&["b", "c", "d", "f", "bytes", "characters", "delimiter", "fields"]);
            let start = arguments
                .value(&["b", "c", "bytes", "characters"])
                .map(|range| range.strip_prefix("1-").or(range.strip_prefix('-')));
            let keeps_name = arguments.value(&["d", "delimiter"]) == Some("=")
                && arguments.value(&["f", "fields"]) == Some("1")
                && !arguments.has(&["complement"]);
            keeps_name || start.flatten().is_some_and(is_short)
        }
        "head" | "tail" => call
            .arguments(&["c", "n", "bytes", "lines"])
            .value(&["c", "bytes"])
            .is_some_and(|count| !count.starts_with('+') && is_short(count)),
        "sed" => {
            let arguments = call.arguments(&["e", "f", "expression", "file"]);
            let scripts: Vec<_> = arguments.values(&["e", "f", "expression", "file"]).collect();
            let scripts = if scripts.is_empty() {
                arguments.operands.get(..1).unwrap_or_default()
            } else {
                &scripts
            };
            matches!(scripts, [script] if replaces_values(script, arguments.has(&["n", "quiet"])))
        }
        "awk" | "gawk" | "mawk" => {
            let arguments = call.arguments(&["F", "v"]);
            let program = arguments.operands.first().copied().unwrap_or_default();
            let shown = program.replace("length($2)", "").replace("$1", "");
            arguments.value(&["F"]) == Some("=")
                && program.contains("print")
                && program.contains("$1")
                && !shown.contains('$')
        }
        _ => false,
    }
}

/// Whether a `sed` script puts other text in the place of every value, as `s/=.*/=hidden/` does.
///
/// If it is quiet, only the lines that it changes are printed, so it need not match every name.
fn replaces_values(script: &str, is_quiet: bool) -> bool {
    let script = script.replace('\\', "");
    let mut rest = script.strip_prefix('s').unwrap_or_default().chars();
    let Some(delimiter) = rest.next() else { return false };
    let [pattern, replacement, flags] = rest.as_str().split(delimiter).collect::<Vec<_>>()[..]
    else {
        return false;
    };
    let pattern = pattern.trim_end_matches('$');
    // The end of the line must be matched outside any group, or the replacement could bring it back.
    let Some(start) = pattern.strip_suffix(".*").or(pattern.strip_suffix(".+")) else {
        return false;
    };
    let outside_classes = start.split('[').map(|piece| piece.rsplit(']').next().unwrap_or(piece));
    let takes_any_name = !outside_classes.flat_map(str::chars).any(char::is_alphanumeric);
    start.contains('=')
        && (takes_any_name || is_quiet)
        && !start.ends_with("*)")
        && !replacement.contains('&')
        && flags.chars().all(|flag| "gpI".contains(flag))
}

/// What a `grep` picks lines by.
pub(crate) struct LineSearch {
    pub regex: Regex,
    pub is_inverted: bool,
    /// Whether it looks only for settings whose names are plain, as `^PORT=` does.
    pub is_for_plain_name: bool,
}

impl LineSearch {
    pub fn of(call: &Call) -> Option<Self> {
        let arguments = call.arguments(&["A", "B", "C", "e", "f", "m", "regexp"]);
        // With context or patterns from a file, any line may be shown.
        if arguments.has(&[
            "A",
            "B",
            "C",
            "f",
            "P",
            "after-context",
            "before-context",
            "context",
            "file",
        ]) {
            return None;
        }
        let mut patterns: Vec<_> = arguments.values(&["e", "regexp"]).collect();
        if patterns.is_empty() {
            patterns.push(arguments.operands.first()?);
        }
        let is_fixed = call.name == "fgrep" || arguments.has(&["F", "fixed-strings"]);
        let is_basic = call.name == "grep" && !arguments.has(&["E", "extended-regexp"]);
        let is_for_plain_name = patterns.iter().all(|pattern| {
            let name = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('='));
            name.is_some_and(|name| is_name(name) && !may_name_secret(name))
        });
        let mut alternatives = Vec::new();
        for pattern in patterns {
            if has_marks(pattern)
                || pattern.len() > LONGEST_PATTERN
                || !call.shell.observer.budget.spend(PATTERN_COST)
            {
                return None;
            }
            alternatives.push(if is_fixed {
                regex_syntax::escape(pattern)
            } else if is_basic {
                from_basic(pattern)
            } else {
                pattern.to_owned()
            });
        }
        let mut pattern = format!("(?:{})", alternatives.join("|"));
        if arguments.has(&["x", "line-regexp"]) {
            pattern = format!("^{pattern}$");
        } else if arguments.has(&["w", "word-regexp"]) {
            pattern = format!(r"\b{pattern}\b");
        }
        let ignores_case =
            call.name == "select-string" || arguments.has(&["i", "ignore-case", "S", "smart-case"]);
        let regex = Regex::builder()
            .syntax(syntax::Config::new().case_insensitive(ignores_case))
            .build(&pattern)
            .ok()?;
        Some(Self { regex, is_for_plain_name, is_inverted: arguments.has(&["v", "invert-match"]) })
    }
}

/// A basic regular expression as an extended one. There, a backslash makes these characters special.
fn from_basic(pattern: &str) -> String {
    const SWAPPED: &str = "|+?(){}";
    let mut extended = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some(special) if SWAPPED.contains(special) => extended.push(special),
                escaped => extended.extend([c].into_iter().chain(escaped)),
            },
            _ if SWAPPED.contains(c) => extended.extend(['\\', c]),
            _ => extended.push(c),
        }
    }
    extended
}
