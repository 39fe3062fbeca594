//! The order in which a script can do things: its steps, and the paths between them.
//!
//! A function's steps are repeated at each call, and a loop's body runs once or not at all. So the
//! graph has no cycles, and every step comes after those that lead to it.

use std::ops::BitOr;

use hookwright_engine::config::Span;

use super::facts::Sink;
use super::question::{Question, Test};
use super::value::Value;

/// How many steps a search looks back over, which keeps the work in proportion to the code.
const REACH: usize = 256;

/// A step's place in its graph. The first step is the start.
pub type StepId = usize;

#[derive(Debug)]
pub struct Step {
    pub act: Act,
    pub span: Span,
    /// The steps that can come just before it.
    sources: Vec<StepId>,
    /// The latest step that every path to this one goes through.
    dominator: Option<StepId>,
    /// The latest such step, or this one, that tells the hooks of a shared script apart.
    selector: Option<StepId>,
    /// Whether it is reached only after an exception.
    pub handles_error: bool,
    /// What some path does before it.
    pub may_precede: Deeds,
    /// What some path does from this step on.
    pub may_follow: Deeds,
    /// What every path does from this step on.
    pub must_follow: Deeds,
}

#[derive(Debug)]
pub enum Act {
    /// Paths start or meet here.
    Junction,
    /// The code goes this way when the test holds.
    Branch(Test),
    Print(Sink, Value),
    /// Starts the program at this place in the list of launches.
    Launch(usize),
    /// Reads stdin to its end.
    ReadInput,
    /// Runs code that cannot be seen, and may print or exit.
    Opaque,
    /// Ends the script.
    Exit(Status),
}

/// The status of a command, or of the script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Code(i32),
    /// That of a program that was started.
    Program {
        launch: usize,
        is_check: bool,
        has_failed: bool,
    },
    /// 0 if the test holds, else 1.
    Test(Test),
    Unknown,
}

impl Status {
    /// The test of whether it is 0.
    pub fn success(&self) -> Test {
        match self {
            Self::Test(test) => test.clone(),
            Self::Program { is_check: true, .. } => Test::yes(Question::CheckPasses),
            _ => Test::yes(Question::Other),
        }
    }

    /// What it is once it is known not to be 0.
    fn failed(&self) -> Self {
        match *self {
            Self::Program { launch, is_check, .. } => {
                Self::Program { launch, is_check, has_failed: true }
            }
            Self::Test(_) => Self::Code(1),
            _ => self.clone(),
        }
    }
}

/// A set of things that a path can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Deeds(u16);

impl Deeds {
    pub const NONE: Self = Self(0);
    pub const EXIT_0: Self = Self(1);
    pub const EXIT_2: Self = Self(1 << 1);
    /// An exit with another code, or with one that is not known.
    pub const EXIT_OTHER: Self = Self(1 << 2);
    /// A reply on stdout.
    pub const REPLY: Self = Self(1 << 3);
    /// Anything on stdout that may be a reply, though it cannot be read.
    pub const UNREAD_OUTPUT: Self = Self(1 << 4);
    pub const STDERR: Self = Self(1 << 5);
    pub const OPAQUE: Self = Self(1 << 6);
    /// A reply that blocks, denies or asks.
    pub const REFUSING_REPLY: Self = Self(1 << 7);
    /// Words on stdout that are no reply.
    pub const TEXT: Self = Self(1 << 8);

    /// Whether it has any of the deeds of `other`.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Deeds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A finished graph.
#[derive(Debug, Default)]
pub struct Graph {
    pub steps: Vec<Step>,
    /// What any step does.
    pub deeds: Deeds,
    /// The first exit that needs no exception to be reached.
    first_exit: Option<StepId>,
}

impl Graph {
    /// Works out what can come before and after each step, given what each does itself.
    pub fn survey(&mut self, own: &[Deeds]) {
        for id in 0..self.steps.len() {
            let mut before = Deeds::NONE;
            for &source in &self.steps[id].sources {
                before = before | self.steps[source].may_precede | own[source];
            }
            self.steps[id].may_precede = before;
            self.deeds = self.deeds | own[id];
        }
        let is_plain_exit = |step: &Step| matches!(step.act, Act::Exit(_)) && !step.handles_error;
        self.first_exit = self.steps.iter().position(is_plain_exit);
        // For each step, what is common to the ways on from it that have been seen so far.
        let mut common: Vec<Option<Deeds>> = vec![None; self.steps.len()];
        for id in (0..self.steps.len()).rev() {
            let may = self.steps[id].may_follow | own[id];
            let must = common[id].unwrap_or_default() | own[id];
            self.steps[id].may_follow = may;
            self.steps[id].must_follow = must;
            for source in self.steps[id].sources.clone() {
                self.steps[source].may_follow = self.steps[source].may_follow | may;
                common[source] = Some(common[source].map_or(must, |seen| Deeds(seen.0 & must.0)));
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (StepId, &Step)> {
        self.steps.iter().enumerate()
    }

    /// Each step that exits with `code`.
    pub fn exits(&self, code: i32) -> impl Iterator<Item = (StepId, &Step)> {
        self.iter().filter(
            move |(_, step)| matches!(step.act, Act::Exit(Status::Code(own)) if own == code),
        )
    }

    fn dominators(&self, id: StepId) -> impl Iterator<Item = &Step> {
        let first = self.steps.get(id);
        std::iter::successors(first, |step| self.steps.get(step.dominator?)).take(REACH)
    }

    /// The steps that surely came shortly before this one, latest first.
    pub fn before(&self, id: StepId) -> impl Iterator<Item = &Step> {
        self.dominators(id).skip(1)
    }

    /// The steps that come straight after this one, until paths part or meet.
    pub fn after(&self, id: StepId) -> impl Iterator<Item = &Step> {
        let later = self.steps[id + 1..].iter().zip(id..);
        let straight = later.take_while(|(step, previous)| {
            step.sources == [*previous] && !matches!(step.act, Act::Branch(_))
        });
        straight.map(|(step, _)| step)
    }

    /// The steps that surely came before this one, since the last branch was taken.
    pub fn since_branch(&self, id: StepId) -> impl Iterator<Item = &Step> {
        self.before(id).take_while(|step| !matches!(step.act, Act::Branch(_)))
    }

    /// The tests that hold whenever this step is reached, latest first.
    pub fn conditions(&self, id: StepId) -> impl Iterator<Item = &Test> {
        self.dominators(id).filter_map(|step| match &step.act {
            Act::Branch(test) => Some(test),
            _ => None,
        })
    }

    /// Those of them that tell the hooks of a shared script apart.
    pub fn selectors(&self, id: StepId) -> impl Iterator<Item = &Test> {
        let selector_of = |id: StepId| self.steps.get(self.steps.get(id)?.selector?);
        let steps =
            std::iter::successors(selector_of(id), move |step| selector_of(step.dominator?));
        steps.take(REACH).filter_map(|step| match &step.act {
            Act::Branch(test) => Some(test),
            _ => None,
        })
    }

    /// Whether every run gets to this step, unless something throws.
    pub fn is_inevitable(&self, id: StepId) -> bool {
        let is_hidden = self.steps[id].may_precede.has(Deeds::OPAQUE);
        let can_end_before = self.first_exit.is_some_and(|exit| exit < id);
        !is_hidden && !can_end_before && self.conditions(id).next().is_none()
    }
}

/// The end of a path that is still being followed.
#[derive(Clone, Debug)]
pub struct Path {
    step: StepId,
    /// The status of the last command on it.
    status: Status,
}

/// A construct that code can leave before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enclosure {
    Function,
    Loop,
    Subshell,
    Try,
}

/// Builds a graph while code is read from its start to its end.
pub struct GraphBuilder {
    graph: Graph,
    /// The paths that have got as far as the reader has. There are none in dead code.
    paths: Vec<Path>,
    /// The constructs that the reader is in, each with the paths that have left it early.
    enclosures: Vec<(Enclosure, Vec<Path>)>,
}

impl Default for GraphBuilder {
    fn default() -> Self {
        let mut builder =
            Self { graph: Graph::default(), paths: Vec::new(), enclosures: Vec::new() };
        builder.start(Act::Junction);
        builder
    }
}

impl GraphBuilder {
    /// Starts a path that nothing leads to.
    pub fn start(&mut self, act: Act) {
        let step = self.push(act, &(0..0), Vec::new());
        self.paths = vec![Path { step, status: Status::Code(0) }];
    }

    pub fn finish(self) -> Graph {
        self.graph
    }

    pub fn is_reachable(&self) -> bool {
        !self.paths.is_empty()
    }

    fn push(&mut self, act: Act, span: &Span, sources: Vec<StepId>) -> StepId {
        let id = self.graph.steps.len();
        let dominator = self.common_dominator(&sources);
        let above = dominator.map(|dominator| &self.graph.steps[dominator]);
        let mut selector = above.and_then(|step| step.selector);
        let mut handles_error = above.is_some_and(|step| step.handles_error);
        if let Act::Branch(test) = &act {
            handles_error |= test.question == Question::Throws && test.answer;
            if test.question.tells_hooks_apart() {
                selector = Some(id);
            }
        }
        self.graph.steps.push(Step {
            act,
            span: span.clone(),
            sources,
            dominator,
            selector,
            handles_error,
            may_precede: Deeds::NONE,
            may_follow: Deeds::NONE,
            must_follow: Deeds::NONE,
        });
        id
    }

    fn common_dominator(&self, steps: &[StepId]) -> Option<StepId> {
        // From the latest down, so that a long chain of alternatives is climbed only once.
        let (&last, others) = steps.split_last()?;
        let mut common = last;
        for &other in others.iter().rev() {
            let mut other = other;
            while common != other {
                let later = if common > other { &mut common } else { &mut other };
                *later = self.graph.steps[*later].dominator?;
            }
        }
        Some(common)
    }

    fn extend(&mut self, paths: &[Path], act: Act, span: &Span, status: Status) -> Option<Path> {
        if paths.is_empty() {
            return None;
        }
        let mut sources: Vec<StepId> = paths.iter().map(|path| path.step).collect();
        sources.sort_unstable();
        sources.dedup();
        Some(Path { step: self.push(act, span, sources), status })
    }

    /// Adds a step to every path, and leaves them with the status 0.
    pub fn add(&mut self, act: Act, span: &Span) {
        let paths = self.take();
        self.paths = self.extend(&paths, act, span, Status::Code(0)).into_iter().collect();
    }

    /// The latest step that every path has gone through.
    pub fn here(&self) -> Option<StepId> {
        let steps: Vec<StepId> = self.paths.iter().map(|path| path.step).collect();
        self.common_dominator(&steps)
    }

    /// The status of the last command, if it is the same on every path.
    pub fn status(&self) -> Status {
        match self.paths.split_first() {
            Some((first, others)) if others.iter().all(|path| path.status == first.status) => {
                first.status.clone()
            }
            _ => Status::Unknown,
        }
    }

    pub fn set_status(&mut self, status: Status) {
        if self.paths.len() > 1 {
            self.add(Act::Junction, &(0..0));
        }
        if let Some(path) = self.paths.first_mut() {
            path.status = status;
        }
    }

    /// Goes on with one path for each of these exit codes.
    pub fn set_codes(&mut self, codes: &[i32], span: &Span) {
        let paths = self.take();
        for &code in codes {
            let act = Act::Branch(Test::yes(Question::Other));
            let path = self.extend(&paths, act, span, Status::Code(code));
            self.paths.extend(path);
        }
    }

    /// Sets the paths aside, so that the next code is dead until some are resumed.
    pub fn take(&mut self) -> Vec<Path> {
        std::mem::take(&mut self.paths)
    }

    pub fn resume(&mut self, paths: Vec<Path>) {
        self.paths.extend(paths);
    }

    /// Resumes the paths that lead into the body of a branch.
    ///
    /// Where several tests lead there, as with `a || b`, none of them is sure to hold. So a step is
    /// added for what they have in common.
    pub fn enter(&mut self, paths: Vec<Path>, span: &Span) {
        self.paths = paths;
        if self.paths.len() > 1 {
            let status = self.status();
            self.add(Act::Branch(self.common_test()), span);
            self.set_status(status);
        }
    }

    fn common_test(&self) -> Test {
        let mut tests = Vec::new();
        for path in &self.paths {
            tests.extend(self.graph.conditions(path.step).next());
        }
        let Some(&first) = tests.first() else { return Test::yes(Question::Other) };
        let telling = tests.iter().find(|test| test.question.is_match() && test.answer);
        if tests.iter().all(|test| test.question.tells_hooks_apart()) {
            Test::yes(Question::Selects)
        } else if tests.iter().all(|test| *test == first) {
            first.clone()
        } else if let Some(&test) = telling {
            test.clone()
        } else {
            Test { question: Question::Other, answer: tests.iter().any(|test| test.answer) }
        }
    }

    /// Parts the paths into those on which a test holds and those on which it does not.
    pub fn fork(&mut self, test: Test, span: &Span) -> (Vec<Path>, Vec<Path>) {
        self.set_status(Status::Test(test));
        self.fork_on_status(span)
    }

    /// Parts the paths into those whose last command has succeeded and those where it has failed.
    pub fn fork_on_status(&mut self, span: &Span) -> (Vec<Path>, Vec<Path>) {
        let mut succeeded = Vec::new();
        let mut failed = Vec::new();
        for path in self.take() {
            match &path.status {
                Status::Code(0) => succeeded.push(path),
                Status::Code(_) | Status::Program { has_failed: true, .. } => failed.push(path),
                status => {
                    let test = status.success();
                    let from = std::slice::from_ref(&path);
                    let otherwise = Act::Branch(test.clone().negated());
                    succeeded.extend(self.extend(from, Act::Branch(test), span, Status::Code(0)));
                    failed.extend(self.extend(from, otherwise, span, status.failed()));
                }
            }
        }
        (succeeded, failed)
    }

    /// Inverts the status, as `!` does.
    pub fn negate(&mut self) {
        for path in &mut self.paths {
            path.status = match &path.status {
                Status::Code(0) => Status::Code(1),
                Status::Code(_) | Status::Program { has_failed: true, .. } => Status::Code(0),
                status => Status::Test(status.success().negated()),
            };
        }
    }

    /// Ends the script on every path, each with the status that it has.
    pub fn exit(&mut self, span: &Span) {
        for path in self.take() {
            let act = Act::Exit(path.status.clone());
            self.extend(&[path], act, span, Status::Unknown);
        }
    }

    pub fn open(&mut self, enclosure: Enclosure) {
        self.enclosures.push((enclosure, Vec::new()));
    }

    /// Sends the paths to the end of the nearest such construct, and says whether there is one.
    pub fn leave(&mut self, enclosure: Enclosure) -> bool {
        let nearest = self.enclosures.iter_mut().rfind(|(own, _)| *own == enclosure);
        let Some((_, left)) = nearest else { return false };
        left.append(&mut self.paths);
        true
    }

    /// Ends the innermost construct, and returns the paths that left it early.
    pub fn close(&mut self) -> Vec<Path> {
        self.enclosures.pop().map(|(_, left)| left).unwrap_or_default()
    }

    /// Ends the innermost construct, and goes on with every path through it.
    pub fn close_and_resume(&mut self) {
        let left = self.close();
        self.resume(left);
    }
}
