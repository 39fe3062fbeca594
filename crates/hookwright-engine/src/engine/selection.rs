//! Which hooks one input selects, by the configuration, the approvals and the session.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::objections::Objections;
use super::snapshot::Snapshot;
use super::{Session, Shared};
use crate::Context;
use crate::config::Source;
use crate::event::Input;
use crate::hook::{Hook, Skip};
use crate::outcome::HookReport;
use crate::select;
use crate::session::once_key;

/// An event's hooks, each selected or skipped, and what the engine has to say before they run.
pub(super) struct Selection {
    pub snapshot: Arc<Snapshot>,
    pub input: Arc<Input>,
    /// Shared with the snapshot for as long as the matchers alone have decided.
    pub reports: Arc<[HookReport]>,
    /// Saves looking through the reports of an event that selects nothing.
    pub selects_any: bool,
    /// The skills and agents that are active in the session.
    pub components: Vec<Arc<Source>>,
    /// Where hooks start. It is not looked up if the matchers leave none.
    pub cwd: Option<PathBuf>,
    pub objections: Objections,
}

impl Selection {
    /// Selects hooks to start in `directory`, or else in the input's own.
    pub fn new(shared: &Shared, mut input: Arc<Input>, directory: Option<&Path>) -> Self {
        let (active, follows_block) = shared.sessions.read(input.session_id(), |state| {
            (state.components(&input), state.stop_hook_active(&input))
        });
        if follows_block {
            input = Arc::new(Arc::unwrap_or_clone(input).with("stop_hook_active", true));
        }
        let session = Session { shared, id: input.session_id() };
        let mut components: Vec<_> = active.into_iter().map(|key| session.component(key)).collect();

        let mut snapshot = shared.snapshot();
        if let Some(agent) = snapshot.config.main_agent(&input, &shared.context)
            && !components.iter().any(|active| active.origin.path == agent.origin.path)
        {
            components.push(agent);
        }
        let mut matched = snapshot.matched(&input, &components, &shared.handlers);
        let misses_any =
            snapshot.config.gate.misses_any(input.event(), &snapshot.config, &components);
        if let Some(renewed) = shared.renew(&snapshot, matched.selects_any || misses_any) {
            matched = renewed.matched(&input, &components, &shared.handlers);
            snapshot = renewed;
        }
        // Most events end here. A file with a problem leaves a warning, and so is looked at further.
        let needs_narrowing = matched.selects_any || !matched.warnings.is_empty() || misses_any;
        let mut objections = Objections { votes: Vec::new(), warnings: matched.warnings };
        objections.warnings.extend_from_slice(snapshot.config.gate.notices());
        objections.note_unreadable_policy(&snapshot.config, input.event());

        let mut selection = Self {
            snapshot,
            input,
            reports: matched.reports,
            selects_any: matched.selects_any,
            components,
            cwd: None,
            objections,
        };
        if needs_narrowing {
            selection.narrow(shared, directory);
        }
        selection.trace();
        selection
    }

    /// Applies all that depends on more of the input than its subject.
    fn narrow(&mut self, shared: &Shared, directory: Option<&Path>) {
        let Self { input, objections, .. } = self;
        let context = &shared.context;
        let config = &self.snapshot.config;
        let cwd = self.cwd.insert(usable_directory(directory.or(input.cwd()), context).into());
        let reports = Arc::make_mut(&mut self.reports);
        select::by_input(reports, input, cwd, config, context, &mut objections.warnings);
        let has_run =
            |key| shared.sessions.read(input.session_id(), |state| state.ran_once.contains(&key));
        for report in reports.iter_mut().filter(|report| report.is_selected()) {
            if once_key(&report.hook).is_some_and(has_run) {
                report.skip(Skip::AlreadyRan);
            }
        }
        objections.stop_if_too_deep(context, input.event(), reports);
        objections.note_unreadable_files(shared, config, &self.components, input);
        objections.note_skipped_guards(reports);
        objections.note_missing_guards(config, input, &self.components, reports);
        objections.note_damaged_approvals(config, reports);
        objections.note_awaiting_approval(reports);
        self.selects_any = reports.iter().any(HookReport::is_selected);
    }

    pub fn hooks(&self) -> impl Iterator<Item = &Arc<Hook>> {
        let candidates = if self.selects_any { &*self.reports } else { &[] };
        candidates.iter().filter(|report| report.is_selected()).map(|report| &report.hook)
    }

    fn trace(&self) {
        if !tracing::enabled!(tracing::Level::DEBUG) {
            return;
        }
        for report in self.reports.iter() {
            let hook = report.hook.place();
            match report.skipped() {
                Some(why) => {
                    tracing::debug!(hook, why = why.explain(&report.hook).to_string(), "skipped")
                }
                None => tracing::debug!(hook, "selected"),
            }
        }
    }
}

/// A directory that has been deleted, or cannot be entered, must not keep a guard from running.
fn usable_directory<'a>(chosen: Option<&'a Path>, context: &'a Context) -> &'a Path {
    let wanted = [chosen.unwrap_or(&context.cwd), &context.project, &context.home];
    wanted.into_iter().find(|directory| directory.join(".").is_dir()).unwrap_or(Path::new("/"))
}
