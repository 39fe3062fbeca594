//! Where a rule puts what it finds, and how that becomes findings.

use std::rc::Rc;

use hookwright_base::text::BOM;

use crate::code::secrets::shows_secret;
use crate::excerpt::{Document, Place};
use crate::fix::Fix;
use crate::scope::Scope;
use crate::silence::{self, AllowList};
use crate::{Finding, Options, Rule, Severity, Snippet};

/// What one rule has found so far.
pub struct Report<'a> {
    pub scope: &'a Scope,
    /// Whether to leave out what depends on this machine.
    pub portable: bool,
    rule: &'static Rule,
    pub drafts: Vec<Draft>,
}

/// A finding whose line is not yet known.
pub struct Draft {
    place: Place,
    finding: Finding,
    is_secret: bool,
}

impl<'a> Report<'a> {
    pub fn new(rule: &'static Rule, scope: &'a Scope, options: &Options) -> Self {
        Self { scope, portable: options.portable, rule, drafts: Vec::new() }
    }

    pub fn add(
        &mut self,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Draft {
        let finding = Finding {
            rule: self.rule,
            severity: self.rule.severity,
            file: place.document.path.clone(),
            line: 1,
            column: 1,
            message: message.into(),
            help: help.into(),
            drops_file: false,
            snippet: None,
            fix: None,
        };
        let index = self.drafts.len();
        self.drafts.push(Draft { place, finding, is_secret: false });
        &mut self.drafts[index]
    }
}

impl Draft {
    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.finding.severity = severity;
        self
    }

    pub fn fix(&mut self, fix: impl Into<Option<Fix>>) -> &mut Self {
        self.finding.fix = fix.into();
        self
    }

    pub fn drops_file(&mut self) -> &mut Self {
        self.finding.drops_file = true;
        self.severity(Severity::Error)
    }

    /// Keeps the line out of every snippet.
    pub fn secret(&mut self) -> &mut Self {
        self.is_secret = true;
        self
    }
}

/// Gives each draft its position and snippet, and leaves out those that are silenced.
pub fn finish(mut drafts: Vec<Draft>, scope: &Scope, options: &Options) -> Vec<Finding> {
    let allowed = AllowList::read(&scope.context.project);
    let is_asked = |it: &Document| scope.only.as_ref().is_none_or(|only| it.path.starts_with(only));
    drafts.retain(|draft| is_asked(&draft.place.document));
    drafts.sort_by_key(|draft| (Rc::as_ptr(&draft.place.document), draft.place.span.start));
    let is_together =
        |one: &Draft, next: &Draft| Rc::ptr_eq(&one.place.document, &next.place.document);
    let mut findings = Vec::new();
    for drafts in drafts.chunk_by_mut(is_together) {
        let document = drafts[0].place.document.clone();
        locate(drafts, &document.text);
        add_snippets(drafts, &document.text);
        withhold_fixes(drafts, &document, scope);
        let comments = silence::comments(&document.text);
        let is_silenced = |Finding { rule, line, .. }: &Finding| {
            let by_project = allowed.has(rule) || comments.contains(&(*line, rule.name));
            options.allow.contains(rule) || by_project && !rule.is_security()
        };
        findings.extend(drafts.iter().map(|it| &it.finding).filter(|it| !is_silenced(it)).cloned());
    }
    findings
}

/// Sets the lines and columns of drafts that are in order, in one pass over the text.
fn locate(drafts: &mut [Draft], text: &str) {
    let mut at = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    let (mut line, mut column) = (1, 1);
    for draft in drafts {
        let start = text.floor_char_boundary(draft.place.span.start).max(at);
        for c in text[at..start].chars() {
            (line, column) = if c == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        (at, draft.finding.line, draft.finding.column) = (start, line, column);
    }
}

fn add_snippets(drafts: &mut [Draft], text: &str) {
    let secret = Vec::from_iter(drafts.iter().filter(|it| it.is_secret).map(|it| it.finding.line));
    for Draft { place, finding, .. } in drafts {
        // No rule reports a secret in a comment, in a script or in a file that does not parse.
        let is_shown = !text.is_empty()
            && secret.binary_search(&finding.line).is_err()
            && !shows_secret(Snippet::surroundings(text, &place.span));
        finding.snippet = is_shown.then(|| Snippet::of(text, &place.span));
    }
}

/// Takes away the repairs that are not ours to make.
fn withhold_fixes(drafts: &mut [Draft], document: &Document, scope: &Scope) {
    // Bytes that are not UTF-8 were replaced in reading, so positions may be off.
    let is_editable =
        !document.text.contains(char::REPLACEMENT_CHARACTER) && scope.owns(&document.path);
    for draft in drafts {
        draft.finding.fix.take_if(|fix| match fix {
            Fix::Edits(_) => !is_editable,
            Fix::MakeExecutable(path) => !scope.owns(path),
        });
    }
}
