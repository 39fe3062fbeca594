//! Text that knows where in a file it came from, through any layers of quoting.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_engine::config::Span;

use crate::fix::Fix;

/// A file's text.
#[derive(Debug)]
pub struct FileText {
    pub path: PathBuf,
    pub text: String,
}

/// A range of bytes in a file.
#[derive(Clone, Debug)]
pub struct TextPlace {
    pub document: Rc<FileText>,
    pub span: Span,
}

/// A whole file, or the value of a string inside another excerpt.
#[derive(Debug)]
pub enum Excerpt {
    Whole(Rc<FileText>),
    Quoted {
        outer: Rc<Excerpt>,
        /// Where the string is in `outer`, with its quotes.
        span: Span,
        text: String,
        /// For each byte of `text`, the bytes of `outer` that it is written as.
        origins: OnceCell<Option<Vec<Span>>>,
    },
}

impl Excerpt {
    pub fn whole(path: PathBuf, text: String) -> Rc<Self> {
        Rc::new(Self::Whole(Rc::new(FileText { path, text })))
    }

    /// The string at `span`, whose value is `text`.
    pub fn inner(self: &Rc<Self>, span: Span, text: String) -> Rc<Self> {
        Rc::new(Self::Quoted { outer: self.clone(), span, text, origins: OnceCell::new() })
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Whole(document) => &document.text,
            Self::Quoted { text, .. } => text,
        }
    }

    /// The file that it is in.
    pub fn path(&self) -> &Path {
        match self {
            Self::Whole(document) => &document.path,
            Self::Quoted { outer, .. } => outer.path(),
        }
    }

    pub fn slice(&self, span: &Span) -> &str {
        self.text().get(span.clone()).unwrap_or_default()
    }

    /// Where a part of the text is in the file: exactly if that can be told, else the string around it.
    pub fn place(&self, part: &Span) -> TextPlace {
        match self {
            Self::Whole(document) => TextPlace { document: document.clone(), span: part.clone() },
            Self::Quoted { outer, span, .. } => {
                outer.place(&self.in_outer(part).unwrap_or_else(|| span.clone()))
            }
        }
    }

    /// The edit that makes a part of the text read `new`, if the quoting around it is understood.
    pub fn replace(&self, part: Span, new: &str) -> Option<Fix> {
        let Self::Quoted { outer, span, text, .. } = self else {
            return Some(Fix::replace(part, new));
        };
        let Self::Whole(_) = **outer else { return None };
        let written = outer.slice(span);
        if written.starts_with('"') {
            let escaped = json_string(new);
            return Some(Fix::replace(self.in_outer(&part)?, &escaped[1..escaped.len() - 1]));
        }
        // Any other YAML scalar on one line becomes a double-quoted one, which can hold anything.
        let is_plain =
            written == text && !outer.text()[..span.start].trim_end_matches(' ').ends_with('\n');
        let whole = [text.get(..part.start)?, new, text.get(part.end..)?].concat();
        (is_plain || written.starts_with('\'') && !written.contains('\n'))
            .then(|| Fix::replace(span.clone(), json_string(&whole)))
    }

    fn in_outer(&self, part: &Span) -> Option<Span> {
        let Self::Quoted { outer, span, text, origins } = self else { return None };
        let origins = origins.get_or_init(|| align(outer.slice(span), text)).as_ref()?;
        let start = match origins.get(part.start) {
            Some(origin) => origin.start,
            None => origins.last()?.end,
        };
        let end = if part.is_empty() { start } else { origins.get(part.end - 1)?.end };
        Some(span.start + start..span.start + end)
    }
}

/// `text` as a JSON string, which is also a YAML one.
pub fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Finds each character of `value` in `written`, in order, stepping over quotes and indentation.
fn align(written: &str, value: &str) -> Option<Vec<Span>> {
    let has_escapes = written.starts_with('"');
    let mut position = usize::from(has_escapes);
    let mut origins = Vec::with_capacity(value.len());
    for wanted in value.chars() {
        let length = loop {
            let rest = &written[position..];
            let next = rest.chars().next()?;
            if has_escapes && let Some(length) = escape_length(rest, wanted) {
                break length;
            }
            if next == wanted {
                break next.len_utf8();
            }
            position += next.len_utf8();
        };
        origins.extend(std::iter::repeat_n(position..position + length, wanted.len_utf8()));
        position += length;
    }
    Some(origins)
}

/// The length of the escape for `wanted` that `text` starts with.
fn escape_length(text: &str, wanted: char) -> Option<usize> {
    if !text.starts_with('\\') {
        return None;
    }
    let decodes_to_it = |length: &usize| {
        let Some(escape) = text.get(..*length) else { return false };
        serde_json::from_str::<char>(&format!("\"{escape}\""))
            .is_ok_and(|decoded| decoded == wanted)
    };
    [r"\n".len(), r"\u00e9".len(), r"\ud83d\ude00".len()].into_iter().find(decodes_to_it)
}
