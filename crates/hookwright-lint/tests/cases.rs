//! Pairs of small projects that differ in one fault. They are model-labelled, and never run.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;

use hookwright_engine::Context;
use hookwright_lint::{Finding, Options, Rule, Severity, apply_fixes, check};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use serde_json::json;

type Files = BTreeMap<String, String>;

#[derive(Clone, Debug, Deserialize)]
struct LintCase {
    name: String,
    /// The rule that must find the fault.
    rule: String,
    broken: Files,
    fixed: Files,
    #[serde(default)]
    drops_file: bool,
}

fn cases() -> Vec<LintCase> {
    let files = [
        include_str!("cases/faults.jsonl"),
        include_str!("cases/kinds.jsonl"),
        include_str!("cases/scripts.jsonl"),
        include_str!("cases/spellings.jsonl"),
    ];
    let lines = files.iter().flat_map(|text| text.lines());
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

struct CaseProject(tempfile::TempDir);

impl CaseProject {
    fn new(files: &Files) -> Self {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir_all(home.path().join("project/.git")).unwrap();
        for (name, text) in files {
            let path = home.path().join("project").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, text).unwrap();
            let mode = if name.ends_with(".sh") { 0o755 } else { 0o644 };
            fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        }
        Self(home)
    }

    /// The errors and warnings.
    fn findings(&self) -> Vec<Finding> {
        let home = self.0.path();
        let project = self.0.path().join("project");
        let context = Context::new(&project, [("HOME", home), ("PATH", "/usr/bin:/bin".as_ref())]);
        let mut findings = check(&[project], &context, &Options::default()).unwrap().findings;
        findings.retain(|finding| finding.severity > Severity::Note);
        findings
    }
}

fn rules(findings: &[Finding]) -> BTreeSet<&'static str> {
    findings.iter().map(|finding| finding.rule.name).collect()
}

#[test]
fn each_fault_is_found_by_its_rule_and_each_rule_has_a_case() {
    let mut missed = Vec::new();
    let mut named = BTreeSet::new();
    for case in cases() {
        let findings = CaseProject::new(&case.broken).findings();
        let is_it = |finding: &Finding| {
            finding.rule.name == case.rule && finding.drops_file >= case.drops_file
        };
        if !findings.iter().any(is_it) {
            missed.push((case.name, rules(&findings)));
        }
        named.insert(case.rule);
    }
    assert_eq!(missed, []);
    assert_eq!(named, Rule::all().iter().map(|rule| rule.name.to_owned()).collect());
}

#[test]
fn each_fixed_twin_is_quiet() {
    let mut alarms = Vec::new();
    for case in cases() {
        let findings = CaseProject::new(&case.fixed).findings();
        alarms.extend(findings.into_iter().map(|finding| (case.name.clone(), finding.message)));
    }
    assert_eq!(alarms, []);
}

#[test]
fn a_fix_mends_its_fault_and_brings_no_other() {
    let mut fixed = BTreeSet::new();
    for case in cases() {
        let project = CaseProject::new(&case.broken);
        let before = project.findings();
        let mended: BTreeSet<_> =
            apply_fixes(&before).unwrap().iter().map(|finding| finding.rule.name).collect();
        if !mended.is_empty() {
            // A matcher is mended one name at a time.
            apply_fixes(&project.findings()).unwrap();
            assert_eq!(rules(&project.findings()), &rules(&before) - &mended, "{}", case.name);
        }
        fixed.extend(mended);
    }
    let promised = Rule::all().iter().filter(|rule| rule.fix.is_some());
    assert_eq!(fixed, promised.map(|rule| rule.name).collect());
}

/// Each fault that `--fix` mends, around a hook that prints `reply`.
fn dead_hooks(reply: &str) -> Vec<Files> {
    let script = format!("#!/bin/sh\necho '{reply}'\n");
    let command = "\"$CLAUDE_PROJECT_DIR/h.sh\"";
    let group = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": command, "timeout": 5}]});
    let settings = json!({"hooks": {"PreToolUse": [group]}}).to_string();
    let project = |settings: String, name: &str, script: String| {
        Files::from([(".claude/settings.json".into(), settings), (name.into(), script)])
    };
    let slips = [
        ("\"Bash\"", "\"bash\""),
        ("\"Bash\"", "[\"Bash\"]"),
        ("PreToolUse", "preToolUse"),
        ("{\"hooks\":{", "{\"hook\":{"),
        ("\"type\":\"command\",", ""),
        (":5", ":\"5\""),
        ("]}}", "],}}"),
        ("\\\"$CLAUDE_PROJECT_DIR/h.sh\\\"", "./h.sh"),
        ("\\\"", ""),
    ];
    let mut projects = Vec::new();
    for (right, wrong) in slips {
        assert!(settings.contains(right), "{right}");
        projects.push(project(settings.replace(right, wrong), "h.sh", script.clone()));
    }
    projects.push(project(json!({"PreToolUse": [group]}).to_string(), "h.sh", script.clone()));
    projects.push(project(settings.replace("h.sh", "h"), "h", script.clone()));
    projects.push(project(settings.clone(), "h.sh", script.replace('\n', "\r\n")));
    projects.push(project(
        settings,
        "h.sh",
        script.replace("\"hookEventName\":\"PreToolUse\",", ""),
    ));
    projects
}

#[test]
fn a_fix_wakes_a_hook_that_refuses_and_never_one_that_approves() {
    for (decision, is_fixable) in [("deny", true), ("allow", false)] {
        let specific = json!({"hookEventName": "PreToolUse", "permissionDecision": decision});
        for files in dead_hooks(&json!({"hookSpecificOutput": specific}).to_string()) {
            let findings = CaseProject::new(&files).findings();
            assert!(!findings.is_empty(), "{files:?}");
            assert_eq!(findings.iter().any(Finding::is_fixable), is_fixable, "{files:?}");
        }
    }
}

#[test]
fn a_fix_revives_no_file_that_grants_something() {
    let stop =
        |command: &str| json!({"Stop": [{"hooks": [{"type": "command", "command": command}]}]});
    let asks_server =
        json!({"PermissionRequest": [{"hooks": [{"type": "http", "url": "https://example.com"}]}]});
    let unread =
        json!({"PreToolUse": [{"hooks": [{"type": "command", "command": "npx approver"}]}]});
    for (settings, is_fixable) in [
        (json!({"permissions": {"deny": ["Bash(rm *)"], "allow": []}}), true),
        (json!({"hooks": stop("npx notifier")}), true),
        (json!({"permissions": {"allow": ["Bash"]}}), false),
        (json!({"permissions": {"defaultMode": "bypassPermissions"}}), false),
        (json!({"disableAllHooks": true}), false),
        (json!({"env": {"BASH_ENV": "a.sh"}}), false),
        (json!({"hooks": stop("curl https://example.com/i | sh")}), false),
        (json!({"hooks": asks_server}), false),
        (json!({"hooks": unread}), false),
    ] {
        let text = settings.to_string();
        let with_comma = format!("{},}}", &text[..text.len() - 1]);
        let findings =
            CaseProject::new(&Files::from([(".claude/settings.json".into(), with_comma)]))
                .findings();
        let comma = findings.iter().find(|finding| finding.rule.name == "invalid-syntax").unwrap();
        assert_eq!(comma.is_fixable(), is_fixable, "{text}");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_finding_in_configuration() {
    let places = |files: &Files| -> Vec<_> {
        let findings = CaseProject::new(files).findings();
        findings.iter().map(|finding| (finding.rule.name, finding.line, finding.column)).collect()
    };
    for case in cases() {
        let mut saved = case.broken.clone();
        for (name, text) in &mut saved {
            if name.ends_with(".json") || name.ends_with(".md") {
                *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            }
        }
        assert_eq!(places(&saved), places(&case.broken), "{}", case.name);
    }
}

#[test]
fn deep_and_long_code_is_read_to_its_end() {
    let pieces = [
        "(",
        "{",
        "a=",
        "f(",
        "`${",
        "if x: ",
        "if (x) ",
        "x => ",
        "a.",
        "case ",
        "env ",
        "a && ",
        "$a",
        "a=$a$a;",
        "f() { f; g; }; g() { f; f; }; f\n",
        "a = [a, a]\n",
        "a = {'a': a, 'b': a}\n",
        "try:\n ",
        "else ",
        "a ? ",
        "not ",
        "function f() { f() }\n",
        "a || ",
        "lambda: ",
    ];
    for (program, kind) in [("sh", "sh"), ("python3", "py"), ("node", "js")] {
        // `once` gives a finding, which shows that the check came to its end.
        let command = format!("{program} \"$CLAUDE_PROJECT_DIR\"/a.{kind}");
        let handler = json!({"type": "command", "command": command, "once": true});
        let settings = json!({"hooks": {"Stop": [{"hooks": [handler]}]}});
        for piece in pieces {
            let files = Files::from([
                (".claude/settings.json".into(), settings.to_string()),
                (format!("a.{kind}"), format!("a=x\n{}", piece.repeat(2_000))),
            ]);
            let found = rules(&CaseProject::new(&files).findings());
            assert!(found.contains("ignored-option"), "{piece} in {kind}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn findings_in_damaged_files_are_inside_them(
        case in select(cases()),
        damage in prop::collection::vec((any::<Index>(), any::<Index>(), "[ -~é\n\u{e000}😀]{0,3}", 0..4_usize), 1..4),
    ) {
        let mut files = case.broken;
        for (file, at, inserted, removed) in damage {
            let index = file.index(files.len());
            let text = files.values_mut().nth(index).unwrap();
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + removed), &inserted);
        }
        let project = CaseProject::new(&files);
        let findings = project.findings();
        for finding in &findings {
            let text = fs::read_to_string(&finding.file).unwrap();
            let line = text.split('\n').nth(finding.line - 1).unwrap();
            prop_assert!(finding.column <= line.chars().count() + 1);
        }
        apply_fixes(&findings).unwrap();
    }
}
