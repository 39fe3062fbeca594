//! Runs the tests of a suite, one after another in its scratch copy.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use hookwright_base::sys::signals;
use hookwright_engine::Context;
use hookwright_engine::config::Config;

use super::coverage::Coverage;
use super::file::{TestFile, TestFileFault};
use super::format::Test;
use super::report::{Case, Problem, Report, Unreached};
use super::scratch::{Scratch, ScratchPlaces};
use super::secrets::Secrets;
use super::suite::Suite;
use super::trial::Trial;
use crate::runtime::{Interrupted, require_flag_settings};
use crate::terminal::short_path;

/// Runs suites and gathers their results.
pub struct TestRunner<'a> {
    /// The context that the user started the command in.
    pub context: &'a Context,
    pub places: &'a ScratchPlaces,
    /// Text that a test's name or file must contain, in lower case.
    pub filter: String,
    /// Called as each test ends.
    pub on_case: &'a mut dyn FnMut(&Case),
    pub report: Report,
}

impl TestRunner<'_> {
    pub async fn run(&mut self, suite: &Suite) -> Result<()> {
        let files: Vec<_> = suite.files.iter().filter_map(|path| self.read(path)).collect();
        let selected = self.select(&files);
        if selected.is_empty() {
            return Ok(());
        }
        let mut scratch = Scratch::new(self.places, suite, self.context)?;
        let config = Config::load(scratch.context());
        require_flag_settings(&config)?;
        let mut coverage = Coverage::new(scratch.context(), &config);
        let secrets = Secrets::new(scratch.context(), &config, &coverage.hooks);
        for (file, test, mut case) in selected {
            scratch.reset()?;
            let started = Instant::now();
            let mut trial = Trial { file, test, scratch: &scratch, coverage: &mut coverage };
            case.problem = trial.run(case.line).await;
            // A script that a signal ended says nothing about the hooks.
            if signals::is_interrupted() {
                return Err(Interrupted.into());
            }
            if let Some(problem) = &mut case.problem {
                problem.reword(|text| scratch.as_shown(&secrets.hide(text)));
            }
            case.elapsed = started.elapsed();
            self.finish(case);
        }
        self.report.handlers += coverage.hooks.len();
        for hook in coverage.unreached() {
            self.report.unreached.push(Unreached::new(hook, &scratch, &secrets.masker));
        }
        Ok(())
    }

    /// The tests that the filter lets through.
    fn select<'f>(&mut self, files: &'f [TestFile]) -> Vec<(&'f TestFile, &'f Test, Case)> {
        let mut selected = Vec::new();
        for file in files {
            let shown = short_path(&file.path, self.context);
            for test in &file.document.test {
                let case = Case::new(test.get_ref().title(self.places), &shown, file.line(test));
                let is_wanted = |text: &String| text.to_lowercase().contains(&self.filter);
                if is_wanted(&case.name) || is_wanted(&case.file) {
                    selected.push((file, test.get_ref(), case));
                } else {
                    self.report.filtered_out += 1;
                }
            }
        }
        selected
    }

    /// Reads a file. One that cannot be run counts as a test with an error.
    fn read(&mut self, path: &Path) -> Option<TestFile> {
        let TestFileFault { line, message } = match TestFile::read(path, self.places) {
            Ok(file) => return Some(file),
            Err(fault) => fault,
        };
        let mut case = Case::new("invalid test file".into(), &short_path(path, self.context), line);
        case.problem = Some(Problem::error(line, self.places.unfill(&message)));
        self.finish(case);
        None
    }

    fn finish(&mut self, case: Case) {
        (self.on_case)(&case);
        self.report.cases.push(case);
    }
}
