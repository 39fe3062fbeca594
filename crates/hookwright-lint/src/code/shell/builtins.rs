//! The commands that the shell runs itself.

use hookwright_code::shell::{Word, is_name, lists, unescape};

use super::Reader;
use super::call::Call;
use super::flow::Flow;
use crate::code::facts::{Act, Condition, Status};
use crate::code::value::{HOLE, Taint, Value};

impl<'a> Reader<'a> {
    /// Reads a command, if it is the shell's own, and returns what it prints.
    pub(super) fn builtin(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Option<Value> {
        let (arguments, span) = (call.arguments(), &call.statement.span);
        let first = arguments.first();
        match call.name() {
            "echo" => return Some(self.print(echo(arguments), call.statement, flow)),
            "printf" => return Some(self.printf(call, flow)),
            "exit" => self.exit(first.and_then(|code| code.text.parse().ok()), call, flow),
            "return" => self.facts.step(Act::Exit(None), span, flow.block),
            "trap" => self.maybe_exit(call, flow),
            "eval" => self.facts.runs(&Value::join(arguments, " "), span),
            "." | "source" => self.source(call, flow),
            "read" | "mapfile" | "readarray" => self.read(call, flow),
            "export" | "local" | "declare" | "readonly" | "typeset" => {
                self.declare(arguments, flow)
            }
            "set" => self.stops_on_error |= arguments.iter().any(is_errexit),
            "cd" | "pushd" => self.has_moved = true,
            "which" | "type" | "hash" => self.has_probed = true,
            _ => return None,
        }
        Some(Value::text(""))
    }

    pub(super) fn exit(&mut self, code: Option<i32>, call: Call<'_, 'a>, flow: &Flow) {
        let span = &call.statement.span;
        match flow.subshell {
            None | Some(Status::Passed) => self.facts.step(Act::Exit(code), span, flow.block),
            Some(Status::Lost) if code == Some(2) => self.facts.lost_exits.push(span.clone()),
            Some(_) => self.maybe_exit(call, flow),
        }
    }

    fn maybe_exit(&mut self, call: Call<'_, 'a>, flow: &Flow) {
        let block = self.facts.open(flow.block, Condition::Other);
        self.facts.step(Act::Exit(None), &call.statement.span, block);
    }

    fn source(&mut self, call: Call<'_, 'a>, flow: &Flow) {
        self.facts.sources_files = true;
        self.maybe_exit(call, flow);
        let code = match call.arguments().first() {
            Some(file) if file.text == "/dev/stdin" => self.consume(call.statement, flow),
            Some(file) => self.contents(file),
            None => return,
        };
        self.facts.runs(&code, &call.statement.span);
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
            let assignment = argument.text.split_once('=').filter(|(name, _)| is_name(name));
            let Some((name, text)) = assignment else { continue };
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

fn is_errexit(argument: &Value) -> bool {
    argument.text.starts_with('-') && argument.text.contains('e') || argument.text == "errexit"
}

/// What `printf` prints.
fn format(arguments: &[Value]) -> Value {
    let Some((template, rest)) = arguments.split_first() else { return Value::text("") };
    // What `%q` has quoted is safe to run.
    if template.text.contains("%q") {
        return Value::unknown();
    }
    // A look-alike stands for a literal `%`, so that each one left starts a conversion.
    let text = unescape(&template.text).replace("%%", "％");
    let (mut pieces, mut rest) = (text.trim_end_matches('\n').split('%'), rest.iter());
    let start = pieces.next().unwrap_or_default();
    let mut printed = vec![Value { text: start.into(), ..template.clone() }];
    for piece in pieces {
        let after =
            piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, after)| after);
        printed.extend([rest.next().cloned().unwrap_or_else(Value::unknown), Value::text(after)]);
    }
    printed.extend(rest.map(|extra| Value::tainted(extra.taint)));
    Value::join(&printed, "")
}
