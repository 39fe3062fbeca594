//! Reading and writing: stdin, stdout and files.

use hookwright_code::shell::{Part, PartKind, Redirect, RedirectKind, Statement, Word};

use super::Reader;
use super::flow::{Flow, Stdin};
use crate::code::facts::{Act, BlockId, Stream};
use crate::code::secrets::is_secret_file;
use crate::code::value::{HOLE, Taint, Value};

impl<'a> Reader<'a> {
    /// Applies a redirection to `flow`. Its own word is read under `outer`.
    pub(super) fn redirect(&mut self, redirect: &'a Redirect, outer: &Flow, flow: &mut Flow) {
        use RedirectKind::{DuplicateInput, DuplicateOutput, HereDocument, HereString};
        use RedirectKind::{Read, ReadWrite};

        let target = self.word(&redirect.target, outer);
        match (redirect.kind, redirect.descriptor) {
            (HereString | HereDocument { .. }, None) => {
                flow.stdin = Stdin::Here(target, redirect.target.span.clone());
            }
            (Read, None | Some(0)) if target.text != "/dev/stdin" => {
                flow.stdin = Stdin::Piped(self.contents(&target));
            }
            (Read | HereString | HereDocument { .. }, _) => {}
            (DuplicateInput | ReadWrite, _) => flow.stdin = Stdin::unknown(),
            (kind, None | Some(1)) => match (kind, target.text.as_str()) {
                (DuplicateOutput, "1") | (_, "/dev/stdout") => {}
                (DuplicateOutput, "2") | (_, "/dev/stderr") => flow.stdout = Stream::Stderr,
                _ => {
                    flow.stdout = Stream::Elsewhere;
                    flow.file = Some(self.file_key(&target, &redirect.target));
                }
            },
            _ => {}
        }
    }

    /// Reads a command's stdin to its end.
    pub(super) fn consume(&mut self, statement: &Statement, flow: &Flow) -> Value {
        match flow.stdin.given() {
            Some(value) => value.clone(),
            None if self.is_rewired => Value::unknown(),
            None => {
                self.facts.step(Act::ReadInput, &statement.span, flow.block);
                Value::input()
            }
        }
    }

    pub(super) fn print(&mut self, value: Value, statement: &Statement, flow: &Flow) -> Value {
        let act =
            if self.is_rewired { Act::Call } else { Act::Print(flow.stdout, value.text.clone()) };
        self.facts.step(act, &statement.span, flow.block);
        value
    }

    /// What reading the file of this name gives. The name of a `<(…)` carries that itself.
    pub(super) fn contents(&self, name: &Value) -> Value {
        let written =
            self.files.get(name.text.trim_start_matches("./")).copied().unwrap_or_default();
        let is_secret = self.can_send && is_secret_file(&name.text);
        let secret = if is_secret { Taint::SECRET } else { Taint::default() };
        Value::tainted(written | secret | name.taint.without(Taint::INPUT))
    }

    /// The taint of what reading all these files gives.
    pub(super) fn contents_of_all(&self, names: &[Value]) -> Taint {
        names.iter().fold(Taint::default(), |taint, name| taint | self.contents(name).taint)
    }

    /// The name under which a later command will find a file that is being written.
    pub(super) fn file_key(&mut self, name: &Value, word: &Word) -> String {
        match word.parts.as_slice() {
            _ if !name.text.contains(HOLE) => name.text.trim_start_matches("./").to_owned(),
            // As in `file=$(mktemp)`: the variable stands for the file.
            [Part { kind: PartKind::Parameter(parameter), .. }] => {
                let key = format!("{HOLE}{HOLE}{}", parameter.name);
                let value = Value { text: key.clone(), ..name.clone() };
                self.variables.set(&parameter.name, value, BlockId::default());
                key
            }
            // Two names with holes in the same places need not be one file, so none finds this.
            _ => format!("{}\0", name.text),
        }
    }
}
