//! Whether a program that is not known runs a file that it is given.
//!
//! Interpreters have any name, so the file decides, unless the command says that it is only data.

use std::io::Read;
use std::path::Path;

use hookwright_code::shell::{Arguments, lists};

use super::scope::Scope;
use super::search::Search;
use super::{Language, Usage};
use hookwright_base::files;

/// The extensions of files that are there to be run, whichever program is given them.
const SCRIPTS: &str = "bb clj cljc cljs csx dll el escript exs fnl fsx groovy janet jar jl kts lisp \
                       lua nims nu ps1 r raku rkt sc scm tcl wasm xsh";
/// With those that [`Language`] knows, the extensions of code that is more often worked on than run.
const SOURCES: &str = "cr cs d dart erl ex go hs java kt ml nim rs scala swift v zig";
/// Programs that take files as data, and the option after which an interpreter does.
const READERS: &str = "[ [[ -e ack ag b2sum basename bat biome black cat chmod chown cksum cloc cmp cp \
    curl cut detekt diff dirname dprint du echo egrep fgrep file flake8 git grep gzip head install \
    isort jar less ln ls md5sum mv mypy nl prettier printf pyright readlink realpath rg rm rsync \
    rubocop ruff scp selene semgrep sha1sum sha256sum sha512sum shasum sort stat tail tar tee test \
    touch tsc uniq unzip wc yapf zip zprint";
/// A program or a subcommand that has one of these in its name takes files as data too.
const CHORES: &str = "analy check fix fmt format get- lint spell styl test- tidy -content -item";

impl Search<'_> {
    /// Adds the file of code that `name` is given first, if it plainly runs it. Later ones are data.
    pub(super) fn stranger(&mut self, name: &str, arguments: &[String], scope: &mut Scope) {
        // What a script does with its arguments is learnt by following it.
        if takes_data(name) || Language::of_extension(Path::new(name)).is_some() {
            return;
        }
        let mut previous = "";
        for word in arguments.iter().take_while(|word| *word != "--" && !takes_data(word)) {
            let path = scope.cwd.join(word);
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let language = Language::of_extension(&path);
            let is_source = language.is_some() || lists(SOURCES, &extension);
            let is_meant = name == extension || previous == "run" || is_among_hooks(&path, scope);
            let is_run =
                lists(SCRIPTS, &extension) || is_meant && (is_source || has_shebang(&path));
            if is_run && self.probe(&path) {
                let language = language.unwrap_or(Language::Other);
                self.add(word, Usage::Interpreted(name.into()), Some(language), scope);
                if !lists("-cp -classpath --class-path", previous) {
                    return;
                }
            }
            previous = word;
        }
    }

    /// `dotnet run` takes one file, or a project, of which the files at the top are added.
    pub(super) fn dotnet_run(&mut self, arguments: &[String], scope: &mut Scope) {
        let own = arguments.split(|word| word == "--").next().unwrap_or_default();
        let project = Arguments::read(own, "project").value("project");
        let usage = Usage::Interpreted("dotnet".into());
        let file = own.iter().find(|word| project.is_none() && word.ends_with(".cs"));
        if let Some(file) = file.filter(|file| self.probe(&scope.cwd.join(file))) {
            return self.add(file, usage, Some(Language::Other), scope);
        }
        let mut directory = scope.cwd.join(project.unwrap_or_default());
        if directory.is_file() {
            directory.pop();
        }
        for path in self.entries(&directory) {
            if path
                .extension()
                .is_some_and(|it| lists("cs csproj fs fsproj", &it.to_string_lossy()))
            {
                self.add(path, usage.clone(), Some(Language::Other), scope);
            }
        }
    }
}

/// Whether a program's name, a subcommand or an option says that the files after it are data.
fn takes_data(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let is_name = !word.contains(['/', '.', '=']);
    is_name && (lists(READERS, &word) || CHORES.split(' ').any(|chore| word.contains(chore)))
}

fn is_among_hooks(path: &Path, scope: &Scope) -> bool {
    let plugins = scope.get("CLAUDE_PLUGIN_ROOT").map(|root| Path::new(root).join("hooks"));
    path.ancestors().any(|it| it.ends_with(".claude/hooks") || Some(it) == plugins.as_deref())
}

fn has_shebang(path: &Path) -> bool {
    let mut start = [0; 2];
    files::open_regular(path).and_then(|(mut file, _)| file.read_exact(&mut start)).is_ok()
        && start == *b"#!"
}
