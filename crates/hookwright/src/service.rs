//! The engine as a JSON-RPC service: the methods and notifications of `serve`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hookwright_engine::{Builder, Engine, Input, Outcome, Progress};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::log::Log;
use crate::rpc::{Answer, Error, Outbox, Request, Service};
use crate::terminal;

/// How long background hooks get once the input has ended, so that a last event's can do their work.
const LINGER: Duration = Duration::from_millis(1500);

/// Makes an engine tell the client when a background hook ends.
pub fn announce_background(builder: Builder, outbox: &Outbox) -> Builder {
    let outbox = outbox.clone();
    builder.on_background(move |result| outbox.notify("background", result))
}

pub struct EngineService<'a> {
    engine: &'a Engine,
    log: Log<'a>,
    outbox: &'a Outbox,
}

#[derive(Deserialize)]
struct SessionParams {
    session_id: String,
}

#[derive(Deserialize)]
struct ComponentParams {
    session_id: String,
    file: PathBuf,
    agent_id: Option<String>,
}

impl<'a> EngineService<'a> {
    /// `source` is what the log says saw the events.
    pub fn new(engine: &'a Engine, source: &'a str, outbox: &'a Outbox) -> Self {
        Self { engine, log: Log::of_engine(engine, source), outbox }
    }

    /// Runs an event and logs it. The client hears of its progress under the request's `id`.
    pub async fn fire(&self, input: Arc<Input>, id: Option<&Value>) -> Outcome {
        let outbox = self.outbox;
        let plan = self.engine.plan(input.clone()).on_progress(move |progress| {
            let (hook, status) = match progress {
                Progress::Started(hook) => (hook, "started"),
                Progress::Ended(report) => (&*report.hook, report.status.name()),
            };
            if let Some(message) = &hook.handler.status_message {
                let params =
                    json!({"id": id, "hook": hook.place(), "status": status, "message": message});
                outbox.notify("progress", params);
            }
        });
        let outcome = plan.run().await;
        self.log.record(&input, &outcome);
        outcome
    }
}

impl Service for EngineService<'_> {
    async fn answer(&self, mut request: Request) -> Result<Answer, Error> {
        match request.method.as_str() {
            "fire" => {
                let input = Input::parse(request.take_params()).map_err(Error::params)?;
                return Answer::new(self.fire(Arc::new(input), request.id.as_ref()).await);
            }
            "take_background" => {
                let SessionParams { session_id } = request.params()?;
                return Answer::new(self.engine.session(&session_id).take_background());
            }
            "activate_skill" => {
                let ComponentParams { session_id, file, .. } = request.params()?;
                self.engine.session(&session_id).activate_skill(&file).map_err(Error::params)?;
            }
            "activate_agent" => {
                let ComponentParams { session_id, file, agent_id } = request.params()?;
                let session = self.engine.session(&session_id);
                session.activate_agent(&file, agent_id.as_deref()).map_err(Error::params)?;
            }
            "deactivate" => {
                let ComponentParams { session_id, file, .. } = request.params()?;
                self.engine.session(&session_id).deactivate(&file);
            }
            "reload" => self.engine.reload(),
            unknown => return Err(Error::method(unknown)),
        }
        Answer::new(Value::Null)
    }

    /// Fires the events of watched files, and tells the client of each.
    async fn beside(&self) {
        let mut watcher = match self.engine.watch() {
            Ok(watcher) => watcher,
            Err(error) => {
                terminal::warn(&error.to_string());
                return std::future::pending().await;
            }
        };
        loop {
            self.outbox.room().await;
            let (input, outcome) = watcher.next().await;
            self.log.record(&input, &outcome);
            self.outbox.notify("watched", json!({"input": input.value(), "outcome": outcome}));
        }
    }

    async fn finish(&self) {
        let _ = tokio::time::timeout(LINGER, self.engine.background_idle()).await;
    }
}
