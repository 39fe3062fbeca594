//! `Direct` and `quote`, compared with the real shell.

use std::process::Command;

use hookwright_code::shell::{Direct, parse, quote};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ENV: [(&str, &str); 6] = [
    ("HOME", "/home/a b"),
    ("DIR", "/p"),
    ("SPACED", "a b"),
    ("STAR", "*"),
    ("EMPTY", ""),
    ("PWD", "/stale"),
];

fn direct(command: &str) -> Option<Vec<String>> {
    Direct::parse(command)?.argv(&|name| {
        ENV.iter().find(|variable| variable.0 == name).map(|variable| variable.1.to_owned())
    })
}

/// The arguments that `sh` makes of some words.
fn shell_words(words: &str) -> std::io::Result<Vec<String>> {
    let script = format!("printf '%s\\0' {words}");
    let output = Command::new("/bin/sh").args(["-c", &script]).env_clear().envs(ENV).output()?;
    Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(Into::into).collect())
}

#[test]
fn plain_commands_need_no_shell() {
    assert_eq!(direct("\"$SPACED\"/x.sh").unwrap(), ["a b/x.sh"]);
    assert_eq!(direct("python3 ${DIR}/x.py --a=b\n").unwrap(), ["python3", "/p/x.py", "--a=b"]);
    assert_eq!(direct("~/x '*' \"$EMPTY\" # why").unwrap(), ["/home/a b/x", "*", ""]);
}

#[test]
fn anything_else_does() {
    let commands = "|echo a|'true'|time a|! a|a &|a; b|a >b|A=1 a|a *|a [b]|a {b,c}|a $SPACED|a $STAR|\
        a $EMPTY|a $UNSET|a $PWD|a $1|a $$|a ${DIR:-b}|a $(b)|a $'b'|a ~root|a b=~|a 'b|(a)|-a|! ! a|\
        coproc a|a\r\n";
    for command in commands.split('|') {
        assert_eq!(direct(command), None, "{command:?}");
    }
}

/// Pieces of words, with `|` between them.
const PIECES: &str = r#"a|é| | |/|'|"|\|$|$DIR|${DIR}|"$SPACED"|$EMPTY|~|=|#|{|}|,|]|!|:"#;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn direct_words_are_the_shells(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split('|'))), 0..8),
    ) {
        let command = format!("program {}", pieces.concat());
        if let Some(argv) = direct(&command) {
            prop_assert_eq!(argv, shell_words(&command)?);
        }
    }

    #[test]
    fn quoted_text_comes_back(text in "[ -~\n\té]{0,6}") {
        prop_assert_eq!(shell_words(&quote(&text))?, [text.as_str()]);
        let script = parse(&quote(&text));
        prop_assert_eq!(script.commands()[0].name(), Some(text.into()));
    }
}
