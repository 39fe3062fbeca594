//! Short-lived notes from one run of the bridge to another, in one small file.
//!
//! A note only ever saves a run of the hooks. If the file cannot be used, they run.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io};

use hookwright_engine::{Context, files};

use super::setup::Scope;

const FILE: &str = "bridge-notes.v1";
/// How many notes are kept for a reader that may never come.
const KEPT: usize = 256;

/// Whether the bridge of the other scope has already taken this input. If not, this one takes it.
///
/// A host runs both when both are installed, but neither can know that the host trusts the other.
pub fn is_taken(context: &Context, scope: Scope, input: impl Hash) -> bool {
    let (theirs, ours) = (key((scope.other(), &input)), key((scope, &input)));
    update(context, Some(theirs), Some(ours))
}

/// Notes the text with which a hook keeps the agent going. Some hosts submit it as a prompt.
pub fn expect_echo(context: &Context, session: &str, text: &str) {
    update(context, None, Some(key((session, text.trim()))));
}

/// Whether a prompt is such a text, and so not the user's.
pub fn is_echo(context: &Context, session: &str, prompt: &str) -> bool {
    context.state_dir.join(FILE).exists()
        && update(context, Some(key((session, prompt.trim()))), None)
}

fn key(about: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    about.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

/// Takes the note `wanted` and says so, or else leaves the note `left`.
fn update(context: &Context, wanted: Option<String>, left: Option<String>) -> bool {
    let path = context.state_dir.join(FILE);
    let attempt = || -> io::Result<bool> {
        files::create_private_dir(&context.state_dir)?;
        let _lock = files::lock(&path)?;
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        let mut notes: Vec<_> = text.lines().collect();
        let found = notes.iter().position(|note| Some(*note) == wanted.as_deref());
        match found {
            Some(index) => drop(notes.remove(index)),
            None => notes.extend(left.as_deref()),
        }
        fs::write(&path, notes[notes.len().saturating_sub(KEPT)..].join("\n"))?;
        Ok(found.is_some())
    };
    attempt().unwrap_or(false)
}
