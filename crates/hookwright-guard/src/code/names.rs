//! What the names in some code stand for: variables, imports and the parameters of callbacks.

use hookwright_code::script::Kind::{Group, Name, Symbol};
use hookwright_code::script::{Token, Tokens, ahead, split};

use super::CodeReader;
use super::expression::module_name;
use crate::text::SOME;

/// How many tokens of an import's names are read.
const LOOKAHEAD: usize = 32;

impl CodeReader<'_, '_, '_> {
    /// Reads an assignment or the head of a loop, if one is next, and returns the value assigned.
    pub(super) fn binding(&mut self, rest: &mut Tokens) -> Option<String> {
        self.note_origin(rest);
        let (name, length) = match ahead::<7>(rest) {
            // In Perl and Ruby `=~` matches, and assigns nothing.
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
                self.variables.insert(inner.to_string(), SOME.into());
                self.variables.insert(files.to_string(), SOME.into());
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
            // `const { rm: remove } = require('fs')`
            [Group('{', pattern), Symbol("="), ..] => {
                for entry in split(pattern, ",") {
                    if let [Name(original), Symbol(":"), Name(alias)] = ahead(entry) {
                        self.alias(alias, original);
                    }
                }
            }
            // With a `.` after it, the name is given a member and not the module.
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

    /// Notes the module of each name up to the end of the statement.
    fn imported(&mut self, names: Tokens, module: &str) {
        for name in names.iter().take(LOOKAHEAD) {
            if name.is_line() || name.word() == ";" {
                break;
            }
            self.origins.insert(name.word().to_owned(), module.to_owned());
        }
    }

    /// In `names.forEach(name => …)` the parameter is each of the items.
    pub(super) fn bind_callback(&mut self, arguments: Tokens, method: &str, items: &str) {
        if !matches!(method, "forEach" | "map" | "then") {
            return;
        }
        let parameters = match ahead(arguments) {
            [Group('(', parameters)] => parameters,
            _ => arguments,
        };
        let [Name(name)] = ahead(parameters) else { return };
        self.variables.insert(name.to_string(), items.to_owned());
        // In `.then(eval)` the name is no parameter but the callback, which runs what it is given.
        if *name == "eval" {
            self.program(items);
        }
    }
}
