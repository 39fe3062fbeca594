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

/// How the mod stands that puts hookwright in charge of Claude Code's hooks.
pub enum OwnMod {
    /// It is not installed.
    Absent,
    /// It works, so approvals and `hookwright disable` count in Claude Code too.
    InCharge,
    /// It is installed and does not work, for this reason.
    Hindered(String),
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
    find_own_mod: fn(&Context) -> OwnMod,
    own_mod: OnceCell<OwnMod>,
}

impl<'a> ClaudeCodeView<'a> {
    /// The view from the context's current directory. This reads nothing until it is asked.
    pub fn new(
        ours: &'a GatedConfig,
        context: &'a Context,
        find_own_mod: fn(&Context) -> OwnMod,
    ) -> Self {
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
            find_own_mod,
            own_mod: OnceCell::new(),
        }
    }

    /// How Claude Code differs on a hook that the engine runs, or leaves out for the reason `skip`.
    pub fn difference(&self, hook: &Hook, skip: Option<&Skip>) -> Option<Difference> {
        let if_it_runs_there = match skip {
            None | Some(Skip::Dormant) => {
                let untrusted = || {
                    let why = "its trust dialog has yet to be accepted for this folder";
                    self.awaits_trust_dialog(&hook.origin)
                        .then(|| Difference::DoesNotRun(why.into()))
                };
                return self.why_it_does_not_run(hook).or_else(untrusted);
            }
            Some(Skip::Unapproved | Skip::Changed) => self.on_unapproved()?,
            Some(Skip::SwitchedOff { .. }) => self.unless_in_charge("`hookwright disable`")?,
            Some(Skip::Disabled(_) | Skip::UrlNotAllowed | Skip::PluginNotLoaded) => {
                Difference::Runs("the setting that keeps it off does not count there".into())
            }
            Some(_) => return None,
        };
        let runs_there = self.why_it_does_not_run(hook).is_none() && hook.matcher.fault().is_none();
        runs_there.then_some(if_it_runs_there)
    }

    /// Why Claude Code would not load the mod that this hook file names, if that is so.
    pub fn why_mod_is_not_loaded(&self, origin: &Origin) -> Option<String> {
        if origin.dropped {
            return Some("Claude Code drops the file that names it".into());
        }
        let switched_off = || {
            self.config()
                .policy
                .switches_off(origin)
                .map(|_| "the settings switch its hooks off".into())
        };
        self.why_file_is_not_read(origin).or_else(switched_off)
    }

    fn why_it_does_not_run(&self, hook: &Hook) -> Option<Difference> {
        if hook.origin.dropped {
            return Some(Difference::Dropped);
        }
        if let Some(why) = self.why_file_is_not_read(&hook.origin) {
            return Some(Difference::DoesNotRun(why));
        }
        let policy = &self.config().policy;
        let skip = policy.switches_off(&hook.origin).or_else(|| policy.refuses_url(hook))?;
        Some(Difference::DoesNotRun(skip.explain(hook).to_string()))
    }

    fn why_file_is_not_read(&self, origin: &Origin) -> Option<String> {
        if self.is_left_at_root(origin) {
            return Some(self.started_below_root());
        }
        let plugin = origin.plugin.as_ref()?;
        let theirs = self.config();
        let Some(same) = theirs.found_plugins().iter().find(|other| other.root == plugin.root)
        else {
            return Some(match theirs.policy.plugin_choice(&plugin.id) {
                Some(choice) => format!("{} switches its plugin off", choice.by.path.display()),
                // What enables it is in the settings at the root.
                None => self.started_below_root(),
            });
        };
        if let Some(why) = same.not_loaded.as_ref().or(same.unknown_to_claude_code.as_ref()) {
            return Some(format!("its plugin is not loaded, because {why}"));
        }
        None
    }

    /// Whether a file waits for Claude Code's own trust dialog, which a run with `-p` never shows.
    fn awaits_trust_dialog(&self, origin: &Origin) -> bool {
        let needs_it = (origin.plugin.as_ref())
            .is_some_and(|plugin| plugin.in_project && plugin.is_in_skills_directory());
        needs_it && !*self.is_trusted.get_or_init(|| is_trusted_by_claude_code(self.context))
    }

    fn started_below_root(&self) -> String {
        let root = self.context.project.display();
        format!("a session that starts in this subdirectory does not load the hooks of {root}")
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

    /// How Claude Code differs on something that awaits approval, and that it would otherwise run.
    pub fn on_unapproved(&self) -> Option<Difference> {
        self.unless_in_charge("approval")
    }

    /// That Claude Code runs a hook in spite of `what`, which counts there only through our mod.
    fn unless_in_charge(&self, what: &str) -> Option<Difference> {
        match self.own_mod.get_or_init(|| (self.find_own_mod)(self.context)) {
            OwnMod::InCharge => None,
            OwnMod::Absent => Some(Difference::Runs(format!(
                "{what} counts there only after `hookwright install claude`"
            ))),
            OwnMod::Hindered(cause) => Some(Difference::Runs(cause.clone())),
        }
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
