//! The programs whose job is to start other code, and how to find that code in their arguments.
//!
//! [`LAUNCHERS`] is the one table of them. The guard, the linter and approvals all read a command
//! through [`Launcher::read`], so a new row teaches all three.
//!
//! ```
//! use hookwright_code::launcher::{Launcher, Target};
//!
//! let arguments = ["-s", "KILL", "5", "make", "-j"];
//! let launch = Launcher::named("timeout").unwrap().read(&arguments).unwrap();
//! let [Target::Command(program)] = launch.targets.as_slice() else { panic!() };
//! assert_eq!((program.text, program.index), ("make", 3));
//! ```

mod commands;
mod interpreters;
mod table;
mod tasks;

use std::borrow::Cow;

pub use table::LAUNCHERS;

use crate::script::Language;
use crate::shell::{Arguments, OptionSyntax, Takes};
use crate::tasks::Manifest;

type Names = &'static [&'static str];

/// One row of [`LAUNCHERS`]. Options are named without their dashes.
#[derive(Debug, Clone, Copy)]
pub struct Launcher {
    /// The programs that take their arguments in this way, in lower case.
    pub names: Names,
    /// How it names what it starts.
    pub kind: Kind,
    /// The words after which it names that, such as the `run` of `uv run`.
    pub verbs: Names,
    /// How many words come between its options and the command, as the time does in `timeout`.
    pub operands: usize,
    /// The options whose value is code.
    pub code: Names,
    /// The options whose value is the directory to start in.
    directory: Names,
    /// The options whose value is a file of variables.
    env_file: Names,
    /// The options whose value is a module to load first.
    preload: Names,
    /// The other options that take a value.
    valued: Names,
    /// The options that take a value only in the same word.
    attached: Names,
    /// The options with which it starts nothing, such as `--version`.
    idle: Names,
    /// Whether Claude Code's `if` rules look behind it.
    pub(crate) is_seen_by_rules: bool,
}

/// The ways in which a [`Launcher`] names what it starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A command follows its options and any assignments: `nice COMMAND`, `env A=1 COMMAND`.
    Wrapper,
    /// A command, a package or a script follows: `npx tsx@4 FILE`, `uv run FILE`.
    Runner,
    /// It loads `.env`, and a command follows, with or without a verb: `dotenv run COMMAND`.
    Dotenv,
    /// A command follows one of these words, wherever that is: `op run -- COMMAND`.
    Separated(Names),
    /// It starts a shell, on the text of an option or else on its input: `su -c LINE`.
    Subshell,
    /// Each operand is a shell line: `hyperfine LINE LINE`.
    Lines,
    /// Its operands together are a shell line: `watch WORDS`, `tmux new WORDS`.
    Joined,
    /// It runs a command on the items of its input.
    Xargs,
    /// It runs a shell line for each item.
    Parallel,
    /// It runs a script of this manifest, or else an installed program: `npm run NAME`.
    PackageManager(Manifest),
    /// Each operand is a script of `package.json`: `run-s NAME NAME`.
    TaskList,
    /// It runs JavaScript, a task or a package: `bun FILE`, `deno task NAME`.
    Runtime,
    /// It runs recipes from the first of these files that exists: `make GOAL`.
    Recipes(Names),
    /// It runs code from a file, an option or its input: `python FILE`, `sh -c TEXT`.
    Interpreter(Language),
}

/// What one run of a [`Launcher`] starts, and in what surroundings.
#[derive(Debug, Clone)]
pub struct Launch<'a, S = String> {
    /// The row that it was read by.
    pub launcher: &'static Launcher,
    /// The launcher's own options.
    pub options: Arguments<'a>,
    /// The variables that it sets, as `env A=1` does.
    pub assignments: Vec<(&'a str, &'a str)>,
    /// The words after its first options.
    pub operands: &'a [S],
    /// What it starts. There is nothing if it only checks syntax, or is given no command.
    pub targets: Vec<Target<'a>>,
}

/// One of a launcher's arguments, or the part of it that matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Argument<'a> {
    /// Its text.
    pub text: &'a str,
    /// Its index among the arguments.
    pub index: usize,
}

/// Something that a launcher starts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target<'a> {
    /// A program, less any `@version`. It gets all the arguments after this one.
    Command(Argument<'a>),
    /// Code for an interpreter.
    Code(Code<'a>),
    /// A script of a `package.json` or the like.
    Task(Task<'a>),
    /// Recipes of a `Makefile` or the like.
    Recipes(Recipes<'a>),
}

/// Code that is run, and its arguments.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Code<'a> {
    /// Its language.
    pub language: Language,
    /// Where it is.
    pub source: Source<'a>,
    /// The index of its first argument, which for `sh -c` is `$0`. It is never past the end.
    pub arguments: usize,
}

/// Where an interpreter gets its [`Code`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source<'a> {
    /// The arguments hold it.
    Text {
        /// The code, which may have been put together from several arguments.
        text: Cow<'a, str>,
        /// The index of the first of them.
        index: usize,
    },
    /// A file holds it.
    File(Argument<'a>),
    /// A module holds it, as in `python -m NAME`.
    Module(Argument<'a>),
    /// It is read from the input.
    Stdin,
    /// An argument holds it in Base64.
    Encoded,
}

/// A script of a manifest, by name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task<'a> {
    /// The manifests that may have it. There is none if it belongs to a package chosen by name.
    pub manifests: &'static [Manifest],
    /// Its name.
    pub name: Argument<'a>,
    /// The arguments that are added to its command line.
    pub arguments: Vec<&'a str>,
    /// What is started if there is no such script.
    pub otherwise: Option<Box<Target<'a>>>,
}

/// The recipes that a task runner is asked for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recipes<'a> {
    /// The files that may hold them. The first that exists does.
    pub files: Vec<&'a str>,
    /// The goals, and any `NAME=value` among them.
    pub operands: Vec<&'a str>,
}

impl Launcher {
    /// The row of a program, whose name may have a directory, a version or `.exe`.
    pub fn named(program: &str) -> Option<&'static Launcher> {
        // macOS and Windows find a program whatever the case of its name.
        let name = program.rsplit('/').next()?.to_ascii_lowercase();
        let name = name.strip_suffix(".exe").unwrap_or(&name);
        if let Some(launcher) = Self::named_exactly(name) {
            return Some(launcher);
        }
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if unversioned == name {
            return None;
        }
        Self::named_exactly(unversioned).filter(|launcher| launcher.language().is_some())
    }

    pub(crate) fn named_exactly(name: &str) -> Option<&'static Launcher> {
        LAUNCHERS.iter().find(|launcher| launcher.names.contains(&name))
    }

    /// The language that it interprets, if it is an interpreter.
    pub fn language(&self) -> Option<Language> {
        match self.kind {
            Kind::Interpreter(language) => Some(language),
            Kind::Runtime => Some(Language::JavaScript),
            _ => None,
        }
    }

    /// Reads the words after the launcher's name.
    ///
    /// It gives `None` if they ask for other work, as in `uv sync`, so that the program is to be
    /// taken like any other.
    pub fn read<'a, S: AsRef<str>>(&'static self, arguments: &'a [S]) -> Option<Launch<'a, S>> {
        let mut cursor = Cursor::new(self, arguments);
        let targets = match self.kind {
            Kind::Wrapper => cursor.wrapper()?,
            Kind::Runner => cursor.runner()?,
            Kind::Dotenv => cursor.dotenv(),
            Kind::Separated(separators) => cursor.separated(separators)?,
            Kind::Subshell => cursor.subshell(),
            Kind::Lines => cursor.lines(),
            Kind::Joined => cursor.joined(),
            Kind::Xargs => cursor.xargs(),
            Kind::Parallel => cursor.parallel(),
            Kind::PackageManager(manifest) => cursor.package_manager(manifest),
            Kind::TaskList => cursor.task_list(),
            Kind::Runtime => cursor.runtime()?,
            Kind::Recipes(files) => cursor.recipes(files),
            Kind::Interpreter(language) => cursor.interpreter(language)?,
        };
        let Cursor { options, assignments, .. } = cursor;
        let targets = if options.has(self.idle) { Vec::new() } else { targets };
        let (_, operands) = Arguments::leading(arguments, self);
        Some(Launch { launcher: self, options, assignments, operands, targets })
    }
}

impl OptionSyntax for Launcher {
    fn takes(&self, option: &str) -> Takes {
        let with_value = [self.valued, self.code, self.directory, self.env_file, self.preload];
        if self.attached.contains(&option) {
            Takes::AttachedValue
        } else if with_value.iter().any(|names| names.contains(&option)) {
            Takes::Value
        } else {
            Takes::Nothing
        }
    }
}

impl<'a, S> Launch<'a, S> {
    /// The directories that it enters first, each from the one before.
    pub fn directories(&self) -> impl Iterator<Item = &'a str> {
        self.options.values(self.launcher.directory)
    }

    /// The files whose variables it puts into the environment.
    pub fn env_files(&self) -> Vec<&'a str> {
        let named: Vec<_> = self.options.values(self.launcher.env_file).collect();
        if named.is_empty() && self.launcher.kind == Kind::Dotenv { vec![".env"] } else { named }
    }

    /// The modules that are loaded before the code, as with `node -r`.
    pub fn preloads(&self) -> impl Iterator<Item = &'a str> {
        self.options.values(self.launcher.preload)
    }
}

/// Whether a program of exactly this name is a shell, which runs a script or the text after `-c`.
pub fn is_shell(name: &str) -> bool {
    table::SHELLS.contains(&name)
}

/// A place in a launcher's arguments, and what has been read before it.
struct Cursor<'a, S> {
    launcher: &'static Launcher,
    arguments: &'a [S],
    index: usize,
    options: Arguments<'a>,
    assignments: Vec<(&'a str, &'a str)>,
}

impl<'a, S: AsRef<str>> Cursor<'a, S> {
    fn new(launcher: &'static Launcher, arguments: &'a [S]) -> Self {
        Self { launcher, arguments, index: 0, options: Arguments::default(), assignments: vec![] }
    }

    fn rest(&self) -> &'a [S] {
        &self.arguments[self.index..]
    }

    fn peek(&self) -> Option<&'a str> {
        self.rest().first().map(AsRef::as_ref)
    }

    fn take(&mut self) -> Option<Argument<'a>> {
        let argument = Argument { text: self.peek()?, index: self.index };
        self.index += 1;
        Some(argument)
    }

    fn skip(&mut self, count: usize) {
        self.index = self.arguments.len().min(self.index + count);
    }

    /// Skips the next word if it is one of these, and says whether it was.
    fn skip_any(&mut self, words: &[&str]) -> bool {
        let is_there = self.peek().is_some_and(|word| words.contains(&word));
        self.skip(usize::from(is_there));
        is_there
    }

    fn read_options(&mut self) {
        self.read_options_of(self.launcher);
    }

    /// Reads options up to the next operand.
    fn read_options_of(&mut self, syntax: &impl OptionSyntax) {
        let rest = self.options.read_options(self.rest(), syntax);
        self.index = self.arguments.len() - rest.len();
    }

    /// Reads all that is left, where options may follow operands, and returns the operands.
    fn read_operands(&mut self) -> Vec<Argument<'a>> {
        let mut operands = Vec::new();
        self.read_options();
        while let Some(operand) = self.take() {
            operands.push(operand);
            self.read_options();
        }
        operands
    }

    /// Reads the launcher's verb and the options after it. Says whether it has the verb it needs.
    fn read_verb(&mut self) -> bool {
        if self.launcher.verbs.is_empty() {
            return true;
        }
        let has_verb = self.skip_any(self.launcher.verbs);
        if has_verb {
            self.read_options();
        }
        has_verb
    }

    /// The value of one of these options, with the index of the argument that holds it.
    fn option(&self, names: &[&str]) -> Option<Argument<'a>> {
        Some(self.locate(self.options.value(names)?))
    }

    /// Finds the argument that an option's value came from. A value always ends its argument.
    fn locate(&self, value: &'a str) -> Argument<'a> {
        let read = &self.arguments[..self.index];
        let whole = read.iter().rposition(|word| word.as_ref() == value);
        let index = whole.or_else(|| read.iter().rposition(|word| word.as_ref().ends_with(value)));
        Argument { text: value, index: index.unwrap_or_default() }
    }

    /// The words that are left, with spaces between them.
    fn rest_as_line(&self) -> String {
        self.rest().iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" ")
    }

    /// Code that gets the words that are left.
    fn code(&self, language: Language, source: Source<'a>) -> Target<'a> {
        Target::Code(Code { language, source, arguments: self.index })
    }

    /// Shell code that gets no arguments.
    fn shell_code(&self, source: Source<'a>) -> Target<'a> {
        Target::Code(Code { language: Language::Shell, source, arguments: self.arguments.len() })
    }
}

impl<'a> Source<'a> {
    fn text(argument: Argument<'a>) -> Self {
        Self::Text { text: argument.text.into(), index: argument.index }
    }
}
