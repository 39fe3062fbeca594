//! The calls with which a script starts a process or loads code.

use std::collections::HashMap;

use super::values::{PossibleValue, ScriptVariables, Values};
use super::{Loads, Start, Started};
use crate::script::{Form, Kind, Language, Token, Tokens, ahead, split};

/// What a function's arguments are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StarterSignature {
    /// A list of words, or a shell line.
    Command,
    /// A program, and then a list of its arguments.
    ProgramAndList,
    /// A program, and then a list that starts with its name again.
    ProgramAndArgv,
    /// The words of a command, each by itself.
    Words,
    Module,
    /// A file of code, at this index.
    File(usize),
    /// Directories for `sys.path`, in the last argument.
    SearchPath,
}

struct StartingCall<'t> {
    signature: StarterSignature,
    arguments: Tokens<'t>,
    written: &'t str,
}

/// Adds what Python or JavaScript starts, and where it looks for modules.
pub(super) fn read(
    code: &str,
    tokens: Tokens<'_>,
    language: Language,
    file: &str,
    loads: &mut Loads,
) {
    let imports_subprocess = loads.modules.iter().any(|name| name.starts_with("subprocess."));
    let mut finder = CallFinder {
        code,
        language,
        imports_subprocess,
        aliases: HashMap::new(),
        calls: Vec::new(),
    };
    finder.visit(tokens);
    if finder.calls.is_empty() {
        return;
    }
    let variables = ScriptVariables::read(tokens, language, file);
    for call in finder.calls {
        for value in call.values(&variables).0 {
            let started = match (call.signature, value) {
                (StarterSignature::SearchPath, value) => {
                    loads.search_paths.extend(value.into_items());
                    continue;
                }
                (StarterSignature::Module, value) => Started::Module(value.into_text()),
                (StarterSignature::File(_), value) => Started::File(value.into_text()),
                (_, PossibleValue::List(words)) => Started::Command(words),
                (_, PossibleValue::Text(line)) => Started::Line(line),
            };
            loads.starts.push(Start::new(call.written, started));
        }
    }
}

impl StartingCall<'_> {
    fn values(&self, variables: &ScriptVariables<'_>) -> Values {
        let arguments: Vec<_> = split(self.arguments, ",").collect();
        let argument = |index: usize| {
            let tokens = arguments.get(index).copied().unwrap_or_default();
            match ahead(tokens) {
                [Kind::Name(_), Kind::Symbol("=")] => variables.expression(&tokens[2..]),
                _ => variables.expression(tokens),
            }
        };
        let is_options = |tokens: &Tokens| matches!(ahead(tokens), [Kind::Group('{', _)]);
        match self.signature {
            StarterSignature::ProgramAndList if arguments.get(1).is_none_or(is_options) => {
                argument(0)
            }
            StarterSignature::ProgramAndList => {
                argument(0).combine(&argument(1), |program, list| {
                    PossibleValue::List([program.into_items(), list.into_items()].concat())
                })
            }
            StarterSignature::ProgramAndArgv => {
                argument(0).combine(&argument(1), |program, argv| {
                    let arguments = argv.into_items().into_iter().skip(1);
                    PossibleValue::List(
                        [program.into_text()].into_iter().chain(arguments).collect(),
                    )
                })
            }
            StarterSignature::Words => variables.list(self.arguments),
            StarterSignature::Command | StarterSignature::Module => argument(0),
            StarterSignature::File(index) => argument(index),
            StarterSignature::SearchPath => argument(arguments.len().saturating_sub(1)),
        }
    }
}

struct CallFinder<'t> {
    code: &'t str,
    language: Language,
    /// Whether Python imports names from `subprocess`, so that a bare `run` may be its.
    imports_subprocess: bool,
    /// What each name stands for that an import or the like has given to a module or a function.
    aliases: HashMap<&'t str, &'t str>,
    calls: Vec<StartingCall<'t>>,
}

impl<'t> CallFinder<'t> {
    fn visit(&mut self, tokens: Tokens<'t>) {
        for (at, token) in tokens.iter().enumerate() {
            self.note_alias(&tokens[at..]);
            if let Some((signature, arguments, last)) = self.call_at(tokens, at) {
                let written = &self.code[token.span.start..last.span.end];
                self.calls.push(StartingCall { signature, arguments, written });
            }
            for inner in token.inner() {
                self.visit(inner);
            }
        }
    }

    fn note_alias(&mut self, tokens: Tokens<'t>) {
        use Kind::{Group, Name, Symbol};
        let (alias, meaning) = match ahead::<6>(tokens) {
            [Name(meaning), Name("as"), Name(alias), ..] => (*alias, *meaning),
            // As in `const { spawn: start } = …`.
            [Name(meaning), Symbol(":"), Name(alias), ..] if is_process_function(meaning) => {
                (*alias, *meaning)
            }
            [Name(alias), Name("from"), ..] => match tokens.get(2).and_then(Token::literal) {
                Some(module) => (*alias, module),
                None => return,
            },
            [Name(alias), Symbol("="), Name("promisify" | "require"), Group('(', inside), ..]
            | [
                Name(alias),
                Symbol("="),
                Name("util"),
                Symbol("."),
                Name("promisify"),
                Group('(', inside),
            ] => {
                let Some(last) = inside.last() else { return };
                (*alias, last.literal().unwrap_or(last.word()))
            }
            _ => return,
        };
        self.aliases.insert(alias, meaning);
    }

    fn meaning(&self, name: &'t str) -> &'t str {
        self.aliases.get(name).copied().unwrap_or(name)
    }

    /// The call whose name is the token at `at`: its signature, its arguments and its last token.
    fn call_at(
        &self,
        tokens: Tokens<'t>,
        at: usize,
    ) -> Option<(StarterSignature, Tokens<'t>, &'t Token<'t>)> {
        let (before, rest) = tokens.split_at(at);
        let (name, arguments) = match ahead(rest) {
            [Kind::Text(Form::Command, _), _, _] => {
                return Some((StarterSignature::Command, &rest[..1], &rest[0]));
            }
            [Kind::Name("sys"), Kind::Symbol("."), Kind::Name("path")] => {
                // As in `sys.path += […]` and `sys.path[:0] = […]`.
                let sign =
                    rest.iter().take(5).position(|token| matches!(token.word(), "=" | "+="))?;
                return Some((
                    StarterSignature::SearchPath,
                    rest.get(sign + 1..sign + 2)?,
                    &rest[sign],
                ));
            }
            [Kind::Name(name), Kind::Group('(', arguments), _] if !arguments.is_empty() => {
                (*name, arguments.as_slice())
            }
            _ => return None,
        };
        let owner = match before {
            [.., keyword] if matches!(keyword.word(), "def" | "function") => return None,
            [.., owner, dot] if dot.word() == "." => Some(self.meaning(owner_name(owner))),
            _ => None,
        };
        let name = if owner.is_none() { self.meaning(name) } else { name };
        let signature = if self.language == Language::Python {
            self.python_signature(owner, name)?
        } else {
            javascript_signature(owner, name, arguments)?
        };
        Some((signature, arguments, &rest[1]))
    }

    fn python_signature(&self, owner: Option<&str>, name: &str) -> Option<StarterSignature> {
        Some(match (owner, name) {
            (Some("subprocess"), "call" | "run") => StarterSignature::Command,
            (None, "call" | "run") if self.imports_subprocess => StarterSignature::Command,
            (Some("os") | None, "popen" | "system") => StarterSignature::Command,
            (_, "Popen" | "check_call" | "check_output" | "create_subprocess_shell") => {
                StarterSignature::Command
            }
            (_, "getoutput" | "getstatusoutput") => StarterSignature::Command,
            (_, "create_subprocess_exec") => StarterSignature::Words,
            (_, "execv" | "execve" | "execvp" | "execvpe") => StarterSignature::ProgramAndArgv,
            (_, "__import__" | "import_module" | "run_module") => StarterSignature::Module,
            (_, "run_path") | (None, "exec") => StarterSignature::File(0),
            (_, "SourceFileLoader" | "load_source" | "spec_from_file_location") => {
                StarterSignature::File(1)
            }
            (Some("path"), "append" | "extend" | "insert") | (_, "addsitedir") => {
                StarterSignature::SearchPath
            }
            _ => return None,
        })
    }
}

/// The name before a dot. `require("child_process")` goes by the name of its module.
fn owner_name<'t>(owner: &'t Token<'t>) -> &'t str {
    match &owner.kind {
        Kind::Group('(', inside) => inside.first().and_then(Token::literal).unwrap_or_default(),
        _ => owner.word(),
    }
}

fn javascript_signature(
    owner: Option<&str>,
    name: &str,
    arguments: Tokens<'_>,
) -> Option<StarterSignature> {
    // A regular expression has an `exec` too.
    let is_child_process =
        owner.is_none_or(|owner| owner == "cp" || owner.contains("child_process"));
    let is_literal = split(arguments, ",").next().is_some_and(|first| match first {
        [only] => only.literal().is_some(),
        _ => false,
    });
    Some(match name {
        "exec" if is_child_process => StarterSignature::Command,
        "fork" if is_child_process => StarterSignature::File(0),
        "execSync" | "execaCommand" => StarterSignature::Command,
        "execFile" | "execFileSync" | "execa" | "execaSync" | "spawn" | "spawnSync" => {
            StarterSignature::ProgramAndList
        }
        // A literal name is among the plain imports.
        "import" | "require" if owner.is_none() && !is_literal => StarterSignature::Module,
        "Worker" => StarterSignature::File(0),
        _ => return None,
    })
}

fn is_process_function(name: &str) -> bool {
    matches!(
        name,
        "exec" | "execFile" | "execFileSync" | "execSync" | "fork" | "spawn" | "spawnSync"
    )
}
