//! What the condition of a branch asks, in terms that matter to a hook.

use std::rc::Rc;

use super::graph::Status;
use super::text::Hole;
use super::value::{Form, Taint, Value};

/// What a branch depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// Do the tool's arguments or the prompt fit a pattern?
    InputMatches,
    /// Does a part of the Bash command fit a pattern, whatever the rest of it is?
    CommandContains,
    /// Is a field of the input there, and not empty?
    InputIsPresent,
    /// Is the call of a certain tool?
    ToolIs,
    /// Is the event one of these?
    EventIs(Rc<[String]>),
    /// Is the script's argument at this position one of these?
    ArgumentIs(usize, Rc<[String]>),
    /// Something else about the event's name or the script's arguments.
    Selects,
    /// Has a linter or a test passed?
    CheckPasses,
    /// Is a file or a program there?
    Exists,
    /// Something about a variable of the environment.
    Environment,
    /// Has something thrown an exception?
    Throws,
    /// Is this function called, though no call of it was found?
    IsCalled,
    Other,
}

impl Question {
    pub fn is_match(&self) -> bool {
        matches!(self, Self::InputMatches | Self::CommandContains)
    }

    /// Whether the answer may differ between the hooks that share a script.
    pub fn tells_hooks_apart(&self) -> bool {
        matches!(self, Self::EventIs(_) | Self::ArgumentIs(..) | Self::Selects | Self::IsCalled)
    }
}

/// A condition: it holds when its question has this answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub question: Question,
    pub answer: bool,
}

impl Test {
    pub fn yes(question: Question) -> Self {
        Self { question, answer: true }
    }

    pub fn negated(self) -> Self {
        Self { answer: !self.answer, ..self }
    }

    /// The test of whether a value is true, or not empty.
    pub fn truth(value: &Value) -> Self {
        match &value.form {
            Form::Test(test) => test.clone(),
            // As a number, a status is true when the program has failed.
            Form::Status(status) => status.success().negated(),
            _ if value.taint.has(Taint::MATCH) => Self::yes(Question::InputMatches),
            _ if value.taint.has(Taint::CHECK) => Self::yes(Question::CheckPasses).negated(),
            Form::Field(_) | Form::Input => Self::yes(Question::InputIsPresent),
            _ => Self::about(value.taint),
        }
    }

    /// A test of a value of which only the source is known.
    pub fn about(taint: Taint) -> Self {
        Self::yes(if taint.has(Taint::SELECTOR) {
            Question::Selects
        } else if taint.has(Taint::CHECK) {
            return Self::yes(Question::CheckPasses).negated();
        } else if taint.has(Taint::ENVIRONMENT) {
            Question::Environment
        } else {
            Question::Other
        })
    }

    /// The test of whether `subject` is equal to one of the `candidates`.
    pub fn equality(subject: &Value, candidates: &[Value]) -> Self {
        let known: Option<Rc<[String]>> =
            candidates.iter().map(|value| value.known().map(str::to_owned)).collect();
        match (&subject.form, subject.only_hole(), known) {
            _ if candidates.iter().all(Value::is_blank) => Self::truth(subject).negated(),
            (Form::Status(status), ..) => Self::of_status(status, candidates),
            (Form::Field(path), _, Some(names)) if **path == ["hook_event_name"] => {
                Self::yes(Question::EventIs(names))
            }
            (Form::Field(path), ..) if **path == ["tool_name"] => Self::yes(Question::ToolIs),
            (_, Some(Hole::Argument(position)), Some(words)) => {
                Self::yes(Question::ArgumentIs(position, words))
            }
            _ if subject.is_chosen_text() => Self::yes(Question::InputMatches),
            _ => Self::about(subject.taint | Value::taint_of(candidates)),
        }
    }

    fn of_status(status: &Status, candidates: &[Value]) -> Self {
        if candidates.iter().any(|value| value.number() == Some(0)) {
            status.success()
        } else {
            status.success().negated()
        }
    }

    /// The test of whether a pattern is found in `subject`. `is_partial` says that the pattern
    /// surely leaves the end of the subject free.
    pub fn pattern(subject: &Value, is_partial: bool) -> Self {
        if subject.path().is_some_and(|path| path == ["tool_name"]) {
            Self::yes(Question::ToolIs)
        } else if !subject.is_chosen_text() {
            Self::about(subject.taint)
        } else if is_partial && subject.taint.has(Taint::COMMAND) {
            Self::yes(Question::CommandContains)
        } else {
            Self::yes(Question::InputMatches)
        }
    }
}
