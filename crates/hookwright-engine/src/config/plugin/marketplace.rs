//! A marketplace's catalogue: where its plugins are, and what it adds to them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteVec;
use hookwright_base::{files, text};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::MARKETPLACE;
use crate::config::{Format, Node, Origin, Source};
use crate::event::Event;
use crate::hook::EntryHooks;
use crate::limits;
use hookwright_base::json;

/// The list of plugins in a marketplace's directory.
pub fn read_marketplace(root: &Path) -> Option<Source> {
    super::read_record(root.join(MARKETPLACE))
}

/// The plugins that the marketplace at `root` keeps in its own repository.
pub fn marketplace_plugins(root: &Path) -> Vec<PathBuf> {
    let Some(marketplace) = read_marketplace(root) else { return Vec::new() };
    let base = marketplace.get("metadata").and_then(|metadata| metadata.get("pluginRoot"));
    let entries = marketplace.get("plugins").into_iter().flat_map(Node::items);
    let sources = entries.filter_map(|entry| entry.get("source")?.as_str());
    sources.filter_map(|source| local_plugin(root, base.and_then(Node::as_str), source)).collect()
}

/// The directory that an entry's `source` names, if that is in the marketplace.
fn local_plugin(root: &Path, plugin_root: Option<&str>, source: &str) -> Option<PathBuf> {
    let path = match plugin_root {
        Some(base) if !source.starts_with("./") => files::absolute(&root.join(base), source),
        _ => files::absolute(root, source),
    };
    (path.starts_with(root) && path.is_dir()).then_some(path)
}

/// A marketplace's entries for some of its plugins.
///
/// A public catalogue runs to hundreds of entries and is read before each event. So it is skimmed
/// without positions, and only the entries that are asked for are built.
pub(super) struct Catalogue {
    file: PathBuf,
    root: PathBuf,
    plugin_root: Option<String>,
    entries: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Skimmed<'a> {
    #[serde(borrow)]
    plugins: Vec<&'a RawValue>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct NamedPlugin<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
}

/// What a catalogue says of one plugin.
pub(super) struct Listing {
    /// The plugin's directory, if it is in the marketplace's own.
    pub directory: Option<PathBuf>,
    /// More paths in the plugin that hold skills.
    pub skills: Vec<String>,
    file: PathBuf,
    entry: Value,
}

impl Catalogue {
    /// Reads `file`, whose relative paths start at `root`, for the plugins that are `wanted`.
    pub fn read(file: PathBuf, root: PathBuf, wanted: impl Fn(&str) -> bool) -> Option<Self> {
        let text = files::read(&file, limits::FILE_BYTES).ok()?.into_string_lossy();
        let text = json::mend_surrogates(text::trim(&text));
        let skimmed: Skimmed<'_> = serde_json::from_str(&text).ok()?;
        let mut entries = BTreeMap::new();
        for entry in skimmed.plugins {
            if let Ok(NamedPlugin { name }) = serde_json::from_str(entry.get())
                && wanted(&name)
            {
                entries.entry(name.into_owned()).or_insert(serde_json::from_str(entry.get()).ok()?);
            }
        }
        let plugin_root = skimmed.metadata["pluginRoot"].as_str().map(str::to_owned);
        Some(Self { file, root, plugin_root, entries })
    }

    pub fn listings_with_hooks(&self) -> impl Iterator<Item = Listing> {
        let with_hooks = self.entries.iter().filter(|(_, entry)| entry["hooks"].is_object());
        with_hooks.filter_map(|(name, _)| self.listing(name))
    }

    pub fn listing(&self, name: &str) -> Option<Listing> {
        let entry = self.entries.get(name)?.clone();
        let source = entry["source"].as_str();
        let skills = match &entry["skills"] {
            Value::Array(paths) => paths.as_slice(),
            path => std::slice::from_ref(path),
        };
        Some(Listing {
            directory: source
                .and_then(|source| local_plugin(&self.root, self.plugin_root.as_deref(), source)),
            skills: skills.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            file: self.file.clone(),
            entry,
        })
    }
}

impl Listing {
    /// Why Claude Code does not load the plugin with this entry, if that is so.
    pub fn rejection(&self, has_manifest: bool) -> Option<&'static str> {
        let declares_parts =
            ["hooks", "skills", "commands", "agents"].iter().any(|key| !self.entry[key].is_null());
        if has_manifest && declares_parts && self.entry["strict"] == false {
            return Some("its marketplace entry has `strict: false`, but it also has a manifest");
        }
        if !matches!(self.entry["hooks"], Value::Null | Value::Object(_)) {
            return Some("`hooks` in its marketplace entry must be an object");
        }
        None
    }

    pub fn hooks(&self, has_manifest: bool) -> EntryHooks {
        let names = self.entry["hooks"].as_object().into_iter().flat_map(|hooks| hooks.keys());
        let mut events: Vec<_> = names.filter_map(|name| name.parse().ok()).collect();
        // With no manifest the entry defines the whole plugin, and `hooks/hooks.json` is not read.
        if !has_manifest && !events.is_empty() {
            events = Event::ALL.into();
        }
        EntryHooks { file: self.file.clone(), events }
    }

    /// The hooks that are written in the entry, with their positions in the catalogue.
    pub fn read_hooks(self, origin: Origin) -> Option<Source> {
        self.entry["hooks"].as_object()?;
        let catalogue = super::read_record(self.file.clone())?;
        let entries = catalogue.get("plugins")?.items();
        let name = self.entry["name"].as_str();
        let entry =
            entries.iter().find(|entry| entry.get("name").and_then(Node::as_str) == name)?;
        let root = Some(entry.clone());
        let origin = Origin { path: self.file, ..origin };
        Some(Source::from_root(origin, Format::PluginHooks, catalogue.text, root, Vec::new()))
    }
}
