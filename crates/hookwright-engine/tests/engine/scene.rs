//! An engine in a temporary home, with settings given as JSON.

use hookwright_engine::event::Sample;
use hookwright_engine::{Context, Engine, Event, Input, Outcome};
use serde_json::{Value, json};

pub struct Scene {
    pub directory: tempfile::TempDir,
    pub context: Context,
}

impl Scene {
    /// One group of handlers on `event`.
    pub fn new(event: Event, handlers: &[Value]) -> Self {
        Self::with_settings(&json!({"hooks": {event.name(): [{"hooks": handlers}]}}))
    }

    pub fn with_settings(settings: &Value) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        let mut context = Context::new(
            &root,
            [("HOME", root.join("home")), ("CLAUDE_PROJECT_DIR", root.clone())],
        );
        context.managed_dir = root.join("managed");
        context.settings = Some(settings.to_string());
        Self { directory, context }
    }

    pub fn input(&self, event: Event) -> Input {
        Sample::new(event, &self.context).build(&self.context.cwd).unwrap()
    }

    pub async fn fire(&self, event: Event) -> Outcome {
        Engine::new(self.context.clone()).fire(self.input(event)).await
    }
}

pub fn command(line: &str) -> Value {
    json!({"type": "command", "command": line})
}

/// A handler that prints this reply.
pub fn replying(reply: &Value) -> Value {
    json!({"type": "command", "command": "printf", "args": ["%s", reply.to_string()]})
}

/// A handler that replies with these fields of the event's own.
pub fn specific(event: Event, mut fields: Value) -> Value {
    fields["hookEventName"] = json!(event);
    replying(&json!({"hookSpecificOutput": fields}))
}
