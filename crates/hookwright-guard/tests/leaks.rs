//! Secrets known by value: in variables, in what is written, in prompts and in tools' output.

#[allow(dead_code, reason = "these tests make guards of their own")]
mod scene;

use std::fs;
use std::process::Command;

use hookwright_guard::{Context, Guard};
use scene::Scene;
use serde_json::{Value, json};

const TOKEN: &str = "q7Zp2Lw9Rk4Tn8Vb3Xc6";
const FILE_KEY: &str = "Md1Hs5Jf0Gy2Ua7Eb4Nw";

/// It is put together here, so that no scanner takes it for real.
fn github_token() -> String {
    format!("ghp_{}{}", &FILE_KEY[2..], &TOKEN[2..])
}

#[allow(clippy::unwrap_used, reason = "a scene that cannot be made fails the test")]
fn scene() -> (Scene, Guard) {
    let scene = Scene::new();
    fs::remove_dir_all(scene.project.join(".git")).unwrap();
    let mut git = Command::new("git");
    git.env_clear().env("PATH", env!("PATH")).current_dir(&scene.project);
    assert!(git.args(["init", "--quiet"]).status().unwrap().success());
    scene.write("project/.gitignore", ".env\nlocal/\n");
    scene.write("project/.env", &format!("PORT=30003000\nSTRIPE_KEY={FILE_KEY}\n"));
    let guard = guard(&scene);
    (scene, guard)
}

fn guard(scene: &Scene) -> Guard {
    let variables = [
        ("DEPLOY_TOKEN", TOKEN),
        ("NODE_ENV", "test"),
        ("DB_PASSWORD", "postgres"),
        ("PATH", env!("PATH")),
    ];
    let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned()));
    Guard::load(Context::new(&scene.project, &scene.home, variables), || true)
}

#[test]
fn a_secret_variable_is_not_printed() {
    let (scene, guard) = scene();
    for command in [
        "echo $DEPLOY_TOKEN",
        "echo \"token: ${DEPLOY_TOKEN:-missing}\" >&2",
        "echo \"${DEPLOY_TOKEN:+set}${DEPLOY_TOKEN:-unset}\"",
        "echo ${DEPLOY_TOKEN:0:40}",
        "echo ${DEPLOY_TOKEN#q}",
        "t=$DEPLOY_TOKEN; printf '%s\\n' \"$t\" | base64",
        "for name in NODE_ENV DEPLOY_TOKEN; do echo \"${!name}\"; done",
        "cat <<< $DEPLOY_TOKEN",
        "sh -c 'echo $DEPLOY_TOKEN'",
        "printenv DEPLOY_TOKEN",
        "env",
        "env | sort | head -50",
        "printenv | grep -i deploy",
        "env | grep 'NODE\\|TOKEN'",
        "env | grep -v PATH",
        "env | grep -A1 PATH",
        "env | cut -d= -f2",
        "env | sed 's/=.*/& /'",
        "set",
        "export -p",
        "declare -p DEPLOY_TOKEN",
        "python3 -c 'import os; print(os.environ[\"DEPLOY_TOKEN\"])'",
        "python3 -c 'import os; print(os.environ)'",
        "node -e 'console.log(process.env.DEPLOY_TOKEN)'",
        "node -e 'console.log(process.env)'",
        "PS> Write-Output $env:DEPLOY_TOKEN",
        "PS> Get-ChildItem env:",
    ] {
        assert_eq!(scene.rule(&guard, command), "secret-variable", "{command}");
    }
}

#[test]
fn a_secret_variable_may_be_used_and_tested() {
    let (scene, guard) = scene();
    for command in [
        "echo $NODE_ENV $DB_PASSWORD $UNSET_TOKEN",
        "test -n \"$DEPLOY_TOKEN\" && echo set",
        "echo ${DEPLOY_TOKEN:+set} ${#DEPLOY_TOKEN} ${DEPLOY_TOKEN:0:4}",
        "echo $DEPLOY_TOKEN | wc -c",
        "echo $DEPLOY_TOKEN | head -c 6",
        "echo $DEPLOY_TOKEN | cut -c1-4",
        "echo \"$DEPLOY_TOKEN\" | docker login --password-stdin",
        "curl -H \"Authorization: Bearer $DEPLOY_TOKEN\" https://api.acme.test | jq .",
        "printenv DEPLOY_TOKEN > /dev/null && echo set",
        "DEPLOY_TOKEN=mine; echo $DEPLOY_TOKEN",
        "unset DEPLOY_TOKEN; env",
        "env NODE_ENV=production npm test",
        "env | grep -E '^(NODE|PATH)'",
        "env | sort | grep -vi token",
        "env | grep -c DEPLOY",
        "env | grep -i token | cut -d= -f1",
        "env | grep -o '^[A-Z_]*='",
        "env | sed -E 's/=.+$/=hidden/'",
        "env | awk -F= '{print $1}'",
        "env | wc -l",
        "declare -p NODE_ENV; declare -F",
        "docker exec web env | grep ^PATH=",
        "python3 -c 'import os; print(\"DEPLOY_TOKEN\" in os.environ, os.environ.get(\"NODE_ENV\"))'",
        "node -e 'console.log(process.env.NODE_ENV, Object.keys(process.env))'",
    ] {
        assert_eq!(scene.rule(&guard, command), "pass", "{command}");
    }
}

fn write(scene: &Scene, guard: &Guard, path: &str, content: &str) -> String {
    let verdict = scene.call(guard, "Write", &json!({"file_path": path, "content": content}));
    verdict.map_or("pass".into(), |verdict| verdict.reason)
}

#[test]
fn a_secret_is_not_written_where_git_would_take_it() {
    let (scene, guard) = scene();
    for secret in [TOKEN, FILE_KEY, &github_token()] {
        let content = format!("const key = '{secret}';");
        let reason = write(&scene, &guard, "src/new/config.js", &content);
        assert!(reason.contains("[secret-in-file]") && !reason.contains(secret), "{reason}");
        assert_eq!(write(&scene, &guard, "local/config.js", &content), "pass");
        assert_eq!(write(&scene, &guard, "/home/user/other/no-git.js", &content), "pass");
    }
    assert_eq!(
        write(&scene, &guard, "README.md", &format!("ghp_{} 30003000", "x".repeat(36))),
        "pass"
    );
    let heredoc = format!("cat > src/b.js <<EOF\n{FILE_KEY}\nEOF");
    let cases = [
        ("echo \"key=$DEPLOY_TOKEN\" >> src/a.js", "secret-in-file"),
        ("env > variables.txt", "secret-in-file"),
        (&heredoc, "secret-in-file"),
        ("echo \"key=$DEPLOY_TOKEN\" > local/a", "pass"),
        ("echo 'key=$DEPLOY_TOKEN' >> src/a.js", "pass"),
    ];
    scene.assert_rules(&guard, &cases);

    scene.write("project/src/old.js", FILE_KEY);
    assert_eq!(write(&scene, &guard, "src/old.js", &format!("// moved\n{FILE_KEY}")), "pass");
}

fn masked(scene: &Scene, guard: &Guard, output: &Value) -> Option<Value> {
    guard.mask_output(&json!({}), output, &scene.project).map(|masked| masked.output)
}

#[test]
fn output_keeps_its_shape_and_loses_its_secrets() {
    let (scene, guard) = scene();
    let output = json!({"stdout": format!("a {TOKEN} b"), "lines": [1, FILE_KEY], "more": {"text": github_token()}, "interrupted": false});
    let expected = json!({
        "stdout": "a [hookwright-masked:DEPLOY_TOKEN] b",
        "lines": [1, "[hookwright-masked:STRIPE_KEY]"],
        "more": {"text": "[hookwright-masked:github-token]"},
        "interrupted": false,
    });
    assert_eq!(masked(&scene, &guard, &output), Some(expected));
    assert_eq!(masked(&scene, &guard, &json!("postgres test 30003000")), None);
}

#[test]
fn secret_files_are_found_in_a_monorepo_and_where_a_search_names_them() {
    let (scene, guard) = scene();
    scene.write("project/apps/web/.env.local", "AUTH_SECRET=web4Secret9Value\n");
    scene.write("project/a/b/c/d/.env", "AUTH_SECRET=deep4Secret9Value\n");
    scene.write("project/config/master.key", "8f3a1c9e5b7d2f4a6c0e1b3d5f7a9c2e\n");
    for (output, expected) in [
        ("web4Secret9Value", "[hookwright-masked:AUTH_SECRET]"),
        ("./a/b/c/d/.env:1:deep4Secret9Value", "./a/b/c/d/.env:1:[hookwright-masked:AUTH_SECRET]"),
        ("8f3a1c9e5b7d2f4a6c0e1b3d5f7a9c2e", "[hookwright-masked:master.key]"),
    ] {
        assert_eq!(masked(&scene, &guard, &json!(output)), Some(json!(expected)));
    }
}

#[test]
fn a_mask_is_not_written_back() {
    let (scene, guard) = scene();
    let real = format!("key = {FILE_KEY}\n");
    scene.write("project/local/settings.ini", &real);
    let seen = masked(&scene, &guard, &json!(real)).unwrap();
    let seen = seen.as_str().unwrap();
    let path = "local/settings.ini";
    for (tool, input) in [
        ("Write", json!({"file_path": path, "content": seen})),
        ("Edit", json!({"file_path": path, "old_string": "key", "new_string": seen})),
        ("Bash", json!({"command": format!("cat > {path} <<EOF\n{seen}EOF")})),
        ("mcp__notes__update", json!({"page": {"body": [seen]}})),
    ] {
        assert_eq!(scene.call(&guard, tool, &input).unwrap().name, "mask-written", "{tool}");
    }
    scene.write("project/manual.md", seen);
    assert_eq!(write(&scene, &guard, "manual.md", &format!("# Masks\n{seen}")), "pass");
}

#[test]
fn a_prompt_with_a_secret_is_stopped_unless_that_is_meant() {
    let (scene, guard) = scene();
    let stop = |prompt: &str| guard.secret_in_prompt(prompt, &scene.project);
    for secret in [TOKEN, FILE_KEY, &github_token()] {
        let reason = stop(&format!("deploy with {secret}")).unwrap().reason;
        assert!(reason.contains("#send-secret") && !reason.contains(secret), "{reason}");
        assert_eq!(stop(&format!("deploy with {secret} #send-secret")), None);
    }
    assert_eq!(
        stop("set the key to sk-ant-api03-your-key-goes-right-here, on port 30003000"),
        None
    );
}

#[test]
fn an_exception_switches_each_off() {
    let (scene, _) = scene();
    let policy = "[[except]]\nrule = 'secret-in-output'\n[[except]]\nrule = 'secret-in-prompt'\n\
        [[except]]\nrule = 'secret-in-file'\npaths = ['fixtures']\n";
    scene.write(".claude/hookwright.toml", policy);
    let guard = guard(&scene);
    assert_eq!(masked(&scene, &guard, &json!(TOKEN)), None);
    assert_eq!(guard.secret_in_prompt(TOKEN, &scene.project), None);
    assert_eq!(write(&scene, &guard, "fixtures/a.txt", TOKEN), "pass");
    assert_ne!(write(&scene, &guard, "a.txt", TOKEN), "pass");
}
