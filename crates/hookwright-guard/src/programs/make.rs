//! Makefiles and their like, as far as the call itself supplies them.

use hookwright_code::launcher::{Launch, Recipes};
use hookwright_code::tasks::recipes_as_script;

use super::Call;
use crate::files::Access;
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
    let mut text = call.input(Access::Read, &[file]);
    if text.starts_with(FETCHED) {
        return call.run_helpers([&*text]);
    }
    for rule in launch.options.values(&["eval"]) {
        text.extend(["\n", rule]);
    }
    call.run_helpers([&*recipes_as_script(call.name, &text, &recipes.operands)]);
}
