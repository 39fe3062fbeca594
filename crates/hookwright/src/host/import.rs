//! Built-ins that another agent starts by itself, having read Claude Code's settings.
//!
//! Such an agent gives the hook its own input and not Claude Code's. Untranslated, the guard would
//! not recognise its tools, and would let them pass.

use anyhow::Result;
use hookwright_engine::{Context, Input, Reply};
use serde_json::Value;

use super::{HookAnswer, Host, HostReply, Occurrence, Route};

/// The host and the event that an input comes from, unless it is Claude Code's own.
pub fn sender(input: &Value) -> Option<(&'static Host, &'static Route)> {
    let host = Host::all().find(|host| host.is_import.is_some_and(|test| test(input)))?;
    let route = host.route(input["hook_event_name"].as_str()?).ok()?;
    Some((host, route))
}

/// Translates a host's input, has `built_in` answer each part of it, and fits that to the host.
pub fn answer(
    host: &Host,
    route: &'static Route,
    fields: Value,
    context: &Context,
    built_in: impl Fn(&Input) -> Result<Reply>,
) -> Result<HostReply> {
    let Some(occurrence) = (host.read)(Occurrence::new(route, fields), context)? else {
        return Ok(HostReply::silent(route));
    };
    let mut answers = Vec::new();
    for input in occurrence.inputs(route) {
        answers.push(HookAnswer::from(built_in(&input?)?));
    }
    Ok(HostReply::new(host, route, &occurrence, &answers))
}
