//! The scripts that a PowerShell command line runs.

use std::mem::take;

use hookwright_code::shell::lists;

use super::scope::{Scope, UNKNOWN};
use super::search::Search;
use super::words::MAX_VALUE;
use super::{Language, Usage};
use hookwright_base::text::fill_placeholders;

impl Search<'_> {
    /// Follows the arguments of `pwsh`, whose options may be cut short and be in any letter case.
    pub(super) fn powershell(&mut self, arguments: &[String], scope: &mut Scope) {
        let is = |word: &str, option: &str| {
            word.len() > 1 && option.starts_with(&word.to_ascii_lowercase())
        };
        let mut previous = "";
        for (index, word) in arguments.iter().enumerate() {
            let is_path = !word.contains([' ', ';', '&', '$']) || scope.cwd.join(word).is_file();
            if is(previous, "-file") || is_script(word) && is_path {
                return self.powershell_script(&word.replace('\\', "/"), scope);
            }
            if is(previous, "-command") || word.contains(".ps1") {
                return self.powershell_text(&arguments[index..].join(" "), scope);
            }
            previous = word;
        }
    }

    pub(super) fn powershell_text(&mut self, text: &str, scope: &mut Scope) {
        self.charge(text.len());
        let text = fill_placeholders(text, |name| Some(format!("${name}"))).replace('\\', "/");
        for command in commands(&text) {
            let words = command.iter().skip_while(|word| *word == ".");
            let mut expand = |word| {
                let word = self.step(|_| expand(word, scope));
                self.charge(word.len());
                word
            };
            let words = Vec::from_iter(words.map(|word| expand(word)));
            match words.as_slice() {
                [script, ..] if is_script(script) => self.powershell_script(script, scope),
                [name, .., to] if lists("cd set-location push-location", &name.to_lowercase()) => {
                    scope.enter(to);
                }
                _ => self.program(&words, None, &mut scope.clone()),
            }
        }
    }

    fn powershell_script(&mut self, file: &str, scope: &mut Scope) {
        self.add(file, Usage::Interpreted("pwsh".into()), Some(Language::Other), scope);
    }
}

fn is_script(word: &str) -> bool {
    word.to_ascii_lowercase().ends_with(".ps1")
}

/// The words of each command, without their quotes. The call operator `&` starts a command.
fn commands(text: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut quote = None;
    for c in text.chars().chain(['\n']) {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, ' ' | '\t' | '\r' | '\n' | ';' | '|' | '&' | '(' | ')' | '{' | '}') => {
                words.extend(Some(take(&mut word)).filter(|word| !word.is_empty()));
                if !matches!(c, ' ' | '\t') {
                    commands.push(take(&mut words));
                }
            }
            _ => word.push(c),
        }
    }
    commands
}

/// A word with the values of `$env:NAME` and `$($env:NAME)`.
fn expand(word: &str, scope: &Scope) -> String {
    let word = word.replace("$($", "$");
    let mut pieces = word.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_alphanumeric() || "_:".contains(c));
        let name = piece[..piece.len() - rest.len()].rsplit(':').next().unwrap_or_default();
        let value = scope.get(name).filter(|_| expanded.len() <= MAX_VALUE);
        expanded.extend([value.unwrap_or(UNKNOWN), rest.trim_start_matches(')')]);
    }
    expanded
}
