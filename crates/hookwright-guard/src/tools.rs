//! What each of Claude Code's tools does with its input.

use serde_json::Value;

use crate::budget::MAX_COMMAND;
use crate::files::Access;
use crate::judge::{Judge, Quoted};
use crate::shell::Shell;
use crate::text::SOME;
use crate::{Rule, Verdict, powershell, programs};

pub fn examine(mut judge: Judge, tool: &str, input: &Value) -> Option<Verdict> {
    judge.part = Quoted::whole(tool);
    match tool {
        "Monitor" if input["command"].is_null() => {}
        "Bash" | "Monitor" => return command(judge, input, Shell::whole_script),
        "PowerShell" => {
            let cwd = judge.start.clone();
            return command(judge, input, |shell, text| powershell::follow(shell, text, &cwd));
        }
        "Read" => file(&mut judge, Access::Read, input, "file_path"),
        "Write" => file(&mut judge, Access::Overwrite, input, "file_path"),
        "Edit" | "MultiEdit" => file(&mut judge, Access::Edit, input, "file_path"),
        "NotebookEdit" => file(&mut judge, Access::Edit, input, "notebook_path"),
        "Grep" => grep(&mut judge, input),
        "Artifact" | "Projects" | "Workflow" => transfer(&mut judge, input),
        "ExitWorktree" if input["action"] == "remove" && input["discard_changes"] == true => {
            judge.object(Rule::GitDiscard, "would discard the changes in the worktree");
        }
        _ => {}
    }
    judge.finish()
}

fn command<'a>(
    mut judge: Judge<'a>,
    input: &Value,
    follow: impl FnOnce(&mut Shell<'a>, &str),
) -> Option<Verdict> {
    let command = required(&mut judge, input, "command");
    if command.len() > MAX_COMMAND {
        judge.object(Rule::Limit, "has a command of more than 2 MiB, which is not checked");
        return judge.finish();
    }
    judge.part = Quoted::whole(command);
    let mut shell = Shell::new(judge);
    follow(&mut shell, command);
    shell.judge.finish()
}

fn required<'a>(judge: &mut Judge, input: &'a Value, field: &str) -> &'a str {
    input[field].as_str().unwrap_or_else(|| {
        judge.object(Rule::Error, &format!("has no text in its {field}"));
        ""
    })
}

fn file(judge: &mut Judge, access: Access, input: &Value, field: &str) {
    let path = required(judge, input, field);
    touch(judge, access, path);
    let edits = input["edits"].as_array().into_iter().flatten().chain([input]);
    let cwd = judge.start.clone();
    let texts = edits.map(|edit| &edit["new_string"]).chain([&input["content"]]);
    for text in texts.filter_map(Value::as_str) {
        judge.store(&judge.guard.places.expand_tilde(path.trim()), &cwd, text, true);
    }
}

/// A tool may trim a path and expand a leading `~`.
fn touch(judge: &mut Judge, access: Access, path: &str) {
    let path = judge.guard.places.expand_tilde(path.trim());
    let cwd = judge.start.clone();
    judge.file(access, &path, &cwd);
}

fn grep(judge: &mut Judge, input: &Value) {
    let path = input["path"].as_str().filter(|path| !path.is_empty()).unwrap_or(".");
    touch(judge, Access::Search, path);
    for glob in input["glob"].as_str().unwrap_or_default().split_whitespace() {
        for selected in programs::selected_by(path, glob, judge.budget) {
            touch(judge, Access::Search, &selected);
        }
    }
}

/// Tools that send local files away or save into a directory.
fn transfer(judge: &mut Judge, input: &Value) {
    let several = input["file_paths"].as_array().into_iter().flatten();
    let single = ["file_path", "local_path", "scriptPath"].map(|field| &input[field]);
    for path in several.chain(single).filter_map(Value::as_str) {
        touch(judge, Access::Copy, path);
    }
    if let Some(directory) = input["out_dir"].as_str() {
        touch(judge, Access::Edit, &format!("{directory}/{SOME}"));
    }
}
