//! Finds what is broken or dangerous in Claude Code hooks.
//!
//! It reads settings, plugins, skills and agents through the engine's loader, and the scripts that
//! hooks and MCP servers name. It runs nothing, so it is safe on a stranger's repository.
//!
//! ```no_run
//! let context = hookwright_engine::Context::new(std::env::current_dir()?, std::env::vars_os());
//! for finding in hookwright_lint::check_project(&context) {
//!     if finding.rule.is_security() {
//!         println!("{}:{}: {}", finding.file.display(), finding.line, finding.message);
//!     }
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

mod code;
mod excerpt;
mod finding;
mod fix;
mod replacement;
mod report;
mod rule;
mod rules;
mod run;
mod scope;
mod silence;
mod site;
mod spelling;
mod target;
mod tools;
mod widening;
mod wording;

use std::path::PathBuf;

use hookwright_engine::Context;

pub use self::finding::{Finding, Severity, Snippet};
pub use self::fix::{FixError, apply_fixes};
pub use self::rule::{Category, Rule, UnknownRule};
use self::scope::Scope;
pub use self::target::PathError;

/// What to leave out of a check.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Leave out what depends on this machine: its programs, and files outside the project.
    pub portable: bool,
    /// Rules to leave out, security rules included.
    pub allow: Vec<&'static Rule>,
}

/// The result of a check.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Checked {
    /// What was found: the gravest first, and then by file and position.
    pub findings: Vec<Finding>,
    /// How many handlers were read.
    pub hooks: usize,
    /// How many modules of mods were read.
    pub modules: usize,
    /// How many files of configuration were read.
    pub files: usize,
}

/// The findings in the files that came with the context's project, whatever machine it is on.
pub fn check_project(context: &Context) -> Vec<Finding> {
    let options = Options { portable: true, ..Options::default() };
    run::run(&[target::directory(&context.project, context)], &options).findings
}

/// Checks projects, plugins and single files.
///
/// With no paths it checks the context's project and whatever else the engine would load there.
pub fn check(
    paths: &[PathBuf],
    context: &Context,
    options: &Options,
) -> Result<Checked, PathError> {
    let scopes: Vec<Scope> = match paths {
        [] => vec![target::session(context, options)],
        _ => paths.iter().map(|path| target::path(path, context)).collect::<Result<_, _>>()?,
    };
    Ok(run::run(&scopes, options))
}
