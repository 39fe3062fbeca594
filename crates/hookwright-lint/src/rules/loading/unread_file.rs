//! Hooks are in a file that Claude Code does not read.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hookwright_base::files;
use hookwright_engine::Event;
use hookwright_engine::config::{
    Fault, Format, Hook, Layer, Origin, Source, Span, read_marketplace,
};

use crate::code::base_name;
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
        Hooks in a plugin's agents and commands are ignored. A file is not reported if its hooks \
        are also in one that is read.",
    fix: None,
    checks: &[Check::Scope(check)],
};

/// Where people put a project's hooks by mistake.
const NEAR_SETTINGS: &[&str] = &[
    ".claude.json",
    ".claude/Settings.json",
    ".claude/claude.json",
    ".claude/config.json",
    ".claude/hooks.json",
    ".claude/hooks.local.json",
    ".claude/hooks/config.json",
    ".claude/hooks/hooks.json",
    ".claude/hooks/settings.json",
    ".claude/local.settings.json",
    ".claude/setting.json",
    ".claude/settings-local.json",
    ".claude/settings.json.txt",
    ".claude/settings.json5",
    ".claude/settings.jsonc",
    "claude/settings.json",
];

/// The same for a plugin's.
const NEAR_PLUGIN: &[&str] = &[
    ".claude-plugin/hooks.json",
    ".claude-plugin/hooks/hooks.json",
    "hooks.json",
    "hooks/hook.json",
    "hooks/hooks.jsonc",
    "hooks/settings.json",
];

fn check(scope: &Scope, report: &mut Report<'_>) {
    if scope.is_whole {
        check_near_misses(scope, report);
        check_plugin_components(scope, report);
    }
}

fn check_near_misses(scope: &Scope, report: &mut Report<'_>) {
    let marketplace = LazyCell::new(|| read_marketplace(&scope.context.project));
    let hooks = scope.files.iter().flat_map(|file| &file.source.hooks);
    let known = LazyCell::new(|| hooks.map(|hook| gist(hook)).collect::<HashSet<_>>());
    for (path, right_place) in near_misses(scope) {
        let is_skill = path.extension().is_some_and(|extension| extension == "md");
        let format = if is_skill { Format::Frontmatter } else { Format::PluginHooks };
        let Some(source) = Source::read(Origin::new(Layer::Project, &path), format) else {
            continue;
        };
        let Some(span) = first_hook(&source) else { continue };
        // A marketplace's entry may name a file of hooks, as a manifest does.
        let name = format!("/{}\"", path.file_name().unwrap_or_default().display());
        let is_listed =
            marketplace.as_ref().is_some_and(|marketplace| marketplace.text.contains(&name));
        let is_copy = source.hooks.iter().any(|hook| known.contains(&gist(hook)));
        if !is_listed && !is_copy && !scope.files.iter().any(|file| file.path() == path) {
            let message = "Claude Code does not read this file, so its hooks never run";
            report.add(
                File::new(source, None).at(&span),
                message,
                format!("move them to {right_place}"),
            );
        }
    }
}

/// The wrong places for hooks, each with the right one.
fn near_misses(scope: &Scope) -> Vec<(PathBuf, &'static str)> {
    let project = &scope.context.project;
    let mut places = Vec::new();
    if *project != scope.context.home {
        places
            .extend(NEAR_SETTINGS.iter().map(|name| (project.join(name), ".claude/settings.json")));
    }
    for root in &scope.plugins {
        let mut paths: Vec<PathBuf> = NEAR_PLUGIN.iter().map(|name| root.join(name)).collect();
        if !has_hooks(scope, root) {
            paths.extend(buried_hooks(root));
        }
        places.extend(paths.into_iter().map(|path| (path, "hooks/hooks.json")));
    }
    for base in scope.plugins.iter().chain([&project.join(".claude")]) {
        places.extend(misnamed_skills(base).map(|path| (path, "skills/NAME/SKILL.md")));
    }
    places
}

fn has_hooks(scope: &Scope, plugin_root: &Path) -> bool {
    let is_own = |file: &&File| file.plugin_root.as_deref() == Some(plugin_root);
    scope.files.iter().filter(is_own).any(|file| !file.source.hooks.is_empty())
}

/// Where a plugin's hooks are if they have been put beside its other parts.
fn buried_hooks(plugin_root: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for part in ["agents", "commands", "scripts", "skills", "src"] {
        let directory = plugin_root.join(part);
        paths.extend([directory.join("hooks.json"), directory.join("hooks/hooks.json")]);
    }
    paths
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
    if let Some(hook) = source.hooks.first() {
        return Some(hook.span.clone());
    }
    let misplaced =
        source.problems.iter().find(|problem| matches!(problem.fault, Fault::MisplacedEvent(_)))?;
    Some(misplaced.span.clone())
}

/// What a hook and its copy in another directory have in common.
fn gist(hook: &Hook) -> (Event, String) {
    (hook.event, base_name(&hook.handler.action.to_string()).to_owned())
}

fn check_plugin_components(scope: &Scope, report: &mut Report<'_>) {
    for file in &scope.files {
        let (Some(plugin), Some(hook)) = (&file.source.origin.plugin, file.source.hooks.first())
        else {
            continue;
        };
        if file.source.origin.layer == Layer::Agent {
            let message = "Claude Code ignores the hooks of a plugin's agents";
            report.add(
                file.at(&hook.span),
                message,
                "move them to hooks/hooks.json, or the agent to .claude/agents",
            );
        } else if file.source.origin.layer == Layer::Skill
            && file.path().starts_with(plugin.root.join("commands"))
        {
            let message = "Claude Code ignores the hooks of a plugin's commands";
            report.add(file.at(&hook.span), message, "make it a skill, in skills/NAME/SKILL.md");
        }
    }
}
