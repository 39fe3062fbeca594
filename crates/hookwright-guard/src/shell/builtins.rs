//! The builtins that change the shell's own state.

use hookwright_code::shell::{Arguments, is_name, lists};

use super::command::DECLARATIONS;
use super::variables::{CWD, PARAMETERS};
use super::{FileTest, Shell, list};
use crate::budget::MAX_PATH;
use crate::files::{Access, Entry, LastLink, normalize};
use crate::programs::format_printf;
use crate::text::{ITEM, UNKNOWN, has_marks, join, unknown_end};

/// The name under which the stack of `pushd` is kept.
const STACK: &str = "DIRSTACK";

impl Shell<'_> {
    /// Follows a builtin, if this is one.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[String], cwd: &str) -> bool {
        match (name, arguments) {
            ("cd" | "chdir", _) => self.cd(arguments, cwd),
            ("pushd", _) => {
                let stack = format!("{cwd}{ITEM}{}", self.variables.get(STACK).unwrap_or_default());
                self.assign(STACK, &stack);
                self.cd(arguments, cwd);
            }
            ("popd", _) => self.popd(),
            ("eval", _) => self.script(arguments.join(" ").trim_start_matches("-- ")),
            ("source" | ".", [file, ..]) => {
                self.judge.file(Access::Load, file, cwd);
                self.judge.history.has_acted = true;
                let script = self.contents(file, cwd);
                self.script(script.trim_start_matches(UNKNOWN));
            }
            ("trap", _) => {
                let action =
                    Arguments::read(arguments, "").operands.first().map(|it| it.to_string());
                self.traps.extend(action);
            }
            ("alias", _) => {
                let defined = arguments.iter().filter_map(|argument| argument.split_once('='));
                self.aliases.extend(defined.map(|(name, text)| (name.into(), text.into())));
            }
            ("set", []) => self.judge.expose_loaded("print"),
            ("set", _) => self.set(arguments),
            ("shift", _) => self.shift(arguments.first().map_or(Some(1), |it| it.parse().ok())),
            ("unset", _) => arguments.iter().for_each(|name| self.assign(name, "")),
            ("read", _) => self.read(arguments, cwd),
            ("mapfile" | "readarray", [.., name]) => {
                let lines: Vec<_> = self.contents("-", cwd).lines().map(str::to_owned).collect();
                self.assign(name, &list(&lines));
            }
            ("printf", [option, name, rest @ ..]) if option == "-v" => {
                self.assign(name, &format_printf(rest, self.judge.budget));
            }
            ("test" | "[", _) => self.note_tested(arguments, cwd),
            _ if lists(DECLARATIONS, name) => self.declare(name, arguments),
            _ => return false,
        }
        true
    }

    fn assign(&mut self, name: &str, value: &str) {
        if is_name(name) && self.judge.budget.spend(value.len()) {
            self.variables.set(name, value);
        }
    }

    fn cd(&mut self, arguments: &[String], cwd: &str) {
        let target = match Arguments::read(arguments, "").operands.first() {
            None => self.value_of("HOME"),
            Some(&"-") => self.value_of("OLDPWD"),
            Some(target) => target.to_string(),
        };
        let mut path = normalize(&join(cwd, &target));
        if path.len() > MAX_PATH {
            path = UNKNOWN.into();
        } else if arguments.iter().any(|argument| argument == "-P") {
            path = self.judge.disk.resolve(&join(cwd, &target), LastLink::Follow);
        }
        // After other work, a directory that is not there now may well be.
        let is_missing = !self.judge.history.has_acted
            && !has_marks(&path)
            && self.judge.disk.look(&path) != Entry::Directory;
        if is_missing {
            self.before_cd.get_or_insert_with(|| cwd.to_owned());
        }
        self.succeeded = !is_missing;
        self.assign("OLDPWD", cwd);
        self.variables.set(CWD, &path);
    }

    fn popd(&mut self) {
        let stack = self.variables.get(STACK).unwrap_or_default().to_owned();
        if let Some((top, rest)) = stack.split_once(ITEM) {
            self.variables.set(CWD, top);
            self.assign(STACK, rest);
        }
    }

    fn set(&mut self, arguments: &[String]) {
        let (options, parameters) = Arguments::leading(arguments, "o");
        self.exits_on_error |= options.has("e") || options.values("o").any(|it| it == "errexit");
        if parameters.first().is_some_and(|first| first.starts_with('+')) {
            self.exits_on_error &= !parameters.iter().any(|option| option.contains('e'));
        } else if !parameters.is_empty() || options.separator.is_some() {
            self.set_parameters(parameters);
        }
    }

    fn shift(&mut self, count: Option<usize>) {
        let Some(parameters) = self.variables.get(PARAMETERS) else { return };
        self.judge.budget.spend(parameters.len());
        let rest: Vec<_> = match count {
            Some(count) if parameters != UNKNOWN.to_string() => {
                parameters.split(ITEM).skip(count).map(str::to_owned).collect()
            }
            _ => vec![UNKNOWN.into()],
        };
        self.set_parameters(&rest);
    }

    fn read(&mut self, arguments: &[String], cwd: &str) {
        let arguments = Arguments::read(arguments, "a d i n N p t u");
        let (stdin, separators) = (self.contents("-", cwd), self.separators());
        let separates = |c: char| separators.contains(c);
        let mut rest = stdin.lines().next().unwrap_or_default().trim_matches(separates);
        if let Some(array) = arguments.value("a") {
            return self.assign(array, &rest.replace(separates, &ITEM.to_string()));
        }
        let (last, others) = arguments.operands.split_last().unwrap_or((&"REPLY", &[]));
        for name in others {
            // Unknown text may hold any number of fields.
            let remains = unknown_end(rest);
            let (field, after) = rest.split_once(separates).unwrap_or((rest, remains));
            self.assign(name, field);
            rest = after.trim_start_matches(separates);
        }
        self.assign(last, rest);
    }

    fn declare(&mut self, builtin: &str, arguments: &[String]) {
        let arguments = Arguments::read(arguments, "");
        let (is_reference, exports) =
            (arguments.has("n"), builtin == "export" || arguments.has("x"));
        if arguments.operands.is_empty() || arguments.has("p") {
            self.judge.expose_loaded("print");
        }
        for operand in &arguments.operands {
            let (name, value) =
                operand.split_once('=').map_or((*operand, None), |(n, v)| (n, Some(v)));
            if builtin == "local" {
                self.hidden.push((name.to_owned(), self.variables.current(name)));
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
        let (negated, test) =
            words.strip_prefix(&["!"]).map_or((false, &*words), |test| (true, test));
        if let ["-e" | "-f" | "-s", path] = test {
            let path = normalize(&join(cwd, path));
            self.tested = Some(FileTest { path, exists_on_success: !negated });
        }
        self.succeeded = false;
    }

    /// Goes on from the success or failure of the last command, which may say that a file is
    /// missing.
    pub(super) fn assume(&mut self, test: Option<&FileTest>, succeeded: bool) {
        let missing = test.filter(|test| test.exists_on_success != succeeded);
        self.judge.history.assumed_missing.extend(missing.map(|test| test.path.clone()));
    }
}
