//! What only `hookwright check` has time for: compiling every expression, and trying the examples.

use std::path::Path;

use serde_json::{Value, json};

use super::allow::{AllowCandidate, covering_rules};
use super::branch::Branches;
use super::conditions::{ConditionTrial, any_matches};
use super::{Call, Conditions};
use crate::budget::Budget;
use crate::judge::Judge;
use crate::policy::pattern::{Anchor, Expression};
use crate::policy::{Action, HouseRule, Mistake, MistakeKind, PolicySource, RuleInPolicy};
use crate::{Guard, tools};

/// The mistakes in the house rules of one file that reading it has not found.
pub(crate) fn check_rules(guard: &Guard, source: &PolicySource) -> Vec<Mistake> {
    let project = source.project().unwrap_or(Path::new(&guard.places.project.written));
    let project = project.to_string_lossy();
    let anchor = Anchor::new(&project, &guard.places.home.written);
    // An example gives no branch, and gives a tool only if the rule is about nothing else.
    let for_examples = |rule: &HouseRule| {
        let is_about_effects = [&rule.command, &rule.read, &rule.write, &rule.content]
            .iter()
            .any(|set| !set.is_empty());
        let mut conditions = Conditions::new(rule, &anchor);
        conditions.branch = None;
        if is_about_effects || !rule.input.is_empty() {
            conditions.tool = None;
        }
        conditions
    };
    let all: Vec<_> = source.contents.rule.iter().map(for_examples).collect();
    let candidates: Vec<_> = (source.contents.rule.iter().zip(&all))
        .map(|(rule, conditions)| AllowCandidate {
            entry: RuleInPolicy { rule, source },
            conditions,
        })
        .collect();
    let bench = Bench { guard, project: &project, candidates: &candidates };

    let mut mistakes = Vec::new();
    for candidate in &candidates {
        let rule = candidate.entry.rule;
        let Conditions { content, input, prompt, .. } = candidate.conditions;
        let expressions = content.iter().chain(input).chain(prompt);
        let mut kinds: Vec<_> = expressions.filter_map(|each| each.compile().err()).collect();
        if kinds.is_empty() && !rule.is_incomplete {
            for example in rule.matches.iter().filter(|text| !bench.matches(candidate, text)) {
                kinds.push(MistakeKind::ExampleMissed {
                    name: rule.name.clone(),
                    example: example.clone(),
                });
            }
            for example in rule.misses.iter().filter(|text| bench.matches(candidate, text)) {
                kinds.push(MistakeKind::ExampleMatched {
                    name: rule.name.clone(),
                    example: example.clone(),
                });
            }
        }
        for kind in kinds {
            mistakes.push(Mistake { file: source.path.clone(), line: rule.position.line, kind });
        }
    }
    mistakes
}

struct Bench<'a> {
    guard: &'a Guard,
    project: &'a str,
    candidates: &'a [AllowCandidate<'a>],
}

impl Bench<'_> {
    /// Whether a rule matches an example, which is read as the kind of thing that the rule is about.
    fn matches(&self, candidate: &AllowCandidate, example: &str) -> bool {
        let conditions = candidate.conditions;
        let is_match = |expressions: &[Expression]| {
            any_matches(expressions, &[example], &Budget::default()).unwrap_or(false)
        };
        let as_command = json!({ "command": example });
        let as_path = json!({ "file_path": example });
        if !conditions.prompt.is_empty() {
            return is_match(&conditions.prompt);
        }
        if conditions.command.is_some() {
            return self.holds(candidate, "Bash", &as_command);
        }
        if !conditions.content.is_empty() {
            return self.follow("Bash", &as_command, |judge| match &conditions.write {
                _ if !judge.effects.additions.is_empty() => {
                    self.holds(candidate, "Bash", &as_command)
                }
                Some(paths) if looks_like_path(example) => {
                    self.follow("Write", &as_path, |judge| {
                        let call = Call { tool: "Write", input: &as_path };
                        let trial = ConditionTrial { judge, call, branches: &Branches::default() };
                        judge.effects.files.iter().any(|file| trial.selects(paths, file))
                    })
                }
                _ => is_match(&conditions.content),
            });
        }
        if conditions.read.is_some() || conditions.write.is_some() {
            let has_files = |judge: &Judge| !judge.effects.files.is_empty();
            if example.contains(' ')
                && self.follow("Bash", &as_command, has_files)
                && !self.is_spaced_path(example)
            {
                return self.holds(candidate, "Bash", &as_command);
            }
            let tool = if conditions.write.is_some() { "Write" } else { "Read" };
            return self.holds(candidate, tool, &as_path);
        }
        if conditions.input.is_empty() {
            conditions.is_for_tool(example)
        } else {
            is_match(&conditions.input)
        }
    }

    /// Whether a text with spaces starts as a path does, and not as a command.
    fn is_spaced_path(&self, example: &str) -> bool {
        let first = example.split(' ').next().unwrap_or(example);
        first.contains('/') && !Path::new(self.project).join(first).is_file()
    }

    fn holds(&self, candidate: &AllowCandidate, tool: &str, input: &Value) -> bool {
        let call = Call { tool, input };
        let rule = candidate.entry.rule;
        self.follow(tool, input, |judge| {
            if rule.action != Action::Allow {
                let trial = ConditionTrial { judge, call, branches: &Branches::default() };
                return !trial.hits(candidate.conditions).is_empty();
            }
            // The file's other `allow` rules may cover the rest of a line.
            let others = self.candidates.iter().filter(|other| {
                other.entry.rule.action == Action::Allow && other.conditions.is_for_tool(tool)
            });
            let allowing: Vec<_> = std::iter::once(candidate).chain(others).copied().collect();
            covering_rules(judge, call, &allowing).is_some_and(|names| names.contains(&rule.name))
        })
    }

    fn follow(&self, tool: &str, input: &Value, test: impl FnOnce(&Judge) -> bool) -> bool {
        let budget = Budget::default();
        test(&tools::follow(Judge::new(self.guard, &budget, self.project), tool, input))
    }
}

fn looks_like_path(example: &str) -> bool {
    let is_in_path = |c: char| c.is_alphanumeric() || "/._-~@+[]".contains(c);
    example.contains(['/', '.']) && example.chars().all(is_in_path)
}
