//! Editors, on a stream or on the screen.

use hookwright_code::shell::Options;

use super::git::UNCOMMITTED;
use super::readers::rewritten;
use super::{Call, Program, added_text};
use crate::Rule;
use crate::budget::Budget;
use crate::effects::Replaces;
use crate::files::Access;
use crate::text::{SOME, derived_from, has_marks, narrowed};

/// The options with which any program changes the files that it is given.
const REWRITING_OPTIONS: &[&str] = &["--fix", "--in-place", "--inplace", "--write"];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "sed" => sed,
        "sd" => sd,
        "patch" => patch,
        "apply_patch" => apply_patch,
        "vi" | "vim" | "nvim" | "view" | "ex" | "ed" => vi,
        "dos2unix" | "emacs" | "gedit" | "hx" | "joe" | "micro" | "nano" | "pico" | "sudoedit"
        | "unix2dos" => |call| call.files(Access::Edit, call.arguments(&[]).operands),
        _ => return None,
    })
}

/// Whether a formatter, or a program that is used like one, changes the files that it is given.
pub fn rewrites_operands(call: &Call) -> bool {
    let has = |words: &[&str]| call.args.iter().any(|word| words.contains(&word.as_str()));
    let rewrites = match call.name {
        "black" | "isort" | "rustfmt" => true,
        "ruff" => has(&["format"]),
        "gofmt" | "goimports" | "prettier" | "shfmt" => has(&["-w"]),
        "autopep8" | "clang-format" | "json" | "yapf" => has(&["-I", "-i"]),
        "dasel" => has(&["delete", "put"]),
        _ => false,
    };
    (rewrites || has(REWRITING_OPTIONS))
        && !has(&["--check", "--check-only", "--diff", "--dry-run"])
}

/// Whether the word after this one is a file to rewrite, and not the value of some option.
pub fn precedes_operand(word: &str) -> bool {
    !word.starts_with('-')
        || REWRITING_OPTIONS.contains(&word)
        || matches!(word, "--" | "-I" | "-f" | "-i" | "-q" | "-w")
}

fn sd(call: &mut Call) {
    if let [old, new, files @ ..] = call.arguments(&["f", "n"]).operands.as_slice() {
        call.files(Access::Edit, files.iter().copied());
        added_text::note(call, files, new, &Replaces::Text((*old).to_owned()));
    }
}

fn sed(call: &mut Call) {
    let arguments = call.arguments(&Options {
        valued: &["e", "f", "l", "expression", "file"],
        attached: &["I", "i"],
    });
    let mut operands = arguments.operands.clone();
    // On macOS `-i` is followed by a suffix, which is usually empty.
    operands.retain(|operand| !(operand.is_empty() && arguments.has(&["i", "I"])));
    let mut scripts: Vec<_> = arguments.values(&["e", "expression"]).collect();
    if scripts.is_empty() && !arguments.has(&["f", "file"]) && !operands.is_empty() {
        scripts.push(operands.remove(0));
    }
    call.files(Access::Read, arguments.values(&["f", "file"]));
    let access = if arguments.has(&["i", "I", "in-place"]) { Access::Edit } else { Access::Read };
    let text = call.input(access, &operands);
    if access == Access::Edit {
        added_text::of_script(call, &scripts.join("\n"), &operands);
    }
    for command in scripts.iter().flat_map(|script| script.lines()) {
        let flags =
            substitution(command).map(|[.., flags]| flags.trim_start_matches(['g', 'p', 'I']));
        editor_command(call, flags.unwrap_or(command));
    }
    let only_selects =
        scripts.iter().all(|script| script.ends_with(['p', 'd', 'q']) && !script.contains("s/"));
    let printed = match scripts[..] {
        _ if only_selects => Some(narrowed(&text)),
        [script] if call.shell.is_capturing() => substituted(&text, script, call.budget()),
        _ => None,
    };
    call.print(&printed.unwrap_or_else(|| rewritten(&text) + "\n"));
}

/// The pattern, replacement and flags of `s/old/new/g`.
fn substitution(command: &str) -> Option<[&str; 3]> {
    let mut rest = command.strip_prefix('s')?.chars();
    let delimiter = rest.next()?;
    rest.as_str().splitn(3, delimiter).collect::<Vec<_>>().try_into().ok()
}

/// What a plain substitution makes of some text.
fn substituted(text: &str, script: &str, budget: &Budget) -> Option<String> {
    let [old, new, flags] =
        substitution(script).filter(|[.., flags]| matches!(*flags, "" | "g"))?;
    let is_literal = !old.is_empty() && !old.contains(|c| r"\.*[^$+?(|{".contains(c));
    let change = |line: &str| match old {
        "^" => Some(format!("{new}{line}")),
        ".*" | "^.*$" => Some(new.replace('&', line)),
        _ if is_literal && !has_marks(line) => Some(line.replacen(
            old,
            &new.replace('&', old),
            if flags == "g" { usize::MAX } else { 1 },
        )),
        _ => None,
    };
    let is_affordable = !new.contains('\\') && budget.spend(text.len().saturating_mul(new.len()));
    is_affordable.then(|| text.lines().map(|line| Some(change(line)? + "\n")).collect())?
}

/// The commands of `sed`, `ed` and `vi` that read a file, write one or run a shell.
fn editor_command(call: &mut Call, command: &str) {
    let command = command.trim_start_matches(|c: char| c.is_ascii_digit() || " :,$%".contains(c));
    let (verb, rest) = command.split_once(' ').unwrap_or((command, ""));
    let path = call.places().expand_tilde(rest.trim());
    match (verb, command.strip_prefix('!').or(rest.strip_prefix('!'))) {
        ("e", _) if call.name == "sed" => call.run_script(rest, &[]),
        (_, Some(script)) if call.name != "sed" => call.run_script(script, &[]),
        ("r" | "R" | "read" | "e", _) => call.file(Access::Read, &path),
        ("w" | "W" | "w!" | "wq", _) => call.file(Access::Overwrite, &path),
        _ => {}
    }
}

fn vi(call: &mut Call) {
    let arguments = call.arguments(&["c", "u", "cmd"]);
    let (commands, files): (Vec<_>, Vec<_>) =
        arguments.operands.iter().partition(|it| it.starts_with('+'));
    let only_reads = call.name == "view" || arguments.has(&["R"]);
    call.files(if only_reads { Access::Read } else { Access::Edit }, files.into_iter().copied());
    let typed = call.stdin();
    let given = commands
        .into_iter()
        .map(|command: &&str| &command[1..])
        .chain(arguments.values(&["c", "cmd"]));
    for command in given.chain(typed.lines()) {
        editor_command(call, command);
    }
}

fn patch(call: &mut Call) {
    let arguments =
        call.arguments(&["F", "d", "i", "o", "p", "r", "directory", "input", "output", "strip"]);
    if arguments.has(&["dry-run"]) {
        return;
    }
    let text = call.input(Access::Read, arguments.value(&["i", "input"]).as_slice());
    call.enter(arguments.value(&["d", "directory"]));
    call.files(
        Access::Edit,
        arguments.operands.first().copied().into_iter().chain(arguments.values(&["o", "output"])),
    );
    call.file(Access::Edit, &SOME.to_string());
    patched_files(call, &text, arguments.has(&["R", "reverse"]));
    call.print_line(&derived_from([&*text]));
}

/// The editing tool of Codex, which it also offers as a program.
fn apply_patch(call: &mut Call) {
    let text = call.args.first().cloned().unwrap_or_else(|| call.stdin());
    for (action, path) in text.lines().filter_map(|it| it.strip_prefix("*** ")?.split_once(": ")) {
        let access = match action {
            "Delete File" => Access::Delete,
            "Update File" => Access::Edit,
            _ => Access::Overwrite,
        };
        call.file(access, path.trim());
    }
    added_text::of_patch(call, &text, |line| {
        Some(line.strip_prefix("*** ")?.split_once(": ")?.1.trim())
    });
}

/// Reports changes to the files that a unified diff names.
pub fn patched_files(call: &mut Call, diff: &str, is_reversed: bool) {
    if is_reversed && diff.starts_with(UNCOMMITTED) {
        call.object(Rule::GitDiscard, "would discard uncommitted changes");
    }
    call.files(Access::Edit, diff.lines().filter_map(patched_path));
    if !is_reversed {
        added_text::of_patch(call, diff, patched_path);
    }
}

/// The path in a `+++` line of a unified diff.
fn patched_path(line: &str) -> Option<&str> {
    let path = line.strip_prefix("+++ ")?.split('\t').next()?;
    Some(path.strip_prefix("b/").unwrap_or(path))
}
