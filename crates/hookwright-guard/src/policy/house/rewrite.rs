//! Rewriting the commands that a rule matches, and keeping every other byte of the line.

use std::ops::Range;

use hookwright_code::shell::{Statement, Word, parse};

use super::branch::Branches;
use super::conditions::ConditionTrial;
use super::{Call, Conditions, ground};
use crate::budget::STEP;
use crate::effects::{CommandRun, Effects};
use crate::judge::Judge;
use crate::objection::Ground;
use crate::policy::RuleInPolicy;
use crate::policy::pattern::{CommandSet, Replacement};
use crate::text::file_name;

/// What one rule makes of a line.
pub(crate) enum Rewritten {
    No,
    AwaitsApproval,
    Into(String),
}

/// New text for a range of the line.
#[derive(PartialEq)]
struct Edit {
    range: Range<usize>,
    text: String,
}

/// Applies one rule to the line that `judge` has followed. A match that cannot be rewritten in
/// place is objected to.
pub(crate) fn rewrite(
    judge: &mut Judge,
    call: Call,
    order: usize,
    entry: RuleInPolicy,
    conditions: &Conditions,
) -> Rewritten {
    let trial = ConditionTrial { judge, call, branches: &Branches::default() };
    if trial.hits(conditions).iter().all(|hit| hit.doubt.is_some()) {
        return Rewritten::No;
    }
    if entry.awaits_approval() {
        return Rewritten::AwaitsApproval;
    }
    let patterns = conditions.command.as_ref().and_then(|selection| selection.taken.as_ref());
    let (Some(patterns), Some(to), Some(line)) =
        (patterns, &entry.rule.to, call.input["command"].as_str())
    else {
        return Rewritten::No;
    };
    let ground = ground(entry, order);
    let rewriter = Rewriter { line, patterns, to: Replacement::new(to), effects: &judge.effects };
    let mut matched = trial.commands(conditions);
    matched.retain(|run| {
        !judge.is_excepted(&ground, &run.site, None) && !rewriter.is_result(run, judge)
    });

    let script = parse(line);
    let mut statements = Vec::new();
    // PowerShell has another syntax, so nothing in it is rewritten.
    if call.tool != "PowerShell" && script.problem.is_none() {
        script.walk(&mut |statement| statements.push(statement));
    }
    let mut edits: Vec<Edit> = Vec::new();
    for run in matched {
        let is_affordable =
            judge.budget.spend(STEP + line.len() / STEP + statements.len() + edits.len());
        let found = if is_affordable { rewriter.edits(run, &statements) } else { Vec::new() };
        let overlaps = |new: &Edit| {
            let crosses =
                |old: &Edit| old.range.start < new.range.end && new.range.start < old.range.end;
            edits.iter().any(|old| old != new && crosses(old))
        };
        if found.is_empty() || found.iter().any(overlaps) {
            let message = entry.rule.message.as_deref().unwrap_or_default();
            let advice = format!("Write it as `{}`. {message}", rewriter.advice(run));
            let site = run.site.clone();
            let deed = "matches this rule, but cannot be rewritten in place";
            judge.raise(&Ground { advice: &advice, ..ground }, &site, None, deed);
            return Rewritten::No;
        }
        for edit in found {
            // A command in a loop is in the record once for each round.
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
    }

    edits.sort_by_key(|edit| edit.range.start);
    let mut rewritten = String::new();
    let mut copied = 0;
    for edit in &edits {
        rewritten.extend([&line[copied..edit.range.start], &edit.text]);
        copied = edit.range.end;
    }
    rewritten += &line[copied..];
    if rewritten == line { Rewritten::No } else { Rewritten::Into(rewritten) }
}

struct Rewriter<'a> {
    line: &'a str,
    patterns: &'a CommandSet,
    to: Replacement,
    effects: &'a Effects,
}

impl Rewriter<'_> {
    /// Whether a command is already what the rule would make of it. That can be so where `to`
    /// matches the rule's own pattern, as `uv run pytest *` and `pytest -q *` do `pytest *`.
    fn is_result(&self, run: &CommandRun, judge: &Judge) -> bool {
        let words: Vec<_> = self.to.as_str().split_whitespace().collect();
        let matches_from =
            |start: usize| self.patterns.captures(&words[start..].join(" ")).is_some();
        match (0..words.len()).find(|start| matches_from(*start)) {
            None => false,
            Some(0) => CommandSet::new(vec![words.join(" ")]).finds(run, judge.budget),
            Some(_) => {
                let mut launchers = self.effects.with_launchers(run).skip(1);
                launchers.any(|launcher| launcher.program() == file_name(words[0]))
            }
        }
    }

    /// The edits for the places where a command is written in the line. There is none for one that
    /// comes from a quoted script, a variable or a file.
    fn edits(&self, run: &CommandRun, statements: &[&Statement]) -> Vec<Edit> {
        let part = &run.site.part;
        // In `sudo npm install`, the statement's name is that of the outermost launcher.
        let outermost = self.effects.with_launchers(run).last().unwrap_or(run);
        let is_in_line = *part.source == *self.line && *outermost.site.part.source == *self.line;
        if !is_in_line || run.site.script.is_some() {
            return Vec::new();
        }
        let mut edits = Vec::new();
        for statement in statements {
            let is_in_part =
                part.span.start <= statement.span.start && statement.span.end <= part.span.end;
            let Some(command) = statement.command() else { continue };
            if !is_in_part || !may_stand_for(&command.words, outermost) {
                continue;
            }
            let words = &command.words;
            let starts = if run.launcher.is_some() { 1..words.len() } else { 0..1 };
            let Some(start) = starts.into_iter().find(|start| may_stand_for(&words[*start..], run))
            else {
                continue;
            };
            match self.edit(statement, &words[start..]) {
                Some(edit) if start == 0 || !self.to.sets_variables() => edits.push(edit),
                _ => return Vec::new(),
            }
        }
        edits
    }

    /// Matches some words as they are written, so that what a `*` takes keeps its quotes.
    fn edit(&self, statement: &Statement, words: &[Word]) -> Option<Edit> {
        let range = words.first()?.span.start..words.last()?.span.end;
        let is_whole_line = self.line.get(range.clone())? == self.line.trim();
        let has_redirection_inside =
            statement.redirects.iter().any(|redirect| range.contains(&redirect.span.start));
        if has_redirection_inside || !(self.to.is_one_command() || is_whole_line) {
            return None;
        }
        let written: Vec<_> =
            words.iter().map(|word| self.line.get(word.span.clone())).collect::<Option<_>>()?;
        let mut captured = Vec::new();
        for capture in self.patterns.captures(&written.join(" "))? {
            captured
                .push(self.line.get(cut_at(words, capture.start)?..cut_at(words, capture.end)?)?);
        }
        Some(Edit { range, text: self.to.fill(&captured) })
    }

    /// What to write instead, with the command's own arguments where they are known.
    fn advice(&self, run: &CommandRun) -> String {
        match self.patterns.captures(&run.line) {
            Some(captures) => {
                let captured: Vec<_> = captures.into_iter().map(|range| &run.line[range]).collect();
                self.to.fill(&captured)
            }
            None => self.to.as_str().to_owned(),
        }
    }
}

/// Whether some words can be the source of a command: they agree with it as far as they are plain.
fn may_stand_for(words: &[Word], run: &CommandRun) -> bool {
    if words.first().and_then(Word::literal).is_none() {
        return false;
    }
    for (index, word) in words.iter().enumerate() {
        match word.literal() {
            Some(text) if !word.has_braces() => {
                if run.words.get(index).is_none_or(|ran| *ran != text) {
                    return false;
                }
            }
            // From here on, one word may have become several.
            _ => return true,
        }
    }
    // `xargs` adds words of its own.
    words.len() == run.words.len() || run.launcher.is_some()
}

/// The place in the line of an offset in `words` joined by single spaces. `None` if a cut there
/// would go through quotes or an expansion, and so change what the rest means.
fn cut_at(words: &[Word], mut offset: usize) -> Option<usize> {
    for word in words {
        if offset <= word.span.len() {
            let place = word.span.start + offset;
            let mut plain = word.parts.iter().filter(|part| !part.quoted && part.text().is_some());
            let is_clean = offset == 0
                || offset == word.span.len()
                || plain.any(|part| (part.span.start..=part.span.end).contains(&place));
            return is_clean.then_some(place);
        }
        offset -= word.span.len() + 1;
    }
    None
}
