//! What a secret looks like, and how to hide one.
//!
//! How sure we must be depends on what a mistake costs:
//!
//! | For | Use | It finds |
//! |---|---|---|
//! | What is stored, such as the log | [`Masker::mask`] | Anything that might be a secret |
//! | What a person reads | [`Masker::mask_report`] | Likely secrets, and never code or an address |
//! | Changing or refusing an agent's call | [`Detector`] | Only what is surely a real secret |

mod detector;
pub mod files;
mod forms;
mod json;
mod literal;
mod masker;
mod names;
mod scan;
#[cfg(test)]
mod tests;
mod values;

pub use self::detector::{Detector, Found, settings_in};
pub use self::forms::has_token_prefix;
pub use self::literal::{holds_secret, shows_secret};
pub use self::masker::{MASK, Masker};
pub use self::names::{is_service_variable, may_name_secret, names_secret};
pub use self::values::{could_hold_secret, is_secret_variable};
