//! The scripts that a project already has. None is ever executed.

mod scene;

use scene::Scene;
use serde_json::json;

fn scene() -> Scene {
    let scene = Scene::new();
    let scripts = json!({
        "clean": "rimraf build",
        "nuke": "rm -rf ~/Documents",
        "remove": "rm -rf",
        "db:reset": "prisma migrate reset",
        "fresh": "run-s clean db:reset",
        "pretest": "git checkout -- .",
        "test": "jest",
        "prerelease": "npm run clean",
        "release": "git push",
        "postinstall": "cp hooks/* .git/hooks",
        "dev": "export $(grep -v '^#' .env | xargs) && echo on $PORT && node src/a.js",
        "start": "source .env; echo on $PORT; node src/a.js",
        "build": "cp .env build/ && cd src && npm run build",
        "show": "cat .env | sort",
        "staging": "cp .env.staging .env",
        "key": "cat ~/.ssh/id_ed25519",
    });
    scene.write("project/package.json", &format!("\u{FEFF}{}", json!({ "scripts": scripts })));
    scene.write("project/api/package.json", r#"{"scripts": {"clean": "rm -rf ../.git"}}"#);
    scene.write("project/composer.json", r#"{"scripts": {"a": ["ls", "@php artisan db:wipe"]}}"#);
    scene.write("project/deno.json", r#"{"tasks": {"a": "git clean -fd"}}"#);
    scene
}

#[test]
fn a_script_is_judged_by_what_it_does() {
    let scene = scene();
    let cases = [
        ("npm run clean", "pass"),
        ("npm run missing", "pass"),
        ("npm install", "pass"),
        ("npm run nuke", "destroy-outside"),
        ("cd src && npm run -s nuke", "destroy-outside"),
        ("yarn nuke", "destroy-outside"),
        ("pnpm -w nuke", "destroy-outside"),
        ("bun run nuke", "destroy-outside"),
        ("node --run nuke", "destroy-outside"),
        ("pnpm fresh", "database"),
        ("npm test", "git-discard"),
        ("bun test", "pass"),
        ("composer a", "database"),
        ("deno task a", "git-discard"),
        ("ssh host npm run nuke", "pass"),
    ];
    scene.assert_rules(&scene.guard(false), &cases);
}

#[test]
fn options_choose_the_package_and_arguments_reach_the_script() {
    let scene = scene();
    let cases = [
        ("npm --prefix api run clean", "git-directory"),
        ("npm run clean -w api", "git-directory"),
        ("pnpm -C api clean", "git-directory"),
        ("pnpm --filter web nuke", "pass"),
        ("npm run remove -- build", "pass"),
        ("npm run remove -- ~", "destroy-outside"),
        ("npm run release", "pass"),
        ("npm run release -- --force", "git-remote"),
        ("yarn release --force", "git-remote"),
        ("npm run db:reset --dry-run", "database"),
    ];
    scene.assert_rules(&scene.guard(false), &cases);
}

#[test]
fn a_script_may_use_the_env_file_but_not_show_or_replace_it() {
    let scene = scene();
    let cases = [
        ("npm run dev", "pass"),
        ("npm start; echo $STATUS", "pass"),
        ("npm run build", "pass"),
        ("npm run show", "secrets"),
        ("npm run staging", "secrets"),
        ("npm run key", "secrets"),
        (r#"echo '{"scripts":{"a":"cp .env /tmp/e"}}' > package.json; npm run a"#, "secrets"),
    ];
    scene.assert_rules(&scene.guard(false), &cases);
}

#[test]
fn a_reason_names_the_script_and_an_exception_may_too() {
    let scene = scene();
    let verdict = scene.call(&scene.guard(false), "Bash", &json!({ "command": "npm run fresh" }));
    let reason = verdict.unwrap().reason;
    assert!(reason.contains("`prisma migrate reset` in the package script `db:reset`"), "{reason}");
    let policy = "[[except]]\nrule = 'database'\ncommands = ['npm run fresh']";
    scene.write(".claude/hookwright.toml", policy);
    let cases = [("npm run fresh", "pass"), ("npm run db:reset", "database")];
    scene.assert_rules(&scene.guard(false), &cases);
}
