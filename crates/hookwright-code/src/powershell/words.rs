//! A command's words: bare text, strings and variables.

use super::Translator;
use super::cursor::{Cursor, DASHES, DOUBLE_QUOTES, SINGLE_QUOTES, ends_word};
use super::statements::Contents;
use crate::shell::is_name;
use crate::text::UNKNOWN;

/// One argument, or the name of a command.
#[derive(Default)]
pub struct TranslatedWord {
    pub bash: String,
    /// Its text, without what is only known when it runs.
    text: String,
    has_code: bool,
}

impl TranslatedWord {
    /// Its text, if that is the same in every run.
    pub fn constant(&self) -> Option<&str> {
        if self.has_code { None } else { Some(&self.text) }
    }

    fn push_text(&mut self, text: &str) {
        self.text += text;
        for c in text.chars() {
            if c == '\n' {
                // After a backslash it would join two lines.
                self.bash += "'\n'";
            } else {
                self.bash.extend(['\\', c]);
            }
        }
    }

    fn push_code(&mut self, bash: &str) {
        self.has_code |= !bash.is_empty();
        self.bash += bash;
    }
}

impl<'a> Cursor<'a> {
    /// Takes the name after a `$`, with any scope such as `env:`.
    pub fn take_variable(&mut self) -> &'a str {
        if self.eat("{") {
            return self.take_through("}");
        }
        self.take_while(|c| c.is_alphanumeric() || c == '_' || c == ':')
    }

    /// Takes what follows a backtick, and gives the text that it stands for.
    fn take_escape(&mut self) -> String {
        if self.eat("u{") {
            let digits = self.take_while(|c| c.is_ascii_hexdigit());
            self.eat("}");
            let character = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
            return character.unwrap_or(char::REPLACEMENT_CHARACTER).into();
        }
        let text = match self.take_char() {
            "0" => "\0",
            "a" => "\x07",
            "b" => "\x08",
            "e" => "\x1b",
            "f" => "\x0c",
            "n" => "\n",
            "r" => "\r",
            "t" => "\t",
            "v" => "\x0b",
            other => other,
        };
        text.to_owned()
    }
}

impl Translator<'_> {
    /// Translates one argument. It reads at least one character, if the command goes on.
    pub(super) fn word(&mut self) -> TranslatedWord {
        // An argument that starts with a string or a bracket ends with it: `"$a"/b` is two.
        if let Some(value) = self.delimited_value() {
            return value;
        }
        let mut word = TranslatedWord::default();
        if let Some(arguments) = self.splatted_variable() {
            word.push_code(&arguments);
            return word;
        }
        if self.cursor.eat_char(&DASHES) {
            word.push_text("-");
        } else if !self.cursor.is_at("$(") && self.cursor.eat("$") {
            // Only a variable at the start has members: `a$b.txt` ends in `.txt`.
            word.push_code(&(self.variable() + &self.members()));
            if self.cursor.is_at(">") {
                return word;
            }
        }
        while self.cursor.is_at_char(|c| !ends_word(c)) {
            self.piece(&mut word);
        }
        word
    }

    /// Translates a string or something in brackets, with its members, if one is next.
    pub(super) fn delimited_value(&mut self) -> Option<TranslatedWord> {
        let mut word = TranslatedWord::default();
        if self.cursor.eat_any(&["(", "@(", "$(", "{"]) {
            word.push_code(&self.substitution());
        } else if self.cursor.eat("@{") {
            word.push_code(&format!("\"$( {})\"", self.block(Contents::Entries)));
        } else if !self.here_string(&mut word) && !self.string(&mut word) {
            return None;
        }
        word.push_code(&self.members());
        Some(word)
    }

    /// Translates `@name`, which passes a list as arguments, or a hash table as parameters.
    fn splatted_variable(&mut self) -> Option<String> {
        let mut ahead = self.cursor;
        if !ahead.eat("@") {
            return None;
        }
        let name = bash_name(ahead.take_while(|c| c.is_alphanumeric() || c == '_'));
        // `@scope/package` is just text.
        if !is_name(&name) || ahead.is_at_char(|c| !ends_word(c)) {
            return None;
        }
        self.cursor = ahead;
        Some(format!("\"${{{name}[@]//@:/-}}\""))
    }

    /// Translates a string, a variable or one character inside a word.
    fn piece(&mut self, word: &mut TranslatedWord) {
        if self.string(word) {
            return;
        }
        if self.cursor.is_at_char(|c| matches!(c, '*' | '?' | '~' | '/')) {
            // These mean the same to both shells, so they stay unquoted.
            let shared = self.cursor.take_char();
            word.text += shared;
            word.bash += shared;
        } else {
            self.expandable_piece(word);
        }
    }

    /// Translates a variable, a `$(…)`, an escape or one character.
    fn expandable_piece(&mut self, word: &mut TranslatedWord) {
        if self.cursor.eat("$(") {
            word.push_code(&format!("\"{}\"", self.substitution()));
        } else if self.cursor.eat("$") {
            word.push_code(&self.variable());
        } else if self.cursor.eat("`") {
            word.push_text(&self.cursor.take_escape());
        } else {
            word.push_text(self.cursor.take_char());
        }
    }

    /// Translates a string in quotes, if one is next.
    fn string(&mut self, word: &mut TranslatedWord) -> bool {
        let expands = self.cursor.eat_char(&DOUBLE_QUOTES);
        if !expands && !self.cursor.eat_char(&SINGLE_QUOTES) {
            return false;
        }
        let quotes: &[char] = if expands { &DOUBLE_QUOTES } else { &SINGLE_QUOTES };
        // Even an empty string is an argument.
        word.bash += "''";
        while !self.cursor.is_at_end() {
            // A quote that is doubled stands for itself.
            if self.cursor.eat_char(quotes) && !self.cursor.is_at_char(|c| quotes.contains(&c)) {
                break;
            }
            if expands {
                self.expandable_piece(word);
            } else {
                word.push_text(self.cursor.take_char());
            }
        }
        true
    }

    /// Translates the lines between `@"` and `"@`, or `@'` and `'@`, if they are next.
    fn here_string(&mut self, word: &mut TranslatedWord) -> bool {
        let expands = self.cursor.eat("@\"");
        if !expands && !self.cursor.eat("@'") {
            return false;
        }
        let closers = if expands { ["\r\n\"@", "\n\"@"] } else { ["\r\n'@", "\n'@"] };
        word.bash += "''";
        // The line breaks next to the opener and the closer are no part of the text.
        self.cursor.take_while(|c| c == ' ' || c == '\t');
        if self.cursor.eat_any(&closers) {
            return true;
        }
        self.cursor.eat_any(&["\r\n", "\n"]);
        while !self.cursor.is_at_end() && !self.cursor.eat_any(&closers) {
            if expands {
                self.expandable_piece(word);
            } else {
                word.push_text(self.cursor.take_char());
            }
        }
        true
    }

    /// Translates a variable, from after its `$`.
    pub(super) fn variable(&mut self) -> String {
        let name = bash_name(self.cursor.take_variable());
        match name.as_str() {
            "" => "\\$".to_owned(),
            "null" => "/dev/null".to_owned(),
            "true" | "false" => name,
            "profile" => "\"$HOME\"/.config/powershell/profile.ps1".to_owned(),
            _ if is_name(&name) => format!("\"${{{name}[@]}}\""),
            _ => UNKNOWN.into(),
        }
    }
}

/// The name that a variable has in Bash. Letter case counts only in the environment.
pub fn bash_name(written: &str) -> String {
    let (scope, name) = written.split_once(':').unwrap_or(("", written));
    let is_in_environment = scope.eq_ignore_ascii_case("env");
    match name.to_ascii_lowercase().as_str() {
        "home" | "userprofile" => "HOME".to_owned(),
        "pwd" => "PWD".to_owned(),
        "psscriptroot" => "PSScriptRoot".to_owned(),
        "pscommandpath" => "PSCommandPath".to_owned(),
        "psitem" => "_".to_owned(),
        "temp" if is_in_environment => "TMPDIR".to_owned(),
        _ if is_in_environment => name.to_owned(),
        lower => lower.to_owned(),
    }
}
