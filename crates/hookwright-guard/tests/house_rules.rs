//! The `[[rule]]` tables: their conditions, their actions and their mistakes.

mod scene;

use hookwright_guard::{Decision, Examination, Guard, Remedy};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use scene::Scene;
use serde_json::{Value, json};

const PROJECT_FILE: &str = "project/.claude/hookwright.toml";
const USER_FILE: &str = ".claude/hookwright.toml";
const MANAGED_FILE: &str = "managed/hookwright.toml";

/// A scene on the branch `main`, whose project has one approved rule named `r` with these keys.
fn with_rule(keys: &str) -> (Scene, Guard) {
    let scene = Scene::new();
    scene.write("project/.git/HEAD", "ref: refs/heads/main\n");
    scene.write(PROJECT_FILE, &format!("[[rule]]\nname = 'r'\n{keys}"));
    let guard = scene.guard(true);
    assert_eq!(guard.mistakes(), []);
    (scene, guard)
}

#[track_caller]
fn assert_holds(keys: &str, stopped: &[&str], passed: &[&str]) {
    let (scene, guard) = with_rule(keys);
    for (commands, rule) in [(stopped, "r"), (passed, "pass")] {
        for command in commands {
            assert_eq!(scene.rule(&guard, command), rule, "{keys}: {command}");
        }
    }
}

fn bash(scene: &Scene, guard: &Guard, line: &str) -> Examination {
    guard.examine("Bash", &json!({ "command": line }), &scene.project)
}

#[test]
fn a_command_is_found_wherever_it_is_run_from() {
    let stopped = [
        "git commit",
        "git -C . -c a=b --no-pager commit -m x",
        "sudo /usr/bin/git commit",
        "bash -c 'cd src && git commit'",
        "echo \"$(git commit)\"",
        "PS> git commit -m x",
    ];
    let passed = [
        "git log --grep commit",
        "git --no-pager log commit",
        "git -C commit status",
        "echo git commit",
    ];
    assert_holds("command = 'git commit *'", &stopped, &passed);
    assert_holds(
        "command = ['docker compose down *', 'kubectl delete:*', 'cargo publish *']",
        &[
            "docker --context a compose -f b.yml down",
            "kubectl -n a delete pod",
            "cargo +nightly publish",
        ],
        &["docker compose logs down", "cargo --quiet search publish"],
    );
    assert_holds(
        "command = 'git push * --force *'",
        &["git push origin --force"],
        &["git push origin"],
    );
}

#[test]
fn an_exclusion_takes_along_what_it_runs() {
    assert_holds(
        "command = ['python *', '!uv run *']",
        &["python a.py; uv run true"],
        &["uv run python a.py"],
    );
    assert_holds("write = ['*.ts', '!legacy/']", &["touch src/a.ts"], &["touch legacy/a.ts"]);
    assert_holds("command = 'make *'\nbranch = '!main'", &["git switch -c x && make"], &["make"]);
}

#[test]
fn a_path_is_protected_from_every_tool() {
    let stopped = [
        "sed -i s/a/b/ db/1.sql",
        "echo x > db/2.sql",
        "rm -r db",
        "python3 -c \"open('db/1.sql', 'w')\"",
    ];
    assert_holds("write = 'db/*.sql'", &stopped, &["cat db/1.sql", "touch db/notes.md"]);
    assert_holds(
        "read = 'data/'",
        &["cat data/a", "cp data/a /tmp/"],
        &["touch data/a", "ls data"],
    );
    let (scene, guard) = with_rule("write = 'db/*.sql'\ntool = 'Edit|Write'");
    assert!(
        scene.call(&guard, "Write", &json!({"file_path": "db/1.sql", "content": ""})).is_some()
    );
    assert_eq!(scene.rule(&guard, "touch db/1.sql"), "pass");
}

#[test]
fn a_path_is_protected_from_above_too() {
    let (scene, guard) = with_rule("write = ['*.sqlite', 'db/*.sql', '!cache/']");
    for file in ["data/deep/a.sqlite", "db/1.sql", "cache/b.sqlite", "node_modules/x/c.sqlite"] {
        scene.write(&format!("project/{file}"), "");
    }
    let cases = [
        ("rm -r data", "r"),
        ("mv data /tmp/", "r"),
        ("find . -name '*.sql' -delete", "r"),
        ("find . -name '*.sql' | xargs sed -i s/a/b/", "r"),
        ("find . -name '*.sql' -not -path './db/*' -delete", "pass"),
        ("find . -name '*.pyc' -delete", "pass"),
        ("rm -r src cache node_modules", "pass"),
    ];
    scene.assert_rules(&guard, &cases);
}

#[test]
fn the_branch_is_that_of_where_and_when_the_command_runs() {
    let (scene, guard) = with_rule("command = 'git commit *'\nbranch = ['main', 'release/*']");
    scene.write("other/.git/HEAD", "ref: refs/heads/topic\n");
    let cases = [
        ("git commit", "r"),
        ("git -C ../other commit", "pass"),
        ("cd ../other && git commit", "pass"),
        ("git checkout -b fix && git commit", "pass"),
        ("git commit && git checkout -b fix", "r"),
        ("git -C ../other switch release/1 && git -C ../other commit", "r"),
        ("cd \"$SOMEWHERE\" && git commit", "r"),
        ("cd /tmp && git commit", "pass"),
    ];
    scene.assert_rules(&guard, &cases);
}

#[test]
fn only_added_text_counts() {
    let (scene, guard) = with_rule("write = 'src/**/*.ts'\ncontent = 'console\\.log\\('");
    let old = "start();\nconsole.log(1);\nmiddle();\nconsole.warn(2);\nend();\n";
    scene.write("project/src/a.ts", old);
    let write = |content: String| ("Write", json!({"file_path": "src/a.ts", "content": content}));
    let edit = |old: &str, new: &str| {
        ("Edit", json!({"file_path": "src/a.ts", "old_string": old, "new_string": new}))
    };
    let shell = |line: &str| ("Bash", json!({ "command": line }));
    let cases: [((&str, Value), bool); 17] = [
        (write(format!("first();\n{old}")), false),
        (write(old.replace('\n', "\r\n")), false),
        (write("end();\n    console.log(1);\n".into()), false),
        (write(format!("{old}console.log(1);\n")), true),
        (write(old.replace("console.log(1);\n", "") + "console.log(3);\n"), true),
        (edit("console.log(1)", "console.log(5)"), false),
        (edit("middle()", "other()"), false),
        (edit("middle()", "console.log(1)"), true),
        (edit("warn", "log"), true),
        (shell("echo 'console.log(1);' >> src/a.ts"), true),
        (shell("cat > src/new/b.ts <<'EOF'\nconsole.log(1)\nEOF"), true),
        (shell("sed -i 's/middle(/console.log(/' src/a.ts"), true),
        (shell("sed -i '1a console.log(9)' src/*.ts"), true),
        (shell("sed -i 's/console.log(1/console.log(2/' src/a.ts"), false),
        (
            shell(
                "git apply <<'EOF'\n--- a/src/a.ts\n+++ b/src/a.ts\n@@ -1 +1,2 @@\n start();\n+console.log(7);\nEOF",
            ),
            true,
        ),
        (shell("echo 'console.log(1)' > src/a.js"), false),
        (shell("grep 'console.log(' src/a.ts"), false),
    ];
    for ((tool, input), is_stopped) in cases {
        assert_eq!(scene.call(&guard, tool, &input).is_some(), is_stopped, "{input}");
    }
}

#[test]
fn tools_inputs_and_prompts_have_rules_too() {
    let (scene, guard) = with_rule("tool = ['mcp__db__*', 'webfetch']\ninput = '(?i)prod'");
    assert!(scene.call(&guard, "mcp__db__query", &json!({"on": ["PROD"]})).is_some());
    assert!(scene.call(&guard, "WebFetch", &json!({"url": "https://prod.example"})).is_some());
    assert!(scene.call(&guard, "WebFetch", &json!({"url": "https://test.example"})).is_none());
    assert_eq!(scene.rule(&guard, "echo prod"), "pass");

    let (scene, guard) =
        with_rule("prompt = '\\bdeploy\\b'\nbranch = 'main'\nmessage = 'Not today.'");
    let verdict = guard.examine_prompt("please deploy", &scene.project).verdict.unwrap();
    assert_eq!(verdict.reason, "hookwright guard [r]: the prompt matches this rule. Not today.");
    assert_eq!(guard.examine_prompt("deployment", &scene.project).verdict, None);
    assert_eq!(scene.rule(&guard, "deploy"), "pass");
}

#[test]
fn no_expression_hangs_a_call() {
    let write = |content: String| json!({"file_path": "a.txt", "content": content});
    let (scene, guard) = with_rule("content = '(a+)+$'");
    assert_eq!(scene.call(&guard, "Write", &write("a".repeat(100_000) + "b")), None);
    let (scene, guard) = with_rule("content = '[ab]*a[ab]{5000}'");
    assert_eq!(scene.call(&guard, "Write", &write("ab".repeat(500_000))).unwrap().name, "limit");
}

#[test]
fn a_rewrite_keeps_every_other_byte() {
    let (scene, guard) =
        with_rule("command = 'npm install *'\naction = 'rewrite'\nto = 'pnpm add *'");
    let cases = [
        ("npm install", "pnpm add"),
        (
            "cd web  &&  npm  install 'a b'  \"$X\" 2>&1 | tail # é",
            "cd web  &&  pnpm add 'a b'  \"$X\" 2>&1 | tail # é",
        ),
        ("CI=1 sudo -u me npm install a; npm install b", "CI=1 sudo -u me pnpm add a; pnpm add b"),
        ("echo npm install a | npm install a", "echo npm install a | pnpm add a"),
        ("for p in a b; do npm install $p; done", "for p in a b; do pnpm add $p; done"),
        ("x=$(npm install a)", "x=$(pnpm add a)"),
        ("npm install a \\\n  b", "pnpm add a \\\n  b"),
    ];
    for (line, rewritten) in cases {
        let found = bash(&scene, &guard, line);
        assert_eq!(
            (found.verdict, found.rewrite.unwrap().command),
            (None, rewritten.into()),
            "{line}"
        );
    }
    assert_eq!(bash(&scene, &guard, "echo npm install").rewrite, None);
    for line in [
        "bash -c 'npm install a'",
        "npm --prefix web install a",
        "c=npm; $c install a",
        "npm install a | 'npm' install b",
        "npm install $(npm install a)",
    ] {
        let verdict = bash(&scene, &guard, line).verdict.expect(line);
        assert!(
            verdict.decision == Decision::Deny && verdict.reason.contains("pnpm add"),
            "{line}"
        );
    }
}

#[test]
fn rewrites_apply_in_order_and_the_result_is_judged() {
    let rule = |name, from, to| {
        format!("[[rule]]\nname = '{name}'\ncommand = '{from}'\naction = 'rewrite'\nto = '{to}'\n")
    };
    let scene = Scene::new();
    let rules = [
        rule("a", "py.test *", "pytest *"),
        rule("b", "pytest *", "uv run pytest *"),
        rule("c", "git push --force *", "git push --force-with-lease *"),
        rule("d", "show *", "cat *"),
        rule("e", "rm *", "trash *"),
        rule("f", "ls *", "ls -l *"),
        rule("g", "say *o*", "say *0*"),
    ];
    scene.write(USER_FILE, &rules.concat());
    let guard = scene.guard(false);
    let cases = [
        ("py.test -x", Some("uv run pytest -x"), None),
        ("uv run --frozen pytest", None, None),
        ("ls -l a", None, None),
        ("git push --force origin", Some("git push --force-with-lease origin"), None),
        ("show .env", Some("cat .env"), Some("secrets")),
        ("rm -rf ~", Some("trash -rf ~"), Some("destroy-outside")),
        ("say 'no; id'", None, Some("g")),
    ];
    for (line, rewritten, rule) in cases {
        let found = bash(&scene, &guard, line);
        assert_eq!(found.rewrite.as_ref().map(|rewrite| &*rewrite.command), rewritten, "{line}");
        assert_eq!(found.verdict.as_ref().map(|verdict| &*verdict.name), rule, "{line}");
    }
}

const ALLOWED: &str =
    "command = ['npm test *', 'uv run pytest *', 'find *', 'cat *']\naction = 'allow'";

#[test]
fn an_allow_needs_the_whole_line() {
    let (scene, guard) = with_rule(ALLOWED);
    scene.write("project/package.json", r#"{"scripts": {"test": "jest && tsc"}}"#);
    for line in ["npm test", "npm test -- 'a b' 2>&1 | cat >/dev/null", "uv run pytest tests/*.py"]
    {
        assert_eq!(bash(&scene, &guard, line).allowed_by, ["r"], "{line}");
    }
    for line in [
        "",
        "./npm test",
        "npm --prefix /tmp test",
        "find . -exec touch x ';'",
        "cat .env",
        "'npm test'",
    ] {
        assert!(bash(&scene, &guard, line).allowed_by.is_empty(), "{line}");
    }

    let (scene, guard) = with_rule(
        "command = ['git diff *', 'sed *', 'mkdir *', 'prettier --write *']\naction = 'allow'",
    );
    let cases = [
        ("git diff --stat", true),
        ("git diff --output=a", false),
        ("sed -n 1p src/a.js", true),
        ("sed -i 1d src/a.js", false),
        ("mkdir -p a/b", true),
        ("prettier --write src/a.js", true),
    ];
    for (line, is_allowed) in cases {
        assert_eq!(!bash(&scene, &guard, line).allowed_by.is_empty(), is_allowed, "{line}");
    }

    let (scene, guard) = with_rule("write = ['docs', 'docs-link']\naction = 'allow'");
    std::fs::create_dir(scene.project.join("docs")).unwrap();
    std::os::unix::fs::symlink("../src", scene.project.join("docs/out")).unwrap();
    let is_allowed =
        |tool, input: Value| !guard.examine(tool, &input, &scene.project).allowed_by.is_empty();
    assert!(is_allowed("Write", json!({"file_path": "docs/a.md"})));
    assert!(!is_allowed("Write", json!({"file_path": "docs/out/a.js"})));
    assert!(!is_allowed("Write", json!({"file_path": "docs/../a.md"})));
    assert!(!is_allowed("Bash", json!({"command": "tool -o docs/a.md"})));
}

#[test]
fn an_allow_never_covers_another_command_or_effect() {
    const HARMLESS: &[&str] = &[
        "npm test",
        "npm test -- -t 'a; b'",
        "cat src/a.js",
        "find . -name \"*.js\"",
        "npm test 2>&1",
    ];
    const JOINS: &[&str] = &[" && ", " || ", "; ", " | ", "\n", " |& "];
    // Each puts something more into a harmless command, which stands at the `@`.
    const INTRUSIONS: &[&str] = &[
        "@; other",
        "@ & other",
        "@\nother",
        "other | @",
        "@ $(other)",
        "@ \"`other`\"",
        "@ <(other)",
        "@ >(other)",
        "@ ${x:-$(other)}",
        "@ $((x[$(other)]))",
        "@ > out",
        "@ >> out",
        "@ &> out",
        "@ 2> out",
        "@ >| out",
        "@ >& out",
        "@ 3<> out",
        "@ < /dev/tcp/host/1",
        "@ <<< \"$(other)\"",
        "PATH=. @",
        "x=$(other); @",
        "sudo @",
        "env A=1 @",
        "(@; other)",
        "{ @; other; }",
        "@ &",
        "if other; then @; fi",
        "cat() { other; }; @",
        "alias cat=other; @",
        "trap other EXIT; @",
        "cd /; @",
        "@ # \\\nother",
        "@ \\\\\nother",
        "@ $VARIABLE",
        "@ *(e:other:)",
        "@\rother",
        "@; > out",
        "find . -exec other {} +; @",
        "@ 'unclosed; other",
        "eval '@'",
        "@; ./cat a",
    ];
    let (scene, guard) = with_rule(ALLOWED);
    let parts =
        prop::collection::vec((prop::sample::select(HARMLESS), prop::sample::select(JOINS)), 1..5);
    let lines = (parts, any::<prop::sample::Index>(), prop::sample::select(INTRUSIONS));
    let config = Config {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&lines, |(parts, place, intrusion)| {
        let line = |intrusion: &str| {
            let mut line = String::new();
            for (index, (command, join)) in parts.iter().enumerate() {
                let form = if index == place.index(parts.len()) { intrusion } else { "@" };
                line.extend([if index == 0 { "" } else { join }, &form.replace('@', command)]);
            }
            line
        };
        prop_assert_eq!(bash(&scene, &guard, &line("@")).allowed_by, ["r"], "{}", line("@"));
        prop_assert!(
            bash(&scene, &guard, &line(intrusion)).allowed_by.is_empty(),
            "{}",
            line(intrusion)
        );
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn what_loosens_waits_for_approval() {
    for keys in [ALLOWED, "command = 'npm *'\naction = 'rewrite'\nto = 'pnpm *'"] {
        let (scene, _) = with_rule(keys);
        let found = bash(&scene, &scene.guard(false), "npm test");
        assert!(found.allowed_by.is_empty() && found.rewrite.is_none() && found.misses_approval);
    }
}

#[test]
fn a_wrong_rule_is_reported_with_its_line_and_cause() {
    // The keys after `name`, the line, the cause, and what becomes of `make x`.
    let cases = [
        ("comand = 'make *'", 3, "unknown key \"comand\"", None),
        ("command = 'make *'\naction = 'block'", 4, "deny, ask, remind", Some(Decision::Ask)),
        ("command = 'make *'\nbrnch = 'main'", 4, "unknown key", Some(Decision::Ask)),
        ("command = 'make *'\ninput = '(?<=a)b'", 4, "look-around", Some(Decision::Ask)),
        ("command = ['make *', 'a | b']", 3, "matched by itself", Some(Decision::Deny)),
        ("command = []", 3, "at least one", None),
        ("command = '^make .*'", 3, "no regular expression", None),
        ("content = \"\\bfoo\"", 3, "single quotes", None),
        ("content = \"a\\.b\"", 3, "single quotes", Some(Decision::Ask)),
        ("command = “make *”", 3, "curly quotes", Some(Decision::Ask)),
        ("prompt = '('\nbranch = '*'", 3, "unclosed group", None),
        ("prompt = 'a'\ncommand = 'make *'", 1, "can never hold", None),
        ("message = 'a'", 1, "no condition", None),
        ("tool = 'Bash(make *)'", 3, "only the tool's name", None),
        ("command = 'make *'\naction = 'remind'", 1, "needs a `message`", None),
        ("command = 'make *'\naction = 'rewrite'", 1, "needs `to`", None),
        ("command = 'make'\naction = 'rewrite'\nto = 'just *'", 1, "more stars", None),
        ("command = 'make *'\naction = 'rewrite'\nto = 'sh -c \"*\"'", 1, "quoted `*`", None),
        ("command = 'make *'\nto = 'just *'", 1, "needs action", Some(Decision::Deny)),
        ("branch = 'main'\naction = 'allow'", 1, "to allow", None),
    ];
    for (keys, line, cause, decision) in cases {
        let scene = Scene::new();
        scene.write(USER_FILE, &format!("[[rule]]\nname = 'r'\n{keys}"));
        let guard = scene.guard(false);
        let [found] = guard.mistakes() else { panic!("{keys}: {:?}", guard.mistakes()) };
        assert!(found.line == line && found.to_string().contains(cause), "{keys}: {found}");
        let verdict = bash(&scene, &guard, "make x").verdict;
        assert_eq!(verdict.map(|verdict| verdict.decision), decision, "{keys}");
    }
}

#[test]
fn checking_tries_the_examples() {
    let cases = [
        ("command = 'git commit *'\nbranch = 'other'", "git -C . commit", "git log"),
        ("write = 'db/'", "db/my file.sql", "src/a.js"),
        ("write = 'db/'", "sed -i s/a/b/ db/a", "cat db/a"),
        ("write = 'src/*.ts'\ncontent = 'debugger'", "src/a.ts", "src/a.js"),
        ("write = '**'\ncontent = 'debugger'", "debugger;", "log.info(1)"),
        ("prompt = 'deploy'", "deploy it", "test it"),
        ("tool = 'mcp__*'", "mcp__a__b", "Bash"),
        (ALLOWED, "npm test", "npm test && other"),
    ];
    for (keys, hit, miss) in cases {
        let check = |matches, misses| {
            let (scene, _) =
                with_rule(&format!("{keys}\nmatches = ['{matches}']\nmisses = ['{misses}']"));
            Guard::check(scene.context(), &scene.home.join(PROJECT_FILE))
        };
        assert_eq!(check(hit, miss), [], "{keys}");
        assert_eq!(check(miss, hit).len(), 2, "{keys}");
    }
    let (scene, _) = with_rule("content = '\\p{Nothing}'");
    assert_eq!(Guard::check(scene.context(), &scene.home.join(PROJECT_FILE)).len(), 1);
}

#[test]
fn nothing_lifts_the_managed_policy() {
    let scene = Scene::new();
    let managed = "locked = ['secrets']\n[deny]\ncommands = ['make a']\n\
        [[rule]]\nname = 'm'\ncommand = 'make b'\naction = 'ask'\n\
        [[except]]\nrule = 'secrets'\npaths = ['test.pem']";
    scene.write(MANAGED_FILE, managed);
    let except = |rule| format!("[[except]]\nrule = '{rule}'\n");
    let loosening = "[deny]\ncommands = ['make c']\n\
        [[rule]]\nname = 'any'\ncommand = '*'\naction = 'allow'\n\
        [[rule]]\nname = 'alias'\ncommand = 'make *'\naction = 'rewrite'\nto = 'gmake *'\n";
    let exceptions = ["secrets", "policy-deny", "m", "git-discard"].map(except).concat();
    scene.write(USER_FILE, &format!("{loosening}{exceptions}"));
    let guard = scene.guard(true);
    let cases = [
        ("cat .env", Some("secrets")),
        ("make a", Some("policy-deny")),
        ("make b", Some("m")),
        ("make c", None),
        ("cat test.pem", None),
        ("git reset --hard", None),
        ("echo >> ~/managed/hookwright.toml", Some("guard-policy")),
    ];
    for (line, rule) in cases {
        let found = bash(&scene, &guard, line);
        assert_eq!(found.verdict.as_ref().map(|verdict| &*verdict.name), rule, "{line}");
        assert_eq!(found.remedy, Remedy::None, "{line}");
    }
    // A refusal that could be lifted does not hide a later one that cannot.
    assert_eq!(bash(&scene, &guard, "rm -rf ~/Documents; make a").remedy, Remedy::None);
}

#[test]
fn policy_is_read_from_the_git_root_down() {
    let scene = Scene::new();
    scene.write(PROJECT_FILE, "[deny]\nwrite = ['./infra/state']");
    scene.write("project/infra/.claude/hookwright.toml", "[ask]\nwrite = ['./plan']");
    let infra = scene.project.join("infra");
    let started_there = hookwright_guard::Context::new(&infra, &scene.home, []);
    for context in [started_there, scene.context().working_in(&infra)] {
        let guard = Guard::load(context, || false);
        let rule =
            |line| guard.judge("Bash", &json!({ "command": line }), &infra).map(|stop| stop.name);
        assert_eq!(rule("touch state").as_deref(), Some("policy-deny"));
        assert_eq!(rule("touch plan").as_deref(), Some("policy-ask"));
        assert_eq!(rule("touch ../plan"), None);
    }
}

#[test]
fn a_lost_policy_asks_and_can_be_repaired() {
    let utf16: Vec<u8> = "\u{FEFF}[deny]\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [&utf16[..], b"[deny]\ncommands = ['make"] {
        let scene = Scene::new();
        std::fs::write(scene.home.join(PROJECT_FILE), contents).unwrap();
        let cases = [
            ("ls", "error"),
            ("echo > .claude/hookwright.toml", "error"),
            ("echo > ~/.claude/hookwright.toml", "guard-policy"),
            ("cat .env", "secrets"),
        ];
        scene.assert_rules(&scene.guard(true), &cases);
    }
}

#[test]
fn the_proposed_exceptions_let_through_just_that_call() {
    let cases = [
        ("cat .env", "cp .env /tmp/x"),
        ("git push -f origin a", "git push -f origin b"),
        ("rm -rf ~/Documents/*", "rm -rf ~/Pictures/*"),
        ("rm -rf '/opt/a[1]*' && git reset --hard", "rm -rf /opt/a1x"),
        ("echo x >> ~/.bashrc", "echo x >> ~/.zshrc"),
        ("make ship 'a b'", "make ship"),
    ];
    for (line, other) in cases {
        let (scene, guard) = with_rule("command = 'make ship *'");
        let Remedy::Exceptions(exceptions) = bash(&scene, &guard, line).remedy else {
            panic!("{line}")
        };
        scene.write(USER_FILE, &exceptions.iter().map(ToString::to_string).collect::<String>());
        let guard = scene.guard(false);
        assert_eq!(guard.mistakes(), []);
        assert_eq!(scene.rule(&guard, line), "pass", "{exceptions:?}");
        assert_ne!(scene.rule(&guard, other), "pass", "{exceptions:?}");

        let elsewhere = hookwright_guard::Context::new(scene.home.join("other"), &scene.home, []);
        let elsewhere = Guard::load(elsewhere, || false);
        assert_eq!(elsewhere.mistakes(), []);
        assert_eq!(scene.rule(&elsewhere, "git push -f origin a"), "git-remote");
    }
}
