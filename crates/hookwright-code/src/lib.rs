//! What a command line or a script does, found without running it.
//!
//! | Module | Job |
//! |---|---|
//! | [`shell`], [`script`], [`powershell`] | Read the text of a language |
//! | [`launcher`], [`tasks`] | Know the programs and files that start other code |
//! | [`eval`] | Follows a shell script, and tells an observer what it would run |
//! | [`text`], [`budget`] | The evaluator's values, and the limits on its work |

pub mod budget;
pub mod eval;
pub mod launcher;
pub mod powershell;
pub mod script;
pub mod shell;
pub mod tasks;
pub mod text;
