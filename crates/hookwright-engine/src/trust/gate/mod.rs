//! What the engine asks of approvals, with the answers kept for as long as their files stay.

mod absence;
mod verdict;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex};

pub(crate) use self::absence::Candidate;
use self::absence::Missing;
use self::verdict::{Judgement, Verdict};
use super::repository::Repository;
use super::store::{Approvals, Store};
use super::survey::{Survey, is_project_settings};
use super::watch::Watch;
use super::{Standing, Trust, Unit, settings};
use crate::Context;
use crate::config::{Config, McpServer, Source, Withheld};
use crate::event::Event;
use crate::hook::{Hook, Warning};

/// Decides what counts of one project, by the approvals as they were when it was opened.
#[derive(Debug)]
pub(crate) struct Gate(Option<Box<Checks>>);

#[derive(Debug)]
struct Checks {
    survey: Survey,
    approvals: Approvals,
    /// The standing of what is not among the approvals.
    otherwise: Standing,
    store: Watch,
    /// Whether there is a store, but it cannot be read.
    is_damaged: bool,
    /// Whether the project has settings that could leave an event with nothing selected.
    governs: bool,
    withheld: Withheld,
    /// What every event says.
    notices: Vec<Warning>,
    /// By the hook's address, which the verdict keeps from being used again.
    verdicts: Mutex<HashMap<usize, Arc<Verdict>>>,
    missing: Mutex<HashMap<Event, Arc<[Missing]>>>,
}

impl Gate {
    pub fn open(context: &Context, settings: &[Arc<Source>]) -> Self {
        Self((context.trust != Trust::All).then(|| Box::new(Checks::open(context, settings))))
    }

    /// Whether approvals were given or withdrawn since. That is looked up only if it `matters` to
    /// the event at hand, or could to any.
    pub fn is_outdated(&self, matters: bool) -> bool {
        self.0.as_ref().is_some_and(|checks| {
            (matters || checks.governs || !checks.notices.is_empty()) && !checks.store.holds()
        })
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
        let checks = self.0.as_ref().filter(|checks| checks.otherwise == Standing::Edited)?;
        (hook.origin.in_project && checks.withheld.env).then_some(&checks.survey.env)
    }

    pub fn server_standing(&self, server: &McpServer) -> Standing {
        match self.0.as_ref().filter(|_| server.origin.in_project) {
            Some(checks) if checks.otherwise == Standing::Unapproved => Standing::Unapproved,
            Some(checks) => {
                let unit = checks.survey.server(server, &mut Watch::default());
                if checks.approvals.has(&unit) { Standing::Approved } else { checks.otherwise }
            }
            None => Standing::Approved,
        }
    }

    /// Whether a hook may run at the project's root.
    pub fn standing(&self, hook: &Hook, config: &Config) -> Standing {
        let Some(checks) = self.0.as_ref().filter(|_| hook.origin.in_project) else {
            return Standing::Approved;
        };
        match checks.judge(hook, &checks.survey.context.project, config, &mut Watch::default()) {
            Judgement::Approved => Standing::Approved,
            _ => checks.otherwise,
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
        let Some(checks) = self.0.as_ref().filter(|_| hook.origin.in_project) else {
            return Standing::Approved;
        };
        let judgement = checks.judge_cached(hook, cwd, config);
        if judgement == Judgement::UnknownHere {
            let advice =
                "runs other files than at the project's root; run `hookwright trust` there";
            warnings.push(Warning::about(hook, format_args!("in {} it {advice}", cwd.display())));
        }
        if judgement == Judgement::Approved { Standing::Approved } else { checks.otherwise }
    }

    /// What the user should know about approvals on any input.
    pub fn notices(&self) -> &[Warning] {
        self.0.as_ref().map_or(&[], |checks| &checks.notices)
    }
}

impl Checks {
    fn open(context: &Context, settings: &[Arc<Source>]) -> Self {
        let survey = Survey::new(context, Repository::of(context), settings);
        let (store, mut watch) = (Store::of_project(&survey.repository, context), Watch::default());
        watch.add(&store.file());
        let read = store.read();
        let otherwise = match &read {
            Ok(None) => Standing::Unapproved,
            Ok(Some(it)) if context.trust == Trust::Author && it.are_of(&survey.repository) => {
                Standing::Edited
            }
            // A damaged store may have held a guard's approval, so its calls must not simply pass.
            Ok(Some(_)) | Err(_) => Standing::Changed,
        };
        let damage = read.as_ref().err().map(|error| {
            Warning::new(format!("{error}; none of them counts until `hookwright trust` succeeds"))
        });
        let approvals = read.ok().flatten().unwrap_or_default();
        let switches = switches(&survey, settings);
        let withheld = switches.iter().filter(|unit| !approvals.has(unit));
        let mut checks = Self {
            otherwise,
            store: watch,
            is_damaged: damage.is_some(),
            governs: !switches.is_empty(),
            withheld: Withheld {
                env: survey.env().is_some_and(|unit| !approvals.has(&unit)),
                settings: withheld
                    .map(|unit| (unit.origin.path.clone(), unit.name.clone()))
                    .collect(),
            },
            notices: Vec::from_iter(damage),
            verdicts: Mutex::default(),
            missing: Mutex::default(),
            survey,
            approvals,
        };
        checks.note_withheld();
        checks
    }

    /// Words the notices about the settings that await approval.
    fn note_withheld(&mut self) {
        let mut names = BTreeSet::from_iter(
            self.withheld.settings.iter().filter_map(|(_, name)| name.split('.').next()),
        );
        let servers = self.survey.context.project.join(".mcp.json");
        if self.otherwise == Standing::Unapproved && servers.exists() {
            names.insert(".mcp.json");
        }
        if self.withheld.env && self.otherwise == Standing::Edited {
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

/// The project's settings that govern hooks.
fn switches(survey: &Survey, sources: &[Arc<Source>]) -> Vec<Unit> {
    let own = sources.iter().filter(|source| is_project_settings(source));
    own.flat_map(|source| settings::governing(source).map(|it| survey.switch(source, &it)))
        .collect()
}
