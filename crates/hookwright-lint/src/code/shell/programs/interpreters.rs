//! Shells and other interpreters, and the code that they are given.

use hookwright_code::launcher::{Code, Source};
use hookwright_code::script::Language;

use crate::code::facts::{Facts, Hazard, Sink};
use crate::code::graph::Act;
use crate::code::shell::ShellReader;
use crate::code::shell::call::{CallArgument, ShellCall};
use crate::code::shell::flow::{Flow, Stdin};
use crate::code::value::{Form, Value};

impl ShellReader<'_> {
    /// Reads a command that starts `code`, and returns what it prints.
    pub(super) fn interpreter(
        &mut self,
        code: &Code<'_>,
        call: ShellCall<'_>,
        flow: &Flow,
    ) -> Value {
        match (&code.source, &flow.stdin) {
            (Source::Text { text, index }, _) => {
                let word = &call.arguments()[*index];
                let source =
                    if word.text.as_str() == text { word.clone() } else { call.find(text) };
                // Text in an AppleScript is safe once its quotes are escaped, and has its own rule.
                if call.name() != "osascript" {
                    self.record.runs(&source.value, call.span);
                }
                self.embed(code.language, &source, call, flow).0
            }
            (Source::Stdin, Stdin::Here(value, span)) => {
                self.record.runs(value, call.span);
                let source = CallArgument::new(value.clone(), span);
                let flow = flow.clone().without_input();
                let (printed, reads_stdin) = self.embed(code.language, &source, call, &flow);
                if reads_stdin && code.language != Language::Shell {
                    self.record.hazard(Hazard::StarvedInterpreter, call.span);
                }
                printed
            }
            (Source::Stdin, Stdin::Piped(value)) => {
                self.record.runs(value, call.span);
                Value::unknown()
            }
            (Source::File(file), _) => {
                self.record.runs(&self.contents_of(&call.arguments()[file.index]), call.span);
                Value::unknown()
            }
            _ => Value::unknown(),
        }
    }

    /// Reads code that is given as text. Returns what it prints, and whether it reads stdin.
    fn embed(
        &mut self,
        language: Language,
        source: &CallArgument,
        call: ShellCall<'_>,
        flow: &Flow,
    ) -> (Value, bool) {
        let wiring = self.wiring(flow);
        let text = source.text.clone();
        let Some(facts) = self.record.embed((language, call.name()), text, &source.span, wiring)
        else {
            return (Value::unknown(), false);
        };
        let reads_stdin = facts.graph.steps.iter().any(|step| matches!(step.act, Act::ReadInput));
        let printed = printed_by(facts);
        if reads_stdin && !self.consume(call.span, flow).is_input() {
            // What it took for the input's fields are those of something else.
            return (Value::unknown(), true);
        }
        if printed.path().is_some_and(|path| path == ["hook_event_name"]) {
            self.record.facts.can_select = true;
        }
        (printed, reads_stdin)
    }
}

/// What embedded code prints for the shell around it.
fn printed_by(facts: &Facts) -> Value {
    let mut printed = Vec::new();
    for step in &facts.graph.steps {
        if let Act::Print(Sink::Stdout, value) = &step.act {
            // Other forms hold places and launches, which mean nothing outside that code.
            let is_portable =
                matches!(value.form, Form::Field(_) | Form::Input) || value.is_blank();
            printed.push(if is_portable { value.clone() } else { Value::tainted(value.taint) });
        }
    }
    Value::one_of(printed)
}
