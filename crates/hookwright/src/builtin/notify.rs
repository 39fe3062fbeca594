//! `notify`: a desktop notification, or else one through the terminal.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use hookwright_base::text;
use hookwright_engine::{Context, Event, Input, Reply};

use super::support::child::{self, Keep};
use super::{Entry, Recipe};
use crate::program;

const TIME_LIMIT: Duration = Duration::from_secs(3);
/// How many characters of a title or a message are shown.
const LENGTH: usize = 200;
/// The notifications that mean the user is awaited.
const WAITING: &str = "permission_prompt|idle_prompt|elicitation_dialog|elicitation_url_dialog|\
    agent_needs_input|agent_completed";
/// The texts are arguments, so that they are never read as AppleScript.
const APPLE_SCRIPT: &str =
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

pub struct Notify;

impl Recipe for Notify {
    fn entries(&self) -> Vec<Entry> {
        vec![Entry { matcher: Some(WAITING), ..Entry::on(Event::Notification) }]
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let project = context.project.file_name().unwrap_or_default().to_string_lossy();
        let title =
            one_line(&format!("{} ({project})", input.text("title").unwrap_or("Claude Code")));
        let body = one_line(input.text("message").unwrap_or(match input.event() {
            Event::Stop | Event::SubagentStop => "The agent has finished",
            Event::StopFailure => "The agent has stopped on an error",
            _ => "The agent needs your attention",
        }));
        let shown = desktop(&title, &body, context)
            .and_then(|command| child::run(command, TIME_LIMIT, Keep::Start).ok());
        let is_shown = shown.is_some_and(|ran| ran.succeeded());
        let terminal_sequence = (!is_shown).then(|| sequence(&title, &body, context));
        Ok(Reply { terminal_sequence, ..Reply::default() })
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
    let is_iterm = |name| context.var(name).is_some_and(|it| it.starts_with("iTerm"));
    let command = if context.var("KITTY_WINDOW_ID").is_some() {
        format!("99;;{title}: {body}")
    } else if is_iterm("TERM_PROGRAM") || is_iterm("LC_TERMINAL") {
        format!("9;{}: {body}", title.replace(';', ","))
    } else {
        format!("777;notify;{};{}", title.replace(';', ","), body.replace(';', ","))
    };
    format!("\x1b]{command}\x07\x07")
}
