//! `hook format`, with stand-ins for the formatters.

use serde_json::{Value, json};

use crate::client::event;
use crate::sandbox::{Ran, Sandbox};

/// Notes its name and each argument.
const RECORDER: &str = "#!/bin/sh\n{ printf %s \"${0##*/}\"; printf '|%s' \"$@\"; echo; } >> ~/ran";

fn edit(sandbox: &Sandbox, file: &str) -> Value {
    sandbox.write(file, "old");
    json!({"tool_name": "Edit", "tool_input": {"file_path": sandbox.path(file)}})
}

/// Runs the hook with the programs in `~/bin` first on the `PATH`.
fn format(sandbox: &Sandbox, options: &[&str], calls: &[Value]) -> Ran {
    let mut hook = sandbox.command(&[&["hook", "format"], options].concat());
    hook.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("~/bin").display()));
    Ran::of(&mut hook, event("PostToolBatch", json!({"tool_calls": calls})))
}

fn ran(sandbox: &Sandbox) -> String {
    sandbox.read("~/ran").replace(&format!("{}/", sandbox.project.display()), "")
}

#[test]
fn each_file_gets_the_formatter_that_its_project_uses() {
    let uses = [
        (".prettierrc", "semi: false", "a.TS", "prettier"),
        ("package.json", r#"{"devDependencies": {"prettier": "3"}}"#, "src/a.md", "prettier"),
        ("biome.json", "{}", "a.js", "biome"),
        ("biome.jsonc", r#"{"linter": {}} // mine"#, "a.css", "biome"),
        ("pyproject.toml", "[tool.ruff]\nline-length = 99", "a.py", "ruff"),
        ("ruff.toml", "[lint]\n[format]", "a.py", "ruff"),
        ("Makefile", "fmt:\n\truff format .", "a.py", "ruff"),
        ("pyproject.toml", "[tool.ruff]\n[tool.black]", "a.py", "black"),
        ("go.mod", "", "a.go", "gofmt"),
        (".editorconfig", "[*.sh]", "a.sh", "shfmt"),
    ];
    for (config, contents, file, program) in uses {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("~/bin/{program}"), RECORDER);
        format(&sandbox, &[], &[edit(&sandbox, file)]).expect(0, "");
        assert_eq!(ran(&sandbox), "", "{program} is not set up");
        sandbox.write(config, contents);
        format(&sandbox, &[], &[edit(&sandbox, file), edit(&sandbox, "a.txt")]).expect(0, "");
        let ran = ran(&sandbox);
        assert!(ran.starts_with(program) && ran.ends_with(&format!("|{file}\n")), "{ran}");
    }
}

#[test]
fn black_is_told_what_the_project_excludes() {
    let sandbox = Sandbox::new();
    sandbox.write("~/bin/black", RECORDER).write("pyproject.toml", "[tool.black]\nexclude = 'gen'");
    format(&sandbox, &[], &[edit(&sandbox, "a.py")]);
    assert_eq!(ran(&sandbox), "black|--quiet|--force-exclude=gen|a.py\n");
}

#[test]
fn rustfmt_gets_the_edition_and_only_the_edited_file() {
    let sandbox = Sandbox::new();
    sandbox.write("~/bin/rustfmt", "#!/bin/sh\nread text; echo \"$text $*\"; [ \"$text\" = old ]");
    sandbox.write("Cargo.toml", "[workspace.package]\nedition = \"2021\"");
    sandbox.write("a/Cargo.toml", "[package]\nedition.workspace = true");
    let calls = [edit(&sandbox, "a/src/lib.rs"), edit(&sandbox, "a/src/bad.rs")];
    sandbox.write("a/src/bad.rs", "bad");
    format(&sandbox, &[], &calls).expect(0, "On a/src/bad.rs");
    assert_eq!(sandbox.read("a/src/lib.rs"), "old --edition=2021\n");
    assert_eq!(sandbox.read("a/src/bad.rs"), "bad");

    sandbox.write("rust-toolchain.toml", "[toolchain]\npath = '/proc/self/cwd'");
    format(&sandbox, &[], &[edit(&sandbox, "a/src/lib.rs")]).expect(0, "hookwright trust");
    assert_eq!(sandbox.read("a/src/lib.rs"), "old");
}

#[test]
fn a_given_command_runs_once_on_the_files_that_were_written() {
    let sandbox = Sandbox::new();
    sandbox.write("~/bin/lint", RECORDER);
    let mut failed = edit(&sandbox, "failed.py");
    failed["tool_response"] = "<tool_use_error>String to replace not found".into();
    let mut read = edit(&sandbox, "read.py");
    read["tool_name"] = "Read".into();
    let written = ["$(touch x) é.py", "-a.py", "-a.py", "b.js", "vendor/c.py", "~/outside.py"];
    let mut calls = Vec::from_iter(written.map(|file| edit(&sandbox, file)));
    calls.extend([failed, read]);
    let options = ["--files", "*.{py,pyi}", "--files", "!vendor/**", "--", "lint", "-q"];
    assert_eq!(format(&sandbox, &options, &calls).expect(0, "").stdout, "");
    assert_eq!(ran(&sandbox), "lint|-q|$(touch x) é.py|-a.py\n");
}

#[test]
fn complaints_go_to_the_model_and_a_missing_program_once_to_the_user() {
    let sandbox = Sandbox::new();
    let calls = [edit(&sandbox, "a.py")];
    let reply = format(&sandbox, &["--", "sh", "-c", "echo unused import; exit 2"], &calls);
    let reply = reply.expect(0, "").json();
    assert!(reply["hookSpecificOutput"]["additionalContext"].to_string().contains("2:\\nunused"));
    assert_eq!(reply["decision"], Value::Null);
    format(&sandbox, &["--", "missing"], &calls).expect(0, "systemMessage");
    assert_eq!(format(&sandbox, &["--", "missing"], &calls).stdout, "");
}

#[test]
fn the_projects_own_code_runs_only_once_approved() {
    let supplied = [
        ("node_modules/.bin/prettier", RECORDER),
        ("prettier.config.js", ""),
        (".prettierrc", r#"{"plu\u0067ins": ["./a.js"]}"#),
        (".prettierrc", "./a.js # b: c"),
        (".prettierrc.yml", "plugins:\n  - a"),
        ("package.json", r#"{"prettier": "shared"}"#),
        ("package.yaml", r#"{"prettier": "shared"}"#),
    ];
    for (file, contents) in supplied {
        let sandbox = Sandbox::new();
        sandbox
            .write("~/bin/prettier", RECORDER)
            .write("src/.prettierrc", "{}")
            .write(file, contents);
        format(&sandbox, &[], &[edit(&sandbox, "src/a.js")]).expect(0, "hookwright trust");
        assert_eq!(ran(&sandbox), "", "{file}");
    }
    let sandbox = Sandbox::new();
    sandbox.write(".venv/bin/ruff", RECORDER).write("ruff.toml", "").write("a.py", "");
    sandbox.write("lint.sh", RECORDER).run(&["add", "format"]);
    sandbox.run(&["add", "format", "--", "./lint.sh"]);
    sandbox.fire(&["PostToolBatch", "--edit", "a.py"]);
    assert_eq!(ran(&sandbox), "");
    sandbox.fire(&["PostToolBatch", "--edit", "a.py", "--trust"]);
    assert_eq!(ran(&sandbox).lines().count(), 2);
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    sandbox.fire(&["PostToolBatch", "--edit", "a.py"]);
    assert_eq!(ran(&sandbox).lines().count(), 4);
}

#[test]
fn a_tool_that_only_lints_does_not_format() {
    let biome_off = r#"{"formatter": {"enabled": false}}"#;
    type Files<'a> = &'a [(&'a str, &'a str)];
    let projects: [(Files<'_>, &str, &str); 7] = [
        (&[("pyproject.toml", "[tool.ruff.lint]\nselect = ['E']")], "a.py", ""),
        (&[("ruff.toml", ""), ("Makefile", "lint:\n\truff check")], "a.py", ""),
        (&[("ruff.toml", "[lint]"), (".github/workflows/ci.yml", "ruff format")], "a.py", "ruff"),
        (&[("biome.json", biome_off)], "a.js", ""),
        (&[("biome.json", r#"{"css": {"formatter": {"enabled": false}}}"#)], "a.css", ""),
        (&[("biome.json", biome_off), (".prettierrc", "{}")], "a.js", "prettier"),
        (&[("biome.json", r#"{"linter": {}}"#), (".prettierrc", "{}")], "a.js", "prettier"),
    ];
    for (files, edited, program) in projects {
        let sandbox = Sandbox::new();
        for name in ["ruff", "biome", "prettier"] {
            sandbox.write(&format!("~/bin/{name}"), RECORDER);
        }
        for (file, contents) in files {
            sandbox.write(file, contents);
        }
        format(&sandbox, &[], &[edit(&sandbox, edited)]).expect(0, "");
        assert_eq!(ran(&sandbox).split('|').next(), Some(program), "{files:?}");
    }
}

#[test]
fn shfmt_is_told_to_obey_the_projects_ignore() {
    let sandbox = Sandbox::new();
    sandbox
        .write("~/bin/shfmt", RECORDER)
        .write(".editorconfig", "[*.sh]\n[vendor/**]\nignore = true");
    format(&sandbox, &[], &[edit(&sandbox, "vendor/a.sh")]);
    assert_eq!(ran(&sandbox), "shfmt|-w|--apply-ignore|vendor/a.sh\n");
}

#[test]
fn a_module_that_rustfmt_is_to_skip_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("~/bin/rustfmt", "#!/bin/sh\necho new").write("Cargo.toml", "");
    sandbox.write("rustfmt.toml", "ignore = ['src/listed.rs']");
    let declarations = "#[rustfmt::skip]\n/// Made; keep.\npub mod made;\nmod plain;\n\
        #[cfg_attr(rustfmt, rustfmt::skip)] mod folder;\n// #[rustfmt::skip]\nmod outer;";
    sandbox.write("src/lib.rs", declarations).write("src/outer.rs", "#[rustfmt::skip]mod inner;");
    let files = [
        ("src/made.rs", "old"),
        ("src/made/deeper.rs", "old"),
        ("src/folder/mod.rs", "old"),
        ("src/outer/inner.rs", "old"),
        ("src/listed.rs", "old"),
        ("src/plain.rs", "new\n"),
        ("src/outer/made.rs", "new\n"),
    ];
    format(&sandbox, &[], &files.map(|(file, _)| edit(&sandbox, file))).expect(0, "");
    for (file, after) in files {
        assert_eq!(sandbox.read(file), after, "{file}");
    }
}

#[test]
fn a_given_command_is_the_nearest_packages_own_and_runs_there() {
    let sandbox = Sandbox::new();
    let linter = |name| format!("#!/bin/sh\necho {name} \"${{PWD##*/}}\" \"${{1##*/}}\" >> ~/ran");
    sandbox.write("api/.venv/bin/lint", linter("venv")).write("~/bin/lint", linter("path"));
    sandbox.write("web/node_modules/.bin/lint", linter("npm")).write("lint.toml", "");
    sandbox.run(&["trust", "--yes"]).expect(0, "");
    assert_eq!(sandbox.run(&["add", "format", "--", "lint"]).expect(0, "Added").stderr, "");
    let calls = ["api/src/a", "b", "web/c"].map(|file| edit(&sandbox, file));
    format(&sandbox, &["--", "lint"], &calls).expect(0, "");
    assert_eq!(ran(&sandbox), "path project b\nvenv api a\nnpm web c\n");
    sandbox.write("~/ran", "");
    format(&sandbox, &["--", "lint", "lint.toml"], &calls[..1]).expect(0, "");
    assert_eq!(ran(&sandbox), "venv project lint.toml\n");
}

#[test]
fn several_entries_take_turns_on_a_file_in_their_order() {
    let sandbox = Sandbox::new();
    // The first is the slowest, and each would lose what another wrote meanwhile.
    for (name, pause) in [("1", "0.2"), ("2", "0.1"), ("3", "0")] {
        let script = format!("text=$(cat \"$0\"); sleep {pause}; echo \"$text {name}\" > \"$0\"");
        sandbox.run(&["add", "format", "--", "sh", "-c", &script]).expect(0, "Added");
    }
    for _ in 0..3 {
        sandbox.write("a.txt", "0").fire(&["PostToolBatch", "--edit", "a.txt"]);
        assert_eq!(sandbox.read("a.txt"), "0 1 2 3\n");
    }
}
