//! What may be done with a secret.

use super::rules::AccessTarget;
use super::{Access, Entry, Zone, secrets};
use crate::Rule;
use crate::effects::Site;
use crate::judge::Judge;
use crate::objection::Ground;
use crate::programs::shows_only_names;
use crate::text::{SECRET, UNKNOWN, file_name, has_marks, normalize};

/// The directories in which a key is there for tests, and guards nothing.
const FIXTURE_DIRECTORIES: &[&str] = &[
    "__fixtures__",
    "__tests__",
    "fixture",
    "fixtures",
    "spec",
    "test",
    "test-data",
    "testdata",
    "tests",
];

/// What a command does with a `.env` that it is given.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum EnvUse {
    /// Whatever the access says.
    #[default]
    Plain,
    /// It shows the names in it, and not their values.
    NamesOnly,
    /// It passes lines of it on to the next command, which decides what becomes of them.
    Piped,
    /// It adds to its end.
    Appends,
}

/// A `.env` that has been read into a pipe.
pub struct Piped {
    pub path: String,
    /// The number of commands that will have begun when the one that reads the pipe has.
    pub next_command: usize,
    /// The path as the command has it.
    written: String,
    site: Site,
}

/// A `.env` whose variables are in the environment.
pub struct Loaded {
    path: String,
    /// Whether a program has been run with them.
    pub is_used: bool,
}

impl Judge<'_> {
    pub(super) fn secrets(&mut self, target: &AccessTarget) {
        let places = &self.guard.places;
        if target.access != Access::Touch && target.is(|path| secrets::is_secret(path, places)) {
            if self.is_harmless_to_secret(target) {
                return;
            }
            if target.access == Access::Load && is_env(target) {
                self.history.loaded = Some(Loaded { path: target.real.to_owned(), is_used: false });
            } else if self.is_piped(target) {
                self.history.piped_env_files.push(Piped {
                    path: target.real.to_owned(),
                    next_command: self.effects.commands.len() + 1,
                    written: target.written.to_owned(),
                    site: self.site(),
                });
            } else {
                self.breach(Rule::Secrets, target, "which is secret");
            }
        } else if target.access == Access::Copy
            && secrets::holds_credentials(target.whole(), places)
        {
            self.breach(Rule::Secrets, target, "which holds credentials");
        }
    }

    fn is_piped(&self, target: &AccessTarget) -> bool {
        self.history.env_use == EnvUse::Piped
            && matches!(target.access, Access::Read | Access::Search)
            && is_env(target)
            && !has_marks(target.real)
    }

    /// Objects to each `.env` that was read into a pipe whose next command did not hide its values.
    pub fn object_to_piped_env_files(&mut self) {
        for Piped { path, site, .. } in std::mem::take(&mut self.history.piped_env_files) {
            let deed = format!("would read {path}, which is secret");
            self.raise(&Ground::built_in(Rule::Secrets), &site, Some(&path), &deed);
        }
    }

    /// Judges an access by a command that uses a `.env` in a special way.
    pub fn file_as(&mut self, env_use: EnvUse, access: Access, path: &str, cwd: &str) {
        let outer = std::mem::replace(&mut self.history.env_use, env_use);
        self.file(access, path, cwd);
        self.history.env_use = outer;
    }

    /// Whether it is a key that is kept among the project's tests, under every name that it has.
    fn is_test_key(&self, target: &AccessTarget) -> bool {
        let is_elsewhere = |path: &str| match self.guard.places.project.holds(path) {
            Some(inside) => !inside.split('/').any(|name| FIXTURE_DIRECTORIES.contains(&name)),
            None => true,
        };
        !is_env(target) && !target.is(is_elsewhere)
    }

    fn is_harmless_to_secret(&mut self, target: &AccessTarget) -> bool {
        let is_env = is_env(target);
        let writes = matches!(target.access, Access::Overwrite | Access::Edit);
        let is_new = match self.disk.entry(target.real) {
            // A Python environment is often called `.env`.
            Entry::Directory => return is_env,
            Entry::Missing => true,
            _ => false,
        };
        let is_from_example = is_env
            && self.history.has_read_example
            && (is_new || self.history.assumed_missing.contains(target.written));
        // What a call makes in a temporary directory is a fixture, not the user's secret.
        let is_own = is_new && self.disk.written(target.real).is_some();
        let is_fixture = target.zone == Zone::Temporary || (is_own && !target.access.changes());
        // The project's own scripts are among the programs that its `.env` is meant for.
        let is_handed_over = self.is_in_own_script() && (is_new || !target.access.changes());
        // Neither making a `.env` nor adding to one shows or loses a secret.
        let only_adds = writes
            && target.zone == Zone::Project
            && !has_marks(target.real)
            && (is_new || self.history.env_use == EnvUse::Appends);
        let shows_names = target.access == Access::Peek
            || (self.history.env_use == EnvUse::NamesOnly
                && target.access == Access::Read
                && shows_only_names(target.real));
        is_fixture
            || self.is_test_key(target)
            || (writes && is_from_example)
            || (is_env && (is_handed_over || only_adds || shows_names))
    }

    /// What is known to be in a file. A secret that gets this far may still not be shown.
    pub fn contents(&mut self, path: &str) -> String {
        if self.history.piped_env_files.last().is_some_and(|piped| piped.written == normalize(path))
        {
            return format!("{SECRET}\n");
        }
        self.disk.written(path).unwrap_or_else(|| {
            let is_secret = self.is_in_own_script() && secrets::is_secret(path, &self.guard.places);
            if is_secret { SECRET } else { UNKNOWN }.into()
        })
    }

    /// Objects to showing text that has the mark [`SECRET`].
    pub fn print_secret(&mut self) {
        if self.history.loaded.is_some() {
            self.expose_loaded("print one of");
        } else {
            self.object(Rule::Secrets, "would print a credential");
        }
    }

    /// Objects if a secret has been loaded. `deed` is what would be done with its variables.
    pub fn expose_loaded(&mut self, deed: &str) {
        if let Some(path) = self.history.loaded.as_ref().map(|loaded| loaded.path.clone()) {
            let deed = format!("would {deed} the variables of {path}, which is secret");
            self.object_to_path(Rule::Secrets, Some(&path), &deed);
        }
    }

    /// Notes that a program is run with whatever has been loaded.
    pub fn use_loaded(&mut self) {
        if let Some(loaded) = &mut self.history.loaded {
            loaded.is_used = true;
        }
    }
}

fn is_env(target: &AccessTarget) -> bool {
    file_name(target.real).contains(".env")
}
