//! Reads each command's scripts, once however many commands name them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hookwright_base::text::{BOM, fill_placeholders};
use hookwright_engine::config::{Hook, Node, Span};
use hookwright_engine::trust::scripts::{Finder, Script, Usage};

use super::{Code, DIRECTORIES, Status, Wiring, is_posix_shell};
use crate::excerpt::Excerpt;
use crate::scope::{File, Scope};

/// All that one command runs.
pub struct Program {
    /// The command line. That of the exec form is made up, and has no positions of its own.
    pub line: Rc<Code>,
    /// The scripts that it names.
    pub named: Vec<Named>,
    /// The line, the scripts that it names and the code inside these, each with its wiring.
    pub parts: Vec<(Rc<Code>, Wiring)>,
}

impl Program {
    /// The parts whose output and exit code are the hook's.
    pub fn voices(&self) -> impl Iterator<Item = &Code> {
        let is_direct = |wiring: &Wiring| wiring.is_heard && wiring.status == Status::Passed;
        self.parts.iter().filter(move |(_, wiring)| is_direct(wiring)).map(|(code, _)| &**code)
    }

    /// Those of them that surely run: the line, and its script if it starts nothing else.
    pub fn sure_voices(&self) -> impl Iterator<Item = &Code> {
        let text = self.line.text();
        let is_plain =
            self.line.facts.launches.len() <= 1 && !text.contains("||") && !text.contains("[ ");
        self.voices().take(if is_plain { 2 } else { 1 })
    }
}

/// A script that a command line names.
pub struct Named {
    pub script: Script,
    /// The word that names it, in the command line.
    pub span: Span,
    /// Whether this is the file that the hook will find, whichever project it runs in.
    pub is_certain: bool,
    /// Whether the command line provides for its absence.
    pub is_optional: bool,
    /// Whether the command line has changed directory by then.
    pub has_moved: bool,
    /// Whether a built-in runs it, which it does at the project's root.
    pub starts_at_root: bool,
    pub wiring: Wiring,
    pub code: Option<Rc<Code>>,
}

pub struct Library<'a> {
    scope: &'a Scope,
    portable: bool,
    finder: Finder,
    all: Vec<Rc<Code>>,
    by_path: HashMap<PathBuf, Rc<Code>>,
}

impl<'a> Library<'a> {
    pub fn new(scope: &'a Scope, portable: bool) -> Self {
        let variables = scope.variables().map(|it| (it.key.clone(), it.value.to_variable()));
        let finder = Finder::new(&scope.context).env(variables).only_loaded();
        Self { scope, portable, finder, all: Vec::new(), by_path: HashMap::new() }
    }

    /// Every piece of code that has been read.
    pub fn all(&self) -> &[Rc<Code>] {
        &self.all
    }

    /// Whether the script at `path` has been read.
    pub fn has(&self, path: &Path) -> bool {
        self.by_path.contains_key(path)
    }

    /// Reads the command in the string `node`, and the scripts that it runs.
    pub fn program(
        &mut self,
        file: &File,
        hook: Option<&Arc<Hook>>,
        node: &Node,
        args: Option<&Node>,
    ) -> Program {
        let command = node.as_str().unwrap_or_default();
        let args = args.map(|args| Vec::from_iter(args.texts().map(str::to_owned)));
        let text = args.as_ref().map_or_else(|| command.to_owned(), |args| as_line(command, args));
        let line = self.add(Code::command_line(file.excerpt.inner(node.span.clone(), text)));
        let mut program = Program { line: line.clone(), named: Vec::new(), parts: Vec::new() };
        add_parts(&line, Wiring::DIRECT, &mut program.parts);
        let found =
            self.finder.clone().owner(&file.source.origin).command(command, args.as_deref());
        for mut script in found.scripts {
            let is_own = script.path.starts_with(&self.scope.context.project)
                || file.plugin_root.as_ref().is_some_and(|root| script.path.starts_with(root));
            if self.portable && !is_own {
                continue;
            }
            let code = self.script(&mut script);
            let named = Named::new(script, code.clone(), &line, file);
            let wiring = named.as_ref().map_or(Wiring::UNKNOWN, |named| named.wiring);
            code.iter().for_each(|code| add_parts(code, wiring, &mut program.parts));
            program.named.extend(named);
        }
        for (code, wiring) in &program.parts {
            code.users.borrow_mut().extend(hook.map(|hook| (hook.clone(), *wiring)));
        }
        program
    }

    fn script(&mut self, script: &mut Script) -> Option<Rc<Code>> {
        let bytes = script.bytes.take()?;
        // Other people's packages are theirs to mend, and large.
        if script.path.iter().any(|part| part == "node_modules" || part == "site-packages") {
            return None;
        }
        if let Some(code) = self.by_path.get(&script.path) {
            return Some(code.clone());
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let is_posix = is_read_by_sh(&script.usage, &text);
        let excerpt = Excerpt::whole(script.path.clone(), text);
        let code = self.add(Code::read(excerpt, script.language, is_posix, 0));
        self.by_path.insert(script.path.clone(), code.clone());
        Some(code)
    }

    fn add(&mut self, code: Rc<Code>) -> Rc<Code> {
        let mut parts = Vec::new();
        add_parts(&code, Wiring::DIRECT, &mut parts);
        self.all.extend(parts.into_iter().map(|(part, _)| part));
        code
    }
}

fn add_parts(code: &Rc<Code>, wiring: Wiring, parts: &mut Vec<(Rc<Code>, Wiring)>) {
    parts.push((code.clone(), wiring));
    code.inner.iter().for_each(|(inner, own)| add_parts(inner, wiring.then(*own), parts));
}

impl Named {
    /// Finds the word of the command line that names a script, if there is one.
    fn new(script: Script, code: Option<Rc<Code>>, line: &Code, file: &File) -> Option<Self> {
        // A variable that was not filled in is a fault of its own, and explains any other.
        let path = script.path.to_string_lossy();
        if script.named_in.is_some() || path.contains("$CLAUDE_") || path.contains("${CLAUDE_") {
            return None;
        }
        let file_name = script.path.file_name()?;
        // A word with `; ` in it is code that ends with the script's path.
        let is_its_name =
            |text: &str| Path::new(text).file_name() == Some(file_name) && !text.contains("; ");
        let (launch, (text, span)) = line.facts.launches.iter().find_map(|launch| {
            Some((launch, launch.words.iter().find(|(text, _)| is_its_name(text))?))
        })?;
        let needs_project = script.is_relative
            || line.text().contains("CLAUDE_PROJECT_DIR") && !text.contains("PLUGIN_ROOT");
        Some(Self {
            span: span.clone(),
            is_certain: (file.project.is_some() || !needs_project)
                && !text.contains("CLAUDE_PLUGIN_DATA"),
            is_optional: launch.is_optional,
            has_moved: launch.has_moved,
            starts_at_root: is_given_to_built_in(&launch.words, span),
            wiring: launch.wiring,
            script,
            code,
        })
    }
}

/// Whether the word at `span` comes after `hookwright hook`.
fn is_given_to_built_in(words: &[(String, Span)], span: &Span) -> bool {
    let mut before = words.iter().take_while(|(_, at)| at != span).map(|(text, _)| text);
    before.any(|word| Path::new(word).ends_with("hookwright")) && before.any(|word| word == "hook")
}

fn is_read_by_sh(usage: &Usage, text: &str) -> bool {
    let first_line = text.trim_start_matches(BOM).lines().next().unwrap_or_default();
    match (usage, first_line.strip_prefix("#!")) {
        (Usage::Interpreted(program), _) => is_posix_shell(program),
        (Usage::Executed, Some(line)) => line.split_whitespace().any(is_posix_shell),
        (Usage::Executed, None) => true,
        _ => false,
    }
}

/// The shell command line that means the same as a program and its arguments in the exec form.
fn as_line(program: &str, args: &[String]) -> String {
    let quote = |word: &str| {
        let quoted = format!("'{}'", word.replace('\'', r"'\''"));
        fill_placeholders(&quoted, |name| match name {
            _ if DIRECTORIES.contains(&name) => Some(format!("'\"${{{name}}}\"'")),
            _ => name.starts_with("user_config.").then(|| "'\"$option\"'".to_owned()),
        })
    };
    let words = std::iter::once(program).chain(args.iter().map(String::as_str));
    Vec::from_iter(words.map(quote)).join(" ")
}
