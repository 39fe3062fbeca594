//! `hookwright completions` and `hookwright man`: files for a shell and for `man`.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::Cli;
use crate::terminal;

pub fn completions(shell: Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hookwright", &mut script);
    print(&script)
}

/// One page for all commands, so that there is one file to install.
pub fn man() -> Result<ExitCode> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let (mut page, top) = (Vec::new(), Man::new(root.clone()));
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ] {
        section(&top, &mut page)?;
    }
    for command in root.get_subcommands().filter(|command| !command.is_hide_set()) {
        let own = command.clone().mut_args(|arg| {
            let is_shown_above = arg.is_global_set() || arg.get_id() == "help";
            if is_shown_above { arg.hide(true) } else { arg }
        });
        let (mut sections, own) = (Vec::new(), Man::new(own));
        for section in [
            Man::render_synopsis_section,
            Man::render_description_section,
            Man::render_options_section,
        ] {
            section(&own, &mut sections)?;
        }
        let subsections = String::from_utf8_lossy(&sections).replace(".SH ", ".SS ");
        page.extend(
            format!(".SH \"HOOKWRIGHT {}\"\n{subsections}", command.get_name().to_uppercase())
                .bytes(),
        );
    }
    let mut exit_status = Vec::new();
    top.render_extra_section(&mut exit_status)?;
    page.extend(
        String::from_utf8_lossy(&exit_status).replace(".SH EXTRA", ".SH \"EXIT STATUS\"").bytes(),
    );
    print(&page)
}

fn print(generated: &[u8]) -> Result<ExitCode> {
    terminal::print(&String::from_utf8_lossy(generated))?;
    Ok(ExitCode::SUCCESS)
}
