//! Trying the policy's lists and house rules on the record of a call.

mod added;
mod allow;
mod branch;
mod conditions;
mod examples;
mod inside;
mod remedy;
mod rewrite;

use serde_json::Value;

pub(crate) use added::TextChange;
pub(crate) use allow::allow;
pub(crate) use conditions::Conditions;
pub(crate) use examples::check_rules;
pub(crate) use remedy::remedy;
pub(crate) use rewrite::{Rewritten, rewrite};

use self::branch::Branches;
use self::conditions::{ConditionTrial, Hit};
use super::pattern::Unanswerable;
use super::{Action, HouseRule, List, RuleInPolicy, Scope};
use crate::budget::Budget;
use crate::judge::Judge;
use crate::objection::Ground;
use crate::{Examination, Guard, Notice, Rule};

/// A tool call as the agent makes it.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub tool: &'a str,
    pub input: &'a Value,
}

/// Raises the objections of the `deny` and `ask` rules and lists, and returns the reminders.
pub(crate) fn enforce(judge: &mut Judge, call: Call) -> Vec<Notice> {
    let policy = &judge.guard.policy;
    let branches = Branches::default();
    // The files inside what the call removes are on record only while the policy is tried.
    let named = judge.effects.files.len();
    if policy.protects_paths() {
        let reached = inside::reached_files(judge);
        judge.effects.files.extend(reached);
    }
    let mut reminders = Vec::new();
    for (order, (entry, conditions)) in policy.house_rules().enumerate() {
        if entry.rule.action.loosens() {
            continue;
        }
        let hits = ConditionTrial { judge, call, branches: &branches }.hits(conditions);
        if hits.is_empty() {
            continue;
        }
        let ground = ground(entry, order);
        if entry.rule.action == Action::Remind {
            let counts = |hit: &Hit| {
                hit.doubt.is_none() && !judge.is_excepted(&ground, &hit.site, hit.path.as_deref())
            };
            if hits.iter().any(counts) {
                reminders.push(notice(entry.rule));
            }
            continue;
        }
        for hit in hits {
            object(judge, entry, &ground, &hit);
        }
    }
    for list in &policy.lists {
        enforce_list(judge, list);
    }
    judge.effects.files.truncate(named);
    reminders
}

fn object(judge: &mut Judge, entry: RuleInPolicy, ground: &Ground, hit: &Hit) {
    let place = format!("{}:{}", entry.source.path.display(), entry.rule.position.line);
    let cause = match &hit.doubt {
        // The call is asked about for being past the limit.
        Some(Unanswerable::OverBudget) => return,
        Some(Unanswerable::Invalid(mistake)) => format!("{place}: {mistake}"),
        None if entry.rule.is_incomplete => {
            format!("{place}: `hookwright check` shows the mistake")
        }
        None => return judge.raise(ground, &hit.site, hit.path.as_deref(), &hit.deed),
    };
    let advice = format!("The rule needs repair. {cause}");
    let ground = Ground { rule: Rule::PolicyAsk, advice: &advice, ..*ground };
    judge.raise(
        &ground,
        &hit.site,
        hit.path.as_deref(),
        "may break this rule, which has a mistake",
    );
}

fn enforce_list(judge: &mut Judge, list: &List) {
    let ground = Ground { is_managed: list.is_managed, ..Ground::built_in(list.rule) };
    let file_name = if list.is_managed { "the managed policy" } else { "hookwright.toml" };
    let mut hits = Vec::new();
    for command in &judge.effects.commands {
        if list.commands.finds(command, judge.budget) {
            hits.push(Hit::of_command(command, format!("matches a command listed in {file_name}")));
        }
    }
    for file in &judge.effects.files {
        let is_listed = conditions::is_in(judge, file, &list.unreadable)
            || (file.access.changes() && conditions::is_in(judge, file, &list.unwritable));
        if is_listed {
            let deed =
                format!("would {} {}, which {file_name} protects", file.access.verb(), file.real);
            hits.push(Hit::of_file(file, deed));
        }
    }
    for hit in hits {
        judge.raise(&ground, &hit.site, hit.path.as_deref(), &hit.deed);
    }
}

/// Tries the rules about prompts. A prompt cannot be asked about, so `ask` refuses it too.
pub(crate) fn examine_prompt(guard: &Guard, prompt: &str, cwd: &str) -> Examination {
    let budget = Budget::default();
    let judge = Judge::new(guard, &budget, cwd);
    let site = judge.site();
    let branches = Branches::default();
    let mut examination = Examination::default();
    for (order, (entry, conditions)) in guard.policy.house_rules().enumerate() {
        let ground = ground(entry, order);
        // A broken rule stops no prompt, because the user may be asking for its repair.
        if conditions.prompt.is_empty()
            || entry.rule.is_incomplete
            || !conditions.is_on_branch(|| branches.at(&judge, cwd, 0))
            || judge.is_excepted(&ground, &site, None)
        {
            continue;
        }
        let deed = match conditions::any_matches(&conditions.prompt, &[prompt], &budget) {
            Ok(true) => "matches this rule",
            Err(Unanswerable::OverBudget) => "is too long to be checked against this rule",
            Ok(false) | Err(Unanswerable::Invalid(_)) => continue,
        };
        if entry.rule.action == Action::Remind {
            examination.reminders.push(notice(entry.rule));
        } else if examination.verdict.is_none() {
            let advice = entry.rule.message.as_deref().unwrap_or("Change it, and send it again.");
            examination.verdict = Some(Ground { advice, ..ground }.verdict("the prompt", deed));
        }
    }
    examination
}

fn ground(entry: RuleInPolicy<'_>, order: usize) -> Ground<'_> {
    let rule = if entry.rule.action == Action::Ask { Rule::PolicyAsk } else { Rule::PolicyDeny };
    Ground {
        rule,
        name: &entry.rule.name,
        advice: entry.rule.message.as_deref().unwrap_or(rule.advice()),
        is_managed: entry.source.scope == Scope::Managed,
        order: Some(order),
    }
}

pub(crate) fn notice(rule: &HouseRule) -> Notice {
    let message = rule.message.as_deref().unwrap_or_default().trim().replace("\r\n", "\n");
    Notice { rule: rule.name.clone(), message }
}
