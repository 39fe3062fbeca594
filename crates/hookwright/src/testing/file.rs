//! Reads a test file, and finds what is wrong with it before anything runs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hookwright_base::files;
use hookwright_engine::event::Sample;
use hookwright_engine::outcome::Effects;
use hookwright_engine::{Context, Event, Input, limits};
use serde::Deserialize;
use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::format::{Document, Expect, Fields, Test};
use super::scratch::ScratchPlaces;
use crate::explain::topic;
use crate::paths::tool_path;

/// A test file that is fit to run.
pub struct TestFile {
    pub path: PathBuf,
    pub document: Document,
    line_starts: Vec<usize>,
}

/// Why a test file cannot be run.
#[derive(Debug)]
pub struct TestFileFault {
    pub line: usize,
    pub message: String,
}

impl TestFile {
    pub fn read(path: &Path, places: &ScratchPlaces) -> Result<Self, TestFileFault> {
        let text = read_text(path)
            .map_err(|error| TestFileFault { line: 1, message: error.to_string() })?;
        // Otherwise a checkout with CRLF would write other `files` than one with LF.
        let text = text.replace("\r\n", "\n");
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let mut file = Self { path: path.into(), document: Document::default(), line_starts };
        file.document = parse(&text, places).map_err(|error| TestFileFault {
            line: file.line_at(error.span().unwrap_or_default().start),
            message: error.message().replace("unknown field", "unknown key"),
        })?;
        let context = places.context();
        for test in &file.document.test {
            let at = |part: &Spanned<Test>| {
                let line = file.line(part);
                move |error: anyhow::Error| TestFileFault { line, message: format!("{error:#}") }
            };
            for step in &test.get_ref().step {
                check_step(step.get_ref(), places, &context).map_err(at(step))?;
            }
            check_test(test.get_ref(), places, &context).map_err(at(test))?;
        }
        Ok(file)
    }

    /// The line where a test or a step starts.
    pub fn line(&self, test: &Spanned<Test>) -> usize {
        self.line_at(test.span().start)
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.line_starts.partition_point(|&start| start <= offset)
    }
}

/// A test file's text.
pub fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(files::read(path, limits::FILE_BYTES)?)
        .map_err(|_| anyhow::anyhow!("the file is not UTF-8, which TOML requires"))
}

fn parse(text: &str, places: &ScratchPlaces) -> Result<Document, toml::de::Error> {
    let mut root = DeTable::parse(text)?;
    for (_, value) in root.get_mut().iter_mut() {
        fill(value.get_mut(), places);
    }
    Document::deserialize(Deserializer::from(root))
}

/// Fills in `${project}` and `${home}` in every string.
fn fill(value: &mut DeValue<'_>, places: &ScratchPlaces) {
    match value {
        DeValue::String(text) => *text = places.fill(text).into(),
        DeValue::Array(items) => {
            for item in items.iter_mut() {
                fill(item.get_mut(), places);
            }
        }
        DeValue::Table(table) => {
            for (_, field) in table.iter_mut() {
                fill(field.get_mut(), places);
            }
        }
        _ => {}
    }
}

fn check_test(test: &Test, places: &ScratchPlaces, context: &Context) -> Result<()> {
    for (name, value) in &test.env {
        let is_valid = !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0');
        ensure!(is_valid, "no process can have the variable {name:?}");
    }
    if test.step.is_empty() {
        check_event(test, places, context)?;
    } else {
        let is_bare = test.flags()?.implied_event().is_none()
            && test.event.is_none()
            && test.set.is_none()
            && test.expect == Expect::default();
        ensure!(is_bare, "in a test with steps, the event, its input and `expect` go in each step");
        for path in test.files.keys() {
            places.resolve(path)?;
        }
    }
    ensure!(
        test.steps().any(|step| step.expect.says_anything()),
        "this test expects nothing; add, say, `expect = {{ decision = \"block\" }}`"
    );
    Ok(())
}

fn check_step(step: &Test, places: &ScratchPlaces, context: &Context) -> Result<()> {
    ensure!(step.step.is_empty(), "a step cannot have steps");
    ensure!(step.env.is_empty(), "a session has one environment, so `env` goes in the test");
    check_event(step, places, context)
}

fn check_event(step: &Test, places: &ScratchPlaces, context: &Context) -> Result<()> {
    for path in step.files.keys().chain(step.expect.files.keys()) {
        places.resolve(path)?;
    }
    for name in step.expect.effects.keys() {
        check_effect(name)?;
    }
    step.build_input(context, &[])?;
    Ok(())
}

/// A misspelt effect is never set, so a test that expects `false` of it would always pass.
fn check_effect(name: &str) -> Result<()> {
    let schema = schemars::schema_for!(Effects).to_value();
    let known =
        Vec::from_iter(schema["properties"].as_object().into_iter().flat_map(Map::keys).cloned());
    let is_known = known.iter().any(|effect| effect == name);
    ensure!(is_known, "unknown effect `{name}`, expected one of {}", known.join(", "));
    Ok(())
}

impl Expect {
    fn says_anything(&self) -> bool {
        let absences = [&self.not_to_model, &self.not_to_user, &self.not_ran];
        let texts =
            [&self.to_model, &self.to_user, &self.reason, &self.env_file, &self.ran, &self.failed];
        absences.iter().any(|texts| !texts.is_empty())
            || texts.iter().any(|texts| texts.is_some())
            || self.decision.is_some()
            || self.halt.is_some()
            || self.check.as_ref().is_some_and(|script| !script.trim().is_empty())
            || self.updated_input.is_some()
            || self.updated_output.is_some()
            || !self.effects.is_empty()
            || !self.files.is_empty()
    }
}

impl Test {
    /// The events of a test: its steps, or itself.
    pub fn steps(&self) -> impl Iterator<Item = &Self> {
        let itself = if self.step.is_empty() { Some(self) } else { None };
        self.step.iter().map(Spanned::get_ref).chain(itself)
    }

    /// The test's name, or else what its first event is about.
    pub fn title(&self, places: &ScratchPlaces) -> String {
        if let Some(name) = &self.name
            && !name.is_empty()
        {
            return name.clone();
        }
        let first = self.steps().next().unwrap_or(self);
        let Ok(input) = first.build_input(&places.context(), &[]) else { return String::new() };
        places.unfill(&describe(&input)).replace("${project}/", "")
    }

    /// The event's input. `session` holds fields that the test's own may replace.
    pub fn build_input(&self, context: &Context, session: &[(String, String)]) -> Result<Input> {
        let mut flags = self.flags()?;
        let event = self.event.or(flags.implied_event()).unwrap_or(Event::PreToolUse);
        flags.set.splice(..0, session.iter().cloned());
        for path in [&mut flags.write, &mut flags.edit, &mut flags.read].into_iter().flatten() {
            *path = tool_path(path, &context.cwd, &context.home);
        }
        let mut sample = flags.sample(event, context)?;
        if let Some(Fields::Table(fields)) = &self.set {
            set_fields(&mut sample, "", fields);
        }
        Ok(sample.build(&context.cwd)?)
    }
}

/// An event and what it is about, as the name of a test.
pub fn describe(input: &Input) -> String {
    let described = format!("{} {}", input.event(), topic(input));
    described.lines().next().unwrap_or_default().trim_end().into()
}

/// Sets each leaf, so that `tool_input.content` leaves the rest of `tool_input` alone.
fn set_fields(sample: &mut Sample, prefix: &str, fields: &Map<String, Value>) {
    for (key, value) in fields {
        let path = format!("{prefix}{key}");
        match value.as_object().filter(|inner| !inner.is_empty()) {
            Some(inner) => set_fields(sample, &format!("{path}."), inner),
            None => sample.set(&path, value.clone()),
        }
    }
}
