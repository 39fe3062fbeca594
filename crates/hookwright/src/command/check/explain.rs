//! `check --explain`: what a rule of the linter's or of the guard's is about.

use anyhow::Result;
use hookwright_base::text::nearest;
use hookwright_guard::{Decision, Rule as GuardRule};
use hookwright_lint::Rule;

use super::text::style_of;
use crate::terminal::{BOLD, paint};

/// An explanation is prose, and so is wrapped even in a pipe.
const WIDTH: usize = 80;

pub fn explanation(name: &str) -> Result<String> {
    let mut parts = Vec::new();
    let of_linter = name.parse::<&Rule>();
    if let Ok(rule) = of_linter {
        parts.push(linter_rule(rule));
    }
    parts.extend(GuardRule::named(name).map(guard_rule));
    if parts.is_empty() {
        let guard_names = GuardRule::ALL.iter().map(|rule| rule.name());
        let names = Rule::all().iter().map(|rule| rule.name).chain(guard_names);
        let guess = nearest(name, names, 2).map(|meant| format!("; did you mean {meant}?"));
        anyhow::bail!("there is no rule named {name:?}{}", guess.unwrap_or_default());
    }
    Ok(parts.join("\n"))
}

fn linter_rule(rule: &Rule) -> String {
    let mut paragraphs = vec![rule.summary.to_owned(), rule.explanation.to_owned()];
    paragraphs.extend(rule.fix.map(|fix| format!("`--fix` {fix}.")));
    if rule.is_security() {
        paragraphs.push("Only `--allow` can silence a security rule.".into());
    }
    let title =
        format!("{} ({})", paint(BOLD, rule.name), paint(style_of(rule.severity), rule.severity));
    page(&title, &paragraphs)
}

fn guard_rule(rule: GuardRule) -> String {
    let effect = match rule.decision() {
        Decision::Deny => "The guard denies such a call",
        _ => "The guard asks you about such a call",
    };
    let mut paragraphs = vec![
        rule.summary().to_owned(),
        format!("{effect}, and tells the agent: \"{}\"", rule.advice()),
    ];
    paragraphs.push(if rule.allows_exceptions() {
        "`hookwright allow` lets the call that was last stopped through once. With `--always` it writes an exception in hookwright.toml.".into()
    } else {
        "This rule takes no exceptions.".into()
    });
    page(&format!("{} (a rule of the guard)", paint(BOLD, rule.name())), &paragraphs)
}

fn page(title: &str, paragraphs: &[String]) -> String {
    let mut page = format!("{title}\n");
    let options = textwrap::Options::new(WIDTH)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    for paragraph in paragraphs {
        page.extend(["\n", &textwrap::fill(paragraph, &options), "\n"]);
    }
    page
}
