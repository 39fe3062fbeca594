//! Reads the YAML frontmatter of a skill or an agent, with positions.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{DuplicateKeyPolicy, Location, Spanned};

use super::{Fault, Kind, Member, Node, Problem, Span};
use crate::text::BOM;

/// The keys of the frontmatter that the engine reads.
const KEYS: [&str; 2] = ["hooks", "name"];

/// The frontmatter's value, or `None` if it has no hooks or is broken.
pub(super) fn parse(text: &str, problems: &mut Vec<Problem>) -> Option<Node> {
    find_hooks(text).unwrap_or_else(|(at, cause)| {
        let message = format!("the frontmatter is not valid YAML: {cause}");
        problems.push(Problem::fatal(at..at, Fault::Syntax(message)));
        None
    })
}

/// The value, or the offset and cause of what breaks it.
fn find_hooks(text: &str) -> Result<Option<Node>, (usize, String)> {
    let Some(span) = locate(text) else {
        return unreadable_encoding(text).map_or(Ok(None), |cause| Err((0, cause.into())));
    };
    let yaml = &text[span.clone()];
    if !yaml.contains("hooks") {
        return Ok(None);
    }
    // Claude Code forgives prose such as `description: Use when: …`, so that must not cost hooks.
    let known = only_known_keys(yaml);
    let root = read(yaml, span.start).or_else(|_| read(&known, span.start)).map_err(|error| {
        let line = error.location().map_or(0, |at| at.line().saturating_sub(1) as usize);
        let at = span.start + yaml.split_inclusive('\n').take(line).map(str::len).sum::<usize>();
        // The library counts lines from the frontmatter, not from the file.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        (at, format!("{cause}{}", crate::text::note_odd_space(&known)))
    })?;
    Ok(root.get("hooks").is_some().then_some(root))
}

/// Why a file that means to have hooks shows no frontmatter at all.
fn unreadable_encoding(text: &str) -> Option<&'static str> {
    if text.trim_start_matches(BOM).starts_with("---\r") && text.contains("\rhooks:") {
        Some("its lines end in CR alone; save it with LF or CRLF")
    } else {
        text.contains("h\0o\0o\0k\0s\0:").then_some("it is UTF-16; save it as UTF-8")
    }
}

/// The text between the two `---` lines.
fn locate(text: &str) -> Option<Span> {
    let is_fence = |line: &str| line.trim_start_matches(BOM).trim_end() == "---";
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| is_fence(line))?.len();
    let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
    (start + length < text.len()).then_some(start..start + length)
}

/// `yaml` with every other top-level entry turned to spaces, so that positions stay.
fn only_known_keys(yaml: &str) -> String {
    let mut keep = false;
    let blank_others = |line: &str| {
        if line.starts_with(|c: char| !c.is_whitespace() && !matches!(c, '#' | '-' | '}')) {
            keep = line.split_once(':').is_some_and(|(key, _)| KEYS.contains(&key.trim()));
        }
        if keep { line.to_owned() } else { " ".repeat(line.len() - 1) + "\n" }
    };
    yaml.split_inclusive('\n').map(blank_others).collect()
}

fn read(yaml: &str, offset: usize) -> Result<Node, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(yaml, options).map(|root| convert(root, offset))
}

fn span_of(location: Location, offset: usize) -> Span {
    let start = offset + location.span().byte_offset().unwrap_or(0) as usize;
    start..start + location.span().byte_len().unwrap_or(0) as usize
}

fn convert(spanned: Spanned<Yaml>, offset: usize) -> Node {
    let member = |(key, value): (Spanned<String>, _)| Member {
        key_span: span_of(key.defined, offset),
        key: key.value,
        value: convert(value, offset),
    };
    let kind = match spanned.value {
        Yaml::Scalar(kind) => kind,
        Yaml::List(items) => Kind::List(items.into_iter().map(|it| convert(it, offset)).collect()),
        Yaml::Map(members) => Kind::Object(members.into_iter().map(member).collect()),
    };
    Node { span: span_of(spanned.defined, offset), kind }
}

enum Yaml {
    Scalar(Kind),
    List(Vec<Spanned<Yaml>>),
    Map(Vec<(Spanned<String>, Spanned<Yaml>)>),
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(YamlVisitor)
    }
}

struct YamlVisitor;

impl<'de> Visitor<'de> for YamlVisitor {
    type Value = Yaml;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Kind::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Kind::Bool(value)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Kind::Number(value as f64)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Kind::Number(value as f64)))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Kind::Number(value)))
    }

    fn visit_str<E>(self, value: &str) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Kind::Text(value.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::Map)
    }
}
