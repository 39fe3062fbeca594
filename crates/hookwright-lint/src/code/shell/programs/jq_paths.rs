//! The fields that the plain forms of a jq filter read.

use hookwright_code::shell::Span;

/// A path such as `.tool_input.command`, and where it is in its filter.
pub struct JqPath {
    pub keys: Vec<String>,
    pub span: Span,
}

/// The paths that a filter reads from the top of its input.
///
/// Reading stops at the first pipe or function, after which `.` may be something else.
pub fn paths(filter: &str) -> Vec<JqPath> {
    let mut found = Vec::new();
    let mut position = 0;
    let mut depth = 0_usize;
    // The depth of parentheses at which each open `\(…)` of a string ends.
    let mut interpolations = Vec::new();
    let mut in_string = false;
    let mut follows_value = false;
    while let Some(character) = filter[position..].chars().next() {
        let rest = &filter[position..];
        let mut length = character.len_utf8();
        match character {
            '\\' if rest.starts_with("\\(") => {
                interpolations.push(depth);
                depth += 1;
                in_string = false;
                length = 2;
            }
            '\\' => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            '"' => in_string = !in_string,
            _ if in_string => {}
            '(' => depth += 1,
            ')' => {
                depth = depth.saturating_sub(1);
                in_string = interpolations.pop_if(|open| *open == depth).is_some();
            }
            '|' if !(depth == 0 && is_selection(&filter[..position])) => break,
            '.' if !follows_value && name_length(&rest[1..]) > 0 => {
                let ends_path = |next: char| !is_in_name(next) && !matches!(next, '.' | '?');
                length = rest.find(ends_path).unwrap_or(rest.len());
                let keys = rest[..length].split(['.', '?']).filter(|key| !key.is_empty());
                let keys = keys.map(str::to_owned).collect();
                found.push(JqPath { keys, span: position..position + length });
            }
            '$' | '@' | '.' => length += name_length(&rest[1..]),
            _ if name_length(rest) > 0 => {
                length = name_length(rest);
                let is_key = rest[length..].starts_with(':');
                if !keeps_input(&rest[..length]) && !is_key {
                    break;
                }
            }
            _ => {}
        }
        position += length;
        let ends_value = |last: char| is_in_name(last) || matches!(last, ']' | ')' | '?' | '"');
        follows_value = filter[..position].ends_with(ends_value);
    }
    found
}

/// Whether `.` is still the filter's input after this word.
fn keeps_input(word: &str) -> bool {
    matches!(
        word,
        "if" | "then"
            | "else"
            | "elif"
            | "end"
            | "and"
            | "or"
            | "not"
            | "select"
            | "empty"
            | "null"
            | "true"
            | "false"
    )
}

/// Whether a filter is one `select(…)`, which passes its input on.
fn is_selection(filter: &str) -> bool {
    filter.trim().starts_with("select(") && filter.trim().ends_with(')') && !filter.contains('|')
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.find(|character| !is_in_name(character)).unwrap_or(text.len())
}
