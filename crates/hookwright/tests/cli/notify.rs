//! `hook notify`, with stand-ins for the desktop's programs.

use serde_json::json;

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
