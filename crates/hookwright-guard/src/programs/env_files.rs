//! The ways of looking at a `.env` that show none of its secrets.

use std::path::Path;

use hookwright_base::secrets::{is_secret_variable, may_name_secret, settings_in};

use super::Call;
use crate::files::{EnvUse, read_text};
use crate::leaks::variables::{LineSearch, hides_values};
use crate::text::{SECRET, has_marks, is_unknown, join};

/// A line that starts with a longer word, which is not written as names are, may be part of a key
/// that runs over several lines.
const LONGEST_PLAIN_WORD: usize = 20;

/// What this program would do with a `.env` among its operands.
///
/// It also settles the fate of a `.env` that the command before it has piped in.
pub fn use_by(call: &mut Call) -> EnvUse {
    let hides = hides_values(call);
    let passes_on = call.shell.is_capturing() && passes_lines_on(call);
    let index = call.shell.observer.effects.commands.len();
    if !call.history().piped_env_files.is_empty() && call.shell.stdin.contains(SECRET) {
        let piped = &mut call.history().piped_env_files;
        if hides {
            piped.retain(|file| file.next_command != index || !shows_only_names(&file.path));
        } else if passes_on {
            for file in piped.iter_mut().filter(|file| file.next_command == index) {
                file.next_command += 1;
            }
        }
    }
    match (hides, passes_on) {
        (true, _) => EnvUse::NamesOnly,
        (_, true) => EnvUse::Piped,
        _ => EnvUse::Plain,
    }
}

/// Whether a program prints some of the lines that it reads, and puts them nowhere else.
fn passes_lines_on(call: &Call) -> bool {
    match call.name {
        "cat" | "egrep" | "grep" | "head" | "rg" | "tail" => true,
        "sort" => !call.arguments(&[]).has(&["o", "output"]),
        "uniq" => call.arguments(&[]).operands.is_empty(),
        _ => false,
    }
}

/// Whether hiding what follows each `=` in a file hides all its secrets.
pub fn shows_only_names(path: &str) -> bool {
    let is_harmless = |line: &str| {
        let first_word = line.trim().split([' ', '=']).next().unwrap_or_default();
        first_word.len() <= LONGEST_PLAIN_WORD
            || !first_word.contains(char::is_lowercase)
            || first_word.contains('_')
    };
    read_text(Path::new(path)).map_or(true, |text| text.lines().all(is_harmless))
}

/// Whether a search of this file would show only plain settings, as `grep '^PORT=' .env` does.
pub fn finds_only_plain_settings(call: &mut Call, path: &str) -> bool {
    if has_marks(path) || call.cwd.starts_with(is_unknown) || !path.contains(".env") {
        return false;
    }
    let path = join(&call.cwd, path);
    let Some(search) = LineSearch::of(call).filter(|search| !search.is_inverted) else {
        return false;
    };
    let Some(text) = call.shell.observer.disk.read(&path) else { return search.is_for_plain_name };
    let is_plain = |line: &str| match settings_in(line).next() {
        Some((name, value)) => !may_name_secret(name) && !is_secret_variable(name, value),
        None => false,
    };
    let found: Vec<_> = text.lines().filter(|line| search.regex.is_match(*line)).collect();
    // Finding nothing may still tell something of a value, unless the search is for a name.
    let is_about_settings = !found.is_empty() || search.is_for_plain_name;
    !has_marks(&text) && is_about_settings && found.into_iter().all(is_plain)
}
