//! Connects the pieces of code that each command runs. A script is read once, however many name it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use hookwright_base::files;
use hookwright_base::text::{BOM, fill_placeholders};
use hookwright_code::script::Language;
use hookwright_engine::config::{Hook, Node, Span};
use hookwright_engine::limits;
use hookwright_engine::trust::scripts::{Finder, Script, Usage as Start};

use super::text::{Hole, Text};
use super::uses::Use;
use super::{Code, DIRECTORIES, Deeds, Launch, StepId, Wiring, base_name};
use crate::excerpt::Excerpt;
use crate::scope::{File, Scope};
use crate::spelling::is_windows_path;

/// How many pieces of code one command is followed into.
const MOST_PARTS: usize = 200;
/// How many distinct ways of running one piece of code are kept.
const MOST_USES: usize = 64;

/// All that one command runs.
pub struct Program {
    /// The command line. That of the exec form is made up, and has no positions of its own.
    pub line: Rc<Code>,
    /// The scripts that the line names.
    pub named: Vec<Named>,
    /// The line, and then each piece of code after the one that starts it.
    pub parts: Vec<ProgramPart>,
    /// The scripts that other scripts start by a full path, and that are not there.
    pub missing: Vec<(Rc<Code>, Span, PathBuf)>,
}

/// A piece of code in its place in a program.
#[derive(Clone)]
pub struct ProgramPart {
    pub code: Rc<Code>,
    pub wiring: Wiring,
    /// The index of the part that starts it, and the step at which that does.
    pub caller: Option<(usize, StepId)>,
    /// Whether every run of the command gets to it.
    pub is_sure: bool,
    /// How a hook runs it, unless the command is another setting's.
    pub by_hook: Option<Use>,
    /// The file that it is, or is written in.
    file: Option<PathBuf>,
    arguments: Option<Rc<[Option<String>]>>,
}

impl ProgramPart {
    /// Whether its hook can get to one of its steps.
    pub fn reaches(&self, step: StepId) -> bool {
        self.by_hook.as_ref().is_some_and(|own| own.reaches(&self.code, step))
    }
}

impl Program {
    /// The parts whose output and exit code are the hook's.
    pub fn voices(&self) -> impl Iterator<Item = &ProgramPart> {
        self.parts.iter().filter(|part| part.wiring.speaks_for_hook())
    }

    /// The parts whose connection to the hook is known.
    pub fn wired(&self) -> impl Iterator<Item = &ProgramPart> {
        self.parts.iter().filter(|part| part.wiring != Wiring::UNKNOWN)
    }

    /// Notes how the program's hook runs each of its parts.
    fn note_uses(&mut self) {
        let answers = |part: &ProgramPart| {
            let deeds = Deeds::EXIT_2 | Deeds::REPLY;
            usize::from(part.wiring != Wiring::UNKNOWN && part.code.graph().deeds.has(deeds))
        };
        let answering: usize = self.parts.iter().map(answers).sum();
        let codes: Vec<Rc<Code>> = self.parts.iter().map(|part| part.code.clone()).collect();
        for part in &mut self.parts {
            let is_alone = answering == answers(part);
            let Some(by_hook) = &mut part.by_hook else { continue };
            by_hook.is_alone = is_alone;
            let code = &part.code;
            let mut usage = code.growing_usage.borrow_mut();
            if usage.uses.len() < MOST_USES
                && !usage.uses.iter().any(|known| known.is_like(by_hook, code))
            {
                usage.uses.push(by_hook.clone());
            }
            for read in &code.facts.variables {
                let assignment = format!("{}=", read.name);
                let is_set = codes.iter().any(|other| other.facts.defined.contains(&read.name));
                if is_set || self.line.text().contains(&assignment) {
                    usage.inherited.insert(read.name.clone());
                }
            }
        }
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
    pub code: Option<Rc<Code>>,
}

pub struct ScriptLibrary<'a> {
    scope: &'a Scope,
    portable: bool,
    finder: Finder,
    all: Vec<Rc<Code>>,
    by_path: HashMap<PathBuf, Rc<Code>>,
}

/// The reading of one command.
struct Linking<'l> {
    file: &'l File,
    program: Program,
    /// The scripts that the engine finds for the command, each with its code.
    found: Vec<(PathBuf, Option<Rc<Code>>)>,
}

impl<'a> ScriptLibrary<'a> {
    pub fn new(scope: &'a Scope, portable: bool) -> Self {
        let variables =
            scope.variables().map(|variable| (variable.key.clone(), variable.value.to_variable()));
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

    /// Tells each piece of code how it is run, once every command has been read.
    pub fn finish(&mut self) {
        for code in &self.all {
            code.usage.get_or_init(|| code.growing_usage.take());
        }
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
        let args: Option<Vec<String>> = args.map(|args| args.texts().map(str::to_owned).collect());
        let text = args.as_ref().map_or_else(|| command.to_owned(), |args| as_line(command, args));
        // Claude Code gives a command line to `/bin/sh`.
        let line = self.add(Code::read(
            file.excerpt.inner(node.span.clone(), text),
            Language::Shell,
            "sh",
        ));
        let program = Program {
            line: line.clone(),
            named: Vec::new(),
            parts: Vec::new(),
            missing: Vec::new(),
        };
        let mut linking = Linking { file, program, found: Vec::new() };

        let finder = self.finder.clone().owner(&file.source.origin);
        for mut script in finder.command(command, args.as_deref()).scripts {
            if self.portable && !self.is_own(&script.path, file) {
                continue;
            }
            let code = self.found_script(&mut script);
            linking.found.push((script.path.clone(), code.clone()));
            linking.program.named.extend(Named::new(script, code, &line, file));
        }

        let arguments: Option<Rc<[Option<String>]>> = Some(Rc::new([]));
        let by_hook = hook.map(|hook| Use {
            hook: hook.clone(),
            wiring: Wiring::DIRECT,
            arguments: arguments.clone(),
            is_sourced: false,
            is_alone: true,
        });
        let root = ProgramPart {
            code: line,
            wiring: Wiring::DIRECT,
            caller: None,
            is_sure: true,
            by_hook,
            file: None,
            arguments,
        };
        self.link(root.clone(), &mut linking);
        // The others are run in ways that are not followed: imported, or by a task runner.
        for (path, code) in linking.found.clone() {
            let is_linked =
                linking.program.parts.iter().any(|part| part.file.as_ref() == Some(&path));
            if !is_linked && let Some(code) = code {
                let part = ProgramPart {
                    file: Some(path),
                    ..root.child(code, Wiring::UNKNOWN, None, None)
                };
                self.link(part, &mut linking);
            }
        }
        linking.program.note_uses();
        linking.program
    }

    /// Reads one of a mod's modules, and those that it imports by a relative path.
    pub fn module(&mut self, path: &Path) {
        let mut unread = vec![path.to_owned()];
        while let Some(path) = unread.pop() {
            if self.has(&path) {
                continue;
            }
            let Some(code) = self.script_at(&path, "") else { continue };
            code.growing_usage.borrow_mut().is_mod = true;
            let directory = path.with_file_name("");
            unread.extend(
                code.facts.imports.iter().map(|(name, _)| files::absolute(&directory, name)),
            );
        }
    }

    fn is_own(&self, path: &Path, file: &File) -> bool {
        path.starts_with(&self.scope.context.project)
            || file.plugin_root.as_ref().is_some_and(|root| path.starts_with(root))
    }

    /// Adds a part to the program, and then all that it starts.
    fn link(&mut self, part: ProgramPart, linking: &mut Linking<'_>) {
        let index = linking.program.parts.len();
        if index >= MOST_PARTS {
            return;
        }
        linking.program.parts.push(part.clone());
        for inner in &part.code.inner {
            let caller = inner.step.map(|step| (index, step));
            self.link(part.child(inner.code.clone(), inner.wiring, caller, None), linking);
        }
        if part.wiring == Wiring::UNKNOWN {
            return;
        }
        for &(launch, word) in &part.code.script_words {
            let launch = &part.code.facts.launches[launch];
            let Some((path, code)) = self.started_by(launch, word, &part, linking) else {
                continue;
            };
            if is_running(&path, index, &linking.program) {
                continue;
            }
            let is_sourced = matches!(launch.name(), "." | "source");
            let caller = launch.step.map(|step| (index, step));
            let arguments = self.arguments(&launch.words[word + 1..], &part, linking.file);
            let arguments = if is_sourced { part.arguments.clone() } else { arguments };
            let mut child = ProgramPart {
                file: Some(path),
                ..part.child(code, launch.wiring, caller, arguments)
            };
            if let Some(by_hook) = &mut child.by_hook {
                by_hook.is_sourced = is_sourced;
            }
            self.link(child, linking);
        }
    }

    /// The script that one word of a launch names.
    fn started_by(
        &mut self,
        launch: &Launch,
        word: usize,
        part: &ProgramPart,
        linking: &mut Linking<'_>,
    ) -> Option<(PathBuf, Rc<Code>)> {
        let (text, span) = &launch.words[word];
        let resolved = self.resolve(text, part, linking.file);
        let full = resolved
            .as_ref()
            .filter(|path| path.starts_with('/'))
            .map(|path| files::absolute(Path::new("/"), path));
        let name = base_name(resolved.as_deref().unwrap_or(text.as_str()));
        let is_meant = |path: &PathBuf| {
            full.as_ref().map_or_else(|| path.ends_with(name), |full| full == path)
        };
        if let Some((path, Some(code))) = linking.found.iter().find(|(path, _)| is_meant(path)) {
            return Some((path.clone(), code.clone()));
        }
        let path = full.filter(|path| self.is_own(path, linking.file))?;
        let is_required =
            !launch.setting.is_optional && launch.step.is_some_and(|step| part.reaches(step));
        if !path.exists() && is_required && part.file.is_some() {
            linking.program.missing.push((part.code.clone(), span.clone(), path));
            return None;
        }
        let interpreter = if word > 0 { launch.name() } else { "" };
        let code = self.script_at(&path, interpreter)?;
        Some((path, code))
    }

    /// A text with its directories and arguments filled in, if they are all known.
    fn resolve(&self, text: &Text, part: &ProgramPart, file: &File) -> Option<String> {
        let shown = |path: &Path| Some(path.to_string_lossy().into_owned());
        text.fill(|hole| match hole {
            Hole::Project => shown(file.project.as_ref()?),
            Hole::PluginRoot => shown(file.plugin_root.as_ref()?),
            Hole::Home => shown(&self.scope.context.home),
            Hole::Script => shown(part.file.as_ref()?),
            Hole::ScriptDirectory => shown(part.file.as_ref()?.parent()?),
            Hole::Argument(position) => part.arguments.as_ref()?.get(position - 1)?.clone(),
            Hole::PluginData | Hole::WorkingDirectory | Hole::Unknown(_) => None,
        })
    }

    fn arguments(
        &self,
        words: &[(Text, Span)],
        part: &ProgramPart,
        file: &File,
    ) -> Option<Rc<[Option<String>]>> {
        let mut arguments = Vec::new();
        for (text, _) in words {
            // `"$@"` passes on only the arguments that are there.
            if let Some(Hole::Argument(position)) = text.only_hole()
                && position > part.arguments.as_ref()?.len()
            {
                continue;
            }
            arguments.push(self.resolve(text, part, file));
        }
        Some(arguments.into())
    }

    fn found_script(&mut self, script: &mut Script) -> Option<Rc<Code>> {
        let bytes = script.bytes.take()?;
        let interpreter = match &script.usage {
            Start::Interpreted(program) => Some(program.as_str()),
            Start::Executed => None,
            _ => Some(""),
        };
        self.script(&script.path, &bytes, script.language, interpreter)
    }

    /// Reads the script at a path, unless it is no script.
    fn script_at(&mut self, path: &Path, interpreter: &str) -> Option<Rc<Code>> {
        if let Some(code) = self.by_path.get(path) {
            return Some(code.clone());
        }
        let bytes = files::read(path, limits::FILE_BYTES).ok()?;
        let language = Language::of_first_line(&String::from_utf8_lossy(&bytes))
            .or(Language::of_extension(path))?;
        self.script(path, &bytes, language, Some(interpreter).filter(|name| !name.is_empty()))
    }

    /// Reads a script. With no `interpreter`, it is started as a program.
    fn script(
        &mut self,
        path: &Path,
        bytes: &[u8],
        language: Language,
        interpreter: Option<&str>,
    ) -> Option<Rc<Code>> {
        // Other people's packages are theirs to mend, and large.
        if path.iter().any(|part| part == "node_modules" || part == "site-packages") {
            return None;
        }
        if let Some(code) = self.by_path.get(path) {
            return Some(code.clone());
        }
        let text = String::from_utf8_lossy(bytes).into_owned();
        let interpreter =
            interpreter.unwrap_or_else(|| named_by_first_line(&text, language)).to_owned();
        let code =
            self.add(Code::read(Excerpt::whole(path.to_owned(), text), language, &interpreter));
        self.by_path.insert(path.to_owned(), code.clone());
        Some(code)
    }

    fn add(&mut self, code: Rc<Code>) -> Rc<Code> {
        self.all.push(code.clone());
        for inner in &code.inner {
            self.add(inner.code.clone());
        }
        code
    }
}

impl ProgramPart {
    /// The part for code that this one starts, with `wiring`, at the step that `caller` gives.
    fn child(
        &self,
        code: Rc<Code>,
        wiring: Wiring,
        caller: Option<(usize, StepId)>,
        arguments: Option<Rc<[Option<String>]>>,
    ) -> Self {
        // Code that this hook may never start is not known to speak for it.
        let is_reached =
            caller.is_some_and(|(_, step)| self.by_hook.is_none() || self.reaches(step));
        let is_wired = is_reached && self.wiring != Wiring::UNKNOWN;
        let wiring = if is_wired { self.wiring.then(wiring) } else { Wiring::UNKNOWN };
        let is_sure =
            self.is_sure && caller.is_some_and(|(_, step)| self.code.graph().is_inevitable(step));
        let by_hook = self.by_hook.clone().map(|own| Use {
            wiring,
            arguments: arguments.clone(),
            is_sourced: false,
            ..own
        });
        Self { code, wiring, caller, is_sure, by_hook, file: self.file.clone(), arguments }
    }
}

/// Whether the script at `path` is the part at `index`, or one of those that started it.
fn is_running(path: &Path, index: usize, program: &Program) -> bool {
    let caller_of = |part: &&ProgramPart| Some(&program.parts[part.caller?.0]);
    let mut chain = std::iter::successors(program.parts.get(index), caller_of);
    chain.any(|part| part.file.as_deref() == Some(path))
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
            Some((launch, launch.words.iter().find(|(text, _)| is_its_name(text.as_str()))?))
        })?;
        let text = text.as_str();
        // So is a path that is written for Windows.
        if is_windows_path(line.excerpt.slice(span)) {
            return None;
        }
        let needs_project = script.is_relative
            || line.text().contains("CLAUDE_PROJECT_DIR") && !text.contains("PLUGIN_ROOT");
        Some(Self {
            span: span.clone(),
            is_certain: (file.project.is_some() || !needs_project)
                && !text.contains("CLAUDE_PLUGIN_DATA"),
            is_optional: launch.setting.is_optional,
            has_moved: launch.setting.has_moved,
            starts_at_root: is_given_to_built_in(&launch.words, span),
            script,
            code,
        })
    }
}

/// Whether the word at `span` comes after `hookwright hook`.
fn is_given_to_built_in(words: &[(Text, Span)], span: &Span) -> bool {
    let mut before = words.iter().take_while(|(_, own)| own != span).map(|(text, _)| text.as_str());
    before.any(|word| base_name(word) == "hookwright") && before.any(|word| word == "hook")
}

/// The interpreter of a script that is started as a program.
fn named_by_first_line(text: &str, language: Language) -> &str {
    let first_line = text.trim_start_matches(BOM).lines().next().unwrap_or_default();
    match first_line.strip_prefix("#!") {
        Some(line) => {
            let is_program = |word: &&str| !word.ends_with("/env") && !word.starts_with('-');
            line.split_whitespace().find(is_program).unwrap_or_default()
        }
        // The shell that starts such a file reads it itself.
        None if language == Language::Shell => "sh",
        None => "",
    }
}

/// The shell command line that means the same as a program and its arguments in the exec form.
fn as_line(program: &str, args: &[String]) -> String {
    let quote = |word: &str| {
        let quoted = format!("'{}'", word.replace('\'', r"'\''"));
        fill_placeholders(&quoted, |name| {
            if DIRECTORIES.contains(&name) {
                Some(format!("'\"${{{name}}}\"'"))
            } else {
                name.starts_with("user_config.").then(|| "'\"$option\"'".to_owned())
            }
        })
    };
    let words: Vec<String> =
        std::iter::once(program).chain(args.iter().map(String::as_str)).map(quote).collect();
    words.join(" ")
}
