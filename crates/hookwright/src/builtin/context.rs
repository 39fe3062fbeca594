//! `context`: tells the agent where the work stands, and sets variables for its commands.

use std::cmp::Reverse;
use std::io::{Read, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_base::{files, text};
use hookwright_engine::{Context, Event, Input, Reply, limits};

use super::support::child::{self, Keep};
use super::support::words::flags;
use super::{Entry, Recipe, support};

const TIME_LIMIT: Duration = Duration::from_secs(15);
const MOST_CHANGES: usize = 30;
/// How many characters of a failed command's last line the user gets.
const COMPLAINT_LENGTH: usize = 200;

#[derive(Debug, clap::Args)]
pub struct Briefing {
    /// Add a file's text; may be repeated
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,

    /// Add what a shell command prints; may be repeated
    #[arg(long = "command", value_name = "LINE")]
    commands: Vec<String>,

    /// Set a variable for the agent's Bash commands; may be repeated
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = assignment)]
    variables: Vec<String>,

    /// Leave out the branch, changes and commits
    #[arg(long)]
    no_git: bool,
}

fn assignment(text: &str) -> Result<String, &'static str> {
    match text.split_once('=') {
        Some((name, _)) if hookwright_code::shell::is_name(name) => Ok(text.to_owned()),
        _ => Err("expected NAME=VALUE, with only letters, digits and _ in the name"),
    }
}

impl Recipe for Briefing {
    fn entries(&self) -> Vec<Entry> {
        // After a compaction the session starts again, with `compact` as its source.
        vec![Entry::on(Event::SessionStart)]
    }

    fn arguments(&self) -> Vec<String> {
        let no_git = Vec::from_iter(self.no_git.then(|| "--no-git".to_owned()));
        let (files, commands) = (flags("--file", &self.files), flags("--command", &self.commands));
        [no_git, files, commands, flags("--env", &self.variables)].concat()
    }

    fn review(&self, context: &Context) -> Result<Option<String>> {
        for line in &self.commands {
            let problem = hookwright_code::shell::parse(line).problem;
            ensure!(problem.is_none(), "`{line}` is not a complete shell command");
        }
        let root = support::work_root(context);
        let unreadable = self.files.iter().find_map(|name| file(name, &root, context).err());
        Ok(unreadable.map(|error| format!("{error:#}")))
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        let event = input.event();
        // On Stop, for one, context would keep the agent going.
        ensure!(
            matches!(
                event,
                Event::SessionStart | Event::Setup | Event::SubagentStart | Event::UserPromptSubmit
            ),
            "context works on SessionStart, Setup, SubagentStart and UserPromptSubmit, \
             not on {event}"
        );
        let root = support::work_root(context);
        let mut troubles = Vec::from_iter(self.export(context).err());
        let mut sections = Vec::from_iter((!self.no_git).then(|| git(&root, context)).flatten());
        let files = self.files.iter().map(|name| file(name, &root, context));
        for section in files.chain(self.commands.iter().map(|line| output(line, &root))) {
            match section {
                Ok(section) => sections.push(section),
                Err(error) => troubles.push(error),
            }
        }
        fit(&mut sections);
        let troubles = Vec::from_iter(troubles.iter().map(|error| format!("{error:#}")));
        Ok(support::tell("context", &sections, &troubles))
    }
}

impl Briefing {
    fn export(&self, context: &Context) -> Result<()> {
        if self.variables.is_empty() {
            return Ok(());
        }
        let path = (context.var("CLAUDE_ENV_FILE"))
            .context("the variables are not set, because the host gave no CLAUDE_ENV_FILE")?;
        let append = || {
            let mut file = files::append(path.as_ref())?;
            // Another hook may have left its last line open.
            let mut lines = String::from(if file.metadata()?.len() > 0 { "\n" } else { "" });
            for (name, value) in self.variables.iter().filter_map(|it| it.split_once('=')) {
                // Quoted even when plain, since an assignment also expands `~` and, in zsh, `=`.
                lines += &format!("export {name}='{}'\n", value.replace('\'', r"'\''"));
            }
            file.write_all(lines.as_bytes())
        };
        append().with_context(|| format!("cannot write {path}"))
    }
}

/// The branch, changes and recent commits, in a repository.
fn git(root: &Path, context: &Context) -> Option<String> {
    let ask = |question: &str| {
        let command = support::git(question, root, context)?;
        let ran = child::run(command, TIME_LIMIT, Keep::Start).ok()?;
        ran.succeeded().then_some(ran.output)
    };
    let status = ask("status --short --branch")?;
    let mut lines = status.lines().skip_while(|line| !line.starts_with("## "));
    let mut section = format!("Git branch: {}", lines.next()?.trim_start_matches("## "));
    section += &match Vec::from_iter(lines.by_ref().take(MOST_CHANGES)).join("\n") {
        changes if changes.is_empty() => "\nUncommitted changes: none".to_owned(),
        changes => format!("\nUncommitted changes:\n{changes}"),
    };
    section.extend(lines.next().map(|_| "\n…and more"));
    let commits = ask("log -5 --oneline --no-decorate --no-show-signature");
    section.extend(commits.map(|commits| format!("\nRecent commits:\n{commits}")));
    Some(section)
}

fn file(name: &str, root: &Path, context: &Context) -> Result<String> {
    let path = match name.strip_prefix("~/") {
        Some(rest) => context.home.join(rest),
        None => files::absolute(root, name),
    };
    // A cloned project could otherwise have any file of the user's sent to the model.
    let is_lure = path.starts_with(root) && !files::real_path(&path).starts_with(root);
    ensure!(!is_lure || root == context.home, "{name} is a link that leaves the project");
    let mut start = Vec::new();
    let most = (char::MAX.len_utf8() * limits::MODEL_TEXT) as u64;
    (files::open_regular(&path).and_then(|(file, _)| file.take(most).read_to_end(&mut start)))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(!start.contains(&0), "{name} is not UTF-8 text");
    let contents = String::from_utf8_lossy(&start).replace("\r\n", "\n");
    Ok(format!("Contents of {name}:\n{}", contents.trim_start_matches(text::BOM).trim_end()))
}

fn output(line: &str, root: &Path) -> Result<String> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]).current_dir(root);
    let ran = child::run(command, TIME_LIMIT, Keep::Start).context("cannot start a shell")?;
    let said =
        ran.output.lines().last().map(|it| format!(": {}", text::abridge(it, COMPLAINT_LENGTH)));
    ensure!(ran.succeeded(), "`{line}` {}{}", ran.ending, said.unwrap_or_default());
    Ok(format!("Output of `{line}`:\n{}", ran.output))
}

/// Shortens the longest sections until the model gets all of them, and not a file's name instead.
fn fit(sections: &mut [String]) {
    const CUT: &str = "\n[cut short]";
    let length = |section: &str| section.encode_utf16().count();
    let mut room = limits::MODEL_TEXT.saturating_sub(sections.len() * (CUT.len() + "\n\n".len()));
    let mut waiting = Vec::from_iter(sections);
    waiting.sort_by_cached_key(|section| Reverse(length(section)));
    // The shortest goes first, and leaves what it does not need of its share to the others.
    while let Some(section) = waiting.pop() {
        let share = room / (waiting.len() + 1);
        room -= length(section).min(share);
        if let Some(end) = end_of_units(section, share) {
            section.replace_range(end.., CUT);
        }
    }
}

/// Where the first `units` of UTF-16 end, as Claude Code counts, unless that is all of `text`.
fn end_of_units(text: &str, units: usize) -> Option<usize> {
    let mut used = 0;
    text.char_indices().find_map(|(at, character)| {
        used += character.len_utf16();
        (used > units).then_some(at)
    })
}
