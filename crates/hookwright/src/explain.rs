//! An outcome in words: the decision, and what each hook did or why it was skipped.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use hookwright_base::text::abridge;
use hookwright_engine::config::Hook;
use hookwright_engine::outcome::{HookReport, Run, Status};
use hookwright_engine::run::Failure;
use hookwright_engine::{Context, Decision, Input, Outcome, Warning};

use crate::terminal::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe, safe_lines, short_path};

/// The width of the column of labels.
const LABEL: usize = 11;
const INDENT: usize = 2 + LABEL + 1;

/// Displays an outcome for a terminal.
pub struct Explanation<'a> {
    pub input: &'a Input,
    pub outcome: &'a Outcome,
    pub context: &'a Context,
}

impl Display for Explanation<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let outcome = self.outcome;
        writeln!(f, "{} {}", paint(BOLD, outcome.event), safe(&abridge(&topic(self.input), 120)))?;
        writeln!(f)?;
        if outcome.hooks.is_empty() {
            let nothing = format!("no hooks are configured for {}", outcome.event);
            writeln!(f, "  {}", paint(DIM, nothing))?;
        }
        outcome.hooks.iter().try_for_each(|report| self.hook(f, report))?;
        writeln!(f)?;
        self.decision(f)?;
        self.warnings(f)
    }
}

impl Explanation<'_> {
    fn hook(&self, f: &mut Formatter<'_>, report: &HookReport) -> fmt::Result {
        let hook = &*report.hook;
        let (style, label) = match &report.status {
            Status::Selected => (GREEN, "would run"),
            Status::Skipped(_) => (DIM, "skipped"),
            Status::Background => (GREEN, "background"),
            Status::Finished(run) => match run.failure {
                None => (GREEN, "ran"),
                Some(Failure::TimedOut(_)) => (RED, "timed out"),
                Some(_) => (RED, "failed"),
            },
        };
        writeln!(f, "  {:LABEL$} {}", paint(style, label), title(hook))?;
        detail(f, DIM, &whereabouts(hook, self.context), "")?;
        match &report.status {
            Status::Skipped(why) => {
                self.line(f, Style::new(), "why: ", &why.explain(hook).to_string())
            }
            Status::Finished(run) => self.run(f, run),
            Status::Selected | Status::Background => Ok(()),
        }
    }

    fn run(&self, f: &mut Formatter<'_>, run: &Run) -> fmt::Result {
        let decided = match run.decision {
            _ if run.halt => "halt".into(),
            Decision::None => "no decision".into(),
            decision => decision.to_string(),
        };
        let exit = run.exit.map(|exit| format!("{exit}, ")).unwrap_or_default();
        let milliseconds = run.elapsed.as_secs_f64() * 1000.0;
        detail(f, BOLD, &decided, &format!(" ({exit}{milliseconds:.1} ms)"))?;
        if let Some(failure) = &run.failure {
            self.line(f, RED, "why: ", &failure.to_string())?;
        }
        for (name, text) in [("stdout: ", &run.stdout), ("stderr: ", &run.stderr)] {
            if !text.is_empty() {
                detail(f, DIM, name, &safe_lines(text, INDENT + name.len()))?;
            }
        }
        run.hints.iter().try_for_each(|hint| self.line(f, YELLOW, "hint: ", hint))
    }

    fn decision(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let outcome = self.outcome;
        writeln!(f, "{:INDENT$}{}", "Decision", verdict(outcome))?;
        let mut row = |label: &str, text: &str| {
            writeln!(f, "{label:<0$} {1}", INDENT - 1, safe_lines(text, INDENT))
        };
        outcome.to_model.iter().try_for_each(|text| row("To the model", text))?;
        outcome.to_user.iter().try_for_each(|text| row("To the user", text))?;
        if let Some(input) = &outcome.updated_input {
            row("New input", &serde_json::json!(input).to_string())?;
        }
        if let Some(output) = &outcome.updated_output {
            row("New output", &output.to_string())?;
        }
        let effects = serde_json::json!(outcome.effects);
        let mut effects = effects.as_object().into_iter().flatten();
        effects.try_for_each(|(name, value)| row("Effect", &format!("{name} = {value}")))
    }

    fn warnings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let failures = self.outcome.hooks.iter().filter_map(HookReport::failure_warning);
        let shown_above: HashSet<_> = failures.collect();
        for warning in self.outcome.warnings.iter().filter(|it| !shown_above.contains(it)) {
            writeln!(f, "\n{}", warning_line(warning, self.context))?;
        }
        Ok(())
    }

    fn line(&self, f: &mut Formatter<'_>, style: Style, label: &str, text: &str) -> fmt::Result {
        detail(f, style, label, &safe(&shorten(text, self.context)))
    }
}

/// The decision in its colour, or the halt that outranks it.
pub fn verdict(outcome: &Outcome) -> impl Display {
    match outcome.decision {
        _ if outcome.halt => paint(RED, "halt".to_owned()),
        Decision::Block => paint(RED, outcome.decision.to_string()),
        Decision::Ask | Decision::Defer => paint(YELLOW, outcome.decision.to_string()),
        Decision::Allow | Decision::None => paint(GREEN, outcome.decision.to_string()),
    }
}

/// A warning with its label, on one safe line.
pub fn warning_line(warning: &Warning, context: &Context) -> String {
    let label = match warning.claude_code_differs {
        true => paint(RED, "CLAUDE CODE DIFFERS:"),
        false => paint(YELLOW, "warning:"),
    };
    format!("{label} {}", safe(&shorten(&warning.message, context)))
}

/// A message of ours with the current directory taken off its paths.
fn shorten(message: &str, context: &Context) -> String {
    let here = format!(" {}/", context.cwd.display());
    match context.cwd.parent() {
        Some(_) => format!(" {message}").replace(&here, " ").split_off(1),
        None => message.into(),
    }
}

/// A line under a hook's title. Both parts must be safe already.
fn detail(f: &mut Formatter<'_>, style: Style, styled: &str, plain: &str) -> fmt::Result {
    writeln!(f, "{:INDENT$}{}{plain}", "", paint(style, styled))
}

/// What a hook runs, on one safe line.
pub fn title(hook: &Hook) -> String {
    safe(&abridge(&hook.handler.action.to_string(), 160)).into()
}

/// A hook's type, conditions, layer, file and line, on one safe line.
pub fn whereabouts(hook: &Hook, context: &Context) -> String {
    let matcher = Some(hook.matcher.as_str()).filter(|matcher| !matcher.is_empty());
    let matcher = matcher.map(|matcher| format!(", matcher {}", safe(&abridge(matcher, 80))));
    let rule = hook.handler.rule.as_ref().map(|rule| format!(", if {}", safe(rule.as_str())));
    let conditions: String = matcher.into_iter().chain(rule).collect();
    let (kind, layer) = (hook.handler.action.kind(), hook.origin.layer);
    format!("{kind}{conditions}, {layer} {}:{}", short_path(&hook.origin.path, context), hook.line)
}

/// What an input is about, such as a tool and its command. It is not yet safe for a terminal.
pub fn topic(input: &Input) -> String {
    let main = main_argument(input.tool_input());
    let parts: Vec<_> =
        [input.subject(), main.or(input.text("prompt"))].into_iter().flatten().collect();
    parts.join(": ")
}

/// The argument that says most about a tool call.
pub fn main_argument(arguments: &serde_json::Value) -> Option<&str> {
    let keys = ["command", "file_path", "notebook_path", "url", "pattern"];
    keys.iter().find_map(|key| arguments[key].as_str())
}

/// Why a run failed, with the hints about it. It is not yet safe for a terminal.
pub fn cause_of_failure(run: &Run) -> Option<String> {
    let failure = run.failure.as_ref()?.to_string();
    Some(run.hints.iter().fold(failure, |all, hint| format!("{all}; {hint}")))
}
