#![no_main]

use std::sync::LazyLock;

use futures_util::FutureExt;
use hookwright_engine::config::Hook;
use hookwright_engine::event::Sample;
use hookwright_engine::run::{Environment, Output, Shortcut};
use hookwright_engine::{Context, Decision, Engine, Event, Input};
use serde_json::{Value, json};

/// Answers with what the input says, so that no process is started.
struct Echo;

impl Shortcut for Echo {
    fn claims(&self, _: &Hook) -> bool {
        true
    }

    fn run(&self, _: &Hook, input: &Input, _: &Environment) -> Output {
        let stdout = input.text("stdout").unwrap();
        Output::new(input.value()["code"].as_i64().unwrap() as i32, stdout, stdout)
    }
}

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let groups = json!([{"hooks": [{"type": "command", "command": "a"}]}]);
    let hooks = Value::from_iter(Event::ALL.map(|event| (event.name(), groups.clone())));
    // Nothing can be made under a device, so the engine writes no file.
    let mut context = Context::new("/dev/null", [("HOME", "/dev/null")]);
    context.managed_dir = "/dev/null".into();
    context.settings = Some(json!({"hooks": hooks}).to_string());
    Engine::builder(context).shortcut(Echo).build()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [event, code, stdout @ ..] = data else { return };
    let (event, code) = (Event::ALL[usize::from(*event) % Event::ALL.len()], code % 4);
    let input = Sample::new(event, ENGINE.context()).build(&ENGINE.context().cwd).unwrap();
    let input = input
        .with("session_id", "")
        .with("code", code)
        .with("stdout", String::from_utf8_lossy(stdout));
    let outcome = ENGINE.fire(input).now_or_never().unwrap();
    assert!(event != Event::PreToolUse || code != 2 || outcome.decision == Decision::Block);
    serde_json::to_string(&outcome).unwrap();
});
