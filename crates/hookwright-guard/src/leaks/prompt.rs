//! Stopping a prompt that has a secret in it.

use std::path::Path;

use hookwright_base::secrets::could_hold_secret;

use super::{known, plain_label};
use crate::objection::Ground;
use crate::{Guard, Rule, Verdict};

/// The words with which the user says that a secret is meant to be sent.
const CONSENT: &str = "#send-secret";

impl Guard {
    /// Objects to a prompt that holds a real secret. The reason does not repeat the secret.
    pub fn secret_in_prompt(&self, prompt: &str, cwd: &Path) -> Option<Verdict> {
        if !could_hold_secret(prompt)
            || prompt.contains(CONSENT)
            || self.excepts_everywhere(Rule::SecretInPrompt)
        {
            return None;
        }
        let detector = known::detector(&self.context, cwd, &[]);
        let label = plain_label(detector.find(prompt).first()?.label);
        Some(
            Ground::built_in(Rule::SecretInPrompt)
                .verdict(&format!("a secret ({label})"), "is in your prompt, so it was not sent"),
        )
    }
}
