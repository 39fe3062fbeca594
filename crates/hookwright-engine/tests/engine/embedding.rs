//! What a host can do with the engine.

use std::sync::Mutex;
use std::time::Duration;

use hookwright_engine::run::{BoxFuture, Failure, Mcp, Model, Question, ToolRequest, Verdict};
use hookwright_engine::{Decision, Engine, Event, Input, Payload, Progress, Reply};
use serde_json::json;

use crate::scene::{Scene, command, specific};

struct Scripted;

impl Model for Scripted {
    fn judge<'a>(&'a self, question: Question<'a>) -> BoxFuture<'a, Result<Verdict, Failure>> {
        let reason = question.prompt.lines().next().map(str::to_owned);
        Box::pin(async { Ok(Verdict { ok: false, reason, impossible: false }) })
    }
}

impl Mcp for Scripted {
    fn call<'a>(&'a self, request: ToolRequest<'a>) -> BoxFuture<'a, Result<String, Failure>> {
        Box::pin(async move {
            Ok(json!({"decision": "block", "reason": request.arguments["of"]}).to_string())
        })
    }
}

#[tokio::test]
async fn a_host_supplies_handlers_a_model_and_mcp() {
    let hooks = [
        json!({"type": "prompt", "prompt": "model"}),
        json!({"type": "mcp_tool", "server": "own", "tool": "t", "input": {"of": "${hook_event_name}"}}),
    ];
    let scene = Scene::new(Event::Stop, &hooks);
    let builder = Engine::builder(scene.context.clone()).model(Scripted).mcp(Scripted);
    let engine =
        builder.handler("own", Event::Stop, "", |_| async { Reply::block("function") }).build();
    let input = scene.input(Event::Stop);
    let outcome = tokio::spawn(async move { engine.fire(input).await }).await.unwrap();
    assert_eq!(outcome.to_model, ["model", "Stop", "function"]);
}

#[tokio::test]
async fn a_handler_that_panics_refuses() {
    let scene = Scene::with_settings(&json!({"disableAllHooks": true}));
    let engine = Engine::builder(scene.context.clone()).handler(
        "own",
        Event::PreToolUse,
        "Bash",
        |_| async { panic!("a bug") },
    );
    assert_eq!(engine.build().fire(scene.input(Event::PreToolUse)).await.decision, Decision::Block);
}

#[tokio::test]
async fn defer_hides_no_ask_from_a_host_that_cannot_defer() {
    let hooks = ["defer", "ask"]
        .map(|decision| specific(Event::PreToolUse, json!({"permissionDecision": decision})));
    let scene = Scene::new(Event::PreToolUse, &hooks);
    for (can_defer, decision) in [(true, Decision::Defer), (false, Decision::Ask)] {
        let engine = Engine::builder(scene.context.clone()).can_defer(can_defer).build();
        assert_eq!(engine.fire(scene.input(Event::PreToolUse)).await.decision, decision);
    }
}

#[tokio::test]
async fn dropping_a_call_kills_its_hooks() {
    let scene = Scene::new(Event::Stop, &[command("mkfifo held; touch started; sleep 60 > held")]);
    let started = scene.directory.path().join("started");
    let held = scene.directory.path().join("held");
    let opened = async {
        while !started.exists() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        std::fs::File::open(held).unwrap()
    };
    let held = tokio::select! {
        outcome = scene.fire(Event::Stop) => panic!("the hook ended by itself: {outcome:?}"),
        held = opened => held,
    };
    // The pipe ends only when its writer has.
    let closed = tokio::task::spawn_blocking(|| std::io::read_to_string(held));
    assert!(tokio::time::timeout(Duration::from_secs(30), closed).await.is_ok());
}

#[tokio::test]
async fn progress_names_each_hook() {
    let scene = Scene::new(
        Event::Stop,
        &[json!({"type": "command", "command": "true", "statusMessage": "Checking"})],
    );
    let engine = Engine::new(scene.context.clone());
    let seen = Mutex::new(Vec::new());
    let observe = |progress: Progress<'_>| {
        seen.lock().unwrap().push(match progress {
            Progress::Started(hook) => hook.handler.status_message.clone().unwrap(),
            Progress::Ended(report) => report.status.name().into(),
        });
    };
    engine.plan(scene.input(Event::Stop)).on_progress(observe).run().await;
    assert_eq!(seen.into_inner().unwrap(), ["Checking", "ran"]);
}

#[tokio::test]
async fn a_rewake_keeps_the_agent_from_stopping() {
    let scene = Scene::new(
        Event::SessionStart,
        &[json!({"type": "command", "command": "echo broke; exit 2", "asyncRewake": true})],
    );
    let engine = Engine::new(scene.context.clone());
    let start = Payload::SessionStart { source: "startup".into(), session_title: None };
    engine.fire(Input::new("s", &scene.context.cwd, &start)).await;
    engine.background_idle().await;
    let outcome = engine.fire(scene.input(Event::Stop).with("session_id", "s")).await;
    assert_eq!((outcome.decision, outcome.to_model), (Decision::Block, vec!["broke".into()]));
}

#[tokio::test]
async fn a_host_that_counts_stops_itself_gets_every_block_and_its_own_input() {
    let hook = command(r#"grep -q '"stop_hook_active":false' && exit 2"#);
    let scene = Scene::new(Event::Stop, &[hook]);
    let engine = Engine::builder(scene.context.clone()).counts_stops(false).build();
    let input = scene.input(Event::Stop).with("stop_hook_active", false);
    for _ in 0..10 {
        assert_eq!(engine.fire(input.clone()).await.decision, Decision::Block);
    }
}
