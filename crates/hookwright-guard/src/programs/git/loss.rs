//! Asking git whether a command that can discard work would really lose any.
//!
//! Git tells how things are before the call. Wherever that may not be how the command finds them,
//! or git gives no answer, something is taken to be lost.

use hookwright_code::shell::Arguments;

use super::{Call, has};
use crate::files::{Access, Entry, LastLink};
use crate::text::{SOME, has_marks, is_unknown, join, plain};

/// What the earlier git commands of a call may have changed.
#[derive(Default)]
pub struct GitHistory {
    /// Whether they may have moved work between the files, the index, the stash and commits.
    pub(super) has_moved_work: bool,
    /// Whether they may have made `HEAD` another commit.
    has_moved_head: bool,
    /// The branches that they delete or overwrite, and that so keep no commit alive.
    dropped_branches: Vec<String>,
}

/// Notes what a subcommand changes, after it has been judged.
pub fn note(call: &mut Call, verb: &str, arguments: &Arguments) {
    match (verb, arguments.operands.as_slice()) {
        ("worktree", ["add", directory, ..]) if !directory.starts_with(is_unknown) => {
            let path = join(&call.cwd, directory);
            // Git refuses a directory that has files in it, and the call may go on all the same.
            if call.look(directory) == Entry::Missing {
                let real = call.shell.observer.disk.resolve(&path, LastLink::Follow);
                call.shell.observer.disk.create(&real, Entry::Directory);
                call.history().new_worktrees.push(real);
            }
        }
        ("branch", _) if !has(arguments, &["C", "M", "c", "m", "copy", "move"]) => {}
        ("clean" | "config" | "diff" | "fetch" | "log" | "ls-files" | "push" | "remote", _) => {}
        ("restore" | "rev-list" | "rev-parse" | "show" | "status" | "worktree", _) => {}
        ("stash", ["list" | "show", ..]) => {}
        ("checkout", _) if arguments.separator.is_some() => {}
        ("checkout" | "switch", _) => call.history().git.has_moved_head = true,
        ("reset", _) if has(arguments, &["hard"]) => call.history().git.has_moved_head = true,
        ("merge" | "pull", _) => call.history().git.has_moved_head = true,
        _ => call.history().git.has_moved_work = true,
    }
}

/// Whether it is sure that a subcommand which can discard work would lose none.
pub fn is_nothing(call: &mut Call, verb: &str, arguments: &Arguments) -> bool {
    if call.history().git.has_moved_work || has_moved_files(call) || uses_other_repository(call) {
        return false;
    }
    let cwd = call.shell.observer.disk.resolve(&call.cwd, LastLink::Follow);
    let is_about_files =
        matches!(verb, "checkout" | "clean" | "reset" | "restore" | "rm" | "switch");
    if is_about_files && call.shell.observer.new_worktree(&cwd).is_some() {
        return !arguments.has(&["B", "C"]) && (verb != "reset" || arguments.operands.is_empty());
    }
    let operands = arguments.operands.as_slice();
    match (verb, operands) {
        ("reset", []) => is_clean(call, &[]),
        ("reset", [revision]) => {
            is_clean(call, &[])
                && adds_no_file(call, revision, &[])
                && keeps_commits(call, revision)
        }
        ("checkout" | "switch", _) => checkout_keeps_all(call, arguments),
        ("restore", paths) => {
            let source = arguments.value(&["s", "source"]);
            !arguments.has(&["pathspec-from-file"])
                && is_clean(call, paths)
                && source.is_none_or(|revision| adds_no_file(call, revision, paths))
        }
        ("rm", paths) => is_clean(call, paths),
        ("clean", paths) => cleans_nothing(call, arguments, paths),
        ("stash", _) => is_silent(call, &["stash", "list"]),
        ("branch", names) if has(arguments, &["D", "d", "delete"]) => {
            !has(arguments, &["r", "remotes"]) && are_spare(call, names)
        }
        ("branch", [.., name]) if has(arguments, &["C", "M", "c", "m", "copy", "move"]) => {
            are_spare(call, &[name])
        }
        ("branch", [name, ..]) => are_spare(call, &[name]),
        ("worktree", ["remove", directory]) => is_idle_worktree(call, directory),
        _ => false,
    }
}

/// A file that the call has moved may be work that git has not been asked about.
fn has_moved_files(call: &mut Call) -> bool {
    let files = &call.shell.observer.effects.files;
    !call.budget().spend(files.len())
        || files.iter().any(|file| file.access == Access::Move)
        || !call.history().moved_in.is_empty()
}

fn uses_other_repository(call: &Call) -> bool {
    let names = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"];
    names.iter().any(|name| call.shell.variables.get(name).is_some())
}

fn ask(call: &Call, arguments: &[&str]) -> Option<String> {
    call.shell.observer.ask_git(&call.cwd, arguments)
}

fn is_silent(call: &Call, arguments: &[&str]) -> bool {
    ask(call, arguments).is_some_and(|output| output.is_empty())
}

/// Asks git with some paths at the end. If one is not known, the question is about all files.
fn ask_about(call: &Call, arguments: &[&str], paths: &[&str]) -> Option<String> {
    let is_known = |path: &&str| !path.contains(|c| is_unknown(c) || c == SOME);
    if !paths.iter().all(is_known) {
        return ask(call, &[arguments, &["--", ":/"]].concat());
    }
    // Git's own globs take in at least what the shell's would.
    let paths: Vec<_> = paths.iter().map(|path| plain(path)).collect();
    let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
    ask(call, &[arguments, &["--"], &paths].concat())
}

/// Whether no tracked file among the paths, or in the whole worktree, has changed. One that has only
/// been deleted has nothing to lose.
fn is_clean(call: &Call, paths: &[&str]) -> bool {
    let status = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=none"];
    let is_deletion = |line: &str| line.starts_with(" D ");
    // Git does not report changes to a file that it has been told to assume unchanged.
    let is_hidden = |line: &str| line.starts_with(|tag: char| tag.is_ascii_lowercase());
    let everywhere: &[&str] = if paths.is_empty() { &[":/"] } else { paths };
    ask_about(call, &status, paths).is_some_and(|changes| changes.lines().all(is_deletion))
        && ask_about(call, &["ls-files", "-v"], everywhere)
            .is_some_and(|files| !files.lines().any(is_hidden))
}

/// Whether a revision has no file in the place of an untracked one, which would be overwritten.
fn adds_no_file(call: &mut Call, revision: &str, paths: &[&str]) -> bool {
    if revision == "HEAD" {
        return true;
    }
    let added = ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", revision];
    let (Some(names), Some(root)) =
        (ask_about(call, &added, paths), ask(call, &["rev-parse", "--show-toplevel"]))
    else {
        return false;
    };
    let mut names = names.split_terminator('\0');
    names.all(|name| call.look(&join(root.trim_end(), name)) == Entry::Missing)
}

/// Whether every commit that the current branch would lose is on another branch or a tag.
fn keeps_commits(call: &mut Call, revision: &str) -> bool {
    if revision == "HEAD" {
        return true;
    }
    if call.history().git.has_moved_head {
        return false;
    }
    let Some(branch) = ask(call, &["branch", "--show-current"]) else { return false };
    call.history().git.dropped_branches.push(branch.trim_end().to_owned());
    is_elsewhere(call, &["HEAD", &format!("^{revision}")])
}

/// Whether some branches have no commit of their own. One that does not exist has none.
fn are_spare(call: &mut Call, names: &[&str]) -> bool {
    // To git `-` and `@{-1}` are the branch that was checked out before.
    if names.iter().any(|name| has_marks(name) || *name == "-" || name.contains('@')) {
        return false;
    }
    call.history().git.dropped_branches.extend(names.iter().map(|name| (*name).to_owned()));
    let references: Vec<_> = names.iter().map(|name| format!("refs/heads/{name}")).collect();
    is_elsewhere(call, &Vec::from_iter(references.iter().map(String::as_str)))
}

/// Whether the commits of some revisions are all on branches or tags that the call leaves alone.
fn is_elsewhere(call: &mut Call, revisions: &[&str]) -> bool {
    let dropped = &call.history().git.dropped_branches;
    let excluded: Vec<_> = dropped.iter().map(|name| format!("--exclude={name}")).collect();
    let mut question = vec!["rev-list", "--max-count=1", "--ignore-missing"];
    question.extend(revisions);
    question.push("--not");
    question.extend(excluded.iter().map(String::as_str));
    question.extend(["--branches", "--remotes", "--tags", "--"]);
    is_silent(call, &question)
}

fn checkout_keeps_all(call: &mut Call, arguments: &Arguments) -> bool {
    if arguments.has(&["pathspec-from-file"]) {
        return false;
    }
    if let Some(branch) = arguments.value(&["B", "C"])
        && !are_spare(call, &[branch])
    {
        return false;
    }
    let operands = arguments.operands.as_slice();
    let names_paths = |call: &mut Call| {
        operands.first().is_some_and(|first| super::discard::is_path(call, first))
    };
    let (revisions, paths) = match arguments.separator {
        Some(separator) => operands.split_at(separator),
        None if names_paths(call) => (&[][..], operands),
        None => operands.split_at(operands.len().min(1)),
    };
    // Without `--force`, a switch of branches refuses to overwrite anything.
    if paths.is_empty() && !has(arguments, &["f", "force", "discard-changes", "p", "patch"]) {
        return true;
    }
    is_clean(call, paths) && revisions.iter().all(|revision| adds_no_file(call, revision, paths))
}

fn cleans_nothing(call: &mut Call, arguments: &Arguments, paths: &[&str]) -> bool {
    // On another branch other files may be ignored, and `-e` with `-X` makes more of them go.
    if call.history().git.has_moved_head || arguments.has(&["e", "exclude"]) {
        return false;
    }
    let mut rehearsal = vec!["clean", "-n", "-ff"];
    rehearsal
        .extend(["-d", "-x", "-X"].into_iter().filter(|option| arguments.has(&[&option[1..]])));
    ask_about(call, &rehearsal, paths).is_some_and(|removed| removed.is_empty())
}

/// Whether a worktree has no changes and no untracked files.
fn is_idle_worktree(call: &mut Call, directory: &str) -> bool {
    let real = call.shell.observer.disk.resolve(&join(&call.cwd, directory), LastLink::Follow);
    let judge = &call.shell.observer;
    judge.new_worktree(&real).is_some()
        || judge
            .ask_git(&real, &["status", "--porcelain", "--untracked-files=normal"])
            .is_some_and(|changes| changes.is_empty())
}
