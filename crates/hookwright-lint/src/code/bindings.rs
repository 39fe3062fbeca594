//! The values of a script's own variables.

use std::collections::HashMap;

use super::value::Value;

struct Binding {
    /// The value, as seen from the arm that set it.
    value: Value,
    arm: usize,
    /// The value as seen once that arm has ended, when it may not have run.
    afterwards: Value,
}

/// The variables of the top level and of each function that has been entered.
///
/// An *arm* is code that may not run: a branch, the body of a loop, a callback.
pub struct Bindings {
    frames: Vec<HashMap<String, Binding>>,
    /// The arms that the reader is in, outermost first, and so in rising order.
    open_arms: Vec<usize>,
    arm_count: usize,
}

impl Default for Bindings {
    fn default() -> Self {
        Self { frames: vec![HashMap::new()], open_arms: vec![0], arm_count: 1 }
    }
}

impl Bindings {
    pub fn enter_arm(&mut self) {
        self.open_arms.push(self.arm_count);
        self.arm_count += 1;
    }

    pub fn leave_arm(&mut self) {
        self.open_arms.pop();
    }

    pub fn enter_function(&mut self) {
        self.frames.push(HashMap::new());
    }

    pub fn leave_function(&mut self) {
        self.frames.pop();
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        let binding = self.frames.iter().rev().find_map(|frame| frame.get(name))?;
        Some(self.visible(binding))
    }

    fn visible(&self, binding: &Binding) -> Value {
        if self.open_arms.binary_search(&binding.arm).is_ok() {
            binding.value.clone()
        } else {
            binding.afterwards.clone()
        }
    }

    /// Sets a variable of the current function.
    pub fn set_local(&mut self, name: &str, value: Value) {
        self.set_in(self.frames.len() - 1, name, value);
    }

    /// Sets the nearest variable of this name, or else a new one at the top level.
    pub fn set(&mut self, name: &str, value: Value) {
        let frame = self.frames.iter().rposition(|frame| frame.contains_key(name));
        self.set_in(frame.unwrap_or(0), name, value);
    }

    fn set_in(&mut self, frame: usize, name: &str, value: Value) {
        let arm = self.open_arms.last().copied().unwrap_or_default();
        let before = self.frames[frame].get(name).map(|old| {
            // A second assignment in one arm replaces the first for good.
            if old.arm == arm { old.afterwards.clone() } else { self.visible(old) }
        });
        let afterwards = match before {
            Some(before) if arm > 0 => Value::one_of([before, value.clone()]),
            _ => value.clone(),
        };
        self.frames[frame].insert(name.to_owned(), Binding { value, arm, afterwards });
    }
}
