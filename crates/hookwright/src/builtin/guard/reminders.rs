//! Giving each `remind` rule's message once a session.

use hookwright_engine::Context;
use hookwright_guard::Notice;

use crate::state;

const FILE: &str = "reminders";
/// How many reminders are remembered, over all sessions. One that is forgotten is given again.
const MOST_KEPT: usize = 2000;

/// The reminders that this session has not had yet. It has had them from here on.
pub fn take_new(mut reminders: Vec<Notice>, session: &str, context: &Context) -> Vec<Notice> {
    if reminders.is_empty() {
        return reminders;
    }
    let key = |reminder: &Notice| state::key((session, reminder));
    let given: Vec<u64> = state::read(context, FILE);
    reminders.retain(|reminder| !given.contains(&key(reminder)));
    if reminders.is_empty() {
        return reminders;
    }
    // At worst a reminder is given twice.
    let _ = state::update(context, FILE, |given: &mut Vec<u64>| {
        // Another call of the session may have been quicker.
        reminders.retain(|reminder| !given.contains(&key(reminder)));
        given.splice(0..0, reminders.iter().map(key));
        given.truncate(MOST_KEPT);
    });
    reminders
}
