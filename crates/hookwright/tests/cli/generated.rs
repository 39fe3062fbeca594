//! The schemas and the events page are what their generators give.

use std::fmt::Write;

use hookwright_engine::event::{Audience, Block, COMMON_FIELDS, REPLY_FIELDS, Spec};
use hookwright_engine::event::{Field, Shape};
use hookwright_engine::{Event, Reply, schema};
use serde_json::{Value, json};

use crate::docs::assert_current;

#[test]
fn the_schema_of_silenced_rules_is_current() {
    let rules = hookwright_lint::Rule::all().iter().filter(|rule| !rule.is_security());
    let schema = serde_json::json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The rules that a project silences",
        "type": "object",
        "properties": {"allow": {"type": "array", "items": {"enum": Vec::from_iter(rules.map(|rule| rule.name))}}},
        "additionalProperties": false,
    });
    assert_current("schemas/check.schema.json", &format!("{schema:#}\n"));
}

#[test]
fn the_schemas_are_current() {
    let schemas = [
        ("input", schema::input()),
        ("reply", schema::reply()),
        ("outcome", schema::outcome()),
        ("hooks", schema::hooks()),
    ];
    for (name, schema) in schemas {
        assert_current(&format!("schemas/{name}.schema.json"), &format!("{schema:#}\n"));
    }
}

#[test]
fn the_events_page_is_current() {
    let common = code_list(COMMON_FIELDS.iter().map(|field| field.name));
    let mut page = format!("{INTRODUCTION}\n## Every event\n\n");
    writeln!(page, "Every input has `hook_event_name`. It may also have {common}.\n").unwrap();
    page += "These reply fields go at the top level. An event's section says where they act otherwise.\n\n";
    page += &reply_table(REPLY_FIELDS);
    for event in Event::ALL {
        let spec = event.spec();
        write!(page, "\n## {event}\n\n{}\n\n", spec.summary).unwrap();
        for (label, text) in facts(spec).into_iter().filter(|(_, text)| !text.is_empty()) {
            writeln!(page, "- {label}: {text}").unwrap();
        }
        if let Some(reply) = example_reply(event) {
            write!(page, "\n{}\n```json\n{reply}\n```\n", reply_table(spec.reply)).unwrap();
        }
    }
    assert_current("docs/events.md", &page);
}

#[test]
fn each_example_on_the_events_page_is_a_valid_reply() {
    for event in Event::ALL {
        let mut reply: Value = example_reply(event).map_or(json!({}), |text| text.parse().unwrap());
        for field in event.spec().reply {
            reply["hookSpecificOutput"][field.name] = about(field).1.parse().unwrap();
        }
        for field in REPLY_FIELDS.iter().filter(|field| field.name != "hookSpecificOutput") {
            reply[field.name] = about(field).1.parse().unwrap();
        }
        Reply::from_json(reply, event).unwrap_or_else(|error| panic!("{event}: {error}"));
    }
}

const INTRODUCTION: &str = "\
# Events

<!-- Generated from the event table. -->

A hook gets its event's input as JSON on stdin. It may answer with a JSON reply on stdout.
To see an input, fire its event at a hook that runs `cat`.

Each event's section has these parts:

| Part | Says |
|---|---|
| Input | The event's own fields. hookwright rejects an input that lacks one in bold |
| Matcher | What a group's `matcher` is tested against |
| Block | What exit 2 or `\"decision\": \"block\"` does |
| Handlers | The types of handler that run |
| Reply fields | What may go in `hookSpecificOutput`, beside `hookEventName`. Those in bold are required there |
";

/// What a reply field does, and an example of its value as JSON.
fn about(field: &Field) -> (&'static str, &'static str) {
    match field.name {
        "continue" => ("`false` halts the agent, on the events that say so", "false"),
        "stopReason" => ("Tells the user why it halted", r#""The build is broken.""#),
        "suppressOutput" => ("Nothing", "true"),
        "decision" if matches!(field.shape, Shape::Word(_)) => (
            "`block` does the event's block. `approve` is an old spelling of allow, on PreToolUse",
            r#""block""#,
        ),
        "reason" => ("Gives the reason for `decision`", r#""Run the tests first.""#),
        "systemMessage" => ("Shows a message to the user", r#""Formatted 3 files.""#),
        "terminalSequence" => (
            "Sends a title, a notification or a bell to the terminal: OSC 0, 1, 2, 9, 99, 777 or BEL",
            r#""\u0007""#,
        ),
        "hookSpecificOutput" => (
            "Holds the event's own fields, and must name the event",
            r#"{"hookEventName": "Stop"}"#,
        ),
        "action" => ("Answers for the user", r#""accept""#),
        "additionalContext" => ("Gives text to the model", r#""This project uses pnpm.""#),
        "classifierContext" => {
            ("Gives text to auto mode's classifier", r#""This is a test database.""#)
        }
        "content" => ("Fills in the form, with `accept`", r#"{"branch": "main"}"#),
        "decision" => (
            "Answers for the user. `behavior` is `allow` or `deny`. A deny may have `message` (a string) \
             and `interrupt` (true or false). An allow may have `updatedInput` (an object) and \
             `updatedPermissions` (an array of objects)",
            r#"{"behavior": "deny", "message": "Not on main."}"#,
        ),
        "displayContent" => ("Is shown in place of the text", r#""(hidden)""#),
        "initialUserMessage" => ("Becomes the first prompt", r#""Summarise the open issues.""#),
        "permissionDecision" => ("Says whether it may go ahead", r#""deny""#),
        "permissionDecisionReason" => ("Gives the reason for that", r#""Not in this project.""#),
        "reloadSkills" => ("Has the agent look for skills again", "true"),
        "retry" => ("Lets the model try the call again", "true"),
        "sessionTitle" => ("Renames the session", r#""Fix the login form""#),
        "suppressOriginalPrompt" => ("Leaves a dropped prompt out of the message about it", "true"),
        "updatedInput" => ("Replaces all of the tool's arguments", r#"{"command": "pnpm test"}"#),
        "updatedMCPToolOutput" => ("Replaces the output of an MCP tool only", r#""(removed)""#),
        "updatedToolOutput" => (
            "Replaces the tool's output. For a built-in tool it must be shaped like `tool_response`",
            r#"{"stdout": "(removed)", "stderr": "", "interrupted": false}"#,
        ),
        "watchPaths" => {
            ("Names more files for FileChanged to watch", r#"["/home/ada/app/.envrc"]"#)
        }
        "worktreePath" => ("Names the worktree that the hook made", r#""/home/ada/trees/fix""#),
        other => panic!("describe the reply field `{other}` for the events page"),
    }
}

fn reply_table(fields: &[Field]) -> String {
    let mut table = String::from("| Reply field | Type | Example | Effect |\n|---|---|---|---|\n");
    for field in fields {
        let (effect, example) = about(field);
        let kind = match field.shape {
            Shape::List(Shape::Text) => "an array of strings".into(),
            shape => shape.to_string(),
        };
        writeln!(table, "| {} | {kind} | `{example}` | {effect} |", field_name(field)).unwrap();
    }
    table
}

/// A whole reply with the event's first field, and with those that belong to it.
fn example_reply(event: Event) -> Option<String> {
    let (first, others) = event.spec().reply.split_first()?;
    let goes_with_it =
        |field: &&Field| matches!(field.name, "permissionDecisionReason" | "content");
    let mut members = format!(r#""hookEventName": "{event}""#);
    for field in [first].into_iter().chain(others.iter().filter(goes_with_it)) {
        write!(members, r#", "{}": {}"#, field.name, about(field).1).unwrap();
    }
    Some(format!(r#"{{"hookSpecificOutput": {{{members}}}}}"#))
}

fn field_name(field: &Field) -> String {
    if field.required { format!("**`{}`**", field.name) } else { format!("`{}`", field.name) }
}

fn facts(spec: &Spec) -> [(&'static str, String); 5] {
    let fields: Vec<_> = spec.fields.iter().map(|own| field_name(&own.field)).collect();
    let matcher = spec.subject.map_or("ignored".into(), |subject| match subject.values {
        [] if subject.field == "file_path" => {
            "the base name of `file_path`; it also names the files to watch".into()
        }
        [] => format!("`{}`", subject.field),
        values => format!("`{}`, one of {}", subject.field, code_list(values.iter().copied())),
    });
    [
        ("Input", fields.join(", ")),
        ("Matcher", matcher),
        ("Block", block(spec.block)),
        ("Handlers", code_list(spec.types.iter().map(|kind| kind.name()))),
        ("Also", notes(spec).join("; ")),
    ]
}

fn notes(spec: &Spec) -> Vec<String> {
    let mut notes = Vec::new();
    for (holds, note) in [
        (spec.is_tool_event(), "`if` rules work"),
        (spec.text_is_context, "plain stdout goes to the model"),
        (spec.halts, "`\"continue\": false` halts"),
        (spec.stop_like, "`onFailure` is ignored"),
        (spec.env_file, "`CLAUDE_ENV_FILE` is set"),
    ] {
        if holds {
            notes.push(note.to_owned());
        }
    }
    if spec.system_message != Audience::User {
        notes.push(format!("`systemMessage` goes to {}", reader(spec.system_message)));
    }
    if spec.timeout != Event::PreToolUse.spec().timeout {
        notes.push(format!("the default timeout is {:?}", spec.timeout));
    }
    notes
}

fn block(block: Block) -> String {
    match block {
        Block::Ignored => "ignored".into(),
        Block::Reported => "only shown to the user".into(),
        Block::Prevents(audience) => {
            format!("prevents what comes next; the reason goes to {}", reader(audience))
        }
        Block::Feedback => "the reason goes to the model".into(),
        Block::Resumes => {
            "the agent goes on and gets the reason; `additionalContext` alone does the same".into()
        }
    }
}

fn reader(audience: Audience) -> &'static str {
    match audience {
        Audience::Model => "the model",
        Audience::User => "the user",
        Audience::Nobody => "nobody",
    }
}

fn code_list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ")
}
