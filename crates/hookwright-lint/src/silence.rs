//! How a project silences a rule: everywhere by a list, or on one line by a comment.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use hookwright_base::files;
use hookwright_engine::config::Span;
use hookwright_engine::limits;
use serde::Deserialize;
use toml::Spanned;

use crate::Rule;
use crate::excerpt::Excerpt;

/// The list of rules that a project silences, from its root.
pub const ALLOW_LIST: &str = ".claude/hookwright-check.toml";
const COMMENT: &str = "hookwright: allow ";

/// A project's `.claude/hookwright-check.toml`.
#[derive(Default)]
pub struct AllowList {
    rules: Vec<&'static Rule>,
    /// The file, if there is one.
    pub excerpt: Option<Rc<Excerpt>>,
    /// What in it has no effect, and why.
    pub mistakes: Vec<(Span, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSilence {
    #[serde(default)]
    allow: Vec<Spanned<String>>,
}

impl AllowList {
    pub fn read(project: &Path) -> Self {
        let path = project.join(ALLOW_LIST);
        let mut list = Self::default();
        let text = match files::read(&path, limits::FILE_BYTES) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Err(error) if files::is_absent(&error) => return list,
            Err(error) => {
                list.mistakes.push((0..0, format!("cannot read the file: {error}")));
                String::new()
            }
        };
        match toml::from_str::<WrittenSilence>(&text) {
            Ok(written) => {
                for name in &written.allow {
                    list.add(name);
                }
            }
            Err(error) => {
                list.mistakes.push((error.span().unwrap_or(0..0), error.message().into()))
            }
        }
        Self { excerpt: Some(Excerpt::whole(path, text)), ..list }
    }

    fn add(&mut self, name: &Spanned<String>) {
        let mistake = match name.get_ref().parse::<&Rule>() {
            Ok(rule) if !rule.is_security() => return self.rules.push(rule),
            Ok(rule) => {
                format!("{} is a security rule, which only `--allow` can silence", rule.name)
            }
            Err(unknown) => unknown.to_string(),
        };
        self.mistakes.push((name.span(), mistake));
    }

    pub fn has(&self, rule: &Rule) -> bool {
        self.rules.contains(&rule)
    }
}

/// The lines and rules that comments silence: each its own line, and the next.
pub fn comments(text: &str) -> HashSet<(usize, &str)> {
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && character != '-';
    let mut silenced = HashSet::new();
    for (number, line) in (1..).zip(text.lines()) {
        let Some((_, names)) = line.split_once(COMMENT) else { continue };
        for name in names.split(is_separator) {
            silenced.extend([(number, name), (number + 1, name)]);
        }
    }
    silenced
}
