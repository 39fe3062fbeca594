//! The files that approvals are kept in.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use super::*;
use crate::sandbox::settings;

const STORE: &str = "~/.local/share/hookwright/trust";

fn project_directory(sandbox: &Sandbox) -> PathBuf {
    let mut entries = fs::read_dir(sandbox.path(STORE)).unwrap().map(|entry| entry.unwrap().path());
    entries.find(|path| path.join("shown.json").exists()).unwrap()
}

#[test]
fn the_store_is_private_and_holds_no_secret_yet_shows_that_one_changed() {
    let sandbox = Sandbox::new();
    let write = |secret: &str| {
        let http = json!({
            "type": "http",
            "url": format!("http://localhost/hook/{secret}"),
            "headers": {"X-Team": secret},
        });
        let line = format!("API_TOKEN={secret} sh a.sh");
        let mut settings = settings("Stop", &[http, command(&line)]);
        settings["env"] = json!({"PLAIN": secret});
        let server = json!({"command": "x", "env": {"PLAIN": secret}, "args": [format!("--token={secret}")]});
        sandbox.write(SETTINGS, settings).write(".mcp.json", json!({"mcpServers": {"a": server}}));
        sandbox.write("a.sh", format!(". ./.env\npassword={secret}\n"));
        sandbox.write(".env", format!("export PLAIN={secret}\n"));
    };
    write("hunter");
    approve(&sandbox);
    let directory = project_directory(&sandbox);
    assert_eq!(directory.metadata().unwrap().permissions().mode() & 0o077, 0);
    for file in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&file).unwrap();
        assert!(text.starts_with(r#"{"version":1,"#) && !text.contains("hunter"), "{text}");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    write("gatherer");
    let check = sandbox.run(&["trust", "--check"]);
    check.expect(1, "- env.PLAIN: ***\n  + env.PLAIN: gatherer").expect(1, "+ password=gatherer");
}

#[test]
fn concurrent_approvals_are_all_kept() {
    let sandbox = Sandbox::new();
    let plugins = Vec::from_iter((0..32).map(|index| format!("kit{index}")));
    for plugin in &plugins {
        sandbox.write(&format!("{plugin}/hooks/hooks.json"), settings("Stop", &[command("true")]));
    }
    std::thread::scope(|scope| {
        for plugin in &plugins {
            scope.spawn(|| {
                _ = sandbox.run(&["trust", "--yes", "--plugin-dir", plugin]).expect(0, "")
            });
        }
    });
    let flags = plugins.iter().flat_map(|plugin| ["--plugin-dir", plugin]);
    sandbox
        .run(&Vec::from_iter(["trust", "--check"].into_iter().chain(flags)))
        .expect(0, "Nothing");
}

#[test]
fn a_damaged_store_runs_nothing_and_passes_nothing() {
    let sandbox = approved();
    let file = project_directory(&sandbox).join("approvals.json");
    for damage in ["", "{\"version\":1,\"dig", "[]", "{\"version\":1}", "{\"version\":2}"] {
        fs::write(&file, damage).unwrap();
        for outcome in [danger(&sandbox), sandbox.fire(&["--bash", "danger"])] {
            assert_eq!(outcome["decision"], "ask", "{damage}");
            assert!(warnings(&outcome).contains("approvals.json"), "{outcome}");
        }
        sandbox.run(&["trust", "--check"]).expect(1, "approvals.json");
    }
    assert_eq!(sandbox.read("ran.log"), "");
    sandbox.run(&["trust", "--yes"]).expect(1, "later release");
    fs::write(&file, "damaged").unwrap();
    approve(&sandbox);
    assert_eq!(danger(&sandbox)["decision"], "block");
}

#[test]
fn a_damaged_list_of_hooks_hides_no_broken_guard() {
    let sandbox = approved();
    let file = project_directory(&sandbox).join("approvals.json");
    let sound = fs::read_to_string(&file).unwrap();
    sandbox.write(SETTINGS, "{\"hooks\":");
    for (part, damage) in
        [("\"event\"", "\"evemt\""), ("\"frontmatter_hooks\":[]", "\"frontmatter_hooks\":7")]
    {
        fs::write(&file, sound.replace(part, damage)).unwrap();
        let outcome = danger(&sandbox);
        assert!(warnings(&outcome).contains("approvals.json"), "{outcome}");
        assert_eq!(outcome["decision"], "ask", "{damage}");
    }
}

#[test]
fn a_damaged_store_loses_no_refusal_of_a_prompt_or_by_a_plugin() {
    let sandbox = Sandbox::new();
    let mut project = settings("UserPromptSubmit", &[command("exit 2")]);
    project["enabledPlugins"] = json!({"guard@shop": true});
    approve(sandbox.write(SETTINGS, project));
    fs::write(project_directory(&sandbox).join("approvals.json"), "damaged").unwrap();
    assert_eq!(sandbox.fire(&["--prompt", "hello"])["decision"], "block");
    assert_eq!(danger(&sandbox)["decision"], "ask");
}

#[test]
fn a_store_that_cannot_be_written_is_an_error() {
    let sandbox = guarded();
    sandbox.write(STORE, "a file in its place");
    sandbox.run(&["trust", "--yes"]).expect(1, "cannot use the approvals");
    assert_eq!(danger(&sandbox)["decision"], "ask");
}

/// A change to how digests are made would withdraw every user's approvals.
#[test]
fn a_store_of_the_first_format_still_counts() {
    let sandbox = approved();
    let digests = [
        "2f3e1ab28533d05c17318fd81c257bad3fc19cabafef0883c5d67bd6f0eb39e7",
        "3a585c0db9c36f2c4cf73882dcb3ce0a37aef54baa408796279556cd01a78488",
    ];
    let first = json!({"version": 1, "created": null, "digests": digests, "baselines": []});
    fs::write(project_directory(&sandbox).join("approvals.json"), first.to_string()).unwrap();
    assert_eq!(danger(&sandbox)["decision"], "block");
}
