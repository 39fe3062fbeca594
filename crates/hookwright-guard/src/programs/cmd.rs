//! Windows' `cmd`, which WSL and PowerShell can start.

use super::{Call, Program};
use crate::Rule;
use crate::files::Access;
use crate::text::{STAR, UNKNOWN, as_glob};

pub fn find(name: &str) -> Option<Program> {
    (name == "cmd").then_some(cmd)
}

fn cmd(call: &mut Call) {
    // Git Bash needs the slash doubled.
    let runs =
        |word: &String| matches!(word.to_ascii_lowercase().as_str(), "/c" | "//c" | "/k" | "//k");
    let line = match call.args.iter().position(runs).map(|at| &call.args[at + 1..]) {
        // The first word is the line itself, or the start of one whose quotes went wrong.
        Some(words @ [first, ..]) if first.contains(' ') => words.join(" "),
        Some(words) => {
            let quoted = words
                .iter()
                .map(|word| if word.contains(' ') { format!("\"{word}\"") } else { word.clone() });
            quoted.collect::<Vec<_>>().join(" ")
        }
        None => call.take_stdin(),
    };
    for words in commands(&line) {
        command(call, &words);
    }
}

/// The words of each command in a line. Only double quotes and `^` quote.
fn commands(line: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut word = String::new();
    let mut is_quoted = false;
    let mut chars = line.chars().chain(['\n']);
    while let Some(c) = chars.next() {
        match c {
            '"' => is_quoted = !is_quoted,
            '^' if !is_quoted => word.extend(chars.next()),
            ' ' | '\t' | '\r' | '&' | '|' | '(' | ')' if is_quoted => word.push(c),
            ' ' | '\t' | '\r' | '&' | '|' | '(' | ')' | '\n' => {
                if !word.is_empty() {
                    words.push(std::mem::take(&mut word));
                }
                if !c.is_whitespace() || c == '\n' {
                    commands.push(std::mem::take(&mut words));
                }
            }
            _ => word.push(c),
        }
    }
    commands
}

fn command(call: &mut Call, words: &[String]) {
    let Some((name, arguments)) = words.split_first() else { return };
    // A switch is a slash and a letter or two, as in `/s` and `/a:h`, and several may be run together.
    let is_switch = |word: &str| {
        word.starts_with('/')
            && word[1..].split('/').all(|switch| switch.len() == 1 || switch.contains(':'))
    };
    let is_path = |word: &&String| !is_switch(word) && !word.contains('>');
    let paths: Vec<_> = arguments.iter().filter(is_path).map(|word| as_path(call, word)).collect();
    let name = name.trim_start_matches('@').to_ascii_lowercase();
    match (name.split('/').next().unwrap_or_default(), paths.as_slice()) {
        ("del" | "erase" | "rd" | "rmdir", paths) => {
            call.files(Access::Delete, paths.iter().map(String::as_str))
        }
        ("type", paths) => call.run(&[&["cat".to_owned()], paths].concat()),
        ("copy" | "xcopy", paths) => call.run(&[&["cp".to_owned()], paths].concat()),
        // A mirror deletes whatever the source lacks.
        ("robocopy", [_, target, ..])
            if arguments.iter().any(|word| word.eq_ignore_ascii_case("/mir")) =>
        {
            call.file(Access::Delete, &format!("{target}/{STAR}"));
        }
        ("move", paths) => call.run(&[&["mv".to_owned()], paths].concat()),
        ("cd" | "chdir" | "pushd", [directory]) => call.enter(Some(directory)),
        ("format", [_, ..]) => call.object(Rule::SystemFiles, "would erase a disk"),
        // As in `if exist DIRECTORY rd /s DIRECTORY`.
        ("if", _) => {
            let test = if arguments.first().is_some_and(|word| word.eq_ignore_ascii_case("not")) {
                3
            } else {
                2
            };
            let rest = arguments.get(test..).unwrap_or_default();
            call.budget().deeper(|| command(call, rest));
        }
        ("dir" | "echo" | "rem" | "set", _) => {}
        _ => call.run(words),
    }
}

fn as_path(call: &Call, written: &str) -> String {
    let mut path = String::new();
    // Every second piece is the name of a variable.
    for (index, piece) in written.split('%').enumerate() {
        match piece.to_ascii_uppercase().as_str() {
            _ if index % 2 == 0 => path += piece,
            "HOMEPATH" | "USERPROFILE" => path += &call.places().home.written,
            "TEMP" | "TMP" => path += "/tmp",
            "CD" => path += &call.cwd,
            _ => path.push(UNKNOWN),
        }
    }
    windows_path(&path)
}

/// A path as Windows writes it, with wildcards, as WSL has it.
pub fn windows_path(written: &str) -> String {
    let path = as_glob(&written.replace('\\', "/"));
    match path.split_once(':') {
        Some((drive, rest)) if drive.len() == 1 => {
            format!("/mnt/{}/{}", drive.to_lowercase(), rest.trim_start_matches('/'))
        }
        _ => path,
    }
}
