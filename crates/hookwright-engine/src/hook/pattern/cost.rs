//! How much work a backtracking search could take.

use super::tokens::{PatternToken, tokens};

/// Deeper groups could overflow the compiler's stack.
const DEPTH: usize = 64;

/// A bound on the paths that a search of `length` bytes tries, or `None` if groups nest too deep.
pub(super) fn worst_case(text: &str, length: usize) -> Option<f64> {
    /// The paths through a group: its finished alternatives, then the current one and its last atom.
    #[derive(Clone, Copy)]
    struct Paths {
        finished: f64,
        earlier: f64,
        last: f64,
    }
    const START: Paths = Paths { finished: 0.0, earlier: 1.0, last: 1.0 };
    let total = |paths: Paths| paths.finished + paths.earlier * paths.last;
    let then = |paths: Paths, last| Paths { earlier: paths.earlier * paths.last, last, ..paths };
    let positions = length as f64 + 1.0;
    let mut paths = START;
    let mut outer = Vec::new();
    for (_, token) in tokens(text) {
        match token {
            PatternToken::Letter | PatternToken::Atom => paths = then(paths, 1.0),
            PatternToken::Open if outer.len() == DEPTH => return None,
            PatternToken::Open => outer.push(std::mem::replace(&mut paths, START)),
            PatternToken::Close => paths = then(outer.pop().unwrap_or(START), total(paths)),
            PatternToken::Or => paths = Paths { finished: total(paths), ..START },
            PatternToken::Optional => paths.last += 1.0,
            PatternToken::Repeat(least) => {
                let rounds = positions.max(least);
                // Each round may take any of the atom's paths, and the search may stop after any.
                paths.last = rounds * paths.last.powi(rounds as i32);
            }
        }
    }
    Some(total(paths) * positions)
}
