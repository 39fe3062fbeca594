//! A JSON object's text, and the edits that can be made to it.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_engine::config::{Format, Layer, Member, Node, Origin, Source, Span};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::layout::{Container, Style, spliced};

/// How a file looked before we added to it, so that a removal can give it back exactly.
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
pub struct JsonDocument {
    text: String,
    root: Node,
    style: Style,
    scaffold: Scaffold,
    /// The file as it was found, or that there was none, until the first edit.
    untouched: Option<Option<String>>,
}

impl JsonDocument {
    pub(super) fn open(file: Option<&str>, mut scaffold: Scaffold) -> Result<Self> {
        let mut text = file.unwrap_or_default().to_owned();
        let root = match parse(&text)? {
            Some(root) if root.written_members().is_empty() => {
                scaffold = Scaffold::default();
                root
            }
            Some(root) => root,
            None => {
                // A comment at the end of the text would swallow the object.
                let seed = if text.contains('/') { "\n{}\n" } else { "{}\n" };
                let created = file.is_none();
                scaffold = Scaffold { created, seed: Some(seed.into()), blanks: BTreeMap::new() };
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
        if !self.root.written_members().is_empty() {
            return (Some(self.text), self.scaffold);
        }
        match self.scaffold.seed.as_ref().and_then(|seed| self.text.strip_suffix(seed)) {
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
    fn replace(&mut self, node: &Node, value: &Value) -> Result<()> {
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

    /// Has `change` edit each chosen handler as a document of its own. It also gets the event's
    /// name.
    pub fn edit_handlers(
        &mut self,
        is_chosen: impl Fn(&Node) -> bool,
        mut change: impl FnMut(&str, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut edits = Vec::new();
        for event in self.events() {
            let handlers = event.value.items().iter().flat_map(handlers_in);
            for handler in handlers.filter(|handler| is_chosen(handler)) {
                let text = &self.text[handler.span.clone()];
                let mut part = Self::open(Some(text), Scaffold::default())?;
                part.style = self.style.within(text);
                change(&event.key, &mut part)?;
                if part.text != text {
                    edits.push((handler.span.clone(), part.text));
                }
            }
        }
        if edits.is_empty() { Ok(()) } else { self.update(spliced(&self.text, edits)) }
    }

    /// Removes the handlers that `is_chosen` picks, given the event's name, and says whether there
    /// were any.
    ///
    /// A handler may be in a group or directly in the event's array. A group goes with its last
    /// handler. Each round parses the whole text again, so it takes as many as it can.
    pub fn remove_handlers(&mut self, is_chosen: impl Fn(&str, &Node) -> bool) -> Result<bool> {
        let mut has_removed = false;
        loop {
            let mut cuts = Vec::new();
            let mut emptied_event = None;
            for event in self.events() {
                let is_chosen = |handler: &Node| is_chosen(&event.key, handler);
                cuts.extend(self.cuts(&event.value, &is_chosen));
                if let [entry] = event.value.items()
                    && matches!(handlers_in(entry), [handler] if is_chosen(handler))
                {
                    emptied_event.get_or_insert_with(|| event.key.clone());
                }
            }
            if !cuts.is_empty() {
                self.update(spliced(&self.text, cuts.into_iter().map(|cut| (cut, ""))))?;
            } else if let Some(event) = emptied_event {
                // The cuts always leave an event one entry, since its array may have to go too.
                self.remove_entry(&["hooks", &event], 0)?;
            } else {
                return Ok(has_removed);
            }
            has_removed = true;
        }
    }

    /// What can be cut at once from an event's array and its groups.
    fn cuts(&self, entries: &Node, is_chosen: &impl Fn(&Node) -> bool) -> Vec<Span> {
        let cut = |list: &Node, goes: &dyn Fn(&Node) -> bool| {
            let chosen = list.items().iter().enumerate().filter(|(_, item)| goes(item));
            let chosen = Vec::from_iter(chosen.map(|(index, _)| index));
            Container::new(&self.text, list).cuts_of_many(chosen)
        };
        let holds_only_chosen =
            |entry: &Node| matches!(handlers_in(entry), [handler] if is_chosen(handler));
        let mut cuts = cut(entries, &holds_only_chosen);
        for handlers in entries.items().iter().filter_map(|group| group.get("hooks")) {
            cuts.extend(cut(handlers, is_chosen));
        }
        cuts
    }

    fn events(&self) -> Vec<&Member> {
        self.get(&["hooks"]).map(Node::members).unwrap_or_default()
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
        self.text = text;
        self.untouched = None;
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
