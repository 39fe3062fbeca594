//! Working out the values of expressions.

use hookwright_code::script::Kind::{Group, Line, Name, Regex, Symbol, Text};
use hookwright_code::script::{Form, Language, Part, Token, Tokens, ahead};

use super::Reader;
use crate::text::{ITEM, UNKNOWN, as_glob, derived_from, join, list};

/// Words before an expression that leave its value alone.
const TRANSPARENT: &[&str] = &["await", "new", "my", "const", "let", "var", "return"];

/// Steps over the next token if it is one of these words.
fn eat(rest: &mut Tokens, words: &[&str]) -> bool {
    let is_there = rest.first().is_some_and(|token| words.contains(&token.word()));
    *rest = &rest[usize::from(is_there)..];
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
    (*opener == bracket).then(|| {
        *rest = &rest[1..];
        contents.as_slice()
    })
}

impl Reader<'_, '_, '_> {
    /// Reads an expression, or steps over one token that starts none.
    pub(super) fn expression(&mut self, rest: &mut Tokens) -> String {
        let budget = self.call.shell.observer.budget;
        let value = budget.deeper(|| self.binding(rest).unwrap_or_else(|| self.operations(rest)));
        if !budget.spend(2 + value.len()) {
            *rest = &[];
        }
        value
    }

    /// Whether a `.` joins strings, and is followed by no member.
    fn joins_with_dot(&self) -> bool {
        matches!(self.language, Language::Perl | Language::Php)
    }

    /// Reads operands joined by the operators that build strings and paths.
    fn operations(&mut self, rest: &mut Tokens) -> String {
        let mut value = self.operand(rest);
        while self.call.shell.observer.budget.spend(value.len()) {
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
                self.member(rest, "()", name, UNKNOWN.into())
            }
            Regex | Symbol(_) | Line(_) => return UNKNOWN.into(),
        };
        self.members(rest, value, owner)
    }

    /// Reads the `.name`, `(…)` and `[…]` after a value. `owner` is the name that gave the value.
    fn members(&mut self, rest: &mut Tokens, mut value: String, mut owner: String) -> String {
        while self.call.shell.observer.budget.spend(value.len()) {
            if (!self.joins_with_dot() && eat(rest, &["."])) || eat(rest, &["?.", "::", "->"]) {
                let Some(name) = eat_name(rest) else { break };
                (value, owner) = self.member(rest, &owner, name, value);
                continue;
            }
            let bracket = if owner == "ENV" && self.language == Language::Perl { '{' } else { '[' };
            let Some(key) = eat_group(rest, bracket) else { break };
            (value, owner) = match (key.first().and_then(Token::literal), key.len(), ahead(rest)) {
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
        let alias = self.aliases.get(name).filter(|_| owner.is_empty());
        let name = alias.map_or(name, String::as_str).to_owned();
        let origin = self.origins.get(&name).filter(|_| owner.is_empty()).cloned();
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
        let module = arguments
            .first()
            .filter(|_| matches!(name.as_str(), "require" | "__import__" | "import"));
        let next_owner = module.map_or("()", |module| module_name(module)).to_owned();
        (self.function(origin.as_deref().unwrap_or(owner), &name, value, &arguments), next_owner)
    }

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
        let (mut items, mut item) = (Vec::new(), None::<String>);
        while !rest.is_empty() {
            match ahead(rest) {
                [Symbol(","), _] => {
                    items.extend(item.take());
                    rest = &rest[1..];
                }
                [Line(_), _] => rest = &rest[1..],
                [Name(name @ ("cwd" | "mode")), Symbol("=" | ":")] => {
                    rest = &rest[2..];
                    let value = self.expression(&mut rest);
                    self.options.insert(name.to_string(), value);
                }
                _ => {
                    let value = self.expression(&mut rest);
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
            Form::Words => Vec::from_iter(text.split_whitespace()).join(&ITEM.to_string()),
            Form::Glob => as_glob(&text),
        }
    }
}

/// A module's name, however Node is told that it is its own.
pub fn module_name(written: &str) -> &str {
    written.trim_start_matches("node:")
}

/// A format with its placeholders replaced by the items of a list.
pub fn filled(format: &str, placeholder: &str, items: &str) -> String {
    let (unknown, mut items) = (UNKNOWN.to_string(), items.split(ITEM));
    let mut pieces = format.split(placeholder);
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + items.next().unwrap_or(&unknown) + piece)
}
