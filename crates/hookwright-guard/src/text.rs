//! Text that is only partly known.
//!
//! Values are ordinary strings in which Unicode noncharacters, the marks below, stand for what
//! cannot be known without running anything. So a value can be joined, split, piped or parsed
//! again as a script, and what is known about it survives.
//!
//! | Written | Held as |
//! |---|---|
//! | `"$UNSET/a"` | [`UNKNOWN`] `/a`, which may be anywhere |
//! | `$(mktemp)` | `/tmp/tmp.` [`SOME`], which is surely in `/tmp` |
//! | `src/*.o`, but not `'src/*.o'` | `src/` [`STAR`] `.o` |
//! | What `find src -name a` prints | `src/` [`DEEP`] `/a` |
//! | What `curl URL` prints | [`FETCHED`], which must not be run |
//! | What `gh auth token` prints | [`SECRET`], which must not be shown |
//! | The array `(a b)` | `a` [`ITEM`] `b` |

use std::borrow::Cow;

use glob::Pattern;

/// Any text at all, or none.
pub const UNKNOWN: char = '\u{FDD0}';
/// Unknown text that was just downloaded or decoded.
pub const FETCHED: char = '\u{FDD1}';
/// An unknown name, or some of those in a directory: never empty, all of them, or a way out.
pub const SOME: char = '\u{FDD2}';
/// Any number of directories, as `find` goes through them.
pub const DEEP: char = '\u{FDD3}';
/// A `*` that the shell expands.
pub const STAR: char = '\u{FDD4}';
/// A `?` that the shell expands.
const ONE: char = '\u{FDD5}';
/// A `[` that the shell expands.
const CLASS: char = '\u{FDD6}';
/// The boundary between two items of a list.
pub const ITEM: char = '\u{FDD7}';
/// Keeps an empty quoted word from vanishing while words are split.
pub const KEEP: char = '\u{FDD8}';
/// An unquoted `{`, until braces are expanded.
pub const OPEN: char = '\u{FDD9}';
/// An unquoted `,`, likewise.
pub const COMMA: char = '\u{FDDA}';
/// An unquoted `}`, likewise.
pub const CLOSE: char = '\u{FDDB}';
/// Unknown text that is a credential, or a variable that may have been loaded from a secret.
pub const SECRET: char = '\u{FDDC}';

const WILDCARDS: [char; 3] = [STAR, ONE, CLASS];

pub fn is_mark(c: char) -> bool {
    (UNKNOWN..=SECRET).contains(&c)
}

pub fn has_marks(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_mark)
}

pub fn has_wildcards(text: &str) -> bool {
    !text.is_ascii() && text.contains(WILDCARDS)
}

pub fn is_unknown(c: char) -> bool {
    matches!(c, UNKNOWN | FETCHED | SECRET)
}

/// The unknown result of working on some texts. It is as suspect as they are.
pub fn derived_from<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    if texts.into_iter().any(|text| text.contains(FETCHED)) { FETCHED } else { UNKNOWN }.into()
}

/// What a filter such as `cut` makes of some text. Unlike other results, it still shows a secret.
pub fn filtered(text: &str) -> String {
    if text.contains(SECRET) { SECRET.into() } else { derived_from([text]) }
}

/// The unknown text that a value ends with.
pub fn unknown_end(value: &str) -> &str {
    &value[value.trim_end_matches(is_unknown).len()..]
}

/// The mark for a character that is special in a glob.
pub fn wildcard(c: char) -> char {
    match c {
        '*' => STAR,
        '?' => ONE,
        '[' => CLASS,
        _ => c,
    }
}

/// The text as a glob.
pub fn as_glob(text: &str) -> String {
    text.chars().map(wildcard).collect()
}

/// The lines of a list of paths after some are dropped: each `dir/*` becomes `dir/`[`SOME`].
pub fn narrowed(text: &str) -> String {
    let narrow = |line: &str| match line.trim_end().trim_end_matches('/') {
        path if is_everything(file_name(path)) => {
            format!("{}{SOME}{}", &path[..path.len() - file_name(path).len()], &line[path.len()..])
        }
        _ => line.to_owned(),
    };
    text.split_inclusive('\n').map(narrow).collect()
}

/// Whether a component of a path is a glob for all names, such as `*` or `*.*`.
pub fn is_everything(name: &str) -> bool {
    name.contains([STAR, DEEP])
        && !name.starts_with('.')
        && !name.ends_with('.')
        && name.chars().all(|c| matches!(c, STAR | DEEP | ONE | '.'))
}

/// The text as a person would write it.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !has_marks(text) {
        return Cow::Borrowed(text);
    }
    let shown = |c| match c {
        STAR => '*',
        ONE => '?',
        CLASS => '[',
        ITEM => ' ',
        _ if is_mark(c) => '…',
        _ => c,
    };
    Cow::Owned(text.replace(DEEP, "**").chars().map(shown).collect())
}

/// A matcher for text with wildcard marks in it.
pub fn pattern(text: &str) -> Option<Pattern> {
    let mut written = String::new();
    let mut in_class = false;
    for c in text.replace(&format!("{CLASS}^"), &format!("{CLASS}!")).chars() {
        match c {
            STAR if written.ends_with('*') => {}
            STAR | ONE | CLASS => written += &plain(c.encode_utf8(&mut [0; 4])),
            '*' | '?' | '[' if !in_class => written.extend(['[', c, ']']),
            _ => written.push(c),
        }
        in_class = c == CLASS || (in_class && c != ']');
    }
    Pattern::new(&written).ok()
}

/// The last component of a path.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// A path without its last component, as `dirname` gives it.
pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None if path.starts_with('/') || path.contains(is_unknown) => path,
        None => ".",
    }
}

/// `path` as seen from `directory`. One that starts with unknown text may be absolute already.
pub fn join(directory: &str, path: &str) -> String {
    if path.starts_with(|c| c == '/' || is_unknown(c)) {
        path.to_owned()
    } else {
        [directory.trim_end_matches('/'), "/", path].concat()
    }
}

/// The rest of `path` if it is `directory` or below it. Both are normalised.
pub fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
