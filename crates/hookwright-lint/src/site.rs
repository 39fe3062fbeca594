//! A handler or a command line in its place, as rules see it.

use std::sync::Arc;

use hookwright_engine::config::{Action, Format, Hook, Node};

use crate::code::{Library, Program};
use crate::excerpt::Place;
use crate::scope::{File, Scope};

/// The settings beside `hooks` that run a command: as a string, or as an object's `command`.
const COMMAND_SETTINGS: &str = "apiKeyHelper awsAuthRefresh awsCredentialExport customHeadersHelper \
    fileSuggestion gcpAuthRefresh otelHeadersHelper proxyAuthHelper statusLine subagentStatusLine";

/// A valid handler, with the nodes that it was read from.
pub struct Site<'a> {
    pub file: &'a File,
    pub hook: &'a Hook,
    pub group: &'a Node,
    pub node: &'a Node,
    /// What a `command` handler runs, unless that is PowerShell.
    pub command: Option<Invocation<'a>>,
}

impl Site<'_> {
    /// Where the value of one of the handler's fields is, or else the handler.
    pub fn at(&self, key: &str) -> Place {
        self.file.at(&self.node.get(key).unwrap_or(self.node).span)
    }

    /// Where the group's matcher is, or else the group.
    pub fn at_matcher(&self) -> Place {
        self.file.at(&self.group.get("matcher").unwrap_or(self.group).span)
    }

    pub fn program(&self) -> Option<&Program> {
        self.command.as_ref().map(|command| &command.program)
    }
}

/// A command that Claude Code runs.
pub struct Invocation<'a> {
    pub file: &'a File,
    /// Its hook, unless it is another setting's.
    pub hook: Option<&'a Arc<Hook>>,
    /// The string that holds the command line or, with `args`, the program.
    pub node: &'a Node,
    /// The arguments of the exec form.
    pub args: Option<&'a Node>,
    pub program: Program,
}

impl<'a> Invocation<'a> {
    fn new(
        file: &'a File,
        hook: Option<&'a Arc<Hook>>,
        node: &'a Node,
        args: Option<&'a Node>,
        library: &mut Library<'_>,
    ) -> Self {
        Self { file, hook, node, args, program: library.program(file, hook, node, args) }
    }
}

/// Every valid handler, in order.
pub fn hooks<'a>(scope: &'a Scope, library: &mut Library<'_>) -> Vec<Site<'a>> {
    let mut sites = Vec::new();
    for file in &scope.files {
        for (hook, group, node) in file.source.hook_nodes() {
            let is_read = matches!(&hook.handler.action, Action::Command(it) if !it.powershell);
            let line = node.get("command").filter(|_| is_read);
            let command =
                line.map(|line| Invocation::new(file, Some(hook), line, node.get("args"), library));
            sites.push(Site { file, hook, group, node, command });
        }
    }
    sites
}

/// The commands of the other settings, such as `statusLine`.
pub fn other_commands<'a>(scope: &'a Scope, library: &mut Library<'_>) -> Vec<Invocation<'a>> {
    let mut commands = Vec::new();
    for file in scope.files.iter().filter(|file| file.source.format == Format::Settings) {
        let values = COMMAND_SETTINGS.split(' ').filter_map(|key| file.source.get(key));
        let lines = values.map(|value| value.get("command").unwrap_or(value));
        for line in lines.filter(|line| line.as_str().is_some()) {
            commands.push(Invocation::new(file, None, line, None, library));
        }
    }
    commands
}
