//! Repairs, and writing them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use hookwright_base::{files, sys};
use hookwright_engine::config::Span;
use hookwright_engine::limits;

use crate::Finding;

/// A repair that loses nothing and has only one reading.
#[derive(Clone, Debug)]
pub enum Fix {
    /// Replaces parts of the finding's file. They are in order.
    Edits(Vec<(Span, String)>),
    /// Lets those who may read this file execute it.
    MakeExecutable(PathBuf),
}

impl Fix {
    pub fn replace(span: Span, new: impl Into<String>) -> Self {
        Self::Edits(vec![(span, new.into())])
    }

    pub fn insert(at: usize, new: impl Into<String>) -> Self {
        Self::replace(at..at, new)
    }

    pub fn surround(span: &Span, before: &str, after: &str) -> Self {
        Self::Edits(vec![
            (span.start..span.start, before.into()),
            (span.end..span.end, after.into()),
        ])
    }
}

/// A file that could not be repaired.
#[derive(Debug, thiserror::Error)]
#[error("cannot fix {}", path.display())]
pub struct FixError {
    path: PathBuf,
    source: io::Error,
}

/// Makes the repairs of a check that has just been made, and returns the findings that it mended.
///
/// Of two repairs that overlap only the first is made, and one repair may bring another fault to
/// light, so check again until nothing is returned.
pub fn apply_fixes(findings: &[Finding]) -> Result<Vec<&Finding>, FixError> {
    let failed = |path: &Path, source| FixError { path: path.to_owned(), source };
    let mut mended = Vec::new();
    let mut edits_by_file: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
    for finding in findings {
        match &finding.fix {
            Some(Fix::Edits(edits)) => {
                edits_by_file.entry(&finding.file).or_default().push((finding, edits.as_slice()));
            }
            Some(Fix::MakeExecutable(path)) => {
                make_executable(path).map_err(|error| failed(path, error))?;
                mended.push(finding);
            }
            None => {}
        }
    }
    // A file that was read under two names is rewritten under the first alone.
    let mut rewritten = HashSet::new();
    for (path, fixes) in edits_by_file {
        if rewritten.insert(files::real_path(path)) {
            mended.extend(edit(path, fixes).map_err(|error| failed(path, error))?);
        }
    }
    Ok(mended)
}

type Edits<'a> = (&'a Finding, &'a [(Span, String)]);

fn edit<'a>(path: &Path, mut fixes: Vec<Edits<'a>>) -> io::Result<Vec<&'a Finding>> {
    let old =
        String::from_utf8(files::read(path, limits::FILE_BYTES)?).map_err(io::Error::other)?;
    let changed = || io::Error::other("it changed while it was being checked");
    fixes.sort_by_key(|(_, edits)| edits.first().map(|(span, _)| span.start));
    let mut new = String::new();
    let mut copied = 0;
    let mut mended = Vec::new();
    for (finding, edits) in fixes {
        if !mended.is_empty() && edits.first().is_some_and(|(span, _)| span.start <= copied) {
            continue;
        }
        for (span, replacement) in edits {
            new.extend([old.get(copied..span.start).ok_or_else(changed)?, replacement]);
            copied = span.end;
        }
        mended.push(finding);
    }
    new.push_str(old.get(copied..).ok_or_else(changed)?);
    files::replace(path, new.as_bytes())?;
    Ok(mended)
}

fn make_executable(path: &Path) -> io::Result<()> {
    let mode = sys::file::mode(&fs::metadata(path)?);
    // Each read bit is two places above its execute bit.
    sys::file::set_mode(path, mode | (mode & 0o444) >> 2)
}
