//! What the guard is told about its surroundings.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// The project, the user and the environment that tool calls run in.
#[derive(Debug, Clone)]
pub struct Context {
    pub(crate) project: PathBuf,
    pub(crate) home: PathBuf,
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
        let (project, home) = (project.into(), home.into());
        let mut variables: HashMap<_, _> = environment.into_iter().collect();
        // These describe the caller's own shell, not the one that will run the command.
        variables.retain(|name, _| !matches!(name.as_str(), "OLDPWD" | "IFS" | "_"));
        variables.insert("HOME".to_owned(), home.to_string_lossy().into_owned());
        variables.insert("CLAUDE_PROJECT_DIR".to_owned(), project.to_string_lossy().into_owned());
        Context { project, home, variables, hook_scripts: HookScripts::default() }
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

    /// The user's policy file, which need not exist.
    pub fn user_policy(&self) -> PathBuf {
        self.claude_directory().join("hookwright.toml")
    }

    /// The project's policy file, which need not exist.
    pub fn project_policy(&self) -> PathBuf {
        self.project.join(".claude/hookwright.toml")
    }

    pub(crate) fn claude_directory(&self) -> PathBuf {
        self.directory("CLAUDE_CONFIG_DIR", ".claude")
    }

    /// The directory that a variable names, else `default` under the home directory.
    pub(crate) fn directory(&self, variable: &str, default: &str) -> PathBuf {
        let value = self.variables.get(variable).filter(|value| !value.is_empty());
        self.home.join(value.map_or(default, String::as_str))
    }
}
