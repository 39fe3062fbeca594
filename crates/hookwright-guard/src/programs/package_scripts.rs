//! The scripts of `package.json` and its like, and the programs that run them.
//!
//! Unlike other scripts these are read even if they were there before the call: they are short,
//! and `npm run reset` says nothing of what it does.

use hookwright_code::shell::{Arguments, lists, quote};
use serde_json::Value;

use super::{Call, Program, runners, verbs};
use crate::files::{Entry, Machine};
use crate::judge::PackageScript;
use crate::text::{join, parent};

/// A kind of file that has scripts.
pub struct Manifest {
    name: &'static str,
    /// The key under which the scripts are.
    key: &'static str,
}

pub const NODE: Manifest = Manifest { name: "package.json", key: "scripts" };
pub const DENO: Manifest = Manifest { name: "deno.json", key: "tasks" };
const COMPOSER: Manifest = Manifest { name: "composer.json", key: "scripts" };

/// The options that say where the package is.
const DIRECTORY: &str = "C d w cwd dir prefix working-dir workspace";
/// The options that pick packages by name, whose scripts are not looked for.
const OTHER_PACKAGES: &str = "F r filter recursive workspaces";
/// The managers' own subcommands that run scripts on the side. Those are the project's set-up.
const LIFECYCLE: &str = "install pack publish uninstall version";
/// Besides those in the tables of [`verbs`], the programs that `yarn NAME` is taken to run.
const INSTALLED: &str = "dotenv node rimraf ts-node tsx";

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "npm" | "pnpm" | "yarn" => |call| manager(call, &NODE),
        "composer" => |call| manager(call, &COMPOSER),
        "npm-run-all" | "run-p" | "run-s" => |call| {
            for name in call.arguments("").operands {
                follow(call, &NODE, name, &[]);
            }
        },
        _ => return None,
    })
}

/// The options that take a value. To pnpm `-w` is the workspace's root, and takes none.
fn valued(call: &Call) -> &'static str {
    match call.name {
        "npm" => "C w loglevel prefix registry userconfig workspace",
        _ => "C F d cwd dir filter loglevel reporter working-dir",
    }
}

fn manager(call: &mut Call, manifest: &Manifest) {
    let (options, rest) = Arguments::leading(call.args, valued(call));
    match rest.split_first() {
        Some((verb, command)) if lists("exec dlx x", verb) => {
            call.enter(options.value(DIRECTORY));
            runners::runner(call, command);
        }
        Some((verb, [_package, command @ ..])) if verb == "workspace" => installed(call, command),
        Some((verb, command)) if lists("run run-script", verb) => script(call, manifest, command),
        Some(_) => script(call, manifest, rest),
        None => {}
    }
}

/// Follows the script that some words start with, or else the installed program of that name.
fn script(call: &mut Call, manifest: &Manifest, words: &[String]) {
    let Some((name, given)) = Arguments::leading(words, valued(call)).1.split_first() else {
        return;
    };
    // npm keeps the options before `--` for itself; the others hand on all that follows the name.
    let is_npm = call.name == "npm";
    let own = &call.args[..call.args.len() - if is_npm { 0 } else { given.len() }];
    let options = Arguments::read(own, valued(call));
    let handed_on = if is_npm {
        Arguments::read(given, valued(call)).operands
    } else {
        given.iter().map(String::as_str).skip_while(|word| *word == "--").collect()
    };
    call.enter(options.value(DIRECTORY));
    if options.has(OTHER_PACKAGES) || !follow(call, manifest, name, &handed_on) {
        installed(call, &words[words.len() - given.len() - 1..]);
    }
}

fn installed(call: &mut Call, command: &[String]) {
    match command.first() {
        Some(name) if lists(INSTALLED, name) || verbs::is_listed(name) => call.run(command),
        _ => super::unknown(call),
    }
}

/// Follows a script, with its `pre` and `post` scripts. Says whether there is one.
pub fn follow(call: &mut Call, manifest: &Manifest, name: &str, arguments: &[&str]) -> bool {
    let Some((file, text)) = nearest(call, manifest) else { return false };
    let was_there = call.shell.judge.disk.written(&file).is_none();
    if was_there && lists(LIFECYCLE, name) {
        return false;
    }
    let package: Value =
        serde_json::from_str(text.trim_start_matches('\u{FEFF}')).unwrap_or_default();
    let scripts = &package[manifest.key];
    let arguments: String = arguments.iter().map(|word| format!(" {}", quote(word))).collect();
    let lines = commands(&scripts[format!("pre{name}")])
        .chain(commands(&scripts[name]).map(|line| line + &arguments))
        .chain(commands(&scripts[format!("post{name}")]));
    let command = call.shell.judge.command.clone();
    run(call, PackageScript { name: name.to_owned(), file, command, was_there }, lines);
    !scripts[name].is_null()
}

fn run(call: &mut Call, script: PackageScript, lines: impl Iterator<Item = String>) {
    let judge = &mut call.shell.judge;
    // A script that seems to run itself runs its namesake in a package that was not found.
    if judge.scripts.iter().any(|outer| outer.name == script.name && outer.file == script.file) {
        return;
    }
    let directory = parent(&script.file).to_owned();
    judge.scripts.push(script);
    for line in lines {
        if call.shell.judge.is_done() {
            break;
        }
        call.shell.child_script(&line, &[], &directory);
    }
    call.shell.judge.scripts.pop();
    call.shell.judge.history.has_acted = true;
}

/// The path and text of the manifest in the current directory, or in the nearest above it.
fn nearest(call: &mut Call, manifest: &Manifest) -> Option<(String, String)> {
    let judge = &mut call.shell.judge;
    let mut directory = call.cwd.as_str();
    while matches!(judge.machine, Machine::Local) && !judge.is_done() {
        let file = join(directory, manifest.name);
        if let Some(text) = judge.disk.read(&file) {
            return Some((file, text));
        } else if directory == parent(directory) || judge.disk.look(directory) != Entry::Directory {
            break;
        }
        directory = parent(directory);
    }
    None
}

/// A script's command lines. Composer takes a list, and writes `@php` for its own interpreter.
fn commands(script: &Value) -> impl Iterator<Item = String> {
    let items = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(|line| line.trim_start_matches('@').to_owned())
}
