//! `jq`, which reads the input's fields and builds replies.

use hookwright_code::shell::Word;

use super::jq_paths::paths;
use crate::code::facts::FieldRead;
use crate::code::script::object_literal;
use crate::code::shell::Reader;
use crate::code::shell::call::Call;
use crate::code::shell::flow::Flow;
use crate::code::value::{Taint, Value};

/// A command line of `jq`.
#[derive(Default)]
struct Jq {
    /// The indexes of the words for the filter and the files.
    operands: Vec<usize>,
    /// The taint of what is given by `--arg` and its like.
    given: Taint,
    reads_nothing: bool,
    /// Whether the filter is in a file, or `.` is something other than each JSON value read.
    is_opaque: bool,
    /// Whether its status says if the result is true.
    is_test: bool,
}

impl Jq {
    fn read(values: &[Value]) -> Self {
        let (mut jq, mut words) = (Self::default(), values.iter().enumerate().skip(1));
        while let Some((index, word)) = words.next() {
            match word.text.as_str() {
                "--arg" | "--argjson" | "--slurpfile" | "--rawfile" => {
                    jq.given = jq.given | Value::taint_of(words.nth(1).map(|(_, value)| value));
                }
                "--null-input" => jq.reads_nothing = true,
                "--slurp" | "--raw-input" | "--from-file" | "--stream" => jq.is_opaque = true,
                "--exit-status" => jq.is_test = true,
                option if option.starts_with("--") => {}
                letters if letters.starts_with('-') => {
                    jq.reads_nothing |= letters.contains('n');
                    jq.is_opaque |= letters.contains(['s', 'R', 'f']);
                    jq.is_test |= letters.contains('e');
                }
                _ => jq.operands.push(index),
            }
        }
        jq
    }
}

impl<'a> Reader<'a> {
    pub(super) fn jq(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let jq = Jq::read(call.values);
        let filter = jq.operands.first().map_or(".", |&index| call.values[index].text.trim());
        let mut read = match jq.operands.get(1) {
            _ if jq.reads_nothing => Value::unknown(),
            Some(&file) => self.contents(&call.values[file]),
            None => self.consume(call.statement, flow),
        };
        if read.is_input && filter != "." && !jq.is_opaque {
            read = Value::tainted(self.fields(filter, &call.words[jq.operands[0]]));
            let tests = ["test(", "contains(", "startswith(", "endswith("];
            self.matches += usize::from(jq.is_test && tests.iter().any(|it| filter.contains(it)));
        }
        let printed = match object_literal(filter) {
            Some(json) => Value { taint: read.taint | jq.given, ..Value::text(json) },
            // What `@sh` has quoted is safe to run.
            None if filter.contains("@sh") => Value::unknown(),
            None if filter == "." && !jq.is_opaque => read,
            None => Value::tainted(read.taint | jq.given),
        };
        self.print(printed, call.statement, flow)
    }

    /// Records the fields that a filter reads from the input, and returns their taint.
    fn fields(&mut self, filter: &str, word: &Word) -> Taint {
        let start = self.written(&word.span).find(filter).map(|offset| word.span.start + offset);
        let mut taint = Taint::default();
        for FieldRead { path, span } in paths(filter) {
            taint = taint | Taint::of_field(&path[0]);
            let span = start.map_or(word.span.clone(), |at| at + span.start..at + span.end);
            self.facts.fields.push(FieldRead { path, span });
        }
        taint
    }
}
