//! `hookwright install claude` and `uninstall claude`.

use anyhow::Result;
use hookwright_engine::Context;

use super::add;
use crate::claude::alias::{self, ALIAS};
use crate::claude::install::Route;
use crate::claude::standing::{self, Hindrance, ModStanding};
use crate::program;
use crate::terminal::{self, GREEN, YELLOW, paint, short_path};

/// Installs the mod, and gives the report for the user.
pub fn install(route: Route, context: &Context) -> Result<String> {
    if route == Route::Managed {
        add::ensure_managed_directory_is_meant(context)?;
    }
    let state = if route.install(context)? { "Installed" } else { "Already installed" };
    let place = short_path(&route.directory(context), context);
    let mut text = format!("{} for Claude Code in {place}\n", paint(GREEN, state));
    match standing::of(context) {
        ModStanding::Hindered(Hindrance { cause, remedy, is_projects, .. }) => {
            let heading =
                if is_projects { "It cannot work in this project:" } else { "It cannot work yet:" };
            text += &terminal::wrap(&format!("{} {cause}. {remedy}", paint(YELLOW, heading)), 0);
        }
        ModStanding::InCharge(_) | ModStanding::NotInstalled => {
            let effect = "From its next start, a project's hooks run only once you have approved \
                them, and /hookwright shows how things stand.";
            text += &terminal::wrap(effect, 0);
        }
    }
    text.push('\n');
    Ok(text)
}

/// Offers the alias that keeps a project from switching the user's mod off.
pub fn offer_alias(may_ask: bool, context: &Context) -> Result<()> {
    let reason = "A project can still switch the mod off, or run commands through its settings. \
        Starting Claude Code with `hookwright claude` prevents both.";
    if alias::is_added(context) {
        return Ok(());
    }
    terminal::print(&format!("\n{}\n", terminal::wrap(reason, 0)))?;
    // An alias must not hide a `claude` that is itself an alias, and not on the PATH.
    let can_add = may_ask && terminal::can_ask() && program::of_system("claude", context).is_some();
    let file = if can_add { alias::startup_file(context) } else { None };
    let Some(file) = file else {
        terminal::print(&format!(
            "To do so always, add this to your shell's startup file:\n  {ALIAS}\n"
        ))?;
        return Ok(());
    };
    let shown = short_path(&file, context);
    if terminal::confirm(&format!("Add {ALIAS} to {shown}?"))? {
        alias::add(&file)?;
        terminal::print("Added. It counts from your next shell on.\n")?;
    }
    Ok(())
}

/// Removes the mod, and gives the report for the user.
pub fn uninstall(route: Route, context: &Context) -> Result<String> {
    if route == Route::Managed {
        add::ensure_managed_directory_is_meant(context)?;
    }
    let place = short_path(&route.directory(context), context);
    let mut text = if route.uninstall(context)? {
        format!("{} for Claude Code from {place}\n", paint(GREEN, "Uninstalled"))
    } else {
        format!("Not installed for Claude Code in {place}\n")
    };
    if route == Route::User {
        for file in alias::remove(context)? {
            text += &format!("Took the alias out of {}\n", short_path(&file, context));
        }
    }
    let (other, scope) = match route {
        Route::User => (Route::Managed, "managed"),
        Route::Managed => (Route::User, "user"),
    };
    if other.is_installed(context) {
        text += &format!("It is also installed with --scope {scope}, and stays so.\n");
    }
    Ok(text)
}
