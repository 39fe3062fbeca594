//! Which statements run when.

use hookwright_code::shell::{Branch, CaseArm, Connector, Statement, StatementKind, Word};

use super::Reader;
use super::flow::{Flow, Stdin};
use crate::code::facts::{Condition, Status, Stream};
use crate::code::value::{Taint, Value};

/// How many members of `a && b && …` nest, which bounds the depth of blocks.
const LONGEST_CHAIN: usize = 8;
/// For how many functions the text is searched for calls.
const MOST_FUNCTIONS: usize = 256;

impl<'a> Reader<'a> {
    /// Reads statements in order, and returns what they print.
    pub(super) fn list(&mut self, statements: &'a [Statement], flow: &Flow) -> Value {
        let mut printed = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            let next = statements.get(index + 1);
            let status = next.map_or(Status::Passed, |next| self.status_before(next));
            printed.push(self.statement(statement, &flow.with(status)));
        }
        Value::join(&printed, "")
    }

    /// What becomes of the status of the statement that `next` follows.
    fn status_before(&self, next: &Statement) -> Status {
        match self.written(&next.span) {
            "exit" | "exit $?" => Status::Passed,
            _ if self.stops_on_error => Status::Examined,
            next if next.contains("$?") || next.contains("PIPESTATUS") => Status::Examined,
            _ => Status::Lost,
        }
    }

    fn statement(&mut self, statement: &'a Statement, outer: &Flow) -> Value {
        let mut flow = match (statement.background, statement.negated) {
            (true, _) => outer.with(Status::Lost).forked(),
            (_, true) => outer.with(Status::Examined),
            _ => outer.clone(),
        };
        statement.redirects.iter().for_each(|redirect| self.redirect(redirect, outer, &mut flow));
        let printed = self.by_kind(statement, &flow);
        if let Some(file) = flow.file.filter(|file| outer.file.as_ref() != Some(file)) {
            self.files.insert(file, printed.taint);
            return Value::text("");
        }
        if flow.stdout == outer.stdout { printed } else { Value::text("") }
    }

    fn by_kind(&mut self, statement: &'a Statement, flow: &Flow) -> Value {
        match &statement.kind {
            StatementKind::Simple(command) => self.command(command, statement, flow),
            StatementKind::Pipeline(stages) => self.pipeline(stages, flow),
            StatementKind::AndOr { first, rest } => self.and_or(first, rest, flow),
            StatementKind::Subshell(body) => self.list(body, &flow.forked()),
            StatementKind::Group(body) => self.list(body, flow),
            StatementKind::If { branches, otherwise } => self.branches(branches, otherwise, flow),
            StatementKind::While(branch) => self.branches(std::slice::from_ref(branch), &[], flow),
            StatementKind::For { variable, words, body } => {
                let item = Value::made_from(&self.words(words, flow));
                variable.iter().for_each(|name| self.set(name, item.clone(), flow));
                self.branch(body, Condition::Other, flow)
            }
            StatementKind::Case { subject, arms } => self.case(subject, arms, flow),
            StatementKind::Function { name, body } => self.function(name, body, flow),
            StatementKind::Test(words) => self.test(words, flow),
            StatementKind::Arithmetic(word) => {
                self.word(word, flow);
                Value::text("")
            }
        }
    }

    fn pipeline(&mut self, stages: &'a [Statement], flow: &Flow) -> Value {
        let Some((last, feeders)) = stages.split_last() else { return Value::text("") };
        let status = if self.minds_pipes { Status::Examined } else { Status::Lost };
        let mut stdin = flow.stdin.clone();
        for stage in feeders {
            stdin =
                Stdin::Piped(self.statement(stage, &flow.with(status).captured().reading(stdin)));
        }
        self.statement(last, &flow.forked().reading(stdin))
    }

    fn and_or(
        &mut self,
        first: &'a Statement,
        rest: &'a [(Connector, Statement)],
        flow: &Flow,
    ) -> Value {
        let last_or = rest.iter().rposition(|(connector, _)| *connector == Connector::Or);
        let is_swallowed = matches!(rest.last(), Some((Connector::Or, last)) if self.is_idle(last));
        let rest = rest.iter().map(|(connector, member)| (Some(connector), member));
        let (mut block, matches, mut printed) = (flow.block, self.matches, Vec::new());
        for (index, (connector, member)) in [(None, first)].into_iter().chain(rest).enumerate() {
            if let Some(connector) = connector {
                // `a && b && c` nests, but what follows `||` does not depend on the member before it.
                let nests = *connector == Connector::And && index < LONGEST_CHAIN;
                let parent = if nests { block } else { flow.block };
                block = self.facts.open(parent, self.condition_since(matches));
            }
            let has_fallback = last_or.is_some_and(|at| at >= index);
            let status = match has_fallback {
                true if is_swallowed => Status::Lost,
                true => Status::Examined,
                false => Status::Passed,
            };
            let has_fallback = has_fallback || flow.has_fallback;
            let flow = Flow { block, has_fallback, ..flow.with(status) };
            printed.push(self.statement(member, &flow));
        }
        // As in `$(cat 2>/dev/null || echo '{}')`.
        let first = printed.iter().find(|value| !value.text.is_empty());
        Value { is_input: first.is_some_and(|value| value.is_input), ..Value::made_from(&printed) }
    }

    /// Whether a statement does nothing about a failure before it but succeed.
    fn is_idle(&self, statement: &Statement) -> bool {
        let written = self.written(&statement.span);
        matches!(written, "true" | ":" | "exit 0") || written.starts_with("echo ")
    }

    /// When a block runs that depends on what was read since there were this many `matches`.
    fn condition_since(&self, matches: usize) -> Condition {
        if self.matches > matches { Condition::InputMatches } else { Condition::Other }
    }

    fn branches(
        &mut self,
        branches: &'a [Branch],
        otherwise: &'a [Statement],
        flow: &Flow,
    ) -> Value {
        let mut printed = Vec::new();
        for (index, Branch { condition, body }) in branches.iter().enumerate() {
            let flow = match index {
                0 => flow.clone(),
                _ => flow.in_block(self.facts.open(flow.block, Condition::Other)),
            };
            let matches = self.matches;
            self.list(condition, &Flow { has_fallback: true, ..flow.with(Status::Examined) });
            printed.push(self.branch(body, self.condition_since(matches), &flow));
        }
        printed.push(self.branch(otherwise, Condition::Other, flow));
        Value::made_from(&printed)
    }

    fn case(&mut self, subject: &'a Word, arms: &'a [CaseArm], flow: &Flow) -> Value {
        let tests_input = self.word(subject, flow).taint.has(Taint::INPUT);
        let is_pattern =
            |word: &Word| !matches!(word.literal().as_deref(), Some("" | "*" | "null"));
        let mut printed = Vec::new();
        for arm in arms {
            let is_match = tests_input && arm.patterns.iter().any(is_pattern);
            let condition = if is_match { Condition::InputMatches } else { Condition::Other };
            printed.push(self.branch(&arm.body, condition, flow));
        }
        Value::made_from(&printed)
    }

    fn branch(&mut self, body: &'a [Statement], condition: Condition, flow: &Flow) -> Value {
        let block = self.facts.open(flow.block, condition);
        Value::tainted(self.list(body, &flow.in_block(block)).taint)
    }

    fn function(&mut self, name: &'a str, body: &'a Statement, flow: &Flow) -> Value {
        self.functions.insert(name);
        self.facts.defined.insert(name.to_owned());
        let block = self.facts.open(flow.block, Condition::Called);
        let stdin = if name == "main" { flow.stdin.clone() } else { Stdin::unknown() };
        // What is called inside `$(…)` prints for its caller.
        let is_captured =
            self.functions.len() > MOST_FUNCTIONS || self.text.contains(&format!("$({name}"));
        let stdout = if is_captured { Stream::Elsewhere } else { flow.stdout };
        let flow = Flow { block, stdin, stdout, status: Status::Examined, ..flow.clone() };
        self.statement(body, &flow);
        Value::text("")
    }
}
