//! What the shared table of launchers says about a command's words.

use hookwright_code::launcher::{Code, Launcher, Source, Target};

/// How many launchers in a row are looked behind.
const MOST_LAUNCHERS: usize = 16;

/// What a command starts, if its program is a launcher that starts one thing.
pub fn target<S: AsRef<str>>(words: &[S]) -> Option<Target<'_>> {
    let (program, arguments) = words.split_first()?;
    Launcher::named(program.as_ref())?.read(arguments)?.targets.into_iter().next()
}

/// The code that a command gives to an interpreter. Bun and Deno take a name for a package's script
/// first, and for a file otherwise.
pub fn code<S: AsRef<str>>(words: &[S]) -> Option<Code<'_>> {
    let mut target = target(words)?;
    if let Target::Task(task) = target {
        target = *task.otherwise?;
    }
    match target {
        Target::Code(code) => Some(code),
        _ => None,
    }
}

/// The words of the command that is started in the end, behind `npx`, `uv run` and their like.
pub fn innermost<S: AsRef<str>>(mut words: &[S]) -> &[S] {
    for _ in 0..MOST_LAUNCHERS {
        let Some(Target::Command(program)) = target(words) else { break };
        words = &words[1 + program.index..];
    }
    words
}

/// The index of the word that names the script that a command runs: the file that it gives to an
/// interpreter, or else its program.
pub fn script_index<S: AsRef<str>>(words: &[S]) -> usize {
    let inner = innermost(words);
    let start = words.len() - inner.len();
    match target(inner) {
        Some(Target::Code(code)) => match code.source {
            Source::File(file) => start + 1 + file.index,
            _ => start,
        },
        _ if inner.len() > 1 && matches!(inner[0].as_ref(), "." | "source") => start + 1,
        _ => start,
    }
}
