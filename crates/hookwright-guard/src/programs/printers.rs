//! Programs whose output can be worked out, and those that look only at names.

use hookwright_code::shell::{Arguments, unescape};

use super::{Call, Program};
use crate::budget::Budget;
use crate::files::{Access, Entry, LastLink, normalize};
use crate::text::{SOME, STAR, file_name, has_marks, is_unknown, join, narrowed, parent};

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "echo" | "print" | "yes" => echo,
        "printf" => |call| call.print(&format_printf(call.args, call.shell.judge.budget)),
        "pwd" => |call| call.print_line(&call.cwd.clone()),
        "ls" => ls,
        "mktemp" => mktemp,
        "basename" => basename,
        "dirname" => |call| each_operand(call, |_, path| parent(path).to_owned()),
        "realpath" | "readlink" => |call| {
            each_operand(call, |call, path| {
                call.shell.judge.disk.resolve(&join(&call.cwd, path), LastLink::Follow)
            });
        },
        "which" | "type" => |call| each_operand(call, |_, name| format!("/usr/bin/{name}")),
        "printenv" => printenv,
        "whoami" | "logname" => |call| {
            let home = &call.shell.judge.guard.places.home;
            call.print_line(file_name(&home.written));
        },
        "date" => |call| {
            call.files(Access::Read, call.arguments("f file").values("f file"));
            call.print_line(&SOME.to_string());
        },
        "hostname" | "id" | "nproc" | "seq" | "uname" | "uuidgen" | "expr" | "wc" | "cksum"
        | "md5" | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum" => {
            |call| call.print_line(&SOME.to_string())
        }
        "true" | "false" | ":" | "exit" | "return" | "break" | "continue" | "sleep" | "wait"
        | "shopt" | "umask" | "test" | "[" => |call| call.print(""),
        "cowsay" | "logger" | "notify-send" | "say" | "tldr" | "df" | "du" | "eza" | "exa"
        | "file" | "getfacl" | "lsattr" | "lsof" | "man" | "namei" | "stat" | "tree"
        | "whereis" => |_| {},
        _ => return None,
    })
}

fn each_operand(call: &mut Call, convert: impl Fn(&mut Call, &str) -> String) {
    for operand in call.arguments("").operands {
        let line = convert(call, operand);
        call.print_line(&line);
    }
}

fn printenv(call: &mut Call) {
    if call.arguments("").operands.is_empty() {
        call.shell.judge.expose_loaded("print");
    }
    each_operand(call, |call, name| call.shell.value_of(name));
}

fn echo(call: &mut Call) {
    let is_option = |word: &&String| {
        word.strip_prefix('-')
            .is_some_and(|it| !it.is_empty() && it.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = call.args.split_at(call.args.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = words.join(" ");
    // The `echo` of dash and zsh breaks lines even without `-e`.
    call.print(&if has('e') { unescape(&text) } else { text.replace("\\n", "\n") });
    call.print(if has('n') { "" } else { "\n" });
}

/// What `printf` prints, without padding.
pub fn format_printf(arguments: &[String], budget: &Budget) -> String {
    let arguments = arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments);
    let Some((format, values)) = arguments.split_first() else { return String::new() };
    let (format, mut values, mut printed) = (unescape(format), values.iter(), String::new());
    while budget.spend(format.len()) {
        let (mut rest, before) = (format.as_str(), values.len());
        while let Some((text, directive)) = rest.split_once('%') {
            let mut letters =
                directive.trim_start_matches(|c| "0123456789.-+# ".contains(c)).chars();
            printed += text;
            match letters.next() {
                Some('%') => printed.push('%'),
                Some('b') => printed.extend(values.next().map(|value| unescape(value))),
                _ => printed.extend(values.next().map(String::as_str)),
            }
            rest = letters.as_str();
        }
        printed += rest;
        if values.len() == 0 || values.len() == before {
            break;
        }
    }
    printed
}

fn ls(call: &mut Call) {
    let arguments = call.arguments("I w ignore");
    if call.shell.output.is_none() || arguments.has("l") {
        return;
    }
    let (names_only, shows_hidden) =
        (arguments.has("d directory"), arguments.has("A a all almost-all"));
    let operands = if arguments.operands.is_empty() { &["."][..] } else { &arguments.operands };
    for operand in operands {
        if names_only || call.look(operand) != Entry::Directory {
            call.print_line(operand);
        } else if normalize(&join(&call.cwd, operand)) == call.cwd {
            call.print_line(&STAR.to_string());
            call.print(&if shows_hidden { format!(".{STAR}\n") } else { String::new() });
        } else {
            call.print_line(&SOME.to_string());
        }
    }
}

fn mktemp(call: &mut Call) {
    let arguments = Arguments::read(call.args, "p suffix");
    let in_temporary = arguments.has("t tmpdir") || arguments.operands.is_empty();
    let directory = arguments.value("p tmpdir").unwrap_or(if in_temporary { "/tmp" } else { "." });
    let template = arguments.operands.first().map_or("tmp.", |it| it.trim_end_matches('X'));
    call.print_line(&join(directory, &format!("{template}{SOME}")));
}

fn basename(call: &mut Call) {
    let operands = call.arguments("s suffix").operands;
    let name = file_name(operands.first().unwrap_or(&""));
    let name = operands.get(1).and_then(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let name = if has_marks(name) {
        narrowed(&name.replace(is_unknown, &SOME.to_string()))
    } else {
        name.into()
    };
    call.print_line(&name);
}
