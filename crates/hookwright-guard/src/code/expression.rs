//! Working out the values of expressions.

use hookwright_code::script::Kind::{Group, Line, Name, Regex, Symbol, Text};
use hookwright_code::script::{Form, Language, Part, Token, Tokens, ahead};

use super::CodeReader;
use crate::text::{ITEM, UNKNOWN, as_glob, derived_from, join, list};

/// The owner of a member that follows a call's parentheses, as `parsed` does in `config().parsed`.
pub const CALL_RESULT: &str = "()";

/// Words before an expression that leave its value alone.
const TRANSPARENT: &[&str] = &["await", "new", "my", "const", "let", "var", "return"];

/// Steps over the next token if it is one of these words.
fn eat(rest: &mut Tokens, words: &[&str]) -> bool {
    let is_there = rest.first().is_some_and(|token| words.contains(&token.word()));
    if is_there {
        *rest = &rest[1..];
    }
    is_there
}

/// Steps over the next token if it is a name.
fn eat_name<'t>(rest: &mut Tokens<'t>) -> Option<&'t str> {
    let [Name(name)] = ahead(rest) else { return None };
    *rest = &rest[1..];
    Some(name)
}

/// Steps over the next token if it is a group with this bracket, and returns its contents.
fn eat_group<'t>(rest: &mut Tokens<'t>, bracket: char) -> Option<Tokens<'t>> {
    let [Group(opener, contents)] = ahead(rest) else { return None };
    if *opener != bracket {
        return None;
    }
    *rest = &rest[1..];
    Some(contents)
}

impl CodeReader<'_, '_, '_> {
    /// Reads an expression, or steps over one token that starts none.
    pub(super) fn expression(&mut self, rest: &mut Tokens) -> String {
        let budget = self.call.budget();
        let value = budget.deeper(|| self.binding(rest).unwrap_or_else(|| self.operations(rest)));
        // Past the limit the rest is dropped, which ends every loop over these tokens.
        if !budget.spend(2 + value.len()) {
            *rest = &[];
        }
        value
    }

    /// Whether `.` joins strings in this language, and so does not select a member.
    fn joins_with_dot(&self) -> bool {
        matches!(self.language, Language::Perl | Language::Php)
    }

    /// Reads operands joined by the operators that build strings and paths.
    fn operations(&mut self, rest: &mut Tokens) -> String {
        let mut value = self.operand(rest);
        while self.call.budget().spend(value.len()) {
            if eat(rest, &["+"]) || (self.joins_with_dot() && eat(rest, &["."])) {
                value += &self.operand(rest);
            } else if self.language == Language::Python && eat(rest, &["/"]) {
                value = join(&value, &self.operand(rest));
            } else if self.language == Language::Python && eat(rest, &["%"]) {
                value = filled(&value, "%s", &self.operand(rest));
            } else {
                break;
            }
        }
        value
    }

    fn operand(&mut self, rest: &mut Tokens) -> String {
        while matches!(ahead(rest), [Name(word)] if TRANSPARENT.contains(word)) {
            *rest = &rest[1..];
            if let Some(value) = self.binding(rest) {
                return value;
            }
        }
        // A list that is spread into arguments is the same list.
        eat(rest, &["*", "..."]);
        let Some(first) = rest.split_off_first() else { return UNKNOWN.into() };
        let (value, owner) = match &first.kind {
            Name(name) => self.member(rest, "", name, UNKNOWN.into()),
            Text(form, parts) => (self.quoted(*form, parts), String::new()),
            Group('{', contents) if contents.is_empty() => return String::new(),
            Group('{', contents) => return self.derived(contents),
            Group(_, contents) => (list(&self.items(contents)), String::new()),
            // A member of something that was not understood, such as a regular expression.
            Symbol("." | "?.")
                if matches!(self.language, Language::JavaScript | Language::Python) =>
            {
                let Some(name) = eat_name(rest) else { return UNKNOWN.into() };
                self.member(rest, CALL_RESULT, name, UNKNOWN.into())
            }
            Regex | Symbol(_) | Line(_) => return UNKNOWN.into(),
        };
        self.members(rest, value, owner)
    }

    /// Reads the `.name`, `(…)` and `[…]` after a value. `owner` is the name that gave the value.
    fn members(&mut self, rest: &mut Tokens, mut value: String, mut owner: String) -> String {
        while self.call.budget().spend(value.len()) {
            if (!self.joins_with_dot() && eat(rest, &["."])) || eat(rest, &["?.", "::", "->"]) {
                let Some(name) = eat_name(rest) else { break };
                (value, owner) = self.member(rest, &owner, name, value);
                continue;
            }
            // Perl writes `$ENV{HOME}`.
            let bracket = if owner == "ENV" && self.language == Language::Perl { '{' } else { '[' };
            let Some(key) = eat_group(rest, bracket) else { break };
            (value, owner) = match (key.first().and_then(Token::literal), key.len(), ahead(rest)) {
                // `fs['rmSync'](…)` is a call of a member.
                (Some(name), 1, [Group('(', _)]) => self.member(rest, &owner, name, value),
                _ => (self.subscript(&owner, &value, key), String::new()),
            };
        }
        value
    }

    /// The value of `owner[key]`. A key that is no known variable is taken as written.
    fn subscript(&mut self, owner: &str, value: &str, key: Tokens) -> String {
        let text = self.items(key).concat();
        let written = key.first().map_or("", Token::word);
        self.element(owner, value, if text.starts_with(UNKNOWN) { written } else { &text })
    }

    /// Reads what follows a name, and returns the value and the owner of any further member.
    fn member(
        &mut self,
        rest: &mut Tokens,
        owner: &str,
        name: &str,
        value: String,
    ) -> (String, String) {
        let mut name = name.to_owned();
        let mut origin = None;
        // Imports give meaning only to a name that stands on its own.
        if owner.is_empty() {
            if let Some(original) = self.aliases.get(&name) {
                name = original.clone();
            }
            origin = self.origins.get(&name).cloned();
        }
        let omits_parentheses = matches!(self.language, Language::Perl | Language::Ruby)
            && matches!(ahead(rest), [Text(..) | Name(_)])
            && super::library::takes_bare_arguments(&name);
        let arguments = if let Some(arguments) = eat_group(rest, '(') {
            self.bind_callback(arguments, &name, &value);
            self.items(arguments)
        } else if omits_parentheses {
            self.bare_arguments(rest)
        } else {
            return (self.property(owner, &name, value), name);
        };
        // In `require('fs').rmSync(…)` the next member belongs to the module.
        let next_owner = match (name.as_str(), arguments.first()) {
            ("require" | "__import__" | "import", Some(module)) => module_name(module),
            _ => CALL_RESULT,
        };
        let result = self.function(origin.as_deref().unwrap_or(owner), &name, value, &arguments);
        (result, next_owner.to_owned())
    }

    /// Reads the arguments of a call without parentheses.
    fn bare_arguments(&mut self, rest: &mut Tokens) -> Vec<String> {
        let mut arguments = vec![self.expression(rest)];
        while eat(rest, &[","]) {
            arguments.push(self.expression(rest));
        }
        arguments
    }

    /// Reads what is between brackets.
    fn items(&mut self, contents: Tokens) -> Vec<String> {
        let is_loop = |token: &Token| self.language == Language::Python && token.word() == "for";
        let Some(at) = contents.iter().position(is_loop) else { return self.listed(contents) };
        // The loop of a comprehension gives its variable a value before the rest uses it.
        let values = [self.listed(&contents[at..]), self.listed(&contents[..at])].concat();
        vec![derived_from(values.iter().map(String::as_str))]
    }

    /// Reads what is between brackets, for a value that is made from it in some way.
    fn derived(&mut self, contents: Tokens) -> String {
        derived_from(self.items(contents).iter().map(String::as_str))
    }

    /// Reads items that commas separate.
    fn listed(&mut self, mut rest: Tokens) -> Vec<String> {
        let mut items = Vec::new();
        let mut item: Option<String> = None;
        while !rest.is_empty() {
            match ahead(rest) {
                [Symbol(","), _] => {
                    items.extend(item.take());
                    rest = &rest[1..];
                }
                [Line(_), _] => rest = &rest[1..],
                // These change what the call does, and take no place among its arguments.
                [Name(name @ ("cwd" | "mode")), Symbol("=" | ":")] => {
                    rest = &rest[2..];
                    let value = self.expression(&mut rest);
                    self.options.insert(name.to_string(), value);
                }
                _ => {
                    let value = self.expression(&mut rest);
                    // With an operator that is not followed between them, two values make one
                    // that is unknown.
                    item = Some(match item {
                        Some(before) => derived_from([&*before, &*value]),
                        None => value,
                    });
                }
            }
        }
        items.extend(item);
        items
    }

    /// The value of something in quotes.
    fn quoted(&mut self, form: Form, parts: &[Part]) -> String {
        let mut text = String::new();
        for part in parts {
            match part {
                Part::Literal(literal) => text += literal,
                Part::Code(code) => text += &self.statements(code),
            }
        }
        match form {
            Form::String => text,
            Form::Command => self.shell(&text),
            Form::Words => text.split_whitespace().collect::<Vec<_>>().join(&ITEM.to_string()),
            Form::Glob => as_glob(&text),
        }
    }
}

/// A module's name, without the `node:` that may be written before one of Node's own.
pub fn module_name(written: &str) -> &str {
    written.trim_start_matches("node:")
}

/// A format with its placeholders replaced by the items of a list.
pub fn filled(format: &str, placeholder: &str, items: &str) -> String {
    let mut items = items.split(ITEM);
    let mut pieces = format.split(placeholder);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match items.next() {
            Some(item) => text += item,
            None => text.push(UNKNOWN),
        }
        text += piece;
    }
    text
}
