//! What a hook answers, and what that means on its event.

mod decision;
mod finished;
mod hints;
mod interpret;
mod parse;
mod types;

pub use self::decision::Decision;
pub(crate) use self::finished::Finished;
pub use self::finished::{Exit, Failure, Output, Verdict};
pub(crate) use self::hints::hints;
pub use self::hints::ignored_fields;
pub(crate) use self::interpret::{Answer, interpret};
pub use self::parse::ReplyError;
pub(crate) use self::parse::{Stdout, announces_background, read};
pub use self::types::{
    Behavior, ElicitationAction, Permission, Reply, RequestDecision, Ruling, Specific,
};
pub use crate::event::REPLY_FIELDS;
