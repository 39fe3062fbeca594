//! `serve --claude`: answers the mod on standard input, and the client's events on the relay.
//!
//! `plugin/protocol.d.ts` lists the requests and their results.

mod delegation;
mod dialog;
mod events;
mod loading;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::trust::Review;
use hookwright_engine::{Context, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Notify;

use self::delegation::Delegation;
use self::events::Prompt;
use super::arrangement::Arrangement;
use super::overview::Overview;
use super::relay::Relay;
use crate::rpc::{self, Answer, Error, Outbox, Request, Service};
use crate::runtime;

/// The version of the messages. A mod that speaks another was written by another release.
const PROTOCOL: u32 = 1;
/// The name under which the log shows the events of a session.
const LOG_SOURCE: &str = "claude";

pub fn run(context: Context) -> Result<ExitCode> {
    let server = Server {
        survey: RefCell::new(context.clone().searching_packages_once()),
        context,
        engine: RefCell::default(),
        arrangement: RefCell::default(),
        relay: OnceCell::new(),
        relay_opened: Notify::new(),
        told: RefCell::default(),
        prompt: RefCell::default(),
        delegations: RefCell::default(),
        shown_review: RefCell::default(),
    };
    rpc::serve(&server, &Outbox::default())
}

struct Server {
    context: Context,
    /// The context for looking at all hooks at once. It remembers which packages have skills.
    survey: RefCell<Context>,
    /// The settings as they were when the client last read them. It is built on first use.
    engine: RefCell<Option<Engine>>,
    arrangement: RefCell<Arrangement>,
    relay: OnceCell<Relay>,
    relay_opened: Notify,
    /// The warnings that the user has had, which are not repeated.
    told: RefCell<HashSet<String>>,
    prompt: RefCell<Prompt>,
    /// The events whose hooks the client is running, by the mod's ticket for each.
    delegations: RefCell<HashMap<u64, Delegation>>,
    /// What the user is being asked about. Approving it approves no later change.
    shown_review: RefCell<Option<Review>>,
}

#[derive(Deserialize)]
struct StartParams {
    protocol: u32,
    arrangement: Option<Arrangement>,
    /// Whether this server is only for the client's last event, and so needs no relay.
    #[serde(default)]
    is_last: bool,
}

impl Service for Server {
    async fn answer(&self, request: Request) -> Result<Answer, Error> {
        match request.method.as_str() {
            "ping" => Answer::new(()),
            "start" => Answer::new(self.start(request.params()?).await?),
            "plugin" => Answer::new(self.judge_plugin(&request.params()?)),
            "settings" => Answer::new(self.divide_settings(&request.params()?)),
            "state" => Answer::new(self.overview()),
            "event" => Answer::new(self.gate_event(request.params()?).await?),
            "finished" => {
                self.finish_delegation(&request.params()?);
                Answer::new(())
            }
            "prompted" => Answer::new(self.finish_prompt(request.params()?).await),
            "component" => Answer::new(self.judge_component(&request.params()?)),
            "review" => Answer::new(self.show_review(&request.params()?)),
            "approve" => Answer::new(self.approve().map_err(Error::request)?),
            "command" => Answer::new(self.run_command(&request.params()?).map_err(Error::request)?),
            unknown => Err(Error::method(unknown)),
        }
    }

    async fn beside(&self) {
        loop {
            self.relay_opened.notified().await;
            if let Some(relay) = self.relay.get() {
                relay.serve(async |input| self.answer_relayed(input).await).await;
            }
        }
    }
}

impl Server {
    fn engine(&self) -> Engine {
        let build = || {
            let context = self.with_clients_flags(self.context.clone());
            // Sessions are kept on disk, so the skills in use outlast this engine and this process.
            // The client counts blocked Stops itself, and sees the tool calls that reset the count.
            runtime::one_shot_engine(context).counts_stops(false).build()
        };
        self.engine.borrow_mut().get_or_insert_with(build).clone()
    }

    fn with_clients_flags(&self, mut context: Context) -> Context {
        let arrangement = self.arrangement.borrow();
        context.settings.clone_from(&arrangement.flag_settings);
        context.plugin_dirs.clone_from(&arrangement.plugin_dirs);
        context
    }

    fn survey(&self) -> Context {
        self.with_clients_flags(self.survey.borrow().clone())
    }

    /// Has the next survey search the project again.
    fn forget_packages(&self) {
        self.survey.replace(self.context.clone().searching_packages_once());
    }

    fn overview(&self) -> Overview {
        Overview::new(&self.engine().config(), &self.survey(), &self.arrangement.borrow())
    }

    async fn start(&self, params: StartParams) -> Result<Value, Error> {
        if params.protocol != PROTOCOL {
            return Err(Error::params("its mod is out of date; run `hookwright install claude`"));
        }
        let is_first = params.arrangement.is_none();
        let mut arrangement = params.arrangement.unwrap_or_default();
        if params.is_last {
            self.arrangement.replace(arrangement);
            return Ok(Value::Null);
        }
        // The client has other work before it asks for the state, so the search runs meanwhile.
        let survey = self.survey();
        let _ = std::thread::Builder::new().spawn(move || survey.package_directories());
        let earlier = arrangement.relay.take();
        if (is_first || earlier.is_some())
            && let Ok(relay) = Relay::open(earlier.as_ref()).await
        {
            arrangement.relay = Some(self.relay.get_or_init(|| relay).address.clone());
            self.relay_opened.notify_one();
        }
        let moved = !is_first && arrangement.relay != earlier;
        let result = json!({"moved": moved, "arrangement": arrangement});
        self.arrangement.replace(arrangement);
        Ok(result)
    }
}
