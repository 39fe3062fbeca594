//! Lines in which every command and every word is known.
//!
//! The rules copy those of Claude Code, as recorded from it. Each step returns `None` as soon as
//! the client would not be sure.

use super::odd::may_expand;
use super::spelling::Spelling;
use super::variables::{FilterValue, SureVariables, is_special, sets_special};
use crate::shell::{
    Arguments, Assignment, Branch, Command, Connector, Part, PartKind, Redirect, RedirectKind,
    Script, Statement, StatementKind, Word, is_declaration, is_name,
};

/// Every way in which the line's commands are tried against a pattern.
pub(super) fn spellings(script: &Script, source: &str, home: &str) -> Option<Vec<Spelling>> {
    let mut line = SureLine { source, variables: SureVariables::new(home), spellings: Vec::new() };
    script.statements.iter().try_for_each(|statement| line.statement(statement, true))?;
    Some(line.spellings)
}

/// Where a word is, which decides what may be unknown in it.
#[derive(Clone, Copy, PartialEq)]
enum WordPlace {
    Argument,
    Assignment,
    LoopList,
    File,
}

struct SureLine<'a> {
    source: &'a str,
    variables: SureVariables,
    spellings: Vec<Spelling>,
}

impl SureLine<'_> {
    /// `surely` says that the statement runs, and in the line's own shell.
    fn statement(&mut self, statement: &Statement, surely: bool) -> Option<()> {
        let surely = surely && !statement.background;
        for redirect in &statement.redirects {
            self.redirect(redirect, statement.command()?)?;
        }
        match &statement.kind {
            StatementKind::Simple(command) => self.command(command, surely),
            StatementKind::AndOr { first, rest } => self.list(first, rest, surely),
            StatementKind::Pipeline(stages) => self.body(stages),
            StatementKind::Subshell(body) => self.subshell(body),
            StatementKind::If { branches, otherwise } => {
                branches.iter().try_for_each(|branch| self.branch(branch))?;
                self.body(otherwise)
            }
            StatementKind::While(branch) => {
                self.variables.forget_set_in(statement);
                self.branch(branch)
            }
            StatementKind::For { variable, words, body } => {
                let variable = variable.as_ref()?;
                let is_select = self.source[statement.span.clone()].starts_with("select");
                require(!is_select && is_name(variable) && !is_special(variable))?;
                self.texts(words, WordPlace::LoopList)?;
                self.variables.forget(variable);
                self.variables.forget_set_in(statement);
                self.body(body)
            }
            StatementKind::Test(words) => {
                let words = self.texts(words, WordPlace::Argument)?;
                self.spellings.push(Spelling::whole(&format!("[[ {} ]]", words.join(" "))));
                Some(())
            }
            _ => None,
        }
    }

    fn body(&mut self, statements: &[Statement]) -> Option<()> {
        require(statements.iter().all(|statement| !statement.background))?;
        statements.iter().try_for_each(|statement| self.statement(statement, false))
    }

    /// Claude Code does not follow a `;` between parentheses.
    fn subshell(&mut self, statements: &[Statement]) -> Option<()> {
        require(
            statements.iter().all(|statement| !self.after(statement.span.end).starts_with(';')),
        )?;
        self.body(statements)
    }

    fn branch(&mut self, branch: &Branch) -> Option<()> {
        self.body(&branch.condition)?;
        self.body(&branch.body)
    }

    /// What a member sets is known to those after it for as long as only `&&` joins them.
    fn list(
        &mut self,
        first: &Statement,
        rest: &[(Connector, Statement)],
        surely: bool,
    ) -> Option<()> {
        let mut redirects = rest.iter().flat_map(|(_, member)| &member.redirects);
        require(
            !redirects.any(|redirect| matches!(redirect.kind, RedirectKind::HereDocument { .. })),
        )?;
        self.statement(first, surely)?;
        let joined = rest.iter().take_while(|(connector, _)| *connector == Connector::And).count();
        let (joined, others) = rest.split_at(joined);
        joined.iter().try_for_each(|(_, member)| self.statement(member, surely))?;
        for (_, member) in joined {
            self.variables.forget_set_in(member);
        }
        others.iter().try_for_each(|(_, member)| self.statement(member, false))
    }

    /// A redirection must come before or after all the words, and a here-document must end its line.
    fn redirect(&mut self, redirect: &Redirect, command: &Command) -> Option<()> {
        let before = command.words.partition_point(|word| word.span.start < redirect.span.start);
        require(before == 0 || before == command.words.len())?;
        require(command.name().as_deref() != Some("["))?;
        match redirect.kind {
            RedirectKind::HereDocument { quoted } => {
                require(quoted && self.after(redirect.span.end).starts_with('\n'))
            }
            RedirectKind::HereString => self.value(&redirect.target, WordPlace::Argument).map(drop),
            RedirectKind::ReadWrite => None,
            _ => require(self.value(&redirect.target, WordPlace::File)?.text != "-"),
        }
    }

    /// The source from the first character at or after `offset` that is not blank.
    fn after(&self, offset: usize) -> &str {
        self.source[offset..].trim_start_matches([' ', '\t'])
    }

    fn command(&mut self, command: &Command, surely: bool) -> Option<()> {
        let name = command.name().unwrap_or_default();
        let mut words = Vec::new();
        let mut assigned = Vec::new();
        for assignment in &command.assignments {
            let value = self.assigned(assignment)?;
            // Before a command's name it holds for that command alone.
            if command.words.is_empty() {
                require(!is_special(&assignment.name))?;
                assigned.push((assignment.clone(), value));
            }
        }
        for word in &command.words {
            if is_declaration(&name)
                && let Some(assignment) = word.to_assignment()
            {
                let value = self.assigned(&assignment)?;
                words.push(format!("{}={}", assignment.name, value.text));
                // Outside a function, `local` sets nothing.
                if name != "local" {
                    assigned.push((assignment, value));
                }
            } else {
                let value = self.value(word, WordPlace::Argument)?;
                require(!words.is_empty() || (value.is_known && !word.has_glob()))?;
                words.push(value.text);
            }
        }
        self.variables.forget_set_by(command);
        for (assignment, value) in assigned {
            if surely && !assignment.appends {
                self.variables.set(&assignment.name, value);
            }
        }
        if let Some((name, arguments)) = words.split_first() {
            require(!evaluates(name, arguments) && !sets_special(name, arguments))?;
            let spans = command.assignments.iter().map(|assignment| &assignment.span);
            let spans = spans.chain(command.words.iter().map(|word| &word.span));
            let written: Vec<_> = spans.map(|span| &self.source[span.clone()]).collect();
            self.spellings.push(Spelling::whole(&written.join(" ")));
            self.spellings.push(Spelling::unwrapped(&words));
        }
        Some(())
    }

    fn assigned(&mut self, assignment: &Assignment) -> Option<FilterValue> {
        let target = self.source[assignment.span.clone()].split('=').next()?;
        let written = &self.source[assignment.value.span.clone()];
        let has_tilde = written.starts_with('~') || written.contains(":~");
        require(assignment.name != "IFS" && !target.contains('[') && !has_tilde)?;
        self.value(&assignment.value, WordPlace::Assignment)
    }

    fn texts(&mut self, words: &[Word], place: WordPlace) -> Option<Vec<String>> {
        words.iter().map(|word| Some(self.value(word, place)?.text)).collect()
    }

    /// The word without its quotes. The commands of a substitution are noted.
    ///
    /// An unknown part must be quoted beside at least two characters of text, or else be all of
    /// an assigned value or of a word in a loop's list.
    fn value(&mut self, word: &Word, place: WordPlace) -> Option<FilterValue> {
        require(!may_expand(word))?;
        let is_whole = matches!(word.parts.as_slice(), [only] if !only.quoted);
        let takes_any = is_whole && place == WordPlace::Assignment;
        let mut whole = FilterValue { text: String::new(), is_known: true };
        let mut quoted_text = String::new();
        for part in &word.parts {
            let value = self.part(part)?;
            let fits = match (&part.kind, part.quoted) {
                (PartKind::Parameter(_), false) => {
                    takes_any || (value.is_one_word() && place != WordPlace::File)
                }
                (PartKind::Substitution(_), false) => {
                    takes_any || (is_whole && place == WordPlace::LoopList)
                }
                (PartKind::Substitution(_), true) if place == WordPlace::Assignment => {
                    value.is_known
                }
                (PartKind::Arithmetic(_), _) => place != WordPlace::File,
                _ => value.is_known || place != WordPlace::File,
            };
            require(fits)?;
            if part.quoted && value.is_known {
                quoted_text += &value.text;
            }
            whole.text += &value.text;
            whole.is_known &= value.is_known;
        }
        let has_text = quoted_text.chars().count() > 1 && !quoted_text.trim().is_empty();
        (whole.is_known || is_whole || has_text).then_some(whole)
    }

    fn part(&mut self, part: &Part) -> Option<FilterValue> {
        let written = &self.source[part.span.clone()];
        let (text, is_known) = match &part.kind {
            PartKind::Text(text) => (text.as_str(), true),
            PartKind::Tilde(_) => (written, true),
            PartKind::Arithmetic(expression) if is_on_numbers(expression) => {
                (written, !part.quoted)
            }
            PartKind::Parameter(parameter) if !parameter.braced => {
                // In zsh these would start a modifier or a subscript.
                let rest = &self.source[part.span.end..];
                require(!rest.starts_with([':', '[']) || rest.starts_with(":/"))?;
                return self.variables.get(&parameter.name);
            }
            PartKind::Substitution(body) => match here_document_text(part, body) {
                Some(document) => (document, true),
                None => {
                    require(!body.iter().filter_map(Statement::command).any(is_only_redirection))?;
                    self.subshell(body)?;
                    (written, false)
                }
            },
            _ => return None,
        };
        Some(FilterValue { text: text.into(), is_known })
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// Whether a builtin may take its arguments as more than text.
fn evaluates(name: &str, arguments: &[String]) -> bool {
    let has_only = |harmless: &[&str]| {
        Arguments::read(arguments, &[]).options.iter().all(|(option, _)| harmless.contains(option))
    };
    match name {
        "declare" | "local" | "typeset" => !has_only(&["f", "p", "r", "x"]),
        "export" => !has_only(&["f", "n", "p"]),
        "[" | "test" => arguments.iter().any(|word| word == "-o"),
        _ => false,
    }
}

fn is_only_redirection(command: &Command) -> bool {
    command.words.is_empty() && command.assignments.is_empty()
}

fn is_on_numbers(expression: &Word) -> bool {
    let is_plain = |c: char| c.is_ascii_digit() || " !#%&()*+,-/:<=>?^|~".contains(c);
    expression.literal().is_some_and(|text| text.chars().all(is_plain))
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
    require(is_text)?;
    Some(redirect.target.parts.first()?.text()?.trim_end_matches('\n'))
}
