//! git.

mod branches;
mod commands;
mod discard;
mod hooks;
mod loss;
mod record;

use hookwright_code::shell::{Arguments, OptionSyntax, Takes};

pub use loss::GitHistory;

use super::{Call, Program, editors, search};
use crate::Rule;
use crate::files::Access;
use crate::text::{SOME, STAR, UNKNOWN, is_unknown};

/// The options with a value that could be mistaken for something else.
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "F", "m", "author", "date", "exclude", "file", "format", "grep", "message", "pretty",
    "push-option", "source",
];
/// How the guard's stand-in for the output of `git diff` starts, where that is uncommitted work.
pub const UNCOMMITTED: &str = "diff --git uncommitted ";

pub fn find(name: &str) -> Option<Program> {
    match name {
        "git" | "hub" => Some(git),
        _ if name.starts_with("git-") => Some(|call| subcommand(call, &call.name["git-".len()..])),
        _ => None,
    }
}

fn git(call: &mut Call) {
    let (global, rest) = Arguments::leading(
        call.args,
        &["C", "c", "config-env", "git-dir", "namespace", "work-tree"],
    );
    let Some((verb, args)) = rest.split_first() else { return };
    for directory in global.values(&["C", "work-tree"]) {
        call.enter(Some(directory));
    }
    call.args = args;
    // Git is not asked about a repository that is given in one of these ways.
    if global.has(&["git-dir", "work-tree"]) {
        call.history().git.has_moved_work = true;
    }
    let settings: Vec<_> =
        global.values(&["c"]).filter_map(|setting| setting.split_once('=')).collect();
    if verb == "push" && settings.iter().any(forces_push) {
        call.object(Rule::GitRemote, "would rewrite remote history");
    }
    hooks::judge_settings(call, verb, &settings);
    commands::run_configured(call, verb, &settings);
    subcommand(call, verb);
}

/// Whether one of the options is given. git also takes the start of a long one.
fn has(arguments: &Arguments, names: &[&str]) -> bool {
    let abbreviates =
        |given: &str| given.len() > 1 && names.iter().any(|name| name.starts_with(given));
    arguments.has(names) || arguments.options.iter().any(|(given, _)| abbreviates(given))
}

/// The options of one of git's subcommands.
struct Subcommand<'a>(&'a str);

impl OptionSyntax for Subcommand<'_> {
    fn takes(&self, option: &str) -> Takes {
        match (self.0, option) {
            ("checkout" | "switch", "b" | "B" | "c" | "C" | "conflict" | "orphan") => Takes::Value,
            ("config", "f" | "file") => Takes::Value,
            ("branch", "format" | "points-at" | "sort" | "u") => Takes::Value,
            ("branch" | "checkout" | "config" | "switch", _) => Takes::Nothing,
            ("commit", "C" | "c" | "t") | ("clean" | "restore", "e" | "s") => Takes::Value,
            ("commit", "S" | "u") => Takes::AttachedValue,
            ("diff" | "log" | "show", "G" | "S" | "n") => Takes::Value,
            ("clean" | "commit" | "diff" | "log" | "restore" | "show", "o") => Takes::Nothing,
            (_, "o") => Takes::Value,
            _ => VALUED.takes(option),
        }
    }
}

fn subcommand(call: &mut Call, verb: &str) {
    let arguments = call.arguments(&Subcommand(verb));
    if arguments.has(&["help"]) || call.args == ["-h"] {
        return;
    }
    hooks::judge(call, verb, &arguments);
    if let Some(loss) = discard::loss(call, verb, &arguments) {
        record::discards(call, verb, &arguments);
        if !loss::is_nothing(call, verb, &arguments) {
            call.object(Rule::GitDiscard, &format!("would discard {loss}"));
        }
    }
    loss::note(call, verb, &arguments);
    match verb {
        "push" => push(call, &arguments),
        "config" => {
            commands::note_alias(call, &arguments);
            let sets =
                arguments.operands.len() > 1 && !arguments.has(&["get", "get-all", "get-regexp"]);
            call.files(
                if sets { Access::Edit } else { Access::Read },
                arguments.values(&["f", "file"]),
            );
        }
        "grep" => search::search(call, search::GREP),
        _ => files(call, verb, &arguments),
    }
    commands::run_given(call, verb);
    print(call, verb, &arguments);
}

/// Whether a setting given with `-c` does what `--mirror` or `--force` would.
fn forces_push((key, value): &(&str, &str)) -> bool {
    (key.ends_with(".mirror") && *value == "true")
        || (key.ends_with(".push") && value.starts_with('+'))
}

fn push(call: &mut Call, arguments: &Arguments) {
    let refspecs = || arguments.operands.iter().filter(|refspec| refspec.len() > 1);
    if arguments.has(&["n", "dry-run"]) {
        return;
    }
    if has(arguments, &["d", "delete", "prune"])
        || refspecs().any(|refspec| refspec.starts_with(':'))
    {
        call.object(Rule::GitRemote, "would delete a remote branch or tag");
    } else if has(arguments, &["f", "force", "mirror"])
        || refspecs().any(|refspec| refspec.starts_with('+'))
    {
        call.object(Rule::GitRemote, "would rewrite remote history");
    }
}

fn files(call: &mut Call, verb: &str, arguments: &Arguments) {
    let operands = arguments.operands.iter().copied();
    let names_only =
        arguments.has(&["n", "dry-run", "name-only", "name-status", "numstat", "quiet", "stat"]);
    match verb {
        "rm" if !arguments.has(&["cached", "n", "dry-run"]) => {
            // Unless it is forced, git removes only what is committed, and so not the whole project.
            for path in operands {
                let is_spared = path == "." && !has(arguments, &["f", "force"]);
                call.file(
                    Access::Delete,
                    &if is_spared { SOME.to_string() } else { path.to_owned() },
                );
            }
        }
        // Git shows nothing of a file that it does not track.
        "diff" if !arguments.has(&["no-index"]) && names_only_untracked(call, arguments) => {}
        "mv" => call.files(Access::Edit, operands),
        "init" => call.files(Access::Touch, operands),
        // A clone brings files of any name, such as the hooks of a plugin.
        "clone" => {
            if let [_, .., directory] = arguments.operands[..] {
                call.file(Access::Touch, directory);
                call.file(Access::Edit, &format!("{directory}/{SOME}"));
            }
        }
        "apply" if !arguments.has(&["cached", "check", "numstat", "stat"]) => {
            let diff = call.input(Access::Read, &arguments.operands);
            editors::patched_files(call, &diff, arguments.has(&["R", "reverse"]));
        }
        "log" if !arguments.has(&["p", "patch"]) => {}
        "add" | "stage" | "annotate" | "blame" | "cat-file" | "diff" | "hash-object" | "log"
        | "show"
            if !names_only =>
        {
            // `REVISION:path` names a file too, but `:!path` leaves one out.
            let wanted =
                operands.filter(|operand| !matches!(operand.get(..2), Some(":!" | ":(" | ":^")));
            call.files(
                Access::Search,
                wanted.map(|operand| operand.split_once(':').map_or(operand, |(_, path)| path)),
            );
        }
        "archive" => call.files(Access::Overwrite, arguments.values(&["o"])),
        "commit" | "tag" => call.files(Access::Read, arguments.values(&["F", "file"])),
        _ if verb.starts_with("credential-") && arguments.operands.contains(&"get") => {
            call.print_credential()
        }
        "credential" if arguments.operands.first() == Some(&"fill") => call.print_credential(),
        _ => {}
    }
    call.files(Access::Overwrite, arguments.values(&["output"]));
    call.history().has_acted |= !matches!(verb, "status" | "diff" | "log" | "show");
}

/// Whether every operand is a `.env` that git does not track. Nothing else is worth asking git about.
fn names_only_untracked(call: &Call, arguments: &Arguments) -> bool {
    let paths = arguments.operands.strip_prefix(&["HEAD"]).unwrap_or(&arguments.operands);
    let is_env = |path: &&str| {
        path.contains(".env")
            && !path.contains(':')
            && !path.starts_with(['/', '~'])
            && !path.contains("..")
    };
    // Given a path outside the repository, git compares the files themselves.
    !paths.is_empty()
        && paths.iter().all(is_env)
        && call
            .shell
            .observer
            .ask_git(&call.cwd, &[&["ls-files", "--with-tree=HEAD", "--"], paths].concat())
            .is_some_and(|tracked| tracked.is_empty())
}

/// Paths that git prints are inside the repository.
fn print(call: &mut Call, verb: &str, arguments: &Arguments) {
    let project = &call.places().project;
    let root = project.holds(&call.cwd).and(Some(&project.written));
    let line = match (verb, root) {
        _ if !call.shell.is_capturing() || call.cwd.starts_with(is_unknown) => return,
        ("rev-parse", Some(root)) if arguments.has(&["show-toplevel"]) => root.clone(),
        ("rev-parse", Some(root))
            if arguments.has(&["git-dir", "git-common-dir", "absolute-git-dir"]) =>
        {
            format!("{root}/.git")
        }
        ("rev-parse", _) if !arguments.has(&["show-toplevel", "git-dir", "git-path"]) => {
            SOME.into()
        }
        ("ls-files", _) if call.args.iter().all(|word| word == "-z") => STAR.into(),
        ("ls-files" | "branch" | "describe", _) => SOME.into(),
        ("diff", _) if arguments.has(&["name-only"]) => SOME.into(),
        ("diff", _) if discard::is_uncommitted(call, arguments) => {
            format!("{UNCOMMITTED}{UNKNOWN}")
        }
        ("show" | "cat-file", _) => {
            let paths =
                arguments.operands.iter().filter_map(|operand| Some(operand.split_once(':')?.1));
            let paths = call.absolute(paths);
            return call.history().shown_by_git.extend(paths);
        }
        _ => return,
    };
    call.print_line(&line);
}
