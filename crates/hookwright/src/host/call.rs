//! A host's tool call as calls of Claude Code's tools, and a hook's rewrite on the way back.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_base::files;
use serde_json::{Map, Value, json};

use super::part::ToolCallPart;
use super::patch;
use super::tools::{Tool, ToolForm};

type Object = Map<String, Value>;

/// The field that marks an input as part of a patch. In the first part it lists the files that the
/// whole patch `removes` and `writes`, and in the others it is empty.
pub const PATCH_FIELD: &str = "patch";

/// One call of a host's tool.
#[derive(Debug)]
pub struct HostCall {
    form: Option<&'static ToolForm>,
    /// The arguments as the host gave them.
    pub arguments: Value,
    cwd: PathBuf,
    /// What hooks see: several calls if the host's touches several files.
    pub parts: Vec<ToolCallPart>,
    /// The text that the tool gave, once it has run.
    pub output: Option<String>,
}

impl HostCall {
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
            (Some(ToolForm::Patch(argument)), _) => {
                let patch = call.patch(argument).context("the input has no patch")?;
                let parts: Vec<_> =
                    patch::parse(patch).into_iter().flat_map(ToolCallPart::of_change).collect();
                ensure!(!parts.is_empty(), "the patch names no file");
                parts
            }
            (Some(ToolForm::Renamed { tool, arguments, directory }), Value::Object(given)) => {
                let directory = directory.iter().find_map(|name| given.get(*name)?.as_str());
                if let Some(directory) = directory {
                    call.cwd = files::absolute(&call.cwd, directory);
                }
                let input = renamed(given.clone(), arguments.iter().copied());
                ToolCallPart::new(tool, input.into()).one_per_target()?
            }
            (Some(_), _) => bail!("the arguments of {name} are not an object"),
            (None, Value::Object(_)) => vec![ToolCallPart::new(name, call.arguments.clone())],
            (None, Value::Null) => vec![ToolCallPart::new(name, json!({}))],
            (None, other) => vec![ToolCallPart::new(name, json!({"input": other}))],
        };
        for part in &mut call.parts {
            part.make_path_absolute(&call.cwd, home);
        }
        Ok(call)
    }

    fn patch(&self, argument: &str) -> Option<&str> {
        self.arguments.as_str().or(self.arguments[argument].as_str())
    }

    /// Whether it is a call of an MCP server's tool.
    pub fn is_mcp(&self) -> bool {
        self.parts.iter().any(|part| part.tool.starts_with("mcp__"))
    }

    /// After a patch, hooks such as formatters expect the file to be there.
    pub fn leave_out_removed_files(&mut self) {
        self.parts.retain(|part| !part.removes_file);
    }

    /// `text`, with the file or URL of the part that it is about, if there are several.
    pub fn locate(&self, index: usize, text: &str) -> String {
        match self.parts.get(index).and_then(ToolCallPart::target) {
            Some(target) if self.parts.len() > 1 => format!("{target}: {text}"),
            _ => text.to_owned(),
        }
    }

    /// Adds one part's fields to an input.
    pub fn describe(&self, index: usize, fields: &mut Value) {
        let part = &self.parts[index];
        fields["cwd"] = self.cwd.to_string_lossy().into();
        fields["tool_name"] = part.tool.clone().into();
        fields["tool_input"] = part.input.clone();
        if let Some(output) = &self.output {
            fields["tool_response"] = part.response(output);
        } else if matches!(self.form, Some(ToolForm::Patch(_))) {
            fields[PATCH_FIELD] = if index == 0 { self.outline() } else { json!({}) };
        }
    }

    /// The files that a patch removes, and those that it writes whole.
    fn outline(&self) -> Value {
        let targets = |is_wanted: fn(&&ToolCallPart) -> bool| -> Vec<&str> {
            self.parts.iter().filter(is_wanted).filter_map(ToolCallPart::target).collect()
        };
        json!({
            "removes": targets(|part| part.removes_file),
            "writes": targets(|part| part.tool == "Write"),
        })
    }

    /// The host's arguments with these parts rewritten, or `None` if they cannot express that.
    pub fn rewrite(&self, rewrites: &[(usize, Object)]) -> Option<Value> {
        match (self.form, rewrites) {
            (Some(ToolForm::Patch(argument)), _) => self.rewrite_patch(argument, rewrites),
            _ if self.parts.len() > 1 => None,
            (None, [(_, input)]) => self.arguments.is_object().then(|| input.clone().into()),
            (Some(ToolForm::Renamed { arguments, .. }), [(_, input)]) => {
                let given = self.arguments.as_object()?;
                // What only the host has, such as a directory, is unknown to hooks and must stay.
                let mut kept = given.clone();
                kept.retain(|name, _| arguments.iter().all(|(theirs, _)| theirs != name));
                // A host that has Claude Code's name for an argument gets that name back.
                let is_used = |(theirs, ours): &&(&str, &str)| {
                    given.contains_key(*theirs) || !given.contains_key(*ours)
                };
                let back = arguments.iter().filter(is_used).map(|&(theirs, ours)| (ours, theirs));
                kept.extend(renamed(input.clone(), back));
                Some(kept.into())
            }
            _ => None,
        }
    }

    /// A new file can be rewritten. An edit cannot: its hunks were joined for the hook.
    fn rewrite_patch(&self, argument: &str, rewrites: &[(usize, Object)]) -> Option<Value> {
        let patch = self.patch(argument)?;
        let mut rewritten = String::new();
        let mut done = 0;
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
