//! Whether the `allow` rules cover all of a call.
//!
//! The other rules look for one part of a call that matches. Here every part must, and whatever is
//! in doubt is left to the agent's own prompt.

use hookwright_code::shell::{Redirect, RedirectKind, StatementKind, parse};

use super::branch::Branches;
use super::{Call, Conditions, ground};
use crate::effects::{CommandRun, FileAccess, Location};
use crate::judge::Judge;
use crate::policy::pattern::{PathSet, PatternSelection};
use crate::policy::{Action, RuleInPolicy};

/// The tools that do nothing but read or change the files in their record.
const FILE_TOOLS: &[&str] = &["Edit", "Grep", "MultiEdit", "NotebookEdit", "Read", "Write"];

/// The programs that are allowed for the very sake of changing files.
const FILE_PROGRAMS: &[&str] = &["chmod", "cp", "ln", "mkdir", "mv", "rm", "rmdir", "tee", "touch"];

#[derive(Default)]
pub(crate) struct Allowance {
    /// The names of the rules that cover the call together, if any do.
    pub rules: Vec<String>,
    /// Whether it would be covered if all rules were approved.
    pub misses_approval: bool,
}

#[derive(Clone, Copy)]
pub(super) struct AllowCandidate<'a> {
    pub entry: RuleInPolicy<'a>,
    pub conditions: &'a Conditions,
}

pub(crate) fn allow(judge: &Judge, call: Call) -> Allowance {
    let mut candidates = Vec::new();
    for (order, (entry, conditions)) in judge.guard.policy.house_rules().enumerate() {
        if entry.rule.action == Action::Allow
            && conditions.is_for_tool(call.tool)
            && !is_excepted(judge, entry, order)
        {
            candidates.push(AllowCandidate { entry, conditions });
        }
    }
    if covering_rules(judge, call, &candidates).is_none() {
        return Allowance::default();
    }
    candidates.retain(|candidate| !candidate.entry.awaits_approval());
    match covering_rules(judge, call, &candidates) {
        Some(rules) => Allowance { rules, misses_approval: false },
        None => Allowance { rules: Vec::new(), misses_approval: true },
    }
}

/// Whether an exception lifts the rule for any part of the call.
fn is_excepted(judge: &Judge, entry: RuleInPolicy, order: usize) -> bool {
    let ground = ground(entry, order);
    let effects = &judge.effects;
    judge.is_excepted(&ground, &judge.site(), None)
        || effects.commands.iter().any(|run| judge.is_excepted(&ground, &run.site, None))
        || effects.files.iter().any(|file| judge.is_excepted(&ground, &file.site, Some(&file.real)))
}

/// The names of the rules that cover a call together, if some do.
pub(super) fn covering_rules(
    judge: &Judge,
    call: Call,
    candidates: &[AllowCandidate],
) -> Option<Vec<String>> {
    if candidates.is_empty() {
        return None;
    }
    let cover = AllowCover { judge, branches: Branches::default() };
    let line = call.input["command"].as_str();
    let used = match (call.tool, line) {
        ("PowerShell", _) => return None,
        ("Bash" | "Monitor", Some(line)) => {
            // Leaving the sandbox is a question of its own, which no rule has answered.
            if !is_plain(line) || call.input["dangerouslyDisableSandbox"] == true {
                return None;
            }
            cover.commands(candidates)?
        }
        (tool, _) => vec![candidates.iter().find(|rule| cover.covers_tool(rule.conditions, tool))?],
    };
    let mut names = Vec::new();
    for AllowCandidate { entry, .. } in used {
        if !names.contains(&entry.rule.name) {
            names.push(entry.rule.name.clone());
        }
    }
    (!names.is_empty()).then_some(names)
}

/// Whether a line is only simple commands of known words, in lists and pipelines, with nothing
/// that sets a variable, runs in the background, or opens a file.
fn is_plain(line: &str) -> bool {
    let script = parse(line);
    // The shell may not take a control character for what the parser does.
    let has_control = line.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'));
    let mut is_plain = script.problem.is_none() && !has_control;
    script.walk(&mut |statement| {
        is_plain &= !statement.background && statement.redirects.iter().all(opens_no_file);
        is_plain &= match &statement.kind {
            StatementKind::Simple(command) => {
                command.assignments.is_empty()
                    && command.words.first().is_some_and(|name| !name.has_glob())
                    && command.words.iter().all(|word| word.literal().is_some() && !word.has_braces())
                    // An extended pattern is kept as text, but zsh runs commands from one.
                    && !command.words.iter().flat_map(|word| &word.parts).any(|part| {
                        !part.quoted && part.text().is_some_and(|text| text.contains('('))
                    })
            }
            StatementKind::Pipeline(_) | StatementKind::AndOr { .. } => true,
            _ => false,
        };
    });
    is_plain
}

fn opens_no_file(redirect: &Redirect) -> bool {
    let Some(target) = redirect.target.literal() else { return false };
    match redirect.kind {
        RedirectKind::DuplicateOutput => matches!(&*target, "1" | "2"),
        RedirectKind::HereString | RedirectKind::HereDocument { .. } => false,
        _ => target == "/dev/null",
    }
}

struct AllowCover<'c, 'a> {
    judge: &'c Judge<'a>,
    branches: Branches,
}

impl AllowCover<'_, '_> {
    /// The rule that covers each command, if each has one.
    fn commands<'r, 'p>(
        &self,
        candidates: &'r [AllowCandidate<'p>],
    ) -> Option<Vec<&'r AllowCandidate<'p>>> {
        let mut used: Vec<&AllowCandidate> = Vec::new();
        for run in &self.judge.effects.commands {
            let own = candidates.iter().find(|rule| self.covers_command(rule.conditions, run));
            used.push(match own {
                Some(rule) => rule,
                None => {
                    let rule = *used.get(run.launcher?)?;
                    self.comes_with_launcher(rule.conditions, run).then_some(rule)?
                }
            });
        }
        Some(used)
    }

    fn covers_command(&self, conditions: &Conditions, run: &CommandRun) -> bool {
        let budget = self.judge.budget;
        let is_matched = match &conditions.command {
            Some(selection) => {
                budget.spend(run.line.len())
                    && selection.holds(
                        |set| set.matches_exactly(&as_written(run), budget),
                        |set| set.finds(run, budget),
                    )
            }
            // A rule about paths says nothing of what else a program does.
            None => conditions.read.is_none() && conditions.write.is_none(),
        };
        is_matched
            && !self.writes_by_option(conditions, run)
            && conditions.is_on_branch(|| self.branches.of_command(self.judge, run))
            && self.covers_files(conditions)
    }

    /// Whether a command changes a file, and has an option that its pattern does not spell out.
    /// Whoever allows `git diff *` or `sed *` does not mean `git diff --output` or `sed -i`.
    fn writes_by_option(&self, conditions: &Conditions, run: &CommandRun) -> bool {
        let Judge { effects, budget, .. } = self.judge;
        let Some(PatternSelection { taken: Some(patterns), .. }) = &conditions.command else {
            return false;
        };
        // A rule with `write` names the files that may change, and that is tested by itself.
        if conditions.write.is_some() || FILE_PROGRAMS.contains(&run.program()) {
            return false;
        }
        let line = as_written(run);
        let mut open_parts = patterns.captures(&line).into_iter().flatten().map(|part| &line[part]);
        let is_its_change = |file: &FileAccess| {
            file.access.changes() && file.site.commands.last() == run.site.commands.last()
        };
        open_parts.any(|part| part.split(' ').any(|word| word.starts_with('-')))
            && (!budget.spend(effects.files.len()) || effects.files.iter().any(is_its_change))
    }

    /// Whether allowing a command plainly meant allowing this one that it runs: a package script of
    /// the project's own, or a program that the pattern names, as in `uv run pytest *`.
    fn comes_with_launcher(&self, conditions: &Conditions, run: &CommandRun) -> bool {
        let Judge { effects, budget, .. } = self.judge;
        let Some(PatternSelection { taken: Some(patterns), left_out }) = &conditions.command else {
            return false;
        };
        let is_spelled_out = || {
            let mut launchers = effects.with_launchers(run).skip(1);
            launchers.any(|outer| patterns.spells_out(&run.words[0], &as_written(outer), budget))
        };
        (run.site.is_in_own_script || is_spelled_out())
            && !left_out.as_ref().is_some_and(|set| set.finds(run, budget))
    }

    fn covers_tool(&self, conditions: &Conditions, tool: &str) -> bool {
        let judge = self.judge;
        let is_on_branch = match judge.effects.files.first() {
            Some(file) => conditions.is_on_branch(|| self.branches.of_file(judge, file)),
            None => conditions.is_on_branch(|| self.branches.at(judge, &judge.start, 0)),
        };
        let names_tool = conditions.tool.as_ref().is_some_and(|tools| tools.taken.is_some());
        conditions.command.is_none()
            && (names_tool || FILE_TOOLS.contains(&tool))
            && is_on_branch
            && self.covers_files(conditions)
    }

    /// If the rule has paths, whether the call has files and each is among them.
    fn covers_files(&self, conditions: &Conditions) -> bool {
        if conditions.read.is_none() && conditions.write.is_none() {
            return true;
        }
        let files = &self.judge.effects.files;
        let is_covered = |file: &FileAccess| {
            let is_in = |paths: &Option<PatternSelection<PathSet>>| {
                paths.as_ref().is_some_and(|paths| self.has_real_path(paths, file))
            };
            is_in(&conditions.write) || (!file.access.changes() && is_in(&conditions.read))
        };
        let is_aimed_at = |file: &FileAccess| file.access.changes() || conditions.read.is_some();
        self.judge.budget.spend(files.len())
            && files.iter().any(is_aimed_at)
            && files.iter().all(is_covered)
    }

    /// Only the real path counts, so that a link cannot lead out of what is allowed.
    fn has_real_path(&self, paths: &PatternSelection<PathSet>, file: &FileAccess) -> bool {
        let in_project = self.judge.as_in_project(&file.real);
        let matches = |set: &PathSet| {
            set.matches(&file.real) || in_project.as_ref().is_some_and(|path| set.matches(path))
        };
        let is_left_out = |set: &PathSet| super::conditions::is_in(self.judge, file, set);
        file.location() != Location::Unknown && paths.holds(matches, is_left_out)
    }
}

/// The words of a command with the program's path, as `./npm` is not `npm`. A space inside a word
/// is made a no-break one, so that one word cannot pass for two of a pattern's.
fn as_written(run: &CommandRun) -> String {
    let words: Vec<_> = run.words.iter().map(|word| word.replace(' ', "\u{a0}")).collect();
    words.join(" ")
}
