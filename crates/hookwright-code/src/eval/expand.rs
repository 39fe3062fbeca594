//! From words to the arguments that they become. Globs stay globs, for the observer to expand.

use super::variables::{CWD, MAX_VALUES};
use super::{CapturedOutput, Observer, Shell, braces};
use crate::budget::STEP;
use crate::shell::{Part, PartKind, Statement, Word};
use crate::text::{ITEM, KEEP, SOME, STAR, UNKNOWN, has_marks, list, parent, wildcard};

/// The descriptor that Bash gives the first `<(…)`.
const FIRST_DESCRIPTOR: usize = 63;
/// A longer `IFS` is ignored, as every character of a value is looked for in it.
const MAX_SEPARATORS: usize = 32;

impl<'a, O: Observer<'a>> Shell<'a, O> {
    /// The arguments that some words become.
    pub(super) fn fields(&mut self, words: &[Word]) -> Vec<String> {
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            let marked = self.marked(word);
            if has_marks(&marked) {
                self.split(marked, word.has_braces(), &mut fields);
            } else if !marked.is_empty() {
                fields.push(marked);
            }
        }
        fields
    }

    fn split(&self, marked: String, has_braces: bool, fields: &mut Vec<String>) {
        for mut text in braces::expand(marked, self.budget) {
            // In `{~,/tmp}/a` the tilde starts a word only now.
            if has_braces {
                text = self.expand_tilde(&text);
            }
            for field in text.split(ITEM).filter(|field| !field.is_empty()) {
                if !self.budget.spend(STEP / 2) {
                    return;
                }
                fields.push(field.replace(KEEP, ""));
            }
        }
    }

    /// The value of a word that is neither split nor globbed, such as an assigned one.
    pub(super) fn text(&mut self, word: &Word) -> String {
        word.parts.iter().map(|part| self.value(part)).collect()
    }

    /// Follows the commands in a word whose value does not matter.
    pub(super) fn follow_substitutions(&mut self, word: &Word) {
        self.text(word);
    }

    /// A word's value with marks where it splits and for its unquoted globs and braces.
    pub(super) fn marked(&mut self, word: &Word) -> String {
        let has_glob = word.has_glob();
        let has_braces = word.has_braces();
        let mut marked = String::new();
        for part in &word.parts {
            let value = self.value(part);
            match &part.kind {
                PartKind::Text(_) if !part.quoted && (has_glob || has_braces) => {
                    let glob = |c| if has_glob { wildcard(c) } else { c };
                    let brace = |c| if has_braces { braces::mark(c) } else { c };
                    marked.extend(without_extended_globs(value).chars().map(glob).map(brace));
                }
                PartKind::Parameter(_) | PartKind::Substitution(_) if !part.quoted => {
                    let separators = self.separators();
                    let mark = |c| if separators.contains(c) { ITEM } else { wildcard(c) };
                    marked.extend(value.chars().map(mark));
                }
                // Unlike other quoted words, an empty `"$@"` gives no argument.
                PartKind::Parameter(parameter) if parameter.name == "@" && value.is_empty() => {}
                _ if value.is_empty() => marked.push(KEEP),
                _ if marked.is_empty() => marked = value,
                _ => marked += &value,
            }
        }
        marked
    }

    pub(super) fn separators(&self) -> String {
        match self.variables.get("IFS") {
            Some(set) if set.len() < MAX_SEPARATORS && !has_marks(set) => set.to_owned(),
            _ => " \t\n".to_owned(),
        }
    }

    fn value(&mut self, part: &Part) -> String {
        let budget = self.budget;
        if budget.is_exhausted() {
            return String::new();
        }
        let value = budget.deeper(|| self.expand(part));
        budget.spend(2 + value.len());
        value
    }

    fn expand(&mut self, part: &Part) -> String {
        match &part.kind {
            PartKind::Text(text) | PartKind::AnsiC(text) => text.clone(),
            PartKind::Tilde(user) => self.tilde(user),
            PartKind::Parameter(parameter) => self.parameter(parameter),
            PartKind::Substitution(body) => self.substitution(body),
            PartKind::Process(body) => {
                let printed = self.printed(body).text;
                let path = format!("/dev/fd/{}", FIRST_DESCRIPTOR + self.processes);
                self.processes += 1;
                self.observer.store(&path, "/", &printed, false);
                path
            }
            PartKind::Arithmetic(expression) => {
                self.follow_substitutions(expression);
                SOME.into()
            }
            PartKind::Array(words) => {
                let items: Vec<_> =
                    self.fields(words).iter().map(|item| self.without_key(item)).collect();
                list(&items)
            }
        }
    }

    fn substitution(&mut self, body: &[Statement]) -> String {
        let output = self.printed(body);
        if O::SURVEYS
            && let Some(value) = self.variables.choose(&alternatives(&output))
        {
            return value.clone();
        }
        output.text.trim_end_matches('\n').to_owned()
    }

    fn printed(&mut self, body: &[Statement]) -> CapturedOutput {
        self.capture_output(|shell| shell.isolated(|shell| shell.sequence(body)))
    }

    /// The value of an array's item that may be written as `[key]=value`.
    fn without_key(&self, item: &str) -> String {
        match item.strip_prefix(['[', wildcard('[')]).and_then(|rest| rest.split_once("]=")) {
            Some((_, value)) => self.expand_tilde(value),
            None => item.to_owned(),
        }
    }

    fn expand_tilde(&self, path: &str) -> String {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                [self.observer.home(), rest].concat()
            }
            _ => path.to_owned(),
        }
    }

    fn tilde(&self, user: &str) -> String {
        match user {
            "" => self.value_of("HOME"),
            "+" => self.value_of(CWD),
            "-" => self.value_of("OLDPWD"),
            "root" => "/root".to_owned(),
            _ => format!("{}/{user}", parent(self.observer.home())),
        }
    }
}

/// The values of a substitution that prints a line on each of several branches, or else none.
fn alternatives(output: &CapturedOutput) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut start = 0;
    for &end in output.cuts.iter().chain([&output.text.len()]) {
        let line = output.text[start..end].trim_end_matches('\n');
        start = end;
        if line.contains('\n') {
            return Vec::new();
        }
        if line.is_empty() || lines.iter().any(|known| known == line) {
            continue;
        }
        if lines.len() < MAX_VALUES {
            lines.push(line.to_owned());
        } else {
            lines[MAX_VALUES - 1] = UNKNOWN.into();
        }
    }
    lines
}

/// Simplifies `!(a|b)` to all names, and `@(a|b)` and its like to some.
fn without_extended_globs(text: String) -> String {
    let Some((before, rest)) = text.split_once('(') else { return text };
    let Some((_, after)) = rest.rsplit_once(')') else { return text };
    let names = if before.ends_with('!') { STAR } else { SOME };
    format!("{}{names}{after}", before.trim_end_matches(['!', '@', '+', '?', '*']))
}
