//! Shells and the interpreters of other languages: where each gets its program from.

use hookwright_code::shell::{Arguments, is_shell, lists};

use super::package_scripts::{self, DENO, NODE};
use super::{Call, Program, runners};
use crate::code::{self, Language};
use crate::files::{Access, LastLink};
use crate::text::{FETCHED, UNKNOWN, file_name, filtered, join, narrowed};

pub fn find(name: &str) -> Option<Program> {
    Some(match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "pypy" | "ipython" => python,
        "node" | "nodejs" | "tsx" | "ts-node" | "zx" => |call| node(call, call.args),
        "bun" | "deno" => bun,
        "perl" => |call| perl(call, Language::Perl, "E F? I M? e i? m?"),
        "ruby" => |call| perl(call, Language::Ruby, "C F? I e i? r"),
        "php" => |call| {
            let (options, rest) = Arguments::leading(call.args, "S d r");
            // After `--` come the arguments of the script that is the input.
            let operands = if options.separator.is_some() { &[] } else { rest };
            interpret(call, Language::Php, options.value("r"), operands);
        },
        "awk" | "gawk" | "mawk" | "nawk" => awk,
        "pwsh" | "pwsh.exe" | "powershell" | "powershell.exe" => crate::powershell::program,
        "lua" | "osascript" | "rscript" | "tclsh" => |call| {
            let (options, rest) = Arguments::leading(call.args, "c e");
            interpret(call, Language::Other, options.value("c e"), rest);
        },
        _ if is_shell(name) => shell,
        _ => return None,
    })
}

/// Follows a file that the call has written or linked and now runs. Says whether it is one.
pub fn run_written_file(call: &mut Call, path: &str) -> bool {
    if !call.shell.judge.history.has_acted {
        return false;
    }
    let real = call.shell.judge.disk.resolve(&join(&call.cwd, path), LastLink::Follow);
    if !super::is_known(path) && super::is_known(&real) {
        call.run(&[&[real], call.args].concat());
        return true;
    }
    let script = call.shell.judge.disk.written(&real);
    let Some(script) = script.filter(|script| !script.starts_with(UNKNOWN)) else { return false };
    let interpreter =
        script.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or("sh");
    let words = interpreter.split_whitespace().chain([path]).map(str::to_owned);
    call.run(&words.chain(call.args.iter().cloned()).collect::<Vec<_>>());
    true
}

/// Follows a program such as `$PYTHON`, if it is used in the way of an interpreter.
pub fn unnamed(call: &mut Call) {
    match call.args {
        [option, text, ..] if lists("-c -lc -ec", option) => {
            code::judge(call, Language::Python, text, &[]);
            call.run_helpers([text.as_str()]);
        }
        [option, text, ..] if option == "-e" => code::judge(call, Language::JavaScript, text, &[]),
        _ => {}
    }
}

/// The text of the script that the operands start with, or else of the input.
fn script(call: &mut Call, operands: &[String]) -> String {
    match operands.first().filter(|file| !lists("- /dev/stdin", file)) {
        Some(file) => call.input(Access::Read, &[file]),
        None => call.take_stdin(),
    }
}

fn shell(call: &mut Call) {
    // `+o name` and `+x` turn options off.
    let words: Vec<_> = call
        .args
        .iter()
        .map(|it| if lists("+e +o +u +x", it) { it.replace('+', "-") } else { it.clone() })
        .collect();
    let (options, rest) = Arguments::leading(&words, "O o init-file rcfile");
    match rest.split_first() {
        _ if options.has("n version") => {}
        Some((text, arguments)) if options.has("c command") => call.run_script(text, arguments),
        _ if options.has("s") => {
            let text = call.take_stdin();
            call.run_script(&text, &[&[call.name.to_owned()], rest].concat());
        }
        _ => {
            let text = script(call, rest);
            call.shell.judge.history.has_acted = true;
            call.run_script(&text, rest);
        }
    }
}

fn interpret(call: &mut Call, language: Language, inline: Option<&str>, operands: &[String]) {
    call.shell.judge.history.has_acted = true;
    if let Some(text) = inline {
        return code::judge(call, language, text, operands);
    }
    let text = script(call, operands);
    let Some((file, arguments)) = operands.split_first() else {
        return code::judge(call, language, &text, &[]);
    };
    if file.starts_with("https://") || file.starts_with("http://") {
        code::judge(call, language, &FETCHED.to_string(), arguments);
    } else if text.starts_with(UNKNOWN) {
        // A script that was there before is judged like a program of its name, such as `manage.py`.
        let mut script = Call::new(call.shell, file_name(file), arguments, &call.cwd);
        super::verbs::judge(&mut script);
        super::unknown(&mut script);
    } else {
        code::judge(call, language, &text, arguments);
    }
}

fn python(call: &mut Call) {
    // Python's own options end after `-c` or `-m` and its value.
    let ends =
        call.args.iter().position(|word| lists("-c -m", word)).map_or(usize::MAX, |at| at + 2);
    let own = &call.args[..ends.min(call.args.len())];
    let (options, rest) = Arguments::leading(own, "W X c m");
    let rest = &call.args[own.len() - rest.len()..];
    match options.value("m") {
        Some(module) => call.run(&[&[module.to_owned()], rest].concat()),
        None if options.has("V version") => {}
        None => interpret(call, Language::Python, options.value("c"), rest),
    }
}

fn node(call: &mut Call, args: &[String]) {
    let (options, rest) =
        Arguments::leading(args, "e r env-file eval import input-type print require run");
    if let Some(name) = options.value("run") {
        package_scripts::follow(call, &NODE, name, &[]);
        return;
    }
    let (inline, rest) = match (options.value("e eval print"), rest.split_first()) {
        (None, Some((text, rest))) if options.has("p") => (Some(text.as_str()), rest),
        (inline, _) => (inline, rest),
    };
    options.values("env-file").for_each(|file| call.load(file));
    if inline.is_some() && options.values("r import require").any(|it| it == "dotenv/config") {
        call.load(".env");
    }
    let printed = inline
        .filter(|text| options.has("p print") && !text.contains([';', FETCHED]))
        .map(|it| format!("console.log({it}\n)"));
    if !options.has("c v check version") {
        interpret(call, Language::JavaScript, printed.as_deref().or(inline), rest);
    }
}

fn bun(call: &mut Call) {
    match call.args.split_first() {
        Some((verb, rest)) if verb == "x" => runners::runner(call, rest),
        Some((verb, rest)) if verb == "run" => script_or_file(call, rest),
        Some((verb, [name, ..])) if verb == "task" => {
            if !package_scripts::follow(call, &DENO, name, &[]) {
                package_scripts::follow(call, &NODE, name, &[]);
            }
        }
        Some((verb, rest)) if verb == "eval" => {
            let (_, rest) = Arguments::leading(rest, "");
            interpret(call, Language::JavaScript, rest.first().map(String::as_str), &[]);
        }
        // These are Bun's own, whatever scripts there are.
        Some((verb, _)) if lists("build test", verb) => node(call, call.args),
        _ => script_or_file(call, call.args),
    }
}

fn script_or_file(call: &mut Call, words: &[String]) {
    let words_from_name =
        Vec::from_iter(Arguments::leading(words, "e eval").1.iter().map(|it| &**it));
    let is_script = (words_from_name.split_first())
        .is_some_and(|(name, arguments)| package_scripts::follow(call, &NODE, name, arguments));
    if !is_script {
        node(call, words);
    }
}

fn perl(call: &mut Call, language: Language, valued: &str) {
    let (options, rest) = Arguments::leading(call.args, valued);
    let lines: Vec<_> = options.values("e E").collect();
    let inline = (!lines.is_empty()).then(|| lines.join("\n"));
    if options.has("i n p") || lines.iter().any(|line| line.contains("<>") || line.contains("ARGF"))
    {
        let access = if options.has("i") { Access::Edit } else { Access::Read };
        call.files(access, rest.iter().map(String::as_str));
    }
    if !options.has("c") {
        interpret(call, language, inline.as_deref(), rest);
    }
}

fn awk(call: &mut Call) {
    let (options, rest) =
        Arguments::leading(call.args, "F f i v assign field-separator file include");
    let (program, files) = match (options.value("f file"), rest.split_first()) {
        (Some(file), _) => (call.input(Access::Read, &[file]), rest),
        (None, Some((program, files))) => (program.clone(), files),
        (None, None) => return,
    };
    let files: Vec<_> = files.iter().map(String::as_str).filter(|it| !it.contains('=')).collect();
    let access =
        if options.value("i include") == Some("inplace") { Access::Edit } else { Access::Read };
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
