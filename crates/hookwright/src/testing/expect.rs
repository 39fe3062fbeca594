//! Compares what came of an event with what its test expects.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hookwright_base::files;
use hookwright_base::text::abridge;
use hookwright_engine::config::Hook;
use hookwright_engine::outcome::HookReport;
use hookwright_engine::{BackgroundResult, Decision, Engine, Outcome, limits};
use serde::Serialize;
use serde_json::{Value, json};

use super::format::{Expect, FileState, Texts};
use super::scratch::{ScratchPlaces, run_script};
use crate::explain::cause_of_failure;

/// How many characters of an actual value a failure shows.
const SHOWN: usize = 600;

/// One way in which an event is not as expected.
#[derive(Debug, Serialize)]
pub struct UnmetExpectation {
    /// The key under `expect`, or what every test expects.
    pub key: String,
    pub expected: String,
    pub actual: String,
}

/// All that came of one event.
pub struct Observed<'a> {
    pub outcome: &'a Outcome,
    /// The results of the background hooks that it started.
    pub background: &'a [BackgroundResult],
    pub env_file: Option<PathBuf>,
    pub engine: &'a Engine,
    /// The hooks of the suite, whatever their event.
    pub known: &'a [Arc<Hook>],
    pub places: &'a ScratchPlaces,
    /// How long the `check` script may take.
    pub script_time: Duration,
}

/// Whether a test means this hook by `name`: part of what it runs, or its `file:line`.
pub fn is_named(hook: &Hook, name: &str) -> bool {
    hook.handler.action.to_string().contains(name)
        || (name.contains(':') && hook.place().ends_with(name))
}

/// The mismatches, with causes before their effects.
pub fn compare(expect: &Expect, observed: &Observed<'_>) -> Vec<UnmetExpectation> {
    let mut comparison = ExpectedComparison { expect, observed, mismatches: Vec::new() };
    comparison.configuration();
    comparison.failures();
    comparison.decision();
    comparison.hooks();
    comparison.messages();
    comparison.rewrites();
    comparison.files();
    comparison.check();
    comparison.mismatches
}

struct ExpectedComparison<'a> {
    expect: &'a Expect,
    observed: &'a Observed<'a>,
    mismatches: Vec<UnmetExpectation>,
}

impl ExpectedComparison<'_> {
    fn differ(&mut self, key: &str, expected: impl ToString, actual: impl ToString) {
        self.mismatches.push(UnmetExpectation {
            key: key.into(),
            expected: expected.to_string(),
            actual: actual.to_string(),
        });
    }

    /// A test must not pass on hooks that Claude Code would never load or heed.
    fn configuration(&mut self) {
        let Observed { outcome, engine, .. } = *self.observed;
        for warning in outcome.warnings.iter().filter(|warning| warning.claude_code_differs) {
            self.differ("Claude Code", "the same result there", &warning.message);
        }
        for source in engine.config().sources() {
            let mut problems = source.problems.iter();
            let costly = problems
                .find(|problem| problem.drops_file || problem.loses_hooks_of(outcome.event));
            let Some(cause) = costly.map(|problem| source.describe(problem)) else { continue };
            if !self.mismatches.iter().any(|known| known.actual.contains(&cause)) {
                self.differ("settings", "hooks that Claude Code can load", cause);
            }
        }
    }

    fn failures(&mut self) {
        let Observed { outcome, background, .. } = *self.observed;
        let mut failures = Vec::new();
        for report in outcome.hooks.iter() {
            let place = report.hook.place();
            let cause = match report.run() {
                Some(run) => cause_of_failure(run),
                None if report.skipped().is_some() => None,
                // It neither ran to its end nor was skipped, so it went to the background.
                None => background
                    .iter()
                    .filter(|result| result.hook == place)
                    .find_map(|result| result.failure.clone()),
            };
            if let Some(cause) = cause {
                failures.push((&report.hook, format!("{place}: {cause}")));
            }
        }
        let expected: Vec<_> = self.expect.failed.iter().flat_map(Texts::iter).collect();
        for (hook, cause) in &failures {
            if !expected.iter().any(|name| is_named(hook, name)) {
                self.differ("hook", "no failure", cause);
            }
        }
        for name in expected {
            if !failures.iter().any(|(hook, _)| is_named(hook, name)) {
                self.differ("failed", format_args!("a failure of {name:?}"), "none");
            }
        }
    }

    fn decision(&mut self) {
        let outcome = self.observed.outcome;
        if let Some(expected) = self.expect.decision
            && expected != outcome.decision
        {
            self.differ("decision", expected, outcome.decision);
        }
        // A halt outranks the decision, so a test of "this goes through" must notice one.
        let goes_on = self.expect.decision.is_some_and(|decision| decision != Decision::Block);
        let halt = self.expect.halt.or(goes_on.then_some(false));
        if let Some(expected) = halt
            && expected != outcome.halt
        {
            self.differ("halt", expected, outcome.halt);
        }
    }

    fn hooks(&mut self) {
        let Observed { outcome, known, .. } = *self.observed;
        let has_run = |report: &&HookReport| report.skipped().is_none();
        let named = |name| outcome.hooks.iter().filter(move |report| is_named(&report.hook, name));
        let ran = self.expect.ran.as_ref();
        if ran.is_some_and(Texts::is_empty)
            && let Some(report) = outcome.hooks.iter().find(has_run)
        {
            self.differ("ran", "no hook", &report.hook.handler.action);
        }
        for name in ran.into_iter().flat_map(Texts::iter) {
            if named(name).any(|report| has_run(&report)) {
                continue;
            }
            let why = named(name)
                .find_map(|report| Some(report.skipped()?.explain(&report.hook).to_string()));
            let absent = || format!("{} has no such hook", outcome.event);
            self.differ("ran", format_args!("a run of {name:?}"), why.unwrap_or_else(absent));
        }
        for name in self.expect.not_ran.iter() {
            // A misspelt name would otherwise always pass.
            let exists =
                known.iter().any(|hook| is_named(hook, name)) || named(name).next().is_some();
            if !exists || named(name).any(|report| has_run(&report)) {
                let actual = if exists { "it ran" } else { "there is no such hook" };
                self.differ("not_ran", format_args!("no run of {name:?}"), actual);
            }
        }
    }

    fn messages(&mut self) {
        let expect = self.expect;
        let Observed { outcome, background, .. } = self.observed;
        let later = background.iter().flat_map(|result| &result.to_model);
        let to_model = Vec::from_iter(outcome.to_model.iter().chain(later).cloned()).join("\n");
        let to_user = outcome.to_user.join("\n");
        for (key, expected, actual) in [
            ("to_model", &expect.to_model, &to_model),
            ("to_user", &expect.to_user, &to_user),
            ("reason", &expect.reason, &outcome.reasons.join("\n")),
        ] {
            if let Some(expected) = expected {
                self.contains(key, expected, actual);
            }
        }
        for (key, unwanted, actual) in [
            ("not_to_model", &expect.not_to_model, &to_model),
            ("not_to_user", &expect.not_to_user, &to_user),
        ] {
            for text in unwanted.iter().filter(|text| actual.contains(text)) {
                self.differ(key, format_args!("no {text:?}"), quote(actual));
            }
        }
    }

    fn contains(&mut self, key: &str, expected: &Texts, actual: &str) {
        if expected.is_empty() && !actual.is_empty() {
            self.differ(key, "nothing", quote(actual));
        }
        for text in expected.iter().filter(|text| !actual.contains(text)) {
            self.differ(key, format_args!("text with {text:?}"), quote(actual));
        }
    }

    fn rewrites(&mut self) {
        let expect = self.expect;
        let outcome = self.observed.outcome;
        if let Some(expected) = &expect.updated_input {
            self.value("updated_input", expected, &json!(outcome.updated_input));
        }
        if let Some(expected) = &expect.updated_output {
            self.value("updated_output", expected, &json!(outcome.updated_output));
        }
        let effects = json!(outcome.effects);
        for (key, expected) in &expect.effects {
            self.value(key, expected, &effects[key]);
        }
    }

    fn value(&mut self, key: &str, expected: &Value, actual: &Value) {
        // `true` and `false` also stand for any value, and for none.
        let is_set = !actual.is_null();
        if expected.as_bool() == Some(is_set) || fits(expected, actual) {
            return;
        }
        let shown = if is_set { actual.to_string() } else { "none".into() };
        self.differ(key, expected, abridge(&shown, SHOWN));
    }

    fn check(&mut self) {
        let Some(script) = &self.expect.check else { return };
        let Observed { engine, script_time, .. } = *self.observed;
        if let Err(error) = run_script(script, engine.context(), script_time) {
            self.differ("check", format_args!("success of {script:?}"), error);
        }
    }

    fn files(&mut self) {
        let read = |path: &Path| {
            let bytes = files::read(path, limits::FILE_BYTES);
            bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        if let Some(expected) = &self.expect.env_file {
            let actual = self.observed.env_file.as_ref().and_then(|file| read(file).ok());
            self.contains("env_file", expected, &actual.unwrap_or_default());
        }
        for (name, expected) in &self.expect.files {
            let Ok(path) = self.observed.places.resolve(name) else { continue };
            let key = format!("files.{name:?}");
            let presence = |exists| if exists { "a file" } else { "no file" };
            match expected {
                FileState::Exists(exists) if *exists == path.exists() => {}
                FileState::Exists(exists) => {
                    self.differ(&key, presence(*exists), presence(!exists))
                }
                FileState::Contains(texts) => match read(&path) {
                    Ok(actual) => self.contains(&key, texts, &actual),
                    Err(error) => self.differ(&key, "a file", error),
                },
            }
        }
    }
}

/// Whether `actual` is `expected`, but for fields of objects that `expected` does not mention.
fn fits(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().all(|(key, value)| fits(value, &actual[key]))
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| fits(a, b))
        }
        (Value::Number(_), _) => expected.as_f64() == actual.as_f64(),
        _ => expected == actual,
    }
}

fn quote(text: &str) -> String {
    if text.is_empty() { "nothing".into() } else { format!("{:?}", abridge(text, SHOWN)) }
}
