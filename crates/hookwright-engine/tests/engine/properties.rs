//! Seeded property tests of the parsers and of merging.

use hookwright_engine::config::{Format, Layer, Origin, Source};
use hookwright_engine::reply::Permission;
use hookwright_engine::select::Matcher;
use hookwright_engine::{Decision, Engine, Event, Input, Reply};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::scene::Scene;

/// Text put together from pieces that mean something to a parser.
fn soup(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        "[ \"\\\\\né]{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 4, |inner| {
        let members = prop::collection::vec(("[a \"]{0,3}", inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::from),
            members.prop_map(Value::from_iter)
        ]
    })
}

const JSON: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"hooks\"",
    "\"Stop\"",
    "\"é\"",
    "1",
    "null",
    "//c\n",
    "/*é*/",
    "\n",
    "\u{a0}",
    "\u{feff}",
    "\"",
    "\\",
    "\t",
];
const YAML: &[&str] = &[
    "hooks:", " Stop:", "\n", "  ", "- ", "é: ", "[", "{", "}", "&a ", "*a", "\"", "#", "|",
    "\r\n", "\t",
];
const REGEX: &[&str] = &[
    "a", "b", "ab", "|", "(", ")", "(?:", "(?!", "[", "]", "^", "$", "*", "+", "?", "{0}", "{2}",
    "\\", ".", "é", "(a|b)", "(?:ab)", "\\x61", "\\w", "[ab]",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(1000) })]

    #[test]
    fn a_file_is_dropped_exactly_when_it_is_not_strict_json(body in soup(JSON, 8)) {
        let text = format!("{{\"a\":{body}}}");
        let source = Source::parse(Origin::new(Layer::User, "a"), Format::Data, text.clone());
        prop_assert_eq!(source.origin.dropped, serde_json::from_str::<Value>(&text).is_err());
    }

    #[test]
    fn every_problem_points_into_its_file(json in soup(JSON, 16), yaml in soup(YAML, 16)) {
        for (format, text) in [(Format::Settings, json), (Format::Frontmatter, format!("---\n{yaml}\n---\n"))] {
            let source = Source::parse(Origin::new(Layer::User, "a"), format, text);
            prop_assert!(source.problems.iter().all(|problem| source.text.get(problem.span.clone()).is_some()));
        }
    }

    #[test]
    fn an_input_reaches_hooks_as_compact_json(extra in any_json()) {
        let value = json!({"hook_event_name": "Stop", "extra": extra});
        let input = Input::parse(format!("{value:#}")).unwrap();
        prop_assert_eq!(input.line().to_vec(), format!("{value}\n").into_bytes());
    }

    #[test]
    fn a_matchers_shortcuts_never_change_its_answer(pattern in soup(REGEX, 7), subject in "[ab]{0,5}") {
        let pattern = format!("{pattern}|z.");
        let expected = regress::Regex::new(&pattern).is_ok_and(|regex| regex.find(&subject).is_some());
        prop_assert_eq!(Matcher::new(&pattern, Event::PreToolUse).test(&subject) == Ok(true), expected);
    }

    #[test]
    fn the_strictest_answer_wins_and_keeps_its_reasons(ranks in prop::collection::vec(0..4_usize, 1..6)) {
        const ORDER: [(Permission, Decision); 4] = [
            (Permission::Allow, Decision::Allow), (Permission::Ask, Decision::Ask),
            (Permission::Defer, Decision::Defer), (Permission::Deny, Decision::Block),
        ];
        let scene = Scene::with_settings(&json!({}));
        let mut builder = Engine::builder(scene.context.clone());
        for (index, &rank) in ranks.iter().enumerate() {
            let reply = move |_| async move { Reply::permission(ORDER[rank].0, index.to_string()) };
            builder = builder.handler("own", Event::PreToolUse, "", reply);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let outcome = runtime.block_on(builder.build().fire(scene.input(Event::PreToolUse)));
        let top = *ranks.iter().max().unwrap();
        let winners = (0..ranks.len()).filter(|&index| ranks[index] == top);
        let winners = Vec::from_iter(winners.map(|index| index.to_string()));
        prop_assert_eq!(outcome.decision, ORDER[top].1);
        prop_assert_eq!(&outcome.to_model, if top == 3 { &winners[..] } else { &[] });
        prop_assert_eq!(outcome.reasons, winners);
    }
}
