//! Launchers that are given a command or a shell line.

use std::path::Path;

use super::{Argument, Cursor, Launcher, Source, Target};
use crate::script::Language;
use crate::shell::{Arguments, is_name, quote};

/// A wrapper's arguments as Claude Code's `if` rules read them.
pub(crate) struct Wrapped<'a> {
    pub options: Arguments<'a>,
    /// The index of the command's name, or the number of arguments if there is no command.
    pub command: usize,
}

impl Launcher {
    /// Reads the arguments as those of a plain wrapper, whatever its kind.
    pub(crate) fn as_wrapper<'a>(&'static self, arguments: &'a [String]) -> Wrapped<'a> {
        let mut cursor = Cursor::new(self, arguments);
        cursor.read_options();
        cursor.read_to_command();
        Wrapped { command: cursor.index, options: cursor.options }
    }
}

impl<'a, S: AsRef<str>> Cursor<'a, S> {
    pub(super) fn wrapper(&mut self) -> Option<Vec<Target<'a>>> {
        self.read_options();
        if !self.read_verb() {
            return None;
        }
        self.read_to_command();
        if let Some(line) = self.option(self.launcher.code) {
            // `env -S` adds the words that follow to its line.
            let text = match self.peek() {
                Some(_) => format!("{} {}", line.text, self.rest_as_line()).into(),
                None => line.text.into(),
            };
            return Some(vec![self.shell_code(Source::Text { text, index: line.index })]);
        }
        let starts_shell = matches!(self.launcher.names, ["sudo"] | ["doas"]);
        if starts_shell && self.peek().is_none() {
            return Some(vec![self.shell_code(Source::Stdin)]);
        }
        Some(self.command())
    }

    /// Reads the operands, further options and assignments that come before a wrapper's command.
    fn read_to_command(&mut self) {
        // `env -` is an old spelling of `env -i`.
        let operands = self.launcher.operands + usize::from(self.peek() == Some("-"));
        if operands > 0 {
            self.skip(operands);
            self.read_options();
        }
        while let Some((name, value)) = self.peek().and_then(|word| word.split_once('='))
            && is_name(name)
        {
            self.assignments.push((name, value));
            self.skip(1);
        }
    }

    fn command(&mut self) -> Vec<Target<'a>> {
        self.take().map(Target::Command).into_iter().collect()
    }

    pub(super) fn runner(&mut self) -> Option<Vec<Target<'a>>> {
        self.read_options();
        // `uv tool run` is `uvx`.
        self.skip_any(&["tool"]);
        if !self.read_verb() {
            return None;
        }
        Some(self.package_or_script(self.launcher.code))
    }

    /// What follows a runner's options. `line_options` may hold a shell line instead.
    pub(super) fn package_or_script(&mut self, line_options: &[&str]) -> Vec<Target<'a>> {
        let Some(first) = self.take() else {
            let line = self.option(line_options);
            return line.map(|line| self.shell_code(Source::text(line))).into_iter().collect();
        };
        let is_uv = self.launcher.names == ["uv"];
        if is_uv && first.text == "-" {
            return vec![self.code(Language::Python, Source::Stdin)];
        }
        if is_uv && self.options.has(&["m", "module"]) {
            return vec![self.code(Language::Python, Source::Module(first))];
        }
        if is_uv && self.options.has(&["s", "script"]) {
            return vec![self.code(Language::Python, Source::File(first))];
        }
        if let Some(language) = Language::of_extension(Path::new(first.text)) {
            return vec![self.code(language, Source::File(first))];
        }
        vec![Target::Command(Argument { text: without_version(first.text), ..first })]
    }

    pub(super) fn dotenv(&mut self) -> Vec<Target<'a>> {
        self.read_options();
        self.read_verb();
        self.package_or_script(self.launcher.code)
    }

    pub(super) fn separated(&mut self, separators: &[&str]) -> Option<Vec<Target<'a>>> {
        let all = self.arguments;
        let separator = all.iter().position(|word| separators.contains(&word.as_ref()));
        self.index = separator.unwrap_or(all.len());
        self.options = Arguments::read(&all[..self.index], self.launcher);
        if !self.options.operands.iter().any(|word| self.launcher.verbs.contains(word)) {
            return None;
        }
        let lines = self.options.values(self.launcher.code);
        let mut targets: Vec<_> =
            lines.map(|line| self.shell_code(Source::text(self.locate(line)))).collect();
        self.skip(1);
        targets.extend(self.command());
        if targets.is_empty() { None } else { Some(targets) }
    }

    pub(super) fn subshell(&mut self) -> Vec<Target<'a>> {
        self.read_options();
        // `runuser -u USER` takes a command, where all other forms start a shell.
        if self.launcher.names == ["runuser"] && self.options.has(&["u", "user"]) {
            return self.command();
        }
        self.read_operands();
        let source = self.option(self.launcher.code).map_or(Source::Stdin, Source::text);
        vec![self.shell_code(source)]
    }

    pub(super) fn lines(&mut self) -> Vec<Target<'a>> {
        let mut lines = self.read_operands();
        lines.extend(self.options.values(self.launcher.code).map(|line| self.locate(line)));
        lines.into_iter().map(|line| self.shell_code(Source::text(line))).collect()
    }

    pub(super) fn joined(&mut self) -> Vec<Target<'a>> {
        self.read_options();
        if !self.read_verb() || self.peek().is_none() {
            return Vec::new();
        }
        let types_keys = self.launcher.names == ["tmux"];
        if !types_keys && self.options.has(&["x", "exec"]) {
            return self.command();
        }
        let words = self.rest().iter().map(|word| match word.as_ref() {
            "Enter" | "C-m" if types_keys => "\n",
            word => word,
        });
        let text = words.collect::<Vec<_>>().join(" ").into();
        vec![self.shell_code(Source::Text { text, index: self.index })]
    }

    pub(super) fn xargs(&mut self) -> Vec<Target<'a>> {
        self.read_options();
        self.command()
    }

    /// The line is what comes before any `:::`, and the items after that are its arguments.
    pub(super) fn parallel(&mut self) -> Vec<Target<'a>> {
        self.read_options();
        let index = self.index;
        let mut words = Vec::new();
        while let Some(word) = self.take()
            && word.text != ":::"
        {
            words.push(word.text);
        }
        let index = index.min(self.arguments.len().saturating_sub(1));
        let mut lines = vec![words.join(" ")];
        // Its words keep their quotes only with `-q`, but whoever quoted them meant them to.
        if words.len() > 1 && words.iter().any(|word| word.contains(' ')) {
            let quoted = words
                .iter()
                .map(|word| if word.contains(' ') { quote(word) } else { (*word).into() });
            lines.push(quoted.collect::<Vec<_>>().join(" "));
        }
        lines
            .into_iter()
            .map(|line| self.code(Language::Shell, Source::Text { text: line.into(), index }))
            .collect()
    }
}

/// A package may be named with its version, as in `rimraf@5`. A leading `@` starts a scope.
fn without_version(package: &str) -> &str {
    match package.rsplit_once('@') {
        Some((name, version)) if !name.is_empty() && !version.contains('/') => name,
        _ => package,
    }
}
