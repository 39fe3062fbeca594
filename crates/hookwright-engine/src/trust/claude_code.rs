//! Where Claude Code, started in the same directory, would do the opposite of the engine.

use std::cell::OnceCell;
use std::fmt;
use std::sync::Arc;

use super::GatedConfig;
use crate::Context;
use crate::config::{Config, Source, Withheld, is_trusted_by_claude_code};
use crate::hook::{Hook, Layer, Origin, Skip};

/// How Claude Code treats a hook otherwise than the engine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Difference {
    /// Claude Code drops the hook's file. An outcome has a warning of its own for that.
    Dropped,
    /// Claude Code does not run it, for this reason.
    DoesNotRun(String),
    /// Claude Code runs it, for this reason.
    Runs(String),
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dropped => f.write_str("Claude Code drops this file, so there it never runs"),
            Self::DoesNotRun(why) => write!(f, "Claude Code does not run it: {why}"),
            Self::Runs(why) => write!(f, "Claude Code runs it: {why}"),
        }
    }
}

/// The configuration as Claude Code sees it: with no approvals, and from where it is started.
pub struct ClaudeCodeView<'a> {
    ours: &'a GatedConfig,
    context: &'a Context,
    /// Whether it starts below the project's root, and so takes that subdirectory for the project.
    starts_below_root: bool,
    /// Its configuration, if that is not ours.
    theirs: OnceCell<Option<Config>>,
    is_trusted: OnceCell<bool>,
}

impl<'a> ClaudeCodeView<'a> {
    /// The view from the context's current directory. This reads nothing until it is asked.
    pub fn new(ours: &'a GatedConfig, context: &'a Context) -> Self {
        // The variable says where a running Claude Code was started.
        let starts_below_root = context.var("CLAUDE_PROJECT_DIR").is_none_or(str::is_empty)
            && context.cwd != context.project
            && context.cwd.starts_with(&context.project);
        Self {
            ours,
            context,
            starts_below_root,
            theirs: OnceCell::new(),
            is_trusted: OnceCell::new(),
        }
    }

    /// How Claude Code differs on a hook that the engine runs, or leaves out for the reason `skip`.
    pub fn difference(&self, hook: &Hook, skip: Option<&Skip>) -> Option<Difference> {
        match skip {
            None | Some(Skip::Dormant) => self.why_it_does_not_run(hook),
            Some(skip) => {
                let why = self.why_it_would_run(skip)?;
                let runs =
                    self.why_it_does_not_run(hook).is_none() && hook.matcher.fault().is_none();
                runs.then_some(Difference::Runs(why))
            }
        }
    }

    /// Why Claude Code may not share this reason to leave a hook out.
    fn why_it_would_run(&self, skip: &Skip) -> Option<String> {
        const UNLESS_INSTALLED: &str = "until `hookwright install claude`";
        match skip {
            Skip::Unapproved | Skip::Changed if !self.is_run_by_hookwright() => {
                Some(format!("it knows nothing of approvals {UNLESS_INSTALLED}"))
            }
            Skip::SwitchedOff { .. } if !self.is_run_by_hookwright() => {
                Some(format!("it knows nothing of `hookwright disable` {UNLESS_INSTALLED}"))
            }
            Skip::Disabled(_) | Skip::UrlNotAllowed | Skip::PluginNotLoaded => {
                Some("the setting that keeps it off does not count there".into())
            }
            _ => None,
        }
    }

    fn why_it_does_not_run(&self, hook: &Hook) -> Option<Difference> {
        let origin = &hook.origin;
        let does_not_run = |why: String| Some(Difference::DoesNotRun(why));
        if origin.dropped {
            return Some(Difference::Dropped);
        }
        if self.is_left_at_root(origin) {
            return does_not_run(self.started_below_root());
        }
        let theirs = self.config();
        if let Some(plugin) = &origin.plugin {
            let Some(same) = theirs.found_plugins().iter().find(|other| other.root == plugin.root)
            else {
                return does_not_run(match theirs.policy.plugin_choice(&plugin.id) {
                    Some(choice) => format!("{} switches its plugin off", choice.by.path.display()),
                    None => self.started_below_root(),
                });
            };
            if let Some(why) = same.not_loaded.as_ref().or(same.unknown_to_claude_code.as_ref()) {
                return does_not_run(format!("its plugin is not loaded, because {why}"));
            }
            if plugin.in_project
                && plugin.is_in_skills_directory()
                && !*self.is_trusted.get_or_init(|| is_trusted_by_claude_code(self.context))
            {
                return does_not_run(
                    "you have yet to accept its trust dialog for this folder".into(),
                );
            }
        }
        let skip =
            theirs.policy.switches_off(origin).or_else(|| theirs.policy.refuses_url(hook))?;
        does_not_run(skip.explain(hook).to_string())
    }

    fn started_below_root(&self) -> String {
        let root = self.context.project.display();
        format!("started in this subdirectory, it does not load the settings of {root}")
    }

    /// Whether a file is read only by a Claude Code that starts at the project's root.
    fn is_left_at_root(&self, origin: &Origin) -> bool {
        if !self.starts_below_root {
            return false;
        }
        match (origin.layer, &origin.plugin) {
            (_, Some(plugin)) => plugin.in_project && plugin.is_in_skills_directory(),
            (Layer::Project, None) => true,
            // Local settings are read from the repository's root, wherever it starts.
            (Layer::Local, None) => {
                !origin.path.ancestors().nth(2).is_some_and(|root| root.join(".git").exists())
            }
            _ => false,
        }
    }

    /// Whether Claude Code hands its hooks to hookwright, which then enforces approvals there too.
    fn is_run_by_hookwright(&self) -> bool {
        self.config().loads_own_mod(self.context)
    }

    fn config(&self) -> &Config {
        let read = || {
            let all = self.ours.settings();
            let is_read = |source: &&Arc<Source>| !self.is_left_at_root(&source.origin);
            let read: Vec<_> = all.iter().filter(is_read).cloned().collect();
            let withheld = self.ours.gate.withheld();
            if read.len() == all.len() && withheld.settings.is_empty() {
                return None;
            }
            Some(Config::resolve(self.context, read, &Withheld::default()))
        };
        self.theirs.get_or_init(read).as_ref().unwrap_or(self.ours)
    }
}
