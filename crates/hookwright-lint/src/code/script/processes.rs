//! The functions that start another program.

use hookwright_code::launcher::{Source, Target};
use hookwright_code::script::Language;
use hookwright_engine::config::Span;

use super::ScriptReader;
use super::calls::CallArguments;
use crate::code::facts::{Fate, Setting, Sink, Wiring};
use crate::code::graph::Status;
use crate::code::launchers;
use crate::code::roles::Role;
use crate::code::text::Text;
use crate::code::value::{Form, Taint, Value};

/// How a function starts a program, unless its options say otherwise.
struct Starter {
    name: &'static str,
    /// Whether it takes a command line, and not a program and its arguments.
    uses_shell: bool,
    stdout: Sink,
    stderr: Sink,
    /// Whether it returns the program's output, and not its status.
    gives_output: bool,
}

impl Starter {
    const fn new(name: &'static str, stdout: Sink, stderr: Sink) -> Self {
        Self { name, uses_shell: false, stdout, stderr, gives_output: false }
    }

    const fn with_shell(self) -> Self {
        Self { uses_shell: true, ..self }
    }

    const fn giving_output(self) -> Self {
        Self { gives_output: true, ..self }
    }
}

const STARTERS: &[Starter] = &[
    Starter::new("subprocess.run", Sink::Stdout, Sink::Stderr),
    Starter::new("subprocess.call", Sink::Stdout, Sink::Stderr),
    Starter::new("subprocess.check_call", Sink::Stdout, Sink::Stderr),
    Starter::new("subprocess.Popen", Sink::Stdout, Sink::Stderr),
    Starter::new("subprocess.check_output", Sink::Caller, Sink::Stderr).giving_output(),
    Starter::new("subprocess.getoutput", Sink::Caller, Sink::Caller).with_shell().giving_output(),
    Starter::new("subprocess.getstatusoutput", Sink::Caller, Sink::Caller).with_shell(),
    Starter::new("os.system", Sink::Stdout, Sink::Stderr).with_shell(),
    Starter::new("os.popen", Sink::Caller, Sink::Stderr).with_shell().giving_output(),
    Starter::new("child_process.exec", Sink::Caller, Sink::Caller).with_shell(),
    Starter::new("child_process.execSync", Sink::Caller, Sink::Stderr).with_shell().giving_output(),
    Starter::new("child_process.execFile", Sink::Caller, Sink::Caller),
    Starter::new("child_process.execFileSync", Sink::Caller, Sink::Stderr).giving_output(),
    Starter::new("child_process.spawn", Sink::Caller, Sink::Caller),
    Starter::new("child_process.spawnSync", Sink::Caller, Sink::Caller),
];

impl<'t> ScriptReader<'t> {
    /// Reads a call that starts a program, if it is one.
    pub(super) fn start_process(
        &mut self,
        name: &str,
        arguments: &CallArguments<'t>,
        span: &Span,
    ) -> Option<Value> {
        let starter = STARTERS.iter().find(|starter| starter.name == name)?;
        let first = arguments.get(0);
        let asks_for_shell = arguments.option("shell").is_some_and(is_true);
        let mut words =
            if (starter.uses_shell || asks_for_shell) && !matches!(first.form, Form::List(_)) {
                vec![Value::literal("sh"), Value::literal("-c"), first]
            } else {
                first.items().to_vec()
            };
        if let Form::List(rest) = &arguments.get(1).form {
            words.extend_from_slice(rest);
        }

        let wiring = self.wiring(starter, arguments);
        let setting = Setting {
            is_optional: self.try_depth > 0 || !self.record.facts.probed.is_empty(),
            has_moved: self.has_moved || arguments.option("cwd").is_some(),
            is_background: matches!(name, "subprocess.Popen" | "child_process.spawn"),
        };
        let texts: Vec<Text> = words.iter().map(Value::to_text).collect();
        let placed = texts.iter().map(|text| (text.clone(), span.clone())).collect();
        let mut status = self.record.launch(placed, wiring, setting);
        if let Some(Target::Code(code)) = launchers::target(&texts)
            && let Source::Text { index, .. } = code.source
        {
            let source = &words[1 + index];
            self.record.runs(source, span);
            let interpreter = (code.language, texts[0].as_str());
            let inner = self.record.embed(interpreter, source.to_text(), span, wiring);
            let runs_check = code.language == Language::Shell
                && inner.is_some_and(|inner| {
                    inner.launches.iter().any(|launch| launch.role == Role::Check)
                });
            if let Status::Program { is_check, .. } = &mut status {
                *is_check |= runs_check;
            }
        }

        let is_check = matches!(status, Status::Program { is_check: true, .. });
        let taint = if is_check { Taint::CHECK | Taint::UNESCAPED } else { Taint::NONE };
        self.call_callbacks(arguments, &Value::tainted(taint), span);
        let form = if starter.gives_output { Form::Unknown } else { Form::Status(status) };
        Some(Value { form, taint })
    }

    fn wiring(&self, starter: &Starter, arguments: &CallArguments<'t>) -> Wiring {
        let mut wiring = Wiring {
            gets_input: self.is_python,
            stdout: starter.stdout,
            stderr: starter.stderr,
            fate: Fate::Examined,
        };
        if arguments.option("capture_output").is_some_and(is_true) {
            wiring.stdout = Sink::Caller;
            wiring.stderr = Sink::Caller;
        }
        let stdio = arguments.option("stdio").map(Value::items).unwrap_or_default();
        // One word for `stdio` stands for all three streams.
        let stream =
            |index: usize, name: &str| stdio.get(index).or(stdio.last()).or(arguments.option(name));
        if let Some(stdin) = stream(0, "stdin") {
            wiring.gets_input = stdin.known() == Some("inherit") || stdin.is_stdin();
        }
        if let Some(stdout) = stream(1, "stdout") {
            wiring.stdout = sink_of(stdout, Sink::Stdout);
        }
        if let Some(stderr) = stream(2, "stderr") {
            wiring.stderr = sink_of(stderr, Sink::Stderr);
        }
        if let Some(input) = arguments.option("input") {
            wiring.gets_input = input.is_input();
        }
        wiring
    }
}

fn is_true(value: &Value) -> bool {
    matches!(&value.form, Form::Scalar(scalar) if *scalar == true)
}

/// Where an option sends a stream that would be `inherited` as this sink.
fn sink_of(option: &Value, inherited: Sink) -> Sink {
    match option.known().or(option.dotted_name()) {
        Some("inherit") => inherited,
        Some("pipe" | "subprocess.PIPE") => Sink::Caller,
        Some("ignore" | "subprocess.DEVNULL") => Sink::Nowhere,
        Some("sys.stderr") => Sink::Stderr,
        _ => Sink::Unknown,
    }
}
