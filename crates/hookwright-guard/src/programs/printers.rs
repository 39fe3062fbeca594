//! Programs whose output can be worked out, and those that look only at names.

use hookwright_base::secrets::names_secret;
use hookwright_code::eval::Invocation;

use super::{Call, Program};
use crate::files::{Access, Entry, Machine, normalize};
use crate::text::{SECRET, SOME, STAR, file_name, join};

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "echo" | "print" | "yes" | "printf" | "pwd" | "mktemp" | "basename" | "dirname"
        | "realpath" | "readlink" => utility,
        "ls" => ls,
        "which" | "type" => |call| each_operand(call, |_, name| format!("/usr/bin/{name}")),
        "printenv" => printenv,
        "whoami" | "logname" => whoami,
        "date" => date,
        // These print something that is safe in a path: it is never empty, and is no `/` or `..`.
        "hostname" | "id" | "nproc" | "seq" | "uname" | "uuidgen" | "expr" | "wc" | "cksum"
        | "md5" | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum" => {
            |call| call.print_line(&SOME.to_string())
        }
        "true" | "false" | ":" | "exit" | "return" | "break" | "continue" | "sleep" | "wait"
        | "shopt" | "umask" | "test" | "[" => |call| call.print(""),
        // These show nothing of what is in a file that they are given.
        "cowsay" | "logger" | "notify-send" | "say" | "tldr" | "df" | "du" | "eza" | "exa"
        | "file" | "getfacl" | "lsattr" | "lsof" | "man" | "namei" | "stat" | "tree"
        | "whereis" => |_| {},
        _ => return None,
    })
}

/// The user is taken to be named after the home directory.
fn whoami(call: &mut Call) {
    let home = &call.places().home;
    call.print_line(file_name(&home.written));
}

fn date(call: &mut Call) {
    // With `-f` it prints each line of the file that is no date in an error.
    call.files(Access::Read, call.arguments(&["f", "file"]).values(&["f", "file"]));
    call.print_line(&SOME.to_string());
}

/// Prints a line for each operand.
fn each_operand(call: &mut Call, convert: impl Fn(&mut Call, &str) -> String) {
    for operand in call.arguments(&[]).operands {
        let line = convert(call, operand);
        call.print_line(&line);
    }
}

fn printenv(call: &mut Call) {
    if call.arguments(&[]).operands.is_empty() {
        call.print_variables();
    }
    let is_remote = matches!(call.shell.observer.machine, Machine::Remote);
    each_operand(call, |call, name| {
        if is_remote && names_secret(name) { SECRET.into() } else { call.shell.value_of(name) }
    });
}

/// A program whose output the evaluator works out.
fn utility(call: &mut Call) {
    let invocation = Invocation { name: call.name, arguments: call.args, cwd: &call.cwd };
    let output = call.shell.output_of(invocation).unwrap_or_default();
    call.print(&output);
}

fn ls(call: &mut Call) {
    let arguments = call.arguments(&["I", "w", "ignore"]);
    // The output matters only if it is a list of names that another command may use.
    if !call.shell.is_capturing() || arguments.has(&["l"]) {
        return;
    }
    let names_only = arguments.has(&["d", "directory"]);
    let shows_hidden = arguments.has(&["A", "a", "all", "almost-all"]);
    let operands = if arguments.operands.is_empty() { &["."][..] } else { &arguments.operands };
    for operand in operands {
        if names_only || call.look(operand) != Entry::Directory {
            call.print_line(operand);
        } else if normalize(&join(&call.cwd, operand)) == call.cwd {
            call.print_line(&STAR.to_string());
            if shows_hidden {
                call.print_line(&format!(".{STAR}"));
            }
        } else {
            call.print_line(&SOME.to_string());
        }
    }
}
