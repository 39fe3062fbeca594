//! `audit`: a line in the log for each event.

use anyhow::{Context as _, Result};
use hookwright_engine::{Context, Event, Input, Reply};

use super::{Entry, Recipe};
use crate::log::{Log, Record};

/// What the agent tried, what came of it, and the bounds of its sessions and turns.
const EVENTS: [Event; 11] = [
    Event::SessionStart,
    Event::UserPromptSubmit,
    Event::PreToolUse,
    Event::PermissionRequest,
    Event::PermissionDenied,
    Event::PostToolUse,
    Event::PostToolUseFailure,
    Event::SubagentStart,
    Event::ConfigChange,
    Event::Stop,
    Event::SessionEnd,
];

pub struct Audit;

impl Recipe for Audit {
    fn entries(&self) -> Vec<Entry> {
        EVENTS.map(Entry::on).into()
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        Log::new(context, "audit")
            .write(Record::of_input(input))
            .context("cannot write the log")?;
        Ok(Reply::default())
    }
}
