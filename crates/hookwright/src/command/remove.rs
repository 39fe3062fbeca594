//! `hookwright remove`: takes a built-in hook out of the settings.

use std::process::ExitCode;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Subcommand, ValueEnum};
use hookwright_engine::Context;
use hookwright_engine::config::{Format, Node, Origin, Source};

use super::add::Scope;
use crate::builtin::Builtin;
use crate::builtin::invocation::Invocation;
use crate::builtin::support::words::{command_line, trailing};
use crate::cli::Common;
use crate::json_edit;
use crate::terminal::{self, GREEN, paint};

#[derive(Debug, clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// The built-in hook
    #[arg(value_parser = names())]
    name: String,

    /// Whose settings to change
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,

    /// Also show the lines that changed
    #[arg(long)]
    diff: bool,

    /// Of several gates or formatters, remove only the one with this command
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

fn names() -> PossibleValuesParser {
    let choices = Builtin::augment_subcommands(clap::Command::default());
    PossibleValuesParser::new(choices.get_subcommands().map(|choice| choice.get_name().to_owned()))
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let context = common.context()?;
    let path = args.scope.file(&context)?;
    let change = json_edit::edit(&path, &context, |document| {
        document.remove_handlers(|_, handler| args.chooses(handler, &context))?;
        Ok(())
    })?;
    let name = command_line(&[vec![args.name.clone()], trailing(&args.command)].concat());
    let name = terminal::safe(&name);
    let file = terminal::short_path(&path, &context);
    let mut report = if change.is_empty() {
        format!("{name} is not in {file}.\n")
    } else {
        format!("{} {name} from {file}.\n", paint(GREEN, "Removed"))
    };
    for scope in Scope::value_variants().iter().filter(|scope| args.is_in(**scope, &context)) {
        let layer = scope.layer();
        report += &format!("It is in the {layer} settings; `--scope {layer}` removes it there.\n");
    }
    if args.diff && !change.is_empty() {
        report += &format!("\n{}", change.diff(&context));
    }
    terminal::print(&report)?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn chooses(&self, handler: &Node, context: &Context) -> bool {
        Invocation::of_handler(handler, &context.home).is_some_and(|found| {
            found.name == self.name && (self.command.is_empty() || found.command() == self.command)
        })
    }

    fn is_in(&self, scope: Scope, context: &Context) -> bool {
        let read = |path| Source::read(Origin::new(scope.layer(), path), Format::Settings);
        let source = scope.file(context).ok().and_then(read);
        source.is_some_and(|source| {
            source.hook_nodes().any(|(.., handler)| self.chooses(handler, context))
        })
    }
}
