#![no_main]
#![allow(dead_code, reason = "the editor has more methods than this target calls")]

#[path = "../../crates/hookwright/src/json_edit/document.rs"]
mod document;
#[path = "../../crates/hookwright/src/json_edit/layout.rs"]
mod layout;

use document::{JsonDocument, Scaffold};
use hookwright_engine::config::{Format, Layer, Node, Origin, Source};
use serde_json::json;

/// Holds a NUL, which the fuzzer is unlikely to spell as an escape.
const OURS: &str = "ours\0";

libfuzzer_sys::fuzz_target!(|text: &str| {
    for format in [Format::Settings, Format::Manifest, Format::Frontmatter] {
        let source = Source::parse(Origin::new(Layer::User, ""), format, text.into());
        let spans =
            source.problems.iter().map(|it| &it.span).chain(source.hooks.iter().map(|it| &it.span));
        spans.for_each(|span| assert!(text.get(span.clone()).is_some()));
    }
    let Ok(mut document) = JsonDocument::open(Some(text), Scaffold::default()) else { return };
    if document.push(&["hooks", "Stop"], &json!({"hooks": [{"command": OURS}]})).is_err() {
        return;
    }
    let (added, scaffold) = document.close();
    let mut document = JsonDocument::open(added.as_deref(), scaffold).unwrap();
    let is_ours =
        |_event: &str, handler: &Node| handler.get("command").and_then(Node::as_str) == Some(OURS);
    assert!(document.remove_handlers(is_ours).unwrap());
    assert!(text.contains("ours") || document.close().0.as_deref() == Some(text));
});
