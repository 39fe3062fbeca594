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
        match Substitution::read(command) {
            // The flags `w FILE` and `e` do the same as those commands.
            Some(substitution) => {
                editor_command(call, substitution.flags.trim_start_matches(['g', 'p', 'I']));
            }
            None => editor_command(call, command),
        }
    }
    // A script such as `1,5p` or `/x/d` passes some lines on as they are.
    let only_selects =
        scripts.iter().all(|script| script.ends_with(['p', 'd', 'q']) && !script.contains("s/"));
    let printed = match scripts[..] {
        _ if only_selects => Some(narrowed(&text)),
        [script] if call.shell.is_capturing() => substituted(&text, script, call.budget()),
        _ => None,
    };
    call.print(&printed.unwrap_or_else(|| rewritten(&text) + "\n"));
}

/// The parts of `s/old/new/flags`.
struct Substitution<'s> {
    old: &'s str,
    new: &'s str,
    flags: &'s str,
}

impl<'s> Substitution<'s> {
    fn read(command: &'s str) -> Option<Self> {
        let mut rest = command.strip_prefix('s')?.chars();
        let delimiter = rest.next()?;
        let mut parts = rest.as_str().splitn(3, delimiter);
        Some(Substitution { old: parts.next()?, new: parts.next()?, flags: parts.next()? })
    }
}

/// What a plain substitution makes of some text.
fn substituted(text: &str, script: &str, budget: &Budget) -> Option<String> {
    let Substitution { old, new, flags } = Substitution::read(script)?;
    let count = match flags {
        "" => 1,
        "g" => usize::MAX,
        _ => return None,
    };
    // A backslash may refer to a group, and each byte of the text may become the replacement.
    if new.contains('\\') || !budget.spend(text.len().saturating_mul(new.len())) {
        return None;
    }
    let is_literal = !old.is_empty() && !old.contains(|c| r"\.*[^$+?(|{".contains(c));
    let mut result = String::new();
    for line in text.lines() {
        result += &match old {
            "^" => format!("{new}{line}"),
            ".*" | "^.*$" => new.replace('&', line),
            _ if is_literal && !has_marks(line) => {
                line.replacen(old, &new.replace('&', old), count)
            }
            _ => return None,
        };
        result.push('\n');
    }
    Some(result)
}

/// The commands of `sed`, `ed` and `vi` that read a file, write one or run a shell.
fn editor_command(call: &mut Call, command: &str) {
    // A range of lines may come first.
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
    let only_reads = call.name == "view" || arguments.has(&["R"]);
    let access = if only_reads { Access::Read } else { Access::Edit };
    let mut commands = Vec::new();
    for operand in &arguments.operands {
        match operand.strip_prefix('+') {
            Some(command) => commands.push(command),
            None => call.file(access, operand),
        }
    }
    let typed = call.stdin();
    commands.extend(arguments.values(&["c", "cmd"]));
    commands.extend(typed.lines());
    for command in commands {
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
    call.files(Access::Edit, arguments.operands.first().copied());
    call.files(Access::Edit, arguments.values(&["o", "output"]));
    // Even a patch that cannot be read changes some file in this directory.
    call.file(Access::Edit, &SOME.to_string());
    patched_files(call, &text, arguments.has(&["R", "reverse"]));
    call.print_line(&derived_from([&*text]));
}

/// The editing tool of Codex, which it also offers as a program.
fn apply_patch(call: &mut Call) {
    let text = call.args.first().cloned().unwrap_or_else(|| call.stdin());
    for (action, path) in text.lines().filter_map(patch_header) {
        let access = match action {
            "Delete File" => Access::Delete,
            "Update File" => Access::Edit,
            _ => Access::Overwrite,
        };
        call.file(access, path);
    }
    added_text::of_patch(call, &text, |line| patch_header(line).map(|(_, path)| path));
}

/// The action and the path in a line such as `*** Update File: a.txt`.
fn patch_header(line: &str) -> Option<(&str, &str)> {
    let (action, path) = line.strip_prefix("*** ")?.split_once(": ")?;
    Some((action, path.trim()))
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
