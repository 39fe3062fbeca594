//! What each of Claude Code's tools does with its input.

use serde_json::Value;

use crate::budget::MAX_COMMAND;
use crate::effects::Replaces;
use crate::files::{Access, Entry};
use crate::judge::{Judge, Quoted};
use crate::shell::Shell;
use crate::text::{SOME, parent};
use crate::{Rule, programs};

/// The verbs in the names of MCP tools, such as `read_text_file`, and what each does to its path.
const MCP_VERBS: &[(&[&str], Access)] = &[
    (&["read"], Access::Read),
    (&["copy", "upload"], Access::Copy),
    (&["append", "edit"], Access::Edit),
    (&["create", "write"], Access::Overwrite),
    (&["move", "rename"], Access::Move),
    (&["delete", "remove"], Access::Delete),
];

/// Follows a call, which leaves its effects and the built-in rules' objections with the judge.
pub fn follow<'a>(mut judge: Judge<'a>, tool: &str, input: &Value) -> Judge<'a> {
    judge.part = Quoted::whole(tool);
    match tool {
        "Monitor" if input["command"].is_null() => {}
        "Bash" | "Monitor" => return command(judge, input, Shell::whole_script),
        "PowerShell" => {
            let cwd = judge.start.clone();
            return command(judge, input, |shell, text| shell.powershell_script(text, &cwd));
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
        _ if tool.starts_with("mcp__") => mcp(&mut judge, tool, input),
        _ => {}
    }
    judge
}

fn command<'a>(
    mut judge: Judge<'a>,
    input: &Value,
    evaluate: impl FnOnce(&mut Shell<'a>, &str),
) -> Judge<'a> {
    let command = required(&mut judge, input, "command");
    if command.len() > MAX_COMMAND {
        judge.object(Rule::Limit, "has a command of more than 2 MiB, which is not checked");
        return judge;
    }
    judge.part = Quoted::whole(command);
    let cwd = judge.start.clone();
    let mut shell = Shell::new(judge, &cwd);
    evaluate(&mut shell, command);
    let mut judge = shell.observer;
    judge.end_script();
    // What is judged from here on is about the whole call.
    judge.command = None;
    judge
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
    note_texts(judge, access, path, input);
}

/// Notes the texts that a tool's input puts into a file.
fn note_texts(judge: &mut Judge, access: Access, path: &str, input: &Value) {
    let path = judge.guard.places.expand_tilde(path.trim());
    let cwd = judge.start.clone();
    for edit in input["edits"].as_array().into_iter().flatten().chain([input]) {
        // The second pair is that of the MCP file server.
        for (old, new) in [("old_string", "new_string"), ("oldText", "newText")] {
            if let Some(text) = edit[new].as_str() {
                let old = edit[old].as_str().unwrap_or_default();
                judge.add_text(&path, &cwd, text, Replaces::Text(old.to_owned()));
            }
        }
    }
    if let Some(text) = input["content"].as_str().or(input["new_source"].as_str()) {
        let replaces =
            if access == Access::Overwrite { Replaces::Everything } else { Replaces::Nothing };
        judge.add_text(&path, &cwd, text, replaces);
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
    // A search that only lists or counts its matches shows no value of a `.env` that a glob takes in.
    let shows_no_lines =
        matches!(input["output_mode"].as_str(), Some("count" | "files_with_matches"));
    let access = if shows_no_lines { Access::Peek } else { Access::Search };
    for glob in input["glob"].as_str().unwrap_or_default().split_whitespace() {
        for selected in programs::selected_by(path, glob, judge.budget) {
            touch(judge, access, &selected);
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

/// An MCP tool whose name says what it does to a file, as those of file servers do.
fn mcp(judge: &mut Judge, tool: &str, input: &Value) {
    let name = tool.rsplit("__").next().unwrap_or(tool);
    let says = |words: &[&str]| name.split(['_', '-']).any(|word| words.contains(&word));
    if !says(&["directory", "file", "files"]) {
        return;
    }
    let Some(&(_, access)) = MCP_VERBS.iter().find(|(verbs, _)| says(verbs)) else { return };
    let several = input["paths"].as_array().into_iter().flatten();
    let subjects = several.chain(["path", "file_path", "source"].map(|field| &input[field]));
    let destination = (Access::Overwrite, &input["destination"]);
    for (access, path) in subjects.map(|path| (access, path)).chain([destination]) {
        let path = judge.guard.places.expand_tilde(path.as_str().unwrap_or_default());
        // Any other path may be one in a repository or a cloud drive.
        let is_local = path.starts_with('/')
            && parent(&path) != "/"
            && judge.disk.look(parent(&path)) == Entry::Directory;
        if is_local {
            touch(judge, access, &path);
            note_texts(judge, access, &path, input);
        }
    }
}
