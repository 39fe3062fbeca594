//! A host's handle on one session, and the skills and agents that come and go in it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Shared;
use crate::config::Source;
use crate::event::{Event, Input};
use crate::hook::Layer;
use crate::outcome::Outcome;
use crate::session::{ActiveAgent, BackgroundResult, State};
use hookwright_base::sync::lock;

/// Why a skill's or an agent's hooks are not active.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ComponentError {
    /// Its file cannot be read or parsed.
    #[error("{0}")]
    Broken(String),
    /// A session on disk cannot be saved, so the hooks are active for this process alone.
    #[error("cannot save the session, so later events will miss the hooks of {}: {cause}", file.display())]
    Unsaved {
        /// The skill's or agent's file.
        file: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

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
        self.activate(Layer::Skill, file, |state, file| {
            if !state.skills.contains(&file) {
                state.skills.push(file);
            }
        })
    }

    /// Adds the hooks in an agent's frontmatter, until a SubagentStop of that agent goes through.
    ///
    /// They see the events that have this `agent_id` or, without one, all events.
    pub fn activate_agent(
        &self,
        file: &Path,
        agent_id: Option<&str>,
    ) -> Result<(), ComponentError> {
        self.activate(Layer::Agent, file, |state, file| {
            let agent = ActiveAgent { file, id: agent_id.map(str::to_owned) };
            if !state.agents.contains(&agent) {
                state.agents.push(agent);
            }
        })
    }

    /// Removes the hooks of a skill or an agent now.
    pub fn deactivate(&self, file: &Path) {
        let file = hookwright_base::files::absolute(&self.shared.context.cwd, file);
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
        self.shared.sessions.update(self.id, State::take_results).0
    }

    /// Whether a background hook of this session has yet to end.
    pub fn has_background_running(&self) -> bool {
        self.shared.sessions.read(self.id, State::awaits_result)
    }

    /// Keeps text for the model that the host cannot deliver on `event`. It comes with a later one.
    pub fn postpone(&self, event: Event, to_model: Vec<String>) {
        self.shared.sessions.postpone(self.id, event, to_model);
    }

    /// Reads a file afresh, and has `add` put its absolute path in the session if it has hooks.
    fn activate(
        &self,
        layer: Layer,
        file: &Path,
        add: impl FnOnce(&mut State, PathBuf),
    ) -> Result<(), ComponentError> {
        let config = &self.shared.snapshot().config;
        let source = config.component(layer, file, &self.shared.context);
        let file = source.origin.path.clone();
        let failure = source.describe_failure();
        // A file that no longer has the hooks that were approved still becomes active, so that events
        // warn of their loss.
        let has_hooks = source.root.is_some() || config.gate.expects_hooks_in(&source);
        if has_hooks || failure.is_none() {
            lock(&self.shared.components).insert((layer, file.clone()), Arc::new(source));
        }
        if has_hooks {
            let ((), saved) =
                self.shared.sessions.update(self.id, |state| add(state, file.clone()));
            saved.map_err(|cause| ComponentError::Unsaved { file, cause })?;
        }
        match failure {
            Some(failure) => Err(ComponentError::Broken(failure)),
            None => Ok(()),
        }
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
        let skill = match (input.event(), input.subject()) {
            (Event::PostToolUse, Some("Skill")) => input.tool_input()["skill"].as_str(),
            (Event::UserPromptExpansion, name) if !outcome.is_refusal() => name,
            (Event::SubagentStart, Some(name)) => {
                let Some(file) = self.shared.snapshot().config.find_agent(name, context) else {
                    return Ok(());
                };
                return self.activate_agent(&file, input.text("agent_id"));
            }
            _ => None,
        };
        let Some(skill) = skill else { return Ok(()) };
        match self.shared.snapshot().config.find_skill(skill.trim_start_matches('/'), context) {
            Some(file) => self.activate_skill(&file),
            None => Ok(()),
        }
    }
}
