//! Signs that Ruby, Perl, PHP, Lua, R or another language loads or starts code.
//!
//! These languages are not understood. Each sign counts as loading an unknown file, and the strings
//! on its line are tried as well.

use std::path::Path;

use super::{Start, Started};
use crate::script::{Form, Kind, Language, Part, Token, Tokens, ahead};
use crate::text::{UNKNOWN, parent};

/// How many tokens after a sign are searched for strings.
const REACH: usize = 16;

/// What the strings after a sign are.
enum LoadSign {
    Path,
    ShellLine,
}

pub(super) fn read(
    code: &str,
    tokens: Tokens<'_>,
    language: Language,
    file: &str,
    starts: &mut Vec<Start>,
) {
    for (at, token) in tokens.iter().enumerate() {
        for inner in token.inner() {
            read(code, inner, language, file, starts);
        }
        let Some(sign) = sign(&tokens[at..], language) else { continue };
        let line = tokens[at..]
            .iter()
            .take(REACH)
            .take_while(|next| !next.is_line() && next.word() != ";");
        let end = line.clone().last().unwrap_or(token).span.end;
        let mut add = |started| starts.push(Start::new(&code[token.span.start..end], started));
        add(Started::File(UNKNOWN.into()));
        for text in line.flat_map(strings) {
            match sign {
                LoadSign::ShellLine => add(Started::Line(text)),
                LoadSign::Path => {
                    // The path may start at the script or where it runs, and may lack its extension.
                    let extension =
                        Path::new(file).extension().unwrap_or_default().to_string_lossy();
                    for path in [format!("{}/{text}", parent(file)), text] {
                        add(Started::File(format!("{path}.{extension}")));
                        add(Started::File(path));
                    }
                }
            }
        }
    }
}

fn sign(tokens: Tokens<'_>, language: Language) -> Option<LoadSign> {
    let name = match ahead(tokens) {
        [Kind::Text(Form::Command, _), _] => return Some(LoadSign::ShellLine),
        [Kind::Name("use"), Kind::Name("lib")] => return Some(LoadSign::Path),
        [Kind::Name(name), _] => *name,
        _ => return None,
    };
    // Ruby finds a plain name among its own libraries.
    let is_library = |text: &str| language == Language::Ruby && !text.starts_with(['.', '/']);
    match name {
        "require" if tokens.get(1).and_then(Token::literal).is_some_and(is_library) => None,
        "require" | "require_file" | "require_once" | "require_relative" => Some(LoadSign::Path),
        "LOAD_PATH" | "dofile" | "include" | "include_once" | "load" | "loadfile" | "source" => {
            Some(LoadSign::Path)
        }
        "Open3" | "exec" | "execute" | "passthru" | "popen" | "proc_open" => {
            Some(LoadSign::ShellLine)
        }
        "shell_exec" | "spawn" | "system" => Some(LoadSign::ShellLine),
        _ => None,
    }
}

/// The text of a string, or of each string directly in a pair of brackets.
fn strings(token: &Token<'_>) -> Vec<String> {
    match &token.kind {
        Kind::Group('(', inside) => inside.iter().take(REACH).filter_map(text).collect(),
        _ => text(token).into_iter().collect(),
    }
}

fn text(token: &Token<'_>) -> Option<String> {
    let Kind::Text(_, parts) = &token.kind else { return None };
    let pieces = parts.iter().map(|part| match part {
        Part::Literal(text) => text.clone(),
        Part::Code(_) => UNKNOWN.into(),
    });
    Some(pieces.collect())
}
