//! What the names in some code stand for: variables, imports and the parameters of callbacks.

use super::lexer::Token;
use super::{LOOKAHEAD, Reader, Rest};
use crate::text::SOME;

impl Reader<'_, '_, '_> {
    /// Reads something that gives a name a meaning.
    pub(super) fn binding(&mut self, rest: &mut Rest) -> Option<String> {
        use Token::{Name, Symbol};
        self.note_origin(rest);
        let (name, after) = match *rest {
            [Name(_), Symbol('='), Symbol('=' | '>' | '~'), ..] => return None,
            [Name(name), Symbol('='), after @ ..] => (name, after),
            [Name("for"), Name(name), Name("in"), after @ ..] => (name, after),
            [Name(name), Name("of"), after @ ..] => (name, after),
            // The directory, and the names in it, of `os.walk`.
            [
                Name("for"),
                Name(name),
                Symbol(','),
                Name(inner),
                Symbol(','),
                Name(files),
                Name("in"),
                after @ ..,
            ] => {
                self.variables.extend([inner, files].map(|it| (it.to_string(), SOME.into())));
                (name, after)
            }
            _ => return None,
        };
        *rest = after;
        let value = self.expression(rest);
        self.variables.insert(name.to_string(), value.clone());
        Some(value)
    }

    /// Notes what a name stands for, if an import or a definition starts here.
    fn note_origin(&mut self, rest: Rest) {
        use Token::{Name, Symbol, Text};
        match rest {
            [Name(original), Name("as"), Name(alias), ..]
            | [Name(original), Symbol(':'), Name(alias), Symbol('}'), Symbol('='), ..] => {
                self.aliases.insert(alias.to_string(), original.to_string());
            }
            [Name(alias), Symbol('='), Name("require"), _, Text(module), _, Symbol(end), ..]
                if *end != '.' =>
            {
                self.aliases.insert(alias.to_string(), module.trim_start_matches("node:").into());
            }
            [Name("from"), Name(module), Name("import"), names @ ..] => {
                for token in
                    names.iter().take(LOOKAHEAD).take_while(|it| !matches!(it, Symbol(';' | '\n')))
                {
                    if let Name(name) = token {
                        self.origins.insert(name.to_string(), module.to_string());
                    }
                }
            }
            [Name("def" | "function" | "sub"), Name(name), ..] => {
                self.aliases.insert(name.to_string(), String::new());
            }
            _ => {}
        }
    }

    /// In `names.forEach(name => …)` the parameter is each of the items.
    pub(super) fn bind_callback(&mut self, rest: Rest, method: &str, items: &str) {
        if let (
            [Token::Name(name), ..] | [Token::Symbol('('), Token::Name(name), ..],
            "forEach" | "map" | "then",
        ) = (rest, method)
        {
            self.variables.insert(name.to_string(), items.to_owned());
            if *name == "eval" {
                self.program(items);
            }
        }
    }
}
