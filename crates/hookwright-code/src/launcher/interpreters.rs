//! Where each interpreter gets its code from.

use super::{Cursor, Source, Target};
use crate::script::Language;
use crate::shell::{Arguments, OptionSyntax, Takes};
use crate::tasks::Manifest;

impl<'a, S: AsRef<str>> Cursor<'a, S> {
    pub(super) fn interpreter(&mut self, language: Language) -> Option<Vec<Target<'a>>> {
        let target = match language {
            Language::Shell => self.shell(),
            Language::Python => Some(self.python()),
            Language::JavaScript => Some(self.javascript()),
            Language::Awk => self.awk(),
            Language::PowerShell => Some(self.powershell()),
            Language::Perl | Language::Ruby | Language::Php | Language::Other => {
                self.read_options();
                if !self.read_verb() {
                    return None;
                }
                Some(self.inline_or_file(language))
            }
        };
        Some(target.into_iter().collect())
    }

    /// The code in the options, or else that of the first operand, or else the input.
    fn inline_or_file(&mut self, language: Language) -> Target<'a> {
        let lines: Vec<_> = self.options.values(self.launcher.code).collect();
        let source = match *lines.as_slice() {
            // After PHP's `--` come the arguments of the script that is its input.
            [] if language == Language::Php && self.options.separator.is_some() => Source::Stdin,
            [] => self.file_or_stdin(),
            [line] => Source::text(self.locate(line)),
            [first, ..] => {
                Source::Text { text: lines.join("\n").into(), index: self.locate(first).index }
            }
        };
        self.code(language, source)
    }

    fn file_or_stdin(&mut self) -> Source<'a> {
        match self.take() {
            Some(file) if !matches!(file.text, "-" | "/dev/stdin") => Source::File(file),
            _ => Source::Stdin,
        }
    }

    fn shell(&mut self) -> Option<Target<'a>> {
        // `+x` and `+o NAME` turn options off, and may come among the others.
        loop {
            self.read_options();
            match self.peek() {
                Some("+o" | "+O") => self.skip(2),
                Some("+e" | "+u" | "+x") => self.skip(1),
                _ => break,
            }
        }
        let source = if self.options.has(&["c", "command"]) {
            Source::text(self.take()?)
        } else if self.options.has(&["s"]) {
            Source::Stdin
        } else {
            self.file_or_stdin()
        };
        Some(self.code(Language::Shell, source))
    }

    fn python(&mut self) -> Target<'a> {
        // Python's own options end after `-c` or `-m` and its value.
        let all = self.arguments;
        let last = all.iter().position(|word| matches!(word.as_ref(), "-c" | "-m"));
        let own = &all[..last.map_or(all.len(), |at| all.len().min(at + 2))];
        let (options, rest) = Arguments::leading(own, self.launcher);
        self.options = options;
        self.index = own.len() - rest.len();
        match self.option(&["m"]) {
            Some(module) => self.code(Language::Python, Source::Module(module)),
            None => self.inline_or_file(Language::Python),
        }
    }

    fn javascript(&mut self) -> Target<'a> {
        self.read_options();
        // As in `tsx watch FILE`.
        if self.rest().len() > 1 && self.skip_any(&["watch"]) {
            self.read_options();
        }
        if let Some(name) = self.option(&["run"]) {
            return self.task(&[Manifest::Node], name, None);
        }
        // `-p` takes no value of its own, so that `-pe CODE` and `-p CODE` both work.
        if self.options.has(&["p"])
            && !self.options.has(self.launcher.code)
            && let Some(text) = self.take()
        {
            return self.code(Language::JavaScript, Source::text(text));
        }
        self.inline_or_file(Language::JavaScript)
    }

    pub(super) fn runtime(&mut self) -> Option<Vec<Target<'a>>> {
        self.read_options();
        if self.options.has(self.launcher.code) || self.options.has(&["p"]) {
            return Some(vec![self.javascript()]);
        }
        let verb = self.peek().unwrap_or_default();
        if self.skip_any(&["x", "run", "task", "eval"]) {
            self.read_options_of(&RuntimeVerb { verb, others: self.launcher });
        }
        Some(match verb {
            "x" => self.package_or_script(&[]),
            "task" => {
                let name = self.take()?;
                vec![self.task(&[Manifest::Deno, Manifest::Node], name, None)]
            }
            "eval" => {
                let text = self.take()?;
                vec![self.code(Language::JavaScript, Source::text(text))]
            }
            // These are the runtime's own, whatever scripts there are.
            "build" | "test" => return None,
            _ => match self.file_or_stdin() {
                Source::File(name) => {
                    let file = self.code(Language::JavaScript, Source::File(name));
                    vec![self.task(&[Manifest::Node], name, Some(file))]
                }
                source => vec![self.code(Language::JavaScript, source)],
            },
        })
    }

    /// The program of `awk` is in the file of `-f`, or else is its first operand.
    fn awk(&mut self) -> Option<Target<'a>> {
        self.read_options();
        let source = match self.option(&["f", "file"]) {
            Some(file) => Source::File(file),
            None => Source::text(self.take()?),
        };
        Some(self.code(Language::Awk, source))
    }

    /// PowerShell's options have one dash and any letter case, and may be cut short.
    fn powershell(&mut self) -> Target<'a> {
        let mut names_file = false;
        while !names_file
            && let Some(option) = self.peek().and_then(|word| word.strip_prefix('-'))
            && !option.is_empty()
        {
            let option = option.trim_start_matches('-').to_ascii_lowercase();
            let is_short_for = |name: &str| name.starts_with(&option);
            self.skip(1);
            if is_short_for("command") {
                return self.powershell_command();
            } else if is_short_for("encodedcommand") || option == "ec" {
                return self.code(Language::PowerShell, Source::Encoded);
            } else if is_short_for("file") {
                names_file = true;
            } else if option != "i" && self.launcher.valued.iter().copied().any(is_short_for) {
                // `-i` is short for `-Interactive`, not for `-InputFormat`.
                self.skip(1);
            }
        }
        // Windows PowerShell takes its operands for a command.
        let is_script = |word: &str| word.ends_with(".ps1") && !word.contains([';', '&', '|']);
        if self.launcher.names == ["powershell"]
            && !names_file
            && !self.peek().is_some_and(is_script)
        {
            return self.powershell_command();
        }
        let source = self.file_or_stdin();
        self.code(Language::PowerShell, source)
    }

    fn powershell_command(&mut self) -> Target<'a> {
        let source = match self.rest_as_line() {
            text if text.is_empty() || text == "-" => Source::Stdin,
            text => Source::Text { text: text.into(), index: self.index },
        };
        self.index = self.arguments.len();
        self.code(Language::PowerShell, source)
    }
}

/// The options after a verb of Bun or Deno.
struct RuntimeVerb<'a> {
    verb: &'a str,
    others: &'a dyn OptionSyntax,
}

impl OptionSyntax for RuntimeVerb<'_> {
    fn takes(&self, option: &str) -> Takes {
        match (self.verb, option) {
            ("x", "p" | "package") => Takes::Value,
            ("eval", "print") => Takes::Nothing,
            _ => self.others.takes(option),
        }
    }
}
