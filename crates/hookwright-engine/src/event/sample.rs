//! Realistic inputs, for trying hooks without an agent.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{Event, Input, InputError};
use crate::Context;
use hookwright_base::files;

/// Fields that are absolute paths in real inputs.
const PATHS: [&str; 6] = ["cwd", "file_path", "old_cwd", "new_cwd", "worktree_path", "directory"];

/// Builds an input like the one that Claude Code sends, from the little that a person cares about.
#[derive(Clone, Debug)]
pub struct Sample {
    event: Event,
    fields: Map<String, Value>,
}

impl Sample {
    /// An ordinary occurrence of `event` in the context's directory, in a new session.
    pub fn new(event: Event, context: &Context) -> Self {
        let session = uuid::Uuid::new_v4().to_string();
        let transcript = context.transcript_dir().join(format!("{session}.jsonl"));
        let mut fields = Map::new();
        fields.insert("session_id".into(), session.into());
        fields.insert("transcript_path".into(), transcript.to_string_lossy().into());
        fields.insert("cwd".into(), context.cwd.to_string_lossy().into());
        fields.insert("permission_mode".into(), "default".into());
        fields.insert("hook_event_name".into(), event.name().into());
        for known in event.spec().fields {
            if let Ok(Some(sample)) = serde_json::from_str(known.sample) {
                fields.insert(known.field.name.into(), sample);
            }
        }
        Self { event, fields }
    }

    /// Whether the event's input holds a tool call.
    pub fn takes_tool(&self) -> bool {
        self.event.spec().is_tool_event() || self.event == Event::PostToolBatch
    }

    /// Makes the event be about this tool call. A relative `file_path` is under the `cwd`.
    pub fn tool(&mut self, name: &str, mut input: Value) {
        if let Some(path) = input.get_mut("file_path") {
            make_absolute(self.cwd(), path);
        }
        let response = response_of(name, &input);
        if self.event == Event::PostToolBatch {
            let call = json!({
                "tool_name": name, "tool_input": input, "tool_use_id": "toolu_01", "tool_response": "",
            });
            self.fields.insert("tool_calls".into(), json!([call]));
            return;
        }
        if let (Some(slot), Some(response)) = (self.fields.get_mut("tool_response"), response) {
            *slot = response;
        }
        self.fields.insert("tool_name".into(), name.into());
        self.fields.insert("tool_input".into(), input);
    }

    /// The field at a dotted path such as `tool_input.command`.
    pub fn get(&self, path: &str) -> Option<&Value> {
        let mut keys = path.split('.');
        let top = self.fields.get(keys.next()?)?;
        keys.try_fold(top, |value, key| value.get(key))
    }

    /// Sets the field at a dotted path, making objects on the way.
    pub fn set(&mut self, path: &str, value: Value) {
        // Deeper than any JSON that the engine would parse, and shallow enough to drop safely.
        const DEPTH: usize = 128;
        let mut keys = path.splitn(DEPTH, '.');
        let mut slot = self.fields.entry(keys.next().unwrap_or_default()).or_insert(Value::Null);
        for key in keys {
            if !slot.is_object() {
                *slot = json!({});
            }
            slot = &mut slot[key];
        }
        *slot = value;
    }

    /// The finished input, with relative paths resolved against `base`.
    pub fn build(mut self, base: &Path) -> Result<Input, InputError> {
        for field in PATHS {
            if let Some(path) = self.fields.get_mut(field) {
                make_absolute(base, path);
            }
        }
        Input::try_from(Value::Object(self.fields))
    }

    fn cwd(&self) -> &Path {
        Path::new(self.fields["cwd"].as_str().unwrap_or("/"))
    }
}

fn make_absolute(base: &Path, path: &mut Value) {
    if let Some(written) = path.as_str() {
        *path = files::absolute(base, written).to_string_lossy().into();
    }
}

/// What a successful call returns, where that is not Bash's sample from the table.
fn response_of(tool: &str, input: &Value) -> Option<Value> {
    let path = &input["file_path"];
    Some(match tool {
        "Bash" => return None,
        "Write" => json!({
            "type": "create", "filePath": path, "content": input["content"],
            "structuredPatch": [], "originalFile": null, "userModified": false,
        }),
        "Edit" => json!({
            "filePath": path, "oldString": input["old_string"], "newString": input["new_string"],
            "structuredPatch": [], "userModified": false, "replaceAll": false,
        }),
        "Read" => json!({
            "type": "text",
            "file": {"filePath": path, "content": "", "numLines": 0, "startLine": 1, "totalLines": 0},
        }),
        _ => json!({}),
    })
}
