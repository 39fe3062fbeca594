//! The plain rules and variables of a `Makefile` or a `justfile`, as a shell script.

use std::collections::HashMap;

use crate::shell::is_name;

#[derive(Default)]
struct MakeRule<'a> {
    prerequisites: Vec<&'a str>,
    recipe: Vec<&'a str>,
}

#[derive(Default)]
struct Makefile<'a> {
    rules: HashMap<&'a str, MakeRule<'a>>,
    default_goal: Option<&'a str>,
    variables: Vec<(&'a str, &'a str)>,
}

/// A shell script that does what the task runner `program` does with this file and these operands,
/// which are goals and `NAME=value`.
pub fn recipes_as_script(program: &str, text: &str, operands: &[&str]) -> String {
    let mut text = text.replace("\\\n", " ");
    if program == "just" {
        text = justfile_as_makefile(&text);
    }
    let mut file = Makefile::read(&text);
    file.variables.extend(operands.iter().filter_map(|operand| assignment(operand)));

    let mut script = String::new();
    for (name, value) in file.variables {
        // The shell expands a tilde only outside quotes.
        let quote = if value.starts_with('~') { "" } else { "\"" };
        script += &format!("{name}={quote}{}{quote}\n", as_shell(&value.replace('"', "")));
    }
    let mut goals: Vec<_> = operands.iter().copied().filter(|word| !word.contains('=')).collect();
    if goals.is_empty() {
        goals.extend(file.default_goal);
    }
    while let Some(goal) = goals.pop() {
        // A rule is taken out as it is used, so that a circle of prerequisites ends.
        let rule = file.rules.remove(goal).unwrap_or_default();
        goals.extend(rule.prerequisites);
        for line in rule.recipe.iter().filter(|line| !line.trim().is_empty()) {
            // Each line has a shell of its own.
            script += &format!("({}\n)\n", as_shell(line.trim_start_matches(['@', '-', '+', ' '])));
        }
    }
    script
}

impl<'a> Makefile<'a> {
    fn read(text: &'a str) -> Self {
        let mut file = Makefile::default();
        let mut goal = "";
        for line in text.lines() {
            if let Some(command) = line.strip_prefix('\t') {
                file.rules.entry(goal).or_default().recipe.push(command);
            } else if let Some(variable) = assignment(line) {
                file.variables.push(variable);
            } else if let Some((name, rest)) = line.split_once(':') {
                goal = name.trim();
                if !goal.starts_with(['.', '#']) {
                    file.default_goal.get_or_insert(goal);
                }
                let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
                let rule = file.rules.entry(goal).or_default();
                rule.prerequisites.extend(prerequisites.split_whitespace());
                rule.recipe.push(command);
            }
        }
        file
    }
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim_end_matches([':', '?', ' ']);
    is_name(name).then(|| (name, value.trim()))
}

/// A piece of a Makefile as the shell would write it: `$(NAME)` is a variable and `$$` a dollar.
fn as_shell(text: &str) -> String {
    let mut pieces = text.split("$(");
    let mut script = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(')') {
            Some((name, rest)) if is_name(name) && !script.ends_with('$') => {
                script += &format!("${{{name}}}{rest}");
            }
            _ => script.extend(["$(", piece.strip_prefix("shell ").unwrap_or(piece)]),
        }
    }
    script.replace("$$", "$")
}

/// A `justfile` indents with spaces too, writes `{{name}}` for a variable, and may name parameters
/// after a recipe.
fn justfile_as_makefile(text: &str) -> String {
    let mut makefile = String::new();
    for line in text.lines() {
        if line.starts_with([' ', '\t']) {
            let command = line.trim_start().replace('$', "$$");
            let command = command.replace("{{ ", "{{").replace(" }}", "}}");
            makefile.extend(["\t", &command.replace("{{", "$(").replace("}}", ")")]);
        } else if line.contains(":=") {
            makefile += line.trim_start_matches("export ");
        } else if let Some((head, prerequisites)) = line.split_once(':') {
            let name = head.split(' ').next().unwrap_or(head).trim_start_matches('@');
            makefile.extend([name, ":", prerequisites]);
        }
        makefile.push('\n');
    }
    makefile
}
