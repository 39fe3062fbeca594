//! The cmdlets that delete, write, read, send or run something, and those that pass paths on.

use hookwright_code::shell::Arguments;

use super::parameters;
use crate::files::{Access, Entry};
use crate::programs::{Call, Program, windows_path};
use crate::text::{DEEP, FETCHED, SOME, STAR, as_glob, join, narrowed, parent};

/// The parameters that name the files which a cmdlet works on.
const PATH: &[&str] = &["filepath", "literalpath", "path"];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "remove-item" => |call| on_items(call, |call, path| call.file(Access::Delete, path)),
        "get-content" | "import-csv" => |call| on_items(call, |call, it| run(call, &["cat", it])),
        "get-item" | "resolve-path" => |call| on_items(call, |call, path| call.print_line(path)),
        "set-location" | "push-location" => {
            |call| on_items(call, |call, path| run(call, &["cd", path]))
        }
        "get-childitem" => |call| {
            // The environment is a drive.
            match call.args.iter().find_map(|word| {
                word.get(..4).filter(|start| start.eq_ignore_ascii_case("env:")).and(word.get(4..))
            }) {
                Some("" | "*") => call.print_variables(),
                Some(name) => call.print_line(&call.shell.value_of(name)),
                None => list(call),
            }
        },
        "copy-item" | "compress-archive" => |call| transfer(call, "cp"),
        "move-item" | "rename-item" => |call| transfer(call, "mv"),
        "set-content" | "add-content" | "clear-content" | "out-file" | "tee-object" => write,
        "new-item" => create,
        "select-string" => search,
        "invoke-webrequest" | "invoke-restmethod" => request,
        "invoke-expression" => |call| {
            let script = if call.args.is_empty() { call.take_stdin() } else { call.args.join(" ") };
            super::run(call, script.trim_start_matches("-Command "));
        },
        "start-process" => |call| {
            let arguments = parameters::read(call.args);
            let words = arguments.values(PATH).chain(arguments.operands.iter().copied());
            let words =
                words.chain(arguments.values(&["argumentlist"])).flat_map(|it| it.split(' '));
            run(call, &Vec::from_iter(words));
        },
        "join-path" => |call| {
            let arguments = parameters::read(call.args);
            let names = arguments.values(PATH).chain(arguments.operands.iter().copied());
            call.print_line(
                &Vec::from_iter(names.chain(arguments.values(&["childpath"]))).join("/"),
            );
        },
        "where-object" | "select-object" => |call| {
            let items = call.stdin();
            call.print(&narrowed(&items));
        },
        "sort-object" | "out-string" => |call| run(call, &["cat"]),
        "write-output" | "write-host" => |call| call.print_line(&call.args.join(" ")),
        "get-location" => |call| run(call, &["pwd"]),
        "stop-computer" | "restart-computer" => |call| run(call, &["reboot"]),
        "new-object" => |call| call.print(""),
        "test-path" | "get-acl" | "get-filehash" | "split-path" | "out-null" => |_| {},
        _ => return None,
    })
}

fn run(call: &mut Call, words: &[&str]) {
    call.run(&Vec::from_iter(words.iter().map(|word| word.to_string())));
}

/// A cmdlet itself expands wildcards and `~`, quoted or not, and takes either slash.
fn as_path(call: &Call, written: &str) -> String {
    call.places().expand_tilde(&windows_path(written))
}

/// The paths in the arguments or else the input, narrowed by any filter. None with `-WhatIf`.
fn items(call: &mut Call, arguments: &Arguments) -> Vec<String> {
    if arguments.has(&["whatif"]) {
        return Vec::new();
    }
    let mut written = Vec::from_iter(arguments.values(PATH).chain(arguments.operands.clone()));
    let piped = if written.is_empty() { call.stdin() } else { String::new() };
    written.extend(piped.lines());
    written.into_iter().map(|path| as_path(call, path)).collect()
}

fn on_items(call: &mut Call, act: fn(&mut Call, &str)) {
    let arguments = parameters::read(call.args);
    call.print("");
    for path in items(call, &arguments) {
        if arguments.has(&["filter", "include"]) {
            let directory = path.trim_end_matches(STAR);
            selected(directory, &arguments).for_each(|path| act(call, &path));
        } else {
            act(call, &path);
        }
    }
}

/// What `-Filter`, `-Include` and `-Recurse` pick out in a directory.
fn selected(directory: &str, arguments: &Arguments) -> impl Iterator<Item = String> {
    let directory = if directory.is_empty() { "." } else { directory };
    let depth = if arguments.has(&["recurse"]) { format!("{DEEP}/") } else { String::new() };
    let all = (!arguments.has(&["filter", "include"])).then(|| STAR.to_string());
    let names = arguments.values(&["filter", "include"]).map(as_glob).chain(all);
    names.map(move |name| format!("{directory}/{depth}{name}"))
}

fn list(call: &mut Call) {
    let mut arguments = parameters::read(call.args);
    if arguments.operands.is_empty() && !arguments.has(PATH) {
        arguments.operands.push(".");
    }
    for path in items(call, &arguments) {
        if call.look(&path) == Entry::Directory {
            selected(&path, &arguments).for_each(|found| call.print_line(&found));
        } else {
            call.print_line(&path);
        }
    }
}

/// Follows a cmdlet as the `program` that takes sources and then a destination.
fn transfer(call: &mut Call, program: &str) {
    let mut arguments = parameters::read(call.args);
    let named = arguments.value(&["destination", "destinationpath", "newname"]);
    let Some(destination) = named.or_else(|| arguments.operands.pop()) else { return };
    let destination = as_path(call, destination);
    for source in items(call, &arguments) {
        let base = if call.name == "rename-item" { parent(&source) } else { "." };
        run(call, &[program, "--", &source, &join(base, &destination)]);
    }
}

fn write(call: &mut Call) {
    let arguments = parameters::read(call.args);
    let mut operands = arguments.operands.iter().copied();
    let Some(path) = arguments.value(PATH).or_else(|| operands.next()) else { return };
    let given = Vec::from_iter(arguments.values(&["inputobject", "value"]).chain(operands));
    let text = if given.is_empty() { call.stdin() } else { given.join("\n") };
    let appends = call.name == "add-content" || arguments.has(&["append"]);
    if !arguments.has(&["whatif"]) {
        let access = if appends { Access::Edit } else { Access::Overwrite };
        call.save(access, &as_path(call, path), &text);
    }
}

fn create(call: &mut Call) {
    let arguments = parameters::read(call.args);
    let is_directory =
        arguments.value(&["itemtype", "type"]).is_some_and(|it| it.starts_with(['d', 'D']));
    if is_directory {
        on_items(call, |call, path| run(call, &["mkdir", path]));
    } else if arguments.has(&["force", "value"]) && !arguments.has(&["name"]) {
        write(call);
    } else {
        on_items(call, |call, path| call.file(Access::Touch, path));
    }
}

fn search(call: &mut Call) {
    let mut arguments = parameters::read(call.args);
    if !arguments.has(&["pattern"]) && !arguments.operands.is_empty() {
        arguments.operands.remove(0);
    }
    // What is piped in may be files or just text, and only files have a path that exists.
    let is_piped = arguments.operands.is_empty() && !arguments.has(PATH);
    for path in items(call, &arguments) {
        if !is_piped || path.contains('/') || call.look(&path) == Entry::File {
            call.file(Access::Search, &path);
        }
    }
    call.print_line(&SOME.to_string());
}

fn request(call: &mut Call) {
    let arguments = parameters::read(call.args);
    let url = arguments.value(&["uri"]).or(arguments.operands.first().copied()).unwrap_or_default();
    let method = arguments.value(&["method"]).unwrap_or("GET");
    call.shell.capture(|shell| {
        shell.run_program(&["curl", "-X", method, url].map(str::to_owned), &call.cwd);
    });
    if let Some(sent) = arguments.value(&["infile"]) {
        call.file(Access::Copy, &as_path(call, sent));
    }
    let saved = as_path(call, arguments.value(&["outfile"]).unwrap_or("-"));
    call.save(Access::Overwrite, &saved, &format!("{FETCHED}\n"));
}
