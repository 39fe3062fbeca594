//! The plain forms of Python, JavaScript, Perl, Ruby, PHP and awk.
//!
//! There is no grammar here. One pass works out the expressions that are made of strings,
//! variables and well-known calls, reports the calls that have effects, and steps over the rest.

mod expression;
mod lexer;
mod library;
mod names;
mod values;

use std::collections::HashMap;

use crate::files::Access;
use crate::programs::Call;
use crate::shell::list;
use crate::text::FETCHED;
use lexer::Token;

/// The cost of reading a byte of code.
const READING: usize = 4;
/// How many tokens ahead to look for the `for` of a comprehension, or the names of an import.
const LOOKAHEAD: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
    Php,
    Awk,
    Other,
}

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

/// The tokens that are still to be read.
type Rest<'t> = &'t [Token<'t>];

impl Reader<'_, '_, '_> {
    /// Reads some code, and returns the value of its last expression.
    fn program(&mut self, code: &str) -> String {
        if !self.call.shell.judge.budget.spend(code.len() * READING) {
            return String::new();
        }
        let tokens = lexer::tokens(code, self.language);
        if code.trim_start().starts_with(FETCHED) {
            self.call.run_fetched();
        }
        if self.language == Language::Awk {
            self.awk_redirections(&tokens);
        }
        let (mut rest, mut value) = (tokens.as_slice(), String::new());
        while !rest.is_empty() && !self.call.shell.judge.is_done() {
            value = self.expression(&mut rest);
        }
        value
    }

    fn awk_redirections(&mut self, tokens: &[Token]) {
        // Anywhere but after `print`, a `>` compares.
        let mut prints = false;
        for pair in tokens.windows(2) {
            match pair {
                [Token::Name("print" | "printf"), _] => prints = true,
                [Token::Symbol(';' | '}' | '\n'), _] => prints = false,
                [Token::Symbol('>'), Token::Text(file)] if prints => {
                    self.call.file(Access::Edit, file)
                }
                [Token::Symbol('<'), Token::Text(file)] => self.call.file(Access::Read, file),
                [Token::Symbol('|'), Token::Text(script)]
                | [Token::Text(script), Token::Symbol('|')] => {
                    self.call.run_script(script, &[]);
                }
                _ => {}
            }
        }
    }
}
