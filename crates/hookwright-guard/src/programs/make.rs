//! Makefiles, as far as the call itself supplies them.

use std::collections::HashMap;

use hookwright_code::shell::is_name;

use super::{Call, Program};
use crate::files::Access;
use crate::text::FETCHED;

pub fn find(name: &str) -> Option<Program> {
    matches!(name, "make" | "gmake").then_some(make)
}

#[derive(Default)]
struct Target<'a> {
    prerequisites: Vec<&'a str>,
    recipe: Vec<&'a str>,
}

/// The plain rules and variables of a Makefile.
#[derive(Default)]
struct Makefile<'a> {
    targets: HashMap<&'a str, Target<'a>>,
    first: Option<&'a str>,
    variables: Vec<(&'a str, &'a str)>,
}

impl<'a> Makefile<'a> {
    fn read(text: &'a str) -> Self {
        let (mut file, mut current) = (Makefile::default(), "");
        for line in text.lines() {
            if let Some(command) = line.strip_prefix('\t') {
                file.targets.entry(current).or_default().recipe.push(command);
            } else if let Some(variable) = assignment(line) {
                file.variables.push(variable);
            } else if let Some((name, rest)) = line.split_once(':') {
                current = name.trim();
                file.first = file.first.or(Some(current).filter(|it| !it.starts_with(['.', '#'])));
                let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
                let target = file.targets.entry(current).or_default();
                target.prerequisites.extend(prerequisites.split_whitespace());
                target.recipe.push(command);
            }
        }
        file
    }
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    Some((name.trim_end_matches([':', '?', ' ']), value.trim())).filter(|(name, _)| is_name(name))
}

/// A piece of a Makefile as the shell would write it: `$(NAME)` is a variable and `$$` a dollar.
fn as_shell(text: &str) -> String {
    let mut pieces = text.split("$(");
    let start = pieces.next().unwrap_or_default().to_owned();
    let script = pieces.fold(start, |script, piece| match piece.split_once(')') {
        Some((name, rest)) if is_name(name) && !script.ends_with('$') => {
            script + "${" + name + "}" + rest
        }
        _ => script + "$(" + piece.strip_prefix("shell ").unwrap_or(piece),
    });
    script.replace("$$", "$")
}

fn make(call: &mut Call) {
    let arguments = call.arguments("C I f j? l? o directory eval file makefile");
    call.enter(arguments.value("C directory"));
    call.shell.judge.history.has_acted = true;
    let text =
        call.input(Access::Read, &[arguments.value("f file makefile").unwrap_or("Makefile")]);
    if arguments.has("n dry-run just-print") {
        return;
    } else if text.starts_with(FETCHED) {
        return call.run_helpers([&*text]);
    }
    let text = arguments.values("eval").fold(text.replace("\\\n", " "), |all, it| all + "\n" + it);
    let mut file = Makefile::read(&text);
    file.variables.extend(arguments.operands.iter().filter_map(|operand| assignment(operand)));
    let mut script = String::new();
    for (name, value) in file.variables {
        let quote = if value.starts_with('~') { "" } else { "\"" };
        script += &format!("{name}={quote}{}{quote}\n", as_shell(&value.replace('"', "")));
    }
    let mut goals: Vec<_> = arguments.operands.into_iter().filter(|it| !it.contains('=')).collect();
    goals.extend(file.first.filter(|_| goals.is_empty()));
    while let Some(goal) = goals.pop() {
        let target = file.targets.remove(goal).unwrap_or_default();
        goals.extend(target.prerequisites);
        for command in target.recipe.iter().filter(|command| !command.trim().is_empty()) {
            script +=
                &format!("({}\n)\n", as_shell(command.trim_start_matches(['@', '-', '+', ' '])));
        }
    }
    call.run_helpers([&*script]);
}
