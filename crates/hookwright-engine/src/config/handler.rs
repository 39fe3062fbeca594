//! Reads one entry of a group's `hooks`.

use std::sync::OnceLock;
use std::time::Duration;

use serde_json::Value;

use super::Node;
use crate::event::HandlerType;
use crate::hook::{Action, Command, Handler, Http, McpTool, Prompt, Rule};
use crate::shape::{self, Field, Mismatch, Shape};

const TYPE: Shape = Shape::Object(&[Field::required(
    "type",
    Shape::Word(&["command", "http", "mcp_tool", "prompt", "agent"]),
)]);

/// The handler at `node`, or the first value in it that is not valid.
pub(super) fn read(node: &Node) -> Result<Handler, (&Node, Mismatch)> {
    let action = read_action(checked_type(node)?, node);
    let text = |key| node.get(key).and_then(Node::as_str);
    let asks_a_model = matches!(action, Action::Prompt(_) | Action::Agent(_));
    Ok(Handler {
        rule: text("if").filter(|rule| !rule.is_empty()).map(Rule::new),
        timeout: node.get("timeout").and_then(Node::as_f64).map(seconds),
        blocks_on_failure: text("onFailure") == Some("block") && !asks_a_model,
        status_message: text("statusMessage").map(str::to_owned),
        once: is_true(node, "once"),
        action,
    })
}

/// The type of the handler at `node`, if its fields are valid for that type.
fn checked_type(node: &Node) -> Result<HandlerType, (&Node, Mismatch)> {
    TYPE.check(node)?;
    let name = node.get("type").and_then(Node::as_str);
    let named = HandlerType::CONFIGURABLE.into_iter().find(|kind| Some(kind.name()) == name);
    let kind = named.unwrap_or(HandlerType::Command);
    shape::check_fields(kind.fields(), node)?;
    shape::check_fields(HandlerType::COMMON_FIELDS, node)?;
    Ok(kind)
}

fn read_action(kind: HandlerType, node: &Node) -> Action {
    let optional = |key| node.get(key).and_then(Node::as_str).map(str::to_owned);
    let text = |key| optional(key).unwrap_or_default();
    let texts = |key| node.get(key).map(|list| list.texts().map(str::to_owned).collect());
    let prompt = |continue_on_block| Prompt {
        prompt: text("prompt"),
        model: optional("model"),
        continue_on_block,
    };
    match kind {
        HandlerType::Command | HandlerType::Function => Action::Command(Command {
            command: text("command"),
            args: texts("args"),
            powershell: text("shell") == "powershell",
            background: is_true(node, "async") || is_true(node, "asyncRewake"),
            rewake: is_true(node, "asyncRewake"),
            direct: OnceLock::new(),
        }),
        HandlerType::Http => {
            let headers = node.get("headers").into_iter().flat_map(Node::members);
            Action::Http(Http {
                url: text("url"),
                headers: headers
                    .map(|header| (header.key.clone(), header.value.to_variable()))
                    .collect(),
                allowed_env_vars: texts("allowedEnvVars").unwrap_or_default(),
            })
        }
        HandlerType::McpTool => Action::McpTool(McpTool {
            server: text("server"),
            tool: text("tool"),
            input: node.get("input").map_or(Value::Null, Node::to_value),
        }),
        HandlerType::Prompt => Action::Prompt(prompt(is_true(node, "continueOnBlock"))),
        HandlerType::Agent => Action::Agent(prompt(true)),
    }
}

fn is_true(node: &Node, key: &str) -> bool {
    node.get(key).and_then(Node::as_bool) == Some(true)
}

/// A timeout, capped so that no deadline overflows.
fn seconds(seconds: f64) -> Duration {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    Duration::from_secs_f64(seconds.min(YEAR))
}
