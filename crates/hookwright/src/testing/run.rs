//! Runs tests, each with an engine, a session and a scratch copy of its own.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use hookwright_engine::config::{Config, Hook};
use hookwright_engine::run::{BoxFuture, Failure, Model, Question, Verdict};
use hookwright_engine::select::Skip;
use hookwright_engine::{BackgroundResult, Context, Engine, Outcome};

use super::expect::{self, Observed, is_named};
use super::file::{Fault, TestFile};
use super::format::{self, Test};
use super::report::{Case, Problem, Report, Unreached};
use super::scratch::{Places, Scratch};
use super::suite::Suite;
use crate::cli::require_flag_settings;
use crate::explain::Explanation;
use crate::runtime;
use crate::terminal::short_path;

/// Runs suites and gathers their results.
pub struct Runner<'a> {
    /// The context that the user started the command in.
    pub context: &'a Context,
    pub places: &'a Places,
    /// Text that a test's name or file must contain, in lower case.
    pub filter: String,
    /// Called as each test ends.
    pub on_case: &'a mut dyn FnMut(&Case),
    pub report: Report,
}

impl Runner<'_> {
    pub async fn run(&mut self, suite: &Suite) -> Result<()> {
        let files: Vec<_> = suite.files.iter().filter_map(|path| self.read(path)).collect();
        let mut selected = Vec::new();
        for file in &files {
            let shown = short_path(&file.path, self.context);
            for test in &file.document.test {
                let case = Case::new(test.get_ref().title(self.places), &shown, file.line(test));
                let is_wanted = |text: &String| text.to_lowercase().contains(&self.filter);
                if is_wanted(&case.name) || is_wanted(&case.file) {
                    selected.push((file, test, case));
                } else {
                    self.report.filtered_out += 1;
                }
            }
        }
        if selected.is_empty() {
            return Ok(());
        }
        let mut scratch = Scratch::new(self.places, suite, self.context)?;
        let mut coverage = Coverage::new(scratch.context())?;
        for (file, test, mut case) in selected {
            scratch.reset()?;
            let started = Instant::now();
            let trial = Trial { file, test: test.get_ref(), scratch: &scratch };
            case.problem = match trial.run(case.line, &mut coverage).await {
                Ok(problem) => problem,
                Err(error) => Some(Problem::error(case.line, format!("{error:#}"))),
            };
            case.problem.iter_mut().for_each(|it| it.reword(|text| scratch.as_shown(text)));
            case.elapsed = started.elapsed();
            self.finish(case);
            // A test that waits for nothing would otherwise never let a signal be seen.
            tokio::task::yield_now().await;
        }
        self.report.handlers += coverage.hooks.len();
        let unreached = coverage.hooks.iter().filter(|it| !coverage.reached.contains(&key(it)));
        self.report.unreached.extend(unreached.map(|hook| Unreached::new(hook, &scratch)));
        Ok(())
    }

    /// Reads a file. One that cannot be run counts as a test with an error.
    fn read(&mut self, path: &std::path::Path) -> Option<TestFile> {
        let report = |Fault { line, message }| {
            let mut case =
                Case::new("invalid test file".into(), &short_path(path, self.context), line);
            case.problem = Some(Problem::error(line, self.places.unfill(&message)));
            case
        };
        let read = TestFile::read(path, self.places).map_err(report);
        read.map_err(|case| self.finish(case)).ok()
    }

    fn finish(&mut self, case: Case) {
        (self.on_case)(&case);
        self.report.cases.push(case);
    }
}

/// The handlers of a suite, and which of them a test has reached.
struct Coverage {
    hooks: Vec<Arc<Hook>>,
    reached: HashSet<(PathBuf, usize)>,
}

fn key(hook: &Hook) -> (PathBuf, usize) {
    (hook.origin.path.clone(), hook.span.start)
}

impl Coverage {
    fn new(context: &Context) -> Result<Self> {
        let config = Config::load(context);
        require_flag_settings(&config)?;
        let components = config.components(context).into_iter().flat_map(|source| source.hooks);
        Ok(Self {
            hooks: config.hooks().cloned().chain(components).collect(),
            reached: HashSet::new(),
        })
    }

    fn record(&mut self, outcome: &Outcome) {
        let reports = outcome.hooks.iter();
        let reached = reports.filter(|it| matches!(it.skipped(), None | Some(Skip::Duplicate(_))));
        self.reached.extend(reached.map(|report| key(&report.hook)));
    }
}

/// Stands in for the model, with the verdict of the step that is running.
#[derive(Clone, Default)]
struct ScriptedModel(Arc<Mutex<Option<format::Verdict>>>);

impl Model for ScriptedModel {
    fn judge<'a>(&'a self, _: Question<'a>) -> BoxFuture<'a, Result<Verdict, Failure>> {
        let scripted = self.0.lock().ok().and_then(|verdict| verdict.clone());
        let verdict = scripted.map(|format::Verdict { ok, reason, impossible }| Verdict {
            ok,
            reason,
            impossible,
        });
        let advice = "tests call no model, so give one, as in `verdict = { ok = true }`";
        Box::pin(std::future::ready(
            verdict.ok_or(Failure::remote("the test has no verdict", advice)),
        ))
    }
}

/// One test in its scratch copy.
struct Trial<'a> {
    file: &'a TestFile,
    test: &'a Test,
    scratch: &'a Scratch<'a>,
}

/// What the steps of a test share.
struct Session {
    engine: Engine,
    model: ScriptedModel,
    background: mpsc::Receiver<BackgroundResult>,
    /// The fields that name the session in each input.
    fields: [(String, String); 2],
}

impl Trial<'_> {
    /// Runs the steps, up to the first that fails.
    async fn run(&self, line: usize, coverage: &mut Coverage) -> Result<Option<Problem>> {
        let session = self.start()?;
        if self.test.step.is_empty() {
            return self.fire(self.test, line, &session, coverage).await;
        }
        for (index, spanned) in self.test.step.iter().enumerate() {
            let (step, line) = (spanned.get_ref(), self.file.line(spanned));
            let prepared = self.scratch.prepare(step.preparation(), session.engine.context());
            let fired = match prepared {
                Ok(()) => self.fire(step, line, &session, coverage).await,
                Err(error) => Err(error),
            };
            let problem = fired.unwrap_or_else(|it| Some(Problem::error(line, format!("{it:#}"))));
            if let Some(problem) = problem {
                let step = Some(step.name.clone().unwrap_or_else(|| (index + 1).to_string()));
                return Ok(Some(Problem { step, ..problem }));
            }
        }
        Ok(None)
    }

    fn start(&self) -> Result<Session> {
        let (document, test) = (&self.file.document, self.test);
        let context = self.scratch.context_with(document.env.iter().chain(&test.env))?;
        self.scratch.prepare(document.preparation(), &context)?;
        self.scratch.prepare(test.preparation(), &context)?;

        let id = uuid::Uuid::new_v4().to_string();
        let transcript = context.transcript_dir().join(format!("{id}.jsonl"));
        self.scratch.write(&transcript, "")?;
        let transcript = transcript.to_string_lossy().into();
        let (model, (results, background)) = (ScriptedModel::default(), mpsc::channel());
        let engine = runtime::engine(context)
            .model(model.clone())
            .on_background(move |result| drop(results.send(result.clone())))
            .build();
        let fields = [("session_id".into(), id), ("transcript_path".into(), transcript)];
        Ok(Session { engine, model, background, fields })
    }

    async fn fire(
        &self,
        step: &Test,
        line: usize,
        session: &Session,
        coverage: &mut Coverage,
    ) -> Result<Option<Problem>> {
        let (engine, test) = (&session.engine, self.test);
        let input = Arc::new(step.build_input(engine.context(), &session.fields)?);
        self.scratch.carry_out(&input)?;
        let state = engine.session(input.session_id());
        for skill in test.skill.iter().chain(step.skill.iter()) {
            state.activate_skill(&self.scratch.component(skill))?;
        }
        for agent in test.agent.iter().chain(step.agent.iter()) {
            state.activate_agent(&self.scratch.component(agent), input.text("agent_id"))?;
        }
        *session.model.0.lock().map_err(|_| anyhow!("the scripted model panicked"))? =
            step.verdict.clone().or_else(|| test.verdict.clone());

        let skipped = [&self.file.document.skip, &test.skip, &step.skip];
        let skipped: Vec<_> = skipped.iter().flat_map(|names| names.iter()).collect();
        let config = engine.config();
        let known: Vec<_> = coverage.hooks.iter().chain(config.hooks()).cloned().collect();
        // A misspelt name would run the very hook that was to be left out.
        if let Some(name) = skipped.iter().find(|name| !known.iter().any(|it| is_named(it, name))) {
            bail!("`skip` has {name:?}, but there is no such hook");
        }
        let plan = engine.plan(input.clone()).skip(|hook| {
            skipped.iter().any(|name| is_named(hook, name)).then(|| "the test skips it".into())
        });
        let outcome = plan.run().await;
        engine.background_idle().await;
        coverage.record(&outcome);

        let observed = Observed {
            outcome: &outcome,
            background: &Vec::from_iter(session.background.try_iter()),
            env_file: state.env_file(),
            engine,
            known: &known,
            places: self.scratch.places(),
        };
        let mismatches = expect::compare(&step.expect, &observed);
        Ok((!mismatches.is_empty()).then(|| {
            let explanation =
                Explanation { input: &input, outcome: &outcome, context: engine.context() };
            Problem::failure(line, mismatches, explanation.to_string())
        }))
    }
}
