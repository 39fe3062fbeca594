//! JavaScript regular expressions that cannot hang.
//!
//! `regress` has JavaScript's exact meaning but backtracks without bound. It gets the searches
//! whose worst case is small, which is all that people write; the rest go to an engine with a
//! limit on its steps.

mod cost;
mod tokens;
mod words;

use std::sync::OnceLock;

use self::cost::worst_case;
pub(super) use self::words::surely_misses;
use crate::limits;

/// The most paths that a search without a limit may have to try.
const PATHS: f64 = 5e6;
/// The most steps back that a search with a limit may take.
const BACKTRACKS: usize = 100_000;

/// Why a matcher gives no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    /// It is no JavaScript regular expression, and so matches nothing.
    #[error("it is not a valid regular expression ({0})")]
    Invalid(String),
    /// It is past [`limits::MATCHER_BYTES`].
    #[error("it is over the limit of {} KiB", limits::MATCHER_BYTES >> 10)]
    TooLong,
    /// Matching it would take too long.
    #[error("it is past the limit on the work that a regular expression may take")]
    TooCostly,
}

#[derive(Debug)]
pub(super) struct Pattern {
    text: String,
    exact: regress::Regex,
    bounded: OnceLock<Option<fancy_regex::Regex>>,
}

/// Whether a JavaScript regular expression finds a match in `text`. An invalid one finds none.
pub(crate) fn regex_matches(pattern: &str, text: &str) -> bool {
    Pattern::new(pattern).and_then(|pattern| pattern.test(text)) == Ok(true)
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, PatternError> {
        worst_case(text, 0).ok_or(PatternError::TooCostly)?;
        let exact = regress::Regex::new(text).map_err(|error| PatternError::Invalid(error.text))?;
        Ok(Self { text: text.into(), exact, bounded: OnceLock::new() })
    }

    pub fn test(&self, subject: &str) -> Result<bool, PatternError> {
        if worst_case(&self.text, subject.len()).is_some_and(|paths| paths <= PATHS) {
            return Ok(self.exact.find(subject).is_some());
        }
        let build =
            || fancy_regex::RegexBuilder::new(&self.text).backtrack_limit(BACKTRACKS).build().ok();
        let bounded = self.bounded.get_or_init(build).as_ref();
        bounded.and_then(|regex| regex.is_match(subject).ok()).ok_or(PatternError::TooCostly)
    }
}
