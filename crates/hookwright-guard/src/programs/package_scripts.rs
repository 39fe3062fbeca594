//! The scripts of `package.json` and its like.
//!
//! Unlike other scripts these are read even if they are committed: they are short, and
//! `npm run reset` says nothing of what it does.

use hookwright_code::tasks::{Manifest, script_lines};

use super::Call;
use crate::files::{Entry, Machine};
use crate::judge::FollowedScript;
use crate::text::{join, parent};

/// The managers' own subcommands that run scripts on the side. Those are the project's set-up.
const LIFECYCLE: &[&str] = &["install", "pack", "publish", "uninstall", "version"];

/// Follows a script, with its `pre` and `post` scripts. Says whether there is one.
pub fn follow(call: &mut Call, manifest: Manifest, name: &str, arguments: &[&str]) -> bool {
    let Some((file, text)) = nearest(call, manifest) else { return false };
    let was_there = call.shell.observer.disk.written(&file).is_none();
    if was_there && LIFECYCLE.contains(&name) {
        return false;
    }
    let scripts = manifest.scripts(&text);
    let lines = script_lines(&scripts, name, arguments);
    let command = call.shell.observer.command;
    let title = format!("the package script `{name}`");
    run(call, FollowedScript { title, file, command, was_there, is_whole_file: false }, lines);
    !scripts[name].is_null()
}

fn run(call: &mut Call, script: FollowedScript, lines: Vec<String>) {
    let judge = &mut call.shell.observer;
    // A script that seems to run itself runs its namesake in a package that was not found.
    if judge.scripts.iter().any(|outer| outer.title == script.title && outer.file == script.file) {
        return;
    }
    let directory = parent(&script.file).to_owned();
    judge.scripts.push(script);
    for line in lines {
        if call.shell.observer.is_done() {
            break;
        }
        call.shell.child_script(&line, &[], &directory);
    }
    call.shell.observer.scripts.pop();
    call.history().has_acted = true;
}

/// The path and text of the manifest in the current directory, or in the nearest above it.
fn nearest(call: &mut Call, manifest: Manifest) -> Option<(String, String)> {
    let judge = &mut call.shell.observer;
    let mut directory = call.cwd.as_str();
    while matches!(judge.machine, Machine::Local) && !judge.is_done() {
        let file = join(directory, manifest.file_name());
        if let Some(text) = judge.disk.read(&file) {
            return Some((file, text));
        } else if directory == parent(directory) || judge.disk.look(directory) != Entry::Directory {
            break;
        }
        directory = parent(directory);
    }
    None
}
