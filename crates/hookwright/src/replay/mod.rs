//! Puts the tool calls of past sessions to today's PreToolUse hooks. No call is ever carried out.

mod progress;
mod report;
mod roster;
mod rules;
mod session;
mod totals;
mod transcript;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use hookwright_engine::{Decision, Engine};

use self::progress::ReplayProgress;
pub use self::report::Printer;
use self::report::ReplayFinding;
pub use self::roster::{Remote, Roster};
use self::rules::RuleCounts;
use self::session::{ReplayedSession, Seen};
use self::totals::Totals;
use self::transcript::{ToolUse, Transcript};
use crate::builtin::guard;

/// How many lines may go by without waiting for anything before a signal is looked for.
const BETWEEN_YIELDS: u64 = 256;

/// One run over some transcripts. Its memory does not grow with them.
pub struct Replay<'a> {
    engine: &'a Engine,
    roster: Roster,
    printer: Printer<'a>,
    totals: Totals,
    rules: RuleCounts,
    seen: Seen,
    progress: ReplayProgress,
}

impl<'a> Replay<'a> {
    pub fn new(
        engine: &'a Engine,
        roster: Roster,
        printer: Printer<'a>,
        files: &[PathBuf],
    ) -> Self {
        let bytes = files
            .iter()
            .filter_map(|file| file.metadata().ok())
            .map(|metadata| metadata.len())
            .sum();
        let progress = ReplayProgress::new(bytes);
        let rules = RuleCounts::new(engine.context());
        Self {
            engine,
            roster,
            printer,
            rules,
            totals: Totals::default(),
            seen: Seen::default(),
            progress,
        }
    }

    /// Replays one transcript, printing each call that is stopped.
    pub async fn read(&mut self, path: &Path) -> Result<()> {
        let cannot_read = || format!("cannot read {}", path.display());
        let file = File::open(path).with_context(cannot_read)?;
        let mut transcript = Transcript::new(BufReader::with_capacity(64 * 1024, file));
        let session = ReplayedSession::new(path, self.engine.context());
        self.totals.transcripts += 1;
        let mut calls = Vec::new();
        while let Some(length) = transcript.next_line(&mut calls).with_context(cannot_read)? {
            for call in calls.drain(..) {
                if self.seen.is_repeat(&call, self.totals.transcripts) {
                    self.totals.repeated_calls += 1;
                } else {
                    self.put_to_hooks(call, &session, &transcript, path).await?;
                }
            }
            self.progress.advance(length, self.totals.calls);
            if transcript.line.is_multiple_of(BETWEEN_YIELDS) {
                tokio::task::yield_now().await;
            }
        }
        self.totals.damaged_lines += transcript.damaged;
        self.totals.relocated_transcripts += u64::from(session.is_relocated());
        ensure!(
            transcript.records > 0 || transcript.damaged == 0,
            "{} is not a Claude Code transcript, which has one JSON object a line, in UTF-8",
            path.display()
        );
        Ok(())
    }

    async fn put_to_hooks<R>(
        &mut self,
        call: ToolUse,
        session: &ReplayedSession<'_>,
        transcript: &Transcript<R>,
        file: &Path,
    ) -> Result<()> {
        let mut input = session.input(&call, transcript.permission_mode.as_deref())?;
        if let Some(branch) = &call.branch
            && self.rules.has_rules()
        {
            input = input.with(guard::PAST_BRANCH, branch.as_str());
        }
        self.rules.record(&input);
        let plan = self.engine.plan(Arc::new(input)).skip(|hook| self.roster.leave_out(hook));
        let outcome = plan.run().await;
        self.roster.record(&outcome);
        self.totals.record(&outcome);
        if outcome.halt || outcome.decision > Decision::Allow {
            self.progress.clear();
            let line = transcript.line;
            self.printer.finding(&ReplayFinding { file, line, call: &call, outcome: &outcome })?;
        }
        Ok(())
    }

    /// Prints the totals, and tells whether any hook ran.
    pub fn finish(mut self) -> Result<bool> {
        self.progress.clear();
        self.printer.summary(&self.totals, &self.roster, &self.rules)?;
        Ok(self.roster.has_run_any())
    }
}
