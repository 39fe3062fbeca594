//! The layout of a review.

use std::collections::{HashMap, HashSet};

use anstyle::{AnsiColor, Style};
use hookwright_base::secrets::Masker;
use hookwright_base::text::abridge;
use hookwright_engine::Context;
use hookwright_engine::trust::scripts::Unfollowed;
use hookwright_engine::trust::{Expected, Kind, ProjectFile, Review, Unit};
use hookwright_lint::{Finding, Severity};

use super::abilities::{Inspector, Sign};
use super::diff::{self, DiffRow, Mark};
use super::history::History;
use super::lines::{self, ReviewLine};
use crate::terminal::{
    BOLD, DIM, GREEN, RED, YELLOW, counted, labelled, paint, safe, short_path, wrap,
};

/// How the scripts of each item are shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scripts {
    /// By name and size.
    Named,
    /// A new one whole, and a changed one by its changes.
    Changes,
    /// Every line of each new or changed one.
    Whole,
}

/// A unit that awaits approval, compared with what was approved before.
struct PendingUnit<'a> {
    unit: &'a Unit,
    has_predecessor: bool,
    lines: Vec<ReviewLine>,
    rows: Vec<DiffRow>,
    signs: Vec<Sign>,
}

/// A review, ready to be laid out.
pub struct Report<'a> {
    review: &'a Review,
    history: &'a History,
    context: &'a Context,
    items: Vec<PendingUnit<'a>>,
    /// The new and changed files, by name. One that is not text has no rows.
    scripts: HashMap<&'a str, Vec<DiffRow>>,
    /// The approved hooks that are gone, and that no item took the place of.
    removed: Vec<&'a Expected>,
}

impl<'a> Report<'a> {
    pub fn new(review: &'a Review, history: &'a History, context: &'a Context) -> Self {
        let masker = Masker::new(&context.env);
        let mut inspector = Inspector::new(context);
        // An earlier unit that is still there is the predecessor of no other.
        let mut taken: HashSet<&str> =
            review.items.iter().map(|item| item.unit.key.as_str()).collect();
        let mut items = Vec::new();
        let mut scripts = HashMap::new();
        for unit in review.pending() {
            let lines = lines::of_unit(unit, &masker, context);
            let past = history.predecessor(unit, &lines, &mut taken);
            let rows = diff::rows(past.map(|past| &*past.lines), &lines);
            let signs = inspector.signs_in(unit);
            items.push(PendingUnit { unit, has_predecessor: past.is_some(), lines, rows, signs });

            for file in &unit.files {
                let past = history.files.get(&file.name);
                if unit.kind == Kind::Unreadable
                    || past.is_some_and(|past| past.digest == file.digest)
                {
                    continue;
                }
                // The history has no lines of a file that was too large to keep.
                let old = past.map(|past| &*past.lines).filter(|lines| !lines.is_empty());
                let rows = || diff::rows(old, &lines::of_file(file, &masker));
                scripts.entry(file.name.as_str()).or_insert_with(rows);
            }
        }
        let is_replaced =
            |hook: &&Expected| hook.key.as_deref().is_some_and(|key| taken.contains(key));
        let removed = review.missing.iter().filter(|hook| !is_replaced(hook)).collect();
        Self { review, history, context, items, scripts, removed }
    }

    /// How many lines of scripts [`Scripts::Changes`] shows, and the characters in the longest.
    pub fn size_of_changes(&self) -> (usize, usize) {
        let rows: Vec<&DiffRow> =
            self.scripts.values().flat_map(|rows| diff::essential(rows)).collect();
        let widest = rows.iter().map(|row| row.text.chars().count()).max();
        (rows.len(), widest.unwrap_or_default())
    }

    /// The whole review, with its items once for each of these ways to show their scripts.
    pub fn render(&self, parts: &[Scripts]) -> String {
        let project = self.context.project.to_string_lossy();
        let project = paint(BOLD, safe(&project));
        let mut text = if self.review.was_approved {
            format!("Since {project} was approved:\n\n")
        } else {
            format!("{project} is not approved.\n\n")
        };
        for (index, &scripts) in parts.iter().enumerate() {
            if index > 0 {
                text += &format!("{}\n\n", paint(BOLD, "In full:"));
            }
            // A script that several items run is shown with the first.
            let mut shown = HashSet::new();
            for item in &self.items {
                text += &self.item(item, scripts, &mut shown);
            }
        }
        for hook in &self.removed {
            text += &self.removal(hook);
        }
        for finding in hookwright_lint::check_project(self.context) {
            if finding.rule.is_security() {
                text += &self.finding(&finding);
            }
        }
        text + &match self.review.awaiting() {
            0 => "It has no hook or setting that needs approval by itself.\n".to_owned(),
            1 => "1 item awaits approval.\n".to_owned(),
            count => format!("{count} items await approval.\n"),
        }
    }

    fn item(
        &self,
        item: &PendingUnit<'a>,
        scripts: Scripts,
        shown: &mut HashSet<&'a str>,
    ) -> String {
        let unit = item.unit;
        let state =
            if item.has_predecessor { paint(YELLOW, "changed") } else { paint(GREEN, "new") };
        let mut title = unit.describe();
        if let Some(plugin) = &unit.origin.plugin
            && unit.kind != Kind::Mod
        {
            title += &format!(" of the plugin `{}`", plugin.name);
        }
        let place = format!("{}:{}", short_path(&unit.origin.path, self.context), unit.line);
        let mut text = labelled(
            format!("{state} "),
            &format!("{}  {}", paint(BOLD, safe(&title)), paint(DIM, place)),
        );

        let to_show: Vec<&ProjectFile> = (unit.files.iter())
            .filter(|file| self.scripts.contains_key(&*file.name) && shown.insert(&file.name))
            .collect();
        text += &match scripts {
            Scripts::Named => self.definition_with_sizes(item, &to_show),
            _ => item.rows.iter().map(|row| line(row, "", &row.text)).collect(),
        };
        for Sign { ability, evidence } in &item.signs {
            text += &labelled(
                format!("    {} ", paint(YELLOW, "can")),
                &format!("{ability}: {}", safe(evidence)),
            );
        }
        text += &self.notes(item);
        if scripts != Scripts::Named {
            for file in to_show {
                text += &self.script(file, scripts);
            }
        }
        text + "\n"
    }

    /// An item's definition, with the size of each file in `to_show` and a count of its other files.
    fn definition_with_sizes(&self, item: &PendingUnit<'_>, to_show: &[&ProjectFile]) -> String {
        let mut text = String::new();
        let mut others = 0;
        for row in &item.rows {
            let name = row.index.and_then(|index| item.lines[index].file.as_deref());
            match to_show.iter().find(|file| Some(&*file.name) == name) {
                Some(file) => {
                    text += &line(row, "", &format!("{} ({})", row.text, self.size(file)))
                }
                None if name.is_some() && row.mark == Mark::Same => others += 1,
                None => text += &line(row, "", &row.text),
            }
        }
        // A policy is a file by itself, and has no definition that names it.
        if item.rows.is_empty() {
            text.extend(to_show.iter().map(|file| note(DIM, &self.size(file))));
        }
        if others > 0 {
            text += &labelled(
                "    ",
                &format!("runs {} listed above or approved before", counted(others, "file")),
            );
        }
        text
    }

    fn size(&self, file: &ProjectFile) -> String {
        let Some(text) = &file.text else {
            let bytes = file.path.metadata().map_or(0, |metadata| metadata.len());
            return format!("not text, {}", kilobytes(bytes));
        };
        let size =
            format!("{}, {}", counted(text.lines().count(), "line"), kilobytes(text.len() as u64));
        let count = |mark| self.scripts[&*file.name].iter().filter(|row| row.mark == mark).count();
        match (count(Mark::Added), count(Mark::Removed)) {
            (0, 0) => size,
            (added, removed) => format!("{size}; {added} added, {removed} removed"),
        }
    }

    fn notes(&self, item: &PendingUnit<'_>) -> String {
        let unit = item.unit;
        let mut text = String::new();
        let has_new_file = unit.files.iter().any(|file| self.scripts.contains_key(&*file.name));
        let looks_the_same = item.rows.iter().all(|row| row.mark == Mark::Same) && !has_new_file;
        if item.has_predecessor && looks_the_same && unit.kind != Kind::Unreadable {
            text +=
                &note(DIM, "itself unchanged, but the project's `env` or its MCP server is not");
        }
        for Unfollowed { what, named_in, directory, .. } in &unit.unfollowed {
            let code = if what.is_empty() {
                "all that it runs".into()
            } else {
                format!("`{}`", safe(&abridge(what, 80)))
            };
            let place =
                named_in.as_ref().map(|file| format!(" in {}", short_path(file, self.context)));
            let directory = match short_path(directory, self.context) {
                here if here.is_empty() => ".".to_owned(),
                directory => directory,
            };
            let covered =
                format!("the code in {directory}/ is covered, and its logs and data are not");
            text += &note(
                YELLOW,
                &format!("cannot follow {code}{}, so {covered}", place.unwrap_or_default()),
            );
        }
        if unit.is_cut_short {
            text +=
                &note(RED, "it runs more than can be followed; approval covers only these files");
        }
        text
    }

    fn script(&self, file: &ProjectFile, scripts: Scripts) -> String {
        let mut text = format!("\n    {}\n", paint(BOLD, safe(&file.name)));
        if file.text.is_none() {
            return text + &note(YELLOW, "not shown: it is a compiled program, or cannot be read");
        }
        let rows = &self.scripts[&*file.name];
        let rows =
            if scripts == Scripts::Whole { rows.iter().collect() } else { diff::essential(rows) };
        for row in rows {
            let number = row.index.map(|index| (index + 1).to_string()).unwrap_or_default();
            text += &line(row, &format!("{number:>4} "), &row.text);
        }
        text
    }

    fn removal(&self, hook: &Expected) -> String {
        let title = paint(BOLD, format!("{} hook", safe(&hook.event)));
        let mut text =
            format!("{} {title}  {}\n", paint(RED, "removed"), paint(DIM, safe(&hook.file)));
        let past = self.history.units.iter().find(|past| Some(&past.key) == hook.key.as_ref());
        for row in diff::rows(past.map(|past| &*past.lines), &[]) {
            text += &line(&row, "", &row.text);
        }
        text + "\n"
    }

    fn finding(&self, finding: &Finding) -> String {
        let Finding { rule, severity, file, line, message, .. } = finding;
        let style = if *severity == Severity::Error { RED } else { YELLOW };
        let label = paint(style, format!("{severity}[{}]", rule.name));
        let place = paint(DIM, format!("{}:{line}", short_path(file, self.context)));
        format!("{label}  {place}\n{}\n", labelled("    ", &safe(message)))
    }
}

/// One row of a diff, after its `gutter` and sign.
fn line(row: &DiffRow, gutter: &str, text: &str) -> String {
    let (sign, style) = match row.mark {
        Mark::Same => (' ', Style::new()),
        Mark::Added => ('+', AnsiColor::Green.on_default()),
        Mark::Removed => ('-', AnsiColor::Red.on_default()),
    };
    let label = format!("  {}{} ", paint(DIM, gutter), paint(style, sign));
    let text = text.replace('\t', "    ");
    // What is left over of a long line stands further in, so that it cannot pass for a new one.
    let indent = "  + ".len() + gutter.len() + 2;
    format!("{label}{}\n", wrap(&paint(style, safe(&text).trim_end()).to_string(), indent))
}

fn note(style: Style, safe_text: &str) -> String {
    labelled("    ", &paint(style, format_args!("({safe_text})")).to_string())
}

fn kilobytes(bytes: u64) -> String {
    if bytes < 1000 { counted(bytes, "byte") } else { format!("{:.1} kB", bytes as f64 / 1000.0) }
}
