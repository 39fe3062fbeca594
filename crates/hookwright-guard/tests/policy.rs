//! `hookwright.toml`, its schema and the manual's list of rules.

mod scene;

use hookwright_guard::{MistakeKind, Rule};
use scene::Scene;

const PROJECT_FILE: &str = "project/.claude/hookwright.toml";
const USER_FILE: &str = ".claude/hookwright.toml";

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
    scene.assert_rules(&guard, &cases);
    let approved = scene.guard(true);
    assert_eq!(approved.mistakes(), []);
    assert_eq!(scene.rule(&approved, "git reset --hard"), "pass");
}

#[test]
fn an_exception_covers_only_what_it_names() {
    let scene = Scene::new();
    let policy = "[[except]]\nrule = 'destroy-outside'\npaths = ['~/scratch/**']\n\
        [[except]]\nrule = 'infrastructure'\ncommands = ['docker rm *']\n\
        [[except]]\nrule = 'secrets'\npaths = []\n";
    scene.write(USER_FILE, policy);
    let cases = [
        ("rm -rf ~/scratch/pip", "pass"),
        ("rm -rf ~/scratch/pip ~/Documents", "destroy-outside"),
        ("rm -rf ~/scratch/../Documents", "destroy-outside"),
        ("rm -rf ~/scratch/.env", "secrets"),
        ("rm ~/scratch/one.txt", "pass"),
        ("docker rm web", "pass"),
        ("docker rm web; docker volume rm data", "infrastructure"),
    ];
    scene.assert_rules(&scene.guard(false), &cases);
}

#[test]
fn a_mistake_is_reported_and_never_loosens() {
    let protection = "[deny]\ncommands = ['make deploy']\n";
    for (mistake, line, message) in [
        ("[[except]]\nrule = 'secrets'\npath = ['x']", 5, "unknown key \"path\""),
        ("[[except]]\nrule = 'secrets'\npaths = [1]", 5, "expected a string"),
        ("[[except]]\nrule = 'secrets'\npaths = ['x'", 5, "exceptions are ignored"),
        ("[[except]]\nrule = 'secret'", 3, "no rule named"),
        ("[[except]]\nrule = 'guard-policy'", 4, "has no exceptions"),
        ("[[except]]\npaths = ['.env']", 3, "expected a rule"),
        ("[except]\nrule = 'secrets'", 3, "double brackets"),
        ("read = ['a[']", 3, "not a valid path pattern"),
        ("read = ['Read(data)']", 3, "without the tool's name"),
        (r"read = ['data\a.csv']", 3, "separated by /"),
        ("read = ['$DATA/a']", 3, "are filled in"),
        ("[ask]\ncommands = ['AWS_PROFILE=prod *']", 4, "without the variables"),
        ("[ask]\ncommands = ['curl * | sh']", 4, "matched by itself"),
    ] {
        let scene = Scene::new();
        scene.write(USER_FILE, &format!("{protection}{mistake}"));
        let guard = scene.guard(true);
        let [found] = guard.mistakes() else { panic!("{mistake}: {:?}", guard.mistakes()) };
        assert!(found.line == line && found.to_string().contains(message), "{mistake}: {found}");
        scene.assert_rules(&guard, &[("cat .env", "secrets"), ("make deploy", "policy-deny")]);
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
fn the_manual_lists_every_rule() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/guard.md"))
            .unwrap();
    for rule in Rule::ALL {
        let answer = if *rule == Rule::SecretInOutput { "mask" } else { rule.decision().as_str() };
        assert!(manual.contains(&format!("| `{rule}` | {answer} |")), "{rule}");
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
        scene.assert_rules(&guard, &[("cat .env", "secrets"), ("make a", "policy-deny")]);
        if rest.ends_with(b"['make b']") {
            assert_eq!(scene.rule(&guard, "make b"), "policy-deny");
        }
    }
}

#[test]
fn each_of_very_many_mistakes_has_its_line() {
    let scene = Scene::new();
    scene.write(USER_FILE, &format!("[deny]\nread = [\n{}]", "1,\n".repeat(100_000)));
    assert_eq!(scene.guard(false).mistakes().last().unwrap().line, 100_002);
}

#[test]
fn entries_match_as_people_type_them() {
    let entries = [
        ("read", "*.{csv,tsv}", "cat data/a.tsv"),
        ("read", " data/ ", "cat data/a"),
        ("read", "$CLAUDE_PROJECT_DIR/data", "cat data/a"),
        ("read", "${HOME}/other", "cat ~/other/a.txt"),
        ("read", "données/", "cat DONNÉES/a"),
        ("read", "./Секреты/*.txt", "cat секреты/a.txt"),
        ("read", "caf\u{e9}", "cat cafe\u{301}/a"),
        ("commands", "Bash(make ship *)", "make ship now"),
        ("commands", " make\u{a0}ship ", "make ship"),
        ("commands", r#"git commit -m "wip""#, "git commit -m 'wip'"),
        ("commands", r#"say "it's late""#, r#"say "it's late""#),
    ];
    for (key, entry, command) in entries {
        let scene = Scene::new();
        scene.write(PROJECT_FILE, &format!("[deny]\n{key} = [{}]", serde_json::json!(entry)));
        let guard = scene.guard(false);
        assert_eq!(guard.mistakes(), []);
        scene.assert_rules(&guard, &[(command, "policy-deny"), ("cat src/a", "pass")]);
    }
}

#[test]
fn a_link_to_a_missing_policy_is_a_mistake() {
    let scene = Scene::new();
    let file = scene.home.join(PROJECT_FILE);
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("gone.toml", file).unwrap();
    assert!(matches!(scene.guard(false).mistakes()[0].kind, MistakeKind::Unreadable(_)));
}

#[test]
fn a_subcommand_is_not_the_directory_of_its_name() {
    let scene = Scene::new();
    scene.write(PROJECT_FILE, "[deny]\nread = ['secrets', 'build']");
    scene.write("project/secrets/a", "");
    scene.write("project/build/a", "");
    let cases = [
        ("gcloud secrets list", "pass"),
        ("newtool secrets list", "pass"),
        ("npm run build", "pass"),
        ("cargo build --release", "pass"),
        ("newtool secrets", "policy-deny"),
        ("go run ./secrets", "policy-deny"),
    ];
    scene.assert_rules(&scene.guard(false), &cases);
}
