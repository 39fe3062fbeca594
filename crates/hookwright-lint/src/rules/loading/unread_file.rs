//! Hooks are in a file that Claude Code does not read.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_engine::Event;
use hookwright_engine::config::{
    Fault, Format, Hook, Layer, Origin, Source, Span, read_marketplace,
};

use crate::report::Report;
use crate::rule::Check;
use crate::scope::{File, Scope};
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unread-file",
    category: Category::Loading,
    severity: Severity::Warning,
    summary: "Hooks are in a file that Claude Code does not read.",
    explanation: "\
        A project's hooks go in `.claude/settings.json` or `.claude/settings.local.json`, a \
        plugin's in `hooks/hooks.json` at its root, and a skill's in `skills/NAME/SKILL.md`. \
        Hooks in a plugin's agents are ignored. A file is not reported if its hooks are also in \
        one that is read.",
    fix: None,
    check: Check::Scope(check),
};

const NEAR_SETTINGS: &str = ".claude/hooks.json .claude/hooks/hooks.json .claude/hooks/settings.json \
    .claude/hooks/config.json .claude/config.json .claude/setting.json .claude/settings.jsonc \
    .claude/settings.json5 .claude/local.settings.json .claude/settings-local.json \
    .claude/hooks.local.json .claude/claude.json .claude.json claude/settings.json \
    .claude/Settings.json .claude/settings.json.txt";
const NEAR_PLUGIN: &str = ".claude-plugin/hooks.json .claude-plugin/hooks/hooks.json hooks.json \
    hooks/hook.json hooks/hooks.jsonc hooks/settings.json";

fn check(scope: &Scope, report: &mut Report<'_>) {
    if scope.is_whole {
        check_near_misses(scope, report);
        check_plugin_agents(scope, report);
    }
}

fn check_near_misses(scope: &Scope, report: &mut Report<'_>) {
    let marketplace = LazyCell::new(|| read_marketplace(&scope.context.project));
    let hooks = scope.files.iter().flat_map(|file| &file.source.hooks);
    let known = LazyCell::new(|| HashSet::<_>::from_iter(hooks.map(|hook| gist(hook))));
    for (path, right_place) in near_misses(scope) {
        let is_skill = path.extension().is_some_and(|extension| extension == "md");
        let format = if is_skill { Format::Frontmatter } else { Format::PluginHooks };
        let Some(source) = Source::read(Origin::new(Layer::Project, &path), format) else {
            continue;
        };
        let Some(span) = first_hook(&source) else { continue };
        // A marketplace's entry may name a file of hooks, as a manifest does.
        let name = format!("/{}\"", path.file_name().unwrap_or_default().display());
        let is_listed = marketplace.as_ref().is_some_and(|it| it.text.contains(&name));
        let is_copy = source.hooks.iter().any(|hook| known.contains(&gist(hook)));
        if !is_listed && !is_copy && !scope.files.iter().any(|file| file.path() == path) {
            let message = "Claude Code does not read this file, so its hooks never run";
            let help = format!("move them to {right_place}");
            report.add(File::new(source, None).at(&span), message, help);
        }
    }
}

/// The wrong places for hooks, each with the right one.
fn near_misses(scope: &Scope) -> Vec<(PathBuf, &'static str)> {
    let project = &scope.context.project;
    let mut places = Vec::new();
    if *project != scope.context.home {
        let near = NEAR_SETTINGS.split(' ').map(|name| project.join(name));
        places.extend(near.map(|path| (path, ".claude/settings.json")));
    }
    for root in &scope.plugins {
        places.extend(NEAR_PLUGIN.split(' ').map(|name| (root.join(name), "hooks/hooks.json")));
    }
    for base in scope.plugins.iter().chain([&project.join(".claude")]) {
        places.extend(misnamed_skills(base).map(|path| (path, "skills/NAME/SKILL.md")));
    }
    places
}

/// The Markdown files that would be skills if they were `skills/NAME/SKILL.md`.
fn misnamed_skills(base: &Path) -> impl Iterator<Item = PathBuf> {
    let candidate = |entry: PathBuf| match entry.extension() {
        Some(extension) if extension == "md" => Some(entry),
        _ => (!entry.join("SKILL.md").exists()).then(|| entry.join("skill.md")),
    };
    files::sorted_entries(&base.join("skills")).into_iter().filter_map(candidate)
}

/// Where a file first has hooks, well placed in it or not.
fn first_hook(source: &Source) -> Option<Span> {
    let misplaced = source.problems.iter().find(|it| matches!(it.fault, Fault::MisplacedEvent(_)));
    source.hooks.first().map(|hook| &hook.span).or(misplaced.map(|it| &it.span)).cloned()
}

/// What a hook and its copy in another directory have in common.
fn gist(hook: &Hook) -> (Event, String) {
    let action = hook.handler.action.to_string();
    (hook.event, action.rsplit('/').next().unwrap_or_default().into())
}

fn check_plugin_agents(scope: &Scope, report: &mut Report<'_>) {
    let is_agent = |file: &&File| file.is_in_plugin() && file.source.origin.layer == Layer::Agent;
    for file in scope.files.iter().filter(is_agent) {
        if let Some(hook) = file.source.hooks.first() {
            let message = "Claude Code ignores the hooks of a plugin's agents";
            let help = "move them to hooks/hooks.json, or the agent to .claude/agents";
            report.add(file.at(&hook.span), message, help);
        }
    }
}
