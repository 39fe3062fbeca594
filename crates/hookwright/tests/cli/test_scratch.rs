//! The scratch copy: what tests see, and that they change nothing of the user's or of each other's.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, command, settings};
use crate::test::{TESTS, one, project, test};

/// A project whose hook runs `$SCRIPT`, and fails if any of it does.
fn scripted() -> Sandbox {
    project("PreToolUse", &[command("sh -ec \"$SCRIPT\"")])
}

fn running(script: &str) -> String {
    format!("[[test]]\nenv.SCRIPT = '''{script}'''\nexpect.decision = 'none'\n")
}

fn shell(sandbox: &Sandbox, script: &str) -> String {
    Ran::of(sandbox.program("/bin/sh").args(["-ec", script]), "").expect(0, "").stdout.clone()
}

#[test]
fn nothing_personal_counts() {
    let sandbox = scripted();
    let refusing = settings("PreToolUse", &[command("exit 2")]);
    for file in [
        "~/.claude/settings.json",
        ".claude/settings.local.json",
        "../managed/managed-settings.json",
    ] {
        sandbox.write(file, &refusing);
    }
    sandbox.write(".gitignore", ".env").write(".env", "KEY=1");
    sandbox.write(TESTS, running("test -z \"$TOKEN\"; test ! -e .env; hookwright --version"));
    let mut binary = sandbox.command(&["test"]);
    Ran::of(binary.env("TOKEN", "secret").env("PATH", "/usr/bin:/bin"), "")
        .expect(0, "1 of 1 handlers");
    assert_eq!(fs::read_dir(&sandbox.home).unwrap().count(), 1);
}

#[test]
fn a_tests_variables_outrank_the_settings() {
    let mut settings = settings("UserPromptSubmit", &[command("echo $A$B$C")]);
    settings["env"] = json!({"A": "a", "B": "b"});
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", settings);
    let tests = "env.C = 'c'\n[[test]]\nprompt = 'x'\nenv.B = '2'\nexpect.to_model = 'a2c'
        [[test]]\nprompt = 'x'\nexpect.to_model = 'abc'";
    test(&sandbox, tests).expect(0, "2 passed");
}

#[test]
fn each_test_starts_afresh_in_a_small_and_a_large_project() {
    let damage = "echo 2 > a/b/kept; rm a/gone; chmod +x a/mode; mkdir -p new/deep; touch new/deep/x ~/x $TMPDIR/x
        chmod 500 new/deep; mv moved elsewhere; ln -s \"$REAL/a\" moved";
    let intact = "grep -q 1 a/b/kept moved/in/x; test -f a/gone; test ! -x a/mode; test ! -e new; test ! -e ~/x
        test ! -e $TMPDIR/x; test ! -e elsewhere; test ! -L moved";
    for filler in [0, 2500] {
        let sandbox = scripted();
        for file in ["a/b/kept", "a/gone", "a/mode", "moved/in/x"] {
            sandbox.write(file, 1);
        }
        for n in 0..filler {
            sandbox.write(&format!("filler/{n}"), "");
        }
        let wipe = "rm -rf \"$CLAUDE_PROJECT_DIR\"";
        let tests = [damage, intact, damage, intact, wipe, intact].map(running).concat();
        test(&sandbox, &format!("env.REAL = '{}'\n{tests}", sandbox.project.display()))
            .expect(0, "6 passed");
        shell(&sandbox, "grep -q 1 a/b/kept; test -f a/gone; test ! -e new");
    }
}

#[test]
fn files_are_never_written_outside_the_copy() {
    let sandbox = scripted();
    sandbox
        .write("~/out/old", 1)
        .write("~/out/other", 1)
        .write("real", 1)
        .write("node_modules/p/index.js", 1);
    for (target, link) in
        [("~/out", "dir"), ("~/out/old", "file"), ("~/out/none", "dangling"), ("real", "inner")]
    {
        symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    let files = "files = { 'dir/old' = '2', 'dir/new/x' = '2', file = '2', dangling = '2', \
        inner = '2', 'node_modules/p/index.js' = '2' }";
    let check = "for f in dir/old file dangling real node_modules/p/index.js; do grep -q 2 $f; \
        done; grep -q 1 dir/other";
    test(&sandbox, &(running(check) + files)).expect(0, "1 passed");
    assert_eq!(
        ["~/out/old", "real", "node_modules/p/index.js"].map(|it| sandbox.read(it)),
        ["1"; 3]
    );
    assert_eq!(fs::read_dir(sandbox.path("~/out")).unwrap().count(), 2);

    for path in ["../x", "a/../../x", "~/../x", sandbox.path("~/x").to_str().unwrap(), ""] {
        one(&sandbox, &format!("files.'{path}' = ''\nexpect.halt = false"))
            .expect(1, "outside the scratch copy");
    }
}

#[test]
fn ignored_files_come_only_if_hooks_run_them() {
    let sandbox = project("PreToolUse", &[command("sh dist/hook.sh")]);
    sandbox.write(".gitignore", ".claude\ndist\nlogs\nnode_modules\n").write("logs/old", "");
    sandbox.write("dist/hook.sh", "cat dist/data node_modules/p/data >&2; test -e logs || exit 2");
    sandbox.write("dist/data", "built, ").write("node_modules/p/data", "installed");
    one(&sandbox, "expect = { decision = 'block', to_model = 'built, installed' }")
        .expect(0, "1 passed");
}

#[test]
fn a_linked_configuration_is_copied() {
    let sandbox = project("PreToolUse", &[command("touch .claude/log")]);
    fs::rename(sandbox.path(".claude"), sandbox.path("~/dotfiles")).unwrap();
    symlink(sandbox.path("~/dotfiles"), sandbox.path(".claude")).unwrap();
    one(&sandbox, "expect.files.'.claude/log' = true").expect(0, "1 passed");
    assert!(!sandbox.path(".claude/log").exists());
}

#[test]
fn git_works_and_leaves_the_repository_alone() {
    let sandbox = scripted();
    let look = "test $(git branch --show-current) = main; test $(git log --format=%s) = First
        test -z \"$(git status --short)$(git remote)\"; test $(git rev-parse --show-toplevel) = $PWD";
    let change = "echo 2 > a; git commit -qam Second; git checkout -qb other; git tag v1";
    sandbox.write(".gitignore", "forced").write("forced/in", 1);
    sandbox.write("a", 1).write(TESTS, [look, change, look].map(running).concat());
    sandbox.git(&["init", "-b", "first"]).git(&["remote", "add", "origin", "../x"]);
    sandbox.git(&["add", "-f", "."]).git(&["commit", "-m", "First"]);
    sandbox.git(&["worktree", "add", "-b", "topic", "../worktree"]);
    let state = || shell(&sandbox, "git for-each-ref; git status --short; git count-objects");
    let before = state();
    // As in a git hook.
    let mut binary = sandbox.command(&["-C", "../worktree", "test"]);
    Ran::of(binary.env("GIT_DIR", sandbox.path(".git")), "").expect(0, "3 passed");
    assert_eq!(state(), before);
    // As in CI.
    sandbox.git(&["checkout", "--detach"]).run(&["test"]).expect(0, "3 passed");
}

#[test]
fn the_built_in_guard_judges_the_copy_as_a_project() {
    let sandbox = project("PreToolUse", &[command("hookwright hook guard")]);
    sandbox.write("src/main.rs", "");
    for (call, decision) in
        [("rm -rf ~", "block"), ("cat ~/.ssh/id_rsa", "block"), ("ls src", "none")]
    {
        one(&sandbox, &format!("bash = '{call}'\nexpect.decision = '{decision}'"))
            .expect(0, "1 passed");
    }
}

#[test]
fn the_copy_is_removed() {
    let sandbox = scripted();
    fs::create_dir(sandbox.path("~/tmp")).unwrap();
    for n in 0..40 {
        sandbox.write(&format!("wide/{n}/kept"), 1);
    }
    let script =
        format!("mkdir -p a/b; chmod 0 a; ln -s '{}' link", sandbox.path("wide").display());
    sandbox.write(TESTS, running(&script));
    Ran::of(sandbox.command(&["test"]).env("TMPDIR", sandbox.path("~/tmp")), "")
        .expect(0, "1 passed");
    assert_eq!(fs::read_dir(sandbox.path("~/tmp")).unwrap().count(), 0);
    assert_eq!(fs::read_dir(sandbox.path("wide")).unwrap().count(), 40);
}

#[test]
fn a_branch_is_chosen_and_saved() {
    let sandbox =
        project("PreToolUse", &[command("[ $(git branch --show-current) != main ] || exit 2")]);
    let on_topic = "branch = 'topic'\nexpect.decision = 'none'";
    one(&sandbox, on_topic).expect(0, "1 passed");
    shell(&sandbox, "git init -qb work");
    one(&sandbox, &format!("expect.decision = 'block'\n[[test]]\n{on_topic}"));
    sandbox.run(&["fire", "--bash", "ls", "--trust", "--save", TESTS]).expect(0, "none");
    assert!(sandbox.read(TESTS).contains("branch = \"work\""));
    assert_eq!(sandbox.run(&["test"]).expect(0, "3 passed").stderr, "");
}

#[test]
fn a_finished_write_has_left_its_file_in_the_copy_alone() {
    let sandbox = project("PostToolUse", &[command("true")]);
    let write = |path: &str, check: &str| {
        let keys = format!("write = '{path}'\ninput.content = 'new'\nexpect.check = '{check}'");
        one(&sandbox, &format!("event = 'PostToolUse'\n{keys}")).expect(0, "1 passed");
    };
    write("src/a", "grep -q new src/a");
    write(sandbox.path("~/real").to_str().unwrap(), "true");
    assert!(!sandbox.path("src").exists() && !sandbox.path("~/real").exists());
}
