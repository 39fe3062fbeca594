//! `hookwright undo`: lists the guard's saves, and puts one back.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write as _};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_base::files;
use hookwright_base::git::Repository;
use hookwright_base::sys::signals;
use hookwright_base::text::abridge;
use hookwright_engine::Context;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::cli::Common;
use crate::saves::{
    self, Contents, Header, LeftOut, Reason, Restoration, RestoreChange, Save, SaveStore,
    SavedEntry,
};
use crate::terminal::{self, BOLD, DIM, GREEN, YELLOW, counted, paint, safe, short_path};

/// How many saves `--list` shows to a person.
const MOST_SAVES: usize = 30;
/// How many files it shows of each, unless it is given one save's id.
const MOST_FILES: usize = 5;
/// How many missing files are named before a save is put back. Every replaced one is.
const MOST_RESTORED: usize = 30;

#[derive(Debug, clap::Args)]
#[command(
    override_usage = "hookwright undo [OPTIONS] [ID] [PATH]...",
    after_help = "The guard saves files before a call that would delete or overwrite them, \
        and all uncommitted work at each prompt. `undo` first saves what it replaces, and never \
        deletes a file.

Examples:
  hookwright undo              put back the latest save
  hookwright undo --list       show this project's saves
  hookwright undo 12 src/a.rs  put back one file of save 12"
)]
pub struct Args {
    /// A save's number, by default the latest; then the files or directories to put back, by default all
    #[arg(value_name = "ID|PATH")]
    operands: Vec<OsString>,

    /// Show the saves, and change nothing
    #[arg(long)]
    list: bool,

    /// With --list, print JSON
    #[arg(long, requires = "list")]
    json: bool,

    /// Put the files back without asking
    #[arg(short, long, conflicts_with = "list")]
    yes: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let query = Query::new(&args.operands, &context);
    if args.list {
        return list(&query, args.json);
    }

    let restoration = query.restoration()?;
    let id = restoration.header.id;
    if restoration.changes.is_empty() {
        terminal::print(&format!("Nothing to put back: the files are as save {id} has them.\n"))?;
        return Ok(ExitCode::SUCCESS);
    }
    terminal::print(&preview(&restoration, &context)?)?;
    if !args.yes && !confirm()? {
        terminal::print("Nothing was changed.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    signals::survive_file_size_limit();
    let done = match restoration.carry_out(&query.store, &context)? {
        Some(replaced) => {
            format!("Put back. `hookwright undo {replaced}` has what was replaced.\n")
        }
        None => "Put back.\n".into(),
    };
    terminal::print(&done)?;
    Ok(ExitCode::SUCCESS)
}

/// The saves and files that the user means.
struct Query<'a> {
    context: &'a Context,
    store: SaveStore,
    id: Option<u64>,
    /// Real paths. If there are none, all files are meant.
    paths: Vec<PathBuf>,
}

impl<'a> Query<'a> {
    fn new(operands: &[OsString], context: &'a Context) -> Self {
        let id = operands.first().and_then(|first| first.to_str()?.parse().ok());
        let mut paths = Vec::new();
        for operand in &operands[usize::from(id.is_some())..] {
            let path = files::absolute(&context.cwd, operand);
            // The user may mean a link itself, or the file that it leads to.
            paths.push(saves::real_place(&path));
            paths.push(files::real_path(&path));
        }
        Self { context, store: SaveStore::new(context), id, paths }
    }

    /// The ids of the saves, the newest first.
    fn ids(&self) -> Result<Vec<u64>> {
        let all = self.store.ids();
        if let Some(id) = self.id {
            ensure!(
                all.contains(&id),
                "there is no save {id}; `hookwright undo --list` shows them"
            );
            return Ok(vec![id]);
        }
        let here = Here::new(self.context);
        let mut ids = Vec::new();
        for id in all {
            match self.store.header(id) {
                Ok(header) if here.has(&header.project) => ids.push(id),
                Ok(_) => {}
                // Another process has just pruned it.
                Err(error) if files::is_absent(&error) => {}
                Err(error) => terminal::warn(&format!("cannot read save {id}: {error}")),
            }
        }
        Ok(ids)
    }

    /// A save, with only the entries that are meant.
    fn read(&self, id: u64) -> Result<Save> {
        let mut save = self.store.read(id).with_context(|| format!("cannot read save {id}"))?;
        if !self.paths.is_empty() {
            let is_meant = |path: &Path| self.paths.iter().any(|meant| path.starts_with(meant));
            save.entries.retain(|entry| is_meant(&entry.path));
            save.header.left_out.retain(|left_out| is_meant(&left_out.path));
        }
        Ok(save)
    }

    /// The plan for the latest save that would change anything, or else for the very latest.
    ///
    /// By the time that a user has asked the agent what happened, that prompt has made a newer save
    /// than the one that they want.
    fn restoration(&self) -> Result<Restoration> {
        let mut unchanged = None;
        let mut left_out = None;
        let mut oldest = 0;
        for id in self.ids()? {
            if id < oldest {
                break;
            }
            let save = self.read(id)?;
            // Repeating the command must not go on to undo older things, which were perhaps meant.
            if let Reason::Undo { of } = save.header.reason
                && self.paths.is_empty()
            {
                oldest = oldest.max(of);
            }
            left_out = left_out.or_else(|| save.header.left_out.first().cloned());
            if !save.entries.is_empty() {
                let restoration = Restoration::plan(save, self.context);
                if !restoration.changes.is_empty() {
                    return Ok(restoration);
                }
                unchanged.get_or_insert(restoration);
            }
        }
        match (unchanged, left_out) {
            (Some(restoration), _) => Ok(restoration),
            (None, Some(LeftOut { path, cause })) => {
                bail!("{} was not saved, because {cause}", short_path(&path, self.context))
            }
            (None, None) if self.paths.is_empty() => {
                bail!(
                    "this project has no saves; the guard makes them, once `hookwright add guard` has added it"
                )
            }
            (None, None) => {
                bail!("no save has such a file; `hookwright undo --list` shows what they have")
            }
        }
    }
}

/// Where the user is.
struct Here {
    cwd: PathBuf,
    home: PathBuf,
    repository: Repository,
}

impl Here {
    fn new(context: &Context) -> Self {
        let repository = Repository::at(&context.cwd);
        Self { cwd: repository.project.clone(), home: files::real_path(&context.home), repository }
    }

    /// Whether the saves of an agent that was started in `project` belong here.
    fn has(&self, project: &Path) -> bool {
        if project == self.cwd {
            return true;
        }
        // A home directory holds many projects, and is none of them.
        if self.cwd.starts_with(project) {
            return !self.home.starts_with(project);
        }
        // The agent may have been started in another directory of this working tree.
        let checkout = &self.repository.checkout;
        self.repository.exists()
            && project.starts_with(checkout)
            && !self.home.starts_with(checkout)
    }
}

fn list(query: &Query<'_>, as_json: bool) -> Result<ExitCode> {
    let mut saves = Vec::new();
    let mut has_more = false;
    for id in query.ids()? {
        if saves.len() == MOST_SAVES && !as_json {
            has_more = true;
            break;
        }
        match query.read(id) {
            Ok(save) if save.entries.is_empty() => {}
            Ok(save) => saves.push(save),
            Err(error) => terminal::warn(&format!("{error:#}")),
        }
    }
    if as_json {
        terminal::print_json(&saves.iter().map(to_json).collect::<Vec<_>>())?;
        return Ok(ExitCode::SUCCESS);
    }

    let most_files = if query.id.is_some() { usize::MAX } else { MOST_FILES };
    let mut text = String::new();
    for Save { header, entries } in &saves {
        writeln!(text, "{}", heading(header))?;
        let mut files: Vec<_> = entries.iter().filter(|entry| !is_directory(entry)).collect();
        // A nested repository's own files would crowd out the ones that the user knows.
        files.sort_by_key(|entry| saves::is_in_git_directory(&entry.path));
        for entry in files.iter().take(most_files) {
            writeln!(text, "    {}", name(entry, query.context))?;
        }
        if files.len() > most_files {
            let more = files.len() - most_files;
            let hint = format!("and {more} more; `hookwright undo --list {}` shows all", header.id);
            writeln!(text, "    {}", paint(DIM, hint))?;
        }
    }
    if has_more {
        text.push_str(
            "There are older saves. Give a PATH to find those that have it, or add --json.\n",
        );
    } else if saves.is_empty() {
        text.push_str("No saves.\n");
    }
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn to_json(Save { header, entries }: &Save) -> Value {
    let mut row = json!({"id": header.id, "time": header.time});
    if let (Value::Object(row), Value::Object(reason)) = (&mut row, json!(header.reason)) {
        row.extend(reason);
    }
    row["project"] = header.project.to_string_lossy().into();
    row["files"] = entries.iter().map(entry_to_json).collect();
    let left_out =
        |LeftOut { path, cause }: &LeftOut| json!({"path": path.to_string_lossy(), "cause": cause});
    row["left_out"] = header.left_out.iter().map(left_out).collect();
    row
}

fn entry_to_json(entry: &SavedEntry) -> Value {
    let path = entry.path.to_string_lossy();
    match &entry.contents {
        Contents::File { size, .. } => json!({"path": path, "type": "file", "size": size}),
        Contents::Link { target } => {
            json!({"path": path, "type": "link", "target": target.to_string_lossy()})
        }
        Contents::Directory { .. } => json!({"path": path, "type": "directory"}),
        Contents::Branch { name, commit } => {
            json!({"path": path, "type": "branch", "name": name, "commit": commit})
        }
        Contents::Stash { message, commit } => {
            json!({"path": path, "type": "stash", "message": message, "commit": commit})
        }
    }
}

/// What putting a save back will do.
fn preview(restoration: &Restoration, context: &Context) -> Result<String> {
    let Restoration { header, changes, obstacles } = restoration;
    let mut text = format!("{}\n\n", heading(header));
    for obstacle in obstacles {
        let old = short_path(&obstacle.path, context);
        let new = short_path(&obstacle.new_path, context);
        writeln!(text, "  {:9} {old} to {new}", paint(YELLOW, "move"))?;
    }
    let mut restored = 0;
    let mut restored_repository = None;
    for (position, (change, entry)) in changes.iter().enumerate() {
        let label = match change {
            RestoreChange::Replace => paint(YELLOW, "replace"),
            RestoreChange::SetMode => paint(YELLOW, "set mode"),
            // A nested repository's `.git` stands for all that is in it.
            RestoreChange::Restore if entry.path.ends_with(".git") => {
                restored_repository = Some(&entry.path);
                paint(GREEN, "restore")
            }
            RestoreChange::Restore
                if restored_repository.is_some_and(|git| entry.path.starts_with(git)) =>
            {
                continue;
            }
            RestoreChange::Restore => {
                // A directory goes without saying if something in it is named.
                let next = changes.get(position + 1);
                if is_directory(entry)
                    && next.is_some_and(|(_, next)| next.path.starts_with(&entry.path))
                {
                    continue;
                }
                restored += 1;
                if restored > MOST_RESTORED {
                    continue;
                }
                paint(GREEN, "restore")
            }
        };
        writeln!(text, "  {label:9} {}", name(entry, context))?;
    }
    if restored > MOST_RESTORED {
        let more = counted(restored - MOST_RESTORED, "more file");
        writeln!(text, "  {:9} {more}", paint(GREEN, "restore"))?;
    }
    // A file that was left out matters only if it is gone.
    for LeftOut { path, cause } in &header.left_out {
        if path.symlink_metadata().is_err() {
            writeln!(
                text,
                "  {:9} {}: {cause}",
                paint(DIM, "not saved"),
                short_path(path, context)
            )?;
        }
    }
    text.push('\n');
    Ok(text)
}

/// A save's number, its time, and what it was made before.
fn heading(header: &Header) -> String {
    let time = TimeZone::system().to_datetime(header.time).strftime("%Y-%m-%d %H:%M:%S");
    let reason = match &header.reason {
        Reason::Call { tool, subject } => format!("{tool}: {subject}"),
        Reason::Prompt => "a prompt".into(),
        Reason::Undo { of } => format!("undo {of}"),
    };
    let id = format!("Save {}", header.id);
    format!("{}  {}  before {}", paint(BOLD, id), paint(DIM, time), safe(&abridge(&reason, 100)))
}

fn name(entry: &SavedEntry, context: &Context) -> String {
    match &entry.contents {
        Contents::Branch { name, .. } => format!("the branch {}", safe(name)),
        Contents::Stash { message, .. } => format!("the stash \"{}\"", safe(&abridge(message, 60))),
        Contents::Directory { .. } if entry.path == context.cwd => "./".into(),
        Contents::Directory { .. } => format!("{}/", short_path(&entry.path, context)),
        Contents::File { .. } | Contents::Link { .. } => short_path(&entry.path, context),
    }
}

fn is_directory(entry: &SavedEntry) -> bool {
    matches!(entry.contents, Contents::Directory { .. })
}

fn confirm() -> Result<bool> {
    ensure!(io::stdin().is_terminal(), "there is no terminal to ask on; `--yes` puts these back");
    write!(io::stderr(), "Put these back? [y/N] ")?;
    Ok(terminal::read_yes()?)
}
