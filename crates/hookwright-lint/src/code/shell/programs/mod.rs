//! What well-known programs do with their input.

mod interpreters;
mod jq;
mod jq_paths;
mod network;

use hookwright_code::shell::{Arguments, lists};
use hookwright_engine::trust::scripts::Language;

pub use self::network::SENDERS;
use super::Reader;
use super::call::Call;
use super::flow::Flow;
use crate::code::facts::{Act, Stream};
use crate::code::secrets::is_secret_variable;
use crate::code::value::{HOLE, Taint, Value};

/// Programs whose output holds the files that they are given, or else their input.
const COPIERS: &str =
    "cat base64 base32 gzip gunzip zcat bzip2 xz tar zip xxd od head tail rev openssl";
/// Programs whose output is made from their input or arguments.
const FILTERS: &str = "awk basename cut dirname readlink realpath sed sort tee tr uniq";

impl<'a> Reader<'a> {
    /// Reads a command that is not the shell's own, and returns what it prints.
    pub fn program(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let (name, span) = (call.name(), &call.statement.span);
        if flow.stdout == Stream::Stderr && name != "cat" {
            self.facts.step(Act::Print(Stream::Stderr, HOLE.into()), span, flow.block);
        }
        let program = &call.values[0];
        if program.text == HOLE {
            self.facts.runs(program, span);
        } else if program.text.contains('/') || program.text.contains(HOLE) {
            // A path that is made from the input is a program's name, not code.
            self.facts.runs(&self.contents(program), span);
        }
        match name {
            "jq" | "gojq" | "jaq" => self.jq(call, flow),
            "curl" | "wget" => self.transfer(call, flow),
            "grep" | "egrep" | "rg" => self.grep(call, flow),
            "printenv" if call.arguments().iter().all(|it| is_secret_variable(&it.text)) => {
                Value::tainted(Taint::SECRET)
            }
            _ if lists(SENDERS, name) => self.send(call, flow),
            _ if lists(COPIERS, name) => self.copy(call, flow),
            _ if lists(FILTERS, name) => Value {
                is_input: name == "tee" && flow.wiring().gets_input,
                ..Value::made_from(call.values.iter().chain(flow.stdin.given()))
            },
            _ => match Language::of_interpreter(name).filter(|_| name != "uv") {
                Some(language) => self.interpreter(language, call, flow),
                None => Value::unknown(),
            },
        }
    }

    fn copy(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let name = call.name();
        let valued = if lists("head tail base64", name) { "c n w" } else { "" };
        let mut arguments = Arguments::read(call.arguments(), valued);
        arguments.operands.retain(|operand| !lists("- /dev/stdin", operand));
        let files = &arguments.operands;
        let read = if files.is_empty() || name == "openssl" && !arguments.has("i") {
            self.consume(call.statement, flow)
        } else {
            Value::tainted(self.contents_of_all(&call.values_of(files)))
        };
        let decodes = match name {
            "cat" => return self.print(read, call.statement, flow),
            "base64" | "base32" | "openssl" => arguments.has("d D decode"),
            "xxd" => arguments.has("r"),
            _ => name == "rev",
        };
        let archive = files.iter().find(|file| file.contains('.')).or(files.first());
        if let ("tar" | "zip", Some(archive)) = (name, archive) {
            self.files.insert(archive.to_string(), read.taint.without(Taint::DOWNLOAD));
        }
        Value::tainted(if decodes { read.taint | Taint::DECODED } else { read.taint })
    }

    fn grep(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let arguments = Arguments::read(call.arguments(), "A B C e f m");
        let patterns = usize::from(!arguments.has("e f"));
        if arguments.operands.len() != patterns || arguments.has("r R") {
            return Value::unknown();
        }
        let read = self.consume(call.statement, flow);
        self.note_match(&read);
        Value::tainted(read.taint)
    }
}
