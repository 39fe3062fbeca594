//! What is stored of each hook that an approval saw.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::survey::Survey;
use crate::config::Hook;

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

/// A stored list of them. Every event opens the store and few need a list, so it is parsed on
/// first use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct ExpectedList {
    json: Box<RawValue>,
    #[serde(skip)]
    parsed: OnceLock<Vec<Expected>>,
}

impl Deref for ExpectedList {
    type Target = [Expected];

    fn deref(&self) -> &[Expected] {
        self.parsed.get_or_init(|| serde_json::from_str(self.json.get()).unwrap_or_default())
    }
}

impl FromIterator<Expected> for ExpectedList {
    fn from_iter<I: IntoIterator<Item = Expected>>(hooks: I) -> Self {
        let hooks = Vec::from_iter(hooks);
        Self { json: to_raw_value(&hooks).unwrap_or_default(), parsed: hooks.into() }
    }
}
