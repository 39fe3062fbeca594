//! What is known at one point of a command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_base::files;

/// Stands for text that only running the command would tell. No path or argument can hold it.
pub(super) const UNKNOWN: &str = "\0";

/// What a shell, or a program that it starts, knows. Copies share their variables until one is set.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub cwd: PathBuf,
    /// Whether `cwd` depends on where the command started.
    pub is_adrift: bool,
    pub variables: Rc<BTreeMap<Rc<str>, Rc<str>>>,
    /// The arguments of the script being read.
    pub arguments: Rc<[String]>,
    /// The script being read.
    pub file: Option<PathBuf>,
}

impl Scope {
    pub fn new(cwd: &Path, variables: impl Iterator<Item = (String, String)>) -> Self {
        Self {
            cwd: cwd.to_owned(),
            is_adrift: true,
            variables: Rc::new(
                variables.map(|(name, value)| (name.into(), value.into())).collect(),
            ),
            arguments: Rc::default(),
            file: None,
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let argument = || self.arguments.get(name.parse::<usize>().ok()?.checked_sub(1)?);
        self.variables.get(name).map(Rc::as_ref).or_else(|| argument().map(String::as_str))
    }

    pub fn set(&mut self, name: &str, value: impl Into<Rc<str>>) {
        Rc::make_mut(&mut self.variables).insert(name.into(), value.into());
    }

    /// Changes directory. One that cannot be told is most often the project's, found another way.
    pub fn enter(&mut self, directory: &str) {
        if !directory.contains(UNKNOWN) {
            self.cwd = files::absolute(&self.cwd, directory);
            self.is_adrift &= !directory.starts_with('/');
        }
    }
}
