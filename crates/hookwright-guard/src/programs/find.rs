//! `find`, `fd`, `xargs` and `parallel`: programs that run a command on many paths.

use hookwright_shell::{Arguments, Wrapper, lists, quote};

use super::{Call, Program};
use crate::files::{Access, Entry};
use crate::text::{DEEP, SOME, STAR, as_glob, is_everything};

/// The tests that leave out most files, whatever their names.
const NARROWING: &str = "-amin -anewer -atime -cmin -cnewer -ctime -empty -executable -gid -group \
    -inum -iregex -links -lname -mmin -mtime -newer -newermt -nogroup -nouser -perm -regex \
    -samefile -size -uid -user -xtype";

/// The actions that take a command, and all those after which `find` prints nothing by itself.
const COMMANDS: &str = "-exec -execdir -ok -okdir";
const ACTIONS: &str = "-delete -exec -execdir -ok -okdir -ls -print -print0 -printf";

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "find" | "bfs" => find_files,
        "fd" | "fdfind" => fd,
        "xargs" => xargs,
        "parallel" => parallel,
        _ => return None,
    })
}

/// What the tests of one alternative in a `find` expression let through.
#[derive(Default)]
struct Selection {
    /// Globs for the last components of the paths; none for any.
    names: Vec<String>,
    /// Whether a test of something other than the name leaves out most files.
    is_narrowed: bool,
}

impl Selection {
    /// Runs a command with each selected path in place of `{}`.
    fn run(&self, call: &mut Call, roots: &[&str], command: &[impl AsRef<str>]) {
        let any = [if self.is_narrowed { SOME } else { STAR }.to_string()];
        let names = if self.names.is_empty() { &any[..] } else { &self.names };
        for root in roots {
            if call.shell.judge.is_done() {
                break;
            } else if call.look(root) == Entry::File {
                run_with(call, command, "{}", root);
                continue;
            }
            for name in names {
                run_with(call, command, "{}", &format!("{root}/{DEEP}/{name}"));
            }
        }
    }

    fn add_name(&mut self, glob: &str) {
        let glob = as_glob(glob);
        // In `-path '*/build/*'` a star crosses directories.
        let name = glob.trim_start_matches([STAR, '/']).trim_start_matches("./");
        let name = if glob.contains('/') { name } else { &glob };
        if !name.is_empty() && !is_everything(name) {
            self.names.push(name.to_owned());
        }
    }
}

fn find_files(call: &mut Call) {
    let is_option =
        |word: &&String| lists("-E -H -L -P -X -d -s -x", word) || word.starts_with("-O");
    let args = &call.args[call.args.iter().take_while(is_option).count()..];
    let is_root = |word: &&String| !word.starts_with(['-', '(', '!']);
    let (roots, expression) = args.split_at(args.iter().take_while(is_root).count());
    let mut roots: Vec<_> = roots.iter().map(String::as_str).collect();
    if roots.is_empty() {
        roots.push(".");
    }
    let linked = if call.args.iter().any(|word| lists("-L -follow", word)) {
        links_in(call, &roots)
    } else {
        Vec::new()
    };
    roots.extend(linked.iter().map(String::as_str));
    let has_action = expression.iter().any(|word| lists(ACTIONS, word));
    let (mut depth, mut in_command) = (0_usize, false);
    let ends_alternative = |word: &String| {
        in_command = lists(COMMANDS, word) || (in_command && !lists("; +", word));
        depth = (depth + usize::from(word == "(")).saturating_sub(usize::from(word == ")"));
        depth == 0 && !in_command && lists("-o -or", word)
    };
    for alternative in expression.split(ends_alternative) {
        let implied = (!has_action).then_some("-print");
        find_alternative(call, &roots, alternative.iter().map(String::as_str).chain(implied));
    }
}

/// The links to directories that are directly in some directories.
fn links_in(call: &mut Call, directories: &[&str]) -> Vec<String> {
    let mut found: Vec<_> =
        directories.iter().flat_map(|it| call.matches(&format!("{it}/{STAR}"))).collect();
    found.retain(|path| call.shell.judge.disk.is_link(path) && call.look(path) == Entry::Directory);
    found
}

/// Follows tests and actions that are joined by "and", outside parentheses at least.
fn find_alternative<'w>(call: &mut Call, roots: &[&str], mut words: impl Iterator<Item = &'w str>) {
    let (mut selection, mut negation) = (Selection::default(), Negation::default());
    while let Some(word) = words.next() {
        // A negated test leaves most files in.
        let is_negated = negation.covers(word);
        match word {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                if let Some(glob) = words.next().filter(|_| !is_negated) {
                    selection.add_name(glob);
                }
            }
            "-type" => selection.is_narrowed |= words.next() == Some("l") && !is_negated,
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                call.files(Access::Overwrite, words.next())
            }
            "-delete" => selection.run(call, roots, &["rm", "{}"]),
            "-print" | "-print0" | "-printf" => selection.run(call, roots, &["echo", "{}"]),
            _ if lists(COMMANDS, word) => {
                let command: Vec<_> = words.by_ref().take_while(|it| !lists("; +", it)).collect();
                selection.run(call, roots, &command);
                // A command is a test too, as in `-exec grep -q x {} ; -delete`.
                selection.is_narrowed |= command.first().is_some_and(|it| lists("grep test [", it));
            }
            "-empty" if is_negated => {}
            _ => selection.is_narrowed |= lists(NARROWING, word),
        }
    }
}

/// Keeps track of `!` and `! ( … )` in a `find` expression.
#[derive(Default)]
struct Negation {
    follows_not: bool,
    /// How many parentheses are open in a negated group.
    depth: usize,
}

impl Negation {
    /// Moves on by one word, and says whether that is negated.
    fn covers(&mut self, word: &str) -> bool {
        let is_negated = self.follows_not || self.depth > 0;
        self.follows_not = matches!(word, "!" | "-not");
        match word {
            "(" if is_negated => self.depth += 1,
            ")" => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        is_negated
    }
}

/// Runs a command with an item in place of each placeholder.
fn run_with(call: &mut Call, command: &[impl AsRef<str>], placeholder: &str, item: &str) {
    let size = |word: &str| 1 + word.len() + word.matches(placeholder).count() * item.len();
    let budget = call.shell.judge.budget;
    if !budget.is_exhausted() && budget.spend(command.iter().map(|word| size(word.as_ref())).sum())
    {
        let words: Vec<_> =
            command.iter().map(|word| word.as_ref().replace(placeholder, item)).collect();
        call.run(&words);
    }
}

fn fd(call: &mut Call) {
    let executes = call.args.iter().position(|word| lists("-x -X --exec --exec-batch", word));
    let (own, command) = call.args.split_at(executes.unwrap_or(call.args.len()));
    let arguments = Arguments::read(
        own,
        "E S d e t changed-before changed-within exclude extension max-depth size type",
    );
    let (pattern, roots) = arguments.operands.split_first().unwrap_or((&".", &[]));
    let is_narrowed =
        !matches!(*pattern, "." | "") || arguments.has("e S extension size changed-before");
    let mut selection = Selection { names: Vec::new(), is_narrowed };
    if is_narrowed && *pattern != "." {
        selection.add_name(&pattern.replace(['^', '$', '\\'], ""));
    }
    let mut command = command.get(1..).unwrap_or(&[]).to_vec();
    if command.is_empty() {
        command.push("echo".to_owned());
    }
    if !command.iter().any(|word| word.contains('{')) {
        command.push("{}".to_owned());
    }
    selection.run(call, if roots.is_empty() { &["."] } else { roots }, &command);
}

fn xargs(call: &mut Call) {
    let Some(wrapped) = Wrapper::named("xargs").map(|xargs| xargs.split(call.args)) else { return };
    let options = Arguments { options: wrapped.options, ..Arguments::default() };
    let text = call.input(Access::Read, options.value("a arg-file").as_slice());
    let mut command = call.args[wrapped.command..].to_vec();
    if command.is_empty() {
        command.push("echo".to_owned());
    }
    let replaces = options.has("I J i replace");
    let by_line = replaces || options.has("0 d null delimiter");
    let separates = |c| matches!(c, '\n' | '\0') || (!by_line && matches!(c, ' ' | '\t'));
    let items = text.split(separates).filter(|item| !item.is_empty());
    let items = items.map(|item| item.trim_matches(['"', '\'']));
    if replaces {
        let placeholder =
            options.value("I J i replace").filter(|it| !it.is_empty()).unwrap_or("{}");
        items.for_each(|item| run_with(call, &command, placeholder, item));
    } else {
        command.extend(items.map(str::to_owned));
        call.run(&command);
    }
}

fn parallel(call: &mut Call) {
    let (_, rest) = Arguments::leading(call.args, "I N P S a j n colsep jobs");
    let (command, given) =
        rest.split_at(rest.iter().position(|word| word == ":::").unwrap_or(rest.len()));
    let items = if given.is_empty() { call.stdin() } else { given[1..].join("\n") };
    let mut script = command.join(" ");
    if !script.contains("{}") {
        script += " {}";
    }
    for item in items.lines() {
        let item = if command.is_empty() { item.into() } else { quote(item) };
        run_with(call, &["sh", "-c", &script], "{}", &item);
    }
}
