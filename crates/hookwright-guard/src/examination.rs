//! The way of a call through the guard: it is followed, rewritten, and put to the policy.

use serde_json::Value;

use crate::budget::Budget;
use crate::effects::Effects;
use crate::judge::Judge;
use crate::objection::{Ground, Objection, Remedy, Verdict};
use crate::policy::house::{self, Call, Rewritten};
use crate::{Action, Decision, Guard, Rule, tools};

/// What a call or a prompt does, and what the guard makes of it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Examination {
    /// The gravest objection, if there is one.
    pub verdict: Option<Verdict>,
    /// How the user could overrule all objections.
    pub remedy: Remedy,
    /// What the call does, after any rewrite.
    pub effects: Effects,
    /// The command line to run in the place of the call's own.
    pub rewrite: Option<Rewrite>,
    /// The rules that together let the call skip the agent's prompt. It is empty if none do.
    pub allowed_by: Vec<String>,
    /// The `remind` rules that hold.
    pub reminders: Vec<Notice>,
    /// The names of all house rules that hold for a call, whatever the verdict.
    pub rules_held: Vec<String>,
    /// Whether an `allow` or `rewrite` rule would have applied, had it been approved.
    pub misses_approval: bool,
}

/// A command line that house rules have changed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewrite {
    /// The new line.
    pub command: String,
    /// The rules that changed it, in order.
    pub rules: Vec<Notice>,
}

impl Rewrite {
    /// The verdict for where the call cannot be changed.
    pub fn as_refusal(&self) -> Verdict {
        let advice = format!("Run this instead: {}", self.command);
        let name = self.rules.first().map_or("", |notice| &notice.rule);
        let ground = Ground { name, advice: &advice, ..Ground::built_in(Rule::PolicyDeny) };
        ground.verdict("the command", "matches this rule")
    }
}

/// What a house rule has to tell the model.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Notice {
    /// The rule's name.
    pub rule: String,
    /// Its message, which may be empty.
    pub message: String,
}

/// What is known of how things were when a past call was made.
///
/// The files may since have got the call's own changes, so they are not compared with it.
#[derive(Debug, Clone, Default)]
pub struct Past {
    /// The git branch in the directory of the call.
    pub branch: Option<String>,
}

pub(crate) fn examine(guard: &Guard, call: Call, cwd: &str, past: Option<&Past>) -> Examination {
    let Call { tool, input } = call;
    let budget = Budget::default();
    let follow = |input: &Value| {
        tools::follow(Judge { past, ..Judge::new(guard, &budget, cwd) }, tool, input)
    };
    let mut examination = Examination::default();
    let mut input = std::borrow::Cow::Borrowed(input);
    let mut judge = follow(&input);
    // The objections to earlier forms of the line that no rewrite takes away.
    let mut lasting = Vec::new();

    for (order, (entry, conditions)) in guard.policy.house_rules().enumerate() {
        if entry.rule.action != Action::Rewrite {
            continue;
        }
        let call = Call { tool, input: &input };
        match house::rewrite(&mut judge, call, order, entry, conditions) {
            Rewritten::No => {}
            Rewritten::AwaitsApproval => examination.misses_approval = true,
            Rewritten::Into(line) => {
                house::enforce(&mut judge, call);
                lasting.extend(judge.objections.all.into_iter().filter(|old| outlasts(old, order)));
                input.to_mut()["command"] = line.as_str().into();
                judge = follow(&input);
                let mut rules = examination.rewrite.take().map_or(Vec::new(), |done| done.rules);
                rules.push(house::notice(entry.rule));
                examination.rewrite = Some(Rewrite { command: line, rules });
            }
        }
    }

    judge.check_masks(tool, &input);
    judge.check_additions();
    let call = Call { tool, input: &input };
    examination.reminders = house::enforce(&mut judge, call);
    let allowance = house::allow(&judge, call);
    examination.misses_approval |= allowance.misses_approval;
    judge.objections.all.splice(0..0, lasting);
    object_if_unsure(&mut judge);

    examination.verdict = judge.objections.verdict();
    if examination.verdict.is_some() {
        examination.remedy = house::remedy(&judge);
    } else {
        examination.allowed_by = allowance.rules;
    }
    let objections = judge.objections.all.iter().filter(|objection| objection.order.is_some());
    let rewrites = examination.rewrite.iter().flat_map(|rewrite| &rewrite.rules);
    let mut held: Vec<_> = objections.map(|objection| objection.verdict.name.clone()).collect();
    held.extend(rewrites.chain(&examination.reminders).map(|notice| notice.rule.clone()));
    held.extend(examination.allowed_by.iter().cloned());
    held.dedup();
    examination.rules_held = held;
    examination.effects = judge.effects;
    examination
}

/// Whether an objection to a line still stands once the rule at `order` has rewritten it.
///
/// A rewrite may well be meant to replace what would be asked about, or what a later rule refuses.
/// It is no way around a refusal that came before it, or around the managed policy.
fn outlasts(objection: &Objection, order: usize) -> bool {
    let came_before = objection.order.is_none_or(|own| own <= order);
    came_before && (objection.is_managed || objection.verdict.decision == Decision::Deny)
}

/// Asks about a call that was not checked in full.
fn object_if_unsure(judge: &mut Judge) {
    if judge.budget.is_exhausted() {
        let deed = "is too long, nests too deep or expands to too much for the guard to check";
        judge.object(Rule::Limit, deed);
    }
    if let Some(lost) = judge.guard.mistakes().iter().find(|mistake| mistake.kind.loses_rules()) {
        let advice = format!("Every call is asked about until this is repaired: {lost}");
        let ground = Ground { advice: &advice, ..Ground::built_in(Rule::Error) };
        judge.raise(&ground, &judge.site(), None, "could not be checked against all of the policy");
    }
}
