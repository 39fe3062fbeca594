//! Fills an event's input into prompts and into the arguments of MCP tools.

use serde_json::Value;

use crate::event::Input;
use hookwright_base::text::fill_placeholders;

const ARGUMENTS: &str = "$ARGUMENTS";

/// The prompt with the input in place of `$ARGUMENTS`, or else after it. `\$` is a dollar sign.
pub(super) fn prompt(template: &str, input: &Input) -> String {
    let json = String::from_utf8_lossy(input.line());
    let json = json.trim_end();
    let pieces = || template.split(r"\$");
    let filled: Vec<_> = pieces().map(|piece| piece.replace(ARGUMENTS, json)).collect();
    let filled = filled.join("$");
    if pieces().any(|piece| piece.contains(ARGUMENTS)) {
        return filled;
    }
    format!("{filled}\n\nARGUMENTS: {json}")
}

/// `template` with each `${path.in.input}` in its strings filled in. A missing path is empty.
pub(super) fn arguments(template: &Value, input: &Input) -> Value {
    match template {
        Value::String(text) => fill_placeholders(text, |path| look_up(input.value(), path)).into(),
        Value::Array(items) => items.iter().map(|item| arguments(item, input)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key, arguments(value, input))).collect()
        }
        other => other.clone(),
    }
}

fn look_up(input: &Value, path: &str) -> Option<String> {
    if !hookwright_code::shell::is_name(&path.replace('.', "_")) {
        return None;
    }
    Some(match input.pointer(&format!("/{}", path.replace('.', "/"))) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    })
}
