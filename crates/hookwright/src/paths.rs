//! Paths as people and models write them.

use std::borrow::Cow;
use std::path::Path;

use hookwright_base::files;

/// The absolute path that Claude Code gives hooks for a tool's `path`, which may start with `~/`.
pub fn tool_path(path: &str, cwd: &Path, home: &Path) -> String {
    let (base, rest) = path.strip_prefix("~/").map_or((cwd, path), |rest| (home, rest));
    files::absolute(base, rest).to_string_lossy().into()
}

/// `text` with `new` for each whole mention of the absolute directory `old`.
///
/// With `/a/b` for `old`, that is `/a/b` and the start of `/a/b/c`, but not `/a/bc` or `/x/a/b`.
pub fn replace_directory<'a>(text: &'a str, old: &str, new: &str) -> Cow<'a, str> {
    let in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    // Every absolute path would be a mention of the root.
    if old.len() <= 1 {
        return text.into();
    }
    let mut replaced = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(old) {
        let end = start + old.len();
        if !text[..start].ends_with(in_name) && !text[end..].starts_with(in_name) {
            replaced.extend([&text[copied..start], new]);
            copied = end;
        }
    }
    if copied == 0 { text.into() } else { (replaced + &text[copied..]).into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_mentions_are_replaced() {
        let replaced = replace_directory("cd /a/b && cp '/a/b/c' /a/bc /x/a/b", "/a/b", "/n");
        assert_eq!(replaced, "cd /n && cp '/n/c' /a/bc /x/a/b");
        assert_eq!(replace_directory("/a / b", "/", "/n"), "/a / b");
    }
}
