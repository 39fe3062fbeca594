//! The texts of one command that a pattern is tried on.

use super::squeeze;
use crate::launcher::Launcher;
use crate::shell::Arguments;

/// A command's text, and the offsets in it at which a command starts: one more for each wrapper.
#[derive(Debug, Clone)]
pub(super) struct Spelling {
    text: String,
    starts: Vec<usize>,
}

impl Spelling {
    pub fn whole(text: &str) -> Self {
        Self { text: squeeze(text), starts: vec![0] }
    }

    /// The words joined, starting at the first and behind each wrapper.
    pub fn unwrapped(words: &[String]) -> Self {
        let squeezed: Vec<_> = words.iter().map(|word| squeeze(word)).collect();
        let mut starts = Vec::new();
        let mut index = 0;
        let mut offset = 0;
        while let Some((name, arguments)) = words[index..].split_first() {
            starts.push(offset);
            let Some(skipped) = wrapped_at(program(name), arguments) else { break };
            let next = index + 1 + skipped;
            offset += squeezed[index..next].iter().map(|word| word.len() + 1).sum::<usize>();
            index = next;
        }
        Self { text: squeezed.join(" "), starts }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.starts.iter().map(|start| self.text[*start..].trim_end())
    }
}

/// A command's name without its directory.
pub(super) fn program(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// Which argument starts the command that `program` runs, if rules look behind it.
fn wrapped_at(program: &str, arguments: &[String]) -> Option<usize> {
    let position = |line: &str| arguments.iter().position(|word| word == line);
    if program == "script" {
        return position(Arguments::read(arguments, &["c", "command"]).value(&["c", "command"])?);
    }
    let launcher = Launcher::named_exactly(program).filter(|launcher| launcher.is_seen_by_rules)?;
    let wrapped = launcher.as_wrapper(arguments);
    for option in &wrapped.options.options {
        match (program, *option) {
            ("command", ("v" | "V", _)) => return None,
            ("flock", ("c" | "command", Some(line)))
            | ("env", ("S" | "split-string", Some(line))) => {
                return position(line);
            }
            _ => {}
        }
    }
    let assigns = |word: &&String| program == "env" && word.contains('=');
    Some(wrapped.command + arguments[wrapped.command..].iter().take_while(assigns).count())
}
