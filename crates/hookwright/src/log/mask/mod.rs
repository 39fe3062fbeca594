//! Finding secrets in free text: by the name before them, by their shape, or by their value.

mod scan;
mod signs;
#[cfg(test)]
mod tests;
mod value;

use hookwright_base::text;
use hookwright_engine::Context;
use hookwright_engine::config::Config;

use self::signs::names_secret;

pub const MASK: &str = "***";
/// A variable's value that is shorter would also be found where it is no secret.
const SHORTEST_VALUE: usize = 8;

/// Hides secrets. It errs towards hiding too much.
pub struct Masker {
    /// The values of the environment's variables that are named like secrets, the longest first,
    /// so that one inside another leaves nothing of it.
    known: Vec<String>,
}

impl Masker {
    pub fn new(context: &Context) -> Self {
        let variables = context.env.iter().filter_map(|(n, v)| Some((n.to_str()?, v.to_str()?)));
        let mut masker = Self { known: Vec::new() };
        variables.for_each(|(name, value)| masker.learn(name, value));
        masker
    }

    /// One that also knows the secrets in the `env` of some settings.
    pub fn with_settings(context: &Context, config: &Config) -> Self {
        let mut masker = Self::new(context);
        masker.learn_settings(config);
        masker
    }

    /// Hides the secrets in the `env` of some settings from now on.
    pub fn learn_settings(&mut self, config: &Config) {
        config.env().iter().for_each(|(name, value)| self.learn(name, value));
    }

    /// Hides a variable's value from now on, if it is named like a secret.
    pub fn learn(&mut self, name: &str, value: &str) {
        let is_secret =
            value.len() >= SHORTEST_VALUE && !value.starts_with('/') && names_secret(name);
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
