//! The lines of a unit or a script, marked by how they differ from the last approval.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::lines::{Kept, ReviewLine};

/// After this long the diff is made coarser, so that no script can stall a review.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Same,
    Added,
    Removed,
}

pub struct DiffRow {
    pub mark: Mark,
    /// Its place among the new lines, from 0. A removed line has none.
    pub index: Option<usize>,
    pub text: String,
}

/// Every line of both versions. Without an `old` one, the new lines are left unmarked.
pub fn rows(old: Option<&[Kept]>, new: &[ReviewLine]) -> Vec<DiffRow> {
    let row =
        |mark, index: usize| DiffRow { mark, index: Some(index), text: new[index].shown.clone() };
    let Some(old) = old else {
        return (0..new.len()).map(|index| row(Mark::Same, index)).collect();
    };
    // The old lines were stored without their secrets, so the new ones are compared in that form.
    let kept: Vec<Kept> = new.iter().map(|line| line.kept.clone()).collect();
    let deadline = Some(Instant::now() + PATIENCE);
    let mut rows = Vec::new();
    for change in similar::capture_diff_slices_deadline(Algorithm::Patience, old, &kept, deadline) {
        let (tag, removed, added) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            rows.extend(added.map(|index| row(Mark::Same, index)));
            continue;
        }
        for line in &old[removed] {
            rows.push(DiffRow { mark: Mark::Removed, index: None, text: line.text().to_owned() });
        }
        rows.extend(added.map(|index| row(Mark::Added, index)));
    }
    rows
}

/// The rows that a reader needs: those near a change, or all if nothing is marked.
pub fn essential(rows: &[DiffRow]) -> Vec<&DiffRow> {
    /// How many unchanged lines stand on each side of a change.
    const AROUND: usize = 3;
    let has_change = |rows: &[DiffRow]| rows.iter().any(|row| row.mark != Mark::Same);
    let is_diff = has_change(rows);
    let mut kept: Vec<&DiffRow> = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        let near = &rows[at.saturating_sub(AROUND)..rows.len().min(at + AROUND + 1)];
        // A run of blank lines could push a command off the screen.
        let is_second_blank = row.text.trim().is_empty()
            && kept.last().is_some_and(|last| last.text.trim().is_empty());
        if (!is_diff || has_change(near)) && !is_second_blank {
            kept.push(row);
        }
    }
    kept
}
