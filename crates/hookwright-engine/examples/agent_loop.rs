//! A scripted agent that fires a whole session's events in the order that Claude Code does.
//!
//! Run it in a project to see that project's hooks at work. Its tools only pretend.

use std::error::Error;

use hookwright_engine::reply::Permission;
use hookwright_engine::{Context, Decision, Engine, Event, Input, Outcome, Reply};
use serde_json::{Value, json};

/// What the model would say: one batch of shell commands for each request, then nothing.
const SCRIPT: [&[&str]; 2] = [&["cargo test", "git push --force"], &["git push"]];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let context = Context::new(std::env::current_dir()?, std::env::vars_os());
    let engine = Engine::builder(context)
        .can_defer(false)
        .handler("no force", Event::PreToolUse, "Bash", |input| async move {
            match input.tool_input()["command"].as_str() {
                Some(command) if command.contains("--force") => {
                    Reply::permission(Permission::Deny, "Do not force.")
                }
                _ => Reply::default(),
            }
        })
        .build();
    let agent = Agent { engine };
    agent.fire(Event::SessionStart, json!({"source": "startup"})).await?;
    agent.turn("Ship it.").await?;
    agent.fire(Event::SessionEnd, json!({"reason": "other"})).await?;
    Ok(())
}

struct Agent {
    engine: Engine,
}

impl Agent {
    async fn turn(&self, prompt: &str) -> Result<(), Box<dyn Error>> {
        if self.fire(Event::UserPromptSubmit, json!({"prompt": prompt})).await?.is_refusal() {
            return Ok(());
        }
        let mut responses = SCRIPT.into_iter();
        loop {
            let Some(commands) = responses.next() else {
                // A block here means "go on"; the engine ends a run of them by itself.
                let stop = self.fire(Event::Stop, json!({"stop_hook_active": false})).await?;
                if stop.decision == Decision::Block && !stop.halt {
                    continue;
                }
                return Ok(());
            };
            let mut calls = Vec::new();
            for command in commands {
                let mut call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
                if self.call_tool(&mut call).await?.halt {
                    return Ok(());
                }
                calls.push(call);
            }
            if self.fire(Event::PostToolBatch, json!({"tool_calls": calls})).await?.is_refusal() {
                return Ok(());
            }
        }
    }

    /// Takes one call through permission, running and review, and gives the last outcome.
    async fn call_tool(&self, call: &mut Value) -> Result<Outcome, Box<dyn Error>> {
        let mut must_ask = false;
        for event in [Event::PreToolUse, Event::PermissionRequest] {
            let outcome = self.fire(event, call.clone()).await?;
            if outcome.is_refusal() {
                return Ok(outcome);
            }
            if let Some(rewritten) = &outcome.updated_input {
                call["tool_input"] = rewritten.clone().into();
            }
            // An allow skips the prompt. A real host checks its own deny and ask rules as well.
            if outcome.decision == Decision::Allow {
                break;
            }
            // This agent has no user to ask, so a question that no hook answers is a no.
            must_ask |= outcome.decision == Decision::Ask;
            if must_ask && event == Event::PermissionRequest {
                return Ok(outcome);
            }
        }
        call["tool_response"] = json!({"stdout": "", "stderr": "", "interrupted": false});
        self.fire(Event::PostToolUse, call.clone()).await
    }

    async fn fire(&self, event: Event, mut fields: Value) -> Result<Outcome, Box<dyn Error>> {
        fields["hook_event_name"] = json!(event);
        fields["session_id"] = json!("example");
        fields["cwd"] = json!(self.engine.context().cwd);
        let outcome = self.engine.fire(Input::try_from(fields)?).await;
        println!("{event:18} {}", outcome.decision);
        // A real host adds these to the conversation, and shows the others.
        for text in &outcome.to_model {
            println!("  to the model: {text:?}");
        }
        for text in &outcome.to_user {
            println!("  to the user: {text:?}");
        }
        for warning in &outcome.warnings {
            println!("  warning: {:?}", warning.message);
        }
        Ok(outcome)
    }
}
