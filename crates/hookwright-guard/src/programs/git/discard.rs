//! The ways to lose work with git.

use std::path::Path;

use hookwright_base::git::Repository;
use hookwright_code::shell::Arguments;

use super::{Call, branches, has};
use crate::files::{Entry, is_built};
use crate::text::{as_glob, has_marks, has_wildcards, parent};

/// What a subcommand throws away for good, if anything.
pub fn loss(call: &mut Call, verb: &str, arguments: &Arguments) -> Option<&'static str> {
    const CHANGES: &str = "uncommitted changes";
    const COMMITS: &str = "commits that may be nowhere else";
    let forced = has(arguments, &["f", "force"]);
    let action = arguments.operands.first().copied().unwrap_or_default();
    let (discards, loss) = match verb {
        // Without a revision, `--merge` only gives up a merge.
        "reset" => (
            has(arguments, &["hard"]) || (has(arguments, &["merge"]) && !action.is_empty()),
            CHANGES,
        ),
        "checkout" | "switch" if resets_branch(call, arguments) => (true, COMMITS),
        "checkout" => (forced || checks_out_paths(call, arguments), CHANGES),
        "switch" => (forced || has(arguments, &["discard-changes"]), CHANGES),
        "restore" => {
            let is_safe = has(arguments, &["S", "staged"]) || resolves_conflicts(call, arguments);
            (has(arguments, &["W", "worktree"]) || !is_safe, CHANGES)
        }
        "checkout-index" => (forced && !arguments.has(&["prefix"]), CHANGES),
        "read-tree" => (arguments.has(&["reset"]) && arguments.has(&["u"]), CHANGES),
        "worktree" => (action == "remove" && forced, CHANGES),
        "submodule" => (matches!(action, "deinit" | "update") && forced, CHANGES),
        "clean" => (!has(arguments, &["n", "i", "dry-run", "interactive"]), "untracked files"),
        "stash" => (matches!(action, "drop" | "clear"), "stashed changes"),
        "branch" => (overwrites_branch(call, arguments), COMMITS),
        "rm" => {
            (forced && removes_files(call, arguments), "the changes that git rm keeps without -f")
        }
        "update-ref" => (arguments.has(&["d"]), COMMITS),
        "reflog" => (
            matches!(action, "expire" | "delete" | "drop") && !arguments.has(&["n", "dry-run"]),
            COMMITS,
        ),
        "gc" => {
            (arguments.value(&["prune"]).is_some_and(|date| matches!(date, "now" | "all")), COMMITS)
        }
        "prune" => (!arguments.has(&["n", "dry-run"]), COMMITS),
        "filter-branch" | "filter-repo" => {
            (!arguments.has(&["analyze", "dry-run"]), "the present history")
        }
        _ => return None,
    };
    discards.then_some(loss)
}

fn may_be_branch(call: &mut Call, name: &str) -> bool {
    branches::exists(call, name) != Some(false)
}

fn resets_branch(call: &mut Call, arguments: &Arguments) -> bool {
    !arguments.operands.is_empty()
        && arguments.value(&["B", "C"]).is_some_and(|name| may_be_branch(call, name))
}

/// Whether `git branch` deletes an unmerged branch, or puts another commit in the place of one.
fn overwrites_branch(call: &mut Call, arguments: &Arguments) -> bool {
    let forced = has(arguments, &["f", "force"]);
    match arguments.operands[..] {
        _ if arguments.has(&["D"]) || (forced && has(arguments, &["d", "delete"])) => true,
        [_, new]
            if arguments.has(&["C", "M"])
                || (forced && has(arguments, &["c", "m", "copy", "move"])) =>
        {
            may_be_branch(call, new)
        }
        // `git branch -M main` is mostly given on `main`, or before there is one.
        [new] if arguments.has(&["C", "M"]) => {
            branches::exists(call, new) == Some(true) && {
                let current = Repository::at(Path::new(&call.cwd)).branch();
                !current.is_empty() && current != format!("refs/heads/{new}")
            }
        }
        [name, ..] => forced && may_be_branch(call, name),
        [] => false,
    }
}

/// Whether `git rm` takes files from the working tree that may have been worked on.
fn removes_files(call: &mut Call, arguments: &Arguments) -> bool {
    let may_hold_work = |path: &&str| {
        !is_built(path) && (has_marks(&as_glob(path)) || call.look(path) != Entry::Missing)
    };
    !has(arguments, &["n", "cached", "dry-run"]) && arguments.operands.iter().any(may_hold_work)
}

/// Whether a word is a path and not a revision. A branch has no glob and seldom an extension.
pub fn is_path(call: &mut Call, word: &str) -> bool {
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    let looks_like_one = word.starts_with([':', '.'])
        || has_wildcards(&as_glob(word))
        || (extension.len() > 1
            && extension.chars().all(char::is_alphabetic)
            && call.look(parent(word)) == Entry::Directory);
    (looks_like_one || call.look(word) != Entry::Missing)
        && branches::exists(call, word) != Some(true)
}

/// Whether one side of a merge is taken for some files. In a whole directory, those without a
/// conflict would lose their changes.
fn resolves_conflicts(call: &mut Call, arguments: &Arguments) -> bool {
    has(arguments, &["ours", "theirs"])
        && arguments.operands.iter().all(|path| call.look(path) != Entry::Directory)
}

fn checks_out_paths(call: &mut Call, arguments: &Arguments) -> bool {
    if arguments.has(&["b", "B", "orphan"]) || resolves_conflicts(call, arguments) {
        return false;
    }
    match (arguments.separator, arguments.operands.as_slice()) {
        (Some(separator), operands) => separator < operands.len(),
        (None, [only]) => is_path(call, only),
        (None, operands) => {
            operands.len() > 1 || arguments.has(&["p", "patch", "pathspec-from-file"])
        }
    }
}

/// Whether `git diff` compares the working tree with what is committed or staged.
pub fn is_uncommitted(call: &mut Call, arguments: &Arguments) -> bool {
    let revisions = &arguments.operands[..arguments.separator.unwrap_or(arguments.operands.len())];
    !arguments.has(&["name-status", "numstat", "stat"])
        && revisions.iter().all(|word| *word == "HEAD" || is_path(call, word))
}
