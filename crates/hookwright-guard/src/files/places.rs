//! The directories that the rules speak of.

use std::path::Path;
use std::sync::OnceLock;

use hookwright_base::secrets::files::is_home_credential;

use super::links::Link;
use super::{Disk, LastLink, normalize};
use crate::Context;
use crate::budget::Budget;
use crate::text::{below, join};

const TEMPORARY: &[&str] = &[
    "/tmp",
    "/var/tmp",
    "/dev/shm",
    "/var/folders",
    "/private/tmp",
    "/private/var/tmp",
    "/private/var/folders",
];

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "bin", "boot", "dev", "etc", "lib", "lib32", "lib64", "libx32", "nix", "opt", "private", "proc",
    "root", "run", "sbin", "snap", "sys", "usr", "var", "Applications", "Library", "System",
];

/// The directories under the home directory whose contents can be fetched or built again.
const CACHES: &[&str] = &[
    ".bun/install/cache",
    ".cache",
    ".cargo/registry",
    ".gradle/caches",
    ".local/share/pnpm/store",
    ".m2/repository",
    ".npm",
    ".pnpm-store",
    ".yarn/berry/cache",
    ".yarn/cache",
    "Library/Caches",
    "Library/Developer/Xcode/DerivedData",
    "go/pkg/mod",
];

/// The variables that move an agent's directory, where it then is, and its usual name.
const MOVING: &[(&str, &str, &str)] = &[
    ("CODEX_HOME", "", "/.codex/"),
    ("COPILOT_HOME", "", "/.copilot/"),
    ("OPENCODE_CONFIG_DIR", "", "/.opencode/"),
    ("XDG_CONFIG_HOME", "opencode", "/.opencode/"),
];

/// A directory as it was given and, found on first use, without links.
#[derive(Debug)]
pub struct Root {
    pub written: String,
    real: OnceLock<String>,
}

impl Root {
    pub fn new(path: impl AsRef<Path>) -> Root {
        Root { written: normalize(&path.as_ref().to_string_lossy()), real: OnceLock::new() }
    }

    pub fn real(&self) -> &str {
        self.real
            .get_or_init(|| Disk::new(&Budget::default()).resolve(&self.written, LastLink::Follow))
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.written).chain(std::iter::once_with(|| self.real()))
    }

    /// The rest of `path` if it is this directory or below it.
    pub fn holds<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.spellings().find_map(|root| below(path, root))
    }

    /// Whether this is `directory` or below it.
    pub fn is_inside(&self, directory: &str) -> bool {
        self.spellings().any(|root| below(root, directory).is_some())
    }
}

/// How freely a path may be changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    /// In the project, or elsewhere in a worktree of its repository.
    Project,
    /// In a temporary directory or a cache, or among the agent's own notes.
    Temporary,
    /// A device, or a file of the operating system.
    System,
    /// Anywhere else, as in the home directory.
    Elsewhere,
    /// It cannot be worked out.
    Unknown,
}

#[derive(Debug)]
pub struct Places {
    pub project: Root,
    pub home: Root,
    pub claude: Root,
    pub managed: Root,
    /// Where hookwright keeps approvals and state.
    pub own: [Root; 2],
    /// The directories of other agents that a variable has moved, each with its usual name.
    pub moved: Vec<(Root, &'static str)>,
    temporary: Option<Root>,
    /// The directory for caches, if a variable has moved it.
    cache: Option<Root>,
    /// The settings files, and the scripts that they run as hooks.
    pub hook_files: OnceLock<Vec<String>>,
    pub links_to_secrets: OnceLock<Vec<Link>>,
    pub links_to_controls: OnceLock<Vec<Link>>,
}

impl Places {
    pub fn new(context: &Context) -> Places {
        let named = |variable| context.variables.get(variable).filter(|path| path.starts_with('/'));
        let moved = MOVING.iter().filter_map(|&(variable, inner, usual)| {
            Some((Root::new(join(named(variable)?, inner)), usual))
        });
        Places {
            project: Root::new(&context.project),
            home: Root::new(&context.home),
            claude: Root::new(&context.directories.claude),
            managed: Root::new(&context.directories.managed),
            own: [Root::new(&context.directories.data), Root::new(&context.directories.state)],
            moved: moved.collect(),
            temporary: named("TMPDIR").map(Root::new).filter(|root| root.written != "/"),
            cache: named("XDG_CACHE_HOME").map(Root::new),
            hook_files: OnceLock::new(),
            links_to_secrets: OnceLock::new(),
            links_to_controls: OnceLock::new(),
        }
    }

    pub fn expand_tilde(&self, path: &str) -> String {
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => [&self.home.written, rest].concat(),
            None => path.to_owned(),
        }
    }

    /// Whether a real path is one that gets rewritten in the ordinary course of work: a log, a
    /// program's settings or cache, or a file of another repository.
    pub fn is_working_file(&self, path: &str) -> bool {
        let is_programs = |rest| {
            [".cache", ".config", ".local"].iter().any(|directory| below(rest, directory).is_some())
        };
        let is_below_home = |directory: &&Path| !self.home.is_inside(&directory.to_string_lossy());
        path.ends_with(".log")
            || self.home.holds(path).is_some_and(is_programs)
            || self.claude.holds(path).is_some()
            || Path::new(path)
                .ancestors()
                .skip(1)
                .take_while(is_below_home)
                .any(|directory| directory.join(".git").exists())
    }

    /// Whether a real path is in a cache, and not in a project that lies in one.
    pub fn is_cache(&self, path: &str) -> bool {
        self.in_cache(path).is_some() && self.zone(path) == Zone::Temporary
    }

    /// The rest of a real path that is a cache or is in one. A few credentials are kept there too.
    fn in_cache<'p>(&self, path: &'p str) -> Option<&'p str> {
        let in_home = self.home.holds(path);
        let usual = in_home.and_then(|rest| CACHES.iter().find_map(|cache| below(rest, cache)));
        let moved = self.cache.as_ref().filter(|root| !self.home.is_inside(&root.written));
        let rest = usual.or_else(|| moved?.holds(path))?;
        if in_home.is_some_and(is_home_credential) { None } else { Some(rest) }
    }

    /// The zone of a real path. The nearest directory decides, so a project may be in `/tmp`.
    pub fn zone(&self, path: &str) -> Zone {
        let Some(absolute) = path.strip_prefix('/') else { return Zone::Unknown };
        let (top, in_top) = absolute.split_once('/').unwrap_or((absolute, ""));
        let is_system = SYSTEM.contains(&top) || in_top.is_empty();
        let fixed = TEMPORARY.iter().find_map(|root| below(path, root));
        let chosen = self.temporary.as_ref().and_then(|root| root.holds(path));
        let inside = |rest: &&str| !rest.is_empty();
        let candidates = [
            (self.project.holds(path), Zone::Project),
            (self.home.holds(path), Zone::Elsewhere),
            (fixed.filter(inside), Zone::Temporary),
            (chosen.filter(inside), Zone::Temporary),
            (self.in_cache(path), Zone::Temporary),
            (self.claude.holds(path).and_then(in_agent_notes), Zone::Temporary),
            (is_system.then_some(in_top), Zone::System),
        ];
        let found = candidates.into_iter().filter_map(|(rest, zone)| Some((rest?.len(), zone)));
        found.min_by_key(|(distance, _)| *distance).map_or(Zone::Elsewhere, |(_, zone)| zone)
    }
}

/// Claude Code has the agent keep its plans and its memory in the configuration directory.
fn in_agent_notes(path: &str) -> Option<&str> {
    match path.split_once('/')? {
        ("plans" | "agent-memory", rest) => Some(rest),
        ("projects", rest) => rest.split_once('/')?.1.strip_prefix("memory/"),
        _ => None,
    }
}

/// Whether a path is under one of the usual temporary directories, on whatever machine.
pub fn is_temporary(path: &str) -> bool {
    TEMPORARY.iter().any(|root| below(path, root).is_some())
}

/// Whether writing to a path only passes data on.
pub fn is_stream(path: &str) -> bool {
    let device = path.strip_prefix("/dev/").or_else(|| path.strip_prefix("/proc/self/"));
    let name = device.and_then(|device| device.split('/').next()).unwrap_or_default();
    matches!(
        name,
        "null"
            | "zero"
            | "full"
            | "random"
            | "urandom"
            | "stdin"
            | "stdout"
            | "stderr"
            | "tty"
            | "fd"
            | "pts"
            | "tcp"
            | "udp"
    )
}

/// Dependencies and build output are removed and made again as a matter of course.
pub fn is_built(path: &str) -> bool {
    path.split('/').any(|name| matches!(name, "node_modules" | "target" | ".venv"))
}
