//! The manual: its examples run, its links lead somewhere, and help agrees with it.

use std::fs;

use hookwright_base::files;

use crate::docs::repository;
use crate::sandbox::{Ran, Sandbox};

/// The info string and text of each fenced block.
pub fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(repository(page)).unwrap();
    let fenced = text.split("\n```").skip(1).step_by(2);
    fenced
        .map(|block| block.split_once('\n').unwrap())
        .map(|(info, text)| (info.into(), format!("{text}\n")))
        .collect()
}

fn without_times(text: &str) -> String {
    let before_each = text
        .split(" ms)")
        .map(|part| part.trim_end().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    before_each.collect()
}

/// Writes each block marked `file=PATH`, and compares each `$` command's output with what follows it.
pub fn run_examples(page: &str) {
    let sandbox = Sandbox::new();
    sandbox.program("cp").arg("-R").arg(repository("examples")).arg(".").status().unwrap();
    let mut commands = 0;
    for (info, text) in blocks(page) {
        if let Some((_, path)) = info.split_once(" file=") {
            sandbox.write(path, &text);
        }
        if info != "console" {
            continue;
        }
        for example in format!("\n{}", text.trim_end()).split("\n$ ").skip(1) {
            let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
            let line = format!("exec 2>&1; {line}");
            let mut shell = sandbox.program("sh");
            // The README's first screen shows output as a narrow terminal does.
            if page == "README.md" {
                shell.env("COLUMNS", "80");
            }
            let ran = Ran::of(shell.args(["-c", &line]), "");
            let printed = ran.stdout.replace(&*sandbox.root.to_string_lossy(), "/home/ada");
            assert_eq!(without_times(&printed), without_times(shown), "{page}: {line}");
            commands += 1;
        }
    }
    assert!(commands > 0, "{page} has no examples");
}

#[test]
fn the_examples_print_what_the_pages_show() {
    for page in ["README.md", "docs/getting-started.md", "docs/writing-hooks.md", "docs/testing.md"]
    {
        run_examples(page);
    }
}

#[test]
fn the_clients_on_the_page_are_the_ones_that_are_run() {
    let shown = Vec::from_iter(blocks("docs/serve.md").into_iter().map(|(_, text)| text));
    let run = ["py", "mts"].map(|kind| {
        fs::read_to_string(repository(&format!("examples/clients/client.{kind}"))).unwrap()
    });
    assert_eq!(shown, run);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in
        files::sorted_entries(&repository("docs")).into_iter().chain([repository("README.md")])
    {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).flat_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains([':', ' '])) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn completions_and_the_manual_page_know_each_commands_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        sandbox.run(&["completions", shell]).expect(0, "dry-run");
    }
    sandbox.run(&["man"]).expect(0, r"dry\-run");
}

#[test]
fn each_commands_help_opens_with_its_summary() {
    let sandbox = Sandbox::new();
    let help = sandbox.run(&["--help"]).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    for (name, summary) in listed.filter_map(|line| line.strip_prefix("  ")?.split_once(' ')) {
        if !matches!(name, "" | "help") {
            sandbox
                .run(&["help", name])
                .expect(0, summary.trim().get(..20).unwrap_or(summary.trim()));
        }
    }
}
