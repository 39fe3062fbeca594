//! Shells and other interpreters, and the code that they are given.

use hookwright_code::shell::{Arguments, Span, lists};
use hookwright_engine::trust::scripts::Language;

use crate::code::facts::{Act, Embedded};
use crate::code::shell::Reader;
use crate::code::shell::call::Call;
use crate::code::shell::flow::{Flow, Stdin};
use crate::code::value::{Taint, Value};

/// Where an interpreter takes its code from.
enum Origin<'v> {
    /// An argument holds it, as after `-c`.
    Text(&'v str),
    File(&'v Value),
    Stdin,
    /// It runs a module, or nothing.
    Elsewhere,
}

impl<'v> Origin<'v> {
    fn of(language: Language, arguments: &'v [Value]) -> Self {
        let (valued, inline) = match language {
            Language::Shell => ("o O", ""),
            Language::Python => ("c m W X", "c"),
            _ => ("e p r eval print require import", "e p eval print"),
        };
        let (options, operands) = Arguments::leading(arguments, valued);
        let is_shell = language == Language::Shell;
        let is_stdin = |it: &Value| lists("- /dev/stdin", &it.text) || is_shell && options.has("s");
        match (options.value(inline), operands.first().filter(|it| !is_stdin(it))) {
            (Some(text), _) => Self::Text(text),
            (_, Some(operand)) if is_shell && options.has("c") => Self::Text(&operand.text),
            _ if options.has("m n v version") => Self::Elsewhere,
            (_, Some(file)) => Self::File(file),
            (_, None) => Self::Stdin,
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn interpreter(
        &mut self,
        language: Language,
        call: Call<'_, 'a>,
        flow: &Flow,
    ) -> Value {
        let span = &call.statement.span;
        match (Origin::of(language, call.arguments()), &flow.stdin) {
            (Origin::Text(text), _) => {
                let (code, word) = call.argument(text);
                self.facts.runs(&code, span);
                return self.embed(language, (text, &word.span), call, flow);
            }
            (Origin::Stdin, Stdin::Here(code, at)) => {
                self.facts.runs(code, span);
                let reads = ["sys.stdin", "process.stdin", "readFileSync(0"];
                if reads.iter().any(|read| code.text.contains(read)) {
                    self.facts.starved.push(span.clone());
                }
                let flow = flow.clone().reading(Stdin::unknown());
                return self.embed(language, (&code.text, at), call, &flow);
            }
            (Origin::Stdin, Stdin::Piped(code)) => self.facts.runs(code, span),
            (Origin::File(file), _) => self.facts.runs(&self.contents(file), span),
            (Origin::Stdin, Stdin::Hook) | (Origin::Elsewhere, _) => {}
        }
        Value::unknown()
    }

    /// Keeps code to be read later, and guesses at what it prints.
    fn embed(
        &mut self,
        language: Language,
        (text, span): (&str, &Span),
        call: Call<'_, 'a>,
        flow: &Flow,
    ) -> Value {
        self.facts.embedded.push(Embedded {
            language,
            interpreter: call.name().into(),
            text: text.into(),
            span: span.clone(),
            wiring: flow.wiring(),
        });
        self.facts.step(Act::Call, &call.statement.span, flow.block);
        let reads_stdin = language != Language::Shell
            && (text.contains("stdin") || text.contains("readFileSync(0"));
        let is_input = reads_stdin && self.consume(call.statement, flow).is_input;
        let passes_text_on = is_input && text.contains("tool_input") && !text.contains("quote");
        Value::tainted(if passes_text_on { Taint::INPUT } else { Taint::default() })
    }
}
