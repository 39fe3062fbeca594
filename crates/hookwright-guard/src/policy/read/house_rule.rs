//! Reading the `[[rule]]` tables, and telling whether the keys of each go together.

use std::collections::HashSet;

use toml::de::DeValue;

use super::{PolicyReader, Spelling, Value, spelling};
use crate::Rule;
use crate::policy::pattern::{Replacement, split_exclusion};
use crate::policy::{Action, HouseRule, MistakeKind, Position};

const KEYS: &str = "name, command, read, write, content, tool, input, prompt, branch, action, \
    message, to, matches or misses";

impl PolicyReader<'_> {
    pub(super) fn add_house_rules(&mut self, value: &Value) {
        let entries = self.expect(value, DeValue::as_array, "[[rule]], in double brackets");
        // `[rule]` has been reported, but what it means is clear.
        let entries = match entries {
            Some(entries) => entries,
            None if value.get_ref().is_table() => std::slice::from_ref(value),
            None => return,
        };
        let mut names = HashSet::new();
        for (index, entry) in entries.iter().enumerate() {
            let earlier_mistakes = self.mistakes.len();
            let Some(mut rule) = self.house_rule(entry, index) else { continue };
            let start = entry.span().start;
            if rule.name.is_empty() {
                self.report(start, MistakeKind::Expected("a name in this rule"));
                rule.name = format!("line-{}", rule.position.line);
            } else if Rule::named(&rule.name).is_some() {
                self.report_rule(start, &rule, "has the name of a built-in rule");
            } else if !names.insert(rule.name.clone()) {
                self.report_rule(start, &rule, "has the name of an earlier rule");
            }
            if rule.to.is_some() && rule.action != Action::Rewrite && !rule.is_incomplete {
                self.report_rule(start, &rule, "has `to`, which needs action = \"rewrite\"");
            }
            if let Some(why) = contradiction(&rule) {
                // A condition that is missing through a mistake has been reported already.
                if !rule.is_incomplete {
                    self.report_rule(start, &rule, why);
                }
                continue;
            }
            let is_flawless = self.is_intact && self.mistakes.len() == earlier_mistakes;
            let counts = match rule.action {
                // An incomplete one still asks, where what is left of it holds.
                Action::Deny | Action::Ask => true,
                Action::Remind => !rule.is_incomplete,
                Action::Rewrite | Action::Allow => is_flawless,
            };
            if counts {
                self.policy.rule.push(rule);
            }
        }
    }

    fn house_rule(&mut self, entry: &Value, index: usize) -> Option<HouseRule> {
        let position = Position { line: self.line(entry.span().start), index };
        let mut rule = HouseRule { position, ..HouseRule::default() };
        let mut is_complete = true;
        for (key, value) in self.expect(entry, DeValue::as_table, "a table")? {
            let mut condition = |spelling, takes_exclusions| {
                let patterns = self.condition(value, spelling, takes_exclusions);
                is_complete &= !patterns.is_empty();
                patterns
            };
            match key.get_ref().as_ref() {
                "command" => rule.command = condition(spelling::commands, true),
                "read" => rule.read = condition(spelling::paths, true),
                "write" => rule.write = condition(spelling::paths, true),
                "tool" => rule.tool = condition(spelling::tools, true),
                "branch" => rule.branch = condition(spelling::branches, true),
                "content" => rule.content = condition(spelling::expression, false),
                "input" => rule.input = condition(spelling::expression, false),
                "prompt" => rule.prompt = condition(spelling::expression, false),
                "name" => rule.name = self.string(value).unwrap_or_default().trim().to_owned(),
                "message" => {
                    rule.message = self.string(value).filter(|text| !text.trim().is_empty())
                }
                "to" => rule.to = self.string(value),
                "matches" => rule.matches = self.one_or_more(value, |text| Ok(vec![text.into()])),
                "misses" => rule.misses = self.one_or_more(value, |text| Ok(vec![text.into()])),
                "action" => match self.action(value) {
                    Some(action) => rule.action = action,
                    None => is_complete = false,
                },
                other => {
                    self.unknown_key(other, key.span().start, KEYS);
                    is_complete = false;
                }
            }
        }
        let lost_prompt = rule.prompt.is_empty() && entry.get_ref().get("prompt").is_some();
        rule.is_incomplete = !is_complete;
        // Without that condition it would pass for a rule about calls.
        (!lost_prompt).then_some(rule)
    }

    fn condition(
        &mut self,
        value: &Value,
        spelling: Spelling,
        takes_exclusions: bool,
    ) -> Vec<String> {
        if value.get_ref().as_array().is_some_and(|list| list.is_empty()) {
            self.report(value.span().start, MistakeKind::Expected("at least one value"));
        }
        self.one_or_more(value, |entry| match split_exclusion(entry.trim_start()) {
            (true, rest) if takes_exclusions => {
                Ok(spelling(rest)?.iter().map(|pattern| format!("!{pattern}")).collect())
            }
            _ => spelling(entry),
        })
    }

    fn action(&mut self, value: &Value) -> Option<Action> {
        let name = value.get_ref().as_str().unwrap_or_default().trim();
        let found =
            Action::ALL.into_iter().find(|action| name.eq_ignore_ascii_case(action.as_str()));
        if found.is_none() {
            let expected = "the action deny, ask, remind, rewrite or allow";
            self.report(value.span().start, MistakeKind::Expected(expected));
        }
        found
    }

    fn report_rule(&mut self, offset: usize, rule: &HouseRule, why: &'static str) {
        self.report(offset, MistakeKind::HouseRule { name: rule.name.clone(), why });
    }
}

/// Why a rule cannot work at all, if it cannot.
fn contradiction(rule: &HouseRule) -> Option<&'static str> {
    let of_calls = [&rule.command, &rule.read, &rule.write, &rule.content, &rule.tool, &rule.input];
    let is_about_calls = of_calls.iter().any(|patterns| !patterns.is_empty());
    let is_about_prompts = !rule.prompt.is_empty();
    if is_about_calls && is_about_prompts {
        return Some("can never hold: `prompt` goes only with `branch`");
    }
    if !is_about_calls && !is_about_prompts && (rule.branch.is_empty() || rule.is_incomplete) {
        return Some("has no condition, such as `command` or `write`");
    }
    let names_something =
        |patterns: &[String]| patterns.iter().any(|entry| !split_exclusion(entry).0);
    match rule.action {
        Action::Remind if rule.message.is_none() => {
            Some("needs a `message` to remind the model of")
        }
        Action::Allow if !rule.content.is_empty() || !rule.input.is_empty() => {
            Some("cannot allow a call by a part of its text: leave out `content` and `input`")
        }
        Action::Allow if !of_calls.iter().any(|patterns| names_something(patterns)) => {
            Some("needs a `command`, `read`, `write` or `tool` to allow")
        }
        Action::Rewrite if !names_something(&rule.command) => Some("needs a `command` to rewrite"),
        Action::Rewrite => match &rule.to {
            Some(to) => Replacement::new(to).flaw(&rule.command),
            None => Some("needs `to`, the command to run instead"),
        },
        _ => None,
    }
}
