//! The fields that the plain forms of a jq filter read.

use hookwright_code::shell::lists;

use crate::code::facts::FieldRead;

/// Words after which `.` is still the filter's input.
const KEEP_INPUT: &str = "if then else elif end and or not select empty null true false";

/// The paths that a filter reads from the top of its input, each with its place in it.
///
/// Reading stops at the first pipe or function, after which `.` may be something else.
pub fn paths(filter: &str) -> Vec<FieldRead> {
    let (mut found, mut at) = (Vec::new(), 0);
    // The depth of parentheses at which each open `\(…)` of a string ends.
    let (mut depth, mut interpolations, mut in_string) = (0_usize, Vec::new(), false);
    let mut follows_value = false;
    while let Some(c) = filter[at..].chars().next() {
        let rest = &filter[at..];
        let mut length = c.len_utf8();
        match c {
            '\\' if rest.starts_with("\\(") => {
                interpolations.push(depth);
                (depth, in_string, length) = (depth + 1, false, 2);
            }
            '\\' => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            '"' => in_string = !in_string,
            _ if in_string => {}
            '(' => depth += 1,
            ')' => {
                depth = depth.saturating_sub(1);
                in_string = interpolations.pop_if(|open| *open == depth).is_some();
            }
            '|' if !(depth == 0 && is_selection(&filter[..at])) => break,
            '.' if !follows_value && name_length(&rest[1..]) > 0 => {
                length =
                    rest.find(|c: char| !is_in_name(c) && !".?".contains(c)).unwrap_or(rest.len());
                let keys = rest[..length].split(['.', '?']).filter(|key| !key.is_empty());
                found.push(FieldRead {
                    path: keys.map(str::to_owned).collect(),
                    span: at..at + length,
                });
            }
            '$' | '@' | '.' => length += name_length(&rest[1..]),
            _ if name_length(rest) > 0 => {
                length = name_length(rest);
                if !lists(KEEP_INPUT, &rest[..length]) && !rest[length..].starts_with(':') {
                    break;
                }
            }
            _ => {}
        }
        at += length;
        follows_value = filter[..at].ends_with(|c| is_in_name(c) || "])?\"".contains(c));
    }
    found
}

/// Whether a filter is one `select(…)`, which passes its input on.
fn is_selection(filter: &str) -> bool {
    filter.trim().starts_with("select(") && filter.trim().ends_with(')') && !filter.contains('|')
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn name_length(text: &str) -> usize {
    match text.starts_with(|c: char| c.is_ascii_digit()) {
        true => 0,
        false => text.find(|c| !is_in_name(c)).unwrap_or(text.len()),
    }
}
