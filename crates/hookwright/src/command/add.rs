//! `hookwright add`: puts a built-in hook in the settings.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use clap::Subcommand;
use hookwright_engine::config::{Format, Layer, Node, Origin, Source, settings_files};
use hookwright_engine::trust::GatedConfig;
use hookwright_engine::trust::{Review, StoreError, Unit};
use hookwright_engine::{Context, Trust};
use serde_json::{Value, json};

use crate::builtin::invocation::Invocation;
use crate::builtin::{Builtin, Entry};
use crate::cli::Common;
use crate::json_edit::{self, Document};
use crate::program::{self, PROGRAM};
use crate::terminal::{self, BOLD, paint};

#[derive(Debug, clap::Args)]
#[command(subcommand_value_name = "NAME", subcommand_help_heading = "Built-in hooks")]
#[command(disable_help_subcommand = true, after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    builtin: Option<Builtin>,

    /// Whose settings to change
    #[arg(long, value_enum, default_value_t, global = true)]
    scope: Scope,
}

const EXAMPLES: &str = "Examples:
  hookwright add guard
  hookwright add gate --scope project -- cargo test
  hookwright add format --files '*.py' -- ruff check";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// Yours, in every project
    #[default]
    User,
    /// Everyone's, in this project
    Project,
    /// Yours, in this project
    Local,
}

impl Scope {
    pub fn layer(self) -> Layer {
        match self {
            Self::User => Layer::User,
            Self::Project => Layer::Project,
            Self::Local => Layer::Local,
        }
    }

    pub fn file(self, context: &Context) -> Result<PathBuf> {
        let found = settings_files(context).into_iter().find(|(layer, _)| *layer == self.layer());
        found.map(|(_, path)| path).context("there is no project here; `-C DIR` names one")
    }
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let Some(builtin) = &args.builtin else { return list_choices() };
    let mut context = common.context()?;
    // The question is what Claude Code would run, and it knows nothing of approvals.
    context.trust = Trust::All;
    let (name, recipe) = builtin.row();
    let doubt = recipe.review(&context)?;
    let program = program_for(args.scope, &context)?;
    let invocation = Invocation { program, name: name.into(), arguments: recipe.arguments() };
    let addition = Addition { invocation, entries: recipe.entries(), context: &context };
    let path = args.scope.file(&context)?;
    let change = json_edit::edit(&path, &context, |document| {
        addition.apply(document)?;
        addition.ensure_runs(document, Origin::new(args.scope.layer(), &path))
    })?;

    if args.scope == Scope::User
        && let Err(error) = addition.acknowledge()
    {
        terminal::warn(&format!("`trust --check` may report the new hook: {error}"));
    }

    let file = terminal::short_path(&path, &context);
    terminal::print(&match change.is_empty() {
        true => format!("{name} is already in {file}.\n"),
        false => format!("{}Added {name}.{}\n", change.diff(&context), addition.advice(args.scope)),
    })?;
    doubt.into_iter().chain(addition.doubt_about_program()).for_each(|it| terminal::warn(&it));
    Ok(ExitCode::SUCCESS)
}

fn list_choices() -> Result<ExitCode> {
    let choices = Builtin::augment_subcommands(clap::Command::default());
    let lines = choices.get_subcommands().map(|choice| {
        let about = choice.get_about().map(ToString::to_string).unwrap_or_default();
        format!("  {:10} {about}\n", paint(BOLD, choice.get_name()))
    });
    terminal::print(&format!("Built-in hooks:\n{}\n{EXAMPLES}\n", String::from_iter(lines)))?;
    Ok(ExitCode::SUCCESS)
}

/// How the settings name this program.
///
/// A person's own settings get its path, because an editor or a desktop app starts Claude Code
/// without the shell's `PATH`. Shared settings can only get its name.
fn program_for(scope: Scope, context: &Context) -> Result<String> {
    if scope == Scope::Project {
        return Ok(PROGRAM.into());
    }
    let path = program::lasting_path(context)?;
    // From home, it also holds on the other machines that the user's settings are copied to.
    let from_home = path.strip_prefix(&context.home).ok().filter(|_| scope == Scope::User);
    let path = from_home.map_or_else(|| path.clone(), |rest| Path::new("~").join(rest));
    path.to_str().map(str::to_owned).context("the path of this program is not UTF-8")
}

struct Addition<'a> {
    invocation: Invocation,
    entries: Vec<Entry>,
    context: &'a Context,
}

impl Addition<'_> {
    /// Whether a handler is this built-in with this command, whatever its options.
    fn is_same(&self, handler: &Node) -> bool {
        Invocation::of_handler(handler, &self.context.home).is_some_and(|found| {
            found.name == self.invocation.name && found.command() == self.invocation.command()
        })
    }

    /// Brings every copy up to date, and adds an entry under each of its events that has none.
    fn apply(&self, document: &mut Document) -> Result<()> {
        let mut missing = self.entries.clone();
        document.edit_handlers(
            |handler| self.is_same(handler),
            |event, handler| {
                missing.retain(|entry| entry.event.name() != event);
                self.update(event, handler)
            },
        )?;
        for entry in missing {
            let handler = self.handler(&entry);
            let group = match entry.matcher {
                Some(matcher) => json!({"matcher": matcher, "hooks": [handler]}),
                None => json!({"hooks": [handler]}),
            };
            document.push(&["hooks", entry.event.name()], &group)?;
        }
        Ok(())
    }

    /// Changes what the options and the program's path decide. The rest is the user's.
    fn update(&self, event: &str, handler: &mut Document) -> Result<()> {
        let entry = entry_for(&self.entries, event);
        let old = handler.get(&[]).and_then(|it| Invocation::of_handler(it, &self.context.home));
        let old = old.and_then(|it| it.builtin()).map(|it| it.row().1.entries());
        let old_timeout = old.and_then(|entries| entry_for(&entries, event).timeout);
        let seconds = handler.get(&["timeout"]).and_then(Node::as_f64).map(|it| it as u64);
        // A timeout of the user's stays, unless it would cut the built-in's own short.
        if seconds == old_timeout || entry.timeout > seconds {
            match entry.timeout {
                Some(timeout) => handler.set(&["timeout"], &timeout.into())?,
                None => handler.remove(&["timeout"])?,
            }
        }
        for (key, value) in self.handler(&entry).as_object().into_iter().flatten() {
            if handler.get(&[key]).is_none() {
                handler.set(&[key], value)?;
            }
        }
        if handler.get(&["args"]).is_none() {
            return handler.set(&["command"], &self.invocation.line(entry.fails_closed).into());
        }
        let (program, args) = self.invocation.exec_form(&self.context.home);
        handler.set(&["command"], &program.into())?;
        handler.set(&["args"], &args.into())
    }

    fn handler(&self, entry: &Entry) -> Value {
        let line = self.invocation.line(entry.fails_closed);
        let mut handler = json!({"type": "command", "command": line});
        if let Some(timeout) = entry.timeout {
            handler["timeout"] = timeout.into();
        }
        if entry.fails_closed {
            handler["onFailure"] = "block".into();
        }
        handler
    }

    fn ensure_runs(&self, document: &Document, origin: Origin) -> Result<()> {
        let source = Source::parse(origin, Format::Settings, document.text().to_owned());
        if let Some(problem) = source.problems.iter().find(|problem| problem.drops_file) {
            let fault = &problem.fault;
            bail!("Claude Code ignores the whole file, because {fault}; see `hookwright check`");
        }
        let config = GatedConfig::load(self.context);
        for (hook, ..) in source.hook_nodes().filter(|(.., handler)| self.is_same(handler)) {
            if let Some(why) = config.why_inactive(hook) {
                bail!("Claude Code would not run the hook: {}", why.explain(hook));
            }
        }
        Ok(())
    }

    /// Keeps what the user has just asked for from being reported as a hook that appeared.
    fn acknowledge(&self) -> Result<(), StoreError> {
        let (program, args) = self.invocation.exec_form(&self.context.home);
        let is_added = |Unit { name, definition, .. }: &Unit| {
            let line = self.invocation.line(entry_for(&self.entries, name).fails_closed);
            definition["command"] == line
                || definition["command"] == program && definition["args"] == json!(args)
        };
        let review = Review::new(self.context);
        // From here on `approvals` must know which of the user's hooks are new.
        if self.invocation.name == "approvals" || review.pending().any(is_added) {
            review.acknowledge(is_added)?;
        }
        Ok(())
    }

    fn advice(&self, scope: Scope) -> &'static str {
        match scope {
            Scope::User if self.invocation.command().is_empty() => "",
            Scope::User => "\nIts command will run in every project; `--scope local` is for one.",
            _ => {
                "\nClaude Code will run it; `fire` and other agents will after `hookwright trust`."
            }
        }
    }

    fn doubt_about_program(&self) -> Option<String> {
        let program = &self.invocation.program;
        program::of_system(PROGRAM, self.context).is_none().then(|| match program == PROGRAM {
            true => "hookwright is not on your PATH, so this hook will not run for you until it \
                is; `--scope local` needs no PATH"
                .to_owned(),
            false => format!("the hook runs {program}; if you move that, run `add` again"),
        })
    }
}

/// The entry of this event. A copy that the user made under another one follows the first.
fn entry_for(entries: &[Entry], event: &str) -> Entry {
    *entries.iter().find(|entry| entry.event.name() == event).unwrap_or(&entries[0])
}
