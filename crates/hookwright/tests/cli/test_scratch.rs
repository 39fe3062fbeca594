//! The scratch copy: what tests see, and that they change nothing of the user's or of each other's.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, command, eventually, is_running, settings};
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
        ["~/out/old", "real", "node_modules/p/index.js"].map(|file| sandbox.read(file)),
        ["1"; 3]
    );
    assert_eq!(fs::read_dir(sandbox.path("~/out")).unwrap().count(), 2);

    for path in ["../x", "a/../../x", "~/../x", sandbox.path("~/x").to_str().unwrap(), ""] {
        one(&sandbox, &format!("files.'{path}' = ''\nexpect.halt = false"))
            .expect(1, "outside the scratch copy");
    }
}

/// Every file, link and mode below a directory, but for the test file.
fn listing(sandbox: &Sandbox, directory: &str) -> String {
    let script = format!(
        "cd {directory}; find . ! -name '*.test.toml' ! -type d -exec ls -ld {{}} + | sort
        find . ! -name '*.test.toml' -type f -exec cksum {{}} + | sort"
    );
    shell(sandbox, &script)
}

#[test]
fn a_test_changes_only_its_own_packages_whether_they_are_few_or_many() {
    let damage = "echo 2 > node_modules/@s/p/index.js; rm node_modules/.bin/tool .venv/bin/ruff
        echo 2 > node_modules/linked; chmod 600 web/node_modules/q/index.js; mv src lib
        echo 2 > node_modules/absolute/x; mkdir node_modules/.cache; touch node_modules/new";
    let wipe = "rm -rf node_modules web .venv; mkdir -p node_modules web/node_modules";
    let intact = "for f in node_modules/@s/p/index.js node_modules/.bin/tool node_modules/linked \
        .venv/bin/ruff web/node_modules/q/index.js src/x; do grep -q 1 $f; done
        for f in node_modules/new node_modules/.cache .env web/.env src/.env lib; do test ! -e $f; done";
    // Many packages are shown through an overlay, where the system allows one.
    for filler in [0, 1100] {
        let sandbox = scripted();
        sandbox.write(".gitignore", "node_modules\n.venv\n.env\n");
        for file in ["node_modules/@s/p/index.js", "node_modules/.bin/tool", ".venv/bin/ruff"] {
            sandbox.write(file, 1);
        }
        for file in ["web/node_modules/q/index.js", "src/x", "~/store", "node_modules/.cache/old"] {
            sandbox.write(file, 1);
        }
        for file in [".env", "web/.env", "src/.env"] {
            sandbox.write(file, "KEY=1");
        }
        for n in 0..filler {
            sandbox.write(&format!("node_modules/filler/{n}"), "");
        }
        fs::hard_link(sandbox.path("~/store"), sandbox.path("node_modules/linked")).unwrap();
        symlink(sandbox.path("web"), sandbox.path("node_modules/absolute")).unwrap();

        let before = listing(&sandbox, ".");
        let tests = [intact, damage, intact, wipe, intact].map(running).concat();
        test(&sandbox, &tests).expect(0, "5 passed");
        assert_eq!(listing(&sandbox, "."), before);
    }
}

#[test]
fn no_link_leads_back_to_the_project() {
    let sandbox = scripted();
    sandbox.write(".gitignore", "node_modules\n").write("packages/ui/index.js", 1);
    sandbox.write("~/shared/node_modules/p/index.js", 1).write("node_modules/@app/keep", "");
    for (target, link) in [
        ("../../packages/ui".into(), "node_modules/@app/ui"),
        ("..".into(), "up"),
        (sandbox.path("packages"), "~/way-back"),
        (sandbox.path("~/way-back"), "round"),
        (sandbox.path("~/shared/node_modules"), "packages/node_modules"),
    ] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    let before = listing(&sandbox, "..");
    let script = "for way in node_modules/@app/ui up/project/packages/ui round/ui; do
            echo $way > $way/index.js; grep -q $way packages/ui/index.js
        done
        rm packages/node_modules/p/index.js";
    test(&sandbox, &running(script)).expect(0, "1 passed");
    assert_eq!(listing(&sandbox, ".."), before);
}

#[test]
fn a_plugins_link_into_its_repository_is_copied() {
    let sandbox = Sandbox::new();
    let hook = command("cd \"$CLAUDE_PLUGIN_ROOT\" && rm lib/code && echo 2 > notes");
    sandbox.write("p/hooks/hooks.json", settings("PreToolUse", &[hook]));
    sandbox.write("p/hooks/p.test.toml", "[[test]]\nexpect.decision = 'none'");
    sandbox.write("common/code", 1).write("notes", 1);
    symlink("../common", sandbox.path("p/lib")).unwrap();
    symlink("../notes", sandbox.path("p/notes")).unwrap();
    sandbox.run(&["test", "--plugin-dir", "p"]).expect(0, "1 passed");
    assert_eq!([sandbox.read("common/code"), sandbox.read("notes")], ["1", "1"]);
}

#[test]
fn absolute_paths_in_launchers_settings_and_the_path_lead_to_the_copy() {
    let sandbox = Sandbox::new();
    let real = sandbox.project.display();
    let hook = command(&format!("pip && touch {real}/from-settings"));
    sandbox.write(".claude/settings.json", settings("PreToolUse", &[hook]));
    sandbox.write(".gitignore", "env\n").write("env/pyvenv.cfg", "");
    sandbox.write("env/bin/pip", format!("#!/bin/sh\ntouch {real}/env/installed"));
    sandbox.write("env/lib/site-packages/app.pth", format!("{real}/src\n"));
    let expected = "{ 'env/installed' = true, from-settings = true, \
        'env/lib/site-packages/app.pth' = '${project}/src' }";
    sandbox.write(TESTS, format!("[[test]]\nexpect.files = {expected}"));
    let mut binary = sandbox.command(&["test"]);
    Ran::of(binary.env("PATH", format!("{real}/env/bin:/usr/bin:/bin")), "").expect(0, "1 passed");
    assert!(!sandbox.path("env/installed").exists() && !sandbox.path("from-settings").exists());
}

#[test]
fn a_submodule_is_a_repository_of_its_own() {
    let sandbox = scripted();
    sandbox.write("../library/code", 1).git(&["-C", "../library", "init"]);
    sandbox.git(&["-C", "../library", "add", "."]).git(&[
        "-C",
        "../library",
        "commit",
        "-m",
        "Code",
    ]);
    let library = sandbox.root.join("library");
    let add = ["-c", "protocol.file.allow=always", "submodule", "add", library.to_str().unwrap()];
    let look = "git submodule status | grep '^ '; test -z \"$(git status --short)\"
        test $(git -C library log --format=%s) = Code";
    let change = "cd library; echo 2 > code; git commit -qam More";
    sandbox.write(TESTS, [look, change, look].map(running).concat());
    sandbox.git(&["init"]).git(&add).git(&["add", "."]).git(&["commit", "-m", "First"]);
    let before = listing(&sandbox, ".");
    sandbox.run(&["test"]).expect(0, "3 passed");
    assert_eq!(listing(&sandbox, "."), before);
}

#[test]
fn a_script_that_hangs_is_ended_at_its_timeout() {
    let sandbox = project("PreToolUse", &[command("true")]);
    for keys in ["setup = 'sleep 600'\nexpect.halt = false", "expect.check = 'sleep 600'"] {
        one(&sandbox, &format!("timeout = 0.2\n{keys}")).expect(1, "timed out after 0.2 s");
    }
    one(&sandbox, "timeout = 0\nexpect.halt = false").expect(1, "seconds above zero");
}

#[test]
fn a_signal_ends_a_script_and_its_children_and_removes_the_copy() {
    let sandbox = project("PreToolUse", &[command("true")]);
    let temporary = sandbox.path("~/tmp");
    fs::create_dir(&temporary).unwrap();
    let setup = format!("sleep 600 & echo $! > {}; wait", sandbox.path("~/pid").display());
    sandbox.write(TESTS, format!("[[test]]\nsetup = '{setup}'\nexpect.halt = false"));
    let mut binary = sandbox.command(&["test"]);
    let mut child = binary.env("TMPDIR", &temporary).stderr(Stdio::null()).spawn().unwrap();
    eventually("the script starts", || sandbox.read("~/pid").ends_with('\n'));
    shell(&sandbox, &format!("kill {}", child.id()));
    assert!(!child.wait().unwrap().success());
    eventually("the script's child ends", || !is_running(&sandbox.read("~/pid")));
    assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);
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
