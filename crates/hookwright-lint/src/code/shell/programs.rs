//! What well-known programs do with their input.

use hookwright_engine::trust::scripts::Language;
use hookwright_shell::{Arguments, Statement, Word, lists};

use super::{Flow, Reader, Stdin};
use crate::code::facts::{Act, Danger, Embedded, FieldRead, Stream};
use crate::code::secrets::{is_secret_variable, is_third_party};
use crate::code::value::{HOLE, Taint, Value};
use crate::code::{jq, script};

/// Programs that send data to another machine.
pub const SENDERS: &str = "curl wget nc ncat netcat socat scp rsync ssh";
/// Programs whose output holds the files that they are given, or else their input.
const COPIERS: &str =
    "cat base64 base32 gzip gunzip zcat bzip2 xz tar zip xxd od head tail rev openssl";
/// Programs whose output is made from their input or arguments.
const FILTERS: &str = "awk basename cut dirname readlink realpath sed sort tee tr uniq";
const CURL: &str = "A C D E F H K T X b c d e m o u w x data data-ascii data-binary data-raw \
    data-urlencode form header json max-time connect-timeout output request retry upload-file user user-agent";
const WGET: &str = "O P T U o t body-data body-file header output-document post-data post-file";

/// A command's words, and what they expand to.
#[derive(Clone, Copy)]
pub struct Call<'v, 'a> {
    pub values: &'v [Value],
    pub words: &'a [Word],
    pub statement: &'a Statement,
}

impl<'v> Call<'v, '_> {
    pub fn name(&self) -> &'v str {
        self.values.first().and_then(|program| program.text.rsplit('/').next()).unwrap_or_default()
    }

    pub fn arguments(&self) -> &'v [Value] {
        self.values.get(1..).unwrap_or_default()
    }

    /// The command that starts at a later word.
    pub fn from(self, start: usize) -> Self {
        Self { values: &self.values[start..], words: &self.words[start..], ..self }
    }

    /// The index of the word that `text`, as [`Arguments`] gave it, is part of.
    fn index_of(&self, text: &str) -> usize {
        let holds = |value: &Value| value.text.as_bytes().as_ptr_range().contains(&text.as_ptr());
        self.values.iter().position(holds).unwrap_or_default()
    }

    fn value_of(&self, text: &str) -> Value {
        Value { text: text.into(), ..self.values[self.index_of(text)].clone() }
    }
}

impl<'a> Reader<'a> {
    /// Reads a command that is not the shell's own, and returns what it prints.
    pub(super) fn program(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let (name, span) = (call.name(), &call.statement.span);
        if flow.stdout == Stream::Stderr && name != "cat" {
            self.facts.step(Act::Print(Stream::Stderr, HOLE.into()), span, flow.block);
        }
        let program = &call.values[0];
        if program.text.contains(['/', '\u{e000}']) {
            // A path that is made from the input is a program's name, not code.
            let taint =
                if program.text == HOLE { program.taint } else { self.contents(program).taint };
            self.facts.runs(&Value::tainted(taint), span);
        }
        match name {
            "jq" | "gojq" | "jaq" => self.jq(call, flow),
            "curl" | "wget" => self.transfer(call, flow),
            "grep" | "egrep" | "rg" => self.grep(call, flow),
            "printenv" if call.arguments().iter().all(|it| is_secret_variable(&it.text)) => {
                Value::tainted(Taint::SECRET)
            }
            _ if lists(SENDERS, name) => self.send(call, flow),
            _ if lists(COPIERS, name) => self.copy(call, flow),
            _ if lists(FILTERS, name) => {
                let piped = self.piped(flow);
                let is_input = name == "tee" && flow.wiring().gets_input;
                Value { is_input, ..Value::tainted(piped | Value::taint_of(call.values)) }
            }
            _ => match Language::of_interpreter(name).filter(|_| name != "uv") {
                Some(language) => self.interpreter(language, call, flow),
                None => Value::unknown(),
            },
        }
    }

    /// The taint of what is piped to a command that may or may not read it.
    fn piped(&self, flow: &Flow) -> Taint {
        match &flow.stdin {
            Stdin::Hook => Taint::default(),
            Stdin::Piped(value) | Stdin::Here(value, _) => value.taint,
        }
    }

    fn copy(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let (name, arguments) = (
            call.name(),
            Arguments::read(
                call.arguments(),
                if lists("head tail base64", call.name()) { "c n w" } else { "" },
            ),
        );
        let files =
            Vec::from_iter(arguments.operands.iter().filter(|it| !lists("- /dev/stdin", it)));
        let reads_stdin = files.is_empty() || name == "openssl" && !arguments.has("i");
        let read = match reads_stdin {
            true => self.consume(call.statement, flow),
            false => Value::tainted(Value::taint_of(&Vec::from_iter(
                files.iter().map(|it| self.contents(&call.value_of(it))),
            ))),
        };
        let decodes = match name {
            "cat" => return self.print(read, call.statement, flow),
            "base64" | "base32" | "openssl" => arguments.has("d D decode"),
            "xxd" => arguments.has("r"),
            _ => name == "rev",
        };
        if let ("tar" | "zip", [archive, ..]) = (name, files.as_slice()) {
            let archive = files.iter().find(|it| it.contains('.')).unwrap_or(archive);
            self.files.insert(archive.to_string(), read.taint.without(Taint::DOWNLOAD));
        }
        Value::tainted(if decodes { read.taint | Taint::DECODED } else { read.taint })
    }

    fn grep(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let arguments = Arguments::read(call.arguments(), "A B C e f m");
        let reads_stdin =
            arguments.operands.len() == usize::from(!arguments.has("e f")) && !arguments.has("r R");
        let taint =
            if reads_stdin { self.consume(call.statement, flow).taint } else { Taint::default() };
        self.matches += usize::from(taint.has(Taint::INPUT));
        Value::tainted(taint)
    }

    fn jq(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let (mut operands, mut options, mut words) =
            (Vec::new(), String::new(), 1..call.values.len());
        let mut given = Taint::default();
        while let Some(index) = words.next() {
            match call.values[index].text.as_str() {
                "--arg" | "--argjson" | "--slurpfile" | "--rawfile" => {
                    given = given | words.nth(1).map(|it| call.values[it].taint).unwrap_or_default()
                }
                "--null-input" => options.push('n'),
                "--slurp" | "--raw-input" | "--from-file" | "--stream" => options.push('s'),
                option if option.starts_with("--") => {}
                option if option.starts_with('-') => options.push_str(option),
                _ => operands.push(index),
            }
        }
        let filter = operands.first().map_or(".", |&index| call.values[index].text.trim());
        let mut read = match operands.get(1) {
            _ if options.contains('n') => Value::unknown(),
            Some(&file) => self.contents(&call.values[file]),
            None => self.consume(call.statement, flow),
        };
        if read.is_input && filter != "." && !options.contains(['s', 'R', 'f']) {
            read = Value::tainted(self.fields(filter, &call.words[operands[0]]));
            self.matches += usize::from(
                options.contains('e')
                    && ["test(", "contains(", "swith("].iter().any(|it| filter.contains(it)),
            );
        }
        let printed = match script::object_literal(filter) {
            Some(json) => Value { taint: read.taint | given, ..Value::text(json) },
            None if filter.contains("@sh") => Value::unknown(),
            None if filter == "." && !options.contains(['s', 'R']) => read,
            None => Value::tainted(read.taint | given),
        };
        self.print(printed, call.statement, flow)
    }

    /// Records the fields that a filter reads from the input, and returns their taint.
    fn fields(&mut self, filter: &str, word: &Word) -> Taint {
        let written = self.text.get(word.span.clone()).unwrap_or_default();
        let start = written.find(filter).map(|offset| word.span.start + offset);
        let mut taint = Taint::default();
        for (path, offset, length) in jq::paths(filter) {
            taint = taint | Taint::of_field(&path[0]);
            let span =
                start.map_or(word.span.clone(), |start| start + offset..start + offset + length);
            self.facts.fields.push(FieldRead { path, span });
        }
        taint
    }

    /// Reads `curl` or `wget`.
    fn transfer(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let is_curl = call.name() == "curl";
        let arguments = Arguments::read(call.arguments(), if is_curl { CURL } else { WGET });
        let mut sent = Value::taint_of(call.values);
        for (option, text) in
            arguments.options.iter().filter_map(|(name, text)| Some((name, (*text)?)))
        {
            let is_upload =
                lists(if is_curl { "T upload-file" } else { "post-file body-file" }, option);
            let is_data = option.starts_with("data") || lists("d F form json", option);
            let named = text.split_once(['@', '<']).filter(|_| is_data).map(|(_, file)| file);
            sent = sent
                | match named.or(is_upload.then_some(text)) {
                    Some("-") => self.consume(call.statement, flow).taint,
                    Some(file) => self.contents(&call.value_of(file)).taint,
                    None => Taint::default(),
                };
        }
        self.note_sending(sent, &arguments.operands, call);
        let saved = match arguments.value(if is_curl { "o output" } else { "O output-document" }) {
            Some("-" | "/dev/stdout") => None,
            Some(file) => {
                Some(self.file_key(&call.value_of(file), &call.words[call.index_of(file)]))
            }
            None if is_curl && !arguments.has("O remote-name") => None,
            None => {
                arguments.operands.first().and_then(|url| url.rsplit('/').next()).map(str::to_owned)
            }
        };
        self.files.extend(saved.map(|file| (file, Taint::DOWNLOAD)));
        Value::tainted(Taint::DOWNLOAD)
    }

    /// Reads `nc`, `scp` and their like.
    fn send(&mut self, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let operands = Arguments::read(call.arguments(), "F P e i o q w exclude").operands;
        let (sent, addresses) = match operands.split_last() {
            Some((target, files)) if lists("scp rsync", call.name()) => {
                let contents =
                    Vec::from_iter(files.iter().map(|file| self.contents(&call.value_of(file))));
                (
                    Value::taint_of(&contents),
                    Vec::from_iter(target.contains(':').then_some(*target)),
                )
            }
            _ => (self.piped(flow), operands.into_iter().take(1).collect()),
        };
        self.note_sending(sent, &addresses, call);
        Value::unknown()
    }

    fn note_sending(&mut self, sent: Taint, addresses: &[&str], call: Call<'_, 'a>) {
        if sent.has(Taint::SECRET) && addresses.iter().any(|address| is_third_party(address)) {
            self.facts.dangers.push((Danger::SendsCredentials, call.statement.span.clone()));
        }
    }

    fn interpreter(&mut self, language: Language, call: Call<'_, 'a>, flow: &Flow) -> Value {
        let (valued, inline) = match language {
            Language::Shell => ("o O", ""),
            Language::Python => ("c m W X", "c"),
            _ => ("e p r eval print require import", "e p eval print"),
        };
        let (options, operands) = Arguments::leading(call.arguments(), valued);
        let is_shell = language == Language::Shell;
        let operand = operands
            .first()
            .filter(|it| !(lists("- /dev/stdin", &it.text) || is_shell && options.has("s")));
        let text = if is_shell && options.has("c") {
            operand.map(|it| it.text.as_str())
        } else {
            options.value(inline)
        };
        let span = &call.statement.span;
        if let Some(text) = text {
            self.facts.runs(&call.value_of(text), span);
            return self.embed(
                language,
                text,
                call.words[call.index_of(text)].span.clone(),
                call,
                flow,
            );
        }
        match (operand, &flow.stdin) {
            _ if options.has("m n v version") => {}
            (Some(file), _) => self.facts.runs(&self.contents(file), span),
            (None, Stdin::Here(code, at)) => {
                self.facts.runs(code, span);
                if ["sys.stdin", "process.stdin", "readFileSync(0"]
                    .iter()
                    .any(|it| code.text.contains(it))
                {
                    self.facts.starved.push(span.clone());
                }
                let flow = Flow { stdin: Stdin::Piped(Value::unknown()), ..flow.clone() };
                return self.embed(language, &code.text, at.clone(), call, &flow);
            }
            (None, Stdin::Piped(code)) => self.facts.runs(code, span),
            (None, Stdin::Hook) => {}
        }
        Value::unknown()
    }

    fn embed(
        &mut self,
        language: Language,
        text: &str,
        span: hookwright_shell::Span,
        call: Call<'_, 'a>,
        flow: &Flow,
    ) -> Value {
        let (interpreter, wiring) = (call.name().to_owned(), flow.wiring());
        self.facts.embedded.push(Embedded {
            language,
            interpreter,
            text: text.into(),
            span,
            wiring,
        });
        self.facts.step(Act::Call, &call.statement.span, flow.block);
        let reads_stdin = language != Language::Shell
            && (text.contains("stdin") || text.contains("readFileSync(0"));
        let is_input = reads_stdin && self.consume(call.statement, flow).is_input;
        let passes_text_on = is_input && text.contains("tool_input") && !text.contains("quote");
        Value::tainted(if passes_text_on { Taint::INPUT } else { Taint::default() })
    }
}
