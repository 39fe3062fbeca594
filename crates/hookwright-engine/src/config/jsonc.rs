//! Reads JSON with positions, forgiving comments and trailing commas but reporting them.

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ast};
use serde::de::IgnoredAny;

use super::{Fault, Kind, Member, Node, Problem, Span};
use hookwright_base::json;
use hookwright_base::text::BOM;

const FORGIVING: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The file's value, or `None` if it is empty or broken.
pub(super) fn parse(text: &str, problems: &mut Vec<Problem>) -> Option<Node> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let offset = text.len() - body.len();
    let body = json::mend_surrogates(body);
    let mut report = |span: Span, fault| {
        problems.push(Problem::fatal(span.start + offset..span.end + offset, fault));
    };
    let value = match jsonc_parser::parse_to_ast(&body, &CollectOptions::default(), &FORGIVING) {
        Ok(parsed) => parsed.value,
        Err(error) => {
            let cause = if body.contains('\0') {
                "it has NUL bytes; save it as UTF-8, not UTF-16".into()
            } else {
                error.kind().to_string()
            };
            report(error.range().start..error.range().end, not_json(&cause));
            return None;
        }
    };
    if !body.trim().is_empty() && serde_json::from_str::<IgnoredAny>(&body).is_err() {
        let forgiven = forgiven(&body);
        // A file of nothing but comments has no value for strict JSON to object to.
        let unforgiven = if value.is_some() { strict_error(&body, &forgiven) } else { None };
        for (span, fault) in forgiven {
            report(span, fault);
        }
        if let Some((span, fault)) = unforgiven {
            report(span, fault);
            return None;
        }
    }
    value.map(|value| convert(value, offset))
}

fn not_json(cause: &str) -> Fault {
    Fault::Syntax(format!("the file is not valid JSON: {cause}"))
}

/// The comments and trailing commas in text that parses.
fn forgiven(text: &str) -> Vec<(Span, Fault)> {
    let mut scanner = Scanner::new(text, &Default::default());
    let mut found = Vec::new();
    let mut comma = None;
    while let Ok(Some(token)) = scanner.scan() {
        let span = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => found.push((span, Fault::Comment)),
            Token::Comma => comma = Some(span),
            Token::CloseBrace | Token::CloseBracket => {
                found.extend(comma.take().map(|comma| (comma, Fault::TrailingComma)));
            }
            _ => comma = None,
        }
    }
    found
}

/// What else strict JSON rejects, such as a line break inside a string or a no-break space.
fn strict_error(text: &str, forgiven: &[(Span, Fault)]) -> Option<(Span, Fault)> {
    let mut bytes = text.as_bytes().to_vec();
    // Blank out what is forgiven, and keep every position.
    for (span, _) in forgiven {
        for byte in &mut bytes[span.clone()] {
            if *byte != b'\n' {
                *byte = b' ';
            }
        }
    }
    let error = serde_json::from_slice::<IgnoredAny>(&bytes).err()?;
    let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let at = text.floor_char_boundary(at);
    let cause = match text[at..].chars().next() {
        Some(odd) if !odd.is_ascii() => format!("U+{:04X} is not allowed here", u32::from(odd)),
        _ => error.to_string(),
    };
    Some((at..at, not_json(&cause)))
}

fn convert(value: ast::Value<'_>, offset: usize) -> Node {
    let span = value.start() + offset..value.end() + offset;
    let member = |property: ast::ObjectProp<'_>| Member {
        key_span: property.name.start() + offset..property.name.end() + offset,
        key: property.name.into_string(),
        value: convert(property.value, offset),
    };
    let kind = match value {
        ast::Value::NullKeyword(_) => Kind::Null,
        ast::Value::BooleanLit(literal) => Kind::Bool(literal.value),
        ast::Value::NumberLit(literal) => literal.value.parse().map_or(Kind::Null, Kind::Number),
        ast::Value::StringLit(literal) => Kind::Text(literal.value.into_owned()),
        ast::Value::Array(array) => {
            Kind::List(map_exactly(array.elements, |item| convert(item, offset)))
        }
        ast::Value::Object(object) => Kind::Object(map_exactly(object.properties, member)),
    };
    Node { span, kind }
}

/// Maps into a vector of the exact size. `collect` would keep the parser's larger buffer, and a
/// short-lived process is faster when it can reuse that memory.
fn map_exactly<T, U>(items: Vec<T>, change: impl FnMut(T) -> U) -> Vec<U> {
    let mut changed = Vec::with_capacity(items.len());
    changed.extend(items.into_iter().map(change));
    changed
}
