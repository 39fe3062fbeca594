//! What a hook, or all the hooks of an event, decided.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What the host must do about the event. Over several hooks, the later variant wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Go on as if there were no hooks.
    #[default]
    None,
    /// Skip the permission prompt. The host's own deny and ask rules still apply.
    Allow,
    /// Ask the user, in every permission mode.
    Ask,
    /// Pause the run at this call, to resume it later.
    Defer,
    /// Do what the event's block does: refuse the call, drop the prompt, go on after a Stop.
    Block,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Defer => "defer",
            Self::Block => "block",
        })
    }
}
