//! The command lines that run a built-in: writing them, and knowing them again.

use std::path::Path;

use clap::{FromArgMatches, Subcommand};
use hookwright_code::shell::Direct;
use hookwright_engine::config::Node;

use super::Builtin;
use super::support::words::command_line;
use crate::program::{self, PROGRAM};

/// Comes before a fail-closed command in shared settings, for a teammate who lacks the program.
const UNLESS_MISSING: &str = concat!(
    "command -v hookwright >/dev/null || { echo '{\"systemMessage\": ",
    "\"The guard is off: hookwright is not installed, or not on the PATH.\"}'; exit 0; }; exec ",
);

/// A command that runs a built-in.
#[derive(Debug, PartialEq, Eq)]
pub struct Invocation {
    pub program: String,
    pub name: String,
    pub arguments: Vec<String>,
}

impl Invocation {
    /// Reads a handler's `command` and `args`. `home` stands for `~` and `$HOME`.
    pub fn read(command: &str, args: Option<&[String]>, home: &Path) -> Option<Self> {
        let variable = |name: &str| home.to_str().filter(|_| name == "HOME").map(str::to_owned);
        let words = match args {
            Some(args) => [&[command.to_owned()], args].concat(),
            None => {
                let line = command.strip_prefix(UNLESS_MISSING).unwrap_or(command);
                Direct::parse(line)?.argv(&variable)?
            }
        };
        let [program, hook, name, arguments @ ..] = words.as_slice() else { return None };
        let is_ours = program.rsplit('/').next()?.starts_with(PROGRAM) || program::is_this(program);
        (hook == "hook" && is_ours).then(|| Self {
            program: program.clone(),
            name: name.clone(),
            arguments: arguments.into(),
        })
    }

    /// Reads a handler in a file.
    pub fn of_handler(handler: &Node, home: &Path) -> Option<Self> {
        let args = handler.get("args").map(|args| Vec::from_iter(args.texts().map(str::to_owned)));
        Self::read(handler.get("command")?.as_str()?, args.as_deref(), home)
    }

    /// The command that the built-in is given, if any.
    pub fn command(&self) -> &[String] {
        self.arguments.splitn(2, |word| word == "--").nth(1).unwrap_or_default()
    }

    /// The built-in with these arguments, if they are valid.
    pub fn builtin(&self) -> Option<Builtin> {
        let parser = Builtin::augment_subcommands(clap::Command::default());
        Builtin::from_arg_matches(&parser.try_get_matches_from(self.args()).ok()?).ok()
    }

    /// A handler's `command` and `args`, where no shell expands `~`.
    pub fn exec_form(&self, home: &Path) -> (String, Vec<String>) {
        let from_home = self.program.strip_prefix("~/").map(|rest| home.join(rest));
        (from_home.map_or(self.program.clone(), |it| it.to_string_lossy().into()), self.args())
    }

    fn args(&self) -> Vec<String> {
        [&["hook".into(), self.name.clone()], &*self.arguments].concat()
    }

    /// The shell command. Other agents read Claude Code's settings too, and not all know `args`.
    pub fn line(&self, fails_closed: bool) -> String {
        let (before, program) = match self.program.strip_prefix("~/") {
            Some(from_home) => ("~/", from_home),
            None if fails_closed && self.program == PROGRAM => (UNLESS_MISSING, PROGRAM),
            None => ("", &*self.program),
        };
        let words = [vec![program.to_owned()], self.args()].concat();
        format!("{before}{}", command_line(&words))
    }
}
