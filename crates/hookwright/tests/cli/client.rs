//! A client of `hookwright serve`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Client {
    pub process: Child,
    replies: BufReader<ChildStdout>,
    /// Notifications that came while waiting for something else.
    pub notifications: Vec<Value>,
}

impl Client {
    pub fn start(serve: &mut Command) -> Self {
        let mut process = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        Self { process, replies, notifications: Vec::new() }
    }

    pub fn send_line(&mut self, line: &str) {
        self.process.stdin.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn send(&mut self, id: usize, method: &str, params: &Value) {
        self.send_line(
            &json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string(),
        );
    }

    pub fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        line
    }

    /// The next message that is not a notification.
    pub fn response(&mut self) -> Value {
        loop {
            let message: Value = serde_json::from_str(&self.read_line()).unwrap();
            if message.get("method").is_none() {
                return message;
            }
            self.notifications.push(message);
        }
    }

    pub fn call(&mut self, method: &str, params: &Value) -> Value {
        self.send(0, method, params);
        let mut response = self.response();
        assert!(response.get("error").is_none(), "{response}");
        response["result"].take()
    }

    /// The parameters of the next notification with this method.
    pub fn notified(&mut self, method: &str) -> Value {
        loop {
            if let Some(index) =
                self.notifications.iter().position(|message| message["method"] == method)
            {
                return self.notifications.remove(index)["params"].take();
            }
            let message = serde_json::from_str(&self.read_line()).unwrap();
            self.notifications.push(message);
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Not `kill`, which would leave the hooks that are running.
        let _ =
            Command::new("sh").args(["-c", &format!("kill {} 2>&-", self.process.id())]).status();
        let _ = self.process.wait();
    }
}

/// The input of an event in session `s`.
pub fn event(name: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = name.into();
    fields.as_object_mut().unwrap().entry("session_id").or_insert("s".into());
    fields
}

/// A PreToolUse input for Bash.
pub fn bash(command: &str) -> Value {
    event("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
}
