//! The text that stream editors and patches put into files, for the house rules about content.

use super::Call;
use crate::effects::Replaces;

/// Notes that each of some files, which may be globs, gets `new` in the place of something.
pub fn note(call: &mut Call, paths: &[&str], new: &str, replaces: &Replaces) {
    for path in paths {
        for file in call.matches(path) {
            if call.shell.observer.is_done() {
                return;
            }
            call.shell.observer.add_text(&file, &call.cwd, new, replaces.clone());
        }
    }
}

/// Notes what a script of `sed -i` or `perl -pi` adds: the replacements of its `s` commands, and
/// the text of `a`, `i` and `c`.
pub fn of_script(call: &mut Call, script: &str, paths: &[&str]) {
    let mut rest = script;
    while !rest.is_empty() && call.budget().spend(1 + paths.len()) {
        let mut characters = rest.chars();
        let command = characters.next();
        rest = characters.as_str();
        match command {
            // An address.
            Some('/') => rest = up_to(rest, '/').1,
            Some('s') => {
                let Some(delimiter) = characters.next().filter(|c| !c.is_alphanumeric()) else {
                    continue;
                };
                let (old, after_old) = up_to(characters.as_str(), delimiter);
                let (new, flags) = up_to(after_old, delimiter);
                rest = flags.trim_start_matches(char::is_alphanumeric);
                note(call, paths, &unescape(new), &Replaces::Text(unescape(old)));
            }
            Some('a' | 'c' | 'i') if call.name == "sed" => {
                let (text, after) = up_to(rest.trim_start_matches([' ', '\\', '\n']), '\n');
                rest = after;
                note(call, paths, &unescape(text), &Replaces::Nothing);
            }
            _ => {}
        }
    }
}

/// The text before the first `end` that no backslash escapes, and the text after that.
fn up_to(text: &str, end: char) -> (&str, &str) {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        if c == end && !is_escaped {
            return (&text[..at], &text[at + c.len_utf8()..]);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    (text, "")
}

fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(c) = characters.next() {
        if c != '\\' {
            plain.push(c);
            continue;
        }
        plain.extend(characters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }));
    }
    plain
}

/// Notes what a patch adds. `file_of` gives the path in a line that starts another file's part.
pub fn of_patch(call: &mut Call, patch: &str, file_of: fn(&str) -> Option<&str>) {
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(path) = file_of(line) else { continue };
        let mut old = String::new();
        let mut new = String::new();
        while let Some(line) = lines.next_if(|line| file_of(line).is_none()) {
            let Some((sign, text)) = line.split_at_checked(1) else { continue };
            if sign == " " || (sign == "-" && !line.starts_with("--- ")) {
                old.extend([text, "\n"]);
            }
            if sign == " " || sign == "+" {
                new.extend([text, "\n"]);
            }
        }
        note(call, &[path], &new, &Replaces::Text(old));
    }
}
