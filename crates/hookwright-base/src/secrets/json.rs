//! Masking the strings of JSON text, so that it stays valid and keeps its layout.

use std::collections::HashMap;

use super::{MASK, Masker, may_name_secret, values};

impl Masker {
    /// JSON text, or a piece of some, with each string [masked for a report](Self::mask_report).
    /// Strings under a key of the outermost object that `is_exact` picks are left as they are.
    pub fn mask_json(&self, json: &str, is_exact: impl Fn(&str) -> bool) -> String {
        let mut masked = String::with_capacity(json.len());
        let mut depth = 0usize;
        let mut key = "";
        let mut keeps_exact = false;
        // A list of hooks has the same file and the same reason again and again.
        let mut answers = HashMap::new();
        let mut rest = json;
        while let Some(start) = rest.bytes().position(|byte| byte == b'"') {
            let between = &rest[..start];
            for byte in between.bytes() {
                match byte {
                    b'{' | b'[' => depth += 1,
                    b'}' | b']' => depth = depth.saturating_sub(1),
                    _ => {}
                }
            }
            let (literal, after) = rest[start..].split_at(literal_length(&rest[start..]));
            masked.push_str(between);
            rest = after;

            if after.starts_with(':') {
                key = literal.trim_matches('"');
                if depth == 1 {
                    keeps_exact = is_exact(key);
                }
                masked.push_str(literal);
            } else if keeps_exact || literal.len() < values::SHORTEST_VALUE {
                masked.push_str(literal);
            } else {
                let answer = answers.entry((key, literal));
                let changed = answer.or_insert_with(|| self.mask_literal(key, literal));
                masked.push_str(changed.as_deref().unwrap_or(literal));
            }
        }
        masked + rest
    }

    /// The masked form of a string as JSON writes it, unless it needs none.
    fn mask_literal(&self, key: &str, literal: &str) -> Option<String> {
        let text: String = serde_json::from_str(literal).ok()?;
        let masked = if values::could_hold_secret(&text)
            && may_name_secret(key)
            && values::secret_part(key, &text) == Some(&text)
        {
            MASK.to_owned()
        } else {
            self.mask_report(&text)
        };
        if masked == text {
            return None;
        }
        serde_json::to_string(&masked).ok()
    }
}

/// The length, with its quotes, of the string that `json` starts with.
fn literal_length(json: &str) -> usize {
    let bytes = json.as_bytes();
    let mut at = 1;
    while let Some(offset) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += offset;
        if bytes[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
    json.len()
}
