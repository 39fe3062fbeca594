//! What the engine asks of approvals, with the answers kept for as long as their files stay.

mod absence;
mod author;
mod judgement;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex};

pub(crate) use self::absence::Candidate;
use self::absence::Missing;
use self::author::Authorship;
use self::judgement::KeptJudgement;
use super::store::{Approvals, Store};
use super::survey::{Survey, is_project_settings};
use super::watch::Watch;
use super::{Standing, Trust, settings};
use crate::Context;
use crate::config::{Config, McpServer, Source, Withheld};
use crate::event::Event;
use crate::hook::{Hook, Origin, Warning};

/// Decides what counts of one project, by the approvals as they were when it was opened.
///
/// It has no checks where the whole project is trusted.
#[derive(Debug)]
pub(crate) struct Gate(Option<Box<Checks>>);

#[derive(Debug)]
struct Checks {
    survey: Survey,
    approvals: Approvals,
    /// The standing of what is neither among the approvals nor the author's own edit.
    otherwise: Standing,
    /// Present if the author's own edits may run without approval.
    authorship: Option<Authorship>,
    store: Watch,
    /// Whether there is a store, but it cannot be read.
    is_damaged: bool,
    /// Whether the project has settings that could leave an event with nothing selected.
    governs: bool,
    withheld: Withheld,
    /// What every event says.
    notices: Vec<Warning>,
    judgements: Mutex<HashMap<usize, Arc<KeptJudgement>>>,
    missing: Mutex<HashMap<Event, Arc<[Missing]>>>,
}

impl Gate {
    pub fn open(context: &Context, settings: &[Arc<Source>]) -> Self {
        if context.trust == Trust::All {
            return Self(None);
        }
        Self(Some(Box::new(Checks::open(context, settings))))
    }

    /// The checks that apply to what a file defines. The user's own files have none.
    fn checks_for(&self, origin: &Origin) -> Option<&Checks> {
        if origin.in_project { self.0.as_deref() } else { None }
    }

    /// Whether approvals were given or withdrawn since. That is looked up only if it `matters` to
    /// the event at hand, or could to any.
    pub fn is_outdated(&self, matters: bool) -> bool {
        let Some(checks) = &self.0 else { return false };
        (matters || checks.governs || !checks.notices.is_empty()) && !checks.store.holds()
    }

    /// Whether approvals were given, but cannot be read.
    pub fn is_damaged(&self) -> bool {
        self.0.as_ref().is_some_and(|checks| checks.is_damaged)
    }

    /// The project's settings that await approval.
    pub fn withheld(&self) -> Withheld {
        self.0.as_ref().map(|checks| checks.withheld.clone()).unwrap_or_default()
    }

    /// The `env` that awaits approval, for a hook of the project that runs for its author.
    pub fn draft_env(&self, hook: &Hook) -> Option<&BTreeMap<String, String>> {
        let checks = self.checks_for(&hook.origin)?;
        (checks.authorship.is_some() && checks.withheld.env).then_some(&checks.survey.env)
    }

    /// Whether a setting that runs a command is approved, with the files that it runs as they are now.
    pub fn approves_setting(&self, source: &Source, name: &str) -> bool {
        let Some(checks) = self.checks_for(&source.origin) else { return true };
        settings::Setting::find(source, name)
            .is_some_and(|setting| checks.approvals.has(&checks.survey.command(source, &setting)))
    }

    pub fn server_standing(&self, server: &McpServer) -> Standing {
        let Some(checks) = self.checks_for(&server.origin) else { return Standing::Approved };
        if checks.otherwise == Standing::Unapproved {
            return Standing::Unapproved;
        }
        let unit = checks.survey.server(server, &mut Watch::default());
        if checks.approvals.has(&unit) {
            return Standing::Approved;
        }
        match &checks.authorship {
            Some(authorship) if authorship.owns_server(&unit, &checks.survey) => Standing::Edited,
            _ => checks.otherwise,
        }
    }

    /// Whether a hook may run at the project's root.
    pub fn standing(&self, hook: &Hook, config: &Config) -> Standing {
        match self.checks_for(&hook.origin) {
            Some(checks) => checks.standing_at_root(hook, config),
            None => Standing::Approved,
        }
    }

    /// Whether a hook may run in `cwd`. While its files stay, this costs a `stat` of each.
    pub fn standing_in(
        &self,
        hook: &Arc<Hook>,
        cwd: &Path,
        config: &Config,
        warnings: &mut Vec<Warning>,
    ) -> Standing {
        let Some(checks) = self.checks_for(&hook.origin) else { return Standing::Approved };
        let judgement = checks.judge_cached(hook, cwd, config);
        if judgement.finds_other_files {
            let advice =
                "runs other files than at the project's root; run `hookwright trust` there";
            warnings.push(Warning::about(hook, format_args!("in {} it {advice}", cwd.display())));
        }
        judgement.standing
    }

    /// What the user should know about approvals on any input.
    pub fn notices(&self) -> &[Warning] {
        self.0.as_ref().map_or(&[], |checks| &checks.notices)
    }
}

impl Checks {
    fn open(context: &Context, settings: &[Arc<Source>]) -> Self {
        let survey = Survey::new(context, settings);
        let store = Store::of_project(&survey.repository, context);
        let mut watch = Watch::default();
        watch.add(&store.file());

        let mut notices = Vec::new();
        let (approvals, otherwise) = match store.read() {
            Ok(None) => (Approvals::default(), Standing::Unapproved),
            Ok(Some(approvals)) => (approvals, Standing::Changed),
            // A damaged store may have held a guard's approval, so its calls must not simply pass.
            Err(error) => {
                let effect = "none of them counts until `hookwright trust` succeeds";
                notices.push(Warning::new(format!("{error}; {effect}")));
                (Approvals::default(), Standing::Changed)
            }
        };
        let is_damaged = !notices.is_empty();

        let mut governs = false;
        let mut withheld = Withheld {
            env: survey.env().is_some_and(|unit| !approvals.has(&unit)),
            ..Withheld::default()
        };
        for source in settings.iter().filter(|source| is_project_settings(source)) {
            for setting in settings::governing(source) {
                governs = true;
                if !approvals.has(&survey.switch(source, &setting)) {
                    withheld.settings.insert((source.origin.path.clone(), setting.name));
                }
            }
        }

        let mut authorship = None;
        if context.trust == Trust::Author
            && otherwise == Standing::Changed
            && !is_damaged
            && approvals.are_of(&survey.repository)
        {
            authorship = Authorship::new(&survey, &store.file(), settings, withheld.env);
        }
        let mut checks = Self {
            store: watch,
            judgements: Mutex::default(),
            missing: Mutex::default(),
            survey,
            approvals,
            otherwise,
            authorship,
            is_damaged,
            governs,
            withheld,
            notices,
        };
        checks.note_withheld();
        checks
    }

    fn standing_at_root(&self, hook: &Hook, config: &Config) -> Standing {
        self.judge(hook, &self.survey.context.project, config, &mut Watch::default()).standing
    }

    /// Words the notices about the settings that await approval.
    fn note_withheld(&mut self) {
        let settings = self.withheld.settings.iter();
        let mut names: BTreeSet<_> =
            settings.filter_map(|(_, name)| name.split('.').next()).collect();
        let servers = self.survey.context.project.join(".mcp.json");
        if self.otherwise == Standing::Unapproved && servers.exists() {
            names.insert(".mcp.json");
        }
        if self.withheld.env && self.authorship.is_some() {
            self.notices.push(Warning::new(
                "the project's `env` is new or changed, and reaches only its own hooks until \
                 `hookwright trust` approves it",
            ));
        } else if self.withheld.env {
            names.insert("env");
        }
        if !names.is_empty() {
            self.notices.push(Warning::new(format!(
                "skipped the project's `{}`, awaiting approval; review the project with \
                 `hookwright trust`",
                Vec::from_iter(names).join("`, `")
            )));
        }
    }
}
