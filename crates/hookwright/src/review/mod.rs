//! What awaits approval in a project, as text for a person, and the approving of it.

mod abilities;
mod diff;
mod history;
mod lines;
mod report;

use anyhow::Result;
use hookwright_engine::Context;
use hookwright_engine::trust::Review;

use self::history::History;
use self::report::{Report, Scripts};
use crate::terminal;

/// The most lines of scripts that are shown without being asked for.
const READABLE_LINES: usize = 150;
/// The most characters in one of those lines.
const READABLE_COLUMNS: usize = 1000;

/// How much of a review is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Each item with its files, their sizes and what it can do, and no line of any script.
    Summary,
    /// The scripts too, or their changes, if that is little enough to read. Else the summary.
    Fitting,
    /// Every line. A large review starts with its summary.
    Full,
}

/// A review as text.
pub struct Rendered {
    /// The text. It is safe for a terminal, and has styles that [`terminal::print`] can remove.
    pub text: String,
    /// Whether it leaves out scripts that [`Detail::Full`] would show.
    pub is_summary: bool,
}

/// Words all that awaits approval. A change since the last approval is shown as a diff.
pub fn render(review: &Review, context: &Context, detail: Detail) -> Rendered {
    let history = History::read(review);
    let report = Report::new(review, &history, context);
    let (lines, columns) = report.size_of_changes();
    let is_large = lines > READABLE_LINES || columns > READABLE_COLUMNS;
    let parts: &[Scripts] = match detail {
        Detail::Summary => &[Scripts::Named],
        Detail::Fitting if is_large => &[Scripts::Named],
        Detail::Fitting => &[Scripts::Changes],
        Detail::Full if is_large => &[Scripts::Named, Scripts::Whole],
        Detail::Full => &[Scripts::Whole],
    };
    Rendered { text: report.render(parts), is_summary: parts == [Scripts::Named] && lines > 0 }
}

/// Approves all that the review holds, and keeps its text so that the next change can be a diff.
pub fn approve(review: &Review, context: &Context) -> Result<()> {
    review.approve()?;
    if let Err(error) = History::save(review, context) {
        terminal::warn(&format!("the next change cannot be shown as a diff: {error}"));
    }
    Ok(())
}
