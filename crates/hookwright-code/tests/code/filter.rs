//! `Bash(pattern)` rules.

use hookwright_code::shell::BashCall;

fn matches(command: &str, pattern: &str) -> bool {
    BashCall::new(command, "/home/ada").matches(pattern)
}

#[test]
fn a_pattern_decides_where_all_is_known() {
    for (command, pattern) in [
        ("git", "git *"),
        ("git  push > log", "git   push"),
        ("A=1 'git' push", "git push:*"),
        ("A=1 git push", "A=1 git *"),
        ("sudo -u root env A=1 timeout -s KILL 5 rm a", "rm a"),
        ("echo '*'", r"echo \*"),
        ("ls $HOME", "ls /home/ada"),
        ("C=git; $C push", "git push"),
        ("cd a && F=b && rm $F", "rm b"),
        ("A=$(rm a)", "rm a"),
        ("echo \"on $(git branch)\"", "git branch"),
        ("git commit -m \"$(cat <<'E'\nfix it\nE\n)\"", "git commit -m fix it"),
    ] {
        assert!(matches(command, pattern), "{command:?} {pattern:?}");
        assert!(!matches(command, "other command"), "{command:?}");
    }
    for (command, pattern) in [
        ("gitk", "git *"),
        ("/usr/bin/git push", "git *"),
        ("bash -c 'git push'", "git *"),
        ("echo a", r"echo \*"),
        ("git main", "git * main"),
        ("git push", "* push *"),
    ] {
        assert!(!matches(command, pattern), "{command:?} {pattern:?}");
    }
}

#[test]
fn only_a_name_decides_where_arguments_are_unknown() {
    for command in ["echo $(rm a)", "rm $A", "echo \"$(rm $A)\""] {
        assert!(matches(command, "rm:*") && matches(command, "git push *"), "{command:?}");
        assert!(!matches(command, "git *"), "{command:?}");
    }
}

#[test]
fn every_pattern_matches_in_doubt() {
    let long = format!("echo {}", "a".repeat(10_000));
    for command in [
        "{ a; }",
        "a \"$B\"",
        "a ${HOME}",
        "a {b,c}",
        "sudo a $B",
        "a $B; c",
        "a || C=b; $C",
        "C=a; read C; $C",
        "C=a; while b; do $C; C=c; done",
        "a <<E\nb\nE",
        "a &&",
        &long,
    ] {
        assert!(matches(command, "git *"), "{command:?}");
    }
}

#[test]
fn many_wildcards_are_no_trouble() {
    assert!(!matches(&"a".repeat(5000), &("*a".repeat(200) + "*b*")));
}

/// Claude Code runs a hook with `if: "Bash(git push *)"` for each of these lines.
#[test]
fn every_pattern_matches_an_odd_line() {
    for command in [
        "ls {a}>b",
        "ls >!b",
        "ls > $((1))",
        "echo $\"a\"",
        "echo ''$\"a\"",
        "echo $(echo $\"a\")",
        "echo \"$[1+1]\"",
        "echo $((1;2))",
        "echo \"a$(ls)\"",
        "echo \"a$?\"",
        "echo \"a$()\"",
        "echo --x='{a,b}'",
        r"echo \{a,b\}",
        "echo a\\",
        "echo a\u{200B}b",
        "echo a\u{3000}b",
        "=ls",
        "a=1 if",
        "((ls) )",
        "time if true; then ls; fi",
        "A=1 B=2",
        "A=b:~/c",
        "RANDOM=a",
        "for PS4 in a; do ls; done",
        "unset IFS",
        "unset 'A[1]'",
        "declare -l A=1",
        "[ a",
        "[ -f a -a -f b ]",
        "[[ a b c ]]",
        "cat <<E'F'\na\nEF",
        "cat <<'E'\nE)\nE",
    ] {
        assert!(matches(command, "git push *"), "{command:?}");
    }
    for command in ["grep \"a$\" b", "echo \"exit: $?\"", "[ ! -f a ]", "jq '{a,b}' c", "HOME=a ls"]
    {
        assert!(!matches(command, "git push *"), "{command:?}");
    }
}
