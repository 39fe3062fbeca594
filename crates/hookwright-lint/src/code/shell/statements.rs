//! Which statements run when.

use hookwright_code::shell::{Branch, CaseArm, Connector, Span, Statement, StatementKind, Word};

use super::ShellReader;
use super::flow::{Flow, Stdin};
use crate::code::facts::{Fate, Hazard, Sink};
use crate::code::graph::{Act, Enclosure, Path, Status};
use crate::code::question::{Question, Test};
use crate::code::roles::Role;
use crate::code::value::Value;

/// How deep statements are followed, counting those of the functions that they call.
const MOST_DEPTH: usize = 150;

impl<'a> ShellReader<'a> {
    /// Reads statements in order, and returns what they print.
    pub(super) fn list(&mut self, statements: &'a [Statement], flow: &Flow) -> Value {
        let mut printed = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            let next = statements.get(index + 1);
            let launches = self.record.facts.launches.len();
            printed.push(self.statement(statement, &self.flow_before(next, flow)));
            if let Some(next) = next {
                let has_launched = self.record.facts.launches.len() > launches;
                self.check_status_between(statement, next, has_launched, flow);
            }
        }
        Value::join(&printed, "")
    }

    /// The flow of the statement that `next` follows.
    fn flow_before(&self, next: Option<&Statement>, flow: &Flow) -> Flow {
        let Some(next) = next else { return flow.clone() };
        match self.written(&next.span) {
            "exit" | "exit $?" => flow.ending_shell(),
            "return" | "return $?" => flow.clone(),
            _ if self.options.stops_on_error && !flow.is_tested => flow.ending_shell(),
            _ if self.starts_by_reading_status(next) => flow.with(Fate::Examined),
            _ => flow.with(Fate::Lost),
        }
    }

    /// Whether a statement looks at the status of the one before it.
    pub(super) fn starts_by_reading_status(&self, statement: &Statement) -> bool {
        let first_line = self.written(&statement.span).lines().next().unwrap_or_default();
        let first_command = first_line.split([';', '&', '|']).next().unwrap_or_default();
        first_command.contains("$?") || first_command.contains("PIPESTATUS")
    }

    pub(super) fn statement(&mut self, statement: &'a Statement, outer: &Flow) -> Value {
        if self.depth >= MOST_DEPTH {
            self.record.graph.add(Act::Opaque, &statement.span);
            return Value::unknown();
        }
        self.fuel = self.fuel.saturating_sub(1);
        let mut flow = outer.clone();
        if statement.background {
            flow = Flow { is_background: true, ..outer.with(Fate::Lost).forked() };
        } else if statement.negated {
            flow = outer.tested();
        }
        for redirect in &statement.redirects {
            self.redirect(redirect, outer, &mut flow);
        }

        self.depth += 1;
        let printed = if statement.background {
            self.in_subshell(|reader| reader.by_kind(statement, &flow))
        } else {
            self.by_kind(statement, &flow)
        };
        self.depth -= 1;
        if statement.background {
            self.record.graph.set_status(Status::Code(0));
        } else if statement.negated {
            self.examine_status();
            self.record.graph.negate();
        }

        if flow.file != outer.file
            && let Some(file) = flow.file
        {
            self.note_writing(file, &printed);
            return Value::empty();
        }
        if flow.stdout == outer.stdout { printed } else { Value::empty() }
    }

    fn by_kind(&mut self, statement: &'a Statement, flow: &Flow) -> Value {
        let span = &statement.span;
        match &statement.kind {
            StatementKind::Simple(command) => self.command(command, span, flow),
            StatementKind::Pipeline(stages) => self.pipeline(stages, flow),
            StatementKind::AndOr { first, rest } => self.and_or(first, rest, flow),
            StatementKind::Subshell(body) => {
                self.in_subshell(|reader| reader.list(body, &flow.forked()))
            }
            StatementKind::Group(body) => self.list(body, flow),
            StatementKind::If { branches, otherwise } => self.branches(branches, otherwise, flow),
            StatementKind::While(Branch { condition, body }) => {
                self.list(condition, &flow.tested());
                // `until` is not told from `while`, so nothing is assumed of the condition.
                self.repeat(body, span, flow)
            }
            StatementKind::For { variable, words, body } => {
                let items = self.arguments(words, flow);
                let item = Value::made_from(items.iter().map(|item| &item.value));
                if let Some(name) = variable {
                    self.assign(name, item);
                }
                self.repeat(body, span, flow)
            }
            StatementKind::Case { subject, arms } => self.case(subject, arms, flow),
            StatementKind::Function { name, body } => {
                self.functions.insert(name, body);
                self.uncalled.push(name);
                self.record.facts.defined.insert(name.clone());
                Value::empty()
            }
            StatementKind::Test(words) => {
                let arguments = self.arguments(words, flow);
                self.test(&arguments, span);
                Value::empty()
            }
            StatementKind::Arithmetic(word) => {
                let value = self.word(word, flow);
                self.record.graph.set_status(Status::Test(Test::about(value.taint)));
                Value::empty()
            }
        }
    }

    /// Reads code in a subshell, where `exit` and `cd` reach no further than its end.
    pub(super) fn in_subshell(&mut self, read: impl FnOnce(&mut Self) -> Value) -> Value {
        let directory = self.directory.clone();
        let stops_on_error = self.options.stops_on_error;
        self.record.graph.open(Enclosure::Subshell);
        let printed = read(self);
        self.record.graph.close_and_resume();
        self.directory = directory;
        self.options.stops_on_error = stops_on_error;
        printed
    }

    fn pipeline(&mut self, stages: &'a [Statement], flow: &Flow) -> Value {
        let Some((last, feeders)) = stages.split_last() else { return Value::empty() };
        let minds_pipes = self.options.minds_pipes || self.text.contains("PIPESTATUS");
        let fate = if minds_pipes { Fate::Examined } else { Fate::Lost };
        let first_launch = self.record.facts.launches.len();
        let mut stdin = flow.stdin.clone();
        for (stage, next) in feeders.iter().zip(&stages[1..]) {
            let own = flow.with(fate).captured().reading(stdin);
            let printed = self.in_subshell(|reader| reader.statement(stage, &own));
            if printed.is_input() {
                self.note_echo_into_parser(stage, next);
            }
            stdin = Stdin::Piped(printed);
        }
        let last_launch = self.record.facts.launches.len();
        let own = flow.forked().reading(stdin);
        let printed = self.in_subshell(|reader| reader.statement(last, &own));
        self.follow_check_through(first_launch..last_launch, minds_pipes, flow.stdout);
        printed
    }

    /// Follows a check that feeds a pipeline, if the pipeline only shortens or copies its report.
    fn follow_check_through(&mut self, feeders: Span, minds_pipes: bool, stdout: Sink) {
        let launches = &mut self.record.facts.launches;
        let Some(check) = feeders.clone().find(|&index| launches[index].role == Role::Check) else {
            return;
        };
        let Some(last) = launches.get(feeders.end) else { return };
        let last_name = last.name().to_owned();
        if !matches!(&*last_name, "head" | "tail" | "tee" | "cat" | "sed" | "grep") {
            return;
        }
        launches[check].wiring.stdout = self.rewiring.route(stdout);
        if minds_pipes {
            let status = Status::Program { launch: check, is_check: true, has_failed: false };
            self.record.graph.set_status(status);
        } else if last_name != "grep" {
            self.hidden_checks.insert(feeders.end, launches[check].span());
            let status =
                Status::Program { launch: feeders.end, is_check: false, has_failed: false };
            self.record.graph.set_status(status);
        }
    }

    /// Notes that the code acts on the status of the last command.
    pub(super) fn examine_status(&mut self) {
        if let Status::Program { launch, .. } = self.record.graph.status()
            && let Some(check) = self.hidden_checks.remove(&launch)
        {
            self.record.hazard(Hazard::CheckInPipe, &check);
        }
    }

    fn and_or(
        &mut self,
        first: &'a Statement,
        rest: &'a [(Connector, Statement)],
        flow: &Flow,
    ) -> Value {
        let last_or = rest.iter().rposition(|(connector, _)| *connector == Connector::Or);
        let is_swallowed = matches!(rest.last(), Some((Connector::Or, last)) if self.is_idle(last));
        let flow_of = |index: usize| {
            let mut own = flow.clone();
            own.is_tested |= index < rest.len();
            if last_or.is_some_and(|position| position >= index) {
                own = own.with(if is_swallowed { Fate::Lost } else { Fate::Examined });
                own.has_fallback = true;
            }
            own
        };
        let mut printed = vec![self.statement(first, &flow_of(0))];
        // The paths that the members so far have sent past the next one.
        let mut skipping = Vec::new();
        for (index, (connector, member)) in rest.iter().enumerate() {
            if !matches!(self.written(&member.span), "true" | ":") {
                self.examine_status();
            }
            let (succeeded, failed) = self.record.graph.fork_on_status(&member.span);
            let (mut taken, skipped) = match connector {
                Connector::And => (succeeded, failed),
                Connector::Or => (failed, succeeded),
            };
            if index > 0 && rest[index - 1].0 != *connector {
                taken.append(&mut skipping);
            }
            skipping.extend(skipped);
            let own = flow_of(index + 1);
            printed.push(self.arm(taken, &member.span, |reader| reader.statement(member, &own)));
        }
        self.record.graph.resume(skipping);
        printed.retain(|value| value.known() != Some(""));
        if printed.is_empty() { Value::empty() } else { Value::one_of(printed) }
    }

    /// Whether a statement does nothing about a failure before it but succeed.
    fn is_idle(&self, statement: &Statement) -> bool {
        let written = self.written(&statement.span);
        matches!(written, "true" | ":" | "exit 0") || written.starts_with("echo ")
    }

    /// Reads code that only these paths lead into.
    fn arm(
        &mut self,
        paths: Vec<Path>,
        span: &Span,
        read: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let had_probed = self.has_probed;
        self.record.graph.enter(paths, span);
        self.variables.enter_arm();
        let printed = read(self);
        self.variables.leave_arm();
        if !self.record.graph.is_reachable() {
            // No later code runs after the tests in here.
            self.has_probed = had_probed;
        }
        printed
    }

    fn branches(
        &mut self,
        branches: &'a [Branch],
        otherwise: &'a [Statement],
        flow: &Flow,
    ) -> Value {
        let mut printed = Vec::new();
        let mut finished = Vec::new();
        for Branch { condition, body } in branches {
            self.list(condition, &flow.tested());
            self.examine_status();
            let span = condition.last().map_or(0..0, |last| last.span.clone());
            let (succeeded, failed) = self.record.graph.fork_on_status(&span);
            printed.push(self.arm(succeeded, &span, |reader| reader.list(body, flow)));
            finished.extend(self.record.graph.take());
            self.record.graph.enter(failed, &span);
        }
        if otherwise.is_empty() {
            self.record.graph.set_status(Status::Code(0));
        }
        self.variables.enter_arm();
        printed.push(self.list(otherwise, flow));
        self.variables.leave_arm();
        self.record.graph.resume(finished);
        one_of_printed(printed)
    }

    fn case(&mut self, subject: &'a Word, arms: &'a [CaseArm], flow: &Flow) -> Value {
        let value = self.word(subject, flow);
        let mut printed = Vec::new();
        let mut finished = Vec::new();
        for CaseArm { patterns, body } in arms {
            let span = patterns.first().map_or(&subject.span, |first| &first.span);
            let patterns = self.arguments(patterns, flow);
            self.match_patterns(&value, &patterns, span);
            let (matched, unmatched) = self.record.graph.fork_on_status(span);
            printed.push(self.arm(matched, span, |reader| reader.list(body, flow)));
            finished.extend(self.record.graph.take());
            self.record.graph.resume(unmatched);
        }
        if self.record.graph.is_reachable() {
            printed.push(Value::empty());
        }
        self.record.graph.set_status(Status::Code(0));
        self.record.graph.resume(finished);
        one_of_printed(printed)
    }

    /// Reads the body of a loop.
    fn repeat(&mut self, body: &'a [Statement], span: &Span, flow: &Flow) -> Value {
        let (entered, skipped) = self.record.graph.fork(Test::yes(Question::Other), span);
        self.record.graph.open(Enclosure::Loop);
        let printed = self.arm(entered, span, |reader| reader.list(body, flow));
        self.record.graph.close_and_resume();
        self.record.graph.resume(skipped);
        self.record.graph.set_status(Status::Code(0));
        if printed.known() == Some("") { printed } else { Value::tainted(printed.taint) }
    }
}

/// What is printed by one of several branches.
fn one_of_printed(printed: Vec<Value>) -> Value {
    if printed.iter().all(|value| value.known() == Some("")) {
        Value::empty()
    } else {
        Value::one_of(printed)
    }
}
