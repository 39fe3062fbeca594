//! Programs whose job is to start other code. [`Launcher`] finds that code in their arguments.

use hookwright_code::launcher::{Argument, Kind, Launch, Launcher, Target, Task};

use super::{Call, interpreters, make, package_scripts, verbs};
use crate::files::Access;

/// Follows what a launcher starts, and says whether this call of it is one that starts something.
pub fn follow(call: &mut Call) -> bool {
    let Some(launch) = Launcher::named(call.name).and_then(|row| row.read(call.args)) else {
        return false;
    };
    // The inner call says what is printed.
    call.print("");
    let Call { name, args, .. } = *call;
    call.shell.launch(&launch, &call.cwd, |shell, cwd| {
        let mut call = Call::new(shell, name, args, cwd);
        for file in launch.env_files() {
            call.load(file);
        }
        if !does_own_work(&mut call, &launch) {
            for target in &launch.targets {
                start(&mut call, &launch, target);
            }
        }
        call.finish();
    });
    true
}

/// Reports the forms in which a launcher has an effect of its own, and says whether this is one.
fn does_own_work(call: &mut Call, launch: &Launch) -> bool {
    let operands = launch.operands;
    let verb = operands.first().map(String::as_str);
    match (call.name, launch.launcher.kind, verb) {
        ("command", ..) if launch.targets.is_empty() => {
            for name in operands {
                call.print_line(&format!("/usr/bin/{name}"));
            }
        }
        ("sudo", ..) if launch.targets.is_empty() => {
            call.files(Access::Edit, operands.iter().map(String::as_str));
        }
        ("env", ..) if launch.targets.is_empty() => call.print_variables(),
        (_, Kind::Dotenv, Some("get" | "list")) => call.shell.observer.expose_loaded("print"),
        (_, Kind::Dotenv, Some("set" | "unset")) => call.files(Access::Edit, launch.env_files()),
        (_, Kind::Xargs, None) => call.shell.xargs(&launch.options, vec!["echo".into()], &call.cwd),
        (_, Kind::Wrapper, _) if launch.targets.is_empty() => {}
        _ => return false,
    }
    call.print("");
    true
}

fn start(call: &mut Call, launch: &Launch, target: &Target) {
    match target {
        Target::Command(program) => command(call, launch, *program),
        Target::Code(code) => interpreters::follow(call, launch, code),
        Target::Task(task) => self::task(call, launch, task),
        Target::Recipes(recipes) => make::follow(call, launch, recipes),
    }
}

fn command(call: &mut Call, launch: &Launch, program: Argument) {
    call.print("");
    call.shell.launch_command(launch, program, call.args, &call.cwd);
}

fn task(call: &mut Call, launch: &Launch, task: &Task) {
    for &manifest in task.manifests {
        if package_scripts::follow(call, manifest, task.name.text, &task.arguments) {
            return;
        }
    }
    match task.otherwise.as_deref() {
        // Most such words are the manager's own subcommands, as in `yarn install`.
        Some(Target::Command(program)) if !is_installed_tool(program.text) => super::unknown(call),
        Some(target) => start(call, launch, target),
        None => {}
    }
}

/// Whether `yarn NAME` is taken to run a program of this name.
fn is_installed_tool(name: &str) -> bool {
    matches!(name, "dotenv" | "node" | "rimraf" | "ts-node" | "tsx") || verbs::is_listed(name)
}
