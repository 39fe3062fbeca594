//! The plugins that a repository holds: itself, or those that its marketplace lists.

use std::path::{Path, PathBuf};

use super::{Format, Layer, Node, Origin, Source};
use hookwright_base::files;

/// Whether a directory is the root of a plugin.
pub fn is_plugin(directory: &Path) -> bool {
    let has = |name| directory.join(name).exists();
    // A manifest is optional, but Gemini's extensions keep their hooks under the same name.
    has(".claude-plugin/plugin.json")
        || has("hooks/hooks.json")
            && !has("gemini-extension.json")
            && !directory.ends_with(".claude")
}

/// The list of plugins in a marketplace's directory.
pub fn read_marketplace(root: &Path) -> Option<Source> {
    let path = root.join(".claude-plugin/marketplace.json");
    Source::read(Origin::new(Layer::Plugin, path), Format::Data)
}

/// The plugins that the marketplace at `root` keeps in its own repository.
pub fn marketplace_plugins(root: &Path) -> Vec<PathBuf> {
    let Some(marketplace) = read_marketplace(root) else { return Vec::new() };
    let base = marketplace.get("metadata").and_then(|it| it.get("pluginRoot")?.as_str());
    let locate = |plugin: &Node| {
        let source = plugin.get("source")?.as_str()?;
        let base = base.filter(|_| !source.starts_with("./")).unwrap_or_default();
        let path = files::absolute(&root.join(base), source);
        (path.starts_with(root) && path.is_dir()).then_some(path)
    };
    marketplace.get("plugins").into_iter().flat_map(Node::items).filter_map(locate).collect()
}
