//! Reading `hookwright.toml`, so that a mistake costs only the entry that it is in.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::Path;
use std::str::Utf8Error;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Exception, Mistake, MistakeKind, PolicyFile, Protections, spelling};
use crate::Rule;
use crate::files::read_bytes;

type Value<'a> = Spanned<DeValue<'a>>;

impl PolicyFile {
    /// Reads as much of a file as makes sense. A missing file is an empty policy, but a link
    /// to one is a mistake.
    pub fn read(file: &Path) -> (PolicyFile, Vec<Mistake>) {
        let bytes = read_bytes(file);
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        let newlines = text.match_indices('\n').map(|(at, _)| at).collect();
        let mut reader = Reader { file, text: &text, newlines, start: 0, mistakes: Vec::new() };
        let mut policy = PolicyFile::default();
        match &bytes {
            Ok(bytes) => policy = reader.policy(str::from_utf8(bytes).err()),
            Err(error)
                if matches!(error.kind(), NotFound | NotADirectory) && !file.is_symlink() => {}
            Err(error) => reader.report(0, MistakeKind::Unreadable(error.to_string())),
        }
        (policy, reader.mistakes)
    }
}

struct Reader<'a> {
    file: &'a Path,
    text: &'a str,
    /// Where each line of `text` ends.
    newlines: Vec<usize>,
    /// Where the part being read starts in `text`.
    start: usize,
    mistakes: Vec<Mistake>,
}

impl Reader<'_> {
    fn policy(&mut self, encoding: Option<Utf8Error>) -> PolicyFile {
        if let Some(error) = encoding {
            self.report(error.valid_up_to(), MistakeKind::Syntax("this is not UTF-8".into()));
        }
        let mut policy = PolicyFile::default();
        match DeTable::parse(self.text) {
            Ok(table) => self.add(table.get_ref(), encoding.is_none(), &mut policy),
            Err(error) => {
                if self.add_each_table(&mut policy) {
                    self.report_syntax(&error, MistakeKind::Syntax);
                }
            }
        }
        policy
    }

    /// Reads each table by itself, so that none costs another, and tells whether all were valid.
    fn add_each_table(&mut self, policy: &mut PolicyFile) -> bool {
        let text = self.text;
        let lines = text.match_indices('\n').map(|(at, _)| at + 1);
        let headers =
            lines.filter(|at| text[*at..].trim_start_matches([' ', '\t']).starts_with('['));
        let mut are_valid = true;
        for end in headers.chain([text.len()]) {
            let (table, errors) = DeTable::parse_recoverable(&text[self.start..end]);
            if let Some(error) = errors.first() {
                self.report_syntax(error, MistakeKind::BrokenTable);
                are_valid = false;
            }
            self.add(table.get_ref(), false, policy);
            self.start = end;
        }
        self.start = 0;
        are_valid
    }

    fn add(&mut self, table: &DeTable, is_intact: bool, policy: &mut PolicyFile) {
        for (key, value) in table {
            match key.get_ref().as_ref() {
                "deny" => self.add_protections(value, &mut policy.deny),
                "ask" => self.add_protections(value, &mut policy.ask),
                // What is left of a broken exception could be wider than was meant.
                "except" if !is_intact => {}
                "except" => policy.except = self.exceptions(value),
                other => self.unknown_key(other, key.span().start, "deny, ask or except"),
            }
        }
    }

    fn add_protections(&mut self, value: &Value, protections: &mut Protections) {
        for (key, value) in self.expect(value, DeValue::as_table, "a table").into_iter().flatten() {
            match key.get_ref().as_ref() {
                "read" => protections.read.extend(self.patterns(value, spelling::paths)),
                "write" => protections.write.extend(self.patterns(value, spelling::paths)),
                "commands" => protections.commands.extend(self.patterns(value, spelling::commands)),
                other => self.unknown_key(other, key.span().start, "read, write or commands"),
            }
        }
    }

    fn exceptions(&mut self, value: &Value) -> Vec<Exception> {
        let entries = self.expect(value, DeValue::as_array, "[[except]], in double brackets");
        entries.into_iter().flatten().filter_map(|entry| self.exception(entry)).collect()
    }

    fn exception(&mut self, entry: &Value) -> Option<Exception> {
        let mistakes = self.mistakes.len();
        let (mut rule, mut paths, mut commands) = (None, None, None);
        for (key, value) in self.expect(entry, DeValue::as_table, "a table")? {
            match key.get_ref().as_ref() {
                "rule" => rule = self.rule(value),
                "paths" => paths = Some(self.patterns(value, spelling::paths)),
                "commands" => commands = Some(self.patterns(value, spelling::commands)),
                other => self.unknown_key(other, key.span().start, "rule, paths or commands"),
            }
        }
        if self.mistakes.len() > mistakes {
            return None;
        } else if rule.is_none() {
            self.report(entry.span().start, MistakeKind::Expected("a rule in this exception"));
        }
        Some(Exception { rule: rule?, paths, commands })
    }

    fn rule(&mut self, value: &Value) -> Option<Rule> {
        let name = self.expect(value, DeValue::as_str, "a rule's name")?;
        let mistake = match Rule::named(name) {
            Some(rule) if rule.allows_exceptions() => return Some(rule),
            Some(rule) => MistakeKind::FixedRule(rule),
            None => MistakeKind::UnknownRule(name.to_owned()),
        };
        self.report(value.span().start, mistake);
        None
    }

    /// The patterns that a list's entries mean. One that could never match is a mistake.
    fn patterns(
        &mut self,
        value: &Value,
        read: fn(&str) -> Result<Vec<String>, MistakeKind>,
    ) -> Vec<String> {
        let mut patterns = Vec::new();
        for entry in self.strings(value) {
            match read(&entry) {
                Ok(meant) => patterns.extend(meant),
                Err(mistake) => self.report(value.span().start, mistake),
            }
        }
        patterns
    }

    /// A lone string is reported, but still counts as a list of one.
    fn strings(&mut self, value: &Value) -> Vec<String> {
        let Some(items) = self.expect(value, DeValue::as_array, "a list of strings") else {
            return value.get_ref().as_str().into_iter().map(str::to_owned).collect();
        };
        items.iter().filter_map(|item| self.string(item)).collect()
    }

    fn string(&mut self, value: &Value) -> Option<String> {
        let text = self.expect(value, DeValue::as_str, "a string")?;
        if text.contains(char::REPLACEMENT_CHARACTER) {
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
        self.report(error.span().map_or(0, |span| span.start), kind(error.message().to_owned()));
    }

    fn report(&mut self, offset: usize, kind: MistakeKind) {
        let offset = self.start + offset;
        let line = 1 + self.newlines.partition_point(|newline| *newline < offset);
        self.mistakes.push(Mistake { file: self.file.to_owned(), line, kind });
    }
}
