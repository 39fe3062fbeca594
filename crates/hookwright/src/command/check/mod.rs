//! `hookwright check`: finds what is broken or dangerous, and runs nothing.

mod explain;
mod machine;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use hookwright_engine::Context;
use hookwright_lint::{Checked, Finding, Options, Rule, Severity, apply_fixes, check};

use crate::cli::Common;
use crate::terminal;

/// One repair can bring another fault to light. This many rounds are more than any file needs.
const FIX_ROUNDS: usize = 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Projects, plugins or files [default: this project, the user's and managed settings, and enabled plugins]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Make the safe repairs, and report what is left
    #[arg(long)]
    fix: bool,

    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: CheckFormat,

    /// Explain a rule of `check` or of the guard, and check nothing
    #[arg(long, value_name = "RULE", conflicts_with_all = ["paths", "fix"])]
    explain: Option<String>,

    /// Leave a rule out, even a security rule; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,

    /// Leave out what depends on this machine, for CI
    #[arg(long)]
    portable: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum CheckFormat {
    Text,
    Json,
    Sarif,
    Github,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    if let Some(name) = &args.explain {
        terminal::print(&explain::explanation(name)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let allow = args.allow.iter().map(|name| name.parse::<&Rule>()).collect::<Result<_, _>>()?;
    let options = Options { portable: args.portable, allow };
    let context = common.context()?;
    let (checked, fixed) = check_and_fix(args, &context, &options)?;
    let findings = &checked.findings;
    match args.format {
        CheckFormat::Text => terminal::print(&text::report(&checked, &fixed, &context)?)?,
        CheckFormat::Json => terminal::print_json(&machine::json(findings, &context))?,
        CheckFormat::Sarif => terminal::print_json(&machine::sarif(findings, &context))?,
        CheckFormat::Github => terminal::print(&machine::github(findings, &context))?,
    }
    let fails = findings.iter().any(|finding| finding.severity > Severity::Note);
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// What is left, and what was mended.
fn check_and_fix(
    args: &Args,
    context: &Context,
    options: &Options,
) -> Result<(Checked, Vec<Finding>)> {
    let mut checked = check(&args.paths, context, options)?;
    let mut fixed = Vec::new();
    let rounds = if args.fix { FIX_ROUNDS } else { 0 };
    for _ in 0..rounds {
        let mended = apply_fixes(&checked.findings)?;
        if mended.is_empty() {
            break;
        }
        fixed.extend(mended.into_iter().cloned());
        checked = check(&args.paths, context, options)?;
    }
    Ok((checked, fixed))
}
