//! What `hookwright.toml` adds to the built-in rules and takes from them.

mod file;
mod format;
mod mistake;
mod path;
mod spelling;

use std::path::{Path, PathBuf};

use hookwright_code::shell::CommandPattern;

pub use format::{Exception, PolicyFile, Protections};
pub use mistake::{Mistake, MistakeKind};

use crate::files::{Access, Places};
use crate::{Context, Rule};
use path::PathPattern;

/// The user's and the project's files together. Refusals come before questions in each list.
#[derive(Debug, Default)]
pub(crate) struct Policy {
    unreadable: Vec<(Rule, PathPattern)>,
    unwritable: Vec<(Rule, PathPattern)>,
    commands: Vec<(Rule, CommandPattern)>,
    exceptions: Vec<Lifted>,
    size: usize,
    files: Vec<PathBuf>,
    pub mistakes: Vec<Mistake>,
}

#[derive(Debug)]
struct Lifted {
    rule: Rule,
    paths: Option<Vec<PathPattern>>,
    commands: Option<Vec<CommandPattern>>,
}

impl Policy {
    pub fn load(context: &Context, places: &Places, is_approved: impl FnOnce() -> bool) -> Policy {
        let (user, mut mistakes) = PolicyFile::read(&context.user_policy());
        let file = context.project_policy();
        let (mut project, more) = if file == context.user_policy() {
            Default::default()
        } else {
            PolicyFile::read(&file)
        };
        mistakes.extend(more);
        if !project.except.is_empty() && !is_approved() {
            project.except.clear();
            mistakes.push(Mistake { file, line: 1, kind: MistakeKind::Unapproved });
        }
        let size = user.size() + project.size();
        let mut policy = Policy {
            size,
            mistakes,
            files: vec![context.user_policy(), context.project_policy()],
            ..Policy::default()
        };
        policy.protect(Rule::PolicyDeny, &user.deny, places);
        policy.protect(Rule::PolicyDeny, &project.deny, places);
        policy.protect(Rule::PolicyAsk, &user.ask, places);
        policy.protect(Rule::PolicyAsk, &project.ask, places);
        let paths = |all: Vec<String>| all.iter().map(|it| PathPattern::new(it, places)).collect();
        let commands = |all: Vec<String>| all.iter().map(|it| CommandPattern::new(it)).collect();
        policy.exceptions.extend(user.except.into_iter().chain(project.except).map(|it| Lifted {
            rule: it.rule,
            paths: it.paths.map(paths),
            commands: it.commands.map(commands),
        }));
        policy
    }

    fn protect(&mut self, rule: Rule, protections: &Protections, places: &Places) {
        let path = |written: &String| (rule, PathPattern::new(written, places));
        self.unreadable.extend(protections.read.iter().map(path));
        self.unwritable.extend(protections.read.iter().chain(&protections.write).map(path));
        self.commands.extend(protections.commands.iter().map(|it| (rule, CommandPattern::new(it))));
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// How many patterns there are, which is what it costs to try them all.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn names_commands(&self) -> bool {
        !self.commands.is_empty() || self.exceptions.iter().any(|it| it.commands.is_some())
    }

    pub fn protecting_command(&self, command: &str) -> Option<Rule> {
        self.commands.iter().find(|(_, pattern)| pattern.matches(command)).map(|(rule, _)| *rule)
    }

    pub fn protecting_path(&self, access: Access, path: &str) -> Option<Rule> {
        let patterns = if access.changes() { &self.unwritable } else { &self.unreadable };
        let covers = |pattern: &PathPattern| {
            pattern.matches(path) || (access.removes() && pattern.is_inside(path))
        };
        patterns.iter().find(|(_, pattern)| covers(pattern)).map(|(rule, _)| *rule)
    }

    pub fn excepts(&self, rule: Rule, path: Option<&str>, command: &str) -> bool {
        let has_path =
            |all: &Vec<PathPattern>| path.is_some_and(|path| all.iter().any(|it| it.matches(path)));
        let has_command = |all: &Vec<CommandPattern>| all.iter().any(|it| it.matches(command));
        self.exceptions.iter().any(|lifted| {
            lifted.rule == rule
                && lifted.paths.as_ref().is_none_or(has_path)
                && lifted.commands.as_ref().is_none_or(has_command)
        })
    }
}
