//! What hooks add to a tool call in Claude Code itself, driven by a scripted model on loopback.

use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

use crate::goals::row;
use crate::projects;
use crate::sandbox::Sandbox;
use crate::web::{Response, Server};

const CALLS: usize = 60;
const WARM_UP: usize = 10;
const ROUNDS: usize = 7;

/// What one run of the client took, in milliseconds.
#[derive(Clone, Copy)]
struct Times {
    /// From its start to its first request to the model.
    start: f64,
    /// Between two requests to the model.
    call: f64,
}

/// The goals for hookwright installed in the client, beside the client alone.
pub fn print(client: &str) {
    let with_rules = || {
        let sandbox = crate::rules::with_rules(100);
        sandbox.run(&["add", "guard"]).expect(0, "");
        sandbox
    };
    let scenes: [&dyn Fn() -> Sandbox; 4] = [
        &|| projects::with_scripts(0),
        &|| projects::with_scripts(1),
        &|| projects::with_scripts(10),
        &with_rules,
    ];
    let mut pairs = scenes.map(|scene| {
        let installed = scene();
        installed.run(&["install", "claude"]).expect(0, "Installed");
        [(scene(), Vec::new()), (installed, Vec::new())]
    });
    for _ in 0..ROUNDS {
        for (sandbox, runs) in pairs.iter_mut().flatten() {
            runs.push(run(client, sandbox));
        }
    }
    let [none, one, ten, guard] = pairs.map(|pair| {
        pair.map(|(_, runs)| Times {
            start: median(runs.iter().map(|times| times.start).collect()),
            call: median(runs.iter().map(|times| times.call).collect()),
        })
    });
    let added = |times: Times| times.call - none[0].call;
    for (hooks, [alone, installed]) in [("1 script", one), ("10 scripts", ten)] {
        row(
            &format!("Installed, {hooks}"),
            added(installed),
            "the client's runner",
            added(alone),
            0.5,
        );
    }
    for (hooks, installed) in [("the guard with 100 rules", guard[1]), ("no hooks", none[1])] {
        let path = format!("Installed, {hooks}");
        row(&path, added(installed), "the guard as a process", added(guard[0]), 1.0 / 3.0);
    }
    row("Installed, time to start", one[1].start, "the client alone", one[0].start, 1.05);
}

/// Has the client make some calls. They are Reads, which start no process.
fn run(client: &str, sandbox: &Sandbox) -> Times {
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
    let mut claude = sandbox.program(client);
    claude.args(["-p", "Read them.", "--permission-mode", "default"]).stdin(Stdio::null());
    claude.env("ANTHROPIC_BASE_URL", &model.url).env("ANTHROPIC_API_KEY", "none");
    let started = Instant::now();
    assert!(
        claude
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    let asked = asked.lock().unwrap();
    let milliseconds = |from: Instant, to: Instant| (to - from).as_secs_f64() * 1000.0;
    let calls = asked[WARM_UP..].windows(2).map(|pair| milliseconds(pair[0], pair[1]));
    Times { start: milliseconds(started, asked[0]), call: median(calls.collect()) }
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

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
