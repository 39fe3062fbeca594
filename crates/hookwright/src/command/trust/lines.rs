//! Units and scripts as lines, each in the form that is shown and the form that may be stored.

use hookwright_base::secrets::Masker;
use hookwright_engine::trust::{self, ProjectFile, Unit};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const HIDDEN: &str = "***";
/// How many characters of a line are stored.
const KEPT: usize = 500;

pub struct Line {
    pub shown: String,
    pub kept: Kept,
}

/// A line without its secrets. The digest, of a line that lost anything, lets a change be seen.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Kept {
    Whole(String),
    Masked { text: String, digest: String },
}

impl Kept {
    pub fn text(&self) -> &str {
        let (Self::Whole(text) | Self::Masked { text, .. }) = self;
        text
    }
}

impl Line {
    fn new(whole: String, masked: String) -> Self {
        let kept = match masked == whole {
            true => Kept::Whole(masked),
            false => Kept::Masked { text: masked, digest: trust::digest(&whole) },
        };
        Self { shown: whole, kept }
    }

    fn free_text(text: String, masker: &Masker) -> Self {
        let masked = masker.excerpt(&text, KEPT);
        Self::new(text, masked)
    }

    /// A variable or a header, whose value is never stored. It is shown unless it is a plain
    /// token, since masking anything else could hide an address or a command from its reviewer.
    fn secret(label: &str, value: &str, masker: &Masker) -> Self {
        let mut line = Self::new(format!("{label}{value}"), format!("{label}{HIDDEN}"));
        let token = value.trim_matches(['"', '\'']).trim_start_matches("Bearer ");
        let is_plain = token.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=.".contains(c));
        if is_plain && masker.excerpt(&line.shown, usize::MAX) != line.shown {
            line.shown = line.kept.text().into();
        }
        line
    }
}

/// A unit's definition, a field to a line, and the names of the files that it runs.
pub fn of_unit(unit: &Unit, masker: &Masker) -> Vec<Line> {
    let mut lines = Vec::new();
    let name = if unit.name == "env" || !unit.definition.is_object() { &*unit.name } else { "" };
    if !unit.definition.is_null() {
        add_fields(name, &unit.definition, masker, &mut lines);
        lines.extend(unit.files.iter().map(|file| {
            let link = file.link.as_ref().map(|to| format!(", a link to {to}")).unwrap_or_default();
            let mode = if file.cannot_execute { ", which is not executable" } else { "" };
            let text = format!("runs {}{link}{mode}", file.name);
            Line::new(text.clone(), text)
        }));
    }
    lines
}

fn add_fields(path: &str, value: &Value, masker: &Masker, lines: &mut Vec<Line>) {
    if let Value::Object(fields) = value {
        let dot = if path.is_empty() { "" } else { "." };
        return fields
            .iter()
            .for_each(|(name, it)| add_fields(&format!("{path}{dot}{name}"), it, masker, lines));
    }
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_secret = path.split('.').rev().skip(1).any(|part| matches!(part, "env" | "headers"));
    let mut label = format!("{path}: ");
    for text in text.split('\n') {
        lines.push(
            match text.split_once("://").and_then(|(_, rest)| rest.split_once(['/', '?'])) {
                _ if is_secret => Line::secret(&label, text, masker),
                // The path of a webhook is often its password.
                Some((_, tail)) if path == "url" && !tail.is_empty() => {
                    let site = masker.excerpt(text.strip_suffix(tail).unwrap_or_default(), KEPT);
                    Line::new(format!("{label}{text}"), format!("{label}{site}{HIDDEN}"))
                }
                _ => Line::free_text(format!("{label}{text}"), masker),
            },
        );
        label = "    ".into();
    }
}

/// A script's lines. In a file such as `.env`, every value is taken for a secret.
pub fn of_file(file: &ProjectFile, masker: &Masker) -> Vec<Line> {
    let name = file.name.rsplit('/').next().unwrap_or_default();
    let holds_variables = name.split('.').any(|part| matches!(part, "env" | "envrc"));
    let line = |text: &str| match text.find('=') {
        Some(at) if holds_variables => Line::secret(&text[..=at], &text[at + 1..], masker),
        None if holds_variables && !text.is_empty() => Line::secret("", text, masker),
        _ => Line::free_text(text.into(), masker),
    };
    file.text.iter().flat_map(|text| text.split_terminator('\n')).map(line).collect()
}
