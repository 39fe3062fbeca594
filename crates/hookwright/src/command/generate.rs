//! `hookwright completions` and `hookwright man`: files for a shell and for `man`.

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use bstr::ByteVec;
use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::Cli;
use crate::terminal;

type Section = fn(&Man, &mut dyn io::Write) -> io::Result<()>;

pub fn completions(shell: Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hookwright", &mut script);
    terminal::print_plain(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// One page for all commands, so that there is one file to install.
pub fn man() -> Result<ExitCode> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let top = Man::new(root.clone());
    let opening: [Section; 4] = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ];
    let mut page = render(&top, &opening)?;
    for command in root.get_subcommands().filter(|command| !command.is_hide_set()) {
        page += &of_command(command)?;
    }
    page +=
        &render(&top, &[Man::render_extra_section])?.replace(".SH EXTRA", ".SH \"EXIT STATUS\"");
    terminal::print(&page)?;
    Ok(ExitCode::SUCCESS)
}

/// A command's own page, as a section with subsections.
fn of_command(command: &Command) -> io::Result<String> {
    let own = command.clone().mut_args(|arg| {
        let is_shown_above = arg.is_global_set() || arg.get_id() == "help";
        if is_shown_above { arg.hide(true) } else { arg }
    });
    let sections: [Section; 3] = [
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ];
    let subsections = render(&Man::new(own), &sections)?.replace(".SH ", ".SS ");
    Ok(format!(".SH \"HOOKWRIGHT {}\"\n{subsections}", command.get_name().to_uppercase()))
}

fn render(page: &Man, sections: &[Section]) -> io::Result<String> {
    let mut roff = Vec::new();
    sections.iter().try_for_each(|section| section(page, &mut roff))?;
    Ok(roff.into_string_lossy())
}
