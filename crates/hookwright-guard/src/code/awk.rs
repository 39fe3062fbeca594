//! awk's redirections and pipes.

use hookwright_code::script::Tokens;

use super::CodeReader;
use crate::files::Access;

impl CodeReader<'_, '_, '_> {
    /// Reports the files and commands that are named by a string next to `>`, `<` or `|`.
    pub(super) fn awk_redirections(&mut self, tokens: Tokens) {
        for statement in tokens.split(|token| token.is_line() || token.word() == ";") {
            // Anywhere but after `print`, a `>` compares.
            let mut prints = false;
            for (left, right) in statement.iter().zip(statement.iter().skip(1)) {
                prints |= matches!(left.word(), "print" | "printf");
                match (left.word(), right.literal()) {
                    (">", Some(file)) if prints => self.call.file(Access::Edit, file),
                    ("<", Some(file)) => self.call.file(Access::Read, file),
                    ("|", Some(script)) => self.call.run_script(script, &[]),
                    _ => {}
                }
                // In `"command" | getline` the command comes first.
                if right.word() == "|"
                    && let Some(script) = left.literal()
                {
                    self.call.run_script(script, &[]);
                }
            }
        }
        for inner in tokens.iter().flat_map(|token| token.inner()) {
            self.awk_redirections(inner);
        }
    }
}
