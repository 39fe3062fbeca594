//! A JSON object's text, and the edits that can be made to it.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail, ensure};
use hookwright_engine::config::{Format, Layer, Member, Node, Origin, Source, Span};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::layout::{Container, Style, spliced};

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

    /// Has `change` edit each chosen handler that is in a group, as a document of its own. It also
    /// gets the event's name.
    pub fn edit_handlers(
        &mut self,
        is_chosen: impl Fn(&Node) -> bool,
        mut change: impl FnMut(&str, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut edits = Vec::new();
        for event in self.events() {
            let lists = event.value.items().iter().filter_map(|group| group.get("hooks"));
            for handler in lists.flat_map(Node::items).filter(|handler| is_chosen(handler)) {
                let text = &self.text[handler.span.clone()];
                let mut part = Self::open(Some(text), Scaffold::default())?;
                part.style = self.style.within(text);
                change(&event.key, &mut part)?;
                edits.extend((part.text != text).then(|| (handler.span.clone(), part.text)));
            }
        }
        if edits.is_empty() { Ok(()) } else { self.update(spliced(&self.text, edits)) }
    }

    /// Removes the chosen handlers under `hooks`, and says whether there were any.
    ///
    /// A handler may be in a group or directly in the event's array. A group goes with its last
    /// handler. Each round reads the whole text again, so it takes as many as it can.
    pub fn remove_handlers(&mut self, is_chosen: impl Fn(&Node) -> bool) -> Result<bool> {
        let mut has_removed = false;
        loop {
            let events = self.events();
            let cuts =
                Vec::from_iter(events.iter().flat_map(|it| self.cuts(&it.value, &is_chosen)));
            if cuts.is_empty() {
                // Only an event's sole entry can be left, and its array may go with it.
                let mut handlers = events.iter().flat_map(|event| {
                    event.value.items().iter().flat_map(handlers_in).map(move |it| (event, it))
                });
                let found = handlers.find(|(_, handler)| is_chosen(handler));
                let Some(event) = found.map(|(event, _)| event.key.clone()) else {
                    return Ok(has_removed);
                };
                self.remove_entry(&["hooks", &event], 0)?;
            } else {
                self.update(spliced(&self.text, cuts.into_iter().map(|cut| (cut, ""))))?;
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
        let mut cuts = cut(entries, &|entry| matches!(handlers_in(entry), [it] if is_chosen(it)));
        let lists = entries.items().iter().filter_map(|group| group.get("hooks"));
        cuts.extend(lists.flat_map(|handlers| cut(handlers, is_chosen)));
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
