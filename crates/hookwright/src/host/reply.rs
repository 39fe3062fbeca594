//! Building replies that say no more than they must, since a field too many can void one.

use serde_json::Value;

/// An object of the members that are neither `null` nor empty objects.
pub fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let is_said = |value: &Value| {
        !value.is_null() && value.as_object().is_none_or(|members| !members.is_empty())
    };
    members.into_iter().filter(|(_, value)| is_said(value)).collect()
}

/// Claude Code's `hookSpecificOutput`, which other hosts borrow, or `null` with nothing to say.
pub fn specific<const N: usize>(event: &str, members: [(&str, Value); N]) -> Value {
    let mut output = object(members);
    if output.as_object().is_some_and(|members| !members.is_empty()) {
        output["hookEventName"] = event.into();
        return output;
    }
    Value::Null
}
