//! Patterns for paths.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use glob::{MatchOptions, Pattern};
use hookwright_base::sync::lock;
use unicode_normalization::UnicodeNormalization;

use crate::files::{Root, normalize};
use crate::text::{below, file_name, join};

/// Case is ignored, as macOS ignores it. Beyond ASCII, [`fold`] sees to that.
const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// Where the patterns of one file start.
#[derive(Debug)]
pub struct Anchor {
    project: String,
    home: String,
    /// The real path of each directory that a pattern has gone through, or `None` if it is missing.
    /// Many patterns share most of theirs.
    real_paths: Mutex<HashMap<String, Option<String>>>,
    /// Many rules also share a whole pattern, such as `src/**/*.ts`.
    patterns: Mutex<HashMap<String, Arc<PathPattern>>>,
}

impl Anchor {
    pub fn new(project: &str, home: &str) -> Arc<Anchor> {
        Arc::new(Anchor {
            project: project.into(),
            home: home.into(),
            real_paths: Mutex::default(),
            patterns: Mutex::default(),
        })
    }

    fn pattern(&self, written: &str) -> Arc<PathPattern> {
        let compile = || Arc::new(PathPattern::new(written, self));
        lock(&self.patterns).entry(written.to_owned()).or_insert_with(compile).clone()
    }

    /// A normalised path without its links.
    fn real(&self, path: &str) -> String {
        let mut known = lock(&self.real_paths);
        let mut real = "/".to_owned();
        let ends = path.match_indices('/').map(|(at, _)| at).skip(1).chain([path.len()]);
        for end in ends {
            let written = &path[..end];
            let next = join(&real, file_name(written));
            let found = known.entry(written.to_owned()).or_insert_with(|| {
                let is_link = Path::new(&next).symlink_metadata().ok()?.is_symlink();
                Some(if is_link { Root::new(&next).real().to_owned() } else { next.clone() })
            });
            match found {
                Some(found) => real.clone_from(found),
                None => return next + &path[end..],
            }
        }
        real
    }
}

/// Some patterns, of which any will do. Each matches a path and everything below it.
#[derive(Debug)]
pub struct PathSet {
    written: Vec<String>,
    anchor: Arc<Anchor>,
    compiled: OnceLock<Vec<Arc<PathPattern>>>,
}

impl PathSet {
    pub fn new(written: Vec<String>, anchor: &Arc<Anchor>) -> PathSet {
        PathSet { written, anchor: anchor.clone(), compiled: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.written.len()
    }

    pub fn matches(&self, path: &str) -> bool {
        let path = fold(path);
        self.patterns().iter().any(|pattern| pattern.matches(&path))
    }

    /// Whether all that one of the patterns matches is inside `directory`.
    pub fn has_one_inside(&self, directory: &str) -> bool {
        let directory = fold(directory);
        let mut bases = self.patterns().iter().flat_map(|pattern| &pattern.bases);
        bases.any(|base| below_in_any_case(base, &directory).is_some())
    }

    fn patterns(&self) -> &[Arc<PathPattern>] {
        self.compiled.get_or_init(|| {
            self.written.iter().map(|written| self.anchor.pattern(written)).collect()
        })
    }
}

#[derive(Debug)]
struct PathPattern {
    /// The directories before the first wildcard: as written, and without links if that differs.
    bases: Vec<String>,
    /// What follows them, and all below that. It is empty if anything may follow.
    rest: Vec<Pattern>,
}

impl PathPattern {
    /// `/` starts at the root, `~/` at home and anything else at the project. A bare name is
    /// looked for at any depth.
    fn new(written: &str, anchor: &Anchor) -> PathPattern {
        let name = written.trim_end_matches('/');
        let (start, written) = if let Some(from_home) = below(written, "~") {
            (&anchor.home, from_home.to_owned())
        } else if !name.contains('/') && !matches!(name, "" | "." | "..") {
            (&anchor.project, format!("**/{name}"))
        } else {
            (&anchor.project, written.to_owned())
        };
        let base_length = match written.find(['*', '?', '[']) {
            Some(wildcard) => written[..wildcard].rfind('/').map_or(0, |slash| slash + 1),
            None => written.len(),
        };
        let (base, rest) = written.split_at(base_length);
        let base = normalize(&join(start, base));
        let mut bases = vec![fold(&base).into_owned(), fold(&anchor.real(&base)).into_owned()];
        bases.dedup();
        let rest = match rest.trim_end_matches('/').trim_end_matches("/**") {
            "" | "**" => Vec::new(),
            // The reader has made sure that it is valid. The empty pattern matches nothing.
            rest => [rest, &format!("{rest}/**")]
                .map(|glob| Pattern::new(&fold(glob)).unwrap_or_default())
                .into(),
        };
        PathPattern { bases, rest }
    }

    fn matches(&self, path: &str) -> bool {
        self.bases.iter().filter_map(|base| below_in_any_case(path, base)).any(|from_base| {
            self.rest.is_empty()
                || self.rest.iter().any(|glob| glob.matches_with(from_base, OPTIONS))
        })
    }
}

fn below_in_any_case<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let start = path.get(..directory.len())?;
    if start.eq_ignore_ascii_case(directory) { below(path, start) } else { None }
}

/// One spelling for all those that macOS takes for the same name.
fn fold(path: &str) -> Cow<'_, str> {
    if path.is_ascii() { path.into() } else { path.nfc().flat_map(char::to_lowercase).collect() }
}
