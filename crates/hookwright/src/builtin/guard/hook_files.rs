//! The files that hooks come from or run, and that the guard cannot know by their place.

use std::path::{Path, PathBuf};

use hookwright_engine::Context;
use hookwright_engine::config::{
    Config, Format, Origin, Source, settings_files, skills_directory_plugins,
};
use hookwright_engine::trust::scripts::{self, Finder};

use crate::program::PROGRAM;

/// The scripts that the settings run as hooks, and the files of plugins that are used in place.
pub fn find(context: &Context) -> Vec<PathBuf> {
    let mut paths = scripts::named_in_settings(context);
    if may_have_live_plugins(context) {
        paths.extend(of_live_plugins(context));
    }
    paths
}

/// Most people have only installed copies, and need not wait for those to be loaded.
fn may_have_live_plugins(context: &Context) -> bool {
    let has_plugin = |claude: &Path| {
        skills_directory_plugins(claude).iter().any(|folder| !folder.ends_with(PROGRAM))
    };
    let has_marketplace = |(layer, path)| {
        let source = Source::read(Origin::new(layer, path), Format::Settings);
        source.is_some_and(|source| source.get("extraKnownMarketplaces").is_some())
    };
    has_plugin(&context.config_dir)
        || has_plugin(&context.project.join(".claude"))
        || settings_files(context).into_iter().any(has_marketplace)
}

/// The hook files, scripts and mods of the plugins under `skills` or in a directory marketplace,
/// with all that they import.
fn of_live_plugins(context: &Context) -> Vec<PathBuf> {
    let installed = context.config_dir.join("plugins");
    let mut paths = Vec::new();
    for source in Config::load(context).sources() {
        let origin = &source.origin;
        if origin.plugin.as_ref().is_none_or(|plugin| plugin.root.starts_with(&installed)) {
            continue;
        }
        paths.push(origin.path.clone());
        let finder = Finder::new(context).only_loaded().owner(origin);
        let mut found: Vec<_> = source.hooks.iter().map(|hook| finder.hook(hook)).collect();
        for (module, _) in source.modules() {
            found.push(finder.command("node", Some(&[module.to_string_lossy().into_owned()])));
        }
        paths.extend(found.into_iter().flat_map(|found| found.scripts).map(|script| script.path));
    }
    paths
}
