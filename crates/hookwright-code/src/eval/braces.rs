//! Brace expansion.

use crate::budget::{Budget, STEP};
use crate::text::{CLOSE, COMMA, OPEN, SOME};

/// The mark for a character that is special in braces, or else the character.
pub(super) fn mark(c: char) -> char {
    match c {
        '{' => OPEN,
        ',' => COMMA,
        '}' => CLOSE,
        _ => c,
    }
}

/// Expands the braces of text in which none is quoted.
pub fn expand_braces(text: &str, budget: &Budget) -> Vec<String> {
    expand(text.chars().map(mark).collect(), budget)
}

/// Expands marked braces, innermost first.
pub(super) fn expand(text: String, budget: &Budget) -> Vec<String> {
    let mut pending = vec![text];
    let mut done = Vec::new();
    while let Some(text) = pending.pop() {
        let Some((front, after)) = text.split_once(CLOSE) else {
            done.push(text.replace(OPEN, "{").replace(COMMA, ","));
            continue;
        };
        let (before, alternatives) = match front.rsplit_once(OPEN) {
            Some((before, inside)) => (before, alternatives(inside)),
            None => (front, vec!["}".to_owned()]),
        };
        if !budget.spend(text.len() + alternatives.len() * (STEP + before.len() + after.len())) {
            return Vec::new();
        }
        // In reverse, so that the first alternative is the first to come off the stack.
        pending.extend(alternatives.iter().rev().map(|middle| [before, middle, after].concat()));
    }
    done
}

fn alternatives(inside: &str) -> Vec<String> {
    if inside.contains(COMMA) {
        return inside.split(COMMA).map(str::to_owned).collect();
    }
    if let [from, b'.', b'.', to] = *inside.as_bytes()
        && from.is_ascii_alphabetic()
        && to.is_ascii_alphabetic()
    {
        return (from.min(to)..=from.max(to)).map(|letter| char::from(letter).into()).collect();
    }
    // One unknown name stands for a range of numbers, however long that is.
    if inside.contains("..") && inside.split("..").all(|bound| bound.parse::<i64>().is_ok()) {
        return vec![SOME.into()];
    }
    vec![format!("{{{inside}}}")]
}
