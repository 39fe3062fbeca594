//! Claude Code does not load a plugin, or a part of it.

use hookwright_engine::config::{Fault, Format, Node, read_marketplace};

use crate::report::Report;
use crate::rule::Check;
use crate::scope::{File, Scope};
use crate::spelling::quoted;
use crate::{Category, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-plugin",
    category: Category::Loading,
    severity: Severity::Error,
    summary: "Claude Code does not load a plugin, or a part of it.",
    explanation: "\
        One fault in `plugin.json` makes Claude Code reject the whole plugin, hooks included. In \
        `marketplace.json`, each entry needs a `name`, and a `source` that leads to the plugin. \
        Each of a mod's `modules` must be a file. A plugin that the settings enable, and that is \
        not installed, gets a note. So does a manifest that names `hooks/hooks.json`, which is \
        read in any case.",
    fix: None,
    checks: &[
        Check::File(check_file),
        Check::File(check_standard_file),
        Check::Scope(check_marketplace),
        Check::Scope(check_installed),
    ],
};

fn check_file(file: &File, report: &mut Report<'_>) {
    for problem in &file.source.problems {
        if let Fault::RejectedPlugin(cause) = &problem.fault {
            let message = format!("{cause}, so Claude Code loads nothing of the plugin");
            report
                .add(
                    file.at(&problem.span),
                    message,
                    "correct it; `claude plugin validate` checks the rest",
                )
                .drops_file();
        }
    }
    for (path, node) in file.source.modules() {
        let is_reported = file.source.problems.iter().any(|problem| problem.span == node.span);
        if !path.is_file() && !is_reported {
            let message = "there is no such module, so the mod does not load";
            report.add(
                file.at(&node.span),
                message,
                "give its path from the directory of this file",
            );
        }
    }
}

fn check_standard_file(file: &File, report: &mut Report<'_>) {
    let Some(hooks) = file.source.get("hooks") else { return };
    let mut paths = hooks.items().iter().chain([hooks]);
    if file.source.format == Format::Manifest
        && let Some(path) = paths.find(|path| path.as_str() == Some("./hooks/hooks.json"))
    {
        let message = "this file is read in any case, and older releases of Claude Code fail to \
                       load a plugin that also names it";
        report
            .add(file.at(&path.span), message, "remove it from the manifest")
            .severity(Severity::Note);
    }
}

fn check_marketplace(scope: &Scope, report: &mut Report<'_>) {
    let root = &scope.context.project;
    let Some(source) = read_marketplace(root) else { return };
    if !scope.is_whole {
        return;
    }
    let file = File::new(source, None);
    for problem in &file.source.problems {
        let message =
            format!("{}, so no plugin of this marketplace can be installed", problem.fault);
        report
            .add(file.at(&problem.span), message, "correct the syntax here or just before")
            .drops_file();
    }
    let has_own_root =
        file.source.get("metadata").is_some_and(|metadata| metadata.get("pluginRoot").is_some());
    for entry in file.source.get("plugins").into_iter().flat_map(Node::items) {
        let Some(source) = entry.get("source") else {
            let message =
                "this entry has no `source`, so its plugin cannot be installed, and is not checked";
            report.add(file.at(&entry.span), message, "add \"source\": \"./its-directory\"");
            continue;
        };
        let Some(path) = source.as_str() else { continue };
        if path.starts_with("./") && !has_own_root && !root.join(path).is_dir() {
            let message = format!(
                "there is no directory {}, so this plugin cannot be installed",
                quoted(path)
            );
            report.add(
                file.at(&source.span),
                message,
                "give the path from the directory that holds .claude-plugin",
            );
        }
    }
}

fn check_installed(scope: &Scope, report: &mut Report<'_>) {
    for (id, settings) in &scope.missing_plugins {
        let Some(file) = scope.files.iter().find(|file| file.path() == settings) else { continue };
        let Some(member) =
            file.setting("enabledPlugins").and_then(|enabled| enabled.get_member(id))
        else {
            continue;
        };
        let message = format!(
            "{} is enabled but not installed here, so its hooks do not run, and are not checked",
            quoted(id)
        );
        report
            .add(file.at(&member.key_span), message, "install it with `claude plugin install`")
            .severity(Severity::Note);
    }
}
