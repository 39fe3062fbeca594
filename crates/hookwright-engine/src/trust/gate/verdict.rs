//! Whether one hook is approved, remembered for as long as its files stay.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Checks;
use crate::config::Config;
use crate::hook::{Action, Hook};
use crate::trust::survey::Survey;
use crate::trust::watch::Watch;
use hookwright_base::sync::lock;

/// How many answers are kept. Only skills that are read again and again could make more.
const VERDICTS: usize = 4096;

#[derive(Debug)]
pub(super) struct Verdict {
    _hook: Arc<Hook>,
    cwd: PathBuf,
    watch: Watch,
    judgement: Judgement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Judgement {
    Approved,
    Unknown,
    /// It is approved at the project's root, but finds other files where the event is.
    UnknownHere,
}

impl Checks {
    pub(super) fn judge_cached(&self, hook: &Arc<Hook>, cwd: &Path, config: &Config) -> Judgement {
        let address = Arc::as_ptr(hook).addr();
        let known = lock(&self.verdicts).get(&address).cloned();
        if let Some(known) = known.filter(|known| known.cwd == cwd && known.watch.holds()) {
            return known.judgement;
        }
        let mut watch = Watch::default();
        let judgement = self.judge(hook, cwd, config, &mut watch);
        let mut verdicts = lock(&self.verdicts);
        if verdicts.len() == VERDICTS {
            verdicts.clear();
        }
        let verdict = Verdict { _hook: hook.clone(), cwd: cwd.to_owned(), watch, judgement };
        verdicts.insert(address, Arc::new(verdict));
        judgement
    }

    pub(super) fn judge(
        &self,
        hook: &Hook,
        cwd: &Path,
        config: &Config,
        watch: &mut Watch,
    ) -> Judgement {
        if self.approvals.digests.is_empty() {
            return Judgement::Unknown;
        }
        let context = &self.survey.context;
        let calls_server = matches!(hook.handler.action, Action::McpTool(_));
        let servers = if calls_server { config.mcp_servers(context) } else { &[] };
        let here = self.survey.hook(hook, cwd, servers, watch);
        if self.approvals.has(&here) {
            return Judgement::Approved;
        }
        let approved_in = |survey: &Survey, watch: &mut Watch| {
            let unit = survey.hook(hook, &survey.context.project, servers, watch);
            self.approvals.has(&unit).then_some(unit.files)
        };
        let at_root = (cwd != context.project).then(|| approved_in(&self.survey, watch));
        let Some(mut seen) = at_root.flatten() else { return Judgement::Unknown };
        // From here a relative path finds nothing, or a copy, or what was approved in a worktree.
        let in_worktree = self.survey.of_worktree(cwd).and_then(|it| approved_in(&it, watch));
        seen.extend(in_worktree.into_iter().flatten());
        let seen = BTreeSet::from_iter(seen.iter().map(|file| &file.digest));
        let is_seen =
            here.files.iter().all(|file| seen.contains(&file.digest) && !file.cannot_execute);
        if is_seen { Judgement::Approved } else { Judgement::UnknownHere }
    }
}
