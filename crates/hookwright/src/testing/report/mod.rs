//! The results of a run, and their JSON form.

pub mod junit;
pub mod text;

use std::time::Duration;

use hookwright_base::secrets::Masker;
use hookwright_engine::Event;
use hookwright_engine::config::{HandlerType, Hook};
use serde::Serialize;
use serde_json::{Value, json};

use super::expect::UnmetExpectation;
use super::scratch::Scratch;

#[derive(Default)]
pub struct Report {
    pub cases: Vec<Case>,
    pub filtered_out: usize,
    /// How many handlers the suites have.
    pub handlers: usize,
    pub unreached: Vec<Unreached>,
}

/// One test's result.
pub struct Case {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub elapsed: Duration,
    pub problem: Option<Problem>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum TestStatus {
    Passed,
    Failed,
    /// It could not be run.
    Error,
}

impl TestStatus {
    /// How many of these tests have it.
    fn count(self, cases: &[Case]) -> usize {
        cases.iter().filter(|case| case.status() == self).count()
    }
}

/// Why a test did not pass.
#[derive(Default)]
pub struct Problem {
    /// The line of the test, or of its step that failed.
    pub line: usize,
    /// That step's name or number.
    pub step: Option<String>,
    /// Why it could not be run. Otherwise it ran, and has mismatches.
    pub error: Option<String>,
    pub mismatches: Vec<UnmetExpectation>,
    /// What `fire` would show, styled for a terminal.
    pub explanation: String,
}

/// A handler that no test ran.
#[derive(Serialize)]
pub struct Unreached {
    event: Event,
    #[serde(rename = "type")]
    kind: HandlerType,
    runs: String,
    /// The same for people, with a built-in by its name.
    #[serde(skip)]
    name: String,
    file: String,
    line: usize,
}

impl Report {
    pub fn has_passed(&self) -> bool {
        !self.cases.is_empty() && self.cases.iter().all(|case| case.problem.is_none())
    }

    pub fn to_json(&self) -> Value {
        json!({
            "passed": TestStatus::Passed.count(&self.cases),
            "failed": TestStatus::Failed.count(&self.cases),
            "errors": TestStatus::Error.count(&self.cases),
            "filtered_out": self.filtered_out,
            "tests": Vec::from_iter(self.cases.iter().map(Case::to_json)),
            "unreached": self.unreached,
        })
    }
}

impl Case {
    pub fn new(name: String, file: &str, line: usize) -> Self {
        Self { name, file: file.into(), line, elapsed: Duration::ZERO, problem: None }
    }

    fn status(&self) -> TestStatus {
        match &self.problem {
            None => TestStatus::Passed,
            Some(Problem { error: None, .. }) => TestStatus::Failed,
            Some(_) => TestStatus::Error,
        }
    }

    fn to_json(&self) -> Value {
        let mut row = json!({
            "name": self.name,
            "file": self.file,
            "line": self.line,
            "status": self.status(),
            "ms": self.elapsed.as_micros() as f64 / 1000.0,
        });
        if let Some(problem) = &self.problem {
            row["failure"] = json!({
                "line": problem.line,
                "step": problem.step,
                "message": problem.message(),
                "mismatches": problem.mismatches,
                "explanation": unstyled(&problem.explanation),
            });
        }
        row
    }
}

impl Problem {
    pub fn error(line: usize, message: String) -> Self {
        Self { line, error: Some(message), ..Self::default() }
    }

    pub fn failure(line: usize, mismatches: Vec<UnmetExpectation>, explanation: String) -> Self {
        Self { line, mismatches, explanation, ..Self::default() }
    }

    /// Changes every text.
    pub fn reword(&mut self, change: impl Fn(&str) -> String) {
        for mismatch in &mut self.mismatches {
            mismatch.expected = change(&mismatch.expected);
            mismatch.actual = change(&mismatch.actual);
        }
        self.error = self.error.as_deref().map(&change);
        self.explanation = change(&self.explanation);
    }

    /// The error, or the first mismatch.
    fn message(&self) -> String {
        match self.mismatches.first() {
            Some(UnmetExpectation { key, expected, actual }) => {
                format!("{key}: expected {expected}, got {actual}")
            }
            None => self.error.clone().unwrap_or_default(),
        }
    }
}

impl Unreached {
    pub fn new(hook: &Hook, scratch: &Scratch<'_>, masker: &Masker) -> Self {
        Self {
            event: hook.event,
            kind: hook.handler.action.kind(),
            runs: masker.mask(&hook.handler.action.to_string()),
            name: masker.mask(&crate::explain::name(hook)),
            file: scratch.as_shown(&hook.origin.path.to_string_lossy()),
            line: hook.line,
        }
    }
}

fn unstyled(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}
