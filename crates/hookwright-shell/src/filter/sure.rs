//! Lines in which every command and every word is known.
//!
//! Each step returns `None` as soon as something is not.

use std::collections::HashMap;

use super::{Spelling, squeeze};
use crate::{
    Assignment, Branch, Command, Connector, Part, PartKind, RedirectKind, Script, Statement,
    StatementKind, Word, Wrapper,
};

/// A longer value counts as unknown, so that repeated doubling cannot fill the memory.
const MAX_VALUE_LENGTH: usize = 1024;

/// Every way in which the line's commands are tried against a pattern.
pub(super) fn spellings(script: &Script, source: &str, home: &str) -> Option<Vec<Spelling>> {
    let variables = HashMap::from([("HOME".to_owned(), home.to_owned())]);
    let mut reader = Reader { source, variables, spellings: Vec::new() };
    reader.sequence(&script.statements, true)?;
    Some(reader.spellings)
}

struct Reader<'a> {
    source: &'a str,
    variables: HashMap<String, String>,
    spellings: Vec<Spelling>,
}

impl Reader<'_> {
    /// `surely` says that the statements run, and in the line's own shell.
    fn sequence(&mut self, statements: &[Statement], surely: bool) -> Option<()> {
        statements.iter().try_for_each(|statement| self.statement(statement, surely))
    }

    fn statement(&mut self, statement: &Statement, surely: bool) -> Option<()> {
        let surely = surely && !statement.background;
        for redirect in &statement.redirects {
            (redirect.kind != RedirectKind::HereDocument { quoted: false }).then_some(())?;
            self.text(&redirect.target, false)?;
        }
        match &statement.kind {
            StatementKind::Simple(command) => self.command(command, surely),
            StatementKind::AndOr { first, rest } => self.list(first, rest, surely),
            StatementKind::Pipeline(body) | StatementKind::Subshell(body) => {
                self.sequence(body, false)
            }
            StatementKind::If { branches, otherwise } => {
                branches.iter().try_for_each(|branch| self.branch(branch))?;
                self.sequence(otherwise, false)
            }
            StatementKind::While(branch) => {
                self.forget_assigned(statement);
                self.branch(branch)
            }
            StatementKind::For { variable, words, body } => {
                self.texts(words)?;
                self.variables.remove(variable.as_ref()?);
                self.forget_assigned(statement);
                self.sequence(body, false)
            }
            StatementKind::Test(words) => {
                let text = format!("[[ {} ]]", self.texts(words)?.join(" "));
                self.spellings.push(Spelling { text, starts: vec![0] });
                Some(())
            }
            _ => None,
        }
    }

    /// What a member sets is known to those after it for as long as only `&&` joins them.
    fn list(
        &mut self,
        first: &Statement,
        rest: &[(Connector, Statement)],
        surely: bool,
    ) -> Option<()> {
        self.statement(first, surely)?;
        let joined = rest.iter().take_while(|(connector, _)| *connector == Connector::And).count();
        let (joined, others) = rest.split_at(joined);
        joined.iter().try_for_each(|(_, member)| self.statement(member, surely))?;
        joined.iter().for_each(|(_, member)| self.forget_assigned(member));
        others.iter().try_for_each(|(_, member)| self.statement(member, false))
    }

    fn branch(&mut self, branch: &Branch) -> Option<()> {
        self.sequence(&branch.condition, false)?;
        self.sequence(&branch.body, false)
    }

    fn forget_assigned(&mut self, statement: &Statement) {
        statement.walk(&mut |inner| {
            if let Some(command) = inner.command() {
                self.forget_set_by(command);
            }
        });
    }

    fn forget_set_by(&mut self, command: &Command) {
        for assignment in &command.assignments {
            self.variables.remove(&assignment.name);
        }
        match command.name().as_deref() {
            Some("eval" | "source" | ".") => self.variables.retain(|name, _| name == "HOME"),
            Some(
                "export" | "declare" | "typeset" | "local" | "readonly" | "read" | "unset" | "let"
                | "printf" | "getopts" | "mapfile" | "readarray",
            ) => {
                for text in command.words.iter().filter_map(|word| word.parts.first()?.text()) {
                    self.variables.remove(&text[..crate::word::name_length(text)]);
                }
            }
            _ => {}
        }
    }

    fn command(&mut self, command: &Command, surely: bool) -> Option<()> {
        let words = self.texts(&command.words)?;
        let values: Vec<_> = command
            .assignments
            .iter()
            .map(|it| self.text(&it.value, true))
            .collect::<Option<_>>()?;
        self.forget_set_by(command);
        let Some(name) = command.words.first() else {
            let assigned = command.assignments.iter().zip(values).filter(|_| surely);
            assigned.for_each(|(assignment, value)| self.remember(assignment, value));
            return Some(());
        };
        let mut substitutes = false;
        name.walk_parts(&mut |part| substitutes |= matches!(part.kind, PartKind::Substitution(_)));
        if substitutes || name.has_glob() {
            return None;
        }
        let spans = command.assignments.iter().map(|it| &it.span);
        let spans = spans.chain(command.words.iter().map(|word| &word.span));
        let written: Vec<_> = spans.map(|span| &self.source[span.clone()]).collect();
        self.spellings.push(Spelling { text: squeeze(&written.join(" ")), starts: vec![0] });
        self.spellings.push(unwrapped(&words));
        Some(())
    }

    fn remember(&mut self, assignment: &Assignment, value: String) {
        let is_one_word = !value.is_empty()
            && value.len() <= MAX_VALUE_LENGTH
            && !value.contains([' ', '\t', '\n', '*', '?', '[', '$', '`', '~']);
        if is_one_word && !assignment.appends {
            self.variables.insert(assignment.name.clone(), value);
        }
    }

    fn texts(&mut self, words: &[Word]) -> Option<Vec<String>> {
        words.iter().map(|word| self.text(word, false)).collect()
    }

    /// The word without its quotes. A substitution stays as written, and its commands are noted.
    fn text(&mut self, word: &Word, assigned: bool) -> Option<String> {
        if word.has_braces() {
            return None;
        }
        let has_quoted_text =
            word.parts.iter().any(|part| part.quoted && part.text().is_some_and(|t| !t.is_empty()));
        let mut text = String::new();
        for part in &word.parts {
            let written = &self.source[part.span.clone()];
            match &part.kind {
                PartKind::Text(literal) => text += literal,
                PartKind::Tilde(_) => text += written,
                PartKind::Parameter(parameter) if !parameter.braced => {
                    text += self.variables.get(&parameter.name)?;
                }
                PartKind::Arithmetic(expression) if is_on_numbers(expression) => text += written,
                PartKind::Substitution(body) => match here_document_text(part, body) {
                    Some(document) => text += document,
                    None if assigned || (part.quoted && has_quoted_text) => {
                        self.sequence(body, false)?;
                        text += written;
                    }
                    None => return None,
                },
                _ => return None,
            }
        }
        Some(text)
    }
}

fn is_on_numbers(expression: &Word) -> bool {
    expression.literal().is_some_and(|text| !text.contains(|c: char| c.is_alphabetic() || c == '_'))
}

/// The text of `"$(cat <<'EOF' … EOF)"`.
fn here_document_text<'a>(part: &Part, body: &'a [Statement]) -> Option<&'a str> {
    let [statement] = body else { return None };
    let ([cat], [redirect]) = (&*statement.command()?.words, &*statement.redirects) else {
        return None;
    };
    let is_text = part.quoted
        && cat.bare() == Some("cat")
        && statement.command()?.assignments.is_empty()
        && redirect.kind == RedirectKind::HereDocument { quoted: true };
    Some(redirect.target.parts.first()?.text().filter(|_| is_text)?.trim_end_matches('\n'))
}

/// The words joined, starting at the first and behind each wrapper.
fn unwrapped(words: &[String]) -> Spelling {
    let squeezed: Vec<_> = words.iter().map(|word| squeeze(word)).collect();
    let (mut starts, mut index, mut offset) = (Vec::new(), 0, 0);
    while let Some(name) = words.get(index) {
        starts.push(offset);
        let Some(wrapper) = Wrapper::named(name).filter(|wrapper| wrapper.in_rules) else { break };
        let next = index + 1 + wrapper.split(&words[index + 1..]).command;
        offset += squeezed[index..next].iter().map(|word| word.len() + 1).sum::<usize>();
        index = next;
    }
    Spelling { text: squeezed.join(" "), starts }
}
