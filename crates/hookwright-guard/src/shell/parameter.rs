//! The values of `$NAME` and `${…}`.

use hookwright_code::shell::{Parameter, Word};

use super::Shell;
use super::variables::{CWD, PARAMETERS};
use crate::text::{self, ITEM, SOME, derived_from, has_marks, is_unknown, narrowed, unknown_end};

/// Trimming takes quadratic time, so a longer value becomes unknown.
const MAX_TRIMMED: usize = 512;

impl Shell<'_> {
    pub(super) fn parameter(&mut self, parameter: &Parameter) -> String {
        let Parameter { name, prefix, index, operator, operand, .. } = parameter;
        let index = index.as_ref().map(|index| self.text(index));
        let value = match prefix {
            Some('#') => Some(SOME.into()),
            Some(_) => self.lookup(name, None).and_then(|name| self.lookup(&name, None)),
            None => self.lookup(name, index.as_deref()),
        };
        let is_set = value.as_ref().is_some_and(|it| !(it.is_empty() && operator.starts_with(':')));
        let value = value.unwrap_or_else(|| self.unset_value());
        match operator.trim_start_matches(':') {
            "" if operator.is_empty() => {
                self.text(operand);
                value
            }
            "" => substring(&value, &self.text(operand)).unwrap_or_else(|| derived_from([&*value])),
            "-" | "=" => {
                let default = self.text(operand);
                if !is_set && operator.ends_with('=') {
                    self.variables.set(name, &default);
                }
                if is_set { value } else { default }
            }
            "+" => Some(self.text(operand)).filter(|_| is_set).unwrap_or_default(),
            _ => self.transform(value, operator, operand),
        }
    }

    /// None for a variable that is not known to be set.
    fn lookup(&self, name: &str, index: Option<&str>) -> Option<String> {
        let (name, position) = match (name, name.parse::<usize>()) {
            ("$" | "!" | "?" | "#" | "RANDOM" | "PPID" | "UID" | "SECONDS" | "EPOCHSECONDS", _) => {
                return Some(SOME.into());
            }
            ("IFS", _) => return Some(self.separators()),
            ("PWD", _) => (CWD, None),
            ("@" | "*", _) => (PARAMETERS, None),
            (_, Ok(number @ 1..)) => (PARAMETERS, Some(number - 1)),
            _ => (name, index.map_or(Some(0), |index| index.parse().ok())),
        };
        let value = self.variables.get(name).or(match name {
            "TMPDIR" => Some("/tmp"),
            "SHELL" | "BASH" => Some("/bin/bash"),
            "USER" => Some(text::file_name(&self.judge.guard.places.home.written)),
            _ => None,
        })?;
        self.judge.budget.spend(value.len());
        let item = position.map_or(Some(value), |position| value.split(ITEM).nth(position));
        // One unknown value may stand for any number of items.
        Some(item.unwrap_or(unknown_end(value)).to_owned())
    }

    fn transform(&mut self, value: String, operator: &str, operand: &Word) -> String {
        let operand = self.marked(operand).replace(text::KEEP, "").replace(ITEM, " ");
        let changed = match operator {
            "?" | ":?" | "@" => return value,
            "^^" => return value.to_uppercase(),
            ",," | "," => return value.to_lowercase(),
            _ if value.len().max(operand.len()) > MAX_TRIMMED || operand.contains(is_unknown) => {
                None
            }
            "/" | "//" => replaced(&value, operator, &operand),
            "#" | "##" | "%" | "%%" => {
                self.judge.budget.spend(value.len() * (value.len() + operand.len()) / 4);
                trimmed(&value, operator, &operand)
            }
            _ => None,
        };
        match changed {
            Some(changed) if changed == value && operator.starts_with(['#', '%']) => value,
            Some(changed) => narrowed(&changed),
            None => derived_from([&*value]),
        }
    }
}

/// `${value:start:length}`.
fn substring(value: &str, range: &str) -> Option<String> {
    let (start, length) = range.split_once(':').map_or((range, None), |(s, l)| (s, Some(l)));
    let length = length.map_or(Ok(usize::MAX), |length| length.trim().parse()).ok()?;
    let start = start.trim().parse().ok().filter(|_| !has_marks(value))?;
    Some(value.chars().skip(start).take(length).collect())
}

/// `${value/old/new}`, where `old` is plain text.
fn replaced(value: &str, operator: &str, operand: &str) -> Option<String> {
    let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
    let is_plain = !old.is_empty() && !has_marks(old) && !old.starts_with(['#', '%']);
    let count = if operator == "//" { usize::MAX } else { 1 };
    is_plain.then(|| value.replacen(old, new, count))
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
    let found = if matches!(operator, "#" | "%%") { kept.next() } else { kept.next_back() };
    Some(found.unwrap_or(value).to_owned())
}
