//! Reads shell code by its syntax tree.
//!
//! Each part of the tree is read under a [`Flow`], adds to the [`Facts`], and gives the [`Value`]
//! that it prints.

mod builtins;
mod call;
mod flow;
mod programs;
mod statements;
mod streams;
mod words;

use std::collections::{HashMap, HashSet};

use hookwright_code::shell::{Script, Span};

use self::flow::Flow;
use super::facts::Facts;
use super::value::{Bindings, Taint, Value};

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    facts: Facts,
    variables: Bindings,
    functions: HashSet<&'a str>,
    /// Where the contents of the files that the code has written came from.
    files: HashMap<String, Taint>,
    /// Whether it can reach the network, so that it matters what is a secret.
    can_send: bool,
    /// Whether a failure ends it, as after `set -e`.
    stops_on_error: bool,
    /// Whether it looks at the status of every stage of a pipeline.
    minds_pipes: bool,
    /// Whether it has tested for a file or a program.
    has_probed: bool,
    /// Whether it has changed directory.
    has_moved: bool,
    /// Whether `exec` has redirected its streams.
    is_rewired: bool,
    /// How many tests of the agent's text against a pattern it has made.
    matches: usize,
}

pub fn read(script: &Script, text: &str) -> Facts {
    let first_line = text.lines().next().unwrap_or_default();
    let mut reader = Reader {
        text,
        can_send: programs::SENDERS.split(' ').any(|sender| text.contains(sender)),
        stops_on_error: first_line.starts_with("#!") && first_line.contains(" -e"),
        minds_pipes: text.contains("pipefail") || text.contains("PIPESTATUS"),
        ..Reader::default()
    };
    reader.list(&script.statements, &Flow::top());
    let mut facts = reader.facts;
    facts.variables.retain(|read| !facts.defined.contains(&read.name));
    if script.problem.is_some() {
        // The commands are all there, but not which of them run.
        facts.steps.clear();
        facts.lost_exits.clear();
    }
    facts
}

impl<'a> Reader<'a> {
    /// A part of the code as it is written.
    fn written(&self, span: &Span) -> &'a str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// Notes a test of `value` against a pattern, which counts if the agent chose the value.
    fn note_match(&mut self, value: &Value) {
        self.matches += usize::from(value.taint.has(Taint::INPUT));
    }
}
