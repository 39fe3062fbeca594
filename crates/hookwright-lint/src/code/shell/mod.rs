//! Reads shell code by its syntax tree.
//!
//! Each part of the tree is read under a [`Flow`], adds to the facts, and gives the [`Value`] that
//! it prints. A function's body is read again at each call, with that call's arguments.

mod builtins;
mod call;
mod conditions;
mod errexit;
mod flow;
mod programs;
mod statements;
mod streams;
mod words;

use std::collections::{HashMap, HashSet};

use hookwright_code::shell::{Script, Span, Statement};

use self::flow::Flow;
use super::bindings::Bindings;
use super::facts::{Facts, Recorder, Sink, Wiring};
use super::graph::{Act, Status};
use super::question::{Question, Test};
use super::value::{Taint, Value};

/// How many statements are read before calls are no longer followed into their functions.
const FUEL: usize = 20_000;

struct ShellReader<'a> {
    text: &'a str,
    record: Recorder,
    variables: Bindings,
    functions: HashMap<&'a str, &'a Statement>,
    /// The functions that no call has led into yet, in the order of their definitions.
    uncalled: Vec<&'a str>,
    /// The functions that are being read, each with its arguments.
    calls: Vec<(&'a str, Vec<Value>)>,
    fuel: usize,
    depth: usize,
    /// Where the contents of the files that the code has written came from.
    files: HashMap<String, Taint>,
    /// The directory that `cd` has gone to.
    directory: Option<Value>,
    /// Where `exec` has sent the shell's own streams.
    rewiring: Wiring,
    options: ShellOptions,
    /// Whether it has tested for a file.
    has_probed: bool,
    /// Whether `shift` has moved the script's arguments.
    has_shifted: bool,
    /// Where the commands start that fail when they find nothing, as `grep` does.
    may_miss: HashSet<usize>,
    /// The launches whose status hides that of a check earlier in their pipeline, and that check.
    hidden_checks: HashMap<usize, Span>,
}

/// What `set` and `trap` have asked for.
#[derive(Default)]
struct ShellOptions {
    /// `set -e`.
    stops_on_error: bool,
    /// `set -o pipefail`.
    minds_pipes: bool,
    /// Whether a trap sees to failures.
    traps_errors: bool,
    /// Whether a trap at the exit may print or change the status.
    traps_exit: bool,
}

pub fn read(script: &Script, text: &str, nesting: usize) -> Facts {
    let first_line = text.lines().next().unwrap_or_default();
    let stops_on_error = first_line.starts_with("#!") && first_line.contains(" -e");
    let mut reader = ShellReader {
        text,
        record: Recorder::new(nesting),
        variables: Bindings::default(),
        functions: HashMap::new(),
        uncalled: Vec::new(),
        calls: Vec::new(),
        fuel: FUEL,
        depth: 0,
        files: HashMap::new(),
        directory: None,
        rewiring: Wiring::DIRECT,
        options: ShellOptions { stops_on_error, ..ShellOptions::default() },
        has_probed: false,
        has_shifted: false,
        may_miss: HashSet::new(),
        hidden_checks: HashMap::new(),
    };
    if script.problem.is_some() {
        // The commands are all there, but not which of them run, so they count as dead code.
        reader.record.graph.add(Act::Opaque, &(0..0));
        reader.record.graph.take();
    }
    reader.list(&script.statements, &Flow::top());
    let last = script.statements.last().map_or(0..0, |statement| statement.span.clone());
    reader.end_script(&last);
    if script.problem.is_none() {
        reader.read_uncalled_functions();
    }
    let mut facts = reader.record.finish();
    facts.variables.retain(|read| !facts.defined.contains(&read.name));
    facts
}

impl<'a> ShellReader<'a> {
    /// A part of the code as it is written.
    fn written(&self, span: &Span) -> &'a str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    fn end_script(&mut self, span: &Span) {
        if self.options.traps_exit {
            let status = self.record.graph.status();
            self.record.graph.add(Act::Opaque, span);
            self.record.graph.set_status(status);
        }
        self.record.graph.exit(span);
    }

    /// Reads the functions that a trap, a variable or another file may call.
    fn read_uncalled_functions(&mut self) {
        while let Some(name) = self.uncalled.pop() {
            self.record.graph.start(Act::Branch(Test::yes(Question::IsCalled)));
            self.record.graph.set_status(Status::Unknown);
            let flow = Flow { stdout: Sink::Unknown, ..Flow::top().tested().without_input() };
            self.variables.enter_arm();
            self.read_function(name, vec![Value::unknown(); 9], &flow);
            self.variables.leave_arm();
            self.record.graph.set_status(Status::Unknown);
            self.record.graph.exit(&(0..0));
        }
    }
}
