//! The demo project, and the test files in docs/testing.md.

use std::process::Command;

use crate::docs::repository;
use crate::manual::blocks;
use crate::sandbox::{Ran, Sandbox};

const GUARD: &str = ".claude/hooks/no-force-push.sh";
const SETTINGS: &str = ".claude/settings.json";

fn demo() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(repository("examples/demo/.")).arg(&sandbox.project);
    Ran::of(&mut copy, "").expect(0, "");
    sandbox
}

#[test]
fn the_demo_refuses_a_force_push_and_passes_its_tests() {
    let sandbox = demo();
    sandbox
        .run(&["fire", "PreToolUse", "--bash", "git push --force", "--trust"])
        .expect(2, "not allowed");
    sandbox.run(&["test"]).expect(0, "4 of 4 handlers reached");
}

#[test]
fn each_common_slip_fails_with_its_cause() {
    for (file, right, wrong, cause) in [
        (GUARD, "exit 2", "exit 1", "exit 1 does not block"),
        (SETTINGS, "\"Bash\"", "\"bash\"", "matchers are case-sensitive"),
        (
            SETTINGS,
            "push.sh\" }",
            "push.sh\" },",
            "settings.json:14: JSON allows no trailing comma",
        ),
    ] {
        let sandbox = demo();
        sandbox
            .write(file, sandbox.read(file).replace(right, wrong))
            .run(&["test"])
            .expect(1, cause);
    }
    let sandbox = demo();
    Ran::of(Command::new("chmod").arg("-x").arg(sandbox.path(GUARD)), "").expect(0, "");
    sandbox.run(&["test"]).expect(1, "not executable");
}

#[test]
fn the_test_files_in_the_docs_pass_in_the_demo() {
    let sandbox = demo();
    let tests: String = blocks("docs/testing.md")
        .into_iter()
        .filter(|block| block.0 == "toml")
        .map(|block| block.1)
        .collect();
    sandbox.write(".claude/hooks.test.toml", tests).run(&["test"]).expect(0, "3 passed");
}
