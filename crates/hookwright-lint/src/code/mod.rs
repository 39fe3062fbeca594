//! The code that hooks run: command lines, their scripts, and code given to an interpreter as text.
//!
//! Each piece of code is read once, by [`shell`] or [`script`], into [`Facts`] that are the same for
//! every language: what it reads, what it prints where, what it starts, and how it can exit. The
//! [`ScriptLibrary`] then connects the pieces that each hook runs. Rules look only at the facts.

mod bindings;
mod facts;
mod graph;
pub mod launchers;
mod library;
mod question;
mod replies;
mod roles;
mod script;
pub mod secrets;
mod shell;
pub mod syntax;
mod text;
mod uses;
mod value;

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use hookwright_code::script::Language;
use hookwright_code::shell::Script;
use hookwright_engine::config::Span;

pub use self::facts::{Facts, Fate, FieldRead, Hazard, Launch, Sink, Wiring, base_name};
pub use self::graph::{Act, Deeds, Graph, Status, Step, StepId};
pub use self::library::{Named, Program, ProgramPart, ScriptLibrary};
pub use self::question::{Question, Test};
pub use self::replies::Printed;
pub use self::roles::Role;
pub use self::text::Hole;
use self::uses::ScriptUsage;
pub use self::uses::Use;
pub use self::value::{Taint, Value};
use crate::excerpt::{Excerpt, TextPlace};

/// The variables for Claude Code's directories, which it also fills in where there is no shell.
pub const DIRECTORIES: [&str; 3] =
    ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

/// Variables by which a script tells that another agent is running it.
const OTHER_AGENTS: &[&str] =
    &["CURSOR_", "COPILOT_", "GEMINI_CLI", "GEMINI_PROJECT", "CODEX_", "cursor_version"];

/// One piece of code, in one language.
#[derive(Debug)]
pub struct Code {
    pub excerpt: Rc<Excerpt>,
    pub language: Language,
    /// The name of the program that reads it, where that is known.
    pub interpreter: String,
    /// Whether all of its text is known. Code in a string may have a variable's value pasted in.
    pub is_complete: bool,
    pub facts: Facts,
    /// The syntax tree of shell code.
    pub tree: Option<Script>,
    /// The objects that it prints, in the order of their steps.
    pub replies: Vec<Printed>,
    /// The code that it gives to interpreters.
    inner: Vec<Inner>,
    /// The launches that may start a script, each with the index of the word that names it.
    script_words: Vec<(usize, usize)>,
    /// How hooks run it, which is known only once every command has been read.
    usage: OnceCell<ScriptUsage>,
    /// What is known of that until then.
    growing_usage: RefCell<ScriptUsage>,
    /// Whether it asks which agent is running it, so that any part of it may be meant for another.
    pub serves_other_agents: bool,
}

/// Code inside other code.
#[derive(Debug)]
struct Inner {
    code: Rc<Code>,
    wiring: Wiring,
    step: Option<StepId>,
}

fn read_facts(text: &str, language: Language, nesting: usize) -> Facts {
    match language {
        Language::Shell => shell::read(&hookwright_code::shell::parse(text), text, nesting),
        Language::Python | Language::JavaScript => script::read(text, language, nesting),
        _ => {
            let mut record = facts::Recorder::new(nesting);
            record.graph.add(Act::Opaque, &(0..0));
            record.finish()
        }
    }
}

impl Code {
    fn read(excerpt: Rc<Excerpt>, language: Language, interpreter: &str) -> Rc<Self> {
        let text = excerpt.text();
        let tree = (language == Language::Shell).then(|| hookwright_code::shell::parse(text));
        let facts = match &tree {
            Some(tree) => shell::read(tree, text, 0),
            None => read_facts(text, language, 0),
        };
        Rc::new(Self { tree, ..Self::new(excerpt, language, interpreter, facts) })
    }

    fn new(excerpt: Rc<Excerpt>, language: Language, interpreter: &str, mut facts: Facts) -> Self {
        let mut inner = Vec::new();
        for embedded in std::mem::take(&mut facts.embedded) {
            let text = excerpt.inner(embedded.span, embedded.text.as_str().to_owned());
            let mut code =
                Self::new(text, embedded.language, &embedded.interpreter, embedded.facts);
            code.is_complete = embedded.text.known().is_some();
            if code.language == Language::Shell {
                code.tree = Some(hookwright_code::shell::parse(code.text()));
            }
            inner.push(Inner { code: Rc::new(code), wiring: embedded.wiring, step: embedded.step });
        }

        let mut script_words = Vec::new();
        for (index, launch) in facts.launches.iter().enumerate() {
            let word = launch.script_index();
            let has_path = |(text, _): &(text::Text, Span)| {
                text.known().is_none_or(|name| name.contains(['/', '.']))
            };
            if launch.words.get(word).is_some_and(has_path) {
                script_words.push((index, word));
            }
        }

        let replies = replies::printed(&facts.graph);
        let deeds = deeds_of_steps(&facts, &replies);
        facts.graph.survey(&deeds);
        Self {
            serves_other_agents: OTHER_AGENTS.iter().any(|sign| excerpt.text().contains(sign)),
            growing_usage: RefCell::default(),
            excerpt,
            language,
            interpreter: base_name(interpreter).to_owned(),
            is_complete: true,
            facts,
            tree: None,
            replies,
            inner,
            script_words,
            usage: OnceCell::new(),
        }
    }

    pub fn text(&self) -> &str {
        self.excerpt.text()
    }

    /// The file that it is, or is written in.
    pub fn path(&self) -> &Path {
        self.excerpt.path()
    }

    pub fn graph(&self) -> &Graph {
        &self.facts.graph
    }

    pub fn at(&self, span: &Span) -> TextPlace {
        self.excerpt.place(span)
    }

    /// Whether it is written in a setting or in other code, and is no file of its own.
    pub fn is_inline(&self) -> bool {
        matches!(*self.excerpt, Excerpt::Quoted { .. })
    }

    /// Whether `/bin/sh` reads it, which may not be Bash.
    pub fn is_posix(&self) -> bool {
        matches!(&*self.interpreter, "sh" | "dash")
    }

    /// Whether it can refuse: with an exit with 2, or with a reply that blocks.
    pub fn can_refuse(&self) -> bool {
        self.graph().deeds.has(Deeds::EXIT_2 | Deeds::REFUSING_REPLY)
    }

    /// The steps at which it refuses.
    pub fn refusals(&self) -> impl Iterator<Item = StepId> {
        let replies = self.replies.iter().filter(|reply| reply.refuses()).map(|reply| reply.step);
        self.graph().exits(2).map(|(id, _)| id).chain(replies)
    }

    /// The objects that it prints on stdout.
    pub fn answers(&self) -> impl Iterator<Item = &Printed> {
        self.replies.iter().filter(|reply| reply.sink == Sink::Stdout)
    }

    /// The object that a step prints.
    pub fn reply_at(&self, step: StepId) -> Option<&Printed> {
        let position = self.replies.binary_search_by_key(&step, |reply| reply.step).ok()?;
        Some(&self.replies[position])
    }

    /// What it prints on its way to a step, since the last branch.
    pub fn said_before(&self, id: StepId) -> String {
        let mut said = String::new();
        for step in self.graph().since_branch(id) {
            if let Act::Print(Sink::Stdout | Sink::Stderr, value) = &step.act {
                said.extend([value.to_text().as_str(), "\n"]);
            }
        }
        said
    }

    /// Where it has a hazard of one kind.
    pub fn hazards(&self, kind: Hazard) -> impl Iterator<Item = TextPlace> {
        let noted = self.facts.hazards.iter().filter(move |noted| noted.hazard == kind);
        noted.map(|noted| self.at(&noted.span))
    }

    /// The launches that have one role.
    pub fn launches_of(&self, role: Role) -> impl Iterator<Item = &Launch> {
        self.facts.launches.iter().filter(move |launch| launch.role == role)
    }
}

/// What each step does, in the terms that the graph can follow along its paths.
fn deeds_of_steps(facts: &Facts, replies: &[Printed]) -> Vec<Deeds> {
    let mut deeds: Vec<Deeds> =
        facts.graph.steps.iter().map(|step| deeds_of(&step.act, facts)).collect();
    for reply in replies.iter().filter(|reply| reply.sink == Sink::Stdout) {
        deeds[reply.step] = match (reply.refuses(), reply.is_evident()) {
            (true, _) => Deeds::REPLY | Deeds::REFUSING_REPLY,
            (false, true) => Deeds::REPLY,
            (false, false) if reply.lacks("/decision") => Deeds::NONE,
            (false, false) => Deeds::UNREAD_OUTPUT,
        };
    }
    deeds
}

fn deeds_of(act: &Act, facts: &Facts) -> Deeds {
    match act {
        Act::Exit(Status::Code(0)) => Deeds::EXIT_0,
        Act::Exit(Status::Code(2)) => Deeds::EXIT_2,
        Act::Exit(_) => Deeds::EXIT_OTHER,
        Act::Opaque | Act::Print(Sink::Unknown, _) => Deeds::OPAQUE,
        Act::Print(Sink::Stderr, _) => Deeds::STDERR,
        Act::Print(Sink::Stdout, value) => {
            let text = value.to_text();
            let may_be_reply =
                text.leading_hole().is_some() && !value.taint.has(Taint::INPUT | Taint::CHECK);
            if may_be_reply || text.as_str().trim_start().starts_with('{') {
                Deeds::UNREAD_OUTPUT
            } else if text.without_holes().trim().is_empty() {
                Deeds::NONE
            } else {
                Deeds::TEXT
            }
        }
        Act::Launch(index) => {
            let Launch { role, wiring, .. } = &facts.launches[*index];
            let mut deeds = Deeds::NONE;
            if wiring.stdout == Sink::Stderr
                || wiring.stderr == Sink::Stderr && *role != Role::TextTool
            {
                deeds = Deeds::STDERR;
            }
            if wiring.is_heard() && *role == Role::Other {
                deeds = deeds | Deeds::UNREAD_OUTPUT;
            }
            deeds
        }
        Act::Print(..) | Act::Junction | Act::Branch(_) | Act::ReadInput => Deeds::NONE,
    }
}
