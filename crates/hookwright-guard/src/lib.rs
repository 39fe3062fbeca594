//! Works out what an agent's tool call would do to files, secrets and services, and whether to
//! stop it.
//!
//! The guard reads a call and looks at the file system, but runs nothing. It protects against an
//! agent's mistakes and easy workarounds, and is not a sandbox.
//!
//! ```
//! use hookwright_guard::{Context, Decision, Guard};
//! use std::path::Path;
//!
//! let project = Path::new("/home/ada/app");
//! let context = Context::new(project, "/home/ada", []);
//! let guard = Guard::load(context, || false);
//!
//! let judge = |command| guard.judge("Bash", &serde_json::json!({ "command": command }), project);
//! assert_eq!(judge("rm -rf build"), None);
//! assert_eq!(judge("cd .. && rm -r -f app").unwrap().decision, Decision::Deny);
//! ```

mod code;
mod context;
mod effects;
mod examination;
mod files;
mod judge;
mod leaks;
mod losses;
mod objection;
mod policy;
mod powershell;
mod programs;
mod rule;
mod shell;
mod tools;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use hookwright_code::{budget, text};

pub use context::Context;
pub use effects::{Addition, CommandRun, Effects, FileAccess, Location, Replaces};
pub use examination::{Examination, Notice, Past, Rewrite};
pub use files::{Access, Zone};
pub use leaks::MaskedOutput;
pub use losses::{Discard, Discarded};
pub use objection::{Remedy, Verdict};
pub use policy::{
    Action, Approval, Exception, HouseRule, Mistake, MistakeKind, PolicyFile, PolicySource,
    Position, Protections, RuleInPolicy, RuleName, Scope,
};
pub use rule::{Decision, Rule};

use files::Places;
use objection::{Ground, quoted};
use policy::Policy;
use policy::house::Call;

/// The policy for one project, loaded once for any number of calls.
#[derive(Debug)]
pub struct Guard {
    context: Context,
    places: Places,
    policy: Policy,
}

impl Guard {
    /// Reads each `hookwright.toml` that counts: the managed one, the user's and the project's.
    ///
    /// What the file at the project's root loosens counts only if `is_approved` says so. It is
    /// called only if the file loosens something. The files above and below that one only tighten;
    /// see [`Guard::load_approving`].
    pub fn load(context: Context, is_approved: impl FnOnce() -> bool) -> Guard {
        let own = context.project_policy();
        let mut is_approved = Some(is_approved);
        Guard::load_approving(context, |path, _| {
            let is_whole = path == own && is_approved.take().is_some_and(|ask| ask());
            if is_whole { Approval::Whole } else { Approval::NONE }
        })
    }

    /// The same, with `approval` telling how much is approved of each of the project's files that
    /// loosens something. It is given the file's path and contents.
    pub fn load_approving(
        context: Context,
        mut approval: impl FnMut(&Path, &[u8]) -> Approval,
    ) -> Guard {
        let places = Places::new(&context);
        let policy = Policy::load(policy::places_to_look(&context), &places, &mut approval);
        Guard { context, places, policy }
    }

    /// All that is wrong in one policy file. Unlike loading, this compiles each regular expression
    /// and tries each example. The file need not be one that counts in `context`.
    pub fn check(context: Context, file: &Path) -> Vec<Mistake> {
        let mut files = policy::places_to_look(&context);
        match files.iter_mut().find(|(_, path)| hookwright_base::files::is_same(path, file)) {
            Some((_, path)) => *path = file.to_owned(),
            None if file.parent().is_some_and(|parent| parent.ends_with(".claude")) => {
                files.push((Scope::Project, file.to_owned()));
            }
            // A file that is kept anywhere else is on its way to becoming the managed one.
            None => files = vec![(Scope::Managed, file.to_owned())],
        }
        let places = Places::new(&context);
        let policy = Policy::load(files, &places, &mut |_, _| Approval::Whole);
        let guard = Guard { context, places, policy };
        let mut mistakes = guard.mistakes().to_vec();
        mistakes.retain(|mistake| mistake.file == file);
        if let Some(source) = guard.policy_files().iter().find(|source| source.path == file) {
            mistakes.extend(policy::house::check_rules(&guard, source));
        }
        mistakes.sort_by_key(|mistake| mistake.line);
        mistakes
    }

    /// What is wrong in the policy files. The rest of them, and the built-in rules, still apply.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.policy.mistakes
    }

    /// The policy files that were found, in the order in which they apply.
    pub fn policy_files(&self) -> &[PolicySource] {
        &self.policy.sources
    }

    /// The house rules of all files, in the order in which they apply.
    pub fn house_rules(&self) -> impl Iterator<Item = RuleInPolicy<'_>> {
        self.policy.house_rules().map(|(entry, _)| entry)
    }

    /// Judges a call of `tool` made in the directory `cwd`. `None` is no objection.
    ///
    /// This is for a caller that runs calls as they are, so one that a rule would rewrite is
    /// refused, with the line to run instead. [`Guard::examine`] gives the rewrite itself.
    pub fn judge(&self, tool: &str, input: &serde_json::Value, cwd: &Path) -> Option<Verdict> {
        let examination = self.examine(tool, input, cwd);
        match (examination.verdict, examination.rewrite) {
            (Some(verdict), _) if verdict.decision == Decision::Deny => Some(verdict),
            (_, Some(rewrite)) => Some(rewrite.as_refusal()),
            (verdict, None) => verdict,
        }
    }

    /// Judges a call, and also tells what it does and what the house rules make of it.
    pub fn examine(&self, tool: &str, input: &serde_json::Value, cwd: &Path) -> Examination {
        let cwd = self.context.project.join(cwd);
        unless_it_fails(tool, || {
            examination::examine(self, Call { tool, input }, &cwd.to_string_lossy(), None)
        })
    }

    /// The same, for a call that was made in the past.
    pub fn examine_past(
        &self,
        tool: &str,
        input: &serde_json::Value,
        cwd: &Path,
        past: &Past,
    ) -> Examination {
        let cwd = self.context.project.join(cwd);
        unless_it_fails(tool, || {
            examination::examine(self, Call { tool, input }, &cwd.to_string_lossy(), Some(past))
        })
    }

    /// Tries the house rules about prompts on one that the user has typed in the directory `cwd`.
    pub fn examine_prompt(&self, prompt: &str, cwd: &Path) -> Examination {
        let cwd = self.context.project.join(cwd);
        unless_it_fails("prompt", || {
            policy::house::examine_prompt(self, prompt, &cwd.to_string_lossy())
        })
    }
}

/// A fault in the guard must not let anything pass.
fn unless_it_fails(subject: &str, examine: impl FnOnce() -> Examination) -> Examination {
    catch_unwind(AssertUnwindSafe(examine)).unwrap_or_else(|_| {
        let verdict =
            Ground::built_in(Rule::Error).verdict(&quoted(subject), "made the guard fail");
        Examination { verdict: Some(verdict), ..Examination::default() }
    })
}
