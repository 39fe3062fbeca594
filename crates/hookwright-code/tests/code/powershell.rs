//! The commands that are found in PowerShell, against those that PowerShell's own parser finds.
//!
//! Each line of `powershell.jsonl` has a script, which is never executed, and the commands in the
//! syntax tree that PowerShell 7.6 on Linux makes of it. Names are in lower case, with aliases
//! resolved. `…` stands for arguments that are not constant, and `>` or `>>` for a redirection.
//!
//! Three things were changed to suit the reader. `ForEach-Object` is left out, because it is read
//! as a loop. The text after `--%` is split into words. A .NET method for files is listed as the
//! cmdlet that does the same.

use std::collections::HashMap;

use hookwright_code::budget::Budget;
use hookwright_code::eval::{Invocation, Observer, Opening, Shell};
use hookwright_code::text::{UNKNOWN, has_marks, plain};
use proptest::collection::vec;
use proptest::proptest;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

/// The commands that the rewriting into Bash adds for its own purposes.
const PLUMBING: &[&str] = &[":", "cat", "export", "printf"];

struct CommandRecorder<'a> {
    budget: &'a Budget,
    environment: &'a HashMap<String, String>,
    commands: Vec<Vec<String>>,
}

impl<'a> Observer<'a> for CommandRecorder<'a> {
    fn budget(&self) -> &'a Budget {
        self.budget
    }

    fn environment(&self) -> &'a HashMap<String, String> {
        self.environment
    }

    /// With this home directory, a `~` stays as it is written.
    fn home(&self) -> &'a str {
        "~"
    }

    fn run_program(shell: &mut Shell<'a, Self>, invocation: Invocation<'_>) {
        let output = shell.output_of(invocation).unwrap_or_else(|| format!("{UNKNOWN}\n"));
        shell.print(&output);
    }

    fn source(_: &mut Shell<'a, Self>, _: &str, _: &[String], _: &str) {}

    fn contents(&mut self, _: &str) -> String {
        UNKNOWN.into()
    }

    fn store(&mut self, _: &str, _: &str, _: &str, _: bool) {}

    fn real_path(&mut self, path: &str) -> String {
        path.to_owned()
    }

    fn begin_command(&mut self, invocation: Invocation<'_>) {
        // A static method of .NET is followed like a program, but is no command to PowerShell.
        if PLUMBING.contains(&invocation.name) || invocation.name.contains("]::") {
            return;
        }
        // The syntax tree has no name for a command that is worked out when it runs.
        if has_marks(invocation.name) {
            return;
        }
        let mut words = vec![invocation.name.to_lowercase()];
        words.extend(invocation.arguments.iter().map(|word| plain(word).into_owned()));
        self.commands.push(words);
    }

    fn open(&mut self, opening: Opening, path: &str, _: &str) {
        let operator = if opening == Opening::Append { ">>" } else { ">" };
        if path != "/dev/null" {
            self.commands.push(vec![operator.to_owned(), plain(path).into_owned()]);
        }
    }
}

fn commands_in(script: &str) -> Vec<Vec<String>> {
    let budget = Budget::default();
    let environment = HashMap::from([("HOME".to_owned(), "~".to_owned())]);
    let recorder =
        CommandRecorder { budget: &budget, environment: &environment, commands: Vec::new() };
    let mut shell = Shell::new(recorder, "/project");
    shell.powershell_script(script, "/project");
    shell.observer.commands
}

/// Whether the words fit a pattern in which `…` is any number of words.
fn fits(pattern: &[String], words: &[String]) -> bool {
    match pattern.split_first() {
        None => words.is_empty(),
        Some((first, rest)) if first == "…" => {
            (0..=words.len()).any(|skipped| fits(rest, &words[skipped..]))
        }
        Some((first, rest)) => words.first() == Some(first) && fits(rest, &words[1..]),
    }
}

#[test]
fn the_commands_are_those_that_powershell_finds() {
    let mut differences = Vec::new();
    for line in include_str!("powershell.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let script = case["script"].as_str().unwrap();
        let expected: Vec<Vec<String>> = serde_json::from_value(case["commands"].clone()).unwrap();
        let mut extra = commands_in(script);
        let mut missed = Vec::new();
        for pattern in expected {
            match extra.iter().position(|words| fits(&pattern, words)) {
                Some(index) => drop(extra.remove(index)),
                None => missed.push(pattern),
            }
        }
        if !missed.is_empty() || !extra.is_empty() {
            differences.push(format!("{script:?}: missed {missed:?}, invented {extra:?}"));
        }
    }
    assert!(differences.is_empty(), "{}:\n{}", differences.len(), differences.join("\n"));
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", "\n", "\r", ";", ",", "&", "|", "(", ")", "{", "}", "[", "]", "@", "$", "'", "\"", "`", "=",
    "+", ">", ".", ":", "::", "#", "<#", "--%", "–", "“", "a", "1", "if", "switch", "param", "return",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(2000) })]

    #[test]
    fn any_text_is_read_to_its_end(pieces in vec(select(PIECES), 0..12)) {
        commands_in(&pieces.concat());
    }
}

#[test]
fn deep_nesting_overflows_no_stack() {
    for opener in ["(", "{", "@{a=", "$a[", "$a.b(", "\"$(", "[a(", "$a=", "return ", "if(a){"] {
        assert!(commands_in(&opener.repeat(20_000)).is_empty(), "{opener}");
    }
}
