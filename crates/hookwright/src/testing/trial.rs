//! One test, with an engine and a session of its own.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use anyhow::{Result, bail};
use hookwright_base::sync::lock;
use hookwright_engine::config::Hook;
use hookwright_engine::run::{BoxFuture, Failure, Model, Question, Verdict};
use hookwright_engine::{BackgroundResult, Engine, Input};

use super::coverage::Coverage;
use super::expect::{self, Observed, is_named};
use super::file::TestFile;
use super::format::{ScriptedVerdict, Seconds, Test};
use super::report::Problem;
use super::scratch::Scratch;
use crate::explain::Explanation;
use crate::runtime;

/// How long a `setup` or `check` may take, unless the test says otherwise.
const SCRIPT_TIME: Duration = Duration::from_secs(60);

/// Stands in for the model, with the verdict of the step that is running.
#[derive(Clone, Default)]
struct ScriptedModel(Arc<Mutex<Option<ScriptedVerdict>>>);

impl Model for ScriptedModel {
    fn judge<'a>(&'a self, _: Question<'a>) -> BoxFuture<'a, Result<Verdict, Failure>> {
        let advice = "tests call no model, so give one, as in `verdict = { ok = true }`";
        Box::pin(std::future::ready(match lock(&self.0).clone() {
            Some(ScriptedVerdict { ok, reason, impossible }) => {
                Ok(Verdict { ok, reason, impossible })
            }
            None => Err(Failure::remote("the test has no verdict", advice)),
        }))
    }
}

/// A test in its scratch copy.
pub struct Trial<'a> {
    pub file: &'a TestFile,
    pub test: &'a Test,
    pub scratch: &'a Scratch<'a>,
    pub coverage: &'a mut Coverage,
}

/// What the steps of a test share.
struct TestSession {
    engine: Engine,
    model: ScriptedModel,
    background: mpsc::Receiver<BackgroundResult>,
    /// The fields that name the session in each input.
    fields: [(String, String); 2],
}

impl Trial<'_> {
    /// Runs the steps of the test at `line`, up to the first that fails.
    pub async fn run(&mut self, line: usize) -> Option<Problem> {
        let session = match self.start() {
            Ok(session) => session,
            Err(error) => return Some(Problem::error(line, format!("{error:#}"))),
        };
        if self.test.step.is_empty() {
            return problem_of(self.fire(self.test, line, &session).await, line);
        }
        for (number, spanned) in (1..).zip(&self.test.step) {
            let step = spanned.get_ref();
            let line = self.file.line(spanned);
            if let Some(problem) = problem_of(self.step(step, line, &session).await, line) {
                let step = Some(step.name.clone().unwrap_or_else(|| format!("{number}")));
                return Some(Problem { step, ..problem });
            }
        }
        None
    }

    fn start(&self) -> Result<TestSession> {
        let document = &self.file.document;
        let variables: BTreeMap<_, _> = document.env.iter().chain(&self.test.env).collect();
        let context = self.scratch.context_with(&variables)?;
        for preparation in [document.preparation(), self.test.preparation()] {
            self.scratch.prepare(preparation, &context, self.script_time(self.test))?;
        }

        let id = uuid::Uuid::new_v4().to_string();
        let transcript = context.transcript_dir().join(format!("{id}.jsonl"));
        self.scratch.write(&transcript, "")?;
        let transcript = transcript.to_string_lossy().into();
        let model = ScriptedModel::default();
        let (results, background) = mpsc::channel();
        let engine = runtime::engine(context)
            .model(model.clone())
            .on_background(move |result| drop(results.send(result.clone())))
            .build();
        let fields = [("session_id".into(), id), ("transcript_path".into(), transcript)];
        Ok(TestSession { engine, model, background, fields })
    }

    async fn step(
        &mut self,
        step: &Test,
        line: usize,
        session: &TestSession,
    ) -> Result<Option<Problem>> {
        self.scratch.prepare(
            step.preparation(),
            session.engine.context(),
            self.script_time(step),
        )?;
        self.fire(step, line, session).await
    }

    async fn fire(
        &mut self,
        step: &Test,
        line: usize,
        session: &TestSession,
    ) -> Result<Option<Problem>> {
        let engine = &session.engine;
        let input = Arc::new(step.build_input(engine.context(), &session.fields)?);
        self.set_scene(step, &input, session)?;
        let known =
            Vec::from_iter(self.coverage.hooks.iter().chain(engine.config().hooks()).cloned());
        let skipped = self.skipped(step, &known)?;
        let plan = engine.plan(input.clone()).skip(|hook| {
            skipped.iter().any(|name| is_named(hook, name)).then(|| "the test skips it".into())
        });
        let outcome = plan.run().await;
        engine.background_idle().await;
        self.coverage.record(&outcome);

        let observed = Observed {
            outcome: &outcome,
            background: &Vec::from_iter(session.background.try_iter()),
            env_file: engine.session(input.session_id()).env_file(),
            engine,
            known: &known,
            places: self.scratch.places(),
            script_time: self.script_time(step),
        };
        let mismatches = expect::compare(&step.expect, &observed);
        if mismatches.is_empty() {
            return Ok(None);
        }
        let explanation =
            Explanation { input: &input, outcome: &outcome, context: engine.context() };
        Ok(Some(Problem::failure(line, mismatches, explanation.to_string())))
    }

    /// The time limit for a step's scripts. The nearest `timeout` counts.
    fn script_time(&self, step: &Test) -> Duration {
        let given = step.timeout.or(self.test.timeout).or(self.file.document.timeout);
        given.map_or(SCRIPT_TIME, |Seconds(time)| time)
    }

    /// Does what would have happened before the event in a real session.
    fn set_scene(&self, step: &Test, input: &Input, session: &TestSession) -> Result<()> {
        self.scratch.carry_out(input)?;
        let state = session.engine.session(input.session_id());
        for skill in self.test.skill.iter().chain(step.skill.iter()) {
            state.activate_skill(&self.scratch.component(skill))?;
        }
        for agent in self.test.agent.iter().chain(step.agent.iter()) {
            state.activate_agent(&self.scratch.component(agent), input.text("agent_id"))?;
        }
        *lock(&session.model.0) = step.verdict.clone().or_else(|| self.test.verdict.clone());
        Ok(())
    }

    /// The names of the hooks to leave out.
    fn skipped(&self, step: &Test, known: &[Arc<Hook>]) -> Result<Vec<String>> {
        let lists = [&self.file.document.skip, &self.test.skip, &step.skip];
        let names = Vec::from_iter(lists.iter().flat_map(|names| names.iter()).map(str::to_owned));
        // A misspelt name would run the very hook that was to be left out.
        for name in &names {
            if !known.iter().any(|hook| is_named(hook, name)) {
                bail!("`skip` has {name:?}, but there is no such hook");
            }
        }
        Ok(names)
    }
}

/// An event that could not be fired is a problem too.
fn problem_of(fired: Result<Option<Problem>>, line: usize) -> Option<Problem> {
    fired.unwrap_or_else(|error| Some(Problem::error(line, format!("{error:#}"))))
}
