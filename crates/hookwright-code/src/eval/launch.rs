//! Following the commands and shell lines that a [launcher](crate::launcher) starts.

use super::variables::ANCHORED;
use super::{Observer, Opening, Shell};
use crate::budget::Budget;
use crate::launcher::{Argument, Kind, Launch};
use crate::shell::{Arguments, quote};
use crate::text::{join, normalize};

impl<'a, O: Observer<'a>> Shell<'a, O> {
    /// Has `follow` look at a launch's targets, with its variables set and in its directory.
    pub fn launch(&mut self, launch: &Launch<'_>, cwd: &str, follow: impl FnOnce(&mut Self, &str)) {
        let mut cwd = cwd.to_owned();
        let mut variables = launch.assignments.clone();
        for directory in launch.directories() {
            if self.budget.spend(cwd.len()) {
                cwd = normalize(&join(&cwd, directory));
            }
            if O::SURVEYS && directory.starts_with('/') {
                variables.push((ANCHORED, ""));
            }
        }
        self.with_environment(&variables, |shell| follow(shell, &cwd));
    }

    /// Follows the `program` that is among a launcher's `arguments`.
    pub fn launch_command(
        &mut self,
        launch: &Launch<'_>,
        program: Argument<'_>,
        arguments: &[String],
        cwd: &str,
    ) {
        let mut command = arguments[program.index..].to_vec();
        command[0] = program.text.to_owned();
        if launch.launcher.kind == Kind::Xargs {
            self.xargs(&launch.options, command, cwd);
        } else if launch.launcher.names == ["time"] {
            // In Bash it is a keyword, which times a function too.
            self.run(&command, cwd);
        } else {
            self.run_program(&command, cwd);
        }
    }

    /// Follows a shell line that a launcher is given, with the `arguments` that are for it.
    pub fn launch_line(
        &mut self,
        launch: &Launch<'_>,
        line: &str,
        arguments: &[String],
        cwd: &str,
    ) {
        if launch.launcher.kind == Kind::Parallel {
            self.parallel(line, arguments, cwd);
        } else {
            self.child_script(line, arguments, cwd);
        }
    }

    /// Follows `xargs` with these options and this command.
    pub fn xargs(&mut self, options: &Arguments<'_>, mut command: Vec<String>, cwd: &str) {
        const PLACEHOLDER: &[&str] = &["I", "J", "i", "replace"];
        let file = options.value(&["a", "arg-file"]).unwrap_or("-");
        if file != "-" {
            self.observer.open(Opening::Read, file, cwd);
        }
        let text = self.contents(file, cwd);
        let replaces = options.has(PLACEHOLDER);
        let by_line = replaces || options.has(&["0", "d", "null", "delimiter"]);
        let separates = |c| matches!(c, '\n' | '\0') || (!by_line && matches!(c, ' ' | '\t'));
        let items = text.split(separates).filter(|item| !item.is_empty());
        let items = items.map(|item| item.trim_matches(['"', '\'']));
        if !replaces {
            command.extend(items.map(str::to_owned));
            return self.run_program(&command, cwd);
        }
        let placeholder = options.value(PLACEHOLDER).filter(|given| !given.is_empty());
        for item in items {
            let words = fill_in(&command, placeholder.unwrap_or("{}"), item, self.budget);
            self.run_program(&words, cwd);
        }
    }

    /// Without a line, `parallel` takes each item for one. Without items, it reads them.
    fn parallel(&mut self, line: &str, items: &[String], cwd: &str) {
        let items = if items.is_empty() { self.contents("-", cwd) } else { items.join("\n") };
        let script = if line.contains("{}") { line.to_owned() } else { format!("{line} {{}}") };
        for item in items.lines() {
            let item = if line.is_empty() { item.into() } else { quote(item) };
            let words = fill_in(&["sh", "-c", &script], "{}", &item, self.budget);
            self.run_program(&words, cwd);
        }
    }
}

/// A command with `item` in place of each placeholder. It is empty if the budget does not allow it.
pub fn fill_in(
    command: &[impl AsRef<str>],
    placeholder: &str,
    item: &str,
    budget: &Budget,
) -> Vec<String> {
    let words = command.iter().map(AsRef::as_ref);
    let size = |word: &str| 1 + word.len() + word.matches(placeholder).count() * item.len();
    if budget.is_exhausted() || !budget.spend(words.clone().map(size).sum()) {
        return Vec::new();
    }
    words.map(|word| word.replace(placeholder, item)).collect()
}
