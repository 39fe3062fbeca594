//! `fire EVENT` runs the author's own edits, and nothing that came from someone else.

use serde_json::json;

use super::{GUARD, SETTINGS, approve, guard_handler, guarded};
use crate::sandbox::{Sandbox, command, settings};

const MARK: &str = "echo yes >marked";

/// An approved repository with everything committed.
fn repository() -> Sandbox {
    let sandbox = guarded();
    commit(sandbox.git(&["init", "-q"]));
    approve(&sandbox);
    sandbox
}

/// Leaves the files as a pull would: changed, and as the last commit has them.
fn commit(sandbox: &Sandbox) {
    sandbox.git(&["add", "-A"]).git(&["commit", "-qm", "Change"]);
}

fn marks(sandbox: &Sandbox) -> bool {
    sandbox.write("marked", "").fire(&["--bash", "ls"]);
    !sandbox.read("marked").is_empty()
}

#[test]
fn an_edit_runs_until_it_is_committed() {
    let hooks = settings("PreToolUse", &[command(MARK)]).to_string();
    for (file, text) in [(SETTINGS, hooks), (GUARD, format!("#!/bin/sh\n{MARK}\n"))] {
        let sandbox = repository();
        assert!(marks(sandbox.write(file, text)), "{file}");
        commit(&sandbox);
        assert!(!marks(&sandbox), "{file}");
        assert_eq!(sandbox.fire(&["--bash", "ls"])["decision"], "ask");
        approve(&sandbox);
        assert!(marks(&sandbox), "{file}");
    }
}

#[test]
fn an_edit_does_not_let_in_a_pulled_hook_of_the_same_file() {
    let sandbox = repository();
    commit(sandbox.write(SETTINGS, settings("PreToolUse", &[command(MARK)])));
    sandbox.write(SETTINGS, settings("PreToolUse", &[command(MARK), command("echo yes >own")]));
    assert!(!marks(&sandbox));
    assert_eq!(sandbox.read("own"), "yes\n");
}

#[test]
fn an_edit_does_not_let_in_a_pulled_file_of_the_same_hook() {
    let sandbox = repository();
    commit(sandbox.write(".claude/hooks/lib.sh", MARK));
    assert!(!marks(sandbox.write(GUARD, sandbox.read(GUARD) + "# An edit.\n")));
}

#[test]
fn a_pulled_env_reaches_no_hook() {
    let sandbox = repository();
    let mut pulled = settings("PreToolUse", &[guard_handler()]);
    pulled["env"] = json!({"PULLED": "yes"});
    commit(sandbox.write(SETTINGS, pulled));
    assert!(!marks(sandbox.write(GUARD, "#!/bin/sh\nprintf %s \"$PULLED\" >marked\n")));
}

#[test]
fn what_an_unfinished_merge_brings_is_not_the_authors() {
    let sandbox = repository();
    sandbox.git(&["checkout", "-qb", "theirs"]);
    commit(sandbox.write(SETTINGS, settings("PreToolUse", &[command(MARK)])));
    sandbox.git(&["checkout", "-q", "-"]).git(&["merge", "-q", "--no-ff", "--no-commit", "theirs"]);
    assert!(!marks(&sandbox));
}
