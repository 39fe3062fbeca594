//! The requests that the user makes in the session: the review, and `/hookwright`.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use hookwright_base::process::Job;
use hookwright_engine::trust::Review;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use crate::claude::launch;
use crate::masking;
use crate::review::{self, Detail};

/// The commands that `/hookwright` runs. None of them asks a question.
const SLASH_COMMANDS: [&str; 5] = ["status", "list", "log", "disable", "enable"];
/// It is less than the silence after which the mod takes the server to hang.
const SLASH_COMMAND_TIME: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
pub struct ReviewParams {
    is_requested: bool,
    full: bool,
}

#[derive(Deserialize)]
pub struct CommandParams {
    line: String,
    width: u16,
}

impl Server {
    pub(super) fn show_review(&self, params: &ReviewParams) -> Value {
        if params.is_requested {
            self.forget_packages();
        } else if launch::was_review_declined(&self.context) {
            return json!({"lines": []});
        }
        let context = self.survey();
        let pending = Review::new(&context);
        let mut lines = Vec::new();
        // The user's own new hooks run all the same, so they are no reason to interrupt.
        let holds_back = !pending.errors.is_empty()
            || pending.removed().next().is_some()
            || pending.pending().any(|unit| unit.origin.in_project);
        if holds_back || params.is_requested && !pending.is_settled() {
            let detail = if params.full { Detail::Full } else { Detail::Summary };
            let styled = review::render(&pending, &context, detail).text;
            let text =
                masking::text(&anstream::adapter::strip_str(&styled).to_string()).to_string();
            lines.extend(text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned));
        }
        self.shown_review.replace(Some(pending));
        json!({"lines": lines})
    }

    pub(super) fn approve(&self) -> Result<Value> {
        if let Some(shown) = self.shown_review.take() {
            review::approve(&shown, self.engine().context())?;
        }
        Ok(json!({"reload": !self.arrangement.borrow().refused_plugins.is_empty()}))
    }

    /// Runs what the user typed after `/hookwright`.
    pub(super) fn run_command(&self, params: &CommandParams) -> Result<Value> {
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
        // The client puts the mod's name before the first line, which would push a table out of line.
        let text = ran.messages.trim_end();
        let lead = if text.contains('\n') { "\n" } else { "" };
        Ok(json!({"text": format!("{lead}{text}")}))
    }
}
