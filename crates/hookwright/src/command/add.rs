//! `hookwright add`: puts a built-in hook in the settings.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use clap::Subcommand;
use hookwright_base::files;
use hookwright_base::secrets::{self, Masker};
use hookwright_base::sys::file;
use hookwright_engine::config::{Layer, Origin, settings_files};
use hookwright_engine::{Context, Trust};

use crate::builtin::Builtin;
use crate::builtin::addition::{Addition, Found};
use crate::builtin::invocation::Invocation;
use crate::claude::standing::{self, ModStanding};
use crate::cli::Common;
use crate::json_edit::{self, Change};
use crate::program::{self, PROGRAM};
use crate::terminal::{self, BOLD, GREEN, paint, safe};

/// Our file among the managed settings. Drop-ins are read by name, so it leaves room on both sides.
const DROP_IN: &str = "managed-settings.d/50-hookwright.json";

const EXAMPLES: &str = "Examples:
  hookwright add guard
  hookwright add gate --scope project -- cargo test
  hookwright add format --files '*.py' -- ruff check
  hookwright add notify --url https://ntfy.sh/TOPIC --on waiting,done";

#[derive(Debug, clap::Args)]
#[command(subcommand_value_name = "NAME", subcommand_help_heading = "Built-in hooks")]
#[command(disable_help_subcommand = true, after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    builtin: Option<Builtin>,

    /// Whose settings to change
    #[arg(long, value_enum, default_value_t, global = true)]
    scope: Scope,

    /// Also show the lines that changed
    #[arg(long, global = true)]
    diff: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// Yours, in every project
    #[default]
    User,
    /// Everyone's, in this project
    Project,
    /// Yours, in this project
    Local,
    /// Everyone's on this machine, as its administrator
    Managed,
}

impl Scope {
    pub fn layer(self) -> Layer {
        match self {
            Self::User => Layer::User,
            Self::Project => Layer::Project,
            Self::Local => Layer::Local,
            Self::Managed => Layer::Managed,
        }
    }

    pub fn file(self, context: &Context) -> Result<PathBuf> {
        if self == Self::Managed {
            ensure_managed_directory_is_meant(context)?;
            return Ok(context.managed_dir.join(DROP_IN));
        }
        let found = settings_files(context).into_iter().find(|(layer, _)| *layer == self.layer());
        found.map(|(_, path)| path).context("there is no project here; `-C DIR` names one")
    }

    /// Whether people other than the user read these settings.
    fn is_shared(self) -> bool {
        matches!(self, Self::Project | Self::Managed)
    }
}

/// Someone who is only trying a policy out must not change the real one.
pub fn ensure_managed_directory_is_meant(context: &Context) -> Result<()> {
    let trial = context.var("HOOKWRIGHT_MANAGED_DIR").filter(|trial| !trial.is_empty());
    ensure!(
        trial.is_none_or(|trial| { files::absolute(&context.cwd, trial) == context.managed_dir }),
        "HOOKWRIGHT_MANAGED_DIR does not count, because {} exists; unset it to change that",
        context.managed_dir.display()
    );
    Ok(())
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    let Some(builtin) = &args.builtin else { return list_choices() };
    let context = common.context()?;
    let change = add(builtin, args.scope, &context)?;
    if args.diff && !change.is_empty() {
        terminal::print(&format!("\n{}", change.diff(&context)))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Adds a built-in, and tells the user what came of it.
pub fn add(builtin: &Builtin, scope: Scope, context: &Context) -> Result<Change> {
    let mut context = context.clone();
    // The question is what Claude Code would run, and it knows nothing of approvals.
    context.trust = Trust::All;
    let context = &context;
    let (name, recipe) = builtin.row();
    let path = scope.file(context)?;
    let mut warnings = Vec::from_iter(recipe.review(context)?);
    let arguments = recipe.arguments_to_write(scope.is_shared(), context)?;
    if scope.is_shared() {
        warnings.extend(review_for_secrets(&arguments, scope, context)?);
    }
    let addition = Addition {
        invocation: invocation(name, arguments, scope, context)?,
        entries: recipe.entries(),
        blocks: recipe.blocks(),
        origin: Origin::new(scope.layer(), &path),
        context,
    };

    let new_places = Vec::from_iter(path.ancestors().take_while(|place| !place.exists()));
    let mut found = Found::default();
    let change = json_edit::edit(&path, context, |document| {
        found = addition.apply(document)?;
        Ok(())
    })?;
    if scope == Scope::Managed {
        // Under a strict umask, the users that the policy is for could not read it.
        for place in new_places {
            file::set_mode(place, if place == path { 0o644 } else { 0o755 })?;
        }
    }
    if scope == Scope::User
        && let Err(error) = addition.acknowledge()
    {
        warnings.push(format!("`trust --check` may report the new hook: {error}"));
    }

    for line in report(&addition, &change, found.earlier, scope).lines() {
        terminal::print(&terminal::labelled("", line))?;
    }
    warnings.extend(found.warnings);
    warnings.extend(doubt_about_program(&addition.invocation, scope, context));
    for warning in warnings {
        terminal::warn(&warning);
    }
    Ok(change)
}

/// Refuses arguments that surely hold a secret, and gives a warning for those that may.
fn review_for_secrets(
    arguments: &[String],
    scope: Scope,
    context: &Context,
) -> Result<Option<String>> {
    let text = arguments.join(" ");
    let masker = Masker::new(&context.env);
    let advice = format!(
        "the {} settings are shared; use `--scope local`, or set a variable in your shell",
        scope.layer()
    );
    ensure!(
        !secrets::shows_secret(&text) && masker.mask_known(&text) == text,
        "an argument holds a secret, and {advice}"
    );
    Ok((masker.mask(&text) != text).then(|| format!("an argument may hold a secret, and {advice}")))
}

fn list_choices() -> Result<ExitCode> {
    let mut text = String::from("Built-in hooks:\n");
    for choice in Builtin::augment_subcommands(clap::Command::default()).get_subcommands() {
        let about = choice.get_about().map(ToString::to_string).unwrap_or_default();
        text += &format!("  {:10} {about}\n", paint(BOLD, choice.get_name()));
    }
    terminal::print(&format!("{text}\n{EXAMPLES}\n"))?;
    Ok(ExitCode::SUCCESS)
}

/// The command that the settings get.
///
/// A person's own settings get the program's path, because an editor or a desktop app starts Claude
/// Code without the shell's `PATH`. A project's can only get its name.
fn invocation(
    name: &str,
    arguments: Vec<String>,
    scope: Scope,
    context: &Context,
) -> Result<Invocation> {
    let name = name.to_owned();
    if scope == Scope::Project {
        return Ok(Invocation { program: PROGRAM.into(), falls_back: false, name, arguments });
    }
    let mut path = program::lasting_path(context)?;
    // A user's `PATH` must not choose what enforces an administrator's policy.
    let falls_back = scope != Scope::Managed && program::may_move(&path, context);
    // From home, it also holds on the other machines that the user's settings are copied to.
    if let (Scope::User, Ok(rest)) = (scope, path.strip_prefix(&context.home)) {
        path = Path::new("~").join(rest);
    }
    let program = path.to_str().context("the path of this program is not UTF-8")?.to_owned();
    Ok(Invocation { program, falls_back, name, arguments })
}

fn report(
    addition: &Addition<'_>,
    change: &Change,
    earlier: Option<Invocation>,
    scope: Scope,
) -> String {
    let title = safe(&addition.invocation.title()).into_owned();
    let file = terminal::short_path(&addition.origin.path, addition.context);
    if change.is_empty() {
        return format!("{title} is already in {file}.\n");
    }
    let mut text = match earlier {
        None => format!("{} {title} to {file}.\n", paint(GREEN, "Added")),
        Some(earlier) => {
            let mut text = format!("{} {title} in {file}.\n", paint(GREEN, "Updated"));
            if earlier.arguments != addition.invocation.arguments {
                text += &format!("It was {}.\n", safe(&earlier.title()));
            }
            text
        }
    };
    text += match scope {
        Scope::User if addition.invocation.command().is_empty() => "",
        Scope::User => "Its command runs in every project; `--scope local` is for one.\n",
        Scope::Project | Scope::Local => match standing::of(addition.context) {
            ModStanding::InCharge(_) => {
                "It runs once you have approved it with `hookwright trust`.\n"
            }
            _ => {
                "Claude Code will run it. `fire` and other agents will after `hookwright trust`.\n"
            }
        },
        Scope::Managed => {
            "With managed settings, Claude Code ignores a user's `hookwright install claude`.\n\
             `hookwright install claude --scope managed` does that for everyone.\n"
        }
    };
    text
}

fn doubt_about_program(invocation: &Invocation, scope: Scope, context: &Context) -> Option<String> {
    let program = &invocation.program;
    let path = Path::new(program);
    if scope == Scope::Managed && path.starts_with(&context.home) {
        return Some(format!(
            "the hook runs {program}, which its owner can replace and others may not reach; \
             install hookwright in /usr/local/bin, and run that copy"
        ));
    }
    let copy = program::kept_copy(context);
    if Path::new(&invocation.exec_form(&context.home).0) == copy {
        return Some(format!(
            "this hookwright is in a cache or a project's packages, so the hook runs a copy, \
             {program}; after an upgrade, run this command again"
        ));
    }
    if program::of_system(PROGRAM, context).is_some() {
        return None;
    }
    Some(if scope == Scope::Project {
        "hookwright is not on your PATH, so this hook will not run for you until it is; \
         `--scope local` needs no PATH"
            .into()
    } else {
        format!("the hook runs {program}; if you move that, run `add` again")
    })
}
