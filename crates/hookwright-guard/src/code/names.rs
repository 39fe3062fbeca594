//! What the names in some code stand for: variables, imports and the parameters of callbacks.

use hookwright_code::script::Kind::{Group, Name, Symbol};
use hookwright_code::script::{Token, Tokens, ahead, split};

use super::Reader;
use super::expression::module_name;
use crate::text::SOME;

/// How many tokens of an import's names are read.
const LOOKAHEAD: usize = 32;

impl Reader<'_, '_, '_> {
    /// Reads something that gives a name a meaning.
    pub(super) fn binding(&mut self, rest: &mut Tokens) -> Option<String> {
        self.note_origin(rest);
        let (name, length) = match ahead::<7>(rest) {
            [Name(_), Symbol("="), Symbol("~"), ..] => return None,
            [Name(name), Symbol("=") | Name("of"), ..] => (name, 2),
            [Name("for"), Name(name), Name("in"), ..] => (name, 3),
            // The directory, and the names in it, of `os.walk`.
            [
                Name("for"),
                Name(name),
                Symbol(","),
                Name(inner),
                Symbol(","),
                Name(files),
                Name("in"),
            ] => {
                self.variables.extend([inner, files].map(|it| (it.to_string(), SOME.into())));
                (name, 7)
            }
            _ => return None,
        };
        *rest = &rest[length..];
        let value = self.expression(rest);
        self.variables.insert(name.to_string(), value.clone());
        Some(value)
    }

    /// Notes what a name stands for, if an import or a definition starts here.
    fn note_origin(&mut self, rest: Tokens) {
        match ahead::<5>(rest) {
            [Name(original), Name("as"), Name(alias), ..] => self.alias(alias, original),
            [Group('{', pattern), Symbol("="), ..] => {
                for entry in split(pattern, ",") {
                    if let [Name(original), Symbol(":"), Name(alias)] = ahead(entry) {
                        self.alias(alias, original);
                    }
                }
            }
            [Name(alias), Symbol("="), Name("require"), Group('(', module), next]
                if *next != Symbol(".") =>
            {
                if let Some(module) = module.first().and_then(Token::literal) {
                    self.alias(alias, module_name(module));
                }
            }
            [Name("from"), Name(module), Name("import"), Group('(', names), _] => {
                self.imported(names, module)
            }
            [Name("from"), Name(module), Name("import"), ..] => self.imported(&rest[3..], module),
            [Name("def" | "function" | "sub"), Name(name), ..] => self.alias(name, ""),
            _ => {}
        }
    }

    fn alias(&mut self, alias: &str, original: &str) {
        self.aliases.insert(alias.to_owned(), original.to_owned());
    }

    fn imported(&mut self, names: Tokens, module: &str) {
        let statement =
            names.iter().take(LOOKAHEAD).take_while(|it| !it.is_line() && it.word() != ";");
        self.origins.extend(statement.map(|name| (name.word().to_owned(), module.to_owned())));
    }

    /// In `names.forEach(name => …)` the parameter is each of the items.
    pub(super) fn bind_callback(&mut self, arguments: Tokens, method: &str, items: &str) {
        let parameters = match ahead(arguments) {
            [Group('(', parameters)] => parameters,
            _ => arguments,
        };
        if let ([Name(name)], "forEach" | "map" | "then") = (ahead(parameters), method) {
            self.variables.insert(name.to_string(), items.to_owned());
            if *name == "eval" {
                self.program(items);
            }
        }
    }
}
