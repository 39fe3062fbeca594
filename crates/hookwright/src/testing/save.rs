//! `fire --save`: writes what just happened as a test.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, anyhow, ensure};
use hookwright_base::files;
use hookwright_base::secrets::{MASK, Masker};
use hookwright_base::text::abridge;
use hookwright_engine::config::{Config, Layer};
use hookwright_engine::select::Skip;
use hookwright_engine::trust::scripts::Finder;
use hookwright_engine::{Context, Event, Input, Outcome};
use serde_json::{Map, Value, json};

use super::file::{describe, read_text};
use super::format::{Document, Test};
use super::suite::Suite;
use crate::masking;
use crate::terminal;

/// Fields that are new in every session or call.
const PASSING: [&str; 4] = ["session_id", "transcript_path", "tool_use_id", "prompt_id"];
/// How many characters of a message a saved test expects.
const EXPECTED_TEXT: usize = 120;

/// One run of `fire`.
pub struct Fired<'a> {
    pub input: &'a Input,
    pub outcome: &'a Outcome,
    pub skills: &'a [PathBuf],
    pub agents: &'a [PathBuf],
    pub context: &'a Context,
    pub config: &'a Config,
}

/// Appends a test to `file`, and warns of what may keep it from passing.
pub fn save(file: &Path, fired: &Fired<'_>) -> Result<()> {
    let reports = fired.outcome.hooks.iter();
    ensure!(
        !reports.filter_map(|report| report.skipped()).any(Skip::awaits_approval),
        "hooks that await approval did not run; add --trust"
    );
    let old = if file.exists() { read_text(file)? } else { String::new() };
    let gap = match old.as_str() {
        "" => "",
        old if old.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let added = format!("{gap}{}", fired.to_toml()?).replace('\n', newline);
    toml::from_str::<Document>(&format!("{old}{added}"))
        .map_err(|error| anyhow!("it is not a valid test file: {}", error.message()))?;
    file.parent().into_iter().try_for_each(fs::create_dir_all)?;
    File::options().append(true).create(true).open(file)?.write_all(added.as_bytes())?;
    fired.caveats(file).iter().for_each(|caveat| terminal::warn(caveat));
    Ok(())
}

impl Fired<'_> {
    fn to_toml(&self) -> Result<String> {
        let name = self.portable(&describe(self.input)).replace("${project}/", "");
        let mut keys = Map::from_iter([("name".into(), abridge(&name, 80).into())]);
        keys.extend(self.input_keys()?);
        for (key, paths) in [("skill", self.skills), ("agent", self.agents)] {
            let absolute = paths.iter().map(|path| files::absolute(&self.context.cwd, path));
            let paths: Vec<_> = absolute.map(|path| self.component(&path)).collect();
            keys.extend((!paths.is_empty()).then(|| (key.into(), paths.into())));
        }
        keys.extend(self.branch().map(|branch| ("branch".into(), branch.into())));
        keys.extend(self.expectations().into_iter().map(|(key, it)| (format!("expect.{key}"), it)));
        keys.into_iter().try_fold(String::from("[[test]]\n"), |text, (key, mut value)| {
            self.make_portable(&mut value);
            let value =
                toml::Value::try_from(value).with_context(|| format!("TOML cannot hold {key}"))?;
            Ok(format!("{text}{key} = {value}\n"))
        })
    }

    /// The fewest keys from which the same input is built.
    fn input_keys(&self) -> Result<Map<String, Value>> {
        let (input, event) = (self.input, self.input.event());
        let mut keys = Map::new();
        keys.extend((event != Event::PreToolUse).then(|| ("event".into(), event.name().into())));
        keys.extend(input.text("prompt").map(|prompt| ("prompt".into(), prompt.into())));
        if let Some(tool) = input.tool_name().filter(|_| event.spec().is_tool_event()) {
            let (key, value) = self.call(tool);
            keys.insert(key.into(), value.into());
            let more = differences(input.tool_input(), self.rebuild(&keys)?.tool_input());
            if !more.is_empty() {
                let more = Value::from(more);
                keys.insert(
                    "input".into(),
                    if has_null(&more) { more.to_string().into() } else { more },
                );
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
            Path::new(path)
                .strip_prefix(&self.context.project)
                .ok()
                .and_then(Path::to_str)
                .unwrap_or(path)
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
        let mut context = self.context.clone();
        context.cwd.clone_from(&context.project);
        toml::from_str::<Test>(&toml::to_string(keys)?)?.build_input(&context, &[])
    }

    /// The user's branch, if it is not the one that tests start on and a hook seems to look at it.
    fn branch(&self) -> Option<String> {
        let finder = Finder::new(self.context);
        let asks =
            |text: &str| text.contains("git") && (text.contains("branch") || text.contains("HEAD"));
        let mut ran = self.outcome.hooks.iter().filter(|report| report.skipped().is_none());
        ran.find(|report| {
            let scripts = finder.hook(&report.hook).scripts;
            asks(&report.hook.handler.action.to_string())
                || scripts.iter().filter_map(|script| script.text()).any(|text| asks(&text))
        })?;
        let mut git = Command::new("git");
        let said =
            git.args(["branch", "--show-current"]).current_dir(&self.context.project).output();
        let branch = String::from_utf8(said.ok()?.stdout).ok()?.trim().to_owned();
        (!matches!(&*branch, "" | "main")).then_some(branch)
    }

    fn expectations(&self) -> Map<String, Value> {
        let outcome = self.outcome;
        let mut expected = Map::from_iter([("decision".into(), json!(outcome.decision))]);
        expected.extend(outcome.halt.then(|| ("halt".into(), true.into())));
        let masker = masking::with_settings(self.context, self.config);
        for (key, texts) in [("to_model", &outcome.to_model), ("to_user", &outcome.to_user)] {
            // Later lines tend to hold what changes: listings, times, a tool's output.
            let starts = texts.iter().filter_map(|text| text.trim().lines().next());
            let starts = starts.map(|line| self.expected_start(line, &masker));
            expected.extend(one_or_many(starts.collect()).map(|it| (key.into(), it)));
        }
        let input = outcome.updated_input.clone().map(Value::from);
        for (key, value) in
            [("updated_input", input), ("updated_output", outcome.updated_output.clone())]
        {
            expected
                .extend(value.map(|it| (key.into(), if has_null(&it) { true.into() } else { it })));
        }
        expected
    }

    /// A line up to its first secret, since the test file is meant to be committed.
    fn expected_start(&self, line: &str, masker: &Masker) -> String {
        let masked = masker.mask_known(line);
        let open =
            if masked == line { line } else { masked.split(MASK).next().unwrap_or_default() };
        self.portable(open).chars().take(EXPECTED_TEXT).collect()
    }

    /// A skill's or agent's path as a test gives it.
    fn component(&self, path: &Path) -> String {
        let mut roots = [&self.context.project].into_iter().chain(&self.context.plugin_dirs).rev();
        roots.find_map(|root| path.strip_prefix(root).ok()).unwrap_or(path).to_string_lossy().into()
    }

    fn make_portable(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.portable(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.make_portable(item)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.make_portable(it)),
            _ => {}
        }
    }

    /// `text` with placeholders for this machine's directories.
    fn portable(&self, text: &str) -> String {
        let places = [(&self.context.project, "${project}"), (&self.context.home, "${home}")];
        places.iter().fold(text.into(), |text, (place, name)| {
            crate::paths::replace_directory(&text, &place.to_string_lossy(), name).into_owned()
        })
    }

    fn caveats(&self, file: &Path) -> Vec<String> {
        let (mut caveats, file) = (Vec::new(), files::absolute(&self.context.cwd, file));
        if !Suite::find(self.context).iter().any(|suite| suite.files.contains(&file)) {
            caveats.push(
                "`hookwright test` finds only *.test.toml under .claude/ or a plugin's hooks/"
                    .into(),
            );
        }
        for report in self.outcome.hooks.iter() {
            let Some(run) = report.run() else { continue };
            let (place, origin) = (report.hook.place(), &report.hook.origin);
            let is_personal = matches!(origin.layer, Layer::User | Layer::Local | Layer::Managed)
                || origin
                    .plugin
                    .as_ref()
                    .is_some_and(|it| !self.context.plugin_dirs.contains(&it.root));
            if is_personal && (run.decision != Default::default() || !run.stdout.is_empty()) {
                caveats.push(format!(
                    "the hook at {place} had a say, but tests run only the project's"
                ));
            } else if !is_personal && run.failure.is_some() {
                caveats.push(format!("the test will fail for as long as the hook at {place} does"));
            }
        }
        caveats
    }
}

/// The fields of `actual` that `built` lacks or has otherwise.
fn differences(actual: &Value, built: &Value) -> Map<String, Value> {
    let fields = actual.as_object().into_iter().flatten();
    let differing = fields.filter(|(key, value)| built.get(key) != Some(value));
    differing.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// TOML has no null.
fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(fields) => fields.values().any(has_null),
        other => other.is_null(),
    }
}

fn one_or_many(mut texts: Vec<String>) -> Option<Value> {
    if texts.len() > 1 { Some(texts.into()) } else { texts.pop().map(Value::from) }
}
