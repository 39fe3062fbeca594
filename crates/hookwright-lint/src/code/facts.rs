//! What a piece of code does, in terms that are the same for every language.

use std::collections::HashSet;

use hookwright_engine::config::Span;
use hookwright_engine::trust::scripts::Language;

use super::value::{HOLE, Taint, Value};

/// How far to look before or after a step, which keeps the work in proportion to the code.
const REACH: usize = 64;

/// What could be read from the code. Whatever is not plain is left out.
#[derive(Debug, Default)]
pub struct Facts {
    /// What it does to its input, its output and its exit code, in the order written.
    pub steps: Vec<Step>,
    blocks: Vec<Block>,
    /// The fields of the event's input that it reads.
    pub fields: Vec<FieldRead>,
    /// The variables that it reads and, in a shell, does not set.
    pub variables: Vec<VariableRead>,
    pub dangers: Vec<(Danger, Span)>,
    /// The programs and scripts that a shell starts.
    pub launches: Vec<Launch>,
    /// The code that a shell gives to an interpreter as text.
    pub embedded: Vec<Embedded>,
    /// The variables that a shell sets and the functions that it defines.
    pub defined: HashSet<String>,
    /// Each `exit 2` that ends only a subshell, whose status is then lost.
    pub lost_exits: Vec<Span>,
    /// Each interpreter that reads stdin though its own code comes from there.
    pub starved: Vec<Span>,
    /// Whether a shell reads another file into itself, which may define anything.
    pub sources_files: bool,
}

#[derive(Debug)]
pub struct Step {
    pub act: Act,
    pub span: Span,
    pub block: BlockId,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Act {
    /// Writes this text, which may have holes.
    Print(Stream, String),
    /// Ends the hook, with this code if it is known.
    Exit(Option<i32>),
    /// Reads stdin to its end.
    ReadInput,
    /// Calls a function, which may do any of these.
    Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
    /// A file, a pipe or a variable.
    Elsewhere,
}

/// Statements that run together or not at all. The default is the top level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockId(Option<usize>);

#[derive(Debug)]
struct Block {
    parent: BlockId,
    condition: Condition,
}

/// When a block runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// When the tool's arguments or the prompt fit a pattern.
    InputMatches,
    /// When something has thrown an exception.
    Failure,
    /// When a function is called.
    Called,
    Other,
}

#[derive(Debug)]
pub struct FieldRead {
    /// The keys, from the top of the input.
    pub path: Vec<String>,
    pub span: Span,
}

#[derive(Debug)]
pub struct VariableRead {
    pub name: String,
    pub span: Span,
    /// Whether the code provides for its being unset.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Danger {
    RunsDownload,
    RunsDecoded,
    RunsInput,
    SendsCredentials,
}

/// A simple command that is not the shell's own.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Its words from the program on, with holes, and with `${HOME}` and Claude Code's directories
    /// so written.
    pub words: Vec<(String, Span)>,
    /// Whether the code provides for its absence.
    pub is_optional: bool,
    /// Whether the code has changed directory by then.
    pub has_moved: bool,
    pub wiring: Wiring,
}

#[derive(Debug)]
pub struct Embedded {
    pub language: Language,
    /// The name of the program that reads it.
    pub interpreter: String,
    pub text: String,
    pub span: Span,
    pub wiring: Wiring,
}

/// How a command is connected to Claude Code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wiring {
    /// Whether its stdin is the event's input.
    pub gets_input: bool,
    /// Whether its stdout is the hook's.
    pub is_heard: bool,
    pub status: Status,
}

impl Wiring {
    pub const DIRECT: Self = Self { gets_input: true, is_heard: true, status: Status::Passed };
    pub const UNKNOWN: Self = Self { gets_input: false, is_heard: false, status: Status::Examined };

    /// The wiring of a command inside the one that has this wiring.
    pub fn then(self, inner: Self) -> Self {
        Self {
            gets_input: self.gets_input && inner.gets_input,
            is_heard: self.is_heard && inner.is_heard,
            status: self.status.then(inner.status),
        }
    }
}

/// What becomes of an exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It is the hook's.
    Passed,
    /// Nothing looks at it.
    Lost,
    /// Other code looks at it, or may.
    Examined,
}

impl Status {
    pub fn then(self, inner: Self) -> Self {
        if inner == Self::Passed { self } else { inner }
    }
}

impl Facts {
    pub fn open(&mut self, parent: BlockId, condition: Condition) -> BlockId {
        self.blocks.push(Block { parent, condition });
        BlockId(Some(self.blocks.len() - 1))
    }

    pub fn step(&mut self, act: Act, span: &Span, block: BlockId) {
        self.steps.push(Step { act, span: span.clone(), block });
    }

    /// Notes that `value` is run as code.
    pub fn runs(&mut self, value: &Value, span: &Span) {
        // Fetched data inside a larger program is seldom meant as code; the agent's text is a risk anywhere.
        let is_all = value.text.trim() == HOLE;
        let danger = match value.taint {
            taint if taint.has(Taint::DOWNLOAD) && is_all => Danger::RunsDownload,
            taint if taint.has(Taint::INPUT) => Danger::RunsInput,
            taint if taint.has(Taint::DECODED) && is_all => Danger::RunsDecoded,
            _ => return,
        };
        self.dangers.push((danger, span.clone()));
    }

    /// `block` and the blocks around it, up to its function or the top level.
    pub fn outward(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |block| {
            let block = &self.blocks[block.0?];
            (block.condition != Condition::Called).then_some(block.parent)
        })
    }

    /// Whether reaching `inner` means that `outer` was entered.
    pub fn encloses(&self, outer: BlockId, inner: BlockId) -> bool {
        self.outward(inner).any(|block| block == outer)
    }

    /// Whether `block`, or one around it, runs on this condition.
    pub fn depends_on(&self, block: BlockId, condition: Condition) -> bool {
        self.outward(block).any(|block| self.condition(block) == Some(condition))
    }

    pub fn condition(&self, block: BlockId) -> Option<Condition> {
        Some(self.blocks[block.0?].condition)
    }

    /// The steps that surely came just before the one at `index`, latest first.
    pub fn before(&self, index: usize) -> impl Iterator<Item = &Step> {
        let block = self.steps[index].block;
        let earlier = self.steps[..index].iter().rev().take(REACH);
        // What a `try` had done when it failed is not known.
        let handler =
            self.outward(block).find(|it| self.condition(*it) == Some(Condition::Failure));
        let is_sure = move |step: &&Step| {
            self.encloses(step.block, block)
                && handler.is_none_or(|it| self.encloses(it, step.block))
        };
        earlier.filter(is_sure).take_while(|step| !matches!(step.act, Act::Exit(_)))
    }

    /// The steps that surely come just after the one at `index`.
    pub fn after(&self, index: usize) -> impl Iterator<Item = &Step> {
        let block = self.steps[index].block;
        let later = self.steps[index + 1..].iter().take(REACH);
        let reached = later.take_while(|step| !matches!(step.act, Act::Exit(_) | Act::Call));
        reached.filter(move |step| self.encloses(step.block, block))
    }

    /// The steps that every run takes unless it throws, and their indexes.
    pub fn inevitable(&self) -> impl Iterator<Item = (usize, &Step)> {
        let is_way_out = |step: &Step| {
            matches!(step.act, Act::Exit(_)) && !self.depends_on(step.block, Condition::Failure)
        };
        let way_out = self.steps.iter().position(is_way_out);
        let reached = self.steps.iter().take(way_out.map_or(usize::MAX, |index| index + 1));
        reached.enumerate().filter(|(_, step)| step.block == BlockId::default())
    }

    /// Each step that exits with `code`, and its index.
    pub fn exits(&self, code: i32) -> impl Iterator<Item = (usize, &Step)> {
        self.steps.iter().enumerate().filter(move |(_, step)| step.act == Act::Exit(Some(code)))
    }
}
