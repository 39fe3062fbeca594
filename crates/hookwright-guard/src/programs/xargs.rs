//! `xargs` and `parallel`, which run a command on each item of a list.

use hookwright_code::shell::{Arguments, Wrapper, quote};

use super::{Call, Program};
use crate::files::Access;

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "xargs" => xargs,
        "parallel" => parallel,
        _ => return None,
    })
}

/// Runs a command with an item in place of each placeholder.
pub fn run_with(call: &mut Call, command: &[impl AsRef<str>], placeholder: &str, item: &str) {
    let size = |word: &str| 1 + word.len() + word.matches(placeholder).count() * item.len();
    let budget = call.shell.judge.budget;
    if !budget.is_exhausted() && budget.spend(command.iter().map(|word| size(word.as_ref())).sum())
    {
        let words: Vec<_> =
            command.iter().map(|word| word.as_ref().replace(placeholder, item)).collect();
        call.run(&words);
    }
}

fn xargs(call: &mut Call) {
    let Some(wrapped) = Wrapper::named("xargs").map(|xargs| xargs.split(call.args)) else { return };
    let options = Arguments { options: wrapped.options, ..Arguments::default() };
    let text = call.input(Access::Read, options.value("a arg-file").as_slice());
    let mut command = call.args[wrapped.command..].to_vec();
    if command.is_empty() {
        command.push("echo".to_owned());
    }
    let replaces = options.has("I J i replace");
    let by_line = replaces || options.has("0 d null delimiter");
    let separates = |c| matches!(c, '\n' | '\0') || (!by_line && matches!(c, ' ' | '\t'));
    let items = text.split(separates).filter(|item| !item.is_empty());
    let items = items.map(|item| item.trim_matches(['"', '\'']));
    if replaces {
        let placeholder =
            options.value("I J i replace").filter(|it| !it.is_empty()).unwrap_or("{}");
        items.for_each(|item| run_with(call, &command, placeholder, item));
    } else {
        command.extend(items.map(str::to_owned));
        call.run(&command);
    }
}

fn parallel(call: &mut Call) {
    let (_, rest) = Arguments::leading(call.args, "I N P S a j n colsep jobs");
    let (command, given) =
        rest.split_at(rest.iter().position(|word| word == ":::").unwrap_or(rest.len()));
    let items = if given.is_empty() { call.stdin() } else { given[1..].join("\n") };
    let mut script = command.join(" ");
    if !script.contains("{}") {
        script += " {}";
    }
    for item in items.lines() {
        let item = if command.is_empty() { item.into() } else { quote(item) };
        run_with(call, &["sh", "-c", &script], "{}", &item);
    }
}
