//! Reads a `hooks` object. An invalid entry is a problem and costs only itself.

use std::sync::Arc;

use super::strays::{self, Sought, guards};
use super::{Action, Fault, Handler, Member, Node, Part, Problem};
use crate::event::{Event, UnknownEvent};
use crate::hook::Matcher;
use crate::shape::{self, Field, Mismatch, Shape};

const LIST: Shape = Shape::List(&Shape::Any);
const URL: Shape = Shape::Object(&[Field::required("url", Shape::Url)]);

/// The fields of a group.
pub const GROUP_FIELDS: &[Field] =
    &[Field::required("hooks", LIST), Field::optional("matcher", Shape::Text)];

/// A valid handler, and the nodes that it was read from.
pub(super) struct HandlerEntry<'a> {
    pub event: Event,
    pub matcher: Arc<Matcher>,
    pub handler: Handler,
    pub group: &'a Node,
    pub node: &'a Node,
}

#[derive(Default)]
pub(super) struct Entries<'a> {
    pub valid: Vec<HandlerEntry<'a>>,
    pub problems: Vec<Problem>,
}

impl<'a> Entries<'a> {
    /// Reads the value of a `hooks` key.
    pub fn read(&mut self, hooks: &'a Node) {
        if let Err((_, mismatch)) = shape::within("hooks", Shape::OBJECT.check(hooks)) {
            if !hooks.is_null() {
                // An array of objects may be groups, and so may hold a guard.
                let drops_file = hooks.items().iter().any(Node::is_object);
                let fault = Fault::Setting(mismatch);
                self.problems.push(Problem { span: hooks.span.clone(), fault, drops_file });
            }
            return;
        }
        self.problems.extend(strays::group(hooks));
        for member in hooks.members() {
            match member.key.parse() {
                Ok(event) => self.read_event(event, &member.value),
                Err(unknown) => self.read_unknown(member, unknown),
            }
        }
    }

    fn read_unknown(&mut self, member: &Member, unknown: UnknownEvent) {
        // A list of groups may be for an event of a later release.
        let sought = if member.value.is_list() { Sought::Guards } else { Sought::GuardsAndGroups };
        let mut found = strays::under(member, sought);
        // Those that drop the file were found just above.
        let misplaced = strays::misplaced_events(&member.value).into_iter();
        found.extend(misplaced.filter(|problem| !problem.drops_file));
        if found.iter().all(|problem| matches!(problem.fault, Fault::StrayGroup)) {
            found.push(Problem::minor(member.key_span.clone(), Fault::UnknownEvent(unknown)));
        }
        self.problems.extend(found);
    }

    fn read_event(&mut self, event: Event, groups: &'a Node) {
        if !groups.is_null()
            && let Err(invalid) = LIST.check(groups)
        {
            self.reject(event, Part::Groups, invalid);
            self.problems.extend(strays::misplaced_guards(groups));
        }
        for group in groups.items() {
            self.problems.extend(strays::misplaced_guards(group));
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
            match super::handler::read(node) {
                Ok(handler) => {
                    // Such a handler is whole enough to list, though it never runs.
                    if matches!(handler.action, Action::Http(_))
                        && let Err(invalid) = URL.check(node)
                    {
                        self.reject(event, Part::Handler, invalid);
                    }
                    self.valid.push(HandlerEntry {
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
