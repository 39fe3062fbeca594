//! `hookwright install` and `uninstall`: have another agent call the bridge, or stop calling it.

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::Context;
use hookwright_engine::config::Config;

use crate::cli::Common;
use crate::explain::{title, whereabouts};
use crate::host::setup::{Launch, Scope};
use crate::host::{Host, reach};
use crate::terminal::{self, BOLD, DIM, GREEN, YELLOW, paint, safe, short_path};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent
    #[arg(value_parser = Host::parser())]
    host: &'static Host,

    /// Whose configuration of that agent to change
    #[arg(long, default_value = "user")]
    scope: Scope,
}

pub fn install(&Args { host, scope }: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let launch = Launch::new(host, scope, &context)?;
    let is_changed = host.install(&launch, &context)?;
    let file = short_path(&(host.setup.file)(scope, &context), &context);
    let state = if is_changed { "Installed" } else { "Already installed" };
    let mut text = format!("{} for {} in {file}\n", paint(GREEN, state), host.title);

    let config = Config::load(&context);
    text += &unreachable_hooks(host, &config, &context)?;
    if let Some(overlap) = &host.overlap {
        text += &section("Hooks that it runs by itself:", (overlap.take_over)(&context, scope)?);
    }
    text += &section("Still to do:", steps(host, &launch, &config, &context));
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

pub fn uninstall(&Args { host, scope }: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    // First, so that no failure leaves a hook which neither the host nor the bridge runs.
    if let (Some(overlap), Scope::User) = (&host.overlap, scope) {
        (overlap.give_back)(&context)?;
    }
    let file = short_path(&(host.setup.file)(scope, &context), &context);
    let mut text = match host.uninstall(scope, &context)? {
        true => format!("{} for {} from {file}\n", paint(GREEN, "Uninstalled"), host.title),
        false => format!("Not installed for {} in {file}\n", host.title),
    };
    let other = scope.other();
    if host.is_installed(other, &context) {
        let command = format!("hookwright uninstall {} --scope {other}", host.name);
        writeln!(text, "It is still installed for the {other}; `{command}` removes that.")?;
    }
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn unreachable_hooks(host: &Host, config: &Config, context: &Context) -> Result<String> {
    let components = config.components(context);
    let hooks = config.hooks().chain(components.iter().flat_map(|source| &source.hooks));
    let mut text = String::new();
    for (hook, why) in hooks.filter_map(|hook| Some((hook, reach::why_never(host, hook)?))) {
        if text.is_empty() {
            writeln!(
                text,
                "\n{}",
                paint(YELLOW, format_args!("{} can never fire these hooks:", host.title))
            )?;
        }
        writeln!(text, "  {}  {}", paint(BOLD, hook.event), title(hook))?;
        writeln!(text, "    {}", paint(DIM, whereabouts(hook, context)))?;
        writeln!(text, "    why: {}", safe(&why))?;
    }
    Ok(text)
}

fn steps(host: &Host, launch: &Launch, config: &Config, context: &Context) -> Vec<String> {
    let mut steps = Vec::new();
    match reach::awaiting_approval(config).count() {
        0 => {}
        count => steps.push(format!("Review this project with `hookwright trust`: approval is needed for {count} of its hooks.")),
    }
    if !launch.is_found(context) {
        steps.push(format!(
            "Put hookwright on the PATH. Until then {} refuses every tool call.",
            host.title
        ));
    }
    let own =
        host.setup.steps.iter().filter(|(scope, _)| scope.is_none_or(|it| it == launch.scope));
    steps.extend(own.map(|(_, step)| (*step).into()));
    if launch.scope == Scope::Project {
        steps.push(format!(
            "Everyone who uses {} here needs hookwright on the PATH, or their tool calls are refused.",
            host.title
        ));
    }
    steps.push(format!("Restart {} if it is running.", host.title));
    steps
}

fn section(heading: &str, items: Vec<String>) -> String {
    let list: String = items.iter().map(|item| format!("  - {}\n", safe(item))).collect();
    if list.is_empty() { list } else { format!("\n{}\n{list}", paint(BOLD, heading)) }
}
