//! What is between quotes: escapes and expressions.

use super::quotes::Quotes;
use super::{Lexer, Lines, MAX_DEPTH, ends_line, is_in_name};
use crate::script::{Kind, Language, Part, Token};
use crate::shell::unescape;

impl<'a> Lexer<'a> {
    /// Reads from after the opening quotes through the closing ones.
    pub(super) fn text(&mut self, quotes: &Quotes) -> Kind<'a> {
        let literal = |written: String| {
            let text = if quotes.has_escapes { unescape(&written) } else { written };
            (!text.is_empty()).then_some(Part::Literal(text))
        };
        let mut parts = Vec::new();
        let mut written = String::new();
        let mut open_brackets = 0;
        while open_brackets > 0 || !self.eat(quotes.closer) {
            if let Some(code) = self.expression(quotes) {
                parts.extend(literal(std::mem::take(&mut written)));
                parts.push(Part::Code(code));
            } else if !self.continuation() {
                let Some(c) = self.next_if(|c| quotes.spans_lines || !ends_line(c)) else { break };
                if Some(c) == quotes.bracket {
                    open_brackets += 1;
                } else if open_brackets > 0 && quotes.closer.starts_with(c) {
                    open_brackets -= 1;
                }
                self.character(c, quotes, &mut written);
                // Ordinary characters are taken in a run, which is much faster.
                written += self.take_while(|c| c.is_ascii_alphanumeric() || c == ' ');
            }
        }
        parts.extend(literal(written));
        Kind::Text(quotes.form, parts)
    }

    /// Adds a character to `written`, and the next one if that is thereby kept from being special.
    fn character(&mut self, c: char, quotes: &Quotes, written: &mut String) {
        let is_python = self.language == Language::Python;
        match c {
            // Python writes a brace twice, and a backslash does nothing to it.
            '{' | '}' if is_python && quotes.has_expressions => {
                self.next_if(|next| next == c);
                written.push(c);
            }
            '\\' => match self.next_if(|next| !(is_python && next == '{')) {
                Some(sign @ ('$' | '@' | '#' | '`')) if quotes.has_expressions && !is_python => {
                    written.push(sign);
                }
                escaped => written.extend([c].into_iter().chain(escaped)),
            },
            _ => written.push(c),
        }
    }

    /// Reads an expression in quoted text, if one starts here.
    fn expression(&mut self, quotes: &Quotes) -> Option<Vec<Token<'a>>> {
        if !quotes.has_expressions || self.depth >= MAX_DEPTH {
            return None;
        }
        match self.language {
            Language::Python => (!self.sees("{{") && self.eat("{")).then(|| self.field()),
            Language::JavaScript => self.eat("${").then(|| self.braced()),
            Language::Ruby => self.eat("#{").then(|| self.braced()),
            Language::Php if self.sees("{$") => self.eat("{").then(|| self.braced()),
            _ => self.variable(),
        }
    }

    fn braced(&mut self) -> Vec<Token<'a>> {
        let code = self.nested(|c| c == '}', Lines::Dropped);
        self.eat("}");
        code
    }

    /// Reads a field of an f-string. Its format, as in `{n:#x}` or `{name:'>{width}}`, is no code.
    fn field(&mut self) -> Vec<Token<'a>> {
        let code = self.nested(|c| matches!(c, '}' | ':'), Lines::Dropped);
        let mut open_braces = 1;
        while open_braces > 0 {
            match self.next_if(|c| !ends_line(c)) {
                Some('{') => open_braces += 1,
                Some('}') => open_braces -= 1,
                Some(_) => {}
                None => break,
            }
        }
        code
    }

    /// Reads Perl's and PHP's `${name}`, `$name`, `$name[index]` and `$name{key}`.
    fn variable(&mut self) -> Option<Vec<Token<'a>>> {
        if self.eat("${") {
            return Some(self.braced());
        }
        if !self.rest().strip_prefix('$').is_some_and(|name| name.starts_with(is_in_name)) {
            return None;
        }
        let start = self.at;
        let mut code = vec![Token { kind: self.name()?, span: start..self.at }];
        let has_keys = self.language == Language::Perl;
        if let Some(opener) = self.peek()
            && (opener == '[' || (opener == '{' && has_keys))
            && self.depth + 1 < MAX_DEPTH
        {
            let start = self.at;
            self.depth += 1;
            code.push(Token { kind: self.group(opener), span: start..self.at });
            self.depth -= 1;
        }
        Some(code)
    }
}
