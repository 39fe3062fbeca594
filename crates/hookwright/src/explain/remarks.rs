//! Why hooks do not run, and where Claude Code differs, with what several hooks share said once.

use std::collections::HashMap;

use hookwright_engine::Context;
use hookwright_engine::config::Hook;
use hookwright_engine::select::Skip;
use hookwright_engine::trust::Difference;

use super::shorten;
use crate::terminal::{RED, YELLOW, labelled, paint};

/// What there is to say about one hook. Its text is safe for a terminal.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Remark {
    why: Option<String>,
    difference: Option<String>,
}

impl Remark {
    pub fn new(
        hook: &Hook,
        skip: Option<&Skip>,
        difference: Option<&Difference>,
        context: &Context,
    ) -> Self {
        let why = skip.map(|skip| skip.explain(hook).to_string());
        Self::of_texts(why.as_deref(), difference.map(Difference::to_string).as_deref(), context)
    }

    pub fn of_texts(why: Option<&str>, difference: Option<&str>, context: &Context) -> Self {
        Self {
            why: why.map(|text| shorten(text, context)),
            difference: difference.map(|text| shorten(text, context)),
        }
    }

    /// A line for each of its parts. The first has a margin of its own, which may hold a number.
    pub fn lines(&self, first_margin: &str, margin: &str) -> String {
        let why = self.why.iter().map(|why| ("why: ".to_owned(), why));
        let difference =
            self.difference.iter().map(|text| (format!("{} ", paint(RED, "differs:")), text));
        let mut lines = String::new();
        for (label, text) in why.chain(difference) {
            let margin = if lines.is_empty() { first_margin } else { margin };
            lines += &labelled(format!("{margin}{label}"), text);
        }
        lines
    }
}

/// The remarks of a listing. One that several hooks share becomes a numbered note below it.
pub struct Remarks {
    shared: Vec<Remark>,
}

impl Remarks {
    pub fn new<'a>(all: impl IntoIterator<Item = &'a Remark>) -> Self {
        let mut counts: HashMap<&Remark, usize> = HashMap::new();
        let mut shared = Vec::new();
        for remark in all.into_iter().filter(|remark| **remark != Remark::default()) {
            let count = counts.entry(remark).or_default();
            *count += 1;
            if *count == 2 {
                shared.push(remark.clone());
            }
        }
        Self { shared }
    }

    /// What follows a hook's title: the number of its note, if it has one.
    pub fn mark(&self, remark: &Remark) -> String {
        let Some(index) = self.shared.iter().position(|shared| shared == remark) else {
            return String::new();
        };
        let style = if remark.difference.is_some() { RED } else { YELLOW };
        format!("  {}", paint(style, format_args!("[{}]", index + 1)))
    }

    /// The lines under a hook, unless its remark is among the notes.
    pub fn lines(&self, remark: &Remark, margin: &str) -> String {
        if self.shared.contains(remark) { String::new() } else { remark.lines(margin, margin) }
    }

    /// The notes, with a blank line after them if there are any.
    pub fn notes(&self) -> String {
        let mut text = String::new();
        for (index, remark) in self.shared.iter().enumerate() {
            let number = format!("[{}] ", index + 1);
            text += &remark.lines(&number, &" ".repeat(number.len()));
        }
        if !text.is_empty() {
            text.push('\n');
        }
        text
    }
}
