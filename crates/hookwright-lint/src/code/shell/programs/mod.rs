//! What well-known programs do with their input.

mod filters;
mod interpreters;
mod jq;
mod jq_paths;
mod network;

use hookwright_base::secrets::is_service_variable;
use hookwright_code::launcher::{Code, Source};

use super::ShellReader;
use super::call::ShellCall;
use super::flow::Flow;
use crate::code::launchers;
use crate::code::roles::Role;
use crate::code::value::{Taint, Value};

impl ShellReader<'_> {
    /// Reads a command whose launch has just been noted, and returns what it prints.
    pub(in crate::code::shell) fn program(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let program = &call.words[0];
        if program.text.only_hole().is_some() {
            self.record.runs(&program.value, call.span);
        }
        if program.text.as_str().contains('/') || program.text.known().is_none() {
            // A path that is made from the input is a program's name, not code.
            self.record.runs(&self.contents_of(program), call.span);
        }
        let role = self.record.facts.launches.last().map_or(Role::Other, |launch| launch.role);
        let inner = call.starting_at(call.words.len() - launchers::innermost(call.words).len());
        match inner.name() {
            "jq" | "gojq" | "jaq" => self.jq(inner, flow),
            "curl" | "wget" => self.transfer(inner, flow),
            "nc" | "ncat" | "netcat" | "socat" | "scp" | "rsync" | "ssh" => self.send(inner, flow),
            "grep" | "egrep" | "rg" => self.grep(inner, flow),
            "cat" | "head" | "tail" => self.copy(inner, flow),
            "base64" | "base32" | "gzip" | "gunzip" | "zcat" | "bzip2" | "xz" | "tar" | "zip"
            | "xxd" | "od" | "rev" | "openssl" => self.recode(inner, flow),
            "awk" => {
                if let Some(Code { source: Source::File(file), .. }) = launchers::code(inner.words)
                {
                    self.record.runs(&self.contents_of(&inner.arguments()[file.index]), call.span);
                }
                self.filter(inner, flow)
            }
            "cut" | "sed" | "sort" | "tee" | "tr" | "uniq" => self.filter(inner, flow),
            "dirname" => inner.values().last().map(Value::parent).unwrap_or_default(),
            "realpath" | "readlink" => inner.values().last().cloned().unwrap_or_default(),
            "basename" => Value::made_from(inner.values()),
            "which" => {
                self.probe(inner);
                Value::unknown()
            }
            "printenv"
                if inner.arguments().iter().all(|name| is_service_variable(name.as_ref())) =>
            {
                Value::tainted(Taint::SECRET)
            }
            "git" if prints_prose(inner) => Value::tainted(Taint::UNESCAPED),
            _ if role == Role::Check => Value::tainted(Taint::CHECK | Taint::UNESCAPED),
            name => match launchers::code(inner.words) {
                Some(code) => self.interpreter(&code, inner, flow),
                None => {
                    // It may be a function from the file that was sourced.
                    let may_be_function = self.record.facts.sources_files
                        && role == Role::Other
                        && program.text.known() == Some(name)
                        && !matches!(name, "git" | "mkdir" | "rm" | "touch" | "mv" | "cp");
                    if may_be_function {
                        self.hide_from_view(call.span);
                    }
                    Value::unknown()
                }
            },
        }
    }
}

/// Whether a call of git prints several lines, or text that people wrote.
fn prints_prose(call: ShellCall<'_>) -> bool {
    call.arguments()
        .first()
        .is_some_and(|verb| verb.is_operator(&["log", "diff", "status", "show"]))
}
