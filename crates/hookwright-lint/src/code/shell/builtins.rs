//! Simple commands, and those that the shell runs itself.

use hookwright_shell::{Command, Statement, Word, Wrapper, is_builtin, is_name, lists, unescape};

use super::programs::Call;
use super::{Flow, Reader};
use crate::code::facts::{Act, Condition, Launch, Status};
use crate::code::value::{HOLE, Taint, Value};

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

    pub(super) fn call(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let Some(program) = call.values.first() else { return Value::text("") };
        let name = call.name();
        if self.functions.contains(program.text.as_str()) {
            // As in `if is_dangerous "$command"`.
            self.matches += usize::from(Value::taint_of(call.values).has(Taint::INPUT));
            self.facts.step(Act::Call, &call.statement.span, flow.block);
            return Value::unknown();
        }
        if let Some(wrapper) = Wrapper::named(name) {
            return self.wrapper(wrapper, call, flow);
        }
        if !is_builtin(&program.text) || lists(". source", name) {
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
        const DEEPEST: usize = 64;
        let wrapped = wrapper.split(call.arguments());
        let inner = call.from(1 + wrapped.command);
        let has = |names| wrapped.options.iter().any(|(name, _)| lists(names, name));
        match call.name() {
            _ if call
                .statement
                .command()
                .is_some_and(|it| it.words.len() - call.words.len() > DEEPEST) => {}
            "command" if has("v V") => self.has_probed = true,
            "env" if inner.values.is_empty() => return Value::tainted(Taint::SECRET),
            "exec" if inner.values.is_empty() => self.is_rewired = true,
            "exec" => {
                let printed = self.call(
                    inner,
                    &Flow { status: flow.subshell.unwrap_or(Status::Passed), ..flow.clone() },
                );
                self.exit(None, call, flow);
                return printed;
            }
            "xargs" => {
                let marker = wrapped.options.iter().find(|(name, _)| lists("I i", name));
                return self.xargs(marker.map(|(_, marker)| marker.unwrap_or("{}")), inner, flow);
            }
            _ => return self.call(inner, flow),
        }
        Value::unknown()
    }

    fn xargs(&mut self, marker: Option<&str>, inner: Call<'_, 'a>, flow: &Flow) -> Value {
        let taint = self.consume(inner.statement, flow).taint;
        let fill =
            |value: &Value| match marker.filter(|it| !it.is_empty() && value.text.contains(it)) {
                Some(marker) => Value {
                    taint: taint | value.taint,
                    ..Value::text(value.text.replace(marker, HOLE))
                },
                None => value.clone(),
            };
        let values = Vec::from_iter(inner.values.iter().map(fill));
        let flow =
            Flow { stdin: super::Stdin::Piped(Value::unknown()), ..flow.with(Status::Examined) };
        Value::tainted(self.call(Call { values: &values, ..inner }, &flow).taint)
    }

    fn builtin(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Option<Value> {
        let (arguments, span) = (call.arguments(), &call.statement.span);
        match call.name() {
            "echo" => return Some(self.print(echo(arguments), call.statement, flow)),
            "printf" => return Some(self.printf(call, flow)),
            "exit" => {
                self.exit(arguments.first().and_then(|code| code.text.parse().ok()), call, flow)
            }
            "return" => self.maybe_exit(call, flow),
            "eval" => self.facts.runs(&Value::join(arguments, " "), span),
            "." | "source" => {
                self.facts.sources_files = true;
                self.maybe_exit(call, flow);
                let is_piped = arguments.first()?.text == "/dev/stdin";
                let code = if is_piped {
                    self.consume(call.statement, flow)
                } else {
                    self.contents(&arguments[0])
                };
                self.facts.runs(&code, span);
            }
            "read" | "mapfile" | "readarray" => self.read(call, flow),
            "export" | "local" | "declare" | "readonly" | "typeset" => {
                self.declare(arguments, flow)
            }
            "set" => {
                self.stops_on_error |= arguments.iter().any(|it| {
                    it.text.starts_with('-') && it.text.contains('e') || it.text == "errexit"
                })
            }
            "trap" => self.maybe_exit(call, flow),
            "cd" | "pushd" => self.has_moved = true,
            "which" | "type" | "hash" => self.has_probed = true,
            _ => return None,
        }
        Some(Value::text(""))
    }

    fn exit(&mut self, code: Option<i32>, call: Call<'_, 'a>, flow: &Flow) {
        match flow.subshell {
            None | Some(Status::Passed) => {
                self.facts.step(Act::Exit(code), &call.statement.span, flow.block)
            }
            Some(Status::Lost) if code == Some(2) => {
                self.facts.lost_exits.push(call.statement.span.clone())
            }
            Some(_) => self.maybe_exit(call, flow),
        }
    }

    fn maybe_exit(&mut self, call: Call<'_, 'a>, flow: &Flow) {
        let block = if call.name() == "return" {
            flow.block
        } else {
            self.facts.open(flow.block, Condition::Other)
        };
        self.facts.step(Act::Exit(None), &call.statement.span, block);
    }

    fn read(&mut self, call: Call<'_, 'a>, flow: &Flow) {
        let names = Vec::from_iter(call.arguments().iter().filter(|it| is_name(&it.text)));
        let line = self.consume(call.statement, flow);
        let value =
            if names.len() == 1 && line.is_input { line } else { Value::tainted(line.taint) };
        names.into_iter().for_each(|name| self.set(&name.text, value.clone(), flow));
    }

    fn declare(&mut self, arguments: &[Value], flow: &Flow) {
        for argument in arguments {
            let Some((name, text)) =
                argument.text.split_once('=').filter(|(name, _)| is_name(name))
            else {
                continue;
            };
            let is_input = text == HOLE && argument.is_input;
            self.set(name, Value { taint: argument.taint, is_input, ..Value::text(text) }, flow);
        }
    }

    fn printf(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        match call.arguments() {
            [option, name, rest @ ..] if option.text == "-v" => {
                self.set(&name.text, format(rest), flow);
                Value::text("")
            }
            arguments => self.print(format(arguments), call.statement, flow),
        }
    }

    /// Reads the words of `[ … ]` or `[[ … ]]`.
    pub(super) fn test(&mut self, words: &'a [Word], flow: &Flow) -> Value {
        let first_read = self.facts.variables.len();
        let values = self.words(words, flow);
        let has = |operators| values.iter().any(|value| lists(operators, &value.text));
        if has("-n -z") {
            self.facts.variables[first_read..].iter_mut().for_each(|read| read.is_optional = true);
        }
        self.has_probed |= has("-d -e -f -r -s -x");
        let is_match = |it: &[Value]| {
            it[0].taint.has(Taint::INPUT)
                && lists("= == =~", &it[1].text)
                && !matches!(&*it[2].text, "" | "null")
        };
        self.matches += usize::from(values.windows(3).any(is_match));
        Value::text("")
    }
}

fn echo(arguments: &[Value]) -> Value {
    let options = arguments.iter().take_while(|it| lists("-n -e -E -ne -en", &it.text)).count();
    Value::join(&arguments[options..], " ")
}

/// What `printf` prints.
fn format(arguments: &[Value]) -> Value {
    let Some((template, rest)) = arguments.split_first() else { return Value::text("") };
    if template.text.contains("%q") {
        return Value::unknown();
    }
    let (text, mut rest) = (unescape(&template.text).replace("%%", "\u{ff05}"), rest.iter());
    let mut pieces = text.trim_end_matches('\n').split('%');
    let mut printed =
        vec![Value { text: pieces.next().unwrap_or_default().into(), ..template.clone() }];
    for piece in pieces {
        let after =
            piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, after)| after);
        printed.extend([rest.next().cloned().unwrap_or_else(Value::unknown), Value::text(after)]);
    }
    printed.extend(rest.map(|extra| Value::tainted(extra.taint)));
    Value::join(&printed, "")
}
