//! A temporary home and project to run the binary in.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_hookwright");

/// An MCP server on stdio whose tools echo their `text`.
pub const MCP_SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/mcp-server.sh");
/// Shell that waits until the test writes the file `go`.
pub const WAIT_FOR_GO: &str = "until [ -e go ]; do sleep 0.01; done";

pub struct Sandbox {
    _directory: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
}

/// What a run of the binary left behind.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        let home = root.join("home");
        let project = root.join("project");
        fs::create_dir_all(&home).unwrap();
        fs::create_dir_all(project.join(".claude")).unwrap();
        Self { _directory: directory, root, home, project }
    }

    /// A path in the project or, after `~/`, in the home directory.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| self.project.join(path), |rest| self.home.join(rest))
    }

    /// Writes a file. One that starts with `#!` is executable.
    pub fn write(&self, path: &str, contents: impl ToString) -> &Self {
        let path = self.path(path);
        let contents = contents.to_string();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &contents).unwrap();
        let mode = if contents.starts_with("#!") { 0o755 } else { 0o644 };
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    /// A file's text, empty if there is none.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    /// Gives the user one group of handlers on `event`, which need no approval.
    pub fn user_hooks(&self, event: &str, handlers: &[Value]) -> &Self {
        self.write("~/.claude/settings.json", settings(event, handlers))
    }

    /// The binary, started in the project with a clean environment and itself on `PATH`.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    /// Any program, started in the same way.
    pub fn program(&self, program: &str) -> Command {
        let bin = Path::new(BINARY).parent().unwrap();
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear();
        command.env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", bin.display()));
        command.env("HOME", &self.home).env("HOOKWRIGHT_MANAGED_DIR", self.root.join("managed"));
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], stdin: impl ToString) -> Ran {
        Ran::of(&mut self.command(args), stdin)
    }

    /// Runs the binary after some shell, such as a `ulimit`.
    pub fn under(&self, setup: &str, args: &[&str], stdin: impl ToString) -> Ran {
        let script = format!("{setup}; exec \"$0\" \"$@\"");
        Ran::of(self.program("/bin/sh").args(["-c", &script, BINARY]).args(args), stdin)
    }

    /// Runs git in the project, which must succeed.
    pub fn git(&self, args: &[&str]) -> &Self {
        let author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        Ran::of(self.program("git").args(author).args(args), "").expect(0, "");
        self
    }

    /// The outcome of `fire --json` with these arguments.
    pub fn fire(&self, args: &[&str]) -> Value {
        self.run(&[&["fire", "--json"], args].concat()).json()
    }
}

impl Ran {
    pub fn of(command: &mut Command, stdin: impl ToString) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let stdin = stdin.to_string();
        std::thread::spawn(move || pipe.write_all(stdin.as_bytes()));
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Asserts the exit code, and that stdout or stderr has this text.
    #[track_caller]
    pub fn expect(&self, code: i32, text: &str) -> &Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(
            self.code == Some(code) && said,
            "expected exit {code} and {text:?}, got {:?}\n{}{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }
}

/// A `command` handler.
pub fn command(line: &str) -> Value {
    json!({"type": "command", "command": line})
}

/// Settings with one group of handlers on `event`.
pub fn settings(event: &str, handlers: &[Value]) -> Value {
    json!({"hooks": {event: [{"hooks": handlers}]}})
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn eventually(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !is_done() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether the process with this id is there, and more than a zombie.
pub fn is_running(pid: &str) -> bool {
    let pid: u32 = pid.trim().parse().unwrap();
    let is_zombie =
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    !is_zombie
        && Command::new("sh")
            .arg("-c")
            .arg(format!("kill -0 {pid} 2>&-"))
            .status()
            .unwrap()
            .success()
}
