//! What can be known of a value without running the code.

use std::ops::{BitAnd, BitOr, BitOrAssign};
use std::rc::Rc;

use hookwright_engine::config::Span;

use super::graph::Status;
use super::question::Test;
use super::text::{Hole, Text};

/// How many alternatives a value keeps before it counts as unknown.
const MOST_ALTERNATIVES: usize = 12;
/// How many values a list or an object may hold, at any depth, before it counts as unknown.
const MOST_PARTS: usize = 500;

/// Where a value may have come from, and what may be in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Taint(u16);

impl Taint {
    pub const NONE: Self = Self(0);
    /// Text that the model, the user or a tool chose.
    pub const INPUT: Self = Self(1);
    pub const DOWNLOAD: Self = Self(1 << 1);
    pub const DECODED: Self = Self(1 << 2);
    pub const SECRET: Self = Self(1 << 3);
    /// Text that is likely to hold quotes or line breaks, and has not been escaped.
    pub const UNESCAPED: Self = Self(1 << 4);
    /// The path of the file that a tool works on.
    pub const PATH: Self = Self(1 << 5);
    /// The command line of a Bash call.
    pub const COMMAND: Self = Self(1 << 6);
    /// The output or the status of a linter or a test.
    pub const CHECK: Self = Self(1 << 7);
    /// The event's name or the script's arguments, by which one script serves several hooks.
    pub const SELECTOR: Self = Self(1 << 8);
    /// A variable of the environment.
    pub const ENVIRONMENT: Self = Self(1 << 9);
    /// The result of a function that tests the input against patterns.
    pub const MATCH: Self = Self(1 << 10);
    /// A JSON string that still has its quotes, as `jq` prints it without `-r`.
    pub const QUOTED: Self = Self(1 << 11);

    /// Whether it has any of the bits of `other`.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// What is left after a step that may escape the text or pick a part of it.
    pub fn transformed(self) -> Self {
        self.without(Self::UNESCAPED | Self::QUOTED)
    }

    /// The taint of the part of the input at this path.
    pub fn of_field(path: &[String]) -> Self {
        let keys: Vec<&str> = path.iter().map(String::as_str).collect();
        match keys[..] {
            ["hook_event_name"] => Self::SELECTOR,
            [] | ["tool_input" | "tool_calls"] => Self::INPUT,
            ["tool_input", "command"] => Self::INPUT | Self::UNESCAPED | Self::COMMAND,
            [
                "tool_input" | "tool_response",
                "file_path" | "filePath" | "notebook_path" | "path",
            ] => Self::INPUT | Self::PATH,
            ["tool_input", "content" | "new_string" | "old_string" | "prompt" | "description"]
            | ["tool_response", "stdout" | "stderr"]
            | ["prompt" | "message" | "last_assistant_message" | "command_args"]
            | ["task_subject" | "task_description"] => Self::INPUT | Self::UNESCAPED,
            ["tool_input" | "tool_response" | "tool_calls" | "prompt", ..] => Self::INPUT,
            _ => Self::NONE,
        }
    }
}

impl BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Taint {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// What is known of a string or other value.
#[derive(Clone, Debug, Default)]
pub struct Value {
    pub form: Form,
    pub taint: Taint,
}

/// The kinds of value. The large ones are shared, so that a copy is cheap.
#[derive(Clone, Debug, Default)]
pub enum Form {
    #[default]
    Unknown,
    Text(Rc<Text>),
    /// A number, a boolean or null.
    Scalar(serde_json::Value),
    List(Rc<[Value]>),
    Object(Rc<Object>),
    /// The JSON text of another value.
    Json(Rc<Value>),
    /// The event's input as it arrived.
    Input,
    /// The part of the parsed input that these keys lead to.
    Field(Rc<[String]>),
    /// An exit status, or the finished process that has it.
    Status(Status),
    /// The answer to a question.
    Test(Test),
    /// One of several values, depending on the path that the code took.
    OneOf(Rc<[Value]>),
    /// Something of the language or its standard library, by its dotted name, such as `sys.stdin`.
    Name(Rc<str>),
    /// Something from another module, which may do anything when it is called.
    Foreign,
    /// A function of the script, by its place in the reader's table.
    Function(usize),
    /// The `resolve` of the promise that is being made.
    Resolver,
}

/// An object or a dictionary.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub entries: Vec<(String, Value)>,
    /// Whether it may have keys beyond these.
    pub is_open: bool,
    /// Where it is written.
    pub span: Span,
}

impl Object {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn set(&mut self, key: &str, value: Value) {
        if let Some((_, old)) = self.entries.iter_mut().find(|(own, _)| own == key) {
            *old = value;
        } else if self.entries.len() < MOST_PARTS {
            self.entries.push((key.to_owned(), value));
        } else {
            self.is_open = true;
        }
    }
}

impl Value {
    pub fn new(form: Form) -> Self {
        Self { form, taint: Taint::NONE }
    }

    pub fn unknown() -> Self {
        Self::default()
    }

    pub fn tainted(taint: Taint) -> Self {
        Self { form: Form::Unknown, taint }
    }

    pub fn literal(text: &str) -> Self {
        Self::text(Text::literal(text), Taint::NONE)
    }

    pub fn empty() -> Self {
        Self::literal("")
    }

    pub fn text(text: Text, taint: Taint) -> Self {
        Self { form: Form::Text(Rc::new(text)), taint }
    }

    pub fn hole(hole: Hole) -> Self {
        let taint = if matches!(hole, Hole::Argument(_)) { Taint::SELECTOR } else { Taint::NONE };
        Self::text(Text::hole(hole), taint)
    }

    pub fn scalar(value: impl Into<serde_json::Value>) -> Self {
        Self::new(Form::Scalar(value.into()))
    }

    pub fn test(test: Test) -> Self {
        Self::new(Form::Test(test))
    }

    /// Something of the language or its standard library, by its dotted name.
    pub fn name(name: &str) -> Self {
        let is_environment = matches!(name, "os.environ" | "process.env" | "Bun.env");
        let taint = match name {
            _ if is_environment => Taint::SECRET | Taint::ENVIRONMENT,
            "sys.argv" | "process.argv" | "Bun.argv" => Taint::SELECTOR,
            _ => Taint::NONE,
        };
        Self { form: Form::Name(name.into()), taint }
    }

    pub fn input() -> Self {
        Self { form: Form::Input, taint: Taint::INPUT | Taint::UNESCAPED }
    }

    pub fn field(path: Vec<String>) -> Self {
        Self { taint: Taint::of_field(&path), form: Form::Field(path.into()) }
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self { taint: Self::taint_of(&items), form: Form::List(items.into()) }.bounded()
    }

    pub fn object(object: Object) -> Self {
        let taint = Self::taint_of(object.entries.iter().map(|(_, value)| value));
        Self { form: Form::Object(Rc::new(object)), taint }.bounded()
    }

    /// The JSON text of a value, in which nothing is code or breaks out of its string.
    pub fn json(value: Self) -> Self {
        let taint = value.taint.transformed().without(Taint::INPUT | Taint::PATH);
        match &value.form {
            Form::Field(path) if path.is_empty() => Self { form: Form::Input, taint },
            _ => Self { form: Form::Json(Rc::new(value)), taint }.bounded(),
        }
    }

    /// An unknown value that is made from these.
    pub fn made_from<'a>(values: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::tainted(Self::taint_of(values))
    }

    pub fn taint_of<'a>(values: impl IntoIterator<Item = &'a Self>) -> Taint {
        values.into_iter().fold(Taint::NONE, |taint, value| taint | value.taint)
    }

    /// Forgets the contents of a value that has grown too large to walk.
    fn bounded(self) -> Self {
        let mut room = MOST_PARTS;
        if self.fits(&mut room) { self } else { Self::tainted(self.taint) }
    }

    fn fits(&self, room: &mut usize) -> bool {
        let Some(left) = room.checked_sub(1) else { return false };
        *room = left;
        match &self.form {
            Form::List(items) | Form::OneOf(items) => items.iter().all(|item| item.fits(room)),
            Form::Object(object) => object.entries.iter().all(|(_, value)| value.fits(room)),
            Form::Json(inner) => inner.fits(room),
            _ => true,
        }
    }

    /// A value that is one of these.
    pub fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Vec::new();
        for value in values {
            all.extend_from_slice(value.alternatives());
        }
        let taint = Self::taint_of(&all);
        // `except: data = {}` and `|| echo ""` do not stop a variable being the input.
        if all.iter().any(Self::is_from_input) {
            all.retain(|value| !value.is_blank());
        }
        all.dedup_by(|one, other| one.is_same_part_of_input(other));
        match &all[..] {
            [only] => only.clone(),
            _ if all.is_empty() || all.len() > MOST_ALTERNATIVES => Self::tainted(taint),
            _ => Self { form: Form::OneOf(all.into()), taint }.bounded(),
        }
    }

    pub fn alternatives(&self) -> &[Self] {
        match &self.form {
            Form::OneOf(values) => values,
            _ => std::slice::from_ref(self),
        }
    }

    fn is_from_input(&self) -> bool {
        matches!(self.form, Form::Input | Form::Field(_))
    }

    fn is_same_part_of_input(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Input, Form::Input) => true,
            (Form::Field(own), Form::Field(others)) => own == others,
            _ => false,
        }
    }

    /// Whether it is one of the empty values that serve as defaults.
    pub fn is_blank(&self) -> bool {
        match &self.form {
            Form::Text(text) => matches!(text.known().map(str::trim), Some("" | "{}" | "null")),
            Form::Scalar(scalar) => scalar.is_null(),
            Form::List(items) => items.is_empty(),
            Form::Object(object) => object.entries.is_empty() && !object.is_open,
            _ => false,
        }
    }

    pub fn is_json(&self) -> bool {
        matches!(self.form, Form::Json(_))
    }

    pub fn is_input(&self) -> bool {
        matches!(self.form, Form::Input)
    }

    /// The dotted name of something of the language or its standard library.
    pub fn dotted_name(&self) -> Option<&str> {
        if let Form::Name(name) = &self.form { Some(name) } else { None }
    }

    /// Whether it is the stream of stdin, by any of its names.
    pub fn is_stdin(&self) -> bool {
        matches!(
            self.dotted_name(),
            Some(
                "sys.stdin"
                    | "sys.stdin.buffer"
                    | "process.stdin"
                    | "process.stdin.fd"
                    | "Bun.stdin"
            )
        )
    }

    /// The items of a list. Any other value is its own only item.
    pub fn items(&self) -> &[Self] {
        match &self.form {
            Form::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The keys that lead to it, if it is part of the parsed input.
    pub fn path(&self) -> Option<&[String]> {
        if let Form::Field(path) = &self.form { Some(path) } else { None }
    }

    /// Whether it is text that the model or a tool chose, and not an object that holds such text.
    pub fn is_chosen_text(&self) -> bool {
        let is_object = self.path().is_some_and(|path| path.is_empty() || path == ["tool_input"]);
        self.taint.has(Taint::INPUT) && !is_object
    }

    /// Its text, if it is a string with no holes.
    pub fn known(&self) -> Option<&str> {
        if let Form::Text(text) = &self.form { text.known() } else { None }
    }

    pub fn only_hole(&self) -> Option<Hole> {
        if let Form::Text(text) = &self.form { text.only_hole() } else { None }
    }

    /// Its value as an exit code.
    pub fn number(&self) -> Option<i32> {
        match &self.form {
            Form::Scalar(scalar) => i32::try_from(scalar.as_i64()?).ok(),
            Form::Status(Status::Code(code)) => Some(*code),
            _ => self.known()?.parse().ok(),
        }
    }

    /// What it becomes inside a string.
    pub fn to_text(&self) -> Text {
        match &self.form {
            Form::Text(text) => Text::clone(text),
            Form::Scalar(scalar) => Text::literal(&scalar.to_string()),
            _ => Text::hole(Hole::Unknown(self.taint)),
        }
    }

    /// The values one after another.
    pub fn join<'a>(values: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let values: Vec<&Self> =
            values.into_iter().filter(|value| value.known() != Some("")).collect();
        match values[..] {
            [only] => return only.clone(),
            // A final line break changes nothing about JSON or about the input.
            [first, last] if last.known() == Some("\n") && !matches!(first.form, Form::Text(_)) => {
                return first.clone();
            }
            _ => {}
        }
        let mut text = Text::default();
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                text.push(&Text::literal(separator));
            }
            text.push(&value.to_text());
        }
        Self::text(text, Self::taint_of(values))
    }

    /// The directory that holds the file or directory at this path.
    pub fn parent(&self) -> Self {
        match self.only_hole() {
            Some(Hole::Script) => Self::hole(Hole::ScriptDirectory),
            _ if self.to_text().leading_hole() == Some(Hole::ScriptDirectory) => {
                Self::join([self, &Self::literal("..")], "/")
            }
            _ => Self::tainted(self.taint),
        }
    }
}
