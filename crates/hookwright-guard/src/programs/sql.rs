//! Finding the SQL statements that destroy data.

/// A description of the first such statement. Strings and comments do not count.
pub fn destructive(sql: &str) -> Option<&'static str> {
    let code = without_text(sql).to_ascii_lowercase();
    code.split(';').find_map(loss)
}

/// What one statement, in lower case, would destroy.
fn loss(statement: &str) -> Option<&'static str> {
    // The first statement of a block comes straight after its `DO` or `BEGIN`.
    let words: Vec<_> =
        words(statement).skip_while(|word| matches!(*word, "do" | "begin")).collect();
    // A join with a subquery picks rows by that subquery's condition.
    let is_joined = words.contains(&"join") && words.contains(&"where");
    let hits_all = || !is_joined && lacks_condition(statement);
    match words.as_slice() {
        ["drop", "index" | "temporary", ..] => None,
        // `EXPLAIN ANALYZE` really runs the statement.
        ["with", rest @ ..] | ["explain", "analyze", rest @ ..] => {
            let deletion = rest.splitn(2, |word| *word == "delete").nth(1)?;
            if deletion.contains(&"where") { None } else { Some("DELETE on every row") }
        }
        // Cypher.
        ["match", _, "detach", "delete", _] | ["match", _, "delete", _] => {
            Some("DELETE on every node")
        }
        ["drop", _, ..] => Some("DROP"),
        ["truncate", _, ..] => Some("TRUNCATE"),
        ["delete", _, ..] if hits_all() => Some("DELETE on every row"),
        ["update", _, ..] if words.contains(&"set") && hits_all() => Some("UPDATE on every row"),
        ["alter", rest @ ..] if rest.windows(2).any(drops_data) => Some("ALTER … DROP"),
        _ => None,
    }
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether a statement has no condition of its own, or one that always holds, as `1 = 1` does.
fn lacks_condition(statement: &str) -> bool {
    let Some(condition) = condition(statement) else { return true };
    matches!(condition[..], ["true" | "1"] | ["1", "1"] | [.., "or", "1", "1"] | [.., "or", "true"])
}

/// The words after a statement's own `WHERE`. One in parentheses is a subquery's.
fn condition(statement: &str) -> Option<Vec<&str>> {
    let mut depth = 0_usize;
    let mut pieces = statement.split_inclusive(['(', ')']);
    while let Some(piece) = pieces.next() {
        let mut rest = words(piece);
        if depth == 0 && rest.any(|word| word == "where") {
            return Some(rest.chain(pieces.flat_map(words)).collect());
        }
        depth = if piece.ends_with('(') { depth + 1 } else { depth.saturating_sub(1) };
    }
    None
}

/// Whether two words of an `ALTER` drop something that holds data, such as a column.
fn drops_data(pair: &[&str]) -> bool {
    pair[0] == "drop"
        && !matches!(
            pair[1],
            "check" | "constraint" | "default" | "foreign" | "index" | "key" | "not" | "primary"
        )
}

/// The SQL with a placeholder for each quoted text, and without comments or a client's own
/// commands.
fn without_text(mut sql: &str) -> String {
    let mut code = String::new();
    while let Some(c) = sql.chars().next() {
        let starts_line = code.is_empty() || code.ends_with('\n');
        let (opener_length, closer, replacement) = match c {
            '\'' | '"' | '`' => (1, &sql[..1], " x "),
            '-' if sql.starts_with("--") => (2, "\n", "\n"),
            '/' if sql.starts_with("/*") => (2, "*/", " "),
            '\\' | '.' | '#' if starts_line => (1, "\n", "\n"),
            _ => {
                code.push(c);
                sql = &sql[c.len_utf8()..];
                continue;
            }
        };
        code += replacement;
        sql = sql[opener_length..].split_once(closer).map_or("", |(_, rest)| rest);
    }
    code
}
