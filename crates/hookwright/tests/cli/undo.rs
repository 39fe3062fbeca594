//! The guard's saves, and `hookwright undo`. Every call here is really carried out, in a sandbox.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, command};

const STORE: &str = "~/.local/state/hookwright/saves";

/// A repository with a committed, a changed and an untracked file, and some that are ignored.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "build\ndata\nnode_modules\n.env\n");
    sandbox.write("src/same", "committed").write("src/changed", "committed");
    sandbox.git(&["init", "-b", "main"]).git(&["add", "."]).git(&["commit", "-m", "First"]);
    sandbox.write("src/changed", "work in progress").write("draft", "a draft");
    sandbox.write("data/shop.sqlite3", "rows").write("build/app", "built");
    sandbox.write("node_modules/p/index.js", "installed").write(".env", "KEY=hunter2hunter2");
    sandbox
}

fn shell(sandbox: &Sandbox, script: &str) -> String {
    Ran::of(sandbox.program("/bin/sh").args(["-ec", script]), "").expect(0, "").stdout.clone()
}

fn event(sandbox: &Sandbox, name: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = name.into();
    fields["session_id"] = "s".into();
    fields["cwd"] = json!(sandbox.project);
    fields
}

fn bash(sandbox: &Sandbox, line: &str) -> Value {
    event(sandbox, "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": line}}))
}

/// The guard's reply to an event, which is null if it says nothing.
fn guard(sandbox: &Sandbox, event: &Value) -> Value {
    let ran = sandbox.pipe(&["hook", "guard"], event);
    serde_json::from_str(&ran.expect(0, "").stdout).unwrap_or_default()
}

fn prompt(sandbox: &Sandbox) {
    let reply = guard(sandbox, &event(sandbox, "UserPromptSubmit", json!({"prompt": "Tidy up"})));
    assert_eq!(reply, Value::Null);
}

/// Puts a command to the guard, runs it whatever the guard says, and returns the guard's reply.
fn carry_out(sandbox: &Sandbox, line: &str) -> Value {
    let reply = guard(sandbox, &bash(sandbox, line));
    shell(sandbox, line);
    reply
}

fn decision(reply: &Value) -> Option<&str> {
    reply["hookSpecificOutput"]["permissionDecision"].as_str()
}

fn saves(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run(&["undo", "--list", "--json"]).json().as_array().unwrap().clone()
}

/// The files in the latest save, from the project's root.
fn saved_files(sandbox: &Sandbox) -> Vec<String> {
    let prefix = format!("{}/", sandbox.project.display());
    let latest = saves(sandbox).swap_remove(0);
    let files = latest["files"].as_array().unwrap().iter().filter(|file| file["type"] == "file");
    files.map(|file| file["path"].as_str().unwrap().replace(&prefix, "")).collect()
}

/// The mode and the contents or target of everything in a project, but for its own `.git`.
fn snapshot(root: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut found = BTreeMap::new();
    let mut directories = vec![root.to_owned()];
    while let Some(directory) = directories.pop() {
        for entry in fs::read_dir(directory).unwrap() {
            let path = entry.unwrap().path();
            if path == root.join(".git") {
                continue;
            }
            let metadata = path.symlink_metadata().unwrap();
            let mut contents = Vec::new();
            if metadata.is_dir() {
                directories.push(path.clone());
            } else if metadata.is_symlink() {
                contents = fs::read_link(&path).unwrap().as_os_str().as_bytes().into();
            } else {
                contents = fs::read(&path).unwrap();
            }
            found.insert(path, (metadata.permissions().mode(), contents));
        }
    }
    found
}

#[test]
fn what_a_command_destroys_comes_back() {
    for line in [
        "rm draft",
        "rm -rf src",
        "rm -f data/shop.sqlite3",
        "cd src && rm ./*",
        "echo new > draft",
        "cp src/same src/changed",
        "mv draft src/changed",
        "mv draft other && rm other",
        "mv draft other && mv src/changed other && rm other",
        "sed -i.bak s/draft/x/ draft && rm draft.bak",
        "find . -name 'cha*ed' -delete",
        "find src -type f | xargs rm",
        "git ls-files --others --exclude-standard | xargs rm -r",
        "rm -rf widgets",
        "rm link",
        "sed -i.bak d draft && rm draft.bak && echo x >> draft",
        "echo new > link",
    ] {
        let sandbox = repository();
        sandbox.write("widgets/tool", "#!/bin/sh").git(&["-C", "widgets", "init"]);
        symlink("draft", sandbox.path("link")).unwrap();
        let before = snapshot(&sandbox.project);
        assert_eq!(decision(&carry_out(&sandbox, line)), None, "{line}");
        assert!(snapshot(&sandbox.project) != before, "{line}");
        sandbox.run(&["undo", "--yes"]).expect(0, "Put back.");
        assert!(snapshot(&sandbox.project) == before, "{line}");
    }
}

#[test]
fn what_git_discards_comes_back() {
    for line in [
        "git reset -q --hard",
        "cd src && git checkout -- changed",
        "git restore .",
        "git diff | git apply -R",
        "git -c user.name=a -c user.email=a@example.com stash -uq && git stash drop -q",
        "git clean -qfd",
        "git clean -qfdx data",
    ] {
        let sandbox = repository();
        let before = snapshot(&sandbox.project);
        assert_ne!(decision(&carry_out(&sandbox, line)), Some("deny"), "{line}");
        sandbox.run(&["undo", "--yes"]).expect(0, "Put back.");
        assert_eq!(snapshot(&sandbox.project)[&sandbox.path("src/changed")].1, b"work in progress");
        for file in ["draft", "data/shop.sqlite3"].map(|file| sandbox.path(file)) {
            assert_eq!(fs::read(&file).unwrap(), before[&file].1, "{line}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_glob_saves_a_name_that_is_not_utf8() {
    let sandbox = Sandbox::new();
    let file = sandbox.project.join(OsStr::from_bytes(b"caf\xe9.txt"));
    fs::write(&file, "menu").unwrap();
    carry_out(&sandbox, "rm ./*.txt");
    sandbox.run(&["undo", "--yes"]).expect(0, "Put back.");
    assert_eq!(fs::read(file).unwrap(), b"menu");
}

#[test]
fn an_ignored_directory_with_tracked_files_is_no_build_output() {
    let sandbox = repository();
    sandbox.write("build/release.sh", "1").git(&["add", "-f", "build/release.sh"]);
    sandbox.write("build/release.sh", "changed");
    carry_out(&sandbox, "rm -r build");
    sandbox.run(&["undo", "--yes"]).expect(0, "Put back.");
    assert_eq!(sandbox.read("build/release.sh"), "changed");
}

#[test]
fn every_bridged_agent_saves_and_a_patch_is_one_save() {
    let patch =
        "*** Begin Patch\n*** Delete File: draft\n*** Add File: src/changed\n+new\n*** End Patch";
    let line = json!({"command": "rm draft src/changed"});
    for (host, name, tool, arguments) in [
        ("codex", "PreToolUse", "Bash", &line),
        ("codex", "PreToolUse", "apply_patch", &json!({"command": patch})),
        ("copilot", "PreToolUse", "Bash", &line),
        ("cursor", "preToolUse", "Shell", &line),
        ("gemini", "BeforeTool", "run_shell_command", &line),
        ("opencode", "tool.execute.before", "bash", &line),
    ] {
        let sandbox = repository();
        sandbox.user_hooks("PreToolUse", &[command("hookwright hook guard")]);
        let mut input = event(&sandbox, name, json!({"tool_name": tool, "tool_input": arguments}));
        if host == "opencode" {
            input =
                json!({"input": {"tool": tool, "sessionID": "s"}, "output": {"args": arguments}});
        }
        sandbox.pipe(&["bridge", host, name], input).expect(0, "`hookwright undo 1`");
        assert_eq!(saves(&sandbox).len(), 1, "{host}");
        assert_eq!(saved_files(&sandbox), ["draft", "src/changed"], "{host}");
    }
}

#[test]
fn a_dropped_stash_and_a_deleted_branch_come_back() {
    let sandbox = repository();
    sandbox.git(&["stash"]).git(&["switch", "-c", "topic"]);
    sandbox.git(&["commit", "--allow-empty", "-m", "More"]).git(&["switch", "main"]);
    let references = || shell(&sandbox, "git for-each-ref; git stash list");
    let before = references();
    carry_out(&sandbox, "git stash drop -q && git branch -qD topic");
    sandbox.run(&["undo", "--yes"]).expect(0, "restore   the branch topic");
    assert_eq!(references(), before);
}

#[test]
fn a_prompt_saves_uncommitted_work_for_programs_that_the_guard_cannot_read() {
    let sandbox = repository();
    sandbox.write("widgets/old", "1").git(&["-C", "widgets", "init"]);
    sandbox.git(&["-C", "widgets", "add", "."]).git(&["-C", "widgets", "commit", "-m", "First"]);
    sandbox.git(&["-C", "widgets", "remote", "add", "origin", "../elsewhere"]);
    sandbox.write("widgets/new", "2");
    prompt(&sandbox);
    assert_eq!(saved_files(&sandbox), ["data/shop.sqlite3", "draft", "src/changed", "widgets/new"]);

    let before = snapshot(&sandbox.project);
    shell(&sandbox, "rm draft widgets/new; echo x > data/shop.sqlite3");
    // The user asks what happened, and that makes a newer save.
    prompt(&sandbox);
    sandbox.run(&["undo", "--yes"]).expect(0, "Save 1");
    assert_eq!(snapshot(&sandbox.project), before);
}

#[test]
fn a_prompt_saves_all_of_a_nested_repository_that_is_nowhere_else() {
    let sandbox = repository();
    let commit = |message| sandbox.git(&["-C", "widgets", "commit", "--all", "-m", message]);
    let log = || shell(&sandbox, "git -C widgets log --format=%s");
    sandbox
        .write("widgets/code", "1")
        .git(&["-C", "widgets", "init"])
        .git(&["-C", "widgets", "add", "."]);
    commit("First");
    prompt(&sandbox);
    shell(&sandbox, "rm -rf widgets");
    sandbox.run(&["undo", "--yes"]).expect(0, "Put back.");
    assert_eq!(log(), "First\n");

    sandbox.write("widgets/code", "22");
    commit("Second");
    sandbox.run(&["undo", "1", "--yes"]).expect(0, "replace   widgets/code");
    assert_eq!(log(), "Second\nFirst\n");
}

#[test]
fn a_prompt_notices_each_change_and_repeats_no_save() {
    let sandbox = Sandbox::new();
    sandbox.write("notes", "one").write("node_modules/p", "installed");
    // A file that was written just now is read again at the next prompt.
    crate::sandbox::eventually("a prompt adds no save", || {
        let count = saves(&sandbox).len();
        prompt(&sandbox);
        saves(&sandbox).len() == count
    });
    assert_eq!(saved_files(&sandbox), ["notes"]);
    sandbox.write("notes", "two");
    prompt(&sandbox);
    shell(&sandbox, "rm notes");
    sandbox.run(&["undo", "--yes"]).expect(0, "restore   notes");
    assert_eq!(sandbox.read("notes"), "two");
}

#[test]
fn only_deleting_unsaved_work_gets_a_line() {
    let sandbox = repository();
    let line = "hookwright saved src/changed first. `hookwright undo 1` brings it back.";
    assert_eq!(guard(&sandbox, &bash(&sandbox, "rm -r src")), json!({"systemMessage": line}));
    for quiet in ["rm src/same", "echo x > draft"] {
        assert_eq!(guard(&sandbox, &bash(&sandbox, quiet)), Value::Null, "{quiet}");
    }
}

#[test]
fn a_call_that_destroys_nothing_makes_no_store() {
    let sandbox = repository();
    for line in [
        "ls",
        "echo x >> draft",
        "echo x > new",
        "mv draft renamed",
        "rm -f missing",
        "rm -rf build node_modules",
        "rm build/app",
        "rm -rf ~",
    ] {
        guard(&sandbox, &bash(&sandbox, line));
        assert!(!sandbox.path(STORE).exists(), "{line}");
    }
}

#[test]
fn the_store_is_private_has_each_content_once_and_holds_no_secret() {
    let sandbox = repository();
    let token = format!("ghp_{}", "a1B".repeat(12));
    sandbox.write("app/a", "twin").write("app/b", "twin").write("app/.env", "KEY=hunter2hunter2");
    sandbox.write("app/node_modules/p", "installed").write("app/build/o", "built");
    prompt(&sandbox);
    guard(&sandbox, &bash(&sandbox, &format!("GH_TOKEN={token} make; rm -r app")));
    let store = snapshot(&sandbox.path(STORE));
    let holding = |text: &str| {
        store.values().filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text)).count()
    };
    assert_eq!(["twin", "hunter2", &token, "installed", "built"].map(holding), [1, 0, 0, 0, 0]);
    assert!(store.values().all(|(mode, _)| mode & 0o077 == 0));
}

#[test]
fn a_loss_that_cannot_be_saved_is_asked_about() {
    let sandbox = repository();
    File::create(sandbox.path("data/video")).unwrap().set_len(2 << 30).unwrap();
    let reply = guard(&sandbox, &bash(&sandbox, "rm -r data"));
    assert_eq!(decision(&reply), Some("ask"));
    assert!(reply.to_string().contains("data/video, which `undo` could not bring back"), "{reply}");
    assert_eq!(saved_files(&sandbox), ["data/shop.sqlite3"]);
    sandbox.run(&["allow", "--yes"]).expect(0, "rm -r data");
    assert_eq!(decision(&guard(&sandbox, &bash(&sandbox, "rm -r data"))), None);
    // At a prompt it is only left out.
    prompt(&sandbox);

    sandbox.write("~/.claude/hookwright.toml", "[[except]]\nrule = 'unsaved'\npaths = ['data/**']");
    assert_eq!(decision(&guard(&sandbox, &bash(&sandbox, "rm -r data"))), None);
}

#[test]
fn a_refused_call_is_saved_once_the_user_lets_it_through() {
    let sandbox = repository();
    sandbox.write("~/papers/thesis", "years of work");
    assert_eq!(decision(&guard(&sandbox, &bash(&sandbox, "rm -r ~/papers"))), Some("deny"));
    sandbox.run(&["allow", "--yes"]).expect(0, "rm -r ~/papers");
    assert_eq!(decision(&carry_out(&sandbox, "rm -r ~/papers")), None);
    sandbox.run(&["undo", "--yes"]).expect(0, "restore   ~/papers/thesis");
    assert_eq!(sandbox.read("~/papers/thesis"), "years of work");
}

#[test]
fn a_full_disk_is_asked_about_and_leaves_nothing_behind() {
    let sandbox = repository();
    sandbox.write("src/large", "x".repeat(100_000));
    let ran = sandbox.under("ulimit -f 20", &["hook", "guard"], bash(&sandbox, "rm -r src"));
    ran.expect(0, "\"ask\"").expect(0, "src/changed and 1 more file");
    assert_eq!(saves(&sandbox), [] as [Value; 0]);
    for directory in ["objects", "incoming"] {
        assert_eq!(fs::read_dir(sandbox.path(STORE).join(directory)).unwrap().count(), 0);
    }
}

#[test]
fn a_killed_save_is_whole_or_absent() {
    let sandbox = Sandbox::new();
    for number in 0..400 {
        sandbox.write(&format!("many/{number}"), number);
    }
    let before = snapshot(&sandbox.project);
    let mut process = sandbox.command(&["hook", "guard"]);
    let mut child = process.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    write!(child.stdin.take().unwrap(), "{}", bash(&sandbox, "rm -r many")).unwrap();
    let objects = sandbox.path(STORE).join("objects");
    while child.try_wait().unwrap().is_none()
        && fs::read_dir(&objects).map_or(0, Iterator::count) == 0
    {}
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(saves(&sandbox).is_empty() || saved_files(&sandbox).len() == 400);

    carry_out(&sandbox, "rm -r many");
    sandbox.run(&["undo", "--yes"]).expect(0, "370 more files");
    assert_eq!(snapshot(&sandbox.project), before);
}

#[test]
fn sessions_save_at_once() {
    let sandbox = Sandbox::new();
    for number in 0..8 {
        sandbox.write(&format!("{number}/own"), number).write(&format!("{number}/twin"), "same");
    }
    let before = snapshot(&sandbox.project);
    std::thread::scope(|scope| {
        for number in 0..8 {
            let sandbox = &sandbox;
            scope.spawn(move || carry_out(sandbox, &format!("rm -r {number}")));
        }
    });
    for id in 1..=8 {
        sandbox.run(&["undo", &id.to_string(), "--yes"]).expect(0, "Put back.");
    }
    assert_eq!(snapshot(&sandbox.project), before);
}

#[test]
fn undo_asks_first_and_can_itself_be_undone() {
    let sandbox = repository();
    sandbox.run(&["undo"]).expect(1, "this project has no saves");
    let write = json!({"file_path": sandbox.path("draft"), "content": "other"});
    guard(
        &sandbox,
        &event(&sandbox, "PreToolUse", json!({"tool_name": "Write", "tool_input": write})),
    );
    sandbox.write("draft", "other");
    sandbox
        .pipe(&["undo"], "y\n")
        .expect(1, "replace   draft")
        .expect(1, "`--yes` puts these back");
    assert_eq!(sandbox.read("draft"), "other");

    sandbox.run(&["undo", "--yes"]).expect(0, "`hookwright undo 2` has what was replaced");
    assert_eq!(sandbox.read("draft"), "a draft");
    sandbox.run(&["undo", "--yes"]).expect(0, "before undo 1");
    assert_eq!(sandbox.read("draft"), "other");
    sandbox.run(&["undo", "9"]).expect(1, "there is no save 9");
}

#[test]
fn paths_choose_files_and_a_second_undo_goes_no_further_back() {
    let sandbox = repository();
    carry_out(&sandbox, "rm -r src");
    carry_out(&sandbox, "rm draft");
    sandbox.run(&["undo", "--yes"]).expect(0, "restore   draft");
    sandbox.run(&["undo", "--yes"]).expect(0, "Nothing to put back");
    assert!(!sandbox.path("src").exists());

    sandbox.run(&["-C", "data", "undo", "../src/changed", "--yes"]).expect(0, "Save 1");
    assert!(sandbox.path("src/changed").exists() && !sandbox.path("src/same").exists());
    sandbox.run(&["undo", "1", "draft"]).expect(1, "no save has such a file");
    sandbox.run(&["undo", "--list", "src"]).expect(0, "before Bash: rm -r src\n    src/changed\n");
    // Another project has saves of its own.
    sandbox
        .write("../other/file", "")
        .run(&["-C", "../other", "undo", "--list"])
        .expect(0, "No saves");
}

#[test]
fn what_is_in_the_way_is_moved_and_no_link_is_written_through() {
    let sandbox = repository();
    carry_out(&sandbox, "rm -r src draft data");
    sandbox.write("~/elsewhere/changed", "another's").write("draft/new", "new work");
    sandbox.write("data/shop.sqlite3", "").write("data/shop.sqlite3-wal", "newer");
    symlink(sandbox.path("~/elsewhere"), sandbox.path("src")).unwrap();
    sandbox.run(&["undo", "--yes"]).expect(0, "move      draft to draft.before-undo");
    for (file, text) in [
        ("draft", "a draft"),
        ("draft.before-undo/new", "new work"),
        ("src/changed", "work in progress"),
        ("~/elsewhere/changed", "another's"),
        ("data/shop.sqlite3-wal.before-undo", "newer"),
    ] {
        assert_eq!(sandbox.read(file), text);
    }
}

#[test]
fn a_damaged_save_changes_nothing() {
    let sandbox = repository();
    carry_out(&sandbox, "rm -r src");
    let mut objects = fs::read_dir(sandbox.path(STORE).join("objects")).unwrap();
    fs::write(objects.next().unwrap().unwrap().path(), "damage").unwrap();
    sandbox.run(&["undo", "--yes"]).expect(1, "its saved copy is damaged");
    assert!(!sandbox.path("src").exists());
}

#[test]
fn old_saves_are_dropped_and_a_newer_format_is_left_alone() {
    let sandbox = repository();
    let store = sandbox.path(STORE);
    carry_out(&sandbox, "rm draft");
    let long_ago = SystemTime::now() - Duration::from_secs(31 * 24 * 3600);
    File::open(store.join("records/1.jsonl")).unwrap().set_modified(long_ago).unwrap();
    let ledger = json!({"version": 1, "last_id": 1, "bytes": 0, "pruned": "2020-01-01T00:00:00Z"});
    fs::write(store.join("ledger"), ledger.to_string()).unwrap();
    carry_out(&sandbox, "rm src/changed");
    assert_eq!(saves(&sandbox).len(), 1);
    assert_eq!(fs::read_dir(store.join("objects")).unwrap().count(), 1);

    fs::write(store.join("ledger"), r#"{"version": 2}"#).unwrap();
    let before = snapshot(&store);
    let reply = guard(&sandbox, &bash(&sandbox, "rm -r data"));
    assert!(reply.to_string().contains("needs a newer hookwright"), "{reply}");
    assert_eq!(snapshot(&store), before);
}

#[test]
fn a_save_in_the_first_format_opens() {
    let sandbox = Sandbox::new();
    let sha256 = "98ea6e4f216f2fb4b69fff9b3a44842c38686ca685f3f55dc48c5d3fb1107be4";
    let record = r#"{"version":1,"id":7,"time":"2027-01-02T15:00:00Z","project":"/p","before":"call","tool":"Bash","subject":"rm -r a","left_out":[{"path":"/p/a/.env","cause":"secret"}]}
{"path":"/p/a","type":"directory","mode":493}
{"path":"/p/a/caf%C3%A9","type":"file","sha256":"HASH","size":3,"mode":420}
{"path":"/p/a/link","type":"link","target":"caf%C3%A9"}
"#;
    let record = record.replace("\"/p", &format!("\"{}", sandbox.project.display()));
    sandbox.write(&format!("{STORE}/records/7.jsonl"), record.replace("HASH", sha256));
    sandbox.write(&format!("{STORE}/objects/{sha256}"), "hi\n");
    sandbox.run(&["undo", "--yes"]).expect(0, "not saved a/.env: it is secret");
    assert_eq!(sandbox.read("a/link"), "hi\n");
}

#[test]
fn a_made_up_or_past_call_saves_nothing() {
    let sandbox = repository();
    sandbox.user_hooks("PreToolUse", &[command("hookwright hook guard")]);
    let block = json!({"type": "tool_use", "name": "Bash", "input": {"command": "rm draft"}});
    sandbox.write("t.jsonl", json!({"type": "assistant", "message": {"content": [block]}}));
    sandbox.run(&["replay", "t.jsonl"]).expect(0, "1 call");
    sandbox.run(&["fire", "--bash", "rm draft"]).expect(0, "none");
    sandbox.write(".claude/a.test.toml", "[[test]]\nbash = 'rm draft'\nexpect.decision = 'none'");
    sandbox.write(".claude/settings.json", sandbox.read("~/.claude/settings.json"));
    sandbox.run(&["test"]).expect(0, "1 of 1 handlers");
    assert!(!sandbox.path(STORE).exists());

    // An event on stdin comes from an agent, which is about to make the call.
    sandbox.pipe(&["fire"], bash(&sandbox, "rm draft")).expect(0, "hookwright undo 1");
}

/// A file, a link or a directory, to be made on disk.
#[derive(Clone, Debug)]
enum TreeNode {
    File { contents: Vec<u8>, mode: u32 },
    Link(&'static str),
    Directory { children: BTreeMap<&'static [u8], TreeNode>, mode: u32 },
}

impl TreeNode {
    fn make(&self, path: &Path) {
        let mode = match self {
            Self::Link(target) => return symlink(target, path).unwrap(),
            Self::File { contents, mode } => {
                fs::write(path, contents).unwrap();
                mode
            }
            Self::Directory { children, mode } => {
                fs::create_dir(path).unwrap();
                for (name, child) in children {
                    child.make(&path.join(OsStr::from_bytes(name)));
                }
                mode
            }
        };
        fs::set_permissions(path, fs::Permissions::from_mode(*mode)).unwrap();
    }
}

fn any_tree() -> impl Strategy<Value = TreeNode> {
    // Apple's file system takes only names in UTF-8.
    let odd: &[u8] = if cfg!(target_os = "linux") { b"\xff\xfe" } else { b"odd" };
    let names: Vec<&[u8]> =
        vec![b"a", b"b", b"a b", b"-r", b".hidden", b"%41", b"two\nlines", "世界".as_bytes(), odd];
    let directory = move |child: BoxedStrategy<TreeNode>| {
        let children =
            prop::collection::btree_map(prop::sample::select(names.clone()), child, 0..5);
        (children, prop::sample::select(vec![0o755, 0o700, 0o555, 0o1777]))
            .prop_map(|(children, mode)| TreeNode::Directory { children, mode })
    };
    let contents = prop_oneof![40 => any::<Vec<u8>>(), 1 => any::<u8>().prop_map(|byte| vec![byte; (1 << 20) + 1])];
    let leaf = prop_oneof![
        3 => (contents, prop::sample::select(vec![0o644, 0o755, 0o600, 0o400]))
            .prop_map(|(contents, mode)| TreeNode::File { contents, mode }),
        1 => prop::sample::select(vec!["a", "..", "../b", "missing/x"]).prop_map(TreeNode::Link),
    ];
    directory(leaf.prop_recursive(3, 20, 4, directory.clone()).boxed())
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_deleted_or_overwritten_tree_gets_back_every_byte_mode_and_link(
        old in any_tree(),
        new in prop::option::of(any_tree()),
    ) {
        let sandbox = Sandbox::new();
        let tree = sandbox.path("tree");
        old.make(&tree);
        sandbox.write("beside", "1");
        let before = snapshot(&sandbox.project);
        carry_out(&sandbox, "chmod -R u+w tree; rm -r tree beside");
        if let Some(new) = &new {
            new.make(&tree);
        }
        let between = snapshot(&sandbox.project);

        sandbox.run(&["undo", "--yes"]).expect(0, "Put back.");
        let after = snapshot(&sandbox.project);
        for (path, state) in &before {
            prop_assert_eq!(after.get(path), Some(state), "{:?}", path);
        }
        // What took the tree's place is still somewhere: in the project, or in a save.
        let store = snapshot(&sandbox.path(STORE));
        for (path, (mode, contents)) in &between {
            let is_file = mode & 0o170_000 == 0o100_000;
            let is_kept = after.values().chain(store.values()).any(|(_, kept)| kept == contents);
            prop_assert!(!is_file || is_kept, "{:?}", path);
        }
        // Otherwise the sandbox could not be removed.
        shell(&sandbox, "chmod -R u+w .");
    }
}
