//! Timing, and the ways to call hookwright that are timed.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use hookwright_engine::{Context, Engine, Input, Outcome};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::client::Client;
use crate::sandbox::Sandbox;

pub type Task<'a> = Box<dyn FnMut() + 'a>;

/// The median milliseconds of each task. They take turns, so that noise falls on all alike.
pub fn medians<const N: usize>(mut tasks: [Task<'_>; N]) -> [f64; N] {
    const ROUNDS: std::ops::RangeInclusive<usize> = 3..=1000;
    let deadline = Instant::now() + Duration::from_secs(2);
    for warm_up in &mut tasks {
        warm_up();
    }
    let mut times = [const { Vec::new() }; N];
    for round in
        (1..=*ROUNDS.end()).take_while(|round| round <= ROUNDS.start() || Instant::now() < deadline)
    {
        for index in (0..N).map(|index| (index + round) % N) {
            let started = Instant::now();
            tasks[index]();
            times[index].push(started.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    })
}

/// Starts the script `count` times at once with the input on stdin, and collects the output.
pub fn bare_spawn<'a>(sandbox: &'a Sandbox, count: usize, input: &Value) -> Task<'a> {
    let script = sandbox.path(crate::projects::SCRIPT);
    let line = format!("{input}\n");
    Box::new(move || {
        let start = |_| {
            let mut command = Command::new(&script);
            command.env_clear().current_dir(&sandbox.project);
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            child.stdin.take().unwrap().write_all(line.as_bytes()).unwrap();
            child
        };
        for child in Vec::from_iter((0..count).map(start)) {
            assert!(child.wait_with_output().unwrap().status.success());
        }
    })
}

/// Runs a command to its end with a file on stdin, and checks its exit code.
pub fn cold<'a>(mut command: Command, stdin: &Path, codes: &'a [i32]) -> Task<'a> {
    let stdin = stdin.to_owned();
    command.stdout(Stdio::null()).stderr(Stdio::null());
    Box::new(move || {
        let status = command.stdin(File::open(&stdin).unwrap()).status().unwrap();
        assert!(codes.contains(&status.code().unwrap()), "{command:?}: {status}");
    })
}

/// Another program, started as the binary would be. `line` is split at spaces.
pub fn program(sandbox: &Sandbox, line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = sandbox.program(words.next().unwrap());
    command.args(words);
    command
}

/// One request to a running `serve`, from writing it to reading its response.
pub fn served<'a>(serve: &mut Command, input: &Value) -> Task<'a> {
    let mut client = Client::start(serve);
    let outcome = client.call("fire", input);
    assert_eq!(outcome["warnings"], json!([]));
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "fire", "params": input}).to_string();
    Box::new(move || {
        client.send_line(&request);
        assert!(client.read_line().contains("\"result\""));
    })
}

/// An engine in this process.
pub struct Library {
    engine: Engine,
    runtime: Runtime,
}

impl Library {
    pub fn new(sandbox: &Sandbox) -> Self {
        let command = sandbox.command(&[]);
        let env = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Self { engine: Engine::new(Context::new(&sandbox.project, env)), runtime }
    }

    /// Parses the input and fires it, as a host does for each event.
    pub fn task(&self, input: &Value) -> Task<'_> {
        let text = input.to_string();
        Box::new(move || {
            let outcome: Outcome =
                self.runtime.block_on(self.engine.fire(Input::parse(&text).unwrap()));
            assert!(outcome.warnings.is_empty(), "{:?}", outcome.warnings);
        })
    }
}
