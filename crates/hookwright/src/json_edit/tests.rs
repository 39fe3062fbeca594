use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{JsonDocument, Scaffold};

type File = (Option<String>, Scaffold);

fn edited((text, scaffold): File, change: impl FnOnce(&mut JsonDocument)) -> File {
    let mut document = JsonDocument::open(text.as_deref(), scaffold).unwrap();
    change(&mut document);
    document.close()
}

fn group(command: &str) -> Value {
    json!({"hooks": [{"command": command}]})
}

fn add(file: File, event: &str, command: &str) -> File {
    edited(file, |document| document.push(&["hooks", event], &group(command)).unwrap())
}

fn remove(file: File, command: &str) -> File {
    edited(file, |document| {
        document.remove_handlers(|_, handler| handler.to_value()["command"] == command).unwrap();
    })
}

fn file(text: &str) -> File {
    (Some(text.to_owned()), Scaffold::default())
}

fn value(file: &File) -> Value {
    JsonDocument::open(file.0.as_deref(), Scaffold::default()).unwrap().get(&[]).unwrap().to_value()
}

fn gap() -> impl Strategy<Value = &'static str> {
    let gaps =
        ["", "", " ", "\n", "\n  ", "\r\n\t", " // é, ]\n", "// \r ", "/* , */", "\n/* // */ "];
    prop::sample::select(gaps.to_vec())
}

fn container(
    brackets: [char; 2],
    entry: impl Strategy<Value = String>,
) -> impl Strategy<Value = String> {
    let entries = prop::collection::vec((gap(), entry, gap()), 0..4);
    (entries, any::<bool>(), gap()).prop_map(move |(entries, trailing, end)| {
        let comma = if trailing && !entries.is_empty() { "," } else { "" };
        let entries = Vec::from_iter(entries.iter().map(|(a, entry, b)| format!("{a}{entry}{b}")));
        format!("{}{}{comma}{end}{}", brackets[0], entries.join(","), brackets[1])
    })
}

fn settings() -> impl Strategy<Value = String> {
    let handler = "[ab]".prop_map(|name| format!(r#"{{"command": "{name}"}}"#));
    let group = container(['[', ']'], handler).prop_map(|list| format!(r#"{{"hooks":{list}}}"#));
    let event = ("Stop|Setup", container(['[', ']'], group))
        .prop_map(|(event, groups)| format!(r#""{event}": {groups}"#));
    let hooks = container(['{', '}'], event).prop_map(|events| format!(r#""hooks": {events}"#));
    let root = container(['{', '}'], prop_oneof![hooks, Just(r#""n": 1.50"#.to_owned())]);
    ("\u{feff}?", gap(), root, gap()).prop_map(|(bom, a, root, b)| format!("{bom}{a}{root}{b}"))
}

fn commands(settings: &Value) -> Vec<String> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    let groups = events.flat_map(|(_, groups)| groups.as_array().unwrap());
    let handlers = groups.flat_map(|group| group["hooks"].as_array().unwrap());
    let mut commands =
        Vec::from_iter(handlers.map(|handler| handler["command"].as_str().unwrap().into()));
    commands.sort();
    commands
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn adding_then_removing_gives_the_original(text in settings(), other in "Stop|Setup") {
        let added = add(file(&text), "Stop", "x");
        let groups = value(&added)["hooks"]["Stop"].clone();
        prop_assert_eq!(groups.as_array().unwrap().last(), Some(&group("x")));
        let removed = remove(remove(add(added, &other, "y"), "x"), "y");
        prop_assert_eq!(removed.0, Some(text));
    }

    #[test]
    fn removing_takes_only_the_chosen_handlers(text in settings()) {
        let mut kept = commands(&value(&file(&text)));
        kept.retain(|command| command != "a");
        prop_assert_eq!(commands(&value(&remove(file(&text), "a"))), kept);
    }
}

#[test]
fn an_entry_follows_the_files_own_layout() {
    let added = add(file("{\r\n\t\"a\": 1 // one\r\n}"), "Stop", "x").0.unwrap();
    let start = "{\r\n\t\"a\": 1, // one\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{\r\n";
    assert!(added.starts_with(start) && added.ends_with("\r\n\t\t]\r\n\t}\r\n}"), "{added}");
    let one_line = add(file(r#"{"a":1}"#), "Stop", "x").0.unwrap();
    assert_eq!(one_line, r#"{"a":1,"hooks":{"Stop":[{"hooks":[{"command":"x"}]}]}}"#);
}

#[test]
fn a_file_without_a_value_comes_back_as_it_was() {
    for text in [None, Some(""), Some("\u{feff}"), Some("\n"), Some("// none")] {
        let added = add((text.map(str::to_owned), Scaffold::default()), "Stop", "x");
        assert_eq!(commands(&value(&added)), ["x"]);
        assert_eq!(remove(added, "x").0.as_deref(), text);
    }
}

#[test]
fn a_value_of_another_type_is_not_overwritten() {
    for text in [r#"{"hooks": []}"#, r#"{"hooks": {"Stop": {}}}"#, r#"{"hooks": null}"#] {
        let mut document = JsonDocument::open(Some(text), Scaffold::default()).unwrap();
        assert!(document.push(&["hooks", "Stop"], &group("x")).is_err());
        assert_eq!(document.text(), text);
    }
}
