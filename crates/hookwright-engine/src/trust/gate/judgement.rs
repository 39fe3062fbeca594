//! Whether one hook is approved, remembered for as long as its files stay.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookwright_base::sync::lock;

use super::Checks;
use crate::config::{Config, McpServer};
use crate::hook::{Action, Hook};
use crate::trust::survey::Survey;
use crate::trust::watch::Watch;
use crate::trust::{ProjectFile, Standing};

/// How many judgements are kept. Only skills that are read again and again could make more.
const MOST_KEPT: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(super) struct Judgement {
    pub standing: Standing,
    /// Whether it is approved at the project's root, but finds other files where the event is.
    pub finds_other_files: bool,
}

/// A judgement, and all that it rests on.
#[derive(Debug)]
pub(super) struct KeptJudgement {
    /// Judgements are found by their hook's address, which this keeps from being used again.
    _hook: Arc<Hook>,
    cwd: PathBuf,
    watch: Watch,
    judgement: Judgement,
}

impl Checks {
    pub(super) fn judge_cached(&self, hook: &Arc<Hook>, cwd: &Path, config: &Config) -> Judgement {
        let address = Arc::as_ptr(hook).addr();
        // Cloned, so that the files are looked at without the lock.
        let kept = lock(&self.judgements).get(&address).cloned();
        if let Some(kept) = kept
            && kept.cwd == cwd
            && kept.watch.holds()
        {
            return kept.judgement;
        }
        let mut watch = Watch::default();
        let judgement = self.judge(hook, cwd, config, &mut watch);
        let mut judgements = lock(&self.judgements);
        if judgements.len() == MOST_KEPT {
            judgements.clear();
        }
        let kept = KeptJudgement { _hook: hook.clone(), cwd: cwd.to_owned(), watch, judgement };
        judgements.insert(address, Arc::new(kept));
        judgement
    }

    pub(super) fn judge(
        &self,
        hook: &Hook,
        cwd: &Path,
        config: &Config,
        watch: &mut Watch,
    ) -> Judgement {
        let plainly = |standing| Judgement { standing, finds_other_files: false };
        if self.approvals.digests.is_empty() {
            return plainly(self.otherwise);
        }
        let context = &self.survey.context;
        let calls_server = matches!(hook.handler.action, Action::McpTool(_));
        let servers = if calls_server { config.mcp_servers(context) } else { &[] };
        let here = self.survey.hook(hook, cwd, servers, watch);
        if self.approvals.has(&here) {
            return plainly(Standing::Approved);
        }
        let mut finds_other_files = false;
        if cwd != context.project
            && let Some(mut seen) = self.approved_files(hook, &self.survey, servers, watch)
        {
            // From here a relative path may find nothing, a copy, or what was approved in a worktree.
            if let Some(worktree) = self.survey.of_worktree(cwd) {
                seen.extend(
                    self.approved_files(hook, &worktree, servers, watch).unwrap_or_default(),
                );
            }
            let seen: BTreeSet<_> = seen.iter().map(|file| &file.digest).collect();
            if here.files.iter().all(|file| seen.contains(&file.digest) && !file.cannot_execute) {
                return plainly(Standing::Approved);
            }
            finds_other_files = true;
        }
        let is_authors = self.authorship.as_ref().is_some_and(|authorship| {
            // The server that a hook calls is judged by itself, when it is called.
            let is_defined_as_approved =
                || self.approvals.baselines.iter().any(|baseline| baseline.has_key(&here.key));
            calls_server && is_defined_as_approved()
                || authorship.owns_hook(hook, &here, &self.survey, &self.approvals)
        });
        let standing = if is_authors { Standing::Edited } else { self.otherwise };
        Judgement { standing, finds_other_files }
    }

    /// The files that a hook runs from the root of a survey's project, if it is approved there.
    fn approved_files(
        &self,
        hook: &Hook,
        survey: &Survey,
        servers: &[McpServer],
        watch: &mut Watch,
    ) -> Option<Vec<ProjectFile>> {
        let unit = survey.hook(hook, &survey.context.project, servers, watch);
        self.approvals.has(&unit).then_some(unit.files)
    }
}
