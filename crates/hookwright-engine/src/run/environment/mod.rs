//! The variables that a hook runs with.

mod scrub;

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr};
use std::sync::Arc;

use hookwright_base::sys::file::name_from_bytes;

use crate::Context;
use crate::config::{Config, Layer, Origin, global_env};

/// Counts how many hooks deep a process is.
pub(crate) const DEPTH: &str = "HOOKWRIGHT_DEPTH";

/// Asks that no program of a hook gets credentials. A project can set it, but not take it back.
const SCRUB: &str = "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB";

/// Set for some hooks only, so an outer agent's must not show through; and the agent's own login.
const NOT_INHERITED: [&str; 4] =
    ["CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_ENV_FILE", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// A hook's environment: the inherited one, the settings' `env` and the protocol's own variables.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Environment {
    /// `NAME=value` entries that all hooks share.
    shared: Arc<[CString]>,
    /// Entries that outrank those.
    own: Vec<CString>,
    /// Credentials that no program gets. The engine still has them for its own requests.
    scrubbed: Arc<[CString]>,
}

impl Environment {
    /// What every hook of a configuration starts from.
    pub(crate) fn new(context: &Context, config: &Config) -> Self {
        let global = global_env(context);
        let mut variables = BTreeMap::<&OsStr, &OsStr>::new();
        variables.extend(context.env.iter().map(|(name, value)| (&**name, &**value)));
        for (name, value) in global.iter().chain(config.env()) {
            variables.insert(name.as_ref(), value.as_ref());
        }
        variables.retain(|name, _| {
            !name.as_encoded_bytes().starts_with(b"OTEL_")
                && NOT_INHERITED.iter().all(|withheld| name != withheld)
        });
        let is_scrubbing = config.policy.is_on(SCRUB, context)
            || config.env().get(SCRUB).is_some_and(|value| value == "1");
        let (scrubbed, passed): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|(name, value)| {
                is_scrubbing
                    && scrub::is_scrubbed(&name.to_string_lossy(), &value.to_string_lossy())
            });
        let mut env = Self::from_iter(passed);
        env.scrubbed = Self::from_iter(scrubbed).shared;
        env.set("CLAUDE_PROJECT_DIR", &context.project);
        env.set("CLAUDECODE", "1");
        env.set(DEPTH, (depth(context) + 1).to_string());
        env
    }

    /// Adds the variables of the plugin or skill that a file belongs to.
    pub(crate) fn add_owner(&mut self, origin: &Origin) {
        if let Some(plugin) = &origin.plugin {
            self.set("CLAUDE_PLUGIN_ROOT", &plugin.root);
            self.set("CLAUDE_PLUGIN_DATA", &plugin.data_dir);
            for (key, value) in &plugin.options {
                let key = key.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase();
                self.set(&format!("CLAUDE_PLUGIN_OPTION_{key}"), value);
            }
        } else if let (Layer::Skill, Some(directory)) = (origin.layer, origin.path.parent()) {
            self.set("CLAUDE_PLUGIN_ROOT", directory);
        }
    }

    /// The environment less what [`add_owner`](Self::add_owner) added.
    pub(crate) fn without_owner(&self) -> Self {
        let own = self.own.iter().filter(|entry| !entry.to_bytes().starts_with(b"CLAUDE_PLUGIN_"));
        Self {
            shared: self.shared.clone(),
            scrubbed: self.scrubbed.clone(),
            own: own.cloned().collect(),
        }
    }

    /// Sets a variable, unless no process could have it.
    pub(crate) fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.own.retain(|entry| value_in(entry, name.as_bytes()).is_none());
        self.own.extend(entry(name.as_ref(), value.as_ref()));
    }

    /// A variable's value, as a program of the hook finds it.
    pub fn get_os(&self, name: &str) -> Option<&OsStr> {
        self.own.iter().chain(&*self.shared).find_map(|entry| value_in(entry, name.as_bytes()))
    }

    /// A variable's value, if it is text. This also finds a credential that programs do not get.
    pub fn get(&self, name: &str) -> Option<&str> {
        let scrubbed = || self.scrubbed.iter().find_map(|entry| value_in(entry, name.as_bytes()));
        self.get_os(name).or_else(scrubbed)?.to_str()
    }

    /// Every name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.entries().filter_map(|entry| {
            let name = name_in(entry);
            Some((name_from_bytes(name), value_in(entry, name)?))
        })
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &CStr> {
        let is_outranked = |name| self.own.iter().any(|own| value_in(own, name).is_some());
        let shared = self.shared.iter().filter(move |entry| !is_outranked(name_in(entry)));
        shared.chain(&self.own).map(CString::as_c_str)
    }
}

impl<N: AsRef<OsStr>, V: AsRef<OsStr>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        let entries =
            variables.into_iter().filter_map(|(name, value)| entry(name.as_ref(), value.as_ref()));
        Self { shared: entries.collect(), ..Self::default() }
    }
}

/// Shows names only, since values may be secrets.
impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.iter().map(|(name, _)| name)).finish()
    }
}

/// How many hooks deep this process is.
pub(crate) fn depth(context: &Context) -> u32 {
    context.var(DEPTH).and_then(|depth| depth.parse::<u16>().ok()).unwrap_or(0).into()
}

fn entry(name: &OsStr, value: &OsStr) -> Option<CString> {
    if name.is_empty() || name.as_encoded_bytes().contains(&b'=') {
        return None;
    }
    CString::new([name.as_encoded_bytes(), b"=", value.as_encoded_bytes()].concat()).ok()
}

fn name_in(entry: &CStr) -> &[u8] {
    entry.to_bytes().split(|&byte| byte == b'=').next().unwrap_or_default()
}

fn value_in<'a>(entry: &'a CStr, name: &[u8]) -> Option<&'a OsStr> {
    entry.to_bytes().strip_prefix(name)?.strip_prefix(b"=").map(name_from_bytes)
}
