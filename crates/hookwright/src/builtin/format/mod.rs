//! `format`: formats or lints the files that the agent has just edited.

mod formatters;
mod job;
mod order;
mod project_code;
mod rust;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hookwright_base::files;
use hookwright_engine::{Context, Event, Input, Reply};
use serde_json::Value;

use self::job::FormatJob;
use super::support::memo::Memo;
use super::support::patterns::Patterns;
use super::support::words::{self, flags, trailing};
use super::{Entry, Recipe, support};

/// How the result of an edit that did not happen starts. A batch has no other sign of it.
const FAILED: [&str; 5] =
    ["<tool_use_error>", "PreToolUse:", "The user doesn't want", "Permission ", "Claude requested"];
/// How many directories deep `add` looks for a package that has installed the given program.
const PACKAGE_DEPTH: usize = 3;

#[derive(Debug, PartialEq, clap::Args)]
pub struct Format {
    /// Only files that match this pattern, as in .gitignore; may be repeated
    #[arg(long = "files", value_name = "PATTERN", value_parser = Patterns::parse)]
    patterns: Vec<String>,

    /// A formatter or linter to run in place of the project's formatter. It gets the files as its
    /// last arguments. If it fails, the agent gets its output
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

impl Recipe for Format {
    fn entries(&self) -> Vec<Entry> {
        vec![Entry::on(Event::PostToolBatch)]
    }

    fn arguments(&self) -> Vec<String> {
        [flags("--files", &self.patterns), trailing(&self.command)].concat()
    }

    fn review(&self, context: &Context) -> Result<Option<String>> {
        let Some(name) = self.command.first() else { return Ok(None) };
        let walk =
            ignore::WalkBuilder::new(&context.project).max_depth(Some(PACKAGE_DEPTH)).build();
        if walk.flatten().any(|entry| job::installed_in(entry.path(), name).is_some()) {
            return Ok(None);
        }
        words::review_command(&self.command, context)
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let root = support::work_root(context);
        let edited = edited(input, &root, context)?;
        let jobs = self.jobs(&edited, &root)?;
        if jobs.is_empty() {
            return Ok(Reply::default());
        }
        let turn = order::wait_for_turn(self, input, &edited, &root, context);
        let mut complaints = Vec::new();
        let mut troubles = Vec::new();
        for (job, files) in jobs {
            match job.run(&files, &root, context) {
                Ok(said) => complaints.extend(said),
                Err(trouble) => troubles.push(format!("{trouble:#}")),
            }
        }
        turn.finish();
        troubles.retain(|trouble| Memo::new(context, (input.session_id(), trouble)).is_first());
        Ok(support::tell("format", &complaints, &troubles))
    }
}

impl Format {
    /// What to run, each with its files.
    fn jobs(
        &self,
        edited: &BTreeSet<PathBuf>,
        root: &Path,
    ) -> Result<BTreeMap<FormatJob, Vec<PathBuf>>> {
        let patterns = Patterns::new(root, &self.patterns)?;
        let mut jobs = BTreeMap::<_, Vec<_>>::new();
        for file in edited.iter().filter(|file| patterns.choose(file)) {
            let job = if self.command.is_empty() {
                formatters::job_for(file, root)
            } else {
                Some(FormatJob::given(&self.command, file, root))
            };
            if let Some(job) = job {
                jobs.entry(job).or_default().push(file.clone());
            }
        }
        Ok(jobs)
    }
}

/// The directories that hold `path`, the nearest first, up to `root`.
fn directories_above<'a>(path: &'a Path, root: &'a Path) -> impl Iterator<Item = &'a Path> {
    path.ancestors().skip(1).take_while(move |directory| directory.starts_with(root))
}

/// The value at these keys of a TOML file.
fn toml_setting(file: &Path, keys: &[&str]) -> Option<toml::Value> {
    let root = toml::Value::Table(support::read_text(file)?.parse().ok()?);
    keys.iter().try_fold(&root, |value, key| value.get(key)).cloned()
}

/// The real paths of the project's files that the event's calls wrote.
fn edited(input: &Input, root: &Path, context: &Context) -> Result<BTreeSet<PathBuf>> {
    let event = input.event();
    ensure!(
        matches!(event, Event::PostToolBatch | Event::PostToolUse),
        "format works on PostToolBatch and PostToolUse, not on {event}"
    );
    let batch = input.value()["tool_calls"].as_array();
    let calls = batch.map_or(std::slice::from_ref(input.value()), Vec::as_slice);
    let mut paths = BTreeSet::new();
    for name in calls.iter().filter_map(written) {
        let path = files::real_path(&context.cwd.join(name));
        if path.starts_with(root) && path.is_file() {
            paths.insert(path);
        }
    }
    Ok(paths)
}

/// The file that a call wrote, if it is an edit and did not fail.
fn written(call: &Value) -> Option<&str> {
    let field = match call["tool_name"].as_str()? {
        "Write" | "Edit" | "MultiEdit" => "file_path",
        "NotebookEdit" => "notebook_path",
        _ => return None,
    };
    let result = call["tool_response"].as_str().unwrap_or_default();
    if FAILED.iter().any(|start| result.starts_with(start)) {
        return None;
    }
    call["tool_input"][field].as_str()
}
