//! `jq`, which reads the input's fields and builds replies.

use super::jq_paths::{JqPath, paths};
use crate::code::graph::Status;
use crate::code::question::Test;
use crate::code::script::jq_objects;
use crate::code::shell::ShellReader;
use crate::code::shell::call::{CallArgument, ShellCall};
use crate::code::shell::flow::Flow;
use crate::code::value::{Form, Taint, Value};

/// A command line of `jq`.
#[derive(Default)]
struct JqCall<'c> {
    /// The filter, and then the files.
    operands: Vec<&'c CallArgument>,
    /// The variables of `--arg` and its like, each by its name with `$`.
    variables: Vec<(String, Value)>,
    reads_nothing: bool,
    /// Whether the filter is in a file, or `.` is something other than each JSON value read.
    is_opaque: bool,
    /// Whether its status says if the result is true.
    is_test: bool,
    /// Whether it prints strings without their quotes.
    is_raw: bool,
}

impl<'c> JqCall<'c> {
    fn read(arguments: &'c [CallArgument]) -> Self {
        let mut jq = Self::default();
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            match word.text.as_str() {
                option @ ("--arg" | "--argjson" | "--slurpfile" | "--rawfile") => {
                    let (Some(name), Some(given)) = (words.next(), words.next()) else { break };
                    let value = match option {
                        "--arg" => Value::text(given.text.clone(), given.value.taint),
                        _ => Value::tainted(given.value.taint),
                    };
                    jq.variables.push((format!("${}", name.text.as_str()), value));
                }
                "--null-input" | "--version" | "--help" => jq.reads_nothing = true,
                "--slurp" | "--raw-input" | "--from-file" | "--stream" => jq.is_opaque = true,
                "--exit-status" => jq.is_test = true,
                "--raw-output" | "--join-output" => jq.is_raw = true,
                option if option.starts_with("--") => {}
                letters if letters.starts_with('-') => {
                    jq.reads_nothing |= letters.contains(['n', 'V', 'h']);
                    jq.is_opaque |= letters.contains(['s', 'R', 'f']);
                    jq.is_test |= letters.contains('e');
                    jq.is_raw |= letters.contains(['r', 'j']);
                }
                _ => jq.operands.push(word),
            }
        }
        jq
    }
}

impl ShellReader<'_> {
    pub(super) fn jq(&mut self, call: ShellCall<'_>, flow: &Flow) -> Value {
        let jq = JqCall::read(call.arguments());
        let filter = jq.operands.first().map_or(".", |word| word.text.as_str().trim());
        let read = match jq.operands.get(1) {
            _ if jq.reads_nothing => Value::unknown(),
            Some(file) if file.text.as_str() != "/dev/stdin" => self.contents_of(file),
            _ => self.consume(call.span, flow),
        };
        let base = match &read.form {
            _ if jq.is_opaque => None,
            Form::Input => Some(Vec::new()),
            Form::Field(path) if matches!(&**path, [key] if key.starts_with("tool_")) => {
                Some(path.to_vec())
            }
            _ => None,
        };
        let selected = match (base, jq.operands.first()) {
            _ if filter == "." && !jq.is_opaque => read,
            (Some(base), Some(word)) => self.select(&base, filter, word, jq.is_raw),
            _ => Value::tainted(read.taint.transformed()),
        };
        let given = Value::taint_of(jq.variables.iter().map(|(_, value)| value));
        let printed = match jq_objects(filter, &jq.variables) {
            Some(objects) => Value {
                taint: selected.taint.transformed() | given.transformed(),
                ..Value::json(objects)
            },
            // What `@sh` has quoted is safe to run.
            None if filter.contains("@sh") => Value::unknown(),
            None if given == Taint::NONE || selected.path().is_some() => selected.clone(),
            None => Value::tainted((selected.taint | given).transformed()),
        };
        self.print(printed.clone(), call.span, flow);
        let searches = ["test(", "contains(", "startswith(", "endswith("];
        if jq.is_test && searches.iter().any(|search| filter.contains(search)) {
            let test = self.record.pattern(&Value::tainted(selected.taint), false);
            self.record.graph.set_status(Status::Test(test));
        } else if jq.is_test {
            self.record.graph.set_status(Status::Test(Test::about(selected.taint)));
        } else {
            self.record.graph.set_status(Status::Unknown);
        }
        printed
    }

    /// Notes the fields that a filter reads below `base`, and returns what it gives.
    fn select(
        &mut self,
        base: &[String],
        filter: &str,
        word: &CallArgument,
        is_raw: bool,
    ) -> Value {
        let start = self.written(&word.span).find(filter).map(|offset| word.span.start + offset);
        let found = paths(filter);
        let mut fields = Vec::new();
        for JqPath { keys, span } in &found {
            let span =
                start.map_or(word.span.clone(), |start| start + span.start..start + span.end);
            fields.push(self.record.field([base, keys].concat(), &span));
        }
        let taint = Value::taint_of(&fields);
        let is_plain = |path: &JqPath| path.span.start == 0 && is_default(&filter[path.span.end..]);
        match (&found[..], fields.pop()) {
            ([path], Some(field)) if is_plain(path) && is_raw => field,
            ([path], Some(field)) if is_plain(path) => {
                Value { taint: taint.transformed() | Taint::QUOTED, ..field }
            }
            _ if is_raw && !filter.contains(['|', '@']) => Value::tainted(taint),
            _ => Value::tainted(taint.transformed()),
        }
    }
}

/// Whether the rest of a filter is nothing but a default, such as `// empty`.
fn is_default(rest: &str) -> bool {
    let rest = rest.trim();
    rest.is_empty() || rest.starts_with("//") && !rest.contains('|')
}
