//! Rewriting PowerShell in Bash's syntax.
//!
//! An object becomes a line of text, which for a file is its path, and a list becomes an array:
//!
//! | PowerShell | Bash |
//! |---|---|
//! | `del a, $b` | `remove-item a "${b[@]}"` |
//! | `$a = COMMAND` | `a=($(COMMAND))` |
//! | `"text"`, as a statement | `printf '%s\n' 'text'` |
//! | `(COMMAND).FullName` | `$(COMMAND)` |
//! | `if (A) { B } else { C }`, and loops | `{ A; B; C; }` |
//! | `ForEach-Object { A }` | `{ _=($(cat)); A; }` |

use super::cmdlet_for;
use crate::budget::Budget;
use crate::shell::{is_name, quote};
use crate::text::{FETCHED, UNKNOWN};

/// The words that are followed by conditions and blocks, all of which are taken to run.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "catch", "do", "else", "elseif", "finally", "for", "foreach", "function", "if", "switch", "trap",
    "try", "until", "while",
];
const FOR_EACH: &[&str] = &["%", "foreach", "foreach-object"];
const BLANKS: [char; 3] = [' ', '\t', '\r'];

pub(crate) fn to_bash(script: &str, budget: &Budget) -> String {
    // Output is split into lines, not words.
    let mut translator = Translator { rest: script, bash: "IFS='\n'\n".to_owned(), budget };
    while !translator.rest.is_empty() && !budget.is_exhausted() {
        translator.block();
    }
    translator.bash
}

struct Translator<'a> {
    /// The PowerShell that is still to be read.
    rest: &'a str,
    bash: String,
    budget: &'a Budget,
}

impl<'a> Translator<'a> {
    fn eat(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else { return false };
        self.rest = rest;
        true
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.eat(text))
    }

    fn take_char(&mut self) -> &'a str {
        let (first, rest) = self.rest.split_at(self.rest.ceil_char_boundary(1));
        self.rest = rest;
        first
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start_matches(is_wanted);
        let taken = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        taken
    }

    /// Takes the text before `closer`, and skips that.
    fn take_through(&mut self, closer: &str) -> &'a str {
        let (text, rest) = self.rest.split_once(closer).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }

    /// Skips spaces, commas, line continuations and comments.
    fn skip_blanks(&mut self) {
        loop {
            if self.eat("<#") {
                self.take_through("#>");
            } else if self.eat("#") {
                self.take_while(|c| c != '\n');
            } else if self.eat(",") {
                self.take_while(char::is_whitespace);
            } else if !self.eat_any(&[" ", "\t", "\r", "`\n", "`\r\n"]) {
                return;
            }
        }
    }

    /// Skips blanks, and says whether the command goes on after them.
    fn has_word(&mut self) -> bool {
        self.skip_blanks();
        !(self.rest.is_empty()
            || self.rest.starts_with(ends_command)
            || self.rest.starts_with("&&"))
    }

    /// Translates statements, through the bracket that closes them.
    fn block(&mut self) {
        self.budget.deeper(|| {
            while !self.rest.is_empty() && !self.eat_any(&[")", "}"]) {
                if self.eat_any(&[";", "\n", "&&", "||", "|"]) {
                    self.bash += "\n";
                } else if self.has_word() {
                    self.statement();
                }
            }
        });
        self.bash += "\n";
    }

    fn statement(&mut self) {
        let start = self.rest;
        let name = self.eat("$").then(|| self.variable_name());
        self.skip_blanks();
        // The `$item in LIST` of a loop gives the variable all the items at once.
        if let Some(name) = name
            && self.eat_any(&["=", "+=", "in "])
        {
            // `$HOME` cannot be assigned to, so it keeps its value and the script goes on.
            let is_read_only =
                start.get(..5).is_some_and(|written| written.eq_ignore_ascii_case("$home"))
                    && name == "HOME";
            let name = if is_read_only { "_" } else { &name };
            self.bash += &format!("export {name}=($( ");
            self.pipeline();
            self.bash += "\n))";
        } else {
            self.rest = start;
            self.pipeline();
        }
    }

    fn pipeline(&mut self) {
        self.command();
        while !self.rest.starts_with("||") && self.eat("|") {
            self.bash += " | ";
            self.take_while(char::is_whitespace);
            self.command();
        }
    }

    fn command(&mut self) {
        self.skip_blanks();
        if self.eat_any(&["&", ". "]) {
            // The next word names the command, however it is written.
        } else if self.rest.starts_with(['$', '"', '\'', '(', '{', '@']) {
            self.bash += "printf '%s\\n'";
        } else {
            let name = self.take_while(|c| !ends_word(c) && c != '{');
            let lower = name.to_ascii_lowercase();
            self.skip_blanks();
            if FOR_EACH.contains(&&*lower) && !self.rest.starts_with('(') {
                return self.blocks("_=($(cat))");
            } else if KEYWORDS.contains(&&*lower) {
                return self.blocks(":");
            } else if self.eat("= ") || name.parse::<i64>().is_ok() {
                // An entry of a hash table, or a number.
                self.bash += "echo ";
            }
            self.bash += &quote(cmdlet_for(&lower).unwrap_or(name));
        }
        while self.has_word() {
            self.bash += " ";
            self.word();
        }
    }

    /// Translates all that is in brackets in the rest of a command as one group, after `first`.
    fn blocks(&mut self, first: &str) {
        self.bash += &format!("{{ {first}\n");
        while self.has_word() {
            if self.eat_any(&["(", "{"]) {
                self.block();
            } else {
                self.take_char();
            }
        }
        self.bash += "}";
    }

    fn word(&mut self) {
        if self.eat_any(&["(", "@(", "{", "@{"]) {
            self.substitution();
            self.skip_members();
        }
        while self.rest.starts_with(|c| !ends_word(c)) && !self.rest.starts_with("&&") {
            self.piece();
        }
    }

    /// Translates a string, a variable, an operator or one character of a word.
    fn piece(&mut self) {
        if self.eat("@'") {
            let text = self.take_through("\n'@");
            self.bash += &quote(text.trim_start_matches(['\r', '\n']));
        } else if self.eat("'") {
            let text = self.take_through("'");
            self.bash += &quote(text);
        } else if self.eat("@\"") {
            self.string("\n\"@");
        } else if self.eat("\"") {
            self.string("\"");
        } else if self.eat("$(") {
            self.substitution();
            self.skip_members();
        } else if self.eat("$") {
            self.variable();
            self.skip_members();
        } else if self.eat("*>") {
            self.bash += "&>";
        } else if self.eat(">&") {
            self.bash += ">&";
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || "*?~/>".contains(c)) {
            // These mean the same to both shells.
            let shared = self.take_char();
            self.bash += shared;
        } else {
            self.eat("`");
            self.literal_char();
        }
    }

    fn literal_char(&mut self) {
        match self.take_char() {
            "" => {}
            "\n" => self.bash += "'\n'",
            other => self.bash.extend(["\\", other]),
        }
    }

    /// Translates text in which variables count, through its `closer`.
    fn string(&mut self, closer: &str) {
        self.bash += "''";
        while !self.rest.is_empty() && !self.eat(closer) {
            if self.eat("$(") {
                self.bash += "\"";
                self.substitution();
                self.bash += "\"";
            } else if self.eat("$") {
                self.variable();
            } else if self.eat("`n") {
                self.bash += "'\n'";
            } else {
                self.eat("`");
                self.literal_char();
            }
        }
    }

    fn substitution(&mut self) {
        self.bash += "$( ";
        self.block();
        self.bash += ")";
    }

    /// Skips `.FullName` and its like: a part of an object stands for all of it.
    fn skip_members(&mut self) {
        while self.eat(".") {
            if self.take_while(char::is_alphanumeric).eq_ignore_ascii_case("DownloadString") {
                self.bash.push(FETCHED);
            }
        }
    }

    fn variable(&mut self) {
        let name = self.variable_name();
        match name.as_str() {
            "" => self.bash += "\\$",
            "null" => self.bash += "/dev/null",
            "true" | "false" => self.bash += &name,
            "profile" => self.bash += "\"$HOME\"/.config/powershell/profile.ps1",
            _ if is_name(&name) => self.bash += &format!("\"${{{name}[@]}}\""),
            _ => self.bash.push(UNKNOWN),
        }
    }

    /// Reads the name after a `$`, and gives the one that it has in Bash.
    fn variable_name(&mut self) -> String {
        let in_name = |c: char| c.is_alphanumeric() || c == '_' || c == ':';
        let written = if self.eat("{") { self.take_through("}") } else { self.take_while(in_name) };
        let (scope, name) = written.split_once(':').unwrap_or(("", written));
        match name.to_ascii_lowercase().as_str() {
            "home" | "userprofile" => "HOME".to_owned(),
            "pwd" => "PWD".to_owned(),
            "psscriptroot" => "PSScriptRoot".to_owned(),
            "pscommandpath" => "PSCommandPath".to_owned(),
            "psitem" => "_".to_owned(),
            "temp" if scope.eq_ignore_ascii_case("env") => "TMPDIR".to_owned(),
            _ if scope.eq_ignore_ascii_case("env") => name.to_owned(),
            lower => lower.to_owned(),
        }
    }
}

fn ends_command(c: char) -> bool {
    matches!(c, ';' | '\n' | '|' | ')' | '}')
}

fn ends_word(c: char) -> bool {
    ends_command(c) || BLANKS.contains(&c) || matches!(c, ',' | '(')
}
