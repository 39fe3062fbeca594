//! The code that shells and other interpreters are given.

use hookwright_code::launcher::{Code, Launch, Source};

use super::Call;
use crate::code::{self, Language};
use crate::files::{Access, LastLink};
use crate::powershell;
use crate::text::{FETCHED, UNKNOWN, file_name, filtered, join, narrowed};

pub fn follow(call: &mut Call, launch: &Launch, code: &Code) {
    let arguments = &call.args[code.arguments..];
    match (code.language, &code.source) {
        (_, Source::Encoded) => call.run_fetched(),
        (_, Source::Module(module)) => {
            call.run(&[&[module.text.to_owned()], arguments].concat());
            let file = format!("{}.py", module.text.replace('.', "/"));
            call.follow_uncommitted(&file, |call, text| {
                code::judge(call, Language::Python, text, arguments)
            });
        }
        (Language::Shell, source) => shell(call, launch, source, arguments),
        (Language::Awk, source) => awk(call, launch, source, arguments),
        (Language::PowerShell, source) => {
            let script = text_of(call, source);
            if let Source::File(file) = source
                && script.starts_with(UNKNOWN)
            {
                call.follow_uncommitted(file.text, powershell::run);
            }
            powershell::run(call, &script);
        }
        (Language::JavaScript, Source::Text { text, .. }) => {
            inline_javascript(call, launch, text, arguments);
        }
        (Language::Perl | Language::Ruby, source) => {
            line_editor(call, launch, source, arguments);
            interpret(call, code.language, source, arguments);
        }
        (language, source) => interpret(call, language, source, arguments),
    }
}

/// Follows a file that the call has written or linked and now runs. Says whether it is one.
pub fn run_written_file(call: &mut Call, path: &str) -> bool {
    if !call.history().has_acted {
        return false;
    }
    let real = call.shell.observer.disk.resolve(&join(&call.cwd, path), LastLink::Follow);
    if !super::is_known(path) && super::is_known(&real) {
        call.run(&[&[real], call.args].concat());
        return true;
    }
    let script = call.shell.observer.disk.written(&real);
    let Some(script) = script.filter(|script| !script.starts_with(UNKNOWN)) else { return false };
    let interpreter =
        script.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or("sh");
    let words = interpreter.split_whitespace().chain([path]).map(str::to_owned);
    call.run(&words.chain(call.args.iter().cloned()).collect::<Vec<_>>());
    true
}

/// Follows a script that is started by its path, if it is uncommitted.
pub fn run_uncommitted_file(call: &mut Call, path: &str) {
    call.follow_uncommitted(path, |call, text| match Language::of_first_line(text) {
        None | Some(Language::Shell) => {
            call.run_script(text, &[&[path.to_owned()], call.args].concat())
        }
        Some(Language::PowerShell) => powershell::run(call, text),
        Some(language) => code::judge(call, language, text, call.args),
    });
}

/// Follows a program such as `$PYTHON`, if it is used in the way of an interpreter.
pub fn unnamed(call: &mut Call) {
    match call.args {
        [option, text, ..] if matches!(option.as_str(), "-c" | "-lc" | "-ec") => {
            code::judge(call, Language::Python, text, &[]);
            call.run_helpers([text.as_str()]);
        }
        [option, text, ..] if option == "-e" => code::judge(call, Language::JavaScript, text, &[]),
        _ => {}
    }
}

/// What is known of some code.
fn text_of(call: &mut Call, source: &Source) -> String {
    match source {
        Source::Text { text, .. } => text.to_string(),
        Source::File(file) => call.input(Access::Read, &[file.text]),
        Source::Stdin => call.take_stdin(),
        Source::Module(_) => UNKNOWN.into(),
        Source::Encoded => FETCHED.into(),
    }
}

fn shell(call: &mut Call, launch: &Launch, source: &Source, arguments: &[String]) {
    let script = text_of(call, source);
    let own_name = match source {
        Source::Text { .. } => {
            call.print("");
            return call.shell.launch_line(launch, &script, arguments, &call.cwd);
        }
        Source::File(file) => file.text,
        _ => call.name,
    };
    call.history().has_acted = true;
    let arguments = [&[own_name.to_owned()], arguments].concat();
    if matches!(source, Source::File(_)) && script.starts_with(UNKNOWN) {
        call.follow_uncommitted(own_name, |call, text| call.run_script(text, &arguments));
    }
    call.run_script(&script, &arguments);
}

fn interpret(call: &mut Call, language: Language, source: &Source, arguments: &[String]) {
    call.history().has_acted = true;
    let text = text_of(call, source);
    match source {
        Source::File(url)
            if url.text.starts_with("https://") || url.text.starts_with("http://") =>
        {
            code::judge(call, language, &FETCHED.to_string(), arguments);
        }
        // A script that was there before is judged like a program of its name, such as `manage.py`.
        Source::File(file) if text.starts_with(UNKNOWN) => {
            as_program(call, file_name(file.text), arguments);
            call.follow_uncommitted(file.text, |call, text| {
                code::judge(call, language, text, arguments)
            });
        }
        Source::Stdin if text.starts_with(UNKNOWN) && !arguments.is_empty() => {
            as_program(call, "-", arguments);
        }
        _ => code::judge(call, language, &text, arguments),
    }
}

fn as_program(call: &mut Call, name: &str, arguments: &[String]) {
    let mut script = Call::new(call.shell, name, arguments, &call.cwd);
    super::verbs::judge(&mut script);
    super::consoles::judge(&mut script);
    super::unknown(&mut script);
}

fn inline_javascript(call: &mut Call, launch: &Launch, text: &str, arguments: &[String]) {
    if launch.preloads().any(|module| module == "dotenv/config") {
        call.load(".env");
    }
    call.history().has_acted = true;
    // `node -p` prints the value of its expression.
    if launch.options.has(&["p", "print"]) && !text.contains([';', FETCHED]) {
        code::judge(call, Language::JavaScript, &format!("console.log({text}\n)"), arguments);
    } else {
        code::judge(call, Language::JavaScript, text, arguments);
    }
}

/// Perl and Ruby may loop over the lines of their operands, and with `-i` write them back.
fn line_editor(call: &mut Call, launch: &Launch, source: &Source, arguments: &[String]) {
    let reads_operands =
        matches!(source, Source::Text { text, .. } if text.contains("<>") || text.contains("ARGF"));
    if reads_operands || launch.options.has(&["i", "n", "p"]) {
        let access = if launch.options.has(&["i"]) { Access::Edit } else { Access::Read };
        let files: Vec<_> = arguments.iter().map(String::as_str).collect();
        call.files(access, files.iter().copied());
        if let (Access::Edit, Source::Text { text, .. }) = (access, source) {
            super::added_text::of_script(call, text, &files);
        }
    }
}

fn awk(call: &mut Call, launch: &Launch, source: &Source, operands: &[String]) {
    let program = text_of(call, source);
    // An operand with `=` in it sets a variable.
    let files: Vec<_> =
        operands.iter().map(String::as_str).filter(|word| !word.contains('=')).collect();
    let edits = launch.options.value(&["i", "include"]) == Some("inplace");
    let access = if edits { Access::Edit } else { Access::Read };
    let text = call.input(access, &files);
    if text.contains(FETCHED) && program.contains("system(") {
        call.run_fetched();
    }
    code::judge(call, Language::Awk, &program, &[]);
    let printed = match program.split_once('{') {
        // A program without an action only picks lines.
        None => narrowed(&text),
        Some((_, action)) => [leading_literal(action), &filtered(&text), "\n"].concat(),
    };
    call.print(&printed);
}

/// The text that an action such as `print "rm " $1` starts each line with.
fn leading_literal(action: &str) -> &str {
    let printed = action.trim_start().strip_prefix("print").unwrap_or_default();
    let literal = printed.trim_start_matches(['f', ' ', '(']).strip_prefix('"').unwrap_or_default();
    literal.split(['"', '%', '\\']).next().unwrap_or_default()
}
