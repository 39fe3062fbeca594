//! Visiting everything in a tree, including what is inside substitutions.

use crate::shell::{Branch, Command, Part, PartKind, Script, Statement, StatementKind, Word};

impl Script {
    /// Calls `visit` for every statement at any depth, each before those inside it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Statement)) {
        for statement in &self.statements {
            statement.walk(visit);
        }
    }

    /// Every simple command at any depth, whether or not it would run.
    pub fn commands(&self) -> Vec<&Command> {
        let mut commands = Vec::new();
        self.walk(&mut |statement| commands.extend(statement.command()));
        commands
    }
}

impl Statement {
    /// Calls `visit` for this statement and then for every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Statement)) {
        visit(self);
        for word in self.words() {
            word.walk_parts(&mut |part| {
                if let PartKind::Substitution(body) | PartKind::Process(body) = &part.kind {
                    for statement in body {
                        statement.walk(visit);
                    }
                }
            });
        }
        for child in self.children() {
            child.walk(visit);
        }
    }

    /// The statements directly inside this one, not counting those in its words.
    pub fn children(&self) -> Vec<&Statement> {
        fn both(branch: &Branch) -> impl Iterator<Item = &Statement> {
            branch.condition.iter().chain(&branch.body)
        }
        use StatementKind::*;
        match &self.kind {
            Simple(_) | Test(_) | Arithmetic(_) => Vec::new(),
            Pipeline(body) | Subshell(body) | Group(body) | For { body, .. } => {
                body.iter().collect()
            }
            AndOr { first, rest } => {
                std::iter::once(&**first).chain(rest.iter().map(|(_, next)| next)).collect()
            }
            If { branches, otherwise } => branches.iter().flat_map(both).chain(otherwise).collect(),
            While(branch) => both(branch).collect(),
            Case { arms, .. } => arms.iter().flat_map(|arm| &arm.body).collect(),
            Function { body, .. } => vec![body],
        }
    }

    /// The statement's own words: assigned values, arguments, patterns and redirection targets.
    pub fn words(&self) -> Vec<&Word> {
        use StatementKind::*;
        let mut words: Vec<&Word> = match &self.kind {
            Simple(command) => {
                command.assignments.iter().map(|set| &set.value).chain(&command.words).collect()
            }
            For { words, .. } | Test(words) => words.iter().collect(),
            Case { subject, arms } => {
                std::iter::once(subject).chain(arms.iter().flat_map(|arm| &arm.patterns)).collect()
            }
            Arithmetic(word) => vec![word],
            _ => Vec::new(),
        };
        words.extend(self.redirects.iter().map(|redirect| &redirect.target));
        words
    }
}

impl Word {
    /// Calls `visit` for every part, also those in `${…}`, arithmetic and arrays, but not those of
    /// substituted commands.
    pub fn walk_parts<'a>(&'a self, visit: &mut dyn FnMut(&'a Part)) {
        for part in &self.parts {
            visit(part);
            match &part.kind {
                PartKind::Parameter(parameter) => {
                    if let Some(index) = &parameter.index {
                        index.walk_parts(visit);
                    }
                    parameter.operand.walk_parts(visit);
                }
                PartKind::Arithmetic(word) => word.walk_parts(visit),
                PartKind::Array(words) => {
                    for word in words {
                        word.walk_parts(visit);
                    }
                }
                _ => {}
            }
        }
    }
}
