//! Programs that run the command given in their arguments.

use std::ops::Range;

use crate::shell::{Arguments, is_name};

/// A program such as `sudo` or `timeout`, and how to find the command in its arguments.
#[derive(Debug, Clone, Copy)]
pub struct Wrapper {
    name: &'static str,
    /// The options that take a value, as [`Arguments`] wants them.
    valued: &'static str,
    /// How many words come between the options and the command.
    operands: usize,
}

/// A wrapper's arguments, taken apart.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Wrapped<'a> {
    /// Each option, without its dashes, and its value if it takes one.
    pub options: Vec<(&'a str, Option<&'a str>)>,
    /// Which arguments are `NAME=value` for the command's environment.
    pub assignments: Range<usize>,
    /// The index of the command's name; the number of arguments if there is no command.
    pub command: usize,
}

/// A wrapper that `if` rules look behind.
const fn known(name: &'static str, valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { name, valued, operands }
}

/// A wrapper that `if` rules take for an ordinary program.
const fn other(name: &'static str, valued: &'static str, operands: usize) -> Wrapper {
    Wrapper { name, valued, operands }
}

const SUDO: &str = "C D R T U g h p r t u chdir chroot close-from command-timeout group host \
                    other-user prompt role type user";
const XARGS: &str = "E I J L P R S a d e? i? l? n s arg-file delimiter max-args max-chars \
    max-procs process-slot-var";

/// Each row is a name, the options that take a value, and the operands before the command.
const WRAPPERS: &[Wrapper] = &[
    known("builtin", "", 0),
    known("chrt", "", 1),
    known("command", "", 0),
    known("doas", "C a u", 0),
    known("env", "C P S a u argv0 chdir split-string unset", 0),
    known("exec", "a", 0),
    known("flock", "E c w command conflict-exit-code timeout wait", 1),
    known("ionice", "P c n p u class classdata pgid pid uid", 0),
    known("ltrace", "e o p s u", 0),
    known("nice", "n adjustment", 0),
    known("nocorrect", "", 0),
    known("noglob", "", 0),
    known("nohup", "", 0),
    known("nsenter", "G S t target", 0),
    known("pkexec", "user", 0),
    known("setsid", "", 0),
    known("stdbuf", "e i o error input output", 0),
    known("strace", "E P e o p s u", 0),
    known("sudo", SUDO, 0),
    known("taskset", "", 1),
    known("time", "f o format output", 0),
    known("timeout", "k s kill-after signal", 1),
    known("unshare", "R w root wd", 0),
    known("watch", "n q equexit interval", 0),
    known("xargs", XARGS, 0),
    other("arch", "arch d e", 0),
    other("busybox", "", 0),
    other("caffeinate", "t w", 0),
    other("chronic", "", 0),
    other("chroot", "groups userspec", 1),
    other("cross-env", "", 0),
    other("eatmydata", "", 0),
    other("fakeroot", "i s", 0),
    other("firejail", "", 0),
    other("gosu", "", 1),
    other("gtimeout", "k s kill-after signal", 1),
    other("proxychains", "f", 0),
    other("run0", "D g u chdir group user", 0),
    other("setpriv", "groups regid reuid", 0),
    other("sshpass", "P d f p", 0),
    other("systemd-run", "E p u property setenv unit", 0),
    other("toybox", "", 0),
    other("unbuffer", "", 0),
    other("valgrind", "", 0),
    other("xvfb-run", "e f n p s", 0),
];

impl Wrapper {
    /// The wrapper with exactly this name.
    pub fn named(name: &str) -> Option<&'static Wrapper> {
        WRAPPERS.iter().find(|wrapper| wrapper.name == name)
    }

    /// Takes apart the words after the wrapper's name.
    ///
    /// ```
    /// let timeout = hookwright_code::shell::Wrapper::named("timeout").unwrap();
    /// assert_eq!(timeout.split(&["-s", "KILL", "5", "make", "-j"]).command, 3);
    /// ```
    pub fn split<'a, S: AsRef<str>>(&self, arguments: &'a [S]) -> Wrapped<'a> {
        let (mut read, mut rest) = Arguments::leading(arguments, self.valued);
        // `env -` is an old spelling of `env -i`.
        let dash = rest.first().is_some_and(|word| word.as_ref() == "-");
        let skipped = self.operands + usize::from(dash);
        if skipped > 0 {
            rest = read.read_options(rest.get(skipped..).unwrap_or_default(), self.valued);
        }
        let assigns = |word: &&S| word.as_ref().split_once('=').is_some_and(|it| is_name(it.0));
        let start = arguments.len() - rest.len();
        let command = start + rest.iter().take_while(assigns).count();
        Wrapped { options: read.options, assignments: start..command, command }
    }
}
