//! The circumstances of a statement: where its streams lead, and what becomes of its status.

use hookwright_code::shell::Span;

use crate::code::facts::{Fate, Sink};
use crate::code::value::Value;

/// What a command reads.
#[derive(Clone, Debug)]
pub enum Stdin {
    /// The script's own stdin, which can be read once.
    Inherited,
    Piped(Value),
    /// A here-document or here-string.
    Here(Value, Span),
}

impl Stdin {
    /// What the code itself gives the command.
    pub fn given(&self) -> Option<&Value> {
        match self {
            Self::Inherited => None,
            Self::Piped(value) | Self::Here(value, _) => Some(value),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Flow {
    pub stdin: Stdin,
    pub stdout: Sink,
    pub stderr: Sink,
    /// The file that stdout goes to.
    pub file: Option<String>,
    pub fate: Fate,
    /// What becomes of the status of the subshell that it is in.
    pub subshell: Option<Fate>,
    /// Whether it is a condition, or a part of one. `set -e` does not apply there.
    pub is_tested: bool,
    /// Whether something else is done if it fails.
    pub has_fallback: bool,
    pub is_background: bool,
}

impl Flow {
    /// That of the code as a whole.
    pub fn top() -> Self {
        Self {
            stdin: Stdin::Inherited,
            stdout: Sink::Stdout,
            stderr: Sink::Stderr,
            file: None,
            fate: Fate::Passed,
            subshell: None,
            is_tested: false,
            has_fallback: false,
            is_background: false,
        }
    }

    pub fn with(&self, fate: Fate) -> Self {
        Self { fate: self.fate.then(fate), ..self.clone() }
    }

    /// For a command whose status ends the shell, wherever in the code it is.
    pub fn ending_shell(&self) -> Self {
        Self { fate: self.subshell.unwrap_or(Fate::Passed), ..self.clone() }
    }

    /// For the condition of an `if` or a loop.
    pub fn tested(&self) -> Self {
        Self { is_tested: true, has_fallback: true, ..self.with(Fate::Examined) }
    }

    pub fn reading(self, stdin: Stdin) -> Self {
        Self { stdin, ..self }
    }

    pub fn without_input(self) -> Self {
        self.reading(Stdin::Piped(Value::unknown()))
    }

    /// In a subshell.
    pub fn forked(&self) -> Self {
        Self { subshell: Some(self.fate), ..self.clone() }
    }

    /// In a subshell whose output the code takes.
    pub fn captured(&self) -> Self {
        Self { stdout: Sink::Caller, file: None, ..self.forked() }
    }
}
