//! The types of JSON values, as data.
//!
//! Inputs, replies, handlers and settings are all described by a [`Shape`], so one checker words
//! every mismatch and one generator writes every schema.

use std::fmt;

use serde_json::{Map, Value, json};

/// What a JSON value must look like.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// Anything, `null` included.
    Any,
    /// `true` or `false`.
    Bool,
    /// A number.
    Number,
    /// A number above zero.
    Positive,
    /// A whole number above zero.
    Count,
    /// A string.
    Text,
    /// A string that is an absolute URL.
    Url,
    /// One of these strings.
    Word(&'static [&'static str]),
    /// An array of these.
    List(&'static Shape),
    /// An object whose values are all these.
    Map(&'static Shape),
    /// An object with these fields, and any others.
    Object(&'static [Field]),
    /// Any one of these.
    Either(&'static [Shape]),
}

/// A known member of an object.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The key.
    pub name: &'static str,
    /// What the value must look like.
    pub shape: Shape,
    /// Whether an object without it is invalid.
    pub required: bool,
}

impl Field {
    /// A field that must be there.
    pub const fn required(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, required: true }
    }

    /// A field that may be left out, but not set to `null`.
    pub const fn optional(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, required: false }
    }
}

/// The first place where a value departs from its shape.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The dotted path to the value, empty for the value itself.
    pub path: String,
    /// What should be there.
    pub expected: Shape,
    /// What is there, in words, or `None` for a missing field.
    pub found: Option<String>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, expected, found } = self;
        match found {
            None => write!(f, "`{path}` is missing; it must be {expected}"),
            Some(found) if path.is_empty() => write!(f, "expected {expected}, found {found}"),
            Some(found) => write!(f, "`{path}` must be {expected}, not {found}"),
        }
    }
}

/// One level of a JSON value, whichever tree holds it.
pub(crate) enum View<'a> {
    Null,
    Bool,
    Number(f64),
    Text(&'a str),
    List,
    Object,
}

/// A JSON tree that shapes can check.
pub(crate) trait Json: Sized {
    fn view(&self) -> View<'_>;
    fn member(&self, key: &str) -> Option<&Self>;
    fn elements(&self) -> &[Self];
    fn entries(&self) -> impl Iterator<Item = (&str, &Self)>;
}

/// A mismatch and the value at fault, or the object that lacks a field.
type Checked<'a, J> = Result<(), (&'a J, Mismatch)>;

impl Shape {
    /// An object with any members.
    pub const OBJECT: Shape = Shape::Object(&[]);
    /// An array of strings.
    pub const TEXTS: Shape = Shape::List(&Shape::Text);

    pub(crate) fn check<'a, J: Json>(&self, value: &'a J) -> Checked<'a, J> {
        let fits = match (self, value.view()) {
            (Self::Any, _)
            | (Self::Bool, View::Bool)
            | (Self::Number, View::Number(_))
            | (Self::Text, View::Text(_)) => true,
            (Self::Positive, View::Number(number)) => number > 0.0,
            (Self::Count, View::Number(number)) => number > 0.0 && number.fract() == 0.0,
            (Self::Url, View::Text(text)) => url::Url::parse(text).is_ok(),
            (Self::Word(words), View::Text(text)) => words.contains(&text),
            (Self::Either(shapes), _) => shapes.iter().any(|shape| shape.check(value).is_ok()),
            (Self::Object(fields), View::Object) => return check_fields(fields, value),
            (Self::List(shape), View::List) => {
                for (index, item) in value.elements().iter().enumerate() {
                    within(index, shape.check(item))?;
                }
                true
            }
            (Self::Map(shape), View::Object) => {
                for (key, item) in value.entries() {
                    within(key, shape.check(item))?;
                }
                true
            }
            _ => false,
        };
        if fits {
            return Ok(());
        }
        let found = Some(describe(&value.view()));
        Err((value, Mismatch { path: String::new(), expected: *self, found }))
    }

    /// The shape as a JSON Schema.
    pub fn schema(&self) -> Value {
        match self {
            Self::Any => json!({}),
            Self::Bool => json!({"type": "boolean"}),
            Self::Number => json!({"type": "number"}),
            Self::Positive => json!({"type": "number", "exclusiveMinimum": 0}),
            Self::Count => json!({"type": "integer", "minimum": 1}),
            Self::Text => json!({"type": "string"}),
            Self::Url => json!({"type": "string", "format": "uri"}),
            Self::Word(words) => json!({"enum": words}),
            Self::List(shape) => json!({"type": "array", "items": shape.schema()}),
            Self::Map(shape) => json!({"type": "object", "additionalProperties": shape.schema()}),
            Self::Object(fields) => object_schema(fields.iter().copied()),
            Self::Either(shapes) => {
                json!({"anyOf": Vec::from_iter(shapes.iter().map(Self::schema))})
            }
        }
    }
}

/// The JSON Schema of an object with these fields.
pub(crate) fn object_schema(fields: impl IntoIterator<Item = Field>) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for field in fields {
        properties.insert(field.name.into(), field.shape.schema());
        if field.required {
            required.push(field.name);
        }
    }
    json!({"type": "object", "properties": properties, "required": required})
}

/// Checks the fields of an object. Members that are not among them are ignored.
pub(crate) fn check_fields<'a, J: Json>(fields: &[Field], object: &'a J) -> Checked<'a, J> {
    for field in fields {
        match object.member(field.name) {
            Some(value) => within(field.name, field.shape.check(value))?,
            None if field.required => {
                let missing =
                    Mismatch { path: field.name.into(), expected: field.shape, found: None };
                return Err((object, missing));
            }
            None => {}
        }
    }
    Ok(())
}

/// Puts a key or an index in front of the path of a mismatch.
pub(crate) fn within<J>(step: impl fmt::Display, checked: Checked<'_, J>) -> Checked<'_, J> {
    checked.map_err(|(at, mut mismatch)| {
        let dot = if mismatch.path.is_empty() { "" } else { "." };
        mismatch.path = format!("{step}{dot}{}", mismatch.path);
        (at, mismatch)
    })
}

fn describe(view: &View<'_>) -> String {
    match view {
        View::Null => "null".into(),
        View::Bool => "a boolean".into(),
        View::Number(number) => number.to_string(),
        View::Text(text) => format!("the string {:?}", hookwright_base::text::abridge(text, 60)),
        View::List => "an array".into(),
        View::Object => "an object".into(),
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any value"),
            Self::Bool => f.write_str("true or false"),
            Self::Number => f.write_str("a number"),
            Self::Positive => f.write_str("a number above 0"),
            Self::Count => f.write_str("a whole number above 0"),
            Self::Text => f.write_str("a string"),
            Self::Url => f.write_str("an absolute URL"),
            Self::Word([word]) => write!(f, "\"{word}\""),
            Self::Word(words) => write!(f, "one of \"{}\"", words.join("\", \"")),
            Self::List(_) => f.write_str("an array"),
            Self::Map(_) | Self::Object(_) => f.write_str("an object"),
            Self::Either(shapes) => {
                f.write_str(&Vec::from_iter(shapes.iter().map(Self::to_string)).join(" or "))
            }
        }
    }
}

impl Json for Value {
    fn view(&self) -> View<'_> {
        match self {
            Self::Null => View::Null,
            Self::Bool(_) => View::Bool,
            Self::Number(number) => View::Number(number.as_f64().unwrap_or(f64::NAN)),
            Self::String(text) => View::Text(text),
            Self::Array(_) => View::List,
            Self::Object(_) => View::Object,
        }
    }

    fn member(&self, key: &str) -> Option<&Self> {
        self.get(key)
    }

    fn elements(&self) -> &[Self] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }
}
