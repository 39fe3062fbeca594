//! The builtins that change the shell's own state.

use super::utilities::format_printf;
use super::variables::{ANCHORED, CWD, PARAMETERS};
use super::{FileTest, Invocation, Observer, Shell};
use crate::budget::MAX_PATH;
use crate::shell::{Arguments, is_declaration, is_name};
use crate::text::{ITEM, UNKNOWN, has_marks, join, list, normalize, unknown_end};

/// The variable in which Bash keeps the stack of `pushd`.
const STACK: &str = "DIRSTACK";

impl<'a, O: Observer<'a>> Shell<'a, O> {
    /// Follows a builtin, and says whether this is one.
    pub(super) fn builtin(&mut self, Invocation { name, arguments, cwd }: Invocation<'_>) -> bool {
        match (name, arguments) {
            ("cd" | "chdir", _) => self.cd(arguments, cwd),
            ("pushd", _) => self.pushd(arguments, cwd),
            ("popd", _) => self.popd(),
            ("eval", _) => self.script(arguments.join(" ").trim_start_matches("-- ")),
            ("source" | ".", [separator, file, rest @ ..]) if separator == "--" => {
                O::source(self, file, rest, cwd);
            }
            ("source" | ".", [file, rest @ ..]) => O::source(self, file, rest, cwd),
            ("trap", _) => self.trap(arguments),
            ("alias", _) => {
                for (name, text) in arguments.iter().filter_map(|word| word.split_once('=')) {
                    self.aliases.insert(name.into(), text.into());
                }
            }
            ("set", []) => self.list_variables(),
            ("set", _) => self.set(arguments),
            ("shift", []) => self.shift(Some(1)),
            ("shift", [count, ..]) => self.shift(count.parse().ok()),
            ("unset", _) => {
                for name in arguments {
                    self.assign(name, "");
                }
            }
            ("read", _) => self.read(arguments, cwd),
            ("mapfile" | "readarray", [.., name]) => {
                let lines: Vec<_> = self.contents("-", cwd).lines().map(str::to_owned).collect();
                self.assign(name, &list(&lines));
            }
            ("printf", [option, name, rest @ ..]) if option == "-v" => {
                self.assign(name, &format_printf(rest, self.budget));
            }
            ("test" | "[", _) => self.note_tested(arguments, cwd),
            _ if is_declaration(name) => self.declare(name, arguments),
            _ => return false,
        }
        true
    }

    fn assign(&mut self, name: &str, value: &str) {
        if is_name(name) && self.budget.spend(value.len()) {
            self.variables.set(name, value);
        }
    }

    fn cd(&mut self, arguments: &[String], cwd: &str) {
        let target = match Arguments::read(arguments, &[]).operands.first() {
            None => self.value_of("HOME"),
            Some(&"-") => self.value_of("OLDPWD"),
            Some(target) => target.to_string(),
        };
        let mut path = normalize(&join(cwd, &target));
        if path.len() > MAX_PATH {
            path = UNKNOWN.into();
        } else if arguments.iter().any(|argument| argument == "-P") {
            path = self.observer.real_path(&join(cwd, &target));
        }
        let is_missing = !has_marks(&path) && self.observer.lacks_directory(&path);
        if is_missing {
            self.before_cd.get_or_insert_with(|| cwd.to_owned());
        }
        self.succeeded = !is_missing;
        self.assign("OLDPWD", cwd);
        self.variables.set(CWD, &path);
        if O::SURVEYS && target.starts_with('/') {
            self.variables.set_exported(ANCHORED, "");
        }
    }

    fn pushd(&mut self, arguments: &[String], cwd: &str) {
        let stack = format!("{cwd}{ITEM}{}", self.variables.get(STACK).unwrap_or_default());
        self.assign(STACK, &stack);
        self.cd(arguments, cwd);
    }

    fn popd(&mut self) {
        let stack = self.variables.get(STACK).unwrap_or_default().to_owned();
        if let Some((top, rest)) = stack.split_once(ITEM) {
            self.variables.set(CWD, top);
            self.assign(STACK, rest);
        }
    }

    fn trap(&mut self, arguments: &[String]) {
        let Some(action) = Arguments::read(arguments, &[]).operands.first().copied() else {
            return;
        };
        // A signal may come at any time, so a survey also tries the variables as they are now.
        if O::SURVEYS {
            self.capture(|shell| shell.isolated(|shell| shell.script(action)));
        }
        if !self.is_speculating {
            self.traps.push(action.to_owned());
        }
    }

    fn set(&mut self, arguments: &[String]) {
        let (options, parameters) = Arguments::leading(arguments, &["o"]);
        if options.has(&["e"]) || options.values(&["o"]).any(|option| option == "errexit") {
            self.exits_on_error = true;
        }
        if parameters.first().is_some_and(|first| first.starts_with('+')) {
            if parameters.iter().any(|option| option.contains('e')) {
                self.exits_on_error = false;
            }
        } else if !parameters.is_empty() || options.separator.is_some() {
            self.set_parameters(parameters);
        }
    }

    fn shift(&mut self, count: Option<usize>) {
        let Some(parameters) = self.variables.get(PARAMETERS) else { return };
        self.budget.spend(parameters.len());
        let rest: Vec<_> = match count {
            Some(count) if parameters != UNKNOWN.to_string() => {
                parameters.split(ITEM).skip(count).map(str::to_owned).collect()
            }
            _ => vec![UNKNOWN.into()],
        };
        self.set_parameters(&rest);
    }

    fn read(&mut self, arguments: &[String], cwd: &str) {
        let arguments = Arguments::read(arguments, &["a", "d", "i", "n", "N", "p", "t", "u"]);
        let stdin = self.contents("-", cwd);
        let separators = self.separators();
        let separates = |c: char| separators.contains(c);
        let mut rest = stdin.lines().next().unwrap_or_default().trim_matches(separates);
        if let Some(array) = arguments.value(&["a"]) {
            return self.assign(array, &rest.replace(separates, &ITEM.to_string()));
        }
        let (last, others) = arguments.operands.split_last().unwrap_or((&"REPLY", &[]));
        for name in others {
            // Unknown text may hold any number of fields.
            let (field, after) = rest.split_once(separates).unwrap_or((rest, unknown_end(rest)));
            self.assign(name, field);
            rest = after.trim_start_matches(separates);
        }
        self.assign(last, rest);
    }

    fn declare(&mut self, builtin: &str, arguments: &[String]) {
        let arguments = Arguments::read(arguments, &[]);
        let is_reference = arguments.has(&["n"]);
        let exports = builtin == "export" || arguments.has(&["x"]);
        if arguments.operands.is_empty() && !arguments.has(&["f", "F"]) {
            self.list_variables();
        } else if arguments.has(&["p"]) {
            for name in &arguments.operands {
                self.print(&format!("{name}={}\n", self.value_of(name)));
            }
        }
        for operand in &arguments.operands {
            let (name, value) = match operand.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (*operand, None),
            };
            if !is_name(name) {
                continue;
            }
            if builtin == "local"
                && let Some(frame) = self.frames.last_mut()
            {
                frame.hidden.push((name.to_owned(), self.variables.current(name)));
            }
            match value {
                Some(other) if is_reference => self.assign(name, &self.value_of(other)),
                Some(value) => self.assign(name, value),
                None => {}
            }
            if exports {
                self.variables.export(name);
            }
        }
    }

    pub(super) fn note_tested(&mut self, words: &[String], cwd: &str) {
        let words: Vec<_> = words.iter().map(String::as_str).filter(|word| *word != "]").collect();
        let is_negated = words.first() == Some(&"!");
        if let ["-e" | "-f" | "-s", path] = words[usize::from(is_negated)..] {
            let path = normalize(&join(cwd, path));
            self.tested = Some(FileTest { path, exists_on_success: !is_negated });
        }
        self.succeeded = false;
    }

    /// Goes on from the success or failure of a test, which may say that a file is missing.
    pub(super) fn assume(&mut self, test: Option<&FileTest>, succeeded: bool) {
        if let Some(test) = test
            && test.exists_on_success != succeeded
        {
            self.observer.assume_missing(&test.path);
        }
    }
}
