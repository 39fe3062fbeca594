//! Finds the settings files.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use hookwright_base::git::Repository;
use hookwright_base::{files, text};
use serde::Deserialize;
use serde_json::Value;

use super::{Format, Layer, Node, Origin, Source};
use crate::{Context, limits};

/// The settings files that count if they exist, in order. `--settings` is not among them.
pub fn settings_files(context: &Context) -> Vec<(Layer, PathBuf)> {
    let mut paths = vec![(Layer::User, context.config_dir.join("settings.json"))];
    if let Some(directory) = context.project_config_dir() {
        paths.push((Layer::Project, directory.join("settings.json")));
    }
    paths.push((Layer::Local, context.project.join(".claude/settings.local.json")));
    if let Some(root) = repository_root(context) {
        paths.push((Layer::Local, root.join(".claude/settings.local.json")));
    }
    paths.push((Layer::Managed, context.managed_dir.join("managed-settings.json")));
    let drop_ins = context.managed_dir.join("managed-settings.d");
    match drop_ins.read_dir() {
        Ok(_) => {
            let counted =
                files::sorted_entries(&drop_ins).into_iter().filter(|path| is_drop_in(path));
            paths.extend(counted.map(|path| (Layer::Managed, path)));
        }
        Err(error) if files::is_absent(&error) => {}
        // Reading it as a file fails too, which reports the policy as unreadable.
        Err(_) => paths.push((Layer::Managed, drop_ins)),
    }
    paths
}

/// The root of the repository's main checkout, if the project is a subdirectory or a worktree of it.
///
/// Claude Code keeps one file of local settings there for the whole repository.
pub(super) fn repository_root(context: &Context) -> Option<PathBuf> {
    // The usual project is the root itself, and should cost one system call.
    if context.project.join(".git").is_dir() {
        return None;
    }
    let repository = Repository::at(&context.project);
    // The worktrees of a bare repository have no main checkout.
    let root = if repository.common.ends_with(".git") {
        repository.common.parent()?
    } else {
        &repository.checkout
    };
    // A repository of dotfiles at home does not make every directory there a part of it.
    let is_other = root != repository.project && !files::is_same(root, &context.home);
    is_other.then(|| root.to_owned())
}

/// The file in which Claude Code keeps its own state, and the user's MCP servers.
pub(super) fn global_file(context: &Context) -> PathBuf {
    let is_moved = context.var("CLAUDE_CONFIG_DIR").is_some_and(|path| !path.is_empty());
    let directory = if is_moved { &context.config_dir } else { &context.home };
    directory.join(".claude.json")
}

/// The `env` of [that file](global_file), which hooks get unless the settings' `env` has the name.
pub(crate) fn global_env(context: &Context) -> BTreeMap<String, String> {
    // The file can be large, and all the rest of it is skipped without being built.
    #[derive(Deserialize)]
    struct Global {
        env: BTreeMap<String, Value>,
    }
    let bytes = files::read(&global_file(context), limits::FILE_BYTES).unwrap_or_default();
    let Ok(Global { env }) = serde_json::from_slice(&bytes) else { return BTreeMap::new() };
    let as_text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    env.into_iter().map(|(name, value)| (name, as_text(value))).collect()
}

/// Whether the user has accepted Claude Code's trust dialog for the project.
pub(crate) fn is_trusted_by_claude_code(context: &Context) -> bool {
    let global = Source::read(Origin::new(Layer::User, global_file(context)), Format::Data);
    let Some(projects) = global.as_ref().and_then(|global| global.get("projects")) else {
        return false;
    };
    let mut names = [context.project.clone(), files::real_path(&context.project)]
        .into_iter()
        .chain(repository_root(context));
    names.any(|name| {
        let accepted = projects
            .get(&name.to_string_lossy())
            .and_then(|project| project.get("hasTrustDialogAccepted"));
        accepted.and_then(Node::as_bool) == Some(true)
    })
}

fn is_drop_in(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".json") && !name.starts_with('.')
}

pub(super) fn read_flag(context: &Context) -> Option<Source> {
    let settings = context.settings.as_ref()?;
    if text::trim(settings).starts_with('{') {
        let origin = Origin::new(Layer::Flag, "--settings");
        return Some(Source::parse(origin, Format::Settings, settings.clone()));
    }
    // The user named this one, so it may be a pipe.
    let path = files::absolute(&context.cwd, settings);
    let bytes = File::open(&path).and_then(|file| files::read_up_to(file, limits::FILE_BYTES));
    Some(Source::from_bytes(Origin::new(Layer::Flag, path), Format::Settings, bytes))
}
