//! The manual: its examples run, its links lead somewhere and its generated parts are current.

use std::fmt::Write;
use std::fs;

use hookwright_engine::event::{Audience, Block, Spec};
use hookwright_engine::{Event, files, schema};

use crate::docs::{assert_current, repository};
use crate::sandbox::{Ran, Sandbox};

/// The info string and text of each fenced block.
pub fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(repository(page)).unwrap();
    let fenced = text.split("\n```").skip(1).step_by(2);
    fenced
        .map(|block| block.split_once('\n').unwrap())
        .map(|(info, text)| (info.into(), format!("{text}\n")))
        .collect()
}

fn without_times(text: &str) -> String {
    let before_each = text
        .split(" ms)")
        .map(|part| part.trim_end().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    before_each.collect()
}

/// Writes each block marked `file=PATH`, and compares each `$` command's output with what follows it.
pub fn run_examples(page: &str) {
    let sandbox = Sandbox::new();
    sandbox.program("cp").arg("-R").arg(repository("examples")).arg(".").status().unwrap();
    let mut commands = 0;
    for (info, text) in blocks(page) {
        if let Some((_, path)) = info.split_once(" file=") {
            sandbox.write(path, &text);
        }
        for example in
            format!("\n{}", text.trim_end()).split("\n$ ").skip(1).filter(|_| info == "console")
        {
            let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
            let line = format!("exec 2>&1; {}", line.replace("cargo run -q --", "hookwright"));
            let ran = Ran::of(sandbox.program("sh").args(["-c", &line]), "");
            assert_eq!(without_times(&ran.stdout), without_times(shown), "{page}: {line}");
            commands += 1;
        }
    }
    assert!(commands > 0, "{page} has no examples");
}

#[test]
fn the_examples_print_what_the_pages_show() {
    ["README.md", "docs/writing-hooks.md", "docs/testing.md"].into_iter().for_each(run_examples);
}

#[test]
fn the_clients_on_the_page_are_the_ones_that_are_run() {
    let shown = Vec::from_iter(blocks("docs/serve.md").into_iter().map(|(_, text)| text));
    let run = ["py", "mts"].map(|kind| {
        fs::read_to_string(repository(&format!("examples/clients/client.{kind}"))).unwrap()
    });
    assert_eq!(shown, run);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in
        files::sorted_entries(&repository("docs")).into_iter().chain([repository("README.md")])
    {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).flat_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains([':', ' '])) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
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

#[test]
fn completions_and_the_manual_page_know_each_commands_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        sandbox.run(&["completions", shell]).expect(0, "dry-run");
    }
    sandbox.run(&["man"]).expect(0, r"dry\-run");
}

#[test]
fn each_commands_help_opens_with_its_summary() {
    let sandbox = Sandbox::new();
    let help = sandbox.run(&["--help"]).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    for (name, summary) in listed.filter_map(|line| line.strip_prefix("  ")?.split_once(' ')) {
        if !matches!(name, "" | "help") {
            sandbox
                .run(&["help", name])
                .expect(0, summary.trim().get(..20).unwrap_or(summary.trim()));
        }
    }
}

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
