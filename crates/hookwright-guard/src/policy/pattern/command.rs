//! Patterns for commands, in which `*` is any text.

use std::ops::Range;
use std::sync::OnceLock;

use hookwright_code::shell::CommandPattern;

use crate::budget::{Budget, COPIED_BYTES};
use crate::effects::CommandRun;

/// The options before git's subcommand that take the next word. No other one does.
pub const GIT_VALUED_OPTIONS: &[&str] =
    &["-C", "-c", "--attr-source", "--config-env", "--git-dir", "--namespace", "--work-tree"];

/// Options that take no value in nearly every program that has them.
const SWITCHES: &[&str] = &["--debug", "--offline", "--quiet", "--silent", "--verbose", "-q"];

/// Some patterns, of which any will do.
#[derive(Debug)]
pub struct CommandSet {
    entries: Vec<CommandPatternEntry>,
}

#[derive(Debug)]
struct CommandPatternEntry {
    written: String,
    compiled: OnceLock<CommandPattern>,
}

impl CommandSet {
    pub fn new(patterns: Vec<String>) -> Self {
        let entry = |written| CommandPatternEntry { written, compiled: OnceLock::new() };
        CommandSet { entries: patterns.into_iter().map(entry).collect() }
    }

    /// Whether a pattern matches these words, joined by spaces, as they are. What loosens the
    /// guard is matched so: an exception for `docker rm *` is not one for `docker -H prod rm`.
    pub fn matches_exactly(&self, line: &str, budget: &Budget) -> bool {
        self.entries.iter().any(|entry| entry.matches(line, budget))
    }

    /// Whether a pattern matches a command, also by its full path and behind its own options.
    pub fn finds(&self, command: &CommandRun, budget: &Budget) -> bool {
        self.entries.iter().any(|entry| entry.finds(command, budget))
    }

    /// What each `*` takes, in the first pattern that matches.
    pub fn captures(&self, line: &str) -> Option<Vec<Range<usize>>> {
        self.entries.iter().find_map(|entry| entry.pattern().captures(line))
    }

    /// Whether a pattern that matches `line` spells `word` out, as `uv run pytest *` does `pytest`.
    pub fn spells_out(&self, word: &str, line: &str, budget: &Budget) -> bool {
        self.entries.iter().any(|entry| {
            entry.plain_words().any(|plain| plain == word) && entry.matches(line, budget)
        })
    }
}

impl CommandPatternEntry {
    fn pattern(&self) -> &CommandPattern {
        self.compiled.get_or_init(|| CommandPattern::new(&self.written))
    }

    /// The words that it starts with, up to the first option or wildcard.
    fn plain_words(&self) -> impl Iterator<Item = &str> {
        let written = self.written.strip_suffix(":*").unwrap_or(&self.written);
        written.split(' ').take_while(|word| !word.starts_with('-') && !word.contains(['*', '\\']))
    }

    fn matches(&self, line: &str, budget: &Budget) -> bool {
        let names_another = self.plain_words().next().is_some_and(|name| !line.starts_with(name));
        budget.spend(1)
            && !names_another
            && budget.spend((line.len() + self.written.len()) / COPIED_BYTES)
            && self.pattern().captures(line).is_some()
    }

    fn finds(&self, command: &CommandRun, budget: &Budget) -> bool {
        if self.matches(&command.line, budget) {
            return true;
        }
        let Some((written_name, arguments)) = command.words.split_first() else { return false };
        let mut plain_words = self.plain_words();
        let name = plain_words.next();
        // macOS finds a program whatever the case of its name.
        if !name.is_some_and(|name| name.eq_ignore_ascii_case(command.program())) {
            return written_name.contains('/')
                && budget.spend(command.line.len() / COPIED_BYTES)
                && self.matches(&command.words.join(" "), budget);
        }
        if !budget.spend(command.line.len()) {
            return false;
        }

        // Find the pattern's subcommands among the arguments, passing over the options between.
        let mut start = name.unwrap_or_default().to_owned();
        let mut places = vec![0];
        for (depth, subcommand) in plain_words.enumerate() {
            let is_before_git_verb = depth == 0 && command.program() == "git";
            places = operand_places(arguments, &places, is_before_git_verb);
            places.retain(|place| arguments[*place] == subcommand);
            for place in &mut places {
                *place += 1;
            }
            start.extend([" ", subcommand]);
            if places.is_empty() || !budget.spend(arguments.len()) {
                return false;
            }
        }
        places.iter().any(|place| {
            let rest = arguments[*place..].join(" ");
            budget.spend(rest.len()) && self.matches(format!("{start} {rest}").trim_end(), budget)
        })
    }
}

/// Where the next operand may be, from each of `starts`. There can be several places, because
/// the word after an option that is not known may or may not be its value.
fn operand_places(arguments: &[String], starts: &[usize], is_before_git_verb: bool) -> Vec<usize> {
    let mut is_reached = vec![false; arguments.len() + 2];
    for start in starts {
        is_reached[*start] = true;
    }
    let mut places = Vec::new();
    for (place, word) in arguments.iter().enumerate() {
        if !is_reached[place] {
            continue;
        }
        // `cargo +nightly publish` names a toolchain in the place of an option.
        if !word.starts_with(['-', '+']) {
            places.push(place);
        } else if is_before_git_verb {
            let width = if GIT_VALUED_OPTIONS.contains(&word.as_str()) { 2 } else { 1 };
            is_reached[place + width] = true;
        } else {
            let is_whole = word.contains('=')
                || word.starts_with('+')
                || word.starts_with("--no-")
                || SWITCHES.contains(&word.as_str());
            is_reached[place + 1] = true;
            is_reached[place + 2] |= !is_whole;
        }
    }
    places
}
