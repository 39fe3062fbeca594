//! Whether a change that awaits approval is the author's own, or came from someone else.
//!
//! Git tells them apart: what arrives by a pull or a checkout is as the last commit has it, and an
//! edit is not. Outside git there is no way for a change to arrive, so each is the author's.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bstr::{ByteSlice, ByteVec};
use hookwright_base::files;
use hookwright_base::git::Git;
use hookwright_base::sys::file::{change_time, write_time};

use crate::config::{Node, Source};
use crate::hook::Hook;
use crate::limits;
use crate::trust::Unit;
use crate::trust::store::Approvals;
use crate::trust::survey::{Survey, is_project_settings};

/// What happened to one part of a hook since the last approval.
#[derive(Clone, Copy, PartialEq, Eq)]
enum HookChange {
    None,
    Edited,
    Arrived,
}

/// Tells the author's edits in one project.
#[derive(Debug)]
pub(super) struct Authorship {
    /// When the approvals were last written, since the epoch.
    approved_at: Duration,
    /// Whether the project's `env` awaits approval, which makes every hook of the project wait too.
    has_edited_env: bool,
}

impl Authorship {
    /// `None` if no change can be taken for the author's.
    pub fn new(
        survey: &Survey,
        store: &Path,
        settings: &[Arc<Source>],
        env_awaits_approval: bool,
    ) -> Option<Self> {
        let approved_at = write_time(&store.metadata().ok()?);
        if env_awaits_approval && survey.repository.exists() && !has_edited_env(survey, settings) {
            return None;
        }
        Some(Self { approved_at, has_edited_env: env_awaits_approval })
    }

    /// Whether the author has edited this hook or its files, and nothing of it has arrived.
    pub fn owns_hook(
        &self,
        hook: &Hook,
        unit: &Unit,
        survey: &Survey,
        approvals: &Approvals,
    ) -> bool {
        self.owns(unit, survey, || {
            if approvals.baselines.iter().any(|baseline| baseline.has_key(&unit.key)) {
                return HookChange::None;
            }
            // The author may have edited another part of the file, so look for this very hook.
            let committed = committed_hooks(hook, survey);
            let was_committed = committed.iter().any(|old| survey.bare_hook(old).key == unit.key);
            if was_committed { HookChange::Arrived } else { HookChange::Edited }
        })
    }

    /// The same for an MCP server.
    pub fn owns_server(&self, unit: &Unit, survey: &Survey) -> bool {
        self.owns(unit, survey, || self.change_of(&unit.origin.path, survey))
    }

    fn owns(&self, unit: &Unit, survey: &Survey, definition: impl FnOnce() -> HookChange) -> bool {
        if !survey.repository.exists() {
            return true;
        }
        if !commits_can_be_trusted(survey) {
            return false;
        }
        let mut changes = vec![definition()];
        changes.extend(unit.files.iter().map(|file| self.change_of(&file.path, survey)));
        !changes.contains(&HookChange::Arrived)
            && (self.has_edited_env || changes.contains(&HookChange::Edited))
    }

    fn change_of(&self, path: &Path, survey: &Survey) -> HookChange {
        let Ok(metadata) = path.metadata() else { return HookChange::None };
        if write_time(&metadata) < self.approved_at {
            // Git writes a file anew. One that has only changed its mode had a `chmod`.
            let has_new_mode = change_time(&metadata) > self.approved_at;
            return if has_new_mode { HookChange::Edited } else { HookChange::None };
        }
        let Ok(current) = files::read(path, limits::FILE_BYTES) else { return HookChange::Arrived };
        match committed(path, survey) {
            // By lines, since git may convert their endings.
            Some(committed) if committed.lines().eq(current.lines()) => HookChange::Arrived,
            _ => HookChange::Edited,
        }
    }
}

/// Whether git answers, and no merge is under way that has left others' changes uncommitted.
fn commits_can_be_trusted(survey: &Survey) -> bool {
    let Some(git) = Git::new(&survey.repository.checkout, &survey.context.env) else {
        return false;
    };
    let Ok(answer) = git.ask(["rev-parse", "--absolute-git-dir"]) else { return false };
    let directory = answer.trim_ascii_end().to_path_lossy();
    let marks = ["MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REBASE_HEAD"];
    !marks.iter().any(|mark| directory.join(mark).exists())
}

/// A file's contents in the last commit, unless it is not in there.
fn committed(path: &Path, survey: &Survey) -> Option<Vec<u8>> {
    let path = files::real_path(path);
    let mut name = std::ffi::OsString::from("HEAD:./");
    name.push(path.file_name()?);
    // From its own directory, which may be in a submodule. `cat-file` runs none of the
    // repository's filters.
    let git = Git::new(path.parent()?, &survey.context.env)?;
    git.ask(["cat-file".into(), "blob".into(), name]).ok()
}

fn committed_hooks(hook: &Hook, survey: &Survey) -> Vec<Arc<Hook>> {
    let Some(text) = committed(&hook.origin.path, survey) else { return Vec::new() };
    Source::hooks_in_text(&hook.origin, text.into_string_lossy())
}

fn has_edited_env(survey: &Survey, settings: &[Arc<Source>]) -> bool {
    let differs_from_commit = |source: &Arc<Source>| {
        let text = committed(&source.origin.path, survey).unwrap_or_default().into_string_lossy();
        let old = Source::parse((*source.origin).clone(), source.format, text);
        old.get("env").map(Node::to_value) != source.get("env").map(Node::to_value)
    };
    commits_can_be_trusted(survey)
        && settings.iter().filter(|source| is_project_settings(source)).any(differs_from_commit)
}
