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
    let mut argv = arguments.to_vec();
    // Except in Perl and Ruby, the list starts with the program's own name.
    if !matches!(language, Language::Perl | Language::Ruby) {
        argv.insert(0, String::new());
    }
    let mut reader = CodeReader {
        call,
        language,
        variables: HashMap::from([("argv".to_owned(), list(&argv))]),
        aliases: HashMap::new(),
        origins: HashMap::new(),
        options: HashMap::new(),
        opened: None,
    };
    reader.program(code);
}

/// A file that the code has opened for writing.
struct OpenedFile {
    path: String,
    /// Whether the next write adds to what is in it.
    appends: bool,
}

/// Reads one program, and reports its effects to the call that runs it.
struct CodeReader<'r, 'c, 'a> {
    call: &'r mut Call<'c, 'a>,
    language: Language,
    variables: HashMap<String, String>,
    /// What each name given by an import stands for. It is empty for the code's own functions, so
    /// that one of them named `remove` is not taken for the library's.
    aliases: HashMap<String, String>,
    /// The module of each function that was imported by name.
    origins: HashMap<String, String>,
    /// The `mode` and `cwd` that the function being called is given by name.
    options: HashMap<String, String>,
    /// The file that was last opened for writing. Handles are not followed, so each write goes there.
    opened: Option<OpenedFile>,
}

impl CodeReader<'_, '_, '_> {
    /// Reads some code, and returns the value of its last expression.
    fn program(&mut self, code: &str) -> String {
        if !self.call.budget().spend(code.len() * READING) {
            return String::new();
        }
        let tokens = hookwright_code::script::tokens(code, self.language);
        if self.language == Language::Awk {
            self.awk_redirections(&tokens);
        }
        self.statements(&tokens)
    }

    fn statements(&mut self, tokens: Tokens) -> String {
        let mut rest = trim(tokens);
        let mut value = String::new();
        // The code itself is a download, as in `python -c "$(curl …)"`.
        if rest.first().is_some_and(|token| token.word().starts_with(FETCHED)) {
            self.call.run_fetched();
        }
        while !rest.is_empty() && !self.call.shell.observer.is_done() {
            value = self.expression(&mut rest);
        }
        value
    }
}
