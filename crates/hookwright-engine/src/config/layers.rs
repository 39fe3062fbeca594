//! Finds the settings files.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::{Format, Layer, Origin, Source};
use crate::{Context, limits};
use hookwright_base::{files, text};

/// The settings files that count if they exist, in order. `--settings` is not among them.
pub fn settings_files(context: &Context) -> Vec<(Layer, PathBuf)> {
    let mut paths = vec![(Layer::User, context.config_dir.join("settings.json"))];
    if let Some(directory) = context.project_config_dir() {
        paths.push((Layer::Project, directory.join("settings.json")));
    }
    paths.push((Layer::Local, context.project.join(".claude/settings.local.json")));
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
