//! The ways in which each language opens quoted text.

use super::Lexer;
use crate::script::{Form, Language, Token};

/// How some quoted text is to be read.
pub(super) struct Quotes {
    pub form: Form,
    pub closer: &'static str,
    /// The bracket that opened it, if one did. Such brackets nest in it.
    pub bracket: Option<char>,
    /// If not, it ends with its line, so that a stray quote hides no more than that.
    pub spans_lines: bool,
    pub has_expressions: bool,
    pub has_escapes: bool,
}

/// The prefix of a form such as `qx(…)`, what it gives, and whether it has expressions.
type Prefixed = (&'static str, Form, bool);

const PERL: [Prefixed; 4] = [
    ("qx", Form::Command, true),
    ("qq", Form::String, true),
    ("qw", Form::Words, false),
    ("q", Form::String, false),
];
const RUBY: [Prefixed; 6] = [
    ("%x", Form::Command, true),
    ("%Q", Form::String, true),
    ("%r", Form::String, true),
    ("%W", Form::Words, true),
    ("%w", Form::Words, false),
    ("%q", Form::String, false),
];
const DELIMITERS: [(char, &str); 8] = [
    ('(', ")"),
    ('[', "]"),
    ('{', "}"),
    ('<', ">"),
    ('/', "/"),
    ('|', "|"),
    ('!', "!"),
    ('`', "`"),
];

impl Quotes {
    fn plain(closer: &'static str) -> Self {
        Self {
            form: Form::String,
            closer,
            bracket: None,
            spans_lines: false,
            has_expressions: false,
            has_escapes: true,
        }
    }

    fn backticks(form: Form) -> Self {
        Self { form, spans_lines: true, has_expressions: true, ..Self::plain("`") }
    }
}

impl Lexer<'_> {
    /// Steps over the start of quoted text, if there is one here.
    pub(super) fn opening_quotes(&mut self, previous: Option<&Token<'_>>) -> Option<Quotes> {
        let is_deleted = previous.is_some_and(|token| token.word() == "unlink");
        let language = self.language;
        match language {
            Language::Python => self.python_quotes(),
            // As zx and Bun have it.
            Language::JavaScript if self.eat("$`") => Some(Quotes::backticks(Form::Command)),
            Language::JavaScript if self.eat("`") => Some(Quotes::backticks(Form::String)),
            // Elsewhere it is mostly a comparison, or reads a line.
            Language::Perl if is_deleted && self.eat("<") => {
                Some(Quotes { form: Form::Glob, has_expressions: true, ..Quotes::plain(">") })
            }
            Language::Perl => self.prefixed_quotes(&PERL).or_else(|| self.shell_like_quotes()),
            Language::Ruby => self.prefixed_quotes(&RUBY).or_else(|| self.shell_like_quotes()),
            Language::Php => self.shell_like_quotes(),
            _ => self.plain_quotes(),
        }
    }

    fn plain_quotes(&mut self) -> Option<Quotes> {
        ["'", "\""].into_iter().find(|quote| self.eat(quote)).map(Quotes::plain)
    }

    /// Double quotes have expressions, and backticks run a command.
    fn shell_like_quotes(&mut self) -> Option<Quotes> {
        if self.eat("`") {
            return Some(Quotes::backticks(Form::Command));
        }
        self.plain_quotes().map(|quotes| Quotes { has_expressions: quotes.closer != "'", ..quotes })
    }

    fn python_quotes(&mut self) -> Option<Quotes> {
        let rest = self.rest();
        let letters = rest.bytes().take(2).take_while(|byte| b"bfrtuBFRTU".contains(byte));
        let (prefix, after) = rest.split_at(letters.count());
        // Every token is tried, so the usual answer comes first.
        after.strip_prefix(['\'', '"'])?;
        let closer = ["'''", "\"\"\"", "'", "\""].into_iter().find(|it| after.starts_with(it))?;
        self.at += prefix.len() + closer.len();
        Some(Quotes {
            spans_lines: closer.len() > 1,
            has_expressions: prefix.contains(['f', 'F', 't', 'T']),
            has_escapes: !prefix.contains(['r', 'R']),
            ..Quotes::plain(closer)
        })
    }

    fn prefixed_quotes(&mut self, forms: &[Prefixed]) -> Option<Quotes> {
        forms.iter().find_map(|&(prefix, form, has_expressions)| {
            let after = self.rest().strip_prefix(prefix)?;
            let (opener, closer) = DELIMITERS.into_iter().find(|(it, _)| after.starts_with(*it))?;
            self.at += prefix.len() + 1;
            let bracket = Some(opener).filter(|opener| !closer.starts_with(*opener));
            let has_escapes = has_expressions;
            Some(Quotes { form, closer, bracket, spans_lines: true, has_expressions, has_escapes })
        })
    }
}
