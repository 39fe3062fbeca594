//! The plain forms of Python, JavaScript, Perl, Ruby, PHP and awk.
//!
//! There is no grammar here. One pass works out the expressions that are made of strings,
//! variables and well-known calls, reports the calls that have effects, and steps over the rest.

mod awk;
mod expression;
mod library;
mod names;
mod values;

use std::collections::HashMap;

pub use hookwright_code::script::Language;
use hookwright_code::script::{Tokens, trim};

use crate::programs::Call;
use crate::text::{FETCHED, list};

/// The cost of reading a byte of code.
const READING: usize = 4;

/// Reports the effects of a program that is given some arguments.
pub fn judge(call: &mut Call, language: Language, code: &str, arguments: &[String]) {
    // Only Perl and Ruby count the arguments from the first.
    let own_name = if matches!(language, Language::Perl | Language::Ruby) {
        vec![]
    } else {
        vec![String::new()]
    };
    let variables = HashMap::from([("argv".to_owned(), list(&[&own_name, arguments].concat()))]);
    let (aliases, origins, options, opened) = Default::default();
    Reader { call, language, variables, aliases, origins, options, opened }.program(code);
}

struct Reader<'r, 'c, 'a> {
    call: &'r mut Call<'c, 'a>,
    language: Language,
    variables: HashMap<String, String>,
    /// What the names given by imports stand for; nothing, for the code's own functions.
    aliases: HashMap<String, String>,
    /// The module of each function that was imported by name.
    origins: HashMap<String, String>,
    /// The `mode` and `cwd` that the function being called is given by name.
    options: HashMap<String, String>,
    /// The file that was last opened for writing, and whether the next write adds to it.
    opened: Option<(String, bool)>,
}

impl Reader<'_, '_, '_> {
    /// Reads some code, and returns the value of its last expression.
    fn program(&mut self, code: &str) -> String {
        if !self.call.shell.observer.budget.spend(code.len() * READING) {
            return String::new();
        }
        let tokens = hookwright_code::script::tokens(code, self.language);
        if self.language == Language::Awk {
            self.awk_redirections(&tokens);
        }
        self.statements(&tokens)
    }

    fn statements(&mut self, tokens: Tokens) -> String {
        let (mut rest, mut value) = (trim(tokens), String::new());
        if rest.first().is_some_and(|token| token.word().starts_with(FETCHED)) {
            self.call.run_fetched();
        }
        while !rest.is_empty() && !self.call.shell.observer.is_done() {
            value = self.expression(&mut rest);
        }
        value
    }
}
