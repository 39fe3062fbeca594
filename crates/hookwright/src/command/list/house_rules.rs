//! The house rules of this directory, as `list` shows them.

use hookwright_engine::{Context, Event};
use hookwright_guard::{Guard, MistakeKind, RuleInPolicy};
use serde::Serialize;

use super::MARGIN;
use crate::builtin::guard;
use crate::terminal::{BOLD, DIM, GREEN, YELLOW, labelled, paint, safe, short_path};

pub struct HouseRules {
    guard: Guard,
    /// The events on which the guard runs.
    guarded: Vec<Event>,
}

/// An object of `--json`, under the guard's own.
#[derive(Serialize)]
pub struct RuleRow<'a> {
    name: &'a str,
    action: &'static str,
    layer: &'static str,
    file: String,
    line: usize,
    active: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'static str>,
}

impl HouseRules {
    pub fn load(context: &Context, guarded: Vec<Event>) -> Self {
        Self { guard: guard::load(guard::surroundings(context), context), guarded }
    }

    /// The rules that are enforced on this event, or on any.
    fn on(&self, event: Option<Event>) -> impl Iterator<Item = RuleInPolicy<'_>> {
        let is_on_event =
            move |entry: &RuleInPolicy| event.is_none_or(|event| event == event_of(entry));
        self.guard.house_rules().filter(is_on_event)
    }

    pub fn rows(&self, event: Event) -> Vec<RuleRow<'_>> {
        self.on(Some(event)).map(|entry| self.row(entry)).collect()
    }

    pub fn listing(&self, event: Option<Event>, context: &Context) -> String {
        let mut text = String::new();
        for entry in self.on(event) {
            let RuleRow { name, action, layer, line, why, .. } = self.row(entry);
            let state =
                if why.is_none() { paint(GREEN, "active") } else { paint(YELLOW, "inactive") };
            text += &labelled(format!("  {state:9} "), &format!("{} ({action})", safe(name)));
            let place = format!("{layer} {}:{line}", short_path(&entry.source.path, context));
            text += &labelled(MARGIN, &paint(DIM, place).to_string());
            if let Some(why) = why {
                text += &labelled(format!("{MARGIN}why: "), why);
            }
        }
        if text.is_empty() {
            return text;
        }
        format!("{}\n{text}\n", paint(BOLD, "House rules"))
    }

    /// What is wrong in the policy files. That a file awaits approval is said elsewhere.
    pub fn mistakes(&self) -> impl Iterator<Item = String> {
        let mistakes = self.guard.mistakes().iter();
        mistakes.filter(|mistake| mistake.kind != MistakeKind::Unapproved).map(ToString::to_string)
    }

    fn row<'a>(&self, entry: RuleInPolicy<'a>) -> RuleRow<'a> {
        let why = if !self.guarded.contains(&event_of(&entry)) {
            Some("the guard does not run; see `hookwright add guard`")
        } else if entry.awaits_approval() {
            Some("it is not approved; review it with `hookwright trust`")
        } else if entry.rule.is_incomplete {
            Some("it has a mistake, so it can only ask; see `hookwright check`")
        } else {
            None
        };
        RuleRow {
            name: &entry.rule.name,
            action: entry.rule.action.as_str(),
            layer: entry.source.scope.as_str(),
            file: entry.source.path.to_string_lossy().into_owned(),
            line: entry.rule.position.line,
            active: why.is_none(),
            why,
        }
    }
}

fn event_of(entry: &RuleInPolicy) -> Event {
    if entry.rule.prompt.is_empty() { Event::PreToolUse } else { Event::UserPromptSubmit }
}
