//! What programs do with their arguments: a file for each family.
//!
//! A family's `find` gives the function that describes a program, by reporting its effects to a
//! [`Call`]. Programs that matter only for some subcommands are rows in a [`verbs`] table.
//!
//! `call.arguments(&["o", "output"])` reads the arguments given that `-o` and `--output` take a
//! value; see [`hookwright_code::shell::Arguments`].

mod added_text;
mod agents;
mod archives;
mod call;
mod cloud;
mod cmd;
mod consoles;
mod containers;
mod copying;
mod credentials;
mod cryptography;
mod databases;
mod editors;
mod env_files;
mod find;
mod git;
mod interpreters;
mod launchers;
mod make;
mod network;
mod package_scripts;
mod packages;
mod printers;
mod readers;
mod remote;
mod removal;
mod scripts;
mod search;
mod sql;
mod system;
mod verbs;
mod web_services;

use hookwright_code::launcher::{Launcher, is_shell};

pub use call::Call;
pub use cmd::windows_path;
pub use databases::judge_query;
pub use env_files::shows_only_names;
pub use git::GitHistory;
pub use scripts::follow_uncommitted;
pub use search::selected_by;

use crate::files::{Access, Entry};
use crate::leaks::variables;
use crate::powershell::cmdlets;
use crate::shell::Shell;
use crate::text::{FETCHED, file_name, has_marks, has_wildcards, is_unknown, join};

/// Reports the effects of one run of a program.
pub type Program = fn(&mut Call);

const FAMILIES: &[fn(&str) -> Option<Program>] = &[
    printers::find,
    readers::find,
    search::find,
    git::find,
    removal::find,
    copying::find,
    editors::find,
    find::find,
    network::find,
    archives::find,
    cryptography::find,
    containers::find,
    databases::find,
    system::find,
    agents::find,
    cloud::find,
    cmd::find,
    cmdlets::find,
];

/// The GNU tools that macOS users install with a `g` in front.
#[rustfmt::skip]
const GNU_TOOLS: &[&str] = &[
    "cat", "chmod", "chown", "cp", "dd", "find", "grep", "head", "ln", "mv", "rm", "sed", "shred",
    "tail", "tar", "xargs",
];

/// The wrappers that start no process.
const IN_SAME_SHELL: &[&str] = &["builtin", "command", "time"];

/// Options after which nearly every program writes the file that follows.
#[rustfmt::skip]
const OUTPUT_OPTIONS: &[&str] = &[
    "-o", "-out", "--out", "--outfile", "--output", "--output-file", "--out-file", "--out-dir",
];
/// The short options that commonly hand a secret to a program, and the words in such long ones.
const HANDING_OPTIONS: &[&str] = &["-E", "-K", "-c", "-e", "-f", "-i", "-k"];
#[rustfmt::skip]
const HANDING_WORDS: &[&str] = &[
    "auth", "cert", "config", "cred", "env", "exclude", "identity", "ignore", "key", "ks", "pass",
    "secret", "ssl", "tls", "token",
];

fn program(name: &str) -> Option<Program> {
    FAMILIES.iter().find_map(|find| find(name))
}

/// Whether the guard knows of anything that a program of this name does.
pub fn is_known(name: &str) -> bool {
    let name = file_name(name);
    program(name).is_some() || Launcher::named(name).is_some() || verbs::is_listed(name)
}

/// Reports the effects of running a program.
pub fn run(shell: &mut Shell, written: &str, args: &[String], cwd: &str) {
    // macOS finds a program whatever the case of its name.
    let name = file_name(written).to_ascii_lowercase();
    // WSL starts a program of Windows by its full name.
    let name = name.strip_suffix(".exe").unwrap_or(&name);
    let name = name.strip_prefix('g').filter(|tool| GNU_TOOLS.contains(tool)).unwrap_or(name);
    let mut call = Call::new(shell, name, args, cwd);
    let env_use = env_files::use_by(&mut call);
    let input = variables::filtered_input(&mut call);
    let outer = std::mem::replace(&mut shell.observer.history.env_use, env_use);
    let describe = |shell: &mut Shell| describe_run(Call::new(shell, name, args, cwd), written);
    match input {
        Some(input) => shell.with_stdin(&input, describe),
        None => describe(shell),
    }
    shell.observer.history.env_use = outer;
}

fn describe_run(mut call: Call, written: &str) {
    let name = call.name;
    let had_loaded = call.history().loaded.is_some();
    if had_loaded && printers::find(name).is_none() {
        call.shell.observer.use_loaded();
    }
    if written.starts_with(FETCHED) {
        call.run_fetched();
    } else if has_marks(name) {
        unnamed(&mut call, written);
    } else if !(written.contains('/') && interpreters::run_written_file(&mut call, written)) {
        verbs::judge(&mut call);
        consoles::judge(&mut call);
        if written.contains('/') {
            interpreters::run_uncommitted_file(&mut call, written);
        }
        credentials::judge_setting(&mut call);
        remote::follow(&mut call);
        match program(name) {
            Some(describe) => describe(&mut call),
            None if launchers::follow(&mut call) => {}
            None => unknown(&mut call),
        }
    }
    // What a process loads stays in its own environment.
    if !had_loaded && !IN_SAME_SHELL.contains(&name) {
        call.history().loaded = None;
    }
    call.finish();
}

/// A program whose name is a glob or cannot be worked out.
fn unnamed(call: &mut Call, written: &str) {
    let as_program = |name: &str| [&[name.to_owned()], call.args].concat();
    let arguments = call.arguments(&[]);
    let looks_like_rm = arguments.has(&["f", "force"]) && arguments.has(&["r", "R", "recursive"]);
    let command = if has_wildcards(written) {
        let found = call.shell.observer.disk.expand(&join(&call.cwd, written));
        found.iter().find(|path| is_known(path)).map(|path| as_program(path))
    } else {
        (written.contains(is_unknown) && looks_like_rm).then(|| as_program("rm"))
    };
    match command {
        Some(command) => call.run(&command),
        // An empty or wrapping first word, such as `$SUDO`, leaves the command to the next.
        None if call.args.first().is_some_and(|next| is_known(next)) => call.run(call.args),
        None => {
            interpreters::unnamed(call);
            unknown(call);
        }
    }
}

/// Whether the rest of an unknown program's arguments are plainly a command for it to run.
fn starts_command(previous: &str, words: &[String]) -> bool {
    match words {
        [name, ..] if previous == "--" => is_known(name),
        [name, option, ..] if file_name(name) == "rm" => {
            matches!(option.as_str(), "-rf" | "-fr" | "-Rf" | "-fR")
        }
        [name, option, ..] => is_shell(file_name(name)) && option == "-c",
        _ => false,
    }
}

fn hands_over(option: &str) -> bool {
    option.starts_with('-')
        && (HANDING_OPTIONS.contains(&option)
            || HANDING_WORDS.iter().any(|word| option.contains(word)))
}

/// Whether an argument is a subcommand or a task, which may share its name with a directory, as in
/// `cargo test` and `gcloud secrets list`.
fn is_subcommand(call: &mut Call, index: usize) -> bool {
    #[rustfmt::skip]
    const TOOLS: &[&str] = &[
        "az", "bun", "cargo", "composer", "deno", "dotnet", "fly", "flyctl", "gcloud", "gh", "go",
        "gradle", "gradlew", "helm", "just", "kubectl", "mvn", "npm", "pnpm", "task", "wrangler",
        "yarn",
    ];
    /// As many as in `gcloud beta secrets`.
    const DEPTH: usize = 3;
    let is_plain = |word: &String| {
        !word.starts_with('-') && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    };
    index < DEPTH
        && call.args[..=index].iter().all(is_plain)
        && (TOOLS.contains(&call.name)
            || call
                .args
                .get(index + 1)
                .is_some_and(|next| is_plain(next) && call.look(next) == Entry::Missing))
        && call.look(&call.args[index]) == Entry::Directory
}

/// A program of which only the usual conventions are known.
///
/// A file in its arguments is taken to be read, unless it is handed over as in `--env-file .env`.
fn unknown(call: &mut Call) {
    let uploads = call.args.iter().any(|word| matches!(word.as_str(), "upload" | "put"));
    let rewrites = editors::rewrites_operands(call);
    let mut previous = "";
    for (index, argument) in call.args.iter().enumerate() {
        let attached = if argument.starts_with('-') { argument.split_once('=') } else { None };
        let (option, value) = attached.unwrap_or((previous, argument));
        if starts_command(previous, &call.args[index..]) {
            return call.run(&call.args[index..]);
        } else if option == "--exec" {
            call.run_helpers([value]);
        } else if OUTPUT_OPTIONS.contains(&option)
            || (rewrites && !value.starts_with('-') && editors::precedes_operand(option))
        {
            call.file(Access::Edit, value);
        } else if let Some(sent) =
            value.strip_prefix('@').or_else(|| Some(value.split_once("=@")?.1))
        {
            call.read_if_there(sent);
        } else if (!hands_over(option) || (uploads && option == "-f"))
            && !is_subcommand(call, index)
        {
            call.read_if_there(value);
        }
        previous = if attached.is_some() { "" } else { argument };
    }
    call.history().has_acted = true;
}
