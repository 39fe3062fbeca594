//! Collecting the objections to one call, and keeping the gravest.

use std::rc::Rc;

use hookwright_code::shell::Span;

use crate::budget::Budget;
use crate::effects::{CommandRun, Effects};
use crate::files::{Disk, FileHistory, Machine};
use crate::text::plain;
use crate::{Decision, Examination, Guard, Rule};

/// How many characters of a command, and of what it does, a reason holds.
const MAX_QUOTED: usize = 240;

/// An objection to a call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether to ask or to refuse.
    pub decision: Decision,
    /// The rule that objects.
    pub rule: Rule,
    /// One line, free of control characters, with the rule, the part of the call and a safer way.
    pub reason: String,
}

impl Verdict {
    pub(crate) fn new(rule: Rule, part: &str, deed: &str) -> Verdict {
        let (part, deed, advice) = (one_line(part), one_line(deed), rule.advice());
        let reason = format!("hookwright guard [{rule}]: `{part}` {deed}. {advice}");
        Verdict { decision: rule.decision(), rule, reason }
    }
}

fn one_line(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let shown = |c: char| if c.is_control() || reorders(c) { ' ' } else { c };
    let mut chars = text.chars().map(shown);
    let start: String = chars.by_ref().take(MAX_QUOTED).collect();
    plain(&start).into_owned() + if chars.next().is_some() { "…" } else { "" }
}

/// The part of a call that a reason quotes. It is cut out only if there is a reason to give.
#[derive(Clone, Default)]
pub(crate) struct Quoted {
    pub source: Rc<str>,
    pub span: Span,
}

impl Quoted {
    pub fn whole(text: &str) -> Self {
        Self { source: text.into(), span: 0..text.len() }
    }
}

/// A script of a `package.json` or the like that is being followed.
pub(crate) struct PackageScript {
    pub name: String,
    pub file: String,
    /// The command that runs it, as [`Judge::command`] was then.
    pub command: String,
    /// Whether it is the project's own, and not one that the call has written.
    pub was_there: bool,
}

/// The state of judging one call. Effects on files come in through [`Judge::file`].
pub(crate) struct Judge<'a> {
    pub guard: &'a Guard,
    pub budget: &'a Budget,
    pub disk: Disk<'a>,
    /// The directory in which the call starts.
    pub start: String,
    /// Where the command being judged runs.
    pub machine: Machine,
    pub history: FileHistory,
    pub part: Quoted,
    /// The command being judged, if the policy has patterns to try on it.
    pub command: String,
    /// The package scripts that the command is in, the innermost last.
    pub scripts: Vec<PackageScript>,
    pub effects: Effects,
    verdict: Option<Verdict>,
}

impl<'a> Judge<'a> {
    pub fn new(guard: &'a Guard, budget: &'a Budget, cwd: &str) -> Self {
        Judge {
            guard,
            budget,
            disk: Disk::new(budget),
            start: cwd.to_owned(),
            machine: Machine::Local,
            history: FileHistory::default(),
            part: Quoted::default(),
            command: String::new(),
            scripts: Vec::new(),
            effects: Effects::default(),
            verdict: None,
        }
    }

    /// Notes the command whose effects follow, and tries the policy's patterns on it.
    pub fn begin_command(&mut self, name: &str, arguments: &[String], cwd: &str) {
        let words = std::iter::once(name).chain(arguments.iter().map(String::as_str));
        let words = words.map(|word| plain(word).into_owned()).collect();
        self.effects.commands.push(CommandRun { words, cwd: cwd.to_owned() });
        let policy = &self.guard.policy;
        if !policy.names_commands() || !self.budget.spend(policy.size()) {
            return;
        }
        let spell = |name| plain(&format!("{name} {}", arguments.join(" "))).trim_end().to_owned();
        self.command = spell(crate::text::file_name(name));
        let by_name = policy.protecting_command(&self.command);
        if let Some(rule) = by_name.or_else(|| policy.protecting_command(&spell(name))) {
            self.object(rule, "matches a command listed in hookwright.toml");
        }
    }

    /// Objects to the current command. `deed` completes a sentence about it: "would …".
    pub fn object(&mut self, rule: Rule, deed: &str) {
        self.object_to_path(rule, None, deed);
    }

    pub fn object_to_path(&mut self, rule: Rule, path: Option<&str>, deed: &str) {
        let is_graver = self.verdict.as_ref().is_none_or(|it| it.decision < rule.decision());
        if !is_graver || self.is_excepted(rule, path) {
            return;
        }
        let deed = match self.scripts.last() {
            Some(script) => &format!("in the package script `{}` {deed}", script.name),
            None => deed,
        };
        let part = self.part.source.get(self.part.span.clone()).unwrap_or_default();
        self.verdict = Some(Verdict::new(rule, part, deed));
    }

    fn is_excepted(&self, rule: Rule, path: Option<&str>) -> bool {
        let in_project = path.and_then(|path| self.as_in_project(path));
        let mut commands = self.scripts.iter().map(|script| &script.command).chain([&self.command]);
        commands.any(|command| {
            let excepts = |path| self.guard.policy.excepts(rule, path, command);
            excepts(path) || in_project.is_some() && excepts(in_project.as_deref())
        })
    }

    /// Whether the command is in a package script that the project had before the call.
    pub fn is_in_own_script(&self) -> bool {
        self.scripts.last().is_some_and(|script| script.was_there)
    }

    /// Whether the rest of the call must go unread. An objection is no reason for that, because
    /// the user may let the call through, and the record of its effects is then needed whole.
    pub fn is_done(&self) -> bool {
        self.budget.is_exhausted()
    }

    pub fn finish(mut self) -> Examination {
        // All that such a call can be for is to leave the secret in the shell.
        if self.history.loaded.as_ref().is_some_and(|loaded| !loaded.is_used) {
            self.expose_loaded("load, for no program,");
        }
        if self.budget.is_exhausted() {
            self.object(
                Rule::Limit,
                "is too long, nests too deep or expands to too much for the guard to check",
            );
        }
        Examination { verdict: self.verdict, effects: self.effects }
    }
}
