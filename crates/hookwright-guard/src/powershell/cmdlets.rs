//! The cmdlets that delete, write, read, send or run something, and those that pass paths on.

use hookwright_code::shell::Arguments;

use super::parameters;
use crate::files::{Access, Entry};
use crate::programs::{Call, Program, windows_path};
use crate::text::{DEEP, FETCHED, SOME, STAR, as_glob, join, narrowed, parent};

/// The parameters that name the files which a cmdlet works on.
const PATH: &[&str] = &["filepath", "literalpath", "path"];
/// The parameters that pick out some of those files.
const SELECTORS: &[&str] = &["filter", "include"];
/// The parameters for the text that is run or printed.
const TEXT: &[&str] = &["command", "inputobject", "object"];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "remove-item" => |call| on_items(call, |call, path| call.file(Access::Delete, path)),
        "get-content" | "import-csv" => {
            |call| on_items(call, |call, path| run(call, &["cat", path]))
        }
        "get-item" | "resolve-path" => |call| on_items(call, |call, path| call.print_line(path)),
        "get-childitem" => get_child_item,
        "set-location" => |call| on_items(call, |call, path| run(call, &["cd", path])),
        "push-location" => |call| on_items(call, |call, path| run(call, &["pushd", path])),
        "pop-location" => |call| run(call, &["popd"]),
        "get-location" => |call| run(call, &["pwd"]),
        "copy-item" | "compress-archive" => |call| transfer(call, "cp"),
        "move-item" | "rename-item" => |call| transfer(call, "mv"),
        "set-content" | "add-content" | "out-file" | "tee-object" => write,
        "clear-content" => {
            |call| on_items(call, |call, path| call.save(Access::Overwrite, path, ""))
        }
        "new-item" => new_item,
        "select-string" => select_string,
        "invoke-webrequest" | "invoke-restmethod" => request,
        "invoke-expression" => invoke_expression,
        "start-process" => start_process,
        "join-path" => join_path,
        "where-object" | "select-object" => filter_items,
        "sort-object" | "out-string" => |call| run(call, &["cat"]),
        "write-output" => |call| print_values(call, "\n"),
        "write-host" => |call| print_values(call, " "),
        "stop-computer" | "restart-computer" => |call| run(call, &["reboot"]),
        "new-object" => |call| call.print(""),
        // These are given a path, but show nothing of what is in the file.
        "test-path" | "get-acl" | "get-filehash" | "split-path" | "out-null" => |_| {},
        _ => return None,
    })
}

/// Follows the ordinary program that does the same.
fn run(call: &mut Call, words: &[&str]) {
    let words: Vec<String> = words.iter().map(|word| word.to_string()).collect();
    call.run(&words);
}

/// A cmdlet itself expands wildcards and `~`, quoted or not, and takes either slash.
fn as_path(call: &Call, written: &str) -> String {
    call.places().expand_tilde(&windows_path(written))
}

/// The paths that are given by name, and then the operands.
fn written_paths<'w>(arguments: &Arguments<'w>) -> Vec<&'w str> {
    arguments.values(PATH).chain(arguments.operands.iter().copied()).collect()
}

/// The paths in the arguments, or else in the input. With `-WhatIf` there are none.
fn items(call: &mut Call, arguments: &Arguments) -> Vec<String> {
    if arguments.has(&["whatif"]) {
        return Vec::new();
    }
    let written = written_paths(arguments);
    if written.is_empty() {
        return call.stdin().lines().map(|path| as_path(call, path)).collect();
    }
    written.into_iter().map(|path| as_path(call, path)).collect()
}

/// Does something to each item, or to what a filter picks out in it.
fn on_items(call: &mut Call, act: fn(&mut Call, &str)) {
    let arguments = parameters::read(call);
    call.print("");
    for path in items(call, &arguments) {
        if !arguments.has(SELECTORS) {
            act(call, &path);
            continue;
        }
        for found in selected(path.trim_end_matches(STAR), &arguments) {
            act(call, &found);
        }
    }
}

/// The globs for what `-Filter`, `-Include` and `-Recurse` pick out in a directory.
fn selected(directory: &str, arguments: &Arguments) -> Vec<String> {
    let directory = if directory.is_empty() { "." } else { directory };
    let depth = if arguments.has(&["recurse"]) { format!("{DEEP}/") } else { String::new() };
    if !arguments.has(SELECTORS) {
        return vec![format!("{directory}/{depth}{STAR}")];
    }
    let names = arguments.values(SELECTORS);
    names.map(|name| format!("{directory}/{depth}{}", as_glob(name))).collect()
}

fn get_child_item(call: &mut Call) {
    match call.args.iter().find_map(|word| variable_in_path(word)) {
        Some("" | "*") => call.print_variables(),
        Some(name) => call.print_line(&call.shell.value_of(name)),
        None => list_files(call),
    }
}

/// The environment is a drive, on which `env:NAME` is a variable.
fn variable_in_path(path: &str) -> Option<&str> {
    let (drive, name) = path.split_once(':')?;
    drive.eq_ignore_ascii_case("env").then_some(name)
}

fn list_files(call: &mut Call) {
    let mut arguments = parameters::read(call);
    if written_paths(&arguments).is_empty() {
        arguments.operands.push(".");
    }
    for path in items(call, &arguments) {
        if call.look(&path) != Entry::Directory {
            call.print_line(&path);
            continue;
        }
        for found in selected(&path, &arguments) {
            call.print_line(&found);
        }
    }
}

/// Follows a cmdlet as the `program` that takes sources and then a destination.
fn transfer(call: &mut Call, program: &str) {
    let mut arguments = parameters::read(call);
    let named = arguments.value(&["destination", "destinationpath", "newname"]);
    let Some(destination) = named.or_else(|| arguments.operands.pop()) else { return };
    let destination = as_path(call, destination);
    for source in items(call, &arguments) {
        // A new name is in the item's own directory.
        let base = if call.name == "rename-item" { parent(&source) } else { "." };
        run(call, &[program, "--", &source, &join(base, &destination)]);
    }
}

/// Follows a cmdlet that takes a path and then the text for it.
fn write(call: &mut Call) {
    let arguments = parameters::read(call);
    if arguments.has(&["whatif"]) {
        return;
    }
    let mut operands = arguments.operands.iter().copied();
    let Some(path) = arguments.value(PATH).or_else(|| operands.next()) else { return };
    let given: Vec<_> = arguments.values(&["inputobject", "value"]).chain(operands).collect();
    let text = if given.is_empty() { call.stdin() } else { given.join("\n") };
    let appends = call.name == "add-content" || arguments.has(&["append"]);
    let access = if appends { Access::Edit } else { Access::Overwrite };
    call.save(access, &as_path(call, path), &text);
}

fn new_item(call: &mut Call) {
    let arguments = parameters::read(call);
    // Like a parameter's name, `Directory` may be shortened.
    if arguments.value(&["itemtype"]).is_some_and(|kind| kind.starts_with(['d', 'D'])) {
        on_items(call, |call, path| run(call, &["mkdir", path]));
    } else if arguments.has(&["force", "value"]) && !arguments.has(&["name"]) {
        // With `-Name` the path is only the directory, and is not written to.
        write(call);
    } else {
        on_items(call, |call, path| call.file(Access::Touch, path));
    }
}

fn select_string(call: &mut Call) {
    let mut arguments = parameters::read(call);
    if !arguments.has(&["pattern"]) && !arguments.operands.is_empty() {
        arguments.operands.remove(0);
    }
    // What is piped in may be files or just text, and only files have a path that exists.
    let is_piped = written_paths(&arguments).is_empty();
    for path in items(call, &arguments) {
        if !is_piped || path.contains('/') || call.look(&path) == Entry::File {
            call.file(Access::Search, &path);
        }
    }
    call.print_line(&SOME.to_string());
}

fn request(call: &mut Call) {
    let arguments = parameters::read(call);
    let url = arguments.value(&["uri"]).or(arguments.operands.first().copied()).unwrap_or_default();
    let method = arguments.value(&["method", "custommethod"]).unwrap_or("GET");
    // The rules about web services are written for curl.
    call.shell.capture(|shell| {
        shell.run_program(&["curl", "-X", method, url].map(str::to_owned), &call.cwd);
    });
    if let Some(sent) = arguments.value(&["infile"]) {
        call.file(Access::Copy, &as_path(call, sent));
    }
    let saved = as_path(call, arguments.value(&["outfile"]).unwrap_or("-"));
    call.save(Access::Overwrite, &saved, &format!("{FETCHED}\n"));
}

fn invoke_expression(call: &mut Call) {
    let script = if call.args.is_empty() { call.take_stdin() } else { values(call).join(" ") };
    super::run(call, &script);
}

fn start_process(call: &mut Call) {
    let arguments = parameters::read(call);
    let mut given = written_paths(&arguments);
    given.extend(arguments.values(&["argumentlist"]));
    // The arguments are joined into one line, which the program splits again.
    let words: Vec<_> = given.iter().flat_map(|text| text.split(' ')).collect();
    if let Some(directory) = arguments.value(&["workingdirectory"]) {
        call.enter(Some(&as_path(call, directory)));
    }
    run(call, &words);
}

fn join_path(call: &mut Call) {
    let arguments = parameters::read(call);
    let mut names = written_paths(&arguments);
    names.extend(arguments.values(&["childpath", "additionalchildpath"]));
    call.print_line(&names.join("/"));
}

/// Which items pass is not known, but they are no longer all of a directory.
fn filter_items(call: &mut Call) {
    let items = call.stdin();
    call.print(&narrowed(&items));
}

fn print_values(call: &mut Call, separator: &str) {
    let text = values(call).join(separator);
    call.print_line(&text);
}

/// The words of a cmdlet that takes any text, even one that starts with a dash, without the name
/// of the parameter for that text.
fn values<'c>(call: &Call<'c, '_>) -> &'c [String] {
    match call.args.split_first() {
        Some((first, others)) if parameters::names_one_of(call, first, TEXT) => others,
        _ => call.args,
    }
}
