//! How the status of one statement is lost on the way to the next.

use hookwright_code::shell::{PartKind, Span, Statement, StatementKind};

use super::ShellReader;
use super::flow::Flow;
use crate::code::facts::Hazard;
use crate::code::graph::Status;

impl ShellReader<'_> {
    /// Looks at the status that `statement`, which has just been read, leaves for `next`.
    pub(super) fn check_status_between(
        &mut self,
        statement: &Statement,
        next: &Statement,
        has_launched: bool,
        flow: &Flow,
    ) {
        // Bash does not carry `set -e` into a substitution.
        let stops = self.options.stops_on_error
            && !self.options.traps_errors
            && !flow.is_tested
            && !statement.negated
            && !statement.background
            && flow.subshell.is_none();
        if stops && let Some(span) = self.failing_part(statement) {
            return self.record.hazard(Hazard::StopsOnMiss, &span);
        }
        let written = self.written(&next.span);
        if !has_launched || !self.starts_by_reading_status(next) || written.contains("PIPESTATUS") {
            return;
        }
        let is_plain =
            matches!(statement.kind, StatementKind::Simple(_) | StatementKind::Pipeline(_));
        let is_call = statement
            .command()
            .and_then(|command| command.name())
            .is_some_and(|name| self.functions.contains_key(&*name));
        match self.record.graph.status() {
            Status::Code(0) if !is_call => self.record.hazard(Hazard::StaleStatus, &next.span),
            Status::Program { .. } if stops && is_plain && !written.starts_with("exit") => {
                self.record.hazard(Hazard::StopsBeforeStatus, &statement.span);
            }
            _ => {}
        }
    }

    /// The part of a statement that makes it fail in the normal course of things.
    fn failing_part(&self, statement: &Statement) -> Option<Span> {
        match &statement.kind {
            StatementKind::Simple(command) if command.words.is_empty() => {
                // An assignment has the status of its last substitution.
                let parts = &command.assignments.last()?.value.parts;
                let body = parts.iter().rev().find_map(|part| match &part.kind {
                    PartKind::Substitution(body) => Some(body),
                    _ => None,
                });
                self.failing_part(body?.last()?)
            }
            StatementKind::Simple(_) if self.may_miss.contains(&statement.span.start) => {
                Some(statement.span.clone())
            }
            StatementKind::Pipeline(stages) if self.options.minds_pipes => {
                stages.iter().find_map(|stage| self.failing_part(stage))
            }
            StatementKind::Pipeline(stages) => self.failing_part(stages.last()?),
            // `((count++))` has the old value, so it fails when that is 0.
            StatementKind::Arithmetic(word) => {
                let counter = self.written(&word.span).trim_matches(['(', ')', ' ']);
                let before = self.variables.get(counter.strip_suffix("++")?)?;
                let may_be_zero =
                    before.alternatives().iter().any(|value| value.number() == Some(0));
                may_be_zero.then(|| statement.span.clone())
            }
            _ => None,
        }
    }
}
