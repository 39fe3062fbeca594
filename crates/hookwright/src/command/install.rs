//! `hookwright install` and `uninstall`: have another agent call the bridge, or stop calling it.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use hookwright_engine::Context;
use hookwright_engine::trust::GatedConfig;

use super::install_claude;
use crate::claude::install::Route;
use crate::cli::Common;
use crate::explain::title;
use crate::host::{BridgeLaunch, Host, Scope, SetupChanges, reach};
use crate::terminal::{self, BOLD, DIM, GREEN, YELLOW, labelled, paint, safe, short_path};

#[derive(Debug, clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// The agent
    #[arg(value_name = "HOST", value_parser = agent_names())]
    agent: String,

    /// Whose configuration of that agent to change
    #[arg(long, default_value = "user")]
    scope: AnyScope,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum AnyScope {
    /// Yours, for every project
    User,
    /// This project's, to commit; not for claude
    Project,
    /// Everyone's on this machine; only for claude
    Managed,
}

/// An agent, with a scope that it has.
enum InstallTarget {
    ClaudeCode(Route),
    Bridged(&'static Host, Scope),
}

fn agent_names() -> PossibleValuesParser {
    PossibleValuesParser::new(std::iter::once("claude").chain(Host::all().map(|host| host.name)))
}

impl Args {
    fn target(&self) -> Result<InstallTarget> {
        Ok(match (Host::named(&self.agent), self.scope) {
            (None, AnyScope::User) => InstallTarget::ClaudeCode(Route::User),
            (None, AnyScope::Managed) => InstallTarget::ClaudeCode(Route::Managed),
            (None, AnyScope::Project) => {
                bail!(
                    "a project cannot vouch for itself, so the scope for claude is user or managed"
                )
            }
            (Some(host), AnyScope::User) => InstallTarget::Bridged(host, Scope::User),
            (Some(host), AnyScope::Project) => InstallTarget::Bridged(host, Scope::Project),
            (Some(host), AnyScope::Managed) => {
                bail!("the scope for {} is user or project", host.name)
            }
        })
    }
}

pub fn install(args: &Args, common: &Common) -> Result<ExitCode> {
    match args.target()? {
        InstallTarget::ClaudeCode(route) => {
            let context = common.context()?;
            terminal::print(&install_claude::install(route, &context)?)?;
            if route == Route::User {
                install_claude::offer_alias(true, &context)?;
            }
        }
        InstallTarget::Bridged(host, scope) => {
            terminal::print(&install_host(host, scope, &context(scope, common)?)?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Has a host call the bridge, and gives the report for the user.
pub fn install_host(host: &Host, scope: Scope, context: &Context) -> Result<String> {
    let launch = BridgeLaunch::new(host, scope, context)?;
    let changes = host.install(&launch, context)?;
    let file = short_path(&host.file(scope, context), context);
    let state = if changes.any { "Installed" } else { "Already installed" };
    let mut text = format!("{} for {} in {file}\n", paint(GREEN, state), host.title);
    text += &edits(&changes);

    let config = GatedConfig::load(context);
    text += &unreachable_hooks(host, &config, context);
    if let Some(overlap) = &host.overlap {
        text += &section("Hooks that it runs by itself:", &(overlap.take_over)(&config, context)?);
    }
    text += &section("Still to do:", &steps(host, &launch, &config, context));
    Ok(text)
}

pub fn uninstall(args: &Args, common: &Common) -> Result<ExitCode> {
    let (host, scope) = match args.target()? {
        InstallTarget::ClaudeCode(route) => {
            terminal::print(&install_claude::uninstall(route, &common.context()?)?)?;
            return Ok(ExitCode::SUCCESS);
        }
        InstallTarget::Bridged(host, scope) => (host, scope),
    };
    let context = context(scope, common)?;
    // First, so that no failure leaves a hook which neither the host nor the bridge runs.
    if let (Some(overlap), Scope::User) = (&host.overlap, scope) {
        (overlap.give_back)(&context)?;
    }
    let file = short_path(&host.file(scope, &context), &context);
    let changes = host.uninstall(scope, &context)?;
    let mut text = if changes.any {
        format!("{} for {} from {file}\n", paint(GREEN, "Uninstalled"), host.title)
    } else {
        format!("Not installed for {} in {file}\n", host.title)
    };
    text += &edits(&changes);
    let other = scope.other();
    if host.is_installed(other, &context) {
        let command = format!("hookwright uninstall {} --scope {other}", host.name);
        text += &format!("It is still installed for the {other}; `{command}` removes that.\n");
    }
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn context(scope: Scope, common: &Common) -> Result<Context> {
    let context = common.context()?;
    // At home, a project's file would be the user's own.
    ensure!(
        scope == Scope::User || context.project != context.home,
        "there is no project here; `-C DIR` names one"
    );
    Ok(context)
}

/// What became of the user's own edits.
fn edits(changes: &SetupChanges) -> String {
    changes.edits.iter().map(|edit| labelled("", &safe(edit))).collect()
}

fn unreachable_hooks(host: &Host, config: &GatedConfig, context: &Context) -> String {
    let components = config.components(context);
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for hook in config.hooks().chain(components.iter().flat_map(|source| &source.hooks)) {
        if let Some(why) = reach::why_never(host, hook) {
            by_reason.entry(why).or_default().push(hook);
        }
    }
    if by_reason.is_empty() {
        return String::new();
    }
    let heading = paint(YELLOW, format!("{} can never fire these hooks:", host.title));
    let mut text = format!("\n{heading}\n");
    for (why, hooks) in by_reason {
        text += &labelled("  ", &format!("{}:", safe(&why)));
        for hook in hooks {
            let place = format!("{}:{}", short_path(&hook.origin.path, context), hook.line);
            text += &labelled("    - ", &format!("{}  {}", title(hook), paint(DIM, place)));
        }
    }
    text
}

fn steps(
    host: &Host,
    launch: &BridgeLaunch,
    config: &GatedConfig,
    context: &Context,
) -> Vec<String> {
    let title = host.title;
    let mut steps = Vec::new();
    if let count @ 1.. = reach::awaiting_approval(config).count() {
        steps.push(format!(
            "Run `hookwright trust`: {count} of this project's hooks cannot run yet."
        ));
    }
    if !launch.is_found(context) {
        steps.push(format!(
            "Put hookwright on the PATH. Until then {title} refuses every tool call."
        ));
    } else if let Some(fault) = host.fault(launch.scope, context) {
        steps.push(format!("Mend your own command in that file: {fault}."));
    }
    for (scope, step) in host.setup.steps {
        if scope.is_none_or(|scope| scope == launch.scope) {
            steps.push((*step).into());
        }
    }
    if launch.scope == Scope::Project {
        steps.push(format!(
            "Have your team install hookwright. Without it {title} refuses every tool call."
        ));
    }
    steps.push(format!("Restart {title} if it is running."));
    steps
}

/// A heading and a list. Each item is one paragraph, however its lines were written.
fn section(heading: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{}\n", paint(BOLD, heading));
    for item in items {
        let words = Vec::from_iter(item.split_whitespace());
        text += &labelled("  - ", &safe(&words.join(" ")));
    }
    text
}
