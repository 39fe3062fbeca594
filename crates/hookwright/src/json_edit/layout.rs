//! Where commas and white space go when an entry comes or goes.

use hookwright_engine::config::{Node, Span};
use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token;
use serde_json::Value;

/// Either one ends a `//` comment.
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// How a file is laid out.
#[derive(Clone, Debug)]
pub(super) struct Style {
    newline: &'static str,
    /// One level of indentation.
    step: String,
    /// Whether its entries are all on one line.
    is_one_line: bool,
}

impl Style {
    pub fn of(text: &str, root: &Node) -> Self {
        let first = root.written_members().first();
        let step = first.map_or("", |member| indentation(text, member.key_span.start));
        Self {
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
            step: if step.is_empty() { "  " } else { step }.to_owned(),
            is_one_line: first.is_some() && !text[root.span.clone()].contains(LINE_ENDS),
        }
    }

    /// The style of a part of the file, which may be on one line where the whole is not.
    pub fn within(&self, part: &str) -> Self {
        Self { is_one_line: !part.contains(LINE_ENDS), ..self.clone() }
    }

    /// `text` with `value` in place of `node`.
    pub fn replace(&self, text: &str, node: &Node, value: &Value) -> String {
        let written = self.render(value, indentation(text, node.span.start));
        [&text[..node.span.start], &written, &text[node.span.end..]].concat()
    }

    /// `value` as it is written on a line that starts with `indent`.
    fn render(&self, value: &Value, indent: &str) -> String {
        if self.is_one_line {
            return value.to_string();
        }
        let pretty = format!("{value:#}");
        let lines = pretty.lines().map(|line| {
            let content = line.trim_start_matches(' ');
            self.step.repeat((line.len() - content.len()) / 2) + content
        });
        Vec::from_iter(lines).join(&self.line_break(indent))
    }

    /// What starts a new line with this indentation, which on one line is nothing.
    fn line_break(&self, indent: &str) -> String {
        if self.is_one_line { String::new() } else { [self.newline, indent].concat() }
    }
}

/// The white space at the start of the line that `offset` is on.
fn indentation(text: &str, offset: usize) -> &str {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// An object or an array in a file's text. Each edit gives the whole new text.
pub(super) struct Container<'a> {
    text: &'a str,
    /// What is between the brackets.
    inside: Span,
    entries: Vec<Span>,
}

impl<'a> Container<'a> {
    pub fn new(text: &'a str, node: &Node) -> Self {
        let members = node
            .written_members()
            .iter()
            .map(|member| member.key_span.start..member.value.span.end);
        let entries = members.chain(node.items().iter().map(|item| item.span.clone())).collect();
        Self { text, inside: node.span.start + 1..node.span.end - 1, entries }
    }

    /// What is between the brackets, if it is only white space.
    pub fn blank(&self) -> Option<&str> {
        Some(&self.text[self.inside.clone()]).filter(|inside| inside.trim().is_empty())
    }

    /// Whether it has one entry and no comment beside it.
    pub fn holds_only_one_entry(&self) -> bool {
        self.entries.len() == 1 && (0..=1).all(|gap| !self.text[self.gap(gap)].contains('/'))
    }

    pub fn emptied(&self, blank: &str) -> String {
        spliced(self.text, [(self.inside.clone(), blank)])
    }

    /// With one more entry at the end, after any comments.
    pub fn with(&self, key: Option<&str>, value: &Value, style: &Style) -> String {
        let outer = indentation(self.text, self.inside.start);
        let last = self.entries.len().checked_sub(1);
        let indent = match last.filter(|&last| self.text[self.gap(last)].contains('\n')) {
            Some(last) => indentation(self.text, self.entries[last].start).to_owned(),
            None => [outer, &style.step].concat(),
        };
        let opening = style.line_break(&indent);
        let closing = style.line_break(outer);
        let colon = if style.is_one_line { ":" } else { ": " };
        let key = key.map(|key| format!("{}{colon}", Value::from(key))).unwrap_or_default();
        let entry = format!("{opening}{key}{}", style.render(value, &indent));
        if self.blank().is_some() {
            return self.emptied(&(entry + &closing));
        }
        let end = self.text[..self.inside.end].trim_end().len();
        match self.entries.last() {
            None => spliced(self.text, [(end..end, &*entry)]),
            // The file has trailing commas, so the new entry gets one too.
            Some(_) if self.comma(self.entries.len()).is_some() => {
                spliced(self.text, [(end..end, &*(entry + ","))])
            }
            Some(last) => spliced(self.text, [(last.end..last.end, ","), (end..end, &entry)]),
        }
    }

    /// Without one entry and one comma. Comments around it stay.
    pub fn without(&self, index: usize) -> String {
        spliced(self.text, self.cuts(index).map(|cut| (cut, "")))
    }

    /// What to cut for as many of these entries as can go at once, leaving at least one entry.
    ///
    /// The last entry takes the comma before it, so it waits until the others have gone.
    pub fn cuts_of_many(&self, mut chosen: Vec<usize>) -> Vec<Span> {
        if self.entries.len() == 1 || chosen.len() > 1 {
            chosen.retain(|index| index + 1 < self.entries.len());
        }
        chosen.into_iter().flat_map(|index| self.cuts(index)).collect()
    }

    /// The spans of an entry, its comma and the white space that would be left over.
    fn cuts(&self, index: usize) -> impl Iterator<Item = Span> + use<> {
        let Span { mut start, mut end } = self.entries[index].clone();
        let comma = self.comma(index + 1).or_else(|| self.comma(index));
        let comma = match comma {
            Some(comma) if comma.start == end => {
                end = comma.end;
                None
            }
            apart => apart,
        };
        let rest = &self.text[end..];
        let space_after = &rest[..rest.len() - rest.trim_start().len()];
        // Taking the line break before a last entry could put the bracket into a `//` comment.
        let would_join_comment =
            matches!(self.tokens(index).last(), Some((Token::CommentLine(_), _)))
                && !space_after.contains(LINE_ENDS);
        if index + 1 < self.entries.len() {
            end += space_after.len();
        } else if !would_join_comment {
            start = self.text[..start].trim_end().len();
        }
        comma.into_iter().chain(std::iter::once(start..end))
    }

    /// What comes before the entry at `index`, or before the closing bracket.
    fn gap(&self, index: usize) -> Span {
        let start =
            index.checked_sub(1).map_or(self.inside.start, |before| self.entries[before].end);
        start..self.entries.get(index).map_or(self.inside.end, |entry| entry.start)
    }

    fn comma(&self, gap: usize) -> Option<Span> {
        self.tokens(gap).find(|(token, _)| *token == Token::Comma).map(|(_, span)| span)
    }

    /// The comments and the comma in a gap.
    fn tokens(&self, gap: usize) -> impl Iterator<Item = (Token<'a>, Span)> {
        let gap = self.gap(gap);
        let mut scanner = Scanner::new(&self.text[gap.clone()], &Default::default());
        std::iter::from_fn(move || {
            let token = scanner.scan().ok()??;
            Some((token, gap.start + scanner.token_start()..gap.start + scanner.token_end()))
        })
    }
}

/// `text` with these spans, which do not overlap, replaced.
pub(super) fn spliced(
    text: &str,
    edits: impl IntoIterator<Item = (Span, impl AsRef<str>)>,
) -> String {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|(span, _)| span.start);
    let mut edited = String::new();
    let mut copied = 0;
    for (span, new) in edits {
        edited.extend([&text[copied..span.start], new.as_ref()]);
        copied = span.end;
    }
    edited + &text[copied..]
}
