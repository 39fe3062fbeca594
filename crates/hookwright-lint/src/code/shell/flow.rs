//! The circumstances of a statement: where its streams lead, and what becomes of its status.

use hookwright_code::shell::Span;

use crate::code::facts::{BlockId, Status, Stream, Wiring};
use crate::code::value::Value;

/// What a command reads.
#[derive(Clone, Debug)]
pub enum Stdin {
    /// The hook's own stdin, which can be read once.
    Hook,
    Piped(Value),
    /// A here-document or here-string.
    Here(Value, Span),
}

impl Stdin {
    pub fn unknown() -> Self {
        Self::Piped(Value::unknown())
    }

    /// What the code itself gives the command.
    pub fn given(&self) -> Option<&Value> {
        match self {
            Self::Hook => None,
            Self::Piped(value) | Self::Here(value, _) => Some(value),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Flow {
    pub stdin: Stdin,
    pub stdout: Stream,
    /// The file that stdout goes to.
    pub file: Option<String>,
    pub block: BlockId,
    pub status: Status,
    /// What becomes of the status of the subshell that it is in.
    pub subshell: Option<Status>,
    /// Whether something else is done if it fails.
    pub has_fallback: bool,
}

impl Flow {
    /// That of the code as a whole.
    pub fn top() -> Self {
        Self {
            stdin: Stdin::Hook,
            stdout: Stream::Stdout,
            file: None,
            block: BlockId::default(),
            status: Status::Passed,
            subshell: None,
            has_fallback: false,
        }
    }

    pub fn with(&self, status: Status) -> Self {
        Self { status: self.status.then(status), ..self.clone() }
    }

    pub fn in_block(&self, block: BlockId) -> Self {
        Self { block, ..self.clone() }
    }

    pub fn reading(self, stdin: Stdin) -> Self {
        Self { stdin, ..self }
    }

    /// In a subshell.
    pub fn forked(&self) -> Self {
        Self { subshell: Some(self.status), ..self.clone() }
    }

    /// In a subshell whose output the code takes.
    pub fn captured(&self) -> Self {
        Self { stdout: Stream::Elsewhere, file: None, ..self.forked() }
    }

    pub fn wiring(&self) -> Wiring {
        Wiring {
            gets_input: self.stdin.given().is_none_or(|value| value.is_input),
            is_heard: self.stdout == Stream::Stdout,
            status: self.status,
        }
    }
}
