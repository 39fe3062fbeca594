//! `context`: tells the agent where the work stands, and sets variables for its commands.

use std::cmp::Reverse;
use std::io::{Read, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use hookwright_base::git::Git;
use hookwright_base::process::Job;
use hookwright_base::secrets::files as secret_files;
use hookwright_base::{files, text};
use hookwright_code::shell;
use hookwright_engine::{Context, Event, Input, Reply, limits};

use super::support::approval;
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
        Some((name, _)) if shell::is_name(name) => Ok(text.to_owned()),
        _ => Err("expected NAME=VALUE, with only letters, digits and _ in the name"),
    }
}

impl Recipe for Briefing {
    fn entries(&self) -> Vec<Entry> {
        // After a compaction the session starts again, with `compact` as its source.
        vec![Entry::on(Event::SessionStart)]
    }

    fn arguments(&self) -> Vec<String> {
        let mut words = Vec::from_iter(self.no_git.then(|| "--no-git".to_owned()));
        words.extend(flags("--file", &self.files));
        words.extend(flags("--command", &self.commands));
        words.extend(flags("--env", &self.variables));
        words
    }

    fn review(&self, context: &Context) -> Result<Option<String>> {
        for line in &self.commands {
            let problem = shell::parse(line).problem;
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
        let mut sections = Vec::new();
        if !self.no_git {
            sections.extend(git(&root, context));
        }
        let files = self.files.iter().map(|name| file(name, &root, context));
        let outputs = self.commands.iter().map(|line| self.output(line, &root, context));
        for section in files.chain(outputs) {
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
    fn output(&self, line: &str, root: &Path, context: &Context) -> Result<String> {
        ensure!(
            !names_file_in(root, line) || !approval::is_awaited("context", self, context),
            "`{line}` was not run, because it names a file of this project, which is not \
             approved; `hookwright trust` approves it"
        );
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]).current_dir(root);
        let ran = Job::new(command, TIME_LIMIT).run().context("cannot start a shell")?;
        let said = match ran.messages.lines().last() {
            Some(last) => format!(": {}", text::abridge(last, COMPLAINT_LENGTH)),
            None => String::new(),
        };
        ensure!(ran.succeeded(), "`{line}` {}{said}", ran.ending);
        Ok(format!("Output of `{line}`:\n{}", ran.messages))
    }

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
            for (name, value) in
                self.variables.iter().filter_map(|variable| variable.split_once('='))
            {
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
    let git = Git::new(root, &context.env)?.time_limit(TIME_LIMIT);
    let ask = |arguments: &[&str]| {
        let ran = git.job(["-c", "color.ui=never"].iter().chain(arguments)).run().ok()?;
        ran.succeeded().then_some(ran.messages)
    };
    let status = ask(&["status", "--short", "--branch"])?;
    // A warning may come before the line with the branch.
    let mut lines = status.lines().skip_while(|line| !line.starts_with("## "));
    let mut section = format!("Git branch: {}", lines.next()?.trim_start_matches("## "));
    let changes = Vec::from_iter(lines.by_ref().take(MOST_CHANGES));
    if changes.is_empty() {
        section += "\nUncommitted changes: none";
    } else {
        section += &format!("\nUncommitted changes:\n{}", changes.join("\n"));
    }
    if lines.next().is_some() {
        section += "\n…and more";
    }
    if let Some(commits) = ask(&["log", "-5", "--oneline", "--no-decorate", "--no-show-signature"])
    {
        section += &format!("\nRecent commits:\n{commits}");
    }
    Some(section)
}

/// Whether a word of a command line is the relative path of a file under `root`.
fn names_file_in(root: &Path, line: &str) -> bool {
    let script = shell::parse(line);
    let commands = script.commands();
    let mut words =
        commands.iter().flat_map(|command| &command.words).filter_map(|word| word.literal());
    words.any(|word| !word.starts_with('/') && root.join(&*word).is_file())
}

fn file(name: &str, root: &Path, context: &Context) -> Result<String> {
    let path = match name.strip_prefix("~/") {
        Some(rest) => context.home.join(rest),
        None => files::absolute(root, name),
    };
    // A cloned project could otherwise have any file of the user's sent to the model.
    let real = files::real_path(&path);
    let leaves_project = path.starts_with(root) && !real.starts_with(root);
    ensure!(!leaves_project || root == context.home, "{name} is a link that leaves the project");
    ensure!(!is_secret(&real, context), "{name} is, or is a link to, a file of secrets");
    let mut start = Vec::new();
    let most = (char::MAX.len_utf8() * limits::MODEL_TEXT) as u64;
    (files::open_regular(&path).and_then(|(file, _)| file.take(most).read_to_end(&mut start)))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(!start.contains(&0), "{name} is not UTF-8 text");
    let contents = String::from_utf8_lossy(&start).replace("\r\n", "\n");
    Ok(format!("Contents of {name}:\n{}", contents.trim_start_matches(text::BOM).trim_end()))
}

fn is_secret(real: &Path, context: &Context) -> bool {
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    let from_home = real.strip_prefix(files::real_path(&context.home));
    secret_files::is_secret_name(&name)
        || from_home.is_ok_and(|rest| secret_files::is_home_credential(&rest.to_string_lossy()))
        || secret_files::is_system_secret(&real.to_string_lossy())
        // A remote's address may have a token in it.
        || real.ends_with(".git/config")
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
