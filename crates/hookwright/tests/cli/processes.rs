//! Hooks that misbehave neither hang the engine nor cost another hook's decision.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::client::bash;
use crate::sandbox::{BINARY, Ran, Sandbox, command, eventually, is_running};

const REFUSE: &str = "echo refused >&2; exit 2";

fn timed(line: &str, seconds: f64) -> Value {
    json!({"type": "command", "command": line, "timeout": seconds})
}

#[test]
fn a_refusal_survives_its_neighbours() {
    let sandbox = Sandbox::new();
    let neighbours = [
        (command("true"), "ran"),
        (command("kill -SEGV $$"), "failed"),
        (timed("yes", 0.5), "timed_out"),
        (timed("yes >&2", 0.5), "timed_out"),
        (timed("trap '' TERM; sleep 60 & echo $! > stubborn; wait", 1.0), "timed_out"),
        (command("sleep 60 & echo $! > daemon"), "ran"),
        (command("head -c 17000000 /dev/zero"), "failed"),
        (command("exec <&- >&- 2>&-; sleep 0.1"), "ran"),
    ];
    let (mut hooks, statuses): (Vec<_>, Vec<_>) = neighbours.into_iter().unzip();
    hooks.push(command(REFUSE));
    let outcome = sandbox
        .user_hooks("PreToolUse", &hooks)
        .pipe(&["fire", "--json"], bash(&"x".repeat(1 << 20)))
        .json();
    assert_eq!(outcome["to_model"], json!(["refused"]));
    for (index, status) in statuses.into_iter().enumerate() {
        assert_eq!(outcome["hooks"][index]["status"], status, "{}", hooks[index]);
    }
    eventually("the timed-out group ends", || !is_running(&sandbox.read("stubborn")));
    assert!(is_running(&sandbox.read("daemon")), "a finished hook's daemon is not ours to end");
    Command::new("sh").arg("-c").arg(format!("kill {}", sandbox.read("daemon"))).status().unwrap();
}

#[test]
fn a_signal_ends_the_running_hooks() {
    for signal in ["INT", "TERM", "HUP"] {
        let sandbox = Sandbox::new();
        sandbox.user_hooks("Stop", &[command("sleep 60 & echo $! > pid; wait")]);
        let mut fire = sandbox.command(&["fire", "Stop"]).stderr(Stdio::null()).spawn().unwrap();
        eventually("the hook starts", || sandbox.read("pid").ends_with('\n'));
        Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", fire.id())).status().unwrap();
        assert_eq!(fire.wait().unwrap().code(), Some(1));
        eventually("its child ends", || !is_running(&sandbox.read("pid")));
    }
}

#[test]
fn more_hooks_than_descriptors_all_run() {
    let sandbox = Sandbox::new();
    let hooks = Vec::from_iter((0..100).map(|index| command(&format!("echo {index} >&2; exit 2"))));
    let ran = sandbox.user_hooks("PreToolUse", &hooks).under(
        "ulimit -n 64",
        &["fire", "--json", "--bash", "ls"],
        "",
    );
    assert_eq!(ran.json()["to_model"].as_array().unwrap().len(), 100);
}

#[test]
fn a_deleted_directory_or_an_odd_environment_loses_no_refusal() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command(REFUSE)]);
    assert_eq!(sandbox.fire(&["--bash", "ls", "--set", "cwd=gone"])["decision"], "block");
    assert_eq!(
        sandbox.fire(&["--bash", "ls", "--set", &format!("session_id={}", "s".repeat(100_000))])["decision"],
        "block"
    );
    let mut odd = bash("ls");
    (odd["session_id"], odd["effort"]) =
        (json!("\0".repeat(200_000)), json!({"level": "x".repeat(200_000)}));
    sandbox.pipe(&["fire"], odd).expect(2, "refused");
    sandbox.under("trap '' CHLD", &["fire", "--bash", "ls"], "").expect(2, "refused");
}

#[test]
fn an_unusual_input_reaches_the_hook_as_written() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("Stop", &[command("cat > seen")]);
    let input =
        r#"{"hook_event_name":"Stop","new":[123456789012345678901234567890,1.10,"\ud83d"]}"#;
    sandbox
        .pipe(&["fire"], format!("\u{feff}{}\r\n", input.replace(',', ",\r\n  ")))
        .expect(0, "ran");
    assert_eq!(sandbox.read("seen"), format!("{input}\n"));
}

#[test]
fn hooks_that_start_hookwright_stop_four_deep() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks("PreToolUse", &[command(&format!("echo >> levels; '{BINARY}' fire >&2"))]);
    Ran::of(&mut sandbox.command(&["fire"]), bash("ls")).expect(2, "limit of 4 deep");
    assert_eq!(sandbox.read("levels").len(), 4);
}

#[test]
fn session_end_hooks_share_a_budget_that_a_timeout_raises() {
    let sandbox = Sandbox::new();
    let why = |hooks: &[Value]| {
        sandbox.user_hooks("SessionEnd", hooks).fire(&["SessionEnd"])["hooks"][0]["why"].take()
    };
    assert_eq!(why(&[command("sleep 60")]), "it timed out after 1.5 s");
    assert_eq!(why(&[command("sleep 60"), timed("true", 1.75)]), "it timed out after 1.75 s");
}

#[test]
fn long_text_goes_to_a_file() {
    let sandbox = Sandbox::new();
    sandbox.user_hooks(
        "PreToolUse",
        &[command("{ echo first; yes é | head -n 9000; echo last; } >&2; exit 2")],
    );
    let outcome = sandbox.fire(&["--bash", "ls"]);
    let text = outcome["to_model"][0].as_str().unwrap();
    assert!(text.starts_with("first") && text.ends_with("last") && text.chars().count() < 10_000);
    let path = text.split("is in ").nth(1).unwrap().split(']').next().unwrap();
    assert_eq!(sandbox.read(path).lines().count(), 9002);
}
