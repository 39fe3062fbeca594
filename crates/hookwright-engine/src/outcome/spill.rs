//! Moves text that is too long for the model into a file.

use std::io::{self, Write};
use std::path::PathBuf;

use super::{Outcome, Warning};
use crate::limits;
use hookwright_base::text;

/// How many characters of the start the model gets.
const PREVIEW: usize = 2000;

/// Replaces each long text with its start and the path of a file in `directory` that holds it all.
///
/// A reason keeps its end too, which is where a failed command says what went wrong.
pub(crate) fn spill(outcome: &mut Outcome, directory: impl Fn() -> io::Result<PathBuf>) {
    let is_long = |text: &&mut String| {
        text.len() > limits::MODEL_TEXT && text.encode_utf16().nth(limits::MODEL_TEXT).is_some()
    };
    for text in outcome.to_model.iter_mut().filter(is_long) {
        let path = match directory().and_then(|directory| save(text, directory)) {
            Ok(path) => path,
            Err(error) => {
                outcome.warnings.push(Warning::new(format!(
                    "cannot save a hook's long text, so it is passed whole: {error}"
                )));
                continue;
            }
        };
        let start = text::abridge(text, PREVIEW);
        let notice =
            format!("[The text is {} bytes long. All of it is in {}]", text.len(), path.display());
        if let Some(reason) = outcome.reasons.iter_mut().find(|reason| *reason == text) {
            let end = &text[text.char_indices().nth_back(PREVIEW).map_or(0, |(at, _)| at)..];
            *reason = format!("{start}\n{notice}\n…{end}");
            text.clone_from(reason);
        } else {
            *text = format!("{start}\n{notice}");
        }
    }
}

fn save(text: &str, directory: PathBuf) -> io::Result<PathBuf> {
    let mut file =
        tempfile::Builder::new().prefix("output-").suffix(".txt").tempfile_in(directory)?;
    file.write_all(text.as_bytes())?;
    Ok(file.keep()?.1)
}
