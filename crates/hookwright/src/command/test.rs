//! `hookwright test`: runs the `*.test.toml` files of a project or a plugin.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use hookwright_base::files;
use hookwright_base::sys::signals;
use hookwright_engine::Context;

use crate::cli::Common;
use crate::runtime;
use crate::terminal::{self, BOLD, paint};
use crate::testing::report::{Case, Report, junit, text};
use crate::testing::{self, ScratchPlaces, Suite, TestRunner};

#[derive(Debug, clap::Args)]
#[command(after_help = r#"Tests are in *.test.toml files under .claude/ or a plugin's hooks/:

  [[test]]
  name = "force pushes are refused"
  bash = "git push --force"
  expect = { decision = "block", to_model = "not allowed" }

They run the project's hooks, approved or not, in a scratch copy of it."#)]
pub struct Args {
    /// Run only this test file, or the tests whose name or file contains this text
    filter: Option<String>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t = TestFormat::Text)]
    format: TestFormat,

    /// Print the JSON Schema of test files
    #[arg(long, conflicts_with_all = ["filter", "format"])]
    schema: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum TestFormat {
    Text,
    Json,
    Junit,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode> {
    if args.schema {
        terminal::print(&format!("{:#}\n", testing::schema().as_value()))?;
        return Ok(ExitCode::SUCCESS);
    }
    let context = common.context()?;
    let filter = args.filter.as_deref().unwrap_or_default();
    let (suites, filter) = match Path::new(filter) {
        file if testing::is_test_file(file) && file.is_file() => {
            (vec![Suite::of_file(files::absolute(&context.cwd, file), &context)], "")
        }
        _ => (Suite::find(&context), filter),
    };

    // A `setup` or `check` script blocks the runtime, so it must notice a signal by itself.
    signals::catch_interrupts();
    let report = runtime::block_on(run_suites(&suites, filter, args.format, &context))??;
    match args.format {
        TestFormat::Text if report.cases.is_empty() => {}
        TestFormat::Text => terminal::print(&text::Summary(&report).to_string())?,
        TestFormat::Json => terminal::print_json(&report.to_json())?,
        TestFormat::Junit => terminal::print(&String::from_utf8(junit::document(&report)?)?)?,
    }
    match (report.cases.len(), report.filtered_out) {
        (0, 0) => bail!(
            "no tests found; they go in *.test.toml under .claude/ or a plugin's hooks/, and \
             `hookwright fire --bash ls --save .claude/hooks.test.toml` writes a first one"
        ),
        (0, all) => bail!("no tests match {filter:?}, of {all}"),
        _ if report.has_passed() => Ok(ExitCode::SUCCESS),
        _ => Ok(ExitCode::FAILURE),
    }
}

/// Runs the tests. In the text format, each gets its line as it ends.
async fn run_suites(
    suites: &[Suite],
    filter: &str,
    format: TestFormat,
    context: &Context,
) -> Result<Report> {
    let mut last_file = String::new();
    let mut on_case = |case: &Case| {
        if format != TestFormat::Text {
            return;
        }
        // If stdout cannot be written to, printing the summary reports that.
        if case.file != last_file {
            let _ = terminal::print(&format!("{}\n", paint(BOLD, &case.file)));
            last_file.clone_from(&case.file);
        }
        let _ = terminal::print(&text::line(case));
    };
    let mut runner = TestRunner {
        context,
        places: &ScratchPlaces::new()?,
        filter: filter.trim_start_matches("./").to_lowercase(),
        on_case: &mut on_case,
        report: Report::default(),
    };
    for suite in suites {
        runner.run(suite).await?;
    }
    Ok(runner.report)
}
