//! Cutting text into tokens: simple commands, the heads of compound ones, keywords and operators.

use super::redirect::Awaited;
use super::{Scanner, Until, ends_word, grammar};
use crate::shell::{Command, Problem, Redirect, Span, Statement, StatementKind, Word};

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

pub(super) struct ShellToken {
    pub kind: ShellTokenKind,
    /// The redirections of a command, or those after the token that closes a compound one.
    pub redirects: Vec<Redirect>,
    /// Whether `!` comes before it.
    pub negated: bool,
    pub span: Span,
}

pub(super) enum ShellTokenKind {
    /// A command with no statements in it: a simple one, `[[ … ]]` or `(( … ))`.
    Command(StatementKind),
    /// `for NAME in WORDS`, or `for ((…))`.
    For { variable: Option<String>, words: Vec<Word> },
    /// `case WORD in`.
    Case(Word),
    /// The `a|b)` in a `case`.
    Patterns(Vec<Word>),
    /// `NAME()` or `function NAME`.
    Function(Word),
    /// A keyword or an operator. A newline that ends a command is `;`.
    Symbol(&'static str),
}

impl ShellTokenKind {
    /// Whether a command is complete with this token, so that redirections may follow.
    fn ends_command(&self) -> bool {
        matches!(
            self,
            ShellTokenKind::Command(_) | ShellTokenKind::Symbol(")" | "}" | "fi" | "done" | "esac")
        )
    }

    /// The symbol that closes the compound command which this token opens.
    pub fn closer(&self) -> Option<&'static str> {
        match self {
            ShellTokenKind::Symbol("(") => Some(")"),
            ShellTokenKind::Symbol("{") => Some("}"),
            ShellTokenKind::Symbol("if") => Some("fi"),
            ShellTokenKind::Symbol("while" | "until") | ShellTokenKind::For { .. } => Some("done"),
            ShellTokenKind::Case(_) => Some("esac"),
            _ => None,
        }
    }
}

/// The tokens of one script or substitution.
#[derive(Default)]
struct Tokens {
    list: Vec<ShellToken>,
    /// Here-documents, each with the indexes of its token and its redirection.
    awaited: Vec<(Awaited, usize, usize)>,
    /// What will close each compound command that is still open.
    closers: Vec<&'static str>,
    /// Whether a `!` waits for the next token.
    negates: bool,
}

impl Tokens {
    fn expects_patterns(&self) -> bool {
        let last = self.list.last().map(|token| &token.kind);
        self.closers.last() == Some(&"esac")
            && matches!(last, Some(ShellTokenKind::Case(_) | ShellTokenKind::Symbol(";;")))
    }
}

impl Scanner<'_> {
    /// Reads statements, and what ends them.
    pub(super) fn statements(&mut self, until: Until) -> Vec<Statement> {
        let mut tokens = Tokens::default();
        let depth = self.depth;
        loop {
            self.skip_blanks();
            match self.peek() {
                None => break,
                Some(b')') if until == Until::Parenthesis && !tokens.closers.contains(&")") => {
                    break;
                }
                Some(b'\n') => self.end_line(&mut tokens, until),
                Some(_) => {
                    self.token(&mut tokens);
                    self.count_token();
                }
            }
        }
        if until == Until::Parenthesis {
            self.expect(")");
        }
        self.depth = depth;
        let script = grammar::nest(tokens.list);
        self.problem = self.problem.max(script.problem);
        script.statements
    }

    /// Reads a newline, and the here-documents that start after it.
    fn end_line(&mut self, tokens: &mut Tokens, until: Until) {
        let start = self.position;
        self.position += 1;
        if tokens.list.last().is_some_and(|last| last.kind.ends_command()) {
            let kind = ShellTokenKind::Symbol(";");
            let span = self.span_from(start);
            tokens.list.push(ShellToken { kind, redirects: Vec::new(), negated: false, span });
        }
        for (awaited, token, redirect) in std::mem::take(&mut tokens.awaited) {
            tokens.list[token].redirects[redirect].target = self.here_document(&awaited, until);
        }
    }

    fn token(&mut self, tokens: &mut Tokens) {
        let start = self.position;
        let mut redirects = Vec::new();
        let keyword = self.keyword_ahead();
        let kind = if tokens.expects_patterns() && keyword != Some("esac") {
            self.patterns()
        } else if let Some(prefix @ ("!" | "time" | "coproc")) = keyword {
            tokens.negates ^= prefix == "!";
            self.position += prefix.len();
            self.skip_blanks();
            self.eat("-p ");
            return;
        } else if let Some(keyword) = keyword {
            self.keyword(keyword)
        } else if let Some(expression) = self.arithmetic() {
            ShellTokenKind::Command(StatementKind::Arithmetic(expression))
        } else if let Some(operator) = self.operator() {
            ShellTokenKind::Symbol(operator)
        } else {
            self.simple_command(tokens, &mut redirects)
        };
        while kind.ends_command() && self.next_redirect(tokens, &mut redirects) {}
        let negated = std::mem::take(&mut tokens.negates);
        let span = self.span_from(start);
        self.track_nesting(&kind, tokens);
        tokens.list.push(ShellToken { kind, redirects, negated, span });
    }

    /// Counts compound commands towards the depth, which also bounds the grammar's recursion.
    fn track_nesting(&mut self, kind: &ShellTokenKind, tokens: &mut Tokens) {
        if let Some(closer) = kind.closer() {
            tokens.closers.push(closer);
            self.descend();
        } else if let ShellTokenKind::Symbol(symbol) = kind
            && tokens.closers.pop_if(|closer| closer == symbol).is_some()
        {
            self.depth -= 1;
        }
    }

    /// Reads an operator. Those that the grammar treats alike are given one spelling.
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
        let times_simple_command =
            keyword == "time" && !after.starts_with('(') && keyword_at(after).is_none();
        if times_simple_command { None } else { Some(keyword) }
    }

    /// Reads a keyword, with the words that belong to it.
    fn keyword(&mut self, keyword: &'static str) -> ShellTokenKind {
        self.position += keyword.len();
        match keyword {
            "for" | "select" => self.loop_head(),
            "case" => self.case_head(),
            "function" => {
                let name = self.required_word();
                self.eat_empty_parentheses();
                ShellTokenKind::Function(name)
            }
            "[[" => ShellTokenKind::Command(StatementKind::Test(self.test_words())),
            _ => ShellTokenKind::Symbol(keyword),
        }
    }

    fn simple_command(
        &mut self,
        tokens: &mut Tokens,
        redirects: &mut Vec<Redirect>,
    ) -> ShellTokenKind {
        let mut command = Command::default();
        loop {
            if self.next_redirect(tokens, redirects) {
                continue;
            }
            if !self.word_follows() {
                break;
            }
            let word = self.word();
            if command.words.is_empty()
                && let Some(assignment) = word.to_assignment()
            {
                command.assignments.push(assignment);
            } else {
                command.words.push(word);
            }
        }
        if command.words.len() == 1 && redirects.is_empty() && self.eat_empty_parentheses() {
            if !command.assignments.is_empty() {
                self.report(Problem::Syntax);
            }
            return ShellTokenKind::Function(command.words.remove(0));
        }
        ShellTokenKind::Command(StatementKind::Simple(command))
    }

    /// Adds the next redirection, if there is one, to those of the token in progress.
    fn next_redirect(&mut self, tokens: &mut Tokens, redirects: &mut Vec<Redirect>) -> bool {
        let start = self.position;
        self.skip_blanks();
        let Some((redirect, awaited)) = self.redirect() else {
            self.position = start;
            return false;
        };
        if let Some(awaited) = awaited {
            tokens.awaited.push((awaited, tokens.list.len(), redirects.len()));
        }
        redirects.push(redirect);
        true
    }
}

pub(super) fn keyword_at(text: &str) -> Option<&'static str> {
    KEYWORDS.iter().copied().find(|keyword| text.strip_prefix(keyword).is_some_and(ends_word))
}
