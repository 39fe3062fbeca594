//! `format`: formats or lints the files that the agent has just edited.

mod formatters;
mod job;
mod project_code;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hookwright_base::files;
use hookwright_engine::{Context, Event, Input, Reply};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde_json::Value;

use self::job::Job;
use super::support::tally::Tally;
use super::support::words::{self, flags, trailing};
use super::{Entry, Recipe, support};

/// How the result of an edit that did not happen starts. A batch has no other sign of it.
const FAILED: [&str; 5] =
    ["<tool_use_error>", "PreToolUse:", "The user doesn't want", "Permission ", "Claude requested"];

#[derive(Debug, clap::Args)]
pub struct Format {
    /// Only files that match this pattern, as in .gitignore; may be repeated
    #[arg(long = "files", value_name = "PATTERN", value_parser = pattern)]
    patterns: Vec<String>,

    /// Run this with the files as its last arguments, in place of the project's formatter
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

fn pattern(text: &str) -> Result<String, ignore::Error> {
    matcher(Path::new(""), &[text.to_owned()]).map(|_| text.to_owned())
}

fn matcher(root: &Path, patterns: &[String]) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new(root);
    builder.allow_unclosed_class(false).case_insensitive(true)?;
    for pattern in patterns {
        let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
        builder.add_line(None, anchored.as_ref().unwrap_or(pattern))?;
    }
    builder.build()
}

impl Recipe for Format {
    fn entries(&self) -> Vec<Entry> {
        vec![Entry::on(Event::PostToolBatch)]
    }

    fn arguments(&self) -> Vec<String> {
        [flags("--files", &self.patterns), trailing(&self.command)].concat()
    }

    fn review(&self, context: &Context) -> Result<Option<String>> {
        let is_supplied = |name| job::supplied(name, &context.project, &context.project).is_some();
        if self.command.first().is_some_and(|name| is_supplied(name)) {
            return Ok(None);
        }
        words::review_command(&self.command, context)
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let root = support::work_root(context);
        let (mut complaints, mut troubles) = (Vec::new(), Vec::new());
        for (job, files) in self.jobs(edited(input, &root, context)?, &root)? {
            match job.run(&files, &root, context) {
                Ok(said) => complaints.extend(said),
                Err(trouble) => troubles.push(format!("{trouble:#}")),
            }
        }
        troubles.retain(|trouble| Tally::new(context, (input.session_id(), trouble)).is_first());
        Ok(support::tell("format", &complaints, &troubles))
    }
}

impl Format {
    /// What to run, each with its files.
    fn jobs(&self, edited: BTreeSet<PathBuf>, root: &Path) -> Result<BTreeMap<Job, Vec<PathBuf>>> {
        let matcher = matcher(root, &self.patterns)?;
        let is_wanted = |file: &PathBuf| match matcher.matched_path_or_any_parents(file, false) {
            // With only exclusions, or no pattern at all, every other file is wanted.
            ignore::Match::None => matcher.num_ignores() == 0,
            matched => matched.is_ignore(),
        };
        let mut jobs = BTreeMap::<_, Vec<_>>::new();
        for file in edited.into_iter().filter(is_wanted) {
            let job = match self.command.is_empty() {
                true => formatters::job_for(&file, root),
                false => Some(Job::new(self.command.clone(), root)),
            };
            if let Some(job) = job {
                jobs.entry(job).or_default().push(file);
            }
        }
        Ok(jobs)
    }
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
    let paths = calls.iter().filter_map(written).map(|it| files::real_path(&context.cwd.join(it)));
    Ok(paths.filter(|path| path.starts_with(root) && path.is_file()).collect())
}

fn written(call: &Value) -> Option<&str> {
    let field = match call["tool_name"].as_str()? {
        "Write" | "Edit" | "MultiEdit" => "file_path",
        "NotebookEdit" => "notebook_path",
        _ => return None,
    };
    let result = call["tool_response"].as_str().unwrap_or_default();
    call["tool_input"][field].as_str().filter(|_| !FAILED.iter().any(|it| result.starts_with(it)))
}
