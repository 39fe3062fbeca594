//! Past each limit the answer names it, within a cap on memory.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::client::bash;
use crate::sandbox::{Ran, Sandbox, command};

/// 512 MiB of address space, where the system enforces that.
const CAP: &str = "ulimit -v 524288 2>&-";

fn capped(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.under(CAP, args, "")
}

#[test]
fn an_endless_input_is_refused() {
    let sandbox = Sandbox::new();
    let endless = |args| sandbox.under(&format!("{CAP}; exec < /dev/zero"), args, "");
    endless(&["fire"]).expect(1, "limit of 64 MiB");
    endless(&["hook", "guard"]).expect(0, "64 MiB").expect(0, r#""permissionDecision":"ask""#);
    endless(&["bridge", "codex", "PreToolUse"]).expect(0, "64 MiB").expect(0, r#""deny""#);
}

#[test]
fn a_huge_or_endless_settings_file_is_not_read() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path(".claude/settings.json")).unwrap().set_len(1 << 33).unwrap();
    symlink("/dev/zero", sandbox.path(".claude/settings.local.json")).unwrap();
    for (args, code) in [(&["fire", "Stop", "--trust"][..], 0), (&["list"], 0), (&["check"], 1)] {
        capped(&sandbox, args).expect(code, "limit of 16 MiB").expect(code, "not a regular file");
    }
    capped(&sandbox, &["fire", "Stop", "--settings", "/dev/zero"]).expect(1, "limit of 16 MiB");
}

#[test]
fn output_past_the_limit_is_dropped_and_exit_2_still_blocks() {
    let sandbox = Sandbox::new();
    let flood = "head -c 600000000 /dev/zero";
    sandbox.user_hooks(
        "PreToolUse",
        &[command(flood), command(&format!("{flood}; echo refused >&2; exit 2"))],
    );
    let outcome = capped(&sandbox, &["fire", "--json", "--bash", "ls"]).json();
    assert_eq!(outcome["hooks"][0]["why"], "its output is over the limit of 16 MiB");
    assert_eq!(outcome["to_model"], json!(["refused"]));
}

#[test]
fn no_matcher_hangs_check_or_an_event() {
    let sandbox = Sandbox::new();
    let group = |matcher: &str| json!({"matcher": matcher, "hooks": [command("true")]});
    let groups = [
        group(&"a|".repeat(1 << 20)),
        group(r"^(\w*)*(\w*)*\1!"),
        group("((((.*)*)*){999}){999}!"),
    ];
    sandbox.write(".claude/settings.json", json!({"hooks": {"PreToolUse": groups}}));
    capped(&sandbox, &["check"]).expect(1, "limit of 4 KiB");
    capped(&sandbox, &["fire", "--trust", "--tool", &"a".repeat(100)]).expect(0, "limit of 4 KiB");
}

#[test]
fn deep_nesting_is_an_error_and_not_a_crash() {
    let sandbox = Sandbox::new();
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let input = bash("ls").to_string().replace(r#""ls""#, &deep);
    sandbox.under(CAP, &["fire"], &input).expect(1, "recursion limit");
    sandbox.under(CAP, &["hook", "guard"], &input).expect(0, r#""ask""#);
    sandbox.write(".claude/settings.json", format!(r#"{{"hooks": {deep}}}"#));
    sandbox.write(".claude/agents/a.md", format!("---\nhooks: {deep}\n---\n"));
    capped(&sandbox, &["check"]).expect(1, "settings.json").expect(1, "a.md");
}
