//! When the guard saves files for `undo`, and what it then says.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use hookwright_base::secrets::Masker;
use hookwright_base::sys::signals;
use hookwright_base::{files, git};
use hookwright_engine::{Context, Input};
use hookwright_guard::{
    Access, Decision, Discard, Discarded, Effects, Examination, FileAccess, Location, Replaces,
    Rule, Verdict, Zone,
};
use serde_json::Value;

use super::Occasion;
use crate::explain::main_argument;
use crate::host::PATCH_FIELD;
use crate::saves::{self, Cause, Reason, SaveSelection, Threat};
use crate::terminal::{counted, short_path};

/// How many characters of a call's command are kept with its save.
const SUBJECT_LENGTH: usize = 200;

/// Saves what a call would delete or overwrite, and adds an objection if some of it cannot be saved.
/// It returns the line for the user, if the call deletes work that will then be only in the save.
///
/// A call that the user is asked about is saved now, since no event follows their answer in time.
/// A rehearsal only works out what could not be saved.
pub fn before_call(occasion: &Occasion<'_>, examination: &mut Examination) -> Option<String> {
    let Occasion { input, context, .. } = *occasion;
    let verdict = examination.verdict.as_ref();
    let is_denied = verdict.is_some_and(|verdict| verdict.decision == Decision::Deny);
    // Today's files say nothing about what a past call destroyed.
    if is_denied || occasion.is_replay() {
        return None;
    }
    let mut selection = match input.value().get(PATCH_FIELD) {
        Some(patch) => select_for_patch(patch, context)?,
        None => select(occasion, &examination.effects, verdict)?,
    };
    let made = if occasion.is_rehearsal() {
        selection.rehearse();
        Ok(None)
    } else {
        signals::survive_file_size_limit();
        selection.save(reason(input, context))
    };

    // Secrets are left out on purpose, and have rules of their own.
    let lost = selection.unsaved_work(|threat, left_out| {
        threat != Threat::Possible
            && left_out != Some(Cause::Secret)
            && (left_out.is_some() || made.is_err())
    });
    object(occasion, examination, &lost, made.as_ref().err());
    notice(made.ok()??, &mut selection, context)
}

/// The files that a call threatens, unless it is plain that there are none.
fn select<'a>(
    occasion: &Occasion<'a>,
    effects: &Effects,
    verdict: Option<&Verdict>,
) -> Option<SaveSelection<'a>> {
    let mut threats = threats(effects, occasion.input);
    // Most writes make a new file.
    threats.retain(|(file, _)| exact_path(file).is_none_or(saves::may_exist));
    let destroys_moved = may_destroy_what_it_moves(effects);
    let is_discard = verdict.is_some_and(|verdict| verdict.rule == Rule::GitDiscard);
    if threats.is_empty() && effects.discards.is_empty() && !destroys_moved && !is_discard {
        return None;
    }
    let mut selection = SaveSelection::new(occasion.context);
    for (file, threat) in threats {
        add_access(&mut selection, file, threat, occasion);
    }
    // After `mv a b`, putting back only the old `b` would leave `a` nowhere.
    if destroys_moved || !selection.is_empty() {
        for file in effects.files.iter().filter(|file| file.access == Access::Move) {
            if file.zone != Zone::Temporary && file.location() != Location::Unknown {
                add_access(&mut selection, file, Threat::Possible, occasion);
            }
        }
    }
    for discard in &effects.discards {
        add_discard(&mut selection, discard);
    }
    // Work is discarded in some way that names no files, as by `git diff | git apply -R`.
    if is_discard && effects.discards.is_empty() && selection.is_empty() {
        selection.add_uncommitted(&workplace(occasion.input, occasion.context));
    }
    Some(selection)
}

/// The files that another agent's patch threatens. The guard gets a call for each file, but the
/// patch must be undone as one. So the bridge lists all files with the first call.
fn select_for_patch<'a>(patch: &Value, context: &'a Context) -> Option<SaveSelection<'a>> {
    let mut selection = None;
    for (key, threat) in [("removes", Threat::Deleted), ("writes", Threat::Overwritten)] {
        for path in patch[key].as_array().into_iter().flatten().filter_map(Value::as_str) {
            let path = files::absolute(&context.cwd, path);
            // Removing a link leaves its target alone, and writing to one changes only its target.
            let real = if threat == Threat::Deleted {
                saves::real_place(&path)
            } else {
                files::real_path(&path)
            };
            selection.get_or_insert_with(|| SaveSelection::new(context)).add(&real, threat);
        }
    }
    selection
}

/// Saves the work that is in no commit, since the guard cannot tell what every program destroys.
/// It returns a line for the user only if that failed.
pub fn at_prompt(input: &Input, context: &Context) -> Option<String> {
    signals::survive_file_size_limit();
    let mut selection = SaveSelection::new(context);
    selection.add_uncommitted(&workplace(input, context));
    let error = selection.save(Reason::Prompt).err()?;
    Some(format!("hookwright guard: uncommitted work was not saved for `undo`: {error}"))
}

/// The directory that the agent works in: its project, or another worktree of that.
fn workplace(input: &Input, context: &Context) -> PathBuf {
    let worktree = input.cwd().and_then(|cwd| git::other_worktree(&context.project, cwd));
    worktree.unwrap_or_else(|| files::real_path(&context.project))
}

/// The accesses by which a call may destroy something. This looks at no file.
fn threats<'a>(effects: &'a Effects, input: &Input) -> Vec<(&'a FileAccess, Threat)> {
    // An append is recorded as an edit and an addition. An edit that is left over is a rewrite.
    let mut appends: HashMap<&Path, usize> = HashMap::new();
    for addition in
        effects.additions.iter().filter(|addition| addition.replaces == Replaces::Nothing)
    {
        if let Some(path) = exact_path(&addition.file) {
            *appends.entry(path).or_default() += 1;
        }
    }
    let arguments = input.tool_input();
    // An editing tool's call says what it takes out, so only a command's edits can lose anything.
    let is_command = arguments["command"].is_string();
    // This is also how Cursor's deletions arrive.
    let is_emptying = input.tool_name() == Some("Write")
        && arguments["content"].as_str().is_none_or(str::is_empty);

    let mut threats = Vec::new();
    for file in &effects.files {
        let threat = match file.access {
            Access::Delete | Access::Wipe => Threat::Deleted,
            Access::Overwrite if is_emptying => Threat::Deleted,
            Access::Overwrite => Threat::Overwritten,
            Access::Edit if is_command => {
                match exact_path(file).and_then(|path| appends.get_mut(path)) {
                    Some(left @ 1..) => {
                        *left -= 1;
                        continue;
                    }
                    _ => Threat::Possible,
                }
            }
            _ => continue,
        };
        // Scripts write to files that the guard cannot name all the time, and seldom do harm by it.
        let is_vague = file.location() == Location::Unknown && threat != Threat::Deleted;
        if !is_vague && file.zone != Zone::Temporary {
            threats.push((file, if file.is_certain() { threat } else { Threat::Possible }));
        }
    }
    threats
}

/// Whether a call moves files and then may destroy them under their new names, as `mv a b; rm b`,
/// `mv a b; mv c b` and `mv a /tmp` do.
fn may_destroy_what_it_moves(effects: &Effects) -> bool {
    let mut written = HashSet::new();
    let mut from_first_move = effects.files.iter().skip_while(|file| file.access != Access::Move);
    from_first_move.any(|file| match file.access {
        Access::Delete | Access::Wipe => true,
        Access::Overwrite => {
            file.zone == Zone::Temporary
                || exact_path(file).is_some_and(|path| !written.insert(path))
        }
        _ => false,
    })
}

fn add_access(
    selection: &mut SaveSelection<'_>,
    file: &FileAccess,
    threat: Threat,
    occasion: &Occasion<'_>,
) {
    match file.location() {
        Location::Exact(path) => selection.add(path, threat),
        Location::Below { directory, glob } => selection.add_matching(directory, &glob, threat),
        Location::Unknown => {
            selection.add_uncommitted(&workplace(occasion.input, occasion.context))
        }
        // Each of its matches has a record of its own.
        Location::Glob => {}
    }
}

fn exact_path(file: &FileAccess) -> Option<&Path> {
    match file.location() {
        Location::Exact(path) => Some(path),
        _ => None,
    }
}

fn add_discard(selection: &mut SaveSelection<'_>, discard: &Discard) {
    let directory = files::real_path(&discard.directory);
    if discard.what == Discarded::References {
        return selection.add_references(&directory);
    }
    // `git reset --hard` acts on the whole working tree, and `git clean` only from where it runs.
    let scope = match discard.what {
        Discarded::Changes => git::Repository::at(&directory).checkout,
        _ => directory,
    };
    let Some(work) = selection.work_below(&scope) else { return };
    let paths = match discard.what {
        Discarded::Changes => &work.changed,
        Discarded::Untracked => &work.untracked,
        _ => &work.ignored,
    };
    for path in paths {
        // Git lists an ignored directory whole, even if the command names only a part of it.
        for named in discard.paths.iter().filter(|named| named.starts_with(path)) {
            selection.add(named, Threat::Deleted);
        }
        let is_named = discard.paths.iter().any(|named| path.starts_with(named));
        if !discard.paths.is_empty() && !is_named {
            continue;
        }
        // A changed directory is a submodule, which git discards from only when it is told to.
        let is_submodule = discard.what == Discarded::Changes && path.is_dir();
        selection.add(path, if is_submodule { Threat::Possible } else { Threat::Deleted });
    }
}

fn reason(input: &Input, context: &Context) -> Reason {
    Reason::Call {
        tool: input.tool_name().unwrap_or_default().into(),
        subject: Masker::new(&context.env).excerpt(subject(input), SUBJECT_LENGTH),
    }
}

/// A call's command or path.
fn subject(input: &Input) -> &str {
    let arguments = input.tool_input();
    main_argument(arguments).or(arguments["path"].as_str()).unwrap_or_default()
}

fn notice(id: u64, selection: &mut SaveSelection<'_>, context: &Context) -> Option<String> {
    let saved =
        selection.unsaved_work(|threat, left_out| threat == Threat::Deleted && left_out.is_none());
    // A repository's own files mean less to the user than the ones that they wrote.
    let (named, _) = saved.iter().min_by_key(|(path, _)| saves::is_in_git_directory(path))?;
    let files = name_files(named, saved.len(), context);
    let pronoun = if saved.len() == 1 { "it" } else { "them" };
    Some(format!("hookwright saved {files} first. `hookwright undo {id}` brings {pronoun} back."))
}

/// Objects to the first of the lost files that the policy does not except.
fn object(
    occasion: &Occasion<'_>,
    examination: &mut Examination,
    lost: &[(PathBuf, Option<Cause>)],
    error: Option<&io::Error>,
) {
    for (position, (file, cause)) in lost.iter().enumerate() {
        let cause = match error {
            Some(error) => format!("the save failed: {error}"),
            None => cause.map(|cause| cause.to_string()).unwrap_or_default(),
        };
        let files = name_files(file, lost.len() - position, occasion.context);
        let deed =
            format!("would destroy {files}, which `undo` could not bring back, because {cause}");
        if occasion.guard.object_to_loss(examination, subject(occasion.input), file, &deed) {
            return;
        }
    }
}

/// Names one of `count` files, and counts the rest.
fn name_files(one: &Path, count: usize, context: &Context) -> String {
    let one = short_path(one, context);
    if count == 1 { one } else { format!("{one} and {}", counted(count - 1, "more file")) }
}
