//! What stops an approved hook, and what does not.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::*;
use crate::client::{Client, bash, event};
use crate::sandbox::settings;

#[test]
fn an_unapproved_project_runs_nothing_by_any_way_in() {
    let sandbox = guarded();
    let marker = "echo ran >>\"$CLAUDE_PROJECT_DIR/ran.log\"";
    let hooks = settings("PreToolUse", &[command(marker)]);
    let frontmatter = format!("---\nname: a\nhooks: {}\n---\n", hooks["hooks"]);
    sandbox.write(".claude/settings.local.json", &hooks).write("kit/hooks/hooks.json", &hooks);
    let skill = ".claude/skills/a/SKILL.md";
    let agent = ".claude/agents/a.md";
    sandbox.write(skill, &frontmatter).write(agent, &frontmatter);
    let all = ["--bash", "danger", "--plugin-dir", "kit", "--skill", skill, "--agent", agent];

    let outcome = sandbox.fire(&all);
    let reports = outcome["hooks"].as_array().unwrap();
    assert_eq!(reports.len(), 5);
    assert!(
        reports.iter().all(|report| report["why"].as_str().unwrap().contains("hookwright trust"))
    );
    assert_eq!(danger(&sandbox)["decision"], "none");
    let mut server = Client::start(&mut sandbox.command(&["serve"]));
    assert_eq!(server.call("fire", &bash("danger"))["decision"], "none");
    sandbox.pipe(&["bridge", "codex", "PreToolUse"], bash("danger")).expect(0, "");
    sandbox.run(&["trust", "--check"]).expect(1, "4 items await approval");
    sandbox.run(&["list", "--summary"]).expect(0, "0 hooks active, 4 awaiting approval");
    assert_eq!(sandbox.read("ran.log"), "");

    sandbox.run(&["trust", "--yes", "--plugin-dir", "kit"]).expect(0, "Approved");
    assert_eq!(sandbox.fire(&all)["decision"], "block");
    assert_eq!(sandbox.read("ran.log").lines().count(), 5);
}

#[test]
fn an_edited_guard_does_not_run_and_asks() {
    let edits: [fn(&Sandbox); 7] = [
        |sandbox| _ = sandbox.write(GUARD, format!("{GUARD_TEXT}# edited\n")),
        |sandbox| _ = sandbox.write(".claude/hooks/lib.sh", "BAD=nothing\n"),
        |sandbox| fs::remove_file(sandbox.path(GUARD)).unwrap(),
        |sandbox| {
            fs::set_permissions(sandbox.path(GUARD), fs::Permissions::from_mode(0o644)).unwrap()
        },
        |sandbox| _ = sandbox.write(SETTINGS, guard_settings("Bash", command("true"))),
        |sandbox| _ = sandbox.write(SETTINGS, guard_settings("Bash|Read", guard_handler())),
        |sandbox| _ = sandbox.write(".claude/settings.local.json", json!({"env": {"A": "1"}})),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let sandbox = approved();
        edit(&sandbox);
        let outcome = danger(&sandbox);
        assert_eq!(outcome["decision"], "ask", "edit {index}");
        assert!(!warnings(&outcome).contains("removed"), "edit {index}: {outcome}");
        assert_eq!(sandbox.read("ran.log"), "", "edit {index}");
        sandbox.run(&["trust", "--check"]).expect(1, "changed PreToolUse hook");
    }
}

#[test]
fn a_repointed_link_stops_the_hook_even_if_the_text_is_the_same() {
    let sandbox = guarded();
    sandbox.write("one.sh", GUARD_TEXT).write("~/two.sh", GUARD_TEXT);
    let point = |target| {
        fs::remove_file(sandbox.path(GUARD)).unwrap();
        symlink(sandbox.path(target), sandbox.path(GUARD)).unwrap();
    };
    point("one.sh");
    approve(&sandbox);
    assert_eq!(danger(&sandbox)["decision"], "block");
    point("~/two.sh");
    assert_eq!(danger(&sandbox)["decision"], "ask");
    approve(&sandbox);
    sandbox.write("~/two.sh", "#!/bin/sh\n");
    assert_eq!(danger(&sandbox)["decision"], "ask");
}

#[test]
fn logs_other_settings_and_reformatting_change_nothing() {
    let sandbox = approved();
    assert_eq!(danger(&sandbox)["decision"], "block");
    let handler = json!({"command": guard_handler()["command"], "async": false, "type": "command"});
    let mut settings = guard_settings("Bash", handler);
    settings["permissions"] = json!({"allow": ["Bash(ls)"]});
    sandbox.write(SETTINGS, format!("\u{feff}{settings:#}").replace('\n', "\r\n"));
    sandbox.write(".claude/hooks/cache.json", "{}").write(GUARD, GUARD_TEXT);
    let outcome = danger(&sandbox);
    assert_eq!((&outcome["decision"], &outcome["warnings"]), (&json!("block"), &json!([])));
    sandbox.run(&["trust", "--check"]).expect(0, "Nothing awaits");
}

#[test]
fn a_broken_guard_asks() {
    let mut background = guard_handler();
    background["async"] = true.into();
    let broken = [
        "{\"hooks\": ".to_owned(),
        guard_settings("Bash", json!({"type": "comand"})).to_string(),
        guard_settings("Bash", guard_handler()).to_string().replace("PreToolUse", "PreTooluse"),
        guard_settings("Bash", background).to_string(),
    ];
    let sandbox = approved();
    for text in broken {
        sandbox.write(SETTINGS, &text);
        assert_eq!(danger(&sandbox)["decision"], "ask", "{text}");
        let read = event("PreToolUse", json!({"tool_name": "Read", "tool_input": {}}));
        assert_eq!(send(&sandbox, &read)["decision"], "none", "{text}");
    }
}

#[test]
fn a_removed_or_narrowed_guard_warns_until_that_is_approved() {
    let mut with_rule = guard_handler();
    with_rule["if"] = "Bash(git *)".into();
    let narrowed = [guard_settings("Read", guard_handler()), guard_settings("Bash", with_rule)];
    for settings in narrowed.into_iter().chain([json!({}), Value::Null]) {
        let sandbox = approved();
        match settings {
            Value::Null => fs::remove_dir_all(sandbox.path(".claude")).unwrap(),
            _ => _ = sandbox.write(SETTINGS, &settings),
        }
        let outcome = danger(&sandbox);
        assert_eq!(outcome["decision"], "none");
        assert!(warnings(&outcome).contains("removed or narrowed"), "{settings}: {outcome}");
        sandbox.run(&["list", "--summary"]).expect(0, "1 awaiting approval");
        sandbox.run(&["trust", "--check"]).expect(1, "PreToolUse hook");
        approve(&sandbox);
        assert_eq!(danger(&sandbox)["warnings"], json!([]));
    }
}

#[test]
fn an_author_runs_changed_hooks_with_a_notice() {
    let sandbox = approved();
    sandbox.write(".claude/hooks/lib.sh", "BAD=$WORD\n");
    sandbox.write(".claude/settings.local.json", json!({"env": {"WORD": "other"}}));
    sandbox.user_hooks("PreToolUse", &[command("echo \"[$WORD]\" >seen")]);
    let outcome = sandbox.fire(&["--bash", "other"]);
    assert_eq!(outcome["decision"], "block");
    assert!(warnings(&outcome).contains("new or changed"), "{outcome}");
    assert_eq!(sandbox.fire(&["--bash", "ls"])["decision"], "none");
    assert_eq!(sandbox.read("seen"), "[]\n");
}

#[test]
fn a_long_lived_engine_notices_each_change_at_the_next_event() {
    let sandbox = guarded();
    let mut server = Client::start(&mut sandbox.command(&["serve"]));
    let mut decide = || {
        // Old enough that what is known of a file is relied on.
        std::thread::sleep(std::time::Duration::from_millis(40));
        server.call("fire", &bash("danger"))["decision"].take()
    };
    assert_eq!(decide(), "none");
    approve(&sandbox);
    assert_eq!([decide(), decide()], ["block", "block"]);

    let library = sandbox.path(".claude/hooks/lib.sh");
    let modified = library.metadata().unwrap().modified().unwrap();
    sandbox.write(".claude/hooks/lib.sh", "BAD=dinger\n");
    fs::File::open(&library).unwrap().set_modified(modified).unwrap();
    assert_eq!(decide(), "ask");
    sandbox.write(".claude/hooks/lib.sh", "BAD=danger\n");
    assert_eq!(decide(), "block");
    sandbox.run(&["untrust"]).expect(0, "Withdrew");
    assert_eq!(decide(), "none");
    sandbox.run(&["untrust"]).expect(0, "no approvals");
}

#[test]
fn a_module_that_appears_beside_a_script_stops_it() {
    let sandbox = Sandbox::new();
    sandbox.write("h/a.py", "import json\n");
    sandbox.write(SETTINGS, guard_settings("Bash", command("true || python3 h/a.py")));
    approve(&sandbox);
    let mut server = Client::start(&mut sandbox.command(&["serve"]));
    std::thread::sleep(std::time::Duration::from_millis(40));
    assert_eq!(server.call("fire", &bash("ls"))["decision"], "none");
    sandbox.write("h/json.py", "");
    assert_eq!(server.call("fire", &bash("ls"))["decision"], "ask");
}

#[test]
fn a_relative_path_is_judged_where_the_event_is() {
    let sandbox = Sandbox::new();
    let script = "#!/bin/sh\nexit 2\n";
    sandbox.write("a.sh", script).write("copy/a.sh", script).write("other/a.sh", "#!/bin/sh\n");
    sandbox.write(SETTINGS, guard_settings("Bash", command("./a.sh")));
    approve(&sandbox);
    let from = |directory| {
        let mut input = bash("ls");
        input["cwd"] = json!(sandbox.path(directory));
        send(&sandbox, &input)
    };
    assert_eq!(from("copy")["decision"], "block");
    assert_eq!(from("other")["decision"], "ask");
    assert!(warnings(&from("other")).contains("run `hookwright trust` there"));
    sandbox.run(&["-C", "other", "trust", "--yes"]).expect(0, "other/a.sh");
    assert_eq!(from("other")["hooks"][0]["status"], "ran");
}

#[test]
fn a_task_counts_but_not_the_rest_of_its_package() {
    let sandbox = Sandbox::new();
    let package = |version, lint| json!({"version": version, "scripts": {"lint": lint}});
    sandbox.write(SETTINGS, settings("Stop", &[command("npm run lint")]));
    approve(sandbox.write("package.json", package("1", "eslint")));
    sandbox.write("package.json", package("2", "eslint")).run(&["trust", "--check"]).expect(0, "");
    sandbox
        .write("package.json", package("2", "other"))
        .run(&["trust", "--check"])
        .expect(1, "other");
}

#[test]
fn an_edited_powershell_script_awaits_approval() {
    for line in [
        r#"& "$env:CLAUDE_PROJECT_DIR/my hooks/a.ps1""#,
        r#"& "${CLAUDE_PROJECT_DIR}\my hooks\a.ps1" >log.txt"#,
    ] {
        let sandbox = Sandbox::new();
        let handler = json!({"type": "command", "shell": "powershell", "command": line});
        sandbox.write(SETTINGS, guard_settings("Bash", handler));
        approve(sandbox.write("my hooks/a.ps1", "exit 2"));
        sandbox.write("log.txt", "ran").run(&["trust", "--check"]).expect(0, "");
        sandbox.write("my hooks/a.ps1", "exit 0").run(&["trust", "--check"]).expect(1, "a.ps1");
    }
}
