//! Scripts that were there before the call, but are new or changed since the last commit.
//!
//! An agent often writes a script in one call and runs it in the next, so such a file is as much its
//! own work as a command line.

use super::Call;
use crate::judge::FollowedScript;
use crate::shell::Shell;
use crate::text::{file_name, join};

/// Has `follow` judge the text of a script, if it is uncommitted. Says whether it is.
pub fn follow_uncommitted(
    shell: &mut Shell,
    path: &str,
    cwd: &str,
    follow: impl FnOnce(&mut Shell, &str),
) -> bool {
    let judge = &mut shell.observer;
    let Some((file, text)) = judge.uncommitted_script(&join(cwd, path)) else { return false };
    // A script that starts itself again has been judged on every branch already.
    if judge.scripts.iter().any(|outer| outer.file == file) {
        return true;
    }
    judge.scripts.push(FollowedScript {
        title: format!("the script `{}`", file_name(&file)),
        file: file.clone(),
        command: judge.command,
        was_there: true,
        is_whole_file: true,
    });
    shell.in_file(&file, |shell| follow(shell, &text));
    shell.observer.scripts.pop();
    true
}

impl Call<'_, '_> {
    /// The same, for a script that this program is given.
    pub fn follow_uncommitted(&mut self, path: &str, follow: impl FnOnce(&mut Call, &str)) -> bool {
        let Call { name, args, .. } = *self;
        let cwd = &self.cwd;
        follow_uncommitted(self.shell, path, cwd, |shell, text| {
            follow(&mut Call::new(shell, name, args, cwd), text)
        })
    }
}
