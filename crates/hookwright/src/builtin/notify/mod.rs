//! `notify`: a desktop notification or else one through the terminal, and one to a webhook.

mod webhook;

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use hookwright_base::process::Job;
use hookwright_base::secrets::Masker;
use hookwright_base::text;
use hookwright_engine::{Context, Event, Input, Reply};

use self::webhook::WebhookAddress;
use super::support::words::flags;
use super::{Entry, Recipe, support};
use crate::{program, terminal};

/// The variable in which a bridge gives hooks the name of its agent.
pub const AGENT: &str = "HOOKWRIGHT_AGENT";
const TIME_LIMIT: Duration = Duration::from_secs(3);
/// How many characters of a title or a message are shown.
const LENGTH: usize = 200;
/// The notifications that mean the user is awaited.
const WAITING: &str = "permission_prompt|idle_prompt|elicitation_dialog|elicitation_url_dialog|\
    agent_needs_input|agent_completed";
/// The texts are arguments, so that they are never read as AppleScript.
const APPLE_SCRIPT: &str =
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

#[derive(Debug, clap::Args)]
pub struct Notify {
    /// Also post to this ntfy topic, or Slack or Discord webhook. '$NAME' takes it from a variable
    #[arg(long, value_name = "URL", value_parser = WebhookAddress::parse)]
    url: Option<WebhookAddress>,

    /// When to notify
    #[arg(long, value_name = "WHEN", value_delimiter = ',', default_value = "waiting")]
    on: Vec<Moment>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Moment {
    /// The agent waits for your permission or answer
    Waiting,
    /// The agent has finished its turn, or stopped on an error
    Done,
}

impl Recipe for Notify {
    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        if self.on.contains(&Moment::Waiting) {
            entries.push(Entry { matcher: Some(WAITING), ..Entry::on(Event::Notification) });
        }
        if self.on.contains(&Moment::Done) {
            entries.extend([Entry::on(Event::Stop), Entry::on(Event::StopFailure)]);
        }
        entries
    }

    fn arguments(&self) -> Vec<String> {
        let mut words = flags("--url", &self.url);
        if self.on.contains(&Moment::Done) {
            let on = if self.on.contains(&Moment::Waiting) { "waiting,done" } else { "done" };
            words.extend(flags("--on", [on]));
        }
        words
    }

    fn arguments_to_write(&self, shared: bool, context: &Context) -> Result<Vec<String>> {
        let Some(address @ WebhookAddress::Url(_)) = &self.url else { return Ok(self.arguments()) };
        ensure!(
            !shared,
            "a webhook's address is a secret, and these settings are shared; name a variable, \
             as in --url '$NOTIFY_URL', or use `--scope local`"
        );
        let saved = WebhookAddress::save(&address.resolve(context)?, context)?;
        Ok(Self { url: Some(saved), on: self.on.clone() }.arguments())
    }

    fn review(&self, context: &Context) -> Result<Option<String>> {
        let Some(address) = &self.url else { return Ok(None) };
        match (address, address.resolve(context)) {
            (_, Ok(_)) => Ok(None),
            (WebhookAddress::Url(_), Err(error)) => Err(error),
            (_, Err(error)) => Ok(Some(format!("for now nothing can be posted: {error}"))),
        }
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let project = context.project.file_name().unwrap_or_default().to_string_lossy();
        let agent = input.text("title").or(context.var(AGENT)).unwrap_or("Claude Code");
        let title = one_line(&format!("{agent} ({project})"));
        let message = input.text("message").unwrap_or(match input.event() {
            Event::Stop | Event::SubagentStop => "The agent has finished",
            Event::StopFailure => "The agent has stopped on an error",
            _ => "The agent needs your attention",
        });
        let body = one_line(message);
        let shown =
            desktop(&title, &body, context).map(|command| Job::new(command, TIME_LIMIT).run());
        let is_shown = matches!(shown, Some(Ok(ran)) if ran.succeeded());

        let mut reply = Reply::default();
        if let Some(address) = &self.url {
            // This one leaves the machine.
            let masked = one_line(&Masker::new(&context.env).mask(message));
            if let Err(error) = webhook::post(address, &title, &masked, context) {
                let trouble = format!("the notification was not posted: {error:#}");
                // Claude Code drops a Notification hook's message, but logs its stderr.
                terminal::warn(&trouble);
                reply = support::tell("notify", &[], &[trouble]);
            }
        }
        if !is_shown {
            reply.terminal_sequence = Some(sequence(&title, &body, context));
        }
        Ok(reply)
    }
}

fn one_line(text: &str) -> String {
    text::abridge(text, LENGTH).replace(char::is_control, " ")
}

/// The command that shows a notification, unless the user is at another machine.
fn desktop(title: &str, body: &str, context: &Context) -> Option<Command> {
    if context.var("SSH_CONNECTION").is_some() {
        return None;
    }
    let find = |name| program::of_system(name, context).map(Command::new);
    if let Some(mut command) = find("osascript") {
        command.args(["-e", APPLE_SCRIPT, "--", title, body]);
        return Some(command);
    }
    let mut command = find("notify-send")?;
    // It reads backslash escapes in the body, and the desktop reads markup.
    let body = body.replace('\\', r"\\").replace('&', "&amp;").replace('<', "&lt;");
    command.args(["--app-name=hookwright", "--", title, &body]);
    Some(command)
}

/// The notification that this terminal knows, and the bell for one that knows none.
fn sequence(title: &str, body: &str, context: &Context) -> String {
    let is_iterm = |name| context.var(name).is_some_and(|value| value.starts_with("iTerm"));
    let command = if context.var("KITTY_WINDOW_ID").is_some() {
        format!("99;;{title}: {body}")
    } else if is_iterm("TERM_PROGRAM") || is_iterm("LC_TERMINAL") {
        format!("9;{}: {body}", title.replace(';', ","))
    } else {
        format!("777;notify;{};{}", title.replace(';', ","), body.replace(';', ","))
    };
    format!("\x1b]{command}\x07\x07")
}
