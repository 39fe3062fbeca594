//! A host's handle on one session, and the skills and agents that come and go in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Shared;
use crate::config::{Layer, Source};
use crate::event::{Event, Input};
use crate::outcome::Outcome;
use crate::session::{ActiveAgent, BackgroundResult};
use crate::sync::lock;

/// A skill or agent file that cannot be read or parsed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ComponentError(String);

/// One session of an engine: all the inputs that have one `session_id`.
///
/// Skills and agents in the usual directories come and go by themselves, as events name them.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub(super) shared: &'a Shared,
    pub(super) id: &'a str,
}

impl Session<'_> {
    /// Adds the hooks in a skill's frontmatter, until the session ends.
    pub fn activate_skill(&self, file: &Path) -> Result<(), ComponentError> {
        if let Some(file) = self.load(Layer::Skill, file)? {
            let _ = self.shared.sessions.update(self.id, |state| {
                if !state.skills.contains(&file) {
                    state.skills.push(file.clone());
                }
            });
        }
        Ok(())
    }

    /// Adds the hooks in an agent's frontmatter, until a SubagentStop of that agent goes through.
    ///
    /// They see the events that have this `agent_id` or, without one, all events.
    pub fn activate_agent(
        &self,
        file: &Path,
        agent_id: Option<&str>,
    ) -> Result<(), ComponentError> {
        if let Some(file) = self.load(Layer::Agent, file)? {
            let agent = ActiveAgent { file, id: agent_id.map(str::to_owned) };
            let _ = self.shared.sessions.update(self.id, |state| {
                if !state.agents.contains(&agent) {
                    state.agents.push(agent.clone());
                }
            });
        }
        Ok(())
    }

    /// Removes the hooks of a skill or an agent now.
    pub fn deactivate(&self, file: &Path) {
        let file = crate::files::absolute(&self.shared.context.cwd, file);
        let _ = self.shared.sessions.update(self.id, |state| {
            state.skills.retain(|skill| *skill != file);
            state.agents.retain(|agent| agent.file != file);
        });
    }

    /// The file of `export` lines to source before each Bash command, once a hook has been given it.
    pub fn env_file(&self) -> Option<PathBuf> {
        Some(self.shared.sessions.env_file(self.id)).filter(|file| file.exists())
    }

    /// Takes the background results that are ready, which then come with no later event.
    pub fn take_background(&self) -> Vec<BackgroundResult> {
        self.shared.sessions.update(self.id, |state| state.take_results()).0
    }

    /// Keeps text for the model that the host cannot deliver on `event`. It comes with a later one.
    pub fn postpone(&self, event: Event, to_model: Vec<String>) {
        self.shared.sessions.postpone(self.id, event, to_model);
    }

    /// Reads a file afresh, and gives its absolute path if there is anything in it to use or report.
    fn load(&self, layer: Layer, file: &Path) -> Result<Option<PathBuf>, ComponentError> {
        let source = self.shared.snapshot().config.component(layer, file, &self.shared.context);
        if let Some(problem) = source.failure() {
            return Err(ComponentError(source.describe(problem)));
        }
        let (path, has_hooks) = (source.origin.path.clone(), source.root.is_some());
        lock(&self.shared.components).insert((layer, path.clone()), Arc::new(source));
        Ok(has_hooks.then_some(path))
    }

    /// The skill or agent as it was when activated, or as it is now if another process did that.
    pub(super) fn component(&self, key: (Layer, PathBuf)) -> Arc<Source> {
        let read = |(layer, file): &(Layer, PathBuf)| {
            Arc::new(self.shared.snapshot().config.component(*layer, file, &self.shared.context))
        };
        lock(&self.shared.components).entry(key).or_insert_with_key(read).clone()
    }

    /// Activates the skill or agent that an event has just started.
    pub(super) fn follow(&self, input: &Input, outcome: &Outcome) -> Result<(), ComponentError> {
        let context = &self.shared.context;
        let skill = match input.event() {
            Event::PostToolUse if input.tool_name() == Some("Skill") => {
                input.tool_input()["skill"].as_str()
            }
            Event::UserPromptExpansion if !outcome.is_refusal() => input.subject(),
            Event::SubagentStart => {
                let agent = input
                    .subject()
                    .and_then(|name| self.shared.snapshot().config.find_agent(name, context));
                return agent
                    .map_or(Ok(()), |file| self.activate_agent(&file, input.text("agent_id")));
            }
            _ => None,
        };
        let skill = skill.and_then(|name| {
            self.shared.snapshot().config.find_skill(name.trim_start_matches('/'), context)
        });
        skill.map_or(Ok(()), |file| self.activate_skill(&file))
    }
}
