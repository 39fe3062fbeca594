//! The constructs that both languages have: branches, loops, exceptions and ways out.

use hookwright_code::script::{Kind, Token, Tokens, split_once, trim};
use hookwright_engine::config::Span;

use super::{ScriptReader, span_of};
use crate::code::facts::{Fate, Hazard, Sink};
use crate::code::graph::{Act, Enclosure, Path, Status};
use crate::code::question::{Question, Test};
use crate::code::value::{Form, Taint, Value};

impl<'t> ScriptReader<'t> {
    /// Reads code that only these paths lead into, and sets aside the paths that come out of it.
    pub(super) fn arm(
        &mut self,
        paths: Vec<Path>,
        span: &Span,
        read: impl FnOnce(&mut Self),
    ) -> Vec<Path> {
        self.record.graph.enter(paths, span);
        self.variables.enter_arm();
        self.nested(read);
        self.variables.leave_arm();
        self.record.graph.take()
    }

    /// Reads code that runs if a question has the answer yes, and goes on either way.
    pub(super) fn maybe(&mut self, question: Question, span: &Span, read: impl FnOnce(&mut Self)) {
        let skipped = self.record.graph.take();
        self.record.graph.resume(skipped.clone());
        self.record.graph.add(Act::Branch(Test::yes(question)), span);
        let entered = self.record.graph.take();
        let finished = self.arm(entered, span, read);
        self.record.graph.resume(skipped);
        self.record.graph.resume(finished);
    }

    /// Reads the body of a loop.
    pub(super) fn repeat(&mut self, span: &Span, read: impl FnOnce(&mut Self)) {
        self.record.graph.open(Enclosure::Loop);
        self.maybe(Question::Other, span, read);
        self.record.graph.close_and_resume();
    }

    /// Reads the `names in collection` of a loop or a comprehension.
    pub(super) fn iterate(&mut self, head: Tokens<'t>) {
        let halves = split_once(head, "of").or_else(|| split_once(head, "in"));
        let Some((names, collection)) = halves else {
            for part in head.split(|token| token.word() == ";") {
                self.simple(trim(part));
            }
            return;
        };
        let items = self.expression(collection);
        let item = self.item_of(&items, &span_of(collection));
        self.bind(names, &item);
    }

    /// What going through a collection gives each time.
    pub(super) fn item_of(&mut self, items: &Value, span: &Span) -> Value {
        match &items.form {
            _ if items.is_stdin() => self.read_stdin(span),
            Form::Input => items.clone(),
            _ => Value::tainted(items.taint),
        }
    }

    /// Reads the body of a `try`. The paths go on from its end, and those that lead to its handlers
    /// are returned.
    pub(super) fn attempt(&mut self, read: impl FnOnce(&mut Self)) -> Vec<Path> {
        // Anything in it may throw, which is taken to happen before it has done anything.
        let mut thrown = self.record.graph.take();
        self.record.graph.resume(thrown.clone());
        self.record.graph.open(Enclosure::Try);
        self.try_depth += 1;
        self.nested(read);
        self.try_depth -= 1;
        thrown.extend(self.record.graph.close());
        thrown
    }

    /// Reads a handler of exceptions, whose paths then join the others.
    pub(super) fn handle(&mut self, thrown: Vec<Path>, span: &Span, read: impl FnOnce(&mut Self)) {
        let others = self.record.graph.take();
        self.record.graph.resume(thrown);
        self.record.graph.add(Act::Branch(Test::yes(Question::Throws)), span);
        let entered = self.record.graph.take();
        let finished = self.arm(entered, span, read);
        self.record.graph.resume(others);
        self.record.graph.resume(finished);
    }

    /// Reads a statement that holds no others.
    pub(super) fn simple(&mut self, tokens: Tokens<'t>) {
        let Some((first, rest)) = tokens.split_first() else { return };
        let span = span_of(tokens);
        match first.word() {
            "return" => self.give_back(rest, &span),
            "raise" | "throw" => self.throw(rest, &span),
            "break" | "continue" => {
                self.record.graph.leave(Enclosure::Loop);
            }
            "import" | "from" if self.is_python => self.python_import(tokens),
            "import"
                if !matches!(
                    rest.first(),
                    Some(Token { kind: Kind::Group('(', _) | Kind::Symbol("."), .. })
                ) =>
            {
                self.javascript_import(rest);
            }
            "global" | "nonlocal" if self.is_python => {
                if let Some(frame) = self.frames.last_mut() {
                    frame.outer_names.extend(rest.iter().map(|name| name.word().to_owned()));
                }
            }
            "const" | "let" | "var" if !self.is_python => self.declare(rest),
            _ => {
                let value = self.expression(tokens);
                if let [_, call] | [_, _, _, call] = tokens
                    && matches!(call.kind, Kind::Group('(', _))
                    && tokens[1].word() != "="
                {
                    self.drop_result(&value, &span);
                }
            }
        }
    }

    /// Notes that nothing looks at what a call gives.
    fn drop_result(&mut self, result: &Value, span: &Span) {
        if let Form::Status(Status::Program { launch, .. }) = result.form {
            self.record.facts.launches[launch].wiring.fate = Fate::Lost;
        }
        let gives_2 = result.alternatives().iter().any(|code| code.number() == Some(2));
        if gives_2 && self.frames.is_empty() {
            self.record.hazard(Hazard::ReturnIsDropped, span);
        }
    }

    fn throw(&mut self, exception: Tokens<'t>, span: &Span) {
        let exception = match exception {
            [keyword, rest @ ..] if keyword.word() == "new" => rest,
            _ => exception,
        };
        let message = match exception {
            [name, Token { kind: Kind::Group('(', arguments), .. }, ..]
                if name.word() != "SystemExit" =>
            {
                self.expression(arguments)
            }
            _ => self.expression(exception),
        };
        if !self.record.graph.leave(Enclosure::Try) {
            self.record.print(Sink::Stderr, &Value::text(message.to_text(), message.taint), span);
            self.record.graph.set_status(Status::Code(1));
            self.record.graph.exit(span);
        }
    }

    /// Ends the script with the code that an expression gives.
    pub(super) fn exit_with(&mut self, code: Tokens<'t>, span: &Span) {
        let code = trim(code);
        if let Some(choice) = self.choice(code) {
            let (holds, fails) = self.branch_on(choice.condition);
            self.arm(holds, span, |reader| reader.exit_with(choice.if_true, span));
            self.arm(fails, span, |reader| reader.exit_with(choice.if_false, span));
        } else if !self.exit_with_call(code, span) {
            let value = if code.is_empty() { Value::scalar(0) } else { self.expression(code) };
            self.exit_with_value(&value, span);
        }
    }

    pub(super) fn exit_with_value(&mut self, code: &Value, span: &Span) {
        if let [only] = code.alternatives() {
            return self.exit_with_one(only, span);
        }
        let paths = self.record.graph.take();
        let is_match = code.taint.has(Taint::MATCH);
        for alternative in code.alternatives() {
            let question = if is_match { Question::InputMatches } else { Question::Other };
            self.record.graph.resume(paths.clone());
            self.record.graph.add(Act::Branch(Test::yes(question)), span);
            self.exit_with_one(alternative, span);
        }
    }

    fn exit_with_one(&mut self, code: &Value, span: &Span) {
        let status = match (&code.form, code.number()) {
            (Form::Text(_), _) if self.is_python => {
                self.record.print(Sink::Stderr, code, span);
                Status::Code(1)
            }
            (_, Some(code)) => Status::Code(code),
            (Form::Scalar(scalar), None) => Status::Code(i32::from(*scalar == true)),
            (Form::Status(status), None) => status.clone(),
            _ => Status::Unknown,
        };
        if status == Status::Code(2) && self.exit_catchers > 0 {
            self.record.hazard(Hazard::ExitIsCaught, span);
        }
        self.record.passes_on(&status);
        self.record.graph.set_status(status);
        self.record.graph.exit(span);
    }
}
