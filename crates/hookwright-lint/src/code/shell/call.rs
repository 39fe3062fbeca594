//! Simple commands: their assignments, their wrappers and what they start.

use hookwright_code::shell::{Command, Statement, Word, Wrapper, is_builtin, lists};

use super::Reader;
use super::flow::{Flow, Stdin};
use crate::code::facts::{Act, Launch, Status};
use crate::code::value::{HOLE, Taint, Value};

/// After how many words of wrappers a command is no longer looked for.
const MOST_WRAPPING: usize = 64;

/// A command's words, and what they expand to.
#[derive(Clone, Copy)]
pub struct Call<'v, 'a> {
    pub values: &'v [Value],
    pub words: &'a [Word],
    pub statement: &'a Statement,
}

impl<'v, 'a> Call<'v, 'a> {
    pub fn name(&self) -> &'v str {
        self.values.first().and_then(|program| program.text.rsplit('/').next()).unwrap_or_default()
    }

    pub fn arguments(&self) -> &'v [Value] {
        self.values.get(1..).unwrap_or_default()
    }

    /// The command that starts at a later word.
    fn starting_at(self, start: usize) -> Self {
        Self { values: &self.values[start..], words: &self.words[start..], ..self }
    }

    /// The value of a slice of one of the arguments, and the word that it comes from.
    pub fn argument(&self, slice: &str) -> (Value, &'a Word) {
        let index = self.values.iter().position(|value| holds(value, slice)).unwrap_or_default();
        (Value { text: slice.into(), ..self.values[index].clone() }, &self.words[index])
    }

    /// The values of slices of the arguments, which are in order. It takes one pass for all.
    pub fn values_of(&self, slices: &[&str]) -> Vec<Value> {
        let mut values = self.values.iter();
        let value_of = |slice: &&str| {
            let whole = values.find(|value| holds(value, slice))?;
            Some(Value { text: (*slice).into(), ..whole.clone() })
        };
        slices.iter().filter(|slice| !slice.is_empty()).filter_map(value_of).collect()
    }
}

fn holds(value: &Value, slice: &str) -> bool {
    value.text.as_bytes().as_ptr_range().contains(&slice.as_ptr())
}

impl<'a> Reader<'a> {
    pub(super) fn command(
        &mut self,
        command: &'a Command,
        statement: &'a Statement,
        flow: &Flow,
    ) -> Value {
        for assignment in &command.assignments {
            let value = self.word(&assignment.value, flow);
            let value = if assignment.appends { Value::tainted(value.taint) } else { value };
            self.set(&assignment.name, value, flow);
        }
        if matches!(command.name().as_deref(), Some("[" | "test")) {
            return self.test(&command.words[1..], flow);
        }
        let values = self.words(&command.words, flow);
        if values.is_empty() && command.assignments.is_empty() {
            // As in `$(<file)`.
            return self.consume(statement, flow);
        }
        self.call(Call { values: &values, words: &command.words, statement }, flow)
    }

    fn call(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let Some(program) = call.values.first() else { return Value::text("") };
        if self.functions.contains(program.text.as_str()) {
            // As in `if is_dangerous "$command"`.
            self.note_match(&Value::made_from(call.values));
            self.facts.step(Act::Call, &call.statement.span, flow.block);
            return Value::unknown();
        }
        if let Some(wrapper) = Wrapper::named(call.name()) {
            return self.wrapper(wrapper, call, flow);
        }
        if !is_builtin(&program.text) || lists(". source", call.name()) {
            let spans = call.words.iter().map(|word| word.span.clone());
            self.facts.launches.push(Launch {
                words: call.values.iter().map(|value| value.text.clone()).zip(spans).collect(),
                is_optional: self.has_probed || flow.has_fallback && flow.status != Status::Lost,
                has_moved: self.has_moved,
                wiring: flow.wiring(),
            });
        }
        self.builtin(call, flow).unwrap_or_else(|| self.program(call, flow))
    }

    fn wrapper(&mut self, wrapper: &Wrapper, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let wrapping = call.statement.command().map_or(0, |it| it.words.len() - call.words.len());
        let wrapped = wrapper.split(call.arguments());
        let inner = call.starting_at(1 + wrapped.command);
        let option = |names| wrapped.options.iter().find(|(name, _)| lists(names, name));
        match call.name() {
            _ if wrapping > MOST_WRAPPING => {}
            "command" if option("v V").is_some() => self.has_probed = true,
            "env" if inner.values.is_empty() => return Value::tainted(Taint::SECRET),
            "exec" if inner.values.is_empty() => self.is_rewired = true,
            "exec" => {
                let status = flow.subshell.unwrap_or(Status::Passed);
                let printed = self.call(inner, &Flow { status, ..flow.clone() });
                self.exit(None, call, flow);
                return printed;
            }
            "xargs" => {
                let marker = option("I i").map(|(_, marker)| marker.unwrap_or("{}"));
                return self.xargs(marker.filter(|it| !it.is_empty()), inner, flow);
            }
            _ => return self.call(inner, flow),
        }
        Value::unknown()
    }

    /// Reads the command of `xargs`, in which `marker` stands for what comes from stdin.
    fn xargs(&mut self, marker: Option<&str>, inner: Call<'_, 'a>, flow: &Flow) -> Value {
        let taint = self.consume(inner.statement, flow).taint;
        let fill = |value: &Value| match marker.filter(|it| value.text.contains(it)) {
            Some(marker) => Value {
                taint: taint | value.taint,
                ..Value::text(value.text.replace(marker, HOLE))
            },
            None => value.clone(),
        };
        let values = Vec::from_iter(inner.values.iter().map(fill));
        let flow = flow.with(Status::Examined).reading(Stdin::unknown());
        Value::tainted(self.call(Call { values: &values, ..inner }, &flow).taint)
    }
}
