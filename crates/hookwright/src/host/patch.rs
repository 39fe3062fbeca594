//! The `apply_patch` format, in which one tool call adds, edits, moves and deletes several files.

use std::ops::Range;

/// What a patch does to one file.
#[derive(Debug, PartialEq, Eq)]
pub struct PatchChange<'a> {
    pub kind: PatchKind<'a>,
    pub path: &'a str,
    /// The lines that it replaces, context included.
    pub old: String,
    /// The lines that it leaves in their place, or all of a new file.
    pub new: String,
    /// Where it is in the patch.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchKind<'a> {
    Add,
    Update,
    MoveTo(&'a str),
    Delete,
}

const ADD: &str = "*** Add File:";
const HEADERS: [(&str, PatchKind<'_>); 3] = [
    (ADD, PatchKind::Add),
    ("*** Update File:", PatchKind::Update),
    ("*** Delete File:", PatchKind::Delete),
];

/// Every change in `patch`. Hosts differ in what they forgive, so this forgives everything: a file
/// that is missed would be changed without a hook having seen it.
pub fn parse(patch: &str) -> Vec<PatchChange<'_>> {
    let mut changes: Vec<PatchChange<'_>> = Vec::new();
    let mut end = 0;
    for written in patch.split_inclusive('\n') {
        let span = end..end + written.len();
        end = span.end;
        let line = written.trim_end_matches(['\r', '\n']);
        // Within an update, a leading space makes a line context, whatever follows.
        let is_context =
            line.starts_with(' ') && changes.last().is_some_and(PatchChange::has_hunks);
        let marker = if is_context { "" } else { line.trim() };
        let header =
            |(prefix, kind): &(&str, _)| Some((*kind, marker.strip_prefix(*prefix)?.trim()));
        if let Some((kind, path)) = HEADERS.iter().find_map(header) {
            changes.push(PatchChange { kind, path, old: String::new(), new: String::new(), span });
        } else if let Some(change) = changes.last_mut() {
            match marker.strip_prefix("*** Move to:") {
                Some(target) if change.kind == PatchKind::Update => {
                    change.kind = PatchKind::MoveTo(target.trim())
                }
                _ => change.add_line(line, end),
            }
        }
    }
    changes
}

/// The part of a patch that adds a file, if a patch can say that exactly.
pub fn addition(path: &str, content: &str) -> Option<String> {
    let lines: String = content.split_terminator('\n').flat_map(|line| ["+", line, "\n"]).collect();
    let is_exact = !path.contains(['\r', '\n']) && path == path.trim();
    is_exact.then(|| format!("{ADD} {path}\n{lines}"))
}

impl PatchChange<'_> {
    fn has_hunks(&self) -> bool {
        matches!(self.kind, PatchKind::Update | PatchKind::MoveTo(_))
    }

    fn add_line(&mut self, line: &str, end: usize) {
        let mut characters = line.chars();
        let (in_old, in_new) = match characters.next() {
            Some('+') => (false, true),
            Some('-') if self.has_hunks() => (true, false),
            Some(' ') | None if self.has_hunks() => (true, true),
            _ => return,
        };
        let text = [characters.as_str(), "\n"];
        if in_old {
            self.old.extend(text);
        }
        if in_new {
            self.new.extend(text);
        }
        self.span.end = end;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn outline(patch: &str) -> Vec<(PatchKind<'_>, &str)> {
        parse(patch).iter().map(|change| (change.kind, change.path)).collect()
    }

    #[test]
    fn loosely_written_headers_are_found() {
        let patch = "<<EOF\r\n*** Begin Patch\r\n  *** Add File: a b \r\n+x\r\n\t*** Delete \
            File:c\r\n*** End Patch\r\n*** Add File: d";
        assert_eq!(
            outline(patch),
            [(PatchKind::Add, "a b"), (PatchKind::Delete, "c"), (PatchKind::Add, "d")]
        );
    }

    #[test]
    fn a_header_in_a_files_text_is_text() {
        let patch = "*** Update File: a\n*** Move to: b\n@@\n *** Add File: c\n-x\n+*** Delete \
            File: d\n*** End of File\n";
        assert_eq!(outline(patch), [(PatchKind::MoveTo("b"), "a")]);
        assert_eq!(parse(patch)[0].old, "*** Add File: c\nx\n");
        assert_eq!(parse(patch)[0].new, "*** Add File: c\n*** Delete File: d\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn an_addition_reads_back(path in "[a-zé/]{1,9}", content in "(([ +é@-]|\\*\\*\\* Add File: x){0,4}\n){0,5}") {
            let added = addition(&path, &content).unwrap();
            let patch = format!("*** Begin Patch\n{added}*** End Patch\n");
            let changes = parse(&patch);
            prop_assert_eq!(changes.len(), 1);
            prop_assert_eq!((changes[0].path, &changes[0].new), (&*path, &content));
            prop_assert_eq!(&patch[changes[0].span.clone()], added);
        }
    }
}
