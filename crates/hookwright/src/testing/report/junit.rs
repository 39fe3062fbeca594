//! Results as JUnit XML, for CI.

use std::io;

use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::{ElementWriter, Writer};

use super::text::Details;
use super::{Case, Report, TestStatus, unstyled};
use crate::terminal::safe;

type Xml = Writer<Vec<u8>>;

/// A `testsuite` for each file.
pub fn document(Report { cases, .. }: &Report) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut xml, "testsuites", "hookwright", cases).write_inner_content(|xml| {
        for cases in cases.chunk_by(|one, next| one.file == next.file) {
            group(xml, "testsuite", &cases[0].file, cases).write_inner_content(|xml| {
                for case in cases {
                    write_case(xml, case)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    })?;
    xml.get_mut().push(b'\n');
    Ok(xml.into_inner())
}

fn group<'x>(
    xml: &'x mut Xml,
    tag: &'x str,
    name: &str,
    cases: &[Case],
) -> ElementWriter<'x, Vec<u8>> {
    let seconds: f64 = cases.iter().map(|case| case.elapsed.as_secs_f64()).sum();
    xml.create_element(tag).with_attributes([
        ("name", &*line(name)),
        ("tests", &cases.len().to_string()),
        ("failures", &TestStatus::Failed.count(cases).to_string()),
        ("errors", &TestStatus::Error.count(cases).to_string()),
        ("time", &format!("{seconds:.3}")),
    ])
}

fn write_case(xml: &mut Xml, case: &Case) -> io::Result<()> {
    let element = xml.create_element("testcase").with_attributes([
        ("name", &*line(&case.name)),
        ("classname", &line(&case.file)),
        ("file", &line(&case.file)),
        ("line", &case.line.to_string()),
        ("time", &format!("{:.3}", case.elapsed.as_secs_f64())),
    ]);
    let Some(problem) = &case.problem else { return element.write_empty().map(drop) };
    let tag = if case.status() == TestStatus::Error { "error" } else { "failure" };
    let details = unstyled(&Details(case, problem).to_string());
    let details = Vec::from_iter(details.lines().map(line)).join("\n");
    element.write_inner_content(|xml| {
        let reason =
            xml.create_element(tag).with_attribute(("message", &*line(&problem.message())));
        reason.write_text_content(BytesText::new(&details)).map(drop)
    })?;
    Ok(())
}

/// One line of text, with no character that XML forbids even when escaped.
fn line(text: &str) -> String {
    safe(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
