//! awk's redirections and pipes.

use hookwright_code::script::Tokens;

use super::Reader;
use crate::files::Access;

impl Reader<'_, '_, '_> {
    pub(super) fn awk_redirections(&mut self, tokens: Tokens) {
        for statement in tokens.split(|token| token.is_line() || token.word() == ";") {
            // Anywhere but after `print`, a `>` compares.
            let mut prints = false;
            for pair in statement.windows(2) {
                prints |= matches!(pair[0].word(), "print" | "printf");
                let [left, right] = [&pair[0], &pair[1]].map(|it| (it.word(), it.literal()));
                match (left, right) {
                    ((">", _), (_, Some(file))) if prints => self.call.file(Access::Edit, file),
                    (("<", _), (_, Some(file))) => self.call.file(Access::Read, file),
                    (("|", _), (_, Some(script))) | ((_, Some(script)), ("|", _)) => {
                        self.call.run_script(script, &[]);
                    }
                    _ => {}
                }
            }
        }
        for inner in tokens.iter().flat_map(|token| token.inner()) {
            self.awk_redirections(inner);
        }
    }
}
