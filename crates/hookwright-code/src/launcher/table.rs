//! The table of launchers and interpreters.

use super::Kind::{
    Dotenv, Interpreter, Joined, Lines, PackageManager, Parallel, Recipes, Runtime, Separated,
    Subshell, TaskList, Xargs,
};
use super::{Kind, Launcher, Names};
use crate::script::Language::{Awk, JavaScript, Other, Perl, Php, PowerShell, Python, Ruby, Shell};
use crate::tasks::Manifest;

/// Every program that is known to start other code. [`Launcher`] says what each field means.
#[rustfmt::skip]
pub static LAUNCHERS: &[Launcher] = &[
    // The shell's own wrappers.
    wrapper(&["builtin", "nocorrect", "noglob"]).seen_by_rules(),
    wrapper(&["command"]).idle(&["v", "V"]).seen_by_rules(),
    wrapper(&["exec"]).valued(&["a"]).seen_by_rules(),
    wrapper(&["time"]).valued(&["f", "o", "format", "output"]).seen_by_rules(),

    // Wrappers that change who runs a command, or where.
    wrapper(&["chroot"]).operands(1).valued(&["groups", "userspec"]),
    wrapper(&["doas"]).valued(&["C", "a", "u"]).seen_by_rules(),
    wrapper(&["gosu"]).operands(1),
    wrapper(&["nsenter"]).valued(&["G", "S", "t", "target"]).seen_by_rules(),
    wrapper(&["pkexec"]).valued(&["user"]).seen_by_rules(),
    wrapper(&["run0"]).directory(&["D", "chdir"]).valued(&["g", "u", "group", "user"]),
    wrapper(&["setpriv"]).valued(&["groups", "regid", "reuid"]),
    wrapper(&["sudo"]).directory(&["D", "chdir"]).idle(&["e", "edit"]).valued(SUDO).seen_by_rules(),
    wrapper(&["systemd-run"]).valued(&["E", "p", "u", "property", "setenv", "unit"]),
    wrapper(&["unshare"]).valued(&["R", "w", "root", "wd"]).seen_by_rules(),

    // Wrappers that limit, watch or otherwise dress a command.
    wrapper(&["arch"]).valued(&["arch", "d", "e"]),
    wrapper(&["busybox", "toybox", "k0s", "k3s", "microk8s", "shx", "rtk", "sail"]),
    wrapper(&["caffeinate"]).valued(&["t", "w"]),
    wrapper(&["chronic", "cross-env", "eatmydata", "entr", "firejail", "unbuffer", "valgrind"]),
    wrapper(&["chrt", "taskset"]).operands(1).seen_by_rules(),
    wrapper(&["env"]).code(&["S", "split-string"]).directory(&["C", "chdir"])
        .valued(&["P", "a", "u", "argv0", "unset"]).seen_by_rules(),
    wrapper(&["fakeroot"]).valued(&["i", "s"]),
    wrapper(&["flock"]).operands(1).code(&["c", "command"])
        .valued(&["E", "w", "conflict-exit-code", "timeout", "wait"]).seen_by_rules(),
    wrapper(&["gtimeout"]).operands(1).valued(&["k", "s", "kill-after", "signal"]),
    wrapper(&["ionice"])
        .valued(&["P", "c", "n", "p", "u", "class", "classdata", "pgid", "pid", "uid"])
        .seen_by_rules(),
    wrapper(&["ltrace"]).valued(&["e", "o", "p", "s", "u"]).seen_by_rules(),
    wrapper(&["nice"]).valued(&["n", "adjustment"]).seen_by_rules(),
    wrapper(&["nohup", "setsid"]).seen_by_rules(),
    wrapper(&["proxychains"]).valued(&["f"]),
    wrapper(&["screen"]).valued(&["S", "X", "c", "p", "t"]),
    wrapper(&["sshpass"]).valued(&["P", "d", "f", "p"]),
    wrapper(&["stdbuf"]).valued(&["e", "i", "o", "error", "input", "output"]).seen_by_rules(),
    wrapper(&["strace"]).valued(&["E", "P", "e", "o", "p", "s", "u"]).seen_by_rules(),
    wrapper(&["timeout"]).operands(1).valued(&["k", "s", "kill-after", "signal"]).seen_by_rules(),
    wrapper(&["wsl"]).directory(&["cd"]).valued(&["d", "u", "distribution", "user"]),
    wrapper(&["xcrun"]).valued(&["sdk", "toolchain"]),
    wrapper(&["xvfb-run"]).valued(&["e", "f", "n", "p", "s"]),

    // Programs that give a command its variables.
    wrapper(&["direnv"]).verbs(&["exec"]).operands(1),
    row(Dotenv, &["dotenv", "dotenvx", "env-cmd"]).verbs(&["run"])
        .env_file(&["e", "f", "env-file"]).valued(&["c", "n", "p", "w"]),
    row(Separated(DASHES), &["aws-vault", "doppler", "infisical", "op"]).verbs(&["exec", "run"])
        .code(&["command"]),
    row(Separated(DASHES), &["hookwright"]).verbs(&["hook"]).code(&["command"]),

    // Managers of versions and of environments.
    runner(&["asdf", "goenv", "jenv", "nodenv", "pyenv", "rbenv", "bundle"]).verbs(&["exec"])
        .valued(&["gemfile"]),
    runner(&["conda", "mamba", "micromamba"]).verbs(&["run"]).directory(&["cwd"])
        .valued(&["n", "p", "name", "prefix"]),
    runner(&["devbox", "hatch", "pdm", "pipenv", "pixi", "rye"]).verbs(&["exec", "run"])
        .valued(ENVIRONMENT),
    runner(&["fnm"]).verbs(&["exec"]).valued(&["using"]),
    row(Separated(DASHES), &["mise", "rtx"]).verbs(&["exec", "x"]).code(&["c", "command"])
        .directory(&["C", "cd"]),
    row(Separated(&["-c", "--command"]), &["nix"]).verbs(&["develop", "run", "shell"]),
    wrapper(&["nvm"]).verbs(&["exec"]).operands(1),
    runner(&["pipx"]).verbs(&["run"]).valued(&["index-url", "pip-args", "python", "spec"]),
    runner(&["poetry"]).verbs(&["run"]).directory(&["C", "directory"]).valued(&["P", "project"]),
    wrapper(&["rustup"]).verbs(&["run"]).operands(1),
    runner(&["uv"]).verbs(&["run"]).directory(&["directory"]).env_file(&["env-file"])
        .valued(UV_OPTIONS),
    runner(&["volta"]).verbs(&["run"]).valued(&["env", "node", "npm", "pnpm", "yarn"]),

    // Programs that fetch a package and run it.
    PACKAGE_RUNNER,
    runner(&["uvx"]).directory(&["directory"]).env_file(&["env-file"]).valued(UV_OPTIONS),

    // Programs that hand text to a shell.
    row(Subshell, &["at", "batch"]),
    row(Subshell, &["nix-shell"]).code(&["command", "run"]),
    row(Subshell, &["runuser"]).code(&["c", "command"]).valued(&["g", "u", "group", "user"]),
    row(Subshell, &["script", "sg", "su"]).code(&["c", "command"]).valued(&["g", "u"]),
    row(Lines, &["concurrently", "hyperfine"]).code(&["p", "prepare"])
        .valued(&["n", "r", "w", "runs", "warmup"]),
    row(Joined, &["tmux"]).verbs(TMUX_VERBS)
        .valued(&["F", "L", "S", "c", "e", "f", "n", "s", "t", "x", "y"]),
    row(Joined, &["watch"]).valued(&["n", "q", "equexit", "interval"]).seen_by_rules(),
    row(Parallel, &["parallel"]).valued(&["I", "N", "P", "S", "a", "j", "n", "colsep", "jobs"]),
    row(Xargs, &["xargs"]).valued(XARGS).attached(&["e", "i", "l"]).seen_by_rules(),

    // Task runners. To pnpm `-w` is the root of the workspace, and takes no value.
    row(PackageManager(Manifest::Node), &["npm"]).verbs(&["run", "run-script"])
        .directory(&["C", "w", "prefix", "workspace"])
        .valued(&["loglevel", "registry", "userconfig"]),
    row(PackageManager(Manifest::Node), &["pnpm", "yarn"]).verbs(&["run", "run-script"])
        .directory(&["C", "cwd", "dir", "prefix"]).valued(&["F", "filter", "loglevel", "reporter"]),
    row(PackageManager(Manifest::Composer), &["composer"]).verbs(&["run", "run-script"])
        .directory(&["d", "working-dir"]),
    row(TaskList, &["npm-run-all", "run-p", "run-s"]),
    row(Recipes(MAKEFILES), &["make", "gmake"]).directory(&["C", "directory"])
        .idle(&["n", "dry-run", "just-print"]).valued(&["I", "f", "o", "eval", "file", "makefile"])
        .attached(&["j", "l"]),
    row(Recipes(JUSTFILES), &["just"]).directory(&["d", "working-directory"])
        .idle(&["l", "n", "dry-run", "list"]).valued(&["f", "justfile"]),

    // Interpreters.
    row(Interpreter(Shell), SHELLS).idle(&["n", "version"])
        .valued(&["O", "o", "init-file", "rcfile"]),
    row(Interpreter(Python), &["python", "pypy", "ipython", "py"]).code(&["c"])
        .idle(&["V", "version"]).valued(&["W", "X", "m"]),
    row(Interpreter(JavaScript), &["node", "nodejs", "tsx", "ts-node", "esno", "jiti", "vite-node", "zx"])
        .code(&["e", "eval", "print"]).env_file(&["env-file"]).preload(NODE_PRELOADS)
        .idle(&["c", "v", "check", "version"])
        .valued(&["C", "P", "conditions", "cwd", "input-type", "project", "run", "tsconfig"]),
    row(Runtime, &["bun"]).code(&["e", "eval", "print"]).directory(&["cwd"])
        .env_file(&["env-file"]).preload(&["r", "import", "preload", "require"])
        .idle(&["v", "version"]).valued(&["c", "conditions", "config"]),
    row(Runtime, &["deno"]).env_file(&["env-file"]).attached(&["env-file"]).idle(&["v", "version"])
        .valued(&["c", "config", "import-map"]),
    row(Interpreter(Perl), &["perl"]).code(&["e", "E"]).idle(&["c"]).valued(&["I"])
        .attached(&["F", "M", "i", "m"]),
    row(Interpreter(Ruby), &["ruby"]).code(&["e"]).preload(&["r"]).idle(&["c"]).valued(&["C", "I"])
        .attached(&["F", "i"]),
    row(Interpreter(Php), &["php"]).code(&["r"]).idle(&["l"]).valued(&["S", "d"]),
    row(Interpreter(Awk), &["awk", "gawk", "mawk", "nawk"])
        .valued(&["F", "f", "i", "v", "assign", "field-separator", "file", "include"]),
    row(Interpreter(PowerShell), &["pwsh"]).valued(POWERSHELL),
    row(Interpreter(PowerShell), &["powershell"]).valued(POWERSHELL),
    row(Interpreter(Other), &["elixir", "lua", "luajit", "nu", "osascript", "rscript", "swift", "tclsh"])
        .code(&["c", "e"]),
    row(Interpreter(Other), &["go"]).verbs(&["run"]).directory(&["C"])
        .valued(&["ldflags", "mod", "tags"]),
];

/// `npx` and its like. `npm exec` and `pnpm dlx` take the same options.
pub(super) const PACKAGE_RUNNER: Launcher = runner(&["npx", "pnpx", "bunx", "corepack"])
    .code(&["c", "call"])
    .valued(&["F", "p", "w", "filter", "package", "prefix", "workspace"]);

pub(super) const SHELLS: Names =
    &["sh", "bash", "dash", "zsh", "ksh", "mksh", "ash", "rbash", "fish", "csh", "tcsh"];
const DASHES: Names = &["--"];
const MAKEFILES: Names = &["GNUmakefile", "makefile", "Makefile"];
const JUSTFILES: Names = &["justfile", "Justfile", ".justfile"];

#[rustfmt::skip]
const ENVIRONMENT: Names = &[
    "c", "e", "p", "config", "env", "environment", "manifest-path", "project", "venv",
];
#[rustfmt::skip]
const NODE_PRELOADS: Names = &[
    "r", "experimental-loader", "import", "loader", "require",
];
#[rustfmt::skip]
const POWERSHELL: Names = &[
    "configurationname", "ep", "executionpolicy", "inputformat", "outputformat", "settingsfile",
    "wd", "windowstyle", "workingdirectory",
];
#[rustfmt::skip]
const SUDO: Names = &[
    "C", "R", "T", "U", "g", "h", "p", "r", "t", "u", "chroot", "close-from", "command-timeout",
    "group", "host", "other-user", "prompt", "role", "type", "user",
];
#[rustfmt::skip]
const TMUX_VERBS: Names = &[
    "new", "new-session", "new-window", "neww", "run", "run-shell", "send", "send-keys",
    "split-window", "splitw",
];
#[rustfmt::skip]
const UV_OPTIONS: Names = &[
    "p", "w", "cache-dir", "config-file", "default-index", "extra", "from", "group", "index",
    "index-url", "package", "project", "python", "with", "with-editable", "with-requirements",
];
#[rustfmt::skip]
const XARGS: Names = &[
    "E", "I", "J", "L", "P", "R", "S", "a", "d", "n", "s", "arg-file", "delimiter", "max-args",
    "max-chars", "max-procs", "process-slot-var",
];

const fn row(kind: Kind, names: Names) -> Launcher {
    Launcher {
        names,
        kind,
        verbs: &[],
        operands: 0,
        code: &[],
        directory: &[],
        env_file: &[],
        preload: &[],
        valued: &[],
        attached: &[],
        idle: &[],
        is_seen_by_rules: false,
    }
}

const fn wrapper(names: Names) -> Launcher {
    row(Kind::Wrapper, names)
}

const fn runner(names: Names) -> Launcher {
    row(Kind::Runner, names)
}

/// Each of these sets the field of its name.
impl Launcher {
    const fn verbs(self, verbs: Names) -> Self {
        Self { verbs, ..self }
    }

    const fn code(self, code: Names) -> Self {
        Self { code, ..self }
    }

    const fn directory(self, directory: Names) -> Self {
        Self { directory, ..self }
    }

    const fn env_file(self, env_file: Names) -> Self {
        Self { env_file, ..self }
    }

    const fn preload(self, preload: Names) -> Self {
        Self { preload, ..self }
    }

    const fn valued(self, valued: Names) -> Self {
        Self { valued, ..self }
    }

    const fn attached(self, attached: Names) -> Self {
        Self { attached, ..self }
    }

    const fn idle(self, idle: Names) -> Self {
        Self { idle, ..self }
    }

    const fn operands(self, operands: usize) -> Self {
        Self { operands, ..self }
    }

    const fn seen_by_rules(self) -> Self {
        Self { is_seen_by_rules: true, ..self }
    }
}
