//! Python, JavaScript and other scripts as tokens, and the modules that they import.
//!
//! There is no grammar here. [`tokens`] tells code from strings and comments, and pairs brackets.
//! It runs nothing, never fails, and takes time and memory in proportion to its input.
//!
//! ```
//! use hookwright_code::script::{Kind, Language, tokens};
//!
//! let code = tokens("print('a\\x62c')  # ) '", Language::Python);
//! let [name, call] = code.as_slice() else { panic!() };
//! let Kind::Group('(', arguments) = &call.kind else { panic!() };
//! assert_eq!((name.word(), arguments[0].literal()), ("print", Some("abc")));
//! ```

mod imports;
mod language;
mod lexer;
mod token;

pub use imports::{PythonImports, javascript_imports, python_imports};
pub use language::Language;
pub use lexer::{MAX_DEPTH, tokens};
pub use token::{Form, Kind, Part, Token, Tokens, ahead, split, split_once, trim};

/// The byte order mark that some editors start a file with.
const BOM: char = '\u{feff}';
