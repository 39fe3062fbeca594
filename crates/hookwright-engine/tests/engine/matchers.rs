//! Matchers are JavaScript's regular expressions, and none can hang an event.

use hookwright_engine::select::{Matcher, PatternError};
use hookwright_engine::{Decision, Event};
use serde_json::json;

use crate::scene::{Scene, command};

fn test(matcher: &str, tool: &str) -> Result<bool, PatternError> {
    Matcher::new(matcher, Event::PreToolUse).test(tool)
}

#[test]
fn syntax_is_javascripts() {
    let cases = [
        ("^(?!Read)", true),
        (r"(?<=B)a\w", true),
        ("[^]", true),
        ("Basx?h", true),
        ("Bax{0}sh", true),
        (r"\p{L}", false),
        ("a{", false),
    ];
    for (matcher, matches) in cases {
        assert_eq!(test(matcher, "Bash"), Ok(matches), "{matcher}");
    }
    for invalid in ["*.ts", "Edit(", "Edit[", "(?i)bash"] {
        assert!(matches!(test(invalid, "Bash"), Err(PatternError::Invalid(_))), "{invalid}");
    }
}

#[test]
fn backtracking_is_bounded() {
    let subject = "a".repeat(60) + "!";
    for matcher in [
        "(a+)+$",
        "^(a|a)*$",
        "(.*){30}x",
        &format!("^{}b", "(a|a)".repeat(60)),
        &format!("{}b", "a?".repeat(60)),
    ] {
        assert_eq!(test(matcher, &subject), Ok(false), "{matcher}");
    }
    for matcher in [r"^(a|a)*\1$", &"(".repeat(4000), "(((){9999}){9999}){9999}x?"] {
        assert!(
            matches!(test(matcher, &subject), Err(PatternError::TooCostly) | Ok(true)),
            "{matcher}"
        );
    }
}

#[tokio::test]
async fn a_matcher_past_a_limit_loses_no_refusal() {
    for (matcher, decision) in
        [(r"^(a|a)*\1$".to_owned(), Decision::Block), ("a|".repeat(3000), Decision::Ask)]
    {
        let scene = Scene::with_settings(
            &json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [command("exit 2")]}]}}),
        );
        let input = scene.input(Event::PreToolUse).with("tool_name", "a".repeat(60) + "!");
        let outcome = hookwright_engine::Engine::new(scene.context.clone()).fire(input).await;
        assert_eq!(outcome.decision, decision);
        assert!(outcome.warnings[0].message.contains("limit"));
    }
}
