//! The plain forms of PowerShell.
//!
//! A script is rewritten in Bash's syntax and [followed](crate::eval::Shell::powershell_script)
//! like any other, so variables, pipes and ordinary programs work as they do there. An alias
//! becomes its cmdlet, in lower case.
//!
//! An object becomes a line of text, which for a file is its path, and a list becomes an array:
//!
//! | PowerShell | Bash |
//! |---|---|
//! | `del a, $b` | `remove-item a "${b[@]}"` |
//! | `$a = COMMAND` | `export a=($(COMMAND))` |
//! | `"text"`, as a statement | `printf '%s\n' 'text'` |
//! | `(COMMAND).FullName` | `$(COMMAND)` |
//! | `if (A) { B } else { C }`, and loops | `{ A >/dev/null; B; C; }` |
//! | `ForEach-Object { A }` | `{ _=($(cat)); A; }` |
//! | `@{ Path = 'a' }` | The line `@:Path:a`, which splatting turns into `-Path:a` |

mod aliases;
mod cursor;
mod expressions;
mod statements;
mod words;

use crate::budget::Budget;
use cursor::Cursor;
use statements::Contents;

/// Rewrites a script. Each method reads one construct, and returns the Bash for it.
struct Translator<'a> {
    cursor: Cursor<'a>,
    budget: &'a Budget,
}

pub(crate) fn to_bash(script: &str, budget: &Budget) -> String {
    let mut translator = Translator { cursor: Cursor::new(script), budget };
    // Output is split into lines, not words.
    let mut bash = "IFS='\n'\n".to_owned();
    // A stray closing bracket ends a block early, and what follows it must still be read.
    while !translator.cursor.is_at_end() && !budget.is_exhausted() {
        bash += &translator.block(Contents::Statements);
    }
    bash
}
