//! The answer to "am I protected here, and is anything broken or slow?".
//!
//! Each part of the answer has a file, which also notes what needs mending in that part. Gathering
//! it runs no hook and writes nothing.

mod agents;
mod guard;
mod hooks;
mod runs;
mod show;

use std::sync::Arc;

use hookwright_engine::Context;
use hookwright_engine::config::{Hook, Source};
use hookwright_engine::select::Skip;
use hookwright_engine::trust::{ClaudeCodeView, Difference, GatedConfig};
use serde::Serialize;

pub use self::show::render;
use crate::claude::standing::{self, ModStanding};

/// What `status --json` prints. Its texts are not yet safe for a terminal.
#[derive(Serialize)]
pub struct Status {
    /// Whether nothing needs mending.
    pub ok: bool,
    project: String,
    agents: Vec<agents::Agent>,
    guard: guard::GuardState,
    policy: Vec<guard::PolicySummary>,
    hooks: hooks::HookCounts,
    runs: runs::RunCounts,
    #[serde(flatten)]
    remarks: StatusRemarks,
}

#[derive(Default, Serialize)]
struct StatusRemarks {
    /// What needs mending.
    problems: Vec<StatusRemark>,
    /// What is worth knowing, and may well be intended.
    notes: Vec<StatusRemark>,
}

#[derive(Serialize)]
struct StatusRemark {
    kind: Topic,
    message: String,
    /// The command that mends it, or else shows how to.
    command: String,
    /// The ids of the hooks that it is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hooks: Vec<String>,
}

/// What a remark is about. Remarks are shown in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Topic {
    Guard,
    Approval,
    Agent,
    Policy,
    Failing,
    Disabled,
    Slow,
    Broken,
    Inactive,
}

impl StatusRemark {
    fn new(kind: Topic, message: impl Into<String>, command: impl Into<String>) -> Self {
        Self { kind, message: message.into(), command: command.into(), hooks: Vec::new() }
    }

    fn about<'a>(self, hooks: impl IntoIterator<Item = &'a Configured>) -> Self {
        Self { hooks: hooks.into_iter().map(|entry| entry.hook.id()).collect(), ..self }
    }
}

/// The configuration, read once for all the parts.
struct StatusScene<'a> {
    context: &'a Context,
    config: &'a GatedConfig,
    standing: ModStanding,
    /// The skills and agents that have hooks.
    components: Vec<Source>,
    hooks: Vec<Configured>,
}

/// A hook, and whether it runs.
struct Configured {
    hook: Arc<Hook>,
    /// Why hookwright leaves it out. Waiting for its skill or agent is no such reason.
    skip: Option<Skip>,
    /// How Claude Code treats it otherwise.
    difference: Option<Difference>,
}

impl Configured {
    fn is_active(&self) -> bool {
        self.skip.is_none()
    }

    fn is_disabled(&self) -> bool {
        matches!(self.skip, Some(Skip::SwitchedOff { .. }))
    }

    fn awaits_approval(&self) -> bool {
        self.skip.as_ref().is_some_and(Skip::awaits_approval)
    }

    fn runs_in_claude_code(&self) -> bool {
        match self.difference {
            Some(Difference::Runs(_)) => true,
            Some(_) => false,
            None => self.is_active(),
        }
    }
}

impl Status {
    pub fn gather(context: &Context, config: &GatedConfig) -> Self {
        let scene = StatusScene::new(context, config);
        let mut remarks = StatusRemarks::default();
        let agents = agents::survey(&scene, &mut remarks);
        let guard = guard::state(&scene, &mut remarks);
        let policy = guard::policy(&scene, &guard, &mut remarks);
        let hooks = hooks::count(&scene, &mut remarks);
        hooks::note_faults(&scene, &policy, &mut remarks);
        let runs = runs::count(&scene, &mut remarks);
        remarks.problems.sort_by_key(|remark| remark.kind);
        remarks.notes.sort_by_key(|remark| remark.kind);
        let project = context.project.to_string_lossy().into();
        Self {
            ok: remarks.problems.is_empty(),
            project,
            agents,
            guard,
            policy,
            hooks,
            runs,
            remarks,
        }
    }
}

impl<'a> StatusScene<'a> {
    fn new(context: &'a Context, config: &'a GatedConfig) -> Self {
        let components = config.components(context);
        let view = standing::view(config, context);
        let standing = standing::of(context);
        let mut hooks = Vec::new();
        for hook in config.hooks().chain(components.iter().flat_map(|source| &source.hooks)) {
            let skip = config.why_inactive(hook).filter(|skip| !matches!(skip, Skip::Dormant));
            let difference = difference(hook, skip.as_ref(), &view, &standing);
            hooks.push(Configured { hook: hook.clone(), skip, difference });
        }
        Self { context, config, standing, components, hooks }
    }

    fn sources(&self) -> impl Iterator<Item = &Source> {
        self.config.sources().iter().map(Arc::as_ref).chain(&self.components)
    }

    fn count(&self, test: impl Fn(&Configured) -> bool) -> usize {
        self.hooks.iter().filter(|entry| test(entry)).count()
    }
}

/// How Claude Code differs on a hook, given whether hookwright's mod really works there.
fn difference(
    hook: &Hook,
    skip: Option<&Skip>,
    view: &ClaudeCodeView<'_>,
    standing: &ModStanding,
) -> Option<Difference> {
    match (standing, view.difference(hook, skip)) {
        // The mod keeps the valid hooks of a file that has a typo, and holds the others back.
        (ModStanding::InCharge(_), Some(Difference::Dropped)) => None,
        (_, difference) => difference,
    }
}
