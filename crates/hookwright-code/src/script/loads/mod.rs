//! The other code that a script brings in or starts.

mod imports;
mod others;
mod starts;
mod values;

use hookwright_base::text::abridge;

use crate::script::{Language, tokens};

/// What a script loads. Its texts may be [partly unknown](crate::text).
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Loads {
    /// The modules that it plainly imports.
    ///
    /// For Python these are the dotted names that a statement may load: in `from .a import b`,
    /// `.a.b` is one. For JavaScript they are packages and paths.
    pub modules: Vec<String>,
    /// For each statement that names Python's `sys.path`, the strings in it.
    pub path_changes: Vec<Vec<String>>,
    /// The directories that it adds to `sys.path`, as far as they can be worked out.
    pub search_paths: Vec<String>,
    /// The code that it starts, or loads by a call.
    pub starts: Vec<Start>,
}

/// One call that starts or loads code.
#[derive(Debug, PartialEq, Eq)]
pub struct Start {
    /// The start of the call, as it is written.
    pub written: String,
    /// One thing that it may start.
    pub started: Started,
}

impl Start {
    fn new(written: &str, started: Started) -> Self {
        /// How many characters are kept, to show the call to a person.
        const MAX_WRITTEN: usize = 200;
        Self { written: abridge(written, MAX_WRITTEN).into(), started }
    }
}

/// What a [`Start`] starts.
#[derive(Debug, PartialEq, Eq)]
pub enum Started {
    /// A program and its arguments.
    Command(Vec<String>),
    /// A shell line.
    Line(String),
    /// A module, named as in an import.
    Module(String),
    /// A file in the script's own language.
    File(String),
}

/// Reads what some code loads. `file` is its own path, from which it may make others.
///
/// Python and JavaScript are understood. In another language, anything that looks like loading code
/// counts as loading an unknown file.
pub fn loads(code: &str, language: Language, file: &str) -> Loads {
    let tokens = tokens(code, language);
    let mut loads = Loads::default();
    match language {
        Language::Python => imports::read_python(&tokens, &mut loads),
        Language::JavaScript => imports::read_javascript(&tokens, &mut loads.modules),
        _ => {
            others::read(code, &tokens, language, file, &mut loads.starts);
            return loads;
        }
    }
    starts::read(code, &tokens, language, file, &mut loads);
    loads
}
