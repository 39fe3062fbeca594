//! Reads the plain forms of Python and JavaScript.
//!
//! There is no full grammar here. Statements are told apart well enough to know which run when, and
//! an expression's value is worked out where it is made of literals, variables and well-known calls.

mod assignments;
mod calls;
mod expression;
mod javascript;
mod literals;
mod python;

use std::collections::HashMap;

use hookwright_code::script::{Kind, Language, Tokens, split};

use super::facts::{Act, BlockId, Condition, Facts};
use super::value::{Bindings, Value};

/// How deep statements and expressions are followed.
const DEPTH: usize = 100;

#[derive(Default)]
struct Reader {
    is_python: bool,
    facts: Facts,
    variables: Bindings,
    block: BlockId,
    depth: usize,
    /// Whether it can reach the network, so that it matters what is a secret.
    can_send: bool,
    /// Whether the hook exits with what its `main` returns.
    exits_with_main: bool,
    /// The name of the function being read.
    function: String,
    /// The functions that the code defines, and what each returns if that is the input.
    functions: HashMap<String, Value>,
    /// How many tests of the agent's text against a pattern it has made.
    matches: usize,
}

pub fn read(text: &str, language: Language) -> Facts {
    let is_python = language == Language::Python;
    let exits_with_main =
        ["exit(main(", "Exit(main(", "exit(await main("].iter().any(|it| text.contains(it));
    let mut reader =
        Reader { is_python, exits_with_main, can_send: text.contains("://"), ..Reader::default() };
    let tokens = hookwright_code::script::tokens(text, language);
    if is_python {
        reader.python(&tokens)
    } else {
        reader.javascript(&tokens)
    }
    reader.facts
}

/// The JSON, with holes, of text that is one object literal. jq writes those as JavaScript does.
pub fn object_literal(text: &str) -> Option<String> {
    let text = Some(text).filter(|text| text.starts_with('{'))?;
    let tokens = hookwright_code::script::tokens(text, Language::JavaScript);
    let value = Reader::default().expression(&tokens);
    (tokens.len() == 1 && value.is_json).then_some(value.text)
}

impl Reader {
    /// Does `work` one level deeper, unless that is too deep.
    fn nested(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth > DEPTH {
            return Value::unknown();
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        value
    }

    /// Does `work` in a block that runs on a condition, or else in the current one.
    fn within(&mut self, condition: Option<Condition>, work: impl FnOnce(&mut Self)) {
        let outer = self.block;
        self.block = condition.map_or(outer, |condition| self.facts.open(outer, condition));
        self.nested(|reader| {
            work(reader);
            Value::unknown()
        });
        self.block = outer;
    }

    /// Reads a test, and says when the block that depends on it runs.
    fn condition(&mut self, test: Tokens<'_>) -> Option<Condition> {
        if test.iter().any(|token| matches!(token.word(), "__name__" | "require")) {
            return None;
        }
        let matches = self.matches;
        self.expression(test);
        Some(if self.matches > matches { Condition::InputMatches } else { Condition::Other })
    }

    /// Reads a function's body. That of `main` counts as the top level.
    fn function(&mut self, name: &str, parameters: Tokens<'_>, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.function, name.to_owned());
        self.functions.extend((!name.is_empty()).then(|| (name.to_owned(), Value::unknown())));
        self.within((name != "main").then_some(Condition::Called), |reader| {
            reader.bind(parameters, &Value::unknown());
            body(reader);
        });
        self.function = outer;
    }

    /// Gives every name in a pattern or a list of parameters this value.
    fn bind(&mut self, names: Tokens<'_>, value: &Value) {
        for token in names {
            match &token.kind {
                Kind::Name(name) => self.variables.set(name, value.clone(), self.block),
                Kind::Group(_, inner) => self.bind(inner, value),
                _ => {}
            }
        }
    }

    /// Reads a statement that holds no others.
    fn simple(&mut self, tokens: Tokens<'_>) {
        let Some((first, rest)) = tokens.split_first() else { return };
        match first.word() {
            "return" | "raise" | "throw" => {
                let value = self.expression(rest);
                let is_code =
                    first.word() == "return" && self.function == "main" && self.exits_with_main;
                if !self.function.is_empty()
                    && (value.is_input || value.path.as_ref().is_some_and(Vec::is_empty))
                {
                    self.functions.insert(self.function.clone(), value.clone());
                }
                let span = first.span.start..rest.last().unwrap_or(first).span.end;
                self.facts.step(
                    Act::Exit(value.text.parse().ok().filter(|_| is_code)),
                    &span,
                    self.block,
                );
            }
            "import" | "from" => {}
            "const" | "let" | "var" => {
                split(rest, ",").for_each(|declaration| drop(self.expression(declaration)))
            }
            _ => drop(self.expression(tokens)),
        }
    }
}
