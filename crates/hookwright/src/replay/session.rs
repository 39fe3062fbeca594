//! Turns a recorded call into the input that hooks would get for it here and now.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_engine::{Context, Input, InputError};
use serde_json::{Map, Value};

use super::transcript::ToolUse;
use crate::paths::{replace_directory, tool_path};

/// The arguments of Claude Code's tools that hold paths.
const WITH_PATHS: [&str; 4] = ["command", "file_path", "notebook_path", "path"];

/// One transcript's session.
pub struct ReplayedSession<'a> {
    context: &'a Context,
    /// A new one, so that a hook's notes on the real session are neither used nor changed.
    id: String,
    transcript: String,
    /// Known from the first call: the other checkout that the session ran in, if any.
    elsewhere: OnceCell<Option<String>>,
}

impl<'a> ReplayedSession<'a> {
    pub fn new(transcript: &Path, context: &'a Context) -> Self {
        let transcript = files::absolute(&context.cwd, transcript).to_string_lossy().into();
        Self {
            context,
            id: uuid::Uuid::new_v4().to_string(),
            transcript,
            elsewhere: OnceCell::new(),
        }
    }

    /// Whether the session's directory is being read as this project.
    pub fn is_relocated(&self) -> bool {
        self.elsewhere.get().is_some_and(Option::is_some)
    }

    pub fn input(
        &self,
        call: &ToolUse,
        permission_mode: Option<&str>,
    ) -> Result<Input, InputError> {
        let (cwd, mut arguments) = self.relocate(call);
        // A transcript has the path as the model wrote it, but hooks are given an absolute one.
        if !call.tool.starts_with("mcp__")
            && let Some(Value::String(path)) = arguments.get_mut("file_path")
        {
            *path = tool_path(path, &cwd, &self.context.home);
        }
        let fields = [
            ("session_id", self.id.as_str().into()),
            ("transcript_path", self.transcript.as_str().into()),
            ("cwd", cwd.to_string_lossy().into()),
            ("permission_mode", permission_mode.unwrap_or("default").into()),
            ("hook_event_name", "PreToolUse".into()),
            ("tool_name", call.tool.as_str().into()),
            ("tool_input", arguments),
            ("tool_use_id", call.id.as_str().into()),
        ];
        let agent = call.agent_id.as_deref().map(|id| ("agent_id", id.into()));
        let fields = fields.into_iter().chain(agent).map(|(key, value)| (key.to_owned(), value));
        Input::try_from(Value::Object(Map::from_iter(fields)))
    }

    /// A call's directory and arguments, with this project in place of another checkout.
    ///
    /// Rules about the project's paths then apply, and no hook starts among a stranger's files.
    fn relocate(&self, call: &ToolUse) -> (PathBuf, Value) {
        let project = self.context.project.to_string_lossy();
        let cwd = call.cwd.as_deref().unwrap_or(&project);
        let mut arguments = call.arguments.clone();
        let elsewhere =
            self.elsewhere.get_or_init(|| is_elsewhere(cwd, self.context).then(|| cwd.into()));
        let Some(root) = elsewhere else { return (cwd.into(), arguments) };
        for key in WITH_PATHS {
            if let Some(Value::String(text)) = arguments.get_mut(key) {
                *text = replace_directory(text, root, &project).into_owned();
            }
        }
        let below = Path::new(cwd).strip_prefix(root).unwrap_or(Path::new(""));
        (files::absolute(&self.context.project, below), arguments)
    }
}

/// Whether a session's directory is another project's. The home directory counts as no project.
fn is_elsewhere(directory: &str, context: &Context) -> bool {
    let directory = files::real_path(directory.as_ref());
    let project = files::real_path(&context.project);
    let holds_home = |path: &Path| files::real_path(&context.home).starts_with(path);
    let is_related = directory.starts_with(&project) || project.starts_with(&directory);
    !is_related && !holds_home(&directory) && !holds_home(&project)
}

/// The latest calls. A resumed or forked session repeats those of the transcript that it came from.
#[derive(Default)]
pub struct Seen {
    hasher: RandomState,
    /// From a call's hash to its transcript's number. When this is full, it replaces `older`.
    newer: HashMap<u64, u64>,
    older: HashMap<u64, u64>,
}

impl Seen {
    /// How many calls each table holds. A table of 16,384 places takes that many without growing.
    const CAPACITY: usize = 14_000;

    pub fn is_repeat(&mut self, call: &ToolUse, transcript: u64) -> bool {
        let key = self.hasher.hash_one((&call.id, &call.arguments));
        if let Some(&first) = self.newer.get(&key).or_else(|| self.older.get(&key)) {
            return first != transcript && !call.id.is_empty();
        }
        if self.newer.len() == Self::CAPACITY {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.insert(key, transcript);
        false
    }
}
