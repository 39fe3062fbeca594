//! The consoles of web frameworks, in which one line of code can empty a table.

use hookwright_code::script::{Kind, Language, Token, Tokens, tokens};

use super::{Call, sql};
use crate::Rule;

/// The methods that delete every row unless a condition comes before them.
const DELETING: &[&str] = &["delete", "delete_all", "destroy_all", "forceDelete", "truncate"];
/// The methods that drop tables whatever comes before them.
const DROPPING: &[&str] =
    &["dropAllTables", "dropIfExists", "drop_all", "drop_table", "truncate_tables"];
/// The names after which a chain of calls still stands for a whole table.
const UNCONDITIONAL: &[&str] =
    &["all", "connection", "objects", "query", "table", "unscoped", "withTrashed"];
/// The tasks that empty a database, when code starts them by name.
const TASKS: &[&str] = &[
    "db:drop",
    "db:reset",
    "db:wipe",
    "flush",
    "migrate:fresh",
    "migrate:refresh",
    "migrate:reset",
];

/// Judges the code that a framework's console is given, if this is one.
pub fn judge(call: &mut Call) {
    let (language, verbs): (_, &[&str]) = match call.name {
        "artisan" => (Language::Php, &["tinker"]),
        "rails" => (Language::Ruby, &["c", "console", "r", "runner"]),
        "django-admin" | "manage.py" => (Language::Python, &["shell", "shell_plus"]),
        "flask" => (Language::Python, &["shell"]),
        "mix" => (Language::Other, &["eval", "run"]),
        _ => return,
    };
    let Some(verb) = call.args.iter().position(|word| verbs.contains(&word.as_str())) else {
        return;
    };
    let typed = call.stdin();
    let given = call.args[verb + 1..].iter().map(|word| match word.split_once('=') {
        Some((option, code)) if option.starts_with("--") => code,
        _ => word,
    });
    for code in given.chain([&*typed]) {
        if call.budget().spend(code.len()) && destroys(&tokens(code, language)) {
            call.object(Rule::Database, "would delete all rows of a table, or drop a database");
        }
    }
}

fn destroys(code: Tokens) -> bool {
    // Whether the chain of calls so far stands for all rows of a table.
    let mut is_whole_table = false;
    let mut previous = "";
    for (at, token) in code.iter().enumerate() {
        let is_member = matches!(previous, "." | "::" | "->");
        match &token.kind {
            Kind::Name(name) if DROPPING.contains(name) => return true,
            Kind::Name(name) if is_member && is_whole_table && DELETING.contains(name) => {
                // `User.delete(7)` and `User.delete_all(id: 7)` pick their rows.
                let picks = matches!(code.get(at + 1), Some(Token { kind: Kind::Group('(', given), .. }) if !is_only_a_model(given));
                if !picks {
                    return true;
                }
            }
            Kind::Name(name) if name.starts_with(char::is_uppercase) => is_whole_table = true,
            Kind::Name(name) => is_whole_table &= is_member && UNCONDITIONAL.contains(name),
            _ => {}
        }
        let is_harmful_text = |text: &str| {
            TASKS.contains(&text)
                || (starts_with_capitals(text) && sql::destructive(text).is_some())
        };
        if token.literal().is_some_and(is_harmful_text) || token.inner().any(destroys) {
            return true;
        }
        previous = token.word();
    }
    false
}

/// Whether arguments are nothing, or only a model, as in Ecto's `Repo.delete_all(User)`.
fn is_only_a_model(arguments: Tokens) -> bool {
    arguments
        .iter()
        .all(|token| token.word() == "." || token.word().starts_with(char::is_uppercase))
}

/// SQL in code is written in capitals, and a message such as "delete failed" is not.
fn starts_with_capitals(text: &str) -> bool {
    text.trim_start().chars().take(4).all(|c| c.is_ascii_uppercase())
}
