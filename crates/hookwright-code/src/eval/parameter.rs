//! The values of `$NAME` and `${…}`.

use super::variables::{CWD, PARAMETERS};
use super::{Observer, Shell};
use crate::shell::{Parameter, Word};
use crate::text::{
    self, HARMLESS_LENGTH, ITEM, SECRET, SOME, derived_from, filtered, has_marks, is_unknown,
    narrowed, unknown_end,
};

/// Trimming takes quadratic time, so a longer value becomes unknown.
const MAX_TRIMMED: usize = 512;

impl<'a, O: Observer<'a>> Shell<'a, O> {
    pub(super) fn parameter(&mut self, parameter: &Parameter) -> String {
        let Parameter { name, prefix, index, operator, operand, .. } = parameter;
        let index = index.as_ref().map(|index| self.text(index));
        let value = match prefix {
            Some('#') => Some(SOME.into()),
            // `${!NAME}` is the value of the variable that NAME names.
            Some(_) => self.lookup(name, None).and_then(|name| self.lookup(&name, None)),
            None => self.lookup(name, index.as_deref()),
        };
        // With a colon, an operator takes an empty variable for one that is not set.
        let is_set =
            value.as_ref().is_some_and(|value| !(value.is_empty() && operator.starts_with(':')));
        let value = value.unwrap_or_else(|| self.observer.unset_value());
        match *operator {
            "" => {
                self.follow_substitutions(operand);
                value
            }
            ":" => {
                let range = self.text(operand);
                match substring(&value, &range) {
                    Some(part) => part,
                    None if is_short(&range) => derived_from([&*value]),
                    None => filtered(&value),
                }
            }
            "-" | ":-" | "=" | ":=" => {
                let default = self.text(operand);
                if is_set {
                    return self.value_or_default(value, default);
                }
                if operator.ends_with('=') {
                    self.variables.set(name, &default);
                }
                default
            }
            "+" | ":+" => {
                let alternative = self.text(operand);
                if is_set { alternative } else { String::new() }
            }
            _ => self.transform(value, operator, operand),
        }
    }

    /// An unknown value may be empty, so a survey tries the default as well.
    fn value_or_default(&self, value: String, default: String) -> String {
        if !O::SURVEYS || !value.chars().all(is_unknown) {
            return value;
        }
        self.variables.choose(&[default, value]).cloned().unwrap_or_default()
    }

    /// None for a variable that is not known to be set.
    fn lookup(&self, name: &str, index: Option<&str>) -> Option<String> {
        let (name, position) = match (name, name.parse::<usize>()) {
            ("$" | "!" | "?" | "#" | "RANDOM" | "PPID" | "UID" | "SECONDS" | "EPOCHSECONDS", _) => {
                return Some(SOME.into());
            }
            ("IFS", _) => return Some(self.separators()),
            ("BASH_SOURCE" | "PSCommandPath", _) if self.file().is_some() => {
                return self.file().map(str::to_owned);
            }
            ("PSScriptRoot", _) => return self.file().map(|file| text::parent(file).to_owned()),
            ("PWD", _) => (CWD, None),
            ("@" | "*", _) => (PARAMETERS, None),
            (_, Ok(number @ 1..)) => (PARAMETERS, Some(number - 1)),
            _ => (name, index.map_or(Some(0), |index| index.parse().ok())),
        };
        // A function that was called has arguments of its own.
        if name == PARAMETERS && (self.frames.is_empty() || self.is_speculating) {
            self.has_read_arguments.set(true);
        }
        let value = self.variables.get(name).or(match name {
            "TMPDIR" => Some("/tmp"),
            "SHELL" | "BASH" => Some("/bin/bash"),
            "USER" => Some(text::file_name(self.observer.home())),
            _ => None,
        })?;
        self.budget.spend(value.len());
        if O::SURVEYS && position.is_none() && index.is_some_and(|key| !matches!(key, "@" | "*")) {
            let items: Vec<_> = value.split(ITEM).collect();
            return self.variables.choose(&items).map(ToString::to_string);
        }
        if self.observer.is_secret(name, value) {
            return Some(format!("{value}{SECRET}"));
        }
        let Some(position) = position else { return Some(value.to_owned()) };
        // One unknown value may stand for any number of items.
        Some(value.split(ITEM).nth(position).unwrap_or(unknown_end(value)).to_owned())
    }

    fn transform(&mut self, value: String, operator: &str, operand: &Word) -> String {
        let operand = self.marked(operand).replace(text::KEEP, "").replace(ITEM, " ");
        let changed = match operator {
            "?" | ":?" | "@" => return value,
            "^^" => return value.to_uppercase(),
            ",," | "," => return value.to_lowercase(),
            _ if value.len().max(operand.len()) > MAX_TRIMMED => None,
            _ if operand.contains(is_unknown) => None,
            "/" | "//" => replaced(&value, operator, &operand),
            "#" | "##" | "%" | "%%" => {
                self.budget.spend(value.len() * (value.len() + operand.len()) / 4);
                trimmed(&value, operator, &operand)
            }
            _ => None,
        };
        match changed {
            Some(changed) if changed == value && operator.starts_with(['#', '%']) => value,
            // `${f%.o}` of `*.o` is no longer a glob for all names.
            Some(changed) => narrowed(&changed),
            None => filtered(&value),
        }
    }
}

/// Whether `${value:range}` is so few characters that it shows no secret.
fn is_short(range: &str) -> bool {
    let length = match range.split_once(':') {
        Some((_, length)) => Some(length),
        // A negative start counts from the end.
        None => range.trim_matches([' ', '(', ')']).strip_prefix('-'),
    };
    length.is_some_and(|length| {
        length.trim().parse().is_ok_and(|length: usize| length <= HARMLESS_LENGTH)
    })
}

/// `${value:start:length}`.
fn substring(value: &str, range: &str) -> Option<String> {
    if has_marks(value) {
        return None;
    }
    let (start, length) = match range.split_once(':') {
        Some((start, length)) => (start, length.trim().parse().ok()?),
        None => (range, usize::MAX),
    };
    Some(value.chars().skip(start.trim().parse().ok()?).take(length).collect())
}

/// `${value/old/new}`, where `old` is plain text.
fn replaced(value: &str, operator: &str, operand: &str) -> Option<String> {
    let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
    if old.is_empty() || has_marks(old) || old.starts_with(['#', '%']) {
        return None;
    }
    let count = if operator == "//" { usize::MAX } else { 1 };
    Some(value.replacen(old, new, count))
}

/// `${value#glob}`, `${value%glob}` and their doubled forms, which remove the longest match.
fn trimmed(value: &str, operator: &str, glob: &str) -> Option<String> {
    let pattern = text::pattern(glob)?;
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let from_front = operator.starts_with('#');
    let mut kept = cuts
        .map(|(front, back)| if from_front { (front, back) } else { (back, front) })
        .filter(|(removed, _)| pattern.matches(removed))
        .map(|(_, kept)| kept);
    // The earliest cut gives the shortest prefix, or the longest suffix.
    let found = if matches!(operator, "#" | "%%") { kept.next() } else { kept.next_back() };
    Some(found.unwrap_or(value).to_owned())
}
