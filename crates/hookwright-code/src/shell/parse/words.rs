//! Reading words: text, quotes and escapes.

use super::{Scanner, Until, ends_word};
use crate::shell::word::name_length;
use crate::shell::{Part, PartKind, Problem, Word, is_name};

/// What comes before the `(` of an extended pattern such as `!(a|b)`.
const PATTERN_MARKS: [char; 5] = ['?', '*', '+', '@', '!'];

/// The bytes at which a run of text stops, because a caller may give them a meaning.
const UNQUOTED_STOPS: &[u8] = b" \t\r\n;&|()<>\\'\"$`]}";
const QUOTED_STOPS: &[u8] = b"\\\"$`()]}";

impl Scanner<'_> {
    /// Reads an unquoted word. It has no parts if there is none here.
    pub(super) fn word(&mut self) -> Word {
        let start = self.position;
        let mut parts = Vec::new();
        self.assignment_prefix(&mut parts);
        self.tilde(&mut parts);
        // Inside an extended pattern such as `!(a|b)`, operators are text.
        let mut open_patterns = 0_usize;
        while let Some(byte) = self.peek() {
            let at = self.position;
            let opens = byte == b'('
                && (open_patterns > 0
                    || (at > start && self.source[..at].ends_with(PATTERN_MARKS)))
                && !self.rest().starts_with("()");
            if opens || (open_patterns > 0 && matches!(byte, b')' | b'|')) {
                match byte {
                    b'(' => open_patterns += 1,
                    b')' => open_patterns -= 1,
                    _ => {}
                }
                let text = self.take(1);
                self.push_text(&mut parts, text, false, at);
            } else if ends_word(self.rest()) {
                break;
            } else if self.eat_any(&["<(", ">("]).is_some() {
                let body = self.nested(|scanner| scanner.statements(Until::Parenthesis));
                self.push(&mut parts, PartKind::Process(body), false, at);
            } else {
                self.unquoted_piece(&mut parts);
            }
        }
        Word { parts, span: self.span_from(start) }
    }

    /// Reads `NAME=`, after which a tilde expands and a parenthesis starts an array.
    fn assignment_prefix(&mut self, parts: &mut Vec<Part>) {
        let start = self.position;
        let rest = self.rest();
        let (name, after) = rest.split_at(name_length(rest));
        let Some(operator) = ["=", "+="].into_iter().find(|sign| after.starts_with(sign)) else {
            return;
        };
        if !is_name(name) {
            return;
        }
        let text = self.take(name.len() + operator.len());
        self.push_text(parts, text, false, start);
        let start = self.position;
        if self.eat("(") {
            let elements = self.nested(Self::array_elements);
            self.push(parts, PartKind::Array(elements), false, start);
        }
    }

    fn array_elements(&mut self) -> Vec<Word> {
        let mut elements = Vec::new();
        self.skip_blank_lines();
        while !ends_word(self.rest()) {
            elements.push(self.word());
            self.skip_blank_lines();
        }
        self.expect(")");
        elements
    }

    pub(super) fn tilde(&mut self, parts: &mut Vec<Part>) {
        let Some(rest) = self.rest().strip_prefix('~') else { return };
        let in_user = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+.".contains(byte);
        let (user, after) = rest.split_at(rest.bytes().take_while(in_user).count());
        if ends_word(after) || after.starts_with(['/', ':', '}']) {
            let start = self.position;
            self.position += 1 + user.len();
            self.push(parts, PartKind::Tilde(user.to_owned()), false, start);
        }
    }

    /// Reads a quoted string, an escape, an expansion or a run of text, and always advances.
    pub(super) fn unquoted_piece(&mut self, parts: &mut Vec<Part>) {
        let start = self.position;
        if self.eat("\\\n") {
            // A line continuation stands for nothing.
        } else if self.eat("\\") {
            // At the very end, a backslash stands for itself.
            let text = if self.peek().is_some() { self.take_char() } else { "\\" };
            self.push_text(parts, text, true, start);
        } else if self.eat("'") {
            let text = self.take_until(|byte| byte == b'\'');
            self.expect("'");
            self.push_text(parts, text, true, start);
        } else if self.eat_any(&["\"", "$\""]).is_some() {
            self.double_quoted(parts, start);
        } else if !self.expansion(parts, false) {
            self.plain_run(parts, false, UNQUOTED_STOPS);
        }
    }

    fn double_quoted(&mut self, parts: &mut Vec<Part>, start: usize) {
        let empty = self.peek() == Some(b'"');
        while self.peek().is_some_and(|byte| byte != b'"') {
            self.quoted_piece(parts, "$`\\\"");
        }
        self.expect("\"");
        // Empty quotes still make a word.
        if empty {
            self.push_text(parts, "", true, start);
        }
    }

    /// Reads an escape, an expansion or a run of text where a backslash escapes only `escapable`.
    pub(super) fn quoted_piece(&mut self, parts: &mut Vec<Part>, escapable: &str) {
        let start = self.position;
        let escaped = self.rest().strip_prefix('\\');
        if self.eat("\\\n") {
            // A line continuation stands for nothing.
        } else if escaped.is_some_and(|rest| rest.starts_with(|c| escapable.contains(c))) {
            let text = &self.take(2)[1..];
            self.push_text(parts, text, true, start);
        } else if !self.expansion(parts, true) {
            self.plain_run(parts, true, QUOTED_STOPS);
        }
    }

    /// Reads one character, and those after it that are not `special`.
    fn plain_run(&mut self, parts: &mut Vec<Part>, quoted: bool, special: &[u8]) {
        let start = self.position;
        self.take_char();
        self.take_until(|byte| special.contains(&byte));
        self.push_text(parts, &self.source[start..self.position], quoted, start);
    }

    pub(super) fn push(&self, parts: &mut Vec<Part>, kind: PartKind, quoted: bool, start: usize) {
        if parts.is_empty() {
            // Most words have one part, and a vector would make room for four.
            parts.reserve_exact(1);
        }
        parts.push(Part { kind, quoted, span: self.span_from(start) });
    }

    pub(super) fn push_text(&self, parts: &mut Vec<Part>, text: &str, quoted: bool, start: usize) {
        match parts.last_mut() {
            Some(Part { kind: PartKind::Text(last), quoted: same, span }) if *same == quoted => {
                last.push_str(text);
                span.end = self.span_from(start).end;
            }
            _ => self.push(parts, PartKind::Text(text.to_owned()), quoted, start),
        }
    }

    /// Reads a word that the syntax requires.
    pub(super) fn required_word(&mut self) -> Word {
        self.skip_blanks();
        let word = self.word();
        if word.parts.is_empty() {
            self.report(Problem::Syntax);
        }
        word
    }
}
