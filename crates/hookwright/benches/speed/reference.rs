//! What hooks add to a tool call in Claude Code itself, driven by a scripted model on loopback.

use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

use crate::projects;
use crate::web::{Response, Server};

const CALLS: usize = 60;
const WARM_UP: usize = 10;
const ROUNDS: usize = 5;

/// The milliseconds that `hooks` scripts add to each call, over a project with none.
pub fn added_by(client: &str, hooks: usize) -> f64 {
    median((0..ROUNDS).map(|_| per_call(client, hooks) - per_call(client, 0)).collect())
}

/// The time between two requests to the model. The calls are Reads, which start no process.
fn per_call(client: &str, hooks: usize) -> f64 {
    let sandbox = projects::with_scripts(hooks);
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
    assert!(
        claude
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    let asked = asked.lock().unwrap();
    median(
        asked[WARM_UP..]
            .windows(2)
            .map(|pair| (pair[1] - pair[0]).as_secs_f64() * 1000.0)
            .collect(),
    )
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
