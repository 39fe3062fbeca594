//! Expressions: values with operators between them, types, members and static methods.

use super::Translator;
use super::aliases::cmdlet_for_method;
use super::cursor::{Cursor, DASHES, ends_word, is_quote};
use super::statements::{Contents, DISCARDED};
use crate::shell::quote;
use crate::text::FETCHED;

impl<'a> Cursor<'a> {
    /// Takes the name of a type, from after its `[` up to the matching `]`.
    pub fn take_type(&mut self) -> String {
        let mut name = String::new();
        let mut depth = 0;
        while self.is_at_char(|c| c.is_alphanumeric() || "._+, [".contains(c))
            || (depth > 0 && self.is_at("]"))
        {
            let next = self.take_char();
            match next {
                "[" => depth += 1,
                "]" => depth -= 1,
                _ => {}
            }
            name += next;
        }
        name
    }

    fn take_member(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || c == '_')
    }
}

impl Translator<'_> {
    /// Whether a value is next, and not the name of a command.
    pub(super) fn starts_expression(&self) -> bool {
        let mut ahead = self.cursor;
        // `1..3` is a value, but `7z` is a program.
        if !ahead.take_while(|c| c.is_ascii_digit()).is_empty() {
            return !ahead.is_at_char(char::is_alphabetic);
        }
        ahead.is_at_char(|c| starts_value(c) || DASHES.contains(&c) || matches!(c, '!' | '+'))
    }

    /// Translates an expression into a command that prints each of its operands.
    pub(super) fn expression(&mut self) -> String {
        let mut words = String::new();
        let mut follows_list = false;
        while self.cursor.has_word() {
            if self.cursor.eat("=") {
                // What came before is a member, an element or several variables.
                let value = self.assigned_value();
                return format!("{{ :{words}\n{DISCARDED}=$( {value}\n)\n}}");
            } else if let Some(redirection) = self.redirection() {
                words += &format!(" {redirection}");
            } else if self.cursor.eat("++") {
                // Counting prints nothing.
            } else if self.cursor.eat("+") {
                self.cursor.skip_lines();
                // A `+` joins strings into one word, but the items of lists stay apart.
                let joins = !words.is_empty() && !follows_list && !self.cursor.is_at("@(");
                if joins && self.cursor.is_at_char(starts_value) {
                    words += &self.operand();
                }
            } else if self.cursor.is_at("[") {
                words += &format!(" {}", self.operand());
                // A statement can follow an attribute in the same line.
                let mut ahead = self.cursor;
                ahead.skip_blanks();
                if ahead.take_keyword() == "param" {
                    break;
                }
            } else {
                follows_list = self.cursor.is_at("@(");
                words += &format!(" {}", self.operand());
            }
        }
        format!("printf '%s\\n'{words}")
    }

    /// Translates a value or an operator. It reads at least one character, if there is one.
    pub(super) fn operand(&mut self) -> String {
        if self.cursor.eat("[") {
            return self.typed_value();
        }
        if let Some(value) = self.delimited_value() {
            return value.bash;
        }
        if self.cursor.eat("$") {
            return self.variable() + &self.members();
        }
        let first = self.cursor.take_char();
        let others =
            self.cursor.take_while(|c| !ends_word(c) && !starts_value(c) && !"=+]>".contains(c));
        quote(&format!("{first}{others}")).into_owned()
    }

    /// Translates what starts with `[`: a cast, an attribute or a static member.
    fn typed_value(&mut self) -> String {
        let class = self.cursor.take_type();
        if self.cursor.eat("(") {
            let arguments = self.group(Contents::Labels);
            self.cursor.eat("]");
            return format!("$( {arguments} >/dev/null )");
        }
        if !self.cursor.eat("]") || !self.cursor.eat("::") {
            // A cast leaves the text of the value after it as it is.
            return String::new();
        }
        let method = self.cursor.take_member();
        let arguments = if self.cursor.eat("(") { self.substitution() } else { String::new() };
        // Any other method is followed like a program of which nothing is known.
        let unknown = format!("[{class}]::{method}");
        let command = quote(cmdlet_for_method(&class, method).unwrap_or(&unknown));
        format!("$( {command} {arguments} ){}", self.members())
    }

    /// Translates the statements before a closing bracket into the words that they print.
    pub(super) fn substitution(&mut self) -> String {
        format!("$( {})", self.block(Contents::Statements))
    }

    /// Reads `.FullName`, `.Trim()`, `[0]` and their like. A part of an object stands for all of
    /// it, so the result adds no text, unless it is a download.
    pub(super) fn members(&mut self) -> String {
        let mut bash = String::new();
        loop {
            if self.cursor.eat("[") {
                bash += &format!("$( :{} )", self.index());
                continue;
            }
            let mut ahead = self.cursor;
            if !ahead.eat(".") || !ahead.is_at_char(char::is_alphabetic) {
                return bash;
            }
            self.cursor = ahead;
            if self.cursor.take_member().eq_ignore_ascii_case("DownloadString") {
                bash.push(FETCHED);
            }
            if self.cursor.eat_char(&['(', '{']) {
                bash += &format!("$( : {} )", self.substitution());
            }
        }
    }

    /// Translates an index through its `]`, with a space before each word.
    fn index(&mut self) -> String {
        self.budget.deeper(|| {
            let mut words = String::new();
            while self.cursor.has_word() && !self.cursor.eat("]") {
                words += &format!(" {}", self.operand());
            }
            words
        })
    }
}

fn starts_value(c: char) -> bool {
    is_quote(c) || matches!(c, '$' | '(' | '{' | '@' | '[')
}
