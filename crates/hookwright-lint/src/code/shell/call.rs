//! Simple commands: their assignments, their functions and their wrappers.

use hookwright_base::text::BOM;
use hookwright_code::launcher::{Kind, Launch, Launcher, Target};
use hookwright_code::shell::{Command, PartKind, Span, is_builtin};

use super::ShellReader;
use super::flow::Flow;
use crate::code::facts::{Fate, Hazard, Setting, base_name};
use crate::code::graph::{Act, Enclosure, Status};
use crate::code::question::{Question, Test};
use crate::code::text::{Hole, Text};
use crate::code::value::{Taint, Value};

/// After how many wrappers a command is no longer looked for.
const MOST_WRAPPERS: usize = 16;

/// A word of a command, expanded.
#[derive(Clone)]
pub struct CallArgument {
    pub value: Value,
    pub text: Text,
    pub span: Span,
    /// Whether it has an expansion outside quotes, which the shell splits at spaces.
    pub is_split: bool,
    pub has_glob: bool,
}

impl CallArgument {
    pub fn new(value: Value, span: &Span) -> Self {
        Self { text: value.to_text(), value, span: span.clone(), is_split: false, has_glob: false }
    }

    pub fn is_operator(&self, operators: &[&str]) -> bool {
        self.text.known().is_some_and(|text| operators.contains(&text))
    }
}

impl AsRef<str> for CallArgument {
    fn as_ref(&self) -> &str {
        self.text.as_str()
    }
}

/// A command's words, from its program on.
#[derive(Clone, Copy)]
pub struct ShellCall<'c> {
    pub words: &'c [CallArgument],
    /// Where its statement is.
    pub span: &'c Span,
    wrappers: usize,
}

impl<'c> ShellCall<'c> {
    pub fn name(&self) -> &'c str {
        self.words.first().map_or("", |program| base_name(program.text.as_str()))
    }

    pub fn arguments(&self) -> &'c [CallArgument] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = &'c Value> {
        self.arguments().iter().map(|argument| &argument.value)
    }

    /// The command that starts at a later word.
    pub fn starting_at(self, start: usize) -> Self {
        Self { words: &self.words[start..], wrappers: self.wrappers + 1, ..self }
    }

    /// The operand or the option's value that has this text. Either always ends its word.
    pub fn find(&self, text: &str) -> CallArgument {
        const MOST_SEARCHED: usize = 64;
        let mut words = self.arguments().iter().take(MOST_SEARCHED);
        let Some(word) = words.find(|word| word.text.as_str().ends_with(text)) else {
            return CallArgument::new(Value::unknown(), self.span);
        };
        let length = word.text.as_str().len();
        if length == text.len() {
            return word.clone();
        }
        let part = word.text.slice(length - text.len()..length);
        CallArgument::new(Value::text(part, word.value.taint), &word.span)
    }
}

impl<'a> ShellReader<'a> {
    pub(super) fn command(&mut self, command: &'a Command, span: &Span, flow: &Flow) -> Value {
        // A byte order mark makes a command of the first line's comment, and has a rule of its own.
        if self.written(span).strip_prefix(BOM).is_some_and(|rest| rest.starts_with('#')) {
            return Value::empty();
        }
        let mut has_substitution = false;
        for assignment in &command.assignments {
            let mut value = self.word(&assignment.value, flow);
            if assignment.appends {
                let before = self.variables.get(&assignment.name).unwrap_or_default();
                value = Value::join([&Value::tainted(before.taint), &value], "");
            }
            self.assign(&assignment.name, value);
            let mut parts = assignment.value.parts.iter();
            has_substitution |= parts.any(|part| matches!(part.kind, PartKind::Substitution(_)));
        }
        if command.words.is_empty() {
            if command.assignments.is_empty() {
                // As in `$(<file)`.
                return self.consume(span, flow);
            }
            if !has_substitution {
                self.record.graph.set_status(Status::Code(0));
            }
            return Value::empty();
        }
        if let Some("export" | "local" | "declare" | "readonly" | "typeset") =
            command.name().as_deref()
        {
            self.declare(command, flow);
            return Value::empty();
        }
        let words = self.arguments(&command.words, flow);
        self.call(ShellCall { words: &words, span, wrappers: 0 }, flow)
    }

    fn declare(&mut self, command: &'a Command, flow: &Flow) {
        let is_local = command.name().as_deref() == Some("local");
        for word in &command.words[1..] {
            let Some(assignment) = word.to_assignment() else {
                if let Some(name) = word.bare().filter(|name| is_local && !name.starts_with('-')) {
                    self.variables.set_local(name, Value::empty());
                    self.record.facts.defined.insert(name.to_owned());
                }
                continue;
            };
            // The assignment is a copy that does not live as long as the tree. Only its leading
            // text is taken from it, and the other parts from the word itself.
            let lead = assignment.value.parts.len() + 1 - word.parts.len();
            let texts = assignment.value.parts[..lead].iter().filter_map(|part| part.text());
            let mut parts: Vec<Value> = texts.map(Value::literal).collect();
            for part in &word.parts[1..] {
                parts.push(self.part(part, flow));
            }
            let value = Value::join(&parts, "");
            if is_local {
                self.variables.set_local(&assignment.name, value.clone());
            }
            self.assign(&assignment.name, value);
        }
        self.record.graph.set_status(Status::Code(0));
    }

    pub(super) fn call(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let Some(program) = call.words.first() else { return Value::empty() };
        if let Some((&name, _)) = self.functions.get_key_value(program.text.as_str()) {
            return self.call_function(name, call, flow);
        }
        if call.wrappers < MOST_WRAPPERS
            && let Some(launcher) = Launcher::named(call.name())
            && matches!(launcher.kind, Kind::Wrapper | Kind::Xargs)
            && let Some(launch) = launcher.read(call.arguments())
            && let Some(printed) = self.wrapper(&launch, call, flow)
        {
            return printed;
        }
        if is_builtin(program.text.as_str()) {
            return self.builtin(call, flow);
        }
        self.note_launch(call, flow);
        self.program(call, flow)
    }

    pub(super) fn note_launch(&mut self, call: ShellCall<'_>, flow: &Flow) {
        let words = call.words.iter().map(|word| (word.text.clone(), word.span.clone())).collect();
        let setting = Setting {
            is_optional: self.has_probed || flow.has_fallback && flow.fate != Fate::Lost,
            has_moved: self.directory.is_some(),
            is_background: flow.is_background,
        };
        for word in call.arguments() {
            if word.is_split && word.value.taint.has(Taint::PATH) {
                self.record.hazard(Hazard::SplitsPath, &word.span);
            }
        }
        self.record.launch(words, self.wiring(flow), setting);
    }

    fn call_function(&mut self, name: &'a str, call: ShellCall<'_>, flow: &Flow) -> Value {
        let is_recursive = self.calls.iter().any(|(caller, _)| *caller == name);
        if is_recursive || self.fuel == 0 {
            self.record.graph.add(Act::Opaque, call.span);
            self.record.graph.set_status(Status::Unknown);
            return Value::made_from(call.values());
        }
        if let Some(position) = self.uncalled.iter().rposition(|uncalled| *uncalled == name) {
            self.uncalled.remove(position);
        }
        self.read_function(name, call.values().cloned().collect(), flow)
    }

    pub(super) fn read_function(
        &mut self,
        name: &'a str,
        arguments: Vec<Value>,
        flow: &Flow,
    ) -> Value {
        let Some(&body) = self.functions.get(name) else { return Value::unknown() };
        self.calls.push((name, arguments));
        self.variables.enter_function();
        self.record.graph.open(Enclosure::Function);
        let printed = self.statement(body, flow);
        self.record.graph.close_and_resume();
        self.variables.leave_function();
        self.calls.pop();
        printed
    }

    /// Reads a command behind `env`, `exec`, `xargs` or the like, unless it is not a plain one.
    fn wrapper(
        &mut self,
        launch: &Launch<'_, CallArgument>,
        call: ShellCall<'_>,
        flow: &Flow,
    ) -> Option<Value> {
        let inner = match launch.targets.first() {
            Some(Target::Command(program)) => call.starting_at(1 + program.index),
            Some(_) => return None,
            None => return self.idle_wrapper(call, flow),
        };
        if launch.launcher.kind == Kind::Xargs {
            return Some(self.xargs(launch, call, inner, flow));
        }
        if call.name() != "exec" {
            return Some(self.call(inner, flow));
        }
        let printed = self.call(inner, &flow.ending_shell());
        self.exit(call.span, flow);
        Some(printed)
    }

    /// Reads a wrapper that is given no command to run.
    fn idle_wrapper(&mut self, call: ShellCall<'_>, flow: &Flow) -> Option<Value> {
        match call.name() {
            "command" => self.probe(call),
            "env" => return Some(Value::tainted(Taint::SECRET)),
            "exec" => self.rewiring = self.wiring(flow),
            // As in `… | xargs`, which people use to trim white space.
            "xargs" => {
                let items = self.consume(call.span, flow);
                if items.taint.has(Taint::COMMAND) {
                    self.record.hazard(Hazard::XargsOnText, call.span);
                }
                return Some(Value::tainted(items.taint));
            }
            _ => return None,
        }
        Some(Value::unknown())
    }

    /// Reads `command -v`, `which` or `type`.
    pub(super) fn probe(&mut self, call: ShellCall<'_>) {
        self.may_miss.insert(call.span.start);
        let names = call.arguments().iter().map(|word| word.text.as_str().to_owned());
        self.record.facts.probed.extend(names);
        self.record.graph.set_status(Status::Test(Test::yes(Question::Exists)));
    }

    fn xargs(
        &mut self,
        launch: &Launch<'_, CallArgument>,
        call: ShellCall<'_>,
        inner: ShellCall<'_>,
        flow: &Flow,
    ) -> Value {
        let taint = self.consume(call.span, flow).taint;
        let options = &launch.options;
        let takes_lines = options.has(&["I", "i", "J", "replace"]);
        if !options.has(&["0", "null", "d", "delimiter"]) && !taint.has(Taint::QUOTED) {
            if taint.has(Taint::UNESCAPED) && taint.has(Taint::INPUT) {
                self.record.hazard(Hazard::XargsOnText, call.span);
            } else if taint.has(Taint::PATH) && !takes_lines {
                self.record.hazard(Hazard::SplitsPath, call.span);
            }
        }

        let mut words = inner.words.to_vec();
        let marker = options.value(&["I", "i", "J", "replace"]).unwrap_or("{}");
        let item = Text::hole(Hole::Unknown(taint));
        for word in &mut words {
            if takes_lines && !marker.is_empty() && word.text.as_str().contains(marker) {
                let text = replace(&word.text, marker, &item);
                *word = CallArgument::new(Value::text(text, taint | word.value.taint), &word.span);
            }
        }
        // `xargs` turns any failure into 123, so the command's own status never gets through.
        let flow = flow.with(Fate::Examined).without_input();
        Value::tainted(self.call(ShellCall { words: &words, ..inner }, &flow).taint)
    }
}

/// `text` with `new` in the place of each `old`.
fn replace(text: &Text, old: &str, new: &Text) -> Text {
    let mut replaced = Text::default();
    let mut copied = 0;
    for (start, _) in text.as_str().match_indices(old) {
        replaced.push(&text.slice(copied..start));
        replaced.push(new);
        copied = start + old.len();
    }
    replaced.push(&text.slice(copied..text.as_str().len()));
    replaced
}
