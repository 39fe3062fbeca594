//! A handler or a command line in its place, as rules see it.

use std::sync::Arc;

use hookwright_engine::config::{Action, Hook, Node};

use crate::Options;
use crate::code::{Program, ScriptLibrary};
use crate::excerpt::TextPlace;
use crate::scope::{File, Scope};

/// The settings beside `hooks` that run a command: as a string, or as an object's `command`.
const COMMAND_SETTINGS: &[&str] = &[
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "customHeadersHelper",
    "fileSuggestion",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "processWrapper",
    "proxyAuthHelper",
    "statusLine",
    "subagentStatusLine",
];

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
    pub fn at(&self, key: &str) -> TextPlace {
        self.file.at(&self.node.get(key).unwrap_or(self.node).span)
    }

    /// Where the group's matcher is, or else the group.
    pub fn at_matcher(&self) -> TextPlace {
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
        library: &mut ScriptLibrary<'_>,
    ) -> Self {
        Self { file, hook, node, args, program: library.program(file, hook, node, args) }
    }
}

/// All that a scope runs.
pub struct Survey<'a> {
    /// Every valid handler, in order.
    pub hooks: Vec<Site<'a>>,
    /// The commands of the other settings, such as `statusLine`.
    settings: Vec<Invocation<'a>>,
    /// The code of all these, and of MCP servers.
    pub library: ScriptLibrary<'a>,
    /// How many modules the mods name.
    pub modules: usize,
}

impl<'a> Survey<'a> {
    pub fn new(scope: &'a Scope, options: &Options) -> Self {
        let library = ScriptLibrary::new(scope, options.portable);
        let mut survey = Self { hooks: Vec::new(), settings: Vec::new(), library, modules: 0 };
        for file in &scope.files {
            survey.add_hooks(file);
            survey.add_settings(file);
            survey.add_servers(file);
            for (path, _) in file.source.modules() {
                survey.library.module(&path);
                survey.modules += 1;
            }
        }
        survey.library.finish();
        survey
    }

    /// Every command line of a hook or another setting.
    pub fn commands(&self) -> impl Iterator<Item = &Invocation<'a>> {
        self.hooks.iter().filter_map(|site| site.command.as_ref()).chain(&self.settings)
    }

    /// The first valid handler of each group.
    pub fn groups(&self) -> impl Iterator<Item = &Site<'a>> {
        let share_group = |one: &Site<'_>, next: &Site<'_>| {
            one.group.span == next.group.span && one.file.path() == next.file.path()
        };
        self.hooks.chunk_by(share_group).map(|group| &group[0])
    }

    fn add_hooks(&mut self, file: &'a File) {
        for (hook, group, node) in file.source.hook_nodes() {
            let command = match (&hook.handler.action, node.get("command")) {
                (Action::Command(command), Some(line)) if !command.powershell => Some(
                    Invocation::new(file, Some(hook), line, node.get("args"), &mut self.library),
                ),
                _ => None,
            };
            self.hooks.push(Site { file, hook, group, node, command });
        }
    }

    fn add_settings(&mut self, file: &'a File) {
        let values = COMMAND_SETTINGS.iter().filter_map(|key| file.setting(key));
        let lines = values.map(|value| value.get("command").unwrap_or(value));
        for line in lines.filter(|line| line.as_str().is_some()) {
            self.settings.push(Invocation::new(file, None, line, None, &mut self.library));
        }
    }

    /// A server starts in other ways than a hook, so only its code is kept, and not its command.
    fn add_servers(&mut self, file: &File) {
        for server in file.servers() {
            for (key, args) in [("command", server.get("args")), ("headersHelper", None)] {
                if let Some(line) = server.get(key) {
                    self.library.program(file, None, line, args);
                }
            }
        }
    }
}
