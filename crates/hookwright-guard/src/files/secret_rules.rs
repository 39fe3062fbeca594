//! What may be done with a secret.

use super::rules::Target;
use super::{Access, Entry, Zone, secrets};
use crate::Rule;
use crate::judge::Judge;
use crate::text::{SECRET, UNKNOWN, file_name};

/// A `.env` whose variables are in the environment.
pub struct Loaded {
    path: String,
    /// Whether a program has been run with them.
    pub is_used: bool,
}

impl Judge<'_> {
    pub(super) fn secrets(&mut self, target: &Target) {
        let places = &self.guard.places;
        if target.access != Access::Touch && target.is(|path| secrets::is_secret(path, places)) {
            if self.is_harmless_to_secret(target) {
                return;
            }
            if target.access == Access::Load && is_env(target) {
                self.history.loaded = Some(Loaded { path: target.real.to_owned(), is_used: false });
            } else {
                self.breach(Rule::Secrets, target, "which is secret");
            }
        } else if target.access == Access::Copy
            && secrets::holds_credentials(target.whole(), places)
        {
            self.breach(Rule::Secrets, target, "which holds credentials");
        }
    }

    fn is_harmless_to_secret(&mut self, target: &Target) -> bool {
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
        is_fixture
            || (writes && is_from_example)
            || (is_env && (is_handed_over || target.access == Access::Peek))
    }

    /// What is known to be in a file. A secret that gets this far may still not be shown.
    pub fn contents(&mut self, path: &str) -> String {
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
        self.history.loaded.iter_mut().for_each(|loaded| loaded.is_used = true);
    }
}

fn is_env(target: &Target) -> bool {
    file_name(target.real).contains(".env")
}
