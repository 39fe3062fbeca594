//! Reads a `hooks` object. An invalid entry is a problem and costs only itself.

use std::sync::Arc;

use super::{Action, Fault, Handler, Member, Node, Part, Problem};
use crate::event::Event;
use crate::select::Matcher;
use crate::shape::{self, Field, Mismatch, Shape, View};

const LIST: Shape = Shape::List(&Shape::Any);
const URL: Shape = Shape::Object(&[Field::required("url", Shape::Url)]);

/// How far below an unknown key Claude Code is known to look for a stray guard.
pub(super) const STRAY_DEPTH: usize = 2;

/// The fields of a group.
pub const GROUP_FIELDS: &[Field] =
    &[Field::required("hooks", LIST), Field::optional("matcher", Shape::Text)];

/// A valid handler, and the nodes that it was read from.
pub(super) struct Entry<'a> {
    pub event: Event,
    pub matcher: Arc<Matcher>,
    pub handler: Handler,
    pub group: &'a Node,
    pub node: &'a Node,
}

#[derive(Default)]
pub(super) struct Entries<'a> {
    pub valid: Vec<Entry<'a>>,
    pub problems: Vec<Problem>,
}

/// Whether Claude Code would rather reject a file than lose one of this event's hooks.
fn guards(event: Event) -> bool {
    matches!(event, Event::PreToolUse | Event::PermissionRequest)
}

fn event_named(member: &Member) -> Option<Event> {
    Event::ALL.into_iter().find(|event| event.name() == member.key)
}

/// Whether a member that is out of place may be meant as a guard.
fn is_stray_guard(member: &Member) -> bool {
    let is_empty =
        is_null(&member.value) || member.value.is_list() && member.value.items().is_empty();
    !is_empty && event_named(member).is_some_and(guards)
}

fn is_null(node: &Node) -> bool {
    matches!(shape::Json::view(node), View::Null)
}

impl<'a> Entries<'a> {
    /// Reads the value of a `hooks` key.
    pub fn read(&mut self, hooks: &'a Node) {
        if let Err((_, mismatch)) = shape::within("hooks", Shape::OBJECT.check(hooks)) {
            if !is_null(hooks) {
                let drops_file = hooks.items().iter().any(Node::is_object);
                let fault = Fault::Setting(mismatch);
                self.problems.push(Problem { span: hooks.span.clone(), fault, drops_file });
            }
            return;
        }
        for Member { key, key_span, value } in hooks.members() {
            match key.parse() {
                Ok(event) => self.read_event(event, value),
                Err(_) if self.report_misplaced(value) | self.report_strays(value, STRAY_DEPTH) => {
                }
                Err(unknown) => self.problems.push(Problem {
                    span: key_span.clone(),
                    fault: Fault::UnknownEvent(unknown),
                    drops_file: false,
                }),
            }
        }
    }

    /// Reports the events among the keys of an object that should have none. Says if there were any.
    pub fn report_misplaced(&mut self, object: &Node) -> bool {
        let before = self.problems.len();
        for member in object.written_members() {
            let Some(event) = event_named(member) else { continue };
            if member.value.is_list() || is_stray_guard(member) {
                self.misplace(member, event);
            }
        }
        self.problems.len() > before
    }

    /// Reports the guarding events further down in a value that Claude Code does not know, such as
    /// a `disabledHooks`. It looks for those, and drops the file. Says if there were any.
    pub fn report_strays(&mut self, value: &Node, depth: usize) -> bool {
        let before = self.problems.len();
        let members = value.written_members().iter().map(|member| &member.value);
        for child in members.chain(value.items()).filter(|_| depth > 0) {
            self.report_stray_guards(child, depth - 1);
        }
        self.problems.len() > before
    }

    /// As [`report_strays`](Self::report_strays), from the value's own keys on.
    pub fn report_stray_guards(&mut self, value: &Node, depth: usize) {
        for member in value.written_members().iter().filter(|member| is_stray_guard(member)) {
            event_named(member).into_iter().for_each(|event| self.misplace(member, event));
        }
        self.report_strays(value, depth);
    }

    fn misplace(&mut self, member: &Member, event: Event) {
        let (span, fault) = (member.key_span.clone(), Fault::MisplacedEvent(event));
        self.problems.push(Problem { span, fault, drops_file: is_stray_guard(member) });
    }

    fn read_event(&mut self, event: Event, groups: &'a Node) {
        if let (Err(invalid), false) = (LIST.check(groups), is_null(groups)) {
            self.reject(event, Part::Groups, invalid);
            self.report_stray_guards(groups, 0);
        }
        for group in groups.items() {
            match Shape::Object(GROUP_FIELDS).check(group) {
                Ok(()) => self.read_group(event, group),
                Err(invalid) => self.reject(event, Part::Group, invalid),
            }
        }
    }

    fn read_group(&mut self, event: Event, group: &'a Node) {
        let pattern = group.get("matcher").and_then(Node::as_str);
        let matcher = Arc::new(Matcher::new(pattern.unwrap_or_default(), event));
        for node in group.get("hooks").map_or(&[][..], Node::items) {
            match Handler::read(node) {
                Ok(handler) => {
                    // Such a handler is whole enough to list, though it never runs.
                    if let (Action::Http(_), Err(invalid)) = (&handler.action, URL.check(node)) {
                        self.reject(event, Part::Handler, invalid);
                    }
                    self.valid.push(Entry {
                        event,
                        matcher: matcher.clone(),
                        handler,
                        group,
                        node,
                    });
                }
                Err(invalid) => self.reject(event, Part::Handler, invalid),
            }
        }
    }

    fn reject(&mut self, event: Event, part: Part, (at, mismatch): (&Node, Mismatch)) {
        let fault = Fault::Entry { event, part, mismatch };
        self.problems.push(Problem { span: at.span.clone(), fault, drops_file: guards(event) });
    }
}
