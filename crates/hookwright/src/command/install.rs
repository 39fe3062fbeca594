//! `hookwright install` and `uninstall`: have another agent call the bridge, or stop calling it.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use hookwright_engine::Context;
use hookwright_engine::trust::GatedConfig;

use crate::cli::Common;
use crate::explain::{title, whereabouts};
use crate::host::{Host, Launch, Scope, reach};
use crate::terminal::{self, BOLD, DIM, GREEN, YELLOW, paint, safe, safe_lines, short_path};

#[derive(Debug, clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// The agent
    #[arg(value_parser = Host::parser())]
    host: &'static Host,

    /// Whose configuration of that agent to change
    #[arg(long, default_value = "user")]
    scope: Scope,
}

pub fn install(&Args { host, scope }: &Args, common: &Common) -> Result<ExitCode> {
    let context = context(scope, common)?;
    let launch = Launch::new(host, scope, &context)?;
    let is_changed = host.install(&launch, &context)?;
    let file = short_path(&host.file(scope, &context), &context);
    let state = if is_changed { "Installed" } else { "Already installed" };
    let mut text = format!("{} for {} in {file}\n", paint(GREEN, state), host.title);

    let config = GatedConfig::load(&context);
    text += &unreachable_hooks(host, &config, &context);
    if let Some(overlap) = &host.overlap {
        text += &section("Hooks that it runs by itself:", &(overlap.take_over)(&config, &context)?);
    }
    text += &section("Still to do:", &steps(host, &launch, &config, &context));
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

pub fn uninstall(&Args { host, scope }: &Args, common: &Common) -> Result<ExitCode> {
    let context = context(scope, common)?;
    // First, so that no failure leaves a hook which neither the host nor the bridge runs.
    if let (Some(overlap), Scope::User) = (&host.overlap, scope) {
        (overlap.give_back)(&context)?;
    }
    let file = short_path(&host.file(scope, &context), &context);
    let mut text = match host.uninstall(scope, &context)? {
        true => format!("{} for {} from {file}\n", paint(GREEN, "Uninstalled"), host.title),
        false => format!("Not installed for {} in {file}\n", host.title),
    };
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

fn unreachable_hooks(host: &Host, config: &GatedConfig, context: &Context) -> String {
    let components = config.components(context);
    let hooks = config.hooks().chain(components.iter().flat_map(|source| &source.hooks));
    let list = String::from_iter(hooks.filter_map(|hook| {
        let why = reach::why_never(host, hook)?;
        let (event, place) = (paint(BOLD, hook.event), paint(DIM, whereabouts(hook, context)));
        Some(format!("  {event}  {}\n    {place}\n    why: {}\n", title(hook), safe(&why)))
    }));
    let heading = paint(YELLOW, format!("{} can never fire these hooks:", host.title));
    if list.is_empty() { list } else { format!("\n{heading}\n{list}") }
}

fn steps(host: &Host, launch: &Launch, config: &GatedConfig, context: &Context) -> Vec<String> {
    let (mut steps, title) = (Vec::new(), host.title);
    if let count @ 1.. = reach::awaiting_approval(config).count() {
        steps.push(format!(
            "Run `hookwright trust`: {count} of this project's hooks cannot run yet."
        ));
    }
    if !launch.is_found(context) {
        steps.push(format!(
            "Put hookwright on the PATH. Until then {title} refuses every tool call."
        ));
    }
    let own =
        host.setup.steps.iter().filter(|(scope, _)| scope.is_none_or(|it| it == launch.scope));
    steps.extend(own.map(|(_, step)| (*step).into()));
    if launch.scope == Scope::Project {
        steps.push(format!(
            "Have your team install hookwright. Without it {title} refuses every tool call."
        ));
    }
    steps.push(format!("Restart {title} if it is running."));
    steps
}

/// A heading and a list. An item's lines are indented alike, however they were written.
fn section(heading: &str, items: &[String]) -> String {
    let item = |text: &String| {
        let lines = Vec::from_iter(text.lines().map(str::trim_start));
        format!("  - {}\n", safe_lines(&lines.join("\n"), 4))
    };
    format!("\n{}\n{}", paint(BOLD, heading), String::from_iter(items.iter().map(item)))
}
