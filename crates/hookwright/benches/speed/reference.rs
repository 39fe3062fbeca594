//! What hooks add to a tool call in Claude Code itself, driven by a scripted model on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use serde_json::{Value, json};

use crate::goals::{aside, row};
use crate::projects;
use crate::sandbox::{Sandbox, settings};
use crate::web::{Response, Server};

const CALLS: usize = 60;
const WARM_UP: usize = 10;
const ROUNDS: usize = 15;
/// What the client draws in front of the user's input.
const PROMPT_MARK: &str = "❯";

/// One set-up, and the milliseconds of each of its runs.
struct Scene {
    sandbox: Sandbox,
    /// From the client's start to its first request to the model.
    starts: Vec<f64>,
    /// Between two requests to the model.
    calls: Vec<f64>,
    /// From the client's start in a terminal until it has drawn its prompt.
    terminal_starts: Vec<f64>,
}

impl Scene {
    fn alone(sandbox: Sandbox) -> Self {
        Self { sandbox, starts: Vec::new(), calls: Vec::new(), terminal_starts: Vec::new() }
    }

    fn installed(sandbox: Sandbox) -> Self {
        sandbox.run(&["install", "claude"]).expect(0, "Installed");
        Self::alone(sandbox)
    }
}

/// The goals for hookwright installed in the client, beside the client alone.
pub fn print(client: &str) {
    let mut scenes = [
        Scene::alone(projects::with_scripts(0)),
        Scene::alone(projects::with_scripts(1)),
        Scene::alone(projects::with_scripts(10)),
        Scene::alone(guarded()),
        Scene::alone(with_empty_mod()),
        Scene::installed(projects::with_scripts(0)),
        Scene::installed(projects::with_scripts(1)),
        Scene::installed(projects::with_scripts(10)),
        Scene::installed(guarded()),
        Scene::installed(with_unselected_script()),
    ];
    for _ in 0..ROUNDS {
        for scene in &mut scenes {
            run(client, scene);
        }
    }
    let [bare, one, ten, guard, empty_mod, none, our_one, our_ten, our_guard, round_trip] =
        &mut scenes;
    for _ in 0..3 * ROUNDS {
        for scene in [&mut *one, empty_mod, our_one] {
            scene.terminal_starts.push(start_in_terminal(client, &scene.sandbox));
        }
    }

    let added = |scene: &Scene| median(&scene.calls) - median(&bare.calls);
    let runner = "the client's runner";
    row("Installed, 1 script", added(our_one), runner, added(one), 0.5);
    row("Installed, 10 scripts", added(our_ten), runner, added(ten), 0.5);
    aside("Installed, a round trip that starts nothing", added(round_trip), "1 script", added(one));
    for (hooks, scene) in [("the guard with 100 rules", our_guard), ("no hooks", none)] {
        let path = format!("Installed, {hooks}");
        row(&path, added(scene), "the guard as a process", added(guard), 1.0 / 3.0);
    }
    for (end, [ours, empty, alone]) in [
        ("a terminal's prompt", [&our_one, &empty_mod, &one].map(|scene| &scene.terminal_starts)),
        ("the first request", [&our_one, &empty_mod, &one].map(|scene| &scene.starts)),
    ] {
        let baseline = "the client alone";
        row(&format!("Installed, start to {end}"), median(ours), baseline, median(alone), 1.05);
        aside(&format!("An empty mod, start to {end}"), median(empty), baseline, median(alone));
    }
}

fn guarded() -> Sandbox {
    let sandbox = crate::rules::with_rules(100);
    sandbox.run(&["add", "guard"]).expect(0, "");
    sandbox
}

/// One script, beside a mod that does nothing.
fn with_empty_mod() -> Sandbox {
    let sandbox = projects::with_scripts(1);
    let module = "export function register(on) { on('session.start', ($, e, next) => next(e)); }";
    sandbox
        .write("~/.claude/skills/empty/.claude-plugin/plugin.json", json!({"name": "empty"}))
        .write("~/.claude/skills/empty/hooks/hooks.json", json!({"modules": ["./register.js"]}))
        .write("~/.claude/skills/empty/hooks/register.js", module);
    sandbox
}

/// A script whose `if` no Read matches. The client sends each call to hookwright all the same.
fn with_unselected_script() -> Sandbox {
    let mut script = projects::script(0);
    script["if"] = "Bash(never)".into();
    projects::approved(&settings("PreToolUse", &[script]))
}

/// A command whose client can reach nothing but the model at `url`.
fn offline(sandbox: &Sandbox, program: &str, url: &str) -> Command {
    let mut command = sandbox.program(program);
    command.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", "none");
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    command
}

/// The terminal comes from util-linux's `script`.
fn start_in_terminal(client: &str, sandbox: &Sandbox) -> f64 {
    let project = sandbox.project.to_string_lossy();
    let answers = json!({
        "hasCompletedOnboarding": true,
        "customApiKeyResponses": {"approved": ["none"]},
        "projects": {project: {"hasTrustDialogAccepted": true}},
    });
    sandbox.write("~/.claude.json", answers);
    let model = Server::start(|_, _| Response::new(404, "{}"));
    let mut terminal = offline(sandbox, "script", &model.url);
    terminal.args(["-qfc", client, "/dev/null"]).env("TERM", "xterm-256color");
    terminal.env("LANG", "C.UTF-8").stdin(Stdio::piped()).stdout(Stdio::piped());

    let started = Instant::now();
    let mut terminal = terminal.spawn().unwrap();
    // The client moves the cursor down itself, so its rows end in a carriage return alone.
    let mut lines = BufReader::new(terminal.stdout.take().unwrap()).split(b'\r');
    assert!(lines.any(|line| line.unwrap().contains_str(PROMPT_MARK)));
    let time = milliseconds(started, Instant::now());
    terminal.kill().unwrap();
    terminal.wait().unwrap();
    // The client ends by itself once its terminal is gone, and must not slow the next one.
    std::thread::sleep(Duration::from_millis(400));
    time
}

/// Has the client make some calls. They are Reads, which start no process.
fn run(client: &str, scene: &mut Scene) {
    let sandbox = &scene.sandbox;
    let files =
        Vec::from_iter((0..CALLS).map(|index| {
            sandbox.write(&format!("{index}.txt"), "text").path(&format!("{index}.txt"))
        }));
    let asked = Arc::new(Mutex::new(Vec::new()));
    let times = asked.clone();
    let model = Server::start(move |request, _| {
        if !request.path.starts_with("/v1/messages") {
            return Response::new(404, "{}");
        }
        let mut times = times.lock().unwrap();
        times.push(Instant::now());
        streamed(times.len(), files.get(times.len() - 1).map(|file| json!({"file_path": file})))
    });
    let mut claude = offline(sandbox, client, &model.url);
    claude.args(["-p", "Read them.", "--permission-mode", "default"]).stdin(Stdio::null());
    let started = Instant::now();
    assert!(claude.output().unwrap().status.success());
    let asked = asked.lock().unwrap();
    let calls = asked[WARM_UP..].windows(2).map(|pair| milliseconds(pair[0], pair[1]));
    scene.starts.push(milliseconds(started, asked[0]));
    scene.calls.push(median(&Vec::from_iter(calls)));
}

fn milliseconds(from: Instant, to: Instant) -> f64 {
    (to - from).as_secs_f64() * 1000.0
}

/// A message that calls Read with these arguments, or else ends the turn.
fn streamed(id: usize, read: Option<Value>) -> Response {
    let (block, delta, stop) = match read {
        Some(arguments) => (
            json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": "Read", "input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "Done."}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({
        "id": format!("msg_{id}"),
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
        "usage": usage,
    });
    let events = [
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ];
    let text = events
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()));
    Response::new(200, text.concat()).with("content-type", "text/event-stream")
}

fn median(values: &[f64]) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
