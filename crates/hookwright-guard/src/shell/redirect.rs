//! Redirections, and what flows through them.

use hookwright_code::shell::{Redirect, RedirectKind};

use super::Shell;
use crate::files::Access;
use crate::text::{FETCHED, join};

/// A redirection with its target expanded.
#[derive(PartialEq)]
pub struct Redirection {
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
        !self.is_input() && self.change().is_some() && self.descriptor.is_none_or(|it| it == 1)
    }

    /// How it changes its target, if it does.
    fn change(&self) -> Option<Access> {
        use RedirectKind::*;
        match self.kind {
            Write | WriteBoth => Some(Access::Overwrite),
            Append | AppendBoth | ReadWrite => Some(Access::Edit),
            _ => None,
        }
    }
}

impl Shell<'_> {
    pub(super) fn redirections(&mut self, redirects: &[Redirect]) -> Vec<Redirection> {
        let expand = |Redirect { kind, descriptor, target, .. }: &Redirect| {
            let target = match kind {
                RedirectKind::HereString => self.text(target) + "\n",
                RedirectKind::HereDocument { .. } => self.text(target),
                _ => self.fields(std::slice::from_ref(target)).join(" "),
            };
            Redirection { kind: *kind, descriptor: *descriptor, target }
        };
        redirects.iter().map(expand).collect()
    }

    pub(super) fn redirected(
        &mut self,
        all: &[Redirection],
        cwd: &str,
        act: impl FnOnce(&mut Self),
    ) {
        // An exception for a command does not cover what the shell does around it.
        self.judge.command.clear();
        // Every input is opened, and the last is the one that is read.
        let mut stdin = None;
        for redirection in all.iter().filter(|it| it.is_input()) {
            stdin = Some(self.input(redirection, cwd));
        }
        self.has_socket |= all.iter().any(|it| is_socket(&it.target));
        let is_remote = self.has_socket && all.iter().any(Redirection::duplicates_stdin);
        let stdin = if is_remote { Some(FETCHED.into()) } else { stdin };
        let act = |shell: &mut Self| match &stdin {
            Some(stdin) => shell.with_stdin(stdin, act),
            None => act(shell),
        };
        let stdout = all.iter().rfind(|it| it.takes_stdout());
        let printed = if stdout.is_some() {
            self.capture(act)
        } else {
            act(self);
            String::new()
        };
        self.judge.command.clear();
        // Afterwards, because what is read can excuse the write: `cat .env.example > .env`.
        for redirection in all {
            if let Some(access) = redirection.change() {
                self.judge.file(access, &redirection.target, cwd);
            }
        }
        if let Some(stdout) = stdout {
            let appends = stdout.change() == Some(Access::Edit);
            self.judge.store(&stdout.target, cwd, &printed, appends);
        }
    }

    fn input(&mut self, Redirection { kind, target, .. }: &Redirection, cwd: &str) -> String {
        if !matches!(kind, RedirectKind::Read | RedirectKind::ReadWrite) {
            return target.clone();
        }
        self.judge.file(Access::Read, target, cwd);
        self.contents(target, cwd)
    }

    /// What is known to be in a file.
    pub fn contents(&mut self, path: &str, cwd: &str) -> String {
        match path {
            "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => {
                let affordable = self.judge.budget.spend(self.stdin.len());
                if affordable { self.stdin.to_string() } else { String::new() }
            }
            "/dev/null" => String::new(),
            _ if is_socket(path) => FETCHED.into(),
            _ => self.judge.contents(&join(cwd, path)),
        }
    }
}

fn is_socket(path: &str) -> bool {
    path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/")
}
