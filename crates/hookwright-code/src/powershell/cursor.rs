//! A position in a script, and the characters that are special to PowerShell.

/// PowerShell takes typographic quotes and dashes for the plain ones.
pub const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
pub const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];
pub const DASHES: [char; 4] = ['-', '–', '—', '―'];
/// A carriage return ends a line even on its own.
pub const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The part of a script that is still to be read. A copy serves to look ahead.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(script: &'a str) -> Self {
        Cursor { rest: script.trim_start_matches('\u{FEFF}') }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    /// Whether there is a next character, and it passes the test.
    pub fn is_at_char(&self, test: impl Fn(char) -> bool) -> bool {
        self.rest.starts_with(test)
    }

    /// Steps over this text, if it is next.
    pub fn eat(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else { return false };
        self.rest = rest;
        true
    }

    pub fn eat_any(&mut self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.eat(text))
    }

    /// Steps over the next character, if it is one of these.
    pub fn eat_char(&mut self, characters: &[char]) -> bool {
        let Some(rest) = self.rest.strip_prefix(characters) else { return false };
        self.rest = rest;
        true
    }

    /// Takes one character, or nothing at the end.
    pub fn take_char(&mut self) -> &'a str {
        let (first, rest) = self.rest.split_at(self.rest.ceil_char_boundary(1));
        self.rest = rest;
        first
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start_matches(is_wanted);
        let taken = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        taken
    }

    /// Takes the text before `closer`, and skips that.
    pub fn take_through(&mut self, closer: &str) -> &'a str {
        let (text, rest) = self.rest.split_once(closer).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }

    /// Takes what could be a keyword, in lower case.
    pub fn take_keyword(&mut self) -> String {
        self.take_while(|c| !ends_word(c) && c != '[').to_ascii_lowercase()
    }

    /// Skips spaces, line continuations and comments, but no line's end.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() && !LINE_ENDS.contains(&c));
            if self.eat("<#") {
                self.take_through("#>");
            } else if self.eat("#") {
                self.take_while(|c| !LINE_ENDS.contains(&c));
            } else if !self.eat_any(&["`\n", "`\r\n", "`\r"]) {
                return;
            }
        }
    }

    /// Skips blanks and the ends of lines.
    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat_char(&LINE_ENDS) {
            self.skip_blanks();
        }
    }

    /// Skips blanks and commas, and says whether the command goes on after them.
    pub fn has_word(&mut self) -> bool {
        self.skip_blanks();
        // A list goes on in the next line after a comma.
        while self.eat(",") {
            self.skip_lines();
        }
        !self.is_at_end() && !self.is_at_char(ends_command)
    }
}

pub fn is_quote(c: char) -> bool {
    SINGLE_QUOTES.contains(&c) || DOUBLE_QUOTES.contains(&c)
}

fn ends_command(c: char) -> bool {
    matches!(c, ';' | '\n' | '\r' | '|' | '&' | ')' | '}')
}

pub fn ends_word(c: char) -> bool {
    ends_command(c) || c.is_whitespace() || matches!(c, ',' | '(' | '{')
}
