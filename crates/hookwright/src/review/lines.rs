//! Units and scripts as lines, each in the form that is shown and the form that may be stored.

use hookwright_base::secrets::Masker;
use hookwright_engine::Context;
use hookwright_engine::trust::{self, ProjectFile, Unit};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::builtin::invocation::Invocation;
use crate::program::PROGRAM;

const HIDDEN: &str = "***";
/// How many characters of a line are stored.
const KEPT: usize = 500;

pub struct ReviewLine {
    pub shown: String,
    pub kept: Kept,
    /// The file that it names, if it is one of a unit's `runs` lines.
    pub file: Option<String>,
}

/// A line without its secrets. One that lost anything has a digest, so that a change still shows.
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

impl ReviewLine {
    fn new(whole: String, masked: String) -> Self {
        let kept = if masked == whole {
            Kept::Whole(masked)
        } else {
            Kept::Masked { text: masked, digest: trust::digest(&whole) }
        };
        Self { shown: whole, kept, file: None }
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
pub fn of_unit(unit: &Unit, masker: &Masker, context: &Context) -> Vec<ReviewLine> {
    let mut lines = Vec::new();
    if unit.definition.is_null() {
        return lines;
    }
    let name = if unit.name == "env" || !unit.definition.is_object() { &*unit.name } else { "" };
    add_fields(name, &unit.definition, masker, &mut lines);
    if let Some(title) = built_in(unit, context)
        && let Some(line) = lines.iter_mut().find(|line| line.shown.starts_with("command: "))
    {
        line.shown = format!("command: {title}");
    }
    for file in &unit.files {
        let link = file.link.as_ref().map(|to| format!(", a link to {to}")).unwrap_or_default();
        let mode = if file.cannot_execute { ", which is not executable" } else { "" };
        let text = format!("runs {}{link}{mode}", file.name);
        lines.push(ReviewLine {
            file: Some(file.name.clone()),
            ..ReviewLine::new(text.clone(), text)
        });
    }
    lines
}

/// The short form of a command that does nothing but run a built-in of the hookwright on the `PATH`.
fn built_in(unit: &Unit, context: &Context) -> Option<String> {
    let command = unit.definition["command"].as_str()?;
    if unit.definition.get("args").is_some() || command.contains('\n') {
        return None;
    }
    let invocation = Invocation::read(command, None, &context.home)?;
    (invocation.program == PROGRAM).then(|| format!("{PROGRAM} hook {}", invocation.title()))
}

fn add_fields(path: &str, value: &Value, masker: &Masker, lines: &mut Vec<ReviewLine>) {
    if let Value::Object(fields) = value {
        let dot = if path.is_empty() { "" } else { "." };
        for (name, field) in fields {
            add_fields(&format!("{path}{dot}{name}"), field, masker, lines);
        }
        return;
    }
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_secret = path.split('.').rev().skip(1).any(|part| matches!(part, "env" | "headers"));
    for (index, text) in text.split('\n').enumerate() {
        let label = if index == 0 { format!("{path}: ") } else { "    ".to_owned() };
        lines.push(if is_secret {
            ReviewLine::secret(&label, text, masker)
        } else if path == "url"
            && let Some(site) = site_before_path(text)
        {
            // The path of a webhook is often its password.
            let site = masker.excerpt(site, KEPT);
            ReviewLine::new(format!("{label}{text}"), format!("{label}{site}{HIDDEN}"))
        } else {
            ReviewLine::free_text(format!("{label}{text}"), masker)
        });
    }
}

/// A URL up to its path or query, if it has either.
fn site_before_path(url: &str) -> Option<&str> {
    let (_, tail) = url.split_once("://")?.1.split_once(['/', '?'])?;
    if tail.is_empty() { None } else { url.strip_suffix(tail) }
}

/// A script's lines. In a file such as `.env`, every value is taken for a secret.
pub fn of_file(file: &ProjectFile, masker: &Masker) -> Vec<ReviewLine> {
    let name = file.name.rsplit('/').next().unwrap_or_default();
    let holds_variables = name.split('.').any(|part| matches!(part, "env" | "envrc"));
    let line = |text: &str| match text.find('=') {
        Some(at) if holds_variables => ReviewLine::secret(&text[..=at], &text[at + 1..], masker),
        None if holds_variables && !text.is_empty() => ReviewLine::secret("", text, masker),
        _ => ReviewLine::free_text(text.into(), masker),
    };
    file.text.iter().flat_map(|text| text.split_terminator('\n')).map(line).collect()
}
