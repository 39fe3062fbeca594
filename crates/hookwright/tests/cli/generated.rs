//! The schemas and the events page are what their generators give.

use std::fmt::Write;

use hookwright_engine::event::{Audience, Block, Spec};
use hookwright_engine::{Event, schema};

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
    let common = code_list(hookwright_engine::event::COMMON_FIELDS.iter().map(|field| field.name));
    let mut page = format!(
        "# Events\n\n<!-- Generated from the event table. -->\n\n\
         Every input has `hook_event_name`, and may have {common}.\n\
         An event's own fields are below; hookwright insists on those in bold. A block is exit 2 or `\"decision\": \"block\"`.\n\
         Reply fields go in `hookSpecificOutput`. To see an input, fire its event at a hook that runs `cat`.\n"
    );
    for event in Event::ALL {
        let spec = event.spec();
        write!(page, "\n## {event}\n\n{}\n\n", spec.summary).unwrap();
        for (label, text) in facts(spec).into_iter().filter(|(_, text)| !text.is_empty()) {
            writeln!(page, "- {label}: {text}").unwrap();
        }
    }
    assert_current("docs/events.md", &page);
}

fn facts(spec: &Spec) -> [(&'static str, String); 6] {
    let fields = spec.fields.iter().map(|own| {
        format!("{0}`{1}`{0}", if own.field.required { "**" } else { "" }, own.field.name)
    });
    let matcher = spec.subject.map_or("ignored".into(), |subject| match subject.values {
        [] if subject.field == "file_path" => {
            "the base name of `file_path`; it also names the files to watch".into()
        }
        [] => format!("`{}`", subject.field),
        values => format!("`{}`, one of {}", subject.field, code_list(values.iter().copied())),
    });
    let notes = [
        (spec.is_tool_event(), "`if` rules work".into()),
        (spec.text_is_context, "plain stdout goes to the model".into()),
        (spec.halts, "`\"continue\": false` halts".into()),
        (spec.stop_like, "`onFailure` is ignored".into()),
        (spec.env_file, "`CLAUDE_ENV_FILE` is set".into()),
        (
            spec.system_message != Audience::User,
            format!("`systemMessage` goes to {}", reader(spec.system_message)),
        ),
        (
            spec.timeout != Event::PreToolUse.spec().timeout,
            format!("the default timeout is {:?}", spec.timeout),
        ),
    ];
    [
        ("Input", Vec::from_iter(fields).join(", ")),
        ("Matcher", matcher),
        ("Block", block(spec.block)),
        ("Reply", code_list(spec.reply.iter().map(|field| field.name))),
        ("Handlers", code_list(spec.types.iter().map(|kind| kind.name()))),
        (
            "Also",
            Vec::from_iter(
                notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note): (_, String)| note),
            )
            .join("; "),
        ),
    ]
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
