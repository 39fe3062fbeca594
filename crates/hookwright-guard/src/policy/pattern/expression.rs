//! Regular expressions that cannot hang a call.
//!
//! The engine never backtracks, so a search takes at most the expression's width times the text's
//! length. That product is charged to the call's budget before the search starts.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_syntax::ast::{self, Ast, RepetitionKind, RepetitionRange};

use crate::budget::{Budget, COPIED_BYTES, LISTING};
use crate::policy::MistakeKind;

/// How many characters and classes an expression may have, with its repetitions written out.
const MAX_WIDTH: usize = 10_000;
/// How many steps of the slowest possible search cost 1. Ordinary searches take far fewer.
const STEPS: usize = 8;

/// Why there is no telling whether an expression matches.
#[derive(Debug)]
pub enum Unanswerable {
    Invalid(MistakeKind),
    OverBudget,
}

/// A regular expression, which is compiled only if a text has the words that it needs.
#[derive(Debug)]
pub struct Expression {
    written: String,
    /// Whether `^` and `$` hold at each line.
    is_for_lines: bool,
    tree: OnceLock<Result<Ast, MistakeKind>>,
    compiled: OnceLock<Result<Regex, MistakeKind>>,
}

impl Expression {
    pub fn new(written: &str, is_for_lines: bool) -> Expression {
        let written = written.to_owned();
        Expression { written, is_for_lines, tree: OnceLock::new(), compiled: OnceLock::new() }
    }

    /// Finds most mistakes, at a hundredth of the cost of compiling.
    pub fn check_syntax(written: &str) -> Result<(), MistakeKind> {
        parse(written).map(drop)
    }

    /// The compiled expression, or whatever is wrong with it.
    pub fn compile(&self) -> Result<&Regex, MistakeKind> {
        let compiled = self.compiled.get_or_init(|| {
            let options = syntax::Config::new().multi_line(self.is_for_lines).crlf(true);
            Regex::builder().syntax(options).build(&self.written).map_err(|error| {
                let why = match error.syntax_error() {
                    Some(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
                    _ => "it is too large".to_owned(),
                };
                invalid(&self.written, why)
            })
        });
        compiled.as_ref().map_err(Clone::clone)
    }

    pub fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, Unanswerable> {
        Ok(self.regex_for(text, budget)?.is_some_and(|regex| regex.is_match(text)))
    }

    /// Where it matches.
    pub fn find_all(&self, text: &str, budget: &Budget) -> Result<Vec<Range<usize>>, Unanswerable> {
        let Some(regex) = self.regex_for(text, budget)? else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for each in regex.find_iter(text) {
            // At worst, each search goes on to the end of the text before it settles on a match.
            if !budget.spend(1 + (text.len() - each.end()) / (STEPS * STEPS)) {
                return Err(Unanswerable::OverBudget);
            }
            found.push(each.range());
        }
        Ok(found)
    }

    /// The compiled expression, once its search of `text` is paid for. `None` if it cannot match.
    fn regex_for(&self, text: &str, budget: &Budget) -> Result<Option<&Regex>, Unanswerable> {
        let tree = self.tree.get_or_init(|| parse(&self.written));
        let tree = tree.as_ref().map_err(|mistake| Unanswerable::Invalid(mistake.clone()))?;
        if !budget.spend(1 + text.len() / (COPIED_BYTES * COPIED_BYTES)) {
            return Err(Unanswerable::OverBudget);
        }
        if !self.may_match(tree, text) {
            return Ok(None);
        }
        // Compiling is charged even if it has been done, so that a call always gets one verdict.
        if !budget.spend(width(tree).saturating_mul(LISTING / STEPS + text.len() / STEPS)) {
            return Err(Unanswerable::OverBudget);
        }
        self.compile().map(Some).map_err(Unanswerable::Invalid)
    }

    fn may_match(&self, tree: &Ast, text: &str) -> bool {
        let mut flag_groups = self.written.split("(?").skip(1);
        let ignores_case = flag_groups.any(|group| {
            group.chars().take_while(|c| c.is_ascii_alphabetic() || *c == '-').any(|c| c == 'i')
        });
        if !ignores_case {
            return has_required_words(tree, &|word| text.contains(word));
        }
        // Beyond ASCII, more letters count as the same than lower case would tell.
        if !text.is_ascii() {
            return true;
        }
        let text = text.to_ascii_lowercase();
        has_required_words(tree, &|word| {
            !word.is_ascii() || text.contains(&word.to_ascii_lowercase())
        })
    }
}

fn parse(written: &str) -> Result<Ast, MistakeKind> {
    let parsed = ast::parse::Parser::new().parse(written);
    let tree = parsed.map_err(|error| invalid(written, error.kind().to_string()))?;
    if width(&tree) > MAX_WIDTH {
        let why = format!("with its repetitions written out, it is over {MAX_WIDTH} characters");
        return Err(invalid(written, why));
    }
    Ok(tree)
}

fn invalid(written: &str, why: String) -> MistakeKind {
    MistakeKind::Expression { expression: written.to_owned(), why }
}

/// How many characters and classes it has, with its repetitions written out. The parser has
/// limited the depth of the tree.
fn width(tree: &Ast) -> usize {
    let total = |parts: &[Ast]| parts.iter().map(width).fold(0, usize::saturating_add);
    match tree {
        Ast::Concat(concat) => total(&concat.asts),
        Ast::Alternation(alternation) => total(&alternation.asts),
        Ast::Group(group) => width(&group.ast),
        Ast::Repetition(repetition) => {
            let copies = match repetition.op.kind {
                RepetitionKind::Range(
                    RepetitionRange::Exactly(most)
                    | RepetitionRange::AtLeast(most)
                    | RepetitionRange::Bounded(_, most),
                ) => most.max(1),
                _ => 1,
            };
            width(&repetition.ast).saturating_mul(copies as usize)
        }
        _ => 1,
    }
}

/// Whether a text has the runs of plain characters without which `tree` cannot match.
fn has_required_words(tree: &Ast, has: &dyn Fn(&str) -> bool) -> bool {
    match tree {
        Ast::Alternation(either) => either.asts.iter().any(|part| has_required_words(part, has)),
        Ast::Group(group) => has_required_words(&group.ast, has),
        Ast::Concat(concat) => {
            let mut word = String::new();
            for part in &concat.asts {
                if let Ast::Literal(literal) = part {
                    word.push(literal.c);
                } else if has(&word) && has_required_words(part, has) {
                    word.clear();
                } else {
                    return false;
                }
            }
            has(&word)
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_search_for_required_words_never_hides_a_match(
            written in r"(\(\?i\))?(a|B|k|ab|\.|\||\?|\*|\(a\|k\)|\(\?i:b\)|\[ak\]|\\b|\^){1,6}",
            text in "[aAbBk\u{212A} \n]{0,8}",
        ) {
            let expression = Expression::new(&written, true);
            if let Ok(regex) = expression.compile() {
                let answer = expression.is_match(&text, &Budget::default()).unwrap();
                prop_assert_eq!(answer, regex.is_match(&text));
            }
        }
    }
}
