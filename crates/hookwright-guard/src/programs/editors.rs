//! Editors, on a stream or on the screen.

use super::readers::rewritten;
use super::{Call, Program};
use crate::files::Access;
use crate::text::{SOME, derived_from, narrowed};

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "sed" => sed,
        "sd" => |call| call.files(Access::Edit, call.arguments("f n").operands.into_iter().skip(2)),
        "patch" => patch,
        "vi" | "vim" | "nvim" | "view" | "ex" | "ed" => vi,
        "dos2unix" | "emacs" | "gedit" | "hx" | "joe" | "micro" | "nano" | "pico" | "sudoedit"
        | "unix2dos" => |call| call.files(Access::Edit, call.arguments("").operands),
        _ => return None,
    })
}

fn sed(call: &mut Call) {
    let arguments = call.arguments("I? e f i? l expression file");
    // On macOS `-i` is followed by a suffix, which is usually empty.
    let mut operands: Vec<_> =
        arguments.operands.iter().copied().filter(|it| !it.is_empty()).collect();
    let mut scripts: Vec<_> = arguments.values("e expression").collect();
    if scripts.is_empty() && !arguments.has("f file") && !operands.is_empty() {
        scripts.push(operands.remove(0));
    }
    call.files(Access::Read, arguments.values("f file"));
    let access = if arguments.has("i I in-place") { Access::Edit } else { Access::Read };
    let text = call.input(access, &operands);
    for command in scripts.iter().flat_map(|script| script.lines()) {
        editor_command(call, command);
    }
    let only_selects =
        scripts.iter().all(|script| script.ends_with(['p', 'd', 'q']) && !script.contains("s/"));
    call.print(&if only_selects { narrowed(&text) } else { rewritten(&text) + "\n" });
}

/// The commands of `sed`, `ed` and `vi` that read a file, write one or run a shell.
fn editor_command(call: &mut Call, command: &str) {
    let command = command.trim_start_matches(|c: char| c.is_ascii_digit() || " :,$%".contains(c));
    let (verb, rest) = command.split_once(' ').unwrap_or((command, ""));
    let path = call.shell.judge.guard.places.expand_tilde(rest.trim());
    match (verb, command.strip_prefix('!').or(rest.strip_prefix('!'))) {
        ("e", _) if call.name == "sed" => call.run_script(rest, &[]),
        (_, Some(script)) if call.name != "sed" => call.run_script(script, &[]),
        ("r" | "R" | "read" | "e", _) => call.file(Access::Read, &path),
        ("w" | "W" | "w!" | "wq", _) => call.file(Access::Overwrite, &path),
        _ => {}
    }
}

fn vi(call: &mut Call) {
    let arguments = call.arguments("c u cmd");
    let (commands, files): (Vec<_>, Vec<_>) =
        arguments.operands.iter().partition(|it| it.starts_with('+'));
    let only_reads = call.name == "view" || arguments.has("R");
    call.files(if only_reads { Access::Read } else { Access::Edit }, files.into_iter().copied());
    let typed = call.stdin();
    let given =
        commands.into_iter().map(|command: &&str| &command[1..]).chain(arguments.values("c cmd"));
    for command in given.chain(typed.lines()) {
        editor_command(call, command);
    }
}

fn patch(call: &mut Call) {
    let arguments = call.arguments("F d i o p r directory input output strip");
    if arguments.has("dry-run") {
        return;
    }
    let text = call.input(Access::Read, arguments.value("i input").as_slice());
    call.enter(arguments.value("d directory"));
    call.files(
        Access::Edit,
        arguments.operands.first().copied().into_iter().chain(arguments.values("o output")),
    );
    call.file(Access::Edit, &SOME.to_string());
    patched_files(call, &text);
    call.print_line(&derived_from([&*text]));
}

/// Reports changes to the files that a unified diff names.
pub fn patched_files(call: &mut Call, diff: &str) {
    for header in diff.lines().filter_map(|line| line.strip_prefix("+++ ")) {
        let path = header.split('\t').next().unwrap_or(header);
        call.file(Access::Edit, path.strip_prefix("b/").unwrap_or(path));
    }
}
