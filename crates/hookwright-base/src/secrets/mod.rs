//! What a secret looks like, and how to hide one.

pub mod files;
mod literal;
mod masker;
mod names;
mod scan;
#[cfg(test)]
mod tests;
mod tokens;

pub use self::literal::{holds_secret, shows_secret};
pub use self::masker::{MASK, Masker};
pub use self::names::{is_service_variable, may_name_secret};
pub use self::tokens::has_token_prefix;
