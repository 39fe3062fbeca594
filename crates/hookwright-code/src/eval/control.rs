//! Lists, pipelines, conditions and loops.
//!
//! Where a script can go several ways, each is followed by itself and yields its [`Changes`] to
//! variables; an empty `Changes` is the way on which nothing runs. Merging them gives each variable
//! all the values that it may have.

use super::variables::Changes;
use super::{FileTest, Observer, Shell};
use crate::shell::{Branch, CaseArm, Connector, Statement, StatementKind, Word};
use crate::text::{SOME, is_unknown};

/// A member of a list, with the `&&` or `||` before it.
type Member = (Connector, Statement);

impl<'a, O: Observer<'a>> Shell<'a, O> {
    pub(super) fn sequence(&mut self, statements: &[Statement]) {
        for (index, statement) in statements.iter().enumerate() {
            if index > 0 {
                self.settle_cd();
            }
            if self.observer.is_done() {
                break;
            }
            self.statement(statement);
        }
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        let follow = |shell: &mut Self| {
            if statement.background {
                shell.isolated(|shell| shell.perform(statement));
            } else {
                shell.perform(statement);
            }
        };
        // Unknown or translated text would tell a person less than the statement around it.
        let source = self.text.source.clone();
        let written = source.get(statement.span.clone()).unwrap_or_default();
        if written.starts_with(is_unknown) || self.text.is_translated {
            follow(self);
        } else {
            O::within_statement(self, &source, &statement.span, follow);
        }
    }

    fn perform(&mut self, statement: &Statement) {
        self.tested = None;
        self.nested(|shell| match &statement.kind {
            StatementKind::Simple(command) => shell.simple(command, &statement.redirects),
            _ if statement.redirects.is_empty() => shell.compound(statement),
            _ => {
                let redirections = shell.redirections(&statement.redirects);
                shell.redirected(&redirections, &shell.cwd(), |shell| shell.compound(statement));
            }
        });
        if let Some(test) = &mut self.tested {
            test.exists_on_success ^= statement.negated;
        }
        if statement.negated || statement.command().is_none() {
            self.succeeded = false;
        }
    }

    fn compound(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Pipeline(stages) => self.pipeline(stages),
            StatementKind::AndOr { first, rest } => self.and_or(first, rest),
            StatementKind::Subshell(body) => self.isolated(|shell| shell.sequence(body)),
            StatementKind::Group(body) => self.sequence(body),
            StatementKind::If { branches, otherwise } => self.conditional(branches, otherwise),
            StatementKind::While(branch) => self.while_loop(branch),
            StatementKind::For { variable, words, body } => {
                self.for_loop(variable.as_deref(), words, body);
            }
            StatementKind::Case { subject, arms } => self.case(subject, arms),
            StatementKind::Function { name, body } => self.define(name, body),
            StatementKind::Test(words) => {
                let words: Vec<_> = words.iter().map(|word| self.text(word)).collect();
                self.note_tested(&words, &self.cwd());
            }
            StatementKind::Arithmetic(word) => self.follow_substitutions(word),
            StatementKind::Simple(_) => {}
        }
    }

    fn pipeline(&mut self, stages: &[Statement]) {
        let mut flowing = self.stdin.to_string();
        for (index, stage) in stages.iter().enumerate() {
            let run = |shell: &mut Self| {
                shell.with_stdin(&flowing, |shell| shell.isolated(|shell| shell.perform(stage)));
            };
            if index + 1 == stages.len() {
                run(self);
            } else {
                flowing = self.capture(run);
            }
        }
    }

    fn and_or(&mut self, first: &Statement, mut rest: &[Member]) {
        self.statement(first);
        while let [(connector, next), others @ ..] = rest {
            let test = self.tested.take();
            self.assume(test.as_ref(), *connector == Connector::And);
            rest = match connector {
                Connector::And if self.succeeded => {
                    self.statement(next);
                    others
                }
                Connector::And => self.on_success(rest, test.as_ref()),
                Connector::Or => {
                    let mut ways = Vec::from_iter(self.on_failure(next));
                    ways.push(Changes::new());
                    self.variables.merge(ways);
                    self.settle_cd();
                    others
                }
            };
        }
    }

    /// Follows `&& a && b`, which may not run, and any `|| c` after it. Returns the other members.
    fn on_success<'m>(&mut self, members: &'m [Member], test: Option<&FileTest>) -> &'m [Member] {
        let count = members.iter().take_while(|(by, _)| *by == Connector::And).count();
        let (joined, rest) = members.split_at(count);
        let otherwise = rest.first().map(|(_, otherwise)| otherwise);
        let mut ways = vec![self.branch(|shell| {
            for (_, member) in joined {
                shell.statement(member);
            }
            // After `cd DIR || exit` the shell is surely in DIR.
            if otherwise.is_some_and(leaves) {
                shell.before_cd = None;
            }
        })];
        self.succeeded = false;
        match otherwise {
            Some(otherwise) => {
                self.assume(test, false);
                ways.extend(self.on_failure(otherwise));
            }
            None => ways.push(Changes::new()),
        }
        self.variables.merge(ways);
        rest.get(1..).unwrap_or_default()
    }

    /// Follows what comes after `||`. What it sets matters to the next statement unless it leaves.
    fn on_failure(&mut self, statement: &Statement) -> Option<Changes> {
        let changes = self.branch(|shell| shell.statement(statement));
        self.succeeded = false;
        if !leaves(statement) {
            return Some(changes);
        }
        self.leave(statement, changes);
        None
    }

    /// Ends a way that does not reach the next statement.
    fn leave(&mut self, last: &Statement, changes: Changes) {
        self.before_cd = None;
        // The function's caller still sees what was set on the way to `return`.
        if ends_with(last, &["return"])
            && !changes.is_empty()
            && let Some(frame) = self.frames.last_mut()
        {
            frame.returns.push(changes);
        }
    }

    fn conditional(&mut self, branches: &[Branch], otherwise: &[Statement]) {
        let mut ways = Vec::new();
        for Branch { condition, body } in branches {
            self.sequence(condition);
            let test = self.tested.take();
            self.assume(test.as_ref(), true);
            ways.extend(self.way(body));
            if !otherwise.is_empty() {
                self.assume(test.as_ref(), false);
            }
        }
        ways.extend(self.way(otherwise));
        self.variables.merge(ways);
    }

    /// Follows one way through a condition. What it sets matters to the next statement unless it
    /// leaves.
    fn way(&mut self, body: &[Statement]) -> Option<Changes> {
        let changes = self.branch(|shell| shell.sequence(body));
        match body.last() {
            Some(last) if is_named(last, &["exit", "return"]) => {
                self.leave(last, changes);
                None
            }
            _ => Some(changes),
        }
    }

    fn case(&mut self, subject: &Word, arms: &[CaseArm]) {
        self.follow_substitutions(subject);
        let mut ways = Vec::new();
        let mut has_default = false;
        for arm in arms {
            for pattern in &arm.patterns {
                self.follow_substitutions(pattern);
                has_default |= pattern.bare() == Some("*");
            }
            ways.extend(self.way(&arm.body));
        }
        if !has_default {
            ways.push(Changes::new());
        }
        self.variables.merge(ways);
    }

    /// Goes round once, and again with what that has set. `while read` goes round once for each line.
    fn while_loop(&mut self, Branch { condition, body }: &Branch) {
        let reads = mentions(condition, "read");
        let stdin = self.stdin.clone();
        if !self.budget.spend(stdin.len()) {
            return;
        }
        let lines = stdin.split(|c| reads && matches!(c, '\n' | '\0'));
        let mut lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        if lines.is_empty() {
            lines.push("");
        }
        let changes = self.branch(|shell| {
            for line in lines {
                shell.with_stdin(line, |shell| shell.sequence(condition));
                shell.sequence(body);
            }
        });
        let carries_over = !reads && !changes.is_empty();
        self.variables.merge(vec![changes, Changes::new()]);
        if carries_over {
            let changes = self.branch(|shell| shell.sequence(body));
            self.variables.merge(vec![changes, Changes::new()]);
        }
    }

    fn for_loop(&mut self, variable: Option<&str>, words: &[Word], body: &[Statement]) {
        let mut values = self.each_choice(|shell| shell.fields(words)).concat();
        if values.is_empty() {
            values.push(SOME.into());
        }
        // A loop that may stop early may leave the variables as they were after any round.
        let may_break = mentions(body, "break");
        let mut rounds = Vec::new();
        for value in &values {
            let round = |shell: &mut Self| {
                if let Some(variable) = variable {
                    shell.variables.set(variable, value);
                }
                shell.sequence(body);
                shell.settle_cd();
            };
            if may_break {
                let changes = self.branch(round);
                rounds.push(changes.clone());
                self.variables.merge(vec![changes]);
            } else {
                round(self);
            }
        }
        self.variables.merge(rounds);
    }
}

fn is_named(statement: &Statement, names: &[&str]) -> bool {
    let name = statement.command().and_then(|command| command.name());
    name.is_some_and(|name| names.contains(&&*name))
}

/// Whether a command of this name is anywhere in the statements.
fn mentions(statements: &[Statement], name: &str) -> bool {
    let mut is_there = false;
    for statement in statements {
        statement.walk(&mut |inner| is_there |= is_named(inner, &[name]));
    }
    is_there
}

/// Whether what follows a statement is not reached after it.
fn leaves(statement: &Statement) -> bool {
    ends_with(statement, &["exit", "return", "continue", "break"])
}

fn ends_with(statement: &Statement, names: &[&str]) -> bool {
    match &statement.kind {
        StatementKind::Group(body) => body.last().is_some_and(|last| ends_with(last, names)),
        _ => is_named(statement, names),
    }
}
