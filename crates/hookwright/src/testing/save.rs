//! `fire --save`: writes what just happened as a test.
//!
//! The file is meant to be committed, so it gets no secret and no path of this machine.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use hookwright_base::files;
use hookwright_base::git::Repository;
use hookwright_base::secrets::{MASK, Masker, may_name_secret};
use hookwright_base::sys;
use hookwright_base::text::abridge;
use hookwright_engine::config::{Config, Hook, Layer};
use hookwright_engine::select::Skip;
use hookwright_engine::trust::scripts::Finder;
use hookwright_engine::{Context, Decision, Event, Input, Outcome};
use serde_json::{Map, Value, json};

use super::file::{describe, read_text};
use super::format::{Document, Test};
use super::suite::Suite;
use crate::paths::replace_directory;
use crate::{masking, terminal};

/// Fields that are new in every session or call.
const PASSING: [&str; 4] = ["session_id", "transcript_path", "tool_use_id", "prompt_id"];
/// How many characters of a message a saved test expects.
const EXPECTED_TEXT: usize = 120;
/// How many characters a saved test's name may have.
const LONGEST_NAME: usize = 80;

/// One run of `fire`.
pub struct Fired<'a> {
    pub input: &'a Input,
    pub outcome: &'a Outcome,
    pub skills: &'a [PathBuf],
    pub agents: &'a [PathBuf],
    pub context: &'a Context,
    pub config: &'a Config,
}

/// Adds a test to `file`, and warns of what may keep it from passing.
pub fn save(file: &Path, fired: &Fired<'_>) -> Result<()> {
    let mut skips = fired.outcome.hooks.iter().filter_map(|report| report.skipped());
    ensure!(
        !skips.any(Skip::awaits_approval),
        "hooks that await approval did not run; add --trust"
    );
    let file = files::absolute(&fired.context.cwd, file);
    let draft = TestDraft::new(fired)?;
    append(&file, &draft.to_toml()?)?;
    for caveat in draft.caveats(&file) {
        terminal::warn(&caveat);
    }
    Ok(())
}

/// Adds a test to a file in one step, so that a full disk or a kill leaves the file as it was.
fn append(file: &Path, test: &str) -> Result<()> {
    let directory = file.parent().context("it is not a file's path")?;
    fs::create_dir_all(directory)?;
    // Of two saves at once, the second must read what the first wrote. The file itself is replaced,
    // so it cannot hold the lock. Some network file systems have no locks, and go without.
    let lock = File::open(directory)?;
    let _ = lock.lock();

    let is_new = !file.exists();
    let old = if is_new { String::new() } else { read_text(file)? };
    let gap = match old.as_str() {
        "" => "",
        old if old.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let added = format!("{gap}{test}").replace('\n', newline);
    let new = old + &added;
    toml::from_str::<Document>(&new)
        .map_err(|error| anyhow!("it is not a valid test file: {}", error.message()))?;
    sys::signals::survive_file_size_limit();
    files::replace(file, new.as_bytes())?;
    if is_new {
        // It would be private otherwise, unlike the rest of the project.
        sys::file::set_mode(file, 0o644)?;
    }
    Ok(())
}

/// The test that a run of `fire` becomes.
struct TestDraft<'a> {
    fired: &'a Fired<'a>,
    masker: Masker,
    /// The event's input, with its secrets masked.
    input: Input,
}

impl<'a> TestDraft<'a> {
    fn new(fired: &'a Fired<'a>) -> Result<Self> {
        let masker = masking::with_settings(fired.context, fired.config);
        let input = masked(fired.input.value(), &masker);
        Ok(Self { fired, masker, input: Input::try_from(input)? })
    }

    fn to_toml(&self) -> Result<String> {
        let name = self.portable(&describe(&self.input)).replace("${project}/", "");
        let mut keys = Map::new();
        keys.insert("name".into(), abridge(&name, LONGEST_NAME).into());
        keys.extend(self.input_keys()?);
        for (key, paths) in [("skill", self.fired.skills), ("agent", self.fired.agents)] {
            if !paths.is_empty() {
                keys.insert(key.into(), paths.iter().map(|path| self.component(path)).collect());
            }
        }
        if let Some(branch) = self.branch() {
            keys.insert("branch".into(), branch.into());
        }
        for (key, value) in self.expectations() {
            keys.insert(format!("expect.{key}"), value);
        }

        let mut text = String::from("[[test]]\n");
        for (key, mut value) in keys {
            change_strings(&key, &mut value, &|_, text| self.portable(text));
            let value =
                toml::Value::try_from(value).with_context(|| format!("TOML cannot hold {key}"))?;
            text.push_str(&format!("{key} = {value}\n"));
        }
        Ok(text)
    }

    /// The fewest keys from which the same input is built.
    fn input_keys(&self) -> Result<Map<String, Value>> {
        let input = &self.input;
        let event = input.event();
        let mut keys = Map::new();
        if event != Event::PreToolUse {
            keys.insert("event".into(), event.name().into());
        }
        if let Some(prompt) = input.text("prompt") {
            keys.insert("prompt".into(), prompt.into());
        }
        if event.spec().is_tool_event()
            && let Some(tool) = input.tool_name()
        {
            let (key, value) = self.call(tool);
            keys.insert(key.into(), value.into());
            let more = differences(input.tool_input(), self.rebuild(&keys)?.tool_input());
            if !more.is_empty() {
                let more = Value::from(more);
                let more = if has_null(&more) { more.to_string().into() } else { more };
                keys.insert("input".into(), more);
            }
        }

        let mut rest = differences(input.value(), self.rebuild(&keys)?.value());
        rest.retain(|key, _| key != "tool_input" && !PASSING.contains(&key.as_str()));
        if rest.values().any(has_null) {
            let assign = |(key, value): (&String, &Value)| match value.as_str() {
                Some(text) => format!("{key}={text}"),
                None => format!("{key}={value}"),
            };
            keys.insert("set".into(), rest.iter().map(assign).collect());
        } else if !rest.is_empty() {
            keys.insert("set".into(), rest.into());
        }
        Ok(keys)
    }

    /// The key that stands for a call of `tool`, and its value.
    fn call<'t>(&'t self, tool: &'t str) -> (&'static str, &'t str) {
        let arguments = self.input.tool_input();
        let path = arguments["file_path"].as_str().map(|path| {
            let relative = Path::new(path).strip_prefix(&self.fired.context.project);
            relative.ok().and_then(Path::to_str).unwrap_or(path)
        });
        match (tool, arguments["command"].as_str(), path) {
            ("Bash", Some(command), _) => ("bash", command),
            ("Write", _, Some(path)) => ("write", path),
            ("Edit", _, Some(path)) => ("edit", path),
            ("Read", _, Some(path)) => ("read", path),
            _ => ("tool", tool),
        }
    }

    /// The input that a test with these keys would build in the real project.
    fn rebuild(&self, keys: &Map<String, Value>) -> Result<Input> {
        let mut context = self.fired.context.clone();
        context.cwd.clone_from(&context.project);
        toml::from_str::<Test>(&toml::to_string(keys)?)?.build_input(&context, &[])
    }

    /// The user's branch, if it is not the one that tests start on and a hook seems to look at it.
    fn branch(&self) -> Option<String> {
        let Fired { context, outcome, .. } = self.fired;
        let reference = Repository::at(&context.project).branch();
        let branch = reference.strip_prefix("refs/heads/")?;
        if branch == "main" {
            return None;
        }
        let finder = Finder::new(context);
        let asks_git =
            |text: &str| text.contains("git") && (text.contains("branch") || text.contains("HEAD"));
        let looks_at_branch = |hook: &Hook| {
            let scripts = finder.hook(hook).scripts;
            asks_git(&hook.handler.action.to_string())
                || scripts.iter().filter_map(|script| script.text()).any(|text| asks_git(&text))
        };
        let mut ran = outcome.hooks.iter().filter(|report| report.skipped().is_none());
        ran.any(|report| looks_at_branch(&report.hook)).then(|| branch.to_owned())
    }

    fn expectations(&self) -> Map<String, Value> {
        let outcome = self.fired.outcome;
        let mut expected = Map::new();
        expected.insert("decision".into(), json!(outcome.decision));
        if outcome.halt {
            expected.insert("halt".into(), true.into());
        }
        for (key, texts) in [("to_model", &outcome.to_model), ("to_user", &outcome.to_user)] {
            let starts: Vec<_> =
                texts.iter().filter_map(|text| self.expected_start(text)).collect();
            match starts.as_slice() {
                [] => continue,
                [only] => expected.insert(key.into(), only.as_str().into()),
                _ => expected.insert(key.into(), starts.into()),
            };
        }
        let rewrites = [
            ("updated_input", outcome.updated_input.clone().map(Value::from)),
            ("updated_output", outcome.updated_output.clone()),
        ];
        for (key, rewrite) in rewrites {
            let Some(rewrite) = rewrite else { continue };
            // `true` only expects that there is a rewrite.
            let can_be_written = masked(&rewrite, &self.masker) == rewrite && !has_null(&rewrite);
            expected.insert(key.into(), if can_be_written { rewrite } else { true.into() });
        }
        expected
    }

    /// The first line of a message, up to its first secret.
    fn expected_start(&self, message: &str) -> Option<String> {
        // Later lines tend to hold what changes: listings, times, a tool's output.
        let line = message.trim().lines().next()?;
        let masked = self.masker.mask(line);
        let same = line.chars().zip(masked.chars()).take_while(|(plain, masked)| plain == masked);
        let start: String = same.map(|(plain, _)| plain).collect();
        if start.is_empty() {
            return None;
        }
        Some(self.portable(&start).chars().take(EXPECTED_TEXT).collect())
    }

    /// A skill's or agent's path as a test gives it: from its plugin's root, or else the project's.
    fn component(&self, path: &Path) -> String {
        let context = self.fired.context;
        let path = files::absolute(&context.cwd, path);
        let mut roots = context.plugin_dirs.iter().rev().chain([&context.project]);
        let relative = roots.find_map(|root| path.strip_prefix(root).ok());
        relative.unwrap_or(&path).to_string_lossy().into()
    }

    /// `text` with placeholders for this machine's directories.
    fn portable(&self, text: &str) -> String {
        let Context { project, home, .. } = self.fired.context;
        // The project comes first, since it is usually inside home.
        let text = replace_directory(text, &project.to_string_lossy(), "${project}");
        replace_directory(&text, &home.to_string_lossy(), "${home}").into_owned()
    }

    /// What may keep the test from being found, or from passing.
    fn caveats(&self, file: &Path) -> Vec<String> {
        let Fired { context, outcome, input, .. } = self.fired;
        let mut caveats = Vec::new();
        let mut found = Suite::find(context).into_iter().flat_map(|suite| suite.files);
        if !found.any(|found| found == file) {
            let advice =
                "`hookwright test` finds only *.test.toml under .claude/ or a plugin's hooks/";
            caveats.push(advice.into());
        }
        if self.input.value() != input.value() {
            let advice = "a secret was saved as ***; if a hook looks for it, put in a made-up one";
            caveats.push(advice.into());
        }
        for report in outcome.hooks.iter() {
            let Some(run) = report.run() else { continue };
            let place = report.hook.place();
            if runs_in_tests(&report.hook, context) {
                if run.failure.is_some() {
                    caveats.push(format!(
                        "the test will fail for as long as the hook at {place} does"
                    ));
                }
            } else if run.decision != Decision::None || !run.stdout.is_empty() {
                caveats.push(format!(
                    "the hook at {place} had a say, but tests run only the project's"
                ));
            }
        }
        caveats
    }
}

/// Tests leave out the user's own hooks, an administrator's, and those of installed plugins.
fn runs_in_tests(hook: &Hook, context: &Context) -> bool {
    let origin = &hook.origin;
    !matches!(origin.layer, Layer::User | Layer::Local | Layer::Managed)
        && origin.plugin.as_ref().is_none_or(|plugin| context.plugin_dirs.contains(&plugin.root))
}

/// `value` without the secrets in its texts, and without those that a field's name gives away.
fn masked(value: &Value, masker: &Masker) -> Value {
    /// A shorter value under a name such as `key` is more likely an id.
    const SHORTEST_SECRET: usize = 8;
    let mut value = value.clone();
    change_strings("", &mut value, &|name, text| {
        if may_name_secret(name) && text.len() >= SHORTEST_SECRET {
            MASK.into()
        } else {
            masker.mask(text)
        }
    });
    value
}

/// Replaces each string in `value`. `change` is also given the name of the field that holds it.
fn change_strings(name: &str, value: &mut Value, change: &dyn Fn(&str, &str) -> String) {
    match value {
        Value::String(text) => *text = change(name, text),
        Value::Array(items) => {
            for item in items {
                change_strings(name, item, change);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                change_strings(name, field, change);
            }
        }
        _ => {}
    }
}

/// The fields of `actual` that `built` lacks or has otherwise.
fn differences(actual: &Value, built: &Value) -> Map<String, Value> {
    let fields = actual.as_object().into_iter().flatten();
    let differing = fields.filter(|(key, value)| built.get(key) != Some(value));
    differing.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// TOML has no null, so such a value must be written in another way.
fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(fields) => fields.values().any(has_null),
        other => other.is_null(),
    }
}
