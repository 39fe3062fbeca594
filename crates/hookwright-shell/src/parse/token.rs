//! Cutting text into tokens: simple commands, the heads of compound ones, keywords and operators.

use super::redirect::Awaited;
use super::{Scanner, ends_word};
use crate::{
    Command, Parameter, Part, PartKind, Problem, Redirect, Span, Statement, StatementKind, Word,
};

const KEYWORDS: &[&str] = &[
    "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case",
    "esac", "function", "coproc", "time", "in", "{", "}", "[[", "]]", "!",
];

/// Each operator comes before its own prefixes.
const OPERATORS: &[&str] = &["&&", "||", ";;&", ";;", ";&", "|&", "|", "&", ";", "(", ")"];

/// Whether the shell reserves this word at the start of a command.
pub(crate) fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

pub(super) struct Token {
    /// What stands for it in the outline that the grammar reads.
    pub outline: &'static str,
    /// What the outline leaves out: a whole command, or a compound one with its body still empty.
    pub content: Option<StatementKind>,
    /// The redirections of a command, or those after the token that closes a compound one.
    pub redirects: Vec<Redirect>,
    /// Whether `!` comes before it.
    pub negated: bool,
    pub span: Span,
}

impl Token {
    /// Whether a command ends with this token, so that no separator has been seen yet.
    pub fn ends_command(&self) -> bool {
        matches!(self.outline, "x" | ")" | "}" | "fi" | "done" | "esac" | "for x")
    }
}

/// The tokens of one script or substitution.
#[derive(Default)]
struct Tokens {
    list: Vec<Token>,
    /// Here-documents, each with the indexes of its token and its redirection.
    awaited: Vec<(Awaited, usize, usize)>,
    /// The latest keyword of each compound command that is still open.
    open: Vec<&'static str>,
    misplaced: bool,
    expects_pattern: bool,
    negates: bool,
}

type Piece = (&'static str, Option<StatementKind>);

impl Scanner<'_> {
    /// Reads statements to the end of the text or, `in_parentheses`, through the closing one.
    pub(super) fn statements(&mut self, in_parentheses: bool) -> Vec<Statement> {
        let mut tokens = Tokens::default();
        let depth = self.depth;
        loop {
            self.skip_blanks();
            let closes = in_parentheses && self.peek() == Some(b')') && !tokens.open.contains(&"(");
            if closes || self.peek().is_none() {
                break;
            } else if self.eat("\n") {
                self.end_line(&mut tokens, in_parentheses);
            } else {
                self.token(&mut tokens);
                self.count_token();
            }
        }
        if in_parentheses {
            self.expect(")");
        }
        self.depth = depth;
        self.structure(tokens.list, !tokens.misplaced && tokens.open.is_empty())
    }

    fn end_line(&mut self, tokens: &mut Tokens, in_parentheses: bool) {
        self.separate(tokens);
        for (awaited, token, redirect) in std::mem::take(&mut tokens.awaited) {
            tokens.list[token].redirects[redirect].target =
                self.here_document(&awaited, in_parentheses);
        }
    }

    /// Ends the command in progress, if there is one.
    fn separate(&self, tokens: &mut Tokens) {
        if let Some(last) = tokens.list.last().filter(|last| last.ends_command()) {
            let span = last.span.end..last.span.end;
            let redirects = Vec::new();
            tokens.list.push(Token {
                outline: ";",
                content: None,
                redirects,
                negated: false,
                span,
            });
        }
    }

    fn token(&mut self, tokens: &mut Tokens) {
        let start = self.position;
        let mut redirects = Vec::new();
        let keyword = self.keyword_ahead();
        let piece = if tokens.expects_pattern && keyword != Some("esac") {
            Some(self.patterns())
        } else if let Some(keyword) = keyword {
            self.position += keyword.len();
            self.keyword(keyword, tokens)
        } else if let Some(expression) = self.arithmetic() {
            Some(("x", Some(StatementKind::Arithmetic(expression))))
        } else if let Some(operator) = self.operator() {
            Some((operator, None))
        } else {
            Some(self.simple_command(tokens, &mut redirects))
        };
        let Some((outline, content)) = piece else { return };
        let negated = std::mem::take(&mut tokens.negates);
        let mut token = Token { outline, content, redirects, negated, span: self.span_from(start) };
        if token.ends_command() {
            while self.next_redirect(tokens, &mut token.redirects) {
                token.span = self.span_from(start);
            }
        }
        self.track_nesting(outline, tokens);
        tokens.list.push(token);
    }

    fn track_nesting(&mut self, outline: &'static str, tokens: &mut Tokens) {
        tokens.expects_pattern = matches!(outline, "case x in" | ";;");
        let innermost = tokens.open.last().copied();
        match (outline, innermost) {
            ("(" | "{" | "if" | "while" | "for x" | "case x in", _) => {
                tokens.open.push(outline);
                self.descend();
            }
            (")", Some("("))
            | ("}", Some("{"))
            | ("fi", Some("then" | "else"))
            | ("done", Some("do"))
            | ("esac", Some("case x in")) => {
                tokens.open.pop();
                self.depth -= 1;
            }
            ("then", Some("if" | "elif"))
            | ("elif" | "else", Some("then"))
            | ("do", Some("while" | "for x")) => {
                tokens.open.pop();
                tokens.open.push(outline);
            }
            // The grammar would take a keyword that is out of place for a command's name.
            _ => tokens.misplaced |= outline == ")" || is_keyword(outline),
        }
    }

    fn operator(&mut self) -> Option<&'static str> {
        if self.rest().starts_with("&>") {
            return None;
        }
        Some(match self.eat_any(OPERATORS)? {
            ";;&" | ";&" => ";;",
            "|&" => "|",
            operator => operator,
        })
    }

    /// The keyword that starts here. Before a simple command, `time` counts as its first word.
    fn keyword_ahead(&self) -> Option<&'static str> {
        let keyword = keyword_at(self.rest())?;
        let blanks = [' ', '\t'];
        let after = self.rest()[keyword.len()..].trim_start_matches(blanks);
        let after = after.strip_prefix("-p ").unwrap_or(after).trim_start_matches(blanks);
        (keyword != "time" || after.starts_with('(') || keyword_at(after).is_some())
            .then_some(keyword)
    }

    fn keyword(&mut self, keyword: &'static str, tokens: &mut Tokens) -> Option<Piece> {
        Some(match keyword {
            "!" | "time" | "coproc" => {
                tokens.negates ^= keyword == "!";
                self.skip_blanks();
                self.eat("-p ");
                return None;
            }
            "for" | "select" => ("for x", Some(self.loop_head())),
            "case" => {
                let subject = self.required_word();
                self.skip_blank_lines();
                self.expect("in");
                ("case x in", Some(StatementKind::Case { subject, arms: Vec::new() }))
            }
            "function" => {
                let name = self.required_word();
                self.eat_empty_parentheses();
                function_head(name)
            }
            "[[" => ("x", Some(StatementKind::Test(self.test_words()))),
            "until" => ("while", None),
            "if" | "while" | "{" => (keyword, None),
            _ => {
                self.separate(tokens);
                (keyword, None)
            }
        })
    }

    fn loop_head(&mut self) -> StatementKind {
        self.skip_blanks();
        let body = Vec::new();
        if let Some(expression) = self.arithmetic() {
            return StatementKind::For { variable: None, words: vec![expression], body };
        }
        let name = self.required_word();
        let after_name = self.position;
        self.skip_blank_lines();
        let mut words = Vec::new();
        if keyword_at(self.rest()) == Some("in") {
            self.position += "in".len();
            while self.word_follows() {
                words.push(self.word());
            }
        } else {
            self.position = after_name;
            let all = Parameter { name: "@".to_owned(), ..Parameter::default() };
            let span = name.span.clone();
            let kind = PartKind::Parameter(Box::new(all));
            words.push(Word { parts: vec![Part { kind, quoted: true, span: span.clone() }], span });
        }
        StatementKind::For { variable: name.bare().map(str::to_owned), words, body }
    }

    /// Skips blanks, but only if a word follows them.
    fn word_follows(&mut self) -> bool {
        let start = self.position;
        self.skip_blanks();
        let follows = !ends_word(self.rest());
        if !follows {
            self.position = start;
        }
        follows
    }

    /// Reads the `a|b)` of a `case`. The patterns travel as the words of a test.
    fn patterns(&mut self) -> Piece {
        self.eat("(");
        let mut patterns = vec![self.required_word()];
        self.skip_blanks();
        while self.eat("|") {
            patterns.push(self.required_word());
            self.skip_blanks();
        }
        self.expect(")");
        ("x)", Some(StatementKind::Test(patterns)))
    }

    fn test_words(&mut self) -> Vec<Word> {
        let mut words = Vec::new();
        loop {
            self.skip_blank_lines();
            if self.peek().is_none() || keyword_at(self.rest()) == Some("]]") {
                self.expect("]]");
                return words;
            }
            let start = self.position;
            let mut word = self.word();
            if word.parts.is_empty() {
                let operator = self.eat_any(&["&&", "||"]).unwrap_or_else(|| self.take_char());
                self.push_text(&mut word.parts, operator, false, start);
                word.span = self.span_from(start);
            }
            words.push(word);
        }
    }

    fn simple_command(&mut self, tokens: &mut Tokens, redirects: &mut Vec<Redirect>) -> Piece {
        let mut command = Command::default();
        loop {
            if self.next_redirect(tokens, redirects) {
                continue;
            } else if !self.word_follows() {
                break;
            }
            let word = self.word();
            match command.words.is_empty().then(|| word.to_assignment()).flatten() {
                Some(assignment) => command.assignments.push(assignment),
                None => command.words.push(word),
            }
        }
        if command.words.len() == 1 && redirects.is_empty() && self.eat_empty_parentheses() {
            if !command.assignments.is_empty() {
                self.report(Problem::Syntax);
            }
            return function_head(command.words.remove(0));
        }
        ("x", Some(StatementKind::Simple(command)))
    }

    /// Adds the next redirection, if there is one, to those of the token in progress.
    fn next_redirect(&mut self, tokens: &mut Tokens, redirects: &mut Vec<Redirect>) -> bool {
        let start = self.position;
        self.skip_blanks();
        let Some((redirect, awaited)) = self.redirect() else {
            self.position = start;
            return false;
        };
        tokens.awaited.extend(awaited.map(|it| (it, tokens.list.len(), redirects.len())));
        redirects.push(redirect);
        true
    }

    fn eat_empty_parentheses(&mut self) -> bool {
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

fn keyword_at(text: &str) -> Option<&'static str> {
    KEYWORDS.iter().copied().find(|keyword| text.strip_prefix(keyword).is_some_and(ends_word))
}

fn function_head(name: Word) -> Piece {
    let body = Box::new(Statement::new(StatementKind::Group(Vec::new()), name.span.clone()));
    let name = name.literal().unwrap_or_default().into_owned();
    ("x()", Some(StatementKind::Function { name, body }))
}
