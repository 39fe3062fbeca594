//! Putting the mod where Claude Code loads it, and taking it away again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use hookwright_base::{files, sys};
use hookwright_engine::Context;
use hookwright_engine::config::{Config, Layer, Node};
use serde_json::{Value, json};

use crate::{json_edit, program};

pub const NAME: &str = "hookwright";
const MARKETPLACE: &str = "hookwright-managed";
const DESCRIPTION: &str =
    "Puts hookwright in charge of hooks. `hookwright uninstall claude` removes it.";
const MANIFEST: &str = ".claude-plugin/plugin.json";
const FACTS_FILE: &str = "hooks/facts.js";
const PROGRAM_LINE: &str = "export const program = ";
/// The setting that orders mods. Ours can refuse only the plugins that load after it.
const ORDER: &str = "prependPlugins";
/// The client's own protection for managed settings, which loads only if an order that is given
/// names it.
const CLIENT_GUARD: &str = "sec-default@builtin";

/// For whom the mod is installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// For this user, as a folder among their skills.
    User,
    /// For everyone on the machine, from a marketplace that the managed settings name.
    Managed,
}

impl Route {
    /// The client's name for the plugin.
    pub fn plugin_id(self) -> String {
        match self {
            Self::User => format!("{NAME}@skills-dir"),
            Self::Managed => format!("{NAME}@{MARKETPLACE}"),
        }
    }

    /// The command that installs it.
    pub fn command(self) -> &'static str {
        match self {
            Self::User => "hookwright install claude",
            Self::Managed => "sudo hookwright install claude --scope managed",
        }
    }

    /// The folder that holds nothing but what was installed.
    pub fn directory(self, context: &Context) -> PathBuf {
        match self {
            Self::User => context.config_dir.join("skills").join(NAME),
            Self::Managed => context.managed_dir.join(MARKETPLACE),
        }
    }

    fn plugin_root(self, context: &Context) -> PathBuf {
        match self {
            Self::User => self.directory(context),
            Self::Managed => self.directory(context).join(NAME),
        }
    }

    pub fn is_installed(self, context: &Context) -> bool {
        self.plugin_root(context).join(FACTS_FILE).is_file()
    }

    /// Whether the mod is as this release writes it, wherever it looks for the program.
    pub fn is_intact(self, context: &Context) -> bool {
        let root = self.plugin_root(context);
        let has = |(name, text): &(&str, String)| {
            fs::read_to_string(root.join(name)).is_ok_and(|found| found == *text)
        };
        let has_program = self.program(context).is_some();
        let is_enabled = match self {
            Self::User => is_in_order(context),
            Self::Managed => drop_in(context).is_file(),
        };
        fixed_files().iter().all(has) && has_program && is_enabled
    }

    /// The program that the installed mod starts.
    pub fn program(self, context: &Context) -> Option<PathBuf> {
        let text = fs::read_to_string(self.plugin_root(context).join(FACTS_FILE)).ok()?;
        let literal = text.split_once(PROGRAM_LINE)?.1.strip_suffix(";\n")?;
        let path: PathBuf = serde_json::from_str(literal).ok()?;
        (facts(&path) == text).then_some(path)
    }

    /// Installs the mod, and says whether that changed anything.
    pub fn install(self, context: &Context) -> Result<bool> {
        let root = self.plugin_root(context);
        let is_vacant = files::sorted_entries(&root).is_empty();
        ensure!(
            is_vacant || is_ours(&root),
            "{} is there already, and is not hookwright's mod",
            root.display()
        );
        let mut changed = false;
        // The manifest comes first, so that an install that is cut short can be repeated.
        for (name, text) in fixed_files() {
            changed |= self.write(&root.join(name), &text)?;
        }
        let facts = facts(&program::lasting_path(context)?);
        changed |= self.write(&root.join(FACTS_FILE), &facts)?;
        changed |= match self {
            Self::User => put_first_in_order(context)?,
            Self::Managed => self.enable_for_everyone(context)?,
        };
        Ok(changed)
    }

    /// Removes all that `install` or the client wrote for the mod, and says whether there was any.
    pub fn uninstall(self, context: &Context) -> Result<bool> {
        let mut changed = match self {
            Self::User => take_out_of_order(context)?,
            Self::Managed => remove(&drop_in(context), &context.managed_dir)?,
        };
        if is_ours(&self.plugin_root(context)) {
            let base = if self == Self::User { &context.config_dir } else { &context.managed_dir };
            changed |= remove(&self.directory(context), base)?;
        }
        let data = format!("plugins/data/{}", self.plugin_id().replace('@', "-"));
        remove(&context.config_dir.join(data), &context.config_dir)?;
        // An empty managed directory is what a machine without managed settings has too.
        if self == Self::Managed {
            let _ = fs::remove_dir(&context.managed_dir);
        }
        Ok(changed)
    }

    fn enable_for_everyone(self, context: &Context) -> Result<bool> {
        let directory = self.directory(context);
        let marketplace = json!({
            "name": MARKETPLACE,
            "owner": {"name": NAME},
            "plugins": [{"name": NAME, "source": format!("./{NAME}"), "description": DESCRIPTION}],
        });
        let path = drop_in(context);
        let mut order = vec![self.plugin_id()];
        // An administrator who has given an order has decided on the client's guard already.
        let has_order = Config::load(context).sources().iter().any(|source| {
            source.origin.layer == Layer::Managed
                && source.origin.path != path
                && source.get(ORDER).is_some()
        });
        if !has_order {
            order.push(CLIENT_GUARD.into());
        }
        let source = json!({"source": "directory", "path": directory.to_string_lossy()});
        let settings = json!({
            "extraKnownMarketplaces": {MARKETPLACE: {"source": source}},
            "enabledPlugins": {self.plugin_id(): true},
            ORDER: order,
        });
        let listing = directory.join(".claude-plugin/marketplace.json");
        Ok(self.write(&listing, &pretty(&marketplace))? | self.write(&path, &pretty(&settings))?)
    }

    /// Writes a file unless it has this text already, and says whether it did.
    fn write(self, path: &Path, text: &str) -> Result<bool> {
        if fs::read_to_string(path).is_ok_and(|found| found == text) {
            return Ok(false);
        }
        let write = || {
            let missing: Vec<_> = path.ancestors().skip(1).take_while(|up| !up.exists()).collect();
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            files::replace(path, text.as_bytes())?;
            // Every user must be able to read what is managed, whatever root's umask is.
            if self == Self::Managed {
                for directory in missing {
                    sys::file::set_mode(directory, 0o755)?;
                }
                sys::file::set_mode(path, 0o644)?;
            }
            std::io::Result::Ok(true)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// The plugin's files that are the same on every machine.
///
/// `hooks.json` also has a plain hook, which speaks up in a client that does not run the mod. It is
/// in exec form so that `CLAUDE_CODE_SHELL_PREFIX` does not see it. It starts with `nice` because a
/// client that knows no `args` runs the program alone, and a shell would then run its input.
fn fixed_files() -> [(&'static str, String); 3] {
    let manifest = json!({"name": NAME, "description": DESCRIPTION});
    [
        (MANIFEST, pretty(&manifest)),
        ("hooks/hooks.json", include_str!("plugin/hooks.json").into()),
        ("hooks/register.js", include_str!("plugin/register.js").into()),
    ]
}

/// The module that `plugin/facts.d.ts` declares.
fn facts(program: &Path) -> String {
    format!("{PROGRAM_LINE}{};\n", json!(program.to_string_lossy()))
}

fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}

/// Whether a folder holds our mod, and not a skill or plugin of the user's with the same name.
fn is_ours(root: &Path) -> bool {
    let manifest = fs::read_to_string(root.join(MANIFEST)).unwrap_or_default();
    root.join(FACTS_FILE).is_file() || manifest.contains(DESCRIPTION)
}

fn drop_in(context: &Context) -> PathBuf {
    context.managed_dir.join("managed-settings.d/10-hookwright-mod.json")
}

/// Removes a file or a folder, and the folders below `base` that this leaves empty.
fn remove(path: &Path, base: &Path) -> Result<bool> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    match removed {
        Err(error) if files::is_absent(&error) => return Ok(false),
        other => other.with_context(|| format!("cannot remove {}", path.display()))?,
    }
    for parent in path.ancestors().skip(1).take_while(|parent| *parent != base) {
        if fs::remove_dir(parent).is_err() {
            break;
        }
    }
    Ok(true)
}

fn user_settings(context: &Context) -> PathBuf {
    context.config_dir.join("settings.json")
}

fn order_in(list: Option<&Node>) -> Vec<String> {
    list.into_iter().flat_map(Node::texts).map(str::to_owned).collect()
}

fn is_in_order(context: &Context) -> bool {
    let config = Config::load(context);
    let users = config.sources().iter().find(|source| source.origin.layer == Layer::User);
    order_in(users.and_then(|source| source.get(ORDER))).contains(&Route::User.plugin_id())
}

fn put_first_in_order(context: &Context) -> Result<bool> {
    let id = Route::User.plugin_id();
    let change = json_edit::edit(&user_settings(context), context, |document| {
        let mut order = order_in(document.get(&[ORDER]));
        if order.contains(&id) {
            return Ok(());
        }
        order.insert(0, id.clone());
        document.set(&[ORDER], &json!(order))
    })?;
    Ok(!change.is_empty())
}

fn take_out_of_order(context: &Context) -> Result<bool> {
    let id = Route::User.plugin_id();
    let change = json_edit::edit(&user_settings(context), context, |document| {
        let mut order = order_in(document.get(&[ORDER]));
        if !order.contains(&id) {
            return Ok(());
        }
        order.retain(|other| *other != id);
        if order.is_empty() {
            document.remove(&[ORDER])
        } else {
            document.set(&[ORDER], &json!(order))
        }
    })?;
    Ok(!change.is_empty())
}
