//! Where a rule puts what it finds, and how that becomes findings.

use std::cell::LazyCell;

use hookwright_base::secrets::shows_secret;
use hookwright_base::text::BOM;

use crate::excerpt::{FileText, TextPlace};
use crate::fix::Fix;
use crate::scope::Scope;
use crate::silence::{self, AllowList};
use crate::widening::Sleepers;
use crate::{Finding, Options, Rule, Severity, Snippet};

/// What one rule has found so far.
pub struct Report<'a> {
    pub scope: &'a Scope,
    /// Whether to leave out what depends on this machine.
    pub portable: bool,
    rule: &'static Rule,
    pub drafts: Vec<DraftFinding>,
}

/// A finding whose line is not yet known.
pub struct DraftFinding {
    place: TextPlace,
    finding: Finding,
    is_secret: bool,
}

impl<'a> Report<'a> {
    pub fn new(rule: &'static Rule, scope: &'a Scope, options: &Options) -> Self {
        Self { scope, portable: options.portable, rule, drafts: Vec::new() }
    }

    pub fn add(
        &mut self,
        place: TextPlace,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut DraftFinding {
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
        self.drafts.push(DraftFinding { place, finding, is_secret: false });
        &mut self.drafts[index]
    }
}

impl DraftFinding {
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

    /// Adds another way out to the help, unless the finding is only a note.
    pub fn also_advise(&mut self, advice: &str) {
        if self.finding.severity > Severity::Note {
            self.add_sentence(&format!("Or {advice}"));
        }
    }

    fn add_sentence(&mut self, sentence: &str) {
        let help = &mut self.finding.help;
        let stop = if help.ends_with('?') { " " } else { ". " };
        help.extend([stop, sentence]);
    }
}

/// Gives each draft its position and snippet, and leaves out those that are silenced.
pub fn finish(mut drafts: Vec<DraftFinding>, scope: &Scope, options: &Options) -> Vec<Finding> {
    if let Some(only) = &scope.only {
        drafts.retain(|draft| draft.finding.file.starts_with(only));
    }
    if drafts.is_empty() {
        return Vec::new();
    }
    drafts.sort_by(|one, other| {
        (&one.finding.file, one.place.span.start)
            .cmp(&(&other.finding.file, other.place.span.start))
    });
    let allowed = AllowList::read(&scope.context.project);
    let sleepers = LazyCell::new(|| Sleepers::find(scope));
    let mut findings = Vec::new();
    for drafts in drafts.chunk_by_mut(|one, next| one.finding.file == next.finding.file) {
        let document = drafts[0].place.document.clone();
        locate(drafts, &document.text);
        add_snippets(drafts, &document.text);
        let is_editable = LazyCell::new(|| is_editable(&document, scope));
        let is_installed =
            scope.installed_plugins.iter().any(|root| document.path.starts_with(root));
        let comments = silence::comments(&document.text);
        for draft in drafts {
            let Finding { rule, line, .. } = draft.finding;
            let is_silenced_by_project = allowed.has(rule) || comments.contains(&(line, rule.name));
            if options.allow.contains(&rule) || is_silenced_by_project && !rule.is_security() {
                continue;
            }
            // The user cannot mend another person's plugin, so only what is broken now should count.
            if is_installed && draft.finding.is_latent() {
                draft.severity(Severity::Note);
            }
            let is_ours = match &draft.finding.fix {
                Some(Fix::Edits(_)) => *is_editable,
                Some(Fix::MakeExecutable(path)) => scope.owns(path),
                None => false,
            };
            if !is_ours {
                draft.finding.fix = None;
            } else if wakes(draft, &sleepers) {
                draft.finding.fix = None;
                draft.add_sentence("`--fix` leaves this to you, since mending it could let the agent do more unasked");
            }
            findings.push(draft.finding.clone());
        }
    }
    findings
}

fn is_editable(document: &FileText, scope: &Scope) -> bool {
    // Bytes that are not UTF-8 were replaced in reading, so positions may be off.
    !document.text.contains(char::REPLACEMENT_CHARACTER) && scope.owns(&document.path)
}

/// Whether a draft's repair could bring to life something that widens what the agent may do.
fn wakes(draft: &DraftFinding, sleepers: &Sleepers) -> bool {
    let starts_script =
        matches!(&draft.finding.fix, Some(Fix::MakeExecutable(path)) if sleepers.has_script(path));
    starts_script || sleepers.are_woken_at(&draft.place, draft.finding.drops_file)
}

/// Sets the lines and columns of drafts that are in order, in one pass over the text.
fn locate(drafts: &mut [DraftFinding], text: &str) {
    let mut position = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
    let mut line = 1;
    let mut column = 1;
    for draft in drafts {
        let start = text.floor_char_boundary(draft.place.span.start).max(position);
        for character in text[position..start].chars() {
            if character == '\n' {
                line += 1;
                column = 1;
            } else {
                column += 1;
            }
        }
        position = start;
        draft.finding.line = line;
        draft.finding.column = column;
    }
}

fn add_snippets(drafts: &mut [DraftFinding], text: &str) {
    let secret_lines: Vec<usize> =
        drafts.iter().filter(|draft| draft.is_secret).map(|draft| draft.finding.line).collect();
    for DraftFinding { place, finding, .. } in drafts {
        // No rule reports a secret in a comment, in a script or in a file that does not parse.
        let is_shown = !text.is_empty()
            && secret_lines.binary_search(&finding.line).is_err()
            && !shows_secret(Snippet::surroundings(text, &place.span));
        finding.snippet = is_shown.then(|| Snippet::of(text, &place.span));
    }
}
