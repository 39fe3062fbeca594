//! The project's repository: its worktrees, and what only git can tell about it.

use std::path::Path;
use std::time::Duration;

use hookwright_base::git::{Git, Indexes, Repository};

use super::{Entry, EnvUse, LastLink, Machine, Zone, is_built, is_secret, read_text};
use crate::budget::LOOKUP;
use crate::judge::Judge;
use crate::text::{below, has_marks, parent};

/// A git that takes longer is taken to have failed, which leaves the guard in doubt.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// How often git is started for one call.
const MAX_GIT_RUNS: usize = 16;
/// The variables that git needs in order to find itself and the user's settings.
const GIT_VARIABLES: &[&str] = &["HOME", "PATH", "XDG_CONFIG_HOME"];
/// A longer script is most likely generated, and is not read.
const MAX_SCRIPT: usize = 256 << 10;

impl Judge<'_> {
    fn repository(&self) -> &Repository {
        let project = &self.guard.places.project;
        self.history.repository.get_or_init(|| Repository::at(Path::new(&project.written)))
    }

    /// The root of the worktree that holds a real path, if that is a worktree of the project's
    /// repository other than the project's own. The call itself may have made it.
    pub fn other_worktree(&self, real: &str) -> Option<String> {
        if !self
            .budget
            .spend(LOOKUP * (real.matches('/').count() + self.history.new_worktrees.len()))
        {
            return None;
        }
        if let Some(root) = self.new_worktree(real) {
            return Some(root.to_owned());
        }
        let own = self.repository();
        if !own.exists() || !real.starts_with('/') {
            return None;
        }
        let other = Repository::at(Path::new(real));
        let is_other = other.common == own.common && other.checkout != own.checkout;
        is_other.then(|| other.checkout.to_string_lossy().into_owned())
    }

    /// Whether a real path is in the repository of which the project is a subdirectory, as when the
    /// agent is started in one package of a monorepo.
    pub fn is_in_enclosing_checkout(&self, real: &str) -> bool {
        let real = Path::new(real);
        let repository = self.repository();
        // Another repository may lie inside, and is none of the agent's business.
        real.starts_with(&repository.checkout)
            && self.budget.spend(LOOKUP * real.iter().count())
            && repository.enclosing_root(&self.guard.context.home)
                == Some(&Repository::at(real).checkout)
    }

    /// The root of the worktree that holds a real path, if the call has made that worktree.
    pub fn new_worktree(&self, real: &str) -> Option<&str> {
        self.history
            .new_worktrees
            .iter()
            .map(String::as_str)
            .find(|root| below(real, root).is_some())
    }

    /// What git prints for a command that only looks, or `None` if that cannot be had.
    ///
    /// Git is started only in the project's repository, since another's settings could name programs
    /// for it to run.
    pub fn ask_git(&self, directory: &str, arguments: &[&str]) -> Option<String> {
        let is_here_and_now = matches!(self.machine, Machine::Local) && self.past.is_none();
        if !is_here_and_now || has_marks(directory) || arguments.iter().any(|word| has_marks(word))
        {
            return None;
        }
        let repository = Repository::at(Path::new(directory));
        if !repository.exists() || repository.common != self.repository().common {
            return None;
        }
        // Past this the guard stays in doubt, so that a long call cannot make it slow.
        self.history.git_runs.set(self.history.git_runs.get() + 1);
        if self.history.git_runs.get() > MAX_GIT_RUNS {
            return None;
        }
        let variables = &self.guard.context.variables;
        let environment =
            GIT_VARIABLES.iter().filter_map(|name| Some((name, variables.get(*name)?)));
        let git = Git::new(directory, environment)?.time_limit(TIME_LIMIT);
        // Otherwise git could take a directory inside a broken repository for part of an outer one.
        let ceiling = repository.checkout.parent().unwrap_or(&repository.checkout);
        let output = git.env("GIT_CEILING_DIRECTORIES", ceiling).ask(arguments).ok()?;
        Some(String::from_utf8_lossy(&output).into_owned())
    }

    /// The real path and the text of a script, if it is new or has changed since the last commit.
    ///
    /// Someone has had the chance to review what is committed or installed, so that is left alone.
    pub fn uncommitted_script(&mut self, path: &str) -> Option<(String, String)> {
        if !matches!(self.machine, Machine::Local) || self.past.is_some() || has_marks(path) {
            return None;
        }
        let real = self.disk.resolve(path, LastLink::Follow);
        if self.disk.entry(&real) != Entry::File || is_secret(&real, &self.guard.places) {
            return None;
        }
        let inside = self.guard.places.project.holds(&real).unwrap_or(&real);
        let is_ours =
            matches!(self.zone(&real), Zone::Project | Zone::Temporary) && !is_built(inside);
        if !is_ours || self.guard.places.is_cache(&real) || self.is_committed(&real) {
            return None;
        }
        let text = read_text(Path::new(&real)).ok()?;
        let is_script = text.len() <= MAX_SCRIPT && !text.contains('\0');
        is_script.then(|| (real, text.trim_start_matches('\u{FEFF}').to_owned()))
    }

    /// Whether a file that is being read may be on its way to a shell or a database, as in
    /// `sh < a.sh`, `cat a.sh | sh` and `psql -f a.sql`.
    pub fn may_feed_a_script(&self, path: &str) -> bool {
        let Some((_, "bash" | "sh" | "sql")) = path.rsplit_once('.') else { return false };
        match self.command.map(|index| self.effects.commands[index].program()) {
            None | Some("mariadb" | "mysql" | "psql" | "sqlcmd") => true,
            Some("cat") => self.history.env_use == EnvUse::Piped,
            Some(_) => false,
        }
    }

    fn is_committed(&self, real: &str) -> bool {
        let Ok(file) = Path::new(real).metadata() else { return false };
        // Mostly the file is older than the last commit and is as the index has it. That can be told
        // without starting git.
        let log = self.repository().common.join("logs/HEAD").metadata();
        let is_older = matches!((file.modified(), log.and_then(|log| log.modified())), (Ok(file), Ok(log)) if file <= log);
        if is_older && Indexes::default().holds(Path::new(real), &file) {
            return true;
        }
        let status = [
            "--literal-pathspecs",
            "status",
            "--porcelain",
            "--ignored",
            "--untracked-files=all",
            "--",
            real,
        ];
        self.ask_git(parent(real), &status).is_some_and(|changes| changes.is_empty())
    }
}
