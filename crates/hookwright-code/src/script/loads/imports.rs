//! The modules that Python and JavaScript plainly import.

use super::Loads;
use crate::script::{Kind, Token, Tokens, ahead, split, split_once};

pub(super) fn read_python(tokens: Tokens<'_>, imports: &mut Loads) {
    for statement in tokens.split(|token| token.is_line() || matches!(token.word(), ";" | ":")) {
        imports.modules.extend(python_modules(statement));
        if names_search_path(statement) {
            imports.path_changes.push(strings(statement));
        }
    }
}

fn python_modules(statement: Tokens<'_>) -> Vec<String> {
    let (package, names) = match split_once(statement, "import") {
        Some(([], names)) => (String::new(), names),
        Some(([from, package @ ..], names)) if from.word() == "from" => (dotted(package), names),
        _ => return Vec::new(),
    };
    let names = match ahead(names) {
        [Kind::Group('(', listed)] => listed,
        _ => names,
    };
    let dot = if package.is_empty() || package.ends_with('.') { "" } else { "." };
    split(names, ",").map(|name| format!("{package}{dot}{}", dotted(name))).collect()
}

/// The `a.b` of `a.b as c`. Its length is bounded, since each name imported repeats its package.
fn dotted(tokens: Tokens<'_>) -> String {
    const LONGEST: usize = 256;
    let words = tokens.iter().map(Token::word).take_while(|word| *word != "as");
    words.flat_map(str::chars).take(LONGEST).collect()
}

fn names_search_path(statement: Tokens<'_>) -> bool {
    statement.windows(3).any(|three| three.iter().map(Token::word).eq(["sys", ".", "path"]))
}

fn strings(tokens: Tokens<'_>) -> Vec<String> {
    let of_token = |token: &Token<'_>| match token.literal() {
        Some(text) => vec![text.to_owned()],
        None => token.inner().flat_map(strings).collect(),
    };
    tokens.iter().flat_map(of_token).collect()
}

/// Adds the packages and paths that JavaScript or TypeScript names in `import`, `export` and `require`.
pub(super) fn read_javascript(tokens: Tokens<'_>, modules: &mut Vec<String>) {
    let mut before = "";
    for token in tokens.iter().filter(|token| !token.is_line()) {
        // Bundlers rename `require`, as to `__require`.
        let module = match (before.trim_start_matches('_'), &token.kind) {
            ("import" | "require", Kind::Group('(', arguments)) => arguments.first(),
            ("import" | "from", _) => Some(token),
            _ => None,
        };
        modules.extend(module.and_then(Token::literal).map(str::to_owned));
        for inner in token.inner() {
            read_javascript(inner, modules);
        }
        before = token.word();
    }
}
