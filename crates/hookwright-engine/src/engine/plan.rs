//! One event, from its selected hooks to its outcome.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::execute::{Execution, Observer, Progress};
use super::selection::Selection;
use super::{Shared, aftermath};
use crate::event::{Event, Input};
use crate::hook::{Action, Hook, Skip};
use crate::outcome::{self, Outcome, Warning};
use crate::run::Shortcut;

/// The hooks that one input selects, ready to run. Made by [`Engine::plan`](super::Engine::plan).
#[must_use]
pub struct Plan<'a> {
    shared: &'a Shared,
    selection: Selection,
    observer: Option<Observer<'a>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(shared: &'a Shared, input: Arc<Input>, directory: Option<&Path>) -> Self {
        Self { shared, selection: Selection::new(shared, input, directory), observer: None }
    }

    /// The hooks that will run.
    pub fn selected(&self) -> impl Iterator<Item = &Arc<Hook>> {
        self.selection.hooks()
    }

    /// Leaves out each selected hook for which `why` gives a reason.
    pub fn skip(mut self, mut why: impl FnMut(&Hook) -> Option<String>) -> Self {
        if !self.selection.selects_any {
            return self;
        }
        for report in Arc::make_mut(&mut self.selection.reports) {
            if report.is_selected()
                && let Some(why) = why(&report.hook)
            {
                report.skip(Skip::Host(why.into()));
            }
        }
        self
    }

    /// Calls `observer` as each hook starts and ends.
    pub fn on_progress(self, observer: impl Fn(Progress<'_>) + Send + Sync + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Whether [`run`](Self::run) has anything to wait for. If not, its future is ready when first
    /// polled, and a short-lived process can save building a runtime.
    pub fn needs_runtime(&self) -> bool {
        self.selected().any(|hook| self.shared.services.shortcut_for(hook).is_none())
    }

    /// The outcome if every selected hook said nothing. This runs nothing and changes no session.
    pub fn preview(mut self) -> Outcome {
        self.merge()
    }

    /// Runs the selected hooks. Dropping the future kills them.
    pub async fn run(mut self) -> Outcome {
        let began = SystemTime::now();
        let changed_to = aftermath::changed_file(&self.selection.input);
        let env_file = self.create_env_file();
        self.skip_repeated_shortcuts();
        self.execute(env_file.as_deref()).await;
        let mut outcome = self.merge();
        outcome.effects.env_file = env_file;

        let shared = self.shared;
        let Selection { snapshot, input, .. } = self.selection;
        aftermath::remember(shared, &snapshot, &input, began, &mut outcome);
        aftermath::apply_change(shared, &input, changed_to, &mut outcome);
        #[cfg(feature = "watch")]
        super::watch::follow(shared, &input, &outcome);
        let is_last = input.event() == Event::SessionEnd || shared.sessions.is_one_shot();
        if is_last && let Some(mcp) = &shared.services.mcp {
            mcp.end_session(input.session_id()).await;
        }
        outcome
    }

    fn create_env_file(&mut self) -> Option<PathBuf> {
        let input = &self.selection.input;
        let is_command = |hook: &Arc<Hook>| matches!(hook.handler.action, Action::Command(_));
        if !input.event().spec().env_file || !self.selected().any(is_command) {
            return None;
        }
        match self.shared.sessions.create_env_file(input.session_id()) {
            Ok(file) => Some(file),
            Err(error) => {
                let warning = Warning::new(format!("cannot make CLAUDE_ENV_FILE: {error}"));
                self.selection.objections.warnings.push(warning);
                None
            }
        }
    }

    /// This comes after the host's own skips, which could leave out the copy that was to run.
    fn skip_repeated_shortcuts(&mut self) {
        let services = &self.shared.services;
        let runs_once = |hook: &Hook| services.shortcut_for(hook).is_some_and(Shortcut::runs_once);
        let copies: Vec<_> = self.selected().filter(|hook| runs_once(hook)).cloned().collect();
        // Of equals this gives the last. An administrator's copy gives way to no other.
        let Some(kept) = copies.iter().max_by_key(|copy| copy.is_managed()) else { return };
        for report in Arc::make_mut(&mut self.selection.reports) {
            let is_this = |copy: &Arc<Hook>| Arc::ptr_eq(copy, &report.hook);
            if copies.iter().any(is_this) && !is_this(kept) {
                report.skip(Skip::Duplicate(kept.clone()));
            }
        }
    }

    async fn execute(&mut self, env_file: Option<&Path>) {
        if !self.selection.selects_any {
            return;
        }
        let Selection { snapshot, input, reports, cwd, objections, .. } = &mut self.selection;
        let Some(cwd) = cwd else { return };
        let observer = self.observer.as_ref();
        let execution = Execution { shared: self.shared, snapshot, input, cwd, env_file, observer };
        let reports = Arc::make_mut(reports);
        objections.votes.extend(execution.run(reports).await);
        objections.warnings.extend(reports.iter().filter_map(|report| report.failure_warning()));
        objections.note_starved_guards(reports);
    }

    fn merge(&mut self) -> Outcome {
        let mut objections = std::mem::take(&mut self.selection.objections);
        let Selection { snapshot, input, reports, components, cwd, .. } = &self.selection;
        if self.selection.selects_any {
            let sources = snapshot.config.sources().iter().chain(components);
            objections.note_dropped_files(reports, sources.map(Arc::as_ref));
        }
        let cwd = cwd.as_ref().unwrap_or(&self.shared.context.cwd);
        let mut outcome = Outcome::new(input.event(), reports.clone(), objections.warnings);
        outcome::merge(&mut outcome, objections.votes, input, cwd, self.shared.host.can_defer);
        tracing::debug!(decision = %outcome.decision, halt = outcome.halt, "merged");
        outcome
    }
}
