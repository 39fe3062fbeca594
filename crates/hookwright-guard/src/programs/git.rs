//! git.

use hookwright_shell::{Arguments, lists};

use super::{Call, Program, editors, search};
use crate::Rule;
use crate::files::{Access, Entry};
use crate::text::{SOME, STAR, as_glob, has_wildcards, is_unknown, parent};

/// The options with a value that could be mistaken for something else.
const VALUED: &str = "F m author date exclude file format grep message pretty push-option source";
/// Variables that make a hook manager skip its hooks, and the values that do; any, if none.
const HOOK_SWITCHES: [(&str, &str); 6] = [
    ("GIT_CONFIG_KEY_0", "core.hooksPath core.hookspath"),
    ("HUSKY", "0"),
    ("LEFTHOOK", "0 false"),
    ("HUSKY_SKIP_HOOKS", ""),
    ("OVERCOMMIT_DISABLE", ""),
    ("SKIP", ""),
];

pub fn find(name: &str) -> Option<Program> {
    match name {
        "git" | "hub" => Some(git),
        _ if name.starts_with("git-") => Some(|call| subcommand(call, &call.name["git-".len()..])),
        _ => None,
    }
}

fn git(call: &mut Call) {
    let (global, rest) =
        Arguments::leading(call.args, "C c config-env git-dir namespace work-tree");
    let Some((verb, args)) = rest.split_first() else { return };
    global.values("C work-tree").for_each(|directory| call.enter(Some(directory)));
    call.args = args;
    for (key, value) in global.values("c").filter_map(|setting| setting.split_once('=')) {
        if key.eq_ignore_ascii_case("core.hooksPath") && runs_hooks(verb) {
            call.object(Rule::GitHooks, "would skip git's hooks");
        } else if key.strip_prefix("alias.") == Some(verb) {
            let script =
                value.strip_prefix('!').map_or_else(|| format!("git {value}"), str::to_owned);
            call.run_script(&format!("{script} \"$@\""), rest);
        }
    }
    subcommand(call, verb);
}

fn runs_hooks(verb: &str) -> bool {
    lists("am cherry-pick commit merge pull push rebase revert", verb)
}

/// Whether one of the options is given. git also takes the start of a long one.
fn has(arguments: &Arguments, names: &str) -> bool {
    let abbreviates =
        |given: &str| given.len() > 1 && names.split(' ').any(|name| name.starts_with(given));
    arguments.has(names) || arguments.options.iter().any(|(given, _)| abbreviates(given))
}

fn subcommand(call: &mut Call, verb: &str) {
    let arguments = call.arguments(&match verb {
        "checkout" | "switch" => "b B c C orphan".to_owned(),
        "branch" => "format points-at sort u".to_owned(),
        "commit" => format!("{VALUED} C S? c t u?"),
        "clean" | "restore" => format!("{VALUED} e s"),
        "log" | "show" | "diff" => format!("{VALUED} G S n"),
        _ => format!("{VALUED} o"),
    });
    if arguments.has("help") || call.args == ["-h"] {
        return;
    }
    if runs_hooks(verb) && skips_hooks(call, verb, &arguments) {
        call.object(Rule::GitHooks, "would skip git's hooks");
    }
    if let Some(loss) = discarded(call, verb, &arguments) {
        call.object(Rule::GitDiscard, &format!("would discard {loss}"));
    }
    match verb {
        "push" => push(call, &arguments),
        "config" => config(call, &arguments),
        "grep" => search::search(call, search::GREP),
        _ => files(call, verb, &arguments),
    }
    run_commands(call, verb);
    print(call, verb, &arguments);
}

fn skips_hooks(call: &Call, verb: &str, arguments: &Arguments) -> bool {
    let is_off = |(name, values): &(&str, &str)| {
        call.shell.variables.get(name).is_some_and(|value| {
            lists(values, value) || (values.is_empty() && !value.is_empty() && verb == "commit")
        })
    };
    has(arguments, "no-verify")
        || (verb == "commit" && arguments.has("n"))
        || HOOK_SWITCHES.iter().any(is_off)
}

/// What a subcommand throws away for good, if anything.
fn discarded(call: &mut Call, verb: &str, arguments: &Arguments) -> Option<&'static str> {
    const CHANGES: &str = "uncommitted changes";
    const COMMITS: &str = "commits that may be nowhere else";
    let forced = has(arguments, "f force");
    let action = arguments.operands.first().copied().unwrap_or_default();
    let (discards, loss) = match verb {
        "reset" => (has(arguments, "hard"), CHANGES),
        "checkout" | "switch" if resets_branch(call, arguments) => (true, COMMITS),
        "checkout" => (forced || checks_out_paths(call, arguments), CHANGES),
        "switch" => (forced || has(arguments, "discard-changes"), CHANGES),
        "restore" => {
            (has(arguments, "W worktree") || !has(arguments, "S staged ours theirs"), CHANGES)
        }
        "checkout-index" => (forced && !arguments.has("prefix"), CHANGES),
        "read-tree" => (arguments.has("reset") && arguments.has("u"), CHANGES),
        "worktree" => (action == "remove" && forced, CHANGES),
        "submodule" => (lists("deinit update", action) && forced, CHANGES),
        "clean" => (!has(arguments, "n i dry-run interactive"), "untracked files"),
        "stash" => (lists("drop clear", action), "stashed changes"),
        "branch" => (arguments.has("D") || forced, COMMITS),
        "update-ref" => (arguments.has("d"), COMMITS),
        "reflog" => (lists("expire delete drop", action) && !arguments.has("n dry-run"), COMMITS),
        "gc" => (arguments.value("prune").is_some_and(|date| lists("now all", date)), COMMITS),
        "prune" => (!arguments.has("n dry-run"), COMMITS),
        "filter-branch" | "filter-repo" => {
            (!arguments.has("analyze dry-run"), "the present history")
        }
        _ => return None,
    };
    discards.then_some(loss)
}

fn is_branch(call: &mut Call, name: &str) -> bool {
    call.look(&format!(".git/refs/heads/{name}")) == Entry::File
}

fn resets_branch(call: &mut Call, arguments: &Arguments) -> bool {
    !arguments.operands.is_empty()
        && arguments.value("B C").is_some_and(|name| is_branch(call, name))
}

/// Whether a word is a path and not a revision. A branch has no glob and seldom an extension.
fn is_path(call: &mut Call, word: &str) -> bool {
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    let looks_like_one = word.starts_with([':', '.'])
        || has_wildcards(&as_glob(word))
        || (extension.len() > 1
            && extension.chars().all(char::is_alphabetic)
            && call.look(parent(word)) == Entry::Directory);
    (looks_like_one || call.look(word) != Entry::Missing) && !is_branch(call, word)
}

fn checks_out_paths(call: &mut Call, arguments: &Arguments) -> bool {
    if arguments.has("b B orphan ours theirs") {
        return false;
    }
    match (arguments.separator, arguments.operands.as_slice()) {
        (Some(separator), operands) => separator < operands.len(),
        (None, [only]) => is_path(call, only),
        (None, operands) => operands.len() > 1 || arguments.has("pathspec-from-file"),
    }
}

fn push(call: &mut Call, arguments: &Arguments) {
    let refspecs = || arguments.operands.iter().filter(|refspec| refspec.len() > 1);
    if arguments.has("n dry-run") {
    } else if has(arguments, "d delete prune") || refspecs().any(|it| it.starts_with(':')) {
        call.object(Rule::GitRemote, "would delete a remote branch or tag");
    } else if has(arguments, "f force mirror") || refspecs().any(|it| it.starts_with('+')) {
        call.object(Rule::GitRemote, "would rewrite remote history");
    }
}

fn config(call: &mut Call, arguments: &Arguments) {
    if let [.., key, value] = arguments.operands.as_slice()
        && key.eq_ignore_ascii_case("core.hooksPath")
        && (value.is_empty() || value.starts_with('/') || lists("nul none false", value))
    {
        call.object(Rule::GitHooks, "would switch git's hooks off");
    }
}

fn files(call: &mut Call, verb: &str, arguments: &Arguments) {
    let operands = arguments.operands.iter().copied();
    let names_only = arguments.has("n dry-run name-only name-status numstat quiet stat");
    match verb {
        "rm" if !arguments.has("cached n dry-run") => call.files(Access::Delete, operands),
        "mv" => call.files(Access::Edit, operands),
        "clone" | "init" => call.files(Access::Touch, operands.skip(usize::from(verb == "clone"))),
        "apply" => {
            let diff = call.input(Access::Read, &arguments.operands);
            editors::patched_files(call, &diff);
        }
        "log" if !arguments.has("p patch") => {}
        "add" | "stage" | "annotate" | "blame" | "cat-file" | "diff" | "hash-object" | "log"
        | "show"
            if !names_only =>
        {
            // `REVISION:path` names a file too, but `:!path` leaves one out.
            let wanted = operands.filter(|it| {
                !it.starts_with(":!") && !it.starts_with(":(") && !it.starts_with(":^")
            });
            call.files(
                Access::Search,
                wanted.map(|it| it.split_once(':').map_or(it, |(_, path)| path)),
            );
        }
        "commit" | "tag" => call.files(Access::Read, arguments.values("F file")),
        "credential" if arguments.operands.first() == Some(&"fill") => call.print_credential(),
        _ => {}
    }
    call.files(Access::Overwrite, arguments.values("output"));
    call.shell.judge.history.has_acted |= !lists("status diff log show", verb);
}

fn run_commands(call: &mut Call, verb: &str) {
    match (verb, Arguments::leading(call.args, "").1) {
        ("submodule", [action, rest @ ..]) if action == "foreach" => {
            call.enter(Some(&SOME.to_string()));
            call.run_script(&Arguments::leading(rest, "").1.join(" "), &[]);
        }
        ("bisect", [action, command @ ..]) if action == "run" => call.run(command),
        ("rebase", _) => {
            call.arguments("x exec").values("x exec").for_each(|it| call.run_script(it, &[]))
        }
        _ => {}
    }
}

/// Paths that git prints are inside the repository.
fn print(call: &mut Call, verb: &str, arguments: &Arguments) {
    let project = &call.shell.judge.guard.places.project;
    let root = Some(&project.written).filter(|_| project.holds(&call.cwd).is_some());
    let line = match (verb, root) {
        _ if call.shell.output.is_none() || call.cwd.starts_with(is_unknown) => return,
        ("rev-parse", Some(root)) if arguments.has("show-toplevel") => root.clone(),
        ("rev-parse", Some(root)) if arguments.has("git-dir git-common-dir absolute-git-dir") => {
            format!("{root}/.git")
        }
        ("rev-parse", _) if !arguments.has("show-toplevel git-dir git-path") => SOME.into(),
        ("ls-files", _) if call.args.iter().all(|it| it == "-z") => STAR.into(),
        ("ls-files" | "branch" | "describe", _) => SOME.into(),
        ("diff", _) if arguments.has("name-only") => SOME.into(),
        _ => return,
    };
    call.print_line(&line);
}
