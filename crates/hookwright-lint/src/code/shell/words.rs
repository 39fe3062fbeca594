//! What a word expands to.

use hookwright_base::secrets::is_service_variable;
use hookwright_code::shell::{Parameter, Part, PartKind, Span, Statement, Word, is_name};

use super::ShellReader;
use super::call::CallArgument;
use super::flow::Flow;
use crate::code::facts::{Fate, VariableRead};
use crate::code::graph::Status;
use crate::code::text::Hole;
use crate::code::value::{Form, Taint, Value};

/// How many of the script's own arguments `"$@"` is taken to pass on.
const PASSED_ARGUMENTS: usize = 3;

impl<'a> ShellReader<'a> {
    pub(super) fn arguments(&mut self, words: &'a [Word], flow: &Flow) -> Vec<CallArgument> {
        let mut arguments = Vec::new();
        for word in words {
            if self.written(&word.span) == "\"$@\"" {
                let values = self.all_arguments().into_iter();
                arguments.extend(values.map(|value| CallArgument::new(value, &word.span)));
                continue;
            }
            let is_split = word.parts.iter().any(|part| !part.quoted && part.text().is_none());
            let argument = CallArgument::new(self.word(word, flow), &word.span);
            arguments.push(CallArgument { is_split, has_glob: word.has_glob(), ..argument });
        }
        arguments
    }

    /// The arguments of the function that is being read, or else of the script.
    fn all_arguments(&self) -> Vec<Value> {
        /// More than this would let each call double the list.
        const MOST: usize = 32;
        match self.calls.last() {
            Some((_, arguments)) => arguments.iter().take(MOST).cloned().collect(),
            None if self.has_shifted => vec![Value::tainted(Taint::SELECTOR)],
            None => (1..=PASSED_ARGUMENTS).map(Hole::Argument).map(Value::hole).collect(),
        }
    }

    pub(super) fn word(&mut self, word: &'a Word, flow: &Flow) -> Value {
        let parts: Vec<Value> = word.parts.iter().map(|part| self.part(part, flow)).collect();
        Value::join(&parts, "")
    }

    pub(super) fn part(&mut self, part: &'a Part, flow: &Flow) -> Value {
        match &part.kind {
            PartKind::Text(text) | PartKind::AnsiC(text) => Value::literal(text),
            PartKind::Tilde(user) if user.is_empty() => Value::hole(Hole::Home),
            PartKind::Tilde(_) => Value::unknown(),
            PartKind::Parameter(parameter) => self.parameter(parameter, &part.span, flow),
            PartKind::Substitution(body) => self.substitution(body, flow),
            PartKind::Process(body) if self.written(&part.span).starts_with(">(") => {
                self.substitution(body, &flow.clone().without_input());
                Value::unknown()
            }
            PartKind::Process(body) => Value::tainted(self.substitution(body, flow).taint),
            PartKind::Arithmetic(word) => {
                Value::tainted(self.word(word, flow).taint.without(Taint::INPUT).transformed())
            }
            PartKind::Array(words) => {
                let items = self.arguments(words, flow);
                Value::made_from(items.iter().map(|item| &item.value))
            }
        }
    }

    fn substitution(&mut self, body: &'a [Statement], flow: &Flow) -> Value {
        let flow = flow.with(Fate::Examined).captured();
        let printed = self.in_subshell(|reader| reader.list(body, &flow));
        let Form::Text(text) = &printed.form else { return printed };
        match text.as_str().trim_end_matches('\n').len() {
            0 => Value::tainted(printed.taint),
            length => Value::text(text.slice(0..length), printed.taint),
        }
    }

    fn parameter(&mut self, parameter: &'a Parameter, span: &Span, flow: &Flow) -> Value {
        // The default in `${name:-$(cat)}` is not always worked out, so it is read as dead code.
        let paths = self.record.graph.take();
        let operand = self.word(&parameter.operand, flow);
        self.record.graph.resume(paths);

        let value = self.variable(parameter, &operand, span);
        if parameter.prefix.is_some() {
            return Value::unknown();
        }
        match parameter.operator {
            "" if parameter.index.is_none() || value.only_hole() == Some(Hole::Script) => value,
            ":-" | "-" | ":=" | "=" | ":?" | "?" => {
                // The default of a directory or an argument seldom counts, since hooks get these.
                if value.only_hole().is_some() || operand.is_blank() || value.path().is_some() {
                    value
                } else {
                    Value::one_of([value, operand])
                }
            }
            "%" if operand.known() == Some("/*") => value.parent(),
            // What `@Q` has quoted is safe to run.
            "@" => Value::unknown(),
            "//" | "/" => Value::tainted(value.taint.transformed() | operand.taint),
            _ => Value::tainted(value.taint.without(Taint::QUOTED) | operand.taint),
        }
    }

    fn variable(&mut self, parameter: &Parameter, default: &Value, span: &Span) -> Value {
        let name = parameter.name.as_str();
        match name {
            "0" | "BASH_SOURCE" => return Value::hole(Hole::Script),
            "@" | "*" => return Value::join(&self.all_arguments(), " "),
            "#" if self.calls.is_empty() => return Value::tainted(Taint::SELECTOR),
            "?" => {
                self.examine_status();
                let status = self.record.graph.status();
                let is_check = matches!(status, Status::Program { is_check: true, .. });
                let taint = if is_check { Taint::CHECK } else { Taint::NONE };
                return Value { form: Form::Status(status), taint };
            }
            _ => {}
        }
        if let Ok(position) = name.parse::<usize>() {
            let has_default = parameter.operator.ends_with('-') && !default.is_blank();
            return self.positional(position, has_default, span);
        }
        if let Some(value) = self.variables.get(name) {
            return value;
        }
        if !is_name(name) {
            return Value::unknown();
        }
        let is_optional = parameter.operator.ends_with(['-', '=', '+']);
        let read = VariableRead { name: name.to_owned(), span: span.clone(), is_optional };
        self.record.facts.variables.push(read);
        match Hole::of_variable(name) {
            Some(Hole::WorkingDirectory) if self.directory.is_some() => {
                self.directory.clone().unwrap_or_default()
            }
            Some(directory) => Value::hole(directory),
            None if is_service_variable(name) => Value::tainted(Taint::SECRET | Taint::ENVIRONMENT),
            None => Value::tainted(Taint::ENVIRONMENT),
        }
    }

    fn positional(&mut self, position: usize, has_default: bool, span: &Span) -> Value {
        let Some((_, arguments)) = self.calls.last() else {
            if self.has_shifted {
                return Value::tainted(Taint::SELECTOR);
            }
            return self.record.argument(position, has_default, span);
        };
        let value = arguments.get(position.wrapping_sub(1)).cloned().unwrap_or_else(Value::empty);
        match value.only_hole() {
            // As after `main "$@"`.
            Some(Hole::Argument(position)) => self.record.argument(position, has_default, span),
            _ => value,
        }
    }

    pub(super) fn assign(&mut self, name: &str, value: Value) {
        // `NAME=${NAME:-default}` is still a read of the environment.
        match self.record.facts.variables.last_mut() {
            Some(read) if read.name == name && name != "PATH" => read.is_optional = true,
            _ => {
                self.record.facts.defined.insert(name.to_owned());
            }
        }
        self.variables.set(name, value);
    }
}
