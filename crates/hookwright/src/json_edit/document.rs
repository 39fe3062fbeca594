//! A JSON object's text, and the edits that can be made to it.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_engine::config::{Format, Layer, Node, Origin, Source};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::layout::{Container, Style};

/// What the text no longer shows once an entry is in it, and its removal needs to put back.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Scaffold {
    /// Whether there was no file.
    created: bool,
    /// The empty object that was appended to a file with no value.
    seed: Option<String>,
    /// The white space in each object or array that was there but empty, by its keys.
    blanks: BTreeMap<String, String>,
}

/// A JSON object, which may have comments and trailing commas. Places in it are named by keys.
#[derive(Debug)]
pub struct Document {
    text: String,
    root: Node,
    style: Style,
    scaffold: Scaffold,
    /// The result so long as nothing is edited.
    untouched: Option<Option<String>>,
}

impl Document {
    pub(super) fn open(file: Option<&str>, mut scaffold: Scaffold) -> Result<Self> {
        let mut text = file.unwrap_or_default().to_owned();
        let root = match parse(&text)? {
            Some(root) if root.written_members().is_empty() => {
                scaffold = Scaffold::default();
                root
            }
            Some(root) => root,
            None => {
                let seed = if text.contains('/') { "\n{}\n" } else { "{}\n" };
                let (created, blanks) = (file.is_none(), BTreeMap::new());
                scaffold = Scaffold { created, seed: Some(seed.into()), blanks };
                text += seed;
                parse(&text)?.context("it holds no object")?
            }
        };
        let style = Style::of(&text, &root);
        Ok(Self { text, root, style, scaffold, untouched: Some(file.map(str::to_owned)) })
    }

    /// The file's new text, or `None` for no file.
    pub(super) fn close(self) -> (Option<String>, Scaffold) {
        if let Some(file) = self.untouched {
            return (file, self.scaffold);
        }
        let seed = self.scaffold.seed.as_ref().filter(|_| self.root.written_members().is_empty());
        match seed.and_then(|seed| self.text.strip_suffix(seed)) {
            Some("") if self.scaffold.created => (None, Scaffold::default()),
            Some(rest) => (Some(rest.to_owned()), Scaffold::default()),
            None => (Some(self.text), self.scaffold),
        }
    }

    /// The text as it is now.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The value at `keys`; with none, the whole object.
    pub fn get(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().try_fold(&self.root, |node, key| node.get(key))
    }

    /// Appends to the array at `keys`, which is made if it is missing.
    pub fn push(&mut self, keys: &[&str], item: &Value) -> Result<()> {
        let Some(list) = self.get(keys) else { return self.set(keys, &json!([item])) };
        ensure!(list.is_list(), "`{}` is not an array", keys.join("."));
        self.append(keys, None, item)
    }

    /// Gives `keys` this value, making the objects on the way.
    pub fn set(&mut self, keys: &[&str], value: &Value) -> Result<()> {
        if let Some(old) = self.get(keys) {
            return self.replace(&old.clone(), value);
        }
        let Some((&key, parent)) = keys.split_last() else { return Ok(()) };
        self.scaffold.blanks.remove(&name(keys));
        let Some(object) = self.get(parent) else { return self.set(parent, &json!({key: value})) };
        ensure!(object.is_object(), "`{}` is not an object", parent.join("."));
        self.append(parent, Some(key), value)
    }

    /// Writes `value` in place of a node that [`get`](Self::get) led to since the last edit.
    pub fn replace(&mut self, node: &Node, value: &Value) -> Result<()> {
        if node.to_value() == *value {
            return Ok(());
        }
        self.update(self.style.replace(&self.text, node, value))
    }

    /// Removes the member at `keys`, and the objects that were made only to hold it.
    pub fn remove(&mut self, keys: &[&str]) -> Result<()> {
        let Some((key, parent)) = keys.split_last() else { return Ok(()) };
        let members = self.get(parent).map(Node::written_members).unwrap_or_default();
        match members.iter().rposition(|member| member.key == *key) {
            Some(index) => self.remove_entry(parent, index),
            None => Ok(()),
        }
    }

    /// Removes the chosen handlers under `hooks`, and counts them.
    ///
    /// `is_chosen` gets an event's name and a handler, which may be in a group or directly in the
    /// event's array. A group goes with its last handler.
    pub fn remove_handlers(&mut self, is_chosen: impl Fn(&str, &Node) -> bool) -> Result<usize> {
        let mut removed = 0;
        while let Some((event, entry, handler)) = self.find_handler(&is_chosen) {
            let keys = ["hooks", &event];
            let group = self.get(&keys).and_then(|list| list.items().get(entry)?.get("hooks"));
            match group.filter(|handlers| handlers.items().len() > 1) {
                Some(handlers) => {
                    self.update(Container::new(&self.text, handlers).without(handler))
                }
                None => self.remove_entry(&keys, entry),
            }?;
            removed += 1;
        }
        Ok(removed)
    }

    /// A chosen handler's event, the index of its entry there, and its index in that entry.
    fn find_handler(
        &self,
        is_chosen: impl Fn(&str, &Node) -> bool,
    ) -> Option<(String, usize, usize)> {
        self.get(&["hooks"])?.members().into_iter().find_map(|event| {
            event.value.items().iter().enumerate().find_map(|(index, entry)| {
                let handler = handlers_in(entry).iter().position(|it| is_chosen(&event.key, it))?;
                Some((event.key.clone(), index, handler))
            })
        })
    }

    fn append(&mut self, keys: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        let container = Container::new(&self.text, self.get(keys).context("it has changed")?);
        let blank = container.blank().map(str::to_owned);
        let text = container.with(key, value, &self.style);
        self.scaffold.blanks.extend(blank.map(|blank| (name(keys), blank)));
        self.update(text)
    }

    fn remove_entry(&mut self, keys: &[&str], index: usize) -> Result<()> {
        let node = self.get(keys).context("it has changed")?;
        let container = Container::new(&self.text, node);
        if !container.holds_only_one_entry() {
            return self.update(container.without(index));
        }
        let blank = self.scaffold.blanks.get(&name(keys));
        if blank.is_none() && self.is_sole_member(keys) {
            return self.remove(keys);
        }
        let text = container.emptied(blank.map_or("", String::as_str));
        self.scaffold.blanks.remove(&name(keys));
        self.update(text)
    }

    /// Whether `keys` is written once. Removing a repeated key would bring the earlier one to life.
    fn is_sole_member(&self, keys: &[&str]) -> bool {
        keys.split_last().is_some_and(|(key, parent)| {
            let members = self.get(parent).map(Node::written_members).unwrap_or_default();
            members.iter().filter(|member| member.key == *key).count() == 1
        })
    }

    fn update(&mut self, text: String) -> Result<()> {
        self.root = parse(&text).ok().flatten().context("the edit would break it")?;
        (self.text, self.untouched) = (text, None);
        Ok(())
    }
}

/// The handlers in one entry of an event's array: those of a group, or the entry itself.
pub fn handlers_in(entry: &Node) -> &[Node] {
    entry.get("hooks").map_or(std::slice::from_ref(entry), Node::items)
}

fn name(keys: &[&str]) -> String {
    keys.join("/")
}

fn parse(text: &str) -> Result<Option<Node>> {
    let source = Source::parse(Origin::new(Layer::User, ""), Format::Data, text.to_owned());
    if let Some(problem) = source.failure() {
        bail!("line {}: {}", source.line(problem.span.start), problem.fault);
    }
    Ok(source.root)
}
