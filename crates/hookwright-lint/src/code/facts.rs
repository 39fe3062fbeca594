//! What a piece of code does, in terms that are the same for every language.

use std::collections::HashSet;

use hookwright_code::script::Language;
use hookwright_engine::config::Span;

use super::graph::{Act, Graph, GraphBuilder, Status, StepId};
use super::launchers;
use super::question::{Question, Test};
use super::roles::Role;
use super::text::{Hole, Text};
use super::value::{Form, Taint, Value};

/// How deep code inside code is followed.
const MOST_NESTING: usize = 4;
/// How far into the input fields are followed.
const MOST_KEYS: usize = 3;

/// What could be read from the code. Whatever is not plain is left out.
#[derive(Debug, Default)]
pub struct Facts {
    /// What it does to its input, its output and its exit code, and in which order.
    pub graph: Graph,
    /// The fields of the event's input that it reads.
    pub fields: Vec<FieldRead>,
    /// The fields of the input that it compares with fixed names.
    pub comparisons: Vec<Comparison>,
    /// The variables that it reads and, in a shell, does not set.
    pub variables: Vec<VariableRead>,
    /// The script's arguments that it reads with no default, each by its position.
    pub arguments: Vec<(usize, Span)>,
    pub hazards: Vec<Noted>,
    /// The programs and scripts that it starts.
    pub launches: Vec<Launch>,
    /// The code that it gives to an interpreter as text.
    pub embedded: Vec<Embedded>,
    /// The modules that JavaScript loads by a relative path, outside any `try`.
    pub imports: Vec<(String, Span)>,
    /// The variables that it sets and the functions that it defines.
    pub defined: HashSet<String>,
    /// The variables that it writes to `CLAUDE_ENV_FILE`.
    pub exported: Vec<String>,
    /// The programs that it looks for before it needs them.
    pub probed: HashSet<String>,
    /// Whether a shell reads another file into itself, which may define anything.
    pub sources_files: bool,
    /// Whether it looks at the event's name or its own arguments.
    pub can_select: bool,
}

#[derive(Debug)]
pub struct FieldRead {
    /// The keys, from the top of the input.
    pub path: Vec<String>,
    pub span: Span,
    pub step: StepId,
}

#[derive(Debug)]
pub struct Comparison {
    /// The key of a field at the top of the input.
    pub field: String,
    pub names: Vec<String>,
    pub span: Span,
}

#[derive(Debug)]
pub struct VariableRead {
    pub name: String,
    pub span: Span,
    /// Whether the code provides for its being unset.
    pub is_optional: bool,
}

/// Something that code does which is dangerous, or seldom does what was meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    RunsDownload,
    RunsDecoded,
    RunsInput,
    SendsCredentials,
    /// `exit 2` ends only a subshell, whose status is then lost.
    ExitInSubshell,
    /// A handler of every exception, or a trap, replaces an exit with 2.
    ExitIsCaught,
    /// Python's `main` returns 2, and its caller drops that.
    ReturnIsDropped,
    /// `$?` is read where it can only be 0.
    StaleStatus,
    /// The status of a pipeline is tested, and a check is not its last command.
    CheckInPipe,
    /// Under `set -e`, a command that fails in the normal course of things ends the script.
    StopsOnMiss,
    /// Under `set -e`, a failure ends the script before `$?` is read.
    StopsBeforeStatus,
    /// An interpreter reads stdin though its own code comes from there.
    StarvedInterpreter,
    /// JSON goes through a plain `echo`, which some shells let decode backslashes.
    EchoesJson,
    /// JSON goes through a command that decodes backslashes in every shell.
    DecodesBackslashes,
    /// A field with free text is cut out of the JSON with a pattern.
    PatternOnJson,
    /// `xargs` reads the quotes in free text.
    XargsOnText,
    /// A file's path is split at its spaces.
    SplitsPath,
    /// A string is used with the quotes that `jq` gave it.
    KeepsQuotes,
    /// The input is used as an object without having been parsed.
    UnparsedInput,
    PastesIntoJson,
    PastesIntoAppleScript,
    /// The terminal is opened or read from.
    UsesTerminal,
    /// Output goes to `NUL`, which is a plain file anywhere but in `cmd.exe`.
    WritesToNul,
}

/// A hazard in its place.
#[derive(Debug)]
pub struct Noted {
    pub hazard: Hazard,
    pub span: Span,
    /// The step that it comes after, unless it is in dead code.
    pub step: Option<StepId>,
}

/// A command that is not the shell's own.
#[derive(Debug)]
pub struct Launch {
    /// Its words from the program on.
    pub words: Vec<(Text, Span)>,
    pub role: Role,
    pub wiring: Wiring,
    pub setting: Setting,
    /// Its step, unless it is in dead code.
    pub step: Option<StepId>,
}

impl Launch {
    /// The program's name without its directory.
    pub fn name(&self) -> &str {
        self.words.first().map_or("", |(program, _)| base_name(program.as_str()))
    }

    pub fn texts(&self) -> Vec<&str> {
        self.words.iter().map(|(text, _)| text.as_str()).collect()
    }

    /// The index of the word that names its script, if it runs one, and else its program.
    pub fn script_index(&self) -> usize {
        launchers::script_index(&self.texts())
    }

    pub fn span(&self) -> Span {
        match (self.words.first(), self.words.last()) {
            (Some((_, first)), Some((_, last))) if first.start <= last.end => first.start..last.end,
            (Some((_, first)), _) => first.clone(),
            _ => 0..0,
        }
    }
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// What the code has done about a command before it starts it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting {
    /// Whether it provides for the command's absence.
    pub is_optional: bool,
    /// Whether it has changed directory.
    pub has_moved: bool,
    /// Whether it goes on without waiting for the command.
    pub is_background: bool,
}

/// Code that is given to an interpreter as text.
#[derive(Debug)]
pub struct Embedded {
    pub language: Language,
    /// The name of the program that reads it.
    pub interpreter: String,
    pub text: Text,
    pub span: Span,
    pub wiring: Wiring,
    pub facts: Facts,
    pub step: Option<StepId>,
}

/// Where output goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    Stdout,
    Stderr,
    /// A pipe or a variable, for the code's own use.
    Caller,
    File,
    /// `/dev/null`.
    Nowhere,
    Unknown,
}

/// How a command is connected to the code that starts it or, for a whole hook, to Claude Code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wiring {
    /// Whether its stdin is the event's input.
    pub gets_input: bool,
    pub stdout: Sink,
    pub stderr: Sink,
    pub fate: Fate,
}

impl Wiring {
    pub const DIRECT: Self =
        Self { gets_input: true, stdout: Sink::Stdout, stderr: Sink::Stderr, fate: Fate::Passed };
    pub const UNKNOWN: Self = Self {
        gets_input: false,
        stdout: Sink::Unknown,
        stderr: Sink::Unknown,
        fate: Fate::Examined,
    };

    /// Whether its stdout is the hook's.
    pub fn is_heard(self) -> bool {
        self.stdout == Sink::Stdout
    }

    /// Whether its stdout and its exit code are the hook's.
    pub fn speaks_for_hook(self) -> bool {
        self.is_heard() && self.fate == Fate::Passed
    }

    /// Where output ends up that the command sends to `sink`.
    pub fn route(self, sink: Sink) -> Sink {
        match sink {
            Sink::Stdout => self.stdout,
            Sink::Stderr => self.stderr,
            other => other,
        }
    }

    /// The wiring of a command inside the one that has this wiring.
    pub fn then(self, inner: Self) -> Self {
        Self {
            gets_input: self.gets_input && inner.gets_input,
            stdout: self.route(inner.stdout),
            stderr: self.route(inner.stderr),
            fate: self.fate.then(inner.fate),
        }
    }
}

/// What becomes of an exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is that of the code as a whole.
    Passed,
    /// Nothing looks at it.
    Lost,
    /// Other code looks at it, or may.
    Examined,
}

impl Fate {
    pub fn then(self, inner: Self) -> Self {
        if inner == Self::Passed { self } else { inner }
    }
}

/// Collects the facts while code is read. The readers of all the languages share it.
#[derive(Default)]
pub struct Recorder {
    pub facts: Facts,
    pub graph: GraphBuilder,
    /// How many interpreters this code is inside.
    nesting: usize,
    /// How many tests of the input against a pattern have been made.
    pub matches: usize,
}

impl Recorder {
    pub fn new(nesting: usize) -> Self {
        Self { nesting, ..Self::default() }
    }

    pub fn finish(self) -> Facts {
        Facts { graph: self.graph.finish(), ..self.facts }
    }

    pub fn hazard(&mut self, hazard: Hazard, span: &Span) {
        self.facts.hazards.push(Noted { hazard, span: span.clone(), step: self.graph.here() });
    }

    /// Notes that a value is printed. Each of its alternatives gets a path of its own.
    pub fn print(&mut self, sink: Sink, value: &Value, span: &Span) {
        let alternatives: Vec<Value> = match &value.form {
            Form::Json(inner) => inner.alternatives().iter().cloned().map(Value::json).collect(),
            _ => value.alternatives().to_vec(),
        };
        if alternatives.len() == 1 || !matches!(sink, Sink::Stdout | Sink::Stderr) {
            return self.graph.add(Act::Print(sink, value.clone()), span);
        }
        let before = self.graph.take();
        let mut after = Vec::new();
        for alternative in alternatives {
            self.graph.resume(before.clone());
            self.graph.add(Act::Branch(Test::yes(Question::Other)), span);
            self.graph.add(Act::Print(sink, alternative), span);
            after.extend(self.graph.take());
        }
        self.graph.resume(after);
    }

    /// Notes that `value` is run as code.
    pub fn runs(&mut self, value: &Value, span: &Span) {
        // Fetched data inside a larger program is seldom meant as code, but the agent's text is a
        // risk anywhere.
        let is_all = value.to_text().without_holes().trim().is_empty();
        if value.taint.has(Taint::DOWNLOAD) && is_all {
            self.hazard(Hazard::RunsDownload, span);
        } else if value.taint.has(Taint::INPUT) {
            self.hazard(Hazard::RunsInput, span);
        } else if value.taint.has(Taint::DECODED) && is_all {
            self.hazard(Hazard::RunsDecoded, span);
        }
    }

    /// Notes that a program is started, and leaves the paths with its status.
    pub fn launch(&mut self, words: Vec<(Text, Span)>, wiring: Wiring, setting: Setting) -> Status {
        let texts: Vec<&str> = words.iter().map(|(text, _)| text.as_str()).collect();
        let role = Role::of(&texts);
        let mut launch = Launch { words, role, wiring, setting, step: None };
        self.note_pasting(&launch);
        let index = self.facts.launches.len();
        self.graph.add(Act::Launch(index), &launch.span());
        launch.step = self.graph.here();
        self.facts.launches.push(launch);
        let is_check = role == Role::Check;
        let status = Status::Program { launch: index, is_check, has_failed: false };
        self.graph.set_status(status.clone());
        status
    }

    /// Notes free text inside the quotes of an AppleScript or of a request's JSON.
    fn note_pasting(&mut self, launch: &Launch) {
        for (word, span) in &launch.words {
            if !word.has_hole_with(Taint::UNESCAPED) || !word.as_str().contains('"') {
                continue;
            }
            match launch.name() {
                "osascript" => self.hazard(Hazard::PastesIntoAppleScript, span),
                "curl" if word.as_str().trim_start().starts_with('{') => {
                    self.hazard(Hazard::PastesIntoJson, span);
                }
                _ => {}
            }
        }
    }

    /// Notes that the code ends with this status, so that the program which gave it speaks for it.
    pub fn passes_on(&mut self, status: &Status) {
        if let Status::Program { launch, .. } = status {
            self.facts.launches[*launch].wiring.fate = Fate::Passed;
            let step = self.facts.launches[*launch].step;
            if let Some(inner) = self.facts.embedded.iter_mut().rfind(|inner| inner.step == step) {
                inner.wiring.fate = Fate::Passed;
            }
        }
    }

    /// Reads code that is given to an interpreter, and returns what it does.
    pub fn embed(
        &mut self,
        (language, interpreter): (Language, &str),
        text: Text,
        span: &Span,
        wiring: Wiring,
    ) -> Option<&Facts> {
        if self.nesting >= MOST_NESTING {
            return None;
        }
        let facts = super::read_facts(text.as_str(), language, self.nesting + 1);
        self.facts.embedded.push(Embedded {
            language,
            interpreter: interpreter.to_owned(),
            text,
            span: span.clone(),
            wiring,
            facts,
            step: self.graph.here(),
        });
        self.facts.embedded.last().map(|embedded| &embedded.facts)
    }

    /// Notes a read of the part of the input at this path, and returns that part.
    pub fn field(&mut self, path: Vec<String>, span: &Span) -> Value {
        if path.len() > MOST_KEYS {
            return Value::tainted(Taint::of_field(&path));
        }
        self.facts.can_select |= path == ["hook_event_name"];
        if let Some(step) = self.graph.here() {
            self.facts.fields.push(FieldRead { path: path.clone(), span: span.clone(), step });
        }
        Value::field(path)
    }

    /// Notes a read of one of the script's arguments, and returns it.
    pub fn argument(&mut self, position: usize, is_optional: bool, span: &Span) -> Value {
        self.facts.can_select = true;
        if !is_optional {
            self.facts.arguments.push((position, span.clone()));
        }
        Value::hole(Hole::Argument(position))
    }

    /// Notes a test of whether `subject` is one of the `candidates`, and returns that test.
    pub fn equality(&mut self, subject: &Value, candidates: &[Value], span: &Span) -> Test {
        let names: Option<Vec<String>> =
            candidates.iter().map(|value| value.known().map(str::to_owned)).collect();
        if let Some(names) = names.filter(|names| !names.is_empty()) {
            let is_bare_word = |name: &String| {
                name.starts_with(char::is_alphabetic)
                    && !matches!(&**name, "true" | "false" | "null")
            };
            if subject.taint.has(Taint::QUOTED) && names.iter().all(is_bare_word) {
                self.hazard(Hazard::KeepsQuotes, span);
            }
            if let Some([field]) = subject.path() {
                let comparison = Comparison { field: field.clone(), names, span: span.clone() };
                self.facts.comparisons.push(comparison);
            }
        }
        self.counted(Test::equality(subject, candidates))
    }

    /// Notes a search for a pattern in `subject`, and returns that test.
    pub fn pattern(&mut self, subject: &Value, is_partial: bool) -> Test {
        self.counted(Test::pattern(subject, is_partial))
    }

    fn counted(&mut self, test: Test) -> Test {
        self.matches += usize::from(test.question.is_match());
        test
    }
}
