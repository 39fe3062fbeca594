//! Reading redirections and the bodies of here-documents.

use super::{Scanner, Until};
use crate::shell::{Part, PartKind, Redirect, RedirectKind, Word};

/// Each operator comes before its own prefixes.
const OPERATORS: &[(&str, RedirectKind)] = &[
    ("<<<", RedirectKind::HereString),
    ("<<-", RedirectKind::HereDocument { quoted: false }),
    ("<<", RedirectKind::HereDocument { quoted: false }),
    ("<>", RedirectKind::ReadWrite),
    ("<&", RedirectKind::DuplicateInput),
    ("<", RedirectKind::Read),
    (">>", RedirectKind::Append),
    (">|", RedirectKind::Write),
    (">&", RedirectKind::DuplicateOutput),
    (">", RedirectKind::Write),
    ("&>>", RedirectKind::AppendBoth),
    ("&>", RedirectKind::WriteBoth),
];

/// A here-document whose body starts on the next line.
pub(super) struct Awaited {
    delimiter: String,
    quoted: bool,
    strips_tabs: bool,
}

impl Scanner<'_> {
    /// Reads a redirection, if one starts here.
    pub(super) fn redirect(&mut self) -> Option<(Redirect, Option<Awaited>)> {
        let start = self.position;
        let rest = self.rest();
        let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let is_operator = match after.as_bytes() {
            // This starts a process substitution, which is a word.
            [b'<' | b'>', b'(', ..] => false,
            [b'&', ..] => digits.is_empty(),
            _ => after.starts_with(['<', '>']),
        };
        if !is_operator {
            return None;
        }
        let &(operator, mut kind) = OPERATORS.iter().find(|(text, _)| after.starts_with(text))?;
        self.position += digits.len() + operator.len();
        self.skip_blanks();
        let target_start = self.position;
        let mut target = self.required_word();
        let mut awaited = None;
        if let RedirectKind::HereDocument { quoted } = &mut kind {
            let written = &self.source[target_start..self.position];
            *quoted = target.parts.iter().any(|part| part.quoted);
            let delimiter =
                target.literal().map_or_else(|| written.replace(['"', '\''], ""), Into::into);
            awaited = Some(Awaited { delimiter, quoted: *quoted, strips_tabs: operator == "<<-" });
            // The body takes the delimiter's place once the line has ended.
            target.parts.clear();
        } else if kind == RedirectKind::DuplicateOutput && names_file(&target) {
            kind = RedirectKind::WriteBoth;
        }
        let span = self.span_from(start);
        Some((Redirect { descriptor: digits.parse().ok(), kind, target, span }, awaited))
    }

    /// Reads a body and the line that closes it. If no line does, the body is all the rest.
    pub(super) fn here_document(&mut self, awaited: &Awaited, until: Until) -> Word {
        let start = self.position;
        let (length, closer) = awaited.find_end(self.rest(), until);
        let mut body = if awaited.quoted {
            let mut parts = Vec::new();
            let text = self.take(length);
            self.push_text(&mut parts, text, true, start);
            Word { parts, span: self.span_from(start) }
        } else {
            self.within(start + length, Self::expanded_text)
        };
        self.position = start + length + closer;
        if awaited.strips_tabs {
            strip_tabs(&mut body.parts);
        }
        body
    }
}

impl Awaited {
    /// The lengths of the body and of what closes it.
    fn find_end(&self, text: &str, until: Until) -> (usize, usize) {
        let mut length = 0;
        for line in text.split_inclusive('\n') {
            let content = if self.strips_tabs { line.trim_start_matches('\t') } else { line };
            match content.strip_prefix(&self.delimiter) {
                Some("" | "\n" | "\r\n") => return (length, line.len()),
                Some(after) if until == Until::Parenthesis && after.starts_with(')') => {
                    return (length, line.len() - after.len());
                }
                _ => length += line.len(),
            }
        }
        (length, 0)
    }
}

/// Whether the target of `>&` is a file, and not a descriptor or `-`.
fn names_file(target: &Word) -> bool {
    let is_descriptor = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    target.parts.iter().any(|part| part.text().is_some_and(|text| !is_descriptor(text)))
}

fn strip_tabs(parts: &mut [Part]) {
    let mut at_line_start = true;
    for part in parts {
        let PartKind::Text(text) = &mut part.kind else {
            at_line_start = false;
            continue;
        };
        text.retain(|c| {
            let strip = at_line_start && c == '\t';
            at_line_start = strip || c == '\n';
            !strip
        });
    }
}
