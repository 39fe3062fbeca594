//! A shell command line as the simple commands, words and redirections it holds.
//!
//! [`parse()`] reads a command or a whole script in Bash's syntax. It runs nothing, never fails, and
//! takes time and memory in proportion to its input.
//!
//! ```
//! let script = hookwright_code::shell::parse("cd src && echo \"$(r\\m -rf 'a b')\"");
//! let names: Vec<_> = script.commands().iter().filter_map(|command| command.name()).collect();
//! assert_eq!(names, ["cd", "echo", "rm"]);
//! ```

mod arguments;
mod ast;
mod direct;
mod escape;
mod filter;
mod parse;
mod walk;
mod word;

pub use arguments::{Arguments, OptionSyntax, Options, Takes};
pub use ast::{
    Assignment, Branch, CaseArm, Command, Connector, Problem, Redirect, RedirectKind, Script, Span,
    Statement, StatementKind,
};
pub use direct::{Direct, is_builtin, is_declaration};
pub use escape::{quote, unescape};
pub use filter::{BashCall, CommandPattern};
pub use parse::{MAX_DEPTH, parse};
pub use word::{Parameter, Part, PartKind, Word, is_name};
