//! Programs that copy, move and link files, here or between machines.

use hookwright_code::shell::{Arguments, quote};

use super::{Call, Program};
use crate::Rule;
use crate::files::{Access, Entry, LastLink, Zone};
use crate::text::{DEEP, FETCHED, SECRET, STAR, file_name, join, narrowed};

// The options that take a value.
#[rustfmt::skip]
const COREUTILS: &[&str] = &[
    "S", "g", "m", "o", "t", "group", "mode", "owner", "suffix", "target-directory",
];
#[rustfmt::skip]
const RSYNC: &[&str] = &[
    "B", "T", "e", "f", "backup-dir", "chmod", "chown", "exclude", "exclude-from", "files-from",
    "filter", "include", "include-from", "link-dest", "log-file", "password-file", "port", "rsh",
    "rsync-path", "timeout",
];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "cp" | "install" | "ditto" => cp,
        "mv" => mv,
        "ln" | "link" => ln,
        "rename" => |call| {
            for path in call.arguments(&[]).operands.into_iter().skip(1) {
                call.file(Access::Move, &narrowed(path));
            }
        },
        "rsync" => |call| transfer(call, RSYNC),
        "scp" => |call| transfer(call, &["F", "J", "P", "S", "c", "i", "l", "o"]),
        _ => return None,
    })
}

/// Each source, and the path that it gets.
fn pairs(call: &mut Call, arguments: &Arguments) -> Vec<(String, String)> {
    let (sources, destination) =
        match (arguments.value(&["t", "target-directory"]), &*arguments.operands) {
            (Some(directory), sources) => (sources, format!("{directory}/")),
            (None, sources @ [_]) if call.name == "ln" => (sources, ".".to_owned()),
            (None, [sources @ .., last]) if sources.len() > 1 => (sources, format!("{last}/")),
            (None, [sources @ .., last]) => (sources, last.to_string()),
            (None, []) => return Vec::new(),
        };
    let replaces = arguments.has(&["T", "no-target-directory"])
        || (call.name == "ln" && arguments.has(&["n", "h"]));
    let sources: Vec<_> = sources.iter().flat_map(|source| call.matches(source)).collect();
    let pair = |source: String| {
        let target =
            if replaces { destination.clone() } else { call.landing(&source, &destination) };
        (source, target)
    };
    sources.into_iter().map(pair).collect()
}

/// Reports that a file arrives at `target`, unless one is there and is to be kept.
fn arrive(call: &mut Call, source: &str, target: &str, keeps: bool) {
    if !(keeps && call.look(target) != Entry::Missing) {
        // A copy of a program is as good as a script that runs it.
        let is_program = source.contains("bin/") && super::is_known(source);
        let contents =
            if is_program { format!("{} \"$@\"", quote(source)) } else { call.contents(source) };
        call.save(Access::Overwrite, target, &contents);
    }
}

fn keeps_existing(arguments: &Arguments) -> bool {
    arguments.has(&["n", "no-clobber"]) || arguments.value(&["update"]) == Some("none")
}

/// The operands that are sources, as they were written.
fn sources<'s, 'a>(arguments: &'s Arguments<'a>) -> &'s [&'a str] {
    let has_destination = !arguments.has(&["t", "target-directory"]);
    &arguments.operands[..arguments.operands.len().saturating_sub(usize::from(has_destination))]
}

fn cp(call: &mut Call) {
    let arguments = call.arguments(COREUTILS);
    if call.name == "install" && arguments.has(&["d", "directory"]) {
        return call.files(Access::Touch, arguments.operands);
    }
    let keeps = keeps_existing(&arguments);
    if let [(source, target)] = pairs(call, &arguments).as_slice()
        && brings_env_to_worktree(call, source, target)
    {
        call.file(Access::Peek, source);
        return call.save(Access::Overwrite, target, &SECRET.to_string());
    }
    call.files(Access::Copy, sources(&arguments).iter().copied());
    for (source, target) in pairs(call, &arguments) {
        arrive(call, &source, &target, keeps);
    }
    call.print("");
}

/// Whether a `.env` is copied to a `.env` in another worktree of the project, which needs one too.
fn brings_env_to_worktree(call: &mut Call, source: &str, target: &str) -> bool {
    if !file_name(source).contains(".env") || file_name(source) != file_name(target) {
        return false;
    }
    let judge = &mut call.shell.observer;
    let [source, target] = [source, target].map(|path| {
        let real = judge.disk.resolve(&join(&call.cwd, path), LastLink::Follow);
        let worktree = judge.other_worktree(&real);
        let is_ours = worktree.is_some() || judge.guard.places.project.holds(&real).is_some();
        is_ours.then_some(worktree)
    });
    source.is_some() && target.is_some() && source != target
}

fn mv(call: &mut Call) {
    let arguments = call.arguments(COREUTILS);
    let keeps = keeps_existing(&arguments);
    let pairs = pairs(call, &arguments);
    let Some((_, target)) = pairs.first() else { return };
    let arrival = call.zone(target);
    let mut brings_in = false;
    for source in sources(&arguments) {
        match call.zone(source) {
            _ if target == "/dev/null" => call.file(Access::Delete, source),
            // Rearranging all of the project does not destroy it.
            Zone::Project if arrival == Zone::Project => call.file(Access::Move, &narrowed(source)),
            // Nor is a file destroyed by being renamed, or fetched from the downloads.
            Zone::Elsewhere
                if matches!(arrival, Zone::Project | Zone::Elsewhere)
                    && is_named_file(call, source) =>
            {
                call.file(Access::Edit, source);
                brings_in = true;
            }
            _ => call.file(Access::Move, source),
        }
    }
    if brings_in {
        let targets = call.absolute(pairs.iter().map(|(_, target)| target.as_str()));
        call.history().moved_in.extend(targets);
    }
    for (source, target) in &pairs {
        arrive(call, source, target, keeps);
    }
    call.print("");
}

/// Whether a path picks out files, and not a directory, all of one or whatever a walk finds.
fn is_named_file(call: &mut Call, path: &str) -> bool {
    !path.contains(DEEP)
        && path == narrowed(path)
        && call.matches(path).iter().all(|found| call.look(found) != Entry::Directory)
}

fn ln(call: &mut Call) {
    let arguments = call.arguments(COREUTILS);
    let is_symbolic = arguments.has(&["s", "symbolic"]);
    let replaces = arguments.has(&["f", "force"]);
    for (source, link) in pairs(call, &arguments) {
        if !is_symbolic {
            call.file(Access::Copy, &source);
        }
        let path = join(&call.cwd, &link);
        // An old link is replaced, and what it led to is left alone.
        if call.shell.observer.disk.is_link(&path) {
            call.shell.observer.disk.create(&path, Entry::Missing);
        }
        call.file(if replaces { Access::Overwrite } else { Access::Edit }, &link);
        let target = if is_symbolic { source } else { join(&call.cwd, &source) };
        call.shell.observer.disk.create(&path, Entry::Link(target.into()));
    }
}

/// The path in `host:path`.
fn remote_path(operand: &str) -> Option<&str> {
    operand.split_once(':').filter(|(host, _)| !host.contains('/')).map(|(_, path)| path)
}

fn transfer(call: &mut Call, valued: &[&str]) {
    let arguments = call.arguments(valued);
    let Some((destination, sources)) = arguments.operands.split_last() else { return };
    if call.name == "rsync" && (arguments.has(&["n", "dry-run", "list-only"]) || sources.is_empty())
    {
        return;
    }
    call.run_helpers(arguments.values(&["e", "rsh"]));
    let deletes = arguments.options.iter().any(|(name, _)| name.starts_with("del"));
    let removes_sources = arguments.has(&["remove-source-files"]);
    let is_remote = remote_path(destination).is_some();
    for source in sources {
        let path = remote_path(source).unwrap_or(source);
        call.file(Access::Copy, &call.places().expand_tilde(path));
        if removes_sources && path == *source {
            call.file(Access::Move, source);
        }
        if is_remote {
            continue;
        }
        // With a final slash `rsync` copies what is in a directory, not the directory.
        let name = if source.ends_with('/') { "." } else { path };
        let target = call.landing(name, destination);
        let contents = if path == *source { call.contents(source) } else { FETCHED.into() };
        call.save(Access::Overwrite, &target, &contents);
        if deletes {
            call.file(Access::Delete, &format!("{target}/{STAR}"));
        }
    }
    if is_remote && deletes {
        call.object(Rule::Infrastructure, &format!("would delete files in {destination}"));
    }
}
