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
mod files;
mod judge;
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
pub use files::{Access, Zone};
pub use judge::Verdict;
pub use policy::{Exception, Mistake, MistakeKind, PolicyFile, Protections};
pub use rule::{Decision, Rule};

use budget::Budget;
use files::Places;
use judge::Judge;
use policy::Policy;

/// The policy for one project, loaded once for any number of calls.
#[derive(Debug)]
pub struct Guard {
    context: Context,
    places: Places,
    policy: Policy,
}

/// What a call does, and what the guard makes of it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Examination {
    /// The gravest objection, if there is one.
    pub verdict: Option<Verdict>,
    /// What the call does.
    pub effects: Effects,
}

impl Guard {
    /// Reads the user's and the project's `hookwright.toml`, if they exist.
    ///
    /// The project's exceptions count only if `is_approved` says so. It is called only if there
    /// are some.
    pub fn load(context: Context, is_approved: impl FnOnce() -> bool) -> Guard {
        let places = Places::new(&context);
        let policy = Policy::load(&context, &places, is_approved);
        Guard { context, places, policy }
    }

    /// What is wrong in the policy files. The rest of them, and the built-in rules, still apply.
    pub fn mistakes(&self) -> &[Mistake] {
        &self.policy.mistakes
    }

    /// Judges a call of `tool` made in the directory `cwd`. `None` is no objection.
    pub fn judge(&self, tool: &str, input: &serde_json::Value, cwd: &Path) -> Option<Verdict> {
        self.examine(tool, input, cwd).verdict
    }

    /// Judges a call, and also tells what it does.
    pub fn examine(&self, tool: &str, input: &serde_json::Value, cwd: &Path) -> Examination {
        let cwd = self.context.project.join(cwd);
        let examine = || {
            let budget = Budget::default();
            tools::examine(Judge::new(self, &budget, &cwd.to_string_lossy()), tool, input)
        };
        catch_unwind(AssertUnwindSafe(examine)).unwrap_or_else(|_| Examination {
            verdict: Some(Verdict::new(Rule::Error, tool, "made the guard fail")),
            ..Examination::default()
        })
    }
}
