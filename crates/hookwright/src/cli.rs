//! The command line, and the flags that every command shares.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{Args, Parser, Subcommand};
use hookwright_base::files;
use hookwright_engine::Context;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::{command, terminal};

/// Run, explain, test, lint, approve and carry Claude Code hooks.
#[derive(Debug, Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Exit status: 0 fine; 1 findings, failed tests or an error; 2 a block or a halt."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    /// Start here: turn on the guard, and install into the agents that you use
    Init(command::init::Args),
    /// Show whether you are protected here, and what is off, broken or slow
    Status(command::status::Args),
    /// Run one event, and show what each hook did or why it was skipped
    Fire(Box<command::fire::Args>),
    /// Show every hook, where it comes from and whether it is active
    List(command::list::Args),
    /// Show what the project would run, or what has changed, and approve it
    Trust(command::trust::Args),
    /// Withdraw the project's approvals
    Untrust,
    /// Switch hooks off for yourself, without editing their files
    Disable(command::disable::DisableArgs),
    /// Switch hooks on again
    Enable(command::disable::EnableArgs),
    /// Let the call through that the guard last stopped
    Allow(command::allow::Args),
    /// Put back files that an agent deleted or overwrote, from the guard's saves
    Undo(command::undo::Args),
    /// Find what is broken or dangerous in a project, a plugin or a file; runs nothing
    Check(command::check::Args),
    /// Run the project's or plugin's *.test.toml through its real configuration
    Test(command::test::Args),
    /// Put past sessions' tool calls to today's PreToolUse hooks
    Replay(command::replay::Args),
    /// Put a built-in hook in your settings, or list them
    Add(command::add::Args),
    /// Take a built-in hook out of your settings
    Remove(command::remove::Args),
    /// Show recent decisions, and each hook's runs, failures and time
    Log(command::log::Args),
    /// Run a built-in hook on the event on stdin
    Hook(command::hook::Args),
    /// Start Claude Code so that the project cannot switch hookwright off
    Claude(command::claude::Args),
    /// Take charge of Claude Code's hooks, or make another agent run them
    Install(command::install::Args),
    /// Undo `install`
    Uninstall(command::install::Args),
    /// Answer another agent's event on stdin; `install` sets this up
    Bridge(command::bridge::Args),
    /// Offer the engine over JSON-RPC 2.0 on stdin and stdout
    Serve(command::serve::Args),
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
    #[command(hide = true)]
    Supervise,
}

/// The flags that say where the configuration is.
#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Configuration")]
pub struct Common {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,

    /// More settings, as with `claude --settings`
    #[arg(long, value_name = "FILE|JSON", global = true, overrides_with = "settings")]
    settings: Option<String>,

    /// Load the plugin in DIR; may be repeated
    #[arg(long = "plugin-dir", value_name = "DIR", global = true)]
    plugin_dirs: Vec<PathBuf>,

    /// Show every step on stderr
    #[arg(long, global = true)]
    debug: bool,
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        let common = &self.common;
        common.apply()?;
        match self.command {
            Command::Init(args) => command::init::run(&args, common),
            Command::Status(args) => command::status::run(&args, common),
            Command::Fire(args) => command::fire::run(&args, common),
            Command::List(args) => command::list::run(&args, common),
            Command::Trust(args) => command::trust::run(&args, common),
            Command::Untrust => command::untrust::run(common),
            Command::Disable(args) => command::disable::disable(&args, common),
            Command::Enable(args) => command::disable::enable(&args, common),
            Command::Allow(args) => command::allow::run(&args, common),
            Command::Undo(args) => command::undo::run(&args, common),
            Command::Check(args) => command::check::run(&args, common),
            Command::Test(args) => command::test::run(&args, common),
            Command::Replay(args) => command::replay::run(&args, common),
            Command::Add(args) => command::add::run(&args, common),
            Command::Remove(args) => command::remove::run(&args, common),
            Command::Log(args) => command::log::run(&args, common),
            Command::Hook(args) => command::hook::run(&args, common),
            Command::Claude(args) => command::claude::run(&args, common),
            Command::Install(args) => command::install::install(&args, common),
            Command::Uninstall(args) => command::install::uninstall(&args, common),
            Command::Bridge(args) => command::bridge::run(&args, common),
            Command::Serve(args) => command::serve::run(&args, common),
            Command::Completions { shell } => command::generate::completions(shell),
            Command::Man => command::generate::man(),
            Command::Supervise => command::supervise::run(),
        }
    }
}

impl Common {
    fn apply(&self) -> Result<()> {
        if self.debug {
            let logger = tracing_subscriber::fmt().with_writer(|| terminal::Stderr).without_time();
            // Only our own steps: the libraries' would show requests, and the secrets in them.
            let own = Targets::new().with_target("hookwright", Level::DEBUG);
            logger.with_max_level(Level::DEBUG).finish().with(own).init();
        }
        let Some(directory) = &self.directory else { return Ok(()) };
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot enter {}", directory.display()))
    }

    /// The context of this process, with the flags applied.
    pub fn context(&self) -> Result<Context> {
        self.context_in(std::env::current_dir().context("cannot tell the current directory")?)
    }

    /// The same, as if the process had started in `cwd`.
    pub fn context_in(&self, cwd: PathBuf) -> Result<Context> {
        let home = std::env::home_dir().map(|home| ("HOME".into(), home.into_os_string()));
        let mut context = Context::new(cwd, std::env::vars_os().chain(home));
        context.settings.clone_from(&self.settings);
        for directory in &self.plugin_dirs {
            let unreadable = || format!("cannot read the plugin {}", directory.display());
            directory.read_dir().with_context(unreadable)?;
            context.plugin_dirs.push(files::absolute(&context.cwd, directory));
        }
        tracing::debug!(project = ?context.project, "context");
        Ok(context)
    }
}
