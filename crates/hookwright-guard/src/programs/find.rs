//! `find` and `fd`, which walk directories and act on what they select.

use hookwright_code::shell::Arguments;

use super::{Call, Program};
use crate::files::{Access, Entry};
use crate::text::{DEEP, SOME, STAR, as_glob, is_everything, join};

/// The tests that leave out most files, whatever their names.
#[rustfmt::skip]
const NARROWING: &[&str] = &[
    "-amin", "-anewer", "-atime", "-cmin", "-cnewer", "-ctime", "-empty", "-executable", "-gid",
    "-group", "-inum", "-iregex", "-links", "-lname", "-mmin", "-mtime", "-newer", "-newermt",
    "-nogroup", "-nouser", "-perm", "-regex", "-samefile", "-size", "-uid", "-user", "-xtype",
];

/// The actions that take a command.
const COMMANDS: &[&str] = &["-exec", "-execdir", "-ok", "-okdir"];
/// The actions after which `find` prints nothing by itself.
#[rustfmt::skip]
const ACTIONS: &[&str] = &[
    "-delete", "-exec", "-execdir", "-ok", "-okdir", "-ls", "-print", "-print0", "-printf",
];

/// The options of `fd` that take a value.
#[rustfmt::skip]
const FD_VALUED: &[&str] = &[
    "E", "S", "d", "e", "t", "changed-before", "changed-within", "exclude", "extension",
    "max-depth", "size", "type",
];

pub fn find(name: &str) -> Option<Program> {
    Some(match name {
        "find" | "bfs" => find_files,
        "fd" | "fdfind" => fd,
        _ => return None,
    })
}

/// What the tests of one alternative in a `find` expression let through.
#[derive(Default)]
struct FindSelection {
    /// Globs for the last components of the paths; none for any.
    names: Vec<String>,
    /// Whether a test of something other than the name leaves out most files.
    is_narrowed: bool,
    /// Globs for the contents of the directories that are left out.
    skips: Vec<String>,
}

impl FindSelection {
    /// Runs a command with each selected path in place of `{}`.
    fn run(&self, call: &mut Call, roots: &[&str], command: &[impl AsRef<str>]) {
        let any = [if self.is_narrowed { SOME } else { STAR }.to_string()];
        let names = if self.names.is_empty() { &any[..] } else { &self.names };
        let budget = call.budget();
        // Printing is find's own work, and must not go on record as a run of `echo`.
        let only_prints = command.iter().map(AsRef::as_ref).eq(["echo", "{}"]);
        let act_on = |call: &mut Call, path: &str| {
            if only_prints { call.print_line(path) } else { call.run_with(command, path) }
        };
        for root in roots {
            if call.shell.observer.is_done() {
                break;
            } else if call.look(root) == Entry::File {
                act_on(call, root);
                continue;
            }
            for name in names {
                if budget.is_exhausted() {
                    break;
                }
                let path = format!("{root}/{DEEP}/{name}");
                call.shell.observer.limit_walk(join(&call.cwd, &path), root, &self.skips);
                act_on(call, &path);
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
    let is_option = |word: &&String| {
        matches!(word.as_str(), "-E" | "-H" | "-L" | "-P" | "-X" | "-d" | "-s" | "-x")
            || word.starts_with("-O")
    };
    let args = &call.args[call.args.iter().take_while(is_option).count()..];
    let is_root = |word: &&String| !word.starts_with(['-', '(', '!']);
    let (roots, expression) = args.split_at(args.iter().take_while(is_root).count());
    let mut roots: Vec<_> = roots.iter().map(String::as_str).collect();
    if roots.is_empty() {
        roots.push(".");
    }
    let linked = if call.args.iter().any(|word| matches!(word.as_str(), "-L" | "-follow")) {
        links_in(call, &roots)
    } else {
        Vec::new()
    };
    roots.extend(linked.iter().map(String::as_str));
    let has_action = expression.iter().any(|word| ACTIONS.contains(&word.as_str()));
    let mut skips = Vec::from_iter(below_max_depth(expression, &roots));
    // Going depth first, `find` has been through a directory before it could prune it.
    let can_prune =
        !call.args.iter().any(|word| matches!(word.as_str(), "-d" | "-delete" | "-depth"));
    for alternative in alternatives(expression) {
        let inherited = skips.len();
        let mut selection = FindSelection { skips, ..FindSelection::default() };
        let implied = if has_action { None } else { Some("-print") };
        let words = alternative.iter().map(String::as_str).chain(implied);
        find_alternative(call, &roots, &mut selection, words);
        // What an alternative prunes is left out of the later ones, but what it negates is not.
        skips = selection.skips;
        skips.truncate(inherited);
        if can_prune {
            skips.extend(pruned(alternative));
        }
    }
}

/// The parts of an expression between each `-o` that is outside parentheses and commands.
fn alternatives(expression: &[String]) -> impl Iterator<Item = &[String]> {
    let mut depth = 0_usize;
    let mut in_command = false;
    expression.split(move |word| {
        match word.as_str() {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            ";" | "+" => in_command = false,
            "-o" | "-or" => return depth == 0 && !in_command,
            other => in_command |= COMMANDS.contains(&other),
        }
        false
    })
}

/// A glob for what `-maxdepth` leaves out.
fn below_max_depth(expression: &[String], roots: &[&str]) -> Option<String> {
    let [root] = roots else { return None };
    let depth: u8 = expression.windows(2).find(|pair| pair[0] == "-maxdepth")?[1].parse().ok()?;
    Some(format!("{}{}", root.trim_end_matches('/'), "/*".repeat(usize::from(depth) + 1)))
}

/// Globs for what an alternative such as `-name .git -prune` leaves out.
fn pruned(alternative: &[String]) -> Vec<String> {
    let mut globs = Vec::new();
    // With any other test, it is not sure that all directories of that name are pruned.
    let is_conditional = alternative
        .iter()
        .any(|word| matches!(word.as_str(), "!" | "-not") || NARROWING.contains(&word.as_str()));
    if is_conditional || alternative.last().is_none_or(|word| word != "-prune") {
        return globs;
    }
    for (test, value) in alternative.iter().zip(&alternative[1..]) {
        match test.as_str() {
            "-name" if !value.contains('*') => globs.push(format!("*/{value}/*")),
            "-path" => globs.push(format!("{value}/*")),
            _ => {}
        }
    }
    globs
}

/// The links to directories that are directly in some directories.
fn links_in(call: &mut Call, directories: &[&str]) -> Vec<String> {
    let mut links = Vec::new();
    for directory in directories {
        for path in call.matches(&format!("{directory}/{STAR}")) {
            if call.shell.observer.disk.is_link(&path) && call.look(&path) == Entry::Directory {
                links.push(path);
            }
        }
    }
    links
}

/// Follows tests and actions that are joined by "and", outside parentheses at least.
fn find_alternative<'w>(
    call: &mut Call,
    roots: &[&str],
    selection: &mut FindSelection,
    mut words: impl Iterator<Item = &'w str>,
) {
    let mut negation = Negation::default();
    while let Some(word) = words.next() {
        // A negated test leaves most files in.
        let is_negated = negation.covers(word);
        match word {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => match words.next() {
                Some(glob) if !is_negated => selection.add_name(glob),
                Some(glob) if word == "-path" && glob.ends_with('*') && !negation.is_in_group() => {
                    selection.skips.push(glob.to_owned());
                }
                _ => {}
            },
            // Most entries are files or directories, and few are links.
            "-type" => selection.is_narrowed |= words.next() == Some("l") && !is_negated,
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                call.files(Access::Overwrite, words.next())
            }
            "-delete" => selection.run(call, roots, &["rm", "{}"]),
            "-print" | "-print0" | "-printf" => selection.run(call, roots, &["echo", "{}"]),
            _ if COMMANDS.contains(&word) => {
                let command: Vec<_> =
                    words.by_ref().take_while(|word| !matches!(*word, ";" | "+")).collect();
                selection.run(call, roots, &command);
                // A command is a test too, as in `-exec grep -q x {} ; -delete`.
                selection.is_narrowed |=
                    command.first().is_some_and(|name| matches!(*name, "grep" | "test" | "["));
            }
            "-empty" if is_negated => {}
            _ => selection.is_narrowed |= NARROWING.contains(&word),
        }
    }
}

/// Keeps track of `!` and `! ( … )` in a `find` expression.
#[derive(Default)]
struct Negation {
    follows_not: bool,
    /// How many parentheses are open in a negated group.
    depth: usize,
    /// How many are open in all.
    groups: usize,
}

impl Negation {
    /// In parentheses a test may be only one of several ways to be selected.
    fn is_in_group(&self) -> bool {
        self.groups > 0
    }

    /// Moves on by one word, and says whether that is negated.
    fn covers(&mut self, word: &str) -> bool {
        let is_negated = self.follows_not || self.depth > 0;
        self.follows_not = matches!(word, "!" | "-not");
        if word == "(" {
            self.groups += 1;
            if is_negated {
                self.depth += 1;
            }
        } else if word == ")" {
            self.groups = self.groups.saturating_sub(1);
            self.depth = self.depth.saturating_sub(1);
        }
        is_negated
    }
}

fn fd(call: &mut Call) {
    let executes = call
        .args
        .iter()
        .position(|word| matches!(word.as_str(), "-x" | "-X" | "--exec" | "--exec-batch"));
    let (own, command) = call.args.split_at(executes.unwrap_or(call.args.len()));
    let arguments = Arguments::read(own, FD_VALUED);
    let (pattern, roots) = arguments.operands.split_first().unwrap_or((&".", &[]));
    let is_narrowed = !matches!(*pattern, "." | "")
        || arguments.has(&["e", "S", "extension", "size", "changed-before"]);
    let mut selection = FindSelection { is_narrowed, ..FindSelection::default() };
    if is_narrowed && *pattern != "." {
        // The pattern is a regular expression, of which only the plain text is used.
        selection.add_name(&pattern.replace(['^', '$', '\\'], ""));
    }
    let mut command = command.get(1..).unwrap_or(&[]).to_vec();
    if command.is_empty() {
        command.push("echo".to_owned());
    }
    // Without a placeholder, the path is the command's last argument.
    if !command.iter().any(|word| word.contains('{')) {
        command.push("{}".to_owned());
    }
    selection.run(call, if roots.is_empty() { &["."] } else { roots }, &command);
}
