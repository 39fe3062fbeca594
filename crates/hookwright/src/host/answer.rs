//! What hooks said to one input, in Claude Code's terms, before it is fitted to a host.

use hookwright_engine::reply::{Behavior, Permission, Ruling};
use hookwright_engine::{Decision, Outcome, Reply};
use serde_json::{Map, Value};

/// The part of an outcome, or of a single built-in's reply, that a host can be told.
#[derive(Debug, Default)]
pub struct HookAnswer {
    pub decision: Decision,
    pub reasons: Vec<String>,
    pub halt: bool,
    pub to_model: Vec<String>,
    pub to_user: Vec<String>,
    /// What hookwright itself has to tell the user.
    pub warnings: Vec<String>,
    pub updated_input: Option<Map<String, Value>>,
    pub updated_output: Option<Value>,
}

impl HookAnswer {
    /// The answer of PostToolBatch hooks. A block there ends the turn, which to a host is a halt.
    pub fn of_batch(outcome: Outcome) -> Self {
        Self { halt: outcome.is_refusal(), decision: Decision::None, ..Self::from(outcome) }
    }
}

impl From<Outcome> for HookAnswer {
    fn from(outcome: Outcome) -> Self {
        Self {
            decision: outcome.decision,
            reasons: outcome.reasons,
            halt: outcome.halt,
            to_model: outcome.to_model,
            to_user: outcome.to_user,
            warnings: outcome.warnings.into_iter().map(|warning| warning.message).collect(),
            updated_input: outcome.updated_input,
            updated_output: outcome.updated_output,
        }
    }
}

impl From<Reply> for HookAnswer {
    fn from(reply: Reply) -> Self {
        let (decision, reason) = decision_of(&reply);
        let reasons = Vec::from_iter(reason.map(str::to_owned));
        let specific = reply.specific.unwrap_or_default();
        let mut to_model = Vec::new();
        if decision == Decision::Block {
            to_model.extend(reasons.iter().cloned());
        }
        to_model.extend(specific.additional_context);
        Self {
            decision,
            reasons,
            halt: reply.proceed == Some(false),
            to_model,
            to_user: reply.stop_reason.into_iter().chain(reply.system_message).collect(),
            warnings: Vec::new(),
            updated_input: specific.updated_input,
            updated_output: specific.updated_tool_output.or(specific.updated_mcp_tool_output),
        }
    }
}

/// What a built-in's reply decides, and why.
pub fn decision_of(reply: &Reply) -> (Decision, Option<&str>) {
    if reply.decision == Some(Ruling::Block) {
        return (Decision::Block, reply.reason.as_deref());
    }
    let Some(specific) = &reply.specific else { return (Decision::None, None) };
    if let Some(request) = &specific.decision {
        let decision = match request.behavior {
            Behavior::Allow => Decision::Allow,
            Behavior::Deny => Decision::Block,
        };
        return (decision, request.message.as_deref());
    }
    let decision = match specific.permission_decision {
        None => Decision::None,
        Some(Permission::Allow) => Decision::Allow,
        Some(Permission::Ask) => Decision::Ask,
        Some(Permission::Defer) => Decision::Defer,
        Some(Permission::Deny) => Decision::Block,
    };
    (decision, specific.permission_decision_reason.as_deref())
}
