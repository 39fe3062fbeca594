//! What a shell word comes to, as far as that can be told without running anything.

use std::path::Path;

use hookwright_code::shell::{
    Command, Connector, Parameter, Part, PartKind, Statement, StatementKind, Word,
};

use super::scope::{Scope, UNKNOWN};
use super::search::Search;
use hookwright_base::files;

/// The longest value that a variable may give. It stops `A=$A$A` from doubling for ever.
pub(super) const MAX_VALUE: usize = 4096;
/// The most words that `"$@"` may give, for the same reason.
const MAX_ARGUMENTS: usize = 32;

/// The one statement of a word that is nothing but `$(…)` or `<(…)`.
pub(super) fn only_substitution(word: &Word) -> Option<&Statement> {
    match only_part(word)? {
        PartKind::Substitution(body) | PartKind::Process(body) => body.first(),
        _ => None,
    }
}

fn only_part(word: &Word) -> Option<&PartKind> {
    let mut parts = word.parts.iter().filter(|part| part.text() != Some(""));
    parts.next().filter(|_| parts.next().is_none()).map(|part| &part.kind)
}

impl Search<'_> {
    /// A command's words. A name such as `$RUN`, set to `uv run`, is split.
    pub(super) fn arguments(&mut self, command: &Command, scope: &Scope) -> Vec<String> {
        let mut words = Vec::new();
        for word in &command.words {
            match only_part(word) {
                Some(PartKind::Parameter(all)) if all.name == "@" && all.is_plain() => {
                    let given = scope.arguments.iter().take(MAX_ARGUMENTS);
                    self.charge(given.clone().map(String::len).sum());
                    self.step(|_| words.extend(given.cloned()));
                }
                _ => words.push(self.expand(word, scope)),
            }
        }
        let first = command.words.first().map(|word| word.parts.as_slice());
        if let Some([Part { kind: PartKind::Parameter(_), quoted: false, .. }]) = first
            && !words.is_empty()
        {
            let name = words.remove(0);
            words.splice(..0, name.split_whitespace().map(str::to_owned));
        }
        words
    }

    /// The word's text, with [`UNKNOWN`] for each part that cannot be told. Commands in it are followed.
    pub(super) fn expand(&mut self, word: &Word, scope: &Scope) -> String {
        let part = |part: &Part| match &part.kind {
            PartKind::Text(text) | PartKind::AnsiC(text) => Some(text.clone()),
            PartKind::Tilde(user) => scope.get("HOME").filter(|_| user.is_empty()).map(Into::into),
            PartKind::Parameter(parameter) => {
                let value = self.step(|search| search.parameter(parameter, scope));
                value.filter(|value| value.len() <= MAX_VALUE)
            }
            PartKind::Substitution(body) | PartKind::Process(body) => self.step(|search| {
                let mut inner = scope.clone();
                search.statements(body, &mut inner);
                let output = search.output(body.last()?, &inner);
                output.filter(|_| matches!(part.kind, PartKind::Substitution(_)))
            }),
            PartKind::Arithmetic(_) | PartKind::Array(_) => None,
        };
        let texts = word.parts.iter().map(part).map(|text| text.unwrap_or_else(|| UNKNOWN.into()));
        let text = String::from_iter(texts);
        self.charge(text.len());
        text
    }

    fn parameter(&mut self, parameter: &Parameter, scope: &Scope) -> Option<String> {
        let value = match parameter.name.as_str() {
            _ if parameter.prefix.is_some() => None,
            "BASH_SOURCE" => scope.file.as_deref().and_then(Path::to_str),
            "PWD" => scope.cwd.to_str(),
            name => scope.get(name),
        };
        let operand = self.expand(&parameter.operand, scope);
        match (parameter.operator, value) {
            (":-" | "-" | ":=" | "=", None | Some("" | UNKNOWN)) => Some(operand),
            ("" | ":-" | "-" | ":=" | "=" | ":?" | "?", value) => value.map(Into::into),
            ("%", Some(value)) if operand == "/*" => Some(value.rsplit_once('/')?.0.into()),
            ("%", Some(value)) if !operand.contains(['*', '?', '[']) => {
                Some(value.strip_suffix(&operand).unwrap_or(value).into())
            }
            _ => None,
        }
    }

    /// What the usual ways to find a directory or a program print.
    fn output(&mut self, statement: &Statement, scope: &Scope) -> Option<String> {
        if let StatementKind::AndOr { first, rest } = &statement.kind {
            let on_success = rest.iter().take_while(|(connector, _)| *connector == Connector::And);
            let last = on_success.last().map_or(&**first, |(_, last)| last);
            return self.output(last, scope).or_else(|| self.output(&rest.last()?.1, scope));
        }
        let words = self.arguments(statement.command()?, scope);
        let (name, arguments) = words.split_first()?;
        let has = |word: &str| arguments.iter().any(|argument| argument == word);
        let operand = arguments.last().filter(|it| !it.starts_with('-') && !it.contains(UNKNOWN));
        let text = |path: &Path| path.to_str().map(str::to_owned);
        match name.rsplit('/').next()? {
            "pwd" if has("-P") => text(&self.resolve_links(&scope.cwd)),
            "pwd" => text(&scope.cwd),
            "dirname" => Some(operand?.rsplit_once('/').map_or(".", |(above, _)| above).into()),
            "readlink" | "greadlink" | "realpath" => {
                text(&self.resolve_links(&scope.cwd.join(operand?)))
            }
            "git" if has("--show-toplevel") => {
                let root = scope.cwd.ancestors().find(|directory| directory.join(".git").exists());
                text(root.unwrap_or(self.project))
            }
            "echo" | "printf" | "which" => operand.cloned(),
            "command" if has("-v") => operand.cloned(),
            _ => None,
        }
    }

    fn resolve_links(&self, path: &Path) -> std::path::PathBuf {
        self.as_named(files::real_path(path))
    }
}
