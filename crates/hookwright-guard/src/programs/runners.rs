//! Programs whose job is to run another.

use hookwright_code::shell::{Arguments, Wrapper, lists};

use super::{Call, Program};
use crate::files::Access;

/// The options with a value that come between the runners below and their commands.
const OPTIONS: &str = "C F c e f n p w call config cwd dir directory env-file extra filter \
    from group name package prefix project python with workspace";

/// The subcommands of `tmux` that run or type a command.
const TMUX_RUNNING: &str =
    "new new-session new-window neww run run-shell send send-keys split-window splitw";

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "npx" | "pnpx" | "bunx" | "uvx" | "shx" | "entr" | "rtk" | "xcrun" | "corepack" | "k3s"
        | "k0s" | "microk8s" => |call| runner(call, call.args),
        "dotenv" | "dotenvx" | "env-cmd" => dotenv,
        "nix" => |call| {
            call.run(call.args.splitn(2, |it| lists("-c --command", it)).nth(1).unwrap_or_default())
        },
        "uv" | "pipx" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "bundle" | "conda"
        | "mamba" | "micromamba" | "pixi" | "asdf" | "rbenv" | "pyenv" | "devbox" | "volta" => {
            manager
        }
        "direnv" => |call| {
            if let [verb, _directory, command @ ..] = call.args
                && verb == "exec"
            {
                call.run(command);
            }
        },
        "su" | "runuser" | "sg" | "script" | "nix-shell" => |call| {
            let arguments = call.arguments("c g u command run");
            if call.name == "runuser" && arguments.has("u") {
                return call.run(Arguments::leading(call.args, "g u").1);
            }
            let script =
                arguments.value("c command run").map_or_else(|| call.take_stdin(), str::to_owned);
            call.run_script(&script, &[]);
        },
        "at" | "batch" => |call| {
            let script = call.take_stdin();
            call.run_script(&script, &[]);
        },
        "hyperfine" | "concurrently" => |call| {
            let arguments = call.arguments("n p r w prepare runs warmup");
            let scripts = arguments.operands.iter().copied().chain(arguments.values("p prepare"));
            scripts.for_each(|script| call.run_script(script, &[]));
        },
        "tmux" => tmux,
        "screen" => |call| call.run(Arguments::leading(call.args, "S X c p t").1),
        _ if Wrapper::named(name).is_some() => wrapper,
        _ => return None,
    })
}

fn wrapper(call: &mut Call) {
    let Some(wrapped) = Wrapper::named(call.name).map(|it| it.split(call.args)) else { return };
    let options = Arguments { options: wrapped.options, ..Arguments::default() };
    let command = &call.args[wrapped.command..];
    let assignments = call.args[wrapped.assignments].iter().filter_map(|it| it.split_once('='));
    let variables: Vec<_> = assignments.map(|(name, value)| (name.into(), value.into())).collect();
    call.enter(options.value(if call.name == "env" { "C chdir" } else { "D chdir" }));
    let script = match call.name {
        "command" if options.has("v V") => {
            return command.iter().for_each(|name| call.print_line(&format!("/usr/bin/{name}")));
        }
        "sudo" if options.has("e edit") => {
            return call.files(Access::Edit, command.iter().map(|it| &**it));
        }
        "sudo" | "doas" if command.is_empty() => Some(call.take_stdin()),
        "env" if command.is_empty() && !options.has("S split-string") => {
            return call.shell.judge.expose_loaded("print");
        }
        "env" => {
            options.value("S split-string").map(|start| format!("{start} {}", command.join(" ")))
        }
        "flock" => options.value("c command").map(str::to_owned),
        "watch" if !options.has("x exec") => Some(command.join(" ")),
        _ => None,
    };
    let cwd = call.cwd.clone();
    call.print("");
    call.shell.with_environment(&variables, |shell| match &script {
        Some(script) => shell.child_script(script, &[], &cwd),
        None => shell.run_program(command, &cwd),
    });
}

/// Runs the command that follows a runner's own options.
pub fn runner(call: &mut Call, words: &[String]) {
    let (options, command) = Arguments::leading(words, OPTIONS);
    if let Some(script) = options.value("c call").filter(|_| command.is_empty()) {
        return call.run_script(script, &[]);
    }
    options.values("env-file").for_each(|file| call.load(file));
    let mut command = command.to_vec();
    // `uv run` and `pipx run` take a Python script too.
    if command.first().is_some_and(|name| name.ends_with(".py")) {
        command.insert(0, "python".to_owned());
    }
    // A package may be named with its version, as in `rimraf@5`.
    if let Some(name) = command.first_mut()
        && let Some(at) = name.rfind('@').filter(|at| *at > 0)
    {
        name.truncate(at);
    }
    call.run(&command);
}

fn dotenv(call: &mut Call) {
    let (outer, rest) = Arguments::leading(call.args, OPTIONS);
    let rest = rest.strip_prefix(&["run".to_owned()]).unwrap_or(rest);
    let inner = Arguments::leading(rest, OPTIONS).0;
    let file = inner.value("e f").or(outer.value("e f")).unwrap_or(".env");
    call.load(file);
    match rest.first() {
        Some(verb) if lists("get list", verb) => call.shell.judge.expose_loaded("print"),
        Some(verb) if lists("set unset", verb) => call.file(Access::Edit, file),
        _ => runner(call, rest),
    }
}

/// A package manager, which runs a program after one of its subcommands.
fn manager(call: &mut Call) {
    let (_, rest) = Arguments::leading(call.args, OPTIONS);
    match rest.split_first() {
        Some((verb, command)) if lists("exec run x", verb) => runner(call, command),
        _ => super::unknown(call),
    }
}

fn tmux(call: &mut Call) {
    let (_, rest) = Arguments::leading(call.args, "L S f");
    let Some((verb, rest)) = rest.split_first() else { return };
    if lists(TMUX_RUNNING, verb) {
        let (_, words) = Arguments::leading(rest, "F c e n s t x y");
        let typed: Vec<_> =
            words.iter().map(|it| if lists("Enter C-m", it) { "\n" } else { it }).collect();
        call.run_script(&typed.join(" "), &[]);
    }
}
