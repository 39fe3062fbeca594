//! The git branch on which a part of a call runs.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hookwright_base::git::{Git, Repository};

use crate::budget::LISTING;
use crate::effects::{CommandRun, FileAccess};
use crate::files::normalize;
use crate::judge::Judge;
use crate::policy::pattern::GIT_VALUED_OPTIONS;
use crate::text::{has_marks, is_mark, join, parent};

/// What has been found out about the branches of one call.
#[derive(Default)]
pub(super) struct Branches {
    /// By directory. `None` is one outside git.
    checkouts: RefCell<HashMap<String, Option<Checkout>>>,
    switches: OnceCell<Vec<Switch>>,
}

#[derive(Clone)]
struct Checkout {
    root: PathBuf,
    branch: Option<String>,
}

/// A command of the call that moves to another branch.
struct Switch {
    /// Its place among the call's commands.
    command: usize,
    root: PathBuf,
    branch: String,
}

impl Branches {
    pub fn of_command(&self, judge: &Judge, command: &CommandRun) -> Option<String> {
        let earlier = command.site.commands_begun;
        match git_arguments(command) {
            Some((directory, _)) => self.at(judge, &directory, earlier),
            None => self.at(judge, &command.cwd, earlier),
        }
    }

    pub fn of_file(&self, judge: &Judge, file: &FileAccess) -> Option<String> {
        let known = file.real.split(is_mark).next().unwrap_or_default();
        let directory = if known.ends_with('/') { known } else { parent(known) };
        self.at(judge, directory, file.site.commands_begun)
    }

    /// The branch in a directory, after the first `earlier` commands of the call. A directory that
    /// is not known is taken for the one in which the call starts.
    pub fn at(&self, judge: &Judge, directory: &str, earlier: usize) -> Option<String> {
        let checkout = self.checkout(judge, directory)?;
        let switches = self.switches.get_or_init(|| self.find_switches(judge));
        judge.budget.spend(switches.len());
        let last = switches.iter().rfind(|to| to.command < earlier && to.root == checkout.root);
        if let Some(switch) = last {
            return Some(switch.branch.clone());
        }
        match judge.past.and_then(|past| past.branch.as_ref()) {
            Some(then) if self.checkout(judge, &judge.start)?.root == checkout.root => {
                Some(then.clone())
            }
            _ => checkout.branch,
        }
    }

    fn checkout(&self, judge: &Judge, directory: &str) -> Option<Checkout> {
        let is_known =
            directory.starts_with('/') && !has_marks(directory) && !directory.contains('…');
        let directory = if is_known { directory } else { &judge.start };
        let mut checkouts = self.checkouts.borrow_mut();
        let found = checkouts.entry(directory.to_owned()).or_insert_with(|| {
            if judge.budget.spend(LISTING) { Checkout::holding(directory, judge) } else { None }
        });
        found.clone()
    }

    fn find_switches(&self, judge: &Judge) -> Vec<Switch> {
        let mut switches = Vec::new();
        for (index, command) in judge.effects.commands.iter().enumerate() {
            if let Some((directory, [verb, arguments @ ..])) = git_arguments(command)
                && matches!(verb.as_str(), "checkout" | "switch")
                && let Some(checkout) = self.checkout(judge, &directory)
                && let Some(branch) = switched_to(arguments, Path::new(&directory))
            {
                switches.push(Switch {
                    command: index,
                    root: checkout.root,
                    branch: branch.clone(),
                });
            }
        }
        switches
    }
}

impl Checkout {
    fn holding(directory: &str, judge: &Judge) -> Option<Checkout> {
        let repository = Repository::at(Path::new(directory));
        if !repository.exists() {
            return None;
        }
        let mut reference = repository.branch();
        // Only git can tell in a repository that keeps its references in a table, whose `HEAD`
        // file is a stub, and in a submodule, whose `HEAD` is elsewhere.
        if reference == "refs/heads/.invalid" || repository.common.is_file() {
            let git = Git::new(&repository.checkout, &judge.guard.context.variables);
            let answer = git.and_then(|git| git.ask(["symbolic-ref", "--quiet", "HEAD"]).ok());
            reference = String::from_utf8_lossy(&answer.unwrap_or_default()).trim().to_owned();
        }
        let branch = reference.strip_prefix("refs/heads/").map(str::to_owned);
        Some(Checkout { root: repository.checkout, branch })
    }
}

/// For a run of git, the directory that it works in and its words from the subcommand on.
fn git_arguments(command: &CommandRun) -> Option<(String, &[String])> {
    if command.program() != "git" {
        return None;
    }
    let mut directory = command.cwd.clone();
    let mut rest = &command.words[1..];
    while let [option, after @ ..] = rest
        && option.starts_with('-')
    {
        rest = after;
        if let [value, after @ ..] = rest
            && GIT_VALUED_OPTIONS.contains(&option.as_str())
        {
            rest = after;
            if option == "-C" {
                directory = normalize(&join(&directory, value));
            }
        }
    }
    Some((directory, rest))
}

/// The branch that `git checkout` or `git switch` moves to, if it plainly does move.
fn switched_to<'a>(arguments: &'a [String], directory: &Path) -> Option<&'a String> {
    const CREATING: &[&str] = &["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"];
    if let Some(option) = arguments.iter().position(|word| CREATING.contains(&word.as_str())) {
        return arguments.get(option + 1);
    }
    let mut words =
        arguments.iter().filter(|word| !matches!(word.as_str(), "-q" | "--quiet" | "-f"));
    let name = words.next()?;
    // With more words, or the name of a file, `checkout` puts files back and stays on its branch.
    let is_branch = words.next().is_none()
        && !name.starts_with('-')
        && !name.contains(['*', '…'])
        && name != "HEAD"
        && !directory.join(name).exists();
    is_branch.then_some(name)
}
