//! The subcommands of hosting tools that run a command on another machine, as `ssh` does.

use hookwright_code::shell::Arguments;

use super::Call;

/// Follows the command in `heroku run …`, `vagrant ssh -c …` and their like.
pub fn follow(call: &mut Call) {
    match call.name {
        "aws" | "gcloud" => script_in_option(call, &["command"]),
        "az" => script_in_option(call, &["exec-command", "scripts"]),
        "fly" | "flyctl" => script_in_option(call, &["C", "command"]),
        "vagrant" => script_in_option(call, &["c", "command"]),
        "heroku" | "railway" => command_after_verb(call),
        _ => {}
    }
}

fn script_in_option(call: &mut Call, options: &[&str]) {
    for script in call.arguments(options).values(options) {
        call.remotely(|call| call.run_script(script, &[]));
    }
}

fn command_after_verb(call: &mut Call) {
    #[rustfmt::skip]
    const VALUED: &[&str] = &[
        "a", "e", "r", "s", "app", "environment", "remote", "service", "size",
    ];
    // Options may come both before the verb and after it.
    let (_, [verb, rest @ ..]) = Arguments::leading(call.args, VALUED) else { return };
    let (_, command) = Arguments::leading(rest, VALUED);
    match (call.name, verb.as_str()) {
        // Only the variables come from elsewhere.
        ("railway", "run") => call.run(command),
        (_, "run" | "run:detached" | "ssh") => call.remotely(|call| match command {
            [script] => call.run_script(script, &[]),
            _ => call.run(command),
        }),
        _ => {}
    }
}
