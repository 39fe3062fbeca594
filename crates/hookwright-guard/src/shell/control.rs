//! Lists, pipelines, conditions and loops.
//!
//! Where a script can go several ways, each is followed by itself and yields its [`Changes`] to
//! variables; an empty `Changes` is the way on which nothing runs. Merging them gives each variable
//! all the values that it may have.

use std::rc::Rc;

use hookwright_code::shell::{Branch, CaseArm, Connector, Statement, StatementKind, Word, lists};

use super::variables::Changes;
use super::{FileTest, Shell};
use crate::judge::Quoted;
use crate::text::{SOME, is_unknown};

impl Shell<'_> {
    pub(super) fn sequence(&mut self, statements: &[Statement]) {
        for (index, statement) in statements.iter().enumerate() {
            if index > 0 {
                self.settle_cd();
            }
            if self.judge.is_done() {
                break;
            }
            self.statement(statement);
        }
    }

    /// Follows a statement, which reasons quote unless an outer one says more.
    pub(super) fn statement(&mut self, statement: &Statement) {
        let text = self.source.get(statement.span.clone()).unwrap_or_default();
        let outer = self.judge.part.clone();
        if !text.starts_with(is_unknown) && !self.is_translated {
            self.judge.part = Quoted { source: self.source.clone(), span: statement.span.clone() };
        }
        if statement.background {
            self.isolated(|shell| shell.perform(statement));
        } else {
            self.perform(statement);
        }
        self.judge.part = outer;
    }

    fn perform(&mut self, statement: &Statement) {
        self.tested = None;
        self.nested(|shell| match &statement.kind {
            StatementKind::Simple(command) => shell.simple(command, &statement.redirects),
            _ if statement.redirects.is_empty() => shell.compound(statement),
            _ => {
                let (redirections, cwd) = (shell.redirections(&statement.redirects), shell.cwd());
                shell.redirected(&redirections, &cwd, |shell| shell.compound(statement));
            }
        });
        if let Some(test) = &mut self.tested {
            test.exists_on_success ^= statement.negated;
        }
        self.succeeded &= !statement.negated && statement.command().is_some();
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
            StatementKind::Function { name, body } => {
                self.judge.budget.spend(body.span.len() * super::PARSING);
                self.functions.insert(name.clone(), (Rc::new(*body.clone()), self.source.clone()));
            }
            StatementKind::Test(words) => {
                let words: Vec<_> = words.iter().map(|word| self.text(word)).collect();
                self.note_tested(&words, &self.cwd());
            }
            StatementKind::Arithmetic(word) => drop(self.text(word)),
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

    fn and_or(&mut self, first: &Statement, mut rest: &[(Connector, Statement)]) {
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
                    let ways = self.on_failure(next).into_iter().chain([Changes::new()]).collect();
                    self.variables.merge(ways);
                    self.settle_cd();
                    others
                }
            };
        }
    }

    /// Follows `&& a && b`, which may not run, and any `|| c` after it. Returns the other members.
    fn on_success<'m>(
        &mut self,
        members: &'m [(Connector, Statement)],
        test: Option<&FileTest>,
    ) -> &'m [(Connector, Statement)] {
        let count = members.iter().take_while(|(by, _)| *by == Connector::And).count();
        let (joined, rest) = members.split_at(count);
        let otherwise = rest.first().map(|(_, otherwise)| otherwise);
        let mut ways = vec![self.branch(|shell| {
            joined.iter().for_each(|(_, member)| shell.statement(member));
            shell.before_cd.take_if(|_| otherwise.is_some_and(leaves));
        })];
        self.succeeded = false;
        ways.extend(otherwise.map_or(Some(Changes::new()), |otherwise| {
            self.assume(test, false);
            self.on_failure(otherwise)
        }));
        self.variables.merge(ways);
        rest.get(1..).unwrap_or_default()
    }

    /// Follows what comes after `||`. What it sets matters later unless it leaves.
    fn on_failure(&mut self, statement: &Statement) -> Option<Changes> {
        let changes = self.branch(|shell| shell.statement(statement));
        self.succeeded = false;
        self.before_cd.take_if(|_| leaves(statement));
        (!leaves(statement)).then_some(changes)
    }

    fn conditional(&mut self, branches: &[Branch], otherwise: &[Statement]) {
        let mut ways = Vec::new();
        for Branch { condition, body } in branches {
            self.sequence(condition);
            let test = self.tested.take();
            self.assume(test.as_ref(), true);
            ways.extend(self.way(body));
            self.assume(test.as_ref().filter(|_| !otherwise.is_empty()), false);
        }
        ways.extend(self.way(otherwise));
        self.variables.merge(ways);
    }

    /// Follows one way through a condition. What it sets matters later unless it leaves.
    fn way(&mut self, body: &[Statement]) -> Option<Changes> {
        let changes = self.branch(|shell| shell.sequence(body));
        if body.last().is_some_and(|last| is_named(last, "exit return")) {
            self.before_cd = None;
            return None;
        }
        Some(changes)
    }

    fn case(&mut self, subject: &Word, arms: &[CaseArm]) {
        self.text(subject);
        let mut ways = Vec::new();
        for arm in arms {
            arm.patterns.iter().for_each(|pattern| drop(self.text(pattern)));
            ways.extend(self.way(&arm.body));
        }
        if !arms.iter().flat_map(|arm| &arm.patterns).any(|pattern| pattern.bare() == Some("*")) {
            ways.push(Changes::new());
        }
        self.variables.merge(ways);
    }

    /// Goes round once, and again with what that has set; `while read`, once for each line.
    fn while_loop(&mut self, Branch { condition, body }: &Branch) {
        let mut reads = false;
        for statement in condition {
            statement.walk(&mut |inner| reads |= is_named(inner, "read"));
        }
        let stdin = self.stdin.clone();
        if !self.judge.budget.spend(stdin.len()) {
            return;
        }
        let lines = stdin.split(|c| reads && matches!(c, '\n' | '\0')).filter(|it| !it.is_empty());
        // Without input it still goes round once.
        let lines = lines.chain(stdin.trim_matches(['\n', '\0']).is_empty().then_some(""));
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
        for value in values {
            if let Some(variable) = variable {
                self.variables.set(variable, &value);
            }
            self.sequence(body);
            self.settle_cd();
        }
    }
}

fn is_named(statement: &Statement, names: &str) -> bool {
    let name = statement.command().and_then(|command| command.name());
    name.is_some_and(|name| lists(names, &name))
}

/// Whether what follows a statement is not reached after it.
fn leaves(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Group(body) => body.last().is_some_and(leaves),
        _ => is_named(statement, "exit return continue break"),
    }
}
