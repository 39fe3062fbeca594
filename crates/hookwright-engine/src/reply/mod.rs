//! What a hook answers, and what that means on its event.

pub(crate) mod fields;
mod hints;
mod interpret;
mod parse;
mod types;

pub use self::fields::REPLY_FIELDS;
pub(crate) use self::hints::hints;
pub use self::hints::ignored_fields;
pub(crate) use self::interpret::{Answer, interpret};
pub use self::parse::ReplyError;
pub(crate) use self::parse::{Stdout, announces_background, read};
pub use self::types::{
    Behavior, ElicitationAction, Permission, Reply, RequestDecision, Ruling, Specific,
};
