//! Reads shell code by its syntax tree: which statements run when, and where their streams lead.

mod builtins;
mod programs;
mod words;

use std::collections::{HashMap, HashSet};

use hookwright_shell::{
    Branch, Connector, Redirect, RedirectKind, Script, Statement, StatementKind,
};

use super::facts::{Act, BlockId, Condition, Facts, Status, Stream, Wiring};
use super::secrets::is_secret_file;
use super::value::{Bindings, Taint, Value};

/// What a command reads.
#[derive(Clone, Debug)]
enum Stdin {
    /// The hook's own stdin, which can be read once.
    Hook,
    Piped(Value),
    /// A here-document or here-string.
    Here(Value, hookwright_shell::Span),
}

/// The circumstances of a statement.
#[derive(Clone, Debug)]
struct Flow {
    stdin: Stdin,
    stdout: Stream,
    /// The file that stdout goes to.
    file: Option<String>,
    block: BlockId,
    status: Status,
    /// What becomes of the status of the subshell that it is in.
    subshell: Option<Status>,
    /// Whether something else is done if it fails.
    has_fallback: bool,
}

impl Flow {
    fn with(&self, status: Status) -> Self {
        Self { status: self.status.then(status), ..self.clone() }
    }

    fn forked(&self) -> Self {
        Self { subshell: Some(self.status), ..self.clone() }
    }

    fn captured(&self) -> Self {
        Self { stdout: Stream::Elsewhere, file: None, ..self.forked() }
    }

    fn wiring(&self) -> Wiring {
        let gets_input = match &self.stdin {
            Stdin::Hook => true,
            Stdin::Piped(value) | Stdin::Here(value, _) => value.is_input,
        };
        Wiring { gets_input, is_heard: self.stdout == Stream::Stdout, status: self.status }
    }
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    facts: Facts,
    variables: Bindings,
    functions: HashSet<&'a str>,
    /// Where the contents of the files that the code has written came from.
    files: HashMap<String, Taint>,
    /// Whether it can reach the network, so that it matters what is a secret.
    can_send: bool,
    /// Whether a failure ends it, as after `set -e`.
    stops_on_error: bool,
    /// Whether it looks at the status of every stage of a pipeline.
    minds_pipes: bool,
    /// Whether it has tested for a file or a program.
    has_probed: bool,
    has_moved: bool,
    /// Whether `exec` has redirected its streams.
    is_rewired: bool,
    /// How many tests of the agent's text against a pattern it has made.
    matches: usize,
}

pub fn read(script: &Script, text: &str) -> Facts {
    let can_send = programs::SENDERS.split(' ').any(|sender| text.contains(sender));
    let stops_on_error =
        text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains(" -e"));
    let minds_pipes = text.contains("pipefail") || text.contains("PIPESTATUS");
    let mut reader = Reader { text, can_send, stops_on_error, minds_pipes, ..Reader::default() };
    let flow = Flow {
        stdin: Stdin::Hook,
        stdout: Stream::Stdout,
        file: None,
        block: BlockId::default(),
        status: Status::Passed,
        subshell: None,
        has_fallback: false,
    };
    reader.list(&script.statements, &flow);
    let mut facts = reader.facts;
    facts.variables.retain(|read| !facts.defined.contains(&read.name));
    if script.problem.is_some() {
        // The commands are all there, but not which of them run.
        facts.steps.clear();
        facts.lost_exits.clear();
    }
    facts
}

impl<'a> Reader<'a> {
    /// Reads statements in order, and returns what they print.
    fn list(&mut self, statements: &'a [Statement], flow: &Flow) -> Value {
        let mut printed = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            let status = match statements.get(index + 1).map(|next| self.source(next)) {
                None => Status::Passed,
                Some("exit" | "exit $?") => Status::Passed,
                Some(next)
                    if self.stops_on_error
                        || next.contains("$?")
                        || next.contains("PIPESTATUS") =>
                {
                    Status::Examined
                }
                Some(_) => Status::Lost,
            };
            printed.push(self.statement(statement, &flow.with(status)));
        }
        Value::join(&printed, "")
    }

    fn source(&self, statement: &Statement) -> &'a str {
        self.text.get(statement.span.clone()).unwrap_or_default()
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
                let taint = Value::taint_of(&self.words(words, flow));
                variable.iter().for_each(|name| self.set(name, Value::tainted(taint), flow));
                self.branch(body, false, flow)
            }
            StatementKind::Case { subject, arms } => {
                let tests_input = self.word(subject, flow).taint.has(Taint::INPUT);
                let is_pattern = |word: &hookwright_shell::Word| {
                    !matches!(word.literal().as_deref(), Some("" | "*" | "null"))
                };
                let printed = arms.iter().map(|arm| {
                    self.branch(&arm.body, tests_input && arm.patterns.iter().any(is_pattern), flow)
                });
                Value::tainted(Value::taint_of(&Vec::from_iter(printed)))
            }
            StatementKind::Function { name, body } => self.function(name, body, flow),
            StatementKind::Test(words) => self.test(words, flow),
            StatementKind::Arithmetic(word) => {
                self.word(word, flow);
                Value::text("")
            }
        }
    }

    fn redirect(&mut self, redirect: &'a Redirect, outer: &Flow, flow: &mut Flow) {
        let target = self.word(&redirect.target, outer);
        match (redirect.kind, redirect.descriptor) {
            (RedirectKind::HereString | RedirectKind::HereDocument { .. }, None) => {
                flow.stdin = Stdin::Here(target, redirect.target.span.clone());
            }
            (RedirectKind::Read, None | Some(0)) if target.text != "/dev/stdin" => {
                flow.stdin = Stdin::Piped(self.contents(&target));
            }
            (
                RedirectKind::Read | RedirectKind::HereString | RedirectKind::HereDocument { .. },
                _,
            ) => {}
            (RedirectKind::DuplicateInput | RedirectKind::ReadWrite, _) => {
                flow.stdin = Stdin::Piped(Value::unknown())
            }
            (kind, None | Some(1)) => match (kind, target.text.as_str()) {
                (RedirectKind::DuplicateOutput, "1") | (_, "/dev/stdout") => {}
                (RedirectKind::DuplicateOutput, "2") | (_, "/dev/stderr") => {
                    flow.stdout = Stream::Stderr
                }
                _ => {
                    (flow.stdout, flow.file) =
                        (Stream::Elsewhere, Some(self.file_key(&target, &redirect.target)))
                }
            },
            _ => {}
        }
    }

    /// What reading the file of this name gives. The name of a `<(…)` carries that itself.
    fn contents(&self, name: &Value) -> Value {
        let written =
            self.files.get(name.text.trim_start_matches("./")).copied().unwrap_or_default();
        let is_secret = self.can_send && is_secret_file(&name.text);
        let secret = if is_secret { Taint::SECRET } else { Taint::default() };
        Value::tainted(written | secret | name.taint.without(Taint::INPUT))
    }

    fn pipeline(&mut self, stages: &'a [Statement], flow: &Flow) -> Value {
        let Some((last, feeders)) = stages.split_last() else { return Value::text("") };
        let is_kept = self.minds_pipes;
        let mut stdin = flow.stdin.clone();
        for stage in feeders {
            let feeding =
                flow.with(if is_kept { Status::Examined } else { Status::Lost }).captured();
            stdin = Stdin::Piped(self.statement(stage, &Flow { stdin, ..feeding }));
        }
        self.statement(last, &Flow { stdin, ..flow.forked() })
    }

    fn and_or(
        &mut self,
        first: &'a Statement,
        rest: &'a [(Connector, Statement)],
        flow: &Flow,
    ) -> Value {
        let members = std::iter::once(first).chain(rest.iter().map(|(_, member)| member));
        let last_or = rest.iter().rposition(|(connector, _)| *connector == Connector::Or);
        let is_idle = |it: &str| matches!(it, "true" | ":" | "exit 0") || it.starts_with("echo ");
        let swallows =
            last_or.is_some_and(|at| at + 1 == rest.len() && is_idle(self.source(&rest[at].1)));
        let (mut block, matches, mut printed) = (flow.block, self.matches, Vec::new());
        for (index, member) in members.enumerate() {
            if index > 0 {
                // `a && b && c` nests, but what follows `||` does not depend on the member before it.
                let parent = if rest[index - 1].0 == Connector::And && index < 8 {
                    block
                } else {
                    flow.block
                };
                block = self.open(parent, self.matches > matches);
            }
            let has_fallback = last_or.is_some_and(|at| at >= index);
            let status = match has_fallback {
                true if swallows => Status::Lost,
                true => Status::Examined,
                false => Status::Passed,
            };
            let has_fallback = has_fallback || flow.has_fallback;
            printed
                .push(self.statement(member, &Flow { block, has_fallback, ..flow.with(status) }));
        }
        let inputs = printed.iter().filter(|value| !value.text.is_empty());
        // As in `$(cat 2>/dev/null || echo '{}')`.
        let is_input = inputs.take(1).any(|value| value.is_input);
        Value { is_input, ..Value::tainted(Value::taint_of(&printed)) }
    }

    fn branches(
        &mut self,
        branches: &'a [Branch],
        otherwise: &'a [Statement],
        flow: &Flow,
    ) -> Value {
        let mut printed = Vec::new();
        for (index, Branch { condition, body }) in branches.iter().enumerate() {
            let block = if index == 0 { flow.block } else { self.open(flow.block, false) };
            let matches = self.matches;
            self.list(
                condition,
                &Flow { block, has_fallback: true, ..flow.with(Status::Examined) },
            );
            printed.push(self.branch(
                body,
                self.matches > matches,
                &Flow { block, ..flow.clone() },
            ));
        }
        printed.push(self.branch(otherwise, false, flow));
        Value::tainted(Value::taint_of(&printed))
    }

    fn branch(&mut self, body: &'a [Statement], input_matches: bool, flow: &Flow) -> Value {
        let block = self.open(flow.block, input_matches);
        Value::tainted(self.list(body, &Flow { block, ..flow.clone() }).taint)
    }

    fn open(&mut self, parent: BlockId, input_matches: bool) -> BlockId {
        self.facts
            .open(parent, if input_matches { Condition::InputMatches } else { Condition::Other })
    }

    fn function(&mut self, name: &'a str, body: &'a Statement, flow: &Flow) -> Value {
        self.functions.insert(name);
        self.facts.defined.insert(name.to_owned());
        let block = self.facts.open(flow.block, Condition::Called);
        let stdin =
            if name == "main" { flow.stdin.clone() } else { Stdin::Piped(Value::unknown()) };
        // What is called inside `$(…)` prints for its caller.
        let is_captured = self.functions.len() > 256 || self.text.contains(&format!("$({name}"));
        let stdout = if is_captured { Stream::Elsewhere } else { flow.stdout };
        self.statement(
            body,
            &Flow { block, stdin, stdout, status: Status::Examined, ..flow.clone() },
        );
        Value::text("")
    }

    /// Reads a command's stdin to its end.
    fn consume(&mut self, statement: &Statement, flow: &Flow) -> Value {
        match &flow.stdin {
            Stdin::Hook if self.is_rewired => Value::unknown(),
            Stdin::Hook => {
                self.facts.step(Act::ReadInput, &statement.span, flow.block);
                Value::input()
            }
            Stdin::Piped(value) | Stdin::Here(value, _) => value.clone(),
        }
    }

    fn print(&mut self, value: Value, statement: &Statement, flow: &Flow) -> Value {
        let act =
            if self.is_rewired { Act::Call } else { Act::Print(flow.stdout, value.text.clone()) };
        self.facts.step(act, &statement.span, flow.block);
        value
    }
}
