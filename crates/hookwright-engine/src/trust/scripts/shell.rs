//! Follows shell code in order, keeping track of its variables and directory.

use std::path::Path;

use hookwright_code::shell::{Command, RedirectKind, Statement, StatementKind, Word};

use super::programs::Feed;
use super::scope::{Scope, UNKNOWN};
use super::search::Search;
use super::{Language, Usage};
use hookwright_base::text::{BOM, wildcard_matches};

impl Search<'_> {
    pub(super) fn shell_text(&mut self, text: &str, scope: &mut Scope) {
        self.charge(text.len());
        let text = text.trim_start_matches(BOM);
        let Some(script) = self.step(|_| Some(hookwright_code::shell::parse(text))) else { return };
        self.statements(&script.statements, scope);
        // A function may use variables that are set between its definition and its call.
        for statement in &script.statements {
            if let StatementKind::Function { body, .. } = &statement.kind {
                self.statement(body, None, &mut scope.clone());
            }
        }
    }

    pub(super) fn statements(&mut self, statements: &[Statement], scope: &mut Scope) {
        statements.iter().for_each(|statement| self.statement(statement, None, scope));
    }

    fn statement(&mut self, statement: &Statement, piped: Option<Feed>, scope: &mut Scope) {
        // It may copy the directory and the table of variables.
        self.charge(scope.cwd.as_os_str().len() + scope.variables.len() * size_of::<usize>());
        self.step(|search| match &statement.kind {
            StatementKind::Simple(command) => {
                let feed = search.redirected_input(statement, scope).or(piped);
                search.simple(command, feed, scope);
            }
            StatementKind::Pipeline(stages) => {
                let mut piped = piped;
                for stage in stages {
                    search.statement(stage, piped, &mut scope.clone());
                    piped = search.printed_file(stage, scope).map(Feed::File);
                }
            }
            StatementKind::Subshell(body) => search.statements(body, &mut scope.clone()),
            StatementKind::Function { body, .. } => {
                search.statement(body, None, &mut scope.clone());
            }
            StatementKind::For { variable: Some(variable), words, body } => {
                let values = words.iter().flat_map(|word| search.matches(word, scope));
                for value in Vec::from_iter(values) {
                    scope.set(variable, value);
                    search.statements(body, scope);
                }
            }
            _ => {
                statement.words().into_iter().for_each(|word| drop(search.expand(word, scope)));
                statement.children().into_iter().for_each(|it| search.statement(it, None, scope));
            }
        });
    }

    fn redirected_input(&mut self, statement: &Statement, scope: &Scope) -> Option<Feed> {
        let feeds = statement.redirects.iter().filter_map(|redirect| {
            let target = self.expand(&redirect.target, scope);
            match redirect.kind {
                RedirectKind::Read => Some(Feed::File(target)),
                RedirectKind::HereString | RedirectKind::HereDocument { .. } => {
                    Some(Feed::Text(target))
                }
                _ => None,
            }
        });
        feeds.last()
    }

    /// The file that `cat FILE` or `< FILE` prints.
    pub(super) fn printed_file(&mut self, statement: &Statement, scope: &Scope) -> Option<String> {
        let command = statement.command()?;
        let word = match (command.words.as_slice(), statement.redirects.as_slice()) {
            ([_, file], _) if command.name()? == "cat" => file,
            ([], [redirect]) if redirect.kind == RedirectKind::Read => &redirect.target,
            _ => return None,
        };
        Some(self.expand(word, scope))
    }

    fn simple(&mut self, command: &Command, feed: Option<Feed>, scope: &mut Scope) {
        let words = self.arguments(command, scope);
        let Some((name, arguments)) = words.split_first() else {
            return self.assign(command, scope);
        };
        let mut own = scope.clone();
        self.assign(command, &mut own);
        let operand = arguments.iter().find(|word| !word.starts_with('-'));
        let substituted = || command.words.iter().find_map(super::words::only_substitution);
        match (name.as_str(), operand) {
            ("cd" | "pushd", Some(directory)) => scope.enter(directory),
            ("export" | "local" | "readonly" | "declare" | "typeset", _) => {
                let pairs = arguments.iter().filter_map(|word| word.split_once('='));
                pairs.for_each(|(name, value)| scope.set(name, value));
            }
            ("." | "source", Some(file)) if file != UNKNOWN => {
                self.add(file, Usage::Sourced, Some(Language::Shell), scope);
            }
            ("." | "source" | "eval", _) => {
                match substituted().and_then(|inner| self.printed_file(inner, scope)) {
                    Some(file) => self.add(file, Usage::Sourced, Some(Language::Shell), scope),
                    None => self.shell_text(&arguments.join(" "), scope),
                }
            }
            ("shift", count) => {
                let count = count.and_then(|count| count.parse().ok()).unwrap_or(1);
                scope.arguments = scope.arguments.get(count..).unwrap_or_default().into();
            }
            ("trap", Some(action)) => self.shell_text(action, &mut own),
            _ => {
                // As in `sh -c "$(cat FILE)"`, where the code itself comes out as unknown.
                let file = substituted().and_then(|inner| self.printed_file(inner, scope));
                self.program(&words, file.map(Feed::File).or(feed), &mut own);
            }
        }
    }

    fn assign(&mut self, command: &Command, scope: &mut Scope) {
        for assignment in &command.assignments {
            let value = self.expand(&assignment.value, scope);
            scope.set(&assignment.name, value);
        }
    }

    /// The paths that a word's glob matches in its last part, or else the word.
    fn matches(&mut self, word: &Word, scope: &Scope) -> Vec<String> {
        let text = self.expand(word, scope);
        let (directory, pattern) = text.rsplit_once('/').unwrap_or((".", &text));
        if !word.has_glob() {
            return vec![text];
        }
        let fits = |path: &Path| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
            wildcard_matches(pattern, name).then(|| format!("{directory}/{name}"))
        };
        let entries = self.entries(&scope.cwd.join(directory));
        let found = Vec::from_iter(entries.iter().filter_map(|path| fits(path)));
        if found.is_empty() { vec![UNKNOWN.into()] } else { found }
    }
}
