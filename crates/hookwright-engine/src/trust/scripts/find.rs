//! The files that `find -exec` runs.

use std::path::PathBuf;

use hookwright_code::shell::{Wrapper, lists};

use super::Language;
use super::scope::{Scope, UNKNOWN};
use super::search::{Reach, Search};
use hookwright_base::text::wildcard_matches;

impl Search<'_> {
    /// Follows each `-exec`, for every file that it may be given.
    pub(super) fn find(&mut self, arguments: &[String], scope: &Scope) {
        let roots = arguments.iter().skip_while(|word| lists("-H -L -P", word));
        let roots = Vec::from_iter(roots.take_while(|word| !word.starts_with(['-', '(', '!'])));
        let mut parts = arguments.split(|word| lists("-exec -execdir", word));
        let pattern = name_pattern(parts.next().unwrap_or_default());
        let pattern = pattern.filter(|_| !arguments.iter().any(|word| lists("-o -or ,", word)));
        for part in parts {
            let command = part.split(|word| lists("; +", word)).next().unwrap_or_default();
            let mut paths = vec![UNKNOWN.to_owned()];
            if self.reach == Reach::Everything
                && command.first().is_some_and(|program| may_run_its_argument(program))
            {
                paths.extend(self.files_under(&roots, pattern.unwrap_or("*"), scope));
            }
            for path in paths {
                let words = Vec::from_iter(command.iter().map(|word| word.replace("{}", &path)));
                self.program(&words, None, &mut scope.clone());
            }
        }
    }

    fn files_under(&mut self, roots: &[&String], pattern: &str, scope: &Scope) -> Vec<String> {
        let known = roots.iter().filter(|root| !root.contains(UNKNOWN));
        let (mut directories, mut found) = (Vec::from_iter(known.map(PathBuf::from)), Vec::new());
        while let Some(directory) = directories.pop() {
            for entry in self.step(|search| search.entries(&scope.cwd.join(&directory))) {
                let name = entry.file_name().unwrap_or_default();
                if entry.is_dir() && !entry.is_symlink() {
                    directories.push(directory.join(name));
                } else if wildcard_matches(pattern, &name.to_string_lossy()) {
                    found.push(directory.join(name).to_string_lossy().into_owned());
                }
            }
        }
        found
    }
}

/// The pattern of a `-name` among these tests, if it is a plain one and is not negated.
fn name_pattern(tests: &[String]) -> Option<&str> {
    let pattern = &tests.windows(2).find(|pair| pair[0] == "-name")?[1];
    let is_negated = tests.iter().any(|word| lists("! -not", word));
    (!is_negated && !pattern.contains(['?', '[', '\\', '\0'])).then_some(pattern)
}

/// Others, such as `rm` and formatters, take the files as data, and are not worth a walk.
fn may_run_its_argument(program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or_default();
    name == "{}" || Language::of_interpreter(name).is_some() || Wrapper::named(name).is_some()
}
