//! What every other hookwright crate needs, and that is not particular to hooks.

pub mod directories;
pub mod files;
pub mod git;
pub mod json;
pub mod process;
pub mod secrets;
pub mod sync;
pub mod sys;
pub mod text;
