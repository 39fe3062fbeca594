//! Hooks are in a file that Claude Code does not read.

use hookwright_engine::files;
use std::path::{Path, PathBuf};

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
    if !scope.is_whole {
        return;
    }
    let project = &scope.context.project;
    let catalogue = read_marketplace(project);
    let in_project =
        NEAR_SETTINGS.split(' ').map(|name| (project.join(name), ".claude/settings.json"));
    let in_plugins = scope
        .plugins
        .iter()
        .flat_map(|root| NEAR_PLUGIN.split(' ').map(|name| (root.join(name), "hooks/hooks.json")));
    let bases = scope.plugins.iter().cloned().chain([project.join(".claude")]);
    let skills =
        bases.flat_map(|base| misnamed_skills(&base)).map(|path| (path, "skills/NAME/SKILL.md"));
    for (path, home) in
        in_project.filter(|_| project != &scope.context.home).chain(in_plugins).chain(skills)
    {
        let is_skill = path.extension().is_some_and(|extension| extension == "md");
        let format = if is_skill { Format::Frontmatter } else { Format::PluginHooks };
        let Some(source) = Source::read(Origin::new(Layer::Project, path), format) else {
            continue;
        };
        // A marketplace's entry may name a file of hooks, as a manifest does.
        let name = source.origin.path.file_name().unwrap_or_default().to_string_lossy();
        let is_listed =
            catalogue.as_ref().is_some_and(|it| it.text.contains(&format!("/{name}\"")));
        if let Some(span) = first_unread(&source, scope).filter(|_| !is_listed) {
            let message = "Claude Code does not read this file, so its hooks never run";
            report.add(File::new(source, None).at(&span), message, format!("move them to {home}"));
        }
    }
    for file in scope
        .files
        .iter()
        .filter(|file| file.is_in_plugin() && file.source.origin.layer == Layer::Agent)
    {
        if let Some(hook) = file.source.hooks.first() {
            let message = "Claude Code ignores the hooks of a plugin's agents";
            report.add(
                file.at(&hook.span),
                message,
                "move them to hooks/hooks.json, or the agent to .claude/agents",
            );
        }
    }
}

/// The Markdown files that would be skills if they were `skills/NAME/SKILL.md`.
fn misnamed_skills(base: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let candidate = |entry: PathBuf| match entry.extension() {
        Some(extension) if extension == "md" => Some(entry),
        _ => (!entry.join("SKILL.md").exists()).then(|| entry.join("skill.md")),
    };
    files::sorted_entries(&base.join("skills")).into_iter().filter_map(candidate)
}

/// Where the file has hooks, unless some of them are also in a file that is read.
fn first_unread(source: &Source, scope: &Scope) -> Option<Span> {
    let misplaced =
        source.problems.iter().find(|problem| matches!(problem.fault, Fault::MisplacedEvent(_)));
    let span =
        source.hooks.first().map(|hook| &hook.span).or(misplaced.map(|problem| &problem.span))?;
    let target =
        |hook: &Hook| hook.handler.action.to_string().rsplit('/').next().map(str::to_owned);
    let read = scope.files.iter().flat_map(|file| &file.source.hooks);
    let read: std::collections::HashSet<_> = read.map(|hook| (hook.event, target(hook))).collect();
    let is_copy = source.hooks.iter().any(|hook| read.contains(&(hook.event, target(hook))));
    let is_loaded = scope.files.iter().any(|file| file.path() == source.origin.path);
    (!is_copy && !is_loaded).then(|| span.clone())
}
