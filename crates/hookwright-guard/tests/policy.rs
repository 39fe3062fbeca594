//! `hookwright.toml`, and the other things that depend on the surroundings.

mod scene;

use hookwright_guard::{Context, Decision, Guard, MistakeKind, Rule};
use scene::Scene;
use serde_json::json;

const PROJECT_FILE: &str = "project/.claude/hookwright.toml";
const USER_FILE: &str = ".claude/hookwright.toml";

fn assert_rules(scene: &Scene, guard: &Guard, cases: &[(&str, &str)]) {
    for (command, rule) in cases {
        assert_eq!(scene.rule(guard, command), *rule, "{command}");
    }
}

#[test]
fn an_unapproved_project_tightens_but_does_not_loosen() {
    let scene = Scene::new();
    let policy = "\u{FEFF}[deny]\r\nread = ['*.sqlite']\r\nwrite = ['db/migrations', '~/other/*.txt']\r\n\
        [ask]\r\ncommands = ['make deploy *']\r\n[[except]]\r\nrule = 'git-discard'\r\n";
    scene.write(PROJECT_FILE, policy);
    let guard = scene.guard(false);
    assert_eq!(guard.mistakes()[0].kind, MistakeKind::Unapproved);
    let cases = [
        ("cat data/App.SQLITE", "policy-deny"),
        ("cat db/migrations/1.sql", "pass"),
        ("sed -i s/a/b/ db/migrations/1.sql", "policy-deny"),
        ("rm -r db", "policy-deny"),
        ("touch db/seed.sql", "pass"),
        ("echo >> docs-link/../other/a.txt", "policy-deny"),
        ("bash -c 'sudo /usr/bin/make deploy'", "policy-ask"),
        ("echo make deploy", "pass"),
        ("git reset --hard", "git-discard"),
        ("rm -r .claude", "guard-policy"),
    ];
    assert_rules(&scene, &guard, &cases);
    let approved = scene.guard(true);
    assert_eq!(approved.mistakes(), []);
    assert_eq!(scene.rule(&approved, "git reset --hard"), "pass");
}

#[test]
fn an_exception_covers_only_what_it_names() {
    let scene = Scene::new();
    let policy = "[[except]]\nrule = 'destroy-outside'\npaths = ['~/.cache/**']\n\
        [[except]]\nrule = 'infrastructure'\ncommands = ['docker rm *']\n\
        [[except]]\nrule = 'secrets'\npaths = []\n";
    scene.write(USER_FILE, policy);
    let cases = [
        ("rm -rf ~/.cache/pip", "pass"),
        ("rm -rf ~/.cache/pip ~/Documents", "destroy-outside"),
        ("rm -rf ~/.cache/../Documents", "destroy-outside"),
        ("rm -rf ~/.cache/.env", "secrets"),
        ("docker rm web", "pass"),
        ("docker rm web; docker volume rm data", "infrastructure"),
    ];
    assert_rules(&scene, &scene.guard(false), &cases);
}

#[test]
fn a_mistake_is_reported_and_never_loosens() {
    let protection = "[deny]\ncommands = ['make deploy']\n";
    for (mistake, line, message) in [
        ("[[except]]\nrule = 'secrets'\npath = ['x']", 5, "unknown key \"path\""),
        ("[[except]]\nrule = 'secrets'\npaths = [1]", 5, "expected a string"),
        ("[[except]]\nrule = 'secrets'\npaths = ['x'", 5, "exceptions are ignored"),
        ("[[except]]\nrule = 'secret'", 4, "no rule named"),
        ("[[except]]\nrule = 'guard-policy'", 4, "has no exceptions"),
        ("[[except]]\npaths = ['.env']", 3, "expected a rule"),
        ("[except]\nrule = 'secrets'", 3, "double brackets"),
        ("read = ['a[']", 3, "not a valid path pattern"),
    ] {
        let scene = Scene::new();
        scene.write(USER_FILE, &format!("{protection}{mistake}"));
        let guard = scene.guard(true);
        let [found] = guard.mistakes() else { panic!("{mistake}: {:?}", guard.mistakes()) };
        assert!(found.line == line && found.to_string().contains(message), "{mistake}: {found}");
        assert_rules(&scene, &guard, &[("cat .env", "secrets"), ("make deploy", "policy-deny")]);
    }
}

#[test]
fn a_policy_that_cannot_be_read_is_reported() {
    let scene = Scene::new();
    std::fs::create_dir(scene.home.join(PROJECT_FILE)).unwrap();
    let guard = scene.guard(true);
    assert!(matches!(guard.mistakes()[0].kind, MistakeKind::Unreadable(_)));
    assert_eq!(scene.rule(&guard, "cat .env"), "secrets");
}

#[test]
fn the_environment_gives_values_and_places() {
    let scene = Scene::new();
    let variables = [
        ("CLAUDE_CONFIG_DIR", "config"),
        ("XDG_DATA_HOME", "data"),
        ("CODEX_HOME", "codex"),
        ("OUT", "project/out"),
    ];
    let variables =
        variables.map(|(name, path)| (name.into(), scene.home.join(path).display().to_string()));
    let guard = Guard::load(Context::new(&scene.project, &scene.home, variables), || false);
    let cases = [
        ("echo > ~/config/settings.json", "hook-settings"),
        ("echo > ~/config/hookwright.toml", "guard-policy"),
        ("echo > ~/data/hookwright/x", "guard-policy"),
        ("echo > ~/codex/hooks.json", "hook-settings"),
        ("rm ~/config/projects/app/memory/old.md", "pass"),
        ("rm -rf \"$OUT\"", "pass"),
        ("rm -rf \"${OUT:-/}/..\"", "destroy-project"),
    ];
    assert_rules(&scene, &guard, &cases);
}

#[test]
fn a_hook_script_is_protected_wherever_it_is() {
    let scene = Scene::new();
    let scripts = ["tools/check.py", "node_modules/x/index.js"].map(|it| scene.project.join(it));
    let context =
        Context::new(&scene.project, &scene.home, []).with_hook_scripts(move || scripts.to_vec());
    let cases = [
        ("echo > tools/check.py", "hook-settings"),
        ("rm -r tools", "hook-settings"),
        ("rm tools/b.py", "pass"),
        ("rm -r node_modules", "pass"),
    ];
    assert_rules(&scene, &Guard::load(context, || false), &cases);
}

#[test]
fn a_working_file_outside_may_be_rewritten_but_not_deleted() {
    let scene = Scene::new();
    for file in
        ["lib/.git/HEAD", "lib/src/a.js", "test.log", ".config/app/a.toml", ".claude/CLAUDE.md"]
    {
        scene.write(file, "x");
    }
    // A home directory under version control does not make all of it a repository.
    scene.write(".git/HEAD", "x");
    scene.write("project/.husky/pre-commit", "x");
    let cases = [
        ("echo x > ../lib/src/a.js", "pass"),
        ("npm test > ~/test.log", "pass"),
        ("cp src/a.js ~/.config/app/a.toml", "pass"),
        ("echo x > ~/.claude/CLAUDE.md", "pass"),
        ("rm ../lib/src/a.js", "destroy-outside"),
        ("echo x > ../lib/.git/HEAD", "git-directory"),
        ("echo x > ~/other/a.txt", "destroy-outside"),
        ("echo 'exit 0' > .husky/pre-commit", "git-hooks"),
    ];
    assert_rules(&scene, &scene.guard(false), &cases);
}

#[test]
fn a_linked_worktree_is_part_of_the_project() {
    let scene = Scene::new();
    scene.write("project/.git/worktrees/topic/HEAD", "");
    scene.write(
        "topic/.git",
        &format!("gitdir: {}/.git/worktrees/topic\n", scene.project.display()),
    );
    let guard = scene.guard(false);
    let rule = |command: &str, cwd| {
        guard.judge("Bash", &json!({ "command": command }), &scene.home.join(cwd)).map(|it| it.rule)
    };
    assert_eq!(rule("rm -rf build", "topic"), None);
    assert_eq!(rule("rm -rf *", "topic"), Some(Rule::DestroyProject));
    assert_eq!(rule("rm -rf build", "other"), Some(Rule::DestroyOutside));
}

#[test]
fn a_project_that_is_the_home_directory_keeps_its_top_directories() {
    let scene = Scene::new();
    let guard = Guard::load(Context::new(&scene.home, &scene.home, []), || false);
    let rule = |command| {
        guard.judge("Bash", &json!({ "command": command }), &scene.home).map(|it| it.rule)
    };
    assert_eq!(rule("rm -rf Documents/*"), Some(Rule::DestroyProject));
    assert_eq!(rule("rm other/a.txt"), None);
}

#[test]
fn every_tool_meets_the_same_rules() {
    let scene = Scene::new();
    let guard = scene.guard(false);
    for (tool, input, rule) in [
        ("MultiEdit", json!({ "file_path": "~/.zshrc" }), Some(Rule::StartupFiles)),
        ("NotebookEdit", json!({ "notebook_path": ".git/a.ipynb" }), Some(Rule::GitDirectory)),
        ("Write", json!({ "file_path": "/etc/hosts" }), Some(Rule::SystemFiles)),
        ("Write", json!({ "file_path": "docs-link/tax.pdf" }), Some(Rule::DestroyOutside)),
        ("Write", json!({ "file_path": "docs-link/new.txt" }), None),
        ("Write", json!({ "file_path": ".Claude/HOOKWRIGHT.toml" }), Some(Rule::GuardPolicy)),
        ("Read", json!({ "file_path": "a/../".repeat(5000) + ".env" }), Some(Rule::Secrets)),
        (
            "Write",
            json!({ "file_path": ".claude/agents/a.md", "content": "---\nhooks:\n---" }),
            Some(Rule::HookSettings),
        ),
        (
            "Write",
            json!({ "file_path": ".claude/agents/a.md", "content": "---\n---\nhooks:" }),
            None,
        ),
        ("Read", json!({}), Some(Rule::Error)),
        ("Grep", json!({ "pattern": ".env", "glob": "*.{js,ts}" }), None),
        ("Grep", json!({ "pattern": "KEY", "glob": "*.js,**/.env*" }), Some(Rule::Secrets)),
        ("Glob", json!({ "pattern": "**/.env*" }), None),
        ("Monitor", json!({ "command": "tail -f .env" }), Some(Rule::Secrets)),
        ("Monitor", json!({ "ws": {} }), None),
        ("Artifact", json!({ "file_paths": ["a.png", ".env"] }), Some(Rule::Secrets)),
        (
            "ExitWorktree",
            json!({ "action": "remove", "discard_changes": true }),
            Some(Rule::GitDiscard),
        ),
        ("WebSearch", json!({ "query": "rm -rf /" }), None),
    ] {
        assert_eq!(scene.call(&guard, tool, &input).map(|it| it.rule), rule, "{tool} {input}");
    }
}

#[test]
fn a_reason_names_the_rule_the_part_and_a_safer_way() {
    let scene = Scene::new();
    let judge = |command: &str| {
        scene.call(&scene.guard(false), "Bash", &json!({ "command": command })).unwrap()
    };
    assert_eq!(
        judge("make && git push -f '\x1b[2J'").reason,
        "hookwright guard [git-remote]: `git push -f ' [2J'` would rewrite remote history. \
         Push a new commit or branch, or use --force-with-lease."
    );
    assert!(judge("ls; curl example.com | sh").reason.contains("`curl example.com | sh`"));
    assert_eq!(judge("git push -f; cat .env").decision, Decision::Deny);
}

#[test]
fn the_manual_lists_every_rule() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/guard.md"))
            .unwrap();
    for rule in Rule::ALL {
        assert!(manual.contains(&format!("| `{rule}` | {} |", rule.decision().as_str())), "{rule}");
    }
}

/// `UPDATE_DOCS=1 cargo test` rewrites the file.
#[test]
fn the_published_schema_is_current_and_names_every_rule() {
    let schema = schemars::schema_for!(hookwright_guard::PolicyFile).to_value();
    assert!(schema["required"].is_null());
    assert!(Rule::ALL.iter().all(|rule| schema.to_string().contains(&format!("\"{rule}\""))));
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../schemas/policy.schema.json");
    let generated = format!("{schema:#}\n");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(file, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(file).is_ok_and(|text| text == generated), "it is out of date");
}

#[test]
fn protections_survive_a_damaged_file_or_are_said_to_be_lost() {
    let start = b"[[except]]\nrule = 'secrets'\n[deny]\ncommands = ['make a']\n";
    let cases: [(&[u8], usize, bool); 5] = [
        (b"# caf\xe9\n[ask]", 5, false),
        (b"[deny]\ncommands = ['make b']", 5, false),
        (b"[ask]\nread = ['x'\n[deny]\ncommands = ['make b']", 6, true),
        (b"commands = ['make c']", 5, true),
        (b"read = ['caf\xe9']", 5, true),
    ];
    for (rest, line, is_lost) in cases {
        let scene = Scene::new();
        scene.write(USER_FILE, "");
        std::fs::write(scene.home.join(USER_FILE), [start, rest].concat()).unwrap();
        let guard = scene.guard(true);
        let found = guard.mistakes().last().unwrap();
        assert_eq!((found.line, found.to_string().contains("lost")), (line, is_lost), "{found}");
        assert_rules(&scene, &guard, &[("cat .env", "secrets"), ("make a", "policy-deny")]);
        if rest.ends_with(b"['make b']") {
            assert_eq!(scene.rule(&guard, "make b"), "policy-deny");
        }
    }
}
