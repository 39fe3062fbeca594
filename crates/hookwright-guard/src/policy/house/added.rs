//! Telling the text that a call adds to a file from the text that was there already.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use hookwright_base::files;

use crate::budget::{Budget, COPIED_BYTES, LOOKUP};
use crate::effects::{Addition, Location, Replaces};
use crate::judge::Judge;
use crate::policy::pattern::{Expression, Unanswerable};

/// The size of the largest file that is compared. All text put into a larger one counts as added.
const MAX_FILE_BYTES: usize = 16 << 20;
/// How many bytes on each side of a match tell it from the others.
const SURROUNDINGS: usize = 200;

/// A file, or a piece of one, before and after an [`Addition`].
#[derive(Debug, Clone)]
pub(crate) struct TextChange {
    before: String,
    /// `None` if it is just the addition's own text.
    after: Option<String>,
}

/// Whether an expression has a match after the addition that it did not have before.
pub(super) fn adds_match(
    addition: &Addition,
    expressions: &[Expression],
    judge: &Judge,
) -> Result<bool, Unanswerable> {
    let budget = judge.budget;
    let change = || addition.change.get_or_init(|| TextChange::of(addition, judge));
    for expression in expressions {
        // An edit can complete a match with the text around it, so there the whole file counts.
        let after = match addition.replaces {
            Replaces::Text(_) => change().after.as_deref().unwrap_or(&addition.text),
            Replaces::Nothing | Replaces::Everything => &addition.text,
        };
        if !expression.is_match(after, budget)? {
            continue;
        }
        let before = &change().before;
        if !expression.is_match(before, budget)? {
            return Ok(true);
        }
        let old = Match::all(before, expression, budget)?;
        let new = Match::all(after, expression, budget)?;
        if has_new(old, new) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl TextChange {
    fn of(addition: &Addition, judge: &Judge) -> TextChange {
        let budget = judge.budget;
        let read = || {
            let (Location::Exact(path), None) = (addition.file.location(), judge.past) else {
                return None;
            };
            let bytes = files::read(path, MAX_FILE_BYTES).ok()?;
            budget.spend(LOOKUP + bytes.len() / COPIED_BYTES);
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        match &addition.replaces {
            Replaces::Nothing => TextChange { before: String::new(), after: None },
            Replaces::Everything => TextChange { before: read().unwrap_or_default(), after: None },
            Replaces::Text(old) => match read() {
                Some(before) if !old.is_empty() && before.contains(old.as_str()) => {
                    // An edit names a text that occurs once, unless it replaces every copy.
                    let copies = before.matches(old.as_str()).count();
                    let is_affordable = budget.spend(copies.saturating_mul(addition.text.len()));
                    let after = is_affordable.then(|| before.replace(old, &addition.text));
                    TextChange { before, after }
                }
                _ => TextChange { before: old.clone(), after: None },
            },
        }
    }
}

/// A match, and what tells it from others. The texts are trimmed, so indenting changes nothing.
struct Match<'a> {
    text: Cow<'a, str>,
    /// The rest of its line on each side.
    sides: [&'a str; 2],
    /// The lines before and after.
    neighbours: [&'a str; 2],
}

impl<'a> Match<'a> {
    fn all(
        text: &'a str,
        expression: &Expression,
        budget: &Budget,
    ) -> Result<Vec<Self>, Unanswerable> {
        Ok(expression.find_all(text, budget)?.into_iter().map(|at| Match::new(text, at)).collect())
    }

    fn new(text: &'a str, at: Range<usize>) -> Self {
        let start = text.ceil_char_boundary(at.start.saturating_sub(SURROUNDINGS));
        let end = text.floor_char_boundary(at.end + SURROUNDINGS);
        let mut before = text[start..at.start].rsplit('\n').map(str::trim);
        let mut after = text[at.end..end].split('\n').map(str::trim);
        let sides = [before.next(), after.next()].map(Option::unwrap_or_default);
        let neighbours = [before.next(), after.next()].map(Option::unwrap_or_default);
        let own = text[at].trim();
        let text = if own.contains('\r') { own.replace('\r', "").into() } else { own.into() };
        Match { text, sides, neighbours }
    }
}

/// Whether one of the `new` matches is none of the `old`. It is an old one if it has the same line,
/// wherever that has moved to, or if its line was edited in place: between the same neighbours.
fn has_new<'a>(mut old: Vec<Match<'a>>, mut new: Vec<Match<'a>>) -> bool {
    pair_off(&mut old, &mut new, |found| (found.text.clone(), found.sides));
    pair_off(&mut old, &mut new, |found| (found.text.clone(), found.neighbours));
    for side in [0, 1] {
        // One neighbour is enough, but not a blank line or a lone bracket, which are everywhere.
        let is_telling = |found: &Match| found.neighbours[side].len() > 3;
        let (mut telling, others): (Vec<_>, Vec<_>) = old.into_iter().partition(is_telling);
        pair_off(&mut telling, &mut new, |found| (found.text.clone(), found.neighbours[side]));
        telling.extend(others);
        old = telling;
    }
    !new.is_empty()
}

/// Takes from both lists each pair of matches that have the same key.
fn pair_off<'a, Key: Hash + Eq>(
    old: &mut Vec<Match<'a>>,
    new: &mut Vec<Match<'a>>,
    key: impl Fn(&Match<'a>) -> Key,
) {
    let mut unpaired: HashMap<Key, Vec<Match>> = HashMap::new();
    for found in old.drain(..) {
        unpaired.entry(key(&found)).or_default().push(found);
    }
    new.retain(|found| unpaired.get_mut(&key(found)).and_then(Vec::pop).is_none());
    old.extend(unpaired.into_values().flatten());
}
