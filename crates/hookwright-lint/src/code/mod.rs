//! The code that hooks run: command lines, their scripts, and code given to an interpreter as text.

mod facts;
mod library;
mod replies;
mod script;
pub mod secrets;
mod shell;
mod value;

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use hookwright_code::shell::Script;
use hookwright_engine::Event;
use hookwright_engine::config::{Hook, Span};
use hookwright_engine::trust::scripts::Language;

pub use self::facts::{Act, Condition, Danger, Facts, FieldRead, Status, Step, Stream, Wiring};
pub use self::library::{Library, Named, Program};
pub use self::replies::Printed;
pub use self::value::HOLE;
use crate::excerpt::{Excerpt, Place};

/// The variables for Claude Code's directories, which it also fills in where there is no shell.
pub const DIRECTORIES: [&str; 3] =
    ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// How deep code inside code is followed.
const NESTING: usize = 4;

/// Rules compare steps with each other, so code that has more, such as a bundle, is searched only
/// for dangers.
const MOST_STEPS: usize = 5_000;

/// One piece of code, in one language.
#[derive(Debug)]
pub struct Code {
    pub excerpt: Rc<Excerpt>,
    pub language: Language,
    pub facts: Facts,
    /// The syntax tree of shell code.
    pub tree: Option<Script>,
    /// Whether `/bin/sh` reads it, which may not be Bash.
    pub is_posix: bool,
    /// The replies that it prints.
    pub replies: Vec<Printed>,
    /// The code that it gives to interpreters.
    pub inner: Vec<(Rc<Code>, Wiring)>,
    /// The hooks that run it, which are known only once every command has been read.
    users: RefCell<Vec<(Arc<Hook>, Wiring)>>,
}

impl Code {
    /// Reads a command line, which Claude Code gives to `/bin/sh`.
    fn command_line(excerpt: Rc<Excerpt>) -> Rc<Self> {
        Self::read(excerpt, Language::Shell, true, 0)
    }

    fn read(excerpt: Rc<Excerpt>, language: Language, is_posix: bool, depth: usize) -> Rc<Self> {
        let tree =
            (language == Language::Shell).then(|| hookwright_code::shell::parse(excerpt.text()));
        let mut facts = match (&tree, language) {
            (Some(tree), _) => shell::read(tree, excerpt.text()),
            (None, Language::Python | Language::JavaScript) => {
                script::read(excerpt.text(), language)
            }
            (None, _) => Facts::default(),
        };
        if facts.steps.len().max(facts.fields.len()) > MOST_STEPS {
            (facts.steps, facts.fields) = Default::default();
        }
        let read_inner = |it: facts::Embedded| {
            let (text, is_posix) =
                (excerpt.inner(it.span, it.text), is_posix_shell(&it.interpreter));
            (Self::read(text, it.language, is_posix, depth + 1), it.wiring)
        };
        let inner = facts.embedded.drain(..).filter(|_| depth < NESTING).map(read_inner).collect();
        let replies = replies::printed(&facts);
        let users = RefCell::default();
        Rc::new(Self { excerpt, language, facts, tree, is_posix, replies, inner, users })
    }

    pub fn text(&self) -> &str {
        self.excerpt.text()
    }

    pub fn at(&self, span: &Span) -> Place {
        self.excerpt.place(span)
    }

    /// Whether it is written in a setting or in other code, and is no file of its own.
    pub fn is_inline(&self) -> bool {
        matches!(*self.excerpt, Excerpt::Quoted { .. })
    }

    /// Whether a hook runs it, in a way that `is_wanted`.
    pub fn is_hooked(&self, is_wanted: impl Fn(Wiring) -> bool) -> bool {
        self.users.borrow().iter().any(|(_, wiring)| is_wanted(*wiring))
    }

    /// The hooks that run it, in a way that `is_wanted`.
    pub fn hooks(&self, is_wanted: impl Fn(Wiring) -> bool) -> Vec<Arc<Hook>> {
        let users = self.users.borrow();
        let wanted = users.iter().filter(|(_, wiring)| is_wanted(*wiring));
        wanted.map(|(hook, _)| hook.clone()).collect()
    }

    /// The events of those hooks, each once.
    ///
    /// There are none if the code asks which event or which agent it is running for, since any
    /// part of it may then be meant for another.
    pub fn events(&self, is_wanted: impl Fn(Wiring) -> bool) -> Vec<Event> {
        let signs = ["hook_event_name", "CURSOR_", "COPILOT_", "GEMINI_", "CODEX_"];
        let mut events = Vec::from_iter(self.hooks(is_wanted).iter().map(|hook| hook.event));
        if events.is_empty() || signs.iter().any(|sign| self.text().contains(sign)) {
            return Vec::new();
        }
        events.sort();
        events.dedup();
        events
    }

    /// The first place where it refuses: an exit with 2, or a reply that blocks.
    pub fn refusal(&self) -> Option<&Span> {
        let reply = self.replies.iter().find(|reply| reply.refuses());
        self.facts.exits(2).next().map(|(_, step)| &step.span).or(reply.map(|reply| &reply.span))
    }

    /// The steps that go with the exit at `index`: those of its block, and the `echo` of
    /// `echo … && exit`.
    pub fn leading_to(&self, index: usize) -> impl Iterator<Item = &Step> {
        let exit = &self.facts.steps[index];
        let is_joined =
            |step: &Step| self.excerpt.slice(&(step.span.end..exit.span.start)).trim() == "&&";
        self.facts.before(index).filter(move |step| step.block == exit.block || is_joined(step))
    }

    /// The replies that it prints on one stream.
    pub fn replies_on(&self, stream: Stream) -> impl Iterator<Item = &Printed> {
        self.replies.iter().filter(move |reply| reply.stream == stream)
    }

    /// The replies that every run prints.
    pub fn inevitable_replies(&self) -> impl Iterator<Item = &Printed> {
        let steps: HashSet<_> = self.facts.inevitable().map(|(index, _)| index).collect();
        self.replies_on(Stream::Stdout).filter(move |reply| steps.contains(&reply.step))
    }

    /// Whether a hook runs it in the background.
    pub fn runs_in_background(&self) -> bool {
        self.users.borrow().iter().any(|(hook, _)| hook.handler.action.is_background())
    }

    /// Where it does something dangerous of one kind.
    pub fn dangers(&self, kind: Danger) -> impl Iterator<Item = Place> {
        self.facts.dangers.iter().filter(move |(it, _)| *it == kind).map(|(_, span)| self.at(span))
    }
}

fn is_posix_shell(program: &str) -> bool {
    matches!(program.rsplit('/').next(), Some("sh" | "dash"))
}
