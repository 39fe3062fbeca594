//! One call of one of Claude Code's tools, which is all or part of a host's call.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use hookwright_engine::select::FILE_TOOLS;
use serde_json::{Value, json};

use super::patch::{PatchChange, PatchKind};
use crate::paths::tool_path;

/// How many paths or URLs one call may list. Each gets a copy of the other arguments.
const MOST_TARGETS: usize = 1000;

/// A call of one of Claude Code's tools.
#[derive(Clone, Debug)]
pub struct ToolCallPart {
    pub tool: String,
    pub input: Value,
    pub removes_file: bool,
    /// Where a patch adds this file.
    pub addition: Option<Range<usize>>,
}

impl ToolCallPart {
    pub fn new(tool: &str, input: Value) -> Self {
        Self { tool: tool.into(), input, removes_file: false, addition: None }
    }

    pub fn of_change(PatchChange { kind, path, old, new, span }: PatchChange<'_>) -> Vec<Self> {
        let write = |path| Self::new("Write", json!({"file_path": path, "content": new}));
        let edit = |removes_file| {
            let input = json!({"file_path": path, "old_string": old, "new_string": new});
            Self { removes_file, ..Self::new("Edit", input) }
        };
        match kind {
            PatchKind::Add => vec![Self { addition: Some(span), ..write(path) }],
            PatchKind::Update => vec![edit(false)],
            PatchKind::MoveTo(target) => vec![edit(true), write(target)],
            PatchKind::Delete => vec![edit(true)],
        }
    }

    /// The argument that names the file or the URL that the tool works on.
    fn target_argument(&self) -> Option<&'static str> {
        let mut known = FILE_TOOLS.into_iter().chain([("WebFetch", "url")]);
        known.find_map(|(tool, argument)| (tool == self.tool).then_some(argument))
    }

    /// The file or the URL that the tool works on.
    pub fn target(&self) -> Option<&str> {
        self.input[self.target_argument()?].as_str()
    }

    /// Where a host takes a list of paths or URLs, Claude Code takes one.
    pub fn one_per_target(mut self) -> Result<Vec<Self>> {
        let Some(argument) = self.target_argument() else { return Ok(vec![self]) };
        let targets = match self.input.get_mut(argument) {
            Some(Value::Array(targets)) if targets.is_empty() => vec![".".into()],
            Some(Value::Array(targets)) => std::mem::take(targets),
            _ => return Ok(vec![self]),
        };
        ensure!(targets.len() <= MOST_TARGETS, "the call lists over {MOST_TARGETS} paths or URLs");
        let with_target = |target| {
            let mut part = self.clone();
            part.input[argument] = target;
            part
        };
        Ok(targets.into_iter().map(with_target).collect())
    }

    /// Claude Code gives hooks absolute paths, and they rely on it.
    pub fn make_path_absolute(&mut self, cwd: &Path, home: &Path) {
        if let Some(Value::String(path)) = self.input.get_mut("file_path")
            && FILE_TOOLS.iter().any(|(tool, _)| *tool == self.tool)
        {
            *path = tool_path(path, cwd, home);
        }
    }

    /// A tool's text in the shape of Claude Code's `tool_response`.
    pub fn response(&self, output: &str) -> Value {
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
