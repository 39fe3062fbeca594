//! What earlier searches found, so that a script which many hooks share is read once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hookwright_base::sync::lock;
use hookwright_code::script::{Loads, loads};

use super::search::Findings;
use super::visit::Visit;
use super::{Language, Reach, Script, Usage};

/// How many scripts of each kind are remembered. With one more, all are forgotten.
const CAPACITY: usize = 256;

/// All that the course of a hook's first shell script depends on, but for its arguments.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Start {
    path: PathBuf,
    usage: Usage,
    language: Language,
    named_in: Option<PathBuf>,
    is_relative: bool,
    is_doubtful: bool,
    is_for_project: bool,
    reach: Reach,
    /// Where the hook starts, and where the script does.
    directories: (PathBuf, String),
    stdin: String,
    environment: BTreeMap<String, String>,
    exports: BTreeMap<String, Vec<String>>,
}

impl Start {
    /// The start of the one script that a search has found so far.
    pub fn of(visit: &Visit<'_, '_>) -> Self {
        let finder = visit.shell.observer.finder;
        let script = &visit.shell.observer.findings.found.scripts[0];
        Self {
            path: script.path.clone(),
            usage: script.usage.clone(),
            language: script.language,
            named_in: script.named_in.clone(),
            is_relative: script.is_relative,
            is_doubtful: visit.is_doubtful(),
            is_for_project: finder.is_for_project,
            reach: finder.reach,
            directories: (finder.cwd.clone(), visit.cwd.to_owned()),
            stdin: visit.shell.stdin.to_string(),
            environment: finder.environment().collect(),
            exports: visit.shell.variables.exports(),
        }
    }
}

#[derive(Debug)]
struct Course {
    /// The script's arguments, if it looked at them.
    arguments: Option<Vec<String>>,
    findings: Findings,
}

#[derive(Debug)]
struct Reading {
    bytes: Vec<u8>,
    language: Language,
    loads: Arc<Loads>,
}

#[derive(Debug, Default)]
pub(super) struct Memory {
    courses: Mutex<HashMap<Start, Course>>,
    readings: Mutex<HashMap<PathBuf, Reading>>,
}

impl Memory {
    /// What following a shell script found, if no file that it rests on has changed since.
    pub fn recall(&self, start: &Start, arguments: &[String]) -> Option<Findings> {
        let courses = lock(&self.courses);
        let course = courses.get(start)?;
        let is_alike = course.arguments.as_deref().is_none_or(|used| used == arguments);
        (is_alike && course.findings.found.watch.holds()).then(|| course.findings.clone())
    }

    pub fn keep(&self, start: Start, arguments: Option<&[String]>, findings: &Findings) {
        let mut courses = lock(&self.courses);
        if courses.len() == CAPACITY {
            courses.clear();
        }
        let arguments = arguments.map(<[String]>::to_vec);
        courses.insert(start, Course { arguments, findings: findings.clone() });
    }

    /// What a script loads. `real` is its path without links.
    pub fn loads(&self, script: &Script, real: &Path) -> Arc<Loads> {
        let bytes = script.bytes.as_deref().unwrap_or_default();
        if let Some(known) = lock(&self.readings).get(real)
            && known.language == script.language
            && known.bytes == bytes
        {
            return known.loads.clone();
        }
        let code = String::from_utf8_lossy(bytes);
        let loads = Arc::new(loads(&code, script.language, &real.to_string_lossy()));
        let mut readings = lock(&self.readings);
        if readings.len() == CAPACITY {
            readings.clear();
        }
        let reading =
            Reading { bytes: bytes.to_vec(), language: script.language, loads: loads.clone() };
        readings.insert(real.to_owned(), reading);
        loads
    }
}
