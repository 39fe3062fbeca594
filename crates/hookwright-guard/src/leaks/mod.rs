//! Keeps the values of secrets out of the conversation and out of git.
//!
//! The rest of the guard knows secrets by their files' names. This part knows them by value.

mod known;
mod output;
mod prompt;
pub(crate) mod variables;
mod writes;

pub use self::output::MaskedOutput;
use crate::budget::Budget;
use crate::judge::Judge;
use crate::objection::Ground;
use crate::{Guard, Rule};

/// How every mask starts. The secret's label and `]` follow.
const MASK_START: &str = "[hookwright-masked:";

impl Guard {
    /// Whether the policy has an exception to `rule` that names no path and no command.
    fn excepts_everywhere(&self, rule: Rule) -> bool {
        let budget = Budget::default();
        let judge = Judge::new(self, &budget, "/");
        judge.is_excepted(&Ground::built_in(rule), &judge.site(), None)
    }
}

/// What the model sees in place of the secret with this label.
fn mask_for(label: &str) -> String {
    format!("{MASK_START}{}]", plain_label(label))
}

/// A label comes from a file of the project, so it is cut down to what a name is made of.
fn plain_label(label: &str) -> String {
    const LONGEST: usize = 64;
    let plain: String = label.chars().filter(|&c| is_in_label(c)).take(LONGEST).collect();
    if plain.is_empty() { "secret".to_owned() } else { plain }
}

fn is_in_label(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// The masks in a text.
fn masks_in(text: &str) -> impl Iterator<Item = &str> {
    memchr::memmem::find_iter(text.as_bytes(), MASK_START).filter_map(|start| {
        let label = &text[start + MASK_START.len()..];
        let after = label.trim_start_matches(is_in_label);
        let is_whole = after.len() < label.len() && after.starts_with(']');
        is_whole.then(|| &text[start..=text.len() - after.len()])
    })
}

/// Every string in a JSON value.
fn strings_in(value: &serde_json::Value) -> Vec<&str> {
    let mut strings = Vec::new();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            serde_json::Value::String(text) => strings.push(text.as_str()),
            serde_json::Value::Array(items) => pending.extend(items),
            serde_json::Value::Object(fields) => pending.extend(fields.values()),
            _ => {}
        }
    }
    strings
}
