//! What tells one hook from another, from run to run and from release to release.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Action, Hook, Layer, Origin, Rule};

/// How many hexadecimal digits of the fingerprint make an id.
pub(super) const ID_DIGITS: usize = 8;

impl Hook {
    /// A short name for the hook, as `hookwright list` shows it and `hookwright disable` takes it.
    ///
    /// It follows from the event, the matcher, the `if`, what the hook runs and whose file it is in.
    /// So it stays when the hook moves within its file, when the project moves, and when its plugin
    /// is upgraded. Two copies of a hook in one file have the same id.
    pub fn id(&self) -> String {
        let mut id = self.fingerprint();
        id.truncate(ID_DIGITS);
        id
    }

    /// The whole digest behind [`id`](Self::id). Decisions rest on this, since a project could
    /// search for a hook that has the same short id as a user's guard.
    ///
    /// Users' files hold these digests, so what goes into them must never change.
    pub(super) fn fingerprint(&self) -> String {
        let origin = &self.origin;
        let parts = json!([
            origin.layer,
            origin.in_project,
            origin.plugin.as_ref().map(|plugin| &plugin.id),
            name_within_layer(origin).to_string_lossy(),
            self.event,
            self.matcher.as_str(),
            self.handler.rule.as_ref().map(Rule::as_str),
            self.handler.action.kind(),
            target(&self.handler.action),
        ]);
        format!("{:x}", Sha256::digest(parts.to_string()))
    }

    /// Whether an administrator provides the hook, in managed settings or in a plugin that they
    /// enable.
    pub fn is_managed(&self) -> bool {
        self.origin.layer == Layer::Managed
            || self.origin.plugin.as_ref().is_some_and(|plugin| plugin.managed)
    }
}

/// As much of a file's path as tells it from the other files of its layer.
fn name_within_layer(origin: &Origin) -> PathBuf {
    if let Some(plugin) = &origin.plugin
        && let Ok(inside) = origin.path.strip_prefix(&plugin.root)
    {
        return inside.to_owned();
    }
    let kept = match origin.layer {
        Layer::User | Layer::Project | Layer::Local | Layer::Flag => 0,
        Layer::Managed | Layer::Plugin | Layer::Host => 1,
        // Every skill's file is named `SKILL.md`.
        Layer::Skill | Layer::Agent => 2,
    };
    last_components(&origin.path, kept)
}

fn last_components(path: &Path, count: usize) -> PathBuf {
    path.iter().skip(path.iter().count().saturating_sub(count)).collect()
}

fn target(action: &Action) -> Value {
    match action {
        Action::Command(command) => json!([command.command, command.args]),
        Action::Http(http) => json!(http.url),
        Action::McpTool(call) => json!([call.server, call.tool, call.input]),
        Action::Prompt(question) | Action::Agent(question) => json!(question.prompt),
        Action::Function(function) => json!(function.name()),
    }
}
