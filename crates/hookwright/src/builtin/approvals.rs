//! `approvals`: keeps hooks that appear in mid-session from taking effect until they are approved.

use std::collections::BTreeSet;

use anyhow::Result;
use hookwright_base::files;
use hookwright_engine::config::{Layer, Origin, settings_files};
use hookwright_engine::trust::{Review, Unit};
use hookwright_engine::{Context, Event, Input, Reply};
use serde::{Deserialize, Serialize};

use super::{Entry, Recipe, support};
use crate::state;
use crate::terminal::{safe, short_path};

const FILE: &str = "approvals";
/// How many projects, and how many notices, are remembered.
const MOST_KEPT: usize = 100;
/// How many units a notice names.
const MOST_NAMED: usize = 3;

pub struct BuiltinApprovals;

/// What outlasts the hook's process, the latest first.
#[derive(Default, Serialize, Deserialize)]
struct RememberedApprovals {
    /// Each project, and the keys of the units that were there when its last session started.
    at_start: Vec<(String, BTreeSet<String>)>,
    /// Each session that is yet to be told of a block, and the text.
    notices: Vec<(String, String)>,
}

impl RememberedApprovals {
    fn note_start<'a>(&mut self, context: &Context, units: impl Iterator<Item = &'a Unit>) {
        self.at_start.retain(|(known, _)| *known != project(context));
        self.at_start.insert(0, (project(context), units.map(|unit| unit.key.clone()).collect()));
        self.at_start.truncate(MOST_KEPT);
    }
}

impl Recipe for BuiltinApprovals {
    fn entries(&self) -> Vec<Entry> {
        [Event::SessionStart, Event::ConfigChange, Event::UserPromptSubmit].map(Entry::on).into()
    }

    fn blocks(&self) -> bool {
        true
    }

    fn answer(&self, input: &Input, context: &Context) -> Result<Reply> {
        match (input.event(), input.text("source")) {
            (Event::SessionStart, Some("startup")) => start(context),
            // Managed settings cannot be blocked, and need no approval.
            (Event::SessionStart, _) | (Event::ConfigChange, Some("policy_settings")) => {
                Ok(Reply::default())
            }
            (Event::ConfigChange, _) => Ok(judge_change(input, context)),
            (Event::UserPromptSubmit, _) => Ok(deliver_notices(input, context)),
            (event, _) => Ok(tell(&[format!("it does nothing on {event}; use ConfigChange.")])),
        }
    }
}

fn tell(lines: &[String]) -> Reply {
    support::tell("approvals", &[], lines)
}

fn project(context: &Context) -> String {
    context.project.to_string_lossy().into()
}

/// Notes the hooks that the session starts with, so that they cause no block later. Claude Code
/// runs them already, and a block would only lose changes to other settings in the same file.
fn start(context: &Context) -> Result<Reply> {
    let review = Review::new(context);
    review.acknowledge(|_| false)?;
    state::update(context, FILE, |memory: &mut RememberedApprovals| {
        memory.note_start(context, review.items.iter().map(|item| &item.unit));
    })?;
    let pending = Vec::from_iter(review.pending());
    if pending.is_empty() {
        return Ok(Reply::default());
    }
    let names = names(&pending, context);
    Ok(tell(&[format!(
        "this session started with no approval for {names}. Review with `hookwright trust`."
    )]))
}

fn judge_change(input: &Input, context: &Context) -> Reply {
    let review = Review::new(context);
    let RememberedApprovals { at_start, .. } = state::read(context, FILE);
    let at_start = at_start.iter().find(|(known, _)| *known == project(context));
    let settings = settings_files(context);
    // On any change that goes through, Claude Code reads all settings again, blocked ones too.
    let is_reread = |unit: &Unit| settings.iter().any(|(_, path)| *path == unit.origin.path);
    let has_appeared = |unit: &&Unit| match at_start {
        Some((_, keys)) if keys.contains(&unit.key) => false,
        Some(_) if is_reread(unit) => true,
        _ => is_in_changed_file(unit, input, context),
    };
    let appeared = Vec::from_iter(review.pending().filter(has_appeared));
    if appeared.is_empty() {
        return Reply::default();
    }
    let notice = format!(
        "a change of configuration was blocked, because it brings {} without approval. Review with \
         `hookwright trust`, then restart; the next session runs what the files say, approved or not.",
        names(&appeared, context)
    );
    // The block matters more than the notice of it.
    let _ = state::update(context, FILE, |memory: &mut RememberedApprovals| {
        if at_start.is_none() {
            memory.note_start(context, review.pending().filter(|unit| !has_appeared(unit)));
        }
        let entry = (input.session_id().to_owned(), notice.clone());
        memory.notices.retain(|known| *known != entry);
        memory.notices.insert(0, entry);
        memory.notices.truncate(MOST_KEPT);
    });
    Reply::block(format!("hookwright approvals: {notice}"))
}

/// Whether the unit is in the file that changed or, if the input names none, in its layer.
fn is_in_changed_file(unit: &Unit, input: &Input, context: &Context) -> bool {
    let Origin { layer, path, .. } = &*unit.origin;
    match (input.text("file_path"), input.text("source")) {
        (Some(file), _) => files::real_path(&context.cwd.join(file)) == files::real_path(path),
        (None, Some("skills")) => *layer == Layer::Skill,
        (None, source) => source == Some(&format!("{layer}_settings")),
    }
}

fn deliver_notices(input: &Input, context: &Context) -> Reply {
    let is_due = |(session, _): &(String, String)| session == input.session_id();
    let RememberedApprovals { notices, .. } = state::read(context, FILE);
    let due = Vec::from_iter(notices.into_iter().filter(is_due).map(|(_, text)| text).rev());
    if !due.is_empty() {
        // At worst they are given again.
        let _ = state::update(context, FILE, |memory: &mut RememberedApprovals| {
            memory.notices.retain(|notice| !(is_due(notice) && due.contains(&notice.1)));
        });
    }
    tell(&due)
}

/// The units by kind and place. What they run is left out, since it may hold a secret.
fn names(units: &[&Unit], context: &Context) -> String {
    let name = |unit: &&Unit| {
        let place = short_path(&unit.origin.path, context);
        format!("{} ({place}:{})", safe(&unit.describe()), unit.line)
    };
    let named = Vec::from_iter(units.iter().take(MOST_NAMED).map(name)).join(", ");
    match units.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
