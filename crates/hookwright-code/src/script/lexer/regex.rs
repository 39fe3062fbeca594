//! Regular expressions, whose quotes, brackets and `#` are no code.

use super::{Lexer, ends_line};
use crate::script::{Kind, Language, Token};

/// The letters that may follow a regular expression.
const FLAGS: &str = "acdegilmnoprsuvxy";

impl Lexer<'_> {
    /// Steps over a regular expression, if one starts here and ends on this line.
    pub(super) fn regex(&mut self, previous: Option<&Token<'_>>) -> bool {
        let start = self.at;
        let is_read = start >= self.no_regex_before
            && match self.language {
                Language::JavaScript | Language::Ruby | Language::Awk => {
                    self.eat("/") && previous.is_none_or(wants_value) && self.through('/')
                }
                Language::Perl => self.perl_operator(),
                _ => false,
            };
        if is_read {
            self.take_while(|c| FLAGS.contains(c));
        } else {
            self.at = start;
        }
        is_read
    }

    /// Steps over the likes of `m/a/` and `s#a#b#`, but not over a replacement that is code.
    fn perl_operator(&mut self) -> bool {
        let has_replacement = match self.take_while(|c| c.is_ascii_lowercase()) {
            "m" | "qr" => false,
            "s" | "tr" | "y" => true,
            _ => return false,
        };
        let Some(delimiter) = self.next_if(|c| "/#|!".contains(c)) else { return false };
        if !self.through(delimiter) {
            return false;
        }
        if !has_replacement {
            return true;
        }
        // The flag `e` makes the replacement code.
        self.through(delimiter)
            && !self.rest().chars().take_while(char::is_ascii_lowercase).any(|c| c == 'e')
    }

    /// Steps through the next `delimiter` of this line that is not escaped.
    fn through(&mut self, delimiter: char) -> bool {
        let mut in_class = false;
        while let Some(c) = self.next_if(|c| !ends_line(c)) {
            match c {
                '[' | ']' => in_class = c == '[' && self.language != Language::Perl,
                '\\' => _ = self.next_if(|c| !ends_line(c)),
                _ if c == delimiter && !in_class => return true,
                _ => {}
            }
        }
        self.no_regex_before = self.at;
        false
    }
}

/// Whether a value comes after this token, so that a slash there is no division.
fn wants_value(token: &Token<'_>) -> bool {
    match token.kind {
        // As in `i++ / 2`, JSX's `</p>` and Ruby's `$/`.
        Kind::Symbol("++" | "--" | "<" | "$" | "\\") => false,
        Kind::Symbol(symbol) => symbol.is_ascii(),
        Kind::Name("and" | "case" | "if" | "not" | "or" | "return" | "unless" | "when") => true,
        _ => token.is_line(),
    }
}
