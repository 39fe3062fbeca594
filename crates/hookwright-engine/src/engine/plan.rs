//! One event, from the selection of its hooks to its outcome.

use std::path::Path;
use std::sync::Arc;

use super::execute::{Execution, Observer, Progress};
use super::snapshot::Snapshot;
use super::{Session, Shared, aftermath, objections};
use crate::config::{Action, Hook, Source};
use crate::event::{Event, Input};
use crate::outcome::{self, HookReport, Outcome, Status, Vote, Warning};
use crate::select::{self, Skip};
use crate::session::once_key;

/// The hooks that one input selects, ready to run. Made by [`Engine::plan`](super::Engine::plan).
#[must_use]
pub struct Plan<'a> {
    shared: &'a Shared,
    snapshot: Arc<Snapshot>,
    input: Arc<Input>,
    reports: Arc<[HookReport]>,
    selects_any: bool,
    components: Vec<Arc<Source>>,
    /// The engine's own refusals.
    votes: Vec<Vote>,
    warnings: Vec<Warning>,
    observer: Option<Observer<'a>>,
    directory: Option<&'a Path>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        shared: &'a Shared,
        mut input: Arc<Input>,
        directory: Option<&'a Path>,
    ) -> Self {
        let (active, follows_block) = shared.sessions.read(input.session_id(), |state| {
            (state.components(&input), state.stop_hook_active(&input))
        });
        if follows_block {
            input = Arc::new(Arc::unwrap_or_clone(input).with("stop_hook_active", true));
        }
        let session = Session { shared, id: input.session_id() };
        let components: Vec<_> = active.into_iter().map(|key| session.component(key)).collect();
        let mut snapshot = shared.snapshot();
        let mut matched = snapshot.matched(&input, &components, &shared.handlers);
        let misses_any = snapshot.config.gate.misses_any(input.event(), &snapshot.config);
        if let Some(renewed) = shared.renew(&snapshot, matched.selects_any || misses_any) {
            matched = renewed.matched(&input, &components, &shared.handlers);
            snapshot = renewed;
        }
        let (reports, selects_any, mut warnings) =
            (matched.reports, matched.selects_any, matched.warnings);
        let is_troubled = !warnings.is_empty();
        warnings.extend_from_slice(snapshot.config.gate.notices());
        let votes = Vec::from_iter(objections::unreadable_policy(
            &snapshot.config,
            input.event(),
            &mut warnings,
        ));
        let mut plan = Self {
            shared,
            snapshot,
            input,
            reports,
            selects_any,
            components,
            votes,
            warnings,
            observer: None,
            directory,
        };
        if selects_any || is_troubled || misses_any {
            plan.narrow();
        }
        if tracing::enabled!(tracing::Level::DEBUG) {
            for HookReport { hook, status } in plan.reports.iter() {
                match status {
                    Status::Skipped(why) if !matches!(why, Skip::DryRun) => tracing::debug!(
                        hook = hook.place(),
                        why = why.explain(hook).to_string(),
                        "skipped"
                    ),
                    _ => tracing::debug!(hook = hook.place(), "selected"),
                }
            }
        }
        plan
    }

    /// Applies all that depends on more of the input than its subject.
    fn narrow(&mut self) {
        let (context, input, cwd) = (&self.shared.context, &self.input, self.cwd().to_owned());
        let reports = Arc::make_mut(&mut self.reports);
        select::by_input(reports, input, &cwd, &self.snapshot.config, context, &mut self.warnings);
        for report in reports.iter_mut().filter(|report| report.is_selected()) {
            let has_run = |key| {
                self.shared.sessions.read(input.session_id(), |state| state.ran_once.contains(&key))
            };
            if once_key(&report.hook).is_some_and(has_run) {
                report.skip(Skip::AlreadyRan);
            }
        }
        self.votes.extend(objections::too_deep(
            context,
            input.event(),
            reports,
            &mut self.warnings,
        ));
        self.votes.extend(reports.iter().filter_map(objections::absent_guard));
        let config = &self.snapshot.config;
        self.votes.extend(objections::missing_guards(config, input, reports, &mut self.warnings));
        self.votes.extend(objections::damaged_approvals(config, reports));
        self.warnings.extend(objections::awaiting_approval(reports));
        self.selects_any = reports.iter().any(HookReport::is_selected);
    }

    /// The hooks that will run.
    pub fn selected(&self) -> impl Iterator<Item = &Arc<Hook>> {
        let candidates = if self.selects_any { &*self.reports } else { &[] };
        candidates.iter().filter(|report| report.is_selected()).map(|report| &report.hook)
    }

    /// Leaves out each selected hook for which `why` gives a reason.
    pub fn skip(mut self, mut why: impl FnMut(&Hook) -> Option<String>) -> Self {
        if self.selects_any {
            for report in
                Arc::make_mut(&mut self.reports).iter_mut().filter(|report| report.is_selected())
            {
                why(&report.hook).into_iter().for_each(|why| report.skip(Skip::Host(why.into())));
            }
        }
        self
    }

    /// Starts the hooks in `directory`, for a host whose model can choose any `cwd` for a call.
    pub fn start_in(self, directory: &'a Path) -> Self {
        if self.cwd() == directory {
            return self;
        }
        // A relative path finds other files there, so approvals are judged again.
        let plan = Self::new(self.shared, self.input, Some(directory));
        let left_out = |hook: &Hook| {
            let before = self.reports.iter().find(|report| std::ptr::eq(&*report.hook, hook))?;
            if let Skip::Host(why) = before.skipped()? { Some(why.to_string()) } else { None }
        };
        Self { observer: self.observer, ..plan.skip(left_out) }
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
    pub fn preview(self) -> Outcome {
        let cwd = self.cwd().to_owned();
        self.merge(&cwd).0
    }

    /// Runs the selected hooks. Dropping the future kills them.
    pub async fn run(mut self) -> Outcome {
        let shared = self.shared;
        let changed_to = aftermath::changed_file(&self.input);
        let mut env_file = None;
        let cwd = if self.selects_any { self.cwd().to_owned() } else { Default::default() };
        if self.selects_any {
            env_file = self.create_env_file();
            let execution = Execution {
                shared,
                snapshot: &self.snapshot,
                input: &self.input,
                cwd: &cwd,
                env_file: env_file.as_deref(),
                observer: self.observer.as_ref(),
            };
            let votes = execution.run(Arc::make_mut(&mut self.reports), &mut self.warnings).await;
            self.votes.extend(votes);
        }
        let (mut outcome, snapshot, input) = self.merge(&cwd);
        outcome.effects.env_file = env_file;
        aftermath::remember(shared, &snapshot, &input, &mut outcome);
        aftermath::apply_change(shared, &input, &changed_to, &mut outcome);
        #[cfg(feature = "watch")]
        if let Some(watched) = { crate::sync::lock(&shared.watched).upgrade() } {
            crate::sync::lock(&watched).follow(shared, &input, &outcome);
        }
        let is_last = input.event() == Event::SessionEnd || shared.sessions.is_one_shot();
        if let Some(mcp) = shared.services.mcp.as_ref().filter(|_| is_last) {
            mcp.end_session(input.session_id()).await;
        }
        outcome
    }

    /// Where hooks start. A directory that has been deleted must not keep a guard from running.
    fn cwd(&self) -> &Path {
        let context = &self.shared.context;
        let chosen = self.directory.or(self.input.cwd());
        let wanted = [chosen.unwrap_or(&context.cwd), &context.project, &context.home];
        wanted.into_iter().find(|directory| directory.join(".").is_dir()).unwrap_or(Path::new("/"))
    }

    fn create_env_file(&mut self) -> Option<std::path::PathBuf> {
        let is_command = |hook: &Arc<Hook>| matches!(hook.handler.action, Action::Command(_));
        if !self.input.event().spec().env_file || !self.selected().any(is_command) {
            return None;
        }
        let created = self.shared.sessions.create_env_file(self.input.session_id());
        created
            .map_err(|error| {
                self.warnings.push(Warning::new(format!("cannot make CLAUDE_ENV_FILE: {error}")))
            })
            .ok()
    }

    fn merge(mut self, cwd: &Path) -> (Outcome, Arc<Snapshot>, Arc<Input>) {
        if self.selects_any {
            let sources = self.snapshot.config.sources().iter().chain(&self.components);
            self.warnings
                .extend(objections::dropped_files(&self.reports, sources.map(Arc::as_ref)));
        }
        let mut outcome = Outcome::new(self.input.event(), self.reports, self.warnings);
        outcome::merge(&mut outcome, self.votes, &self.input, cwd, self.shared.can_defer);
        tracing::debug!(decision = %outcome.decision, halt = outcome.halt, "merged");
        (outcome, self.snapshot, self.input)
    }
}
