//! The `to` of a rewrite: a command in which each unquoted `*` stands for captured text.

use hookwright_code::shell::{CommandPattern, Script, parse};

use super::split_exclusion;

#[derive(Debug)]
pub struct Replacement {
    written: String,
    script: Script,
    /// Where the stars that stand for captured text are in `written`.
    stars: Vec<usize>,
}

impl Replacement {
    pub fn new(written: &str) -> Replacement {
        let written = written.trim().to_owned();
        let script = parse(&written);
        let mut stars = Vec::new();
        for word in script.commands().iter().flat_map(|command| &command.words) {
            for part in word.parts.iter().filter(|part| !part.quoted && part.text().is_some()) {
                let text = written.get(part.span.clone()).unwrap_or_default();
                stars.extend(text.match_indices('*').map(|(at, _)| part.span.start + at));
            }
        }
        stars.sort_unstable();
        stars.dedup();
        Replacement { written, script, stars }
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// Why it cannot take the place of what these patterns match, if it cannot.
    pub fn flaw(&self, patterns: &[String]) -> Option<&'static str> {
        if self.script.problem.is_some() || self.script.statements.is_empty() {
            return Some("has a `to` that is not a valid command");
        }
        for pattern in patterns.iter().filter(|pattern| !split_exclusion(pattern).0) {
            let captured = CommandPattern::new(pattern).wildcards();
            if self.stars.len() > captured {
                return Some("has more stars in `to` than in its `command`");
            }
            if self.stars.len() < captured && self.written.matches('*').count() > self.stars.len() {
                return Some("has a quoted `*` in `to`; captured text keeps its own quotes");
            }
        }
        None
    }

    /// Whether it is one simple command and no more, and so means the same wherever it is put.
    pub fn is_one_command(&self) -> bool {
        let [only] = self.script.statements.as_slice() else { return false };
        only.command().is_some() && !only.background && only.span == (0..self.written.len())
    }

    /// Whether it starts by setting a variable, which only the start of a command can do.
    pub fn sets_variables(&self) -> bool {
        self.script.commands().first().is_some_and(|command| !command.assignments.is_empty())
    }

    /// The command, with these texts for its stars.
    pub fn fill(&self, captured: &[&str]) -> String {
        let mut filled = String::new();
        let mut copied = 0;
        for (star, text) in self.stars.iter().zip(captured) {
            let mut before = &self.written[copied..*star];
            copied = star + 1;
            let after = &self.written[copied..];
            // A whole word that is empty takes its space along.
            if text.is_empty() && (after.is_empty() || after.starts_with(' ')) {
                before = before.strip_suffix(' ').unwrap_or(before);
            }
            filled.extend([before, text]);
        }
        filled + &self.written[copied..]
    }
}
