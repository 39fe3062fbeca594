//! What the well-known functions of the two languages do.

use hookwright_engine::config::Span;

use super::ScriptReader;
use super::calls::CallArguments;
use super::literals::merge;
use crate::code::facts::{Hazard, Sink};
use crate::code::graph::Act;
use crate::code::question::{Question, Test};
use crate::code::secrets::{is_secret_file, is_third_party};
use crate::code::text::Hole;
use crate::code::value::{Form, Object, Taint, Value};

impl<'t> ScriptReader<'t> {
    /// Reads a call of the function with this dotted name.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        arguments: &CallArguments<'t>,
        span: &Span,
    ) -> Value {
        if let Some(value) = self.write(name, arguments, span) {
            return value;
        }
        if let Some(value) = self.read(name, arguments, span) {
            return value;
        }
        if let Some(value) = self.start_process(name, arguments, span) {
            return value;
        }
        let first = arguments.get(0);
        let method = name.rsplit('.').next().unwrap_or_default();
        match name {
            "json.dumps" | "JSON.stringify" => Value::json(first),
            "json.loads" | "json.load" | "JSON.parse" => self.parse(first, span),
            "require" | "import" => match first.known() {
                Some(specifier) => self.load(specifier, arguments.spans.first().unwrap_or(span)),
                None => Value::new(Form::Foreign),
            },
            "module.createRequire" => Value::name("require"),
            "os.getenv" | "os.environ.get" | "Deno.env.get" => {
                let has_default = arguments.positional.len() > 1;
                first
                    .known()
                    .map_or_else(Value::unknown, |name| self.environment(name, span, has_default))
            }
            "eval" | "exec" | "Function" | "vm.runInThisContext" | "vm.runInNewContext" => {
                self.record.runs(&first, span);
                self.record.graph.add(Act::Opaque, span);
                Value::unknown()
            }
            "re.search" | "re.match" | "re.fullmatch" | "re.findall" => {
                self.search(&first, &arguments.get(1), method)
            }
            "fnmatch.fnmatch" => Value::test(self.record.pattern(&first, false)),
            "os.path.exists" | "os.path.isfile" | "fs.existsSync" | "shutil.which" => {
                self.record.facts.probed.extend(first.known().map(str::to_owned));
                Value::test(Test::yes(Question::Exists))
            }
            "os.chdir" | "process.chdir" => {
                self.has_moved = true;
                Value::unknown()
            }
            "Promise" => {
                self.promises.push(Vec::new());
                self.call_listener(arguments, Value::new(Form::Resolver), span);
                Value::one_of(self.promises.pop().unwrap_or_default())
            }
            "Object.assign" => {
                if let Some(name) = arguments.variables.first() {
                    self.update(name, &Value::tainted(arguments.taint()));
                }
                Value::tainted(arguments.taint())
            }
            "fetch" | "urllib.request.urlopen" | "urllib.request.Request" => {
                self.fetch(arguments, span)
            }
            _ if is_http_client(name) => self.fetch(arguments, span),
            // A timer in a hook is nearly always for the case that something hangs.
            "setTimeout" => {
                self.call_handler(arguments, span);
                Value::unknown()
            }
            _ => {
                self.call_callbacks(arguments, &Value::unknown(), span);
                compute(name, arguments, span)
            }
        }
    }

    /// Reads a call that writes to a standard stream, if it is one.
    fn write(&mut self, name: &str, arguments: &CallArguments<'t>, span: &Span) -> Option<Value> {
        let sink_of = |stream: &Value| match (stream.dotted_name(), stream.number()) {
            (Some("sys.stdout" | "Bun.stdout" | "process.stdout.fd"), _) | (_, Some(1)) => {
                Sink::Stdout
            }
            (Some("sys.stderr" | "Bun.stderr" | "process.stderr.fd"), _) | (_, Some(2)) => {
                Sink::Stderr
            }
            _ => Sink::File,
        };
        let all = || Value::join(&arguments.positional, " ");
        let (sink, value) = match name {
            "print" => (arguments.named("file").map_or(Sink::Stdout, sink_of), all()),
            "console.log" | "console.info" => (Sink::Stdout, all()),
            "console.error" | "console.warn" => (Sink::Stderr, all()),
            "sys.stdout.write" | "sys.stdout.buffer.write" | "process.stdout.write" => {
                (Sink::Stdout, arguments.get(0))
            }
            "sys.stderr.write" | "sys.stderr.buffer.write" | "process.stderr.write" => {
                (Sink::Stderr, arguments.get(0))
            }
            "json.dump" => {
                let stream = arguments.named("fp").cloned().unwrap_or_else(|| arguments.get(1));
                (sink_of(&stream), Value::json(arguments.get(0)))
            }
            "os.write" | "fs.writeSync" | "fs.writeFileSync" | "fs.appendFileSync"
            | "Bun.write" => {
                self.note_terminal(&arguments.get(0), span);
                (sink_of(&arguments.get(0)), arguments.get(1))
            }
            "logging.error" | "logging.warning" | "traceback.print_exc" => (Sink::Unknown, all()),
            _ => return None,
        };
        self.record.print(sink, &value, span);
        if arguments.callback().is_some() {
            self.call_listener(arguments, Value::unknown(), span);
        }
        Some(Value::unknown())
    }

    /// Reads a call that reads stdin or a file, if it is one.
    fn read(&mut self, name: &str, arguments: &CallArguments<'t>, span: &Span) -> Option<Value> {
        let first = arguments.get(0);
        let (owner, method) = name.rsplit_once('.').unwrap_or(("", name));
        if Value::name(owner).is_stdin() {
            return Some(self.stdin_method(method, arguments, span));
        }
        Some(match name {
            "input" if !arguments.positional.is_empty() => {
                self.record.hazard(Hazard::UsesTerminal, span);
                Value::unknown()
            }
            "input" => Value::input(),
            "readline.createInterface"
                if arguments.option("input").is_some_and(Value::is_stdin) =>
            {
                Value::name("process.stdin")
            }
            "Response" | "stream.text" if first.is_stdin() => self.read_stdin(span),
            "stream.json" if first.is_stdin() => self.parse(first, span),
            "open"
            | "fs.readFileSync"
            | "fs.readFile"
            | "fs.createReadStream"
            | "fs.openSync"
            | "fs.createWriteStream" => {
                self.note_terminal(&first, span);
                let is_stdin = first.is_stdin()
                    || first.number() == Some(0)
                    || first.known() == Some("/dev/stdin");
                if is_stdin { self.read_stdin(span) } else { self.contents(&first) }
            }
            _ => return None,
        })
    }

    fn stdin_method(&mut self, method: &str, arguments: &CallArguments<'t>, span: &Span) -> Value {
        match (method, arguments.get(0).known()) {
            // These give a part of the input, so one may follow another.
            ("read", _) if !self.is_python || !arguments.positional.is_empty() => {
                return Value::input();
            }
            ("readline", _) => return Value::input(),
            ("read" | "readlines" | "text", _) => return self.read_stdin(span),
            ("json", _) => return self.parse(Value::name("Bun.stdin"), span),
            ("on" | "once", Some("error")) => self.call_handler(arguments, span),
            ("on" | "once", Some("data" | "line")) => {
                let chunk = self.read_stdin(span);
                self.call_listener(arguments, chunk, span);
            }
            ("on" | "once", _) => {
                self.call_listener(arguments, Value::unknown(), span);
            }
            ("isatty", _) => return Value::unknown(),
            _ => {}
        }
        Value::name("process.stdin")
    }

    pub(super) fn read_stdin(&mut self, span: &Span) -> Value {
        self.record.graph.add(Act::ReadInput, span);
        Value::input()
    }

    fn parse(&mut self, text: Value, span: &Span) -> Value {
        let text = if text.is_stdin() { self.read_stdin(span) } else { text };
        match &text.form {
            Form::Input => Value::field(Vec::new()),
            Form::Json(value) => Value::clone(value),
            _ => Value::tainted(text.taint & (Taint::SECRET | Taint::CHECK)),
        }
    }

    fn note_terminal(&mut self, path: &Value, span: &Span) {
        if path.known() == Some("/dev/tty") {
            self.record.hazard(Hazard::UsesTerminal, span);
        }
    }

    /// What reading the file at this path gives.
    pub(super) fn contents(&self, path: &Value) -> Value {
        Value::tainted(if is_secret_file(&path.to_text()) { Taint::SECRET } else { Taint::NONE })
    }

    fn fetch(&mut self, arguments: &CallArguments<'t>, span: &Span) -> Value {
        if arguments.taint().has(Taint::SECRET) && is_third_party(&arguments.get(0).to_text()) {
            self.record.hazard(Hazard::SendsCredentials, span);
        }
        let response = Value::tainted(Taint::DOWNLOAD);
        self.call_callbacks(arguments, &response, span);
        response
    }
}

fn is_http_client(name: &str) -> bool {
    matches!(
        name.split_once('.'),
        Some((
            "requests" | "httpx" | "axios" | "http" | "https",
            "get" | "post" | "put" | "request"
        ))
    )
}

/// The value of a call that has no effect of its own.
fn compute(name: &str, arguments: &CallArguments<'_>, span: &Span) -> Value {
    let first = arguments.get(0);
    let taint = arguments.taint();
    let encoding = arguments.get(1);
    match name {
        "base64.b64decode" | "base64.a85decode" | "base64.b85decode" | "binascii.unhexlify"
        | "bytes.fromhex" | "atob" => Value::tainted(taint | Taint::DECODED),
        "Buffer.from" if matches!(encoding.known(), Some("base64" | "hex")) => {
            Value::tainted(taint | Taint::DECODED)
        }
        "os.getcwd" | "process.cwd" | "pathlib.Path.cwd" => Value::hole(Hole::WorkingDirectory),
        "os.homedir" | "pathlib.Path.home" => Value::hole(Hole::Home),
        "os.path.dirname" | "path.dirname" => first.parent(),
        "os.path.join" | "path.join" | "path.resolve" | "pathlib.Path" => {
            Value::join(&arguments.positional, "/")
        }
        "dict" => {
            let mut object = Object { span: span.clone(), ..Object::default() };
            for other in &arguments.positional {
                merge(&mut object, other);
            }
            for (key, value) in arguments.all_named() {
                object.set(key, value.clone());
            }
            Value { taint, ..Value::object(object) }
        }
        "bool" | "Boolean" => Value::test(Test::truth(&first)),
        "str" | "String" | "any" | "all" | "set" | "Set" | "frozenset" | "tuple" | "list"
        | "RegExp" | "re.compile" | "asyncio.run" | "Buffer.from" | "Buffer.concat"
        | "Promise.resolve" | "os.path.expanduser" | "os.path.abspath" | "os.path.realpath"
        | "os.path.normpath" | "url.fileURLToPath" | "path.normalize" | "textwrap.dedent" => first,
        "os.path.basename"
        | "os.path.relpath"
        | "path.basename"
        | "path.relative"
        | "shlex.split"
        | "re.sub"
        | "compile"
        | "base64.b64encode"
        | "zlib.decompress"
        | "os.environ.copy"
        | "os.environ.items"
        | "Object.entries"
        | "urllib.parse.urlencode" => {
            let environment =
                if name.starts_with("os.environ") { Taint::SECRET } else { Taint::NONE };
            Value::tainted(taint.transformed() | environment)
        }
        _ if name.starts_with("argparse.") || name.starts_with("process.argv.") => {
            Value::tainted(Taint::SELECTOR)
        }
        _ => Value::tainted(taint & (Taint::SELECTOR | Taint::MATCH)),
    }
}
