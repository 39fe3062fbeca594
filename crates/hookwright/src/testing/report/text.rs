//! Results for people.

use std::fmt::{self, Display, Formatter};

use hookwright_base::text::abridge;

use super::{Case, Problem, Report, TestStatus};
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, labelled, paint, safe, safe_lines};

/// One test's line, shown as it ends.
pub fn line(case: &Case) -> String {
    let label = match case.status() {
        TestStatus::Passed => paint(GREEN, "ok"),
        TestStatus::Failed => paint(RED, "FAILED"),
        TestStatus::Error => paint(RED, "ERROR"),
    };
    labelled(format!("  {label:7} "), &safe(&abridge(&case.name, 160)))
}

/// Where a test failed, what it expected and what happened.
pub(super) struct Details<'a>(pub &'a Case, pub &'a Problem);

impl Display for Details<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(case, problem) = self;
        write!(f, "{}:{}: {}", case.file, problem.line, paint(BOLD, safe(&case.name)))?;
        if let Some(step) = &problem.step {
            write!(f, ", step {}", safe(step))?;
        }
        if let Some(error) = &problem.error {
            return writeln!(f, ": {}", safe_lines(error, 2));
        }
        writeln!(f, "\n")?;
        for mismatch in &problem.mismatches {
            writeln!(f, "  {}", paint(RED, safe(&mismatch.key)))?;
            writeln!(f, "    expected  {}", safe(&mismatch.expected))?;
            writeln!(f, "    actual    {}", safe(&mismatch.actual))?;
        }
        writeln!(f)?;
        for line in problem.explanation.lines() {
            let indent = if line.is_empty() { "" } else { "  " };
            writeln!(f, "{indent}{line}")?;
        }
        Ok(())
    }
}

/// The failures in full, the handlers that no test reached, and the counts.
pub struct Summary<'a>(pub &'a Report);

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let report = self.0;
        for case in &report.cases {
            if let Some(problem) = &case.problem {
                write!(f, "\n{} {}", paint(RED, "──"), Details(case, problem))?;
            }
        }
        // A filter leaves handlers unreached as a matter of course, so they are not listed then.
        let shows_reach = report.filtered_out == 0 && report.handlers > 0;
        if shows_reach && !report.unreached.is_empty() {
            writeln!(f, "\n{}", paint(YELLOW, "Handlers that no test reached:"))?;
            for hook in &report.unreached {
                let place = format!("({}:{})", safe(&hook.file), hook.line);
                let what = format!("{} {}", safe(&abridge(&hook.name, 100)), paint(DIM, place));
                f.write_str(&labelled(format!("  {} ", hook.event), &what))?;
            }
        }
        let style = if report.has_passed() { GREEN } else { RED };
        let mut counts = format!("{} passed", TestStatus::Passed.count(&report.cases));
        let others = [
            (TestStatus::Failed.count(&report.cases), "failed"),
            (TestStatus::Error.count(&report.cases), "could not run"),
            (report.filtered_out, "filtered out"),
        ];
        for (count, what) in others {
            if count > 0 {
                counts.push_str(&format!(", {count} {what}"));
            }
        }
        write!(f, "\n{}", paint(style, counts))?;
        if shows_reach {
            let reached = report.handlers - report.unreached.len();
            write!(f, "; {reached} of {} handlers reached", report.handlers)?;
        }
        writeln!(f)
    }
}
