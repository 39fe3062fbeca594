//! The commands that the shell runs itself.

use hookwright_code::shell::{Arguments, Span, Statement, is_name, unescape};

use super::ShellReader;
use super::call::{CallArgument, ShellCall};
use super::flow::{Flow, Stdin};
use crate::code::facts::{Fate, Hazard, Sink};
use crate::code::graph::{Act, Enclosure, Status};
use crate::code::text::Hole;
use crate::code::value::{Form, Taint, Value};

impl ShellReader<'_> {
    /// Reads one of the shell's own commands, and returns what it prints.
    pub(super) fn builtin(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let first = call.arguments().first();
        match call.name() {
            "echo" => return self.echo(call, flow),
            "printf" => return self.printf(call, flow),
            "pwd" => {
                let start = || Value::hole(Hole::WorkingDirectory);
                return self.print(self.directory.clone().unwrap_or_else(start), call.span, flow);
            }
            "[" | "test" => self.test(call.arguments(), call.span),
            "exit" => {
                self.set_status_to(first);
                self.exit(call.span, flow);
            }
            "return" => {
                self.set_status_to(first);
                if !self.record.graph.leave(Enclosure::Function) {
                    self.record.graph.set_status(Status::Unknown);
                    self.record.graph.exit(call.span);
                }
            }
            "break" | "continue" => {
                self.record.graph.leave(Enclosure::Loop);
            }
            "false" => self.record.graph.set_status(Status::Code(1)),
            "eval" => {
                self.record.runs(&Value::join(call.values(), " "), call.span);
                self.hide_from_view(call.span);
            }
            "." | "source" => self.source(call, flow),
            "read" | "mapfile" | "readarray" => self.read(call, flow),
            "type" | "hash" => self.probe(call),
            "kill" | "wait" | "let" | "getopts" => self.record.graph.set_status(Status::Unknown),
            _ => {
                self.change_shell(call);
                self.record.graph.set_status(Status::Code(0));
            }
        }
        Value::empty()
    }

    /// Reads a command that changes the shell's own state, and is taken to succeed.
    fn change_shell(&mut self, call: ShellCall<'_>) {
        match call.name() {
            "set" => self.set_options(call.arguments()),
            "trap" => self.trap(call),
            "cd" | "pushd" => {
                self.directory = Some(call.values().last().cloned().unwrap_or_default());
            }
            "shift" => match self.calls.last_mut() {
                Some((_, arguments)) => {
                    let count = call.values().next().and_then(Value::number).unwrap_or(1);
                    let count = usize::try_from(count).unwrap_or(1);
                    arguments.drain(..count.min(arguments.len()));
                }
                None => self.has_shifted = true,
            },
            _ => {}
        }
    }

    fn set_options(&mut self, arguments: &[CallArgument]) {
        let mut is_on = true;
        for argument in arguments {
            match argument.text.as_str() {
                "--" => break,
                "errexit" => self.options.stops_on_error = is_on,
                "pipefail" => self.options.minds_pipes = is_on,
                letters if letters.starts_with(['-', '+']) => {
                    is_on = letters.starts_with('-');
                    if letters.contains('e') {
                        self.options.stops_on_error = is_on;
                    }
                }
                _ => {}
            }
        }
    }

    fn trap(&mut self, call: ShellCall<'_>) {
        let Some((handler, signals)) = call.arguments().split_first() else { return };
        let action = handler.text.as_str();
        self.options.traps_errors |= signals.iter().any(|signal| signal.is_operator(&["ERR"]));
        if !signals.iter().any(|signal| signal.is_operator(&["EXIT", "0"])) {
            return;
        }
        if action == "exit 0" {
            self.record.hazard(Hazard::ExitIsCaught, call.span);
        }
        let may_answer = !action.starts_with("rm ");
        self.options.traps_exit |= may_answer;
        self.options.traps_errors |= may_answer;
    }

    /// Gives the paths the status that `exit` or `return` is told to use.
    fn set_status_to(&mut self, code: Option<&CallArgument>) {
        let Some(CallArgument { value, span, .. }) = code else { return };
        let codes: Option<Vec<i32>> = value.alternatives().iter().map(Value::number).collect();
        if let Some(codes @ [_, _, ..]) = codes.as_deref() {
            return self.record.graph.set_codes(codes, span);
        }
        let status = match (&value.form, value.number()) {
            (_, Some(code)) => Status::Code(code),
            (Form::Status(status), None) => status.clone(),
            _ => Status::Unknown,
        };
        self.record.graph.set_status(status);
    }

    /// Ends the shell, or the subshell, with the status that the paths have.
    pub(super) fn exit(&mut self, span: &Span, flow: &Flow) {
        let status = self.record.graph.status();
        if flow.subshell == Some(Fate::Lost) && status == Status::Code(2) {
            self.record.hazard(Hazard::ExitInSubshell, span);
        }
        // A subshell whose status is the script's ends the script too.
        if matches!(flow.subshell, None | Some(Fate::Passed)) && status != Status::Code(0)
            || !self.record.graph.leave(Enclosure::Subshell)
        {
            self.record.passes_on(&status);
            self.end_script(span);
        }
    }

    /// Notes that code runs which may do anything.
    pub(super) fn hide_from_view(&mut self, span: &Span) {
        self.record.graph.add(Act::Opaque, span);
        self.record.graph.set_status(Status::Unknown);
    }

    fn source(&mut self, call: ShellCall<'_>, flow: &Flow) {
        let Some(file) = call.arguments().first() else { return };
        // An `exit` in that file ends this script.
        self.note_launch(call, &flow.ending_shell());
        self.record.facts.sources_files = true;
        self.hide_from_view(call.span);
        let code = match file.text.as_str() {
            "/dev/stdin" => self.consume(call.span, flow),
            _ => self.contents(&file.value),
        };
        self.record.runs(&code, call.span);
    }

    fn read(&mut self, call: ShellCall<'_>, flow: &Flow) {
        let arguments = Arguments::read(call.arguments(), &["d", "n", "N", "p", "t", "u"]);
        if arguments.has(&["p"]) && matches!(flow.stdin, Stdin::Inherited) {
            self.record.hazard(Hazard::UsesTerminal, call.span);
        }
        if arguments.value(&["d"]) == Some("") {
            self.may_miss.insert(call.span.start);
        }
        let line = self.consume(call.span, flow);
        let is_raw = arguments.has(&["r"]) || call.name() != "read";
        if line.is_input() && !is_raw && !arguments.has(&["p"]) {
            self.record.hazard(Hazard::DecodesBackslashes, call.span);
        }
        let names: Vec<&str> =
            arguments.operands.into_iter().filter(|name| is_name(name)).collect();
        let value = if names.len() == 1 { line } else { Value::tainted(line.taint) };
        for name in names {
            self.assign(name, value.clone());
        }
        self.record.graph.set_status(Status::Unknown);
    }

    fn echo(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let is_option = |word: &&CallArgument| word.is_operator(&["-n", "-e", "-E", "-ne", "-en"]);
        let (options, words) =
            call.arguments().split_at(call.arguments().iter().take_while(is_option).count());
        let value = Value::join(words.iter().map(|word| &word.value), " ");
        let is_json_with_escapes = match &value.form {
            Form::Text(text) => text.as_str().starts_with("{") && text.as_str().contains("\\n"),
            _ => false,
        };
        if is_json_with_escapes && flow.stdout == Sink::Stdout {
            let decodes = options.iter().any(|option| option.text.as_str().contains('e'));
            let hazard = if decodes { Hazard::DecodesBackslashes } else { Hazard::EchoesJson };
            self.record.hazard(hazard, call.span);
        }
        self.print(value, call.span, flow)
    }

    /// Looks at a stage of a pipeline that prints the input, and at the stage that reads it.
    pub(super) fn note_echo_into_parser(&mut self, stage: &Statement, next: &Statement) {
        let name_of = |statement: &Statement| Some(statement.command()?.name()?.into_owned());
        let reader = name_of(next).unwrap_or_default();
        let is_parsed = !matches!(&*reader, "grep" | "sed" | "awk" | "head" | "tr" | "wc" | "cut");
        let written = self.written(&stage.span);
        if is_parsed && written.starts_with("echo -e ") {
            self.record.hazard(Hazard::DecodesBackslashes, &stage.span);
        } else if is_parsed && written.starts_with("echo ") && !written.starts_with("echo -E ") {
            self.record.hazard(Hazard::EchoesJson, &stage.span);
        }
    }

    fn printf(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        match call.arguments() {
            [option, name, rest @ ..] if option.is_operator(&["-v"]) => {
                self.assign(name.text.as_str(), formatted(rest));
                Value::empty()
            }
            [option, rest @ ..] if option.is_operator(&["--"]) => {
                self.print(formatted(rest), call.span, flow)
            }
            arguments => self.print(formatted(arguments), call.span, flow),
        }
    }
}

/// What `printf` prints.
fn formatted(arguments: &[CallArgument]) -> Value {
    let Some((template, rest)) = arguments.split_first() else { return Value::empty() };
    let Some(template) = template.text.known() else {
        let rest = rest.iter().map(|argument| Value::tainted(argument.value.taint));
        return Value::join(
            &[template.value.clone()].into_iter().chain(rest).collect::<Vec<_>>(),
            "",
        );
    };
    // What `%q` has quoted is safe to run.
    if template.contains("%q") {
        return Value::unknown();
    }
    let template = unescape(template);
    let mut left = template.trim_end_matches('\n');
    let mut values = rest.iter().map(|argument| argument.value.clone());
    let mut printed = Vec::new();
    while let Some((before, conversion)) = left.split_once('%') {
        printed.push(Value::literal(before));
        let end = conversion.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%');
        let (conversion, after) = conversion.split_at(end.map_or(conversion.len(), |end| end + 1));
        printed.push(match conversion {
            "%" => Value::literal("%"),
            "s" | "b" => values.next().unwrap_or_default(),
            _ => Value::tainted(values.next().map_or(Taint::NONE, |value| value.taint)),
        });
        left = after;
    }
    printed.push(Value::literal(left));
    // The template is used again for each value that is left over.
    printed.extend(values);
    Value::join(&printed, "")
}
