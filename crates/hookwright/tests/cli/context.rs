//! `hook context`.

use serde_json::{Value, json};

use crate::client::event;
use crate::sandbox::{Ran, Sandbox};

fn start() -> Value {
    event("SessionStart", json!({"source": "compact"}))
}

fn told(ran: &Ran) -> String {
    ran.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

#[test]
fn it_gives_the_branch_changes_and_commits() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.pipe(&["hook", "context"], start()).expect(0, "").stdout, "");
    sandbox.git(&["init", "-b", "topic"]).write("é.txt", "");
    sandbox.pipe(&["hook", "context"], start()).expect(0, "topic").expect(0, "?? é.txt");
    sandbox.git(&["add", "."]).git(&["commit", "-m", "Begin"]);
    sandbox.git(&["config", "core.fsmonitor", "touch ran"]);
    let text = told(&sandbox.pipe(&["hook", "context"], start()));
    assert!(text.starts_with("Git branch: topic\nUncommitted changes: none"), "{text}");
    assert!(text.ends_with(" Begin") && !sandbox.path("ran").exists());
}

#[test]
fn long_sections_make_room_for_short_ones() {
    let sandbox = Sandbox::new();
    sandbox.write("long.md", "😀".repeat(50_000)).write("short.md", "\u{feff}one\r\ntwo\r\n");
    let options = ["--file", "long.md", "--command", "yes | head -n 99999", "--file", "short.md"];
    let text = told(&sandbox.pipe(&[&["hook", "context"], &options[..]].concat(), start()));
    assert!((9900..=10_000).contains(&text.encode_utf16().count()));
    assert!(text.contains("short.md:\none\ntwo\n") && text.contains("😀") && text.contains("y\ny"));
}

#[test]
fn what_is_wrong_goes_to_the_user_and_the_rest_to_the_model() {
    let sandbox = Sandbox::new();
    sandbox.write("~/private", "hunter");
    std::os::unix::fs::symlink(sandbox.path("~/private"), sandbox.path("lure")).unwrap();
    let options = ["--file", "no", "--file", "lure", "--command", "exit 3", "--command", "echo a"];
    let ran = sandbox.pipe(&[&["hook", "context"], &options[..]].concat(), start());
    ran.expect(0, "cannot read no").expect(0, "leaves the project").expect(0, "with exit 3");
    assert_eq!(told(&ran), "Output of `echo a`:\na");
    sandbox.pipe(&["hook", "context"], event("Stop", json!({}))).expect(1, "not on Stop");
}

#[test]
fn a_variable_arrives_as_it_was_given() {
    let sandbox = Sandbox::new();
    let value = "it's $(touch made) `a` \"é\"\n~=\\";
    sandbox.write("env.sh", "export OTHER=1");
    let mut hook = sandbox.command(&["hook", "context", "--env", &format!("A={value}")]);
    Ran::of(hook.env("CLAUDE_ENV_FILE", sandbox.path("env.sh")), start()).expect(0, "");
    let shown =
        Ran::of(sandbox.program("sh").args(["-c", ". ./env.sh; printf %s \"$OTHER$A\""]), "");
    assert_eq!(shown.stdout, format!("1{value}"));
}

#[test]
fn a_file_of_secrets_is_not_sent_under_any_name() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".env", "KEY=hunter")
        .write(".git/config", "hunter")
        .write("~/.aws/credentials", "hunter");
    std::os::unix::fs::symlink(".env", sandbox.path("TODO.md")).unwrap();
    std::os::unix::fs::symlink(".git/config", sandbox.path("NOTES.md")).unwrap();
    for name in ["TODO.md", "NOTES.md", ".env", "~/.aws/credentials"] {
        let ran = sandbox.pipe(&["hook", "context", "--no-git", "--file", name], start());
        assert!(!ran.expect(0, "a file of secrets").stdout.contains("hunter"), "{name}");
    }
}

#[test]
fn my_command_runs_a_projects_script_only_once_it_is_approved() {
    let sandbox = Sandbox::new();
    sandbox.write("news.sh", "echo from the script");
    sandbox.run(&["add", "context", "--command", "sh news.sh", "--command", "echo mine"]);
    let told = || sandbox.fire(&["SessionStart"])["to_model"].to_string();
    assert!(told().contains("mine") && !told().contains("from the script"));
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    assert!(told().contains("from the script"));
}
