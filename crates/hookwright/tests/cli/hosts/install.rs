use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use super::{codex, refusing};
use crate::sandbox::{BINARY, Ran, Sandbox, command, settings};

const FILES: [(&str, &str, &str); 5] = [
    ("codex", "~/.codex/hooks.json", ".codex/hooks.json"),
    ("gemini", "~/.gemini/settings.json", ".gemini/settings.json"),
    ("copilot", "~/.copilot/hooks/hookwright.json", ".github/hooks/hookwright.json"),
    ("opencode", "~/.config/opencode/plugins/hookwright.js", ".opencode/plugins/hookwright.js"),
    ("cursor", "~/.cursor/hooks.json", ".cursor/hooks.json"),
];

fn hooks(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.read(file)).unwrap()["hooks"].take()
}

#[test]
fn installing_can_be_repeated_and_undone() {
    let sandbox = Sandbox::new();
    for (host, users, projects) in FILES {
        for (scope, file) in [("user", users), ("project", projects)] {
            let run = |verb| sandbox.run(&[verb, host, "--scope", scope]);
            run("install").expect(0, "Installed");
            let installed = sandbox.read(file);
            assert_eq!(installed.contains(BINARY), scope == "user", "{installed}");
            run("install").expect(0, "Already installed");
            assert_eq!(sandbox.read(file), installed);
            run("uninstall").expect(0, "Uninstalled");
            assert!(!sandbox.path(file).exists(), "{}", sandbox.read(file));
            run("uninstall").expect(0, "Not installed");
        }
    }
}

#[test]
fn what_is_there_is_kept_byte_for_byte() {
    let sandbox = Sandbox::new();
    let grouped = "{\r\n\t// mine\r\n\t\"hooks\": {\"BeforeTool\": [{\"hooks\": [{\"command\": \"mine\"}]}]}\r\n}";
    let flat = r#"{"version": 1, "hooks": {"stop": [{"command": "./net bridge cursor up"}]}}"#;
    for (host, file, before) in [
        ("gemini", "~/.gemini/settings.json", grouped),
        ("cursor", "~/.cursor/hooks.json", flat),
        ("cursor", "~/.cursor/hooks.json", r#"{"version": 1, "hooks": {}}"#),
    ] {
        sandbox.write(file, before).run(&["install", host]).expect(0, "Installed");
        sandbox.run(&["uninstall", host]).expect(0, "Uninstalled");
        assert_eq!(sandbox.read(file), before);
        let other = sandbox.run(&["uninstall", host, "--scope", "project"]);
        assert!(!other.stdout.contains("still installed"), "{before}");
    }
}

#[test]
fn the_home_directory_is_no_project() {
    let sandbox = Sandbox::new();
    sandbox.run(&["install", "codex"]).expect(0, "Installed");
    let installed = sandbox.read("~/.codex/hooks.json");
    for verb in ["install", "uninstall"] {
        sandbox
            .run(&[verb, "codex", "--scope", "project", "-C", "../home"])
            .expect(1, "no project");
    }
    assert_eq!(sandbox.read("~/.codex/hooks.json"), installed);
}

#[test]
fn a_projects_file_is_as_readable_as_the_project() {
    let sandbox = Sandbox::new();
    let readers = |path| sandbox.path(path).metadata().unwrap().permissions().mode() & 0o444;
    for (host, _, file) in FILES {
        sandbox.run(&["install", host, "--scope", "project"]).expect(0, "Installed");
        assert_eq!(readers(file), readers("."), "{file}");
    }
}

#[test]
fn the_examples_print_what_the_page_shows() {
    crate::manual::run_examples("docs/hosts.md");
}

#[test]
fn a_file_that_is_broken_or_anothers_is_left_alone() {
    let sandbox = Sandbox::new();
    for (host, file, _) in FILES {
        sandbox.write(file, "{ mine").run(&["install", host]).expect(1, "error");
        sandbox.run(&["uninstall", host]);
        assert_eq!(sandbox.read(file), "{ mine");
    }
}

#[test]
fn a_moved_program_is_updated_in_place() {
    let sandbox = Sandbox::new();
    let old = command("/old/hookwright bridge codex Stop --scope user");
    sandbox.write(
        "~/.codex/hooks.json",
        json!({"hooks": {"Stop": [{"hooks": [old]}, {"hooks": [command("mine")]}]}}),
    );
    sandbox.run(&["install", "codex"]).expect(0, "/hooks");
    let stop = hooks(&sandbox, "~/.codex/hooks.json")["Stop"].take();
    assert!(
        stop[0].to_string().contains(BINARY)
            && stop[1].to_string().contains("mine")
            && stop[2].is_null(),
        "{stop}"
    );
}

#[test]
fn each_host_outwaits_a_hook_and_fails_closed() {
    let sandbox = Sandbox::new();
    for (host, ..) in FILES {
        sandbox.run(&["install", host, "--scope", "project"]).expect(0, "Installed");
    }
    let entry =
        |index: usize, pointer| hooks(&sandbox, FILES[index].2).pointer(pointer).unwrap().clone();
    let codex = entry(0, "/PreToolUse/0/hooks/0");
    let gemini = entry(1, "/BeforeTool/0/hooks/0");
    let copilot = entry(2, "/PreToolUse/0");
    let cursor = entry(4, "/preToolUse/0");
    assert_eq!(
        json!([codex["timeout"], gemini["timeout"], copilot["timeoutSec"]]),
        json!([86400, 86_400_000, 86400])
    );
    assert_eq!(json!([codex["onFailure"], cursor["failClosed"]]), json!(["block", true]));

    let without_program = |line: &Value| {
        sandbox.write("~/bin/sh", "#!/bin/sh\nexec /bin/sh \"$@\"");
        Ran::of(
            Command::new("/bin/sh")
                .arg("-c")
                .arg(line.as_str().unwrap())
                .env("PATH", sandbox.path("~/bin")),
            "",
        )
    };
    without_program(&codex["command"]).expect(2, "hookwright is missing");
    without_program(&gemini["command"]).expect(2, "npm install -g hookwright");
    without_program(&entry(1, "/AfterAgent/0/hooks/0/command")).expect(1, "");
    assert_eq!(without_program(&copilot["bash"]).json()["permissionDecision"], "deny");
}

#[test]
fn the_installed_command_runs_from_an_awkward_path_and_sees_later_hooks() {
    let sandbox = Sandbox::new();
    let program = sandbox.path("~/it's $(here)/hookwright");
    sandbox.write("~/it's $(here)/file", "");
    // Another process copies it, so that no child of this one holds it open for writing.
    assert!(Command::new("cp").arg(BINARY).arg(&program).status().unwrap().success());
    let run = |command: &mut Command, input| {
        Ran::of(command.env_clear().env("HOME", &sandbox.home).current_dir(&sandbox.project), input)
    };
    run(Command::new(&program).args(["install", "codex"]), Value::Null).expect(0, "Installed");
    sandbox.user_hooks("PreToolUse", &[refusing("added later")]);
    let line =
        hooks(&sandbox, "~/.codex/hooks.json")["PreToolUse"][0]["hooks"][0]["command"].take();
    let input = codex::call("Bash", json!({"command": "ls"}));
    run(Command::new("/bin/sh").arg("-c").arg(line.as_str().unwrap()), input)
        .expect(0, "added later");
}

#[test]
fn hooks_that_can_never_fire_are_listed_with_the_reason() {
    let sandbox = Sandbox::new();
    let group = |matcher, name| json!({"matcher": matcher, "hooks": [command(name)]});
    let hooks = json!({
        "PreToolUse": [
            group("Read", "reader"), group("^(Glob|Grep)$", "searcher"),
            group("Read|Bash", "fine-1"), group("mcp__.*", "fine-2"), group("Task", "fine-3"),
        ],
        "SessionEnd": [group("logout", "leaver"), group("", "fine-4")],
        "Notification": [group("", "notifier")],
    });
    sandbox.write("~/.claude/settings.json", json!({"hooks": hooks}));
    sandbox.write(".claude/settings.json", settings("Stop", &[command("fine-5")]));
    let ran = sandbox.run(&["install", "codex"]);
    for text in [
        "reader",
        "no tool like `Read`",
        "searcher",
        "leaver",
        "can only be other",
        "no event like Notification",
        "hookwright trust",
    ] {
        ran.expect(0, text);
    }
    assert!(!ran.stdout.contains("fine-"), "{}", ran.stdout);
}

#[test]
fn what_the_user_changed_in_an_entry_is_kept_or_named() {
    let sandbox = Sandbox::new();
    let file = "~/.codex/hooks.json";
    let lines = [
        "hookwright bridge codex Stop --scope user --settings /team/guards.json",
        "~/bin/my-check.sh && hookwright bridge codex Stop",
    ];
    for line in lines {
        let handler =
            json!({"type": "command", "command": line, "timeout": 5, "statusMessage": "Hi"});
        sandbox.write(file, settings("Stop", std::slice::from_ref(&handler)));
        sandbox
            .run(&["install", "codex"])
            .expect(0, &format!("Kept your own command for Stop: {line}"));
        assert_eq!(hooks(&sandbox, file)["Stop"], json!([{"hooks": [handler]}]));
        sandbox.run(&["uninstall", "codex"]).expect(0, line);
    }

    let plugin = "~/.config/opencode/plugins/hookwright.js";
    sandbox.run(&["install", "opencode"]).expect(0, "Installed");
    sandbox.write(plugin, sandbox.read(plugin) + "// mine\n");
    sandbox.run(&["install", "opencode"]).expect(0, "hookwright.js.old");
    assert!(sandbox.read(&format!("{plugin}.old")).ends_with("// mine\n"));
}

#[test]
fn after_an_upgrade_has_moved_the_program_the_one_on_the_path_is_the_bridge() {
    let sandbox = Sandbox::new();
    let versioned = sandbox.path("~/tools/1.2.3");
    std::fs::create_dir_all(&versioned).unwrap();
    std::os::unix::fs::symlink(BINARY, versioned.join("hookwright")).unwrap();
    for (host, ..) in FILES {
        let install = || Ran::of(sandbox.command(&["install", host]).env("PATH", &versioned), "");
        install().expect(0, "Installed");
        assert!(!install().expect(0, "Already installed").stdout.contains("your own"));
    }
    std::fs::remove_dir_all(&versioned).unwrap();
    let line = hooks(&sandbox, FILES[0].1)["PreToolUse"][0]["hooks"][0]["command"].take();
    let run = |path: Option<&str>| {
        let mut shell = sandbox.program("/bin/sh");
        shell.args(["-c", line.as_str().unwrap()]).envs(path.map(|path| ("PATH", path)));
        Ran::of(&mut shell, codex::call("Bash", json!({"command": "ls"})))
    };
    run(None).expect(0, "{}");
    run(Some("/usr/bin:/bin")).expect(2, "hookwright is missing");
}

#[test]
fn an_entry_of_the_first_release_is_not_taken_for_the_users_own() {
    let sandbox = Sandbox::new();
    let line = "hookwright bridge codex PreToolUse --scope project || sh -c 'echo hookwright is \
        missing or has crashed, so no hook could check this call and it is refused. >&2; exit 2'";
    sandbox.write(".codex/hooks.json", settings("PreToolUse", &[command(line)]));
    let ran = sandbox.run(&["install", "codex", "--scope", "project"]);
    assert!(!ran.expect(0, "Installed").stdout.contains("your own"), "{}", ran.stdout);
    assert!(sandbox.read(".codex/hooks.json").contains("npm install"));
}
