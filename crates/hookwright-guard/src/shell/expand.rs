//! From words to the arguments that they become. Globs stay globs until a path is judged.

use hookwright_code::shell::{Part, PartKind, Statement, Word};

use super::variables::CWD;
use super::{Shell, braces, list};
use crate::budget::STEP;
use crate::text::{ITEM, KEEP, SOME, STAR, has_marks, parent, wildcard};

/// The descriptor that Bash gives the first `<(…)`.
const FIRST_DESCRIPTOR: usize = 63;
/// A longer `IFS` is ignored, as every character of a value is looked for in it.
const MAX_SEPARATORS: usize = 32;

impl Shell<'_> {
    /// The arguments that some words become.
    pub(super) fn fields(&mut self, words: &[Word]) -> Vec<String> {
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            let marked = self.marked(word);
            if !has_marks(&marked) {
                fields.extend(Some(marked).filter(|field| !field.is_empty()));
                continue;
            }
            let has_braces = word.has_braces();
            for mut text in braces::expand(marked, self.judge.budget) {
                if has_braces {
                    text = self.judge.guard.places.expand_tilde(&text);
                }
                let split = text.split(ITEM).filter(|field| !field.is_empty());
                let affordable = split.take_while(|_| self.judge.budget.spend(STEP / 2));
                fields.extend(affordable.map(|field| field.replace(KEEP, "")));
            }
        }
        fields
    }

    /// The value of a word that is neither split nor globbed, such as an assigned one.
    pub(super) fn text(&mut self, word: &Word) -> String {
        word.parts.iter().map(|part| self.value(part)).collect()
    }

    /// A word's value with marks where it splits and for its unquoted globs and braces.
    pub(super) fn marked(&mut self, word: &Word) -> String {
        let (globs, has_braces) = (word.has_glob(), word.has_braces());
        let mut marked = String::new();
        for part in &word.parts {
            let value = self.value(part);
            match &part.kind {
                PartKind::Text(_) if !part.quoted && (globs || has_braces) => {
                    let glob = |c| if globs { wildcard(c) } else { c };
                    let brace = |c| if has_braces { braces::mark(c) } else { c };
                    marked.extend(without_extended_globs(value).chars().map(glob).map(brace));
                }
                PartKind::Parameter(_) | PartKind::Substitution(_) if !part.quoted => {
                    let separators = self.separators();
                    let mark = |c| if separators.contains(c) { ITEM } else { wildcard(c) };
                    marked.extend(value.chars().map(mark));
                }
                PartKind::Parameter(it) if it.name == "@" && value.is_empty() => {}
                _ if value.is_empty() => marked.push(KEEP),
                _ if marked.is_empty() => marked = value,
                _ => marked += &value,
            }
        }
        marked
    }

    pub(super) fn separators(&self) -> String {
        let separators =
            self.variables.get("IFS").filter(|it| it.len() < MAX_SEPARATORS && !has_marks(it));
        separators.unwrap_or(" \t\n").to_owned()
    }

    fn value(&mut self, part: &Part) -> String {
        let budget = self.judge.budget;
        let value =
            if budget.is_exhausted() { String::new() } else { budget.deeper(|| self.expand(part)) };
        budget.spend(2 + value.len());
        value
    }

    fn expand(&mut self, part: &Part) -> String {
        match &part.kind {
            PartKind::Text(text) | PartKind::AnsiC(text) => text.clone(),
            PartKind::Tilde(user) => self.tilde(user),
            PartKind::Parameter(parameter) => self.parameter(parameter),
            PartKind::Substitution(body) => self.printed(body).trim_end_matches('\n').to_owned(),
            PartKind::Process(body) => {
                let printed = self.printed(body);
                let path = format!("/dev/fd/{}", FIRST_DESCRIPTOR + self.processes);
                self.processes += 1;
                self.judge.disk.write(&path, &printed, false);
                path
            }
            PartKind::Arithmetic(expression) => {
                self.text(expression);
                SOME.into()
            }
            PartKind::Array(words) => {
                let items: Vec<_> =
                    self.fields(words).iter().map(|item| self.without_key(item)).collect();
                list(&items)
            }
        }
    }

    /// The value of an array's item that may be written as `[key]=value`.
    fn without_key(&self, item: &str) -> String {
        match item.strip_prefix(['[', wildcard('[')]).and_then(|it| it.split_once("]=")) {
            Some((_, value)) => self.judge.guard.places.expand_tilde(value),
            None => item.to_owned(),
        }
    }

    fn printed(&mut self, body: &[Statement]) -> String {
        self.capture(|shell| shell.isolated(|shell| shell.sequence(body)))
    }

    fn tilde(&self, user: &str) -> String {
        let home = &self.judge.guard.places.home.written;
        let variable = match user {
            "" => "HOME",
            "+" => CWD,
            "-" => "OLDPWD",
            "root" => return "/root".to_owned(),
            _ => return format!("{}/{user}", parent(home)),
        };
        self.value_of(variable)
    }
}

/// Simplifies `!(a|b)` to all names, and `@(a|b)` and its like to some.
fn without_extended_globs(text: String) -> String {
    let Some((before, (_, after))) =
        text.split_once('(').and_then(|(before, rest)| Some((before, rest.rsplit_once(')')?)))
    else {
        return text;
    };
    let names = if before.ends_with('!') { STAR } else { SOME };
    format!("{}{names}{after}", before.trim_end_matches(['!', '@', '+', '?', '*']))
}
