//! Working out the values of expressions.

use hookwright_shell::lists;

use super::lexer::{Token, is_in_name};
use super::{LOOKAHEAD, Language, Reader, Rest};
use crate::shell::list;
use crate::text::{ITEM, UNKNOWN, derived_from, join};

/// Words before an expression that leave its value alone.
const TRANSPARENT: &str = "await new my const let var return";

fn eat(rest: &mut Rest, symbols: &str) -> bool {
    let found = symbols.chars().enumerate().all(|(at, c)| rest.get(at) == Some(&Token::Symbol(c)));
    if found {
        *rest = &rest[symbols.len()..];
    }
    found
}

impl Reader<'_, '_, '_> {
    /// Reads an expression, or steps over one token that starts none.
    pub(super) fn expression(&mut self, rest: &mut Rest) -> String {
        let budget = self.call.shell.judge.budget;
        let value = budget.deeper(|| self.binding(rest).unwrap_or_else(|| self.operations(rest)));
        if !budget.spend(2 + value.len()) {
            *rest = &[];
        }
        value
    }

    /// Reads operands joined by the operators that build strings and paths.
    fn operations(&mut self, rest: &mut Rest) -> String {
        let mut value = self.operand(rest);
        let has_dot = matches!(self.language, Language::Perl | Language::Php);
        while self.call.shell.judge.budget.spend(value.len()) {
            if eat(rest, "+") || (has_dot && eat(rest, ".")) {
                value += &self.operand(rest);
            } else if self.language == Language::Python && eat(rest, "/") {
                value = join(&value, &self.operand(rest));
            } else if self.language == Language::Python && eat(rest, "%") {
                value = filled(&value, "%s", &self.operand(rest));
            } else {
                break;
            }
        }
        value
    }

    fn operand(&mut self, rest: &mut Rest) -> String {
        while matches!(rest.first(), Some(Token::Name(word)) if lists(TRANSPARENT, word)) {
            *rest = &rest[1..];
            if let Some(value) = self.binding(rest) {
                return value;
            }
        }
        // A list that is spread into arguments is the same list.
        let _ = eat(rest, "*") || eat(rest, "...");
        let Some((first, after)) = rest.split_first() else { return UNKNOWN.into() };
        *rest = after;
        let (value, owner) = match first {
            Token::Name(name) => self.member(rest, "", name, UNKNOWN.into()),
            Token::Text(text) => (text.clone(), String::new()),
            Token::Template(text) => (self.interpolated(text), String::new()),
            Token::Command(text) => {
                let script = self.interpolated(text);
                (self.shell(&script), String::new())
            }
            Token::Symbol('(' | '[') => (list(&self.items(rest)), String::new()),
            Token::Symbol('{') if eat(rest, "}") => return String::new(),
            // A member of something that was not understood, such as a regular expression.
            Token::Symbol('.')
                if matches!(self.language, Language::JavaScript | Language::Python) =>
            {
                let [Token::Name(name), after @ ..] = *rest else { return UNKNOWN.into() };
                *rest = after;
                self.member(rest, "()", name, UNKNOWN.into())
            }
            Token::Symbol('{') if self.language != Language::Awk => {
                return derived_from(self.items(rest).iter().map(String::as_str));
            }
            Token::Symbol(_) => return UNKNOWN.into(),
        };
        self.members(rest, value, owner)
    }

    /// Reads the `.name`, `(…)` and `[…]` after a value. `owner` is the name that gave the value.
    fn members(&mut self, rest: &mut Rest, mut value: String, mut owner: String) -> String {
        let has_dot = !matches!(self.language, Language::Perl | Language::Php);
        while self.call.shell.judge.budget.spend(value.len()) {
            if (has_dot && eat(rest, ".")) || eat(rest, "::") || eat(rest, "->") {
                let [Token::Name(name), after @ ..] = *rest else { break };
                *rest = after;
                (value, owner) = self.member(rest, &owner, name, value);
            } else if let [Token::Symbol('['), Token::Text(name), _, Token::Symbol('('), ..] = *rest
            {
                *rest = &rest[3..];
                (value, owner) = self.member(rest, &owner, name, value);
            } else if eat(rest, "[") || (owner == "ENV" && eat(rest, "{")) {
                let bare = if let [Token::Name(key), ..] = *rest { key } else { "" };
                let key = self.items(rest).concat();
                value = self.element(
                    &owner,
                    &value,
                    if key.starts_with(UNKNOWN) { bare } else { &key },
                );
                owner.clear();
            } else {
                break;
            }
        }
        value
    }

    /// Reads what follows a name, and returns the value and the owner of any further member.
    fn member(
        &mut self,
        rest: &mut Rest,
        owner: &str,
        name: &str,
        value: String,
    ) -> (String, String) {
        let alias = self.aliases.get(name).filter(|_| owner.is_empty());
        let name = alias.map_or(name, String::as_str).to_owned();
        let origin = self.origins.get(&name).filter(|_| owner.is_empty()).cloned();
        let omits_parentheses = matches!(self.language, Language::Perl | Language::Ruby)
            && matches!(rest.first(), Some(Token::Text(_) | Token::Template(_) | Token::Name(_)))
            && super::library::takes_bare_arguments(&name);
        let arguments = if eat(rest, "(") {
            self.bind_callback(rest, &name, &value);
            self.items(rest)
        } else if omits_parentheses {
            self.bare_arguments(rest)
        } else {
            return (self.property(owner, &name, value), name);
        };
        let module = arguments.first().filter(|_| lists("require __import__ import", &name));
        let next_owner =
            module.map_or("()", |module| module.trim_start_matches("node:")).to_owned();
        (self.function(origin.as_deref().unwrap_or(owner), &name, value, &arguments), next_owner)
    }

    fn bare_arguments(&mut self, rest: &mut Rest) -> Vec<String> {
        let mut arguments = vec![self.expression(rest)];
        while eat(rest, ",") {
            arguments.push(self.expression(rest));
        }
        arguments
    }

    /// Reads what is between brackets, through the closing one.
    fn items(&mut self, rest: &mut Rest) -> Vec<String> {
        let is_loop = |token: &Token| *token == Token::Name("for");
        if let Some(at) = rest
            .iter()
            .take(LOOKAHEAD)
            .position(is_loop)
            .filter(|_| self.language == Language::Python)
        {
            self.binding(&mut &rest[at..rest.len().min(at + LOOKAHEAD)]);
        }
        let (mut items, mut item) = (Vec::new(), None::<String>);
        loop {
            match rest.first() {
                None | Some(Token::Symbol(')' | ']' | '}')) => break,
                Some(Token::Symbol(',')) => items.extend(item.take()),
                Some(Token::Symbol('\n')) => {}
                Some(Token::Name(name @ ("cwd" | "mode")))
                    if matches!(rest.get(1), Some(Token::Symbol('=' | ':'))) =>
                {
                    *rest = &rest[2..];
                    let value = self.expression(rest);
                    self.options.insert(name.to_string(), value);
                    continue;
                }
                Some(_) => {
                    let value = self.expression(rest);
                    item = Some(
                        item.map_or(value.clone(), |before| derived_from([&*before, &*value])),
                    );
                    continue;
                }
            }
            *rest = &rest[1..];
        }
        *rest = rest.get(1..).unwrap_or_default();
        items.extend(item);
        items
    }

    fn interpolated(&mut self, mut text: &str) -> String {
        let opener = match self.language {
            Language::Python => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            _ => "$",
        };
        let mut value = String::new();
        while let Some((before, after)) = text.split_once(opener) {
            let is_braced = opener != "$" || after.starts_with("ENV{");
            let end = if is_braced { after.find('}') } else { after.find(|c| !is_in_name(c)) };
            let (code, rest) = after.split_at(end.unwrap_or(after.len()));
            value += before;
            value += &self.program(code);
            text = rest.strip_prefix('}').filter(|_| is_braced).unwrap_or(rest);
        }
        value + text
    }
}

/// A format with its placeholders replaced by the items of a list.
pub fn filled(format: &str, placeholder: &str, items: &str) -> String {
    let (unknown, mut items) = (UNKNOWN.to_string(), items.split(ITEM));
    let mut pieces = format.split(placeholder);
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + items.next().unwrap_or(&unknown) + piece)
}
