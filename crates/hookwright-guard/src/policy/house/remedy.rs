//! The narrowest exceptions that would let a stopped call through.

use crate::judge::Judge;
use crate::objection::Objection;
use crate::policy::pattern::{Anchor, CommandSet, PathSet};
use crate::policy::read::spelling;
use crate::policy::{Exception, Position, RuleName};
use crate::text::{has_marks, plain};
use crate::{Remedy, Rule};

/// The length of the longest command that is worth writing into a policy file.
const MAX_COMMAND: usize = 1000;

pub(crate) fn remedy(judge: &Judge) -> Remedy {
    let objections = &judge.objections;
    if !objections.all.iter().all(|objection| objection.can_be_lifted) {
        return Remedy::None;
    }
    if objections.is_cut_short {
        return Remedy::Once;
    }
    let mut exceptions: Vec<Exception> = Vec::new();
    for objection in &objections.all {
        let Some(new) = exception_for(objection, judge) else { return Remedy::Once };
        let is_alike = |old: &&mut Exception| {
            old.rule == new.rule
                && old.commands == new.commands
                && old.paths.is_some() == new.paths.is_some()
        };
        let Some(old) = exceptions.iter_mut().find(is_alike) else {
            exceptions.push(new);
            continue;
        };
        // A glob comes before the files that it matches, and covers them.
        if let (Some(paths), Some(path)) = (&mut old.paths, &objection.path)
            && !matches_path(paths, path, judge)
        {
            paths.extend(new.paths.into_iter().flatten());
        }
    }
    Remedy::Exceptions(exceptions)
}

/// An exception for just this rule, command, path and project, if one can be written.
fn exception_for(objection: &Objection, judge: &Judge) -> Option<Exception> {
    let name = &objection.verdict.name;
    let rule = Rule::named(name).map_or_else(|| RuleName::House(name.clone()), RuleName::BuiltIn);
    let commands = match &objection.command {
        Some(line) => Some(vec![command_pattern(line, judge)?]),
        None => None,
    };
    let paths = match &objection.path {
        Some(path) if path.starts_with('/') => Some(vec![path_pattern(path, judge)?]),
        _ => None,
    };
    // With neither it would switch a built-in rule off, which is too much to do in passing.
    if commands.is_none() && paths.is_none() && matches!(rule, RuleName::BuiltIn(_)) {
        return None;
    }
    let project = Some(judge.guard.places.project.real().to_owned());
    Some(Exception { rule, paths, commands, project, position: Position::default() })
}

fn command_pattern(line: &str, judge: &Judge) -> Option<String> {
    // A word that is not known could be anything the next time.
    if line.len() > MAX_COMMAND || line.contains('…') {
        return None;
    }
    let pattern = line.replace('\\', "\\\\").replace('*', "\\*");
    let as_read = CommandSet::new(spelling::commands(&pattern).ok()?);
    as_read.matches_exactly(line, judge.budget).then_some(pattern)
}

fn path_pattern(path: &str, judge: &Judge) -> Option<String> {
    let pattern =
        if has_marks(path) { plain(path).into_owned() } else { glob::Pattern::escape(path) };
    matches_path(std::slice::from_ref(&pattern), path, judge).then_some(pattern)
}

/// Whether some entries, once they are read from a file, match a path.
fn matches_path(entries: &[String], path: &str, judge: &Judge) -> bool {
    let places = &judge.guard.places;
    let anchor = Anchor::new(&places.project.written, &places.home.written);
    let patterns = entries.iter().filter_map(|entry| spelling::paths(entry).ok()).flatten();
    PathSet::new(patterns.collect(), &anchor).matches(path)
}
