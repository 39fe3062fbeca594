//! The calls that the guard last stopped, and those that the user has let through once.

use std::io;
use std::path::{Path, PathBuf};

use hookwright_base::git::Repository;
use hookwright_base::secrets::Masker;
use hookwright_base::{files, text};
use hookwright_engine::{Context, Input, trust};
use hookwright_guard::{Remedy, Verdict};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::state;

const STOPS: &str = "stops";
const PASSES: &str = "passes";
/// For how many projects the last stop is kept, and how many passes are.
const MOST_KEPT: usize = 32;
/// How many characters of a call are kept, to show it.
const MOST_SHOWN: usize = 4000;
/// How long a pass waits for its call.
pub const PASS_LIFETIME: SignedDuration = SignedDuration::from_hours(1);

/// A call that was stopped. Its texts are masked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stop {
    project: PathBuf,
    /// The digest by which the same call is known again.
    call: String,
    /// The agent's id for this attempt, and how many copies of the guard have stopped it.
    attempt: String,
    copies: usize,
    pub time: Timestamp,
    pub directory: PathBuf,
    pub tool: String,
    /// Its command, or else its input.
    pub shown: String,
    pub reason: String,
    pub can_be_lifted: bool,
    /// The tables of `hookwright.toml` that would let it through for good.
    pub exceptions: Option<String>,
}

/// The user's leave for one call.
#[derive(Serialize, Deserialize)]
struct Pass {
    call: String,
    given: Timestamp,
    /// The id of the call that has used it.
    used_for: Option<String>,
    /// The copies of the guard that have let that call through. One in the user's settings and one
    /// in the project's both see it, and the second must not stop what the first has let by.
    used_by: Vec<u64>,
    /// How many copies stopped the call. Two processes cannot always tell that they are two.
    copies: usize,
}

/// Keeps a call as the last that was stopped in its project.
pub fn note(
    input: &Input,
    verdict: &Verdict,
    remedy: &Remedy,
    context: &Context,
) -> io::Result<()> {
    let masker = Masker::new(&context.env);
    let exceptions = match remedy {
        Remedy::Exceptions(exceptions) => {
            let tables: Vec<_> = exceptions.iter().map(ToString::to_string).collect();
            // A secret must not be copied into a policy file.
            Some(tables.join("\n")).filter(|tables| masker.mask(tables) == *tables)
        }
        Remedy::None | Remedy::Once => None,
    };
    let arguments = input.tool_input();
    let shown = arguments["command"].as_str().map_or_else(|| arguments.to_string(), str::to_owned);
    let mut stop = Stop {
        project: files::real_path(&context.project),
        call: digest(input, context),
        attempt: attempt(input).to_owned(),
        copies: 1,
        time: Timestamp::now(),
        directory: input.cwd().unwrap_or(&context.cwd).to_owned(),
        tool: input.tool_name().unwrap_or_default().to_owned(),
        shown: text::abridge(&masker.mask(&shown), MOST_SHOWN).into_owned(),
        reason: masker.mask(&verdict.reason),
        can_be_lifted: *remedy != Remedy::None,
        exceptions,
    };
    state::update(context, STOPS, |stops: &mut Vec<Stop>| {
        let is_same_attempt =
            |earlier: &&Stop| earlier.call == stop.call && earlier.attempt == stop.attempt;
        stop.copies += stops.iter().find(is_same_attempt).map_or(0, |earlier| earlier.copies);
        stops.retain(|earlier| earlier.project != stop.project);
        stops.insert(0, stop);
        stops.truncate(MOST_KEPT);
    })
}

/// The last stop in this project. An agent may have been started in another directory of it.
pub fn last(context: &Context) -> Option<Stop> {
    let here = Repository::at(&context.project);
    let is_here =
        |project: &Path| project == here.project || Repository::at(project).common == here.common;
    let stops: Vec<Stop> = state::read(context, STOPS);
    let exact = stops.iter().find(|stop| is_here(&stop.project));
    // Outside git, a project is known only by being around the current directory.
    let is_around = |stop: &&Stop| {
        !here.exists() && here.project.starts_with(&stop.project) && stop.project != context.home
    };
    exact.or_else(|| stops.iter().find(is_around)).cloned()
}

impl Stop {
    /// Lets the same call through, the next time that it is made.
    pub fn give_pass(&self, context: &Context) -> io::Result<()> {
        let pass = Pass {
            call: self.call.clone(),
            given: Timestamp::now(),
            used_for: None,
            used_by: Vec::new(),
            copies: self.copies,
        };
        state::update(context, PASSES, |passes: &mut Vec<Pass>| {
            passes.retain(|earlier| earlier.call != pass.call);
            passes.insert(0, pass);
            passes.truncate(MOST_KEPT);
        })
    }
}

impl Pass {
    fn admits(&self, call: &str, input: &Input, copy: u64) -> bool {
        let is_another_copy = !self.used_by.contains(&copy) || self.used_by.len() < self.copies;
        let is_same_use = |id: &String| !id.is_empty() && id == attempt(input) && is_another_copy;
        self.call == call
            && Timestamp::now().duration_since(self.given) < PASS_LIFETIME
            && self.used_for.as_ref().is_none_or(is_same_use)
    }
}

/// Whether the user has given a pass for this call. `copy` stands for the guard that asks.
pub fn has_pass(input: &Input, copy: u64, context: &Context) -> bool {
    let passes: Vec<Pass> = state::read(context, PASSES);
    if passes.is_empty() {
        return false;
    }
    let call = digest(input, context);
    passes.iter().any(|pass| pass.admits(&call, input, copy))
}

/// Uses the pass up, and tells whether it was still there. One that cannot be marked is not used.
pub fn use_pass(input: &Input, copy: u64, context: &Context) -> bool {
    let call = digest(input, context);
    let mut is_used = false;
    let marked = state::update(context, PASSES, |passes: &mut Vec<Pass>| {
        if let Some(pass) = passes.iter_mut().find(|pass| pass.admits(&call, input, copy)) {
            pass.used_for = Some(attempt(input).to_owned());
            pass.used_by.push(copy);
            is_used = true;
        }
    });
    is_used && marked.is_ok()
}

fn attempt(input: &Input) -> &str {
    input.text("tool_use_id").unwrap_or_default()
}

fn digest(input: &Input, context: &Context) -> String {
    let mut arguments = input.tool_input().clone();
    // An agent that tries a command again may well describe it in other words.
    if arguments["command"].is_string()
        && let Some(fields) = arguments.as_object_mut()
    {
        fields.retain(|name, _| !matches!(name.as_str(), "description" | "timeout"));
    }
    arguments.sort_all_objects();
    let directory = input.cwd().unwrap_or(&context.cwd).to_string_lossy();
    trust::digest(json!([input.tool_name(), directory, arguments]).to_string())
}
