//! Masking secrets in what a tool returns, before the model sees it.

use std::collections::BTreeSet;
use std::path::Path;

use hookwright_base::secrets::{Detector, could_hold_secret};
use serde_json::Value;

use super::{known, mask_for, plain_label, strings_in};
use crate::{Guard, Rule};

/// A tool's output without its secrets.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MaskedOutput {
    /// The output, in the shape that it had.
    pub output: Value,
    /// Which secrets were in it: the names of variables and files, or kinds such as `github-token`.
    pub labels: BTreeSet<String>,
}

impl Guard {
    /// Masks the secrets in the `output` of a call that had this `input`. `None` if it has none.
    pub fn mask_output(&self, input: &Value, output: &Value, cwd: &Path) -> Option<MaskedOutput> {
        let mut texts = strings_in(output);
        if !texts.iter().any(|text| could_hold_secret(text))
            || self.excepts_everywhere(Rule::SecretInOutput)
        {
            return None;
        }
        texts.extend(["command", "file_path", "path"].iter().filter_map(|key| input[key].as_str()));
        let detector = known::detector(&self.context, cwd, &texts);
        let mut labels = BTreeSet::new();
        let output = masked(output, &detector, &mut labels)?;
        Some(MaskedOutput { output, labels })
    }
}

/// `value` with its secrets masked, if it has any. Most output has none, and is not copied.
fn masked(value: &Value, detector: &Detector, labels: &mut BTreeSet<String>) -> Option<Value> {
    match value {
        Value::String(text) => {
            let mask = |label: &str| {
                labels.insert(plain_label(label));
                mask_for(label)
            };
            detector.replace(text, mask).map(Value::String)
        }
        Value::Array(items) => {
            let changes: Vec<_> = items.iter().map(|item| masked(item, detector, labels)).collect();
            if changes.iter().all(Option::is_none) {
                return None;
            }
            Some(
                items
                    .iter()
                    .zip(changes)
                    .map(|(item, change)| change.unwrap_or_else(|| item.clone()))
                    .collect(),
            )
        }
        Value::Object(fields) if !is_media(value) => {
            let changes: Vec<_> =
                fields.values().map(|field| masked(field, detector, labels)).collect();
            if changes.iter().all(Option::is_none) {
                return None;
            }
            let pairs = fields.iter().zip(changes);
            Some(
                pairs
                    .map(|((key, field), change)| {
                        (key.clone(), change.unwrap_or_else(|| field.clone()))
                    })
                    .collect(),
            )
        }
        _ => None,
    }
}

/// Whether this is a picture or the like in Base64, which a chance match would damage.
fn is_media(value: &Value) -> bool {
    value["isImage"] == true
        || matches!(value["type"].as_str(), Some("image" | "audio" | "pdf"))
            && ["data", "file", "source"].iter().any(|key| value.get(key).is_some())
}
