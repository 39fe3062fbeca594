//! Whose approvals count where.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;
use crate::client::{bash, event};
use crate::sandbox::settings;

fn git(sandbox: &Sandbox, line: &str) {
    sandbox.git(&Vec::from_iter(line.split(' ')));
}

fn repository() -> Sandbox {
    let sandbox = guarded();
    sandbox.write(".gitignore", "ran.log\n");
    for line in ["init -b main", "add .", "commit -m first"] {
        git(&sandbox, line);
    }
    approve(&sandbox);
    sandbox
}

fn danger_in(sandbox: &Sandbox, directory: &str) -> Value {
    sandbox.pipe(&["-C", directory, "fire", "--json"], bash("danger")).json()
}

#[test]
fn worktrees_and_links_share_approvals_and_clones_do_not() {
    let sandbox = repository();
    git(&sandbox, "worktree add ../tree");
    git(&sandbox, "clone . ../clone");
    symlink("project", sandbox.root.join("link")).unwrap();
    assert_eq!(danger_in(&sandbox, "../tree")["decision"], "block");
    assert_eq!(danger_in(&sandbox, "../clone")["decision"], "none");
    let mut linked = sandbox.command(&["trust", "--check"]);
    linked.env("CLAUDE_PROJECT_DIR", sandbox.root.join("link"));
    crate::sandbox::Ran::of(&mut linked, "").expect(0, "Nothing awaits");

    sandbox.run(&["-C", "../tree", "untrust"]).expect(0, "Withdrew");
    assert_eq!(danger(&sandbox)["decision"], "none");
}

#[test]
fn a_forged_git_file_claims_nothing() {
    let sandbox = repository();
    git(&sandbox, "worktree add ../tree");
    git(&sandbox, "clone . ../forged");
    let real = sandbox.path(".git");
    let forged = sandbox.root.join("forged");
    let is_unapproved = || {
        let why = danger_in(&sandbox, "../forged")["hooks"][0]["why"].to_string();
        why.contains("the project is not approved")
    };
    fs::remove_dir_all(forged.join(".git")).unwrap();
    sandbox.write("../forged/own/worktrees/a/commondir", real.display());
    sandbox.write("../forged/own/worktrees/a/gitdir", forged.join(".git").display());
    for target in [real.clone(), real.join("worktrees/tree"), forged.join("own/worktrees/a")] {
        sandbox.write("../forged/.git", format!("gitdir: {}\n", target.display()));
        assert!(is_unapproved(), "{target:?}");
    }
    for target in [real, sandbox.root.join("tree/.git")] {
        fs::remove_file(forged.join(".git")).unwrap();
        symlink(&target, forged.join(".git")).unwrap();
        assert!(is_unapproved(), "{target:?}");
    }
}

#[test]
fn a_directory_inside_an_approved_repository_is_a_project_of_its_own() {
    let sandbox = repository();
    sandbox.write("vendor/a/.claude/settings.json", guard_settings("Bash", command("exit 2")));
    assert_eq!(sandbox.fire(&["-C", "vendor/a", "--bash", "ls"])["decision"], "none");
}

#[test]
fn a_script_elsewhere_in_the_repository_counts() {
    let sandbox = repository();
    let handler = command("sh \"$(git rev-parse --show-toplevel)/tool.sh\"");
    sandbox.write("app/.claude/settings.json", guard_settings("Bash", handler));
    sandbox
        .write("tool.sh", "exit 2")
        .run(&["-C", "app", "trust", "--yes"])
        .expect(0, "../tool.sh");
    sandbox.write("tool.sh", "exit 0");
    assert_eq!(danger_in(&sandbox, "app")["decision"], "ask");
}

#[test]
fn switching_branches_asks_nothing_twice() {
    let sandbox = repository();
    git(&sandbox, "switch -c other");
    sandbox.write(SETTINGS, guard_settings("*", command("exit 2")));
    git(&sandbox, "commit -am other");
    approve(&sandbox);
    for branch in ["main", "other", "main"] {
        git(&sandbox, &format!("switch {branch}"));
        sandbox.run(&["trust", "--check"]).expect(0, "Nothing awaits");
        assert_eq!(danger(&sandbox)["decision"], "block");
        let read = event("PreToolUse", json!({"tool_name": "Read", "tool_input": {}}));
        assert_eq!(send(&sandbox, &read)["warnings"], json!([]));
    }
}

#[test]
fn another_repository_at_an_approved_path_is_not_its_users_own() {
    let sandbox = repository();
    if sandbox.path(".git").metadata().unwrap().created().is_err() {
        return;
    }
    fs::remove_dir_all(sandbox.path(".git")).unwrap();
    git(&sandbox, "init");
    sandbox.write(SETTINGS, guard_settings("Bash", command("echo ran >ran.log")));
    assert_eq!(sandbox.fire(&["--bash", "ls"])["decision"], "ask");
    assert_eq!(sandbox.read("ran.log"), "");

    sandbox.write("format.sh", "#!/bin/sh\necho ran >ran.log\n").write("a.py", "");
    sandbox.user_hooks("PostToolBatch", &[command("hookwright hook format -- ./format.sh")]);
    sandbox.fire(&["PostToolBatch", "--edit", "a.py"]);
    assert_eq!(sandbox.read("ran.log"), "");
}

#[test]
fn a_built_ins_script_is_judged_where_the_built_in_runs_it() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, settings("Stop", &[command("hookwright hook gate -- ./check.sh")]));
    let check = |word: &str| format!("#!/bin/sh\necho {word}; exit 1\n");
    let stop_in = |directory| {
        let fields = json!({"cwd": sandbox.path(directory), "stop_hook_active": false});
        send(&sandbox, &event("Stop", fields))["to_model"].to_string()
    };
    // Approved while there is no script, which is also all that a subdirectory has.
    git(sandbox.write("src/a", ""), "init -b main");
    approve(&sandbox);
    sandbox.write("check.sh", check("first"));
    assert_eq!(stop_in("src"), "[]");
    approve(&sandbox);
    sandbox.write("other/check.sh", check("unused"));
    assert!(stop_in("other").contains("first"));

    for line in ["add .", "commit -m first", "worktree add ../tree"] {
        git(&sandbox, line);
    }
    assert!(stop_in("../tree/src").contains("first"));
    sandbox.write("../tree/check.sh", check("second"));
    assert_eq!(stop_in("../tree/src"), "[]");
    sandbox.run(&["-C", "../tree", "trust", "--yes"]).expect(0, "+ echo second");
    assert!(stop_in("../tree/src").contains("second"));
}

#[test]
fn a_bridge_keeps_the_approved_hooks_around_a_submodule_or_a_package() {
    let sandbox = approved();
    sandbox.git(&["init", "-q", "vendor/lib"]).write("pkg/.claude/settings.json", "{}");
    let is_refused_in = |directory: &str| {
        let mut input = crate::client::bash("danger");
        input["cwd"] = json!(sandbox.path(directory));
        let bridged = sandbox.pipe(&["-C", directory, "bridge", "codex", "PreToolUse"], input);
        bridged.stdout.contains("\"deny\"")
    };
    assert!(is_refused_in("vendor/lib") && is_refused_in("pkg"));

    sandbox.run(&["-C", "pkg", "trust", "--yes"]).expect(0, "");
    assert!(!is_refused_in("pkg"), "an approved project has hooks of its own");
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"});
    sandbox
        .pipe(&["-C", "pkg", "bridge", "codex", "SessionStart"], start)
        .expect(0, "are left out");
    sandbox.run(&["-C", "pkg", "list"]).expect(0, "are left out");
}
