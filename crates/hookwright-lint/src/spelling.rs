//! Reading what people meant by their words, and quoting them.

pub use hookwright_base::text::fold;
use hookwright_base::text::{abridge, nearest};

/// The candidate that `word` was surely meant to be, whatever its case and punctuation.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let slips = match fold(word).len() {
        0..=3 => 0,
        4..=8 => 1,
        _ => 2,
    };
    nearest(word, candidates, slips)
}

/// Whether a key is written as a remark, which JSON has no other way to hold.
pub fn is_remark(key: &str) -> bool {
    key.starts_with(['_', '$', '/', '#']) || matches!(key, "comment" | "description")
}

/// Whether `text` holds any of the `phrases`, which are in lower case and separated by `|`.
pub fn mentions(text: &str, phrases: &str) -> bool {
    let text = text.to_ascii_lowercase();
    phrases.split('|').any(|phrase| text.contains(phrase))
}

/// Text from a checked file as it appears in a message: short, and in backticks.
pub fn quoted(text: &str) -> String {
    format!("`{}`", abridge(text, 80))
}

/// Whether a message tells its reader that something is being refused.
pub fn is_refusal(text: &str) -> bool {
    let phrases = "blocked|blocking|block:|refus|reject|forbid|prohibit|not allowed|not permitted|\
                   disallow|is protected|protected file|protected branch|dangerous|do not |\
                   must not|before stopping|before finishing|before commit|keep working";
    mentions(text, phrases) || mentions(text, "denied") && !mentions(text, "permission denied")
}
