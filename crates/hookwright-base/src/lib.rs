//! What every other hookwright crate needs, and that is not particular to hooks.

pub mod files;
pub mod sync;
pub mod text;
