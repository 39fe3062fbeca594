//! Stopping a call that would write a secret where git takes it, or a mask in place of a secret.

use std::collections::HashSet;
use std::path::Path;

use hookwright_base::files;
use hookwright_base::git::{Git, Repository};
use hookwright_base::secrets::could_hold_secret;
use serde_json::Value;

use super::{known, masks_in, plain_label, strings_in};
use crate::judge::{Judge, Quoted};
use crate::{Location, Rule};

/// A larger file is taken to hold nothing already.
const FILE_BYTES: usize = 64 << 20;
/// How many files of one call are looked into. Any more are objected to unseen.
const MOST_FILES: usize = 32;

impl Judge<'_> {
    /// Objects to a call that has one of our masks in it. The model has copied that from a tool's
    /// output, and the real value would be lost.
    pub(crate) fn check_masks(&mut self, tool: &str, input: &Value) {
        let can_write = matches!(
            tool,
            "Bash" | "PowerShell" | "Monitor" | "Write" | "Edit" | "MultiEdit" | "NotebookEdit"
        );
        if !can_write && !tool.starts_with("mcp__") {
            return;
        }
        let mut masks = strings_in(input).into_iter().flat_map(masks_in).peekable();
        if masks.peek().is_none() {
            return;
        }
        // A file may quote a mask, as a page about hookwright does.
        let path = input["file_path"].as_str().map(|path| Path::new(&self.start).join(path));
        let old = path.as_deref().map(read).unwrap_or_default();
        let quoted: HashSet<_> = masks_in(&old).collect();
        if let Some(mask) = masks.find(|mask| !quoted.contains(mask)) {
            let path = path.as_deref().and_then(Path::to_str);
            self.object_about(
                mask,
                Rule::MaskWritten,
                path,
                "only stands for a secret, and would take the real value's place",
            );
        }
    }

    /// Objects if the call adds a real secret to a file that git would take.
    pub(crate) fn check_additions(&mut self) {
        if !self.effects.additions.iter().any(|addition| could_hold_secret(&addition.text)) {
            return;
        }
        let detector = known::detector(&self.guard.context, Path::new(&self.start), &[]);
        let mut leaks = Vec::new();
        let mut files_seen = 0;
        for addition in &self.effects.additions {
            let Location::Exact(path) = addition.file.location() else { continue };
            let found = detector.find(&addition.text);
            let Some(mut secret) = found.first() else { continue };
            files_seen += 1;
            if files_seen <= MOST_FILES {
                // A secret that the file has already is not this call's doing.
                let old = read(path);
                let had: HashSet<_> =
                    detector.find(&old).into_iter().map(|had| &old[had.range]).collect();
                match found.iter().find(|new| !had.contains(&addition.text[new.range.clone()])) {
                    Some(new) if self.git_would_take(path) => secret = new,
                    _ => continue,
                }
            }
            leaks.push((plain_label(secret.label), path.to_string_lossy().into_owned()));
        }
        for (label, path) in leaks {
            let deed = format!("would be written into {path}, which git does not ignore");
            self.object_about(&label, Rule::SecretInFile, Some(&path), &deed);
        }
    }

    fn git_would_take(&self, path: &Path) -> bool {
        let repository = Repository::at(path.parent().unwrap_or(path));
        if !repository.exists() {
            return false;
        }
        let Some(git) = Git::new(repository.checkout, &self.guard.context.variables) else {
            return true;
        };
        // A tracked file counts as not ignored, whatever the patterns say.
        let arguments =
            ["check-ignore".as_ref(), "--quiet".as_ref(), "--".as_ref(), path.as_os_str()];
        !git.job(arguments).run().is_ok_and(|ran| ran.succeeded())
    }

    /// Objects with a reason that quotes `subject`, since the call itself may hold the secret.
    fn object_about(&mut self, subject: &str, rule: Rule, path: Option<&str>, deed: &str) {
        let part = std::mem::replace(&mut self.part, Quoted::whole(subject));
        self.object_to_path(rule, path, deed);
        self.part = part;
    }
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&files::read(path, FILE_BYTES).unwrap_or_default()).into_owned()
}
