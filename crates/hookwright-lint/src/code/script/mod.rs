//! Reads the plain forms of Python and JavaScript.
//!
//! There is no full grammar here. Statements are told apart well enough to know which run when, and
//! an expression's value is worked out where it is made of literals, variables, well-known calls
//! and the script's own functions. A function's body is read again at each call.

mod assignments;
mod calls;
mod conditions;
mod control;
mod expression;
mod functions;
mod javascript;
mod library;
mod literals;
mod members;
mod modules;
mod processes;
mod python;

use std::collections::HashMap;

use hookwright_code::script::{Kind, Language, Tokens, tokens};
use hookwright_engine::config::Span;

use self::functions::{FunctionFrame, ScriptFunction};
pub use self::python::{BLOCK_KEYWORDS, lines};
use super::bindings::Bindings;
use super::facts::{Facts, Recorder};
use super::graph::{Act, Status};
use super::value::Value;

/// How deep statements and expressions are followed, counting those of the functions they call.
const MOST_DEPTH: usize = 120;
/// How many expressions are read before calls are no longer followed into their functions.
const FUEL: usize = 60_000;

#[derive(Default)]
struct ScriptReader<'t> {
    text: &'t str,
    is_python: bool,
    record: Recorder,
    variables: Bindings,
    functions: Vec<ScriptFunction<'t>>,
    /// The function that is defined at each place in the text.
    function_at: HashMap<usize, usize>,
    /// The methods of the script's classes, by name.
    methods: HashMap<&'t str, usize>,
    /// The functions that are being read, outermost first.
    frames: Vec<FunctionFrame>,
    /// What has been given to the `resolve` of each promise that is being made.
    promises: Vec<Vec<Value>>,
    /// How many `try` blocks the reader is in.
    try_depth: usize,
    /// How many of those have a handler that also catches Python's `SystemExit`.
    exit_catchers: usize,
    has_moved: bool,
    depth: usize,
    fuel: usize,
}

pub fn read(text: &str, language: Language, nesting: usize) -> Facts {
    let tokens = tokens(text, language);
    let is_python = language == Language::Python;
    let lines = if is_python { lines(&tokens) } else { Vec::new() };
    let record = Recorder::new(nesting);
    let mut reader = ScriptReader { text, is_python, record, fuel: FUEL, ..Default::default() };
    if is_python {
        reader.suite(&lines);
    } else {
        reader.block(&tokens);
    }
    reader.record.graph.set_status(Status::Code(0));
    reader.record.graph.exit(&(text.len()..text.len()));
    reader.read_uncalled_functions();
    reader.record.finish()
}

/// The objects that a jq filter ends by building, if it does. jq writes them as JavaScript does.
pub fn jq_objects(filter: &str, variables: &[(String, Value)]) -> Option<Value> {
    if !filter.contains('{') {
        return None;
    }
    let tokens = tokens(filter, Language::JavaScript);
    let mut reader = ScriptReader { text: filter, ..Default::default() };
    for (name, value) in variables {
        reader.variables.set(name, value.clone());
    }
    let words: Vec<_> = tokens.iter().filter(|token| !token.is_line()).collect();
    let mut objects = Vec::new();
    for (index, token) in words.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| words[before].word());
        let after = words.get(index + 1).map(|after| after.word());
        if let Kind::Group('{', entries) = &token.kind
            && matches!(before, None | Some("|" | "then" | "else"))
            && matches!(after, None | Some("else" | "elif" | "end"))
        {
            // The filter's own positions mean nothing in the script around it.
            objects.push(reader.object(entries, &(0..0)));
        }
    }
    (!objects.is_empty()).then(|| Value::one_of(objects))
}

/// Where a run of tokens is.
fn span_of(tokens: Tokens<'_>) -> Span {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.span.start..last.span.end,
        _ => 0..0,
    }
}

impl ScriptReader<'_> {
    /// Does `work` one level deeper, unless that is too deep.
    fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MOST_DEPTH {
            self.record.graph.add(Act::Opaque, &(0..0));
            return T::default();
        }
        self.fuel = self.fuel.saturating_sub(1);
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
