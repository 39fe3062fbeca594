//! Reading and writing: stdin, stdout and files.

use hookwright_code::shell::{Redirect, RedirectKind, Span, is_name};

use super::ShellReader;
use super::call::CallArgument;
use super::flow::{Flow, Stdin};
use crate::code::facts::{Hazard, Sink, Wiring};
use crate::code::graph::Act;
use crate::code::secrets::is_secret_file;
use crate::code::value::{Taint, Value};

/// The name under which the file of variables for later commands is known.
const ENV_FILE: &str = "$CLAUDE_ENV_FILE";

impl<'a> ShellReader<'a> {
    /// Applies a redirection to `flow`. Its own word is read under `outer`.
    pub(super) fn redirect(&mut self, redirect: &'a Redirect, outer: &Flow, flow: &mut Flow) {
        let target = CallArgument::new(self.word(&redirect.target, outer), &redirect.target.span);
        match target.text.as_str() {
            "/dev/tty" => self.record.hazard(Hazard::UsesTerminal, &redirect.span),
            "NUL" | "nul" => self.record.hazard(Hazard::WritesToNul, &redirect.span),
            _ => {}
        }
        match (redirect.kind, redirect.descriptor) {
            (RedirectKind::HereString | RedirectKind::HereDocument { .. }, None) => {
                flow.stdin = Stdin::Here(target.value, target.span);
            }
            (RedirectKind::Read, None | Some(0)) if target.text.as_str() != "/dev/stdin" => {
                flow.stdin = Stdin::Piped(self.contents_of(&target));
            }
            (
                RedirectKind::Read | RedirectKind::HereString | RedirectKind::HereDocument { .. },
                _,
            ) => {}
            (RedirectKind::DuplicateInput | RedirectKind::ReadWrite, _) => {
                flow.stdin = Stdin::Piped(Value::unknown());
            }
            (kind, Some(2)) => flow.stderr = sink_of(kind, &target, flow),
            (kind, None | Some(1)) => {
                flow.stdout = sink_of(kind, &target, flow);
                if flow.stdout == Sink::File {
                    flow.file = Some(self.file_key(&target));
                }
                if matches!(kind, RedirectKind::WriteBoth | RedirectKind::AppendBoth) {
                    flow.stderr = flow.stdout;
                }
            }
            _ => {}
        }
    }

    /// How a command under this flow is connected to the script's own streams and status.
    pub(super) fn wiring(&self, flow: &Flow) -> Wiring {
        let gets_input = match flow.stdin.given() {
            Some(value) => value.is_input(),
            None => self.rewiring.gets_input,
        };
        let stdout = self.rewiring.route(flow.stdout);
        let stderr = self.rewiring.route(flow.stderr);
        Wiring { gets_input, stdout, stderr, fate: flow.fate }
    }

    /// Reads a command's stdin to its end.
    pub(super) fn consume(&mut self, span: &Span, flow: &Flow) -> Value {
        if let Some(value) = flow.stdin.given() {
            return value.clone();
        }
        if !self.rewiring.gets_input {
            return Value::unknown();
        }
        let status = self.record.graph.status();
        self.record.graph.add(Act::ReadInput, span);
        self.record.graph.set_status(status);
        Value::input()
    }

    pub(super) fn print(&mut self, value: Value, span: &Span, flow: &Flow) -> Value {
        self.record.print(self.rewiring.route(flow.stdout), &value, span);
        value
    }

    /// Notes what a statement has written to a file.
    pub(super) fn note_writing(&mut self, file: String, contents: &Value) {
        if file == ENV_FILE {
            for line in contents.to_text().as_str().split("export ").skip(1) {
                let name = line.split('=').next().unwrap_or_default();
                if is_name(name) {
                    self.record.facts.exported.push(name.to_owned());
                }
            }
        }
        self.files.insert(file, contents.taint);
    }

    /// What reading the file of this name gives. The name of a `<(…)` carries that itself.
    pub(super) fn contents(&self, name: &Value) -> Value {
        let path = name.to_text();
        let mut taint = name
            .taint
            .transformed()
            .without(Taint::INPUT | Taint::PATH | Taint::ENVIRONMENT | Taint::SELECTOR);
        if let Some(written) =
            path.known().and_then(|path| self.files.get(path.trim_start_matches("./")))
        {
            taint |= *written;
        }
        if is_secret_file(&path) {
            taint |= Taint::SECRET;
        }
        if path.as_str().ends_with(".md") {
            taint |= Taint::UNESCAPED;
        }
        Value::tainted(taint)
    }

    /// The same for a word, which also finds a file whose name is in a variable.
    pub(super) fn contents_of(&self, name: &CallArgument) -> Value {
        let written = self.files.get(&self.file_key(name)).copied().unwrap_or_default();
        Value::tainted(self.contents(&name.value).taint | written)
    }

    /// The name under which commands find a file that the code writes.
    pub(super) fn file_key(&self, name: &CallArgument) -> String {
        match name.text.known() {
            Some(path) => path.trim_start_matches("./").to_owned(),
            // As in `file=$(mktemp)`: the same spelling is taken for the same file.
            None => self.written(&name.span).replace(['"', '{', '}'], ""),
        }
    }
}

/// Where a redirection of output leads.
fn sink_of(kind: RedirectKind, target: &CallArgument, flow: &Flow) -> Sink {
    match (kind, target.text.as_str()) {
        (RedirectKind::DuplicateOutput, "1") | (_, "/dev/stdout") => flow.stdout,
        (RedirectKind::DuplicateOutput, "2") | (_, "/dev/stderr") => flow.stderr,
        (RedirectKind::DuplicateOutput, _) => Sink::Unknown,
        (_, "/dev/null") => Sink::Nowhere,
        _ => Sink::File,
    }
}
