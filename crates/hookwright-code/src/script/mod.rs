//! Python, JavaScript and other scripts as tokens, and the code that they load.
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

mod language;
mod lexer;
mod loads;
mod token;

pub use language::Language;
pub use lexer::{MAX_DEPTH, tokens};
pub use loads::{Loads, Start, Started, loads};
pub use token::{Form, Kind, Part, Token, Tokens, ahead, split, split_once, trim};
