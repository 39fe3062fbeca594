//! `hookwright list`: every hook, where it comes from and whether it is active.

mod house_rules;

use std::borrow::Cow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::config::{Fault, Hook, Layer, Node, Plugin, Source};
use hookwright_engine::select::{Rule, Skip};
use hookwright_engine::trust::{ClaudeCodeView, Difference, Expected, GatedConfig, Kind, Review};
use hookwright_engine::{Context, Event, Trust};
use serde::Serialize;
use serde_json::Value;

use self::house_rules::{HouseRules, RuleRow};
use crate::claude::standing;
use crate::cli::Common;
use crate::explain::{self, Remark, Remarks, shorten, title, whereabouts};
use crate::runtime::require_flag_settings;
use crate::terminal::{self, BOLD, DIM, GREEN, YELLOW, counted, labelled, paint, safe, short_path};

/// Where the lines under a hook's state start.
const MARGIN: &str = "            ";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Show only this event's hooks
    event: Option<String>,

    /// Print an array with one object for each handler and each mod
    #[arg(long)]
    json: bool,

    /// Print one line for a status bar
    #[arg(long, conflicts_with = "json")]
    summary: bool,

    /// Show the project's hooks as if they were approved
    #[arg(long)]
    trust: bool,
}

/// A hook, and what becomes of it.
struct ListedHook<'a> {
    hook: &'a Hook,
    node: &'a Node,
    inactive: Option<Skip>,
    difference: Option<Difference>,
}

/// A plugin's JavaScript module. Only Claude Code runs it, and it may answer any event.
struct Mod<'a> {
    plugin: &'a Plugin,
    source: &'a Source,
    module: PathBuf,
    node: &'a Node,
    /// Why it is not to run.
    inactive: Option<String>,
    /// That Claude Code loads it all the same, in words.
    difference: Option<String>,
}

/// An object of `--json`.
#[derive(Serialize)]
struct JsonRow<'a> {
    id: String,
    /// `*` for a mod.
    event: &'static str,
    matcher: Option<&'a str>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(rename = "type")]
    kind: &'static str,
    runs: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    builtin: Option<String>,
    layer: Layer,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin: Option<&'a str>,
    file: Cow<'a, str>,
    line: usize,
    active: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    claude_code_differs: bool,
    /// How Claude Code differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    claude_code: Option<String>,
    handler: Value,
    /// For the guard, the house rules that it enforces on this event.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<RuleRow<'a>>,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let event: Option<Event> = args.event.as_deref().map(str::parse).transpose()?;
    let mut context = common.context()?.searching_packages_once();
    if args.trust {
        context.trust = Trust::All;
    }
    let config = GatedConfig::load(&context);
    require_flag_settings(&config)?;
    let components = config.components(&context);
    let sources: Vec<&Source> =
        config.sources().iter().map(AsRef::as_ref).chain(&components).collect();
    let view = standing::view(&config, &context);
    let review = (!args.trust).then(|| Review::new(&context));

    let mut entries = Vec::new();
    for (hook, _, node) in sources.iter().flat_map(|source| source.hook_nodes()) {
        if event.is_none_or(|event| event == hook.event) {
            let inactive = config.why_inactive(hook);
            let difference = view.difference(hook, inactive.as_ref());
            entries.push(ListedHook { hook, node, inactive, difference });
        }
    }
    entries.sort_by_key(|entry| entry.hook.event);
    let mods = mods(&config, review.as_ref(), &view);

    let waiting = match (&review, event) {
        (Some(review), None) => review.awaiting(),
        _ => entries
            .iter()
            .filter(|entry| entry.inactive.as_ref().is_some_and(Skip::awaits_approval))
            .count(),
    };
    let summary = summary(&entries, &mods, waiting);
    if args.summary {
        terminal::print(&format!("{summary}\n"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let guards = entries.iter().filter(|entry| entry.is_guard() && entry.inactive.is_none());
    let rules = HouseRules::load(&context, guards.map(|entry| entry.hook.event).collect());
    if args.json {
        // A mod belongs to no one event.
        let mods = if event.is_none() { &mods[..] } else { &[] };
        let rows: Vec<JsonRow<'_>> = entries
            .iter()
            .map(|entry| entry.row(&rules))
            .chain(mods.iter().map(Mod::row))
            .collect();
        terminal::print_json(&rows)?;
    } else {
        terminal::print(
            &(listing(&entries, &mods, &context)
                + &rules.listing(event, &context)
                + &labelled("", &summary)),
        )?;
    }

    let mut warnings = Vec::new();
    if let Some(review) = &review {
        warnings.extend(awaiting_approval(review, &view));
    }
    warnings.extend(problems(&config, &sources));
    warnings.extend(rules.mistakes());
    warnings.extend(explain::enclosing_project_note(&context));
    for warning in warnings {
        terminal::warn(&shorten(&warning, &context));
    }
    Ok(ExitCode::SUCCESS)
}

fn mods<'a>(
    config: &'a GatedConfig,
    review: Option<&Review>,
    view: &ClaudeCodeView<'_>,
) -> Vec<Mod<'a>> {
    let unapproved = review.map(Review::unapproved_plugins).unwrap_or_default();
    let mut mods = Vec::new();
    for source in config.sources() {
        let Some(plugin) = &source.origin.plugin else { continue };
        let is_unapproved = unapproved.iter().any(|other| other.root == plugin.root);
        let never_loads = view.why_mod_is_not_loaded(&source.origin);
        for (module, node) in source.modules() {
            let mut inactive = never_loads.clone();
            if inactive.is_none() && is_unapproved {
                inactive = Some("it is not approved; review it with `hookwright trust`".into());
            }
            let mut difference = None;
            if never_loads.is_none() && is_unapproved {
                difference = view.on_unapproved().map(|difference| difference.to_string());
            }
            mods.push(Mod { plugin, source, module, node, inactive, difference });
        }
    }
    mods
}

impl ListedHook<'_> {
    fn is_guard(&self) -> bool {
        explain::built_in(self.hook).is_some_and(|invocation| invocation.name == "guard")
    }

    fn row<'a>(&'a self, rules: &'a HouseRules) -> JsonRow<'a> {
        let hook = self.hook;
        JsonRow {
            id: hook.id(),
            event: hook.event.name(),
            matcher: Some(hook.matcher.as_str()).filter(|matcher| !matcher.is_empty()),
            rule: hook.handler.rule.as_ref().map(Rule::as_str),
            kind: hook.handler.action.kind().name(),
            runs: hook.handler.action.to_string(),
            builtin: explain::built_in(hook).map(|invocation| invocation.name),
            layer: hook.origin.layer,
            plugin: hook.origin.plugin.as_ref().map(|plugin| plugin.id.as_str()),
            file: hook.origin.path.to_string_lossy(),
            line: hook.line,
            active: self.inactive.is_none(),
            why: self.inactive.as_ref().map(|why| why.explain(hook).to_string()),
            claude_code_differs: self.difference.is_some(),
            claude_code: self.difference.as_ref().map(Difference::to_string),
            handler: self.node.to_value(),
            rules: if self.is_guard() { rules.rows(hook.event) } else { Vec::new() },
        }
    }
}

impl Mod<'_> {
    fn row(&self) -> JsonRow<'_> {
        JsonRow {
            id: self.plugin.id.clone(),
            event: "*",
            matcher: None,
            rule: None,
            kind: "mod",
            runs: self.module.to_string_lossy().into(),
            builtin: None,
            layer: Layer::Plugin,
            plugin: Some(&self.plugin.id),
            file: self.source.origin.path.to_string_lossy(),
            line: self.source.line(self.node.span.start),
            active: self.inactive.is_none(),
            why: self.inactive.clone(),
            claude_code_differs: self.difference.is_some(),
            claude_code: self.difference.clone(),
            handler: self.node.to_value(),
            rules: Vec::new(),
        }
    }
}

fn listing(entries: &[ListedHook<'_>], mods: &[Mod<'_>], context: &Context) -> String {
    let remark = |entry: &ListedHook<'_>| {
        Remark::new(entry.hook, entry.inactive.as_ref(), entry.difference.as_ref(), context)
    };
    let remarks = Remarks::new(&entries.iter().map(remark).collect::<Vec<_>>());
    let mut text = String::new();
    for of_event in entries.chunk_by(|one, next| one.hook.event == next.hook.event) {
        text += &format!("{}\n", paint(BOLD, of_event[0].hook.event));
        for entry in of_event {
            let state = match entry.inactive {
                None => paint(GREEN, "active"),
                Some(Skip::SwitchedOff { .. }) => paint(YELLOW, "disabled"),
                Some(_) => paint(YELLOW, "inactive"),
            };
            let remark = remark(entry);
            text +=
                &labelled(format!("  {state:9} "), &(title(entry.hook) + &remarks.mark(&remark)));
            let place = paint(DIM, whereabouts(entry.hook, context)).to_string();
            text += &labelled(format!("  {:9} ", entry.hook.id()), &place);
            text += &remarks.lines(&remark, MARGIN);
        }
        text += "\n";
    }
    if !mods.is_empty() {
        let heading = format!(
            "{} (only Claude Code runs them; they can answer any event)",
            paint(BOLD, "Mods")
        );
        text += &labelled("", &heading);
        for one in mods {
            let state = if one.inactive.is_none() {
                paint(GREEN, "active")
            } else {
                paint(YELLOW, "inactive")
            };
            text += &labelled(format!("  {state:9} "), &short_path(&one.module, context));
            text += &labelled(
                MARGIN,
                &paint(DIM, format!("plugin {}", safe(&one.plugin.id))).to_string(),
            );
            text += &Remark::of_texts(one.inactive.as_deref(), one.difference.as_deref(), context)
                .lines(MARGIN, MARGIN);
        }
        text += "\n";
    }
    text + &remarks.notes()
}

fn summary(entries: &[ListedHook<'_>], mods: &[Mod<'_>], waiting: usize) -> String {
    let count = |is_counted: fn(&ListedHook<'_>) -> bool| {
        entries.iter().filter(|entry| is_counted(entry)).count()
    };
    let mut line = counted(count(|entry| entry.inactive.is_none()), "hook");
    let active_mods = mods.iter().filter(|one| one.inactive.is_none()).count();
    if active_mods > 0 {
        line += &format!(" and {}", counted(active_mods, "mod"));
    }
    line += " active";
    let others = [
        (count(|entry| matches!(entry.inactive, Some(Skip::SwitchedOff { .. }))), "disabled"),
        (waiting, "awaiting approval"),
        (count(|entry| entry.difference == Some(Difference::Dropped)), "dropped by Claude Code"),
        (
            count(|entry| matches!(entry.difference, Some(Difference::DoesNotRun(_)))),
            "not run by Claude Code",
        ),
    ];
    for (count, state) in others {
        if count > 0 {
            line += &format!(", {count} {state}");
        }
    }
    line
}

/// Names what awaits approval, and is not in the listing as an inactive hook or mod.
fn awaiting_approval(review: &Review, view: &ClaudeCodeView<'_>) -> Vec<String> {
    let mut lines: Vec<String> = review.errors.iter().map(ToString::to_string).collect();
    for unit in review.pending() {
        let fate = match unit.kind {
            _ if !unit.origin.in_project => "is new",
            Kind::Hook | Kind::Mod => continue,
            Kind::Policy => "can only tighten until it is approved",
            Kind::Setting if view.on_unapproved().is_some() => {
                "is skipped until approved, though not by Claude Code"
            }
            _ => "is skipped until approved",
        };
        lines.push(format!(
            "{}:{}: {} {fate}",
            unit.origin.path.display(),
            unit.line,
            unit.describe()
        ));
    }
    for Expected { event, file, .. } in review.removed() {
        lines.push(format!("{file}: an approved {event} hook was removed"));
    }
    if let Some(last) = lines.last_mut() {
        *last += "; review the project with `hookwright trust`";
    }
    lines
}

/// What costs hooks that the listing therefore lacks.
fn problems(config: &GatedConfig, sources: &[&Source]) -> Vec<String> {
    let mut lines = Vec::new();
    for source in sources {
        for problem in &source.problems {
            let effect = match problem.fault {
                Fault::RejectedPlugin(_) => "; nothing of the plugin loads",
                _ if problem.drops_file => "; Claude Code drops the whole file",
                _ => "",
            };
            lines.push(format!("{}{effect}", source.describe(problem)));
        }
    }
    for plugin in config.missing_plugins() {
        let file = plugin.enabled_by.path.display();
        let id = &plugin.id;
        lines.push(format!(
            "{file} enables the plugin {id}, which is not installed for this project; install it \
             with `claude plugin install {}`",
            hookwright_code::shell::quote(id)
        ));
    }
    lines
}
