//! Putting a built-in's entries into a settings file, and keeping what the user made of them.

use anyhow::{Result, bail};
use hookwright_engine::Context;
use hookwright_engine::config::{Format, Hook, Node, Origin, Source};
use hookwright_engine::select::MatcherKind;
use hookwright_engine::trust::{GatedConfig, Review, StoreError, Unit};
use serde_json::{Value, json};

use super::Entry;
use super::invocation::Invocation;
use crate::json_edit::JsonDocument;

/// A matcher for tools that selects none of these is taken for a mistake, such as `bash`.
const COMMON_TOOLS: [&str; 6] = ["Bash", "PowerShell", "Read", "Write", "Edit", "Grep"];

/// One built-in, on its way into one file.
pub struct Addition<'a> {
    pub invocation: Invocation,
    pub entries: Vec<Entry>,
    /// Whether it exists to block, so that it must not run in the background.
    pub blocks: bool,
    pub origin: Origin,
    pub context: &'a Context,
}

/// What the user should know of the entries that were there before.
#[derive(Default)]
pub struct Found {
    /// The built-in as it was, if it was there.
    pub earlier: Option<Invocation>,
    pub warnings: Vec<String>,
}

impl Addition<'_> {
    /// Brings every copy up to date, and adds an entry under each event where none would fire.
    pub fn apply(&self, document: &mut JsonDocument) -> Result<Found> {
        let before = self.parse(document);
        let earlier = before.hook_nodes().find_map(|(_, _, handler)| self.read(handler));

        document.remove_handlers(|event, handler| self.is_left_over(event, handler))?;
        document.edit_handlers(
            |handler| self.read(handler).is_some(),
            |event, handler| self.update(event, handler),
        )?;
        let updated = self.parse(document);
        let mut warnings = Vec::new();
        for entry in &self.entries {
            let mut copies = self.copies(&updated);
            copies.retain(|hook| hook.event == entry.event && can_fire(hook));
            if copies.is_empty() {
                document.push(&["hooks", entry.event.name()], &self.group(entry))?;
            } else if entry.fails_closed && copies.iter().all(|hook| is_narrowed(hook)) {
                warnings.push(format!(
                    "the entry at line {} has a matcher or an `if`, so {} sees only some calls; \
                     `hookwright remove {1}` and then this command make it see all",
                    copies[0].line, self.invocation.name
                ));
            }
        }
        self.ensure_runs(document)?;
        Ok(Found { earlier, warnings })
    }

    /// A handler's invocation, if it is this built-in with this command, whatever its options.
    fn read(&self, handler: &Node) -> Option<Invocation> {
        Invocation::of_handler(handler, &self.context.home).filter(|found| {
            found.name == self.invocation.name && found.command() == self.invocation.command()
        })
    }

    fn parse(&self, document: &JsonDocument) -> Source {
        Source::parse(self.origin.clone(), Format::Settings, document.text().to_owned())
    }

    fn copies<'s>(&self, source: &'s Source) -> Vec<&'s Hook> {
        let copies = source.hook_nodes().filter(|(_, _, handler)| self.read(handler).is_some());
        copies.map(|(hook, _, _)| &**hook).collect()
    }

    /// The entry that `add` wrote under `event` for a handler's present options, if any.
    fn old_entry(&self, event: &str, handler: &Node) -> Option<Entry> {
        let builtin = self.read(handler)?.builtin()?;
        entry_on(&builtin.row().1.entries(), event)
    }

    /// Whether the old options needed a handler under this event, and the new ones do not.
    fn is_left_over(&self, event: &str, handler: &Node) -> bool {
        entry_on(&self.entries, event).is_none() && self.old_entry(event, handler).is_some()
    }

    /// Changes what the options and the program's path decide. The rest is the user's.
    fn update(&self, event: &str, handler: &mut JsonDocument) -> Result<()> {
        // A copy that the user made under another event is treated like the main entry.
        let entry = entry_on(&self.entries, event).unwrap_or(self.entries[0]);
        let old_entry = handler.get(&[]).and_then(|node| self.old_entry(event, node));
        let seconds = handler.get(&["timeout"]).and_then(Node::as_f64).map(|number| number as u64);
        // A timeout of the user's stays, unless it would cut the built-in's own short.
        if seconds == old_entry.and_then(|old| old.timeout) || entry.timeout > seconds {
            match entry.timeout {
                Some(timeout) => handler.set(&["timeout"], &timeout.into())?,
                None => handler.remove(&["timeout"])?,
            }
        }
        // The reply of a hook in the background decides nothing.
        if self.blocks {
            handler.remove(&["async"])?;
            handler.remove(&["asyncRewake"])?;
        }
        for (key, value) in self.handler(&entry).as_object().into_iter().flatten() {
            if handler.get(&[key]).is_none() {
                handler.set(&[key], value)?;
            }
        }
        if handler.get(&["args"]).is_none() {
            return handler.set(&["command"], &self.invocation.line().into());
        }
        let (program, args) = self.invocation.exec_form(&self.context.home);
        handler.set(&["command"], &program.into())?;
        handler.set(&["args"], &args.into())
    }

    fn group(&self, entry: &Entry) -> Value {
        match entry.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [self.handler(entry)]}),
            None => json!({"hooks": [self.handler(entry)]}),
        }
    }

    fn handler(&self, entry: &Entry) -> Value {
        let mut handler = json!({"type": "command", "command": self.invocation.line()});
        if let Some(timeout) = entry.timeout {
            handler["timeout"] = timeout.into();
        }
        if entry.fails_closed {
            handler["onFailure"] = "block".into();
        }
        handler
    }

    fn ensure_runs(&self, document: &JsonDocument) -> Result<()> {
        let source = self.parse(document);
        if let Some(problem) = source.problems.iter().find(|problem| problem.drops_file) {
            let fault = &problem.fault;
            bail!("Claude Code ignores the whole file, because {fault}; see `hookwright check`");
        }
        let config = GatedConfig::load(self.context);
        for hook in self.copies(&source).into_iter().filter(|hook| can_fire(hook)) {
            if let Some(why) = config.why_inactive(hook) {
                bail!("Claude Code would not run the hook: {}", why.explain(hook));
            }
        }
        Ok(())
    }

    /// Keeps what the user has just asked for from being reported as a hook that appeared.
    pub fn acknowledge(&self) -> Result<(), StoreError> {
        let line = self.invocation.line();
        let (program, args) = self.invocation.exec_form(&self.context.home);
        let is_added = |Unit { definition, .. }: &Unit| {
            definition["command"] == line
                || (definition["command"] == program && definition["args"] == json!(args))
        };
        let review = Review::new(self.context);
        // From here on `approvals` must know which of the user's hooks are new.
        if self.invocation.name == "approvals" || review.pending().any(is_added) {
            review.acknowledge(is_added)?;
        }
        Ok(())
    }
}

fn entry_on(entries: &[Entry], event: &str) -> Option<Entry> {
    entries.iter().find(|entry| entry.event.name() == event).copied()
}

fn is_narrowed(hook: &Hook) -> bool {
    hook.matcher.kind() != MatcherKind::All || hook.handler.rule.is_some()
}

/// Whether a hook's matcher and `if` leave it anything to run on.
fn can_fire(hook: &Hook) -> bool {
    if !hook.event.spec().is_tool_event() {
        return hook.matcher.fault().is_none() && hook.handler.rule.is_none();
    }
    let ruled = hook.handler.rule.as_ref().map(|rule| rule.parts().map(|(tool, _)| tool));
    COMMON_TOOLS.into_iter().any(|tool| {
        hook.matcher.test(tool).unwrap_or(false) && ruled.is_none_or(|ruled| ruled == Some(tool))
    })
}
