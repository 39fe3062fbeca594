//! Which files a command is found to run.

#![expect(clippy::unwrap_used)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use hookwright_engine::Context;
use hookwright_engine::trust::scripts::{Finder, Found, Language, Usage};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

struct Project {
    root: PathBuf,
    _directory: tempfile::TempDir,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap().join("project");
        fs::create_dir_all(root.join(".git")).unwrap();
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        Self { root, _directory: directory }
    }

    fn finder(&self) -> Finder {
        Finder::new(&Context::new(&self.root, [("HOME", self.root.join("home"))]))
    }

    fn names(&self, found: &Found) -> String {
        let name =
            |path: &Path| path.strip_prefix(&self.root).unwrap_or(path).display().to_string();
        let mut names = Vec::from_iter(found.scripts.iter().map(|script| name(&script.path)));
        names.sort();
        names.join(" ")
    }

    fn runs(&self, command: &str) -> String {
        self.names(&self.finder().command(command, None))
    }
}

#[test]
fn a_command_names_its_script_in_many_ways() {
    let project = Project::with(&[]);
    for (command, expected) in [
        (r#""$CLAUDE_PROJECT_DIR"/h/a.sh --log h/log.txt >>h/out.log"#, "h/a.sh"),
        ("${CLAUDE_PROJECT_DIR:-.}/h/a.sh", "h/a.sh"),
        ("~/a.sh; $HOME/b.sh", "home/a.sh home/b.sh"),
        ("cd h && ./a.sh", "h/a.sh"),
        ("(cd h); ./a.sh", "a.sh"),
        (r#"bash "$(git rev-parse --show-toplevel 2>/dev/null || pwd)/h/a.sh""#, "h/a.sh"),
        ("timeout 5 env A=1 nice -n 1 python3 -u h/a.py other.py", "h/a.py"),
        ("uv run --with rich h/a.py", "h/a.py"),
        ("uv run --project h python a.py", "a.py"),
        ("npx -y tsx@4 h/a.ts", "h/a.ts"),
        ("bun run h/a.ts; bun h/b.ts; deno run -A h/c.ts", "h/a.ts h/b.ts h/c.ts"),
        ("bash -euo pipefail -c 'node \"$1\"' _ h/a.js", "h/a.js"),
        (".venv/bin/python h/a.py", ".venv/bin/python h/a.py"),
        ("D=h; R='uv run'; $R $D/a.py", "h/a.py"),
        (r#""$(command -v python3 || command -v python)" h/a.py"#, "h/a.py"),
        (r#""$PYTHON" h/a.py"#, "h/a.py"),
        (
            "cat a.sh | sh; sh <b.sh; eval \"$(cat c.sh)\"; sh -c \"$(<d.sh)\"",
            "a.sh b.sh c.sh d.sh",
        ),
        ("x=$(./a.sh); [ -x b.sh ] && . ./b.sh", "a.sh b.sh"),
        ("jq -f a.jq data.json", "a.jq"),
        ("hookwright hook gate -- ./check.sh", "check.sh"),
        ("hookwright hook context --command ls --command './check.sh | head'", "check.sh"),
        ("cat notes.md; tee -a log.sh; ruff check a.py; npx prettier --write a.js", ""),
        ("cd h; hookwright hook gate -- './my check.sh'", "my check.sh"),
        ("node --check a.js; ruby -c a.rb; php -l a.php; ruby3.3 b.rb", "b.rb"),
        ("$UNSET/a.sh; bash \"$1\"; python3 -c 'print(1)' a.py; bash -n a.sh", ""),
    ] {
        assert_eq!(project.runs(command), expected, "{command}");
    }
}

#[test]
fn any_program_that_plainly_runs_a_file_is_an_interpreter() {
    let files = "X.java x.jar a.cs a.dart a.jl a.main.kts a.groovy a.clj a.py a.zig a.R a.log \
                 t/t.csproj t/P.cs t/obj/G.cs .claude/hooks/a.js .claude/hooks/state";
    let mut files = Vec::from_iter(files.split_whitespace().map(|name| (name, "")));
    files.push((".claude/hooks/check", "#!/usr/bin/env guile"));
    let project = Project::with(&files);
    for (command, expected) in [
        ("java -Xmx1g X.java a.jl", "X.java"),
        ("java -jar x.jar X.java", "x.jar"),
        ("java -cp x.jar X.java", "X.java x.jar"),
        ("dotnet run a.cs; dart run a.dart; zig run a.zig", "a.cs a.dart a.zig"),
        ("dotnet run --project t -- a.cs", "t/P.cs t/t.csproj"),
        ("dotnet run --project t/t.csproj; cd t; dotnet run", "t/P.cs t/t.csproj"),
        ("julia --check-bounds=no a.jl; kotlin a.main.kts", "a.jl a.main.kts"),
        ("groovy a.groovy; bb -f a.clj; $R a.R", "a.R a.clj a.groovy"),
        ("python3.exe a.py", "a.py"),
        ("coverage run a.py; qjs .claude/hooks/a.js", ".claude/hooks/a.js a.py"),
        ("guile .claude/hooks/check", ".claude/hooks/check"),
        ("julia missing.jl; record a.log .claude/hooks/state; pmd X.java; vulture a.py", ""),
        ("dart format a.dart; dart analyze a.dart; dotnet format a.cs; ktlint a.main.kts", ""),
        ("clj-kondo --lint a.clj; julia -e 'tidy()' a.jl; cat a.jl; cp x.jar y; git add a.R", ""),
        ("prettier -w .claude/hooks/a.js; chmod +x .claude/hooks/check; [ -f a.jl ]", ""),
    ] {
        assert_eq!(project.runs(command), expected, "{command}");
    }
}

#[test]
fn powershell_is_followed() {
    let project = Project::with(&[("my h/a.ps1", ""), ("b.py", "")]);
    for command in [
        r#"pwsh -NoProfile -File "$CLAUDE_PROJECT_DIR/my h"/a.ps1 b.ps1"#,
        r#"powershell.exe -ExecutionPolicy Bypass -f 'my h\a.ps1'"#,
        "pwsh 'my h/a.ps1'",
        r#"pwsh -c '& "$env:CLAUDE_PROJECT_DIR\my h\a.ps1" -Log b.ps1 2>&1'"#,
        r#"pwsh -Command 'if ($x) { . "${env:CLAUDE_PROJECT_DIR}/my h/a.ps1" }'"#,
        r#"pwsh -Command '$input | &"$($Env:CLAUDE_PROJECT_DIR)/my h/a.ps1"'"#,
        r#"powershell "Set-Location 'my h'; ./a.ps1""#,
    ] {
        assert_eq!(project.runs(command), "my h/a.ps1", "{command}");
    }
    let reads = r#"pwsh -c "Get-Content 'my h/a.ps1' | python b.py; Test-Path 'my h/a.ps1'""#;
    assert_eq!(project.runs(reads), "b.py");
}

#[test]
fn what_find_runs_is_followed() {
    let project = Project::with(&[("h/a.sh", ""), ("h/d/b.sh", ""), ("h/log", "")]);
    for (command, expected) in [
        (r"find h -name '*.sh' -exec sh {} \;", "h/a.sh h/d/b.sh"),
        (r#"find "$CLAUDE_PROJECT_DIR"/h/d -type f -exec {} ';'"#, "h/d/b.sh"),
        (r"find h ! -name log -exec bash {} +", "h/a.sh h/d/b.sh h/log"),
        (r"find h -exec ./c.sh {} +", "c.sh"),
        (r"find h -name '*.sh' -exec wc {} +; find h", ""),
    ] {
        assert_eq!(project.runs(command), expected, "{command}");
    }
}

#[test]
fn the_exec_form_fills_only_placeholders() {
    let project = Project::with(&[]);
    let runs = |args: [&str; 1]| {
        project.names(&project.finder().command("node", Some(&args.map(str::to_owned))))
    };
    assert_eq!(runs(["${CLAUDE_PROJECT_DIR}/a b.js"]), "a b.js");
    assert_eq!(runs(["$HOME/a.js"]), "$HOME/a.js");
}

#[test]
fn a_script_has_its_use_and_language() {
    let project = Project::with(&[("a", "#!/usr/bin/env -S uv run --script\n")]);
    let found = project.finder().command("./a; bash $CLAUDE_PROJECT_DIR/b.py", None);
    let facts = found.named().map(|it| (it.usage.clone(), it.language, it.exists, it.is_relative));
    assert_eq!(
        Vec::from_iter(facts),
        [
            (Usage::Executed, Language::Python, true, true),
            (Usage::Interpreted("bash".into()), Language::Shell, false, false)
        ]
    );
}

#[test]
fn what_a_shell_script_sources_is_followed() {
    for line in [
        r#". "$(dirname "$0")/lib.sh""#,
        r#"source "${BASH_SOURCE%/*}/lib.sh""#,
        r#"source "${0%/*}/../h/lib.sh""#,
        r#"D="$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" &>/dev/null && pwd -P)"; . "$D/lib.sh""#,
        r#"readonly D=$(dirname "$(readlink -f "$0")"); . $D/lib.sh"#,
        r#"cd "`dirname $0`" || exit; . ./lib.sh"#,
        r#"main() { . "$D/lib.sh"; }; D=$CLAUDE_PROJECT_DIR/h; main"#,
        r#"for f in "$(dirname "$0")"/l*.sh; do . "$f"; done"#,
    ] {
        let lib = ("h/lib.sh", "python3 $CLAUDE_PROJECT_DIR/b.py; . $CLAUDE_PROJECT_DIR/h/a.sh");
        let project = Project::with(&[("h/a.sh", line), lib]);
        assert_eq!(project.runs("h/a.sh"), "b.py h/a.sh h/lib.sh", "{line}");
    }
}

#[test]
fn a_launcher_leads_to_the_script_that_it_is_given() {
    let project = Project::with(&[
        ("run.sh", r#"name=$1; shift; bash "$(dirname "$0")/$name"; exec "$@""#),
        ("run.js", ""),
        ("hooks/c.js", ""),
        ("src/data.js", ""),
        ("hooks/d.sh", r#"find_home; . "$FOUND/lib.sh"; . "$FOUND/none.sh""#),
        ("hooks/lib.sh", ""),
    ]);
    assert_eq!(project.runs("./run.sh a.sh python3 b.py"), "a.sh b.py run.sh");
    assert_eq!(project.runs("sh run.sh a.sh; sh run.sh b.sh"), "a.sh b.sh run.sh");
    let many = project.runs("for n in 0 1 2 3 4 5 6 7 8 9; do ./run.sh $n.sh; done");
    assert_eq!(many, "0.sh 1.sh 2.sh 3.sh 4.sh 5.sh 6.sh 7.sh 8.sh 9.sh run.sh");
    assert_eq!(project.runs("node run.js hooks/c.js src/data.js"), "hooks/c.js run.js");
    assert_eq!(project.runs("hooks/d.sh"), "hooks/d.sh hooks/lib.sh");
}

#[test]
fn python_imports_are_followed() {
    let main = "import os, one as o\nfrom pkg import (\n  two,  # x\n  name,\n)\ntry: import four\n\
                sys.path.insert(0, str(Path(__file__).parent.parent / 'lib'))\nimport five";
    let project = Project::with(&[
        ("h/a.py", main),
        ("h/one.py", "open('data.py')"),
        ("h/data.py", ""),
        ("h/four.py", ""),
        ("h/pkg/__init__.py", ""),
        ("h/pkg/two.py", "from . import three"),
        ("h/pkg/three.py", "import one"),
        ("lib/five.py", ""),
    ]);
    let all = "h/a.py h/four.py h/one.py h/pkg/__init__.py h/pkg/three.py h/pkg/two.py lib/five.py";
    assert_eq!(project.runs("python3 h/a.py"), all);
    assert_eq!(project.runs("cd h; python3 -m one"), "h/one.py");
    assert_eq!(project.runs("PYTHONPATH=lib python3 - <<'END'\nimport five\nEND"), "lib/five.py");
}

#[test]
fn javascript_imports_are_followed() {
    let main = "import {a} from './one.js'; import 'fs'; require(\"../lib\"); require('./c.json')";
    let project = Project::with(&[
        ("h/a.ts", main),
        ("h/one.ts", "await import(`./two.mjs`)"),
        ("h/two.mjs", ""),
        ("h/c.json", "{}"),
        ("lib/index.js", ""),
    ]);
    assert_eq!(project.runs("tsx h/a.ts"), "h/a.ts h/one.ts h/two.mjs lib/index.js");
    assert_eq!(project.runs("node -r ./lib -e 1"), "lib/index.js");
}

#[test]
fn task_runners_lead_to_their_tasks() {
    let package = r#"{"scripts": {"lint": "node l.js && npm run lint", "other": "node o.js"}}"#;
    let project = Project::with(&[("package.json", package), ("Makefile", ""), ("a b.mk", "")]);
    assert_eq!(project.runs("make --file 'a b.mk'"), "a b.mk");
    assert_eq!(project.runs("npm run -s lint"), "l.js package.json");
    assert_eq!(project.runs("make check"), "Makefile");
}

#[test]
fn imports_are_looked_for_beside_the_target_of_a_link() {
    let project = Project::with(&[("real/a.py", "import b"), ("real/b.py", "")]);
    symlink("real/a.py", project.root.join("a.py")).unwrap();
    assert_eq!(project.runs("python3 a.py"), "a.py real/b.py");
}

#[test]
fn a_script_that_calls_itself_is_followed_to_an_end() {
    let project = Project::with(&[("a.sh", r#"cd d; "$0" "$1/x"; "$0" "$1/y""#)]);
    let found = project.finder().command("./a.sh", None);
    assert_eq!((project.names(&found).as_str(), found.is_cut_short), ("a.sh", false));
}

#[test]
fn endless_work_is_cut_short() {
    let project = Project::with(&[]);
    let loops = "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12) + "A=$A$A; " + &"done; ".repeat(12);
    assert!(project.finder().command(&loops, None).is_cut_short);
    let variables = String::from_iter((0..20_000).map(|index| format!("v{index}=1; a=1 b\n")));
    assert!(project.finder().command(&variables, None).is_cut_short);
    assert!(project.finder().command("A='eval $A'; eval \"$A\"", None).is_cut_short);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_command_panics(
        pieces in prop::collection::vec(
            prop::sample::select(vec![
                "uv ", "run ", "sh ", "-c ", "python ", "-m ", "npx ", "@", "é", ". ", "./a ", "$(", ")",
                "\"", "'", "${A%/*}", "$A ", "A=", "|", ";", "<", "cd ", "..", "env ", "-- ", "import .",
                "pwsh ", "dotnet ", "&", "$env:", ".ps1",
            ]),
            0..12,
        )
    ) {
        let finder = Finder::new(&Context::new("/nonexistent", [("HOME", "/nonexistent")]));
        let found = finder.command(&pieces.concat(), None);
        prop_assert!(found.scripts.iter().all(|script| script.path.is_absolute()));
    }
}
