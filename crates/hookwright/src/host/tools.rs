//! A host's tool call as calls of Claude Code's tools, and a hook's rewrite on the way back.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_engine::files;
use hookwright_engine::select::FILE_TOOLS;
use serde_json::{Map, Value, json};

use super::patch::{self, Change, Kind};
use crate::paths::tool_path;

type Object = Map<String, Value>;

/// One of a host's tools that Claude Code also has.
#[derive(Debug)]
pub struct Tool {
    /// The host's name for it.
    pub name: &'static str,
    form: Form,
}

#[derive(Debug)]
enum Form {
    Renamed {
        tool: &'static str,
        /// The host's name and Claude Code's, for each argument where they differ.
        arguments: &'static [(&'static str, &'static str)],
        /// The argument that says where a command runs.
        directory: Option<&'static str>,
    },
    /// It takes a patch, in this argument or as its whole input.
    Patch(&'static str),
}

impl Tool {
    pub const fn new(
        name: &'static str,
        tool: &'static str,
        arguments: &'static [(&'static str, &'static str)],
    ) -> Self {
        Self { name, form: Form::Renamed { tool, arguments, directory: None } }
    }

    pub const fn shell(
        name: &'static str,
        arguments: &'static [(&'static str, &'static str)],
        directory: &'static str,
    ) -> Self {
        Self { name, form: Form::Renamed { tool: "Bash", arguments, directory: Some(directory) } }
    }

    pub const fn patch(name: &'static str, argument: &'static str) -> Self {
        Self { name, form: Form::Patch(argument) }
    }

    /// The tools that hooks see in its place.
    pub fn becomes(&self) -> &[&'static str] {
        match &self.form {
            Form::Renamed { tool, .. } => std::slice::from_ref(tool),
            Form::Patch(_) => &["Write", "Edit"],
        }
    }
}

/// Claude Code's name for a tool of an MCP server.
pub fn mcp_name(server: &str, tool: &str) -> String {
    format!("mcp__{}__{}", identifier(server), identifier(tool))
}

/// Claude Code's name for a tool that a host calls `server`, `separator`, `tool`. Both halves may
/// hold the separator, so the longest of the known servers decides.
pub fn split_mcp_name<'a>(
    name: &str,
    separator: char,
    servers: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let split =
        |server| Some((server, name.strip_prefix(&identifier(server))?.strip_prefix(separator)?));
    let (server, tool) = servers.filter_map(split).min_by_key(|(_, tool)| tool.len())?;
    Some(mcp_name(server, tool))
}

fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// One call of a host's tool.
#[derive(Debug)]
pub struct Call {
    form: Option<&'static Form>,
    /// The arguments as the host gave them.
    arguments: Value,
    cwd: PathBuf,
    /// What hooks see: several calls if the host's touches several files.
    pub parts: Vec<Part>,
    /// The text that the tool gave, once it has run.
    pub output: Option<String>,
}

/// A call of one of Claude Code's tools.
#[derive(Clone, Debug)]
pub struct Part {
    pub tool: String,
    pub input: Value,
    removes_file: bool,
    /// Where a patch adds this file.
    addition: Option<Range<usize>>,
}

impl Call {
    /// Translates a call. A tool that is not in `tools` keeps its name and arguments.
    pub fn new(
        tools: &'static [Tool],
        name: &str,
        arguments: Value,
        cwd: PathBuf,
        home: &Path,
    ) -> Result<Self> {
        ensure!(!name.is_empty(), "the input names no tool");
        let form = tools.iter().find(|tool| tool.name == name).map(|tool| &tool.form);
        let mut call = Self { form, arguments, cwd, parts: Vec::new(), output: None };
        call.parts = match (form, &call.arguments) {
            (Some(Form::Patch(argument)), _) => {
                let patch = call.patch(argument).context("the input has no patch")?;
                let parts: Vec<_> =
                    patch::parse(patch).into_iter().flat_map(Part::of_change).collect();
                ensure!(!parts.is_empty(), "the patch names no file");
                parts
            }
            (Some(Form::Renamed { tool, arguments, directory }), Value::Object(given)) => {
                if let Some(directory) = directory.and_then(|name| given.get(name)?.as_str()) {
                    call.cwd = files::absolute(&call.cwd, directory);
                }
                Part::new(tool, renamed(given.clone(), arguments.iter().copied()).into())
                    .one_per_path()
            }
            (Some(_), _) => bail!("the arguments of {name} are not an object"),
            (None, Value::Object(_)) => vec![Part::new(name, call.arguments.clone())],
            (None, Value::Null) => vec![Part::new(name, json!({}))],
            (None, other) => vec![Part::new(name, json!({"input": other}))],
        };
        call.parts.iter_mut().for_each(|part| part.make_path_absolute(&call.cwd, home));
        Ok(call)
    }

    fn patch(&self, argument: &str) -> Option<&str> {
        self.arguments.as_str().or(self.arguments[argument].as_str())
    }

    /// After a patch, hooks such as formatters expect the file to be there.
    pub fn leave_out_removed_files(&mut self) {
        self.parts.retain(|part| !part.removes_file);
    }

    /// Adds one part's fields to an input.
    pub fn describe(&self, index: usize, fields: &mut Value) {
        let part = &self.parts[index];
        fields["cwd"] = self.cwd.to_string_lossy().into();
        fields["tool_name"] = part.tool.clone().into();
        fields["tool_input"] = part.input.clone();
        if let Some(output) = &self.output {
            fields["tool_response"] = part.response(output);
        }
    }

    /// The host's arguments with these parts rewritten, or `None` if they cannot express that.
    pub fn rewrite(&self, rewrites: &[(usize, Object)]) -> Option<Value> {
        match (self.form, rewrites) {
            (Some(Form::Patch(argument)), _) => self.rewrite_patch(argument, rewrites),
            _ if self.parts.len() > 1 => None,
            (None, [(_, input)]) => self.arguments.is_object().then(|| input.clone().into()),
            (Some(Form::Renamed { arguments, .. }), [(_, input)]) => {
                let given = self.arguments.as_object()?;
                // What only the host has, such as a directory, is unknown to hooks and must stay.
                let mut kept = given.clone();
                kept.retain(|name, _| arguments.iter().all(|(theirs, _)| theirs != name));
                // A host that has Claude Code's name for an argument gets that name back.
                let is_used = |(theirs, ours): &&(&str, &str)| {
                    given.contains_key(*theirs) || !given.contains_key(*ours)
                };
                let back = arguments.iter().filter(is_used).map(|&(theirs, ours)| (ours, theirs));
                let mut input = renamed(input.clone(), back);
                kept.append(&mut input);
                Some(kept.into())
            }
            _ => None,
        }
    }

    /// A new file can be rewritten. An edit cannot: its hunks were joined for the hook.
    fn rewrite_patch(&self, argument: &str, rewrites: &[(usize, Object)]) -> Option<Value> {
        let (patch, mut rewritten, mut done) = (self.patch(argument)?, String::new(), 0);
        for (index, input) in rewrites {
            let span = self.parts[*index].addition.clone()?;
            let text = |name| input.get(name)?.as_str();
            rewritten += &patch[done..span.start];
            rewritten += &patch::addition(text("file_path")?, text("content")?)?;
            done = span.end;
        }
        rewritten += &patch[done..];
        let Value::Object(mut arguments) = self.arguments.clone() else {
            return Some(rewritten.into());
        };
        arguments.insert(argument.into(), rewritten.into());
        Some(arguments.into())
    }
}

/// `arguments` under their new names. A renamed one wins over another that had its new name.
fn renamed<'a>(mut arguments: Object, names: impl Iterator<Item = (&'a str, &'a str)>) -> Object {
    for (from, to) in names {
        if let Some(value) = arguments.shift_remove(from) {
            arguments.insert(to.into(), value);
        }
    }
    arguments
}

impl Part {
    fn new(tool: &str, input: Value) -> Self {
        Self { tool: tool.into(), input, removes_file: false, addition: None }
    }

    fn of_change(Change { kind, path, old, new, span }: Change<'_>) -> Vec<Self> {
        let write = |path| Self::new("Write", json!({"file_path": path, "content": new}));
        let edit = |removes_file| {
            let input = json!({"file_path": path, "old_string": old, "new_string": new});
            Self { removes_file, ..Self::new("Edit", input) }
        };
        match kind {
            Kind::Add => vec![Self { addition: Some(span), ..write(path) }],
            Kind::Update => vec![edit(false)],
            Kind::MoveTo(target) => vec![edit(true), write(target)],
            Kind::Delete => vec![edit(true)],
        }
    }

    /// The argument that names the file or the URL that the tool works on.
    fn target_argument(&self) -> Option<&'static str> {
        let known = FILE_TOOLS.into_iter().chain([("WebFetch", "url")]);
        known.filter(|(tool, _)| *tool == self.tool).map(|(_, argument)| argument).next()
    }

    /// The file or the URL that the tool works on.
    pub fn target(&self) -> Option<&str> {
        self.input[self.target_argument()?].as_str()
    }

    /// Where a host takes a list of paths, Claude Code takes one.
    fn one_per_path(mut self) -> Vec<Self> {
        let Some(argument) = self.target_argument() else { return vec![self] };
        let Some(Value::Array(paths)) = self.input.get_mut(argument) else { return vec![self] };
        let paths = if paths.is_empty() { vec![".".into()] } else { std::mem::take(paths) };
        let with_path = |path| {
            let mut part = self.clone();
            part.input[argument] = path;
            part
        };
        paths.into_iter().map(with_path).collect()
    }

    /// Claude Code gives hooks absolute paths, and they rely on it.
    fn make_path_absolute(&mut self, cwd: &Path, home: &Path) {
        if let Some(Value::String(path)) = self.input.get_mut("file_path")
            && FILE_TOOLS.iter().any(|(tool, _)| *tool == self.tool)
        {
            *path = tool_path(path, cwd, home);
        }
    }

    /// A tool's text in the shape of Claude Code's `tool_response`.
    fn response(&self, output: &str) -> Value {
        match &*self.tool {
            "Bash" => json!({"stdout": output, "stderr": "", "interrupted": false}),
            "Read" => {
                json!({"type": "text", "file": {"filePath": self.target(), "content": output}})
            }
            "Write" | "Edit" => json!({"filePath": self.target(), "success": true}),
            tool if tool.starts_with("mcp__") => json!([{"type": "text", "text": output}]),
            _ => output.into(),
        }
    }
}

/// The text of a tool's output, in any host's shape or in Claude Code's.
pub fn output_text(output: &Value) -> String {
    let texts: Vec<_> = match output {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(blocks) => blocks.iter().map(output_text).collect(),
        _ => {
            let names = ["stdout", "stderr", "text", "output", "file", "content"];
            let known: Vec<_> = names.iter().filter_map(|name| output.get(name)).collect();
            if known.is_empty() {
                vec![output.to_string()]
            } else {
                known.into_iter().map(output_text).collect()
            }
        }
    };
    Vec::from_iter(texts.into_iter().filter(|text| !text.is_empty())).join("\n")
}
