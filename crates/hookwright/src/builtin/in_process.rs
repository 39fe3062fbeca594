//! Running the guard inside our own engine, to save starting a process for each tool call.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hookwright_base::sync::lock;
use hookwright_engine::config::{Action, Hook};
use hookwright_engine::run::{Environment, Output, Shortcut};
use hookwright_engine::trust::Watch;
use hookwright_engine::{Context, Input, Reply, Trust};

use super::guard::{self, Occasion};
use super::invocation::Invocation;

/// How long a loaded guard is used. This bounds how late it learns of a new or revoked approval.
const LIFETIME: Duration = Duration::from_secs(1);
/// For how many environments a guard is kept.
const MOST_KEPT: usize = 8;

/// Stands in for `hookwright hook guard`.
pub struct InProcess {
    home: PathBuf,
    trust: Trust,
    /// For each command that looks like the guard, whether it is.
    claimed: Mutex<HashMap<String, bool>>,
    /// One for each environment in recent use.
    loaded: Mutex<Vec<Arc<LoadedBuiltin>>>,
}

struct LoadedBuiltin {
    guard: hookwright_guard::Guard,
    context: Context,
    env: Environment,
    policies: Watch,
    since: Instant,
}

impl InProcess {
    pub fn new(context: &Context) -> Self {
        Self {
            home: context.home.clone(),
            trust: context.trust,
            claimed: Mutex::default(),
            loaded: Mutex::default(),
        }
    }

    /// A path that leads elsewhere or nowhere is left to start, or fail, as under Claude Code.
    fn is_guard(&self, command: &str, args: Option<&[String]>) -> bool {
        let Some(found) = Invocation::read(command, args, &self.home) else { return false };
        found.name == "guard" && found.arguments.is_empty() && found.runs_this_program()
    }

    /// The guard for this environment, loaded again if its policy may have changed.
    fn guard_for(&self, env: &Environment) -> Arc<LoadedBuiltin> {
        let mut kept = lock(&self.loaded);
        kept.retain(|loaded| {
            loaded.since.elapsed() < LIFETIME && (loaded.env != *env || loaded.policies.holds())
        });
        if let Some(loaded) = kept.iter().find(|loaded| loaded.env == *env) {
            return loaded.clone();
        }
        let loaded = Arc::new(self.load(env));
        kept.truncate(MOST_KEPT - 1);
        kept.insert(0, loaded.clone());
        loaded
    }

    /// Loads what a process started in `env` would.
    fn load(&self, env: &Environment) -> LoadedBuiltin {
        let mut context = Context::new(env.get_os("PWD").unwrap_or("/".as_ref()), env.iter());
        context.trust = self.trust;
        let surroundings = guard::surroundings(&context);
        let mut policies = Watch::default();
        for place in surroundings.policy_places() {
            policies.add(&place);
        }
        let guard = guard::load(surroundings, &context);
        LoadedBuiltin { guard, context, env: env.clone(), policies, since: Instant::now() }
    }
}

impl Shortcut for InProcess {
    fn claims(&self, hook: &Hook) -> bool {
        let Action::Command(handler) = &hook.handler.action else { return false };
        let command = &handler.command;
        let args = handler.args.as_deref();
        // No command passes in both forms, so it is enough as a key.
        let looks_like_guard = match (command.ends_with(" hook guard"), args) {
            (true, None) => true,
            (false, Some(args)) => args == ["hook", "guard"],
            _ => false,
        };
        if !looks_like_guard || handler.powershell {
            return false;
        }
        let mut claimed = lock(&self.claimed);
        claimed.get(command).copied().unwrap_or_else(|| {
            *claimed.entry(command.clone()).or_insert(self.is_guard(command, args))
        })
    }

    /// A user's settings and their team's often both have the guard. Each copy reads every policy.
    fn runs_once(&self) -> bool {
        true
    }

    fn run(&self, hook: &Hook, input: &Input, env: &Environment) -> Output {
        let loaded = self.guard_for(env);
        let LoadedBuiltin { guard, context, .. } = &*loaded;
        let copy = crate::state::key(&hook.origin.path);
        let reply = Occasion { guard, input, context, copy }.answer();
        let stdout = (reply != Reply::default()).then(|| reply.to_json(input.event()).to_string());
        Output::new(0, stdout.unwrap_or_default(), "")
    }
}
