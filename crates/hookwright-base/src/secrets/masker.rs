//! Hiding secrets in what hookwright prints and stores: by their value, their shape, or the name
//! before them.

use std::ffi::OsStr;

use super::values::{self, SHORTEST_VALUE};
use super::{Detector, has_token_prefix, may_name_secret, names_secret, scan};
use crate::text;

/// What stands in the place of a secret.
pub const MASK: &str = "***";
/// From this length a secret variable's value is hidden in reports, even if it looks like a word.
const SHORTEST_WORDY_VALUE: usize = 12;

/// Hides secrets.
#[derive(Clone, Default)]
pub struct Masker {
    /// The values of variables that may be secrets, the longest first, so that one inside another
    /// leaves nothing of it.
    known: Vec<KnownValue>,
}

#[derive(Clone)]
struct KnownValue {
    text: String,
    /// Whether it is likely enough to be hidden from a person who reads a report.
    is_likely: bool,
}

impl Masker {
    /// A masker that knows the secrets among these variables.
    pub fn new(
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        let mut masker = Self::default();
        masker.learn_all(variables);
        masker
    }

    /// Hides the secrets among these variables from now on.
    pub fn learn_all(
        &mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) {
        for (name, value) in variables {
            if let (Some(name), Some(value)) = (name.as_ref().to_str(), value.as_ref().to_str()) {
                self.learn(name, value);
            }
        }
    }

    /// Hides a variable's value from now on, if it is named like a secret.
    pub fn learn(&mut self, name: &str, value: &str) {
        if value.len() < SHORTEST_VALUE {
            return;
        }
        if let Some(secret) = values::secret_part(name, value) {
            self.add(secret, true);
        }
        if !value.starts_with('/') && may_name_secret(name) {
            self.add(value, names_secret(name) && value.len() >= SHORTEST_WORDY_VALUE);
        }
    }

    fn add(&mut self, text: &str, is_likely: bool) {
        if let Some(known) = self.known.iter_mut().find(|known| known.text == text) {
            known.is_likely |= is_likely;
            return;
        }
        let place = self.known.partition_point(|known| known.text.len() > text.len());
        self.known.insert(place, KnownValue { text: text.to_owned(), is_likely });
    }

    /// The first `limit` characters of `text`, masked. The rest is not read.
    pub fn excerpt(&self, text: &str, limit: usize) -> String {
        let start = text::abridge(text, limit);
        if start == text {
            return self.mask(text);
        }
        // Half a secret may have lost the shape that gives it away.
        let whole_words = start.trim_end_matches(|c: char| c.is_ascii_graphic() || c == '…');
        self.mask(&format!("{whole_words}…"))
    }

    /// All of `text`, with anything that might be a secret masked.
    pub fn mask(&self, text: &str) -> String {
        scan::mask(&self.mask_known(text))
    }

    /// `text` with its likely secrets masked. What is hidden is always a plain word or a known
    /// value, so that nobody can hide a command or an address from a reader by calling it a token.
    pub fn mask_report(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for known in self.known.iter().filter(|known| known.is_likely) {
            text = known.mask(text);
        }
        let text = Detector::default().replace(&text, |_| MASK.to_owned()).unwrap_or(text);
        let text = if text.contains('…') { mask_cut_tokens(&text) } else { text };
        scan::mask_plain_words(&text)
    }

    /// `text` without the variables' secret values. It guesses at no others, so prose stays whole.
    pub fn mask_known(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for known in &self.known {
            text = known.mask(text);
        }
        text
    }
}

/// `text` without the tokens that an ellipsis has made too short to be known by their form.
fn mask_cut_tokens(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    for piece in text.split_inclusive('…') {
        let before_cut = piece.strip_suffix('…').unwrap_or_default();
        let before_word =
            before_cut.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if has_token_prefix(&before_cut[before_word.len()..]) {
            masked.extend([before_word, MASK, "…"]);
        } else {
            masked.push_str(piece);
        }
    }
    masked
}

impl KnownValue {
    /// `text` without this value, and without a start of it that was cut off by an ellipsis.
    fn mask(&self, mut text: String) -> String {
        if text.contains(&self.text) {
            text = text.replace(&self.text, MASK);
        }
        if !text.contains('…') {
            return text;
        }
        let start = &self.text[..self.text.ceil_char_boundary(SHORTEST_VALUE)];
        let mut masked = String::with_capacity(text.len());
        for piece in text.split_inclusive('…') {
            let before_cut = piece.strip_suffix('…').unwrap_or_default();
            match before_cut.rfind(start) {
                Some(at) if self.text.starts_with(&before_cut[at..]) => {
                    masked.extend([&piece[..at], MASK, "…"])
                }
                _ => masked.push_str(piece),
            }
        }
        masked
    }
}
