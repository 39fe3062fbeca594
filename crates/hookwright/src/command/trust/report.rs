//! What awaits approval, in words.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::time::{Duration, Instant};

use anstyle::Style;
use hookwright_base::secrets::Masker;
use hookwright_base::text::abridge;
use hookwright_engine::Context;
use hookwright_engine::trust::{Expected, Kind, ProjectFile, Review, Unit};
use hookwright_lint::{Finding, Severity};
use similar::{Algorithm, DiffTag};

use super::history::History;
use super::lines::{self, Kept, Line};
use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe, short_path};

/// How many lines of one script are shown, and how many characters of each.
const SCRIPT_LINES: usize = 400;
const SCRIPT_COLUMNS: usize = 1000;
/// How many unchanged lines of a script stand around a change.
const AROUND: usize = 3;

pub fn render(review: &Review, history: &History, context: &Context) -> Result<String, fmt::Error> {
    let keys = review.items.iter().map(|item| item.unit.key.as_str());
    let mut report = Report {
        text: String::new(),
        masker: Masker::new(&context.env),
        taken: keys.collect(),
        shown: HashSet::new(),
        history,
        context,
    };
    let project = paint(BOLD, safe(&context.project.to_string_lossy()).into_owned());
    match review.was_approved {
        true => writeln!(report.text, "Since {project} was approved:\n")?,
        false => writeln!(report.text, "{project} is not approved.\n")?,
    }
    review.pending().try_for_each(|unit| report.unit(unit))?;
    review.missing.iter().try_for_each(|hook| report.missing(hook))?;
    let findings = hookwright_lint::check_project(context);
    findings.iter().filter(|it| it.rule.is_security()).try_for_each(|it| report.finding(it))?;
    match review.awaiting() {
        0 => writeln!(report.text, "It has no hook or setting that needs approval by itself.")?,
        1 => writeln!(report.text, "1 item awaits approval.")?,
        count => writeln!(report.text, "{count} items await approval.")?,
    }
    Ok(report.text)
}

struct Report<'a> {
    text: String,
    masker: Masker,
    /// The keys of past units that are still there, or were shown as another's earlier version.
    taken: HashSet<&'a str>,
    /// The files that were shown.
    shown: HashSet<&'a str>,
    history: &'a History,
    context: &'a Context,
}

/// A line of a diff: its sign, its number in the new text, and its text.
type Row<'a> = (char, Option<usize>, &'a str);

impl<'a> Report<'a> {
    fn unit(&mut self, unit: &'a Unit) -> fmt::Result {
        let lines = lines::of_unit(unit, &self.masker);
        let past = self.history.predecessor(unit, &lines, &mut self.taken);
        let state = if past.is_some() { paint(YELLOW, "changed") } else { paint(GREEN, "new") };
        let place = format!("{}:{}", short_path(&unit.origin.path, self.context), unit.line);
        let title = safe(&unit.describe()).into_owned();
        writeln!(self.text, "{state} {}  {}", paint(BOLD, title), paint(DIM, place))?;
        let rows = diff(past.map(|past| &*past.lines), &lines, usize::MAX / 4);
        rows.iter().try_for_each(|&(sign, _, text)| self.row(sign, "", text))?;
        let changed = Vec::from_iter(unit.files.iter().filter(|file| {
            self.history.files.get(&file.name).is_none_or(|past| past.digest != file.digest)
        }));
        if past.is_some() && changed.is_empty() && rows.iter().all(|row| row.0 == ' ') {
            self.note(DIM, "itself unchanged, but the project's `env` or its MCP server is not")?;
        }
        if unit.is_cut_short {
            self.note(RED, "it runs more than can be followed; approval covers only these files")?;
        }
        if unit.kind != Kind::Unreadable {
            changed.into_iter().try_for_each(|file| self.file(file))?;
        }
        writeln!(self.text)
    }

    fn file(&mut self, file: &'a ProjectFile) -> fmt::Result {
        if !self.shown.insert(&file.name) {
            return Ok(());
        }
        writeln!(self.text, "\n    {}", paint(BOLD, safe(&file.name)))?;
        if file.text.is_none() {
            return self.note(YELLOW, "not shown: it is a compiled program, or cannot be read");
        }
        let lines = lines::of_file(file, &self.masker);
        let past = self.history.files.get(&file.name).filter(|past| !past.lines.is_empty());
        let mut rows = diff(past.map(|past| &*past.lines), &lines, AROUND);
        // Blank lines could push a command off the screen.
        rows.dedup_by(|one, other| one.2.trim().is_empty() && other.2.trim().is_empty());
        for &(sign, number, text) in rows.iter().take(SCRIPT_LINES) {
            let number = number.map(|number| number.to_string()).unwrap_or_default();
            self.row(sign, &format!("{number:>4} "), &abridge(text, SCRIPT_COLUMNS))?;
        }
        let is_wide = |row: &Row<'_>| row.2.chars().nth(SCRIPT_COLUMNS).is_some();
        if rows.len() > SCRIPT_LINES || rows.iter().any(is_wide) {
            self.note(RED, &format!("too long to show in full; read {}", safe(&file.name)))?;
        }
        Ok(())
    }

    fn missing(&mut self, hook: &Expected) -> fmt::Result {
        let key = hook.key.as_deref().unwrap_or_default();
        if self.taken.contains(key) {
            return Ok(());
        }
        let title = format!("{} hook", safe(&hook.event));
        let (state, file) = (paint(RED, "removed"), paint(DIM, safe(&hook.file)));
        writeln!(self.text, "{state} {}  {file}", paint(BOLD, title))?;
        let past = self.history.units.iter().find(|past| past.key == key);
        past.iter().flat_map(|past| &past.lines).try_for_each(|it| self.row('-', "", it.text()))?;
        writeln!(self.text)
    }

    fn finding(&mut self, finding: &Finding) -> fmt::Result {
        let Finding { rule, severity, file, line, message, .. } = finding;
        let style = if *severity == Severity::Error { RED } else { YELLOW };
        let label = paint(style, format!("{severity}[{}]", rule.name));
        let place = paint(DIM, format!("{}:{line}", short_path(file, self.context)));
        writeln!(self.text, "{label}  {place}\n    {}\n", safe(message))
    }

    fn row(&mut self, sign: char, gutter: &str, text: &str) -> fmt::Result {
        let style = match sign {
            '+' => anstyle::AnsiColor::Green.on_default(),
            '-' => anstyle::AnsiColor::Red.on_default(),
            _ => Style::new(),
        };
        let line = format!("{sign} {}", safe(&text.replace('\t', "    ")));
        writeln!(self.text, "  {}{}", paint(DIM, gutter), paint(style, line.trim_end()))
    }

    fn note(&mut self, style: Style, safe_text: &str) -> fmt::Result {
        writeln!(self.text, "    {}", paint(style, format_args!("({safe_text})")))
    }
}

/// The changes from `old`, with `around` lines of context. Without `old`, all of `new`, unmarked.
fn diff<'a>(old: Option<&'a [Kept]>, new: &'a [Line], around: usize) -> Vec<Row<'a>> {
    let current = |sign| move |index: usize| (sign, Some(index + 1), new[index].shown.as_str());
    let kept = Vec::from_iter(new.iter().map(|line| line.kept.clone()));
    let Some(old) = old.filter(|old| *old != kept) else {
        return (0..new.len()).map(current(' ')).collect();
    };
    let deadline = Some(Instant::now() + Duration::from_secs(1));
    let changes = similar::capture_diff_slices_deadline(Algorithm::Patience, old, &kept, deadline);
    let mut rows = Vec::new();
    for change in similar::group_diff_ops(changes, around).into_iter().flatten() {
        match change.as_tag_tuple() {
            (DiffTag::Equal, _, same) => rows.extend(same.map(current(' '))),
            (_, removed, added) => {
                rows.extend(old[removed].iter().map(|line| ('-', None, line.text())));
                rows.extend(added.map(current('+')));
            }
        }
    }
    rows
}
