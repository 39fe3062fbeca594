//! Telling a slip of the hand from another word.

/// The candidate that `word` was probably meant to be, whatever its case and punctuation.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = fold(word);
    let allowed = match word.len() {
        0..=3 => 0,
        4..=8 => 1,
        _ => 2,
    };
    let measure = |candidate: &'a str| {
        let folded = fold(candidate);
        let is_near = folded.len().abs_diff(word.len()) <= allowed;
        is_near.then(|| (strsim::osa_distance(&word, &folded), candidate))
    };
    let best = candidates.into_iter().filter_map(measure).min_by_key(|(distance, _)| *distance);
    best.filter(|(distance, _)| *distance <= allowed).map(|(_, candidate)| candidate)
}

/// A word in lower case and without punctuation.
pub fn fold(word: &str) -> String {
    word.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `text` holds any of the `phrases`, which are in lower case and separated by `|`.
pub fn mentions(text: &str, phrases: &str) -> bool {
    let text = text.to_ascii_lowercase();
    phrases.split('|').any(|phrase| text.contains(phrase))
}

/// Text from a checked file as it appears in a message: short, and in backticks.
pub fn quoted(text: &str) -> String {
    format!("`{}`", hookwright_engine::text::abridge(text, 80))
}

/// Whether a message tells its reader that something is being refused.
pub fn is_refusal(text: &str) -> bool {
    let phrases = "blocked|blocking|block:|refus|reject|forbid|prohibit|not allowed|not permitted|\
                   disallow|is protected|protected file|protected branch|dangerous|do not |\
                   must not|before stopping|before finishing|before commit|keep working";
    mentions(text, phrases) || mentions(text, "denied") && !mentions(text, "permission denied")
}
