//! What the guard tells a caller that saves files before a call destroys them.

use std::path::{Path, PathBuf};

use crate::budget::Budget;
use crate::judge::{Judge, Quoted};
use crate::policy::house;
use crate::text::{SOME, is_unknown};
use crate::{Examination, FileAccess, Guard, Remedy, Rule};

/// Work that a git command throws away. Only git can tell which files that is.
#[derive(Debug, Clone)]
pub struct Discard {
    /// The kind of work.
    pub what: Discarded,
    /// The directory that git runs in.
    pub directory: PathBuf,
    /// The real paths that the command keeps to. There are none if it names none, or unknown ones.
    pub paths: Vec<PathBuf>,
}

/// A kind of work that git can throw away.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Discarded {
    /// Uncommitted changes to tracked files.
    Changes,
    /// Files that are neither tracked nor ignored.
    Untracked,
    /// Files that git ignores.
    Ignored,
    /// Branches or stashes.
    References,
}

impl FileAccess {
    /// Whether it is to all the files that its [location](Self::location) selects, and not only to
    /// some of them that the guard cannot name.
    pub fn is_certain(&self) -> bool {
        !self.real.contains(|mark| mark == SOME || is_unknown(mark))
    }
}

impl Guard {
    /// Adds the objection that a call would destroy a file which could not be saved. It returns
    /// `false`, and adds nothing, if the policy has an exception for that file.
    ///
    /// `call` is the text that the reason quotes. `deed` completes a sentence about it: "would …".
    pub fn object_to_loss(
        &self,
        examination: &mut Examination,
        call: &str,
        file: &Path,
        deed: &str,
    ) -> bool {
        let budget = Budget::default();
        let mut judge = Judge::new(self, &budget, &self.context.project.to_string_lossy());
        judge.part = Quoted::whole(call);
        judge.object_to_path(Rule::Unsaved, Some(&file.to_string_lossy()), deed);
        let Some(objection) = judge.objections.verdict() else { return false };
        let remedy = house::remedy(&judge);

        examination.allowed_by.clear();
        let Some(verdict) = &mut examination.verdict else {
            examination.verdict = Some(objection);
            examination.remedy = remedy;
            return true;
        };
        // The user is being asked already, and must not agree without knowing of the loss.
        verdict.reason = format!("{} {}", verdict.reason, objection.reason);
        examination.remedy = match (std::mem::take(&mut examination.remedy), remedy) {
            (Remedy::None, _) | (_, Remedy::None) => Remedy::None,
            (Remedy::Exceptions(old), Remedy::Exceptions(new)) => {
                Remedy::Exceptions([old, new].concat())
            }
            _ => Remedy::Once,
        };
        true
    }
}
