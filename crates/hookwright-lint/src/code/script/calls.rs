//! What well-known functions do.

use hookwright_code::script::{Token, Tokens, split, split_once};
use hookwright_code::shell::lists;

use super::Reader;
use super::expression::{Chain, STDIN, STDOUT};
use super::literals::as_json;
use crate::code::facts::{Act, Condition, Danger, Stream};
use crate::code::secrets::{is_secret_file, is_third_party};
use crate::code::value::{HOLE, Taint, Value};

const EXITS: &str = "sys.exit exit quit os._exit SystemExit process.exit Deno.exit";
/// Functions that take their first argument for code or for a command line.
const EVALUATORS: &str = "eval exec Function os.system os.popen execSync getoutput getstatusoutput \
    runInThisContext runInNewContext";
/// Functions that start a program, through a shell only if asked to.
const SPAWNERS: &str =
    "run call check_call check_output Popen spawn spawnSync execFile execFileSync";
const FETCHERS: &str = "fetch urlopen Request requests.get requests.post requests.put requests.request \
    httpx.get httpx.post axios.get axios.post https.get https.request http.get http.request";
const MATCHERS: &str =
    "search match fullmatch findall test includes startswith endswith startsWith endsWith fnmatch";
/// Functions whose result holds their receiver's or their arguments' text.
const CARRIERS: &str = "String dict str format join strip lstrip rstrip lower upper replace trim toLowerCase \
    toString text read decode encode concat from b64encode urlencode expanduser resolve normalize \
    basename dirname abspath realpath relpath split slice compile decompress copy items entries";

/// A call's arguments.
#[derive(Default)]
struct Arguments<'t> {
    positional: Vec<Value>,
    named: Vec<(&'t str, Tokens<'t>, Value)>,
}

impl Arguments<'_> {
    fn first(&self) -> Value {
        self.positional.first().cloned().unwrap_or_else(|| Value::text(""))
    }

    fn taint(&self) -> Taint {
        Value::taint_of(self.positional.iter().chain(self.named.iter().map(|(.., value)| value)))
    }

    fn has(&self, text: &str) -> bool {
        self.positional.iter().skip(1).any(|value| value.text.contains(text))
    }

    fn asks_for_shell(&self) -> bool {
        self.has("\"shell\":true")
            || self.named.iter().any(|(name, _, value)| *name == "shell" && value.text == "true")
    }
}

impl Reader {
    pub(super) fn call(&mut self, chain: &Chain, tokens: Tokens<'_>) -> Value {
        let method = chain.name.rsplit('.').next().unwrap_or_default();
        if lists("on once then", method) && self.callback(chain, tokens) {
            return chain.value.clone();
        }
        let matches = self.matches;
        let arguments = self.arguments(tokens);
        let first = arguments.first();
        let is = |names| lists(names, &chain.name) || lists(names, method);
        let taint = chain.value.taint | arguments.taint();
        self.matches += usize::from(is(MATCHERS) && taint.has(Taint::INPUT));
        match method {
            _ if self.functions.contains_key(&chain.name) => {
                return self.unknown_call(chain, &arguments);
            }
            _ if lists(EXITS, &chain.name) => self.exit(&first, self.matches > matches, chain),
            _ if self.print(chain, &arguments) => {}
            "get" | "getenv" if !is(FETCHERS) && !first.is_json => {
                let span = tokens.first().map_or(&chain.span, |key| &key.span);
                return self.index(chain, &first.text, span, arguments.positional.len() > 1);
            }
            "update" | "append" | "push" | "setdefault" | "extend" | "pop" => {
                self.change(chain.name.split('.').next().unwrap_or_default(), &first);
            }
            "assign" => self.change(tokens.first().map_or("", Token::word), &Value::tainted(taint)),
            // A regular expression's `exec` and a syntax tree's `eval` run nothing.
            "exec" | "eval" if chain.name.contains('.') && !is_process_module(&chain.name) => {}
            _ if is(EVALUATORS) => self.run(&first, chain),
            _ if is(SPAWNERS) => self.spawn(&arguments, chain),
            _ if is(FETCHERS) => return self.fetch(&arguments, chain),
            _ => return self.compute(method, chain, &arguments),
        }
        Value::unknown()
    }

    fn arguments<'t>(&mut self, tokens: Tokens<'t>) -> Arguments<'t> {
        let mut arguments = Arguments::default();
        for argument in split(tokens, ",") {
            match argument {
                [name, sign, value @ ..] if self.is_python && sign.word() == "=" => {
                    arguments.named.push((name.word(), value, self.expression(value)));
                }
                _ => arguments.positional.push(self.expression(argument)),
            }
        }
        arguments
    }

    /// Reads the listener of `process.stdin.on(…)` or of a promise, as if it ran in place.
    fn callback(&mut self, chain: &Chain, tokens: Tokens<'_>) -> bool {
        let is_error = tokens.first().and_then(Token::literal) == Some("error");
        let Some(listener) = split(tokens, ",")
            .last()
            .filter(|_| !is_error && chain.value.taint != Taint::default())
        else {
            return false;
        };
        let function = || {
            let (head, body) = listener.split_at(listener.len() - 1);
            head.iter().any(|it| it.word() == "function").then_some((head, body))
        };
        let Some((parameters, body)) = split_once(listener, "=>").or_else(function) else {
            return false;
        };
        self.bind(parameters, &chain.value);
        self.lambda_body(body);
        true
    }

    fn exit(&mut self, code: &Value, input_matches: bool, chain: &Chain) {
        if let Some(Ok(code)) = code.text.strip_suffix(HOLE).map(str::parse) {
            // As in `sys.exit(2 if found else 0)`.
            let condition = if input_matches { Condition::InputMatches } else { Condition::Other };
            let block = self.facts.open(self.block, condition);
            self.facts.step(Act::Exit(Some(code)), &chain.span, block);
            return self.facts.step(Act::Exit(Some(0)), &chain.span, self.block);
        }
        let is_message =
            self.is_python && !code.is_json && !matches!(code.text.as_str(), "" | HOLE);
        if is_message {
            self.facts.step(Act::Print(Stream::Stderr, code.text.clone()), &chain.span, self.block);
        }
        let code = if is_message { Some(1) } else { code.text.parse().ok() };
        self.facts.step(Act::Exit(code), &chain.span, self.block);
    }

    /// Reads a call that writes to a standard stream, and says whether it is one.
    fn print(&mut self, chain: &Chain, arguments: &Arguments<'_>) -> bool {
        let stream_of = |tokens: Tokens<'_>| match tokens.last().map(Token::word) {
            Some("stdout") => Stream::Stdout,
            Some("stderr") => Stream::Stderr,
            _ => Stream::Elsewhere,
        };
        let stream = match chain.name.as_str() {
            "print" => arguments
                .named
                .iter()
                .find(|it| it.0 == "file")
                .map_or(Stream::Stdout, |it| stream_of(it.1)),
            "console.log" | "console.info" | "sys.stdout.write" | "process.stdout.write" => {
                Stream::Stdout
            }
            "console.error" | "console.warn" | "sys.stderr.write" | "process.stderr.write" => {
                Stream::Stderr
            }
            "json.dump" if arguments.has(STDOUT) => Stream::Stdout,
            _ => return false,
        };
        let text = match arguments.positional.as_slice() {
            [value, ..] if chain.name == "json.dump" => as_json(value),
            // Without `json.dumps` or `JSON.stringify`, an object is shown in the language's own notation.
            [value] if value.is_json => value.text.replace('"', "'"),
            values => Value::join(values, " ").text,
        };
        self.facts.step(Act::Print(stream, text), &chain.span, self.block);
        true
    }

    /// Notes that a string is run, and reads it as a command line.
    fn run(&mut self, line: &Value, chain: &Chain) {
        self.facts.runs(line, &chain.span);
        let inner =
            crate::code::shell::read(&hookwright_code::shell::parse(&line.text), &line.text);
        self.facts
            .dangers
            .extend(inner.dangers.into_iter().map(|(danger, _)| (danger, chain.span.clone())));
        self.facts.step(Act::Call, &chain.span, self.block);
    }

    fn spawn(&mut self, arguments: &Arguments<'_>, chain: &Chain) {
        let first = arguments.first();
        if arguments.asks_for_shell() && !first.is_json {
            return self.run(&first, chain);
        }
        self.facts.step(Act::Call, &chain.span, self.block);
        let list =
            arguments.positional.iter().find(|value| value.is_json && value.text.starts_with('['));
        let Some((list, Ok(words))) =
            list.map(|it| (it, serde_json::from_str::<Vec<String>>(&it.text)))
        else {
            return;
        };
        let program = if first.is_json { words.first() } else { Some(&first.text) };
        let is_shell = program
            .and_then(|it| it.rsplit('/').next())
            .is_some_and(hookwright_code::shell::is_shell);
        if let ([.., option, line], true) = (words.as_slice(), is_shell)
            && option == "-c"
        {
            self.run(&Value { taint: list.taint, ..Value::text(line) }, chain);
        }
    }

    fn fetch(&mut self, arguments: &Arguments<'_>, chain: &Chain) -> Value {
        if arguments.taint().has(Taint::SECRET) && is_third_party(&arguments.first().text) {
            self.facts.dangers.push((Danger::SendsCredentials, chain.span.clone()));
        }
        Value::tainted(Taint::DOWNLOAD)
    }

    /// The value of a call that has no effect of its own, or is not known.
    fn compute(&mut self, method: &str, chain: &Chain, arguments: &Arguments<'_>) -> Value {
        let (first, receiver) = (arguments.first(), &chain.value);
        let taint = receiver.taint | arguments.taint();
        let is_stdin = |it: &Value| it.text == "0" || it.text == "/dev/stdin" || it.is_input;
        match method {
            "dumps" | "stringify" => Value {
                taint: first.taint.without(Taint::INPUT),
                ..Value::text(if first.text == HOLE { HOLE.into() } else { as_json(&first) })
            },
            "load" | "loads" | "parse" | "json" if first.is_input || receiver.is_input => {
                self.note_reading(chain, first.text == STDIN || receiver.text == STDIN);
                Value { path: Some(Vec::new()), ..Value::tainted(Taint::INPUT) }
            }
            "readFileSync" | "open" if is_stdin(&first) => {
                self.note_reading(chain, true);
                Value::input()
            }
            "read" | "readline" | "text" if receiver.is_input => {
                self.note_reading(chain, receiver.text == STDIN);
                Value::input()
            }
            "strip" | "trim" | "toString" | "decode" | "join" | "concat"
                if receiver.is_input || first.is_input =>
            {
                Value::input()
            }
            "open" | "readFileSync" | "readFile" | "createReadStream" => self.contents(&first),
            "read_text" | "read_bytes" => self.contents(receiver),
            "b64decode" | "a85decode" | "b85decode" | "unhexlify" | "fromhex" | "atob" => {
                Value::tainted(taint | Taint::DECODED)
            }
            "from" if arguments.has("base64") || arguments.has("hex") => {
                Value::tainted(taint | Taint::DECODED)
            }
            "Path" | "expanduser" if !arguments.positional.is_empty() => first,
            "expanduser" => receiver.clone(),
            "join" | "resolve" if chain.name.contains("path") => {
                Value::join(&arguments.positional, "/")
            }
            _ if lists(CARRIERS, method) => Value::tainted(taint),
            _ => self.unknown_call(chain, arguments),
        }
    }

    fn note_reading(&mut self, chain: &Chain, is_stream: bool) {
        if is_stream {
            self.facts.step(Act::ReadInput, &chain.span, self.block);
        }
    }

    fn contents(&self, path: &Value) -> Value {
        Value::tainted(if self.can_send && is_secret_file(&path.text) {
            Taint::SECRET
        } else {
            Taint::default()
        })
    }

    fn unknown_call(&mut self, chain: &Chain, arguments: &Arguments<'_>) -> Value {
        if chain.name == "require" {
            return Value::unknown();
        }
        self.facts.step(Act::Call, &chain.span, self.block);
        if arguments.positional.iter().any(|value| value.path.is_some()) {
            // What is given the input may end the hook because of it.
            let block = self.facts.open(self.block, Condition::Other);
            self.facts.step(Act::Exit(None), &chain.span, block);
        }
        let Some(returned) = self.functions.get(&chain.name) else { return Value::unknown() };
        // As in `if is_dangerous(command)`.
        self.matches += usize::from(arguments.positional.iter().any(Value::is_chosen_text));
        returned.clone()
    }
}

fn is_process_module(name: &str) -> bool {
    ["require.", "child_process.", "childProcess.", "cp."]
        .iter()
        .any(|module| name.starts_with(module))
}
