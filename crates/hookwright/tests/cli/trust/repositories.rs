//! Whose approvals count where.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use super::*;
use crate::client::bash;

fn git(sandbox: &Sandbox, line: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(line.split(' '));
    git.current_dir(&sandbox.project).env_clear().env("HOME", &sandbox.home);
    let output = git.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn repository() -> Sandbox {
    let sandbox = guarded();
    sandbox.write(".gitignore", "ran.log\n");
    ["init -b main", "add .", "commit -m first"].into_iter().for_each(|line| git(&sandbox, line));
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
    let (real, forged) = (sandbox.path(".git"), sandbox.root.join("forged"));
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
        let read =
            crate::client::event("PreToolUse", json!({"tool_name": "Read", "tool_input": {}}));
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
}
