//! Imports, and which modules are well known.

use hookwright_code::script::{Kind, Token, Tokens, split, split_once};
use hookwright_engine::config::Span;

use super::ScriptReader;
use crate::code::value::{Form, Value};

/// The modules that neither print nor exit, but through the functions that the reader knows.
#[rustfmt::skip]
const WELL_KNOWN: &[&str] = &[
    "__future__", "argparse", "ast", "asyncio", "axios", "base64", "binascii", "buffer",
    "child_process", "codecs", "collections", "contextlib", "copy", "crypto", "csv", "dataclasses",
    "datetime", "difflib", "dotenv", "enum", "fcntl", "fnmatch", "fs", "functools", "glob",
    "hashlib", "http", "https", "httpx", "io", "itertools", "json", "logging", "math", "module",
    "net", "os", "path", "pathlib", "platform", "process", "random", "re", "readline", "requests",
    "select", "shlex", "shutil", "signal", "socket", "sqlite3", "stream", "string", "subprocess",
    "sys", "tempfile", "textwrap", "threading", "time", "tomllib", "traceback", "typing",
    "unicodedata", "url", "urllib", "util", "uuid", "yaml", "zlib",
];

/// The value of a module, or of something in it, by its dotted name.
fn module_named(name: &str) -> Value {
    let package = name.split('.').next().unwrap_or_default();
    if WELL_KNOWN.contains(&package) { Value::name(name) } else { Value::new(Form::Foreign) }
}

impl<'t> ScriptReader<'t> {
    pub(super) fn python_import(&mut self, statement: Tokens<'t>) {
        let Some((source, names)) = split_once(statement, "import") else { return };
        let package = dotted(source.get(1..).unwrap_or_default());
        let names = match names {
            [Token { kind: Kind::Group('(', listed), .. }] => listed.as_slice(),
            _ => names,
        };
        for entry in split(names, ",") {
            let (path, alias) = split_once(entry, "as").unwrap_or((entry, &[]));
            let Some(first) = path.first() else { continue };
            let (local, imported) = match alias.first() {
                Some(alias) => (alias.word(), dotted(path)),
                // `import os.path` names `os`.
                None => (first.word(), first.word().to_owned()),
            };
            let full = if source.is_empty() { imported } else { format!("{package}.{imported}") };
            self.variables.set(local, module_named(&full));
        }
    }

    /// Reads an `import` from the word after that keyword on.
    pub(super) fn javascript_import(&mut self, statement: Tokens<'t>) {
        let (names, source) = split_once(statement, "from").unwrap_or((&[], statement));
        let Some(specifier) = source.first() else { return };
        if names.first().is_some_and(|first| first.word() == "type") {
            return;
        }
        let module = self.load(specifier.literal().unwrap_or_default(), &specifier.span);
        for token in names {
            match &token.kind {
                Kind::Name("as") => {}
                Kind::Name(name) => self.variables.set(name, module.clone()),
                Kind::Group('{', entries) => {
                    for entry in split(entries, ",") {
                        let value = self.member(&module, entry[0].word(), &entry[0].span);
                        self.variables.set(entry[entry.len() - 1].word(), value);
                    }
                }
                _ => {}
            }
        }
    }

    /// The module that JavaScript loads by this name.
    pub(super) fn load(&mut self, specifier: &str, span: &Span) -> Value {
        let is_relative = specifier.starts_with("./") || specifier.starts_with("../");
        if is_relative && self.try_depth == 0 && self.frames.is_empty() {
            self.record.facts.imports.push((specifier.to_owned(), span.clone()));
        }
        let name = specifier.strip_prefix("node:").unwrap_or(specifier);
        // `fs/promises` has the functions of `fs`.
        module_named(name.split('/').next().unwrap_or_default())
    }
}

/// The `a.b` of some tokens. Its length is bounded, since each name imported repeats its package.
fn dotted(tokens: Tokens<'_>) -> String {
    const MOST_TOKENS: usize = 16;
    tokens.iter().take(MOST_TOKENS).map(Token::word).collect()
}
