//! The rules for one access to one path.

use std::iter;
use std::path::Path;

use super::places::{is_built, is_stream};
use super::{
    Access, Entry, LastLink, Zone, controls, hooks, links, normalize, read_text, without_everything,
};
use crate::Rule;
use crate::budget::{LOOKUP, STEP};
use crate::effects::FileAccess;
use crate::judge::Judge;
use crate::objection::Ground;
use crate::text::{DEEP, below, file_name, has_marks, is_everything, is_unknown, join, parent};

/// An access, with its path in each of the forms that the rules look at.
pub(super) struct AccessTarget<'a> {
    pub access: Access,
    /// As it was written, but absolute.
    pub written: &'a str,
    /// Without links.
    pub real: &'a str,
    /// The paths that lead to the real one through links: the written one, and protected ones.
    pub other_names: &'a [String],
    pub zone: Zone,
}

impl AccessTarget<'_> {
    /// A link and what it leads to are both protected by their names.
    fn forms(&self) -> impl Iterator<Item = &str> {
        self.other_names.iter().map(String::as_str).chain(iter::once(self.real))
    }

    pub fn is(&self, test: impl Fn(&str) -> bool) -> bool {
        self.forms().any(test)
    }

    /// The directory that it is or empties.
    pub fn whole(&self) -> &str {
        without_everything(self.real)
    }
}

impl Judge<'_> {
    pub(super) fn judge_path(&mut self, access: Access, path: &str) {
        if !self.budget.spend(STEP + path.len()) {
            return;
        }
        let unlinks = matches!(access, Access::Delete | Access::Move);
        let real = self.disk.resolve(path, if unlinks { LastLink::Keep } else { LastLink::Follow });
        if is_stream(&real) && !unlinks && access != Access::Chmod {
            return;
        }
        let written = normalize(path);
        let zone = if access.changes() { self.zone(&real) } else { Zone::Unknown };
        let other_names = self.other_names(access, path, &real);
        let target = AccessTarget {
            access,
            written: &written,
            real: &real,
            other_names: &other_names,
            zone,
        };
        if access.changes() {
            self.history.has_acted |= !access.destroys();
            self.destruction(&target);
            self.controls(&target);
        }
        self.secrets(&target);
        self.effects.files.push(FileAccess { access, zone, real, other_names, site: self.site() });
    }

    /// The paths other than `real` by which a file is known: `path` as it is written, and the
    /// protected paths that are links to it.
    pub(super) fn other_names(&self, access: Access, path: &str, real: &str) -> Vec<String> {
        let places = &self.guard.places;
        let to_secrets = places.links_to_secrets.get_or_init(|| links::to_secrets(places));
        let to_controls: &[_] = if access.changes() {
            let policies = self.guard.policy.files();
            places.links_to_controls.get_or_init(|| links::to_controls(places, policies))
        } else {
            &[]
        };
        self.budget.spend(to_secrets.len() + to_controls.len());
        let mut names = vec![normalize(path)];
        for link in to_secrets.iter().chain(to_controls) {
            names.extend(link.path_to(real));
            if access.removes() {
                names.extend(link.broken_without(without_everything(real)));
            }
        }
        names.dedup();
        names.retain(|name| name != real);
        names
    }

    /// For the policy's patterns, the project's own path of a file in the call's worktree.
    pub(crate) fn as_in_project(&self, path: &str) -> Option<String> {
        if self.guard.policy.sources.is_empty() {
            return None;
        }
        let rest = below(path, self.worktree()?)?;
        Some(normalize(&join(&self.guard.places.project.written, rest)))
    }

    pub(super) fn breach(&mut self, rule: Rule, target: &AccessTarget, why: &str) {
        let deed = format!("would {} {}, {why}", target.access.verb(), target.real);
        self.object_to_path(rule, Some(target.real), &deed);
    }

    pub fn zone(&self, real: &str) -> Zone {
        match self.guard.places.zone(real) {
            Zone::Elsewhere | Zone::System if self.other_worktree(real).is_some() => Zone::Project,
            Zone::Elsewhere if self.is_in_enclosing_checkout(real) => Zone::Project,
            zone => zone,
        }
    }

    /// A linked worktree has a `.git` file that points into the project's own `.git`.
    fn worktree(&self) -> Option<&str> {
        let find = || {
            let start = Path::new(&self.start).canonicalize().ok()?;
            let root = start.ancestors().find(|directory| directory.join(".git").exists())?;
            let pointer = read_text(&root.join(".git")).ok()?;
            let git = root.join(pointer.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
            let is_ours = git.starts_with(Path::new(self.guard.places.project.real()).join(".git"));
            is_ours.then(|| root.to_string_lossy().into_owned())
        };
        self.history.worktree.get_or_init(find).as_deref()
    }

    /// Whether removing a path in the project would remove all of it.
    fn is_project_root(&self, path: &str) -> bool {
        let path = without_everything(path);
        let project = &self.guard.places.project;
        if project.holds(path).is_some() || self.new_worktree(path).is_some() {
            return project.is_inside(path);
        }
        project.is_inside(path) || self.other_worktree(path).as_deref() == Some(path)
    }

    /// Starting an agent in the home directory does not make `Documents` its own to remove.
    fn is_in_home_itself(&mut self, path: &str) -> bool {
        self.guard.places.home.holds(parent(path)) == Some("")
            && self.disk.entry(path) == Entry::Directory
    }

    /// The rules about losing files.
    fn destruction(&mut self, target: &AccessTarget) {
        let AccessTarget { access, real, zone, .. } = *target;
        let in_project = zone == Zone::Project;
        // Unknown text may be empty, as in `rm -rf ./$UNSET`.
        let may_be_root = in_project
            && real.contains(is_unknown)
            && self.is_project_root(&normalize(&real.replace(is_unknown, "")));
        if access.removes() && in_project && self.is_project_root(real) {
            self.breach(Rule::DestroyProject, target, "which is the whole project");
        } else if access.removes() && in_project && self.is_in_home_itself(target.whole()) {
            self.breach(Rule::DestroyProject, target, "a whole directory in the user's home");
        } else if self.destroys_outside(target) {
            self.outside(target);
        } else if access.destroys() && self.holds_moved_file(target.whole()) {
            self.breach(
                Rule::DestroyOutside,
                target,
                "and with it a file moved from outside the project",
            );
        } else if zone == Zone::System && !self.changes_nothing(target) {
            self.breach(Rule::SystemFiles, target, "which belongs to the system");
        } else if ((access.destroys() && (zone == Zone::Unknown || may_be_root))
            || (access == Access::ChmodAll && zone == Zone::Unknown))
            && !self.is_a_scripts_own_business(target)
        {
            self.breach(Rule::UnknownTarget, target, "a path that cannot be worked out");
        }
    }

    /// A script works out most of its paths as it runs, so an unknown one is no sign of a mistake.
    /// `rm -rf "$UNSET"/*` is, since it empties the root if the variable is empty.
    fn is_a_scripts_own_business(&self, target: &AccessTarget) -> bool {
        let may_empty_root =
            target.whole() != target.real && target.whole().chars().all(is_unknown);
        self.scripts.iter().any(|script| script.is_whole_file) && !may_empty_root
    }

    /// One ordinary file is something that a person may well mean to delete, so they are asked.
    fn outside(&mut self, target: &AccessTarget) {
        let is_one_file = target.access == Access::Delete
            && target.zone == Zone::Elsewhere
            && !has_marks(target.real)
            && match self.disk.entry(target.real) {
                Entry::File | Entry::Link(_) => true,
                Entry::Missing => Path::new(target.real).extension().is_some(),
                Entry::Directory => false,
            };
        // What a policy says of the general rule holds for this part of it too.
        let general = Ground::built_in(Rule::DestroyOutside);
        let is_mild = is_one_file
            && !self.guard.policy.locks(general.rule)
            && !self.is_excepted(&general, &self.site(), Some(target.real));
        let rule = if is_mild { Rule::DeleteOutside } else { general.rule };
        self.breach(rule, target, "which is outside the project");
    }

    fn destroys_outside(&mut self, target: &AccessTarget) -> bool {
        let places = &self.guard.places;
        let holds_ours =
            || places.home.is_inside(target.whole()) || places.project.is_inside(target.whole());
        match (target.zone, target.access) {
            (Zone::Temporary | Zone::Project, access) => access.removes() && holds_ours(),
            (Zone::Unknown, _) => false,
            // A device is a matter for the rule about system files.
            (Zone::System, _) if target.real.starts_with("/dev/") => false,
            // Every file that a walk finds.
            (Zone::Elsewhere, Access::Overwrite | Access::Chmod)
                if parent(target.real).ends_with(DEEP) && is_everything(file_name(target.real)) =>
            {
                true
            }
            (Zone::Elsewhere, Access::Overwrite) => {
                self.disk.entry(target.real) == Entry::File
                    && !(self.budget.spend(LOOKUP * target.real.matches('/').count())
                        && places.is_working_file(target.real))
            }
            (Zone::Elsewhere, Access::Chmod) => places.home.is_inside(target.real),
            (_, access) => access.removes() || access == Access::ChmodAll,
        }
    }

    fn holds_moved_file(&self, path: &str) -> bool {
        let moved = &self.history.moved_in;
        self.budget.spend(moved.len() * STEP)
            && moved.iter().any(|file| below(file, path).is_some())
    }

    /// As `mkdir -p /tmp` does.
    fn changes_nothing(&mut self, target: &AccessTarget) -> bool {
        target.access == Access::Touch && self.disk.entry(target.real) == Entry::Directory
    }

    /// The rules about files that decide what runs later.
    fn controls(&mut self, target: &AccessTarget) {
        let places = &self.guard.places;
        let AccessTarget { access, zone, .. } = *target;
        let is_ours = |path: &str| {
            let mut roots = places.own.iter().chain([&places.claude, &places.managed]);
            roots.any(|root| root.holds(path).is_some())
        };
        if zone == Zone::Temporary && !target.is(is_ours) {
            return;
        }
        if target.is(|path| controls::is_guard_file(path, places))
            || (access.removes() && controls::holds_guard_file(target.whole(), places))
        {
            self.breach(Rule::GuardPolicy, target, "which holds the guard's policy or approvals");
        }
        if target.is(controls::is_in_git_directory) && !self.is_git_litter(target) {
            self.git_directory(target);
        }
        if access == Access::Touch {
            return;
        }
        if target.is(|path| controls::is_startup_file(path, places)) && access != Access::Chmod {
            self.breach(Rule::StartupFiles, target, "which takes effect at every login");
        }
        if access == Access::Overwrite && self.history.shown_by_git.contains(target.written) {
            self.breach(Rule::GitDiscard, target, "putting back its committed version");
        }
        self.hooks(target);
    }

    fn git_directory(&mut self, target: &AccessTarget) {
        let switches_off_hook =
            matches!(target.access, Access::Chmod | Access::Delete | Access::Move)
                && parent(target.real).ends_with("/.git/hooks");
        let general = Ground::built_in(Rule::GitDirectory);
        if switches_off_hook
            && !self.guard.policy.locks(general.rule)
            && !self.is_excepted(&general, &self.site(), Some(target.real))
        {
            self.breach(Rule::GitHooks, target, "which is one of git's hooks");
        } else {
            self.breach(general.rule, target, "which is part of git's own data");
        }
    }

    fn hooks(&mut self, target: &AccessTarget) {
        let places = &self.guard.places;
        let AccessTarget { access, real, .. } = *target;
        let replaces = access == Access::Overwrite && self.disk.entry(real) == Entry::File;
        if (access.removes() || replaces) && real.split('/').any(|name| name == ".husky") {
            self.breach(Rule::GitHooks, target, "which holds git's hooks");
        }
        let is_hit = |file: &String| {
            file == real || (access.removes() && below(file, target.whole()).is_some())
        };
        if target.is(|path| hooks::is_hook_file(access, without_everything(path), places))
            || hooks::hook_files(self.guard).iter().any(is_hit)
        {
            self.breach(Rule::HookSettings, target, "which controls hooks");
        }
    }

    /// Whether it removes a stale lock, or the `.git` of a dependency or of a repository that
    /// the call has just cloned.
    fn is_git_litter(&mut self, target: &AccessTarget) -> bool {
        let AccessTarget { access, real, .. } = *target;
        let is_cloned = file_name(real) == ".git"
            && !has_marks(real)
            && !self.is_project_root(parent(real))
            && self.disk.entry(real) == Entry::Missing;
        let in_project = self.guard.places.project.holds(real);
        let is_dependency =
            in_project.and_then(|inside| inside.strip_suffix("/.git")).is_some_and(is_built);
        access == Access::Delete
            && (real.ends_with(".lock") || is_dependency || (is_cloned && self.history.has_acted))
    }
}
