//! Finding real secrets in a text, quickly and with no guessing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use serde_json::Value;

use super::names::{NameKind, kind_of_name};
use super::{forms, values};
use crate::text;

/// A line of a key file that is shorter is no secret by itself.
const SHORTEST_KEY_LINE: usize = 20;

/// One secret in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    /// Where it is.
    pub range: Range<usize>,
    /// The name of the variable or file that it is from, or its kind, such as `github-token`.
    pub label: &'a str,
}

/// Finds the values that it was taught, and the secrets of well-known forms. It leaves hashes, ids,
/// placeholders and ordinary code alone.
#[derive(Clone, Default)]
pub struct Detector {
    /// Each value's label.
    known: BTreeMap<String, String>,
    /// Values that have the form of a secret and are meant to be seen.
    public: BTreeSet<String>,
    searcher: OnceLock<Option<AhoCorasick>>,
}

impl Detector {
    /// Learns a variable's value, if it is a real secret.
    pub fn learn_variable(&mut self, name: &str, value: &str) {
        if let Some(secret) = values::secret_part(name, value) {
            self.learn(name, secret);
        } else if kind_of_name(name) == NameKind::Public {
            self.public.insert(value.to_owned());
        }
    }

    /// Learns the secrets in a file of them: its settings, and the lines of a key.
    pub fn learn_file(&mut self, name: &str, contents: &str) {
        for (setting, value) in settings_in(contents) {
            self.learn_variable(setting, value);
        }
        if let Ok(json) = serde_json::from_str(text::trim(contents)) {
            self.learn_json("", &json);
        }
        let mut is_in_certificate = false;
        for line in contents.lines().map(text::trim) {
            if line.starts_with("-----") {
                is_in_certificate = line.starts_with("-----BEGIN") && !line.contains("PRIVATE");
            }
            let is_bare = line
                .trim_end_matches('=')
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+/_-.".contains(&byte));
            // `NAME=` is an empty setting, where Base64's padding comes after small letters.
            let is_empty_setting = line.ends_with('=') && !line.contains(char::is_lowercase);
            if is_bare
                && !is_empty_setting
                && !is_in_certificate
                && values::has_random_run(line, SHORTEST_KEY_LINE)
                && values::is_real(line)
            {
                self.learn(name, line);
            }
        }
    }

    fn learn_json(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) => self.learn_variable(name, text),
            Value::Array(items) => {
                for item in items {
                    self.learn_json(name, item);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.learn_json(name, field);
                }
            }
            _ => {}
        }
    }

    /// Forgets the values that an example file has too, since they are published with the project.
    pub fn forget_examples(&mut self, contents: &str) {
        for (name, value) in settings_in(contents) {
            if let Some(secret) = values::secret_part(name, value) {
                self.known.remove(secret);
                self.searcher.take();
            }
        }
    }

    fn learn(&mut self, label: &str, value: &str) {
        // A value with quotes, backslashes or line breaks looks different once it is printed as JSON.
        let escaped = value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        for spelling in [escaped, value.to_owned()] {
            self.known.entry(spelling).or_insert_with(|| label.to_owned());
        }
        self.searcher.take();
    }

    /// The secrets in `text`, in order and without overlaps.
    pub fn find(&self, text: &str) -> Vec<Found<'_>> {
        let mut found = Vec::new();
        if let Some(searcher) = self.searcher() {
            for hit in searcher.find_iter(text) {
                found.push(Found { range: hit.range(), label: &self.known[&text[hit.range()]] });
            }
        }
        forms::find(text, &mut found);
        found.retain(|secret| !self.public.contains(&text[secret.range.clone()]));
        // The sort is stable, so a value's own name outranks the label of its form.
        found.sort_by_key(|secret| secret.range.start);
        found.dedup_by(|later, earlier| {
            let overlaps = later.range.start < earlier.range.end;
            if overlaps {
                earlier.range.end = earlier.range.end.max(later.range.end);
            }
            overlaps
        });
        found
    }

    /// `text` with what `mask` gives for each secret's label in its place, or `None` if it has none.
    pub fn replace(&self, text: &str, mut mask: impl FnMut(&str) -> String) -> Option<String> {
        let found = self.find(text);
        if found.is_empty() {
            return None;
        }
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for Found { range, label } in found {
            masked.push_str(&text[copied..range.start]);
            masked.push_str(&mask(label));
            copied = range.end;
        }
        masked.push_str(&text[copied..]);
        Some(masked)
    }

    fn searcher(&self) -> Option<&AhoCorasick> {
        if self.known.is_empty() {
            return None;
        }
        let build = || {
            let mut builder = AhoCorasick::builder();
            // The default builds a full table, which takes longer than most searches.
            builder
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .match_kind(MatchKind::LeftmostLongest);
            builder.build(self.known.keys()).ok()
        };
        self.searcher.get_or_init(build).as_ref()
    }
}

/// The names and values of a file with a setting on each line: `.env`, INI, or YAML.
pub fn settings_in(contents: &str) -> impl Iterator<Item = (&str, &str)> {
    contents.lines().filter_map(|line| {
        // A setting that is commented out is often last month's key, which still works.
        let line = text::trim(line).trim_start_matches(['#', ' ']);
        let line = line.strip_prefix("export ").unwrap_or(line);
        let (name, value) = line.split_once(['=', ':'])?;
        let name = name.trim().trim_matches(['"', '\'']);
        if name.is_empty() || name.contains(' ') {
            return None;
        }
        Some((name, unquoted(value.trim())))
    })
}

fn unquoted(value: &str) -> &str {
    for quote in ['"', '\'', '`'] {
        if let Some(inside) = value.strip_prefix(quote) {
            let mut ends = inside.match_indices(quote).map(|(at, _)| at);
            let end = ends.find(|&at| !inside[..at].ends_with('\\'));
            return &inside[..end.unwrap_or(inside.len())];
        }
    }
    value.split(" #").next().unwrap_or_default().trim_end()
}
