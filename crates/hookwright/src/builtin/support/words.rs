//! A built-in's arguments, as the words of a command line.

use std::fmt::Display;

use anyhow::{Result, ensure};
use hookwright_code::shell::quote;
use hookwright_engine::Context;

use crate::program;

/// The words that give `flag` each of these values.
pub fn flags(flag: &str, values: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    let mut words = Vec::new();
    for value in values {
        let value = value.to_string();
        if value.starts_with('-') {
            // As a word of its own, it would be taken for another flag.
            words.push(format!("{flag}={value}"));
        } else {
            words.extend([flag.to_owned(), value]);
        }
    }
    words
}

/// `--` and a command, if there is one.
pub fn trailing(command: &[String]) -> Vec<String> {
    if command.is_empty() { Vec::new() } else { [&["--".to_owned()], command].concat() }
}

/// Words as a shell would need them written.
pub fn command_line(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| quote(word))).join(" ")
}

/// Checks a given command before it is put in the settings, and gives what the user should know.
pub fn review_command(command: &[String], context: &Context) -> Result<Option<String>> {
    let is_missing = |name: &&String| program::find(name, &context.project, context).is_none();
    let Some(name) = command.first().filter(is_missing) else { return Ok(None) };
    ensure!(
        !name.is_empty() && !name.contains([' ', '=']),
        "`{name}` is not a program; give its words apart, or write `-- sh -c {}`",
        quote(&command.join(" "))
    );
    Ok(Some(format!("there is no program `{name}` here, so the hook will report an error")))
}
