//! `hookwright disable` and `enable`: switch hooks off and on, without editing their files.

use std::collections::HashSet;
use std::fmt::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail, ensure};
use hookwright_base::secrets::Masker;
use hookwright_engine::Context;
use hookwright_engine::config::{Hook, Plugin};
use hookwright_engine::select::OffList;
use hookwright_engine::trust::GatedConfig;
use jiff::{Span, ZonedDateTime};

use crate::builtin::invocation::command_text;
use crate::claude::standing::{self, Hindrance, ModStanding};
use crate::cli::Common;
use crate::explain::{self, built_in};
use crate::runtime::require_flag_settings;
use crate::terminal::{self, DIM, GREEN, YELLOW, counted, paint, safe, short_path};
use crate::{log, masking};

/// How many hooks are shown of those that an ambiguous text is in.
const MOST_SHOWN: usize = 20;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  hookwright disable 3f2a9c1e
  hookwright disable prettier --for 1h
  hookwright enable prettier")]
pub struct DisableArgs {
    /// An id from `hookwright list`, a plugin's name, or text that is in just one hook
    #[arg(required = true)]
    which: Vec<String>,

    /// Switch on again after this long, such as 30m, 1h or 2d
    #[arg(long = "for", value_name = "TIME", value_parser = end_of)]
    until: Option<ZonedDateTime>,
}

#[derive(Debug, clap::Args)]
pub struct EnableArgs {
    /// An id from `hookwright list`, a plugin's name, or text that is in just one hook
    #[arg(required = true)]
    which: Vec<String>,
}

/// The moment at which a while that starts now ends.
fn end_of(text: &str) -> Result<ZonedDateTime, &'static str> {
    let now = ZonedDateTime::now();
    match text.trim().to_lowercase().parse::<Span>().and_then(|span| now.checked_add(span)) {
        Ok(end) if end.timestamp() > now.timestamp() => Ok(end),
        _ => Err("expected a length of time, such as 30m, 1h or 2d"),
    }
}

pub fn disable(args: &DisableArgs, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let catalogue = ListedHooks::read(&context)?;
    let mut choices = Vec::new();
    for which in &args.which {
        let chosen = catalogue.choose(which.trim(), |_| true)?;
        ensure!(
            !chosen.iter().any(ChosenHooks::is_managed),
            "{which:?} is managed by an administrator, and cannot be disabled"
        );
        choices.extend(chosen);
    }
    let until = args.until.as_ref().map(|end| {
        SystemTime::UNIX_EPOCH
            + Duration::from_millis(end.timestamp().as_millisecond().unsigned_abs())
    });
    OffList::update(&context, |list| {
        for choice in &choices {
            match choice {
                ChosenHooks::Hook(hook) => list.disable(hook, until),
                ChosenHooks::Plugin(plugin) => {
                    list.disable_plugin(plugin, context.is_in_project(&plugin.root), until);
                }
            }
        }
    })?;

    let mut text = String::new();
    let how_long = match &args.until {
        Some(end) => format!(" until {}", log::local_time(end.timestamp())),
        None => String::new(),
    };
    for choice in &choices {
        let state = format!("{}{how_long}: ", paint(YELLOW, "Disabled"));
        text += &paragraph(&(state + &catalogue.describe(choice)));
    }
    for copy in catalogue.running_copies(&choices) {
        text += &paragraph(&format!("Another copy is still on: {}", catalogue.describe_hook(copy)));
    }
    match standing::of(&context) {
        ModStanding::InCharge(_) => {}
        ModStanding::NotInstalled => {
            text += "Claude Code obeys this only after `hookwright install claude`.\n";
        }
        ModStanding::Hindered(Hindrance { cause, remedy, .. }) => {
            text += &terminal::labelled(
                "",
                &safe(&format!("Claude Code does not obey this: {cause}. {remedy}")),
            );
        }
    }
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

pub fn enable(args: &EnableArgs, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let catalogue = ListedHooks::read(&context)?;
    let before = OffList::load(&context);
    let is_off = |hook: &Hook| before.why_off(hook).is_some();
    let mut choices = Vec::new();
    let mut gone = Vec::new();
    for which in args.which.iter().map(|which| which.trim()) {
        match catalogue.choose(which, is_off) {
            Ok(chosen) => choices.extend(chosen),
            Err(_) if before.mentions(which) => gone.push(which),
            Err(error) => return Err(error),
        }
    }
    OffList::update(&context, |list| {
        for choice in &choices {
            if let ChosenHooks::Plugin(plugin) = choice {
                list.enable_plugin(plugin, context.is_in_project(&plugin.root));
            }
            for hook in catalogue.hooks_of(choice) {
                list.enable(hook);
            }
        }
        for name in &gone {
            list.forget(name);
        }
    })?;

    let mut text = String::new();
    for choice in &choices {
        let was_off = match choice {
            ChosenHooks::Plugin(plugin) if before.mentions(&plugin.id) => true,
            _ => catalogue.hooks_of(choice).into_iter().any(is_off),
        };
        let state = if was_off { "Enabled" } else { "Already enabled" };
        text += &paragraph(&format!("{}: {}", paint(GREEN, state), catalogue.describe(choice)));
        if let ChosenHooks::Hook(hook) = choice
            && let Some(why) = catalogue.config.why_inactive(hook)
        {
            text += &paragraph(&safe(&format!("It is still inactive: {}.", why.explain(hook))));
        }
    }
    for name in gone {
        writeln!(
            text,
            "{}: {}, which is not configured here",
            paint(GREEN, "Enabled"),
            safe(name)
        )?;
    }
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

/// Whole lines, of which all but the first are indented.
fn paragraph(text: &str) -> String {
    terminal::wrap(text, 2) + "\n"
}

/// What a WHICH stands for.
enum ChosenHooks<'a> {
    Hook(&'a Hook),
    Plugin(&'a Plugin),
}

impl ChosenHooks<'_> {
    fn is_managed(&self) -> bool {
        match self {
            Self::Hook(hook) => hook.is_managed(),
            Self::Plugin(plugin) => plugin.managed,
        }
    }
}

/// The hooks and plugins that `list` shows here.
struct ListedHooks<'a> {
    context: &'a Context,
    config: GatedConfig,
    hooks: Vec<Arc<Hook>>,
    masker: Masker,
}

impl<'a> ListedHooks<'a> {
    fn read(context: &'a Context) -> Result<Self> {
        let config = GatedConfig::load(context);
        require_flag_settings(&config)?;
        let mut hooks: Vec<_> = config.hooks().cloned().collect();
        hooks.extend(config.components(context).into_iter().flat_map(|source| source.hooks));
        let masker = masking::with_settings(context, &config);
        Ok(Self { context, config, hooks, masker })
    }

    /// Reads `which` as an id, else as the name of a plugin or a built-in, else as text in a hook.
    /// Where it fits several hooks, only the `preferred` ones count.
    fn choose(
        &self,
        which: &str,
        preferred: impl Fn(&Hook) -> bool,
    ) -> Result<Vec<ChosenHooks<'_>>> {
        ensure!(!which.is_empty(), "name a hook; `hookwright list` shows their ids");
        let mut found = self.hooks_where(|hook| hook.id().eq_ignore_ascii_case(which));
        if found.is_empty() {
            if let Some(plugin) = self.plugin_named(which)? {
                return Ok(vec![ChosenHooks::Plugin(plugin)]);
            }
            found = self.hooks_where(|hook| built_in(hook).is_some_and(|own| own.name == which));
        }
        if found.is_empty() {
            found = self.hooks_with_text(which);
        }
        if found.iter().any(|hook| preferred(hook)) {
            found.retain(|hook| preferred(hook));
        }
        match found[..] {
            [] => bail!("no hook or plugin here matches {which:?}; `hookwright list` shows them"),
            [hook] => Ok(vec![ChosenHooks::Hook(hook)]),
            _ if is_one_built_in(&found) => Ok(found.into_iter().map(ChosenHooks::Hook).collect()),
            _ => {
                for hook in found.iter().take(MOST_SHOWN) {
                    terminal::print(&paragraph(&self.describe_hook(hook)))?;
                }
                let ids: Vec<_> = found.iter().take(MOST_SHOWN).map(|hook| hook.id()).collect();
                let ids = ids.join(" ");
                bail!("{which:?} is in {} hooks; name one or more by id: {ids}", found.len())
            }
        }
    }

    fn plugin_named(&self, name: &str) -> Result<Option<&Plugin>> {
        let name = name.to_lowercase();
        let mut named: Vec<&Plugin> = self.config.plugins().map(Arc::as_ref).collect();
        named.retain(|plugin| {
            let short_id = plugin.id.split('@').next().unwrap_or_default();
            [&*plugin.name, &*plugin.id, short_id].iter().any(|known| known.to_lowercase() == name)
        });
        named.dedup_by(|one, other| one.id == other.id);
        if named.len() > 1 {
            let ids: Vec<_> = named.iter().map(|plugin| &*plugin.id).collect();
            bail!("several plugins are named {name:?}; give one of {}", ids.join(", "));
        }
        Ok(named.pop())
    }

    /// The hooks that run something with `text` in it. Failing that, letter case is ignored, and
    /// then the rest of a hook is searched too.
    fn hooks_with_text(&self, text: &str) -> Vec<&Hook> {
        let lowered = text.to_lowercase();
        let has_text = |part: &str| part.to_lowercase().contains(&lowered);
        let runs = |hook: &Hook| command_text(&hook.handler.action.to_string()).to_owned();
        let mut found = self.hooks_where(|hook| runs(hook).contains(text));
        if found.is_empty() {
            found = self.hooks_where(|hook| has_text(&runs(hook)));
        }
        if found.is_empty() {
            found = self.hooks_where(|hook| {
                has_text(hook.matcher.as_str())
                    || hook.event.name().eq_ignore_ascii_case(text)
                    || hook.handler.rule.as_ref().is_some_and(|rule| has_text(rule.as_str()))
                    || hook.handler.status_message.as_deref().is_some_and(has_text)
            });
        }
        found
    }

    /// The hooks that pass a test. Identical copies in one file are one hook.
    fn hooks_where(&self, test: impl Fn(&Hook) -> bool) -> Vec<&Hook> {
        let mut seen = HashSet::new();
        let passing = self.hooks.iter().map(Arc::as_ref).filter(|hook| test(hook));
        passing.filter(|hook| seen.insert((hook.id(), &hook.origin.path))).collect()
    }

    fn hooks_of<'c>(&'c self, choice: &ChosenHooks<'c>) -> Vec<&'c Hook> {
        match *choice {
            ChosenHooks::Hook(hook) => vec![hook],
            ChosenHooks::Plugin(plugin) => {
                self.hooks_where(|hook| hook.origin.plugin.as_deref() == Some(plugin))
            }
        }
    }

    /// The active hooks that do the same on the same event as one that was just switched off.
    fn running_copies(&self, choices: &[ChosenHooks<'_>]) -> Vec<&Hook> {
        let work = |hook: &Hook| (hook.event, explain::name(hook));
        let mut disabled = Vec::new();
        for choice in choices {
            if let ChosenHooks::Hook(hook) = choice {
                disabled.push(work(hook));
            }
        }
        self.hooks_where(|hook| {
            disabled.contains(&work(hook)) && self.config.why_inactive(hook).is_none()
        })
    }

    fn describe(&self, choice: &ChosenHooks<'_>) -> String {
        match choice {
            ChosenHooks::Hook(hook) => self.describe_hook(hook),
            ChosenHooks::Plugin(plugin) => {
                let hooks = counted(self.hooks_of(choice).len(), "hook");
                format!("the plugin {} ({hooks})", safe(&plugin.id))
            }
        }
    }

    fn describe_hook(&self, hook: &Hook) -> String {
        let runs = self.masker.excerpt(&explain::name(hook), 160);
        let place = format!("{}:{}", short_path(&hook.origin.path, self.context), hook.line);
        format!("{} {} {}\n{}", hook.id(), hook.event, safe(&runs), paint(DIM, place))
    }
}

/// Whether some hooks are one built-in with the same options, on any events and in any files.
fn is_one_built_in(hooks: &[&Hook]) -> bool {
    let title = |hook: &Hook| built_in(hook).map(|invocation| invocation.title());
    hooks.windows(2).all(|pair| title(pair[0]).is_some_and(|first| title(pair[1]) == Some(first)))
}
