//! The cases recorded from Claude Code. Their format is in `tests/data/conformance/README.md`.

use std::collections::BTreeSet;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use hookwright_engine::Input;
use serde_json::{Value, json};

use crate::sandbox::{MCP_SERVER, Ran, Sandbox};
use crate::web::{Request, Response, Server};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/conformance");

const PYTHON: &str = "/usr/bin/python3";

/// Stand-ins for the programs that a few cases call, so that the tests need only `sh`.
const STAND_INS: [(&str, &str); 2] = [
    ("jq", "#!/bin/sh\nsed -E 's/.*\"command\":\"([^\"]*)\".*/\\1/'\n"),
    ("python3", "#!/bin/sh\necho \"python3: can't open file '$1'\" >&2\nexit 2\n"),
];

macro_rules! case_files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            run_file(stringify!($name));
        }
    )*};
}
case_files!(corners decisions filters handlers layers matchers places process replies sources);

#[test]
fn real_inputs_are_typed_and_reach_hooks_unchanged() {
    for line in fs::read_to_string(format!("{CASES}/payloads.jsonl")).unwrap().lines() {
        let input = Input::parse(line).unwrap();
        assert_eq!(input.payload().unwrap().event(), input.event());
        assert_eq!(serde_json::from_slice::<Value>(input.line()).unwrap(), *input.value());
    }
}

fn run_file(name: &str) {
    let text = fs::read_to_string(format!("{CASES}/{name}.jsonl")).unwrap();
    let cases = Mutex::new(text.lines());
    let wrong = Mutex::new(Vec::new());
    let next_case = || cases.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while let Some(case) = next_case() {
                    let found = differences(case);
                    wrong.lock().unwrap().extend(found);
                }
            });
        }
    });
    let wrong = wrong.into_inner().unwrap();
    assert!(!text.is_empty() && wrong.is_empty(), "{}", wrong.join("\n"));
}

fn differences(line: &str) -> Vec<String> {
    if line.contains("/proc/") && !cfg!(target_os = "linux") {
        return Vec::new();
    }
    if brings_own_server(line) && !Path::new(PYTHON).exists() {
        return Vec::new();
    }
    let sandbox = Sandbox::new();
    // This case was recorded with dash, which exits 2 for a missing script. Bash exits 127.
    if line.contains("process/missing-script-under-sh")
        && sandbox.program("sh").arg("missing.sh").output().unwrap().status.code() != Some(2)
    {
        return Vec::new();
    }
    let script: Value = serde_json::from_str(line).unwrap();
    let needs_server = line.contains("{{url}}") || script.get("judge").is_some();
    let server = needs_server.then(|| Server::start(move |request, _| respond(&script, request)));
    let url = server.as_ref().map_or("http://127.0.0.1:1", |server| &server.url);
    let case: Value =
        serde_json::from_str(&relocate(line, &sandbox).replace("{{url}}", url)).unwrap();
    lay_out(&case, &sandbox);

    let mut wrong = Vec::new();
    for (index, step) in items(&case["steps"]).enumerate() {
        let outcome = fire(&case, &step["input"], &sandbox, url);
        let seen =
            observe(&outcome, &sandbox, &server.as_ref().map(Server::requests).unwrap_or_default());
        let mut expected = step["expect"].clone();
        if case.get("may_differ").is_none() {
            expected["differs"] = case.get("differs").is_some().into();
        }
        for (key, want) in entries(&expected) {
            let holds = match key.as_str() {
                "to_user" => {
                    items(want).all(|marker| items(&seen[key]).any(|shown| shown == marker))
                }
                "ran" => sorted(want) == sorted(&seen[key]),
                _ => *want == seen[key],
            };
            wrong.extend((!holds).then(|| {
                format!("{} step {index}: {key}: expected {want}, got {}", case["name"], seen[key])
            }));
        }
    }
    wrong
}

/// Whether a case has an MCP server of its own, in Python. The usual one has a stand-in in `sh`.
fn brings_own_server(line: &str) -> bool {
    line.contains("/home/user/s.py")
}

/// Moves the recording's directories into the sandbox.
fn relocate(line: &str, sandbox: &Sandbox) -> String {
    let places = [
        ("/project", sandbox.project.clone()),
        ("/home/user", sandbox.home.clone()),
        ("/etc/claude-code", sandbox.root.join("managed")),
        ("/tmp", sandbox.root.join("tmp")),
        (PYTHON, if brings_own_server(line) { PYTHON } else { MCP_SERVER }.into()),
    ];
    let mut moved = String::new();
    let mut rest = line;
    while let Some(slash) = rest.find('/') {
        moved.push_str(&rest[..slash]);
        rest = &rest[slash..];
        let after = |old: &str| {
            rest.strip_prefix(old).filter(|after| !after.starts_with(char::is_alphanumeric))
        };
        let found = places.iter().find_map(|(old, new)| Some((new.to_str()?, after(old)?)));
        // `.git/worktrees/project` is named after the project, and is not its path.
        let is_path = !moved.ends_with("worktrees");
        let (new, after) =
            if is_path && let Some(found) = found { found } else { rest.split_at(1) };
        moved.push_str(new);
        rest = after;
    }
    // Some files are in the directory above the project, which was `/` in the recording.
    for name in [".claude/", ".mcp.json"] {
        moved =
            moved.replace(&format!("\"/{name}"), &format!("\"{}/{name}", sandbox.root.display()));
    }
    // One case cuts a line after the project's path has appeared twice.
    let two_paths = 2 * (sandbox.project.as_os_str().len() + 1);
    (moved + rest).replace("cut -c1-18", &format!("cut -c1-{two_paths}"))
}

fn lay_out(case: &Value, sandbox: &Sandbox) {
    fs::create_dir(sandbox.root.join("tmp")).unwrap();
    for (name, script) in STAND_INS {
        sandbox.write(&format!("../bin/{name}"), script);
    }
    for (path, _) in entries(&case["files"]).chain(entries(&case["links"])) {
        assert!(sandbox.path(path).starts_with(&sandbox.root), "{path} is outside the sandbox");
    }
    for (path, content) in entries(&case["files"]) {
        sandbox.write(path, content.as_str().map_or_else(|| content.to_string(), str::to_owned));
        let mode = if path.ends_with(".sh") { 0o755 } else { 0o644 };
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }
    for (link, target) in entries(&case["links"]) {
        symlink(target.as_str().unwrap(), link).unwrap();
    }
}

fn fire(case: &Value, input: &Value, sandbox: &Sandbox, url: &str) -> Value {
    let mut command = sandbox.command(&["fire", "--json", "--trust"]);
    command.args(items(&case["args"]).flat_map(Value::as_str));
    command.env("PATH", format!("{}/bin:/usr/bin:/bin", sandbox.root.display()));
    command.env("ANTHROPIC_API_KEY", "dummy").env("ANTHROPIC_BASE_URL", url);
    command.envs(entries(&case["env"]).map(|(name, value)| (name, value.as_str().unwrap())));
    Ran::of(&mut command, input).json()
}

fn respond(case: &Value, request: &Request) -> Response {
    if let Some(route) = case["routes"].get(&request.path) {
        thread::sleep(Duration::from_secs_f64(route["delay"].as_f64().unwrap_or(0.0)));
        let response = Response::new(
            route["status"].as_u64().unwrap_or(200),
            route["body"].as_str().unwrap_or(""),
        );
        return entries(&route["headers"]).fold(response, |response, (name, value)| {
            response.with(name, value.as_str().unwrap())
        });
    }
    let verdict_tool = items(&request.body["tools"])
        .find(|tool| tool["input_schema"]["properties"]["ok"].is_object());
    match (&case["judge"], verdict_tool) {
        (Value::Number(status), _) => Response::new(status.as_u64().unwrap(), "{}"),
        (Value::String(text), _) => Response::message(json!({"type": "text", "text": text})),
        (verdict, Some(tool)) => Response::message(
            json!({"type": "tool_use", "id": "t", "name": tool["name"], "input": verdict}),
        ),
        (verdict, None) => Response::message(json!({"type": "text", "text": verdict.to_string()})),
    }
}

/// An outcome in the terms of `expect`.
fn observe(outcome: &Value, sandbox: &Sandbox, requests: &[Request]) -> Value {
    let blocked = outcome["decision"] == "block";
    let halt = outcome["halt"] == true;
    let ran = sandbox.read("../tmp/ran");
    sandbox.write("../tmp/ran", "");
    let (judged, posts): (Vec<_>, Vec<_>) =
        requests.iter().partition(|request| request.path == "/v1/messages");
    json!({
        "decision": outcome["decision"],
        "halt": halt,
        "prevented": blocked || halt,
        "resumes": blocked && !halt,
        "rewritten": markers(&outcome["updated_input"]),
        "to_model": markers(&json!([outcome["to_model"], outcome["updated_output"]])),
        "to_user": markers(&outcome["to_user"]),
        "differs": items(&outcome["warnings"]).any(|warning| warning["claude_code_differs"] == true),
        "ran": Vec::from_iter(ran.lines()),
        "posts": Vec::from_iter(posts.iter().map(|post| json!({
            "path": post.path,
            "x-test": post.headers.get("x-test"),
        }))),
        "judged": !judged.is_empty(),
    })
}

fn markers(value: &Value) -> BTreeSet<String> {
    let is_over = |c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit();
    value
        .to_string()
        .split("TKN_")
        .skip(1)
        .flat_map(|rest| rest.split(is_over).next())
        .map(|name| format!("TKN_{name}"))
        .collect()
}

fn sorted(list: &Value) -> Vec<&str> {
    let mut texts: Vec<_> = items(list).flat_map(Value::as_str).collect();
    texts.sort_unstable();
    texts
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
