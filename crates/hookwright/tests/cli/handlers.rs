//! The http, mcp_tool, prompt and agent handlers, against servers that the tests start.

use serde_json::{Value, json};

use crate::client::{Client, bash, event};
use crate::sandbox::{MCP_SERVER, Ran, Sandbox, eventually, is_running, settings};
use crate::web::{Request, Response, Server};

fn fire_with_model(sandbox: &Sandbox, model: &Server, args: &[&str]) -> Value {
    let mut command = sandbox.command(&[&["fire", "--json"], args].concat());
    Ran::of(command.env("ANTHROPIC_BASE_URL", &model.url).env("ANTHROPIC_AUTH_TOKEN", "t"), "")
        .json()
}

fn not_ok() -> Response {
    Response::message(
        json!({"type": "text", "text": r#"{"ok": false, "reason": "Run the tests."}"#}),
    )
}

#[test]
fn http_keeps_its_connection_and_posts_the_input() {
    let sandbox = Sandbox::new();
    let server = Server::start(|_, _| Response::new(200, r#"{"decision": "block"}"#));
    sandbox.user_hooks("PreToolUse", &[json!({"type": "http", "url": server.url})]);
    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    for _ in 0..3 {
        assert_eq!(client.call("fire", &bash("ls"))["decision"], "block");
    }
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.connection == 0 && request.body == bash("ls"))
    );
}

#[test]
fn https_trusts_only_a_known_certificate_for_the_right_name() {
    let refuse = |_: &Request, _| Response::new(200, r#"{"decision": "block"}"#);
    for (name, is_known, status) in
        [("127.0.0.1", true, "ran"), ("127.0.0.1", false, "failed"), ("other.test", true, "failed")]
    {
        let (sandbox, (server, certificate)) =
            (Sandbox::new(), Server::start_with_tls(name, refuse));
        sandbox.write("ca.pem", if is_known { &certificate } else { "" });
        sandbox.user_hooks("PreToolUse", &[json!({"type": "http", "url": server.url})]);
        let mut fire = sandbox.command(&["fire", "--json", "--bash", "ls"]);
        let outcome = Ran::of(fire.env("NODE_EXTRA_CA_CERTS", sandbox.path("ca.pem")), "").json();
        assert_eq!(outcome["hooks"][0]["status"], status, "{name}: {outcome:#}");
        assert_eq!(server.requests().len(), usize::from(status == "ran"));
    }
}

#[test]
fn a_server_that_is_down_or_talks_nonsense_is_a_failed_hook() {
    let sandbox = Sandbox::new();
    let flood = Server::start(|_, _| Response::new(200, " ".repeat(17 << 20)));
    let servers = json!({
        "gone": {"command": "no-such-program"},
        "noise": {"command": "echo", "args": ["nonsense"]},
        "down": {"type": "http", "url": "http://127.0.0.1:1/mcp?key=secret"},
        "silent": {"command": "sleep", "args": ["60"]},
    });
    sandbox.write("~/.claude.json", json!({"mcpServers": servers}));
    let mut hooks = vec![
        json!({"type": "http", "url": "http://127.0.0.1:1/"}),
        json!({"type": "http", "url": flood.url}),
        json!({"type": "prompt", "prompt": "Is it safe?"}),
    ];
    hooks.extend(
        ["gone", "noise", "down"]
            .map(|name| json!({"type": "mcp_tool", "server": name, "tool": "say"})),
    );
    hooks.push(json!({"type": "mcp_tool", "server": "silent", "tool": "say", "timeout": 0.2}));
    let outcome = sandbox.user_hooks("PreToolUse", &hooks).fire(&["--bash", "ls"]);
    let causes = [
        "request failed",
        "16 MiB",
        "ANTHROPIC_API_KEY",
        "not found",
        "cannot connect",
        "cannot connect",
        "timed out",
    ];
    for (index, cause) in causes.iter().enumerate() {
        assert!(
            outcome["hooks"][index]["why"].as_str().unwrap().contains(cause),
            "{cause}: {outcome:#}"
        );
    }
    assert_eq!(outcome["decision"], "none");
    assert!(!outcome.to_string().contains("secret"));
}

#[test]
fn an_mcp_server_lasts_as_long_as_its_session_and_restarts_if_it_dies() {
    let sandbox = Sandbox::new();
    let call = |tool| json!([{"hooks": [{"type": "mcp_tool", "server": "plugin:kit:echo", "tool": tool}]}]);
    sandbox.write(
        "~/kit/.mcp.json",
        json!({"echo": {"command": format!("${{UNSET:-{MCP_SERVER}}}")}}),
    );
    sandbox.write(
        "~/kit/hooks/hooks.json",
        json!({"hooks": {"UserPromptSubmit": call("pid"), "PreToolUse": call("die")}}),
    );
    let mut client =
        Client::start(sandbox.command(&["serve", "--plugin-dir"]).arg(sandbox.path("~/kit")));
    let pid = |client: &mut Client| {
        let outcome = client.call("fire", &event("UserPromptSubmit", json!({"prompt": "go"})));
        outcome["to_model"][0].as_str().unwrap().to_owned()
    };
    let first = pid(&mut client);
    assert_eq!(pid(&mut client), first);
    assert_eq!(client.call("fire", &bash("ls"))["hooks"][0]["status"], "failed");
    let second = pid(&mut client);
    assert!(second != first && is_running(&second));
    client.call("fire", &event("SessionEnd", json!({"reason": "other"})));
    eventually("the server ends", || !is_running(&second));
}

#[test]
fn mcp_works_over_streamable_http() {
    let server = Server::start(|request, _| {
        let result = match request.body["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "echo", "version": "1"},
            }),
            Some("tools/call") => {
                json!({"content": [{"type": "text", "text": request.body["params"]["arguments"]["text"]}]})
            }
            Some(_) => return Response::new(202, ""),
            None => return Response::new(405, ""),
        };
        let message = json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result});
        Response::new(200, format!("data: {message}\n\n")).with("content-type", "text/event-stream")
    });
    let sandbox = Sandbox::new();
    let remote = json!({"type": "http", "url": server.url, "headers": {"x-home": "${HOME}"}});
    sandbox.write(".mcp.json", json!({"mcpServers": {"remote": remote}}));
    sandbox.user_hooks(
        "UserPromptSubmit",
        &[json!({
            "type": "mcp_tool",
            "server": "remote",
            "tool": "say",
            "input": {"text": "<${prompt}>"},
        })],
    );
    assert_eq!(sandbox.fire(&["--prompt", "hi"])["hooks"][0]["status"], "failed");
    assert!(server.requests().is_empty(), "an unapproved server was called");
    assert_eq!(sandbox.fire(&["--prompt", "hi", "--trust"])["to_model"], json!(["<hi>"]));
    assert_eq!(server.requests()[0].headers["x-home"], sandbox.home.to_str().unwrap());
}

#[test]
fn a_prompt_is_retried_and_sees_the_conversation_on_stop() {
    let model = Server::start(|_, earlier| match earlier {
        0 => Response::new(529, "{}").with("retry-after-ms", "1"),
        _ => not_ok(),
    });
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", json!({"message": {"role": "user", "content": "Mend the parser"}}));
    sandbox.user_hooks(
        "Stop",
        &[json!({"type": "prompt", "prompt": r"Done for \$1? $ARGUMENTS", "model": "sonnet"})],
    );
    let outcome = fire_with_model(&sandbox, &model, &["Stop", "--set", "transcript_path=t.jsonl"]);
    assert_eq!(outcome["to_model"], json!(["Run the tests."]));
    let request = &model.requests()[1];
    let message = request.body["messages"][0]["content"].as_str().unwrap();
    assert!(
        message.contains("user: Mend the parser")
            && message.contains("Done for $1? {\"session_id\""),
        "{message}"
    );
    assert_eq!(request.headers["authorization"], "Bearer t");
    assert!(request.body["model"].as_str().unwrap().starts_with("claude-sonnet"));
}

fn prompt_hook(model: Option<&str>) -> Value {
    let mut handler = json!({"type": "prompt", "prompt": "Is it done?"});
    if let Some(model) = model {
        handler["model"] = model.into();
    }
    handler
}

#[test]
fn a_key_helper_runs_once_for_many_calls_and_again_when_its_key_is_rejected() {
    let model = Server::start(|request: &Request, _| match &*request.headers["authorization"] {
        "Bearer key-x" => Response::new(401, "{}"),
        _ => not_ok(),
    });
    let sandbox = Sandbox::new();
    let mut settings = settings("Stop", &[prompt_hook(None)]);
    settings["apiKeyHelper"] = "printf x >> runs; echo key-$(cat runs)".into();
    settings["env"] = json!({"ANTHROPIC_BASE_URL": model.url});
    sandbox.write("~/.claude/settings.json", settings);
    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    client.call("fire", &event("Stop", json!({})));
    client.call("fire", &event("Stop", json!({})));
    let requests = model.requests();
    let sent: Vec<_> = requests.iter().map(|request| &request.headers["authorization"]).collect();
    assert_eq!(sent, ["Bearer key-x", "Bearer key-xx", "Bearer key-xx"]);
    assert_eq!(requests[2].headers["x-api-key"], "key-xx");

    // A variable outranks the helper.
    assert_eq!(fire_with_model(&sandbox, &model, &["Stop"])["decision"], "block");
    assert_eq!(sandbox.read("runs"), "xx");
}

#[test]
fn a_projects_key_helper_and_model_overrides_count_only_as_approved() {
    let model = Server::start(|_, _| not_ok());
    let sandbox = Sandbox::new();
    let mut own = settings("Stop", &[prompt_hook(Some("one"))]);
    own["env"] = json!({"ANTHROPIC_BASE_URL": model.url});
    sandbox.write("~/.claude/settings.json", own).write("key.sh", "touch ran; echo key\n");
    let project = json!({"apiKeyHelper": "sh key.sh", "modelOverrides": {"one": "other"}});
    sandbox.write(".claude/settings.json", project);
    sandbox.run(&["fire", "Stop"]).expect(0, "there is no API key");
    assert!(!sandbox.path("ran").exists());
    fire_with_model(&sandbox, &model, &["Stop"]);

    sandbox.run(&["trust", "--yes"]).expect(0, "Approved");
    sandbox.run(&["fire", "Stop"]).expect(2, "Run the tests.");
    let asked: Vec<_> = model.requests().iter().map(|sent| sent.body["model"].clone()).collect();
    assert_eq!(asked, ["one", "other"]);

    sandbox.write("key.sh", "touch ran-again; echo key\n");
    sandbox.run(&["fire", "Stop"]).expect(0, "there is no API key");
    assert!(!sandbox.path("ran-again").exists());
}

#[test]
fn a_key_helper_that_fails_is_named_and_its_output_is_not_shown() {
    let model = Server::start(|_, _| not_ok());
    for (helper, cause) in [
        ("echo 'signed out' >&2; exit 3", "apiKeyHelper ended with exit 3: signed out"),
        ("true", "printed no key"),
        ("echo Welcome; echo plainword", "the key and nothing else"),
    ] {
        let sandbox = Sandbox::new();
        let mut settings = settings("Stop", &[prompt_hook(None)]);
        settings["apiKeyHelper"] = helper.into();
        settings["env"] = json!({"ANTHROPIC_BASE_URL": model.url});
        let fired = sandbox.write("~/.claude/settings.json", settings).run(&["fire", "Stop"]);
        assert!(!fired.expect(0, cause).stdout.contains("plainword"));
    }
    assert!(model.requests().is_empty());
}

#[test]
fn the_model_is_chosen_as_claude_code_chooses_it() {
    let both =
        json!({"ANTHROPIC_SMALL_FAST_MODEL": "small", "ANTHROPIC_DEFAULT_HAIKU_MODEL": "pinned"});
    for (named, env, expected) in [
        (None, &both, "small"),
        (Some("haiku"), &both, "pinned"),
        (None, &json!({"ANTHROPIC_DEFAULT_HAIKU_MODEL": "pinned"}), "pinned"),
        (None, &json!({}), "gateway-haiku"),
        (Some("claude-haiku-5-5"), &both, "gateway-haiku"),
    ] {
        let model = Server::start(|_, _| not_ok());
        let sandbox = Sandbox::new();
        let mut settings = settings("Stop", &[prompt_hook(named)]);
        settings["env"] = env.clone();
        settings["modelOverrides"] = json!({"claude-haiku-5-5": "gateway-haiku"});
        fire_with_model(sandbox.write("~/.claude/settings.json", settings), &model, &["Stop"]);
        assert_eq!(model.requests()[0].body["model"], expected, "{named:?} with {env}");
    }
}

#[test]
fn an_answer_that_was_cut_or_refused_is_called_so() {
    for (stop_reason, cause) in [("max_tokens", "was cut off"), ("refusal", "refused to answer")] {
        for kind in ["prompt", "agent"] {
            let model = Server::start(move |_, _| {
                let start = json!({"type": "text", "text": r#"{"ok": fal"#});
                Response::new(200, json!({"content": [start], "stop_reason": stop_reason}))
            });
            let sandbox = Sandbox::new();
            sandbox.user_hooks("Stop", &[json!({"type": kind, "prompt": "Is it done?"})]);
            let why = fire_with_model(&sandbox, &model, &["Stop"])["hooks"][0]["why"].take();
            assert!(why.as_str().unwrap().contains(cause), "{kind}: {why}");
        }
    }
}

#[test]
fn an_agent_reads_the_project_and_nothing_else() {
    let calls = [
        ("Glob", json!({"pattern": "**/*.rs"}), "src/a.rs"),
        ("Grep", json!({"pattern": "to.o", "-i": true}), "a.rs:2:// TODO"),
        ("Read", json!({"file_path": "src/a.rs", "offset": 2}), "2\t// TODO"),
        ("Read", json!({"file_path": "../home/secret"}), "outside the project"),
        ("Write", json!({}), "no such tool"),
    ];
    let script = calls.clone();
    let model = Server::start(move |_, earlier| match script.get(earlier) {
        Some((name, input, _)) => {
            Response::message(json!({"type": "tool_use", "id": "t", "name": name, "input": input}))
        }
        None => not_ok(),
    });
    let sandbox = Sandbox::new();
    sandbox.write("src/a.rs", "fn a() {}\n// TODO\n").write("~/secret", "key");
    sandbox.user_hooks("Stop", &[json!({"type": "agent", "prompt": "Is anything left?"})]);
    assert_eq!(fire_with_model(&sandbox, &model, &["Stop"])["decision"], "block");
    let messages = model.requests().pop().unwrap().body["messages"].take();
    for (turn, (.., expected)) in calls.iter().enumerate() {
        let result = messages[2 * turn + 2]["content"][0]["content"].as_str().unwrap();
        assert!(result.contains(expected), "{result}");
    }
}

#[test]
fn an_agent_stops_after_fifty_turns() {
    let model = Server::start(|_, _| {
        Response::message(json!({"type": "tool_use", "id": "t", "name": "Read", "input": {}}))
    });
    let sandbox = Sandbox::new();
    sandbox.user_hooks("Stop", &[json!({"type": "agent", "prompt": "Look."})]);
    assert_eq!(fire_with_model(&sandbox, &model, &["Stop"])["hooks"][0]["status"], "failed");
    assert_eq!(model.requests().len(), 50);
}

#[test]
fn sessions_that_never_end_do_not_pile_up_mcp_servers() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude.json", json!({"mcpServers": {"echo": {"command": MCP_SERVER}}}));
    sandbox.user_hooks(
        "UserPromptSubmit",
        &[json!({"type": "mcp_tool", "server": "echo", "tool": "pid"})],
    );
    let mut client = Client::start(&mut sandbox.command(&["serve"]));
    let pids = Vec::from_iter((0..65).map(|id| {
        let prompt =
            event("UserPromptSubmit", json!({"prompt": "go", "session_id": id.to_string()}));
        client.call("fire", &prompt)["to_model"][0].as_str().unwrap().to_owned()
    }));
    eventually("the oldest ends", || !is_running(&pids[0]));
    assert!(is_running(&pids[1]));
}

#[test]
fn every_type_of_handler_refuses_through_a_bridge() {
    let refusal = json!({"decision": "block", "reason": "Run the tests."}).to_string();
    let body = refusal.clone();
    let server =
        Server::start(
            move |request, _| {
                if request.path == "/" { Response::new(200, &body) } else { not_ok() }
            },
        );
    let handlers = [
        json!({"type": "http", "url": server.url}),
        json!({"type": "mcp_tool", "server": "echo", "tool": "say", "input": {"text": refusal}}),
        json!({"type": "prompt", "prompt": "Safe?", "continueOnBlock": true}),
        json!({"type": "agent", "prompt": "Safe?"}),
    ];
    for handler in handlers {
        let sandbox = Sandbox::new();
        sandbox.write("~/.claude.json", json!({"mcpServers": {"echo": {"command": MCP_SERVER}}}));
        let mut bridge = sandbox.user_hooks("PreToolUse", &[handler]).command(&[
            "bridge",
            "codex",
            "PreToolUse",
        ]);
        bridge.env("ANTHROPIC_BASE_URL", &server.url).env("ANTHROPIC_API_KEY", "k");
        Ran::of(&mut bridge, bash("ls")).expect(0, r#""deny""#).expect(0, "Run the tests.");
    }
}
