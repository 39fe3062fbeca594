//! Which formatter a project uses for a file.

use std::path::Path;

use hookwright_code::shell::lists;

use super::job::Job;
use super::project_code::PRETTIER_FILES;
use crate::builtin::support::read_text;

/// A program with its options, and the extensions of the files that it formats.
type Formatter = (&'static str, &'static str);

/// A formatter, and one way in which a project shows that it uses it.
struct Sign {
    command: &'static str,
    extensions: &'static str,
    /// The names of the files that show it.
    files: &'static str,
    /// If there are any, such a file must hold one of these.
    texts: &'static [&'static str],
}

const fn sign(
    (command, extensions): Formatter,
    files: &'static str,
    texts: &'static [&'static str],
) -> Sign {
    Sign { command, extensions, files, texts }
}

const BIOME: Formatter = (
    "biome format --write --no-errors-on-unmatched",
    "js jsx mjs cjs ts tsx mts cts json jsonc css graphql gql",
);
const PRETTIER: Formatter = (
    "prettier --write --ignore-unknown",
    "js jsx mjs cjs ts tsx mts cts json jsonc json5 css scss less html vue svelte astro md mdx \
     yaml yml graphql gql",
);
const RUFF: Formatter = ("ruff format --force-exclude", "py pyi ipynb");
const BLACK: Formatter = ("black --quiet", "py pyi");
const RUSTFMT: Formatter = ("rustfmt", "rs");
const SHFMT: Formatter = ("shfmt -w", "sh bash bats");
const PRE_COMMIT: &str = ".pre-commit-config.yaml";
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

/// Within a directory, the first that fits wins.
const SIGNS: &[Sign] = &[
    sign(BIOME, "biome.json biome.jsonc", &[]),
    sign(PRETTIER, PRETTIER_FILES, &[]),
    sign(PRETTIER, "package.json", &["\"prettier\""]),
    // Many projects lint with ruff but format with black.
    sign(RUFF, "pyproject.toml", &["[tool.ruff.format"]),
    sign(RUFF, PRE_COMMIT, &["id: ruff-format"]),
    sign(BLACK, "pyproject.toml", &["[tool.black"]),
    sign(BLACK, PRE_COMMIT, &["id: black"]),
    sign(RUFF, "ruff.toml .ruff.toml", &[]),
    sign(RUFF, "pyproject.toml", &["[tool.ruff"]),
    sign(RUSTFMT, "Cargo.toml rustfmt.toml .rustfmt.toml", &[]),
    sign(("gofmt -w", "go"), "go.mod go.work", &[]),
    sign(SHFMT, ".editorconfig", SHELL_SECTIONS),
    sign(SHFMT, ".pre-commit-config.yaml Makefile justfile", &["shfmt"]),
    sign(("clang-format -i", "c h cc cpp cxx hh hpp"), ".clang-format _clang-format", &[]),
    sign(("stylua --respect-ignores", "lua"), "stylua.toml .stylua.toml", &[]),
];

impl Sign {
    fn is_in(&self, directory: &Path) -> bool {
        let holds = |text: String| self.texts.iter().any(|wanted| text.contains(wanted));
        let shows = |path: &Path| match self.texts {
            [] => path.is_file(),
            _ => read_text(path).is_some_and(holds),
        };
        self.files.split(' ').any(|name| shows(&directory.join(name)))
    }
}

/// The formatter that is set up nearest above `file`, within `root`.
pub fn job_for(file: &Path, root: &Path) -> Option<Job> {
    let extension = file.extension()?.to_str()?.to_lowercase();
    let (sign, directory) = directories(file.parent()?, root).find_map(|directory| {
        let mut signs = SIGNS.iter().filter(|sign| lists(sign.extensions, &extension));
        Some((signs.find(|sign| sign.is_in(directory))?, directory))
    })?;
    let mut job = Job::new(sign.command.split(' ').map(str::to_owned).collect(), directory);
    match (sign.command, sign.extensions) {
        RUSTFMT => {
            job.is_filter = true;
            job.command.extend(edition_option(directory, root));
        }
        BLACK => job.command.extend(exclusion_option(directory)),
        // It looks for its list of ignored files only where it is started.
        PRETTIER => {
            let list = directories(directory, root).find(|it| it.join(".prettierignore").is_file());
            job.directory = list.unwrap_or(directory).to_owned();
        }
        _ => {}
    }
    Some(job)
}

/// `start` and the directories above it, up to `root`.
pub fn directories<'a>(start: &'a Path, root: &'a Path) -> impl Iterator<Item = &'a Path> {
    start.ancestors().take_while(move |directory| directory.starts_with(root))
}

/// The value at these keys of a TOML file.
fn setting(file: &Path, keys: &[&str]) -> Option<toml::Value> {
    let root = toml::Value::Table(read_text(file)?.parse().ok()?);
    keys.iter().try_fold(&root, |value, key| value.get(key)).cloned()
}

/// The crate's edition, which Cargo would pass on. rustfmt alone takes 2015.
fn edition_option(start: &Path, root: &Path) -> Option<String> {
    let nearest =
        |keys| directories(start, root).find_map(|it| setting(&it.join("Cargo.toml"), keys));
    let own = nearest(&["package", "edition"]).filter(toml::Value::is_str);
    let edition = own.or_else(|| nearest(&["workspace", "package", "edition"]))?;
    Some(format!("--edition={}", edition.as_str()?))
}

/// What the project keeps from black, which by itself formats any file that it is given.
fn exclusion_option(directory: &Path) -> Option<String> {
    let pattern = |key| setting(&directory.join("pyproject.toml"), &["tool", "black", key]);
    let patterns = ["exclude", "extend-exclude", "force-exclude"].map(pattern);
    let patterns = Vec::from_iter(patterns.iter().flatten().filter_map(toml::Value::as_str));
    (!patterns.is_empty()).then(|| format!("--force-exclude={}", patterns.join("|")))
}
