//! What code is cut into.

use hookwright_code::script::Language::{self, Awk, JavaScript, Other, Perl, Php, Python, Ruby};
use hookwright_code::script::{Form, Kind, MAX_DEPTH, Part, Token, Tokens, tokens};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const LANGUAGES: [Language; 7] = [Python, JavaScript, Perl, Ruby, Php, Awk, Other];

/// Text is shown as `«literal‹code›»`, a line's start as `¶` with its indentation.
fn shown(tokens: Tokens<'_>) -> String {
    let part = |part: &Part<'_>| match part {
        Part::Literal(text) => text.clone(),
        Part::Code(code) => format!("‹{}›", shown(code)),
    };
    let token = |token: &Token<'_>| match &token.kind {
        Kind::Name(word) | Kind::Symbol(word) => word.to_string(),
        Kind::Text(Form::String, parts) => {
            format!("«{}»", String::from_iter(parts.iter().map(part)))
        }
        Kind::Text(form, parts) => {
            format!("{form:?}«{}»", String::from_iter(parts.iter().map(part)))
        }
        Kind::Regex => "Regex".into(),
        Kind::Group(opener, contents) => format!("{opener}{}¦", shown(contents)),
        Kind::Line(indentation) => format!("¶{indentation}"),
    };
    Vec::from_iter(tokens.iter().map(token)).join(" ")
}

#[track_caller]
fn assert_reads(cases: &[(Language, &str, &str)]) {
    for &(language, code, expected) in cases {
        assert_eq!(shown(&tokens(code, language)), expected, "{language:?}: {code}");
    }
}

#[test]
fn lines_count_only_where_statements_can_be() {
    assert_reads(&[
        (Python, "if a:\n  # b\n\n  c = {1:\n2} + \\\n d", "if a : ¶2 c = {1 : 2¦ + d"),
        (Python, "a # b\r\n c \\\r\n d # e\rf", "a ¶1 c d ¶0 f"),
        (JavaScript, "f(a,\nb => {\n c })", "f (a , b => {¶1 c¦¦"),
    ]);
}

#[test]
fn comments_are_left_out() {
    assert_reads(&[
        (JavaScript, "\u{feff}#!/bin/node '\na /*/ ' */ #b // c", "¶0 a # b"),
        (Python, "a // b # c", "a / / b"),
        (Php, "a # b\nc // d", "a ¶0 c"),
        (Perl, "$#a + @b", "a + b"),
    ]);
}

#[test]
fn strings_are_decoded() {
    assert_reads(&[
        (Python, r#"'a\x62\'' Rb'\x62\'' """a"b""" ''"#, r#"«ab'» «\x62\'» «a"b» «»"#),
        (Python, "'a\\\r\nb' bar'c'", "«ab» bar «c»"),
        (Perl, r#"'$a' q{a{b}c} qw/a b/ $q{a}"#, "«$a» «a{b}c» Words«a b» q {a¦"),
        (Ruby, "%w[a b] %q(#{a})", "Words«a b» «#{a}»"),
    ]);
}

#[test]
fn expressions_in_strings_are_code() {
    assert_reads(&[
        (Python, r#"f"{{a}} {b["c"]}" rf'\{d}'"#, r"«{a} ‹b [«c»¦›» «\‹d›»"),
        (Python, "f'{a:#x} {b:\">{c}}'; d", "«‹a› ‹b›» ; d"),
        (JavaScript, r"`a${f(`${b}`, '}')}\${c}\`` $a", "«a‹f («‹b›» , «}»¦›${c}`» $a"),
        (Ruby, r##""#{a["b"]} \#{c}""##, "«‹a [«b»¦› #{c}»"),
        (Perl, r#""$a/${b}c $ENV{D} $e[0] \$f $""#, "«‹a›/‹b›c ‹ENV {D¦› ‹e [0¦› $f $»"),
    ]);
}

#[test]
fn commands_are_told_from_strings() {
    assert_reads(&[
        (JavaScript, "$`a ${b}`", "Command«a ‹b›»"),
        (
            Perl,
            "`a`; qx(b (c) d); unlink <*.o>",
            "Command«a» ; Command«b (c) d» ; unlink Glob«*.o»",
        ),
        (Ruby, "%x[a]", "Command«a»"),
        (Php, "`a {$b}`", "Command«a ‹b›»"),
    ]);
}

#[test]
fn a_regular_expression_is_told_from_a_division() {
    assert_reads(&[
        (JavaScript, r"a = /['/]\/(/g.test(b)", "a = Regex . test (b¦"),
        (JavaScript, "a / b / c; d++ / e / f", "a / b / c ; d ++ / e / f"),
        (JavaScript, "<a></a><b></b>", "< a > < / a > < b > < / b >"),
        (JavaScript, "a = / b\n/c/", "a = / b ¶0 Regex"),
        (Ruby, "a if /#/; $/ = '/'", "a if Regex ; $ / = «/»"),
        (
            Perl,
            r#"s/"//g; m#[#; tr|a|b|; s/a/b(c)/e; $s / $m / 2"#,
            "Regex ; Regex ; Regex ; s / a / b (c¦ / e ; s / m / 2",
        ),
        (Awk, r#"/"/ { print $1 / 2 }"#, "Regex {print 1 / 2¦"),
    ]);
}

#[test]
fn broken_code_hides_little() {
    assert_reads(&[
        (Python, "a 'b\nc", "a «b» ¶0 c"),
        (JavaScript, ") a (b] c [d", ") a (b¦ c [d¦"),
        (Python, "f'{a:\nb", "«‹a›» ¶0 b"),
    ]);
}

fn depth(tokens: Tokens<'_>) -> usize {
    tokens.iter().flat_map(Token::inner).map(|inner| 1 + depth(inner)).max().unwrap_or(0)
}

#[test]
fn nesting_is_bounded() {
    for opener in ["(", "`${", "f'{", "\"#{", "\"$a[", "(\"$a[", "=/["] {
        let code = opener.repeat(20_000);
        for language in LANGUAGES {
            assert!(depth(&tokens(&code, language)) <= MAX_DEPTH, "{language:?}: {opener}");
        }
    }
}

/// Whether the tokens are in order within `outer`, with words as they are written.
fn are_placed(tokens: Tokens<'_>, outer: std::ops::Range<usize>, code: &str) -> bool {
    let is_placed = |token: &Token<'_>| {
        (outer.start <= token.span.start && token.span.end <= outer.end)
            && code
                .get(token.span.clone())
                .is_some_and(|text| !text.is_empty() && text.ends_with(token.word()))
            && token.inner().all(|inner| are_placed(inner, token.span.clone(), code))
    };
    tokens.is_sorted_by(|one, next| one.span.end <= next.span.start) && tokens.iter().all(is_placed)
}

fn soup() -> impl Strategy<Value = String> {
    let pieces = "a é q qx s m f rb %w unlink ' \" ''' ` \\ / /* */ // # $ ${ #{ { } ( ) [ ] < > : = \n \r \t";
    let piece = prop::sample::select(Vec::from_iter(pieces.split(' ').chain([" "])));
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(2000) })]

    #[test]
    fn any_text_gives_tokens_in_their_places(code in soup()) {
        for language in LANGUAGES {
            prop_assert!(are_placed(&tokens(&code, language), 0..code.len(), &code), "{language:?}");
        }
    }

    #[test]
    fn any_text_survives_quoting(text in soup()) {
        let escaped = text.replace('\\', r"\\").replace('\'', r"\'");
        let code = format!("'{}' a", escaped.replace('\n', r"\n").replace('\r', r"\r"));
        for language in [Python, JavaScript] {
            prop_assert_eq!(shown(&tokens(&code, language)), format!("«{text}» a"));
        }
    }
}
