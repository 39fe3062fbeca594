//! Reads a `hooks` object. An invalid entry is a problem and costs only itself.

use std::sync::Arc;

use super::{Action, Fault, Handler, Member, Node, Part, Problem};
use crate::event::Event;
use crate::select::Matcher;
use crate::shape::{self, Field, Mismatch, Shape, View};

const LIST: Shape = Shape::List(&Shape::Any);
const URL: Shape = Shape::Object(&[Field::required("url", Shape::Url)]);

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
                Err(_) if self.report_misplaced(value) => {}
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
        for member in object.written_members().iter().filter(|member| member.value.is_list()) {
            if let Some(event) = Event::ALL.into_iter().find(|event| event.name() == member.key) {
                self.problems.push(Problem {
                    span: member.key_span.clone(),
                    fault: Fault::MisplacedEvent(event),
                    drops_file: guards(event) && !member.value.items().is_empty(),
                });
            }
        }
        self.problems.len() > before
    }

    fn read_event(&mut self, event: Event, groups: &'a Node) {
        if let (Err(invalid), false) = (LIST.check(groups), is_null(groups)) {
            self.reject(event, Part::Groups, invalid);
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
