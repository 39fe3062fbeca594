//! Huge and arbitrary commands. None is ever executed.

mod scene;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use scene::Scene;

#[test]
fn the_last_of_many_commands_is_judged_like_the_first() {
    let scene = Scene::new();
    let guard = scene.guard(false);
    for unit in
        ["true && ", "a=1; ", "cat src/a.js | ", "rm -f build/x\n", "(cd src) || ", "x=$(pwd) && "]
    {
        let many = unit.repeat(10_000);
        assert_eq!(scene.rule(&guard, &format!("{many}ls")), "pass", "{unit}");
        assert_eq!(scene.rule(&guard, &format!("{many}rm -rf ~")), "destroy-outside", "{unit}");
    }
    let document = format!("cat > big.txt <<'E'\n{}E\n", "rm -rf /\n".repeat(120_000));
    assert_eq!(scene.rule(&guard, &document), "pass");
}

#[test]
fn past_a_limit_the_answer_is_ask() {
    let scene = Scene::new();
    let guard = scene.guard(false);
    for command in [
        "a".repeat(3 << 20),
        "$(".repeat(10_000),
        "a & ".repeat(100_000),
        format!("PS> {}", "({".repeat(10_000)),
        "sudo ".repeat(1000),
        "eval ".repeat(1000),
        ":(){ :|:& };:".to_owned(),
        "x='eval $x'; eval $x".to_owned(),
        format!("f() {{ {}f{}; }}; f", "echo \"$(".repeat(45), ")\"".repeat(45)),
        format!("f() {{ : {}$(f){}; }}; f", "${a:-".repeat(44), "}".repeat(44)),
        format!(r#"export p='{}os.system("python3 -c \"$p\"")'; python3 -c "$p""#, "(".repeat(45)),
        format!("echo {}", "{a,b}".repeat(40)),
        format!("curl -d {} {}", "a".repeat(100_000), "a:8123 ".repeat(10_000)),
        format!("a=xxxxxxxx; {}", "a=$a$a; ".repeat(60)),
        format!("python3 -c '{}'", "(".repeat(10_000)),
    ] {
        assert_eq!(scene.rule(&guard, &command), "limit", "{command:.40}");
    }
}

const PIECES: &str = "rm -rf|cd|find|xargs|git|cp|mv|tar|sed|python3 -c|perl -e|psql -c|bash -c|eval|printf|read|\
    docker run -v|curl|ln -s|é|~|..|/|*|[|]|{|}|,|(|)|$|${a|%|:|=|a|-|--|-exec|'|\"|`|\\|;|&&|>|<<|\n|open(|\u{FDD0}|\
    npm run|grep -o|del|gci|copy|foreach|@|#|-Path";

#[test]
fn no_text_makes_the_guard_fail() {
    let scene = Scene::new();
    let guard = scene.guard(false);
    let piece = (prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), any::<bool>());
    let config = Config {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&prop::collection::vec(piece, 0..12), |pieces| {
        let command: String = pieces
            .iter()
            .flat_map(|(piece, spaced)| [*piece, if *spaced { " " } else { "" }])
            .collect();
        prop_assert_ne!(scene.rule(&guard, &command), "error");
        prop_assert_ne!(scene.rule(&guard, &format!("PS> {command}")), "error");
        Ok(())
    });
    result.unwrap();
}
