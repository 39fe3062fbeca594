//! A handler's `if`: one permission rule.

use std::cell::OnceCell;

use hookwright_code::shell::BashCall;

use super::matcher::alias_of;
use super::path_rule::FileCall;
use super::powershell_rule::PowerShellCall;
use crate::Context;
use crate::event::Input;

/// The tools whose rules take a path pattern, with the argument that holds the path.
pub const FILE_TOOLS: [(&str, &str); 7] = [
    ("Read", "file_path"),
    ("Write", "file_path"),
    ("Edit", "file_path"),
    ("MultiEdit", "file_path"),
    ("NotebookEdit", "notebook_path"),
    ("Glob", "path"),
    ("Grep", "path"),
];

/// A rule such as `Bash(git *)` or `Edit(*.ts)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    text: String,
}

impl Rule {
    /// Reads a rule. One that is malformed matches nothing.
    pub fn new(text: &str) -> Self {
        Self { text: text.into() }
    }

    /// The rule as written.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The tool's name and the pattern, where `None` matches every call of the tool.
    ///
    /// There are no parts if a `(` is not closed at the rule's end.
    pub fn parts(&self) -> Option<(&str, Option<&str>)> {
        let Some((tool, rest)) = self.text.split_once('(') else { return Some((&self.text, None)) };
        let pattern = rest.strip_suffix(')')?;
        Some((tool, Some(pattern).filter(|pattern| !matches!(*pattern, "" | "*"))))
    }

    /// Whether the rule selects the tool call in `input`.
    pub fn matches(&self, input: &Input, context: &Context) -> bool {
        self.selects(&ToolCall::new(input, context))
    }

    pub(crate) fn selects(&self, call: &ToolCall<'_>) -> bool {
        let Some((named, pattern)) = self.parts() else { return false };
        let Some(tool) = call.input.tool_name() else { return false };
        if named != tool && alias_of(tool) != Some(named) {
            return false;
        }
        let Some(pattern) = pattern else { return true };
        // A shell call without a command cannot be judged, and in doubt the hook runs.
        match tool {
            "Bash" => call.bash().is_none_or(|bash| bash.matches(pattern)),
            "PowerShell" => call.powershell().is_none_or(|script| script.matches(pattern)),
            _ => call.file().is_some_and(|file| file.matches(pattern)),
        }
    }
}

/// A tool call, parsed at most once for all the rules of an event.
pub(crate) struct ToolCall<'a> {
    input: &'a Input,
    context: &'a Context,
    bash: OnceCell<Option<BashCall>>,
    powershell: OnceCell<Option<PowerShellCall>>,
    file: OnceCell<Option<FileCall<'a>>>,
}

impl<'a> ToolCall<'a> {
    pub fn new(input: &'a Input, context: &'a Context) -> Self {
        Self {
            input,
            context,
            bash: OnceCell::new(),
            powershell: OnceCell::new(),
            file: OnceCell::new(),
        }
    }

    fn bash(&self) -> Option<&BashCall> {
        let parse = || {
            let command = self.input.tool_input()["command"].as_str()?;
            Some(BashCall::new(command, &self.context.home.to_string_lossy()))
        };
        self.bash.get_or_init(parse).as_ref()
    }

    fn powershell(&self) -> Option<&PowerShellCall> {
        let parse = || self.input.tool_input()["command"].as_str().map(PowerShellCall::new);
        self.powershell.get_or_init(parse).as_ref()
    }

    fn file(&self) -> Option<&FileCall<'a>> {
        let locate = || {
            let (_, key) =
                FILE_TOOLS.iter().find(|(tool, _)| self.input.tool_name() == Some(tool))?;
            let path = self.input.tool_input()[key].as_str().unwrap_or(".");
            Some(FileCall::new(path, self.input.cwd().unwrap_or(&self.context.cwd), self.context))
        };
        self.file.get_or_init(locate).as_ref()
    }
}
