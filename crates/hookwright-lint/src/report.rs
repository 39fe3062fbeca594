//! Runs the rules, and turns what they report into findings.

use std::rc::Rc;

use hookwright_engine::text::BOM;

use crate::code::Library;
use crate::excerpt::Place;
use crate::fix::Fix;
use crate::rule::Check;
use crate::scope::Scope;
use crate::silence::{self, AllowList};
use crate::site::{self, Invocation, Site};
use crate::{Checked, Finding, Options, Rule, Severity, Snippet};

/// Where one rule puts what it finds.
pub struct Report<'a> {
    pub scope: &'a Scope,
    /// Whether to leave out what depends on this machine.
    pub portable: bool,
    rule: &'static Rule,
    drafts: &'a mut Vec<Draft>,
}

/// A finding whose line is not yet known.
pub struct Draft {
    place: Place,
    finding: Finding,
    is_secret: bool,
}

impl Report<'_> {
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

pub fn run(scopes: &[Scope], options: &Options) -> Checked {
    let mut checked = Checked::default();
    for scope in scopes {
        checked.files += scope.files.len();
        checked.hooks += scope.files.iter().map(|file| file.source.hooks.len()).sum::<usize>();
        checked.findings.extend(finish(drafts(scope, options), scope, options));
    }
    let findings = &mut checked.findings;
    fn key(it: &Finding) -> impl Ord {
        (it.file.as_os_str(), it.line, it.column, it.rule.name, &it.message)
    }
    findings.sort_by(|one, other| key(one).cmp(&key(other)));
    findings.dedup_by(|one, other| key(one) == key(other));
    checked
}

fn drafts(scope: &Scope, options: &Options) -> Vec<Draft> {
    let mut library = Library::new(scope, options.portable);
    let sites = site::hooks(scope, &mut library);
    let settings = site::other_commands(scope, &mut library);
    let commands: Vec<&Invocation<'_>> =
        sites.iter().filter_map(|site| site.command.as_ref()).chain(&settings).collect();
    let groups = sites.chunk_by(|one, next| std::ptr::eq(one.group, next.group));
    let groups: Vec<&Site<'_>> = groups.map(|group| &group[0]).collect();
    let mut drafts = Vec::new();
    for &rule in Rule::all() {
        let report = &mut Report { scope, portable: options.portable, rule, drafts: &mut drafts };
        match rule.check {
            Check::Scope(check) => check(scope, report),
            Check::File(check) => scope.files.iter().for_each(|file| check(file, report)),
            Check::Group(check) => groups.iter().for_each(|site| check(site, report)),
            Check::Hook(check) => sites.iter().for_each(|site| check(site, report)),
            Check::Hooks(check) => check(&sites, report),
            Check::Command(check) => commands.iter().for_each(|command| check(command, report)),
            Check::Code(check) => library.all().iter().for_each(|code| check(code, report)),
        }
    }
    drafts
}

/// Gives each draft its position, and leaves out those that are silenced.
fn finish(mut drafts: Vec<Draft>, scope: &Scope, options: &Options) -> Vec<Finding> {
    let allowed = AllowList::read(&scope.context.project);
    drafts.sort_by_key(|draft| (Rc::as_ptr(&draft.place.document), draft.place.span.start));
    let mut findings = Vec::new();
    for drafts in
        drafts.chunk_by_mut(|one, next| Rc::ptr_eq(&one.place.document, &next.place.document))
    {
        let document = drafts[0].place.document.clone();
        if scope.only.as_ref().is_some_and(|only| !document.path.starts_with(only)) {
            continue;
        }
        locate(drafts, &document.text);
        let secrets =
            Vec::from_iter(drafts.iter().filter(|it| it.is_secret).map(|it| it.finding.line));
        let comments = silence::comments(&document.text);
        // Bytes that are not UTF-8 were replaced in reading, so positions may be off.
        let is_editable =
            !document.text.contains(char::REPLACEMENT_CHARACTER) && scope.owns(&document.path);
        for Draft { place, finding, .. } in drafts {
            let (rule, line) = (finding.rule, finding.line);
            let is_silenced = allowed.has(rule) || comments.contains(&(line, rule.name));
            if options.allow.contains(&rule) || is_silenced && !rule.is_security() {
                continue;
            }
            let is_shown = secrets.binary_search(&line).is_err() && !document.text.is_empty();
            finding.snippet = is_shown.then(|| Snippet::of(&document.text, &place.span));
            finding.fix.take_if(|fix| match fix {
                Fix::Edits(_) => !is_editable,
                Fix::MakeExecutable(path) => !scope.owns(path),
            });
            findings.push(finding.clone());
        }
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
