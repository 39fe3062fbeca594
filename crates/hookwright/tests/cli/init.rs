//! `init`.

use serde_json::json;

use crate::sandbox::{BINARY, Ran, Sandbox, command, settings};

/// Runs it with no agent on the `PATH` but those in `~/bin`.
fn init(sandbox: &Sandbox, options: &[&str]) -> Ran {
    let own = BINARY.trim_end_matches("/hookwright");
    let path = format!("{own}:{}", sandbox.path("~/bin").display());
    Ran::of(sandbox.command(&["init"]).args(options).env("PATH", path), "y\n")
}

#[test]
fn it_protects_each_agent_that_it_finds_and_can_be_repeated() {
    let sandbox = Sandbox::new();
    sandbox.write("~/bin/codex", "#!/bin/sh").write("~/.gemini/settings.json", "{}");
    init(&sandbox, &["--yes"]).expect(0, "Added guard").expect(0, "Installed for Codex");
    let files = ["~/.claude/settings.json", "~/.codex/hooks.json", "~/.gemini/settings.json"];
    let once = files.map(|file| sandbox.read(file));
    assert!(once.iter().all(|text| text.contains(BINARY)), "{once:?}");
    assert!(!sandbox.path("~/.cursor").exists() && !sandbox.path("~/.copilot").exists());
    assert_eq!(sandbox.fire(&["--read", ".env"])["decision"], "block");

    init(&sandbox, &[]).expect(0, "guard is already in").expect(0, "Already installed for Codex");
    assert_eq!(files.map(|file| sandbox.read(file)), once);
}

#[test]
fn without_a_terminal_or_yes_other_agents_are_only_named() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.codex/config.toml", "");
    init(&sandbox, &[]).expect(0, "Added guard").expect(0, "`hookwright install codex`");
    assert!(!sandbox.path("~/.codex/hooks.json").exists());
}

#[test]
fn one_broken_file_does_not_leave_the_other_agents_unprotected() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.codex/hooks.json", "{ mine").write("~/.cursor/mcp.json", "{}");
    let ran = init(&sandbox, &["--yes"]);
    ran.expect(1, "~/.codex/hooks.json is unchanged").expect(1, "Installed for Cursor");
    assert_eq!(sandbox.read("~/.codex/hooks.json"), "{ mine");
}

#[test]
fn an_administrators_guard_is_not_doubled() {
    let sandbox = Sandbox::new();
    let mut managed = settings("PreToolUse", &[command("hookwright hook guard")]);
    managed["allowManagedHooksOnly"] = json!(true);
    sandbox.write("../managed/managed-settings.json", managed);
    assert!(init(&sandbox, &["--yes"]).stdout.contains("administrator has already"));
    assert!(!sandbox.read("~/.claude/settings.json").contains("hook guard"));
}

#[test]
fn a_program_in_the_home_directory_gives_a_guard_that_is_known_by_its_name() {
    for directory in ["~/.cargo/bin", "~/.nvm/versions/node/v22.1.0/bin"] {
        let sandbox = Sandbox::new();
        let bin = sandbox.path(directory);
        std::fs::create_dir_all(&bin).unwrap();
        std::os::unix::fs::symlink(BINARY, bin.join("hookwright")).unwrap();
        let path = format!("{}:/usr/bin:/bin", bin.display());
        let run = |args: &[&str]| Ran::of(sandbox.command(args).env("PATH", &path), "");
        run(&["init"]).expect(0, "Added guard");
        assert!(sandbox.read("~/.claude/settings.json").contains(directory));
        assert_eq!(run(&["list"]).stdout.matches("built-in guard").count(), 3);
        assert_eq!(run(&["disable", "guard"]).stdout.matches("Disabled: ").count(), 3);
        assert_eq!(run(&["enable", "guard"]).stdout.matches("Enabled: ").count(), 3);
        run(&["remove", "guard"]).expect(0, "Removed guard");
    }
}
