//! Reading what starts with `$` or a backtick.

use super::{Scanner, Until};
use crate::shell::word::name_length;
use crate::shell::{Parameter, Part, PartKind, Statement, Word, unescape};

/// The operators of `${…}`, each before its own prefixes.
const OPERATORS: &[&str] = &[
    ":-", ":=", ":+", ":?", "##", "%%", "//", "^^", ",,", "-", "=", "+", "?", "#", "%", "/", "^",
    ",", ":", "@",
];

/// How far to look for the `))` that tells arithmetic from nested subshells.
const ARITHMETIC_LOOKAHEAD: usize = 1024;

impl<'a> Scanner<'a> {
    /// Reads an expansion, if one starts here.
    pub(super) fn expansion(&mut self, parts: &mut Vec<Part>, quoted: bool) -> bool {
        let start = self.position;
        let kind = if self.eat("`") {
            PartKind::Substitution(self.backticks(quoted))
        } else if !self.eat("$") {
            return false;
        } else if let Some(expression) = self.arithmetic() {
            PartKind::Arithmetic(expression)
        } else if self.eat("(") {
            PartKind::Substitution(self.nested(|scanner| scanner.statements(Until::Parenthesis)))
        } else if self.eat("{") {
            PartKind::Parameter(Box::new(self.nested(|scanner| scanner.braced_parameter(quoted))))
        } else if !quoted && self.eat("'") {
            let text = unescape(self.escaped_until(b'\''));
            self.expect("'");
            self.push(parts, PartKind::AnsiC(text), true, start);
            return true;
        } else {
            let name = self.parameter_name(false).to_owned();
            if name.is_empty() {
                self.position = start;
                return false;
            }
            PartKind::Parameter(Box::new(Parameter { name, ..Parameter::default() }))
        };
        self.push(parts, kind, quoted, start);
        true
    }

    fn parameter_name(&mut self, braced: bool) -> &'a str {
        let length = match self.peek() {
            // `$10` is `$1` and then `0`.
            Some(b'0'..=b'9') if !braced => 1,
            Some(b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => 1,
            _ => name_length(self.rest()),
        };
        self.take(length)
    }

    fn braced_parameter(&mut self, quoted: bool) -> Parameter {
        // In `${#}` and `${!}` the sign is the name itself.
        let prefixed = self.rest().starts_with(['#', '!']) && !self.rest()[1..].starts_with('}');
        let prefix = if prefixed { self.take(1).chars().next() } else { None };
        let name = self.parameter_name(true).to_owned();
        let index = self.eat("[").then(|| self.word_before("]", false));
        let operator = self.eat_any(OPERATORS).unwrap_or_default();
        // Only in a default value do the outer quotes reach inside; a pattern has its own quoting.
        let operand = self.word_before("}", quoted && operator.ends_with(['-', '=', '+', '?']));
        Parameter { name, braced: true, prefix, index, operator, operand }
    }

    /// Reads a word in which spaces and operators are text, and the `closer` that ends it.
    fn word_before(&mut self, closer: &str, quoted: bool) -> Word {
        let start = self.position;
        let mut parts = Vec::new();
        if !quoted {
            self.tilde(&mut parts);
        }
        while self.peek().is_some() && !self.rest().starts_with(closer) {
            if quoted && self.peek() != Some(b'"') {
                self.quoted_piece(&mut parts, "$`\\\"}");
            } else {
                self.unquoted_piece(&mut parts);
            }
        }
        let span = self.span_from(start);
        self.expect(closer);
        Word { parts, span }
    }

    /// Reads `((…))`, unless the parentheses close apart, as in `((a); b)`.
    pub(super) fn arithmetic(&mut self) -> Option<Word> {
        let inside = self.rest().strip_prefix("((")?;
        let mut open = 1_usize;
        let closer = inside.bytes().take(ARITHMETIC_LOOKAHEAD).position(|byte| {
            open = open + usize::from(byte == b'(') - usize::from(byte == b')');
            open == 0
        })?;
        if !inside[closer..].starts_with("))") {
            return None;
        }
        self.position += 2;
        let end = self.position + closer;
        let expression = self.within(end, Self::expanded_text);
        self.position = end + 2;
        Some(expression)
    }

    /// Reads all the rest as text in which expansions count and quotes do not.
    pub(super) fn expanded_text(&mut self) -> Word {
        let start = self.position;
        let mut parts = Vec::new();
        while self.peek().is_some() {
            self.quoted_piece(&mut parts, "$`\\");
        }
        Word { parts, span: self.span_from(start) }
    }

    /// Takes the text before the first `closer` that no backslash escapes.
    fn escaped_until(&mut self, closer: u8) -> &'a str {
        let start = self.position;
        loop {
            self.take_until(|byte| byte == closer || byte == b'\\');
            if !self.eat("\\") {
                return &self.source[start..self.position];
            }
            self.take_char();
        }
    }

    fn backticks(&mut self, quoted: bool) -> Vec<Statement> {
        let start = self.position;
        let written = self.escaped_until(b'`');
        let meant = without_backtick_escapes(written, quoted);
        let body = if meant == written {
            let end = std::mem::replace(&mut self.position, start);
            self.within(end, |scanner| scanner.statements(Until::End))
        } else {
            // Offsets in the unescaped copy are not those of the source, so all get one span.
            let mut inner = Scanner::new(&meant, self.depth);
            inner.fixed_span = Some(self.span_from(start));
            inner.tokens = self.tokens;
            let body = inner.nested(|scanner| scanner.statements(Until::End));
            self.problem = self.problem.max(inner.problem);
            self.tokens = inner.tokens;
            body
        };
        self.expect("`");
        body
    }
}

fn without_backtick_escapes(text: &str, quoted: bool) -> String {
    let escapable = |c: &char| matches!(c, '$' | '`' | '\\') || (quoted && *c == '"');
    let mut chars = text.chars().peekable();
    let mut meant = String::with_capacity(text.len());
    while let Some(c) = chars.next() {
        meant.push(if c == '\\' { chars.next_if(escapable).unwrap_or(c) } else { c });
    }
    meant
}
