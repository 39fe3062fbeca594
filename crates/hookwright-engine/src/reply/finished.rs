//! How a run ends. A failed hook is data, not an error.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ReplyError;
use crate::limits;

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// With this exit code.
    Code(i32),
    /// By this signal.
    Signal(i32),
}

impl Exit {
    /// The exit code, unless a signal ended it.
    pub fn code(self) -> Option<i32> {
        if let Self::Code(code) = self { Some(code) } else { None }
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit {code}"),
            Self::Signal(signal) => write!(f, "signal {signal}"),
        }
    }
}

/// What a command left behind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// How it ended.
    pub exit: Exit,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// Whether `stdout` lacks what came past [`limits::OUTPUT_BYTES`].
    pub stdout_cut: bool,
}

impl Output {
    /// The output of a command that exited with `code`.
    pub fn new(code: i32, stdout: impl Into<String>, stderr: impl Into<String>) -> Self {
        Self {
            exit: Exit::Code(code),
            stdout: stdout.into(),
            stderr: stderr.into(),
            stdout_cut: false,
        }
    }
}

/// A model's answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether the event may go on.
    pub ok: bool,
    /// Why not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the condition can never be met, which lets the agent stop.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub impossible: bool,
}

/// Why a hook failed. The event goes on, unless the handler has `onFailure: "block"`.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// It could not be started.
    #[error("it could not start: {0}")]
    Start(String),
    /// It ended with a status other than 0 and 2, and no reply.
    #[error("it ended with {0}")]
    Exit(Exit),
    /// It was ended after this long, and its output discarded.
    #[error("it timed out after {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    /// Its JSON reply is not valid.
    #[error("its reply is rejected: {0}")]
    Reply(ReplyError),
    /// It had to answer with a JSON reply or nothing.
    #[error("its answer is not a JSON reply")]
    NotAReply,
    /// Its answer is past [`limits::OUTPUT_BYTES`].
    #[error("its output is over the limit of {} MiB", limits::OUTPUT_BYTES >> 20)]
    TooMuchOutput,
    /// On a Stop, its interpreter found no script.
    #[error("its script is missing")]
    MissingScript,
    /// On WorktreeCreate, it gave no path.
    #[error("it gave no path for the worktree")]
    NoWorktree,
    /// A server or a model could not be reached, or answered with an error.
    #[error("{summary}{}{detail}", if detail.is_empty() { "" } else { ": " })]
    Remote {
        /// What went wrong, in our own words.
        summary: String,
        /// What the other side said, which is kept from the model.
        detail: String,
    },
}

impl Failure {
    /// A failure of a server or a model. `detail` is its own text, which the model never gets.
    pub fn remote(summary: impl Into<String>, detail: impl fmt::Display) -> Self {
        let detail = hookwright_base::text::abridge(detail.to_string().trim(), 500).into();
        Self::Remote { summary: summary.into(), detail }
    }

    /// Whether the system lacked the processes, memory or descriptors to run the hook. Its shell or
    /// interpreter may have started and then run out, which only its `stderr` tells.
    pub(crate) fn is_lack_of_resources(&self, stderr: &str) -> bool {
        /// How glibc, musl, macOS and the shells word EAGAIN, ENOMEM, EMFILE and ENFILE.
        const SIGNS: [&str; 7] = [
            "Resource temporarily unavailable",
            "Cannot allocate memory",
            "Out of memory",
            "Too many open files",
            "No file descriptors available",
            "Cannot fork",
            "can't fork",
        ];
        let account = match self {
            Self::Start(cause) => cause,
            Self::Exit(_) => stderr,
            // Our own errors name their number. What a server says of its resources does not count.
            Self::Remote { detail, .. } if detail.contains("(os error ") => detail,
            _ => return false,
        };
        SIGNS.iter().any(|sign| account.contains(sign))
    }

    /// The failure without anything that a server said.
    pub(crate) fn for_model(&self) -> String {
        if let Self::Remote { summary, .. } = self { summary.clone() } else { self.to_string() }
    }
}

/// What a hook of any type came back with.
#[derive(Clone, Debug)]
pub(crate) enum Finished {
    Exited(Output),
    /// An HTTP body or a function's reply: empty, or a JSON reply.
    Responded(String),
    /// An MCP tool's text.
    Returned(String),
    Judged(Verdict),
    Failed(Failure),
}
