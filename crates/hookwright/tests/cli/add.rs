//! `add` and `remove`, and the plugin.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;

use serde_json::{Value, json};

use crate::client::bash;
use crate::docs::{assert_current, repository};
use crate::sandbox::{BINARY, Ran, Sandbox, command, settings};

const USER: &str = "~/.claude/settings.json";
const PROJECT: &str = ".claude/settings.json";
const EACH: [&[&str]; 6] = [
    &["guard"],
    &["format", "--files", "*.py"],
    &["gate", "--timeout", "900", "--", "true"],
    &["context", "--command", "git remote -v", "--env", "A=b"],
    &["notify"],
    &["audit"],
];

fn commands(sandbox: &Sandbox, file: &str, event: &str) -> Vec<String> {
    let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    let groups = settings["hooks"][event].as_array().unwrap().iter();
    let handlers = groups.flat_map(|group| group["hooks"].as_array().unwrap());
    handlers.map(|handler| handler["command"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn adding_twice_and_removing_gives_every_byte_back() {
    let originals = [
        "\u{feff}{\r\n\t\"cleanupPeriodDays\": 3.0e1,\r\n\t\"hooks\": { }\r\n}".to_owned(),
        settings("Stop", &[command("echo hookwright hook gate")]).to_string(),
    ];
    for original in originals {
        let sandbox = Sandbox::new();
        sandbox.write(USER, &original);
        for arguments in EACH {
            sandbox.run(&[&["add"], arguments].concat()).expect(0, "Added");
            let once = sandbox.read(USER);
            sandbox.run(&[&["add"], arguments].concat()).expect(0, "already");
            assert_eq!(sandbox.read(USER), once);
        }
        for arguments in EACH {
            sandbox.run(&["remove", arguments[0]]).expect(0, "Removed");
            sandbox.run(&["remove", arguments[0]]).expect(0, "is not in");
        }
        assert_eq!(sandbox.read(USER), original);
    }
}

#[test]
fn a_link_and_its_files_permissions_are_kept() {
    let sandbox = Sandbox::new();
    let link = sandbox.path(PROJECT);
    let target = sandbox.path("real.json");
    symlink("../real.json", &link).unwrap();
    sandbox.run(&["add", "guard", "--scope", "project"]).expect(0, "Added");
    let readers = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o444;
    assert_eq!(readers(&target), readers(&sandbox.project));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    sandbox.run(&["add", "--scope", "project", "notify"]).expect(0, "Added");
    assert!(link.is_symlink() && sandbox.read("real.json").contains("hook notify"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    sandbox.run(&["remove", "guard"]).expect(0, "--scope project");
}

#[test]
fn the_lines_that_are_shown_hold_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(USER, json!({"env": {"GITHUB_TOKEN": "hunter"}}));
    for verb in ["add", "remove"] {
        let ran = sandbox.run(&[verb, "guard", "--diff"]);
        assert!(!ran.expect(0, r#""GITHUB_TOKEN":"***""#).stdout.contains("hunter"));
    }
}

#[test]
fn the_examples_print_what_the_page_shows() {
    crate::manual::run_examples("docs/builtins.md");
}

#[test]
fn concurrent_additions_all_arrive() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for number in 0..12 {
            let sandbox = &sandbox;
            scope.spawn(move || sandbox.run(&["add", "gate", "--", "echo", &number.to_string()]));
        }
    });
    assert_eq!(commands(&sandbox, USER, "Stop").len(), 12);
}

#[test]
fn nothing_is_written_where_the_hook_would_not_run() {
    let refused = [
        ("{\"a\": ", "not valid JSON"),
        ("[]", "object"),
        ("{\"hooks\": []}", "not an object"),
        ("{} // mine", "comments"),
        (r#"{"hooks": {"PreToolUse": [{}]}}"#, "ignores the whole file"),
        (r#"{"disableAllHooks": true}"#, "disableAllHooks"),
    ];
    for (text, why) in refused {
        let sandbox = Sandbox::new();
        sandbox.write(USER, text).run(&["add", "guard"]).expect(1, why);
        assert_eq!(sandbox.read(USER), text);
    }
    let sandbox = Sandbox::new();
    sandbox.write("../managed/managed-settings.json", json!({"allowManagedHooksOnly": true}));
    sandbox.run(&["add", "guard"]).expect(1, "allowManagedHooksOnly");
    assert!(!sandbox.path("~/.claude").exists());
}

#[test]
fn wrong_arguments_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run(&["add"]).expect(0, "Keep the agent going");
    sandbox.run(&["add", "gaurd"]).expect(1, "guard");
    sandbox.run(&["add", "gate"]).expect(1, "COMMAND");
    sandbox.run(&["add", "gate", "--", "make && make test"]).expect(1, "sh -c");
    sandbox.run(&["add", "format", "--files", "*.{a"]).expect(1, "--files");
    sandbox.run(&["add", "context", "--env", "A B=c"]).expect(1, "NAME=VALUE");
    sandbox.run(&["add", "context", "--command", "echo 'a"]).expect(1, "not a complete");
    assert!(!sandbox.path(USER).exists());
}

#[test]
fn arguments_reach_the_command_as_they_were_given() {
    let sandbox = Sandbox::new();
    sandbox.write("check.sh", "#!/bin/sh\nprintf '%s\\n' \"$@\" > given");
    let given = ["$(touch made)", "it's \"é\"", "", "--", "~", "a\\b *", "${HOME}"];
    sandbox.run(&[&["add", "gate", "--", "./check.sh"], &given[..]].concat()).expect(0, "Added");
    let line = commands(&sandbox, USER, "Stop").remove(0);
    Ran::of(sandbox.program("sh").args(["-c", &line]), json!({"hook_event_name": "Stop"}));
    assert_eq!(sandbox.read("given"), given.join("\n") + "\n");
    sandbox.run(&["remove", "gate"]).expect(0, "Removed");
}

#[test]
fn new_options_replace_an_entry_and_a_new_command_adds_one() {
    let sandbox = Sandbox::new();
    let by_hand =
        json!({"type": "command", "command": "hookwright", "args": ["hook", "gate", "--", "true"]});
    sandbox.user_hooks("Stop", &[by_hand, command("mine")]);
    sandbox.run(&["add", "gate", "--attempts", "2", "--", "true"]);
    sandbox.run(&["add", "gate", "--", "false"]);
    assert_eq!(commands(&sandbox, USER, "Stop").len(), 3);
    sandbox.run(&["remove", "gate", "--", "make"]).expect(0, "gate -- make is not in");
    sandbox.run(&["remove", "gate", "--", "false"]);
    assert_eq!(commands(&sandbox, USER, "Stop"), [BINARY, "mine"]);
    assert!(sandbox.read(USER).contains(r#"["hook","gate","--attempts","2","--","true"]"#));
}

#[test]
fn adding_again_keeps_the_users_fields_in_every_copy() {
    let text = |program: &str, options: &str| {
        format!(
            r#"{{"hooks": {{
              "Notification": [{{"matcher": "idle_prompt", "hooks": [
                {{"type": "command", "command": "{program} hook notify"}}]}}],
              "UserPromptSubmit": [{{"hooks": [
                {{"type": "command", "command": "{program} hook gate {options}-- true"}}]}}],
              "Stop": [{{"hooks": [
                {{ "command": "{program} hook notify", "async": true, "type": "command" }},
                {{"type": "command", "command": "{program} hook gate {options}-- true",
                  "timeout": 1.8e3, "statusMessage": "Testing"}}]}}]}}}}"#
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write(USER, text("/gone/hookwright", "")).run(&["trust", "--yes"]);
    sandbox.run(&["add", "notify"]).expect(0, "Updated");
    sandbox.run(&["add", "gate", "--attempts", "2", "--", "true"]).expect(0, "It was gate -- true");
    assert_eq!(sandbox.read(USER), text(&hookwright_code::shell::quote(BINARY), "--attempts 2 "));
    sandbox.run(&["trust", "--check"]).expect(0, "");
}

#[test]
fn a_handlers_timeout_follows_the_gates() {
    let sandbox = Sandbox::new();
    let after = |seconds| {
        sandbox.run(&["add", "gate", "--timeout", seconds, "--", "true"]).expect(0, "");
        let settings: Value = serde_json::from_str(&sandbox.read(USER)).unwrap();
        settings["hooks"]["Stop"][0]["hooks"][0]["timeout"].as_u64()
    };
    assert_eq!(["900", "800", "60", "700"].map(after), [Some(930), Some(830), None, Some(730)]);
    sandbox.write(USER, sandbox.read(USER).replace(": 730", ": 1000"));
    assert_eq!(["60", "900", "2000"].map(after), [Some(1000), Some(1000), Some(2030)]);
}

#[test]
fn thousands_of_entries_are_removed() {
    let ours = command("hookwright hook notify");
    let mine = command("mine");
    let groups = [json!([ours, mine, ours]), json!([ours]), json!([ours, ours])];
    let groups = groups.iter().map(|handlers| json!({"hooks": handlers})).cycle().take(3000);
    let sandbox = Sandbox::new();
    sandbox.write(USER, format!("{:#}", json!({"hooks": {"Stop": Vec::from_iter(groups)}})));
    sandbox.run(&["remove", "notify"]).expect(0, "Removed");
    assert_eq!(commands(&sandbox, USER, "Stop"), ["mine"; 1000]);
}

#[test]
fn without_the_path_my_guard_works_and_a_teammate_is_told_once() {
    let sandbox = Sandbox::new();
    let with_path = |file, path: &str| {
        let line = commands(&sandbox, file, "PreToolUse").remove(0);
        let mut shell = sandbox.program("/bin/sh");
        shell.env("PATH", path).env("TMPDIR", &sandbox.root).args(["-c", &line]);
        Ran::of(&mut shell, bash("cat .env"))
    };
    sandbox.run(&["add", "guard"]);
    sandbox.run(&["add", "guard", "--scope", "project"]);
    with_path(USER, "/nonexistent").expect(0, "deny");
    with_path(PROJECT, BINARY.trim_end_matches("/hookwright")).expect(0, "deny");
    let warning = with_path(PROJECT, "/nonexistent").expect(0, "The guard is off").json();
    assert_eq!(Vec::from_iter(warning.as_object().unwrap().keys()), ["systemMessage"]);
    assert!(warning.to_string().contains("npm install"));
    assert_eq!(with_path(PROJECT, "/nonexistent").expect(0, "").stdout, "");
    assert!(sandbox.read(PROJECT).contains(r#""onFailure": "block""#));
}

#[test]
fn a_link_on_the_path_is_written_from_home() {
    let sandbox = Sandbox::new();
    let bin = sandbox.path("~/my bin");
    fs::create_dir(&bin).unwrap();
    symlink(BINARY, bin.join("hookwright")).unwrap();
    Ran::of(sandbox.command(&["add", "guard"]).env("PATH", bin), "").expect(0, "Added");
    assert_eq!(commands(&sandbox, USER, "PreToolUse"), ["~/'my bin/hookwright' hook guard"]);
    assert_eq!(sandbox.fire(&["--read", ".env"])["decision"], "block");

    fs::remove_file(sandbox.path("~/my bin/hookwright")).unwrap();
    let outcome = sandbox.fire(&["--bash", "ls"]);
    assert_eq!([&outcome["decision"], &outcome["hooks"][0]["status"]], ["block", "failed"]);
    sandbox.run(&["remove", "guard"]).expect(0, "Removed");
}

#[test]
fn the_plugin_holds_the_shared_entry() {
    let sandbox = Sandbox::new();
    let plugin = repository("plugin");
    let outcome = sandbox.fire(&["--read", ".env", "--plugin-dir", plugin.to_str().unwrap()]);
    assert_eq!(outcome["decision"], "block");
    let manifest = fs::read_to_string(plugin.join(".claude-plugin/plugin.json")).unwrap();
    assert!(manifest.contains(env!("CARGO_PKG_VERSION")));
    sandbox.run(&["add", "guard", "--scope", "project"]);
    assert_current("plugin/hooks/hooks.json", &sandbox.read(PROJECT));
}

#[test]
fn what_is_written_for_a_project_has_nothing_for_check_to_report() {
    let sandbox = Sandbox::new();
    for arguments in EACH {
        sandbox.run(&[&["add", "--scope", "project"], arguments].concat()).expect(0, "Added");
    }
    let ran = sandbox.run(&["check"]);
    assert!(!ran.expect(0, "").stdout.contains("settings.json"), "{}", ran.stdout);
}

#[test]
fn a_gates_script_is_part_of_its_approval() {
    let sandbox = Sandbox::new();
    sandbox.write("check.sh", "true");
    sandbox.run(&["add", "gate", "--scope", "project", "--", "sh", "check.sh"]).expect(0, "Added");
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    sandbox.write("other", "").run(&["trust", "--check"]).expect(0, "");
    sandbox.write("check.sh", "false").run(&["trust", "--check"]).expect(1, "");
}

#[test]
fn after_an_upgrade_has_moved_the_program_the_one_on_the_path_runs() {
    let sandbox = Sandbox::new();
    let versioned = sandbox.path("~/tools/1.2.3");
    fs::create_dir_all(&versioned).unwrap();
    symlink(BINARY, versioned.join("hookwright")).unwrap();
    let with_it = |arguments| Ran::of(sandbox.command(arguments).env("PATH", &versioned), "");
    with_it(&["add", "guard"]).expect(0, "Added");
    with_it(&["add", "guard"]).expect(0, "already");
    fs::remove_dir_all(&versioned).unwrap();
    assert_eq!(sandbox.fire(&["--bash", "ls"])["decision"], "none");
    assert_eq!(sandbox.fire(&["--read", ".env"])["decision"], "block");
    sandbox.run(&["remove", "guard"]).expect(0, "Removed");
}

#[test]
fn a_guard_that_could_never_refuse_is_made_to() {
    let guard = "hookwright hook guard";
    let groups = [
        json!({"hooks": [{"type": "command", "command": guard, "async": true}]}),
        json!({"hooks": [{"type": "command", "command": guard, "asyncRewake": true}]}),
        json!({"hooks": [{"type": "command", "command": guard, "if": "bash(*)"}]}),
        json!({"matcher": "bash", "hooks": [command(guard)]}),
        json!({"matcher": "(", "hooks": [command(guard)]}),
    ];
    for group in groups {
        let sandbox = Sandbox::new();
        sandbox.write(USER, json!({"hooks": {"PreToolUse": [&group]}}));
        sandbox.run(&["add", "guard"]).expect(0, "Updated");
        assert_eq!(sandbox.fire(&["--bash", "cat .env"])["decision"], "block", "{group}");
        sandbox.run(&["add", "guard"]).expect(0, "already");
    }
}

#[test]
fn a_guard_that_the_user_narrowed_is_kept_and_pointed_out() {
    let sandbox = Sandbox::new();
    let group = json!({"matcher": "Bash", "hooks": [command("hookwright hook guard")]});
    sandbox.write(USER, json!({"hooks": {"PreToolUse": [group]}}));
    sandbox.run(&["add", "guard"]).expect(0, "only some calls");
    assert_eq!(commands(&sandbox, USER, "PreToolUse").len(), 1);
}

#[test]
fn a_secret_does_not_go_into_shared_settings() {
    let sandbox = Sandbox::new();
    let variable = format!("GH_TOKEN=ghp_{}", "aB3dE6".repeat(6));
    let add = |scope, more: &[&str]| sandbox.run(&[&["add", "--scope", scope], more].concat());
    add("project", &["context", "--env", &variable]).expect(1, "secret");
    add("project", &["gate", "--", "env", &variable, "make"]).expect(1, "secret");
    assert!(!sandbox.path(PROJECT).exists());
    add("project", &["context", "--env", "TOKENIZERS_PARALLELISM=false"]).expect(0, "Added");
    let database = ["context", "--env", "DATABASE_URL=postgres://app:hunter2@db/app"];
    assert!(add("project", &database).stderr.contains("a secret"));
    assert_eq!(add("project", &["notify", "--url", "$PATH"]).stderr.matches("secret").count(), 0);
    let local = add("local", &["context", "--env", &variable]);
    assert!(!local.expect(0, "Added").stdout.contains("aB3dE6"), "{}", local.stdout);
}

#[test]
fn what_root_writes_belongs_to_the_projects_owner() {
    let sandbox = Sandbox::new();
    fs::remove_dir(sandbox.path(".claude")).unwrap();
    // Only root can give a directory away.
    if chown(&sandbox.project, Some(1234), Some(1234)).is_err() {
        return;
    }
    for name in ["guard", "notify"] {
        sandbox.run(&["add", name, "--scope", "project"]).expect(0, "Added");
        for path in [".claude", PROJECT] {
            assert_eq!(sandbox.path(path).metadata().unwrap().uid(), 1234, "{path}");
        }
    }
}

#[test]
fn a_managed_drop_in_is_readable_by_all_and_outlasts_a_users_switch() {
    let sandbox = Sandbox::new();
    let added = sandbox.under("umask 077", &["add", "guard", "--scope", "managed"], "");
    let real = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];
    if real.iter().any(|directory| Path::new(directory).exists()) {
        added.expect(1, "HOOKWRIGHT_MANAGED_DIR does not count");
        return;
    }
    added.expect(0, "Added");
    let drop_in = sandbox.root.join("managed/managed-settings.d/50-hookwright.json");
    for place in drop_in.ancestors().take(3) {
        assert_ne!(place.metadata().unwrap().mode() & 0o004, 0, "{}", place.display());
    }
    sandbox.write(USER, json!({"disableAllHooks": true}));
    assert_eq!(sandbox.fire(&["--read", ".env"])["decision"], "block");
    sandbox.run(&["remove", "guard"]).expect(0, "--scope managed");
    sandbox.run(&["remove", "guard", "--scope", "managed"]).expect(0, "Removed");
    assert!(!drop_in.exists());
}

#[test]
fn the_guard_outlasts_the_cache_or_the_packages_that_it_was_added_from() {
    for place in ["~/.npm/_npx/0a1b/node_modules/.bin", "node_modules/.bin", "api/.venv/bin"] {
        let sandbox = Sandbox::new();
        let bin = sandbox.path(place);
        fs::create_dir_all(&bin).unwrap();
        symlink(BINARY, bin.join("hookwright")).unwrap();
        Ran::of(sandbox.command(&["add", "guard"]).env("PATH", &bin), "").expect(0, "a copy");
        fs::remove_dir_all(bin).unwrap();
        let line = commands(&sandbox, USER, "PreToolUse").remove(0);
        let mut shell = sandbox.program("/bin/sh");
        shell.env("PATH", "/nonexistent").args(["-c", &line]);
        Ran::of(&mut shell, bash("cat .env")).expect(0, "deny");
    }
}
