//! The command lines that run a built-in: writing them, and knowing them again.
//!
//! A line is a plain command, `PROGRAM hook NAME ARGUMENTS`, and may have one step before it. Only
//! the exact text that `add` writes counts as that step, since anything else could run other code.

use std::path::Path;

use clap::{FromArgMatches, Subcommand};
use hookwright_code::shell::{self, Direct, quote};
use hookwright_engine::config::{Action, Hook, Node};

use super::Builtin;
use super::support::words::command_line;
use crate::program::{self, PROGRAM};

/// The step in shared settings, for a teammate who lacks the program. It lets the event go on, and
/// says once a session how to get it. Without a `PATH` it still works, using only the shell.
const UNLESS_MISSING: &str = concat!(
    "command -v hookwright >/dev/null || { ",
    r#"told="${TMPDIR:-/tmp}/no-hookwright-${CLAUDE_CODE_SESSION_ID:-$PPID}"; "#,
    r#"test -e "$told" || echo '{"systemMessage": "The guard is off, as is any other hookwright "#,
    r#"hook: hookwright is not on the PATH. To get it: npm install -g hookwright"}'; "#,
    r#"true >>"$told"; exit 0; }; exec "#,
);
/// The step that release 0.1.0 wrote, which is still in people's settings.
const UNLESS_MISSING_0_1: &str = concat!(
    "command -v hookwright >/dev/null || { echo '{\"systemMessage\": ",
    "\"The guard is off: hookwright is not installed, or not on the PATH.\"}'; exit 0; }; exec ",
);

/// A command that runs a built-in.
#[derive(Debug, PartialEq, Eq)]
pub struct Invocation {
    pub program: String,
    /// Whether the `PATH` is tried when the program is no longer at its path.
    pub falls_back: bool,
    pub name: String,
    pub arguments: Vec<String>,
}

impl Invocation {
    /// Reads a handler's `command` and `args`. `home` stands for `~` and `$HOME`.
    pub fn read(command: &str, args: Option<&[String]>, home: &Path) -> Option<Self> {
        let after_fallback = without_fallback(command);
        let words = match args {
            Some(args) => [&[command.to_owned()], args].concat(),
            None => {
                let line = after_fallback.unwrap_or_else(|| command_text(command));
                // Most hooks are not ours, and are spared the parser.
                if !line.contains("hook") {
                    return None;
                }
                let variable = |name: &str| match name {
                    "HOME" => home.to_str().map(str::to_owned),
                    _ => None,
                };
                match Direct::parse(line) {
                    Some(direct) => direct.argv(&variable)?,
                    None => quoted_words(line, home)?,
                }
            }
        };
        let [program, hook, name, arguments @ ..] = words.as_slice() else { return None };
        let is_ours = || {
            program.rsplit('/').next().is_some_and(|file| file.starts_with(PROGRAM))
                || program::is_this(program)
        };
        (hook == "hook" && is_ours()).then(|| Self {
            program: program.clone(),
            falls_back: after_fallback.is_some(),
            name: name.clone(),
            arguments: arguments.into(),
        })
    }

    /// Reads a handler in a file.
    pub fn of_handler(handler: &Node, home: &Path) -> Option<Self> {
        let args = handler.get("args").map(|args| Vec::from_iter(args.texts().map(str::to_owned)));
        Self::read(handler.get("command")?.as_str()?, args.as_deref(), home)
    }

    /// Reads a loaded hook.
    pub fn of_hook(hook: &Hook, home: &Path) -> Option<Self> {
        let Action::Command(handler) = &hook.handler.action else { return None };
        Self::read(&handler.command, handler.args.as_deref(), home)
    }

    /// Whether its program is this one, and not just another of the same name.
    pub fn runs_this_program(&self) -> bool {
        self.program == PROGRAM || program::is_this(&self.program)
    }

    /// Its name and arguments, for people, as in `gate -- cargo test`.
    pub fn title(&self) -> String {
        command_line(&self.args()[1..])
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
        let program = match self.program.strip_prefix("~/") {
            Some(rest) => home.join(rest).to_string_lossy().into_owned(),
            None => self.program.clone(),
        };
        (program, self.args())
    }

    fn args(&self) -> Vec<String> {
        [&["hook".into(), self.name.clone()], &*self.arguments].concat()
    }

    /// The shell command. Other agents read Claude Code's settings too, and not all know `args`.
    pub fn line(&self) -> String {
        let program = match self.program.strip_prefix("~/") {
            Some(rest) => format!("~/{}", quote(rest)),
            None => quote(&self.program).to_string(),
        };
        let arguments = command_line(&self.args());
        let step = if self.program == PROGRAM {
            UNLESS_MISSING.to_owned()
        } else if self.falls_back {
            fallback(&program, &arguments)
        } else {
            String::new()
        };
        format!("{step}{program} {arguments}")
    }
}

/// A command line without the step for a teammate who lacks the program. That step has words, such
/// as `guard`, which say nothing about what the hook runs.
pub fn command_text(line: &str) -> &str {
    let steps = [UNLESS_MISSING, UNLESS_MISSING_0_1];
    steps.iter().find_map(|step| line.strip_prefix(step)).unwrap_or(line)
}

/// The words of a line that is quoted exactly as `add` quotes. [`Direct`] turns down some text even
/// inside single quotes, such as the `$"` in `sh -c 'grep "x$" file'`.
fn quoted_words(line: &str, home: &Path) -> Option<Vec<String>> {
    let from_home = line.strip_prefix("~/");
    let line = from_home.unwrap_or(line);
    let script = shell::parse(line);
    let literals =
        script.commands().first()?.words.iter().map(|word| word.literal().map(Into::into));
    let mut words: Vec<String> = literals.collect::<Option<_>>()?;
    if command_line(&words) != line {
        return None;
    }
    if from_home.is_some() {
        let program = words.first_mut()?;
        *program = home.join(&program).to_str()?.to_owned();
    }
    Some(words)
}

/// The step that runs the `PATH`'s copy if `program` has gone. Both are given as shell text.
fn fallback(program: &str, arguments: &str) -> String {
    format!("test -x {program} || exec {PROGRAM} {arguments}; exec ")
}

/// The plain command of a line that starts with its [`fallback`].
fn without_fallback(line: &str) -> Option<&str> {
    let (program, _) = line.strip_prefix("test -x ")?.split_once(" || exec ")?;
    // The step repeats the command, so the line's length tells where the command starts.
    let added = fallback("", "").len() - " ".len();
    let start = line.len() - line.len().checked_sub(added)? / 2;
    let (step, command) = line.split_at_checked(start)?;
    let arguments = command.strip_prefix(program)?.strip_prefix(' ')?;
    // A comment in either part would hide the rest of the line from the shell.
    let is_whole = shell::parse(line).commands().len() == 3;
    (is_whole && step == fallback(program, arguments)).then_some(command)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_written_line_reads_back(
            directory in "(/[a-z é'$;]{1,6}){1,3}",
            falls_back: bool,
            arguments in prop::collection::vec("([a-z é'\"$]|; exec |--){0,4}", 0..4),
        ) {
            let program = format!("{directory}/hookwright");
            let written = Invocation { program, falls_back, name: "gate".into(), arguments };
            let read = Invocation::read(&written.line(), None, Path::new("/home/ada"));
            prop_assert_eq!(read, Some(written));
        }
    }

    #[test]
    fn a_step_that_add_did_not_write_makes_it_another_hook() {
        let read = |line: &str| Invocation::read(line, None, Path::new("/home/ada"));
        assert!(read(&format!("{UNLESS_MISSING_0_1}hookwright hook guard")).is_some());
        for line in [
            "test -x /a/hookwright || exec ./my-script hook guard; exec /a/hookwright hook guard",
            "command -v hookwright >/dev/null || { ./mine; exit 0; }; exec hookwright hook guard",
            "test -x /a/hookwright || exec hookwright hook guard #; exec /a/hookwright hook guard #",
        ] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
