//! What the programs that hooks most often start are for.

use super::facts::base_name;
use super::launchers;

/// Why a hook starts a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A linter, a type checker or a test, whose report is the point of running it.
    Check,
    /// A formatter, or a linter that repairs what it finds.
    Formatter,
    /// It gets the user's attention.
    Notifier,
    /// Another session of Claude Code.
    Claude,
    /// It reads or prints text, and has no other effect.
    TextTool,
    Other,
}

impl Role {
    /// The role of the program that a command starts in the end, behind `npx` and its like.
    pub fn of(words: &[&str]) -> Self {
        let Some((program, arguments)) = launchers::innermost(words).split_first() else {
            return Self::Other;
        };
        let has = |wanted: &[&str]| arguments.iter().any(|word| wanted.contains(word));
        if has(&["--version", "--help", "-V"]) {
            return Self::Other;
        }
        let role = Self::by_name(base_name(program), arguments);
        match role {
            Self::Check if has(&["--fix", "--write", "--apply", "--autocorrect", "-a", "-A"]) => {
                Self::Formatter
            }
            Self::Formatter if has(&["--check"]) => Self::Check,
            _ => role,
        }
    }

    fn by_name(program: &str, arguments: &[&str]) -> Self {
        let mut operands = arguments.iter().copied().filter(|word| !word.starts_with(['-', '+']));
        let first = operands.next().unwrap_or_default();
        match (program, first) {
            ("python" | "python3", module) if arguments.first() == Some(&"-m") => {
                Self::by_name(module, arguments.get(2..).unwrap_or_default())
            }
            ("npm" | "pnpm" | "yarn" | "bun" | "composer" | "mise", "run") | ("deno", "task") => {
                Self::of_task(operands.next().unwrap_or_default())
            }
            ("npm" | "pnpm" | "yarn" | "bun" | "make" | "just" | "task", task)
            | ("cargo" | "go" | "deno" | "dotnet" | "swift" | "mix" | "dart" | "flutter", task)
            | ("mvn" | "mvnw" | "gradle" | "gradlew" | "ruff" | "biome" | "terraform", task) => {
                Self::of_task(task)
            }
            (
                "eslint" | "oxlint" | "stylelint" | "tsc" | "vue-tsc" | "jest" | "vitest" | "mocha",
                _,
            )
            | (
                "pytest" | "unittest" | "mypy" | "pyright" | "flake8" | "pylint" | "py_compile",
                _,
            )
            | ("shellcheck" | "rubocop" | "rspec" | "phpstan" | "phpunit" | "golangci-lint", _)
            | ("swiftlint" | "hadolint" | "yamllint" | "markdownlint" | "actionlint", _) => {
                Self::Check
            }
            ("prettier" | "black" | "isort" | "gofmt" | "goimports" | "rustfmt" | "shfmt", _)
            | ("clang-format" | "swiftformat" | "dprint" | "stylua", _) => Self::Formatter,
            (
                "osascript" | "notify-send" | "terminal-notifier" | "afplay" | "paplay" | "say",
                _,
            ) => Self::Notifier,
            ("claude", "mcp" | "plugin" | "plugins" | "config" | "update" | "doctor" | "auth") => {
                Self::Other
            }
            ("claude", _) if arguments != ["-v"] => Self::Claude,
            ("cat" | "jq" | "grep" | "head" | "tail" | "sed" | "awk" | "cut" | "tr" | "wc", _)
            | ("sort" | "uniq" | "basename" | "dirname" | "date" | "ls" | "realpath", _)
            | ("git", "status" | "diff" | "log" | "branch" | "rev-parse" | "show") => {
                Self::TextTool
            }
            _ => Self::Other,
        }
    }

    /// The role of a subcommand or of a project's task, such as `test` or `lint:fix`.
    fn of_task(task: &str) -> Self {
        let mut role = Self::Other;
        for word in task.split([':', '-', '_']) {
            match word {
                "fix" | "format" | "fmt" => return Self::Formatter,
                "test" | "tests" | "lint" | "check" | "typecheck" | "tsc" | "eslint" | "clippy"
                | "vet" | "analyze" | "validate" | "verify" => role = Self::Check,
                _ => {}
            }
        }
        role
    }
}
