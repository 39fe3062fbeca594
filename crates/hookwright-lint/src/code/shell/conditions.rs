//! The tests of `[ … ]`, `[[ … ]]` and `case`.

use hookwright_code::shell::Span;

use super::ShellReader;
use super::call::CallArgument;
use crate::code::facts::Hazard;
use crate::code::graph::Status;
use crate::code::question::{Question, Test};
use crate::code::value::{Taint, Value};

impl ShellReader<'_> {
    /// Reads the words of a test, and leaves the paths with its status.
    pub(super) fn test(&mut self, words: &[CallArgument], span: &Span) {
        let mut holding = Vec::new();
        for alternative in words.split(|word| word.is_operator(&["||", "-o"])) {
            let mut failing = Vec::new();
            for part in alternative.split(|word| word.is_operator(&["&&", "-a"])) {
                let test = self.simple_test(part, span);
                let (holds, fails) = self.record.graph.fork(test, span);
                self.record.graph.resume(holds);
                failing.extend(fails);
            }
            holding.extend(self.record.graph.take());
            self.record.graph.resume(failing);
        }
        self.record.graph.resume(holding);
    }

    fn simple_test(&mut self, words: &[CallArgument], span: &Span) -> Test {
        let is_bracket = |word: &&CallArgument| word.is_operator(&["(", ")", "]"]);
        let words: Vec<&CallArgument> = words.iter().filter(|word| !is_bracket(word)).collect();
        let negations = words.iter().take_while(|word| word.is_operator(&["!"])).count();
        let test = match words[negations..] {
            [operand] => Test::truth(&operand.value),
            [operator, operand] => self.unary_test(operator.text.as_str(), operand),
            [left, operator, right] => self.binary_test(left, operator.text.as_str(), right, span),
            [left, operator, ..] if operator.is_operator(&["=~"]) => {
                self.record.pattern(&left.value, false)
            }
            _ => Test::about(Value::taint_of(words.iter().map(|word| &word.value))),
        };
        if negations % 2 == 1 { test.negated() } else { test }
    }

    fn unary_test(&mut self, operator: &str, operand: &CallArgument) -> Test {
        match operator {
            "-n" | "-z" => {
                let reads = self.record.facts.variables.iter_mut().rev();
                for read in reads.take_while(|read| read.span.start >= operand.span.start).take(8) {
                    read.is_optional = true;
                }
                let test = Test::truth(&operand.value);
                if operator == "-z" { test.negated() } else { test }
            }
            "-d" | "-e" | "-f" | "-r" | "-s" | "-x" | "-w" => {
                self.has_probed = true;
                if operand.value.taint.has(Taint::QUOTED) {
                    self.record.hazard(Hazard::KeepsQuotes, &operand.span);
                }
                Test::yes(Question::Exists)
            }
            _ => Test::yes(Question::Other),
        }
    }

    fn binary_test(
        &mut self,
        left: &CallArgument,
        operator: &str,
        right: &CallArgument,
        span: &Span,
    ) -> Test {
        let candidates = std::slice::from_ref(right);
        match operator {
            "=" | "==" | "-eq" => self.pattern_test(&left.value, candidates, span),
            "!=" | "-ne" => self.pattern_test(&left.value, candidates, span).negated(),
            "=~" => {
                let is_partial = right.text.known().is_some_and(|regex| !regex.ends_with('$'));
                self.record.pattern(&left.value, is_partial)
            }
            _ => Test::about(left.value.taint | right.value.taint),
        }
    }

    /// The test of a value against words that may be globs.
    fn pattern_test(&mut self, subject: &Value, patterns: &[CallArgument], span: &Span) -> Test {
        if !patterns.iter().any(|pattern| pattern.has_glob) {
            let candidates: Vec<Value> = patterns.iter().map(|word| word.value.clone()).collect();
            return self.record.equality(subject, &candidates, span);
        }
        let is_open = |pattern: &CallArgument| pattern.text.as_str().ends_with('*');
        if subject.taint.has(Taint::QUOTED)
            && !patterns
                .iter()
                .any(|pattern| is_open(pattern) || pattern.text.as_str().ends_with('"'))
        {
            self.record.hazard(Hazard::KeepsQuotes, span);
        }
        self.record.pattern(subject, patterns.iter().any(is_open))
    }

    /// Leaves the paths with the status 0 where the subject of a `case` fits one arm's patterns.
    pub(super) fn match_patterns(
        &mut self,
        subject: &Value,
        patterns: &[CallArgument],
        span: &Span,
    ) {
        let status = if patterns.iter().any(|word| word.has_glob && word.text.as_str() == "*") {
            Status::Code(0)
        } else {
            Status::Test(self.pattern_test(subject, patterns, span))
        };
        self.record.graph.set_status(status);
    }
}
