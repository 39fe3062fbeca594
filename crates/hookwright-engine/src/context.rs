//! Everything that the engine is told about the machine it runs on.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use hookwright_base::directories::Directories;
use hookwright_base::files;

/// Which of a project's own hooks may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    /// Those that the user has approved.
    #[default]
    Approved,
    /// In a project approved before, new and changed ones too, with a notice. For their author.
    Author,
    /// All of them.
    All,
}

/// Where the configuration is, and what hooks inherit.
///
/// The engine never reads the process environment: [`Context::new`] is given one, and derives
/// defaults from it that a host may then change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// The environment that hooks inherit.
    pub env: BTreeMap<OsString, OsString>,
    /// The directory of an event that names none, and the base of relative paths.
    pub cwd: PathBuf,
    /// The project's root.
    pub project: PathBuf,
    /// The user's home directory.
    pub home: PathBuf,
    /// The user's Claude Code directory: `$CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: PathBuf,
    /// The directory of the managed settings.
    pub managed_dir: PathBuf,
    /// Where approvals are kept: `$XDG_DATA_HOME/hookwright`, else `~/.local/share/hookwright`.
    pub data_dir: PathBuf,
    /// Where sessions and logs are kept: `$XDG_STATE_HOME/hookwright`, else `~/.local/state/hookwright`.
    pub state_dir: PathBuf,
    /// More settings, as with Claude Code's `--settings`: a file's path, or JSON.
    pub settings: Option<String>,
    /// Plugins to load by directory, as with Claude Code's `--plugin-dir`.
    pub plugin_dirs: Vec<PathBuf>,
    /// Which of the project's own hooks may run.
    pub trust: Trust,
    pub(crate) known_packages: Option<KnownPackages>,
}

/// The result of searching one project for packages, which the clones of a context share.
#[derive(Clone, Debug)]
pub(crate) struct KnownPackages {
    pub project: PathBuf,
    pub directories: Arc<OnceLock<Vec<PathBuf>>>,
}

impl Context {
    /// The context of a process started in the absolute directory `cwd` with this environment.
    ///
    /// The project is `$CLAUDE_PROJECT_DIR`, else the nearest directory upward that has `.claude`
    /// or `.git`, else `cwd`.
    pub fn new(
        cwd: impl Into<PathBuf>,
        env: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let cwd = cwd.into();
        let env: BTreeMap<_, _> = env.into_iter().map(|(k, v)| (k.into(), v.into())).collect();
        let variable = |name: &str| env.get(OsStr::new(name)).map(OsString::as_os_str);
        let Directories { home, claude, managed, data, state } = Directories::new(&cwd, variable);
        let project = match variable("CLAUDE_PROJECT_DIR") {
            Some(named) if !named.is_empty() => files::absolute(&cwd, named),
            _ => find_project(&cwd, &home),
        };
        Self {
            project,
            config_dir: claude,
            managed_dir: managed,
            data_dir: data,
            state_dir: state,
            settings: None,
            plugin_dirs: Vec::new(),
            trust: Trust::default(),
            known_packages: None,
            home,
            cwd,
            env,
        }
    }

    /// The user's directories, with any change that the host has made to them.
    pub fn directories(&self) -> Directories {
        Directories {
            home: self.home.clone(),
            claude: self.config_dir.clone(),
            managed: self.managed_dir.clone(),
            data: self.data_dir.clone(),
            state: self.state_dir.clone(),
        }
    }

    /// A variable of the inherited environment, if it is set to text.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.env.get(OsStr::new(name))?.to_str()
    }

    /// The project's `.claude` directory, unless that is the user's own.
    pub fn project_config_dir(&self) -> Option<PathBuf> {
        let directory = self.project.join(".claude");
        (!files::is_same(&directory, &self.config_dir)).then_some(directory)
    }

    /// Where Claude Code keeps the project's transcripts.
    pub fn transcript_dir(&self) -> PathBuf {
        let slug =
            self.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.config_dir.join("projects").join(slug)
    }

    /// Whether a path is in the project, and so came with the repository, by name or through a link.
    pub fn is_in_project(&self, path: &Path) -> bool {
        let under = |directory: &Path| {
            path.starts_with(directory)
                || files::real_path(path).starts_with(files::real_path(directory))
        };
        // A project at home or above holds the user's own directory without owning it.
        let holds_users_files = self.config_dir.starts_with(&self.project);
        under(&self.project) && !(holds_users_files && under(&self.config_dir))
    }
}

fn find_project(cwd: &Path, home: &Path) -> PathBuf {
    let is_root = |directory: &&Path| {
        directory.join(".claude").is_dir() && !files::is_same(directory, home)
            || directory.join(".git").exists()
    };
    cwd.ancestors().find(is_root).unwrap_or(cwd).to_owned()
}
