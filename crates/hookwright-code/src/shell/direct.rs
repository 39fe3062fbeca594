//! Deciding that a command needs no shell.

use crate::shell::{PartKind, Word, is_name, parse};

/// The builtins of dash and Bash.
#[rustfmt::skip]
const BUILTINS: &[&str] = &[
    ".", ":", "[", "alias", "bg", "bind", "break", "builtin", "caller", "cd", "chdir", "command",
    "compgen", "complete", "compopt", "continue", "declare", "dirs", "disown", "echo", "enable",
    "eval", "exec", "exit", "export", "false", "fc", "fg", "getopts", "hash", "help", "history",
    "jobs", "kill", "let", "local", "logout", "mapfile", "popd", "printf", "pushd", "pwd", "read",
    "readarray", "readonly", "return", "set", "shift", "shopt", "source", "suspend", "test",
    "times", "trap", "true", "type", "typeset", "ulimit", "umask", "unalias", "unset", "wait",
];

/// The variables that dash or Bash sets or changes by itself, besides those that start with `BASH`.
#[rustfmt::skip]
const SHELL_VARIABLES: &[&str] = &[
    "_", "COLUMNS", "COMP_WORDBREAKS", "DIRSTACK", "EPOCHREALTIME", "EPOCHSECONDS", "EUID",
    "FUNCNAME", "GROUPS", "HISTCMD", "HOSTNAME", "HOSTTYPE", "IFS", "LINENO", "LINES", "MACHTYPE",
    "OLDPWD", "OPTARG", "OPTERR", "OPTIND", "OSTYPE", "PIPESTATUS", "POSIXLY_CORRECT", "PPID",
    "PS1", "PS2", "PS4", "PWD", "RANDOM", "SECONDS", "SHELLOPTS", "SHLVL", "SRANDOM", "UID",
];

/// Whether dash or Bash runs a command of this name itself, without looking for a program.
pub fn is_builtin(name: &str) -> bool {
    BUILTINS.contains(&name)
}

/// Whether a command of this name is a builtin whose `NAME=value` arguments are assignments.
pub fn is_declaration(name: &str) -> bool {
    matches!(name, "declare" | "export" | "local" | "readonly" | "typeset")
}

/// A command line that only starts a program, and so may need no shell.
///
/// ```
/// use hookwright_code::shell::Direct;
///
/// let var = |name: &str| (name == "DIR").then(|| "/my project".to_owned());
/// let argv = |line| Direct::parse(line)?.argv(&var);
/// assert_eq!(argv(r#""$DIR"/check.sh -q"#).unwrap(), ["/my project/check.sh", "-q"]);
/// assert_eq!(argv("$DIR/check.sh"), None);
/// ```
#[derive(Clone, Debug)]
pub struct Direct {
    words: Vec<Word>,
}

impl Direct {
    /// Anything that needs a shell, or that dash and Bash read differently, gives `None`.
    pub fn parse(command: &str) -> Option<Self> {
        // The parser is lenient about carriage returns, and only Bash has `$"…"` and `$[…]`.
        if ["\r", "\0", "\\\n", "$\"", "$["].iter().any(|odd| command.contains(odd)) {
            return None;
        }
        let script = parse(command);
        let [statement] = script.statements.as_slice() else { return None };
        let simple = statement.command()?;
        let is_plain = script.problem.is_none()
            && command[..statement.span.start].trim().is_empty()
            && !statement.background
            && statement.redirects.is_empty()
            && simple.assignments.is_empty()
            && !simple.words.iter().any(|word| word.has_glob() || word.has_braces());
        is_plain.then(|| Self { words: simple.words.clone() })
    }

    /// The program and arguments that `/bin/sh -c` would execute, if that is all it would do.
    ///
    /// `var` looks up the environment that the shell would get. A variable that is not set, or
    /// whose value the shell would split, gives `None`.
    pub fn argv(&self, var: &dyn Fn(&str) -> Option<String>) -> Option<Vec<String>> {
        let argv: Vec<_> =
            self.words.iter().map(|word| expand(word, var)).collect::<Option<_>>()?;
        let name = argv.first()?;
        // `sh -c` reads a leading `-` or `+` as its own option, and Bash a leading `%` as a job.
        let is_special = name.is_empty() || name.starts_with(['-', '+', '%']) || name == "time";
        // Bash imports functions from its environment.
        let is_function = || var(&format!("BASH_FUNC_{name}%%")).is_some();
        (!is_special && !is_builtin(name) && !is_function()).then_some(argv)
    }
}

/// The one argument that a word becomes, if that is sure.
fn expand(word: &Word, var: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let mut expanded = String::new();
    for (index, part) in word.parts.iter().enumerate() {
        match &part.kind {
            PartKind::Text(text) if part.quoted || !text.contains(['~', '[']) => expanded += text,
            PartKind::Tilde(user) if index == 0 && user.is_empty() => {
                // The parser also ends a tilde at `:` and `}`, where the shells differ.
                let next = word.parts.get(1).map_or(Some("/"), |next| next.text());
                if !next.is_some_and(|text| text.starts_with('/')) {
                    return None;
                }
                expanded += &var("HOME").filter(|home| home.len() > 1)?;
            }
            PartKind::Parameter(parameter)
                if parameter.is_plain() && is_inherited(&parameter.name) =>
            {
                let value = var(&parameter.name)?;
                let splits = value.is_empty() || value.contains([' ', '\t', '\n']);
                if !part.quoted && (splits || value.contains(['*', '?', '[', '\\'])) {
                    return None;
                }
                expanded += &value;
            }
            _ => return None,
        }
    }
    Some(expanded)
}

/// Whether the shell leaves a variable as its environment has it.
fn is_inherited(name: &str) -> bool {
    is_name(name) && !name.starts_with("BASH") && !SHELL_VARIABLES.contains(&name)
}
