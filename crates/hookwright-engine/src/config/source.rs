//! One file of configuration, read.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteVec;

use super::entries::Entries;
use super::plugin::{MANIFEST, manifest};
use super::strays::{self, Sought};
use super::{Fault, Hook, Layer, Member, Node, Origin, Problem, frontmatter, jsonc, settings};
use crate::event::Event;
use crate::limits;
use crate::shape::Shape;
use hookwright_base::files;
use hookwright_base::text::BOM;

/// How a file is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A settings file.
    Settings,
    /// A plugin's `hooks/hooks.json`, or another file that its manifest names.
    PluginHooks,
    /// A plugin's `.claude-plugin/plugin.json`.
    Manifest,
    /// A skill or an agent: Markdown with YAML frontmatter.
    Frontmatter,
    /// JSON that holds no hooks, such as `.mcp.json`.
    Data,
}

/// A place in a file, counted from 1, with the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// A file's hooks and problems. Reading one never fails.
#[derive(Debug)]
#[non_exhaustive]
pub struct Source {
    /// Which file this is.
    pub origin: Arc<Origin>,
    /// How it is laid out.
    pub format: Format,
    /// Its text, which spans index.
    pub text: String,
    /// Its value, unless it is empty or broken, or is frontmatter without `hooks`.
    pub root: Option<Node>,
    /// Its valid hooks, in order.
    pub hooks: Vec<Arc<Hook>>,
    /// What is wrong with it, in order.
    pub problems: Vec<Problem>,
    line_starts: Vec<usize>,
}

impl Source {
    /// Reads the file at the origin's path, if there is one.
    pub fn read(origin: Origin, format: Format) -> Option<Self> {
        match files::read(&origin.path, limits::FILE_BYTES) {
            // Whoever made the link meant there to be a file, and its hooks would be lost in silence.
            Err(error) if files::is_absent(&error) && origin.path.is_symlink() => {
                let cause = io::Error::other("it is a link to a file that does not exist");
                Some(Self::from_bytes(origin, format, Err(cause)))
            }
            Err(error) if files::is_absent(&error) => None,
            bytes => Some(Self::from_bytes(origin, format, bytes)),
        }
    }

    /// Reads a file that was asked for by name, so that its absence is a problem.
    pub fn read_named(origin: Origin, format: Format) -> Self {
        let bytes = files::read(&origin.path, limits::FILE_BYTES);
        Self::from_bytes(origin, format, bytes)
    }

    pub(super) fn from_bytes(origin: Origin, format: Format, bytes: io::Result<Vec<u8>>) -> Self {
        match bytes {
            Ok(bytes) => Self::parse(origin, format, bytes.into_string_lossy()),
            Err(error) => {
                let mut source =
                    Self::parse(Origin { dropped: true, ..origin }, format, String::new());
                source.problems.push(Problem::fatal(0..0, Fault::Unreadable(error.to_string())));
                source
            }
        }
    }

    /// Reads `text` as the contents of the origin's file.
    pub fn parse(origin: Origin, format: Format, text: String) -> Self {
        let mut problems = Vec::new();
        let mut root = match format {
            Format::Frontmatter => frontmatter::parse(&text, &mut problems),
            _ => jsonc::parse(&text, &mut problems),
        };
        if let Some(Err((at, mismatch))) = root.as_ref().map(|root| Shape::OBJECT.check(root)) {
            problems.push(Problem::fatal(at.span.clone(), Fault::Syntax(mismatch.to_string())));
            root = None;
        }
        Self::from_root(origin, format, text, root, problems)
    }

    /// A file that was read as [`Format::Data`], now with its hooks.
    pub(super) fn reread(self, origin: Origin, format: Format) -> Self {
        Self::from_root(origin, format, self.text, self.root, self.problems)
    }

    /// Finds the hooks in `root`, which was parsed from `text` with these `problems`.
    pub(super) fn from_root(
        mut origin: Origin,
        format: Format,
        text: String,
        root: Option<Node>,
        mut problems: Vec<Problem>,
    ) -> Self {
        let entries = root.as_ref().map(|root| entries(root, &origin, format)).unwrap_or_default();
        problems.extend(entries.problems);
        problems.sort_by_key(|problem| problem.span.start);
        origin.dropped |= problems.iter().any(|problem| problem.drops_file);
        let origin = Arc::new(origin);

        let newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
        let line_starts: Vec<_> = std::iter::once(0).chain(newlines).collect();
        let hooks = entries.valid.into_iter().map(|entry| Hook {
            event: match (origin.layer, entry.event) {
                (Layer::Agent, Event::Stop) => Event::SubagentStop,
                (_, event) => event,
            },
            matcher: entry.matcher,
            handler: entry.handler,
            origin: origin.clone(),
            line: line_at(&line_starts, entry.node.span.start),
            span: entry.node.span.clone(),
        });
        let hooks = hooks.map(Arc::new).collect();
        tracing::debug!(file = ?origin.path, layer = %origin.layer, problems = problems.len(), "read");
        Self { origin, format, text, root, hooks, problems, line_starts }
    }

    /// The hooks that the file of `origin` would have with another `text`.
    pub(crate) fn hooks_in_text(origin: &Origin, text: String) -> Vec<Arc<Hook>> {
        let parse = |format| Self::parse(origin.clone(), format, text.clone());
        match origin.layer {
            Layer::Skill | Layer::Agent => parse(Format::Frontmatter).hooks,
            Layer::Plugin if origin.path.ends_with(MANIFEST) => parse(Format::Manifest).hooks,
            Layer::Plugin => {
                let file = parse(Format::PluginHooks);
                let mut hooks = file.hooks.clone();
                // A marketplace has its hooks in its entries.
                for entry in file.get("plugins").into_iter().flat_map(Node::items) {
                    let root = Some(entry.clone());
                    let entry = Self::from_root(
                        origin.clone(),
                        file.format,
                        String::new(),
                        root,
                        Vec::new(),
                    );
                    hooks.extend(entry.hooks);
                }
                hooks
            }
            _ => parse(Format::Settings).hooks,
        }
    }

    /// An agent as it is when it runs the main thread, where its `Stop` hooks stay on Stop.
    pub(crate) fn on_main_thread(mut self) -> Self {
        let Some(root) = &self.root else { return self };
        let written = entries(root, &self.origin, self.format).valid;
        for (hook, entry) in self.hooks.iter_mut().zip(written) {
            Arc::make_mut(hook).event = entry.event;
        }
        self
    }

    /// A top-level value of the file.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.root.as_ref()?.get(key)
    }

    /// The members of a top-level object of the file.
    pub fn members_of(&self, key: &str) -> Vec<&Member> {
        self.get(key).map(Node::members).unwrap_or_default()
    }

    /// The JavaScript modules that make a plugin a mod, each with the node that names it.
    ///
    /// Claude Code runs them in its own process, where they can answer in the place of any hook.
    pub fn modules(&self) -> Vec<(PathBuf, &Node)> {
        let (Format::PluginHooks, Some(named)) = (self.format, self.get("modules")) else {
            return Vec::new();
        };
        let directory = self.origin.path.parent().unwrap_or(&self.origin.path);
        let nodes = named.one_or_many().iter();
        nodes.filter_map(|node| Some((files::absolute(directory, node.as_str()?), node))).collect()
    }

    /// The line of a byte offset, from 1.
    pub fn line(&self, offset: usize) -> usize {
        line_at(&self.line_starts, offset)
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line(offset);
        let before = self.text[self.line_starts[line - 1]..offset].trim_start_matches(BOM);
        Position { line, column: before.chars().count() + 1 }
    }

    /// A problem of this file as `path:line: message`.
    pub fn describe(&self, problem: &Problem) -> String {
        format!(
            "{}:{}: {}",
            self.origin.path.display(),
            self.line(problem.span.start),
            problem.fault
        )
    }

    /// Why the file gave nothing at all, if it could not be read or parsed.
    pub fn failure(&self) -> Option<&Problem> {
        let mut problems = self.problems.iter();
        problems.find(|problem| matches!(problem.fault, Fault::Unreadable(_) | Fault::Syntax(_)))
    }

    /// That [failure](Self::failure) as `path:line: message`.
    pub fn describe_failure(&self) -> Option<String> {
        self.failure().map(|problem| self.describe(problem))
    }

    /// Each hook with the nodes of its group and of its handler.
    pub fn hook_nodes(&self) -> impl Iterator<Item = (&Arc<Hook>, &Node, &Node)> {
        let entries =
            self.root.iter().flat_map(|root| entries(root, &self.origin, self.format).valid);
        self.hooks.iter().zip(entries).map(|(hook, entry)| (hook, entry.group, entry.node))
    }
}

fn line_at(line_starts: &[usize], offset: usize) -> usize {
    line_starts.partition_point(|&start| start <= offset)
}

fn entries<'a>(root: &'a Node, origin: &Origin, format: Format) -> Entries<'a> {
    let mut entries = Entries::default();
    match format {
        Format::Data => return entries,
        Format::Manifest => {
            manifest::read(root, &mut entries);
            return entries;
        }
        // Claude Code keeps a managed file and leaves out only the mistyped setting.
        Format::Settings => {
            settings::check(root, origin.layer != Layer::Managed, &mut entries.problems)
        }
        Format::PluginHooks => manifest::check_hooks_file(root, &mut entries.problems),
        Format::Frontmatter => {}
    }
    entries.problems.extend(strays::misplaced_events(root));
    if format != Format::Frontmatter {
        let is_managed = origin.layer == Layer::Managed;
        let sought = if is_managed { Sought::Guards } else { Sought::GuardsAndGroups };
        let others = root.written_members().iter().filter(|member| member.key != "hooks");
        entries.problems.extend(others.flat_map(|other| strays::under(other, sought)));
    }
    if let Some(hooks) = root.get("hooks") {
        entries.read(hooks);
    }
    entries
}
