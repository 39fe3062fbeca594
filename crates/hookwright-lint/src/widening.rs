//! Which repairs could let the agent do more than it can now.
//!
//! A repair brings dead configuration to life. That is safe for a hook that observes or refuses.
//! It is not for a hook that approves calls or runs dangerous code, nor for a file whose other
//! settings grant permissions. Nobody has seen those at work, so a person must decide.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hookwright_engine::Event;
use hookwright_engine::config::{Node, Span};

use crate::code::{Code, Hazard, Launch, Program, Role, ScriptLibrary, Wiring};
use crate::excerpt::TextPlace;
use crate::rules::risky_variable;
use crate::scope::{File, Scope};
use crate::spelling::closest;
use crate::wording::mentions;

/// The top-level settings that lift a restriction or run code, whatever their value.
const GRANTS: &[&str] = &[
    "disableAllHooks",
    "enableAllProjectMcpServers",
    "enabledMcpjsonServers",
    "enabledPlugins",
    "mcpServers",
    "modules",
    "sandbox",
    "skipDangerousModePermissionPrompt",
    "allowed-tools",
    "permissionMode",
];

/// The parts of a scope that must not come to life by a repair.
#[derive(Default)]
pub struct Sleepers {
    /// The files that are safe only for as long as Claude Code drops them.
    files: HashSet<PathBuf>,
    /// The groups of such hooks, and the keys that lead to them.
    spans: Vec<(PathBuf, Span)>,
    /// Their scripts.
    scripts: HashSet<PathBuf>,
}

/// The way from the top of a file down to a node.
#[derive(Clone, Default)]
struct Trail<'a> {
    keys: Vec<&'a Span>,
    /// The nearest object with a list of `hooks`.
    group: Option<&'a Node>,
    /// Whether it passes through an event on which no hook can approve anything.
    cannot_approve: bool,
}

impl Sleepers {
    pub fn find(scope: &Scope) -> Self {
        let mut sleepers = Self::default();
        let mut library = ScriptLibrary::new(scope, false);
        for file in &scope.files {
            let Some(root) = &file.source.root else { continue };
            if grants_something(file, root) {
                sleepers.files.insert(file.path().to_owned());
            }
            // The handlers are found by their shape, since the loader has passed over the dead ones.
            sleepers.search(root, &Trail::default(), file, &mut library);
        }
        sleepers
    }

    /// Whether a repair at this place could wake one. `revives_file` says that Claude Code drops
    /// the whole file until it is made.
    pub fn are_woken_at(&self, place: &TextPlace, revives_file: bool) -> bool {
        let path = &place.document.path;
        let touches = |span: &Span| span.start <= place.span.end && place.span.start <= span.end;
        self.has_script(path)
            || revives_file && self.files.contains(path)
            || self.spans.iter().any(|(file, span)| file == path && touches(span))
    }

    pub fn has_script(&self, path: &Path) -> bool {
        self.scripts.contains(path)
    }

    fn search<'a>(
        &mut self,
        node: &'a Node,
        trail: &Trail<'a>,
        file: &File,
        library: &mut ScriptLibrary<'_>,
    ) {
        let mut trail = trail.clone();
        if node.get("hooks").is_some_and(Node::is_list) {
            trail.group = Some(node);
        }
        if self.is_sleeper(node, &trail, file, library) {
            let path = file.path();
            self.files.insert(path.to_owned());
            // In YAML a collection's span covers only its start.
            let group = trail.group.unwrap_or(node);
            let whole = if file.is_json() { group.span.clone() } else { 0..file.source.text.len() };
            let spans = trail.keys.iter().map(|key| (*key).clone()).chain([whole]);
            self.spans.extend(spans.map(|span| (path.to_owned(), span)));
        }
        for item in node.items() {
            self.search(item, &trail, file, library);
        }
        for member in node.written_members() {
            let mut inner = trail.clone();
            inner.keys.push(&member.key_span);
            if let Ok(event) = member.key.parse::<Event>() {
                inner.cannot_approve = !can_approve(event);
            }
            self.search(&member.value, &inner, file, library);
        }
    }

    /// Whether a node is a handler that may approve a call, or that runs dangerous code.
    fn is_sleeper(
        &mut self,
        node: &Node,
        trail: &Trail<'_>,
        file: &File,
        library: &mut ScriptLibrary<'_>,
    ) -> bool {
        // A misspelt `command` is mended too.
        let is_command = |key: &str| closest(key, ["command"]).is_some();
        let command = node.written_members().iter().rfind(|member| is_command(&member.key));
        let Some(command) =
            command.map(|member| &member.value).filter(|command| command.as_str().is_some())
        else {
            // What a server answers cannot be known.
            let asks_server = node.get("url").is_some() || node.get("server").is_some();
            return asks_server && !trail.cannot_approve;
        };
        let program = library.program(file, None, command, node.get("args"));
        let is_dangerous = program.parts.iter().any(|part| is_dangerous(&part.code));
        let is_sleeper = is_dangerous || !trail.cannot_approve && may_approve(&program);
        if is_sleeper {
            let scripts = program.parts.iter().filter(|part| !part.code.is_inline());
            self.scripts.extend(scripts.map(|part| part.code.path().to_owned()));
            self.scripts.extend(program.named.iter().map(|named| named.script.path.clone()));
        }
        is_sleeper
    }
}

fn can_approve(event: Event) -> bool {
    let spec = event.spec();
    ["permissionDecision", "decision", "action", "retry"]
        .iter()
        .any(|field| spec.replies_with(field))
}

fn is_dangerous(code: &Code) -> bool {
    let dangers =
        [Hazard::RunsDownload, Hazard::RunsDecoded, Hazard::RunsInput, Hazard::SendsCredentials];
    code.facts.hazards.iter().any(|noted| dangers.contains(&noted.hazard))
}

/// Whether a command may approve or rewrite a call, going by its words and not by their order.
fn may_approve(program: &Program) -> bool {
    let has_words = |code: &Code| {
        let text = code.text();
        let has_value = ["allow", "approve", "accept"].iter().any(|word| has_word(text, word));
        has_value && mentions(text, &["decision", "behavior", "action"])
            || mentions(text, &["updatedinput", "updatedpermissions"])
    };
    if program.parts.iter().any(|part| has_words(&part.code)) {
        return true;
    }
    // A program that is not read here may print anything.
    program.parts.iter().enumerate().any(|(index, part)| {
        let is_read = |launch: &Launch| {
            program.parts.iter().any(|other| {
                other.caller.is_some() && other.caller == launch.step.map(|step| (index, step))
            })
        };
        let is_heard = |launch: &Launch| {
            part.wiring != Wiring::UNKNOWN && part.wiring.then(launch.wiring).is_heard()
        };
        part.code
            .facts
            .launches
            .iter()
            .any(|launch| is_heard(launch) && may_reply(launch) && !is_read(launch))
    })
}

fn may_reply(launch: &Launch) -> bool {
    match launch.name() {
        // It may print a file that holds a reply.
        "cat" | "jq" => launch.texts().iter().any(|word| word.ends_with(".json")),
        "git" | "mkdir" | "touch" | "rm" | "cp" | "mv" | "sleep" | "tee" | "hookwright" => false,
        _ => matches!(launch.role, Role::Other | Role::Claude) && launch.step.is_some(),
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric())
        .any(|own| own.eq_ignore_ascii_case(word))
}

/// Whether a file's settings, beside its hooks, let the agent do more.
fn grants_something(file: &File, root: &Node) -> bool {
    let permissions = root.get("permissions").map(Node::written_members).unwrap_or_default();
    let is_grant = |key: &str, value: &Node| match key {
        "deny" | "ask" | "disableBypassPermissionsMode" => false,
        "defaultMode" => !matches!(value.as_str(), Some("default" | "plan")),
        _ => !value.is_list() || !value.items().is_empty(),
    };
    let has_servers = file.servers().next().is_some();
    has_servers
        || GRANTS.iter().any(|key| root.get(key).is_some())
        || permissions.iter().any(|member| is_grant(&member.key, &member.value))
        || file
            .variables()
            .iter()
            .any(|variable| risky_variable(&variable.key, &variable.value.to_variable()).is_some())
}
