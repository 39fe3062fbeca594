//! `hook notify`, with stand-ins for the desktop's programs and the webhooks' servers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};

use crate::client::event;
use crate::sandbox::{Ran, Sandbox};

const MESSAGE: &str = "-u $(a) \"b\"; <c>\u{7}\u{1b}]52";

fn notify(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Ran {
    let mut hook = sandbox.command(&["hook", "notify"]);
    hook.env("PATH", sandbox.path("~/bin")).envs(variables.iter().copied());
    let fields = json!({"message": MESSAGE, "notification_type": "idle_prompt"});
    Ran::of(&mut hook, event("Notification", fields))
}

#[test]
fn the_desktop_gets_the_text_as_arguments() {
    for (program, tag) in [("notify-send", "&lt;c>"), ("osascript", "<c>")] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("~/bin/{program}"), "#!/bin/sh\nprintf '|%s' \"$@\" > ~/given");
        assert_eq!(notify(&sandbox, &[]).expect(0, "").stdout, "");
        let given = sandbox.read("~/given");
        assert!(
            given.ends_with(&format!("|--|Claude Code (project)|-u $(a) \"b\"; {tag}  ]52")),
            "{given}"
        );
        notify(&sandbox, &[("SSH_CONNECTION", "a")]).expect(0, "terminalSequence");
    }
}

#[test]
fn without_a_desktop_the_terminal_gets_one_sequence() {
    let sandbox = Sandbox::new();
    sandbox.write("~/bin/notify-send", "#!/bin/sh\nexit 1");
    let terminals = [
        ("TERM", "foot", "777"),
        ("KITTY_WINDOW_ID", "1", "99"),
        ("TERM_PROGRAM", "iTerm.app", "9"),
    ];
    for (name, value, command) in terminals {
        let reply = notify(&sandbox, &[(name, value)]).json();
        let sequence = reply["terminalSequence"].as_str().unwrap();
        let text = sequence.strip_prefix(&format!("\x1b]{command};")).unwrap();
        assert!(!text.strip_suffix("\x07\x07").unwrap().contains(char::is_control));
    }
}

/// A server that answers one request with `status`. Gives its address, and then the request's head
/// and body.
fn server(status: u16) -> (String, JoinHandle<(String, String)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let request = thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(stream.read_line(&mut head).unwrap(), 0);
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        stream.read_exact(&mut body).unwrap();
        write!(stream.get_mut(), "HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n").unwrap();
        (head, String::from_utf8(body).unwrap())
    });
    (address, request)
}

fn post(path: &str, status: u16, message: &str) -> (Ran, String, String) {
    let sandbox = Sandbox::new();
    let (address, request) = server(status);
    let mut hook = sandbox.command(&["hook", "notify", "--url", "${MY_URL}"]);
    hook.env("PATH", sandbox.path("~/bin")).env("MY_URL", address + path);
    let fields = json!({"message": message, "notification_type": "idle_prompt"});
    let ran = Ran::of(&mut hook, event("Notification", fields));
    let (head, body) = request.join().unwrap();
    (ran, head, body)
}

#[test]
fn each_service_gets_its_own_form_and_the_text_stays_text() {
    let message = "<!channel> @everyone *é*";
    let (_, head, body) = post("/my-topic", 200, message);
    assert!(head.starts_with("POST /my-topic ") && head.contains("title: Claude Code (project)"));
    assert_eq!(body, message);

    let json_at = |path| serde_json::from_str::<Value>(&post(path, 204, message).2).unwrap();
    let text = "Claude Code (project): &lt;!channel&gt; @everyone *é*";
    assert_eq!(json_at("/services/T0/B0/key"), json!({"text": text, "mrkdwn": false}));
    let content = r"Claude Code (project): \<!channel> @everyone \*é\*";
    assert_eq!(
        json_at("/api/webhooks/1/key?wait=true"),
        json!({"content": content, "allowed_mentions": {"parse": []}})
    );
}

#[test]
fn no_secret_is_posted_and_a_failure_does_not_show_the_address() {
    let (ran, _, body) = post("/private-topic", 403, &format!("ghp_{}", "aB3dE6".repeat(6)));
    ran.expect(0, "403").expect(0, "terminalSequence");
    assert!(!body.contains("aB3dE6") && !format!("{ran:?}").contains("private-topic"), "{ran:?}");
}

#[test]
fn an_address_goes_into_no_settings() {
    let sandbox = Sandbox::new();
    let (address, request) = server(200);
    let url = format!("{address}/private-topic");
    let add = |scope, url| {
        sandbox.run(&["add", "notify", "--scope", scope, "--url", url, "--on", "done"])
    };
    add("project", &*url).expect(1, "$NOTIFY_URL");
    add("project", "$NOTIFY_URL").expect(0, "$NOTIFY_URL is not set");
    add("user", "ntfy.sh/topic").expect(1, "not a URL");
    let added = add("user", &url);
    add("user", &url).expect(0, "already");
    let settings = sandbox.read("~/.claude/settings.json") + &sandbox.read(".claude/settings.json");
    assert!(!(settings + &added.stdout).contains("private-topic"));
    Ran::of(sandbox.command(&["fire", "Stop"]).env("SSH_CONNECTION", "a"), "").expect(0, "");
    assert_eq!(request.join().unwrap().1, "The agent has finished");
}

#[test]
fn the_entries_follow_the_moments() {
    let sandbox = Sandbox::new();
    let events_after = |on| {
        sandbox.run(&["add", "notify", "--on", on]).expect(0, "notify");
        let settings: Value =
            serde_json::from_str(&sandbox.read("~/.claude/settings.json")).unwrap();
        Vec::from_iter(settings["hooks"].as_object().unwrap().keys().cloned())
    };
    assert_eq!(events_after("waiting,done"), ["Notification", "Stop", "StopFailure"]);
    assert_eq!(events_after("done"), ["Stop", "StopFailure"]);
    assert_eq!(events_after("waiting"), ["Notification"]);
}

#[test]
fn under_a_bridge_it_names_that_agent() {
    let sandbox = Sandbox::new();
    sandbox.write("~/bin/notify-send", "#!/bin/sh\nprintf '|%s' \"$@\" > ~/given");
    sandbox.run(&["add", "notify", "--on", "done"]).expect(0, "Added");
    let mut bridge = sandbox.command(&["bridge", "codex", "Stop"]);
    Ran::of(bridge.env("PATH", sandbox.path("~/bin")), "{}").expect(0, "{}");
    assert!(sandbox.read("~/given").ends_with("|Codex (project)|The agent has finished"));
}
