//! Makefiles and their like, if the call writes them or they are uncommitted.

use hookwright_code::launcher::{Launch, Recipes};
use hookwright_code::tasks::recipes_as_script;

use super::Call;
use crate::files::{Access, Entry};
use crate::text::{FETCHED, UNKNOWN};

pub fn follow(call: &mut Call, launch: &Launch, recipes: &Recipes) {
    // Unlike `make`, `just` hands the words after a recipe's name to that recipe.
    if call.name == "just" {
        super::unknown(call);
    }
    call.history().has_acted = true;
    let files = &recipes.files;
    let written = files.iter().find(|file| !call.contents(file).chars().eq([UNKNOWN]));
    let Some(file) = written.or(files.last()) else { return };
    let text = call.input(Access::Read, &[file]);
    if text.starts_with(FETCHED) {
        return call.run_helpers([&*text]);
    }
    let run = |call: &mut Call, text: &str| {
        let mut text = text.to_owned();
        for rule in launch.options.values(&["eval"]) {
            text.extend(["\n", rule]);
        }
        call.run_helpers([&*recipes_as_script(call.name, &text, &recipes.operands)]);
    };
    let present = files.iter().find(|file| call.look(file) == Entry::File);
    let is_followed =
        written.is_none() && present.is_some_and(|file| call.follow_uncommitted(file, run));
    if !is_followed {
        run(call, &text);
    }
}
