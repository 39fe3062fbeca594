//! Many events through one `serve`, with hooks that crash, hang, flood and leave children.
//!
//! The benchmark runs the long form. It needs `/proc` to look at the server.

use std::fs;

use serde_json::json;

use crate::client::{Client, event};
use crate::sandbox::{Sandbox, command, eventually};

const AT_ONCE: usize = 32;

/// What the server holds.
#[derive(Clone, Copy, Debug)]
pub struct Holdings {
    pub descriptors: usize,
    pub threads: usize,
    pub resident_kib: usize,
}

/// Asserts that no refusal is lost and no process left. Gives the holdings at a fifth and at the end.
pub fn soak(events: usize) -> [Holdings; 2] {
    let sandbox = Sandbox::new();
    let hanging = |line| json!({"type": "command", "command": line, "timeout": 0.05});
    let troubles = [
        command("kill -SEGV $$"),
        command("exit 1"),
        hanging("sleep 600 & sleep 600"),
        hanging("trap '' TERM; sleep 600"),
        command("head -c 300000 /dev/zero; head -c 300000 /dev/zero >&2"),
        command("sleep 0.2 &"),
        command("echo '{ nonsense }'"),
        json!({"type": "command", "command": "echo '{\"systemMessage\": \"late\"}'", "async": true}),
    ];
    let groups = troubles
        .iter()
        .enumerate()
        .map(|(index, hook)| json!({"matcher": format!("T{index}"), "hooks": [hook]}));
    let groups =
        Vec::from_iter(groups.chain([json!({"hooks": [command("echo refused >&2; exit 2")]})]));
    sandbox.write("~/.claude/settings.json", json!({"hooks": {"PreToolUse": groups}}));
    let mut client = Client::start(&mut sandbox.command(&["serve"]));

    [events / 5, events - events / 5].map(|count| {
        for id in 0..count + AT_ONCE {
            if id >= AT_ONCE {
                let response = client.response();
                assert_eq!(response["result"]["to_model"][0], "refused", "{response}");
                client.notifications.clear();
            }
            if id < count {
                let call =
                    json!({"tool_name": format!("T{}", id % troubles.len()), "tool_input": {}});
                client.send(id, "fire", &event("PreToolUse", call));
            }
        }
        let server = client.process.id();
        eventually("every hook is gone and collected", || leftovers(&sandbox, server) == 0);
        holdings(server)
    })
}

/// The server's children, zombies too, and every other process that is in the project.
fn leftovers(sandbox: &Sandbox, server: u32) -> usize {
    let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let others = processes.filter(|process| !process.ends_with(server.to_string()));
    let is_left = |process: &std::path::PathBuf| {
        let status = fs::read_to_string(process.join("status")).unwrap_or_default();
        status.contains(&format!("PPid:\t{server}\n"))
            || process.join("cwd").read_link().is_ok_and(|cwd| cwd == sandbox.project)
    };
    others.filter(is_left).count()
}

fn holdings(server: u32) -> Holdings {
    let status = fs::read_to_string(format!("/proc/{server}/status")).unwrap();
    let number =
        |key| status.split(key).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    let descriptors = fs::read_dir(format!("/proc/{server}/fd")).unwrap().count();
    Holdings { descriptors, threads: number("Threads:"), resident_kib: number("VmRSS:") }
}

#[test]
fn troublesome_hooks_lose_no_refusal_and_leave_nothing() {
    let [early, late] = soak(1000);
    assert!(
        late.descriptors <= early.descriptors && late.threads <= early.threads + 2,
        "{early:?} {late:?}"
    );
    assert!(late.resident_kib < early.resident_kib + 16 * 1024, "{early:?} {late:?}");
}
