//! Which formatter a project uses for a file.

use std::path::Path;

use hookwright_base::files;
use hookwright_engine::config::{Format, Layer, Node, Origin, Source};

use super::job::FormatJob;
use super::{directories_above, rust, toml_setting};
use crate::builtin::support::read_text;

/// The files that configure prettier, besides a package's manifest.
pub const PRETTIER_FILES: &[&str] = &[
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yaml",
    ".prettierrc.yml",
    ".prettierrc.json5",
    ".prettierrc.toml",
    ".prettierrc.js",
    ".prettierrc.cjs",
    ".prettierrc.mjs",
    ".prettierrc.ts",
    ".prettierrc.cts",
    ".prettierrc.mts",
    "prettier.config.js",
    "prettier.config.cjs",
    "prettier.config.mjs",
    "prettier.config.ts",
    "prettier.config.cts",
    "prettier.config.mts",
];
const PRE_COMMIT: &str = ".pre-commit-config.yaml";
/// The files in which a project writes down the commands that it runs.
const TASK_FILES: &[&str] =
    &[PRE_COMMIT, "Makefile", "justfile", "lefthook.yml", "tox.ini", "pyproject.toml"];
/// What shows, in an `.editorconfig`, a section for shell scripts or an option of shfmt's.
const SHELL_SECTIONS: &[&str] = &[
    ".sh]",
    "{sh",
    ",sh",
    ".sh,",
    ".sh}",
    "[[shell]]",
    "shell_variant",
    "switch_case_indent",
    "binary_next_line",
    "space_redirects",
];

#[derive(Clone, Copy)]
enum Formatter {
    Biome,
    Prettier,
    Ruff,
    Black,
    Rustfmt,
    Gofmt,
    Shfmt,
    ClangFormat,
    Stylua,
}

impl Formatter {
    fn command(self) -> &'static [&'static str] {
        match self {
            Self::Biome => &["biome", "format", "--write", "--no-errors-on-unmatched"],
            Self::Prettier => &["prettier", "--write", "--ignore-unknown"],
            Self::Ruff => &["ruff", "format", "--force-exclude"],
            Self::Black => &["black", "--quiet"],
            Self::Rustfmt => &["rustfmt"],
            Self::Gofmt => &["gofmt", "-w"],
            Self::Shfmt => &["shfmt", "-w"],
            Self::ClangFormat => &["clang-format", "-i"],
            Self::Stylua => &["stylua", "--respect-ignores"],
        }
    }

    /// The formatter that `directory` sets up for files with this extension.
    fn set_up_in(directory: &Path, extension: &str) -> Option<Self> {
        let has = |names: &[&str]| names.iter().any(|name| directory.join(name).is_file());
        match extension {
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => {
                for_web(directory, "javascript")
            }
            "json" | "jsonc" => for_web(directory, "json"),
            "css" => for_web(directory, "css"),
            "graphql" | "gql" => for_web(directory, "graphql"),
            "json5" | "scss" | "less" | "html" | "vue" | "svelte" | "astro" | "md" | "mdx"
            | "yaml" | "yml" => uses_prettier(directory).then_some(Self::Prettier),
            "py" | "pyi" => for_python(directory),
            "ipynb" => for_python(directory).filter(|found| matches!(found, Self::Ruff)),
            "rs" if has(&["Cargo.toml", "rustfmt.toml", ".rustfmt.toml"]) => Some(Self::Rustfmt),
            "go" if has(&["go.mod", "go.work"]) => Some(Self::Gofmt),
            "sh" | "bash" | "bats" => uses_shfmt(directory).then_some(Self::Shfmt),
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" => {
                has(&[".clang-format", "_clang-format"]).then_some(Self::ClangFormat)
            }
            "lua" if has(&["stylua.toml", ".stylua.toml"]) => Some(Self::Stylua),
            _ => None,
        }
    }
}

/// The formatter that is set up nearest above `file`, within `root`.
pub fn job_for(file: &Path, root: &Path) -> Option<FormatJob> {
    let extension = file.extension()?.to_str()?.to_lowercase();
    let (formatter, directory) = directories_above(file, root)
        .find_map(|directory| Some((Formatter::set_up_in(directory, &extension)?, directory)))?;
    let command = formatter.command().iter().map(|word| (*word).to_owned()).collect();
    let mut job = FormatJob::new(command, directory, file, root);
    match formatter {
        Formatter::Rustfmt if rust::is_skipped(file, root) => return None,
        Formatter::Rustfmt => {
            job.is_filter = true;
            job.command.extend(rust::edition_option(file, root));
        }
        Formatter::Black => job.command.extend(black_exclusions(directory)),
        // Releases before 3.8 reject the option, so it is given only where it has work to do.
        Formatter::Shfmt if file.ancestors().any(has_shfmt_ignore) => {
            job.command.push("--apply-ignore".into());
        }
        // It looks for its list of ignored files only where it is started.
        Formatter::Prettier => {
            let mut above = directories_above(file, root).filter(|up| directory.starts_with(up));
            if let Some(listing) = above.find(|up| up.join(".prettierignore").is_file()) {
                job.directory = listing.to_owned();
            }
        }
        _ => {}
    }
    Some(job)
}

/// Whether one of these files in `directory` has one of these texts.
fn mentions(directory: &Path, names: &[&str], texts: &[&str]) -> bool {
    let mut contents = names.iter().filter_map(|name| read_text(&directory.join(name)));
    contents.any(|content| texts.iter().any(|text| content.contains(text)))
}

fn uses_prettier(directory: &Path) -> bool {
    PRETTIER_FILES.iter().any(|name| directory.join(name).is_file())
        || mentions(directory, &["package.json"], &["\"prettier\""])
}

/// Biome or prettier. Many projects lint with the first and format with the second.
fn for_web(directory: &Path, language: &str) -> Option<Formatter> {
    let read = |name| Source::read(Origin::new(Layer::Host, directory.join(name)), Format::Data);
    let Some(biome) = read("biome.json").or_else(|| read("biome.jsonc")) else {
        return uses_prettier(directory).then_some(Formatter::Prettier);
    };
    let own_section = biome.get(language).and_then(|section| section.get("formatter"));
    let sections = [own_section, biome.get("formatter")];
    let is_enabled = sections.iter().flatten().find_map(|section| section.get("enabled"));
    let is_configured = sections.iter().any(Option::is_some);
    match is_enabled.and_then(Node::as_bool) {
        Some(false) => uses_prettier(directory).then_some(Formatter::Prettier),
        None if !is_configured && uses_prettier(directory) => Some(Formatter::Prettier),
        _ => Some(Formatter::Biome),
    }
}

/// Ruff or black. Many projects use ruff only to lint, and some of those format with nothing.
fn for_python(directory: &Path) -> Option<Formatter> {
    let ruff = toml_setting(&directory.join(".ruff.toml"), &[])
        .or_else(|| toml_setting(&directory.join("ruff.toml"), &[]))
        .or_else(|| toml_setting(&directory.join("pyproject.toml"), &["tool", "ruff"]));
    let sets = |key: &str| ruff.as_ref().is_some_and(|settings| settings.get(key).is_some());
    if sets("format") || runs_ruff_format(directory) {
        return Some(Formatter::Ruff);
    }
    if mentions(directory, &["pyproject.toml", PRE_COMMIT], &["[tool.black", "id: black"]) {
        return Some(Formatter::Black);
    }
    let only_lints = ["lint", "select", "extend-select", "ignore"].into_iter().any(sets)
        || mentions(directory, TASK_FILES, &["ruff check", "id: ruff", "yapf", "autopep8"]);
    (ruff.is_some() && !only_lints).then_some(Formatter::Ruff)
}

fn runs_ruff_format(directory: &Path) -> bool {
    let workflows = files::sorted_entries(&directory.join(".github/workflows"));
    mentions(directory, TASK_FILES, &["ruff format", "id: ruff-format"])
        || workflows
            .iter()
            .filter_map(|path| read_text(path))
            .any(|yaml| yaml.contains("ruff format"))
}

fn uses_shfmt(directory: &Path) -> bool {
    mentions(directory, &[".editorconfig"], SHELL_SECTIONS)
        || mentions(directory, TASK_FILES, &["shfmt"])
}

/// Whether an `.editorconfig` keeps shfmt from some files. For a file that it is given by name,
/// shfmt obeys that only when told to.
fn has_shfmt_ignore(directory: &Path) -> bool {
    let text = read_text(&directory.join(".editorconfig")).unwrap_or_default();
    let mut keys = text.lines().filter_map(|line| Some(line.split_once('=')?.0));
    keys.any(|key| key.trim().eq_ignore_ascii_case("ignore"))
}

/// What the project keeps from black, which by itself formats any file that it is given.
fn black_exclusions(directory: &Path) -> Option<String> {
    let settings = toml_setting(&directory.join("pyproject.toml"), &["tool", "black"])?;
    let keys = ["exclude", "extend-exclude", "force-exclude"];
    let patterns = Vec::from_iter(keys.iter().filter_map(|key| settings.get(key)?.as_str()));
    (!patterns.is_empty()).then(|| format!("--force-exclude={}", patterns.join("|")))
}
