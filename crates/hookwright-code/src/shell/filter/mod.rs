//! The `Bash(pattern)` form of a hook's `if` rule.

mod names;
mod odd;
mod pattern;
mod spelling;
mod sure;
mod variables;

use crate::shell::parse;
pub use pattern::CommandPattern;
use spelling::Spelling;

/// Claude Code does not look into a command of more UTF-16 units than this.
const MAX_LENGTH: usize = 10_000;

/// A Bash tool call, read once so that any number of `if` rules can be tried on it.
///
/// A pattern must match the whole of one simple command. Where the commands cannot be known for
/// sure the pattern matches, so that the hook runs.
///
/// ```
/// let call = hookwright_code::shell::BashCall::new("make && sudo git push origin", "/home/ada");
/// assert!(call.matches("git push *"));
/// assert!(!call.matches("rm *"));
/// ```
#[derive(Debug, Clone)]
pub struct BashCall(Knowledge);

#[derive(Debug, Clone)]
enum Knowledge {
    /// Every spelling of every command.
    Commands(Vec<Spelling>),
    /// The names of the commands, but not their arguments.
    Names(Vec<String>),
    Nothing,
}

impl BashCall {
    /// Reads a command line. `home` is the value of `$HOME`.
    pub fn new(command: &str, home: &str) -> BashCall {
        if command.encode_utf16().nth(MAX_LENGTH).is_some() || odd::has_odd_spelling(command) {
            return BashCall(Knowledge::Nothing);
        }
        let script = parse(command);
        BashCall(if script.problem.is_some() || odd::has_odd_syntax(&script, command) {
            Knowledge::Nothing
        } else if let Some(spellings) = sure::spellings(&script, command, home) {
            Knowledge::Commands(spellings)
        } else {
            names::names(&script, command).map_or(Knowledge::Nothing, Knowledge::Names)
        })
    }

    /// Whether a hook with `if: "Bash(pattern)"` runs for this call.
    pub fn matches(&self, pattern: &str) -> bool {
        if matches!(pattern, "" | "*") {
            return true;
        }
        // `/**/` may also stand for a single slash.
        let shortest = pattern.contains("/**/").then(|| pattern.replace("/**/", "/"));
        [Some(pattern), shortest.as_deref()]
            .into_iter()
            .flatten()
            .any(|spelling| self.fits(&CommandPattern::new(spelling)))
    }

    /// Why a pattern [matches](Self::matches) without having been tried, if that is so.
    pub fn doubt(&self, pattern: &str) -> Option<&'static str> {
        match &self.0 {
            Knowledge::Commands(_) => None,
            Knowledge::Names(_) if CommandPattern::new(pattern).is_only_a_name() => None,
            Knowledge::Names(_) => Some(
                "an argument of the command is not known until it runs, so only a pattern that is \
                 just a name, such as `git *`, can be tried",
            ),
            Knowledge::Nothing => Some(
                "Claude Code cannot be sure which commands this line runs, as with a variable, \
                 `${…}`, `{ }`, `case`, a function, an unquoted here-document or a syntax error",
            ),
        }
    }

    fn fits(&self, pattern: &CommandPattern) -> bool {
        match &self.0 {
            Knowledge::Commands(spellings) => {
                spellings.iter().flat_map(Spelling::texts).any(|text| pattern.matches(text))
            }
            Knowledge::Names(names) if pattern.is_only_a_name() => {
                names.iter().any(|name| pattern.matches(name))
            }
            Knowledge::Names(_) | Knowledge::Nothing => true,
        }
    }
}

/// The text with each run of spaces and tabs as one space.
fn squeeze(text: &str) -> String {
    text.split([' ', '\t']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
