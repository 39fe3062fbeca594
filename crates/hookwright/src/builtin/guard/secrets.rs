//! The guard's answers to a secret in a tool's output or in a prompt.

use hookwright_engine::Reply;
use hookwright_engine::reply::Specific;

use super::Occasion;

/// How many secrets the note to the model names.
const MOST_NAMED: usize = 8;

impl Occasion<'_> {
    /// Replaces a tool's output if it has secrets in it, and tells the model what the masks are.
    pub(super) fn mask_output(&self) -> Reply {
        let output = &self.input.value()["tool_response"];
        let Some(masked) = self.guard.mask_output(self.input.tool_input(), output, self.cwd())
        else {
            return Reply::default();
        };
        let labels: Vec<_> = masked.labels.into_iter().take(MOST_NAMED).collect();
        let note = format!(
            "hookwright guard: secrets are masked in this output ({}). The real values are unchanged. \
             Never write a mask into a file or a command: edit the text around it, and use a secret \
             through its variable.",
            labels.join(", ")
        );
        Specific {
            updated_tool_output: Some(masked.output),
            additional_context: Some(note),
            ..Specific::default()
        }
        .into()
    }

    /// Drops a prompt that has a secret in it.
    pub(super) fn refuse_secret_in(&self, prompt: &str) -> Option<Reply> {
        let verdict = self.guard.secret_in_prompt(prompt, self.cwd())?;
        // The message about a dropped prompt would otherwise repeat it, into the transcript.
        let specific = Specific { suppress_original_prompt: Some(true), ..Specific::default() };
        Some(Reply { specific: Some(specific), ..Reply::block(verdict.reason) })
    }
}
