//! The parser, on what is easy to misread and on arbitrary text.

use hookwright_code::shell::{PartKind, Problem, RedirectKind, StatementKind, Word, parse};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each simple command as its words, with `,` between them and expansions as written.
fn commands(source: &str) -> Vec<String> {
    let text = |word: &Word| -> String {
        word.parts.iter().map(|part| part.text().unwrap_or(&source[part.span.clone()])).collect()
    };
    let script = parse(source);
    let words = script.commands().into_iter().map(|command| command.words.iter().map(text));
    words
        .map(|words| words.collect::<Vec<_>>().join(","))
        .filter(|joined| !joined.is_empty())
        .collect()
}

#[test]
fn finds_every_command_with_its_words() {
    let cases: &[(&str, &[&str])] = &[
        ("rm >x -rf / 2>&1 b", &["rm,-rf,/,b"]),
        ("r\\\nm -rf a\\\nb \\\n c", &["rm,-rf,ab,c"]),
        ("a \\\r\nb", &["a,\r", "b"]),
        ("echo a\n\\rm b", &["echo,a", "rm,b"]),
        ("echo $a/x/$b.c \"$ b\" a#b # c", &["echo,$a/x/$b.c,$ b,a#b"]),
        ("echo `a` `b`", &["echo,`a`,`b`", "a", "b"]),
        ("$'\\x72\\155' '' \"\"", &["rm,,"]),
        ("cat <<E | sh && z\n  $(a) `b`\nEX\nE\nc", &["cat", "a", "b", "sh", "z", "c"]),
        ("cat <<'A' <<B >f; z\n$(a)\nA\n$(b)\nB\nc", &["cat", "b", "z", "c"]),
        ("x=\"$(cat <<'E'\na)'\nE\n)\"; b", &["cat", "b"]),
        ("x=$(case a in a|if) b;; (c) d;& *) ;; esac); e", &["b", "d", "e"]),
        ("case a in\n a) b\n ;;\n c) d\nesac", &["b", "d"]),
        (
            "if [[ $(a) =~ ^(b|c)$ ]] then d; elif (e) then f; else g; fi",
            &["a", "d", "e", "f", "g"],
        ),
        ("for ((i=$(a);;)) do b; done; for i do c; done", &["a", "b", "c"]),
        ("until a\ndo\n b &\ndone <f |\n c", &["a", "b", "c"]),
        ("f() { a; }; function g { b; }; function h()\n(c)", &["a", "b", "c"]),
        ("f() for i; do a; done; g() [[ $(b) ]]", &["a", "b"]),
        ("! time { a; } && time -p b", &["a", "time,-p,b"]),
        ("((a); b); ((1 + $(c)))", &["a", "b", "c"]),
        ("x=(1 $(a)\n 2) y[$(b)]=1 z=${z:-\"$(c)\"}", &["a", "b", "c"]),
        ("diff <(a) >(b) !(c|d)", &["diff,<(a),>(b),!(c|d)", "a", "b"]),
        ("[ a = b ] && echo done fi }", &["[,a,=,b,]", "echo,done,fi,}"]),
        ("if a; then\r\n b\r\nfi\r\n", &["a", "b"]),
    ];
    for (source, expected) in cases {
        assert_eq!(commands(source), *expected, "{source:?}");
        assert_eq!(parse(source).problem, None, "{source:?}");
    }
}

#[test]
fn reads_backticks_inside_backticks() {
    let script = parse("a `b \\`c\\``");
    let names: Vec<_> = script.commands().iter().filter_map(|command| command.name()).collect();
    assert_eq!(names, ["a", "b", "c"]);
}

#[test]
fn broken_text_is_flagged_and_keeps_its_commands() {
    for source in
        ["rm x &&", "rm x; fi", "if rm x", "rm x )", "(rm x", "rm x; 'a", "rm x >", ";rm x"]
    {
        assert_eq!(parse(source).problem, Some(Problem::Syntax), "{source:?}");
        assert_eq!(commands(source)[0], "rm,x", "{source:?}");
    }
}

#[test]
fn an_error_leaves_the_rest_nested() {
    for error in ["fi", "if a; then fi", "{ }", "(a) b", "a & ;", "a;; b", "f() a", "a | | b"] {
        let script = parse(&format!("a | b\n{error}\nc | d"));
        assert_eq!(script.problem, Some(Problem::Syntax), "{error}");
        for statement in [script.statements.first(), script.statements.last()] {
            assert!(matches!(statement.unwrap().kind, StatementKind::Pipeline(_)), "{error}");
        }
    }
}

#[test]
fn a_redirection_belongs_to_the_last_stage() {
    let source = "a && ! b | { c; } 2>>log &";
    let script = parse(source);
    assert!(script.statements[0].background);
    let pipeline = script.statements[0].children()[1];
    assert!(pipeline.negated && matches!(pipeline.kind, StatementKind::Pipeline(_)));
    let group = pipeline.children()[1];
    assert_eq!(&source[group.span.clone()], "{ c; } 2>>log");
    assert_eq!(group.redirects[0].kind, RedirectKind::Append);
    assert_eq!(group.redirects[0].descriptor, Some(2));
}

#[test]
fn expansions_know_their_quoting() {
    let script = parse("a \"$b\"${c%/*} <<-E\n\t\tbody\n\tE");
    let parts = &script.commands()[0].words[1].parts;
    assert!(parts[0].quoted && !parts[1].quoted);
    assert!(matches!(&parts[1].kind, PartKind::Parameter(parameter) if parameter.operator == "%"));
    assert_eq!(script.statements[0].redirects[0].target.literal().unwrap(), "body\n");
}

#[test]
fn nesting_is_bounded_and_length_is_not() {
    for opener in ["(", "$(", "${a:-", "\"$(", "{ ", "if ", "a=(", "<(", "cat <<E\n$(", "f() { "] {
        assert_eq!(parse(&opener.repeat(50_000)).problem, Some(Problem::TooBig), "{opener}");
    }
    for link in ["a && ", "a | ", "a; ", "(a) || "] {
        assert_eq!(parse(&(link.repeat(10_000) + "b")).commands().len(), 10_001, "{link}");
    }
}

/// Pieces of syntax, with `¦` between them.
const PIECES: &str = "a¦é¦ ¦ ¦\n¦\r¦;¦;;¦&¦|¦(¦)¦{ ¦}¦[¦]¦[[ ¦ ]]¦<¦>¦<<¦'¦\"¦`¦\\¦$¦${¦=¦~¦#¦!¦*¦if ¦\
    then ¦fi¦for ¦ in ¦do ¦done¦case ¦esac¦function ¦time ¦2";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_text_gives_spans_inside_it(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split('¦'))), 0..24),
    ) {
        let source = pieces.concat();
        parse(&source).walk(&mut |statement| {
            assert!(source.get(statement.span.clone()).is_some());
            for word in statement.words() {
                assert!(source.get(word.span.clone()).is_some());
                word.walk_parts(&mut |part| assert!(source.get(part.span.clone()).is_some()));
            }
        });
        assert!(hookwright_code::shell::BashCall::new(&source, "/h").matches("*"));
    }
}
