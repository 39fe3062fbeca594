//! `hookwright serve`: the engine over JSON-RPC, for hosts in any language.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::future::{AbortHandle, abortable, join_all};
use futures_util::stream::FuturesUnordered;
use hookwright_base::text;
use hookwright_engine::{Engine, Input, InputError, Outcome, Progress, Trust, Watcher};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::cli::Common;
use crate::log::Log;
use crate::rpc::{self, Error, Line, Lines, Request, Response};
use crate::{runtime, terminal};

/// How many requests run at once. Further lines wait in the pipe.
const IN_FLIGHT: usize = 1024;
/// How long background hooks get once the input has ended, so that a last event's can do their work.
const LINGER: Duration = Duration::from_millis(1500);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Approve the project's hooks while this runs
    #[arg(long)]
    trust: bool,

    /// The host cannot pause a run, so ignore `defer` and let an `ask` through
    #[arg(long)]
    no_defer: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let mut context = common.context()?;
    if args.trust {
        context.trust = Trust::All;
    }
    let (out, outgoing) = unbounded_channel();
    let background = out.downgrade();
    let engine = runtime::engine(context).can_defer(!args.no_defer).on_background(move |result| {
        if let Some(out) = background.upgrade() {
            let _ = out.send(rpc::notification("background", result));
        }
    });
    let engine = engine.build();
    runtime::require_flag_settings(&engine.config())?;
    let log = Log::of_engine(&engine, "serve");
    let server = Server { engine: &engine, log, out, running: RefCell::default() };
    let served = runtime::block_on(async {
        let served = tokio::try_join!(server.serve(), rpc::write_lines(outgoing));
        rpc::restore_blocking();
        served
    });
    let served = match served {
        // A signal is the usual way to stop a server.
        Err(error) if error.is::<runtime::Interrupted>() => return Ok(ExitCode::FAILURE),
        served => served?,
    };
    match served {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

struct Server<'a> {
    engine: &'a Engine,
    log: Log<'a>,
    out: UnboundedSender<String>,
    /// The `fire` requests that can be cancelled, by id.
    running: RefCell<HashMap<Value, AbortHandle>>,
}

#[derive(Deserialize)]
struct Cancel {
    id: Value,
}

#[derive(Deserialize)]
struct InSession {
    session_id: String,
}

#[derive(Deserialize)]
struct Component {
    session_id: String,
    file: PathBuf,
    agent_id: Option<String>,
}

impl Server<'_> {
    /// Answers lines until the input ends and every request has had its response.
    async fn serve(self) -> io::Result<()> {
        let watcher = self.engine.watch().inspect_err(|error| terminal::warn(&error.to_string()));
        let mut watching = std::pin::pin!(self.report_changes(watcher.ok()));
        let (mut lines, mut answering) = (Lines::stdin(), FuturesUnordered::new());
        let mut is_open = true;
        while is_open || !answering.is_empty() {
            // In this order a request has started before the line that cancels it is read.
            tokio::select! {
                biased;
                Some(()) = answering.next() => {}
                line = lines.next(), if is_open && answering.len() < IN_FLIGHT => match line? {
                    Some(Line::Text(line)) => answering.push(self.answer_line(line)),
                    Some(Line::TooLong) => self.refuse_long_line(),
                    None => is_open = false,
                },
                () = &mut watching => {}
            }
        }
        let _ = tokio::time::timeout(LINGER, self.engine.background_idle()).await;
        Ok(())
    }

    async fn report_changes(&self, watcher: Option<Watcher>) {
        let Some(mut watcher) = watcher else { return std::future::pending().await };
        loop {
            let (input, outcome) = watcher.next().await;
            self.log.record(&input, &outcome);
            let params = json!({"input": input.value(), "outcome": outcome});
            self.send(rpc::notification("watched", params));
        }
    }

    fn refuse_long_line(&self) {
        self.send(Response::error(&Value::Null, Error::request(InputError::TooLarge)).0);
    }

    async fn answer_line(&self, line: String) {
        let line = text::trim(&line);
        let Some(batch) = rpc::batch(line) else {
            if let Some(Response(response)) = self.answer(line).await {
                self.send(response);
            }
            return;
        };
        let responses = join_all(batch.iter().map(|message| self.answer(message.get()))).await;
        let responses: Vec<_> =
            responses.into_iter().flatten().map(|response| response.0).collect();
        if !responses.is_empty() {
            self.send(format!("[{}]", responses.join(",")));
        }
    }

    async fn answer(&self, message: &str) -> Option<Response> {
        let mut request = match rpc::parse(message) {
            Ok(request) => request,
            Err(response) => return Some(response),
        };
        if request.method == "fire" {
            let outcome = self.fire(&mut request).await;
            return Some(Response::new(&request.id?, outcome));
        }
        let result = self.manage(&request);
        Some(Response::new(&request.id?, result))
    }

    async fn fire(&self, request: &mut Request) -> Result<Outcome, Error> {
        let input = Arc::new(Input::parse(request.take_params()).map_err(Error::params)?);
        let (out, id) = (&self.out, &request.id);
        let plan = self.engine.plan(input.clone()).on_progress(move |progress| {
            let (hook, status) = match progress {
                Progress::Started(hook) => (hook, "started"),
                Progress::Ended(report) => (&*report.hook, report.status.name()),
            };
            if let Some(message) = &hook.handler.status_message {
                let params =
                    json!({"id": id, "hook": hook.place(), "status": status, "message": message});
                let _ = out.send(rpc::notification("progress", params));
            }
        });
        let (running, cancel) = abortable(plan.run());
        if let Some(id) = id {
            self.running.borrow_mut().insert(id.clone(), cancel);
        }
        let outcome = running.await.map_err(|_| Error::cancelled())?;
        if let Some(id) = id {
            self.running.borrow_mut().remove(id);
        }
        self.log.record(&input, &outcome);
        Ok(outcome)
    }

    /// The methods that answer at once.
    fn manage(&self, request: &Request) -> Result<Value, Error> {
        match request.method.as_str() {
            "cancel" | "$/cancelRequest" => {
                let running = self.running.borrow_mut().remove(&request.params::<Cancel>()?.id);
                return Ok(running.inspect(AbortHandle::abort).is_some().into());
            }
            "take_background" => {
                let InSession { session_id } = request.params()?;
                return Ok(json!(self.engine.session(&session_id).take_background()));
            }
            "activate_skill" => {
                let Component { session_id, file, .. } = request.params()?;
                self.engine.session(&session_id).activate_skill(&file).map_err(Error::params)?;
            }
            "activate_agent" => {
                let Component { session_id, file, agent_id } = request.params()?;
                let session = self.engine.session(&session_id);
                session.activate_agent(&file, agent_id.as_deref()).map_err(Error::params)?;
            }
            "deactivate" => {
                let Component { session_id, file, .. } = request.params()?;
                self.engine.session(&session_id).deactivate(&file);
            }
            "reload" => self.engine.reload(),
            unknown => return Err(Error::method(unknown)),
        }
        Ok(Value::Null)
    }

    fn send(&self, message: String) {
        // The writer goes only when the client has, and that ends the server.
        let _ = self.out.send(message);
    }
}
