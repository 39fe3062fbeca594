//! Patterns in which `*` is any text.

use std::ops::Range;

use super::squeeze;

/// A pattern for the whole text of one simple command, as in `Bash(git push *)`.
#[derive(Debug, Clone)]
pub struct CommandPattern {
    /// The text around the wildcards; never empty.
    pieces: Vec<String>,
}

impl CommandPattern {
    /// Reads a pattern: `*` is any text, `\*` a star, and a final `:*` means ` *`.
    pub fn new(written: &str) -> Self {
        let written = squeeze(&match written.strip_suffix(":*") {
            Some(prefix) => format!("{prefix} *"),
            None => written.to_owned(),
        });
        let mut pieces = Vec::new();
        let mut piece = String::new();
        let mut chars = written.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '*' => pieces.push(std::mem::take(&mut piece)),
                '\\' => piece.push(chars.next_if(|next| "*\\()".contains(*next)).unwrap_or(c)),
                _ => piece.push(c),
            }
        }
        pieces.push(piece);
        Self { pieces }
    }

    /// The text before a final wildcard that is the only one.
    fn prefix(&self) -> Option<&str> {
        match self.pieces.as_slice() {
            [prefix, end] if end.is_empty() => Some(prefix),
            _ => None,
        }
    }

    /// Whether it says nothing about arguments, like `rm *` and `rm*`.
    pub(super) fn is_only_a_name(&self) -> bool {
        self.prefix().is_some_and(|prefix| !prefix.trim_end().contains(' '))
    }

    /// Whether it matches a command whose words are joined by single spaces.
    pub fn matches(&self, command: &str) -> bool {
        self.prefix().and_then(|prefix| prefix.strip_suffix(' ')) == Some(command)
            || self.captures_of_whole(command).is_some()
    }

    /// How many wildcards it has.
    pub fn wildcards(&self) -> usize {
        self.pieces.len() - 1
    }

    /// The part of `command` that each wildcard takes, if the pattern matches. Unlike in Claude
    /// Code, and so in [`matches`](Self::matches), a final ` *` may be nothing after other
    /// wildcards too.
    pub fn captures(&self, command: &str) -> Option<Vec<Range<usize>>> {
        self.captures_of_whole(command).or_else(|| {
            let [.., before, last] = self.pieces.as_slice() else { return None };
            if !last.is_empty() || !command.ends_with(before.strip_suffix(' ')?) {
                return None;
            }
            let mut captures = self.captures_of_whole(&format!("{command} "))?;
            *captures.last_mut()? = command.len()..command.len();
            Some(captures)
        })
    }

    /// The earliest place for each piece is always a right one, so nothing is tried twice.
    fn captures_of_whole(&self, command: &str) -> Option<Vec<Range<usize>>> {
        let (first, others) = self.pieces.split_first()?;
        let rest = command.strip_prefix(first.as_str())?;
        let Some((last, middle)) = others.split_last() else {
            return rest.is_empty().then(Vec::new);
        };
        let mut start = first.len();
        let end = start + rest.strip_suffix(last.as_str())?.len();
        let mut captures = Vec::new();
        for piece in middle {
            let found = start + command[start..end].find(piece.as_str())?;
            captures.push(start..found);
            start = found + piece.len();
        }
        captures.push(start..end);
        Some(captures)
    }
}
