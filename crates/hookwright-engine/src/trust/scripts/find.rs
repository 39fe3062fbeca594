//! The files that `find` hands to a command, or prints for one.

use hookwright_code::eval::{Observer, fill_in};
use hookwright_code::text::{DEEP, as_glob};

use super::visit::Visit;

impl Visit<'_, '_> {
    /// Passes on a pattern for what is selected. The walk is made only if that is ever run.
    pub fn find(&mut self, arguments: &[String]) {
        let words = arguments.iter().skip_while(|word| matches!(word.as_str(), "-H" | "-L" | "-P"));
        let roots = words.take_while(|word| !word.starts_with(['-', '(', '!']));
        let mut roots: Vec<_> = roots.map(|root| root.trim_end_matches('/')).collect();
        if roots.is_empty() {
            roots.push(".");
        }
        let names = as_glob(name_pattern(arguments).unwrap_or("*"));
        let commands =
            arguments.split(|word| matches!(word.as_str(), "-exec" | "-execdir")).skip(1);
        let commands: Vec<_> = commands
            .filter_map(|part| part.split(|word| matches!(word.as_str(), ";" | "+")).next())
            .collect();
        for root in roots {
            let path = format!("{root}/{DEEP}/{names}");
            if commands.is_empty() {
                self.shell.print(&format!("{path}\n"));
            }
            for command in &commands {
                let words = fill_in(command, "{}", &path, self.search().budget());
                self.shell.run_program(&words, self.cwd);
            }
        }
    }
}

/// The pattern of a `-name` that every selected file must match.
fn name_pattern(arguments: &[String]) -> Option<&str> {
    let is_roundabout = |word: &String| matches!(word.as_str(), "!" | "-not" | "-o" | "-or" | ",");
    if arguments.iter().any(is_roundabout) {
        return None;
    }
    let tests = arguments.split(|word| word.starts_with("-exec")).next()?;
    Some(&tests.windows(2).find(|pair| pair[0] == "-name")?[1])
}
