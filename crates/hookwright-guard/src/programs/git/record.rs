//! Records what a git command discards, so that it can be saved first.

use std::path::PathBuf;

use hookwright_code::shell::Arguments;

use super::Call;
use crate::files::{Entry, LastLink, Machine};
use crate::text::{as_glob, has_marks, join};
use crate::{Discard, Discarded};

/// Records the discards of a subcommand that is known to throw something away.
pub fn discards(call: &mut Call, verb: &str, arguments: &Arguments) {
    let kinds: &[Discarded] = match verb {
        "clean" if arguments.has(&["X"]) => &[Discarded::Ignored],
        "clean" if arguments.has(&["x"]) => &[Discarded::Untracked, Discarded::Ignored],
        "clean" => &[Discarded::Untracked],
        "worktree" => &[Discarded::Changes, Discarded::Untracked, Discarded::Ignored],
        // What is dropped may be what the call itself has just stashed.
        "stash" if has_stashed(call) => {
            &[Discarded::References, Discarded::Changes, Discarded::Untracked]
        }
        "branch" | "stash" | "update-ref" => &[Discarded::References],
        // `git rm` reports its files itself, and the others drop commits that have no name.
        "rm" | "gc" | "prune" | "reflog" | "filter-branch" | "filter-repo" => &[],
        _ => &[Discarded::Changes],
    };
    let directory = match arguments.operands[..] {
        ["remove", worktree] if verb == "worktree" => join(&call.cwd, worktree),
        _ => call.cwd.clone(),
    };
    if !matches!(call.shell.observer.machine, Machine::Local) || has_marks(&directory) {
        return;
    }
    let paths = named_paths(call, verb, arguments);
    for &what in kinds {
        let discard = Discard { what, directory: directory.clone().into(), paths: paths.clone() };
        call.shell.observer.effects.discards.push(discard);
    }
}

/// Whether the call has run `git stash` before the present command.
fn has_stashed(call: &Call) -> bool {
    let mut earlier = call.shell.observer.effects.commands.iter().rev().skip(1);
    let stashes_nothing =
        |word: &String| matches!(word.as_str(), "clear" | "drop" | "list" | "show");
    earlier.any(|run| {
        run.words.iter().any(|word| word == "stash") && !run.words.iter().any(stashes_nothing)
    })
}

/// The paths that a command keeps to. In doubt there are none, so that everything is saved.
fn named_paths(call: &mut Call, verb: &str, arguments: &Arguments) -> Vec<PathBuf> {
    let operands = match (verb, arguments.separator) {
        ("checkout", Some(separator)) => &arguments.operands[separator..],
        // With `--force`, an operand is more likely a branch that has a directory's name.
        ("checkout", None) if !super::has(arguments, &["f", "force"]) => &arguments.operands[..],
        ("clean" | "restore", _) => &arguments.operands[..],
        _ => &[],
    };
    let mut paths = Vec::new();
    for operand in operands {
        // Git expands globs itself, and a colon starts one of its special forms.
        if has_marks(&as_glob(operand)) || operand.starts_with(':') {
            return Vec::new();
        }
        // One that is not there is a revision, or a file that has nothing to lose.
        let path = call.shell.observer.disk.resolve(&join(&call.cwd, operand), LastLink::Keep);
        if call.shell.observer.disk.entry(&path) != Entry::Missing || arguments.separator.is_some()
        {
            paths.push(path.into());
        }
    }
    paths
}
