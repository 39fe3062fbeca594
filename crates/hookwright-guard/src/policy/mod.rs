//! What `hookwright.toml` adds to the built-in rules and takes from them.
//!
//! `source` finds the files, `read` turns each into a [`PolicyFile`], and [`Policy`] joins them.
//! `house` then tries the lists and the house rules on the record of a call.

mod format;
pub(crate) mod house;
mod mistake;
mod pattern;
mod read;
mod source;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_base::files;

pub use format::{Action, Exception, HouseRule, PolicyFile, Position, Protections, RuleName};
pub use mistake::{Mistake, MistakeKind};
pub use source::{Approval, PolicySource, Scope};
pub(crate) use source::{Approver, places_to_look};

use crate::Rule;
use crate::budget::Budget;
use crate::files::{Places, normalize};
use house::Conditions;
use pattern::{Anchor, CommandSet, PathSet};

/// All policy files together.
#[derive(Debug, Default)]
pub(crate) struct Policy {
    pub sources: Vec<PolicySource>,
    pub mistakes: Vec<Mistake>,
    /// Every place where a file was looked for.
    looked_at: Vec<PathBuf>,
    lists: Vec<List>,
    rules: Vec<LoadedRule>,
    exceptions: Vec<LoadedException>,
    /// The built-in rules that only the managed file's exceptions lift.
    locked: Vec<Rule>,
}

/// One file's `[deny]` or `[ask]`.
#[derive(Debug)]
struct List {
    rule: Rule,
    is_managed: bool,
    unreadable: PathSet,
    unwritable: PathSet,
    commands: CommandSet,
}

#[derive(Debug)]
struct LoadedRule {
    /// Its file in [`Policy::sources`], and its place among that file's rules.
    source: usize,
    index: usize,
    conditions: Conditions,
}

#[derive(Debug)]
struct LoadedException {
    rule: RuleName,
    is_managed: bool,
    paths: Option<PathSet>,
    commands: Option<CommandSet>,
}

/// A house rule, and where it comes from.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct RuleInPolicy<'a> {
    /// What it says.
    pub rule: &'a HouseRule,
    /// Its file.
    pub source: &'a PolicySource,
}

impl RuleInPolicy<'_> {
    /// Whether it is ignored until the user approves it.
    pub fn awaits_approval(&self) -> bool {
        self.rule.action.loosens() && !self.source.approval.has_rule(self.rule.position.index)
    }
}

impl Policy {
    pub fn load(files: Vec<(Scope, PathBuf)>, places: &Places, approver: Approver) -> Policy {
        let mut policy = Policy::default();
        for (scope, path) in files {
            // In a project at home, the project's `.claude` is the user's own.
            let is_known = |source: &PolicySource| match (source.path.parent(), path.parent()) {
                (Some(known), Some(new)) => files::is_same(known, new),
                _ => false,
            };
            if !policy.sources.iter().any(is_known)
                && let Some((source, mistakes)) = PolicySource::read(&path, scope, approver)
            {
                policy.mistakes.extend(mistakes);
                policy.sources.push(source);
            }
            policy.looked_at.push(path);
        }
        // The managed file comes first, so what it locks is known to those after it.
        let sources = std::mem::take(&mut policy.sources);
        let house_rules = sources.iter().flat_map(|source| &source.contents.rule);
        let names: HashSet<_> = house_rules.map(|rule| rule.name.as_str()).collect();
        for (index, source) in sources.iter().enumerate() {
            let project = source.project().map(Path::to_string_lossy);
            let project = project.as_deref().unwrap_or(&places.project.written);
            let anchor = Anchor::new(project, &places.home.written);
            policy.add_locks(source);
            policy.add_rules(index, source, &anchor);
            policy.add_exceptions(source, &names, places, &anchor);
        }
        policy.sources = sources;
        policy
    }

    fn add_locks(&mut self, source: &PolicySource) {
        let names = &source.contents.locked;
        if source.scope != Scope::Managed {
            if !names.is_empty() {
                self.report(source, 1, MistakeKind::NotManaged);
            }
            return;
        }
        let is_lost = |mistake: &Mistake| mistake.file == source.path && mistake.kind.loses_rules();
        let locks_all = names.iter().any(|name| name == "*") || self.mistakes.iter().any(is_lost);
        // `policy-deny` and `policy-ask` stand for each file's own lists, which stay their owner's.
        self.locked.extend(Rule::ALL.iter().filter(|rule| {
            let is_list = matches!(rule, Rule::PolicyDeny | Rule::PolicyAsk);
            (locks_all && !is_list) || names.iter().any(|name| name == rule.name())
        }));
    }

    fn add_rules(&mut self, source_index: usize, source: &PolicySource, anchor: &Arc<Anchor>) {
        let contents = &source.contents;
        for (rule, listed) in [(Rule::PolicyDeny, &contents.deny), (Rule::PolicyAsk, &contents.ask)]
        {
            if listed.count() > 0 {
                self.lists.push(List {
                    rule,
                    is_managed: source.scope == Scope::Managed,
                    unreadable: PathSet::new(listed.read.clone(), anchor),
                    unwritable: PathSet::new(listed.write.clone(), anchor),
                    commands: CommandSet::new(listed.commands.clone()),
                });
            }
        }
        self.rules.reserve(contents.rule.len());
        for (index, rule) in contents.rule.iter().enumerate() {
            let conditions = Conditions::new(rule, anchor);
            self.rules.push(LoadedRule { source: source_index, index, conditions });
            if (RuleInPolicy { rule, source }).awaits_approval() {
                self.report_unapproved(source, rule.position);
            }
        }
    }

    fn add_exceptions(
        &mut self,
        source: &PolicySource,
        house_rules: &HashSet<&str>,
        places: &Places,
        anchor: &Arc<Anchor>,
    ) {
        let is_managed = source.scope == Scope::Managed;
        for exception in &source.contents.except {
            let Exception { rule, paths, commands, project, position } = exception;
            let is_here = |project: &String| {
                places.project.is_inside(&normalize(&places.expand_tilde(project.trim())))
            };
            if !project.as_ref().is_none_or(is_here) {
                continue;
            }
            match rule {
                RuleName::House(name) if !house_rules.contains(name.as_str()) => {
                    self.report(source, position.line, MistakeKind::UnknownRule(name.clone()));
                }
                RuleName::BuiltIn(rule) if !is_managed && self.locked.contains(rule) => {
                    self.report(source, position.line, MistakeKind::Locked(rule.to_string()));
                }
                _ if !source.approval.has_exception(position.index) => {
                    self.report_unapproved(source, *position);
                }
                _ => {
                    self.exceptions.push(LoadedException {
                        rule: rule.clone(),
                        is_managed,
                        paths: paths.clone().map(|paths| PathSet::new(paths, anchor)),
                        commands: commands.clone().map(CommandSet::new),
                    });
                }
            }
        }
    }

    fn report(&mut self, source: &PolicySource, line: usize, kind: MistakeKind) {
        self.mistakes.push(Mistake { file: source.path.clone(), line, kind });
    }

    /// Once for each file.
    fn report_unapproved(&mut self, source: &PolicySource, position: Position) {
        let is_said = |mistake: &Mistake| {
            mistake.kind == MistakeKind::Unapproved && mistake.file == source.path
        };
        if !self.mistakes.iter().rev().any(is_said) {
            self.report(source, position.line, MistakeKind::Unapproved);
        }
    }

    /// Every place where a file was looked for.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.looked_at.iter().map(PathBuf::as_path)
    }

    /// The house rules, in the order in which they apply.
    pub fn house_rules(&self) -> impl Iterator<Item = (RuleInPolicy<'_>, &Conditions)> {
        self.rules.iter().map(|loaded| {
            let source = &self.sources[loaded.source];
            (RuleInPolicy { rule: &source.contents.rule[loaded.index], source }, &loaded.conditions)
        })
    }

    /// Whether a list or a rule objects to changing some paths, whatever the text.
    pub fn protects_paths(&self) -> bool {
        let protects = |rule: &HouseRule| {
            !rule.write.is_empty() && rule.content.is_empty() && !rule.action.loosens()
        };
        self.lists.iter().any(|list| list.unreadable.len() + list.unwritable.len() > 0)
            || self.house_rules().any(|(entry, _)| protects(entry.rule))
    }

    pub fn has_exceptions(&self) -> bool {
        !self.exceptions.is_empty()
    }

    pub fn locks(&self, rule: Rule) -> bool {
        self.locked.contains(&rule)
    }

    /// Whether a real path is that of a file whose rules are lost, and which the user may mend.
    pub fn needs_repair(&self, real: &str) -> bool {
        self.sources.iter().filter(|source| source.scope != Scope::Managed).any(|source| {
            let is_lost =
                |mistake: &Mistake| mistake.kind.loses_rules() && mistake.file == source.path;
            self.mistakes.iter().any(is_lost) && files::real_path(&source.path) == Path::new(real)
        })
    }

    /// Whether an exception lifts a rule for one of the names of a path, in one of some commands.
    /// Only the managed file's exceptions lift what `is_managed`.
    pub fn excepts(
        &self,
        rule: &str,
        is_managed: bool,
        paths: &[&str],
        commands: &[&str],
        budget: &Budget,
    ) -> bool {
        budget.spend(self.exceptions.len());
        let has_path =
            |set: &PathSet| budget.spend(set.len()) && paths.iter().any(|path| set.matches(path));
        let has_command =
            |set: &CommandSet| commands.iter().any(|line| set.matches_exactly(line, budget));
        self.exceptions.iter().any(|exception| {
            exception.rule.as_str() == rule
                && (exception.is_managed || !is_managed)
                && exception.paths.as_ref().is_none_or(has_path)
                && exception.commands.as_ref().is_none_or(has_command)
        })
    }
}
