//! The state of following one call: what it has done so far, and what objects to it.

use std::rc::Rc;

use hookwright_code::shell::Span;

use crate::budget::{Budget, COPIED_BYTES};
use crate::effects::{CommandRun, Effects, Site};
use crate::files::{Disk, FileHistory, Machine};
use crate::leaks::variables::ExpandedSecrets;
use crate::objection::{Ground, Objection, Objections, quoted};
use crate::text::{file_name, plain};
use crate::{Guard, Past, Rule};

/// The part of a call that a reason quotes. It is cut out only if there is a reason to give.
#[derive(Debug, Clone, Default)]
pub(crate) struct Quoted {
    pub source: Rc<str>,
    pub span: Span,
}

impl Quoted {
    pub fn whole(text: &str) -> Self {
        Self { source: text.into(), span: 0..text.len() }
    }

    pub fn text(&self) -> &str {
        self.source.get(self.span.clone()).unwrap_or_default()
    }
}

/// A script that is being followed: a file, or an entry of a `package.json` or the like.
pub(crate) struct FollowedScript {
    /// How a reason names it.
    pub title: String,
    pub file: String,
    /// The command that runs it, as [`Judge::command`] was then.
    pub command: Option<usize>,
    /// Whether it is the project's own, and not one that the call has written.
    pub was_there: bool,
    pub is_whole_file: bool,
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
    /// The command being judged, by its place in `effects`.
    pub command: Option<usize>,
    /// The program that runs whatever command begins next, in the same way.
    pub launcher: Option<usize>,
    /// The scripts that the command is in, the innermost last.
    pub scripts: Vec<FollowedScript>,
    pub effects: Effects,
    pub objections: Objections,
    pub expanded_secrets: ExpandedSecrets,
    /// What is known of how things were, if the call was made in the past.
    pub past: Option<&'a Past>,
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
            command: None,
            launcher: None,
            scripts: Vec::new(),
            effects: Effects::default(),
            objections: Objections::default(),
            expanded_secrets: ExpandedSecrets::default(),
            past: None,
        }
    }

    /// Notes the command whose effects follow.
    pub fn begin_command(&mut self, name: &str, arguments: &[String], cwd: &str) {
        let mut words = vec![plain(name).into_owned()];
        let mut line = plain(file_name(name)).into_owned();
        for argument in arguments {
            let argument = plain(argument);
            line.extend([" ", &argument]);
            words.push(argument.into_owned());
        }
        line.truncate(line.trim_end().len());
        self.command = Some(self.effects.commands.len());
        self.effects.commands.push(CommandRun {
            words,
            line,
            cwd: cwd.to_owned(),
            launcher: self.launcher,
            site: self.site(),
        });
    }

    /// Where in the call things are happening now.
    pub fn site(&self) -> Site {
        let of_scripts = self.scripts.iter().filter_map(|script| script.command);
        Site {
            part: self.part.clone(),
            commands: of_scripts.chain(self.command).collect(),
            commands_begun: self.effects.commands.len(),
            script: self.scripts.last().map(|script| script.title.clone()),
            is_in_own_script: self.is_in_own_script(),
        }
    }

    /// Objects to the current command. `deed` completes a sentence about it: "would …".
    pub fn object(&mut self, rule: Rule, deed: &str) {
        self.object_to_path(rule, None, deed);
    }

    pub fn object_to_path(&mut self, rule: Rule, path: Option<&str>, deed: &str) {
        // While a policy file is broken every call is asked about, also the one that repairs it.
        if rule == Rule::GuardPolicy
            && path.is_some_and(|path| self.guard.policy.needs_repair(path))
        {
            return;
        }
        self.raise(&Ground::built_in(rule), &self.site(), path, deed);
    }

    /// Keeps an objection, unless an exception lifts it.
    pub fn raise(&mut self, ground: &Ground, site: &Site, path: Option<&str>, deed: &str) {
        if self.is_excepted(ground, site, path) || !self.objections.has_room_for(ground) {
            return;
        }
        let deed = match &site.script {
            Some(script) => &format!("in {script} {deed}"),
            None => deed,
        };
        let command = site.commands.last().map(|index| &self.effects.commands[*index].line);
        self.budget.spend(command.map_or(0, String::len) / (COPIED_BYTES * COPIED_BYTES));
        self.objections.all.push(Objection {
            verdict: ground.verdict(&quoted(site.part.text()), deed),
            is_managed: ground.is_managed,
            order: ground.order,
            can_be_lifted: ground.rule.allows_exceptions() && !self.is_administrators(ground),
            path: path.map(str::to_owned),
            command: command.cloned(),
        });
    }

    pub fn is_excepted(&self, ground: &Ground, site: &Site, path: Option<&str>) -> bool {
        let policy = &self.guard.policy;
        if !policy.has_exceptions() || !ground.rule.allows_exceptions() {
            return false;
        }
        let in_project = path.and_then(|path| self.as_in_project(path));
        let paths: Vec<_> = path.into_iter().chain(in_project.as_deref()).collect();
        let commands = site.commands.iter().map(|index| &self.effects.commands[*index]);
        let lines: Vec<_> = commands.map(|command| command.line.as_str()).collect();
        policy.excepts(ground.name, self.is_administrators(ground), &paths, &lines, self.budget)
    }

    /// Whether only the managed file can lift it.
    fn is_administrators(&self, ground: &Ground) -> bool {
        ground.is_managed || (ground.order.is_none() && self.guard.policy.locks(ground.rule))
    }

    /// Whether the command is in a script that the project had before the call.
    pub fn is_in_own_script(&self) -> bool {
        self.scripts.last().is_some_and(|script| script.was_there)
    }

    /// Whether the rest of the call must go unread. An objection is no reason for that, because
    /// the user may let the call through, and the record of its effects is then needed whole.
    pub fn is_done(&self) -> bool {
        self.budget.is_exhausted()
    }

    /// Judges what can be told only at the end of a command line.
    pub fn end_script(&mut self) {
        self.object_to_piped_env_files();
        // All that such a call can be for is to leave the secret in the shell.
        if self.history.loaded.as_ref().is_some_and(|loaded| !loaded.is_used) {
            self.expose_loaded("load, for no program,");
        }
    }
}
