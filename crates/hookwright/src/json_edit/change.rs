//! What an edit did to a file.

use std::path::PathBuf;
use std::time::Duration;

use hookwright_base::secrets::Masker;
use hookwright_base::text::BOM;
use hookwright_engine::Context;
use similar::{ChangeTag, TextDiff};

use crate::terminal::{self, BOLD, DIM, GREEN, RED, paint, safe};

/// The search for the shortest diff is quadratic. After this long a longer one will do.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// A file before and after an edit. `None` is no file.
#[derive(Debug)]
pub struct Change {
    pub(super) path: PathBuf,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
}

impl Change {
    /// Whether the file was already as wanted.
    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// The file's name and the lines that changed, styled for [`terminal::print`].
    pub fn diff(&self, context: &Context) -> String {
        let note = match (&self.before, &self.after) {
            (None, _) => " (new)",
            (_, None) => " (removed)",
            _ => "",
        };
        let name = terminal::short_path(&self.path, context);
        let mut shown = format!("{}{note}\n", paint(BOLD, name));
        let before = self.before.as_deref().unwrap_or_default();
        let after = self.after.as_deref().unwrap_or_default();
        // The neighbouring lines may be the settings' `env`, and an agent may be reading.
        let masker = Masker::new(&context.env);
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
        for hunk in diff.unified_diff().context_radius(1).iter_hunks() {
            shown += &format!("{}\n", paint(DIM, hunk.header()));
            for line in hunk.iter_changes() {
                let style = match line.tag() {
                    ChangeTag::Equal => DIM,
                    ChangeTag::Delete => RED,
                    ChangeTag::Insert => GREEN,
                };
                let text = line.value().trim_start_matches(BOM).trim_end();
                let text = format!("{}{}", line.tag(), masker.mask(text).replace('\t', "    "));
                shown += &format!("{}\n", paint(style, safe(&text)));
            }
        }
        shown
    }
}
