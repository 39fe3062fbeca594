//! Text that is only partly known.
//!
//! Values are ordinary strings in which Unicode noncharacters, the marks below, stand for what
//! cannot be known without running anything. A structured type would not do: a value is pasted into
//! other text and parsed again, by `eval`, `sh -c` or Python, and what is known about it must come
//! through each parser.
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

mod path;

use std::borrow::Cow;

use glob::Pattern;

pub use path::{NormalPath, below, file_name, join, normalize, parent};

/// Any text at all, or none.
pub const UNKNOWN: char = '\u{FDD0}';
/// Unknown text that was just brought in, such as a download.
pub const FETCHED: char = '\u{FDD1}';
/// An unknown name, or some of those in a directory. It is never empty, all of them, or `..`.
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
pub(crate) const KEEP: char = '\u{FDD8}';
/// An unquoted `{`, until braces are expanded.
pub(crate) const OPEN: char = '\u{FDD9}';
/// An unquoted `,`, until braces are expanded.
pub(crate) const COMMA: char = '\u{FDDA}';
/// An unquoted `}`, until braces are expanded.
pub(crate) const CLOSE: char = '\u{FDDB}';
/// Unknown text that is a credential, or a variable that may have been loaded from a secret.
pub const SECRET: char = '\u{FDDC}';
/// This many characters of a secret say only which one it is, and may be shown.
pub const HARMLESS_LENGTH: usize = 12;

const WILDCARDS: [char; 3] = [STAR, ONE, CLASS];

/// Whether a character is any of the marks.
pub fn is_mark(c: char) -> bool {
    (UNKNOWN..=SECRET).contains(&c)
}

/// Whether some of the text is not known, or is a glob or a list.
pub fn has_marks(text: &str) -> bool {
    // Nearly all text is ASCII, and that test is the faster.
    !text.is_ascii() && text.contains(is_mark)
}

/// Whether the text is a glob.
pub fn has_wildcards(text: &str) -> bool {
    !text.is_ascii() && text.contains(WILDCARDS)
}

/// Whether a character stands for text that may be anything, slashes included.
pub fn is_unknown(c: char) -> bool {
    matches!(c, UNKNOWN | FETCHED | SECRET)
}

/// The unknown result of working on some texts. If one of them was fetched, so is the result.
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

/// Some items as one value.
pub fn list(items: &[String]) -> String {
    items.join(&*ITEM.encode_utf8(&mut [0; 4]))
}

/// The mark for a character that is special in a glob, or else the character.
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
    let mut narrowed = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let path = line.trim_end().trim_end_matches('/');
        let name = file_name(path);
        if is_everything(name) {
            narrowed += &path[..path.len() - name.len()];
            narrowed.push(SOME);
            narrowed += &line[path.len()..];
        } else {
            narrowed += line;
        }
    }
    narrowed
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
    Cow::Owned(text.replace(DEEP, "**").chars().map(shown).collect())
}

fn shown(c: char) -> char {
    match c {
        STAR => '*',
        ONE => '?',
        CLASS => '[',
        ITEM => ' ',
        _ if is_mark(c) => '…',
        _ => c,
    }
}

/// A matcher for text with wildcard marks in it.
pub fn pattern(text: &str) -> Option<Pattern> {
    let mut written = String::new();
    let mut in_class = false;
    // The shell negates a class with `^` or `!`, and the library only with `!`.
    for c in text.replace(&format!("{CLASS}^"), &format!("{CLASS}!")).chars() {
        match c {
            // To the library `**` would mean any number of directories.
            STAR if written.ends_with('*') => {}
            STAR | ONE | CLASS => written.push(shown(c)),
            '*' | '?' | '[' if !in_class => written.extend(['[', c, ']']),
            _ => written.push(c),
        }
        in_class = c == CLASS || (in_class && c != ']');
    }
    Pattern::new(&written).ok()
}
