//! Hiding secrets in what hookwright prints and stores: by their value, their shape, or the name
//! before them.

use std::ffi::OsStr;

use super::{may_name_secret, scan};
use crate::text;

/// What stands in the place of a secret.
pub const MASK: &str = "***";
/// A variable's value that is shorter would also be found where it is no secret.
const SHORTEST_VALUE: usize = 8;

/// Hides secrets. It errs towards hiding too much.
#[derive(Clone, Default)]
pub struct Masker {
    /// The values of the environment's variables that are named like secrets, the longest first,
    /// so that one inside another leaves nothing of it.
    known: Vec<String>,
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
        let is_secret =
            value.len() >= SHORTEST_VALUE && !value.starts_with('/') && may_name_secret(name);
        if is_secret && !self.known.iter().any(|known| known == value) {
            let place = self.known.partition_point(|known| known.len() > value.len());
            self.known.insert(place, value.to_owned());
        }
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

    /// All of `text`, masked.
    pub fn mask(&self, text: &str) -> String {
        scan::mask(&self.mask_known(text))
    }

    /// `text` without the variables' secret values. It guesses at no others, so prose stays whole.
    pub fn mask_known(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.known {
            if text.contains(secret) {
                text = text.replace(secret, MASK);
            }
        }
        text
    }
}
