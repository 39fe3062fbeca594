//! `serve --claude`: answers the mod on standard input, and the client's events on the relay.
//!
//! `plugin/protocol.d.ts` lists the requests and their results.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use hookwright_base::process::Job;
use hookwright_engine::config::{Layer, Plugin};
use hookwright_engine::trust::Review;
use hookwright_engine::{Context, Engine, Event, Input, Outcome, Reply};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::arrangement::{Arrangement, ClientLayer, Runner};
use super::gate::{self, ListState};
use super::overview::Overview;
use super::relay::Relay;
use super::{answer, division};
use crate::log::Log;
use crate::review::{self, Detail};
use crate::rpc::{self, Answer, Error, Outbox, Request, Service};
use crate::{masking, runtime, terminal};

/// The version of the messages. A mod that speaks another was written by another release.
const PROTOCOL: u32 = 1;
/// The name under which the log shows these events.
const LOG_SOURCE: &str = "claude";
/// The commands that `/hookwright` runs. None of them asks a question.
const SLASH_COMMANDS: [&str; 5] = ["status", "list", "log", "disable", "enable"];
/// It is less than the silence after which the mod takes the server to hang.
const SLASH_COMMAND_TIME: Duration = Duration::from_secs(10);

pub fn run(context: Context) -> Result<ExitCode> {
    let server = Server {
        context,
        engine: RefCell::default(),
        arrangement: RefCell::default(),
        relay: OnceCell::new(),
        relay_opened: Notify::new(),
        told: RefCell::default(),
        prompt_was_relayed: Cell::new(false),
        prompt_overflow: RefCell::default(),
        shown_review: RefCell::default(),
    };
    rpc::serve(&server, &Outbox::default())
}

struct Server {
    context: Context,
    /// The settings as they were when the client last read them. It is built on first use.
    engine: RefCell<Option<Engine>>,
    arrangement: RefCell<Arrangement>,
    relay: OnceCell<Relay>,
    relay_opened: Notify,
    /// The warnings that the user has had, which are not repeated.
    told: RefCell<HashSet<String>>,
    /// Whether the prompt that is being submitted has come through, one way or the other.
    prompt_was_relayed: Cell<bool>,
    /// That prompt's context that did not fit in the relay's reply.
    prompt_overflow: RefCell<Vec<String>>,
    /// What the user is being asked about. Approving it approves no later change.
    shown_review: RefCell<Option<Review>>,
}

#[derive(Deserialize)]
struct StartParams {
    protocol: u32,
    arrangement: Option<Arrangement>,
}

#[derive(Deserialize)]
struct SettingsParams {
    layers: Vec<ClientLayer>,
    #[serde(default)]
    hooks: Value,
}

#[derive(Deserialize)]
struct PluginParams {
    id: String,
    root: PathBuf,
    hooks: Vec<Value>,
    /// Absent where the client keeps its settings from the mod, and so will not take the relay.
    layers: Option<Vec<ClientLayer>>,
}

#[derive(Deserialize)]
struct EventParams {
    input: Value,
    /// Whether the server must run the hooks, whatever the client's list is.
    is_forced: bool,
}

#[derive(Deserialize)]
struct PromptedParams {
    block: Option<String>,
}

#[derive(Deserialize)]
struct ComponentParams {
    unheard: Vec<String>,
}

#[derive(Deserialize)]
struct ReviewParams {
    full: bool,
}

#[derive(Deserialize)]
struct CommandParams {
    line: String,
    width: u16,
}

impl Service for Server {
    async fn answer(&self, request: Request) -> Result<Answer, Error> {
        match request.method.as_str() {
            "ping" => Answer::new(()),
            "start" => Answer::new(self.start(request.params()?).await?),
            "plugin" => Answer::new(self.judge_plugin(&request.params()?)),
            "settings" => Answer::new(self.divide_settings(&request.params()?)),
            "state" => Answer::new(Overview::new(&self.engine(), &self.arrangement.borrow())),
            "event" => Answer::new(self.gate_event(request.params()?).await?),
            "prompted" => Answer::new(self.finish_prompt(&request.params()?)),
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
            let arrangement = self.arrangement.borrow();
            let mut context = self.context.clone();
            context.settings.clone_from(&arrangement.flag_settings);
            context.plugin_dirs.clone_from(&arrangement.plugin_dirs);
            // Sessions are kept on disk, so the skills in use outlast this engine and this process.
            // The client counts blocked Stops itself, and sees the tool calls that reset the count.
            runtime::one_shot_engine(context).counts_stops(false).build()
        };
        self.engine.borrow_mut().get_or_insert_with(build).clone()
    }

    async fn start(&self, params: StartParams) -> Result<Value, Error> {
        if params.protocol != PROTOCOL {
            return Err(Error::params("its mod is out of date; run `hookwright install claude`"));
        }
        let is_first = params.arrangement.is_none();
        let mut arrangement = params.arrangement.unwrap_or_default();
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

    fn judge_plugin(&self, plugin: &PluginParams) -> Value {
        self.learn_plugin(plugin);
        let engine = self.engine();
        let config = engine.config();
        let mut arrangement = self.arrangement.borrow_mut();
        arrangement.refused_plugins.retain(|root| *root != plugin.root);
        let known = config.plugins().find(|known| known.root == plugin.root);
        if awaits_approval(plugin, known.is_some(), engine.context()) {
            arrangement.refused_plugins.push(plugin.root.clone());
            let reason = "it awaits approval; review it with `hookwright trust`";
            return json!({"refuse": reason, "arrangement": *arrangement});
        }
        let can_relay = plugin.layers.is_some() && arrangement.relay.is_some();
        let keep = division::divide_plugin(
            &plugin.root,
            &plugin.hooks,
            can_relay,
            &config,
            &mut arrangement,
        );
        let is_off =
            known.is_some_and(|known| config.off_list().has_plugin(known, known.in_project));
        json!({"keep": keep, "keep_modules": !is_off, "arrangement": *arrangement})
    }

    /// Has the engine read the settings and plugins that only the client's flags name.
    fn learn_plugin(&self, plugin: &PluginParams) {
        let mut arrangement = self.arrangement.borrow_mut();
        let before = (arrangement.flag_settings.clone(), arrangement.plugin_dirs.len());
        if let Some(layers) = &plugin.layers {
            arrangement.learn_layers(layers);
        }
        if plugin.id.ends_with("@inline") && !arrangement.plugin_dirs.contains(&plugin.root) {
            arrangement.plugin_dirs.push(plugin.root.clone());
        }
        if before != (arrangement.flag_settings.clone(), arrangement.plugin_dirs.len()) {
            self.engine.take();
        }
    }

    fn divide_settings(&self, params: &SettingsParams) -> Value {
        self.arrangement.borrow_mut().learn_layers(&params.layers);
        self.engine.take();
        let engine = self.engine();
        let config = engine.config();
        let mut arrangement = self.arrangement.borrow_mut();
        let lists = division::divide_settings(
            &params.hooks,
            &params.layers,
            &config,
            engine.context(),
            &mut arrangement,
        );
        // Every session that reads a file notices a touch, so the one with the fewest is chosen.
        let file: Option<&Path> = [Layer::Local, Layer::Project, Layer::User]
            .into_iter()
            .filter(|layer| arrangement.has_layer(*layer))
            .find_map(|layer| config.sources().iter().find(|it| it.origin.layer == layer))
            .map(|source| source.origin.path.as_path());
        // A project can set this while the session runs, to be rid of the user's own guards.
        let disabling: Vec<_> = params
            .layers
            .iter()
            .filter(|layer| layer.settings["disableAllHooks"] == true)
            .collect();
        let keep_hooks_on = !disabling.is_empty()
            && disabling.iter().all(|layer| layer.is_projects())
            && !division::is_all_approved(engine.context());
        let mut result = json!(lists);
        result["keep_hooks_on"] = keep_hooks_on.into();
        result["file"] = json!(file.map(Path::to_string_lossy));
        result["url"] = json!(arrangement.relay.as_ref().map(|address| address.url()));
        result["arrangement"] = json!(*arrangement);
        result
    }

    /// Runs the server's share of an event's hooks, and gives their reply if they have one.
    async fn answer_relayed(&self, input: Input) -> Option<Value> {
        let input = Arc::new(input);
        let engine = self.engine();
        let plan = engine.plan(input.clone()).skip(|hook| {
            let is_ours = self.arrangement.borrow().runner(hook) == Some(Runner::Server);
            (!is_ours).then(|| "Claude Code runs it".into())
        });
        let outcome = plan.run().await;
        Log::of_engine(&engine, LOG_SOURCE).record(&input, &outcome);

        let mut context = answer::context_of(&outcome);
        if input.event() == Event::UserPromptSubmit {
            self.prompt_was_relayed.set(true);
            self.prompt_overflow.replace(answer::split_off_overflow(&mut context));
        }
        let reply = answer::reply(&outcome, &context, self.notices(&outcome, &engine));
        (reply != Reply::default()).then(|| reply.to_json(input.event()))
    }

    /// Runs all of an event's hooks if the client's list for it is wrong, and otherwise none.
    async fn gate_event(&self, params: EventParams) -> Result<Option<Value>, Error> {
        let input = Arc::new(Input::try_from(params.input).map_err(Error::params)?);
        let engine = self.engine();
        let preview = engine.plan(input.clone()).preview();
        let state = gate::judge(&input, &preview, &engine, &self.arrangement.borrow());
        let is_passed = state == ListState::Right && !params.is_forced;
        if input.event() == Event::UserPromptSubmit {
            self.prompt_was_relayed.set(!is_passed);
        }
        if is_passed {
            follow_session(&engine, input).await;
            return Ok(None);
        }

        let plan = engine.plan(input.clone()).skip(|hook| {
            let runners = gate::runners(&input, hook, &self.arrangement.borrow(), engine.context());
            runners.is_empty().then(|| "Claude Code runs it, or does not load it".into())
        });
        let outcome = plan.run().await;
        Log::of_engine(&engine, LOG_SOURCE).record(&input, &outcome);
        let mut messages = answer::messages_of(&outcome);
        messages.extend(self.notices(&outcome, &engine));
        let mend = match state {
            ListState::StaleSettings => Some("reread"),
            ListState::StalePlugins => Some("reload"),
            ListState::Right | ListState::Wrong => None,
        };
        Ok(Some(json!({
            "result": answer::mod_result(&outcome),
            "messages": messages,
            "env_file": outcome.effects.env_file.as_deref().map(Path::to_string_lossy),
            "mend": mend,
        })))
    }

    /// Gives up the relay if the prompt did not come through it, as when a policy forbids it.
    fn finish_prompt(&self, params: &PromptedParams) -> Value {
        let mut arrangement = self.arrangement.borrow_mut();
        // A mod beneath ours may have dropped the prompt before any hook saw it.
        let relay_failed = !self.prompt_was_relayed.get()
            && arrangement.relay.as_ref().is_some_and(|address| {
                params.block.as_ref().is_none_or(|reason| reason.contains(&address.url()))
            });
        arrangement.is_taken_up = true;
        if relay_failed {
            arrangement.relay = None;
        }
        let context = self.prompt_overflow.take();
        json!({"relay_failed": relay_failed, "context": context, "arrangement": *arrangement})
    }

    /// Refuses to start a skill or an agent while one has a hook that the mod could not stop, since
    /// it came after the mod chose its events.
    fn judge_component(&self, params: &ComponentParams) -> Value {
        let overview = Overview::new(&self.engine(), &self.arrangement.borrow());
        let is_unheard = |event: &&str| params.unheard.iter().any(|unheard| unheard == event);
        let reason = "A skill or an agent of this project has new hooks that await approval. \
            The user can review them with /hookwright trust, or keep them off by restarting Claude Code.";
        json!({"refuse": overview.barred_component_events.iter().any(is_unheard).then_some(reason)})
    }

    fn show_review(&self, params: &ReviewParams) -> Value {
        let engine = self.engine();
        let pending = Review::new(engine.context());
        let mut lines = Vec::new();
        if !pending.is_settled() {
            let detail = if params.full { Detail::Full } else { Detail::Summary };
            let styled = review::render(&pending, engine.context(), detail).text;
            let text =
                masking::text(&anstream::adapter::strip_str(&styled).to_string()).to_string();
            lines.extend(text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned));
        }
        self.shown_review.replace(Some(pending));
        json!({"lines": lines})
    }

    fn approve(&self) -> Result<Value> {
        if let Some(shown) = self.shown_review.take() {
            review::approve(&shown, self.engine().context())?;
        }
        Ok(json!({"reload": !self.arrangement.borrow().refused_plugins.is_empty()}))
    }

    /// Runs what the user typed after `/hookwright`.
    fn run_command(&self, params: &CommandParams) -> Result<Value> {
        let script = hookwright_code::shell::parse(&params.line);
        let typed = script.commands().into_iter().flat_map(|command| &command.words);
        let mut words: Vec<String> =
            typed.filter_map(|word| word.literal()).map(Into::into).collect();
        if words.is_empty() {
            words.push("status".into());
        }
        if !SLASH_COMMANDS.contains(&words[0].as_str()) {
            let known = SLASH_COMMANDS.join(", ");
            return Ok(json!({"text": format!("/hookwright takes trust, {known}.")}));
        }
        let mut command = Command::new(std::env::current_exe()?);
        for directory in &self.arrangement.borrow().plugin_dirs {
            command.arg("--plugin-dir").arg(directory);
        }
        // The client draws a gutter beside a command's output.
        command.args(words).env("COLUMNS", params.width.saturating_sub(6).to_string());
        let ran = Job::new(command, SLASH_COMMAND_TIME).run()?;
        Ok(json!({"text": ran.messages.trim_end()}))
    }

    /// The warnings to show. A failure is shown each time, as the client does, and the rest once.
    fn notices(&self, outcome: &Outcome, engine: &Engine) -> Vec<String> {
        if outcome.warnings.is_empty() {
            return Vec::new();
        }
        let failures: Vec<_> = outcome.hooks.iter().filter_map(|it| it.failure_warning()).collect();
        masking::learn_settings(&engine.config());
        let mut notices = Vec::new();
        for warning in &outcome.warnings {
            if failures.contains(warning) || self.told.borrow_mut().insert(warning.message.clone())
            {
                let lead = if warning.claude_code_differs {
                    "hookwright stepped in"
                } else {
                    "hookwright"
                };
                notices
                    .push(format!("{lead}: {}", terminal::safe(&masking::text(&warning.message))));
            }
        }
        notices
    }
}

/// Whether a plugin came with the project, or only the project enables it, and that is not approved.
fn awaits_approval(plugin: &PluginParams, is_known: bool, context: &Context) -> bool {
    let in_project = context.is_in_project(&plugin.root);
    if is_known {
        let is_this = |other: &Arc<Plugin>| other.root == plugin.root;
        return in_project && Review::new(context).unapproved_plugins().iter().any(is_this);
    }
    // The engine leaves out a plugin that only an unapproved setting enables.
    let enables = |layer: &ClientLayer| {
        layer.is_projects() && layer.settings["enabledPlugins"].get(&plugin.id).is_some()
    };
    (in_project || plugin.layers.iter().flatten().any(enables))
        && !division::is_all_approved(context)
}

/// Lets the engine learn which skills and agents are in use, from an event that the client runs.
async fn follow_session(engine: &Engine, input: Arc<Input>) {
    let changes_session = match input.event() {
        Event::UserPromptExpansion | Event::SubagentStart | Event::SessionEnd => true,
        Event::PostToolUse => input.tool_name() == Some("Skill"),
        _ => false,
    };
    if !changes_session {
        return;
    }
    let outcome =
        engine.plan(input.clone()).skip(|_| Some("Claude Code runs it".into())).run().await;
    // Late results of background hooks come with any event, and this one's text goes nowhere.
    if !outcome.to_model.is_empty() && input.event() != Event::SessionEnd {
        engine.session(input.session_id()).postpone(input.event(), outcome.to_model);
    }
}
