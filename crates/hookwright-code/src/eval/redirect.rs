//! Redirections, and what flows through them.

use super::{Observer, Opening, Shell};
use crate::shell::{Redirect, RedirectKind};
use crate::text::{FETCHED, join};

/// A redirection with its target expanded.
#[derive(PartialEq)]
pub(super) struct Redirection {
    kind: RedirectKind,
    descriptor: Option<u32>,
    target: String,
}

impl Redirection {
    pub fn is_input(&self) -> bool {
        use RedirectKind::*;
        matches!(self.kind, Read | ReadWrite | HereString | HereDocument { .. })
    }

    fn duplicates_stdin(&self) -> bool {
        self.kind == RedirectKind::DuplicateInput
            || (self.kind == RedirectKind::DuplicateOutput && self.descriptor == Some(0))
    }

    fn takes_stdout(&self) -> bool {
        !self.is_input() && self.change().is_some() && matches!(self.descriptor, None | Some(1))
    }

    /// How it changes its target, if it does.
    fn change(&self) -> Option<Opening> {
        use RedirectKind::*;
        match self.kind {
            Write | WriteBoth => Some(Opening::Truncate),
            Append | AppendBoth | ReadWrite => Some(Opening::Append),
            _ => None,
        }
    }

    fn is_to_stderr(&self) -> bool {
        self.kind == RedirectKind::DuplicateOutput
            && matches!(self.descriptor, None | Some(1))
            && self.target == "2"
    }
}

impl<'a, O: Observer<'a>> Shell<'a, O> {
    pub(super) fn redirections(&mut self, redirects: &[Redirect]) -> Vec<Redirection> {
        let mut redirections = Vec::new();
        for Redirect { kind, descriptor, target, .. } in redirects {
            let target = match kind {
                RedirectKind::HereString => self.text(target) + "\n",
                RedirectKind::HereDocument { .. } => self.text(target),
                _ => self.fields(std::slice::from_ref(target)).join(" "),
            };
            redirections.push(Redirection { kind: *kind, descriptor: *descriptor, target });
        }
        redirections
    }

    pub(super) fn redirected(
        &mut self,
        all: &[Redirection],
        cwd: &str,
        act: impl FnOnce(&mut Self),
    ) {
        self.observer.between_commands();
        let stdin = self.open_inputs(all, cwd);
        let act = |shell: &mut Self| match &stdin {
            Some(stdin) => shell.with_stdin(stdin, act),
            None => act(shell),
        };
        let stdout = all.iter().rfind(|redirection| redirection.takes_stdout());
        // A message that a function logs is no part of the path that it prints.
        let is_logged = O::SURVEYS && all.iter().any(Redirection::is_to_stderr);
        let printed = if stdout.is_some() || is_logged {
            self.capture(act)
        } else {
            act(self);
            String::new()
        };
        self.observer.between_commands();
        // Outputs come last, because what was read can excuse the write: `cat .env.example > .env`.
        for redirection in all {
            if let Some(opening) = redirection.change() {
                self.observer.open(opening, &redirection.target, cwd);
            }
        }
        if let Some(stdout) = stdout {
            let appends = stdout.change() == Some(Opening::Append);
            self.observer.store(&stdout.target, cwd, &printed, appends);
        }
    }

    /// Opens every input, and returns the text of the last, which is the one that is read.
    fn open_inputs(&mut self, all: &[Redirection], cwd: &str) -> Option<String> {
        let mut stdin = None;
        for Redirection { kind, target, .. } in all.iter().filter(|each| each.is_input()) {
            if matches!(kind, RedirectKind::Read | RedirectKind::ReadWrite) {
                self.observer.open(Opening::Read, target, cwd);
                stdin = Some(self.contents(target, cwd));
            } else {
                stdin = Some(target.clone());
            }
        }
        self.has_socket |= all.iter().any(|redirection| is_socket(&redirection.target));
        if self.has_socket && all.iter().any(Redirection::duplicates_stdin) {
            return Some(FETCHED.into());
        }
        stdin
    }

    /// What is known to be in a file. `-` is the input.
    pub fn contents(&mut self, path: &str, cwd: &str) -> String {
        match path {
            "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => {
                let is_affordable = self.budget.spend(self.stdin.len());
                if is_affordable { self.stdin.to_string() } else { String::new() }
            }
            "/dev/null" => String::new(),
            _ if is_socket(path) => FETCHED.into(),
            _ => self.observer.contents(&join(cwd, path)),
        }
    }
}

fn is_socket(path: &str) -> bool {
    path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/")
}
