//! A host's events, and what a reply to each can do.

use hookwright_engine::Event;

/// Something that a host lets a reply do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Can {
    /// Refuse the call or the prompt, or keep the agent from stopping.
    Block,
    /// Ask the user about the call.
    Ask,
    /// Skip the host's permission prompt.
    Allow,
    /// Change the tool's arguments.
    Rewrite,
    /// Give the model text.
    Context,
    /// Change what the model sees of the tool's output.
    Replace,
    /// The same, for the tools of MCP servers only.
    ReplaceMcp,
    /// End the turn.
    Halt,
}

/// One event of a host.
#[derive(Debug)]
pub struct Route {
    /// The host's name for it.
    pub name: &'static str,
    /// The events of Claude Code that it can become, the usual one first.
    pub events: &'static [Event],
    can: &'static [Can],
    /// The host's values for the field that matchers test, each with Claude Code's. The first
    /// stands in where the host gives none. Empty if the values are open.
    pub subjects: &'static [(&'static str, &'static str)],
    /// Whether every reply has to say yes or no, so that a bridge cannot just keep out of it.
    pub needs_decision: bool,
}

impl Route {
    pub const fn new(name: &'static str, events: &'static [Event], can: &'static [Can]) -> Self {
        Self { name, events, can, subjects: &[], needs_decision: false }
    }

    pub const fn on(self, subjects: &'static [(&'static str, &'static str)]) -> Self {
        Self { subjects, ..self }
    }

    pub const fn needing_decision(self) -> Self {
        Self { needs_decision: true, ..self }
    }

    /// Whether hooks of `event` can run on it. No host has batches, so each call that has ended is
    /// a batch of one.
    pub fn fires(&self, event: Event) -> bool {
        if event == Event::PostToolBatch {
            return self.event() == Event::PostToolUse;
        }
        self.events.contains(&event)
    }

    /// The event of Claude Code that it usually becomes.
    pub fn event(&self) -> Event {
        self.events[0]
    }

    pub fn can(&self, ability: Can) -> bool {
        self.can.contains(&ability)
    }

    /// Whether an `ask` reaches the user. The host is about to ask anyway on PermissionRequest.
    pub fn can_ask(&self) -> bool {
        self.can(Can::Ask) || self.event() == Event::PermissionRequest
    }

    /// Whether a tool call waits for it, so that a bridge that fails must refuse.
    pub fn guards_tool(&self) -> bool {
        self.event() == Event::PreToolUse
    }

    /// Claude Code's word for a value that matchers test.
    pub fn subject<'a>(&self, value: &'a str) -> &'a str {
        let known = self.subjects.iter().find(|(theirs, _)| *theirs == value || value.is_empty());
        known.map_or(value, |(_, ours)| ours)
    }
}
