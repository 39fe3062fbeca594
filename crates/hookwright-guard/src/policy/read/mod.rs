//! Reading `hookwright.toml`, so that a mistake costs only the entry that it is in.

mod house_rule;
pub(crate) mod spelling;

use std::io;
use std::path::Path;

use hookwright_base::files;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Exception, Mistake, MistakeKind, PolicyFile, Position, Protections, RuleName};
use crate::Rule;

/// The size of the largest policy file.
const MAX_BYTES: usize = 1 << 20;

type Value<'a> = Spanned<DeValue<'a>>;
/// Turns an entry as it is typed into the patterns that it means.
type Spelling = fn(&str) -> Result<Vec<String>, MistakeKind>;

/// The bytes of a policy file, or `None` if there is no such file. A link to nothing is an error.
pub(super) fn bytes_of(file: &Path) -> Option<io::Result<Vec<u8>>> {
    match files::read(file, MAX_BYTES) {
        Err(error) if files::is_absent(&error) && !file.is_symlink() => None,
        read => Some(read),
    }
}

impl PolicyFile {
    /// Reads as much of a file as makes sense. A missing file is an empty policy.
    pub fn read(file: &Path) -> (PolicyFile, Vec<Mistake>) {
        match bytes_of(file) {
            Some(Ok(bytes)) => PolicyFile::parse(file, &bytes),
            Some(Err(error)) => unreadable(file, error.to_string()),
            None => Default::default(),
        }
    }

    /// The same, for the contents of `file`.
    pub fn parse(file: &Path, bytes: &[u8]) -> (PolicyFile, Vec<Mistake>) {
        if bytes.contains(&0) {
            return unreadable(file, "it is UTF-16, or not text; save it as UTF-8".into());
        }
        let text = String::from_utf8_lossy(bytes);
        let mut reader = PolicyReader {
            file,
            text: &text,
            newlines: text.match_indices('\n').map(|(at, _)| at).collect(),
            start: 0,
            is_intact: true,
            policy: PolicyFile::default(),
            mistakes: Vec::new(),
        };
        if let Err(error) = str::from_utf8(bytes) {
            reader.report(error.valid_up_to(), MistakeKind::Syntax("this is not UTF-8".into()));
            reader.is_intact = false;
        }
        reader.add_file();
        reader.mistakes.sort_by_key(|mistake| mistake.line);
        (reader.policy, reader.mistakes)
    }
}

pub(super) fn unreadable(file: &Path, cause: String) -> (PolicyFile, Vec<Mistake>) {
    let mistake = Mistake { file: file.to_owned(), line: 1, kind: MistakeKind::Unreadable(cause) };
    (PolicyFile::default(), vec![mistake])
}

struct PolicyReader<'a> {
    file: &'a Path,
    text: &'a str,
    /// Where each line of `text` ends.
    newlines: Vec<usize>,
    /// Where the part being read starts in `text`.
    start: usize,
    /// Whether the file is valid UTF-8 and TOML. If not, nothing in it may loosen the guard,
    /// because what is left of a broken entry could be wider than was meant.
    is_intact: bool,
    policy: PolicyFile,
    mistakes: Vec<Mistake>,
}

impl PolicyReader<'_> {
    fn add_file(&mut self) {
        match DeTable::parse(self.text) {
            Ok(table) => self.add(table.get_ref()),
            Err(error) => {
                self.is_intact = false;
                if self.add_each_table() {
                    self.report_syntax(&error, MistakeKind::Syntax);
                }
            }
        }
    }

    /// Reads each table by itself, so that none costs another, and tells whether all were valid.
    fn add_each_table(&mut self) -> bool {
        let text = self.text;
        let mut ends: Vec<_> = self.newlines.iter().map(|newline| newline + 1).collect();
        ends.retain(|line| text[*line..].trim_start_matches([' ', '\t']).starts_with('['));
        ends.push(text.len());
        let mut are_valid = true;
        for end in ends {
            let part = &text[self.start..end];
            let (table, errors) = DeTable::parse_recoverable(part);
            if let Some(error) = errors.first() {
                let only_loosens = part.trim_start().starts_with("[[except]]");
                let kind =
                    if only_loosens { MistakeKind::Syntax } else { MistakeKind::BrokenTable };
                self.report_syntax(error, kind);
                are_valid = false;
            }
            // What could be recovered of a broken rule may lack a condition, and stop too much.
            if errors.is_empty() || !table.get_ref().contains_key("rule") {
                self.add(table.get_ref());
            }
            self.start = end;
        }
        self.start = 0;
        are_valid
    }

    fn add(&mut self, table: &DeTable) {
        for (key, value) in table {
            match key.get_ref().as_ref() {
                "locked" => self.add_locked(value),
                "deny" => self.add_protections(value, |policy| &mut policy.deny),
                "ask" => self.add_protections(value, |policy| &mut policy.ask),
                "rule" => self.add_house_rules(value),
                "except" if !self.is_intact => {}
                "except" => self.add_exceptions(value),
                other => {
                    self.unknown_key(other, key.span().start, "deny, ask, rule, except or locked");
                }
            }
        }
    }

    fn add_locked(&mut self, value: &Value) {
        let names = self.list(value, |name| match name.trim() {
            name if name == "*" || Rule::named(name).is_some() => Ok(vec![name.to_owned()]),
            name => Err(MistakeKind::UnknownRule(name.to_owned())),
        });
        self.policy.locked.extend(names);
    }

    fn add_protections(&mut self, value: &Value, target: fn(&mut PolicyFile) -> &mut Protections) {
        let mut lists = std::mem::take(target(&mut self.policy));
        for (key, value) in self.expect(value, DeValue::as_table, "a table").into_iter().flatten() {
            match key.get_ref().as_ref() {
                "read" => lists.read.extend(self.list(value, spelling::paths)),
                "write" => lists.write.extend(self.list(value, spelling::paths)),
                "commands" => lists.commands.extend(self.list(value, spelling::commands)),
                other => self.unknown_key(other, key.span().start, "read, write or commands"),
            }
        }
        *target(&mut self.policy) = lists;
    }

    fn add_exceptions(&mut self, value: &Value) {
        let entries = self.expect(value, DeValue::as_array, "[[except]], in double brackets");
        for (index, entry) in entries.into_iter().flatten().enumerate() {
            let exception = self.exception(entry, index);
            self.policy.except.extend(exception);
        }
    }

    /// An exception with a mistake in it is left out.
    fn exception(&mut self, entry: &Value, index: usize) -> Option<Exception> {
        let earlier_mistakes = self.mistakes.len();
        let mut rule = None;
        let mut paths = None;
        let mut commands = None;
        let mut project = None;
        for (key, value) in self.expect(entry, DeValue::as_table, "a table")? {
            match key.get_ref().as_ref() {
                "rule" => rule = self.excepted_rule(value),
                "paths" => paths = Some(self.list(value, spelling::paths)),
                "commands" => commands = Some(self.list(value, spelling::commands)),
                "project" => project = self.string(value),
                other => {
                    self.unknown_key(other, key.span().start, "rule, paths, commands or project");
                }
            }
        }
        if self.mistakes.len() > earlier_mistakes {
            return None;
        }
        let Some(rule) = rule else {
            self.report(entry.span().start, MistakeKind::Expected("a rule in this exception"));
            return None;
        };
        let position = Position { line: self.line(entry.span().start), index };
        Some(Exception { rule, paths, commands, project, position })
    }

    fn excepted_rule(&mut self, value: &Value) -> Option<RuleName> {
        let name = self.expect(value, DeValue::as_str, "a rule's name")?.trim();
        let Some(rule) = Rule::named(name) else {
            // Whether there is such a house rule is told when all files have been read.
            return Some(RuleName::House(name.to_owned()));
        };
        if !rule.allows_exceptions() {
            self.report(value.span().start, MistakeKind::FixedRule(rule));
            return None;
        }
        Some(RuleName::BuiltIn(rule))
    }

    /// The patterns that a list means. A lone string is reported, but counts as a list of one.
    fn list(&mut self, value: &Value, spelling: Spelling) -> Vec<String> {
        if value.get_ref().is_str() {
            self.report(value.span().start, MistakeKind::Expected("a list of strings"));
        }
        self.one_or_more(value, spelling)
    }

    /// The patterns that a string, or a list of them, means.
    fn one_or_more(
        &mut self,
        value: &Value,
        spelling: impl Fn(&str) -> Result<Vec<String>, MistakeKind>,
    ) -> Vec<String> {
        let entries = value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list);
        let mut patterns = Vec::new();
        for entry in entries {
            match self.string(entry).map(|text| spelling(&text)) {
                Some(Ok(meant)) => patterns.extend(meant),
                Some(Err(mistake)) => self.report(entry.span().start, mistake),
                None => {}
            }
        }
        patterns
    }

    fn string(&mut self, value: &Value) -> Option<String> {
        let text = self.expect(value, DeValue::as_str, "a string")?;
        if !self.is_intact && text.contains(char::REPLACEMENT_CHARACTER) {
            self.report(value.span().start, MistakeKind::Garbled(text.to_owned()));
        }
        Some(text.to_owned())
    }

    fn expect<'v, 't, T: ?Sized>(
        &mut self,
        value: &'v Value<'t>,
        convert: fn(&'v DeValue<'t>) -> Option<&'v T>,
        expected: &'static str,
    ) -> Option<&'v T> {
        let converted = convert(value.get_ref());
        if converted.is_none() {
            self.report(value.span().start, MistakeKind::Expected(expected));
        }
        converted
    }

    fn unknown_key(&mut self, key: &str, offset: usize, expected: &'static str) {
        self.report(offset, MistakeKind::UnknownKey { key: key.to_owned(), expected });
    }

    fn report_syntax(&mut self, error: &toml::de::Error, kind: fn(String) -> MistakeKind) {
        let offset = error.span().map_or(0, |span| span.start);
        let line_start = match self.line(offset).checked_sub(2) {
            Some(previous) => self.newlines[previous] + 1,
            None => 0,
        };
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        let message = if line.contains(['“', '”', '‘', '’']) {
            "this line has curly quotes, where TOML needs straight ones".to_owned()
        } else if let Some(space) = hookwright_base::text::odd_space(line) {
            format!(
                "this line has the character {}, which only looks like a space",
                space.escape_unicode()
            )
        } else if error.message().contains("escape") {
            "a backslash between double quotes starts an escape, so use single quotes".to_owned()
        } else {
            error.message().to_owned()
        };
        self.report(offset, kind(message));
    }

    fn report(&mut self, offset: usize, kind: MistakeKind) {
        self.mistakes.push(Mistake { file: self.file.to_owned(), line: self.line(offset), kind });
    }

    /// The line of an offset in the part being read.
    fn line(&self, offset: usize) -> usize {
        1 + self.newlines.partition_point(|newline| *newline < self.start + offset)
    }
}
