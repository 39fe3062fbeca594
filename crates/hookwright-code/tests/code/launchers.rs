//! The table of launchers, and the reading of their arguments.

use std::collections::HashSet;

use hookwright_code::launcher::{LAUNCHERS, Launcher, Source, Target};
use hookwright_code::script::{Language, loads};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// What a command starts, in words.
fn started(command: &[&str]) -> String {
    let arguments = &command[1..];
    let Some(launch) = Launcher::named(command[0]).and_then(|row| row.read(arguments)) else {
        return "its own work".to_owned();
    };
    let describe = |target: &Target| match target {
        Target::Command(program) => {
            format!("{} {:?}", program.text, &arguments[program.index + 1..])
        }
        Target::Task(task) => format!("task {} {:?}", task.name.text, task.arguments),
        Target::Recipes(recipes) => format!("{:?} of {:?}", recipes.operands, recipes.files),
        Target::Code(code) => {
            let source = match &code.source {
                Source::Text { text, index } => format!("`{text}` at {index}"),
                Source::File(file) => file.text.to_owned(),
                Source::Module(module) => format!("module {}", module.text),
                other => format!("{other:?}"),
            };
            format!("{:?} {source} {:?}", code.language, &arguments[code.arguments..])
        }
    };
    launch.targets.iter().map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_launchers_own_arguments_are_told_from_what_it_starts() {
    let cases: &[(&[&str], &str)] = &[
        (&["/usr/bin/env", "-u", "A", "B=1", "ls", "-l"], r#"ls ["-l"]"#),
        (&["command", "-v", "ls"], ""),
        (&["npx", "-y", "@scope/tool@2", "a"], r#"@scope/tool ["a"]"#),
        (&["uv", "run", "--with", "rich", "a.py", "b"], r#"Python a.py ["b"]"#),
        (&["uv", "sync"], "its own work"),
        (&["hookwright", "fire", "--command", "rm a"], "its own work"),
        (&["bash", "+x", "-euo", "pipefail", "-c", "ls", "name"], r#"Shell `ls` at 4 ["name"]"#),
        (&["Python3.12.exe", "-um", "pkg", "a"], r#"Python module pkg ["a"]"#),
        (&["node", "-pe", "1"], "JavaScript `1` at 1 []"),
        (&["pwsh", "-nop", "-exec", "bypass", "-f", "a.ps1"], "PowerShell a.ps1 []"),
        (&["npm", "run", "lint", "--silent", "--", "--fix"], r#"task lint ["--fix"]"#),
        (&["make", "-j", "lint", "-f", "a.mk"], r#"["lint"] of ["a.mk"]"#),
    ];
    for (command, expected) in cases {
        assert_eq!(started(command), *expected, "{command:?}");
    }
}

#[test]
fn no_program_has_two_rows() {
    let mut seen = HashSet::new();
    for name in LAUNCHERS.iter().flat_map(|row| row.names) {
        assert!(seen.insert(name) && *name == name.to_lowercase(), "{name}");
    }
}

const WORDS: &[&str] = &[
    "",
    "-",
    "--",
    "-c",
    "-e",
    "-m",
    "-p",
    "-S",
    "-f",
    "+o",
    "--run=",
    "run",
    "exec",
    "x",
    "task",
    "eval",
    "workspace",
    "hook",
    ":::",
    "a.py",
    "A=1",
    "@",
    "é",
    "-é",
];
const TOKENS: &[&str] = &[
    "def ",
    "f",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ".",
    "=",
    "+=",
    "+",
    "/",
    ":",
    "?",
    "=>",
    "'a'",
    "\n",
    "spawn",
    "os.system",
    "sys.path",
    "require",
    "parents",
    "for ",
    " as ",
    "const ",
    "`",
    "${",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_arguments_are_read_with_indexes_in_range(
        words in prop::collection::vec(prop::sample::select(WORDS), 0..6)
    ) {
        for row in LAUNCHERS {
            // Describing a target slices the arguments at each of its indexes.
            let described = started(&[&row.names[..1], &words].concat());
            prop_assert!(described.len() < 1000);
        }
    }

    #[test]
    fn the_loads_of_any_code_are_read(pieces in prop::collection::vec(prop::sample::select(TOKENS), 0..24)) {
        let code = pieces.concat();
        for language in [Language::Python, Language::JavaScript, Language::Ruby] {
            for start in loads(&code, language, "/a").starts {
                prop_assert!(code.contains(&start.written));
            }
        }
    }
}
