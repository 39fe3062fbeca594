//! Which formatter a project uses for a file.

use std::path::Path;

use hookwright_shell::lists;

use super::job::Job;
use super::project_code::PRETTIER_FILES;
use crate::builtin::support::read_text;

/// A formatter, and one way in which a project shows that it uses it.
struct Sign {
    /// The program and its options.
    command: &'static str,
    /// The extensions of the files that it formats.
    extensions: &'static str,
    /// The names of the files that show it.
    files: &'static str,
    /// If there are any, such a file must hold one of these.
    texts: &'static [&'static str],
}

const fn sign(
    (command, extensions): (&'static str, &'static str),
    files: &'static str,
    texts: &'static [&'static str],
) -> Sign {
    Sign { command, extensions, files, texts }
}

const BIOME: (&str, &str) = (
    "biome format --write --no-errors-on-unmatched",
    "js jsx mjs cjs ts tsx mts cts json jsonc css graphql gql",
);
const PRETTIER: (&str, &str) = (
    "prettier --write --ignore-unknown",
    "js jsx mjs cjs ts tsx mts cts json jsonc json5 css scss less html vue svelte astro md mdx \
     yaml yml graphql gql",
);
const RUFF: (&str, &str) = ("ruff format --force-exclude", "py pyi ipynb");
const BLACK: (&str, &str) = ("black --quiet", "py pyi");
const SHFMT: (&str, &str) = ("shfmt -w", "sh bash bats");
const PRE_COMMIT: &str = ".pre-commit-config.yaml";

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
    sign(("rustfmt", "rs"), "Cargo.toml rustfmt.toml .rustfmt.toml", &[]),
    sign(("gofmt -w", "go"), "go.mod go.work", &[]),
    sign(
        SHFMT,
        ".editorconfig",
        &[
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
        ],
    ),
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
    let mut command = Vec::from_iter(sign.command.split(' ').map(str::to_owned));
    if sign.command == "rustfmt" {
        command.extend(rust_edition(directory, root).map(|edition| format!("--edition={edition}")));
        return Some(Job { is_filter: true, ..Job::new(command, directory) });
    }
    // prettier looks for its list of ignored files only where it is started.
    let mut above = directories(directory, root).filter(|_| sign.command == PRETTIER.0);
    let ignoring = above.find(|it| it.join(".prettierignore").is_file());
    Some(Job {
        installed_from: directory.to_owned(),
        ..Job::new(command, ignoring.unwrap_or(directory))
    })
}

/// `start` and the directories above it, up to `root`.
pub fn directories<'a>(start: &'a Path, root: &'a Path) -> impl Iterator<Item = &'a Path> {
    start.ancestors().take_while(move |directory| directory.starts_with(root))
}

/// The edition of the crate or its workspace, which Cargo would pass on. rustfmt alone takes 2015.
fn rust_edition(start: &Path, root: &Path) -> Option<String> {
    directories(start, root).find_map(|directory| {
        let manifest = read_text(&directory.join("Cargo.toml"))?;
        let value = |line: &str| {
            let value = line.trim().strip_prefix("edition")?.trim().strip_prefix('=')?.trim();
            let year = value.strip_prefix(['"', '\''])?.get(..4)?;
            year.parse::<u16>().is_ok().then(|| year.to_owned())
        };
        manifest.lines().find_map(value)
    })
}
