//! The ways in which hooks run a piece of code, and which of its steps each of them can reach.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use hookwright_engine::Event;
use hookwright_engine::config::Hook;

use super::question::{Question, Test};
use super::{Code, Printed, StepId, Wiring};

/// One way in which a hook runs a piece of code.
#[derive(Clone, Debug)]
pub struct Use {
    pub hook: Arc<Hook>,
    pub wiring: Wiring,
    /// The code's arguments, if they are known. One that is not known is `None`.
    pub arguments: Option<Rc<[Option<String>]>>,
    /// Whether another shell script reads it into itself.
    pub is_sourced: bool,
    /// Whether no other code of the hook can reply or exit with 2.
    pub is_alone: bool,
}

impl Use {
    pub fn event(&self) -> Event {
        self.hook.event
    }

    pub fn is_background(&self) -> bool {
        self.hook.handler.action.is_background()
    }

    /// Whether rules would say the same of code that is run in this way as in the other.
    pub(super) fn is_like(&self, other: &Self, code: &Code) -> bool {
        let own = &self.hook;
        let others = &other.hook;
        let rule_of = |hook: &Hook| hook.handler.rule.as_ref().map(|rule| rule.as_str().to_owned());
        own.event == others.event
            && self.wiring == other.wiring
            && (self.is_sourced, self.is_alone) == (other.is_sourced, other.is_alone)
            && (!code.facts.can_select || self.arguments == other.arguments)
            && own.matcher.as_str() == others.matcher.as_str()
            && own.origin.path == others.origin.path
            && own.handler.blocks_on_failure == others.handler.blocks_on_failure
            && self.is_background() == other.is_background()
            && rule_of(own) == rule_of(others)
    }

    /// Whether this test can hold when the code is run in this way. In doubt it cannot.
    fn passes(&self, test: &Test, code: &Code) -> bool {
        match &test.question {
            Question::EventIs(names) => {
                names.iter().any(|name| name == self.event().name()) == test.answer
            }
            Question::ArgumentIs(position, words) => {
                let Some(arguments) = &self.arguments else { return false };
                match arguments.get(position - 1) {
                    Some(Some(argument)) => words.contains(argument) == test.answer,
                    Some(None) => false,
                    None => !test.answer,
                }
            }
            // A library has functions for other hooks, and so may a script that serves several.
            Question::IsCalled => !self.is_sourced && !code.facts.can_select,
            _ => false,
        }
    }

    /// Whether the code can get to a step when it is run in this way.
    pub fn reaches(&self, code: &Code, step: StepId) -> bool {
        code.graph().selectors(step).all(|test| self.passes(test, code))
    }
}

/// All that is known of how a piece of code is run.
#[derive(Debug, Default)]
pub struct ScriptUsage {
    pub uses: Vec<Use>,
    /// The variables that it reads, and that the code around it sets.
    pub inherited: HashSet<String>,
    /// Whether it is one of a mod's modules.
    pub is_mod: bool,
}

impl Code {
    /// The distinct ways in which hooks run it.
    pub fn uses(&self) -> &[Use] {
        self.usage.get().map_or(&[], |usage| &usage.uses)
    }

    /// Whether a hook runs it, in a way that `is_wanted`.
    pub fn is_hooked(&self, is_wanted: impl Fn(Wiring) -> bool) -> bool {
        self.uses().iter().any(|own| is_wanted(own.wiring))
    }

    /// Whether a hook surely starts it, or Claude Code loads it as a mod.
    pub fn is_run(&self) -> bool {
        let is_mod = self.usage.get().is_some_and(|usage| usage.is_mod);
        is_mod || self.is_hooked(|wiring| wiring != Wiring::UNKNOWN)
    }

    /// Whether the code around it sets this variable.
    pub fn inherits(&self, name: &str) -> bool {
        self.usage.get().is_some_and(|usage| usage.inherited.contains(name))
    }

    /// The ways of running it that are wanted and can surely get to a step.
    pub fn uses_at(&self, step: StepId, is_wanted: impl Fn(Wiring) -> bool) -> Vec<&Use> {
        if self.serves_other_agents {
            return Vec::new();
        }
        self.uses().iter().filter(|own| is_wanted(own.wiring) && own.reaches(self, step)).collect()
    }

    /// The events on which a reply is surely meant for Claude Code, and gets to it.
    pub fn events_of(&self, reply: &Printed) -> Vec<Event> {
        // If a script for several agents never names the event, it has no better reply than this.
        let is_its_best = self.serves_other_agents
            && (reply.has("/hookSpecificOutput") || reply.has("/additionalContext"))
            && !self.text().contains("hookEventName");
        if is_its_best {
            return self
                .uses()
                .iter()
                .filter(|own| own.wiring.is_heard())
                .map(Use::event)
                .collect();
        }
        self.events_at(reply.step, Wiring::is_heard)
    }

    /// The events of the wanted ways that surely get to a step, each once.
    pub fn events_at(&self, step: StepId, is_wanted: impl Fn(Wiring) -> bool) -> Vec<Event> {
        let mut events: Vec<Event> =
            self.uses_at(step, is_wanted).into_iter().map(Use::event).collect();
        events.sort();
        events.dedup();
        events
    }
}
