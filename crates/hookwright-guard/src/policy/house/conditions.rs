//! The conditions of a house rule, and the parts of a call at which they all hold.

use std::sync::Arc;

use serde_json::Value;

use super::Call;
use super::added::adds_match;
use super::branch::Branches;
use crate::budget::{Budget, COPIED_BYTES};
use crate::effects::{CommandRun, FileAccess, Site};
use crate::files::without_everything;
use crate::judge::Judge;
use crate::policy::HouseRule;
use crate::policy::pattern::{
    Anchor, CommandSet, Expression, PathSet, PatternSelection, Unanswerable,
};

/// A condition that the rule does not have is `None`, or empty.
#[derive(Debug)]
pub(crate) struct Conditions {
    pub(super) command: Option<PatternSelection<CommandSet>>,
    pub(super) read: Option<PatternSelection<PathSet>>,
    pub(super) write: Option<PatternSelection<PathSet>>,
    pub(super) tool: Option<PatternSelection<Vec<String>>>,
    pub(super) branch: Option<PatternSelection<Vec<String>>>,
    pub(super) content: Vec<Expression>,
    pub(super) input: Vec<Expression>,
    pub(super) prompt: Vec<Expression>,
}

impl Conditions {
    pub fn new(rule: &HouseRule, anchor: &Arc<Anchor>) -> Conditions {
        let paths =
            |entries| PatternSelection::new(entries, |patterns| PathSet::new(patterns, anchor));
        let expressions = |entries: &[String], is_for_lines| {
            entries.iter().map(|written| Expression::new(written, is_for_lines)).collect()
        };
        Conditions {
            command: PatternSelection::new(&rule.command, CommandSet::new),
            read: paths(&rule.read),
            write: paths(&rule.write),
            tool: PatternSelection::new(&rule.tool, |names| names),
            branch: PatternSelection::new(&rule.branch, |names| names),
            content: expressions(&rule.content, true),
            input: expressions(&rule.input, false),
            prompt: expressions(&rule.prompt, false),
        }
    }

    pub(super) fn is_for_tool(&self, tool: &str) -> bool {
        self.tool.as_ref().is_none_or(|tools| tools.holds_for_name(&tool.to_ascii_lowercase()))
    }

    /// Outside git, and with a detached `HEAD`, no condition on the branch holds.
    pub(super) fn is_on_branch(&self, branch: impl FnOnce() -> Option<String>) -> bool {
        let Some(wanted) = &self.branch else { return true };
        branch().is_some_and(|branch| wanted.holds_for_name(&branch))
    }
}

/// A part of a call at which a rule holds.
pub(super) struct Hit {
    pub site: Site,
    pub path: Option<String>,
    /// Completes a sentence about that part of the call.
    pub deed: String,
    /// Why there is no telling whether the rule's regular expression holds, if there is not.
    pub doubt: Option<Unanswerable>,
}

impl Hit {
    pub fn of_command(command: &CommandRun, deed: String) -> Hit {
        Hit { site: command.site.clone(), path: None, deed, doubt: None }
    }

    pub fn of_file(file: &FileAccess, deed: String) -> Hit {
        Hit { site: file.site.clone(), path: Some(file.real.clone()), deed, doubt: None }
    }
}

/// One call, for rules to be tried on.
pub(super) struct ConditionTrial<'t, 'a> {
    pub judge: &'t Judge<'a>,
    pub call: Call<'t>,
    pub branches: &'t Branches,
}

impl<'t> ConditionTrial<'t, '_> {
    /// Where all conditions hold. That is at each added text if the rule is about content, else at
    /// each file if it is about files, else at each command, else at the call as a whole.
    ///
    /// The cheap conditions come first, so that an expression is rarely compiled.
    pub fn hits(&self, conditions: &Conditions) -> Vec<Hit> {
        if !conditions.prompt.is_empty() || !conditions.is_for_tool(self.call.tool) {
            return Vec::new();
        }
        let commands = self.commands(conditions);
        if conditions.command.is_some() && commands.is_empty() {
            return Vec::new();
        }
        let read = self.files(conditions, conditions.read.as_ref(), false);
        if conditions.read.is_some() && read.is_empty() {
            return Vec::new();
        }
        let of_file = |file: &FileAccess| {
            Hit::of_file(file, format!("would {} {}", file.access.verb(), file.real))
        };
        let mut hits = if !conditions.content.is_empty() {
            self.additions(conditions)
        } else if conditions.write.is_some() {
            self.files(conditions, conditions.write.as_ref(), true)
                .into_iter()
                .map(of_file)
                .collect()
        } else if conditions.read.is_some() {
            read.into_iter().map(of_file).collect()
        } else if conditions.command.is_some() {
            commands.iter().map(|run| Hit::of_command(run, "matches this rule".into())).collect()
        } else {
            self.whole_call(conditions)
        };
        if !hits.is_empty() && !conditions.input.is_empty() {
            let mut texts = Vec::new();
            add_texts(self.call.input, &mut texts);
            match any_matches(&conditions.input, &texts, self.judge.budget) {
                Ok(true) => {}
                Ok(false) => hits.clear(),
                Err(doubt) => {
                    hits.truncate(1);
                    hits[0].doubt = Some(doubt);
                }
            }
        }
        hits
    }

    /// The commands for which the conditions `command` and `branch` hold.
    pub fn commands(&self, conditions: &Conditions) -> Vec<&'t CommandRun> {
        let Some(selection) = &conditions.command else { return Vec::new() };
        let Judge { effects, budget, .. } = self.judge;
        let mut found = Vec::new();
        for command in &effects.commands {
            // What is left out takes along all that it runs, as `uv run` does `python`.
            let is_left_out = |set: &CommandSet| {
                effects.with_launchers(command).any(|run| set.finds(run, budget))
            };
            if budget.spend(1)
                && selection.holds(|set| set.finds(command, budget), is_left_out)
                && conditions.is_on_branch(|| self.branches.of_command(self.judge, command))
            {
                found.push(command);
            }
        }
        found
    }

    fn files(
        &self,
        conditions: &Conditions,
        selection: Option<&PatternSelection<PathSet>>,
        changes: bool,
    ) -> Vec<&'t FileAccess> {
        let Some(selection) = selection else { return Vec::new() };
        let files = self.judge.effects.files.iter().filter(|file| file.access.changes() == changes);
        files
            .filter(|file| self.selects(selection, file) && self.is_on_branch(conditions, file))
            .collect()
    }

    fn additions(&self, conditions: &Conditions) -> Vec<Hit> {
        let mut hits = Vec::new();
        for addition in &self.judge.effects.additions {
            let file = &addition.file;
            let is_selected =
                conditions.write.as_ref().is_none_or(|paths| self.selects(paths, file));
            if !is_selected || !self.is_on_branch(conditions, file) {
                continue;
            }
            let doubt = match adds_match(addition, &conditions.content, self.judge) {
                Ok(false) => continue,
                Ok(true) => None,
                Err(doubt) => Some(doubt),
            };
            // The text is not quoted, since rules are often about secrets.
            let deed = format!("would add text that this rule matches to {}", file.real);
            hits.push(Hit { doubt, ..Hit::of_file(file, deed) });
        }
        hits
    }

    fn whole_call(&self, conditions: &Conditions) -> Vec<Hit> {
        let judge = self.judge;
        // A tool that changes one file runs where that file is.
        let is_on_branch = match judge.effects.files.as_slice() {
            [only] if judge.effects.commands.is_empty() => self.is_on_branch(conditions, only),
            _ => conditions.is_on_branch(|| self.branches.at(judge, &judge.start, 0)),
        };
        if !is_on_branch {
            return Vec::new();
        }
        vec![Hit { site: judge.site(), path: None, deed: "matches this rule".into(), doubt: None }]
    }

    pub fn selects(&self, selection: &PatternSelection<PathSet>, file: &FileAccess) -> bool {
        let is_left_out = |set: &PathSet| {
            set.matches(&file.real)
                || self.judge.as_in_project(&file.real).is_some_and(|path| set.matches(&path))
        };
        selection.holds(|set| is_in(self.judge, file, set), is_left_out)
    }

    /// With a `command`, the branch is that command's, and has been tested with it.
    fn is_on_branch(&self, conditions: &Conditions, file: &FileAccess) -> bool {
        conditions.command.is_some()
            || conditions.is_on_branch(|| self.branches.of_file(self.judge, file))
    }
}

/// Whether an access reaches a file of the set, by any of the file's names.
pub(super) fn is_in(judge: &Judge, file: &FileAccess, set: &PathSet) -> bool {
    let covers = |path: &str| {
        // `rm src/*` empties `src`, and removing a directory removes what is in it.
        let whole = without_everything(path);
        judge.budget.spend(set.len() * (1 + path.len() / (COPIED_BYTES * COPIED_BYTES)))
            && (set.matches(whole) || (file.access.removes() && set.has_one_inside(whole)))
    };
    file.names()
        .any(|path| covers(path) || judge.as_in_project(path).is_some_and(|path| covers(&path)))
}

pub(super) fn any_matches(
    expressions: &[Expression],
    texts: &[&str],
    budget: &Budget,
) -> Result<bool, Unanswerable> {
    for expression in expressions {
        for text in texts {
            if expression.is_match(text, budget)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Gathers the strings of a JSON value, whose depth its parser has limited.
fn add_texts<'v>(value: &'v Value, texts: &mut Vec<&'v str>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => {
            for item in items {
                add_texts(item, texts);
            }
        }
        Value::Object(fields) => {
            for field in fields.values() {
                add_texts(field, texts);
            }
        }
        _ => {}
    }
}
