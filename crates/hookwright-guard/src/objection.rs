//! The objections to one call: the gravest, which is its verdict, and what would lift them all.

use std::cmp::Reverse;

use hookwright_base::text::abridge;

use crate::text::plain;
use crate::{Decision, Exception, Rule};

/// How many characters of a command, and of what it does, a reason holds.
const MAX_QUOTED: usize = 240;
/// How many characters of a house rule's message it holds.
const MAX_ADVICE: usize = 2000;
/// How many objections are kept. Past that, only one of each further kind is.
const MAX_KEPT: usize = 256;

/// The answer to a call that is stopped.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether to ask or to refuse.
    pub decision: Decision,
    /// The rule that objects. For a house rule, that is [`Rule::PolicyDeny`] or [`Rule::PolicyAsk`].
    pub rule: Rule,
    /// The name of that rule, or of the house rule.
    pub name: String,
    /// One line, free of control characters, with the rule, the part of the call and a safer way.
    pub reason: String,
}

/// How the user could let a call through that was stopped.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Remedy {
    /// They cannot: the rule is an administrator's, or is one that takes no exceptions.
    #[default]
    None,
    /// Only once, because no exception describes the call.
    Once,
    /// Once, or for good with these exceptions, which are the narrowest that do it.
    Exceptions(Vec<Exception>),
}

/// What an objection rests on: a built-in rule, a list or a house rule.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub rule: Rule,
    pub name: &'a str,
    pub advice: &'a str,
    /// Whether it is one of the managed file's own lists or rules.
    pub is_managed: bool,
    /// For a house rule, how many apply before it.
    pub order: Option<usize>,
}

impl Ground<'_> {
    pub fn built_in(rule: Rule) -> Self {
        Ground { rule, name: rule.name(), advice: rule.advice(), is_managed: false, order: None }
    }

    /// `deed` completes a sentence about `subject`.
    pub fn verdict(&self, subject: &str, deed: &str) -> Verdict {
        let name = one_line(self.name, MAX_QUOTED);
        let deed = one_line(deed, MAX_QUOTED);
        let advice = one_line(self.advice.trim(), MAX_ADVICE);
        let reason = format!("hookwright guard [{name}]: {subject} {deed}. {advice}");
        Verdict { decision: self.rule.decision(), rule: self.rule, name, reason }
    }
}

/// A part of a call, as a reason quotes it.
pub(crate) fn quoted(part: &str) -> String {
    format!("`{}`", one_line(part, MAX_QUOTED))
}

fn one_line(text: &str, limit: usize) -> String {
    let reorders = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    plain(&abridge(text, limit)).replace(|c: char| c.is_control() || reorders(c), " ")
}

#[derive(Clone)]
pub(crate) struct Objection {
    pub verdict: Verdict,
    pub is_managed: bool,
    pub order: Option<usize>,
    /// Whether the user may overrule it.
    pub can_be_lifted: bool,
    /// The real path and the command that it is about, as far as it has them.
    pub path: Option<String>,
    pub command: Option<String>,
}

#[derive(Default)]
pub(crate) struct Objections {
    pub all: Vec<Objection>,
    /// Whether some were left out.
    pub is_cut_short: bool,
}

impl Objections {
    /// Whether one more on this ground is worth keeping. If not, notes that it is left out.
    pub fn has_room_for(&mut self, ground: &Ground) -> bool {
        let is_alike = |kept: &Objection| {
            (kept.verdict.rule, kept.is_managed, kept.order)
                == (ground.rule, ground.is_managed, ground.order)
        };
        let has_room = self.all.len() < MAX_KEPT || !self.all.iter().rev().any(is_alike);
        self.is_cut_short |= !has_room;
        has_room
    }

    /// The first refusal, or else the first question. Among equals a house rule comes first,
    /// because its message is written for this project.
    pub fn verdict(&self) -> Option<Verdict> {
        let weight = |kept: &&Objection| Reverse((kept.verdict.decision, kept.order.is_some()));
        self.all.iter().min_by_key(weight).map(|gravest| gravest.verdict.clone())
    }
}
