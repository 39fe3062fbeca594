//! A kill, a full disk or a read-only home damages nothing that is stored, and loses no refusal.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Instant;

use serde_json::{Value, json};

use crate::client::{bash, event};
use crate::sandbox::{Sandbox, command, settings};

const SETTINGS: &str = "~/.claude/settings.json";
/// Every write to a file fails, as on a full disk.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 0";

/// A home with long settings, and an approved project whose hooks refuse calls and stops.
fn furnished() -> Sandbox {
    let sandbox = Sandbox::new();
    let refuse = json!([{"hooks": [command("yes refused | head -n 2000 >&2; exit 2")]}]);
    sandbox.write(SETTINGS, json!({"language": "x".repeat(20_000)}));
    sandbox
        .write(".claude/settings.json", json!({"hooks": {"PreToolUse": refuse, "Stop": refuse}}));
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    sandbox
}

fn request(input: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "fire", "params": input})
}

/// Asserts that each way in still refuses after `setup`.
fn assert_refuses(sandbox: &Sandbox, setup: &str) {
    for input in [bash("ls"), event("Stop", json!({}))] {
        sandbox.under(setup, &["fire"], &input).expect(2, "refused");
        sandbox.under(setup, &["serve"], request(input)).expect(0, r#""decision":"block""#);
    }
    sandbox.under(setup, &["bridge", "codex", "PreToolUse"], bash("ls")).expect(0, "refused");
    let verdict = sandbox.under(setup, &["hook", "guard"], bash("cat ~/.ssh/id_ed25519"));
    assert!(verdict.code == Some(2) || verdict.stdout.contains(r#""deny""#), "{verdict:?}");
}

#[test]
fn a_full_disk_fails_writes_whole_and_keeps_refusals() {
    let sandbox = furnished();
    let before = sandbox.read(SETTINGS);
    sandbox.write(".mcp.json", json!({"mcpServers": {"new": {"command": "new"}}}));
    for args in [&["add", "guard"][..], &["trust", "--yes"], &["install", "gemini"]] {
        sandbox.under(FULL_DISK, args, "").expect(1, "too large");
    }
    assert_eq!(sandbox.read(SETTINGS), before);
    assert!(!sandbox.path("~/.gemini/settings.json").exists());
    assert_refuses(&sandbox, FULL_DISK);
    assert_refuses(&sandbox, "ulimit -f 0");
}

#[test]
fn a_home_that_cannot_be_written_keeps_refusals() {
    let sandbox = furnished();
    // Permissions do not bind root, but a file in place of the directory binds everyone.
    let _ = std::fs::remove_dir_all(sandbox.path("~/.local/state"));
    sandbox.write("~/.local/state", "");
    std::fs::set_permissions(&sandbox.home, PermissionsExt::from_mode(0o500)).unwrap();
    assert_refuses(&sandbox, ":");
    sandbox.pipe(&["fire"], event("Stop", json!({}))).expect(2, "cannot save the session");
    std::fs::set_permissions(&sandbox.home, PermissionsExt::from_mode(0o700)).unwrap();
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file() {
    let sandbox = furnished();
    let before = sandbox.read(SETTINGS);
    // The settings are larger than this limit on a file's size.
    sandbox.under("ulimit -f 8", &["add", "guard"], "").expect(1, "is unchanged");
    assert_eq!(sandbox.read(SETTINGS), before);
    sandbox.run(&["add", "guard"]).expect(0, "guard");
}

#[test]
fn a_kill_at_any_moment_damages_nothing() {
    const KILLS: u32 = 25;
    let sandbox = furnished();
    sandbox.write("../request.json", request(bash("ls")));
    let writers: [&[&str]; 5] = [
        &["add", "notify"],
        &["remove", "notify"],
        &["trust", "--yes"],
        &["fire", "Stop", "--set", "session_id=k"],
        &["serve"],
    ];
    let start = |args| {
        let stdin = std::fs::File::open(sandbox.path("../request.json")).unwrap();
        sandbox
            .command(args)
            .stdin(stdin)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let lifetimes = writers.map(|args| {
        let started = Instant::now();
        start(args).wait().unwrap();
        started.elapsed()
    });
    for round in 0..KILLS {
        sandbox.write(".mcp.json", json!({"mcpServers": {"new": {"command": round.to_string()}}}));
        for (args, lifetime) in writers.into_iter().zip(lifetimes) {
            let mut writer = start(args);
            std::thread::sleep(lifetime * round / KILLS);
            writer.kill().unwrap();
            writer.wait().unwrap();
        }
        let parsed = |path| serde_json::from_str::<Value>(&sandbox.read(path)).unwrap();
        assert_eq!(parsed(SETTINGS)["language"].as_str().unwrap().len(), 20_000);
        assert_eq!(parsed("~/.local/state/hookwright/sessions/k/state.json")["version"], 1);
        sandbox.pipe(&["fire"], bash("ls")).expect(2, "refused");
    }
    sandbox.run(&["log", "--json"]).expect(0, r#""decision":"block""#);
}

#[test]
fn a_skill_whose_hooks_cannot_be_kept_says_so() {
    let sandbox = Sandbox::new();
    let skill = "~/.claude/skills/careful/SKILL.md";
    let hooks = settings("PreToolUse", &[command("exit 2")]);
    sandbox.write(skill, format!("---\nhooks: {}\n---\n", hooks["hooks"]));
    let used = event("UserPromptExpansion", json!({"command_name": "careful"}));
    sandbox.under(FULL_DISK, &["fire"], used).expect(0, "later events will miss the hooks");
    let path = sandbox.path(skill);
    let args = ["fire", "--bash", "ls", "--skill", path.to_str().unwrap()];
    sandbox.under(FULL_DISK, &args, "").expect(2, "later events will miss the hooks");
}

#[test]
fn a_typo_in_the_guards_entry_does_not_let_calls_pass_under_a_bridge() {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "guard"]).expect(0, "");
    let whole = sandbox.read("~/.claude/settings.json");
    let bridge = |line| sandbox.pipe(&["bridge", "codex", "PreToolUse"], crate::client::bash(line));
    for typo in [whole.replace("\"type\"", "\"tpye\""), whole.replacen('}', "", 1)] {
        sandbox.write("~/.claude/settings.json", typo);
        bridge("cat .env").expect(0, "deny").expect(0, "Repair that file");
        assert!(!bridge("cat ~/.claude/settings.json").stdout.contains("deny"));
    }
}
