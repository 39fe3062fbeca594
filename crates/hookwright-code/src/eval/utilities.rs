//! The programs that scripts build paths and text with, and whose output can be worked out.

use super::{Invocation, Observer, Shell};
use crate::budget::Budget;
use crate::shell::{Arguments, unescape};
use crate::text::{SOME, file_name, has_marks, is_unknown, join, narrowed, parent};

impl<'a, O: Observer<'a>> Shell<'a, O> {
    /// What a program such as `echo` or `dirname` prints, if it is one of those.
    pub fn output_of(
        &mut self,
        Invocation { name, arguments, cwd }: Invocation<'_>,
    ) -> Option<String> {
        let operands = || Arguments::read(arguments, &[]).operands.into_iter();
        Some(match name {
            "echo" | "print" | "yes" => echo(arguments),
            "printf" => format_printf(arguments, self.budget),
            "pwd" if arguments == ["-P"] => self.observer.real_path(cwd) + "\n",
            "pwd" => format!("{cwd}\n"),
            "basename" => basename(arguments) + "\n",
            "dirname" => operands().map(|path| format!("{}\n", parent(path))).collect(),
            "realpath" | "readlink" | "grealpath" | "greadlink" => {
                operands().map(|path| self.observer.real_path(&join(cwd, path)) + "\n").collect()
            }
            "mktemp" => mktemp(arguments) + "\n",
            _ => return None,
        })
    }
}

fn echo(arguments: &[String]) -> String {
    let is_option = |word: &&String| match word.strip_prefix('-') {
        Some(letters) => !letters.is_empty() && letters.chars().all(|c| "neE".contains(c)),
        None => false,
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = words.join(" ");
    // The `echo` of dash and zsh breaks lines even without `-e`.
    let text = if has('e') { unescape(&text) } else { text.replace("\\n", "\n") };
    if has('n') { text } else { text + "\n" }
}

/// What `printf` prints, without padding.
pub(super) fn format_printf(arguments: &[String], budget: &Budget) -> String {
    let arguments = arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments);
    let Some((format, values)) = arguments.split_first() else { return String::new() };
    let format = unescape(format);
    let mut values = values.iter();
    let mut printed = String::new();
    // The format is used again for as long as it takes values and some are left.
    while budget.spend(format.len()) {
        let values_before = values.len();
        let mut rest = format.as_str();
        while let Some((text, directive)) = rest.split_once('%') {
            let mut letters =
                directive.trim_start_matches(|c| "0123456789.-+# ".contains(c)).chars();
            printed += text;
            match letters.next() {
                Some('%') => printed.push('%'),
                Some('b') => printed.extend(values.next().map(|value| unescape(value))),
                _ => printed.extend(values.next().map(String::as_str)),
            }
            rest = letters.as_str();
        }
        printed += rest;
        if values.len() == 0 || values.len() == values_before {
            break;
        }
    }
    printed
}

fn basename(arguments: &[String]) -> String {
    let operands = Arguments::read(arguments, &["s", "suffix"]).operands;
    let name = file_name(operands.first().unwrap_or(&""));
    let name = operands.get(1).and_then(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    if !has_marks(name) {
        return name.to_owned();
    }
    // Whatever the unknown text was, the result is one name, with no slash in it.
    narrowed(&name.replace(is_unknown, &SOME.to_string()))
}

fn mktemp(arguments: &[String]) -> String {
    let arguments = Arguments::read(arguments, &["p", "suffix"]);
    let in_temporary = arguments.has(&["t", "tmpdir"]) || arguments.operands.is_empty();
    let usual = if in_temporary { "/tmp" } else { "." };
    let directory = arguments.value(&["p", "tmpdir"]).unwrap_or(usual);
    let start =
        arguments.operands.first().map_or("tmp.", |template| template.trim_end_matches('X'));
    join(directory, &format!("{start}{SOME}"))
}
