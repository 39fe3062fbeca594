//! What the guard is told about its surroundings.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use hookwright_base::directories::Directories;

/// The project, the user and the environment that tool calls run in.
#[derive(Debug, Clone)]
pub struct Context {
    pub(crate) project: PathBuf,
    pub(crate) home: PathBuf,
    /// Where the agent works.
    pub(crate) cwd: PathBuf,
    pub(crate) directories: Directories,
    pub(crate) variables: HashMap<String, String>,
    pub(crate) hook_scripts: HookScripts,
}

/// Where to learn which scripts the hooks run.
#[derive(Clone, Default)]
pub(crate) struct HookScripts(Option<Arc<dyn Fn() -> Vec<PathBuf> + Send + Sync>>);

impl HookScripts {
    pub fn find(&self) -> Vec<PathBuf> {
        self.0.as_ref().map_or_else(Vec::new, |find| find())
    }
}

impl fmt::Debug for HookScripts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("HookScripts").finish_non_exhaustive()
    }
}

impl Context {
    /// `project` and `home` are absolute paths.
    ///
    /// `environment` is the whole environment, less what is not Unicode. It gives values to the
    /// variables in commands, and says where things are through `CLAUDE_CONFIG_DIR`,
    /// `XDG_DATA_HOME`, `XDG_STATE_HOME` and `TMPDIR`.
    pub fn new(
        project: impl Into<PathBuf>,
        home: impl Into<PathBuf>,
        environment: impl IntoIterator<Item = (String, String)>,
    ) -> Context {
        let project = project.into();
        let home = home.into();
        let mut variables: HashMap<_, _> = environment.into_iter().collect();
        // These describe the caller's own shell, not the one that will run the command.
        variables.retain(|name, _| !matches!(name.as_str(), "OLDPWD" | "IFS" | "_"));
        variables.insert("HOME".to_owned(), home.to_string_lossy().into_owned());
        variables.insert("CLAUDE_PROJECT_DIR".to_owned(), project.to_string_lossy().into_owned());
        let directories = Directories::new(&project, |name| variables.get(name).map(OsStr::new));
        let cwd = project.clone();
        Context { project, home, cwd, directories, variables, hook_scripts: HookScripts::default() }
    }

    /// Says where the agent works, so that the policy files on the way down to there count too.
    /// Without this, it works at the project's root.
    #[must_use]
    pub fn working_in(self, cwd: impl Into<PathBuf>) -> Context {
        Context { cwd: cwd.into(), ..self }
    }

    /// Takes the user's directories from a caller that has worked them out already. Without this,
    /// a relative `CLAUDE_CONFIG_DIR` is taken to start at the project.
    #[must_use]
    pub fn with_directories(self, directories: Directories) -> Context {
        Context { directories, ..self }
    }

    /// Protects the scripts that hooks run, wherever they are, as the settings are protected.
    ///
    /// `find` gives their absolute paths. A guard calls it once, when a call first changes a file.
    #[must_use]
    pub fn with_hook_scripts(
        self,
        find: impl Fn() -> Vec<PathBuf> + Send + Sync + 'static,
    ) -> Context {
        Context { hook_scripts: HookScripts(Some(Arc::new(find))), ..self }
    }

    /// Whether an absolute path names a file of secrets, or a directory of credentials.
    pub fn is_secret(&self, path: &str) -> bool {
        crate::files::is_secret(path, &crate::files::Places::new(self))
    }

    /// Every place where a policy file would count, in order.
    pub fn policy_places(&self) -> Vec<PathBuf> {
        crate::policy::places_to_look(self).into_iter().map(|(_, path)| path).collect()
    }

    /// The user's policy file, which need not exist.
    pub fn user_policy(&self) -> PathBuf {
        self.directories.claude.join("hookwright.toml")
    }

    /// The project's policy file, which need not exist.
    pub fn project_policy(&self) -> PathBuf {
        self.project.join(".claude/hookwright.toml")
    }
}
