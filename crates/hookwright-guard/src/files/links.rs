//! Protected files that are links, as they are where a dotfiles repository holds the real ones.
//!
//! The rules know a file by where it is used, such as `~/.bashrc`. A call can also reach it by its
//! real path, such as `~/dotfiles/bashrc`, and only the links tell that the two are the same.

use std::fs;
use std::path::Path;

use hookwright_base::secrets::files::{holds_home_credentials, is_home_credential, is_secret_name};

use super::controls::{holds_startup_files, is_startup_path};
use super::hooks::{holds_agent_hooks, is_agent_hook_file};
use super::{Places, Root};
use crate::text::{below, join};

/// How many directories below the home directory are looked into. The deepest protected files are
/// in ones such as `.config/helm/registry`.
const MAX_DEPTH: usize = 3;

/// The directories in a `.claude` whose entries can hold hooks.
const CLAUDE_DIRECTORIES: &[&str] = &["agents", "commands", "hooks", "skills"];

/// A link at a protected place.
#[derive(Debug)]
pub struct Link {
    path: String,
    target: String,
}

impl Link {
    /// The path by which this link leads to the real path `real`, if it does.
    pub fn path_to(&self, real: &str) -> Option<String> {
        match below(real, &self.target)? {
            "" => Some(self.path.clone()),
            rest => Some(join(&self.path, rest)),
        }
    }

    /// The link's own path, if removing `directory` would take its target along.
    pub fn broken_without(&self, directory: &str) -> Option<String> {
        below(&self.target, directory).map(|_| self.path.clone())
    }
}

/// The links that lead to secrets. Even reading their targets is stopped.
pub fn to_secrets(places: &Places) -> Vec<Link> {
    let mut links = Vec::new();
    let is_secret = |path: &str| is_home_credential(path) || is_secret_name(path);
    let search = LinkSearch { is_wanted: &is_secret, leads_on: &holds_home_credentials };
    search.add_links(&places.home.written, "", &mut links);
    add_if_link(join(&places.project.written, ".env"), &mut links);
    links
}

/// The links that lead to start-up files, hooks and the policy. Only changing those is stopped.
pub fn to_controls<'a>(places: &Places, policies: impl Iterator<Item = &'a Path>) -> Vec<Link> {
    let mut links = Vec::new();
    let in_home = LinkSearch {
        is_wanted: &|path| is_startup_path(path) || is_agent_hook_file(&format!("/{path}")),
        leads_on: &|path| holds_startup_files(path) || holds_agent_hooks(path),
    };
    in_home.add_links(&places.home.written, "", &mut links);

    let in_claude =
        LinkSearch { is_wanted: &|_| true, leads_on: &|path| CLAUDE_DIRECTORIES.contains(&path) };
    let of_project = join(&places.project.written, ".claude");
    in_claude.add_links(&places.claude.written, "", &mut links);
    in_claude.add_links(&of_project, "", &mut links);
    add_if_link(of_project, &mut links);
    for policy in policies {
        add_if_link(policy.to_string_lossy().into_owned(), &mut links);
    }
    links
}

/// A search for links. Its tests take a path from where the search starts, in lower case.
struct LinkSearch<'a> {
    is_wanted: &'a dyn Fn(&str) -> bool,
    /// Whether a directory may have a wanted path below it.
    leads_on: &'a dyn Fn(&str) -> bool,
}

impl LinkSearch<'_> {
    /// A listing tells which entries are links, and costs less than a look at each protected name.
    fn add_links(&self, directory: &str, from_start: &str, links: &mut Vec<Link>) {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            let Ok(kind) = entry.file_type() else { continue };
            if kind.is_file() {
                continue;
            }
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let relative = format!("{from_start}{}", name.to_ascii_lowercase());
            let leads_on = (self.leads_on)(&relative);
            if kind.is_symlink() && (leads_on || (self.is_wanted)(&relative)) {
                add_if_link(join(directory, &name), links);
            }
            if leads_on && from_start.matches('/').count() < MAX_DEPTH {
                self.add_links(&join(directory, &name), &format!("{relative}/"), links);
            }
        }
    }
}

fn add_if_link(path: String, links: &mut Vec<Link>) {
    if Path::new(&path).is_symlink() {
        let target = Root::new(&path).real().to_owned();
        links.push(Link { path, target });
    }
}
