//! The syntax tree, down to words.

use std::borrow::Cow;
use std::ops::Range;

use crate::shell::Word;

/// A range of bytes in the parsed text, on character boundaries.
pub type Span = Range<usize>;

/// A parsed command line or script.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Script {
    /// The top-level statements, in order.
    pub statements: Vec<Statement>,
    /// Why the statements are not the whole truth, if they are not.
    pub problem: Option<Problem>,
}

/// What kept a text from being parsed in full.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    /// The text is not valid. Its simple commands are all there, nested as far as makes sense.
    Syntax,
    /// Nesting goes past [`MAX_DEPTH`](crate::shell::MAX_DEPTH), or there are more than about 65,000
    /// commands. Some may be missing.
    TooBig,
}

/// A command of any kind, with its redirections.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Statement {
    /// What it is.
    pub kind: StatementKind,
    /// Its own redirections, in order. Those of a list or pipeline are on the members.
    pub redirects: Vec<Redirect>,
    /// Whether `!` inverts its status.
    pub negated: bool,
    /// Whether `&` follows it.
    pub background: bool,
    /// Where it is.
    pub span: Span,
}

/// The kinds of statement.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StatementKind {
    /// Assignments and words. `[ … ]`, `export` and `exit` are simple commands too.
    Simple(Command),
    /// `a | b`, with at least two stages.
    Pipeline(Vec<Statement>),
    /// `a && b || c`.
    AndOr {
        /// The statement that always runs.
        first: Box<Statement>,
        /// The others, each with the operator before it.
        rest: Vec<(Connector, Statement)>,
    },
    /// `( … )`.
    Subshell(Vec<Statement>),
    /// `{ …; }`.
    Group(Vec<Statement>),
    /// `if … fi`.
    If {
        /// The `if` and each `elif`.
        branches: Vec<Branch>,
        /// The `else`, empty if there is none.
        otherwise: Vec<Statement>,
    },
    /// `while` or `until`.
    While(Branch),
    /// `for` or `select`.
    For {
        /// The loop's variable; none in `for ((…))`.
        variable: Option<String>,
        /// The words after `in` (`"$@"` without it), or the arithmetic of `for ((…))`.
        words: Vec<Word>,
        /// What is repeated.
        body: Vec<Statement>,
    },
    /// `case … esac`.
    Case {
        /// The word that is tested.
        subject: Word,
        /// The alternatives.
        arms: Vec<CaseArm>,
    },
    /// The definition of a function.
    Function {
        /// Its name.
        name: String,
        /// Its body, usually a group.
        body: Box<Statement>,
    },
    /// `[[ … ]]`, as the words and operators between the brackets.
    Test(Vec<Word>),
    /// `(( … ))`.
    Arithmetic(Word),
}

/// The operator between two members of a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Connector {
    /// `&&`.
    And,
    /// `||`.
    Or,
}

/// A condition and the statements that depend on it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Branch {
    /// The statements before `then` or `do`.
    pub condition: Vec<Statement>,
    /// The statements after it.
    pub body: Vec<Statement>,
}

/// One alternative of a `case`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CaseArm {
    /// The patterns before `)`.
    pub patterns: Vec<Word>,
    /// What runs if one matches.
    pub body: Vec<Statement>,
}

/// A simple command. Its redirections are on its [`Statement`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    /// The leading `NAME=value` words.
    pub assignments: Vec<Assignment>,
    /// The name and arguments; empty in a bare assignment or redirection.
    pub words: Vec<Word>,
}

impl Command {
    /// The command's name without its quotes, if no expansion has a part in it.
    pub fn name(&self) -> Option<Cow<'_, str>> {
        self.words.first()?.literal()
    }
}

/// `NAME=value`, `NAME+=value` or `NAME[index]=value`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assignment {
    /// The variable, without any index.
    pub name: String,
    /// Whether it adds to the variable or sets one element, and so keeps some of the old value.
    pub appends: bool,
    /// What follows `=`.
    pub value: Word,
    /// Where all of it is.
    pub span: Span,
}

/// A redirection.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redirect {
    /// The number before the operator, as in `2>`.
    pub descriptor: Option<u32>,
    /// The operator.
    pub kind: RedirectKind,
    /// The file or descriptor, or the text of a here-string or here-document.
    pub target: Word,
    /// Where the operator and the word after it are.
    pub span: Span,
}

/// The operators of redirections.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<`.
    Read,
    /// `>` or `>|`.
    Write,
    /// `>>`.
    Append,
    /// `<>`.
    ReadWrite,
    /// `&>`, or `>&` before a file name.
    WriteBoth,
    /// `&>>`.
    AppendBoth,
    /// `<&`.
    DuplicateInput,
    /// `>&` before a descriptor or `-`.
    DuplicateOutput,
    /// `<<<`.
    HereString,
    /// `<<` or `<<-`.
    HereDocument {
        /// Whether the delimiter is quoted, which makes the body plain text.
        quoted: bool,
    },
}

impl Statement {
    pub(crate) fn new(kind: StatementKind, span: Span) -> Self {
        Self { kind, redirects: Vec::new(), negated: false, background: false, span }
    }

    /// The simple command that this statement is, if it is one.
    pub fn command(&self) -> Option<&Command> {
        match &self.kind {
            StatementKind::Simple(command) => Some(command),
            _ => None,
        }
    }
}
