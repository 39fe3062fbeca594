//! Python's statements.

use hookwright_code::script::{Kind, Tokens, split, split_once};

use super::Reader;
use crate::code::facts::Condition;
use crate::code::value::Value;

/// A logical line, and its indentation.
type Line<'t> = (usize, Tokens<'t>);

impl Reader {
    pub(super) fn python(&mut self, tokens: Tokens<'_>) {
        let lines = tokens.chunk_by(|_, next| !next.is_line());
        let lines = lines.map(|line| match line[0].kind {
            Kind::Line(indentation) => (indentation, &line[1..]),
            _ => (0, line),
        });
        self.suite(&Vec::from_iter(lines.filter(|(_, line)| !line.is_empty())));
    }

    fn suite(&mut self, mut lines: &[Line<'_>]) {
        while let [(indentation, line), rest @ ..] = lines {
            let (body, after) =
                rest.split_at(rest.iter().take_while(|(own, _)| own > indentation).count());
            self.line(line, body);
            lines = after;
        }
    }

    fn line(&mut self, line: Tokens<'_>, body: &[Line<'_>]) {
        let line = if line[0].word() == "async" { &line[1..] } else { line };
        let keywords = "if elif else for while try except finally with def class";
        let is_compound = |(head, _): &(Tokens<'_>, _)| {
            head.first().is_some_and(|first| {
                hookwright_code::shell::lists(keywords, first.word()) || !body.is_empty()
            })
        };
        let Some(([keyword, head @ ..], tail)) = split_once(line, ":").filter(is_compound) else {
            return split(line, ";").for_each(|statement| self.simple(statement));
        };
        let read_body = |reader: &mut Self| {
            split(tail, ";").for_each(|statement| reader.simple(statement));
            reader.suite(body);
        };
        let condition = match (keyword.word(), head) {
            ("def", [name, parameters @ ..]) => {
                return self.function(name.word(), parameters, read_body);
            }
            ("try" | "finally", _) => None,
            ("except", _) => Some(Condition::Failure),
            ("class", _) => Some(Condition::Called),
            ("with", _) => {
                split(head, ",").for_each(|item| self.manage(item));
                None
            }
            ("for", _) => self.iterate(head, "in"),
            _ => self.condition(head),
        };
        self.within(condition, read_body);
    }

    /// Reads the `value as name` of a `with`.
    fn manage(&mut self, item: Tokens<'_>) {
        let (resource, name) = split_once(item, "as").unwrap_or((item, &[]));
        let value = self.expression(resource);
        self.bind(name, &value);
    }

    /// Reads the head of a loop over a collection.
    pub(super) fn iterate(&mut self, head: Tokens<'_>, keyword: &str) -> Option<Condition> {
        let (names, collection) = split_once(head, keyword).unwrap_or((&[], head));
        let items = self.expression(collection);
        self.bind(names, &Value { is_input: items.is_input, ..Value::tainted(items.taint) });
        Some(Condition::Other)
    }
}
