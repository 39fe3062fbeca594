//! Programs whose output is made from their input.

use hookwright_code::shell::Arguments;

use crate::code::facts::{Hazard, Sink};
use crate::code::graph::Status;
use crate::code::question::Test;
use crate::code::shell::ShellReader;
use crate::code::shell::call::ShellCall;
use crate::code::shell::flow::Flow;
use crate::code::value::{Taint, Value};

/// The keys that people cut out of the input with a pattern, and their paths.
const CUT_FIELDS: &[&[&str]] = &[
    &["tool_input", "command"],
    &["tool_input", "content"],
    &["tool_input", "new_string"],
    &["tool_input", "file_path"],
    &["prompt"],
    &["hook_event_name"],
];

impl ShellReader<'_> {
    /// What a program reads: the files that it names, or else its stdin.
    fn files_or_stdin(&mut self, files: &[&str], call: ShellCall<'_>, flow: &Flow) -> Value {
        let mut files =
            files.iter().filter(|file| !matches!(**file, "-" | "/dev/stdin")).peekable();
        if files.peek().is_none() {
            return self.consume(call.span, flow);
        }
        Value::tainted(
            files.fold(Taint::NONE, |taint, file| taint | self.contents_of(&call.find(file)).taint),
        )
    }

    /// Reads `cat`, `head` or `tail`.
    pub(super) fn copy(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let is_whole = call.name() == "cat";
        let valued: &[&str] = if is_whole { &[] } else { &["c", "n"] };
        let arguments = Arguments::read(call.arguments(), valued);
        let read = self.files_or_stdin(&arguments.operands, call, flow);
        let printed = if is_whole { read } else { Value::tainted(read.taint) };
        self.print(printed, call.span, flow)
    }

    /// Reads a program that packs, encodes or decodes.
    pub(super) fn recode(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let name = call.name();
        let valued: &[&str] = if name == "base64" { &["w"] } else { &[] };
        let arguments = Arguments::read(call.arguments(), valued);
        let names_files = name != "openssl" || arguments.has(&["i"]);
        let files = if names_files { &arguments.operands[..] } else { &[] };
        let mut taint = self.files_or_stdin(files, call, flow).taint.transformed();
        let decodes = match name {
            "base64" | "base32" | "openssl" => arguments.has(&["d", "D", "decode"]),
            "xxd" => arguments.has(&["r"]),
            _ => name == "rev",
        };
        if decodes {
            taint |= Taint::DECODED;
        }
        let archive = files.iter().find(|file| file.contains('.')).or(files.first());
        if let ("tar" | "zip", Some(archive)) = (name, archive) {
            let key = self.file_key(&call.find(archive));
            self.files.insert(key, taint.without(Taint::DOWNLOAD));
        }
        Value::tainted(taint)
    }

    /// Reads `sed`, `tee` and their like.
    pub(super) fn filter(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let name = call.name();
        let operands = Arguments::read(call.arguments(), &["d", "f", "F", "v"]).operands;
        let reads_stdin = matches!(name, "tee" | "tr") || name == "sed" && operands.len() == 1;
        let read = if reads_stdin {
            self.consume(call.span, flow)
        } else {
            flow.stdin.given().cloned().unwrap_or_default()
        };
        if name == "tee" {
            return self.print(read, call.span, flow);
        }
        let taint = match self.cut_field(&read, call) {
            Some(taint) => taint,
            None => (read.taint | Value::taint_of(call.values())).transformed(),
        };
        Value::tainted(taint)
    }

    /// The taint of the field that a pattern cuts out of the input, if it names one.
    fn cut_field(&mut self, read: &Value, call: ShellCall<'_>) -> Option<Taint> {
        if !read.is_input() {
            return None;
        }
        for argument in call.arguments() {
            let pattern = argument.text.as_str();
            let is_named =
                |path: &&&[&str]| pattern.contains(&format!("\"{}\"", path[path.len() - 1]));
            let Some(path) = CUT_FIELDS.iter().find(is_named) else { continue };
            let path: Vec<String> = path.iter().map(|key| (*key).to_owned()).collect();
            let taint = Taint::of_field(&path);
            // A pattern that is only the fallback for a missing parser is the best that can be done.
            let is_fallback = self.record.facts.probed.contains("jq");
            if taint.has(Taint::UNESCAPED) && pattern.contains("[^\"]") && !is_fallback {
                self.record.hazard(Hazard::PatternOnJson, &argument.span);
            }
            return Some(taint.transformed());
        }
        None
    }

    pub(super) fn grep(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let arguments = Arguments::read(call.arguments(), &["A", "B", "C", "e", "f", "m"]);
        let patterns = usize::from(!arguments.has(&["e", "f"]));
        if arguments.has(&["c"]) {
            self.may_miss.insert(call.span.start);
        }
        if arguments.operands.len() != patterns || arguments.has(&["r", "R"]) {
            let taint = Value::taint_of(call.values());
            self.record
                .graph
                .set_status(Status::Test(Test::about(taint.without(Taint::ENVIRONMENT))));
            return Value::unknown();
        }
        let read = self.consume(call.span, flow);
        if read.taint.has(Taint::INPUT | Taint::CHECK | Taint::UNESCAPED) && !arguments.has(&["v"])
        {
            self.may_miss.insert(call.span.start);
        }
        let mut printed = Value::tainted(read.taint);
        if arguments.has(&["q", "quiet"]) {
            printed = Value::empty();
        } else if arguments.has(&["c"]) {
            printed = Value::tainted(read.taint.transformed().without(Taint::INPUT));
        } else if arguments.has(&["o"]) {
            printed =
                Value::tainted(self.cut_field(&read, call).unwrap_or(read.taint.transformed()));
        } else if flow.stdout == Sink::Stdout {
            self.print(printed.clone(), call.span, flow);
        }
        let pattern = arguments.operands.first().map(|pattern| call.find(pattern));
        let is_open = |pattern: &str| !pattern.ends_with('$') && !arguments.has(&["x", "v"]);
        let is_partial = pattern.is_some_and(|pattern| pattern.text.known().is_some_and(is_open));
        let test = self.record.pattern(&read, is_partial);
        self.record.graph.set_status(Status::Test(test));
        printed
    }
}
