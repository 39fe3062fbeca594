//! The ways in which each language opens quoted text.

use super::Lexer;
use crate::script::{Form, Language, Token};

/// How some quoted text is to be read.
pub(super) struct Quotes {
    pub form: Form,
    pub closer: &'static str,
    /// The bracket that opened it, if one did. Such brackets nest in it.
    pub bracket: Option<char>,
    /// Whether it may go on past the end of its line. If not, a stray quote hides only that line.
    pub spans_lines: bool,
    pub has_expressions: bool,
    pub has_escapes: bool,
}

/// A form such as `qx(…)`, which a prefix opens.
struct Prefixed {
    prefix: &'static str,
    form: Form,
    has_expressions: bool,
}

const PERL: [Prefixed; 4] = [
    Prefixed { prefix: "qx", form: Form::Command, has_expressions: true },
    Prefixed { prefix: "qq", form: Form::String, has_expressions: true },
    Prefixed { prefix: "qw", form: Form::Words, has_expressions: false },
    Prefixed { prefix: "q", form: Form::String, has_expressions: false },
];
const RUBY: [Prefixed; 6] = [
    Prefixed { prefix: "%x", form: Form::Command, has_expressions: true },
    Prefixed { prefix: "%Q", form: Form::String, has_expressions: true },
    Prefixed { prefix: "%r", form: Form::String, has_expressions: true },
    Prefixed { prefix: "%W", form: Form::Words, has_expressions: true },
    Prefixed { prefix: "%w", form: Form::Words, has_expressions: false },
    Prefixed { prefix: "%q", form: Form::String, has_expressions: false },
];
/// What may come after a prefix, and what then closes the text.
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
            // zx and Bun run such a template in a shell.
            Language::JavaScript if self.eat("$`") => Some(Quotes::backticks(Form::Command)),
            Language::JavaScript if self.eat("`") => Some(Quotes::backticks(Form::String)),
            // Anywhere but after `unlink`, a `<` mostly compares or reads a line.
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
        // Every token is tried and few are strings, so this quick test comes first.
        if !after.starts_with(['\'', '"']) {
            return None;
        }
        let closer =
            ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| after.starts_with(quote))?;
        self.at += prefix.len() + closer.len();
        Some(Quotes {
            spans_lines: closer.len() > 1,
            has_expressions: prefix.contains(['f', 'F', 't', 'T']),
            has_escapes: !prefix.contains(['r', 'R']),
            ..Quotes::plain(closer)
        })
    }

    fn prefixed_quotes(&mut self, forms: &[Prefixed]) -> Option<Quotes> {
        forms.iter().find_map(|&Prefixed { prefix, form, has_expressions }| {
            let after = self.rest().strip_prefix(prefix)?;
            let (opener, closer) =
                DELIMITERS.into_iter().find(|(opener, _)| after.starts_with(*opener))?;
            self.at += prefix.len() + 1;
            let bracket = if closer.starts_with(opener) { None } else { Some(opener) };
            let has_escapes = has_expressions;
            Some(Quotes { form, closer, bracket, spans_lines: true, has_expressions, has_escapes })
        })
    }
}
