//! What a word expands to.

use hookwright_code::shell::{Parameter, Part, PartKind, Statement, Word, is_name};

use super::Reader;
use super::flow::{Flow, Stdin};
use crate::code::DIRECTORIES;
use crate::code::facts::{Status, VariableRead};
use crate::code::secrets::is_secret_variable;
use crate::code::value::{HOLE, Taint, Value};

impl<'a> Reader<'a> {
    pub(super) fn words(&mut self, words: &'a [Word], flow: &Flow) -> Vec<Value> {
        words.iter().map(|word| self.word(word, flow)).collect()
    }

    pub(super) fn word(&mut self, word: &'a Word, flow: &Flow) -> Value {
        let parts = Vec::from_iter(word.parts.iter().map(|part| self.part(part, flow)));
        Value::join(&parts, "")
    }

    fn part(&mut self, part: &'a Part, flow: &Flow) -> Value {
        match &part.kind {
            PartKind::Text(text) | PartKind::AnsiC(text) => Value::text(text),
            PartKind::Tilde(user) => Value::text(if user.is_empty() { "${HOME}" } else { HOLE }),
            PartKind::Parameter(parameter) => self.parameter(parameter, part, flow),
            PartKind::Substitution(body) | PartKind::Process(body) => {
                self.substitution(body, part, flow)
            }
            PartKind::Arithmetic(word) => {
                self.word(word, flow);
                Value::unknown()
            }
            PartKind::Array(words) => Value::made_from(&self.words(words, flow)),
        }
    }

    fn substitution(&mut self, body: &'a [Statement], part: &Part, flow: &Flow) -> Value {
        let mut flow = flow.with(Status::Examined).captured();
        if self.written(&part.span).starts_with(">(") {
            flow.stdin = Stdin::unknown();
        }
        let printed = self.list(body, &flow);
        let text = match printed.text.trim_end_matches('\n') {
            "" => HOLE,
            text => text,
        };
        Value { text: text.into(), ..printed }
    }

    fn parameter(&mut self, parameter: &'a Parameter, part: &Part, flow: &Flow) -> Value {
        let name = parameter.name.as_str();
        let operand = self.word(&parameter.operand, flow);
        let own = self.variables.get(name, flow.block, &self.facts);
        if own.is_none() && is_name(name) {
            let is_optional = parameter.operator.ends_with(['-', '=', '+']);
            self.facts.variables.push(VariableRead {
                name: name.into(),
                span: part.span.clone(),
                is_optional,
            });
        }
        let value = own.unwrap_or_else(|| match name {
            // These stay in a text as `${NAME}`.
            _ if name == "HOME" || DIRECTORIES.contains(&name) => {
                Value::text(format!("${{{name}}}"))
            }
            _ if is_secret_variable(name) => Value::tainted(Taint::SECRET),
            _ => Value::unknown(),
        });
        match parameter {
            _ if parameter.is_plain() => value,
            Parameter { prefix: Some('#'), .. } | Parameter { operator: "@", .. } => {
                Value::unknown()
            }
            _ => Value::tainted(value.taint | operand.taint),
        }
    }

    pub(super) fn set(&mut self, name: &str, value: Value, flow: &Flow) {
        // `NAME=${NAME:-default}` is still a read of the environment.
        let reads_itself = self.facts.variables.last().is_some_and(|read| read.name == name);
        if !reads_itself || name == "PATH" {
            self.facts.defined.insert(name.to_owned());
        } else if let Some(read) = self.facts.variables.last_mut() {
            read.is_optional = true;
        }
        self.variables.set(name, value, flow.block);
    }
}
