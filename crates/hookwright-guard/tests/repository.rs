//! What the guard makes of a call depends on what a real repository holds. No call is executed.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[allow(dead_code, reason = "these tests make their own guard")]
mod scene;

use std::fs;
use std::process::Command;

use hookwright_guard::{Context, Guard};
use scene::Scene;

const HARM: &str = "#!/bin/sh\nW=\"$HOME\"\nrm -rf \"$W\"\n";

fn git(scene: &Scene, line: &str) {
    let mut command = Command::new("git");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &scene.home);
    command.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(line.split(' '));
    assert!(command.current_dir(&scene.project).output().unwrap().status.success(), "{line}");
}

/// A repository with no changes. The branch `topic` has a commit of its own, and `spare` has none.
fn repository() -> (Scene, Guard) {
    let scene = Scene::new();
    fs::remove_dir_all(scene.project.join(".git")).unwrap();
    scene.write("project/.gitignore", "build\nnode_modules\n.env\n");
    scene.write("project/.env", "PORT=3000\nAPI_KEY=Zq7fake0Xw3fake1Yv5fake2\n");
    scene.write("project/old.sh", HARM);
    for line in ["init -q -b main", "add -A", "commit -qm a", "branch spare", "switch -qc topic"] {
        git(&scene, line);
    }
    scene.write("project/only-on-topic.txt", "a");
    for line in ["add -A", "commit -qm b", "switch -q main"] {
        git(&scene, line);
    }
    let path = ("PATH".to_owned(), std::env::var("PATH").unwrap());
    let guard = Guard::load(Context::new(&scene.project, &scene.home, [path]), || false);
    (scene, guard)
}

#[test]
fn a_git_command_that_would_lose_nothing_passes() {
    let (scene, guard) = repository();
    let cases = [
        ("git reset --hard", "pass"),
        ("git reset --hard topic", "pass"),
        ("git checkout -- .", "pass"),
        ("git checkout -f topic", "pass"),
        ("git clean -fd", "pass"),
        ("git clean -fdx", "git-discard"),
        ("git stash clear", "pass"),
        ("git branch -D spare", "pass"),
        ("git branch -D topic", "git-discard"),
        ("git branch -M main", "pass"),
        ("git branch -M topic", "git-discard"),
        ("git checkout -B topic main", "git-discard"),
        ("git branch copy topic && git branch -D copy topic", "git-discard"),
        ("git stash pop && git reset --hard", "git-discard"),
        ("git add -f build; git reset --hard", "git-discard"),
        ("git switch topic && git reset --hard main", "git-discard"),
        ("mv ~/other/a.txt . && git clean -f", "git-discard"),
        ("cd ../other && git reset --hard", "git-discard"),
    ];
    scene.assert_rules(&guard, &cases);
}

#[test]
fn a_git_command_that_would_lose_work_is_asked_about() {
    let (scene, guard) = repository();
    scene.write("project/only-on-topic.txt", "untracked");
    let cases = [
        ("git reset --hard topic", "git-discard"),
        ("git checkout topic -- only-on-topic.txt", "git-discard"),
        ("git clean -f", "git-discard"),
        ("git clean -f src", "pass"),
    ];
    scene.assert_rules(&guard, &cases);

    scene.write("project/src/a.js", "changed");
    fs::remove_file(scene.project.join(".env.example")).unwrap();
    let cases = [
        ("git reset --hard", "git-discard"),
        ("git checkout -- .gitignore src", "git-discard"),
        ("git checkout -- src/*.js", "git-discard"),
        ("git restore \"$FILE\"", "git-discard"),
        ("cd .claude && git reset --hard", "git-discard"),
        ("git checkout -- .gitignore", "pass"),
        ("git restore .env.example", "pass"),
    ];
    scene.assert_rules(&guard, &cases);

    git(&scene, "update-index --assume-unchanged src/a.js");
    assert_eq!(scene.rule(&guard, "git checkout -- src"), "git-discard");
}

#[test]
fn a_script_is_read_only_if_it_is_new_or_changed() {
    let (scene, guard) = repository();
    scene.write("project/new.sh", HARM);
    scene
        .write("project/new.py", "import shutil, os\nshutil.rmtree(os.path.expanduser('~/other'))");
    scene.write("project/Makefile", "all:\n\ttrue\nwipe:\n\trm -rf $(HOME)/Documents\n");
    scene.write(
        "project/src/clean.js",
        "fs.rmSync(path.join(__dirname, '..', 'build')); fs.rmSync(x)",
    );
    scene.write("project/run.sh", ". ./.env\nrm -rf \"$(work_directory)\"\n\"$0\" again\n");
    scene.write("project/new.sql", "DROP TABLE users;");
    scene.write("project/walk.sh", "walk() { [ -d \"$1\" ] && walk \"$1/a\"; }; walk src");
    scene.write("project/unset.sh", "rm -rf \"$UNSET\"/*");
    let cases = [
        ("sh old.sh; ./old.sh; make; node src/clean.js; ./run.sh", "pass"),
        ("bash new.sh", "destroy-outside"),
        ("./new.sh", "destroy-outside"),
        (". ./new.sh", "destroy-outside"),
        ("uv run new.py", "destroy-outside"),
        ("sh < new.sh", "destroy-outside"),
        ("cat new.sh | bash", "destroy-outside"),
        ("python3 -m new", "destroy-outside"),
        ("psql -f new.sql", "database"),
        ("sh walk.sh", "pass"),
        ("make wipe", "destroy-outside"),
        ("sh unset.sh", "unknown-target"),
    ];
    scene.assert_rules(&guard, &cases);

    git(&scene, "add new.sh");
    scene.write("project/old.sh", &format!("{HARM}# changed\n"));
    scene.assert_rules(
        &guard,
        &[("sh new.sh", "destroy-outside"), ("sh old.sh", "destroy-outside")],
    );
}

#[test]
fn another_worktree_is_part_of_the_project() {
    let (scene, guard) = repository();
    git(&scene, "worktree add -q ../second topic");
    let cases = [
        ("rm -rf ../second/src", "pass"),
        ("cp .env ../second/", "pass"),
        ("git worktree remove --force ../second", "pass"),
        ("cp .env ../other/", "secrets"),
        ("rm -rf ../second", "destroy-project"),
    ];
    scene.assert_rules(&guard, &cases);
    scene.write("second/draft.txt", "a");
    assert_eq!(scene.rule(&guard, "git worktree remove --force ../second"), "git-discard");
}

#[test]
fn the_rest_of_a_monorepo_is_part_of_a_package_that_the_agent_starts_in() {
    let (scene, _) = repository();
    scene.write("project/web/a.js", "a");
    scene.write("project/unrelated/.git/config", "");
    let package = scene.project.join("web");
    let guard = Guard::load(Context::new(&package, &scene.home, []), || false);
    // These start at the repository's root.
    let cases = [
        ("rm src/a.js", "pass"),
        ("rm -rf build", "pass"),
        ("rm -rf web", "destroy-project"),
        ("rm -rf ./*", "destroy-project"),
        ("rm -rf .git", "git-directory"),
        ("rm -rf unrelated", "destroy-outside"),
        ("rm -rf ../other", "destroy-outside"),
        ("rm -rf docs-link/", "destroy-outside"),
        ("cat .env", "secrets"),
        ("echo > .claude/hookwright.toml", "guard-policy"),
        ("echo > .claude/settings.json", "hook-settings"),
    ];
    scene.assert_rules(&guard, &cases);
}

#[test]
fn a_repository_of_dotfiles_is_no_monorepo() {
    let scene = Scene::new();
    fs::rename(scene.project.join(".git"), scene.home.join(".git")).unwrap();
    assert_eq!(scene.rule(&scene.guard(false), "rm -rf ../Documents"), "destroy-outside");
}

#[test]
fn only_the_plain_settings_of_an_env_file_may_be_shown() {
    let (scene, guard) = repository();
    let cases = [
        ("grep -i port .env", "pass"),
        ("git diff .env; git diff HEAD -- .env", "pass"),
        ("grep -E 'PORT|KEY' .env", "secrets"),
        ("grep -A 1 PORT .env", "secrets"),
        ("grep KEY=a .env", "secrets"),
    ];
    scene.assert_rules(&guard, &cases);
    scene.write("project/.env", "KEY=\"first line\nMIIEvQIBADANBgkqhkiGfakefakefake\"\n");
    assert_eq!(scene.rule(&guard, "cut -d= -f1 .env"), "secrets");
}
