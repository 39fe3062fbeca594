//! Reading the words of `for`, `case`, `function` and `[[ … ]]`, each of which makes one token.

use super::token::{ShellTokenKind, keyword_at};
use super::{Scanner, ends_word};
use crate::shell::{Parameter, Part, PartKind, Span, Word};

impl Scanner<'_> {
    /// Reads what follows `for` or `select`, up to the `;` or `do`.
    pub(super) fn loop_head(&mut self) -> ShellTokenKind {
        self.skip_blanks();
        if let Some(expression) = self.arithmetic() {
            return ShellTokenKind::For { variable: None, words: vec![expression] };
        }
        let name = self.required_word();
        self.skip_blank_lines();
        let mut words = Vec::new();
        if keyword_at(self.rest()) == Some("in") {
            self.position += "in".len();
            while self.word_follows() {
                words.push(self.word());
            }
        } else {
            words.push(all_parameters(name.span.clone()));
        }
        ShellTokenKind::For { variable: name.bare().map(str::to_owned), words }
    }

    /// Reads the `WORD in` after `case`.
    pub(super) fn case_head(&mut self) -> ShellTokenKind {
        let subject = self.required_word();
        self.skip_blank_lines();
        self.expect("in");
        ShellTokenKind::Case(subject)
    }

    /// Reads the `a|b)` of a `case`.
    pub(super) fn patterns(&mut self) -> ShellTokenKind {
        self.eat("(");
        let mut patterns = vec![self.required_word()];
        self.skip_blanks();
        while self.eat("|") {
            patterns.push(self.required_word());
            self.skip_blanks();
        }
        self.expect(")");
        ShellTokenKind::Patterns(patterns)
    }

    /// Reads what follows `[[`, through `]]`.
    pub(super) fn test_words(&mut self) -> Vec<Word> {
        let mut words = Vec::new();
        loop {
            self.skip_blank_lines();
            if self.peek().is_none() || keyword_at(self.rest()) == Some("]]") {
                self.expect("]]");
                return words;
            }
            let start = self.position;
            let mut word = self.word();
            // What would end a word anywhere else is an operator of the test here.
            if word.parts.is_empty() {
                let operator = self.eat_any(&["&&", "||"]).unwrap_or_else(|| self.take_char());
                self.push_text(&mut word.parts, operator, false, start);
                word.span = self.span_from(start);
            }
            words.push(word);
        }
    }

    /// Skips blanks, but only if a word follows them.
    pub(super) fn word_follows(&mut self) -> bool {
        let start = self.position;
        self.skip_blanks();
        let follows = !ends_word(self.rest());
        if !follows {
            self.position = start;
        }
        follows
    }

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        let start = self.position;
        let found = ["(", ")"].iter().all(|parenthesis| {
            self.skip_blanks();
            self.eat(parenthesis)
        });
        if !found {
            self.position = start;
        }
        found
    }
}

/// `"$@"`, which a loop without `in` goes through.
fn all_parameters(span: Span) -> Word {
    let all = Parameter { name: "@".to_owned(), ..Parameter::default() };
    let kind = PartKind::Parameter(Box::new(all));
    Word { parts: vec![Part { kind, quoted: true, span: span.clone() }], span }
}
