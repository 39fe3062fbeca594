//! The kinds of pattern in `hookwright.toml`. None is compiled until a call needs it.

mod command;
mod expression;
mod path;
mod replacement;

pub use command::{CommandSet, GIT_VALUED_OPTIONS};
pub use expression::{Expression, Unanswerable};
pub use path::{Anchor, PathSet};
pub use replacement::Replacement;

/// Whether an entry of a condition starts with `!`, and the rest of it.
pub fn split_exclusion(entry: &str) -> (bool, &str) {
    entry.strip_prefix('!').map_or((false, entry), |rest| (true, rest))
}

/// The patterns of one condition, some of which may leave out what the others take.
#[derive(Debug)]
pub struct PatternSelection<Set> {
    /// `None` takes everything.
    pub taken: Option<Set>,
    pub left_out: Option<Set>,
}

impl<Set> PatternSelection<Set> {
    /// `None` if there are no entries, and so no condition.
    pub fn new(entries: &[String], make_set: impl Fn(Vec<String>) -> Set) -> Option<Self> {
        if entries.is_empty() {
            return None;
        }
        let set_of = |wanted: bool| {
            let split = entries.iter().map(|entry| split_exclusion(entry));
            let chosen = split.filter(|(is_exclusion, _)| *is_exclusion == wanted);
            let patterns: Vec<_> = chosen.map(|(_, pattern)| pattern.to_owned()).collect();
            (!patterns.is_empty()).then(|| make_set(patterns))
        };
        Some(PatternSelection { taken: set_of(false), left_out: set_of(true) })
    }

    pub fn holds(&self, takes: impl Fn(&Set) -> bool, leaves_out: impl Fn(&Set) -> bool) -> bool {
        self.taken.as_ref().is_none_or(takes) && !self.left_out.as_ref().is_some_and(leaves_out)
    }
}

impl PatternSelection<Vec<String>> {
    /// For patterns in which only `*` is special.
    pub fn holds_for_name(&self, name: &str) -> bool {
        let matches = |patterns: &Vec<String>| {
            patterns.iter().any(|pattern| hookwright_base::text::wildcard_matches(pattern, name))
        };
        self.holds(matches, matches)
    }
}
