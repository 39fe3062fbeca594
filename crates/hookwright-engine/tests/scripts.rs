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
    let facts = found
        .named()
        .map(|script| (script.usage.clone(), script.language, script.exists, script.is_relative));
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
fn variables_and_functions_are_followed_on_every_branch() {
    for (code, expected) in [
        (r#"if [ -z "$CI" ]; then S=t/a.sh; else S=t/b.sh; fi; bash "$S""#, "t/a.sh t/b.sh"),
        (r#"case $MODE in a) S=a ;; *) S=b ;; esac; bash "t/$S.sh""#, "t/a.sh t/b.sh"),
        (r#"run() { bash "$1"; }; run t/a.sh; run t/b.sh"#, "t/a.sh t/b.sh"),
        (r#"pick() { if x; then S=t/a.sh; return; fi; S=t/b.sh; }; pick; sh $S"#, "t/a.sh t/b.sh"),
        (
            r#"pick() { echo hi >&2; if [ $A ]; then echo t/a.sh; else echo t/b.sh; fi; }; sh "$(pick)""#,
            "t/a.sh t/b.sh",
        ),
        (r#"for s in t/a.sh t/b.sh; do [ -x $s ] && break; done; $s"#, "t/a.sh t/b.sh"),
        (r#"all=(t/a.sh t/b.sh); for s in "${all[@]}"; do sh "$s"; done"#, "t/a.sh t/b.sh"),
        (r#"run=(uv run --quiet); "${run[@]}" t/c.py"#, "t/c.py"),
        (
            r#"main() { sh t/a.sh; }; sh -c 'main() { :; }'; S=t/b.sh; trap 'sh $S' EXIT"#,
            "t/a.sh t/b.sh",
        ),
        (r#"find t -name '*.sh' | sort | while read -r f; do sh "$f"; done"#, "t/a.sh t/b.sh"),
        (r#"ls t/*.sh | xargs -n 1 bash"#, "t/a.sh t/b.sh"),
        (r#"for n in a b; do S=t/$n.sh; [ -f $S ] && break; done; sh $S"#, "t/a.sh t/b.sh"),
        (
            r#"x && D=t || D=u; y && N=b || N=a; [ -f $D/$N.sh ] && sh "$D/$N.sh""#,
            "t/a.sh t/b.sh u/a.sh u/b.sh",
        ),
        (r#"declare -A by=([x]=t/a.sh [y]=t/b.sh); sh "${by[$key]}""#, "t/a.sh t/b.sh"),
        (r#"if x; then r() { sh t/$1; }; else r() { sh u/$1; }; fi; r a.sh"#, "t/a.sh u/a.sh"),
        (r#"again() { again; sh t/a.sh; }; again"#, "t/a.sh"),
        (r#"source <(cat t/a.sh); bash <(cat t/b.sh)"#, "t/a.sh t/b.sh"),
    ] {
        let scripts = [("t/a.sh", ""), ("t/b.sh", ""), ("t/c.py", ""), ("h/other.sh", "")];
        let project = Project::with(&[&scripts[..], &[("h/main.sh", code)]].concat());
        assert_eq!(project.runs("bash h/main.sh"), format!("h/main.sh {expected}"), "{code}");
    }
}

#[test]
fn what_python_and_javascript_start_is_followed() {
    for (main, code, expected) in [
        (
            "h/m.py",
            "src = Path(__file__).parent.parent / 'src'\nsys.path.insert(0, str(src))\nimport pkg.a",
            "src/pkg/a.py src/rules.py",
        ),
        (
            "h/m.py",
            "root = os.environ['CLAUDE_PROJECT_DIR']\nsys.path.append(root + '/src')\nimport rules",
            "src/rules.py",
        ),
        (
            "h/m.py",
            "subprocess.run(['bash', Path(__file__).parents[1] / 't' / 'a.sh', x])",
            "t/a.sh",
        ),
        ("h/m.py", "subprocess.run(['git'] + words); os.system(f'ruff check {file}')", ""),
        ("h/m.js", "execSync(`sh ${process.env.CLAUDE_PROJECT_DIR}/t/a.sh`)", "t/a.sh"),
        ("h/m.js", "require(path.join(__dirname, '..', 't', 'b'))", "t/b.js"),
        (
            "h/m.ps1",
            "& \"$PSScriptRoot\\..\\t\\c.ps1\"; . (Join-Path $PSScriptRoot '../t/d.ps1')",
            "t/c.ps1 t/d.ps1",
        ),
    ] {
        let others = ["h/other.sh", "src/rules.py", "t/a.sh", "t/b.js", "t/c.ps1", "t/d.ps1"];
        let mut files = others.map(|name| (name, "")).to_vec();
        files.extend([(main, code), ("src/pkg/a.py", "import rules")]);
        let project = Project::with(&files);
        assert_eq!(project.runs(main), format!("{main} {expected}").trim(), "{code}");
    }
}

#[test]
fn what_cannot_be_followed_covers_the_code_in_the_hooks_own_directory() {
    for (main, code) in [
        ("h/m.sh", r#"bash "$1""#),
        ("h/m.sh", r#"eval "$(jq -r .command)""#),
        ("h/m.sh", r#". "$(dirname "$0")/checks/$(jq -r .name).sh""#),
        ("h/m.sh", r#"decode | python3"#),
        ("h/m.js", "spawnSync('bash', [process.argv[2]])"),
        ("h/m.js", "await import(name)"),
        ("h/m.py", "importlib.import_module(name)"),
        ("h/m.py", "def run(words):\n    subprocess.run(words)"),
        ("h/m.rb", "require_relative 'lib'"),
    ] {
        let data =
            ["h/calls.log", "h/state.json", "h/notes.md", "h/stamp", "h/node_modules/x/i.js"];
        let mut files = data.map(|name| (name, "x")).to_vec();
        files.extend([(main, code), ("h/checks/a.sh", "sh lib/b.sh"), ("h/bare", "#!/bin/sh")]);
        files.extend([("lib/b.sh", ""), ("src/app.js", "")]);
        let project = Project::with(&files);
        let found = project.finder().command(&format!("{main} \"$X\""), None);
        assert_eq!(
            project.names(&found),
            format!("h/bare h/checks/a.sh {main} lib/b.sh"),
            "{code}"
        );
        let [unfollowed] = found.unfollowed.as_slice() else { panic!("{code}") };
        assert_eq!(unfollowed.directory, project.root.join("h"), "{code}");
        assert_eq!(unfollowed.named_in, Some(project.root.join(main)), "{code}");
        assert!(!unfollowed.what.is_empty(), "{code}");
        let loaded = project.finder().only_loaded().command(&format!("{main} \"$X\""), None);
        assert_eq!(project.names(&loaded), main, "{code}");
    }
}

#[test]
fn a_hook_at_the_root_does_not_cover_the_whole_project() {
    let files = ["b.sh", "src/app.js", ".claude/hooks/c.sh"].map(|name| (name, ""));
    let project = Project::with(&[&files[..], &[("a.sh", r#"sh "$X""#)]].concat());
    assert_eq!(project.runs("sh a.sh"), ".claude/hooks/c.sh a.sh b.sh");
    assert_eq!(project.runs(r#"sh "$X""#), ".claude/hooks/c.sh");
}

#[test]
fn what_is_plainly_not_the_projects_code_covers_nothing() {
    for code in [
        r#". "$NVM_DIR/nvm.sh"; "$VIRTUAL_ENV/bin/ruff" check "$1"; $SUDO env ls"#,
        r#"never_called() { "$@"; }; jq -r .file | xargs npx prettier --write"#,
        r#"t=$(mktemp); echo ls >"$t"; sh "$t""#,
    ] {
        let project = Project::with(&[("h/m.sh", code), ("h/other.sh", "")]);
        assert_eq!(project.runs("h/m.sh"), "h/m.sh", "{code}");
    }
}

#[test]
fn libraries_that_source_each_other_are_followed_to_an_end() {
    let names: Vec<_> = (0..15).map(|number| format!("l{number}.sh")).collect();
    let sources: String = names.iter().map(|name| format!(". ./{name}\n")).collect();
    let text = format!("[ -n \"$LOADED\" ] && return\n{sources}");
    let project = Project::with(&Vec::from_iter(names.iter().map(|name| (&**name, &*text))));
    let found = project.finder().command("sh l0.sh", None);
    assert_eq!((found.scripts.len(), found.is_cut_short), (15, false));
}

#[test]
fn a_finder_that_remembers_a_script_still_notices_arguments_and_edits() {
    let project = Project::with(&[("run.sh", r#"sh "$1""#), ("fixed.sh", "sh a.sh")]);
    // A file that has only just been written is never remembered.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let finder = project.finder();
    let runs = |command| project.names(&finder.command(command, None));
    assert_eq!([runs("sh run.sh a.sh"), runs("sh run.sh b.sh")], ["a.sh run.sh", "b.sh run.sh"]);
    assert_eq!([runs("sh fixed.sh 1"), runs("sh fixed.sh 2")], ["a.sh fixed.sh"; 2]);
    fs::write(project.root.join("fixed.sh"), "sh other.sh").unwrap();
    assert_eq!(runs("sh fixed.sh 3"), "fixed.sh other.sh");
}

#[test]
fn code_that_a_command_names_indirectly_is_found() {
    let pyproject = "[project.scripts]\nhook = \"pkg.cli:main\"";
    let plain = [
        "t/a.sh",
        "t/b.js",
        "t/c.py",
        "t/d.rb",
        "k/src/pkg/cli.py",
        "k/src/main.rs",
        "k/main.go",
        "k/lib/m.js",
        "k/Cargo.toml",
        "src/q.ts",
    ];
    let mut files = plain.map(|name| (name, "")).to_vec();
    files.extend([
        ("k/pyproject.toml", pyproject),
        ("k/package.json", r#"{"main": "lib/m"}"#),
        ("h/run.js", "spawnSync('sh', [process.argv[2]])"),
        ("r/a.rb", "require_relative '../t/d'"),
    ]);
    let project = Project::with(&files);
    for (command, expected) in [
        ("node h/run.js t/a.sh", "h/run.js t/a.sh"),
        ("uv run --project k hook", "k/src/pkg/cli.py"),
        ("cargo run -q --manifest-path k/Cargo.toml; cargo test", "k/src/main.rs"),
        ("go run ./k; go run example.com/tool@latest", "k/main.go"),
        ("node -e 'require(\"./k\"); import(\"@/q\")'", "k/lib/m.js src/q.ts"),
        ("docker run --rm image sh t/a.sh; pgrep node", "t/a.sh"),
        ("BASH_ENV=t/a.sh bash -c ls; NODE_OPTIONS='-r ./t/b' node -e 1", "t/a.sh t/b.js"),
        ("\"$PYTHON\" -m t.c", "t/c.py"),
        ("run-parts k/lib", "k/lib/m.js"),
        ("ruby r/a.rb", "r/a.rb t/d.rb"),
    ] {
        assert_eq!(project.runs(command), expected, "{command}");
    }
}

#[test]
fn recipes_are_followed() {
    let makefile = "PY = python3\nlint: setup\n\t@$(PY) a.py\nsetup:\n\t./b.sh\nother:\n\t./c.sh\n";
    let scripts = ["a.py", "b.sh", "c.sh", "d.sh"].map(|name| (name, ""));
    let justfile = "tool := \"d.sh\"\nlint file:\n  sh {{ tool }} {{file}}\nother:\n  ./c.sh\n";
    let project =
        Project::with(&[&scripts[..], &[("Makefile", makefile), ("justfile", justfile)]].concat());
    assert_eq!(project.runs("make lint"), "Makefile a.py b.sh");
    assert_eq!(project.runs("just lint"), "d.sh justfile");
}

#[test]
fn endless_work_is_cut_short() {
    let project = Project::with(&[]);
    let loops = "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12) + "A=$A$A; " + &"done; ".repeat(12);
    assert!(project.finder().command(&loops, None).is_cut_short);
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
