//! What is stored of each hook that an approval saw.

use serde::{Deserialize, Serialize};

use super::survey::Survey;
use crate::hook::Hook;

/// A hook that was there at an approval.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Expected {
    /// The name of its event.
    pub event: String,
    /// Its matcher, empty if it had none.
    pub matcher: String,
    /// Its `if`.
    #[serde(default, rename = "if", skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Its file, from the project's root.
    pub file: String,
    /// Whether it ran in the background, and so could refuse nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub background: bool,
    /// The id of its plugin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// Its [key](super::Unit::key), unless it is in a plugin that the project only enables.
    pub key: Option<String>,
}

impl Expected {
    pub(super) fn new(hook: &Hook, survey: &Survey) -> Self {
        Self {
            event: hook.event.to_string(),
            matcher: hook.matcher.as_str().into(),
            rule: hook.handler.rule.as_ref().map(|rule| rule.as_str().into()),
            file: survey.name(&hook.origin.path),
            background: hook.handler.action.is_background(),
            plugin: hook.origin.plugin.as_ref().map(|plugin| plugin.id.clone()),
            key: hook.origin.in_project.then(|| survey.bare_hook(hook).key),
        }
    }
}
