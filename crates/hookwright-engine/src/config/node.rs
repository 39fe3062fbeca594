//! A JSON or YAML value that knows where it was written.

use std::collections::HashSet;

use serde_json::Value;

use crate::hook::Span;
use crate::shape::{Json, View};

/// A value and its place in the file.
#[derive(Clone, Debug)]
pub struct Node {
    /// Where the value is. In YAML, a collection's span may cover only its start.
    pub span: Span,
    /// The value.
    pub kind: Kind,
}

/// The value of a [`Node`].
#[derive(Clone, Debug)]
pub enum Kind {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string, unescaped.
    Text(String),
    /// An array.
    List(Vec<Node>),
    /// An object's members as written, repeated keys included.
    Object(Vec<Member>),
}

/// A key of an object, and its value.
#[derive(Clone, Debug)]
pub struct Member {
    /// The key, unescaped.
    pub key: String,
    /// Where the key is, with its quotes.
    pub key_span: Span,
    /// The value.
    pub value: Node,
}

impl Node {
    /// The member that counts for `key`: the last.
    pub fn get_member(&self, key: &str) -> Option<&Member> {
        self.written_members().iter().rfind(|member| member.key == key)
    }

    /// The value that counts for `key`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.get_member(key).map(|member| &member.value)
    }

    /// An object's members as written, repeated keys included. Other values have none.
    pub fn written_members(&self) -> &[Member] {
        if let Kind::Object(members) = &self.kind { members } else { &[] }
    }

    /// The members that count, in order: of a repeated key, only the last.
    pub fn members(&self) -> Vec<&Member> {
        let mut seen = HashSet::new();
        let latest_first = self.written_members().iter().rev();
        let mut members: Vec<_> = latest_first.filter(|member| seen.insert(&member.key)).collect();
        members.reverse();
        members
    }

    /// An array's elements. Other values have none.
    pub fn items(&self) -> &[Node] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    /// An array's elements, or any other value as the only one.
    pub fn one_or_many(&self) -> &[Node] {
        if self.is_list() { self.items() } else { std::slice::from_ref(self) }
    }

    /// The value, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    /// The value, if it is `true` or `false`.
    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind { Some(value) } else { None }
    }

    /// The value, if it is a number.
    pub fn as_f64(&self) -> Option<f64> {
        if let Kind::Number(value) = self.kind { Some(value) } else { None }
    }

    /// Whether the value is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    /// Whether the value is an object.
    pub fn is_object(&self) -> bool {
        matches!(self.kind, Kind::Object(_))
    }

    /// Whether the value is an array.
    pub fn is_list(&self) -> bool {
        matches!(self.kind, Kind::List(_))
    }

    /// The strings in an array.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Self::as_str)
    }

    /// The value as JavaScript's `String` gives it, which is how Claude Code fills variables.
    pub fn to_variable(&self) -> String {
        match &self.kind {
            Kind::Text(text) => text.clone(),
            Kind::List(items) => items.iter().map(Self::to_variable).collect::<Vec<_>>().join(","),
            _ => self.to_value().to_string(),
        }
    }

    /// The value without its positions.
    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Null,
            Kind::Bool(value) => (*value).into(),
            // A whole number is written without `.0`, as JavaScript does.
            Kind::Number(number) if (*number as i64) as f64 == *number => (*number as i64).into(),
            Kind::Number(number) => (*number).into(),
            Kind::Text(text) => text.as_str().into(),
            Kind::List(items) => items.iter().map(Self::to_value).collect(),
            Kind::Object(members) => {
                members.iter().map(|member| (&*member.key, member.value.to_value())).collect()
            }
        }
    }
}

impl Json for Node {
    fn view(&self) -> View<'_> {
        match &self.kind {
            Kind::Null => View::Null,
            Kind::Bool(_) => View::Bool,
            Kind::Number(number) => View::Number(*number),
            Kind::Text(text) => View::Text(text),
            Kind::List(_) => View::List,
            Kind::Object(_) => View::Object,
        }
    }

    fn member(&self, key: &str) -> Option<&Self> {
        self.get(key)
    }

    fn elements(&self) -> &[Self] {
        self.items()
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.members().into_iter().map(|member| (member.key.as_str(), &member.value))
    }
}
