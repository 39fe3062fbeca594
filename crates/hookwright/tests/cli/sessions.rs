//! Sessions across one-shot `fire` calls.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, WAIT_FOR_GO, command, eventually, is_running, settings};

const STATE: &str = "~/.local/state/hookwright";

fn fire(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.fire(&[args, &["--set", "session_id=s"]].concat())
}

fn background(line: &str) -> Value {
    json!({"type": "command", "command": line, "async": true})
}

fn frontmatter(event: &str, handler: Value) -> String {
    format!("---\nname: careful\nhooks: {}\n---\n", settings(event, &[handler])["hooks"])
}

#[test]
fn stop_is_blocked_eight_times_in_a_row_at_most() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("Stop", &[command("grep -o 'active\":[a-z]*' >&2; exit 2")]);
    let outcomes = Vec::from_iter((0..10).map(|_| fire(&sandbox, &["Stop"])));
    let decisions = Vec::from_iter(outcomes.iter().map(|outcome| &outcome["decision"]));
    assert_eq!(decisions, [["block"; 8].as_slice(), &["none"; 2]].concat());
    assert_eq!(
        [&outcomes[0]["to_model"][0], &outcomes[1]["to_model"][0]],
        ["active\":false", "active\":true"]
    );

    fire(&sandbox, &["--bash", "ls"]);
    assert_eq!(fire(&sandbox, &["Stop"])["to_model"][0], "active\":true");
    fire(&sandbox, &["--prompt", "next"]);
    assert_eq!(fire(&sandbox, &["Stop"])["to_model"][0], "active\":false");
}

#[test]
fn background_hooks_outlive_the_call_and_answer_a_later_one_in_order() {
    let sandbox = Sandbox::new();
    let say = |text| format!(r#"echo '{{"systemMessage": "{text}"}}'"#);
    let announced = format!(r#"echo '{{"async": true}}'; {WAIT_FOR_GO}; {}"#, say("second"));
    sandbox.user_hooks(
        "PostToolUse",
        &[background(&format!("{WAIT_FOR_GO}; sleep 0.1; {}", say("first"))), command(&announced)],
    );
    let outcome = fire(&sandbox, &["PostToolUse"]);
    assert_eq!([&outcome["hooks"][0]["status"], &outcome["hooks"][1]["status"]], ["background"; 2]);

    sandbox.write("go", "");
    eventually("both end", || {
        sandbox.read(&format!("{STATE}/sessions/s/state.json")).matches("to_model").count() == 2
    });
    assert_eq!(
        fire(&sandbox, &["Stop"])["decision"],
        "none",
        "a plain result must not keep the agent going"
    );
    assert_eq!(fire(&sandbox, &["--bash", "ls", "--set", "agent_id=other"])["to_model"], json!([]));
    assert_eq!(fire(&sandbox, &["--prompt", "next"])["to_model"], json!(["first", "second"]));
    assert_eq!(fire(&sandbox, &["--prompt", "next"])["to_model"], json!([]));
}

#[test]
fn a_detached_hook_still_has_its_timeout() {
    for announcement in ["", r#"echo '{"async": true}';"#] {
        let sandbox = Sandbox::new();
        let line = format!("{announcement} sleep 60 & echo $! > pid; wait");
        sandbox.user_hooks(
            "PostToolUse",
            &[json!({
                "type": "command",
                "command": line,
                "async": announcement.is_empty(),
                "timeout": 1,
            })],
        );
        fire(&sandbox, &["PostToolUse"]);
        eventually("it is reported", || {
            fire(&sandbox, &["--prompt", "next"])["warnings"].to_string().contains("timed out")
        });
        eventually("its child ends", || !is_running(&sandbox.read("pid")));
    }
}

#[test]
fn a_session_has_64_background_hooks_at_most() {
    let sandbox = Sandbox::new();
    let hooks = Vec::from_iter((0..65).map(|index| {
        background(&format!("until [ -e go ]; do sleep 1; done; echo >> done # {index}"))
    }));
    let outcome = fire(sandbox.user_hooks("PostToolUse", &hooks), &["PostToolUse"]);
    sandbox.write("go", "");
    assert_eq!(outcome["hooks"][63]["status"], "background");
    assert!(outcome["hooks"][64]["why"].as_str().unwrap().contains("limit of 64"));
    eventually("they end", || sandbox.read("done").len() == 64);
}

#[test]
fn a_skill_is_active_from_its_use_and_once_runs_until_it_succeeds() {
    let sandbox = Sandbox::new();
    let once = json!({"type": "command", "command": "test -e go || exit 2", "once": true});
    sandbox.write("~/.claude/skills/careful/SKILL.md", frontmatter("PreToolUse", once));
    assert_eq!(fire(&sandbox, &["--bash", "ls"])["decision"], "none");
    fire(&sandbox, &["PostToolUse", "--tool", "Skill", "--input", r#"{"skill": "careful"}"#]);
    assert_eq!(fire(&sandbox, &["--bash", "ls", "--dry-run"])["hooks"][0]["selected"], true);
    for _ in 0..2 {
        assert_eq!(fire(&sandbox, &["--bash", "ls"])["decision"], "block");
    }
    sandbox.write("go", "");
    for status in ["ran", "skipped"] {
        assert_eq!(fire(&sandbox, &["--bash", "ls"])["hooks"][0]["status"], status);
    }
}

#[test]
fn an_agents_hooks_see_only_its_own_events_while_it_runs() {
    let sandbox = Sandbox::new();
    sandbox
        .write("~/.claude/agents/team/any-name.md", frontmatter("PreToolUse", command("exit 2")));
    let own =
        |event| fire(&sandbox, &[event, "--set", "agent_id=a", "--set", "agent_type=careful"]);
    own("SubagentStart");
    assert_eq!(own("PreToolUse")["decision"], "block");
    assert_eq!(fire(&sandbox, &["PreToolUse"])["decision"], "none");
    own("SubagentStop");
    assert_eq!(own("PreToolUse")["decision"], "none");

    sandbox.write("~/stop.md", frontmatter("Stop", command("exit 2")));
    assert_eq!(sandbox.fire(&["SubagentStop", "--agent", "../home/stop.md"])["decision"], "block");
}

#[test]
fn the_env_file_is_private_and_ends_with_its_session() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("SessionStart", &[command("echo 'export A=1' >> \"$CLAUDE_ENV_FILE\"")]);
    let file = fire(&sandbox, &["SessionStart"])["env_file"].as_str().unwrap().to_owned();
    assert_eq!(sandbox.read(&file), "export A=1\n");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0);
    fire(&sandbox, &["SessionEnd"]);
    assert!(!sandbox.path(&file).parent().unwrap().exists());
}

#[test]
fn a_session_id_cannot_lead_outside_the_state_directory() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("SessionStart", &[command("true")]);
    let outcome = sandbox.fire(&["SessionStart", "--set", "session_id=../../x"]);
    let file = sandbox.path(outcome["env_file"].as_str().unwrap()).canonicalize().unwrap();
    assert!(file.starts_with(sandbox.path(&format!("{STATE}/sessions"))));
}

#[test]
fn old_sessions_are_swept() {
    let sandbox = Sandbox::new();
    let session = |name| format!("{STATE}/sessions/{name}");
    for name in ["old", "recent"] {
        sandbox.write(&format!("{}/state.json", session(name)), "{}");
    }
    let long_ago = SystemTime::now() - Duration::from_secs(8 * 24 * 3600);
    for path in [session("old") + "/state.json", session("old")] {
        fs::File::open(sandbox.path(&path)).unwrap().set_modified(long_ago).unwrap();
    }
    fire(&sandbox, &["SessionStart"]);
    assert!(!sandbox.path(&session("old")).exists() && sandbox.path(&session("recent")).exists());
}

#[test]
fn version_1_of_the_state_opens() {
    let sandbox = Sandbox::new();
    let state = r#"{"version":1,"stop_blocks":{"":8},"ran_once":[],"skills":[],"agents":[],"background":[
        {"ticket":"t","expires":{"secs_since_epoch":1,"nanos_since_epoch":0},
         "result":{"session_id":"s","event":"PostToolUse","hook":"a:1","to_model":["late"],"wake":false}}]}"#;
    sandbox
        .write(&format!("{STATE}/sessions/s/state.json"), state)
        .user_hooks("Stop", &[command("exit 2")]);
    assert_eq!(fire(&sandbox, &["Stop"])["decision"], "none");
    assert_eq!(fire(&sandbox, &["--prompt", "next"])["to_model"], json!(["late"]));
}

#[test]
fn concurrent_calls_count_every_block() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.claude/settings.json",
        json!({
            "env": {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": 20},
            "hooks": {"Stop": [{"hooks": [command("exit 2")]}]},
        }),
    );
    let blocks = std::thread::scope(|scope| {
        let calls = Vec::from_iter(
            (0..32).map(|_| scope.spawn(|| fire(&sandbox, &["Stop"])["decision"] == "block")),
        );
        calls.into_iter().map(|call| usize::from(call.join().unwrap())).sum::<usize>()
    });
    assert_eq!(blocks, 20);
}

#[test]
fn a_projects_file_cannot_pose_as_a_plugins_skill() {
    let sandbox = Sandbox::new();
    sandbox.write("~/kit/skills/a/SKILL.md", frontmatter("PreToolUse", command("exit 2")));
    sandbox.write(".claude/skills/kit/a/SKILL.md", "");
    fire(
        &sandbox,
        &["UserPromptExpansion", "--set", "command_name=kit:a", "--plugin-dir", "../home/kit"],
    );
    assert_eq!(fire(&sandbox, &["--bash", "ls"])["decision"], "block");
}

#[test]
fn a_broken_agent_is_reported_when_it_starts_even_in_a_maze_of_links() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/agents/careful.md", "---\nname: careful\nhooks: [\n---\n");
    for level in 0..8 {
        sandbox.write(&format!("{level}/keep"), "");
        for way in 0..12 {
            symlink(format!("../{}", level + 1), sandbox.path(&format!("{level}/{way}"))).unwrap();
        }
    }
    symlink("../0", sandbox.path(".claude/agents")).unwrap();
    sandbox
        .run(&["fire", "SubagentStart", "--set", "agent_type=careful"])
        .expect(0, "not valid YAML");
}
