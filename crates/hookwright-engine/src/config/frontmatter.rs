//! Reads the YAML frontmatter of a skill or an agent, with positions.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{DuplicateKeyPolicy, Location, Spanned};

use super::{Fault, Kind, Member, Node, Problem, Span};
use hookwright_base::text::{BOM, note_odd_space, trim};

/// The keys of the frontmatter that the engine reads.
const KEYS: [&str; 2] = ["hooks", "name"];

/// The frontmatter's value, or `None` if it has no hooks or is broken.
pub(super) fn parse(text: &str, problems: &mut Vec<Problem>) -> Option<Node> {
    find_hooks(text).unwrap_or_else(|(at, message)| {
        problems.push(Problem::fatal(at..at, Fault::Syntax(message)));
        None
    })
}

/// The value, or the offset and cause of what breaks it.
fn find_hooks(text: &str) -> Result<Option<Node>, (usize, String)> {
    let Some(span) = locate(text) else {
        return match why_unread(text) {
            Some(cause) => Err((0, format!("the frontmatter is not read: {cause}"))),
            None => Ok(None),
        };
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
        (at, format!("the frontmatter is not valid YAML: {cause}{}", note_odd_space(&known)))
    })?;
    if root.get("hooks").is_some() {
        return Ok(Some(root));
    }
    for Member { key, key_span, value } in root.written_members() {
        if matches!(key.to_lowercase().as_str(), "hook" | "hooks") && value.is_object() {
            return Err((key_span.start, format!("`{key}` is not read; the key is `hooks`")));
        }
    }
    Ok(None)
}

/// Why a file that means to have hooks shows no frontmatter at all.
fn why_unread(text: &str) -> Option<&'static str> {
    let mut lines = trim(text).lines();
    let opens = lines.next().is_some_and(is_fence);
    if text.contains("h\0o\0o\0k\0s\0:") {
        Some("it is UTF-16; save it as UTF-8")
    } else if !opens {
        let has_returns = trim(text).starts_with("---\r") && text.contains("\rhooks:");
        has_returns.then_some("its lines end in CR alone; save it with LF or CRLF")
    } else if !lines.take_while(|line| !is_fence(line)).any(|line| line.starts_with("hooks:")) {
        None
    } else if text.lines().next().is_some_and(is_fence) {
        Some("no line of `---` closes it")
    } else {
        Some("its `---` must be the very start of the file")
    }
}

fn is_fence(line: &str) -> bool {
    line.trim_start_matches(BOM).trim_end() == "---"
}

/// The text between the two `---` lines.
fn locate(text: &str) -> Option<Span> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| is_fence(line))?.len();
    let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
    (start + length < text.len()).then_some(start..start + length)
}

/// `yaml` with every other top-level entry turned to spaces, so that positions stay.
fn only_known_keys(yaml: &str) -> String {
    let mut kept = String::with_capacity(yaml.len());
    let mut keep = false;
    for line in yaml.split_inclusive('\n') {
        // Any other line goes on with the entry above it.
        if line.starts_with(|c: char| !c.is_whitespace() && !matches!(c, '#' | '-' | '}')) {
            keep = line.split_once(':').is_some_and(|(key, _)| KEYS.contains(&key.trim()));
        }
        if keep {
            kept.push_str(line);
        } else {
            kept.extend(std::iter::repeat_n(' ', line.len() - 1));
            kept.push('\n');
        }
    }
    kept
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
        Yaml::List(items) => {
            Kind::List(items.into_iter().map(|item| convert(item, offset)).collect())
        }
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
