//! Results as JUnit XML, for CI.

use std::fmt::{self, Display, Formatter};

use quick_xml::escape::escape;

use super::text::Details;
use super::{Case, Report, unstyled};
use crate::terminal::safe;

/// A `testsuite` for each file.
pub struct Junit<'a>(pub &'a Report);

impl Display for Junit<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let cases = &self.0.cases;
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, r#"<testsuites name="hookwright" {}>"#, totals(cases))?;
        for of_file in cases.chunk_by(|one, next| one.file == next.file) {
            writeln!(f, r#"  <testsuite name="{}" {}>"#, xml(&of_file[0].file), totals(of_file))?;
            of_file.iter().try_for_each(|case| write_case(f, case))?;
            writeln!(f, "  </testsuite>")?;
        }
        writeln!(f, "</testsuites>")
    }
}

fn totals(cases: &[Case]) -> String {
    let count = |status| cases.iter().filter(|case| case.status() == status).count();
    let time: f64 = cases.iter().map(|case| case.elapsed.as_secs_f64()).sum();
    let (tests, failures, errors) = (cases.len(), count("failed"), count("error"));
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" time="{time:.3}""#)
}

fn write_case(f: &mut Formatter<'_>, case: &Case) -> fmt::Result {
    let (name, file, time) = (xml(&case.name), xml(&case.file), case.elapsed.as_secs_f64());
    write!(f, r#"    <testcase name="{name}" classname="{file}" file="{file}" "#)?;
    write!(f, r#"line="{}" time="{time:.3}""#, case.line)?;
    let Some(problem) = &case.problem else { return writeln!(f, "/>") };
    let tag = if problem.error.is_some() { "error" } else { "failure" };
    write!(f, ">\n      <{tag} message=\"{}\">", xml(&problem.message()))?;
    let details = unstyled(&Details(case, problem).to_string());
    details.lines().try_for_each(|line| writeln!(f, "{}", xml(line)))?;
    writeln!(f, "</{tag}>\n    </testcase>")
}

/// One line of text, with no character that XML forbids even when escaped.
fn xml(text: &str) -> String {
    escape(safe(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}
